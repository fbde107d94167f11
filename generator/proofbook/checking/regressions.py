"""Holds the cards that passed earlier against the report of one run of the tests."""

from collections import defaultdict
from collections.abc import Collection, Sequence
from posixpath import basename

from msgspec.structs import replace

from proofbook.checking import attempts
from proofbook.checking.citing import full_name
from proofbook.checking.earlier import EarlierCards
from proofbook.checking.earlier_seals import EarlierSeal
from proofbook.model.branch import CardOutcome, Citing, RemovedTest
from proofbook.model.evidence import PYTEST_REPORT, Recording
from proofbook.model.tests import Case

_MESSAGE_CHARACTERS = 600


def outcomes_after(
    earlier: EarlierCards, run: Recording, cases: Sequence[Case], served: Collection[str]
) -> dict[str, CardOutcome]:
    """By id in upper case. `served` are the cards that the run is recorded for."""
    comparison, before = _Comparison(earlier, run, cases), earlier.store.current
    is_same_code = before.code is not None and not earlier.code.changed_since(before.code)
    return {
        key: comparison.outcome(seal, before.cards.get(key), is_same_code)
        for key, seal in earlier.seals.items()
        if seal.is_in_base or key not in served
    }


def failed_after(
    earlier: EarlierCards, run: Recording, cases: Sequence[Case], *, is_for_card: bool
) -> tuple[dict[str, str], dict[str, str]]:
    """As `failed` and `left_out` of `BranchOutcomes`. A card keeps the failures of its own recordings."""
    store, before, base = earlier.store, earlier.store.current, earlier.base.found
    known = before.left_out | before.failed
    ran = {full_name(case) for case in cases if case.outcome != "skipped"} if known else set()
    kept = {name: command for name, command in known.items() if name not in ran and command != run.command_line}
    failed = {}
    if not is_for_card:
        is_same_code = before.code and not earlier.code.changed_since(before.code)
        failed = {name: kept.pop(name) for name in before.failed if is_same_code and name in kept}
        failed |= {full_name(case): run.command_line for case in cases if case.outcome == "failed"}
    commits = (base.fork, base.tip, before.code.commit) if base and before.code else ()
    at_base = {name for commit in commits for name in store.failed_at(commit)}
    return failed, {name: command for name, command in kept.items() if name not in at_base}


