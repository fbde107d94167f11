"""Follows the failed tests that only a recorded command's output names. They are known by their source."""

from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from proofbook.checking import attempts
from proofbook.checking.defined_tests import Shown
from proofbook.checking.naming import Namer
from proofbook.checking.open_failures import MOST_OTHERS, RunResults
from proofbook.checking.owntests import OwnTests
from proofbook.evidence.definitions.index import Definition, DefinitionIndex
from proofbook.evidence.logged_tests import is_same_test
from proofbook.model.evidence import FailedTest, Failures, Recording
from proofbook.model.tests import Case


class LoggedFailures:
    """`cases` are those of the run's reports, or else of its output."""

    def __init__(self, cases: Sequence[Case], shown: Shown, namer: Namer, tests: OwnTests) -> None:
        self._cases, self._shown, self._namer, self._tests = cases, shown, namer, tests
        self._run = RunResults(cases, tests)

    def brought_up_to_date(self, recording: Recording, *, is_given: bool, is_green: bool) -> Recording:
        """`is_green` is whether the run's summaries show tests passing and none failing."""
        new = {test.place: test for test in self._failed(recording, is_given=is_given)}
        kept = []
        for earlier in recording.open_failures:
            is_rerun = earlier.identity == recording.identity
            may_have_run = is_green and (is_rerun or attempts.may_share_tests(earlier, recording))
            left = []
            for test in earlier.tests:
                if not test.is_logged:
                    left.append(test)
                elif again := new.get(test.place):
                    new[test.place] = replace(again, is_own=again.is_own or test.is_own)
                elif not self._clears(test, is_rerun=is_rerun, may_have_run=may_have_run):
                    left.append(replace(test, is_own=test.is_own or self._is_own(test.case)))
            kept += [replace(earlier, tests=tuple(left))] if left or earlier.ran else []
        if new:
            where = recording.folder, recording.scope, recording.asked, recording.code_digest
            kept.append(Failures(recording.id, recording.identity, tuple(new.values()), *where))
        return replace(recording, open_failures=tuple(kept))

    def _failed(self, recording: Recording, *, is_given: bool) -> list[FailedTest]:
        if self._shown.is_report or not attempts.is_failure(recording):
            return []
        listed = {test.name for each in recording.open_failures if each.id == recording.id for test in each.tests}
        failed = [case for case in self._cases if case.outcome == "failed" and case.name not in listed]
        failed.sort(key=lambda case: not self._is_own(case))
        found = filter(None, map(self._located, failed[:MOST_OTHERS]))
        entries = [FailedTest(c.name, c.suite, c.file, is_given or self._is_own(c), is_logged=True) for c in found]
        return self._run.followed.described(entries) if entries else []

    def _is_own(self, case: Case) -> bool:
        return self._tests.has_changed(case) or bool(self._namer.named([case], "", {}, recorded=True))

    def _clears(self, test: FailedTest, *, is_rerun: bool, may_have_run: bool) -> bool:
        followed, shown = self._run.followed, self._shown
        if self._run.is_weakened(test):
            return False
        if followed.passed_in_place(test) or followed.passed_elsewhere(test):
            return True
        in_place = self._every.find(test.case)
        if not (now := in_place or self._moved(test)) or (now.skipped and not test.is_marked):
            return False
        is_go, is_renamed = now.path.endswith(".go"), not in_place
        if is_go and shown.go and not shown.names_all:
            return shown.go.passed(now, "" if is_renamed else test.name)
        logged = Case(now.name, "failed") if is_renamed else test.case
        if outcomes := {c.outcome for c in self._cases if is_same_test(logged if c.suite else _bare(logged), c)}:
            return outcomes == {"passed"}
        # A title that the runner fills in may have been corrected. Whether as many tests passed is checked apart.
        may_be_unnamed = not shown.names_all or (is_rerun and "…" in now.name)
        return may_have_run and may_be_unnamed and not is_go

    def _located(self, case: Case) -> Case | None:
        """With its file. A log may give only a title, so failing all else the card's own files are tried."""
        if found := self._every.find(case):
            return replace(case, file=found.path)
        fitting = [each for path in self._changed if self._every.find(each := replace(case, file=path))]
        return fitting[0] if len(fitting) == 1 and not self._every.candidates(case) else None

    def _moved(self, test: FailedTest) -> Definition | None:
        """The same test under another name, or in another file."""
        return next((d for path in self._changed for d in self._every.in_file(path) if d.shape == test.shape), None)

    @cached_property
    def _changed(self) -> tuple[str, ...]:
        return self._tests.files(changed_only=True)

    @cached_property
    def _every(self) -> DefinitionIndex:
        return DefinitionIndex(self._tests.sources(changed_only=False))


def _bare(case: Case) -> Case:
    return replace(case, suite="")
