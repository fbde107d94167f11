"""Harbor's `trajectory.json`, in the Agent Trajectory Interchange Format."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from proofbook.files import MB
from proofbook.model.trace import Call, Passage, Trajectory, Usage
from proofbook.traces import blocks
from proofbook.traces.loose import (
    Record,
    confined,
    moment,
    number,
    read_stepwise,
    record,
    records,
    shown_name,
    text,
    whole,
)
from proofbook.traces.timeline import Timeline

MOST_IMAGE_BYTES = 32 * MB

_Load = Callable[[str], bytes]


def read(path: Path) -> Trajectory:
    head, listed = read_stepwise(path)
    agent, timeline, load = record(head.get("agent")), Timeline(), partial(_picture, path.resolve().parent)
    instructions: list[Passage] = []
    for fields in map(record, listed):
        if fields.get("source") == "system" and not timeline.open:
            instructions.append(blocks.passage(fields.get("message"), load))
        else:
            _add(timeline, fields, load)
    for delegate in records(head.get("subagent_trajectories")):
        for fields in records(delegate.get("steps")):
            _add(timeline, fields, load, delegated=True)
    steps, final = timeline.steps(), _usage(head.get("final_metrics"), "total_")
    return Trajectory(
        name=shown_name(path.name),
        format="ATIF",
        steps=steps,
        model=text(agent.get("model_name")),
        system_prompt=blocks.joined(instructions),
        tools=blocks.tools(agent.get("tool_definitions")),
        usage=final if final.total else blocks.summed([step.usage for step in steps]),
        started=timeline.started,
        seconds=timeline.seconds or None,
    )


def _add(timeline: Timeline, fields: Record, load: _Load, *, delegated: bool = False) -> None:
    step, message = timeline.begin(delegated=delegated), blocks.passage(fields.get("message"), load)
    step.touch(moment(fields.get("timestamp")))
    {"user": step.user, "agent": step.reply}.get(text(fields.get("source")), step.notice).append(message)
    if thought := blocks.passage(fields.get("reasoning_content")):
        step.reasoning.append(thought)
    step.usage = _usage(fields.get("metrics"))
    calls = [
        (text(item.get("tool_call_id")), blocks.call(text(item.get("function_name")), item.get("arguments")))
        for item in records(fields.get("tool_calls"))
    ]
    # A result need not name its call, and then only a lone call can be meant.
    lone = calls[0][0] if len(calls) == 1 else ""
    results = records(record(fields.get("observation")).get("results"))
    step.calls += blocks.paired(
        calls, ((text(item.get("source_call_id")) or lone, _result(item, load)) for item in results)
    )


def _result(item: Record, load: _Load) -> Call:
    extra = record(item.get("extra"))
    failed = bool(extra.get("isError") or extra.get("tool_result_is_error"))
    return blocks.answered(None, blocks.passage(item.get("content"), load), failed)


def _usage(value: object, prefix: str = "") -> Usage:
    figures = record(value)
    prompt, completion, cached = (
        whole(figures.get(f"{prefix}{kind}_tokens")) for kind in ("prompt", "completion", "cached")
    )
    return blocks.usage(prompt, completion, cached, number(figures.get(f"{prefix}cost_usd")))


def _picture(folder: Path, name: str) -> bytes:
    path = confined(folder, folder / name)
    return path.read_bytes() if path and path.is_file() and path.stat().st_size <= MOST_IMAGE_BYTES else b""
