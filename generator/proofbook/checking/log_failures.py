"""The failed tests that a supplied log names, and the later results that clear them."""

from collections.abc import Sequence

from msgspec.structs import replace

from proofbook.checking.citing import shortest_names
from proofbook.checking.naming import Namer
from proofbook.checking.open_failures import MOST_OTHERS, RunResults
from proofbook.checking.owntests import OwnTests
from proofbook.evidence.logged_tests import is_same_test, logged_tests
from proofbook.model.evidence import Examined, Exhibit, FailedTest
from proofbook.model.tests import Case, Tally
from proofbook.privacy.masking import Masker


class LogFailures:
    def __init__(self, namer: Namer, tests: OwnTests, masker: Masker) -> None:
        self._namer, self._tests, self._masker = namer, tests, masker

    def own(self, log: Examined) -> Sequence[FailedTest]:
        """Those that name a criterion, or lie in a file that the card changed."""
        cases = self._cases(log)
        run, failed = RunResults(cases, self._tests), [case for case in cases if case.outcome == "failed"]
        named = {test.test for test in self._namer.named(failed, log.exhibit.path, {})}
        names = zip(failed, shortest_names(failed), strict=True)
        own = [case for case, name in names if name in named or self._tests.has_changed(case)][:MOST_OTHERS]
        # Each test that the log counts and does not name may be one more case of a failed function.
        tally = (log.exhibit.summary and log.exhibit.summary.tally) or Tally()
        unnamed = max(tally.passed + tally.failed - len(cases), 0)
        entries = (run.entry(case, None, is_own=True) for case in own)
        return run.followed.described([replace(test, family=test.family + unnamed) for test in entries]) if own else ()

    def left(self, bad: Exhibit, failed: Sequence[FailedTest], later: Sequence[Examined]) -> Sequence[FailedTest]:
        """Those that the reports and logs of one later run do not show passing."""
        cases = [case for file in later for case in file.cases]
        for log in later:
            if (said := log.exhibit.summary) and said.proves and not said.failed:
                cases += (named := self._cases(log))
                # A log that does not list its tests can only show that as many passed as ran before.
                then, now = bad.summary and bad.summary.tally, said.tally
                is_listed = named and (not now or len(named) >= now.passed)
                if not is_listed and not (then and now and now.passed < then.passed + then.failed):
                    return ()
        run = RunResults(cases, self._tests)

        def has_passed(test: FailedTest) -> bool:
            logged = test.case
            outcomes = {case.outcome for case in cases if is_same_test(logged, case)}
            if outcomes:
                return "passed" in outcomes and "failed" not in outcomes and not run.followed.was_emptied(test)
            return run.clears(test, is_same_place=True, is_rerun=True)

        return [test for test in failed if not (cases and has_passed(test))]

    def _cases(self, log: Examined) -> list[Case]:
        return self._masker.clear(logged_tests(log.source)).value if log.source else []
