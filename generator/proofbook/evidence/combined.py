"""Writes the cases of many reports as one CTRF report."""

from collections.abc import Sequence

import msgspec

from proofbook.model.tests import Case


def as_one_report(cases: Sequence[Case]) -> bytes:
    tests = [
        {key: value for key, value in _test(case).items() if value or key in ("name", "duration")} for case in cases
    ]
    return msgspec.json.encode({"reportFormat": "CTRF", "results": {"tool": {"name": "proofbook"}, "tests": tests}})


def _test(case: Case) -> dict[str, object]:
    return {
        "name": case.name,
        "status": case.outcome,
        "duration": None if case.seconds is None else case.seconds * 1000,
        "suite": case.suite,
        "filePath": case.file,
        "message": case.message,
        "type": case.placeholder and f"{case.placeholder} placeholder",
        "flaky": case.flaky,
        "tags": case.properties,
    }
