"""What a log says of its last test run."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import cache
from typing import Literal

import msgspec
from msgspec import Struct
from msgspec.structs import astuple, replace

from proofbook.escapes import CONTROL
from proofbook.evidence import tallies
from proofbook.evidence.runners import RUNNERS, Runner
from proofbook.evidence.terminal import plain_lines
from proofbook.files import MB
from proofbook.model.tests import Summary, Tally

LOG_END_BYTES = 8 * MB  # how much of a log is searched for retries, for other runners, and for runs within runs

# Most logs are settled by their tail, if enough of it lies above the summary to show that this is whole.
_TAIL = 3000
_HEADROOM = 1500

_Kind = Literal["closes", "opens", "runs", "breaks", "spoils"]
_KINDS: tuple[_Kind, ...] = ("closes", "opens", "runs", "breaks", "spoils")
_ROLL_HEADER = r"\n(===== roll test \S+ exit=(\S+) =====)"
_ROLL_CALL = r'(?m)^\{"ts": ?"[^"\n]*", ?"command": ?\[.*\], ?"exitCode": ?(-?\w+)'  # roll-test-summary.txt
_CAST_OUTPUT = r'(?m)^\[[\d.]+, ?"o", ?(".*")\]\r?$'  # asciinema
_WRAPPER_SIGNS = ("===== roll test ", '"exitCode"', '"o",')  # of the three above
_CRASH = (
    r"\n(?:.*(?:: (?:command )?not found|: No module named \S+)|.*: command not found: \S+|npm (?:ERR!|error) .*"
    r"|Segmentation fault.*|Killed|  +\S.*\n[\w.]+(?:Error|Exception)(?:: .*)?)\n\Z"
)
# Failures that a summary states in words, or counts in files and not in tests.
_SAYS_FAILED = (
    r"FAILED|Failed!|^FAIL\s|Test (?:Files|Suites:) +[1-9]\d* failed|Summary \[.*\] +\d+/\d"
    r"| failed (?:at|after) |Some tests failed|summary: Aborted"
)

_BANNER = r"=+ test session starts|RUN +v|TAP version"  # printed once, so that a second begins another run
_TELLS_OF_FAILURE = r"(?:--- )?FAIL|ERROR"  # other runners print the like, so it shows no run to have begun
# Nearly all of a long log of `pytest -v`. No runner's pattern matches these lines, so one line may stand for them.
_PASSED_TESTS = rf"(?>(?:\n[A-Za-z0-9_./-]++::[!-~]++ (?:\x1b{CONTROL})?PASSED[^\n\r\t=]*+(?=\n))+)"
_MOST_NESTED = 20
_MOST_RUNS = 100  # that are added up
_SUMS_UP = {"node": "tap", "nextest": "cargo"}  # a runner, and the one whose results it prints before its own count

# Lines of tests that the summary counts as passes: CTest's skips, and what Playwright expected to fail.
_FALSE_PASSES = {"ctest": r"\n.* Test +#\d+: .*\*\*\*Skipped ", "playwright": r"\n *+[✘x] ++\d++ .*›"}
_RETRIES = (
    r"\n(\S+::.+?) RERUN\b",  # pytest -v
    r"\n(?:\[gw\d+\] (?:\[[ \d]+%\] )?)?RERUN (\S+::.*\S)",  # pytest -rR, or -v with xdist
    r"\n *+[✓√] (.+?)(?: \d+m?s)? \(retry x\d+\)",  # vitest
    r"\n *+LOGGING RETRY ERRORS ++(.*\S)",  # jest
    r"\n *+✓ ++\d++ (.+?) \(retry #\d+\)",  # Playwright
    r"\n *+FLAKY \S++ \[.*?\] (?:\(.*?\) )?(.*\S)",  # nextest
)


class _Mark(Struct, frozen=True):
    """A line of a log, or a few, that one of the runners' patterns matched."""

    runner: Runner
    kind: _Kind
    start: int
    text: str


class _GoEvent(Struct, rename="pascal"):
    output: str = ""


