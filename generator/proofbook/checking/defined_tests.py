"""The tests in a card's source that name its criteria, and which of them one run does not show passing."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Literal

from msgspec import Struct

from proofbook.checking.citing import function_name
from proofbook.checking.naming import Bindings, Namer, numbers_in
from proofbook.checking.owntests import OwnTests
from proofbook.evidence.command_words import only_lists_tests, python_files
from proofbook.model.cards import Criterion
from proofbook.model.evidence import Absence, UnshownTest
from proofbook.model.tests import GROUP, Case, Tally
from proofbook.privacy.masking import Masker
from proofbook.stamps import digest

if TYPE_CHECKING:
    from proofbook.evidence.definitions.index import Definition, DefinitionIndex
    from proofbook.evidence.go_runs import GoRun

# `unnamed`: it runs if its suite does, and the output names no tests.
_State = Literal["ran", "skipped", "left-out", "unnamed", "unknown"]
_BY_FILTER = r"^$|match pattern|'only' option"  # the reason, if any, that a runner gives for a test that was not chosen


class Shown(Struct, frozen=True, dict=True):
    """What one run says of its tests."""

    cases: Sequence[Case]  # of its reports, or else those that its output names
    lines: Sequence[Case]  # with no report: the lines of results that have a criterion's number
    tallies: Sequence[Tally | None]  # of each summary in its output
    is_report: bool
    command: Sequence[str] = ()
    go: "GoRun | None" = None  # what its output says of tests in Go

    def leaves_out(self, test: "Definition") -> bool:
        """Whether it cannot have reached a test that its output does not name."""
        return self.only_lists or bool(self.go and test.path.endswith(".go") and self.go.leaves_out(test))

    @cached_property
    def only_lists(self) -> bool:
        return only_lists_tests(self.command)

    def only_defines(self, test: "Definition") -> bool:
        """Whether Python was handed the test's file, in which nothing calls it."""
        from proofbook.evidence.definitions.running import is_called_by_its_file

        is_handed = any(f"/{test.path}".endswith(f"/{p}") or p.endswith(f"/{test.path}") for p in self._python_files)
        return is_handed and not is_called_by_its_file(test)

    @cached_property
    def _python_files(self) -> list[str]:
        return [] if self.is_report or any(self.tallies) else python_files(self.command)

    @cached_property
    def total(self) -> Tally | None:
        """None if a runner gives no counts."""
        known = [tally for tally in self.tallies if tally]
        total = Tally(sum(each.passed for each in known), skipped=sum(each.skipped for each in known))
        return total if len(known) == len(self.tallies) else None

    @cached_property
    def names_all(self) -> bool:
        """Whether it names every test that passed. A script may run one suite with a report, and one without."""
        if self.is_report and len(self.tallies) < 2:
            return True
        return self.total is not None and self.total.passed <= Tally.of(self.cases).passed


