"""The tests that failed and have not passed since. Each recording hands the list on, so no rerun or seal loses one."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from functools import cached_property
from typing import TYPE_CHECKING

from msgspec.structs import replace

from proofbook.checking import attempts
from proofbook.checking.before_card import BeforeCard
from proofbook.checking.citing import by_name, function_name
from proofbook.checking.latest import TestKey, is_masked, key_of, ran_same_test
from proofbook.checking.owntests import OwnTests, is_go
from proofbook.model.evidence import Claim, Exhibit, FailedTest, Failures, Recording
from proofbook.model.tests import Case

if TYPE_CHECKING:
    from proofbook.checking.followed_tests import FollowedTests

MOST_OTHERS = 250  # tests on the list that no criterion names and whose file the card has left alone


def with_results(
    recording: Recording,
    cases: Sequence[Case],
    claims: Sequence[Claim],
    tests: OwnTests,
    before: BeforeCard,
    *,
    is_given: bool,
) -> Recording:
    """The recording, with the list that it was handed brought up to date by its own `cases`.

    `is_given` is whether the whole command answers for a criterion, which makes all its tests the card's.
    """
    failed = {(key_of(case), case.unmasked): case for case in cases if case.outcome == "failed"}
    if not (failed or recording.open_failures):
        return recording
    run, kept = RunResults(cases, tests), []
    cited = {test.test for test in recording.named}
    cited.update(name for c in claims if c.status != "needs-confirmation" for item in c.evidence for name in item.tests)

    def is_linked(case: Case) -> bool:
        return not cited.isdisjoint(by_name([case])) or tests.has_changed(case) or run.followed.is_in_changed_file(case)

    again: dict[tuple[TestKey, str], FailedTest] = {}
    for earlier in recording.open_failures:
        left, is_rerun = [], recording.identity == earlier.identity
        for test in earlier.tests:
            if test.is_logged:
                left.append(test)  # for `LoggedFailures`
                continue
            is_same_place = ran_same_test(recording, earlier, test.case, ran_fewer=False)
            if (key := (key_of(test.case), test.unmasked)) in failed and is_same_place:
                again[key] = test
            elif run.clears(test, is_same_place=is_same_place, is_rerun=is_rerun, replaces=recording.replace):
                continue
            elif test.is_own or is_linked(test.case):
                left.append(replace(test, is_own=True))
            elif not (run.has_lost(test, is_rerun=is_rerun) and before.is_left_alone(test.case)):
                left.append(replace(test, is_owed=test.is_owed and not before.fails(test.case)))
        kept += [replace(earlier, tests=tuple(left))] if left or earlier.ran else []

    # A fault round the tests has no name by which it could be seen to pass.
    new = [run.entry(c, again.get(key), is_own=is_linked(c)) for key, c in failed.items() if c.placeholder != "suite"]
    room = max(MOST_OTHERS - sum(not test.is_own for earlier in kept for test in earlier.tests), 0)
    own, others = [test for test in new if test.is_own], [test for test in new if not test.is_own][:room]
    if is_given:
        own, others = [*own, *(replace(test, is_own=True) for test in others)], []
    others = [replace(test, is_owed=not (recording.expected_exit or before.fails(test.case))) for test in others]
    if len(own) + len(others) < len(new):
        kept += _count(recording, sum(case.outcome != "skipped" for case in cases), kept)
    if listed := tuple(run.followed.described([*own, *others]) if own or others else ()):
        where = recording.folder, recording.scope, recording.asked, recording.code_digest
        kept.append(Failures(recording.id, recording.identity, listed, *where))
    return replace(recording, open_failures=tuple(kept), lists_failures=0 < len(listed) == len(failed))


def with_counts(recording: Recording, reported: int, log: Exhibit, *, is_given: bool) -> Recording:
    """Where no report names the tests that failed, a command must come to pass as many as ran then.

    `reported` is how many tests ran by the recording's reports, and `log` is its output.
    """
    ran, has_failed = reported or recording.ran, attempts.has_failed(recording)

    def ends(count: Failures) -> bool:
        return not has_failed and count.ran <= ran and (recording.replace or attempts.may_share_tests(count, recording))

    kept = [each for each in recording.open_failures if not (each.ran and ends(each))]
    if recording.ran and has_failed and (is_given or log.failure):
        kept += _count(recording, ran, kept)
    return replace(recording, open_failures=tuple(kept))


def _count(recording: Recording, ran: int, kept: Sequence[Failures]) -> list[Failures]:
    if recording.expected_exit or any(each.identity == recording.identity and each.ran >= ran for each in kept):
        return []
    where = recording.folder, recording.scope
    return [Failures(recording.id, recording.identity, (), *where, ran=ran, command=recording.command_line)]


class RunResults:
    """What the cases of one run add to the list, and take off it."""

    def __init__(self, cases: Sequence[Case], tests: OwnTests) -> None:
        self._cases, self._tests = cases, tests
        self._families = Counter(_family_of(case) for case in cases if case.outcome != "skipped")
        self._outcomes: defaultdict[TestKey, list[str]] = defaultdict(list)
        for case in cases:
            self._outcomes[key_of(case)].append(case.outcome)

    @cached_property
    def followed(self) -> "FollowedTests":
        from proofbook.checking.followed_tests import FollowedTests

        return FollowedTests(self._tests, self._cases)

    def entry(self, case: Case, before: FailedTest | None, *, is_own: bool) -> FailedTest:
        test = before or FailedTest(case.name, case.suite, case.file, unmasked=case.unmasked)
        family, namesakes = self._families[_family_of(case)], sum(o != "skipped" for o in self._outcomes[key_of(case)])
        return replace(test, is_own=is_own or test.is_own, family=max(test.family, family), namesakes=namesakes)

    def clears(self, test: FailedTest, *, is_same_place: bool, is_rerun: bool, replaces: bool = False) -> bool:
        """`is_same_place` is whether a case of its name is that test, and `is_rerun` whether the command is its own."""
        case = test.case
        same, needed = self._results_of(test)
        is_whole = self._families[_family_of(case)] >= test.family
        if self.is_weakened(test):
            return False
        if is_same_place:
            if same.count("passed") >= needed:
                return True
            if any(case.stands_for(each) for each in self._one_of_each_group):
                return True
            # A corrected parameter gives a case another name. A dropped one leaves the same command with fewer.
            if is_rerun and not same and (is_whole or (test.place and self.followed.ran_in_place(test))):
                return True
        followed = self.followed if test.shape else None
        return bool(followed and (followed.passed_elsewhere(test) or (replaces and followed.passed_in_place(test))))

    def is_weakened(self, test: FailedTest) -> bool:
        """Whether its source has been so edited that a pass shows nothing."""
        return self.followed.leaves_early(test) or self.followed.was_emptied(test) or self.followed.lost_assertion(test)

    def has_lost(self, test: FailedTest, *, is_rerun: bool) -> bool:
        """Whether the test is no more. Where its source was not found, only its own command can show that."""
        if test.place:
            return self.followed.is_retired(test)
        return is_rerun and not self._outcomes[key_of(test.case)] and self._is_green

    def _results_of(self, test: FailedTest) -> tuple[list[str], int]:
        """The outcomes that may be its own, and how many of them must be passes."""
        case, key = test.case, test.unmasked.partition(":")[0]
        alike = [each for each in self._cases if key_of(each) == key_of(case)] if key else []
        if alike and alike[0].unmasked.startswith(f"{key}:"):
            return [each.outcome for each in alike if each.unmasked == test.unmasked], 1
        # A supplied report has no digests, and a clone has another key.
        return self._outcomes[key_of(case)], test.namesakes if case.is_from_node or is_masked(case) else 1

    @cached_property
    def _is_green(self) -> bool:
        return all(case.outcome != "failed" for case in self._cases)

    @cached_property
    def _one_of_each_group(self) -> list[Case]:
        ran = (case for case in self._cases if case.outcome != "skipped" and not case.is_placeholder)
        return list({(c.file, c.suite, c.properties, c.name.rpartition(" > ")[0]): c for c in ran}.values())


def _family_of(case: Case) -> TestKey:
    return case.file, case.suite, case.name.partition("/")[0] if is_go(case) else function_name(case)
