"""Which result of a test stands, where several reports have one."""

from collections import Counter
from collections.abc import Sequence

from proofbook.checking import attempts
from proofbook.model.evidence import FRESH_REPORT, PRINTED_REPORT, PYTEST_REPORT, Examined, Failures, Recording
from proofbook.model.tests import Case
from proofbook.privacy.marks import MARK_OPENING

TestKey = tuple[str, str, str]
_Results = dict[TestKey, dict[str, tuple[str, Case]]]  # a report and its case, by recording, oldest first


def key_of(case: Case) -> TestKey:
    return case.file, case.suite, case.name


def is_masked(case: Case) -> bool:
    """Whether other cases may have come to share its name, as those with two addresses or home folders do."""
    return MARK_OPENING in case.name or "~" in case.name


def same_reports(one: Recording, other: Recording | Failures) -> set[str]:
    """The reports that both were asked for. A path of ours is new each time, so the commands must show it."""
    names = set(one.asked).intersection(other.asked if one.folder == other.folder else ())
    names -= set() if one.identity == other.identity else {FRESH_REPORT, PRINTED_REPORT}
    return names if attempts.may_share_tests(one, other) else names - {PYTEST_REPORT}


def ran_same_test(later: Recording, earlier: Recording | Failures, case: Case, *, ran_fewer: bool) -> bool:
    """Whether the two mean one test by the case's names. `ran_fewer` is whether the later has fewer cases so named."""
    if ran_fewer and is_masked(case):
        return False
    if case.is_from_node and not case.file:
        # Node gives only a name, which tests in two files may share.
        is_same_place = same_reports(later, earlier) == set(earlier.asked) or (later.scope and earlier.scope)
        if ran_fewer or not is_same_place:
            return False
    return attempts.may_share_tests(earlier, later)


class LatestResults:
    """`reports` are oldest first. The supplied ones have no recording, and no order unless they are unanswered."""

    def __init__(self, reports: Sequence[tuple[Examined, Recording | None]]) -> None:
        self._makers = {report.exhibit.path: recording for report, recording in reports}
        self._results: _Results = {}
        self._skips: _Results = {}
        self._counts: Counter[tuple[str, TestKey]] = Counter()
        for report, recording in reports:
            made_by = recording.id if recording else report.exhibit.path if report.exhibit.unanswered else ""
            for case in report.cases:
                self._counts[made_by, key := key_of(case)] += 1
                results = (self._skips if case.outcome == "skipped" else self._results).setdefault(key, {})
                if made_by not in results or results[made_by][1].outcome != "failed":
                    results[made_by] = report.exhibit.path, case

    def of(self, path: str, case: Case) -> tuple[str, Case] | None:
        """The report and case that count for this one, which may be itself. A skip is no result."""
        return self._last(self._results, path, case)

    def skip_of(self, path: str, case: Case) -> tuple[str, Case]:
        """Likewise, for a test that has no result."""
        return self._last(self._skips, path, case) or (path, case)

    def stands_in(self, other: Recording | None, recording: Recording | None, case: Case) -> bool:
        if other is recording or other is None or recording is None:
            return True
        if case.outcome == "failed" and not attempts.may_follow(other, recording):
            return False
        ran_fewer = self._counts[other.id, key_of(case)] < self._counts[recording.id, key_of(case)]
        return ran_same_test(other, recording, case, ran_fewer=ran_fewer)

    def _last(self, results: _Results, path: str, case: Case) -> tuple[str, Case] | None:
        found, recording = reversed(results.get(key_of(case), {}).values()), self._makers[path]
        return next((each for each in found if self.stands_in(self._makers[each[0]], recording, case)), None)
