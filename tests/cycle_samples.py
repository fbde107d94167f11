"""Writes what a loop leaves in its runtime folder."""

import json

from harness import CARD

CYCLE = "20250506-070809-3107"
START = 1_746_515_289_000
HASH = "c0ffee12" * 5
EVENTS, LEDGER = ".roll/loop/events.ndjson", ".roll/loop/runs.jsonl"


def event(kind, second=0, cycle=CYCLE, **fields):
    """`cycle=None` gives an event that names no cycle."""
    return {"type": kind, "ts": START + second * 1000, **({"cycleId": cycle} if cycle else {}), **fields}


def started(second=0, cycle=CYCLE, card=CARD, agent="codex"):
    return event("cycle:start", second, cycle, storyId=card, agent=agent, model="default")


def committed(second=60, cycle=CYCLE, commit=HASH, message="tcr: refund the full amount"):
    return event("cycle:tcr", second, cycle, commitHash=commit, message=message)


def ended(second=600, cycle=CYCLE, outcome="delivered", **fields):
    return event("cycle:end", second, cycle, outcome=outcome, **fields)


def told(summary, second=0, kind="say", **fields):
    return {"ts": START + second * 1000, "seg": "build", "kind": kind, "tier": "C", "summary": summary, **fields}


def row(cycle=CYCLE, card=CARD, **fields):
    return {"run_id": cycle, "cycle_id": cycle, "story_id": card, **fields}


def lines(*records):
    return "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records)


def append(box, name, *records):
    path = box.root / name
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("a", encoding="utf-8") as stream:
        stream.write(lines(*records))
    return path


def signals_file(cycle=CYCLE):
    return f".roll/loop/cycle-{cycle}.signals.jsonl"


def eventful(box, words="refund the full amount"):
    """One cycle with every kind of part, after three that failed. `words` stands wherever a text may."""
    for number in range(3):
        cycle, at = f"20250505-0{number}0000-{41 + number}", (number - 24) * 3600
        append(box, EVENTS, started(at, cycle, agent="kimi"), ended(at + 420, cycle, "gave_up"))
    append(
        box,
        EVENTS,
        started(),
        event("cycle:phase", 4, phase="execute"),
        event("action:started", 20, actionId="A1", summary=words, expectedEvidence="unit test", fileAreaScope=["till"]),
        event("test:red", 45, source="pytest", summary="OUTPUT 1 failed"),
        event("test:green", 110, source="pytest"),
        committed(120, message=f"tcr: {words}"),
        event("cycle:stdout", 150, data="micro-step: A2 OUTPUT decline twice · evidence: test · scope: till, log"),
        event("cycle:stdout", 170, data="heartbeat: OUTPUT editing"),
        event("action:oversized", 300, actionId="A2", filesTouched=14, contractAreas=4),
        event("split:suggested", 301, actionId="A2", reason=words),
        event("followup:queued", 320, followupId="US-PAY-002", title=words, reason="split from A2"),
        event("test:green", 400, source="pytest"),
        event("pair:selected", 410, peer="kimi", stage="review"),
        event("pair:verdict", 450, peer="kimi", verdict="refine", findings=2),
        event("peer:gate", 451, verdict="consulted"),
        event("pair:selected", 460, peer="pi", stage="score"),
        event("pair:score-failure", 470, peer="pi", cause="unparseable", detail="OUTPUT", artifactPath="peer/pi.txt"),
        event("pair:selected", 471, peer="claude", stage="score"),
        event("pair:score", 500, peer="claude", score=4, verdict="regression"),
        event("attest:gate", 520, verdict="produced"),
        event("pr:open", 530, None, prNumber=7, storyId=CARD),
        event("ci:fail", 560, None, prNumber=7, failSummary="OUTPUT of the build"),
        event("ci:pass", 580, None, prNumber=7),
        event("pr:merge", 590, None, prNumber=7, storyId=CARD),
        ended(cost={"tokensIn": 41200, "tokensOut": 3900, "effectiveCost": 1.5}),
    )
    append(box, signals_file(), told(f"OUTPUT {words}", 30))
    append(box, LEDGER, row(status="done", built=[CARD], est_min=8, pr_url="https://github.com/example/till/pull/7"))
