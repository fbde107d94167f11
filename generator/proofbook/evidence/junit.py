"""JUnit XML in the dialects that runners write. Outcomes come from the cases; totals only speak against them."""

import re
from collections import Counter
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from msgspec.structs import replace

from proofbook.escapes import without_any_escapes
from proofbook.evidence.cases import (
    CRITERION_NUMBER,
    EXPECTED_FAILURE,
    group_properties,
    number,
    run_failure,
    with_run_failure,
    without_passes,
)
from proofbook.evidence.xmlfile import NODE_COUNTS
from proofbook.model.tests import UNCLEAR, Case, Outcome, Placeholder

ROOT = r"testsuites?(?![\w.:-])"

_PYTHON_ESCAPE = r"\\(?:x[89a-f][\da-f]|u(?!d[89a-f])[\da-f]{4}|U000[\da-f]{5})"
_MARKER = r"\[\[(ATTACHMENT|PROPERTY)\|([^\n|\[\]]++(?>(?:\[[^\n|\[\]]*+\][^\n|\[\]]*+)*))(?:\|[^\n\[\]]*+)?\]\]"

_FAILURES = ("failure", "error")
_RETRIES = ("flakyFailure", "flakyError")
_FAILED_RETRIES = ("rerunFailure", "rerunError")
# What `status=` and `result=` may say. Any other word is no pass.
_PASSING_WORDS = {"", "run", "completed", "passed", "pass", "success", "successful", "succeeded", "ok", "flaky"}
_FAILING_WORDS = {"failed", "fail", "failure", "error", "errored", "broken", "timeout", "timedout", "crashed"}
_SKIP_COUNTS = ("skipped", "skips", "skip", "disabled", "ignored")
# Properties that mark a test as expected to fail. Playwright writes such a test as a pass.
_EXPECTED_FAILURES = {"fail", "xfail"}
_DENIALS = {"false", "no", "0"}
# The names under which runners write the failure of a hook, a fixture or a class.
_NO_TEST = (
    r'(?s)|.*"(?:before|after) (?:each|all)" hook.*|initializationError|executionError|classMethod'
    r"|(?:setUp|tearDown)(?:Class|Module)\b.*"
)
_SCRIPT = r"(?:(?:/|[A-Z]:\\).*|\S+)\.[cm]?[jt]sx?"
# In this order, they show a suite to be pytest's whatever `junit_suite_name` calls it.
_PYTEST_ATTRIBUTES = ["name", "errors", "failures", "skipped", "tests", "time", "timestamp", "hostname"]

WORDS = {*_PASSING_WORDS, *_FAILING_WORDS, *_EXPECTED_FAILURES, "pytest", "jest tests"}
KEYS = {"status", "result", "name", "tests", "failures", "errors", "time", *_SKIP_COUNTS, *NODE_COUNTS.values()}


def read(root: Element) -> list[Case]:
    cases = _suite_cases(root, "", "", (), jest=root.get("name") == "jest tests")
    return _as_node_counts(cases, root) if NODE_COUNTS["pass"] in root.attrib else cases


def _as_node_counts(cases: list[Case], root: Element) -> list[Case]:
    """Node writes an empty `describe` like a passed test, and a test with subtests like a group, with no result."""
    passed, failed, cancelled = (number(root.get(key)) or 0 for key in NODE_COUNTS.values())
    if sum(case.outcome == "passed" for case in cases) > passed:
        message = f"{UNCLEAR}an empty `describe` that Node counted in this run. Remove that, or use `describe.skip`."
        # The counts do not say which it is. Among real passes, only one that names a criterion can do harm.
        cases = [
            replace(case, outcome="skipped", message=message)
            if case.outcome == "passed"
            and (not passed or re.search(CRITERION_NUMBER, f"{case.properties} {case.name}"))
            else case
            for case in cases
        ]
    parents = sum(suite.find(".//failure") is not None for suite in root.iter("testsuite"))
    if failed + cancelled > parents + sum(case.outcome == "failed" for case in cases):
        cases.append(run_failure("", "A test with subtests failed by itself, and Node does not say which."))
    return cases


