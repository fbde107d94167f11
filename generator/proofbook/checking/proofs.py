"""Weighs one piece of evidence: does it show something passing, failing, or nothing at all?"""

from collections.abc import Mapping, Sequence
from functools import cached_property
from posixpath import basename
from typing import Literal

from msgspec import Struct

from proofbook.checking.citing import by_name
from proofbook.checking.findings import WORDING, listed
from proofbook.model.cards import Spec
from proofbook.model.change import Change
from proofbook.model.evidence import Citation, Claim, Examined, Exhibit, Recording
from proofbook.model.settings import Policy
from proofbook.model.tests import UNCLEAR, Case
from proofbook.model.verdict import Finding, Proof

MOST_CASES_SHOWN = 8  # of a report that is cited whole
UNKNOWN_FILES = ("?",)  # as `Exhibit.outdated_by`: the code differs, but this clone cannot tell where

Objection = tuple[str, dict[str, str]]  # the cause of a finding, and its facts
_Result = Literal["passed", "failed", "unusable", "stale", "reproduction", "unchecked"]


class JudgeInput(Struct, frozen=True, dict=True, kw_only=True):
    """All that the judge may look at."""

    card: str
    epic: str
    spec: Spec | None
    claims: Sequence[Claim] | None
    files: Mapping[str, Examined] = {}  # the run's exhibits, by path
    cited: Mapping[str, str] = {}  # a path as a claim cites it -> its exhibit
    recordings: Sequence[Recording] = ()  # settled, oldest first
    commits: frozenset[str] = frozenset()  # the cited hashes that exist
    change: Change = Change()
    policy: Policy = Policy()
    from_branch: Sequence[Finding] = ()  # what comparing the branch with its base has found
    asks_person: bool = True  # whether manual checks and accepted old evidence are findings
    locked: bool = False  # the base lists reviewers

    def file(self, cited: str) -> Examined:
        return self.files.get(self.cited.get(cited, cited)) or Examined(Exhibit(cited, "file", fault="absent"))

    def recording_of(self, exhibit: Exhibit) -> Recording | None:
        return self._recordings.get(exhibit.recording)

    def cases_by_name(self, file: Examined) -> dict[str, list[Case]]:
        if file.exhibit.path not in self._indexes:
            self._indexes[file.exhibit.path] = by_name(file.cases)
        return self._indexes[file.exhibit.path]

    @cached_property
    def _recordings(self) -> dict[str, Recording]:
        return {recording.id: recording for recording in self.recordings}

    @cached_property
    def _indexes(self) -> dict[str, dict[str, list[Case]]]:
        return {}


def weigh(citation: Citation, given: JudgeInput) -> tuple[Proof, Objection | None]:
    if not citation.path:
        if citation.commit:
            known: Literal["passed", "unchecked"] = "passed" if citation.commit in given.commits else "unchecked"
            return Proof(
                citation.label or citation.commit[:9], known, "commit", commit=citation.commit, why=citation.why
            ), None
        return Proof(citation.label or citation.kind, "unchecked", "link", url=citation.url, why=citation.why), None
    file = given.file(citation.path)
    recording = given.recording_of(file.exhibit)
    cases = _cited_cases(citation, file, given)
    objection = _fault(citation, file.exhibit)
    result: _Result = "reproduction" if citation.reproduction else "passed"
    if not objection and not citation.reproduction:
        objection = _failure(citation, file, cases, recording) or _gap(citation, file, given)
        if not objection and is_attachment(file.exhibit, recording):
            result = "unchecked"
        else:
            objection = objection or _age(file.exhibit, recording)
    shown = cases if citation.tests else cases[:MOST_CASES_SHOWN]
    proof = Proof(
        citation.label or basename(file.exhibit.path),
        _RESULTS[WORDING[objection[0]][0]] if objection else result,
        "recorded" if recording and not recording.supplied else "supplied",
        path=file.exhibit.path,
        cases=tuple(shown),
        more_cases=0 if citation.tests else max(_case_count(file.exhibit) - len(shown), 0),
        why=citation.why,
    )
    return proof, objection


_RESULTS: dict[str, _Result] = {
    "evidence-failed": "failed",
    "evidence-unusable": "unusable",
    "evidence-changed": "unusable",
    "code-changed": "stale",
}


def _cited_cases(citation: Citation, file: Examined, given: JudgeInput) -> list[Case]:
    """Failures first, then flaky tests."""
    cases: Sequence[Case] = file.cases
    if citation.tests:
        index = given.cases_by_name(file)
        cases = list({id(case): case for name in citation.tests for case in index.get(name, ())}.values())
    telling = [case for case in cases if case.flaky or case.outcome == "failed"]
    rest = [case for case in cases if not (case.flaky or case.outcome == "failed")] if telling else cases
    return [*sorted(telling, key=lambda case: case.outcome != "failed"), *rest]


