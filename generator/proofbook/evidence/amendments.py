"""Puts right what runners report wrongly, where a recorded command's output or the source shows it."""

import re
from collections.abc import Sequence
from pathlib import Path

from msgspec.structs import replace

from proofbook.evidence import summaries
from proofbook.evidence.node_files import is_idle_file
from proofbook.model.tests import Case

_SOME_SUBTESTS_PASSED = r"1 passed, \d+ skipped, (?:\d+ (?:deselected|warnings?), )*\d+ subtests? passed in "


def amended(cases: tuple[Case, ...], *, homes: Sequence[Path], output: str) -> tuple[Case, ...]:
    """`cases` are those of one report, and `homes` the folders that their files may be named from."""
    if len(cases) == 1 and cases[0].outcome == "skipped" and _has_passed_subtests(output):
        return (replace(cases[0], outcome="passed", message=""),)
    return tuple(
        replace(case, outcome="skipped", message="This file ran no test, and checks nothing by itself.")
        if case.is_from_node and case.outcome == "passed" and is_idle_file(case.name, homes)
        else case
        for case in cases
    )


def _has_passed_subtests(output: str) -> bool:
    """pytest reports one skipped subtest like all of them skipped, and only counts the passed ones of a whole run."""
    runs = list(summaries.closed_runs(output))
    return len(runs) == 1 and bool(re.match(_SOME_SUBTESTS_PASSED, runs[0].line))
