"""A branch beside its base, and what it has done to the cards that passed before it."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from proofbook.model.tests import Case

EarlierState = Literal["holds", "regressed", "test-removed", "not-run"]


class Base(Struct, frozen=True):
    name: str  # such as `origin/main`, or `HEAD` on a default branch that has no upstream
    tip: str
    fork: str  # the last commit that it shares with the work
    branch: str  # that is checked out; empty for a bare commit
    is_own: bool = False  # the branch that is checked out is the default one


class Held(Struct, frozen=True):
    """When all of a card's cited tests were last seen to pass, after its seal."""

    time: datetime
    commit: str


class Citing(Struct, frozen=True):
    """A test that a card's seal cites."""

    case: Case
    criteria: tuple[str, ...]  # their hashes

    @property
    def key(self) -> str:
        return f"{self.case.suite}::{self.case.name}"


class RemovedTest(Struct, frozen=True):
    test: Citing
    kind: Literal["deleted", "skipped", "edited", "dropped"]
    state: str = ""  # a digest of what is left of it
    was: str = ""  # the first assertion that differs
    now: str = ""


class WeakenedTest(Struct, frozen=True):
    """A test of the base that no seal cites, and that no longer checks what it did. It is shown, and not judged."""

    path: str
    name: str  # with its groups
    kind: Literal["deleted", "skipped", "edited"]
    was: str = ""  # the first assertion that differs
    now: str = ""


class CardOutcome(Struct, frozen=True, omit_defaults=True):
    """What the runs of the tests on one state of the code have shown of one card."""

    card: str
    run: str  # whose seal cites the tests
    is_in_base: bool = True
    is_whole: bool = True  # its seal cites tests, and names all of them
    missing: tuple[str, ...] = ()  # those that no run has passed
    removals: tuple[RemovedTest, ...] = ()  # that only a run could show
    failures: tuple[Citing, ...] = ()  # on this code or, if they have not passed since, on earlier code

    @property
    def holds(self) -> bool:
        return self.is_whole and not (self.missing or self.failures or self.removals)


class EarlierCard(Struct, frozen=True):
    card: str
    title: str
    state: EarlierState
    tests: tuple[str, ...] = ()  # those that failed, were removed or did not run
    message: str = ""  # of the first failure
    held: Held | None = None
    approved: bool = False  # a person has agreed to the removal

    @property
    def is_harmed(self) -> bool:
        return self.state in ("regressed", "test-removed")
