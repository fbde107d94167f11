"""Rebuilds a cycle's test-commit-revert rhythm from its events and the agent's output."""

import re
from collections.abc import Iterator, Sequence

from proofbook.cycles.records import Event, milliseconds, size, uncoloured
from proofbook.model.activity import (
    Beat,
    Followup,
    GreenUncommitted,
    MicroStep,
    Oversized,
    Rhythm,
    Signal,
    Split,
    Transition,
)

_BEATS = frozenset(
    {
        *("action:started", "test:red", "test:green", "green-uncommitted", "cycle:tcr"),
        *("action:oversized", "split:suggested", "followup:queued"),
    }
)
_STEP = r"(?i)micro-step:[ \t]*(?:([A-Za-z]{0,3}\d[\w.-]*)[ \t]+)?(.+)"
# Red is tried first: output that reports both is red.
_TEST_WORDING = {
    "test:red": re.compile(
        r"test:red\b|(?<![\w-])FAIL(?:ED)?\b|\b[1-9]\d{0,8} (?:failed|failing)\b|(?<!0 )\btests? failed"
    ),
    "test:green": re.compile(
        r"test:green\b|(?<![\w-])PASS(?:ED)?\b|\b[1-9]\d{0,8} (?:passed|passing)\b|\btests? passed"
    ),
}
_HINT = re.compile("test:|pass|fail|micro-step")
_TEST_RESULTS = {"fail": "test:red", "pass": "test:green"}


def with_overheard(events: Sequence[Event], from_agent: Sequence[Signal]) -> list[Event]:
    """The events, with the steps and test results that only the agent's output tells of."""
    found = []
    for event in events:
        found.append(event)
        if event.data and _HINT.search(event.data.lower()):
            found.extend(_in_output(event))
    tests = [
        Event(_TEST_RESULTS[signal.result], signal.ts, source="signals")
        for signal in from_agent
        if signal.kind == "test" and signal.result in _TEST_RESULTS
    ]
    if tests and not any(event.type.startswith("test:") for event in found):
        return sorted((*tests, *found), key=lambda event: event.at)
    return found


def _in_output(event: Event) -> Iterator[Event]:
    output = uncoloured(event.data)
    if step := re.search(_STEP, output):
        summary, *parts = (part.strip() for part in step[2].split("·"))
        facts = {name.strip().lower(): value.strip() for name, _, value in (part.partition(":") for part in parts)}
        yield Event(
            "action:started",
            event.ts,
            source="stdout",
            action_id=step[1] or "",
            summary=summary,
            expected_evidence=facts.get("evidence", ""),
            file_area_scope=facts.get("scope", ""),
        )
    # A step's plan may speak of passing tests.
    rest = re.sub(_STEP, "", output)
    if state := next((state for state, wording in _TEST_WORDING.items() if wording.search(rest)), None):
        yield Event(state, event.ts, source="stdout")


def rhythm(events: Sequence[Event], until: int) -> Rhythm:
    """`events` are in order; `until` is the moment up to which green work has waited."""
    beats = [event for event in events if event.type in _BEATS or event.type.startswith("sandbox:")]
    last = {event.type: event for event in beats}
    test = next((event for event in reversed(beats) if event.type.startswith("test:")), None)
    waiting = _green_uncommitted(beats, until)
    history = tuple(map(_beat, beats))
    return Rhythm(
        history=history,
        micro_step=_micro_step(last["action:started"]) if "action:started" in last else None,
        test_transition=_transition(test) if test else None,
        green_uncommitted=waiting,
        oversized_action=_oversized(last["action:oversized"]) if "action:oversized" in last else None,
        split_suggestion=_split(beats, last, green=waiting is not None),
        queued_followups=tuple(
            Followup(event.title, event.reason, event.followup_id, event.action_id)
            for event in beats
            if event.type == "followup:queued"
        ),
        sandbox_events=tuple(beat for beat in history if beat.type.startswith("sandbox:")),
    )


def _beat(event: Event) -> Beat:
    words = event.source if event.type.startswith("test:") else event.summary or event.message or event.title
    return Beat(event.type, event.at, event.action_id, words or event.reason)


def _transition(event: Event) -> Transition:
    return Transition("red" if event.type == "test:red" else "green", event.at, event.source)


def _oversized(event: Event) -> Oversized:
    files, areas = size(event.files_touched), size(event.contract_areas)
    return Oversized(files, areas, event.threshold_files, event.threshold_areas, event.action_id)


def _micro_step(event: Event) -> MicroStep:
    scope = event.file_area_scope
    areas = tuple(filter(None, map(str.strip, scope.split(",")))) if isinstance(scope, str) else scope
    return MicroStep(event.action_id, event.summary, event.expected_evidence, areas)


def _green_uncommitted(beats: Sequence[Event], until: int) -> GreenUncommitted | None:
    since = None
    for event in beats:
        if event.type in ("test:red", "cycle:tcr"):
            since = None
        elif event.type == "test:green":
            since = event.at
        elif event.type == "green-uncommitted":
            since = since or milliseconds(event.since) or event.at
    return None if since is None else GreenUncommitted(since, max(until - since, 0) // 1000)


def _split(beats: Sequence[Event], last: dict[str, Event], *, green: bool) -> Split | None:
    cause = last.get("split:suggested") or last.get("action:oversized")
    if cause is None:
        return None
    # A follow-up accepts the suggestion before it. Any other that was repeated or committed over was ignored.
    ignored, standing = 0, False
    for event in beats:
        if event.type in ("split:suggested", "cycle:tcr", "followup:queued"):
            ignored += standing and event.type != "followup:queued"
            standing = event.type == "split:suggested"
    step = last.get("action:started")
    return Split(
        advisory=True,
        effect="advisory-only",
        reason=cause.reason or "the step outgrew its limits",
        safe_boundary=(
            "commit current green work, then continue or split the rest into a follow-up"
            if green
            else cause.current_boundary or "reach green and commit before splitting"
        ),
        followup_draft=f"The rest of: {step.summary}" if step and step.summary else "The rest of this step",
        ignored_suggestion_count=ignored,
        action_id=cause.action_id,
    )