def _suite_cases(suite: Element, name: str, file: str, groups: tuple[str, ...], *, jest: bool) -> list[Case]:
    name, file = suite.get("name") or name, suite.get("file") or suite.get("filepath") or file
    # The root's name, like pytest's one suite, is that of the whole run.
    if suite.tag != "testsuites" and suite.get("name", "") not in ("", "pytest"):
        groups = (*groups, name.strip())
    cases: list[Case] = []
    for child in suite:
        if child.tag == "testcase":
            cases.append(_case(child, name, file, groups))
            if len(child) and child.find("testcase") is not None:
                cases += _suite_cases(child, name, file, groups, jest=False)
        elif child.tag in _FAILURES:
            if suite.tag != "testcase":
                cases.append(run_failure(name, _message(child), file))
        elif len(child) or child.tag == "testsuite":
            cases += _suite_cases(child, name, file, groups, jest=jest)
    if suite.tag == "testsuite" and (jest or all(case.suite == case.name for case in cases)):
        cases = _without_todos(cases, number(suite.get("tests")))
    counted = number(suite.get("tests"))
    if suite.get("name") == "pytest" or list(suite.attrib) == _PYTEST_ATTRIBUTES:
        cases = _without_uncounted(_with_reruns(cases, counted), counted)
    elif counted == 0 and not any(case.seconds for case in cases):
        # Surefire may count none of the nested tests that it ran, but those take time.
        cases = _without_uncounted(cases, counted)
    if skips := max(number(suite.get(key)) or 0 for key in _SKIP_COUNTS):
        cases = _without_unmarked_skips(cases, suite, skips)
    declared = sum(number(suite.get(key)) or 0 for key in ("failures", "errors"))
    # Surefire counts a failed first attempt among the failures.
    if declared and declared > sum(case.flaky for case in cases):
        return with_run_failure(cases, name, file=file)
    return cases


def _without_unmarked_skips(cases: list[Case], suite: Element, skips: float) -> list[Case]:
    """Some writers count a skipped test in its suite and write it like a pass. Others only leave it out."""
    marked = max(sum(case.outcome == "skipped" for case in cases), len(suite.findall(".//testcase/skipped")))
    total = max(number(suite.get("tests")) or 0, sum(number(part.get("tests")) or 0 for part in suite))
    hidden = skips - marked - max(total - len(cases), 0)
    if hidden <= 0:
        return cases
    passes = {n for n, case in enumerate(cases) if case.outcome == "passed"}
    instant = {n for n in passes if not cases[n].seconds}
    suspects = instant if len(instant) >= hidden else passes
    message = "Its suite counts it as skipped."
    if len(suspects) > hidden:
        message = "Its suite counts a skipped test and does not say which. Run or remove the skipped tests."
    return [
        replace(case, outcome="skipped", message=message) if n in suspects else case for n, case in enumerate(cases)
    ]


def _without_todos(cases: list[Case], counted: float | None) -> list[Case]:
    """jest-junit writes a `test.todo` as a pass that took no time, and leaves it out of the suite's count."""
    if counted is None or counted >= len(cases):
        return cases
    suspects = {n for n, case in enumerate(cases) if case.outcome == "passed" and not case.seconds}
    certain = len(suspects) <= len(cases) - counted
    message = "test.todo" if certain else f"{UNCLEAR}a test.todo in its file. Write or skip those tests."
    return [
        replace(case, outcome="skipped", message=message) if n in suspects else case for n, case in enumerate(cases)
    ]


def _without_uncounted(cases: list[Case], counted: float | None) -> list[Case]:
    """`pytest --setup-only` writes each test that it did not run as a pass, and leaves it out of the count."""
    if counted is None or counted >= len({(case.suite, case.name) for case in cases if case.placeholder != "suite"}):
        return cases
    return without_passes(cases, "Its report does not count it among the tests that ran, as in a dry run.")


