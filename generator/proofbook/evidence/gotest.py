"""The events that `go test -json` prints, one on each line."""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Callable

import msgspec
from msgspec import Struct

from proofbook.evidence import jsonfile, summaries
from proofbook.evidence.cases import message_of, with_run_failure
from proofbook.model.tests import Case, Outcome

_OUTCOMES: dict[str, Outcome] = {"pass": "passed", "fail": "failed", "skip": "skipped"}
_FIELDS = {"Time", "Action", "Package", "Test", "Elapsed", "Output", "ImportPath", "FailedBuild", "Key", "Value"}
_ACTIONS = (*_OUTCOMES, "start", "run", "pause", "cont", "bench", "output", "attr", "build-output", "build-fail")
_WORDS = {*_FIELDS, *_ACTIONS}
_EVENT = rf'\{{ ?"(?:{"|".join(sorted(_FIELDS))})": ?'
_OPENING = rf'(?m)^(?={_EVENT})[^\n]{{0,1000}}?"Action": ?"(?:{"|".join(_ACTIONS)})"'
_FRAMING = r"(?m)^ *(?:=== [A-Z]+|--- [A-Z]+:) .*\n?"


class _GoTestEvent(Struct, rename="pascal", gc=False):
    action: str
    package: str = ""
    test: str = ""
    elapsed: float | None = None
    output: str = ""
    import_path: str = ""  # of the events of a build
    failed_build: str = ""
    key: str = ""
    value: str = ""


def opens(head: str) -> bool:
    return '"Action"' in head and re.search(_OPENING, head) is not None


def read(text: str) -> list[Case] | None:
    """None if the stream is cut, be it inside a line or before a package's result."""
    decode = msgspec.json.Decoder(_GoTestEvent).decode
    running: defaultdict[str, list[_GoTestEvent]] = defaultdict(list)
    builds: defaultdict[str, str] = defaultdict(str)
    cases: list[Case] = []
    others, broken, ended = [], [], False
    lines = jsonfile.without_half_characters(text).rstrip().split("\n")
    for line in lines:
        try:
            event = decode(line)
        except (msgspec.MsgspecError, RecursionError):
            if re.search(_EVENT, line) or "\0" in line or (line is lines[-1] and line.startswith("{")):
                return None
            others.append(line)
            continue
        if event.action == "build-output":
            builds[event.import_path] += event.output
        elif event.action == "build-fail":
            broken.append(event.import_path)
        elif event.action in _OUTCOMES and not event.test:
            cases += _package_cases(running.pop(event.package, []), event, builds[event.failed_build])
            ended = True
        else:
            running[event.package].append(event)
    if running or not (ended or broken):
        return None
    if broken:
        cases = with_run_failure(cases, broken[0], message_of(builds[broken[0]]))
    # Before Go 1.24, a failed build is told in plain lines.
    if others and summaries.first_failure(plain := "\n".join(others)):
        cases = with_run_failure(cases, "go test", message_of(plain))
    return cases


def rewrite(text: str, change: Callable[[str, str], str]) -> str:
    lines = text.split("\n")
    before = {n: event for n, line in enumerate(lines) if (event := _loaded(line))}
    after = {n: dict(event) for n, event in before.items()}
    # A test's output comes line by line, or in smaller parts, and a secret may span several.
    printers = defaultdict(list)
    for event in after.values():
        if isinstance(event.get("Output"), str):
            printers[str(event.get("Package")), str(event.get("Test"))].append(event)
        if "Key" in event and isinstance(event.get("Value"), str):
            event["Value"] = change(str(event["Value"]), str(event["Key"]))
    for events in printers.values():
        printed = "".join(str(event["Output"]) for event in events)
        if (masked := change(printed, "")) != printed:
            for event in events:
                event["Output"] = masked if event is events[0] else ""

    parts, others = [], []
    for n, line in enumerate(lines):
        if n not in after:
            others.append(line)
            continue
        if others:
            parts.append(change("\n".join(others), ""))
            others.clear()
        result = jsonfile.changed(after[n], change, _WORDS)
        parts.append(line if result == before[n] else json.dumps(result, ensure_ascii=False, separators=(",", ":")))
    return "\n".join([*parts, *([change("\n".join(others), "")] if others else [])])


def _loaded(line: str) -> dict[str, object] | None:
    try:
        return msgspec.json.decode(jsonfile.without_half_characters(line), type=dict[str, object])
    except (msgspec.MsgspecError, RecursionError):
        return None


def _package_cases(events: list[_GoTestEvent], end: _GoTestEvent, build: str) -> list[Case]:
    output, properties = defaultdict(list), defaultdict(list)
    unfinished: Counter[str] = Counter()
    results: list[tuple[str, Outcome, float | None]] = []
    for event in events:
        if event.action == "output":
            output[event.test].append(event.output)
        elif event.action == "attr":
            properties[event.test].append(f"{event.key}={event.value}")
        elif event.action == "run":
            unfinished[event.test] += 1
        elif event.action in _OUTCOMES:
            unfinished[event.test] -= 1
            results.append((event.test, _OUTCOMES[event.action], event.elapsed))
    # A panic or a timeout leaves tests without a result. A benchmark never has one.
    lost: Outcome = "failed" if end.action == "fail" else "skipped"
    results += [(test, lost, None) for test in +unfinished if not test.startswith("Benchmark")]

    # Go passes a test whose subtests were all skipped.
    parents = {parent for test, _, _ in results for parent in _parents(test)}
    tested = {
        parent
        for test, outcome, _ in results
        if outcome != "skipped" and test not in parents
        for parent in _parents(test)
    }
    cases = []
    for test, outcome, seconds in results:
        if outcome == "passed" and test in parents and test not in tested:
            outcome, message = "skipped", "All its subtests were skipped."
        else:
            message = "" if outcome == "passed" else message_of(re.sub(_FRAMING, "", "".join(output.pop(test, ()))))
        cases.append(Case(test, outcome, end.package, "", seconds, False, message, tuple(properties.get(test, ()))))
    if end.action == "fail":
        return with_run_failure(cases, end.package, message_of(build, "".join(output[""])))
    return cases if end.action == "pass" or cases else [Case(end.package, "skipped", end.package, placeholder="suite")]


def _parents(test: str) -> list[str]:
    return [test[: slash.start()] for slash in re.finditer("/", test)] if "/" in test else []
