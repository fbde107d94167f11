"""CTRF, the Common Test Report Format."""

import json
import re
from collections.abc import Callable

import msgspec
from msgspec import Struct

from proofbook.evidence.terminal import without_colour
from proofbook.model.tests import Case, Outcome

# `skipped`, `pending`, `other` and any word that the format lacks are neither.
_OUTCOMES: dict[str, Outcome] = {"passed": "passed", "failed": "failed"}
_STRUCTURE = {"reportFormat", "CTRF", "results", "tool", "summary", "tests", "name", "status", *_OUTCOMES}


class _Attachment(Struct):
    path: str | None = None


class _Test(Struct, rename="camel"):
    name: str
    status: str
    duration: float | None = None  # milliseconds
    suite: str | list[str] | None = None
    file_path: str | None = None
    message: str | None = None
    trace: str | None = None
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
    if not head.lstrip().startswith("{"):
        return False
    # Reporters older than the `reportFormat` key are known by their shape.
    shaped = re.search(r'"results"\s*:\s*\{', head) and re.search(r'"tool"\s*:\s*\{|"tests"\s*:\s*\[', head)
    return bool(shaped or re.search(r'"reportFormat"\s*:\s*"CTRF"', head))


def read(text: str) -> tuple[Case, ...] | None:
    try:
        results = msgspec.json.decode(text, type=_Report, strict=False).results
    except (msgspec.MsgspecError, RecursionError):
        return None
    cases = [_case(test) for test in results.tests]
    if results.summary and results.summary.failed > 0 and all(case.outcome != "failed" for case in cases):
        cases.append(Case("test suite", "failed", message="The summary reports a failure that no test carries."))
    return tuple(cases)


def rewrite(text: str, change: Callable[[str], str], change_named: Callable[[str, str], str]) -> str | None:
    """None if the text is no JSON."""

    def changed(value: object, name: str = "") -> object:
        if isinstance(value, dict):
            label = value.get("name")
            return {
                changed(key): changed(item, label if key == "value" and isinstance(label, str) else key)
                for key, item in value.items()
            }
        if isinstance(value, list):
            return [changed(item, name) for item in value]
        if not isinstance(value, str) or value in _STRUCTURE:
            return value
        return change_named(name, value) if name else change(value)

    try:
        before = json.loads(text)
        after = changed(before)
        return text if after == before else json.dumps(after, ensure_ascii=False, indent=2) + "\n"
    except (ValueError, RecursionError):
        return None


def _case(test: _Test) -> Case:
    outcome = _OUTCOMES.get(test.status.lower(), "skipped")
    headline, detail = test.message or "", test.trace or ""
    named = [part for part in (test.labels, test.parameters, test.extra) if isinstance(part, dict)]
    properties = [f"{key}={value}" for part in named for key, value in part.items() if isinstance(value, str)]
    return Case(
        test.name,
        outcome,
        " > ".join(test.suite) if isinstance(test.suite, list) else test.suite or "",
        test.file_path or "",
        None if test.duration is None else test.duration / 1000,
        flaky=outcome == "passed" and bool(test.flaky or test.retries or test.retry_attempts),
        message=without_colour(detail if headline in detail else f"{headline}\n{detail}").strip(),
        properties=(*(test.tags or ()), *properties),
        attachments=tuple(item.path for item in test.attachments or () if item.path),
    )