def _with_reruns(cases: list[Case], counted: float | None) -> list[Case]:
    """pytest-rerunfailures writes each failed attempt as one more pass of the same name, and does not count it."""
    if counted is None or counted >= len(cases):
        return cases
    passes = Counter((case.suite, case.name) for case in cases if case.outcome == "passed")
    return [replace(case, flaky=case.outcome == "passed" and passes[case.suite, case.name] > 1) for case in cases]


def _case(element: Element, suite: str, file: str, groups: tuple[str, ...]) -> Case:
    get = element.get
    name, suite, file = get("name", "").strip(), (get("classname") or suite).strip(), get("file") or file
    if "\\" in name and "[" in name:
        name = re.sub(_PYTHON_ESCAPE, lambda escape: chr(int(escape[0][2:], 16)), name)
    if not name and suite == "pytest":
        return Case(
            "test run", "failed", suite, file, message="pytest was interrupted during a test.", placeholder="suite"
        )
    round_it = group_properties(groups, suite, file)
    if not (len(element) or get("status") or get("result")):
        return Case(name, "passed", suite, file, number(get("time")), False, "", round_it)

    said = {word.strip().lower() for word in (get("status"), get("result")) if word}
    failures = [child for child in element if child.tag in _FAILURES]
    failures = failures or [child for child in element if child.tag in _FAILED_RETRIES]
    skips = element.findall("skipped")
    outcome: Outcome = "passed"
    if failures or said & _FAILING_WORDS:
        outcome = "failed"
    elif skips or said - _PASSING_WORDS:
        outcome = "skipped"
    notes = list(_notes(element))
    properties = tuple(note for kind, note in notes if kind == "PROPERTY")
    message = "\n\n".join(filter(None, map(_message, failures or skips)))
    if outcome == "passed" and any(map(_expects_failure, properties)):
        outcome, message = "skipped", EXPECTED_FAILURE
    return Case(
        name,
        outcome,
        suite,
        file,
        number(get("time")),
        flaky=outcome == "passed" and ("flaky" in said or any(child.tag in _RETRIES for child in element)),
        message=message,
        properties=(*round_it, *properties),
        attachments=tuple(dict.fromkeys(note for kind, note in notes if kind == "ATTACHMENT")),
        placeholder=_placeholder(name, suite) if outcome == "failed" else "",
    )


def _placeholder(name: str, suite: str) -> Placeholder:
    """A file is told apart only where the tests in it can be known again, once it loads."""
    is_script = re.fullmatch(_SCRIPT, name)
    if (suite == "pytest" and name != "internal") or (is_script and name == suite):
        return "file"
    is_unloaded = suite in ("pytest", "Test suite failed to run") or (is_script and suite == "test")
    return "suite" if is_unloaded or re.fullmatch(_NO_TEST, name) else ""


def _expects_failure(note: str) -> bool:
    name, _, value = note.lower().partition("=")
    return name in _EXPECTED_FAILURES and value not in _DENIALS


def _notes(case: Element) -> Iterator[tuple[str, str]]:
    """A case's properties and attachments, from elements and from markers in its output."""
    for child in case:
        if child.tag in ("properties", "property"):
            for item in child.iter("property"):
                name, value = item.get("name", ""), item.get("value", item.text or "").strip()
                attached = name.lower().rstrip("0123456789") == "attachment"
                yield ("ATTACHMENT", value) if attached else ("PROPERTY", f"{name}={value}")
        elif child.text and "[[" in child.text:
            yield from ((kind, note.strip()) for kind, note in re.findall(_MARKER, child.text))


def _message(element: Element) -> str:
    headline, detail = element.get("message", "").strip(), "".join(element.itertext()).strip()
    return without_any_escapes(detail if headline in detail else f"{headline}\n{detail}".strip())
