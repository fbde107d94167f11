"""The demo's story, and its cycles written out as roll's loop would leave them."""

from collections.abc import Iterable, Mapping
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any

import msgspec
from msgspec import Struct

from proofbook.files import append_line, write
from proofbook.model.settings import Language
from proofbook.project.layout import Layout

_BUILDER = {"agent": "agent-a", "model": "model-a"}

Line = dict[str, Any]  # in roll's form, with `minute` for `ts`


class StoryCommit(Struct, frozen=True):
    ago: int  # minutes
    folder: str
    message: str


class Check(Struct, frozen=True):
    criterion: int
    python: str


class StoryDelivery(Struct, frozen=True):
    card: str
    after: str = ""  # a commit's folder; the last one if empty
    recordings: tuple[Check, ...] = ()
    traces: tuple[str, ...] = ()
    language: Language | None = None
    approval: str = ""


class Ending(Struct, frozen=True):
    minutes: int
    outcome: str
    status: str
    cost: float


class StoryCycle(Struct, frozen=True):
    number: int
    card: str
    ago: int
    ending: Ending | None = None
    events: tuple[Line, ...] = ()
    signals: tuple[Line, ...] = ()
    note: str = ""  # the prose beside its score
    unparseable: str = ""  # the reply of the scorer that failed


class StoryBranch(Struct, frozen=True):
    name: str
    message: str


class Story(Struct, frozen=True):
    commits: tuple[StoryCommit, ...]
    deliveries: tuple[StoryDelivery, ...]
    branch: StoryBranch
    cycles: tuple[StoryCycle, ...]


def write_cycle(layout: Layout, cycle: StoryCycle, hashes: Mapping[StoryCommit, str], now: datetime) -> None:
    start = now - timedelta(minutes=cycle.ago)
    name = f"{start:%Y%m%d-%H%M%S}-{cycle.number}"

    def append(file: str, lines: Iterable[Line]) -> None:
        for line in sorted(lines, key=lambda line: line["minute"]):
            fields = {key: value for key, value in line.items() if key != "minute"}
            time = round((start + timedelta(minutes=line["minute"])).timestamp() * 1000)
            _append(layout.runtime / file, {**fields, "ts": time, "cycleId": name})

    commits = [
        {"minute": cycle.ago - commit.ago, "type": "cycle:tcr", "commitHash": sha, "message": commit.message}
        for commit, sha in hashes.items()
        if 0 < cycle.ago - commit.ago <= (cycle.ending.minutes if cycle.ending else cycle.ago)
    ]
    events = [{"minute": 0, "type": "cycle:start", "storyId": cycle.card, **_BUILDER}, *commits, *cycle.events]
    if ending := cycle.ending:
        events.append({"minute": ending.minutes, "type": "cycle:end", "outcome": ending.outcome})
        _append(layout.runtime / "runs.jsonl", _ledger_row(name, cycle.card, ending, start, len(commits)))
    append("events.ndjson", events)
    append(f"cycle-{name}.signals.jsonl", ({"seg": "build", "tier": "B", **signal} for signal in cycle.signals))
    for event in cycle.events:
        if event["type"] == "pair:score":
            _write_note(layout, cycle, name, event, start + timedelta(minutes=event["minute"]))
        elif event["type"] == "pair:score-failure":
            write(layout.runtime / f"cycle-logs/{name}/peer/{event['peer']}.score.attempt-1.raw.txt", cycle.unparseable)


def _ledger_row(name: str, card: str, ending: Ending, start: datetime, commits: int) -> Line:
    return {
        "run_id": name,
        "cycle_id": name,
        "story_id": card,
        "status": ending.status,
        "outcome": ending.outcome,
        **_BUILDER,
        "built": [card] if commits and ending.status != "failed" else [],
        "tcr_count": commits,
        "ts": (start + timedelta(minutes=ending.minutes)).astimezone(UTC),
        "duration_sec": ending.minutes * 60,
        "cost_usd": ending.cost,
    }


def _write_note(layout: Layout, cycle: StoryCycle, name: str, score: Line, time: datetime) -> None:
    time = time.astimezone(UTC)
    fields = {
        "skill": "roll-build",
        "story": cycle.card,
        "score": score["score"],
        "verdict": score["verdict"],
        "ts": time.isoformat(),
        "scoring": "pair",
        "scored-by": score["peer"],
        "session-id": f"{name}:score:{score['peer']}:a1:{time.timestamp():.0f}",
    }
    front = "".join(f"{key}: {value}\n" for key, value in fields.items())
    folder = next(layout.features.glob(f"*/{cycle.card}")) / "notes"
    write(
        folder / f"{time:%Y-%m-%d}-roll-build-{cycle.card}-{time.timestamp():.0f}.md",
        f"---\n{front}---\n\n{cycle.note}\n",
    )


def _append(path: Path, line: Line) -> None:
    append_line(path, msgspec.json.encode(line).decode())