def _fault(citation: Citation, exhibit: Exhibit) -> Objection | None:
    if exhibit.fault:
        return exhibit.fault, {"file": exhibit.path}
    if citation.kind in ("screenshot", "video") and exhibit.kind not in ("picture", "video") and not exhibit.recording:
        return "not-a-picture", {"file": exhibit.path}
    return None


def _failure(
    citation: Citation, file: Examined, cases: Sequence[Case], recording: Recording | None
) -> Objection | None:
    exhibit = file.exhibit
    # Where a run was cut short or a file did not load, tests are missing from the report.
    of_run = () if recording else (case for case in file.cases if case.outcome == "failed" and case.is_placeholder)
    if failed := [case.name for case in (*cases, *of_run) if case.outcome == "failed"]:
        tests = listed(list(dict.fromkeys(failed)))
        if not recording:
            return "supplied-test-failed", {"tests": tests, "file": exhibit.path}
        return "test-failed", {"tests": tests}
    if recording and not recording.succeeded:
        command = recording.command_line
        if recording.exit_code is None:
            return "command-interrupted", {"command": command}
        # Other tests' failures explain the exit code, and are the whole card's concern. A clean report does not.
        explained = exhibit.kind != "log" and recording.failed_tests
        if not explained:
            facts = {"command": command, "code": str(recording.exit_code), "expected": str(recording.expected_exit)}
            return "command-failed", facts
    if exhibit.exit_code:
        return "capture-failed", {"command": exhibit.command, "code": str(exhibit.exit_code)}
    if exhibit.failure and recording and not recording.reports:
        return "log-failed", {"file": exhibit.path, "line": exhibit.failure}
    if recording and recording.unreported and recording.reports:
        return "unreported-failure", {"command": recording.command_line, "line": recording.unreported}
    cause = "log-failed" if recording else "supplied-log-failed"
    if exhibit.summary and exhibit.summary.failed:
        return cause, {"file": exhibit.path, "line": exhibit.summary.line}
    if exhibit.tally and exhibit.tally.failed and not citation.tests:
        return cause, {"file": exhibit.path, "line": f"{exhibit.tally.failed} failed"}
    return None


def _gap(citation: Citation, file: Examined, given: JudgeInput) -> Objection | None:
    exhibit = file.exhibit
    if (recording := given.recording_of(exhibit)) and recording.missing_reports:
        return "report-not-written", {"command": recording.command_line, "file": recording.missing_reports[0]}
    if recording and recording.broken_reports:
        return broken_report(recording)
    if recording and citation.names in recording.skipped:
        return "test-skipped", {"tests": recording.skipped[citation.names]}
    if citation.tests:
        index = given.cases_by_name(file)
        if absent := [name for name in citation.tests if name not in index]:
            return "test-absent", {"file": exhibit.path, "tests": listed(absent)}
        if skipped := [case for name in citation.tests for case in index[name] if case.outcome == "skipped"]:
            facts, why = {"tests": listed([case.name for case in skipped])}, skipped[0].message
            return ("test-unclear", {**facts, "why": why}) if why.startswith(UNCLEAR) else ("test-skipped", facts)
    is_idle = exhibit.summary and (not exhibit.summary.proves or (recording and recording.is_dry_run))
    if is_idle or (exhibit.tally and not exhibit.tally.passed):
        return "nothing-passed", {"file": exhibit.path}
    return None


def _age(exhibit: Exhibit, recording: Recording | None) -> Objection | None:
    # A `before-` picture is meant to show older code.
    if not exhibit.outdated_by or is_before_picture(exhibit):
        return None
    if exhibit.outdated_by == UNKNOWN_FILES:
        return "code-unknown", {"file": exhibit.path}
    if recording:
        return "recording-stale", {"command": recording.command_line, "files": listed(exhibit.outdated_by)}
    return "code-changed", {"file": exhibit.path, "files": listed(exhibit.outdated_by)}


def broken_report(recording: Recording) -> Objection:
    return "report-broken", {"command": recording.command_line, "file": listed(recording.broken_reports)}


def _case_count(exhibit: Exhibit) -> int:
    return exhibit.tally.passed + exhibit.tally.failed + exhibit.tally.skipped if exhibit.tally else 0


def is_attachment(exhibit: Exhibit, recording: Recording | None) -> bool:
    """Whether a file is none of the things that we can tell a pass from a failure in."""
    is_output = exhibit.exit_code is not None or (recording is not None and recording.log == exhibit.path)
    return not (is_output or exhibit.tally or exhibit.summary or exhibit.kind in ("picture", "video"))


def is_picture(exhibit: Exhibit) -> bool:
    return exhibit.kind in ("picture", "video") and not exhibit.fault


def is_before_picture(exhibit: Exhibit) -> bool:
    return exhibit.kind == "picture" and basename(exhibit.path).lower().startswith("before-")
