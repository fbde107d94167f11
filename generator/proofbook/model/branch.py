"""A branch beside its base, and what it has done to the cards that passed before it."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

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


class EarlierCard(Struct, frozen=True):
    card: str
    title: str
    state: EarlierState
    tests: tuple[str, ...] = ()  # those that failed, were removed or did not run
    message: str = ""  # of the first failure
    held: Held | None = None
    approved: bool = False  # a person has agreed to the removal