def last_summary(text: str) -> Summary | None:
    """None if no runner speaks in the log. A run that never finished proves nothing."""
    if "===== roll test " in text and (headers := list(re.finditer(_ROLL_HEADER, log := plain_lines(text)))):
        line, failed = headers[-1][1], headers[-1][2] != "0"
        inner = _last_run(log[headers[-1].end() :])
        if inner and (inner.failed or not failed):
            return inner
        return Summary("roll", line, failed, proves=not failed, tally=inner.tally if inner else None)
    if '"exitCode"' in text and (calls := re.findall(_ROLL_CALL, text)):
        return Summary("roll", f"exitCode {calls[-1]}", failed=calls[-1] != "0", proves=calls[-1] == "0")
    if '"o",' in text and (shown := re.findall(_CAST_OUTPUT, text)):
        with suppress(msgspec.MsgspecError, ValueError):
            text = "".join(msgspec.json.decode(f"[{','.join(shown)}]", type=list[str]))
    return _last_run(text)


def first_failure(text: str) -> str:
    """The line of the first run in the log that failed, whatever came after it. Empty if none did."""
    log = plain_lines(_without_go_events(text))
    return _failure(log, _marks(log))


def of_command(blocks: Iterable[str]) -> tuple[Summary | None, str]:
    """The last summary and the line of any failed one, from the parts of a long output, its end first."""
    summary = None
    for text in blocks:
        log = plain_lines(_without_go_events(text))
        marks = _marks(log)
        if summary is None:
            wrapped = any(sign in text for sign in _WRAPPER_SIGNS)
            summary = last_summary(text) if wrapped else _judged(log, marks)
        if failure := _failure(log, marks) or (summary.line if summary and summary.failed else ""):
            return summary, failure
    return summary, ""


def _failure(log: str, marks: list[_Mark]) -> str:
    for mark in marks:
        if mark.kind in ("breaks", "spoils") or (mark.kind == "closes" and _is_red(mark)):
            return _one_line(mark.text)
    if any(mark.runner.name == "tap" for mark in marks) and (line := tallies.failed_tap_line(log)):
        return line
    return next((header for header, code in re.findall(_ROLL_HEADER, log) if code != "0"), "")


def outer_failure(text: str) -> str:
    """The line of the first run that failed, less the runs that a test printed within a run that passed."""
    failures = _outer_failures(_unindented_marks(_with_runs_apart(text)))
    return _one_line(failures[0].text) if failures else ""


def failed_runner(text: str) -> Summary | None:
    """The last run of a runner, if that failed. Another runner's pass does not make it good."""
    log = _with_runs_apart(re.sub(_PASSED_TESTS, "\n.", text.rpartition("===== roll test ")[2]))
    marks = _unindented_marks(log)
    for name in dict.fromkeys(_suite_of(mark) for mark in _outer_failures(marks)):
        own = [mark for mark in marks if _suite_of(mark) == name]
        if any(mark.kind == "closes" for mark in own) and (said := _judged(log, own)) and said.failed:
            return said
    return None


def _suite_of(mark: _Mark) -> str:
    return _SUMS_UP.get(mark.runner.name, mark.runner.name)


def _with_runs_apart(text: str) -> str:
    """Where a test prints a run, that starts on the line of the outer run's dots."""
    return re.sub(r"=(?<=[^=\s]=)(?==*+ test session starts)", "\n=", plain_lines(_without_go_events(text)))


def _outer_failures(marks: list[_Mark]) -> list[_Mark]:
    begun: list[tuple[_Mark, int]] = []  # the runs under way, each with the number of failures before it
    failures: list[_Mark] = []
    for mark in marks:
        own = [n for n, (start, _) in enumerate(begun) if start.runner is mark.runner]
        if mark.kind in ("opens", "runs"):
            is_new = re.match(_BANNER, mark.text) or not (own or re.match(_TELLS_OF_FAILURE, mark.text))
            begun += [(mark, len(failures))] if is_new and len(begun) < _MOST_NESTED else []
            continue
        if mark.kind != "closes" or _is_red(mark):
            failures.append(mark)
        if own and mark.kind != "spoils" and _ends(mark, begun[own[-1]][0]):
            before = begun[own[-1]][1]
            del begun[own[-1] :]
            if mark.kind == "closes" and not _is_red(mark):
                failures[before:] = [
                    f for f in failures[before:][-1:] if f.kind == "spoils" and f.runner is mark.runner
                ]
    return failures


