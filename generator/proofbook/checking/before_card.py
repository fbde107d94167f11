"""What the base tells of a failed test that is not the card's own."""

from functools import cached_property

from proofbook.checking.citing import full_name
from proofbook.checking.earlier import EarlierCards
from proofbook.checking.work import Work
from proofbook.model.change import Change
from proofbook.model.tests import Case


class BeforeCard:
    """The code that a card's work started from."""

    def __init__(self, earlier: EarlierCards, work: Work, change: Change) -> None:
        self._earlier, self._work, self._commits = earlier, work, change.commits

    def fails(self, case: Case) -> bool:
        """Whether a run on that code has shown the test failing."""
        return full_name(case) in self._failed

    def is_left_alone(self, case: Case) -> bool:
        """Whether the branch has done nothing to take the test out of a run."""
        tests = self._earlier.tests
        return not (tests.set_up_skips_more or (tests.since_fork and tests.since_fork.fate(case).kind != "kept"))

    @cached_property
    def _failed(self) -> set[str]:
        if not (base := self._earlier.base.found):
            return set()
        # On the default branch, the base may hold the card's commits already.
        is_in_base = base.is_own and any(commit.hash not in self._work.hashes for commit in self._commits)
        starts = self._commits[0].parents if is_in_base else (base.fork, base.tip)
        return {name for commit in starts for name in self._earlier.store.failed_at(commit)}
