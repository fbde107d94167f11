"""A supplied file that shows a failure, or is a damaged report, stands until newer evidence answers it."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from posixpath import basename

from msgspec import Struct

from proofbook.checking import attempts, links, naming
from proofbook.checking.binding import place
from proofbook.checking.citing import by_name as cases_by_name
from proofbook.checking.collect import Evidence, failed_rows
from proofbook.checking.links import Link
from proofbook.checking.log_failures import LogFailures
from proofbook.checking.open_failures import MOST_OTHERS, RunResults
from proofbook.checking.owntests import OwnTests
from proofbook.checking.reasons import reason
from proofbook.evidence.examine import is_damaged_report
from proofbook.model.cards import Criterion
from proofbook.model.evidence import WHOLE_CARD, Citation, Claim, Examined, Exhibit, FailedTest
from proofbook.store.recordings import RECORDING_ID, is_alias


class SuppliedFailures(Struct, frozen=True):
    links: Sequence[Link]  # all the card's, with the failures that stand and less those that are answered
    unanswered: Mapping[str, tuple[str, ...]] = {}  # by path: the hashes of criteria, or `WHOLE_CARD`
    open_tests: Mapping[str, tuple[FailedTest, ...]] = {}  # by path: the card's that have not passed since


def is_bad(exhibit: Exhibit) -> bool:
    said = exhibit.tally or exhibit.summary
    return bool(said and said.failed) or is_damaged_report(exhibit)


def settle(
    evidence: Evidence,
    supplied: Sequence[Examined],
    found: Sequence[Link],
    criteria: Sequence[Criterion],
    written: Sequence[Claim],
    tests: OwnTests,
    logs: LogFailures,
) -> SuppliedFailures:
    """`supplied` are the files that no recording made, and `found` the weighed links of all the card's evidence."""
    if not (bad := [file.exhibit for file in supplied if is_bad(file.exhibit)]):
        return SuppliedFailures(found)
    by_name = links.weighed(list(named_for_criteria(supplied, criteria)), evidence.given_for)
    by_hand = links.weighed(list(_written_links(evidence, criteria, written)), evidence.given_for)
    linked, cited = _by_file(evidence, [*found, *by_name]), _by_file(evidence, by_hand)
    passing = [link for link in (*found, *by_name, *by_hand) if link.passes]
    answers, proven = _Answers(evidence, supplied, _by_file(evidence, passing)), {link.criterion for link in passing}
    by_tests, kept = set(found), dict.fromkeys(found)
    unanswered, open_tests = {}, {}
    for exhibit in bad:
        failing = [link for link in linked[exhibit.path] if link.fails]
        named = {link.criterion for link in failing if link in by_tests}
        if (owed := evidence.sealed_against(exhibit)) is None:
            # roll keeps the logs of all its attempts, and its map says which of them count.
            owed = (
                named if evidence.is_rolls(exhibit) else _against(linked[exhibit.path], cited[exhibit.path], by_tests)
            )
        answered = {name for name in owed if answers.has(exhibit, name, is_by_tests=name in named)}
        answered |= (named - owed) & proven
        if left := sorted({WHOLE_CARD, *(each.hash for each in criteria)}.intersection(owed) - answered):
            unanswered[exhibit.path] = tuple(left)
        for link in failing:
            if link.criterion in answered:
                kept.pop(link, None)
            elif link.criterion in left:
                kept[link] = None
        failed: Sequence[FailedTest] = evidence.sealed_open_tests(exhibit)
        if owed and not failed:
            file = evidence.fetch(exhibit.path)
            failed = logs.own(file) if exhibit.summary else _own_failures(file, failing, tests)
        if still_open := answers.not_passed(exhibit, failed, tests, logs, is_answered=not left):
            open_tests[exhibit.path] = still_open
    return SuppliedFailures(list(kept), unanswered, open_tests)


def known_only_by_map(evidence: Evidence, found: Sequence[Link], written: Sequence[Claim]) -> Iterator[str]:
    """The criteria whose failed rows cite a supplied file that is not here, as in a clone of an open run.

    Such a row stands until newer evidence shows its criterion passing.
    """
    for stamp, row in failed_rows(written).items():
        cited = (c.path for c in row.evidence if c.path and not (is_alias(c.path) or RECORDING_ID.search(c.path)))
        if any(evidence.fetch(path).exhibit.fault == "absent" for path in cited):
            newer = {path for recording in evidence.recordings if stamp in recording.saw for path in recording.hashes}
            newer.update(file.exhibit.path for file in evidence.at_home if not file.exhibit.recording)
            passing = (link for link in found if link.criterion == row.criterion and link.passes)
            if newer.isdisjoint(link.citations[0].path for link in passing):
                yield row.criterion


