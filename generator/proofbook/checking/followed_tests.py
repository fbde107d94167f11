"""Follows a failed test by its source, where a report gives it another name."""

import hashlib
from collections import defaultdict
from collections.abc import Sequence
from functools import cache, cached_property

from msgspec.structs import replace

from proofbook.checking.owntests import OwnTests
from proofbook.evidence.definitions.doubles import Doubles
from proofbook.evidence.definitions.emptiness import has_empty_body
from proofbook.evidence.definitions.index import Definition, DefinitionIndex
from proofbook.evidence.definitions.strength import Strength
from proofbook.model.evidence import FailedTest
from proofbook.model.tests import Case


class FollowedTests:
    """`cases` are those of one run. A test that has a new name or place lies in a file that the card changed."""

    def __init__(self, tests: OwnTests, cases: Sequence[Case]) -> None:
        self._tests, self._cases = tests, cases
        self._strength = cache(Strength)

    def described(self, failed: Sequence[FailedTest]) -> list[FailedTest]:
        """Each with its definition's place and shape, where that is found."""
        every = self._every
        found = [_definition(every, test.case) for test in failed]
        paths = {*self._changed.sources, *(definition.path for definition in found if definition)}
        ran = self._by_mark(DefinitionIndex({path: every.sources[path] for path in paths}))

        def alike(mark: str) -> int:
            return max(sum(case.outcome != "skipped" for case in ran[mark]), 1)

        return [
            replace(
                test,
                place=_place(each),
                family=max(test.family, alike(_place(each))),
                shape=each.shape,
                alike=alike(each.shape),
                early_exits=each.early_exits,
                is_marked=each.skipped,
                assertions=(forms := self._strength(each.file).assertions(each.unit)),
                comparisons=self._strength(each.file).comparisons(each.unit, forms),
                reach=self._strength(each.file).reach(each.unit, self._doubles.real(each)),
            )
            if each
            else test
            for test, each in zip(failed, found, strict=True)
        ]

    def is_in_changed_file(self, case: Case) -> bool:
        """Also where the runner made up its name from a pattern."""
        return bool(self._changed.candidates(case))

    def leaves_early(self, test: FailedTest) -> bool:
        """Whether it has gained a `return` before its assertions since it failed."""
        now = self._changed.find(test.case) if test.place else None
        return now is not None and now.early_exits > test.early_exits

    def was_emptied(self, test: FailedTest) -> bool:
        """Whether it has been edited since it failed, and its body now checks nothing."""
        found = self._changed.candidates(test.case)
        return bool(found) and all(each.shape != test.shape and has_empty_body(each) for each in found)

    def lost_assertion(self, test: FailedTest) -> bool:
        """Whether less can fail it than when it failed: fewer assertions or rows, or a double for the code."""
        # To take an assertion out of the card's own test may leave its file as the base has it.
        now = (self._every if test.is_own else self._changed).find(test.case) if test.assertions else None
        if now is None:
            return self._is_patched_from_outside(test)
        strength, was = self._strength(now.file), test.reach
        if was and (
            strength.reaches_less(now.unit, test.assertions, was) or self._doubles.replacing(now, was.subjects)
        ):
            return True
        return strength.has_lost(now.unit, test.assertions, test.comparisons)

    def _is_patched_from_outside(self, test: FailedTest) -> bool:
        """A `conftest.py` that the card changed reaches tests whose files it has left alone."""
        now = self._every.find(test.case) if test.reach and self._new_doubles.set_by_conftest else None
        return bool(now and test.reach and self._new_doubles.replacing(now, test.reach.subjects))

    def ran_in_place(self, test: FailedTest) -> bool:
        """Whether its definition ran as many cases as before, as when a row of its table was corrected."""
        return sum(case.outcome != "skipped" for case in self._now[test.place]) >= test.family

    def passed_elsewhere(self, test: FailedTest) -> bool:
        """Whether it was only renamed or moved, and passed. A copy that was there before does not stand in for it."""
        outcomes = [case.outcome for case in self._now[test.shape]]
        if outcomes.count("passed") < test.alike or "failed" in outcomes:
            return False
        return test.place not in self._places

    def passed_in_place(self, test: FailedTest) -> bool:
        """Whether all the cases of its definition passed, under whatever names this runner gives them."""
        outcomes = [case.outcome for case in self._everywhere[test.place]]
        return outcomes.count("passed") >= test.family and "failed" not in outcomes

    def is_retired(self, test: FailedTest) -> bool:
        """Whether its definition is gone, or has since been marked to be skipped."""
        if now := _definition(self._every, test.case):
            return now.skipped and not test.is_marked
        return not self._every.candidates(test.case)

    @cached_property
    def _every(self) -> DefinitionIndex:
        return DefinitionIndex(self._tests.sources(changed_only=False))

    @cached_property
    def _doubles(self) -> Doubles:
        return Doubles(self._every)

    @cached_property
    def _new_doubles(self) -> Doubles:
        return Doubles(self._changed)

    @cached_property
    def _everywhere(self) -> defaultdict[str, list[Case]]:
        return self._by_mark(self._every)

    @cached_property
    def _changed(self) -> DefinitionIndex:
        return DefinitionIndex(self._tests.sources(changed_only=True))

    @cached_property
    def _places(self) -> set[str]:
        return {_place(definition) for path in self._changed.sources for definition in self._changed.in_file(path)}

    @cached_property
    def _now(self) -> defaultdict[str, list[Case]]:
        return self._by_mark(self._changed)

    def _by_mark(self, index: DefinitionIndex) -> defaultdict[str, list[Case]]:
        """The cases under both the place and the shape of their definitions."""
        found = defaultdict(list)
        for case in self._cases:
            if definition := index.find(case):
                found[_place(definition)].append(case)
                found[definition.shape].append(case)
        return found


def _definition(index: DefinitionIndex, case: Case) -> Definition | None:
    """A file that did not load is known by its first test."""
    if not (case.is_outside_pytest_modules or case.name == case.suite):
        return index.find(case)
    place = index.places.stated(Case("", "failed", case.name))
    return (
        next((definition for path in place.paths for definition in index.in_file(path)), None)
        if place
        else index.find(case)
    )


def _place(definition: Definition) -> str:
    return hashlib.sha256(repr((definition.path, definition.groups, definition.name)).encode()).hexdigest()[:8]
