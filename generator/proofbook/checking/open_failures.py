"""The tests that failed and have not passed since. Each recording hands the list on, so no rerun or seal loses one."""

from collections import defaultdict
from collections.abc import Sequence
from functools import cached_property

from msgspec.structs import replace

from proofbook.checking.citing import by_name, function_name
from proofbook.checking.latest import TestKey, key_of, ran_same_test
from proofbook.checking.owntests import OwnTests, is_go
from proofbook.evidence.cases import stands_for
from proofbook.model.evidence import Claim, FailedTest, Failures, Recording
from proofbook.model.tests import Case

MOST_OTHERS = 250  # tests on the list that no criterion names and whose file the card has left alone


def with_results(
    recording: Recording, cases: Sequence[Case], claims: Sequence[Claim], tests: OwnTests, *, is_given: bool
) -> Recording:
    """The recording, with the list that it was handed brought up to date by its own `cases`.

    `is_given` is whether the whole command answers for a criterion, which makes all its tests the card's.
    """
    failed = {key_of(case): case for case in cases if case.outcome == "failed"}
    if not (failed or recording.open_failures):
        return recording
    run, kept, owned = _Run(recording, cases), [], set()
    cited = {test.test for test in recording.named}
    cited.update(name for c in claims if c.status != "needs-confirmation" for item in c.evidence for name in item.tests)

    def is_linked(case: Case) -> bool:
        return not cited.isdisjoint(by_name([case])) or tests.has_changed(case)

    for earlier in recording.open_failures:
        left = []
        for test in earlier.tests:
            if (key := key_of(test.case)) in failed and ran_same_test(recording, earlier, test.case, ran_fewer=False):
                owned.update([key] if test.is_own else [])
            elif not run.clears(test, earlier):
                left.append(test if test.is_own else replace(test, is_own=is_linked(test.case)))
        kept += [replace(earlier, tests=tuple(left))] if left else []

    # A fault round the tests has no name by which it could be seen to pass.
    real = [case for case in failed.values() if case.placeholder != "suite"]
    owned.update(key_of(case) for case in real if is_linked(case))
    room = max(MOST_OTHERS - sum(not test.is_own for earlier in kept for test in earlier.tests), 0)
    chosen = [*(c for c in real if key_of(c) in owned), *[c for c in real if key_of(c) not in owned][:room]]
    own = tuple(run.entry(case, is_own=key_of(case) in owned or is_given) for case in chosen)
    new = Failures(
        recording.id, recording.identity, own, recording.folder, recording.scope, recording.asked, recording.code_digest
    )
    return replace(recording, open_failures=(*kept, *[new] * bool(own)), lists_failures=0 < len(own) == len(failed))


class _Run:
    def __init__(self, recording: Recording, cases: Sequence[Case]) -> None:
        self._recording, self._cases = recording, cases
        self._families: dict[TestKey, list[Case]] = defaultdict(list)
        for case in cases:
            self._families[_family_of(case)].append(case)

    def entry(self, case: Case, *, is_own: bool) -> FailedTest:
        family = sum(each.outcome != "skipped" for each in self._families[_family_of(case)])
        return FailedTest(case.name, case.suite, case.file, is_own, family)

    def clears(self, test: FailedTest, earlier: Failures) -> bool:
        case, family = test.case, self._families.get(_family_of(test.case), [])
        same = [each.outcome for each in family if each.name == case.name]
        is_whole = sum(each.outcome != "skipped" for each in family) >= test.family
        if not ran_same_test(self._recording, earlier, case, ran_fewer=not is_whole and same != []):
            return False
        if same:
            return "passed" in same
        # A corrected parameter gives a case another name. A dropped one leaves its function with fewer.
        return is_whole or any(stands_for(case, each) for each in self._one_of_each_group)

    @cached_property
    def _one_of_each_group(self) -> list[Case]:
        ran = (case for case in self._cases if case.outcome != "skipped" and not case.is_placeholder)
        return list({(c.file, c.suite, c.properties, c.name.rpartition(" > ")[0]): c for c in ran}.values())


def _family_of(case: Case) -> TestKey:
    return case.file, case.suite, case.name.partition("/")[0] if is_go(case) else function_name(case)
