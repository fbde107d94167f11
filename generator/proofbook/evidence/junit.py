"""JUnit XML in the dialects that runners write. Outcomes come from the cases, never from the totals."""

import re
from collections import Counter
from collections.abc import Callable, Iterator
from math import inf
from xml.etree.ElementTree import Element, ParseError, fromstring, tostring

from msgspec.structs import replace

from proofbook.evidence.terminal import without_colour
from proofbook.model.tests import Case, Outcome

DEEPEST_NESTING = 100

# `npm test > junit.xml` leaves npm's banner above the document.
_BANNER = r"(?:\s++|>[^\n]*+\n)*+"
_PROLOGUE = r"(?:\s++|<\?.*?\?>|<!--.*?-->|<!DOCTYPE[^\[>]*+>)*+"
_OPENING = re.compile(rf"{_BANNER}({_PROLOGUE})<(!DOCTYPE\s+)?(?:[\w.-]+:)?testsuites?(?![\w.:-])", re.DOTALL)
_ILLEGAL_CHARACTER = "[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]"
_ILLEGAL_BYTES = bytes(set(range(32)) - set(b"\t\n\r"))  # the same, for a search ten times as fast
_ESCAPE_REFERENCE = r"&#(?:0*27|x0*1[bB]);"
_ILLEGAL_REFERENCE = (
    r"(?i)&#(?:0*(?:[0-8]|1[124-9]|2\d|3[01]|6553[45])|x0*(?:[0-8bcef]|1[\da-f]|fff[ef]|d[89a-f]\w\w));"
)
_PYTHON_ESCAPE = r"\\(?:x[89a-f][\da-f]|u(?!d[89a-f])[\da-f]{4}|U000[\da-f]{5})"
_MARKER = r"\[\[(ATTACHMENT|PROPERTY)\|([^\n|\[\]]++(?:\[[^\n|\[\]]*+\][^\n|\[\]]*+)*+)(?:\|[^\n\[\]]*+)?\]\]"

_FAILURES = ("failure", "error")
_RETRIES = ("flakyFailure", "flakyError")
_FAILED_RETRIES = ("rerunFailure", "rerunError")
# What `status=` and `result=` may say. Any other word is no pass.
_PASSING_WORDS = {"", "run", "completed", "passed", "pass", "success", "successful", "succeeded", "ok", "flaky"}
_FAILING_WORDS = {"failed", "fail", "failure", "error", "errored", "broken", "timeout", "timedout", "crashed"}


def opens(head: str) -> bool:
    return _OPENING.match(head) is not None


def read(text: str) -> tuple[Case, ...] | None:
    root = _parse(text)
    return None if root is None else tuple(_suite_cases(root, "", "", jest=root.get("name") == "jest tests"))


def rewrite(text: str, change: Callable[[str], str], change_named: Callable[[str, str], str]) -> str | None:
    """None if the text is no readable report."""
    root = _parse(text)
    if root is None:
        return None

    def changed(value: str, name: str = "") -> str:
        plain = without_colour(value)
        result = change_named(name, plain) if name else change(plain)
        return value if result == plain else result

    before = tostring(root, encoding="unicode")
    for element in root.iter():
        name = element.get("name", "") if element.tag == "property" else ""
        for key, value in element.items():
            if not _decides_outcome(key, value):
                element.set(key, changed(value, name if key == "value" else key))
        element.text = element.text and changed(element.text, name)
        element.tail = element.tail and changed(element.tail)
    after = tostring(root, encoding="unicode")
    # The parser passes over comments and the banner. They go if they hold something to change.
    asides = re.findall(r"(?s)\A[^<]+|<!--.*?(?:-->|\Z)|<\?.*?(?:\?>|\Z)|<!DOCTYPE[^>]*", text)
    if after == before and all(change(aside) == aside for aside in asides):
        return text
    return f'<?xml version="1.0" encoding="utf-8"?>\n{re.sub(_ILLEGAL_CHARACTER, "", after)}\n'


def _decides_outcome(key: str, value: str) -> bool:
    if key in ("status", "result"):
        return value.lower() in _PASSING_WORDS | _FAILING_WORDS
    return key in ("tests", "failures", "errors", "time") and _number(value) is not None


