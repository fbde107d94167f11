"""Made-up runs in the formats of other tools."""

import base64
import json
import sqlite3
from contextlib import closing, contextmanager

from hypothesis import strategies as st

TOKEN = "ghp_" + "aB3dE6gH9j" * 3 + "K2mN5p"
PARAMETER = 'for "Müller & Söhne" only'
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


def _agent(name, **more):
    return {
        "id": name,
        "kind": "agent",
        "runtime": "codex",
        "access": "read_only",
        "prompt": "A private prompt",
        **more,
    }


DEFINITION = {
    "workflow": {"id": "price-list", "name": "Price list"},
    "nodes": [
        _agent("gather"),
        {
            "id": "refine",
            "kind": "loop",
            "maxIterations": 3,
            "body": {"nodes": [_agent("write"), _agent("check")], "edges": [{"from": "write", "to": "check"}]},
            "decision": {"node": "check", "passChoice": "fine", "reviseChoice": "redo"},
            "feedback": {"from": "check", "to": "write", "input": "remarks"},
        },
        _agent("advise", output={"type": "decision_packet"}),
        {"id": "publish", "kind": "approval", "question": "Publish the new prices?"},
    ],
    "edges": [
        {"from": "gather", "to": "refine"},
        {"from": "refine", "to": "advise", "input": "list"},
        {"from": "gather", "to": "publish"},
        {"from": "advise", "to": "publish"},
    ],
}
PACKET = {
    "kind": "decision_packet",
    "packetVersion": 1,
    "subject": {"type": "price list", "name": "Spring prices"},
    "objective": "Keep the margin above 30%.",
    "observations": [
        {
            "id": "cost",
            "summary": "Paper costs more.",
            "metrics": [
                {
                    "name": "Margin",
                    "value": 27.5,
                    "unit": "%",
                    "source": {"label": "Ledger"},
                    "asOf": START,
                    "maturity": "mature",
                }
            ],
        }
    ],
    "evaluation": {
        "summary": "Prices lag behind costs.",
        "inferences": [{"summary": "The margin will fall further.", "basedOn": ["cost"]}],
        "guardrails": [{"name": "Small rises", "status": "pass", "detail": "None is above 5%.", "basedOn": ["cost"]}],
    },
    "recommendation": {"summary": "Raise prices by 4%.", "rationale": "It restores the margin."},
    "alternatives": [{"summary": "Wait a quarter.", "tradeoffs": "The margin stays low."}],
    "risks": [{"summary": "Regulars may notice.", "severity": "medium"}],
    "unknowns": [{"summary": "What rivals will do."}],
    "proposedActions": [{"id": "print", "summary": "Print new labels.", "rationale": "Shelves must match."}],
    "review": {"recommendedAt": START, "reason": "After a month of sales."},
}
_OUTCOME = (
    "status, started_at, finished_at, exit_code, failure_code, failure_message, stdout_path, stderr_path, result_path"
)
_TABLES = {
    "workflow_revisions": "id, workflow_id, normalized_definition",
    "workflow_runs": "id, revision_id, rerun_of_run_id, recovery_of_run_id, recovery_mode, canonical_cwd, "
    "parameters_json, status, started_at, finished_at, failure_code, failure_message",
    "node_runs": "run_id, node_id, ordinal, kind, body_node_id, loop_node_id, iteration, runtime, approval_decision, "
    "approval_actor, approval_note, approval_requested_at, approval_deadline_at, reused_from_run_id, " + _OUTCOME,
    "node_attempts": "run_id, node_id, attempt, " + _OUTCOME,
}


def insert(database, table, **row):
    database.execute(
        f"insert into {table} ({', '.join(row)}) values ({', '.join('?' * len(row))})", tuple(row.values())
    )