class _Comparison:
    def __init__(self, earlier: EarlierCards, run: Recording, cases: Sequence[Case]) -> None:
        self._earlier, self._run, self._cases, self._words = earlier, run, cases, _words(run)
        self._failed = [case for case in cases if case.outcome == "failed"]
        self._suites = {case.suite for case in cases}
        self._is_clean = run.succeeded and not (self._failed or run.missing_reports or run.broken_reports)
        self._by_name: dict[str, list[Case]] = defaultdict(list)
        for case in cases:
            self._by_name[full_name(case)].append(case)

    def outcome(self, seal: EarlierSeal, last: CardOutcome | None, adds_up: bool) -> CardOutcome:
        """With `adds_up`, the `last` outcome was of another suite on the same code."""
        failures = {test.key: test for test in (last.failures if last else ())}
        last = last if adds_up and last and last.run == seal.run.name else None
        removals = {removal.test.key: removal for removal in (last.removals if last else ())}
        missing, is_whole = set(), seal.is_whole or bool(last and last.is_whole)
        for test, prover in seal.tests:
            is_same = prover is not None and (prover.folder, _words(prover)) == (self._run.folder, self._words)
            results, removal = self._results(seal, test, prover, is_same)
            failed = [case for case in results if case.outcome == "failed"]
            if not (seal.is_whole or failed) and is_same:
                # The seal names only a few tests of a report that it cites whole.
                failed = [case for case in self._failed if case.suite == test.case.suite]
                is_whole |= self._is_clean
            if removal:
                removals[test.key] = removal
            elif any(case.outcome != "skipped" for case in results):
                removals.pop(test.key, None)
            if failed:
                failures[test.key] = replace(test, case=replace(test.case, message=_told(test, failed[0])))
            elif results and all(case.outcome == "passed" for case in results):
                failures.pop(test.key, None)
                continue
            elif test.key in failures and not removal and self._is_gone_from_base(seal, test):
                del failures[test.key]  # it can never pass again
            if last is None or test.case.name in last.missing:
                missing.add(test.case.name)
        cited = {test.key for test, _ in seal.tests}
        return CardOutcome(
            seal.card,
            seal.run.name,
            seal.is_in_base,
            is_whole,
            tuple(sorted(missing)),
            tuple(removals.values()),
            tuple(test for key, test in failures.items() if key in cited),
        )

    def _results(
        self, seal: EarlierSeal, test: Citing, prover: Recording | None, is_same_command: bool
    ) -> tuple[Sequence[Case], RemovedTest | None]:
        case, changed = test.case, self._earlier.tests
        if prover and not attempts.may_share_tests(prover, self._run):
            return (), None
        if named := self._by_name.get(test.key):
            found = [each for each in named if each.file == case.file] or named
            is_skipped = all(each.outcome == "skipped" for each in found) and changed.set_up_skips_more
            return found, RemovedTest(test, "skipped") if is_skipped else None
        if unloaded := [each for each in self._failed if each.stands_for(case)]:
            return unloaded, None
        if (edits := changed.since_fork) and (found := edits.successors(case, self._cases)):
            return found, None
        # Once the branch has narrowed the runner's settings, a `-q` more or less must not explain the absence.
        is_same_command |= prover is not None and _is_same_runner(prover, self._run) and changed.set_up_skips_more
        if not (is_same_command or case.suite in self._suites) or (edits and edits.fate(case).kind != "kept"):
            return (), None
        return self._renamed_before(seal, test, is_same_command and self._is_clean)

    def _renamed_before(
        self, seal: EarlierSeal, test: Citing, is_due: bool
    ) -> tuple[Sequence[Case], RemovedTest | None]:
        """Earlier branches may have renamed or removed it. `is_due`: this run had to have it otherwise."""
        earlier, case, base = self._earlier, test.case, self._earlier.base.found
        if base is None or not (commit := earlier.tests.commit_of(seal.run)):
            return (), None
        to_fork, to_now = earlier.tests.between(commit, base.fork), earlier.tests.between(commit)
        at_fork = to_fork.fate(case).kind if to_fork else "kept"
        found = to_now.successors(case, self._cases) if to_now else ()
        if at_fork == "kept" and to_now and (fate := to_now.fate(case)).kind != "kept":
            return found, RemovedTest(test, fate.kind, fate.state, fate.was, fate.now)
        if found or at_fork != "kept" or not (is_due and earlier.has_changed_code):
            return found, None
        return (), None if self._is_gone_from_base(seal, test) else RemovedTest(test, "dropped")

    def _is_gone_from_base(self, seal: EarlierSeal, test: Citing) -> bool:
        """Whether merged work took the test away: from the source, or from the run with a person's word."""
        earlier, base = self._earlier, self._earlier.base.found
        edits = (
            earlier.tests.between(commit, base.fork) if base and (commit := earlier.tests.commit_of(seal.run)) else None
        )
        if edits and edits.fate(test.case).kind in ("deleted", "skipped"):
            return True
        agreed = (found for found in earlier.agreed_for(seal, merged=True) if found.cause != "earlier-edited")
        return {name for found in agreed for name in found.facts["criteria"].split()}.issuperset(test.criteria)


def _told(test: Citing, failed: Case) -> str:
    message = failed.message[:_MESSAGE_CHARACTERS]
    return message if failed.name == test.case.name else f"{failed.name}: {message}"


def _is_same_runner(one: Recording, other: Recording) -> bool:
    """On the same tests, whatever their options and whatever starts them."""
    first, second = ({word for word in _words(each) if not word.startswith("-")} for each in (one, other))
    is_pytest = PYTEST_REPORT in one.asked and PYTEST_REPORT in other.asked
    return one.scope == other.scope and (is_pytest or first <= second or second <= first)


def _words(recording: Recording) -> list[str]:
    """Its command, less what differs from one machine to the next."""
    words = [word for word in recording.command if not any(report in word for report in recording.asked)]
    return [basename(words[0]), *words[1:]] if words else list(recording.asked)
