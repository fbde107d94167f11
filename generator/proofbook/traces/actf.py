"""Roller's `trace_ACTF.json`."""

from pathlib import Path

from proofbook.model.trace import Call, Step, Trajectory
from proofbook.traces import blocks
from proofbook.traces.loose import (
    Record,
    moment,
    number,
    read_stepwise,
    record,
    records,
    seconds,
    shown_name,
    text,
    whole,
)


def read(path: Path) -> Trajectory:
    head, listed = read_stepwise(path)
    steps, model = [], ""
    for place, fields in enumerate(listed, 1):
        if isinstance(fields, dict):
            steps.append(_step(fields, place))
            model = model or text(record(fields.get("extra")).get("model"))
        else:
            steps.append(Step(number=place, invalid=True, notice=blocks.passage(fields)))
    started = moment(head.get("started_at"))
    return Trajectory(
        name=shown_name(path.name),
        format="ACTF",
        steps=tuple(steps),
        model=model,
        system_prompt=blocks.passage(head.get("system_prompt")),
        tools=blocks.tools(head.get("tools")),
        usage=blocks.summed([step.usage for step in steps]),
        started=started,
        seconds=seconds(started, moment(head.get("finished_at"))),
    )


def _step(fields: Record, place: int) -> Step:
    said, metric = record(fields.get("assistant_content")), record(fields.get("metric"))
    started = moment(fields.get("started_at"))
    spent = sum(number(metric.get(key)) or 0 for key in ("llm_infer_ms", "env_action_ms")) / 1000
    return Step(
        number=whole(fields.get("step_id")) or place,
        user=blocks.passage(fields.get("user_content")),
        reasoning=blocks.passage(said.get("reasoning_content")),
        reply=blocks.passage(said.get("content") if said else fields.get("assistant_content") or ""),
        calls=blocks.paired(
            map(_call, records(said.get("tool_calls"))), map(_result, records(fields.get("observation")))
        ),
        usage=blocks.usage(
            whole(metric.get("prompt_tokens_len")),
            whole(metric.get("completion_tokens_len")),
            whole(metric.get("cache_read_tokens", metric.get("cache_read_tokens_len"))),
        ),
        started=started,
        seconds=seconds(started, moment(fields.get("finished_at"))) or spent or None,
        stop_reason=text(metric.get("stop_reason")),
        delegated=bool(record(fields.get("extra")).get("is_sidechain")),
    )


def _call(item: Record) -> tuple[str, Call]:
    function = record(item.get("function")) or item
    arguments = text(item.get("input")) or function.get("arguments")
    return text(item.get("id")), blocks.call(text(function.get("name")), arguments)


def _result(item: Record) -> tuple[str, Call]:
    result = blocks.passage(item.get("content"))
    failed = bool(item.get("isError")) or blocks.exited_badly(result.text)
    key = text(item.get("toolCallId") or item.get("tool_call_id"))
    return key, blocks.answered(None, result, failed, text(item.get("toolName")))