def kilin_data(data):
    """Three runs: `first` failed, `second` retried it and waits for approval, `third` is newest and was rejected."""
    data.mkdir(parents=True)
    with closing(sqlite3.connect(data / "kilin.db")) as database, database:
        database.execute("pragma journal_mode = wal")
        for table, columns in _TABLES.items():
            database.execute(f"create table {table} ({columns})")
        insert(
            database,
            "workflow_revisions",
            id="v1",
            workflow_id="price-list",
            normalized_definition=json.dumps(DEFINITION),
        )
        _failed_run(database, data)
        _run_to_approval(
            database, data, "second", "waiting_for_approval", recovery_of_run_id="first", recovery_mode="retry"
        )
        _run_to_approval(database, data, "third", "failed", failure_code="APPROVAL_REJECTED")
    return data


def _run(database, run, status, **more):
    started = START.replace("T10", f"T1{('first', 'second', 'third').index(run)}")
    parameters = json.dumps({"audience": PARAMETER})
    insert(
        database,
        "workflow_runs",
        id=run,
        revision_id="v1",
        status=status,
        started_at=started,
        parameters_json=parameters,
        **more,
    )


def _outcome(data, run, folder, status="succeeded", *, stdout="", stderr="", result="", **more):
    row = {"run_id": run, "status": status, "started_at": START, "finished_at": START.replace(":00.", ":09."), **more}
    for name, content in {"stdout.log": stdout, "stderr.log": stderr, "result.txt": result}.items():
        save(data / "runs" / run / "nodes" / folder / name, content)
        row[name.partition(".")[0] + "_path"] = f"/moved/away/runs/{run}/nodes/{folder}/{name}"
    return {**row, "exit_code": int(status == "failed")}


def _failed_run(database, data):
    failure = {"failure_code": "NODE_TIMEOUT", "failure_message": "The node ran out of time."}
    _run(database, "first", "failed", **failure)
    row = _outcome(data, "first", "000-gather", "failed", stderr="ledger locked", **failure)
    insert(database, "node_runs", node_id="gather", ordinal=0, kind="agent", runtime="codex", **row)
    for ordinal, (name, kind) in enumerate({"refine": "loop", "advise": "agent", "publish": "approval"}.items(), 1):
        insert(database, "node_runs", run_id="first", node_id=name, ordinal=ordinal, kind=kind, status="skipped")


def _run_to_approval(database, data, run, status, **more):
    _run(database, run, "failed" if status == "failed" else "running", **more)
    early = _outcome(data, run, "000-gather", "failed", stderr="connection reset", failure_code="NODE_EXIT_NONZERO")
    echo = json.dumps({"text": f"Prices {PARAMETER}"})
    late = _outcome(data, run, "000-gather-attempt-002", stdout=echo, result=f"Prices {PARAMETER}")
    for attempt, row in enumerate((early, late), 1):
        insert(database, "node_attempts", node_id="gather", attempt=attempt, **row)
    insert(database, "node_runs", node_id="gather", ordinal=0, kind="agent", runtime="codex", **late)
    insert(database, "node_runs", run_id=run, node_id="refine", ordinal=1, kind="loop", status="succeeded")
    for place in range(6):
        iteration, name = place // 2, ("write", "check")[place % 2]
        row = {"run_id": run, "status": "skipped"}
        if iteration < 2:
            row = _outcome(data, run, f"{place + 2:03}-x{place}", result=f"{name} of round {iteration + 1}")
        inside = {"body_node_id": name, "loop_node_id": "refine", "iteration": iteration}
        insert(
            database,
            "node_runs",
            node_id=f"x{place}",
            ordinal=place + 2,
            kind="agent",
            runtime="codex",
            **inside,
            **row,
        )
    advice = _outcome(data, run, "008-advise", result=json.dumps(PACKET))
    insert(database, "node_runs", node_id="advise", ordinal=8, kind="agent", runtime="codex", **advice)
    decision = {"approval_decision": "reject", "approval_actor": "human", "approval_note": "Too steep.", **more}
    approval = {"run_id": run, "node_id": "publish", "ordinal": 9, "kind": "approval", "approval_requested_at": START}
    insert(database, "node_runs", **approval, status=status, **(decision if status == "failed" else {}))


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