def _unindented_marks(log: str) -> list[_Mark]:
    """Runners indent what a test prints; only nextest indents its own summary as far. A failed TAP line is one too."""
    marks = [m for m in _marks(log) if m.runner.name == "nextest" or not log.startswith(("    ", "\t"), m.start + 1)]
    tap = next((mark.runner for mark in marks if mark.runner.name == "tap"), None)
    if tap and (line := tallies.failed_tap_line(log)):
        marks.append(_Mark(tap, "spoils", log.find(line), line))
    return sorted(marks, key=lambda mark: mark.start)


def _ends(end: _Mark, start: _Mark) -> bool:
    """pytest draws rails round both ends of a run, or round neither."""
    return end.runner.name != "pytest" or end.kind != "closes" or end.text.startswith("=") == start.text.startswith("=")


def tests_run(text: str) -> int:
    """How many tests passed or failed in all the runs of a log."""
    return sum(run.tally.passed + run.tally.failed for run in closed_runs(text) if run.tally)


def closed_runs(text: str) -> Iterator[Summary]:
    """The last one first."""
    log = plain_lines(_without_go_events(text))
    marks = _marks(log)
    repeated = {_SUMS_UP.get(mark.runner.name) for mark in marks}
    marks = [mark for mark in marks if mark.runner.name not in repeated]
    for _ in range(_MOST_RUNS):
        while marks and marks[-1].kind != "closes":
            marks.pop()
        if not marks:
            break
        yield _closed_run(log, marks)
        first = min((part.start for part in _parts(log, marks)[0]), default=marks[-1].start)
        marks = [mark for mark in marks if mark.start < first]


def crash(text: str) -> Summary | None:
    """For a log with no summary and no known exit code: whether it ends with a program that died or never started."""
    found = re.search(_CRASH, plain_lines(text))
    return Summary("shell", found[0].strip().rpartition("\n")[2], failed=False, proves=False) if found else None


def retried_tests(text: str) -> tuple[str, ...]:
    if not any(word in text for word in ("RERUN", "(retry ", "RETRY ERRORS", "FLAKY")):
        return ()
    log = plain_lines(text)
    return tuple(dict.fromkeys(name for pattern in _RETRIES for name in re.findall(pattern, log)))


def _without_go_events(text: str) -> str:
    if '"Action":"output"' not in text:
        return text
    return re.sub(r'(?m)^\{"(?:Time|ImportPath|Action)":.*\n?', _go_output, plain_lines(text))


def _is_red(closing: _Mark) -> bool:
    if closing.runner.name in ("go", "tap"):
        return closing.text.startswith("FAIL")
    return bool(re.search(_SAYS_FAILED, closing.text) or tallies.counted(closing.text).failed)


def _last_run(text: str) -> Summary | None:
    text = _without_go_events(text)
    if len(text) > _TAIL:
        log = plain_lines(text[-_TAIL:].partition("\n")[2])
        marks = _marks(log)
        closing = next((mark for mark in reversed(marks) if mark.kind == "closes"), None)
        if closing and not closing.runner.long and closing.start > _HEADROOM:
            return _judged(log, marks)
    log = plain_lines(text)
    return _judged(log, _marks(log))


def _go_output(event: re.Match[str]) -> str:
    with suppress(ValueError, msgspec.MsgspecError):
        return msgspec.json.decode(event[0], type=_GoEvent).output
    return ""


@cache
def _scanner() -> tuple[re.Pattern[str], list[tuple[Runner, _Kind]]]:
    """One pattern for all runners. The empty group that ends each choice tells which one matched."""
    rows = [(runner, kind, pattern) for kind in _KINDS for runner in RUNNERS for pattern in getattr(runner, kind)]
    choices = [pattern + (r"(?=\n)()" if kind == "closes" else r".*()") for _, kind, pattern in rows]
    # A choice that starts with one plain character is passed over at once, and one that starts with a repeat is not.
    choices = [re.sub(r"^(\\d|=)\+\+", r"\1\1*+", choice) for choice in choices]
    return re.compile(rf"\n[ \t]*+(?:{'|'.join(choices)})"), [(runner, kind) for runner, kind, _ in rows]


def _marks(log: str) -> list[_Mark]:
    pattern, meanings = _scanner()
    marks: list[_Mark] = []
    gradle_tests = False
    for found in pattern.finditer(log):
        runner, kind = meanings[(found.lastindex or 0) - 1]
        if runner.name == "gradle" and kind != "spoils":
            # A build that ran no test task ends with the same words as one that did.
            said_nothing, gradle_tests = kind == "closes" and not gradle_tests, kind == "runs"
            if said_nothing:
                continue
        marks.append(_Mark(runner, kind, found.start(), found[0].strip()))
    return marks