def _parse(text: str) -> Element | None:
    opening = _OPENING.match(text)
    # A document type with declarations of its own could expand entities without end.
    if opening is None or opening[2]:
        return None
    document = text[opening.end(1) :]
    if "&#" in document:
        document = re.sub(_ILLEGAL_REFERENCE, "", re.sub(_ESCAPE_REFERENCE, "\x1b", document))
    if "\x1b" in document:
        document = without_colour(document)
    document = document.replace("\ufffe", "").replace("\uffff", "")
    try:
        root = fromstring(document.encode(errors="replace").translate(None, _ILLEGAL_BYTES).decode())
    except ParseError:
        return None
    if "xmlns" in document:
        for element in root.iter():
            element.tag = element.tag.rpartition("}")[2]
    level = [root]
    for _ in range(DEEPEST_NESTING - 1):
        level = [child for element in level for child in element if len(child)]
    return None if level else root


def _suite_cases(suite: Element, name: str, file: str, *, jest: bool) -> list[Case]:
    name, file = suite.get("name") or name, suite.get("file") or suite.get("filepath") or file
    cases: list[Case] = []
    for child in suite:
        if child.tag == "testcase":
            cases.append(_case(child, name, file))
            if len(child) and child.find("testcase") is not None:
                cases += _suite_cases(child, name, file, jest=False)
        elif child.tag in _FAILURES:
            if suite.tag != "testcase":
                cases.append(Case(name or "test suite", "failed", name, file, message=_message(child)))
        elif len(child) or child.tag == "testsuite":
            cases += _suite_cases(child, name, file, jest=jest)
    if suite.tag == "testsuite" and (jest or all(case.suite == case.name for case in cases)):
        cases = _without_todos(cases, _number(suite.get("tests")))
    if suite.get("name") == "pytest":
        cases = _with_reruns(cases, _number(suite.get("tests")))
    declared = sum(_number(suite.get(key)) or 0 for key in ("failures", "errors"))
    # Surefire counts a failed first attempt among the failures.
    if declared and declared > sum(case.flaky for case in cases) and all(case.outcome != "failed" for case in cases):
        message = "The suite reports a failure that none of its tests carries."
        cases.append(Case(name or "test suite", "failed", name, file, message=message))
    return cases


def _without_todos(cases: list[Case], counted: float | None) -> list[Case]:
    """jest-junit writes a `test.todo` as a pass that took no time, and leaves it out of the suite's count."""
    if counted is None or counted >= len(cases):
        return cases
    suspects = {n for n, case in enumerate(cases) if case.outcome == "passed" and not case.seconds}
    certain = len(suspects) <= len(cases) - counted
    message = "test.todo" if certain else "Cannot be told from a test.todo in its file. Write or skip those tests."
    return [
        replace(case, outcome="skipped", message=message) if n in suspects else case for n, case in enumerate(cases)
    ]


def _with_reruns(cases: list[Case], counted: float | None) -> list[Case]:
    """pytest-rerunfailures writes each failed attempt as one more pass of the same name, and does not count it."""
    if counted is None or counted >= len(cases):
        return cases
    passes = Counter((case.suite, case.name) for case in cases if case.outcome == "passed")
    return [replace(case, flaky=case.outcome == "passed" and passes[case.suite, case.name] > 1) for case in cases]


def _case(element: Element, suite: str, file: str) -> Case:
    get = element.attrib.get
    name, suite, file = get("name", "").strip(), (get("classname") or suite).strip(), get("file") or file
    if "\\" in name and "[" in name:
        name = re.sub(_PYTHON_ESCAPE, lambda escape: chr(int(escape[0][2:], 16)), name)
    words = (get("status"), get("result"))
    if not len(element) and words == (None, None):
        return Case(name, "passed", suite, file, _number(get("time")))

    said = {word.strip().lower() for word in words if word}
    failures = [child for child in element if child.tag in _FAILURES]
    failures = failures or [child for child in element if child.tag in _FAILED_RETRIES]
    skips = element.findall("skipped")
    outcome: Outcome = "passed"
    if failures or said & _FAILING_WORDS:
        outcome = "failed"
    elif skips or said - _PASSING_WORDS:
        outcome = "skipped"
    notes = list(_notes(element))
    return Case(
        name,
        outcome,
        suite,
        file,
        _number(get("time")),
        flaky=outcome == "passed" and ("flaky" in said or any(child.tag in _RETRIES for child in element)),
        message="\n\n".join(filter(None, map(_message, failures or skips))),
        properties=tuple(note for kind, note in notes if kind == "PROPERTY"),
        attachments=tuple(dict.fromkeys(note for kind, note in notes if kind == "ATTACHMENT")),
    )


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
    return without_colour(detail if headline in detail else f"{headline}\n{detail}".strip())


def _number(text: str | None) -> float | None:
    try:
        number = float(text or "")
    except ValueError:
        return None
    return number if 0 <= number < inf else None
