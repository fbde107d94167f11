"""A test's latest result counts, whatever command ran it."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from proofbook.checking import attempts
from proofbook.checking.citing import by_name, full_name
from proofbook.checking.latest import LatestResults
from proofbook.model.evidence import Citation, Examined, NamedTest, Recording
from proofbook.model.tests import Case


class Reruns:
    """`reports` holds the reports of the recordings that count, by path."""

    def __init__(self, recordings: Sequence[Recording], reports: Mapping[str, Examined]) -> None:
        self._reports = reports
        self._makers = {path: r for r in attempts.counted(recordings) for path in r.reports if path in reports}
        self._indexes: dict[str, dict[str, list[Case]]] = {}
        self._named: dict[str, set[tuple[str, int]]] = {}
        self._has_reruns = len({recording.id for recording in self._makers.values()}) > 1
        self._latest = LatestResults([(reports[path], r) for path, r in self._makers.items() if self._has_reruns])
        self._still_open = {failures.id for failures in attempts.open_failures(recordings)}

    def applied(self, recording: Recording) -> Recording:
        """The recording, less the tests that a later one has run for the same criterion."""
        if not self._has_reruns or recording.superseded:
            return recording
        reports = [path for path in recording.reports if path in self._makers]
        failures = [(path, case) for path in reports for case in self._reports[path].cases if case.outcome == "failed"]
        declared = sum(tally.failed for path in reports if (tally := self._reports[path].exhibit.tally))
        left = [
            case.name for path, case in failures if not (self._later(path, case) or self._has_loaded_since(path, case))
        ]
        # A clone has only some of a report's failures, and few of its passes.
        is_listed_as_mended = recording.lists_failures and recording.id not in self._still_open
        is_mended = is_listed_as_mended or (bool(failures) and len(failures) >= declared and not left)
        taken = self._taken_by_reruns(recording, reports)
        if is_mended:
            later = (other for other in self._makers.values() if other.sequence > recording.sequence)
            taken |= set(recording.borrowed).intersection(name for r in later for name in attempts.criteria_of(r))
        recording = attempts.without(recording, taken)
        return replace(
            recording,
            named=tuple(test for test in recording.named if not self._is_named_later(test)),
            failed_tests=tuple(dict.fromkeys(left))[: len(recording.failed_tests)] or recording.failed_tests,
            mended=recording.mended or is_mended,
        )

    def followed(self, citation: Citation) -> list[Citation]:
        """Cited tests lead to the report that has their latest result. A whole report gains its later failures."""
        path = citation.path
        if not self._has_reruns or path not in self._makers or citation.reproduction:
            return [citation]
        names: dict[str, list[str]] = defaultdict(list)
        for name in citation.tests:
            cases = self._index(path).get(name, [])
            places = [self._later(path, case) or (path, case) for case in cases]
            if all(report == path for report, _ in places):
                names[path].append(name)
            for report, case in places if any(report != path for report, _ in places) else ():
                names[report].append(self._name(report, case))
        for case in () if citation.tests else self._reports[path].cases:
            if (later := self._later(path, case)) and later[1].outcome == "failed":
                names[later[0]].append(self._name(*later))
        moved = [replace(citation, path=report, tests=tuple(dict.fromkeys(tests))) for report, tests in names.items()]
        return moved if citation.tests else [citation, *moved]

    def was_skipped(self, test: NamedTest) -> bool:
        cases = self._index(test.report).get(test.test, []) if test.report in self._makers else []
        return bool(cases) and all(case.outcome == "skipped" for case in cases)

    def _taken_by_reruns(self, recording: Recording, reports: Sequence[str]) -> set[str]:
        """The criteria of a command whose every test was run again, by commands that were given them too."""
        ran = [(path, case) for path in reports for case in self._reports[path].cases if case.outcome != "skipped"]
        total = sum(tally.passed + tally.failed for path in reports if (tally := self._reports[path].exhibit.tally))
        if not (
            recording.answers_for and ran and len(ran) >= total and (recording.succeeded or recording.failed_tests)
        ):
            return set()
        places = {later and later[0] for later in (self._later(path, case) for path, case in ran)}
        return set(recording.answers_for).intersection(*(self._makers[p].answers_for if p else () for p in places))

    def _later(self, path: str, case: Case) -> tuple[str, Case] | None:
        """Another recording's result that counts in place of this one."""
        found = self._latest.of(path, case)
        return found if found and self._makers[found[0]] is not self._makers[path] else None

    def _has_loaded_since(self, path: str, case: Case) -> bool:
        """A file or package that fails to load is written as one test of its name, which never comes again."""
        recording = self._makers[path]
        return any(
            self._latest.stands_in(other, recording, case)
            and (
                case.name in self._reports[report].empty_suites
                or any(each.outcome != "skipped" and case.stands_for(each) for each in self._reports[report].cases)
            )
            for report, other in self._makers.items()
            if other.sequence > recording.sequence and (case.is_placeholder or case.name == case.suite)
            # Elsewhere it may stand for a fault that only some of its tests bring out, so the code must have changed.
            if case.is_outside_pytest_modules or other.code_digest != recording.code_digest
        )

    def _is_named_later(self, test: NamedTest) -> bool:
        cases = self._index(test.report).get(test.test, []) if test.report in self._makers else []
        return bool(cases) and all(
            (later := self._later(test.report, case)) and (self._name(*later), test.number) in self._named_in(later[0])
            for case in cases
        )

    def _named_in(self, report: str) -> set[tuple[str, int]]:
        if report not in self._named:
            self._named[report] = {(t.test, t.number) for t in self._makers[report].named if t.report == report}
        return self._named[report]

    def _name(self, report: str, case: Case) -> str:
        alone = all(other.suite == case.suite for other in self._index(report)[case.name])
        return case.name if alone else full_name(case)

    def _index(self, report: str) -> dict[str, list[Case]]:
        if report not in self._indexes:
            self._indexes[report] = by_name(self._reports[report].cases)
        return self._indexes[report]