class DefinedTests:
    def __init__(self, card: str, criteria: Sequence[Criterion], namer: Namer, tests: OwnTests, masker: Masker) -> None:
        self.criteria = criteria
        self._card, self.namer, self.tests, self._masker = card, namer, tests, masker

    @property
    def may_be_any(self) -> bool:
        return bool(self._sources)

    def unshown(self, shown: Shown, known: Bindings) -> tuple[UnshownTest, ...]:
        results, strays = self._results(shown)
        states: defaultdict[str, dict[Definition, _State]] = defaultdict(dict)
        for test in self._named:
            for named in self.namer.named([_as_case(test, self._properties(test))], "", known, recorded=True):
                states[named.criterion][test] = _state_of(test, results[test], shown)
        others = {named.criterion for named in self.namer.named(strays, "", known, recorded=True)}
        found = [
            entry
            for criterion, tests in states.items()
            for entry in _lacking(criterion, tests, shown, has_other_pass=criterion in others)
        ]
        theirs = self._of_other_cards if found else ()
        return tuple(
            UnshownTest(self._masker.mask(_label(test)), name, why, *_cases_run(test, results[test], shown))
            for test, name, why in found
            if test not in theirs
        )

    def is_for_elsewhere(self, case: Case) -> bool:
        """Whether it was skipped by a condition in its source."""
        from proofbook.evidence.definitions.running import skips_on_a_condition

        found = self._index.candidates(case) if case.outcome == "skipped" else ()
        return bool(found) and all(map(skips_on_a_condition, found))

    def _results(self, shown: Shown) -> tuple[defaultdict["Definition", list[Case]], list[Case]]:
        """The cases of each test, and the passes that are of none."""
        results: defaultdict[Definition, list[Case]] = defaultdict(list)
        titles = {test: max(map(_letters, test.name.split("…")), key=len) for test in self._named}
        groups = {_letters(group) for test in self._named for group in test.groups if numbers_in(group)}
        names, strays = {test.name for test in self._named}, []
        for case in (*shown.cases, *shown.lines):
            text = " ".join((*case.properties, case.suite, case.name))
            # A test that is skipped records no property.
            if shown.is_report and not (numbers_in(f"{case.file} {text}") or function_name(case) in names):
                continue
            letters = _letters(text)
            found = self._index.candidates(case) if shown.is_report or case.suite else []
            if not found:
                # The index does not know each runner's way with names. Of titles within titles, the longest is meant.
                spelt = {test: title for test, title in titles.items() if title in letters}
                found = [test for test, one in spelt.items() if not any(one in b != one for b in spelt.values())]
            for test in found:
                results[test].append(case)
            # A log shows a group as passed, though all its tests were skipped.
            may_be_group = not shown.is_report and any(group in letters for group in groups)
            if case.outcome == "passed" and titles.keys().isdisjoint(found) and not may_be_group:
                strays.append(case)
        return results, strays

    @cached_property
    def _sources(self) -> dict[str, bytes]:
        every = self.tests.sources(changed_only=True) if self.criteria else {}
        return {path: text for path, text in every.items() if numbers_in(f"{path} {text.decode(errors='replace')}")}

    @cached_property
    def _index(self) -> "DefinitionIndex":
        from proofbook.evidence.definitions.index import DefinitionIndex

        return DefinitionIndex(self._sources)

    @cached_property
    def _named(self) -> list["Definition"]:
        """Those with a number, of whichever card. A test with subtests is known by them."""
        every = [test for path in self._sources for test in self._index.in_file(path)]
        outer = {unit for test in every for unit in test.unit.chain[:-1]}
        return [t for t in every if t.unit not in outer and numbers_in(" ".join((_label(t), *self._properties(t))))]

    def _properties(self, test: "Definition") -> tuple[str, ...]:
        """Most files need not be searched for them."""
        return test.properties if b"record_property" in self._sources[test.path] else ()

    @cached_property
    def _of_other_cards(self) -> set["Definition"]:
        return {test for case in self.tests.recorded_by_others(self._card) for test in self._index.candidates(case)}


def _state_of(test: "Definition", cases: Sequence[Case], shown: Shown) -> _State:
    from proofbook.evidence.definitions.running import running_of

    running = running_of(test)
    if running == "must-fail":
        return "skipped"
    if any(case.outcome != "skipped" for case in cases):
        return "left-out" if _cases_run(test, cases, shown)[1] else "ran"
    if cases:
        # Only runners of JavaScript report the tests that a filter left out, and they call them skipped.
        is_filtered = test.path.endswith(("js", "ts", "sx")) and re.search(_BY_FILTER, cases[0].message)
        return "left-out" if is_filtered and running in ("runs", "unfocused") else "skipped"
    if running == "unknown":
        return running
    if shown.only_defines(test):
        return "left-out"
    if running == "may-skip":
        return "skipped" if shown.names_all or not shown.total or shown.total.skipped else "unknown"
    return "left-out" if shown.names_all or running == "unfocused" or shown.leaves_out(test) else "unnamed"


def _cases_run(test: "Definition", cases: Sequence[Case], shown: Shown) -> tuple[tuple[str, ...], int]:
    """The `ran` and `cases` of a test that a report shows only in part."""
    from proofbook.evidence.definitions.rows import Rows

    may_be_part = shown.is_report and shown.names_all and any(case.name.endswith("]") for case in cases)
    if may_be_part and len(cases) < (fewest := Rows(test.file).fewest_cases(test.unit)):
        return tuple(digest(case.name, case.unmasked)[:8] for case in cases), fewest
    return (), 0


def _lacking(
    criterion: str, states: dict["Definition", _State], shown: Shown, *, has_other_pass: bool
) -> Iterator[tuple["Definition", str, Absence]]:
    """A skip matters only if no other test of the criterion may have passed."""
    unnamed = sum(state == "unnamed" for state in states.values())
    is_short = (total := shown.total) is not None and total.passed < unnamed
    may_have_passed = has_other_pass or not {"ran", "unnamed", "unknown"}.isdisjoint(states.values())
    for test, state in states.items():
        if state == "left-out" or (state == "skipped" and not may_have_passed):
            yield test, criterion, state
        elif state == "unnamed" and is_short:
            yield test, criterion, "uncounted"


def _as_case(test: "Definition", properties: Sequence[str]) -> Case:
    groups = tuple(GROUP + group for group in test.groups)
    return Case(test.name, "passed", file=test.path, properties=(*groups, *properties))


def _label(test: "Definition") -> str:
    return "::".join((test.path, *test.groups, test.name))


def _letters(text: str) -> str:
    return re.sub(r"[\W_]+", "", text).lower()
