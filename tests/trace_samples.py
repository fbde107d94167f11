"""Made-up logs of agents and runs of Roller, and a viewer to show them in."""

import base64
import json
from contextlib import contextmanager

from hypothesis import strategies as st

TOKEN = "ghp_" + "aB3dE6gH9j" * 3 + "K2mN5p"
START = "2026-04-01T10:00:00.000Z"


def save(path, value):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(value if isinstance(value, str) else json.dumps(value), encoding="utf-8")
    return path


def save_lines(path, lines):
    return save(path, "".join(json.dumps(line) + "\n" for line in lines))


def mutated(data, value):
    """The value with some of its parts swapped for JSON of another type."""
    if data.draw(st.integers(0, 11)) == 11:
        return data.draw(st.sampled_from([None, True, -1, 1e308, 10**30, "", "x", [], [[]], [1], {}, {"type": []}]))
    if isinstance(value, dict):
        return {key: mutated(data, item) for key, item in value.items()}
    return [mutated(data, item) for item in value] if isinstance(value, list) else value


def image_block(data, media_type="image/png"):
    return {"type": "image", "mimeType": media_type, "data": base64.b64encode(data).decode()}


def actf_step(number, *, user="", reply="", thought="", command="", result="", failed=False):
    calls = [{"type": "toolCall", "id": "c", "name": "bash", "arguments": {"command": command}}] if command else []
    return {
        "step_id": number,
        "user_content": user,
        "assistant_content": {"content": reply, "reasoning_content": thought, "tool_calls": calls},
        "observation": [{"toolCallId": "c", "isError": failed, "content": result}] if command else [],
        "metric": {
            "prompt_tokens_len": 1200,
            "completion_tokens_len": 45,
            "stop_reason": "toolUse" if calls else "stop",
        },
        "started_at": "2026-04-01 10:00:00.000000",
        "finished_at": "2026-04-01 10:00:02.500000",
    }


REFUND_STEPS = (
    actf_step(
        1,
        user="Refunds are off by a cent.",
        thought="Suspect rounding.",
        command="pytest -q",
        result="1 failed",
        failed=True,
    ),
    actf_step(2, reply="Rounding half up.", command="git diff", result="+ROUND_HALF_UP"),
    actf_step(3, reply="Refunds now match."),
)


def actf(steps=REFUND_STEPS):
    tool = {"type": "function", "function": {"name": "bash", "description": "Runs a shell command."}}
    return {"schema_version": "ACTF_v1.0", "system_prompt": "You keep a till.", "tools": [tool], "steps": list(steps)}


def sample(run, task, model="small", *, index=0, steps=REFUND_STEPS, **info):
    folder = run / "samples" / model / f"{index:08}_{task}"
    save(folder / "info.json", {"task_id": task, "model": model, "source_index": index, "status": "ok", **info})
    if steps is not None:
        save(folder / "trace_ACTF.json", actf(steps))
    return folder


def roller_run(run):
    """Two tasks by two models: one rollout is fine, one reused, one failed half way and one left no trajectory."""
    sample(run, "refund", runtime={"bench": {"scores": {"overall_score": 0.75}}})
    reused = sample(run, "refund", "large")
    sample(run, "receipt", index=1, steps=REFUND_STEPS[:1], status="error", error="The printer is offline")
    sample(run, "receipt", "large", index=1, steps=None, status="timeout")
    info = {
        "schema_version": "roller.run/v1",
        "state": "running",
        "configuration": {"harness": "codex", "codex": {"reasoning_effort": "high", "keep_thinking": True}},
        "summary": {"total": 6, "processed": 4, "usage": {"total_tokens": 12345, "cost_usd": 0.42}},
        "samples": [{"path": reused.relative_to(run).as_posix(), "status": "skipped"}],
    }
    save(run / "info.json", info)
    return run


def claude_line(kind, content, *, second=0, **message):
    stamp = f"2026-04-01T10:00:{second:02}Z"
    return {"type": kind, "sessionId": "s", "timestamp": stamp, "message": {"content": content, **message}}


def claude_session(command="pytest -q", output="2 passed"):
    use = {"type": "tool_use", "id": "t1", "name": "Bash", "input": {"command": command}}
    usage = {"input_tokens": 5, "cache_read_input_tokens": 90, "cache_creation_input_tokens": 5}
    return [
        {"type": "file-history-snapshot"},
        claude_line("user", "Check the refunds."),
        claude_line(
            "assistant",
            [{"type": "thinking", "thinking": "Tests first."}],
            id="m1",
            usage={**usage, "output_tokens": 1},
        ),
        claude_line("assistant", [use], second=1, id="m1", model="big-1", usage={**usage, "output_tokens": 20}),
        claude_line("user", [{"type": "tool_result", "tool_use_id": "t1", "content": output}], second=4),
        claude_line("assistant", [{"type": "text", "text": "All good."}], second=5, id="m2", stop_reason="end_turn"),
    ]


@contextmanager
def viewer(box, *args):
    """A running `proofbook view`: its process and its URL."""
    with box.start("view", *args, "--no-open", "--json") as process:
        try:
            started = json.loads(process.stdout.readline())
            assert started.get("type") == "viewer.started", started
            yield process, started["url"]
        finally:
            process.terminate()
            errors = process.communicate(timeout=30)[1]
    assert "Traceback" not in errors, errors
