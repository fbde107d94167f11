"""CTRF, the Common Test Report Format."""

import json
import re
from collections.abc import Callable

import msgspec
from msgspec import Struct

from proofbook.escapes import without_any_escapes
from proofbook.evidence import jsonfile
from proofbook.evidence.cases import EXPECTED_FAILURE, with_run_failure
from proofbook.model.tests import Case, Outcome, Placeholder

# `skipped`, `pending`, `other` and any word that the format lacks are neither.
_OUTCOMES: dict[str, Outcome] = {"passed": "passed", "failed": "failed"}
# What the runner itself said of a test that the reporter passed because it was expected to fail.
_EXPECTED_FAILURES = {"failed", "xfail", "xfailed", "call_xfailed"}
_PLACEHOLDERS: dict[str | None, Placeholder] = {"file placeholder": "file", "suite placeholder": "suite"}  # of ours
_WORDS = {
    *("reportFormat", "CTRF", "results", "tool", "summary", "tests", "name", "status", "rawStatus", "path"),
    *_OUTCOMES,
    *_EXPECTED_FAILURES,
}


class _Attachment(Struct):
    path: str | None = None


class _Test(Struct, rename="camel"):
    name: str
    status: str
    raw_status: str | None = None
    duration: float | None = None  # milliseconds
    suite: str | list[str] | None = None
    file_path: str | None = None
    message: str | None = None
    trace: str | None = None
    type: str | None = None
    flaky: bool | None = None
    retries: int | None = None
    retry_attempts: list[object] | None = None
    tags: list[str] | None = None
    labels: dict[str, object] | None = None
    parameters: object = None
    extra: object = None
    attachments: list[_Attachment] | None = None


class _Totals(Struct):
    failed: int = 0


class _Results(Struct):
    tests: list[_Test]
    summary: _Totals | None = None


class _Report(Struct):
    results: _Results


def opens(head: str) -> bool:
    if not head.startswith("{"):
        return False
    if re.search(r'"reportFormat"\s*:\s*"CTRF"', head):
        return True
    # Reporters older than the `reportFormat` key are known by their shape.
    if not (re.search(r'"results"\s*:\s*\{', head) and re.search(r'"tool"\s*:\s*\{|"tests"\s*:\s*\[', head)):
        return False
    try:
        top = msgspec.json.decode(head, type=dict[str, msgspec.Raw])
    except (msgspec.MsgspecError, RecursionError):
        return True
    return bytes(top.get("results", b"")).startswith(b"{")


def read(text: str) -> list[Case] | None:
    try:
        results = msgspec.json.decode(jsonfile.without_half_characters(text), type=_Report, strict=False).results
    except (msgspec.MsgspecError, RecursionError):
        return None
    cases = [_case(test) for test in results.tests]
    # Playwright's reporter counts the expected failures among the failures.
    expected = sum(case.message.startswith(EXPECTED_FAILURE) for case in cases)
    return with_run_failure(cases, "") if results.summary and results.summary.failed > expected else cases


def rewrite(text: str, change: Callable[[str, str], str]) -> str | None:
    """None if the text is no JSON."""
    try:
        before = json.loads(jsonfile.without_half_characters(text))
        after = jsonfile.changed(before, change, _WORDS)
        return text if after == before else json.dumps(after, ensure_ascii=False, indent=2) + "\n"
    except (ValueError, RecursionError):
        return None


def _case(test: _Test) -> Case:
    outcome = _OUTCOMES.get(test.status.lower(), "skipped")
    headline, detail = test.message or "", test.trace or ""
    flaky = bool(test.flaky or test.retries or test.retry_attempts)
    if outcome == "passed" and not flaky and (test.raw_status or "").lower() in _EXPECTED_FAILURES:
        outcome, headline = "skipped", EXPECTED_FAILURE
    named = [part for part in (test.labels, test.parameters, test.extra) if isinstance(part, dict)]
    properties = [f"{key}={value}" for part in named for key, value in part.items() if isinstance(value, str)]
    return Case(
        test.name,
        outcome,
        " > ".join(test.suite) if isinstance(test.suite, list) else test.suite or "",
        test.file_path or "",
        None if test.duration is None else test.duration / 1000,
        flaky=outcome == "passed" and flaky,
        message=without_any_escapes(detail if headline in detail else f"{headline}\n{detail}").strip(),
        properties=(*(test.tags or ()), *properties),
        attachments=tuple(item.path for item in test.attachments or () if item.path),
        placeholder=_PLACEHOLDERS.get(test.type, ""),
    )
