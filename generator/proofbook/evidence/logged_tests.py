"""The tests that a log names as failed or passed."""

import re
from bisect import bisect
from collections.abc import Sequence
from pathlib import Path

from proofbook.evidence.reports import MOST_REPORT_BYTES
from proofbook.evidence.terminal import plain_lines
from proofbook.evidence.text import encoding_of
from proofbook.model.tests import GROUP, Case, Outcome

_NODE_ID = r"(?P<module>[^\s:]+)\.py::(?P<classes>(?:\w+::)*)(?P<name>\w+(?:\[.*?\])?)"
_WORKER = r"(?:\[gw\d+\] (?:\[[ \d]+%\] )?)?"
_TIME = r"(?: [(\[]?[\d.]+ ?m?s[)\]]?)?$"
# Each starts a line, indentation aside.
_LINES: dict[Outcome, tuple[str, ...]] = {
    "failed": (
        rf"{_NODE_ID}(?: <- \S+)? (?:FAILED|ERROR)\b",  # pytest -v
        rf"{_WORKER}(?:FAILED|ERROR) {_NODE_ID}(?: - |$)",  # pytest's short summary, and xdist
        r"--- FAIL: (?P<name>\S+)",  # go
        r"(?:test )?(?P<name>[^(\n]+) \.\.\. FAILED",  # cargo, deno
        r"---- (?P<name>\S+) stdout ----\n(?=thread .* panicked)",  # cargo -q
        r"(?:FAIL|ERROR|Failure|Error): (?P<name>test\w*) ?\(",  # unittest, test-unit
        r"● (?!Console$|Test suite failed to run$)(?P<name>.+)",  # jest
        r"FAIL +(?:\S+ +)?\S+ > (?P<name>.+)",  # vitest
        rf"(?:✖|\(fail\)) (?!failing tests:)(?P<name>.+?){_TIME}",  # node, bun
        r"not ok \d+ (?:- )?(?!.*# *(?i:skip|todo))(?P<name>.+)",  # TAP
        r"\d+\) .*?:\d+:\d+ › (?P<name>.+?)(?: ─+)?$",  # Playwright
        r"\d+\) [\w\\]+::(?P<name>\w+)",  # PHPUnit
        r"rspec \S+ # (?P<name>.+)",
        r"[\w.]+ > (?P<name>.+) FAILED$",  # Gradle
        r"\[  FAILED  \] \S+\.(?P<name>[\w/]+)",  # GoogleTest
    ),
    "passed": (
        rf"{_NODE_ID}(?: <- \S+)? PASSED\b",
        rf"{_WORKER}PASSED {_NODE_ID}$",
        r"--- PASS: (?P<name>\S+)",
        r"(?:test )?(?P<name>[^(\n]+?)(?: \([\w.]+\))? \.\.\. ok\b",
        rf"(?:[✓✔√]|\(pass\)) (?!.*\(\d+ tests?\b)(?P<name>.+?){_TIME}",
        r"ok \d+ (?:- )?(?!.*# *(?i:skip|todo))(?P<name>.+)",
    ),
}
GO_PACKAGE = r"\n(?:ok|FAIL|\?)[ \t]+(?P<package>\S+)[ \t]+(?:[\d.]+s\b|\(cached\)|\[no test files\]).*"
GO_UNNAMED = "command-line-arguments"  # the package of files that were named one by one
_UNITTEST_CLASS = r"(?:\w+: )?\w+ \((?:__main__\.)?([\w.]+)\)"
_MOCHA_END, _MOCHA_FAILURE = r"\n +\d+ passing \(", r"\d+\) (?P<name>.+)"


def log_text(source: Path) -> str:
    with source.open("rb") as stream:
        data = stream.read(MOST_REPORT_BYTES)
    return data.decode(encoding_of(data), errors="replace")


def logged_tests(source: Path, *, with_suites: bool = False) -> list[Case]:
    """Each with its last result. A test of pytest is named as in its report; `with_suites`, go's and unittest's too."""
    log = plain_lines(log_text(source))
    searches = [(outcome, pattern, log) for outcome, patterns in _LINES.items() for pattern in patterns]
    if end := re.search(_MOCHA_END, log):
        searches.append(("failed", _MOCHA_FAILURE, log[: end.start()]))
    lines = [(found, said) for said, pattern, text in searches for found in re.finditer(rf"(?m)^ *+{pattern}", text)]
    lines.sort(key=lambda line: line[0].start())
    packages = list(re.finditer(GO_PACKAGE, log)) if with_suites else None
    cases = (_case(found, said, packages) for found, said in lines)
    return list({(case.suite, case.name): case for case in cases}.values())


def _case(line: re.Match[str], outcome: Outcome, packages: Sequence[re.Match[str]] | None) -> Case:
    parts = line.groupdict("")
    suite = ".".join(re.findall(r"[^/\\:.]+", f"{parts.get('module', '')}/{parts.get('classes', '')}"))
    suite = suite if suite or packages is None else _suite_of(line, packages)
    return Case(parts["name"].replace(" › ", " > "), outcome, suite)


def _suite_of(line: re.Match[str], packages: Sequence[re.Match[str]]) -> str:
    """go prints a package's line after its tests, and unittest the class in brackets."""
    if line[0].lstrip().startswith("--- "):
        after = bisect(packages, line.start(), key=re.Match.start)
        return packages[after]["package"].removeprefix(GO_UNNAMED) if after < len(packages) else ""
    found = re.compile(_UNITTEST_CLASS).match(line.string, line.start())
    return found[1].removesuffix(f".{line['name']}") if found else ""


def is_same_test(logged: Case, other: Case) -> bool:
    """Runners print a test with more or fewer of its folders and groups than they report, and fail its groups too."""
    if logged.suite:
        one, two = f".{logged.suite}", f".{other.suite}"
        return logged.name == other.name and (one.endswith(two) or two.endswith(one))
    groups = [text.removeprefix(GROUP) for text in other.properties if text.startswith(GROUP)]
    # A log's line of a pass may have only the test's own title.
    is_title = not other.suite and logged.name.endswith(f" > {other.name}")
    return is_title or logged.name in groups or _words(" ".join([*groups, other.name])).endswith(_words(logged.name))


def _words(name: str) -> str:
    return " " + " ".join(re.findall(r"[^\s>›()]+", name))
