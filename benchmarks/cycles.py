"""The events and the ledger that roll's loop writes for a cycle."""

from collections.abc import Mapping
from datetime import datetime, timedelta
from random import Random

from benchmarks.specs import Card, sentence

LENGTH = timedelta(minutes=20)

Line = dict[str, object]


def cycle_id(start: datetime, number: int) -> str:
    return f"{start:%Y%m%d-%H%M%S}-{number}"


def events(
    rng: Random, card: Card, number: int, start: datetime, commits: Mapping[str, str], green: bool
) -> list[Line]:
    """`commits` maps a hash to its message."""
    lines: list[Line] = [{"type": "cycle:start", "storyId": card.id, "agent": "agent-a", "model": "model-a"}]
    lines += [{"type": "cycle:phase", "phase": phase} for phase in ("pick", "worktree", "execute")]
    for step, (commit, message) in enumerate(commits.items(), 1):
        lines.append({"type": "action:started", "actionId": f"A{step}", "summary": sentence(rng, card.language)})
        lines.append({"type": "test:red", "source": "pytest"})
        lines += [{"type": "cycle:stdout", "data": sentence(rng, card.language)} for _ in range(rng.randint(1, 6))]
        lines.append({"type": "test:green", "source": "pytest"})
        lines.append({"type": "cycle:tcr", "commitHash": commit, "message": message})
    lines.append({"type": "attest:gate", "verdict": "produced" if green else "skipped"})
    if green:
        lines += [
            {"type": "pair:selected", "peer": "agent-b", "stage": "score"},
            {"type": "pair:score", "peer": "agent-b", "stage": "score", "score": rng.randint(7, 10), "verdict": "good"},
        ]
        lines += [{"type": kind, "prNumber": number, "storyId": card.id} for kind in ("pr:open", "ci:pass", "pr:merge")]
    lines.append({"type": "cycle:end", "outcome": "delivered" if green else "failed"})
    gap, name = LENGTH / len(lines), cycle_id(start, number)
    return [
        {**line, "ts": round((start + gap * index).timestamp() * 1000), "cycleId": name}
        for index, line in enumerate(lines)
    ]


def ledger_row(rng: Random, card: Card, number: int, start: datetime, commits: int, green: bool) -> Line:
    return {
        "cycle_id": cycle_id(start, number),
        "story_id": card.id,
        "status": "merged" if green else "failed",
        "outcome": "delivered" if green else "failed",
        "agent": "agent-a",
        "built": [card.id] if green else [],
        "tcr_count": commits,
        "ts": f"{start + LENGTH:%Y-%m-%dT%H:%M:%SZ}",
        "duration_sec": LENGTH.seconds,
        "cost_usd": round(rng.uniform(0.2, 3), 2),
    }