def _own_failures(report: Examined, failing: Sequence[Link], tests: OwnTests) -> Sequence[FailedTest]:
    """The failed tests that name a criterion, or lie in a file that the card changed."""
    index, run = cases_by_name(report.cases), RunResults(report.cases, tests)
    named = {case for link in failing for c in link.citations for name in c.tests for case in index.get(name, ())}
    failed = [case for case in report.cases if case.outcome == "failed" and case.placeholder != "suite"]
    others = [case for case in failed if case not in named and tests.has_changed(case)][:MOST_OTHERS]
    own = [run.entry(case, None, is_own=True) for case in (*filter(named.__contains__, failed), *others)]
    return run.followed.described(own) if own else ()


def _against(linked: Sequence[Link], cited: Sequence[Link], by_tests: set[Link]) -> set[str]:
    """The criteria that a new file counts against. `cited` are its links from the rows that a person wrote."""
    failed = {link.criterion for link in linked if link.fails}
    if failed or cited or any(link in by_tests for link in linked):
        return failed.difference(link.criterion for link in cited if "reproduction" in link.results)
    return {WHOLE_CARD}


class _Answers:
    """`passing` holds the links that show a pass, by the path of each file that they cite."""

    def __init__(self, evidence: Evidence, supplied: Sequence[Examined], passing: Mapping[str, list[Link]]) -> None:
        self._evidence, self._passing = evidence, passing
        self._recordings = attempts.counted(evidence.recordings)
        self._at_home = {file.exhibit.path for file in evidence.at_home}
        self._supplied = [file.exhibit for file in supplied if file.exhibit.path in self._at_home]

    def has(self, bad: Exhibit, criterion: str, *, is_by_tests: bool) -> bool:
        """`is_by_tests` is whether failed tests name the criterion, and not only the file's name."""
        stamp, is_inherited = self._evidence.stamp(bad), bad.path not in self._at_home
        newer = [recording for recording in self._recordings if stamp in recording.saw]
        recorded = [self._evidence.fetch(path).exhibit for r in newer for path in (r.log, *r.reports) if r.succeeded]
        # The files of one run have no order. An honest earlier log may well lie beside the one that is cited.
        supplied = [each for each in self._supplied if is_inherited or (not is_by_tests and self._passing[each.path])]
        if criterion != WHOLE_CARD:
            paths = (*(path for r in newer for path in r.hashes), *(each.path for each in supplied))
            return any(link.criterion == criterion for path in paths for link in self._passing[path])
        if recorded and len(newer) == len(self._recordings):
            return True
        # The report beside a damaged one may be another shard of the same run.
        return any(map(_shows_tests_passing, recorded + (supplied if is_inherited or not bad.fault else [])))

    def not_passed(
        self, bad: Exhibit, failed: Sequence[FailedTest], tests: OwnTests, logs: LogFailures, *, is_answered: bool
    ) -> tuple[FailedTest, ...]:
        """Other tests may answer for a criterion, but only its own pass clears a test."""
        if not failed:
            return ()
        evidence, stamp = self._evidence, self._evidence.stamp(bad)
        runs = [r.reports or (r.log,) for r in evidence.recordings if stamp in r.saw and not r.is_dry_run]
        if is_answered or bad.path not in self._at_home:
            runs.append(tuple(each.path for each in self._supplied if each.path != bad.path))
        for paths in runs:
            if bad.summary:
                failed = failed and logs.left(bad, failed, [evidence.fetch(path) for path in paths])
                continue
            run = RunResults(cases := [case for path in paths for case in evidence.fetch(path).cases], tests)
            failed = [test for test in failed if not (cases and run.clears(test, is_same_place=True, is_rerun=True))]
        return tuple(failed)


def _shows_tests_passing(exhibit: Exhibit) -> bool:
    has_pass = exhibit.tally.passed if exhibit.tally else exhibit.summary and exhibit.summary.proves
    return bool(has_pass) and not is_bad(exhibit)


def named_for_criteria(supplied: Sequence[Examined], criteria: Sequence[Criterion]) -> Iterator[Link]:
    """Results in a file such as `ac2.log`. A name is no proof, so these only propose, or place or answer a failure."""
    for exhibit in (file.exhibit for file in supplied if file.exhibit.tally or file.exhibit.summary):
        for each in criteria:
            if each.number in naming.numbers_in(basename(exhibit.path)):
                citation = Citation("text", "", exhibit.path, why=reason("file-name", each.number))
                yield Link(each.hash, each.hash, (citation,), recorded=False)


def _written_links(evidence: Evidence, criteria: Sequence[Criterion], written: Sequence[Claim]) -> Iterator[Link]:
    claims = [claim for claim in written if not claim.drafted]
    claims = links.brought_up_to_date(claims, criteria, evidence.recordings, evidence.reruns, {})
    for claim, home in zip(claims, place(claims, criteria), strict=True):
        yield from (Link(home.hash, home.hash, (c,), recorded=False) for c in claim.evidence if home and c.path)


def _by_file(evidence: Evidence, found: Sequence[Link]) -> defaultdict[str, list[Link]]:
    by_file = defaultdict(list)
    for link in found:
        for path in {evidence.fetch(citation.path).exhibit.path for citation in link.citations}:
            by_file[path].append(link)
    return by_file