def _judged(log: str, marks: list[_Mark]) -> Summary | None:
    last = next((n for n in reversed(range(len(marks))) if marks[n].kind == "closes"), -1)
    summary = _closed_run(log, marks[: last + 1]) if last >= 0 else None
    if summary and summary.failed:
        return summary
    after = marks[last + 1 :]
    if broken := next((mark for mark in after if mark.kind in ("breaks", "spoils")), None):
        return Summary(broken.runner.name, _one_line(broken.text), failed=True, proves=False)
    if begun := next((mark for mark in after if mark.kind == "runs"), None):
        return Summary(begun.runner.name, f"never finished: {_one_line(begun.text)}", failed=False, proves=False)
    return summary


def _closed_run(log: str, marks: list[_Mark]) -> Summary:
    """The run that the last of these marks closes."""
    runner = marks[-1].runner
    parts, start, spoiler = _parts(log, marks)
    lines = [part.text for part in parts]
    red = [part.text for part in parts if _is_red(part)]
    tally: Tally | None
    if runner.name == "go":
        tally = tallies.go_tests(log[start : marks[-1].start])
        green = [line for line in lines if line.startswith("ok") and "[no tests to run]" not in line]
        proves = bool(green) and (tally is None or tally.passed > 0)
        return Summary("go", _one_line((red or green or lines)[-1]), bool(red), proves, tally)
    if runner.name == "tap":
        return _tap_run(log, start, marks[-1])
    if runner.name == "gradle":
        return Summary("gradle", _one_line(spoiler or lines[-1]), failed=bool(spoiler), proves=not spoiler)
    counts = [tallies.counted(line) for line in lines]
    tally = Tally(*map(sum, zip(*map(astuple, counts), strict=True)))
    if runner.name in _FALSE_PASSES and (runner.name == "ctest" or not (red or "flaky" in lines[-1])):
        tally = tallies.without(tally, len(re.findall(_FALSE_PASSES[runner.name], log[start : marks[-1].start])))
    line = red[-1] if red else max(zip(lines, counts, strict=True), key=lambda pair: pair[1].passed)[0]
    summary = Summary(runner.name, _one_line(line), bool(red), tally.passed > 0, tally)
    return replace(summary, line=_one_line(f"{spoiler}\n{line}"), failed=True) if spoiler and not red else summary


def _parts(log: str, marks: list[_Mark]) -> tuple[list[_Mark], int, str]:
    """The summaries of the last run, where in the log the run starts, and the line that spoils it, if any."""
    runner = marks[-1].runner
    parts: list[_Mark] = []
    names: set[str] = set()
    start, spoiler = 0, ""
    repeats_runs = runner.in_parts or runner.name == "gradle"  # once for each part or task
    for mark in reversed(marks):
        if mark.runner is not runner:
            continue
        name = found[0] if runner.part and (found := re.search(runner.part, mark.text)) else None
        closes_another = mark.kind == "closes" and parts and (not runner.in_parts or name in names)
        if closes_another or mark.kind in ("opens", "breaks") or (mark.kind == "runs" and not repeats_runs):
            start = mark.start + 1
            break
        if mark.kind == "spoils":
            spoiler = mark.text.strip("! ")
        elif mark.kind == "closes":
            parts.append(mark)
            names.update([] if name is None else [name])
    # A shell prompt also parts two runs.
    start = max(start, log.rfind(f"\n$ {runner.name} ", start, marks[-1].start))
    return [part for part in reversed(parts) if part.start >= start], start, spoiler


def _tap_run(log: str, start: int, plan: _Mark) -> Summary:
    """The plan, `1..N`, comes before all results or after them."""
    below = tallies.tap_tests(log[plan.start :])
    tally = below if below != Tally() else tallies.tap_tests(log[start - 1 if start else 0 : plan.start])
    complete = plan.text.split()[0] == f"1..{tally.passed + tally.failed + tally.skipped}"
    line = f"{plan.text}: {tally.passed} ok, {tally.failed} not ok"
    return Summary("tap", _one_line(line), tally.failed > 0, complete and tally.passed > 0, tally)


def _one_line(text: str) -> str:
    return " · ".join(
        " ".join(line.strip("= ").split()) for line in text.splitlines() if line.strip() and "›" not in line
    )
