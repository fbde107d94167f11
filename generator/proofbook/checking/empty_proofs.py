"""Finds the citations that cannot fail. It is noted on each, so that judging again needs no source."""

from collections.abc import Sequence
from functools import cache
from itertools import takewhile
from typing import TYPE_CHECKING

from msgspec.structs import replace

from proofbook.checking.citing import by_name, function_name
from proofbook.checking.findings import listed
from proofbook.checking.owntests import OwnTests
from proofbook.checking.proofs import JudgeInput
from proofbook.model.evidence import Citation, Claim, Examined
from proofbook.model.review import RunRecord
from proofbook.model.tests import Case
from proofbook.model.verdict import POSITIVE

if TYPE_CHECKING:
    from proofbook.checking.cited_tests import CitedTests


def with_empty_proofs(given: JudgeInput, tests: OwnTests, last: RunRecord | None) -> JudgeInput:
    """A row that passed in the `last` run is not looked into again while it cites the same, so that run stands."""
    finder, passed = _Finder(given, tests, (last and last.rows) or ()), _passed_rows(last, given) if last else {}

    def noted(claim: Claim) -> Claim:
        if claim.status == "needs-confirmation":
            return claim
        if sealed := passed.get(_cited(claim)):
            pairs = zip(claim.evidence, sealed.evidence, strict=True)
            return replace(claim, evidence=tuple(replace(now, cannot_fail=then.cannot_fail) for now, then in pairs))
        return replace(claim, evidence=tuple(replace(c, cannot_fail=finder.in_citation(c)) for c in claim.evidence))

    return replace(given, claims=list(map(noted, given.claims or ())))


def empty_tests(cases: Sequence[Case], tests: OwnTests) -> str:
    """The names of the tests that passed, if none of them can fail."""
    return _named_if_empty(cases, _Source(tests)) if cases else ""


def _passed_rows(last: RunRecord, given: JudgeInput) -> dict[object, Claim]:
    """Those whose files are the same today."""
    proven = {ruling.hash for ruling in last.judgement.criteria if ruling.status in POSITIVE}
    hashes = {exhibit.path: exhibit.sha256 for exhibit in last.exhibits}

    def is_same(path: str) -> bool:
        return hashes.get(last.cited.get(path, path), "") == given.file(path).exhibit.sha256

    rows = (row for row in last.rows or () if row.criterion in proven)
    return {_cited(row): row for row in rows if all(is_same(citation.path) for citation in row.evidence)}


def _cited(claim: Claim) -> object:
    return claim.criterion, *((citation.path, citation.tests, citation.reproduction) for citation in claim.evidence)


class _Finder:
    def __init__(self, given: JudgeInput, tests: OwnTests, sealed: Sequence[Claim]) -> None:
        self._given, self._source = given, _Source(tests)
        self._sealed = {c.path: c.cannot_fail for claim in sealed for c in claim.evidence if not c.tests}
        self._indexes: dict[str, dict[str, list[Case]]] = {}

    def in_citation(self, citation: Citation) -> str:
        """The tests or the command, or nothing if it may fail."""
        given = self._given
        file = given.file(citation.path)
        exhibit, recording = file.exhibit, given.recording_of(file.exhibit)
        if exhibit.tally and citation.tests:
            index = self._cited_in(file)
            return _named_if_empty([case for name in citation.tests for case in index.get(name, ())], self._source)
        if exhibit.tally:
            return self._in_report(file, citation.path)
        if recording and recording.log == exhibit.path:
            reports = (given.file(path) for path in recording.reports)
            if ran := [report for report in reports if report.exhibit.tally and report.exhibit.tally.passed]:
                found = [self._in_report(report, report.exhibit.path) for report in ran]
                return found[0] if all(found) else ""
            return recording.command_line if _is_empty(recording.command, file) else ""
        return exhibit.command if exhibit.command and _is_empty(("sh", "-c", exhibit.command), file) else ""

    def _cited_in(self, report: Examined) -> dict[str, list[Case]]:
        """To index all of a large report would cost more than the parsing does."""
        if (path := report.exhibit.path) not in self._indexes:
            names = " ".join(name for claim in self._given.claims or () for c in claim.evidence for name in c.tests)
            self._indexes[path] = by_name([case for case in report.cases if function_name(case) in names])
        return self._indexes[path]

    def _in_report(self, report: Examined, cited: str) -> str:
        tally = report.exhibit.tally
        if tally and sum(case.outcome == "passed" for case in report.cases) >= tally.passed:
            return _named_if_empty(report.cases, self._source)
        # A clone lacks most of a report's cases, so it goes by what was found where the report is.
        recording = self._given.recording_of(report.exhibit)
        return (recording.empty_tests if recording else "") or self._sealed.get(cited, "")


class _Source:
    """The parsers are loaded for the first test that may have a definition here."""

    def __init__(self, tests: OwnTests) -> None:
        self._tests, self._may_define = tests, cache(tests.may_define)
        self._cited: CitedTests | None = None

    def named_if_empty(self, case: Case) -> str:
        if self._cited is None and self._may_define(function_name(case)):
            from proofbook.checking import cited_tests

            self._cited = cited_tests.CitedTests(self._tests)
        return self._cited.named_if_empty(case) if self._cited else ""


def _named_if_empty(cases: Sequence[Case], source: _Source) -> str:
    passed = [case for case in cases if case.outcome == "passed"]
    names = list(takewhile(bool, map(source.named_if_empty, passed)))
    return listed(list(dict.fromkeys(names))) if len(names) == len(passed) else ""


def _is_empty(command: Sequence[str], output: Examined) -> bool:
    """A runner's summary can fail a command whose exit status cannot, unless it is that of some earlier run."""
    from proofbook.evidence import command_words, exit_status

    if output.exhibit.summary is not None and not exit_status.runs_nothing(command):
        return command_words.only_shows_files(command)
    return exit_status.is_settled(command) or command_words.only_asks_runner(command)
