"""The output of `codex exec --json`, which has no times, model name or prompt."""

from pathlib import Path

from proofbook.model.trace import Call, Passage, Trajectory, Usage
from proofbook.traces import blocks
from proofbook.traces.loose import Lines, Record, pretty, record, shown_name, text, whole
from proofbook.traces.timeline import Timeline

_ITEM_EVENTS = ("item.started", "item.updated", "item.completed")


def recognises(line: Record) -> bool:
    return line.get("type") in ("thread.started", "turn.started") or (
        line.get("type") in _ITEM_EVENTS and "item" in line
    )


def read(path: Path) -> Trajectory:
    lines, turn, ended, error, used = Lines(path), 0, False, "", Usage()
    # An item keeps the place of its first event and the state of its last. Ids start again with each turn.
    items: dict[tuple[int, str | int], Record] = {}
    for place, line in enumerate(lines):
        match line.get("type"):
            case "turn.started":
                turn, ended = turn + 1, False
            case "turn.completed":
                ended, error, used = True, "", read_usage(line.get("usage"))
            case "turn.failed":
                ended, error = True, text(record(line.get("error")).get("message")) or "turn.failed"
            case "error":
                items[turn, place] = line
            case kind if kind in _ITEM_EVENTS and (item := record(line.get("item"))):
                items[turn, text(item.get("id")) or place] = {**item, "done": kind == "item.completed"}
    timeline = Timeline()
    for item in items.values():
        _add(timeline, item)
    return Trajectory(
        name=shown_name(path.name),
        format="Codex",
        steps=timeline.steps(),
        usage=used,
        error=error,
        unfinished=bool(turn and not ended),
        unreadable_lines=lines.unreadable,
    )


def read_usage(value: object) -> Usage:
    figures = record(value)
    prompt, completion = whole(figures.get("input_tokens")), whole(figures.get("output_tokens"))
    return blocks.usage(prompt, completion, whole(figures.get("cached_input_tokens")))


def _add(timeline: Timeline, item: Record) -> None:
    # The stream does not mark model calls; words that follow a tool's result begin the next one.
    match item.get("type"):
        case "reasoning":
            step = timeline.begin() if timeline.last.calls or timeline.last.reply else timeline.last
            step.reasoning.append(blocks.passage(item.get("text")))
        case "agent_message":
            step = timeline.begin() if timeline.last.calls else timeline.last
            step.reply.append(blocks.passage(item.get("text")))
        case "error":
            timeline.last.notice.append(blocks.passage(item.get("message")))
        case _:
            timeline.last.calls.append(_call(item))


def _call(item: Record) -> Call:
    failed = item.get("status") in ("failed", "declined")
    result = Passage(text(item.get("status")))
    match item.get("type"):
        case "command_execution":
            call = blocks.call("shell", {"command": item.get("command")})
            result, failed = blocks.passage(item.get("aggregated_output")), failed or bool(item.get("exit_code"))
            if item.get("status") == "declined":
                call, result = Call(call.name, call.arguments), result or Passage("declined")
        case "mcp_tool_call":
            call = blocks.call(f"{text(item.get('server'))}.{text(item.get('tool'))}", item.get("arguments"))
            problem = pretty(record(item.get("error")).get("message"))
            result = blocks.passage(problem or record(item.get("result")).get("content"))
            failed = failed or bool(problem)
        case kind:
            given = {key: value for key, value in item.items() if key not in ("id", "type", "status", "done")}
            call = blocks.call(text(kind), given)
    return blocks.answered(call, result, failed) if item["done"] else call
