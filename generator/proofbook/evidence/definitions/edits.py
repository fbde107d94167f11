"""What became of each test between two versions of the code."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from hashlib import blake2b
from posixpath import basename, splitext
from typing import Literal

from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.compare import Comparison
from proofbook.evidence.definitions.difference import excerpt, shortened, support, was_and_now
from proofbook.evidence.definitions.doubles import Doubles
from proofbook.evidence.definitions.index import Definition
from proofbook.evidence.definitions.languages import JAVA, KOTLIN, PYTHON, may_hold_tests
from proofbook.evidence.definitions.outline import Unit, base_names
from proofbook.evidence.definitions.renames import Version
from proofbook.evidence.definitions.shared import SharedHelpers
from proofbook.evidence.definitions.surroundings import Surroundings, whole_text
from proofbook.evidence.definitions.syntax import Syntax, digest, dotted, marks, words
from proofbook.model.branch import WeakenedTest
from proofbook.model.tests import Case

_Place = tuple[str, tuple[str, ...], str]  # path, groups, name
_MOST_CANDIDATES = 20
_LEAST_LIKENESS = 0.7  # the share of their names and values that two forms of one test have in common


@dataclass(frozen=True)
class Fate:
    kind: Literal["kept", "deleted", "skipped", "edited"]
    path: str = ""  # where the test is now, or where it was; empty if it is in none of the changed files
    was: str = ""  # the first assertion that differs, or the line that changed its meaning
    now: str = ""
    state: str = ""  # a digest of the new form, which no formatter changes; empty for a test that is kept


class DefinitionEdits:
    """Give it every changed source file, not only the tests: the others show which names were renamed."""

    def __init__(self, before: Mapping[str, bytes], after: Mapping[str, bytes]) -> None:
        self._before, self._after = Version(before), Version(after)
        self._old_paths = [path for path in before if may_hold_tests(path)]
        self._comparisons: dict[tuple[Checks, Checks], Comparison] = {}
        self._followed: dict[Definition, tuple[Fate, Definition | None]] = {}
        self._changed_names: dict[tuple[str, Unit | None, Unit | None], set[str] | None] = {}
        self._report: tuple[Sequence[Case], dict[Definition, list[Case]]] | None = None

    @cached_property
    def weakens_any(self) -> bool:
        """If not, every fate is `kept`."""
        index = self._before.index
        is_gone = any(path not in self._after.index.sources for path in self._old_paths if not path.endswith(".rs"))
        return (
            is_gone
            or any(
                _words(index.sources[path]) - _words(self._after.index.sources.get(path, b"")) for path in self._unread
            )
            or any(self._follow(old)[0].kind != "kept" for path in self._old_paths for old in index.in_file(path))
        )

    @property
    def far_reaching(self) -> set[str]:
        """A file of tests that did not change must be given too if it has one of these words."""
        has_new_module = bool(self._before.go.folders.keys() - self._after.go.folders.keys())
        return {*self._shared.edited, *self._doubles[1].set_by_conftest, *(["func"] if has_new_module else [])}

    def fate(self, case: Case) -> Fate:
        """For a test that passed in the old version."""
        fates = [self._follow(old)[0] for old in self._before.index.candidates(case)]
        return next((fate for fate in fates if fate.kind != "kept"), fates[0]) if fates else self._fate_by_name(case)

    def weakened(self, but: Iterable[Case]) -> list[WeakenedTest]:
        """The old tests that are not kept, less those of these cases. The deleted come first, then the skipped."""
        index, found = self._before.index, []
        told = {old for case in but for old in index.candidates(case)}
        for old in (old for path in self._old_paths for old in index.in_file(path) if old not in told):
            if (fate := self._follow(old)[0]).kind != "kept":
                name, was = " > ".join([*old.groups, old.name]), fate.was if fate.kind == "edited" else ""
                found.append(WeakenedTest(old.path, name, fate.kind, was, fate.now))
        return sorted(found, key=lambda test: (test.kind != "deleted", test.kind != "skipped"))

    def heirs(self, case: Case) -> set[Definition]:
        """What an old test has become."""
        return {heir for old in self._before.index.candidates(case) if (heir := self._follow(old)[1])}

    def defined_now(self, case: Case) -> list[Definition]:
        return self._after.index.candidates(case)

    def successors(self, case: Case, cases: Sequence[Case]) -> list[Case]:
        """The results of the same test among a new report's cases, under whatever name it has now."""
        heirs = self.heirs(case)
        found = self._cases_by_definition(cases) if heirs else {}
        results = [
            each for heir in sorted(heirs, key=lambda heir: (heir.path, heir.line)) for each in found.get(heir, ())
        ]
        row = _row(case)
        return [each for each in results if row and _row(each) == row] or results

    def _cases_by_definition(self, cases: Sequence[Case]) -> dict[Definition, list[Case]]:
        if self._report is None or self._report[0] is not cases:
            found = defaultdict(list)
            for case in cases:
                for definition in self._after.index.candidates(case):
                    found[definition].append(case)
            self._report = (cases, found)
        return self._report[1]

    @cached_property
    def _shared(self) -> SharedHelpers:
        return SharedHelpers(self._before, self._after)

    @cached_property
    def _doubles(self) -> tuple[Doubles, Doubles]:
        return Doubles(self._before.index), Doubles(self._after.index)

    @cached_property
    def _unread(self) -> list[str]:
        """The files that we have no table for, or that do not parse."""

        def is_read(path: str) -> bool:
            was, now = self._before.index.checks_of(path), self._after.index.checks_of(path)
            return was is not None and was.outline.is_whole and (now is None or now.outline.is_whole)

        return [path for path in self._old_paths if not is_read(path)]

    def _fate_by_name(self, case: Case) -> Fate:
        """For a test that we cannot find: it is deleted if its file is gone, or the file no longer spells its name."""
        before, after = self._before.index.sources, self._after.index.sources
        place = self._before.index.places.stated(case)
        name = re.sub(r"(?s)[\[(].*| with data set .*", "", re.split(r" > |::", case.name)[-1]).strip() or case.name
        if place:
            paths = [path for path in place.paths if path in self._unread or path not in after]
        else:
            owners = words(case.suite)
            paths = [
                path
                for path in self._unread
                if _spells(before[path], name)
                and (splitext(basename(path))[0] in owners or owners <= _words(before[path]))
            ]
        is_spelt = (
            any(_spells(source, name) for path, source in after.items() if may_hold_tests(path)) if paths else True
        )
        for path in paths:
            # Go names only a package, whose other files are not among these.
            is_named_file = place and len(place.paths) == 1 and not path.endswith(".go")
            is_own = _spells(before[path], name) or (path not in after and is_named_file)
            if is_own and not is_spelt:
                return _deleted(path, name)
        return Fate("kept")

    def _follow(self, old: Definition) -> tuple[Fate, Definition | None]:
        if old not in self._followed:
            fate, heir = self._search(old)
            if helper := self._shared.used_by(old):
                edit = Fate("edited", helper.path, helper.was, helper.now) if fate.kind == "kept" else fate
                fate = replace(edit, state=_state(fate.state, helper.state))
            if heir and fate.kind == "kept" and (patch := self._new_patch(old, heir)):
                was = excerpt(next(iter(old.file.of_test(old.unit)), None))
                fate = Fate("edited", heir.path, was, excerpt(patch), _state(digest([patch])))
            self._followed[old] = fate, heir
        return self._followed[old]

    def _new_patch(self, old: Definition, new: Definition) -> Syntax | None:
        """Set-up may be added, but for what replaces the function that the test checks."""
        before, after = self._doubles
        if after.patched_for(new) <= before.patched_for(old):
            return None
        return after.replacing(new, before.real(old))

    def _search(self, old: Definition) -> tuple[Fate, Definition | None]:
        namesakes = _as_collected(old, self._new_by_place.get(_place(old), []))
        if namesakes[1:]:
            namesakes = sorted(namesakes, key=lambda new: new.shape != old.shape)[:_MOST_CANDIDATES]
        for new in namesakes:
            if self._is_untouched(old, new) or self._judged(old, new).kind == "kept":
                return Fate("kept", new.path), new
        # A test that kept its name is that test, unless names were shifted among the file's tests.
        shapes = {each.shape for each in self._before.index.in_file(old.path) if each is not old} - {old.shape}
        is_there = any(new.shape not in shapes for new in namesakes)
        others = [] if is_there else _as_collected(old, self._likely_heirs(old))
        for new in others:
            if self._judged(old, new).kind == "kept" and self._does_as_much(old, new):
                return Fate("kept", new.path), new
        alike = [new for new in others if new.shape == old.shape or new.name == old.name or self._resembles(old, new)]
        if heir := next(iter([*namesakes, *alike]), None):
            return self._judged(old, heir), heir
        now = self._after.index.checks_of(old.path)
        if now and not now.outline.is_whole and _spells(self._after.index.sources[old.path], old.name):
            return Fate("kept", old.path), None
        return _deleted(old.path, old.name, excerpt(next(iter(old.file.of_test(old.unit)), None))), None

    def _is_untouched(self, old: Definition, new: Definition) -> bool:
        text, groups = whole_text(old.unit.syntax), (old.unit.outer, new.unit.outer)
        is_nested = any(group and group.is_test for group in groups) or new.file.flow.guards(new.unit.syntax)
        if text != whole_text(new.unit.syntax) or is_nested or new.file.skipping.focused_elsewhere(new.unit):
            return False
        if (key := (old.path, *groups)) not in self._changed_names:
            names = Surroundings(old.file, groups[0]).changed_names(Surroundings(new.file, groups[1]))
            self._changed_names[key] = None if self._comparison(old, new).doubled or _rebound(old, new) else names
        changed = self._changed_names[key]
        return changed is not None and changed.isdisjoint(words(text))

    def _resembles(self, old: Definition, new: Definition) -> bool:
        """Whether a new test of the same file is this one, both renamed and edited."""
        was, now = (set(_clues(test)[2:]) for test in (old, new))
        is_new = _place(new) not in self._old_places
        return new.path == old.path and is_new and len(was & now) >= _LEAST_LIKENESS * len(was | now)

    def _judged(self, old: Definition, new: Definition) -> Fate:
        try:
            change = self._weakening(old, new)
        except RecursionError:
            del self._comparisons[old.file, new.file]  # it holds answers that were never finished
            change = None if old.shape == new.shape else ("edited", excerpt(old.unit.syntax), excerpt(new.unit.syntax))
        if not change:
            return Fate("kept", new.path)
        checks = [*new.file.skips(new.unit), *new.file.tables(new.unit), *new.file.of_test(new.unit)]
        return Fate(change[0], new.path, change[1], change[2], _state(new.shape, digest(support(checks, new.file))))

    def _weakening(self, old: Definition, new: Definition) -> tuple[Literal["skipped", "edited"], str, str] | None:
        comparison = self._comparison(old, new)
        for skip in comparison.added_skips(old.file.skips(old.unit), new.file.skips(new.unit)):
            return "skipped", "", excerpt(skip)
        for find, lose in ((Checks.of_test, comparison.lost), (Checks.tables, comparison.lost_tables)):
            was, now = find(old.file, old.unit), find(new.file, new.unit)
            offered = [*now, *new.file.calls(new.unit.body)] if find is Checks.of_test and new.unit.body else now
            for lost in lose(was, offered):
                before, after = old.file.bindings.imports, new.file.bindings.imports
                used = {name for each in support([lost], old.file) for name in words(each.source)}
                for name in sorted(comparison.doubled & used & before.keys() & after.keys()):
                    return "edited", shortened(before[name]), shortened(after[name])
                forms = {digest([each]) for each in was if each is not lost}
                others = [each for each in now if digest([each]) not in forms - {digest([lost])}]
                return "edited", *was_and_now(lost, old.file, others, new.file)
        for name, statement in _rebound(old, new).items():
            for check in new.file.of_test(new.unit):
                calls = (each for syntax in support([check], new.file) for each in syntax.walk() if each.kind == "call")
                if any(name in dotted(call).split(".") for call in calls):
                    return "edited", excerpt(check), excerpt(statement)
        for name in sorted(new.file.mocks(new.unit) - old.file.mocks(old.unit)):
            for check in old.file.of_test(old.unit):
                if name in _called_in(support([check], old.file), old):
                    return "edited", excerpt(check), f"{name} is replaced with a double"
        return None

    def _does_as_much(self, old: Definition, new: Definition) -> bool:
        """Under another name, the same assertion after other calls is another test."""
        if old.shape == new.shape or not (old.unit.body and new.unit.body):
            return True
        was, now = (
            [each for each in d.file.calls(d.unit.body) if each.is_statement] for d in (old, new) if d.unit.body
        )
        return not any(self._comparison(old, new).lost(was, list(dict.fromkeys([*now, *new.file.of_test(new.unit)]))))

    def _comparison(self, old: Definition, new: Definition) -> Comparison:
        key = (old.file, new.file)
        if key not in self._comparisons:
            self._comparisons[key] = Comparison(*key, self._before, self._after)
        return self._comparisons[key]

    @cached_property
    def _old_places(self) -> set[_Place]:
        return {_place(old) for path in self._old_paths for old in self._before.index.in_file(path)}

    @cached_property
    def _new_by_place(self) -> dict[_Place, list[Definition]]:
        found = defaultdict(list)
        for path in filter(may_hold_tests, self._after.index.sources):
            for new in self._after.index.in_file(path):
                found[_place(new)].append(new)
        return found

    @cached_property
    def _arrivals(self) -> dict[str, list[Definition]]:
        """The tests that are new or changed, under each of their clues."""
        olds = (old for path in self._old_paths for old in self._before.index.in_file(path))
        untouched = {(_place(old), whole_text(old.unit.syntax)) for old in olds}
        found = defaultdict(list)
        for place, tests in self._new_by_place.items():
            for new in (new for new in tests if (place, whole_text(new.unit.syntax)) not in untouched):
                for clue in _clues(new):
                    found[clue].append(new)
        return found

    def _likely_heirs(self, old: Definition) -> list[Definition]:
        """Those with its shape, its name, and then its rarest words."""
        shape, name, *others = (self._arrivals.get(clue, []) for clue in _clues(old))
        ranked = (new for found in (shape, name, *sorted(others, key=len)) for new in found[:_MOST_CANDIDATES])
        return list(dict.fromkeys(ranked))[:_MOST_CANDIDATES]


def _rebound(old: Definition, new: Definition) -> dict[str, Syntax]:
    """The assertions that the file replaces, and did not replace in that way before."""
    was = {name: digest([statement]) for name, statement in old.file.rebound.items()}
    return {name: statement for name, statement in new.file.rebound.items() if was.get(name) != digest([statement])}


def _place(test: Definition) -> _Place:
    return test.path, test.groups, test.name


def _clues(test: Definition) -> list[str]:
    texts = (each.text for each in test.unit.syntax.walk() if each.kind in ("name", "string", "number"))
    return list(dict.fromkeys([f"shape {test.shape}", f"name {test.name}", *texts]))


def _as_collected(old: Definition, tests: list[Definition]) -> list[Definition]:
    return [new for new in tests if _is_collected(new) or not _is_collected(old)]


def _is_collected(test: Definition) -> bool:
    """Whether a runner finds it with no settings. pytest passes over a class that is no `Test…` and has no kin."""
    outline = test.file.outline
    if not re.search(outline.language.collected, test.path):
        return False
    groups = test.unit.chain[:-1]
    if outline.language in (JAVA, KOTLIN):
        return all(any(dotted(mark).endswith("Nested") for mark in marks(group.syntax)) for group in groups[1:])
    return outline.language is not PYTHON or all(
        group.name.startswith("Test") or group.name in outline.inherited or base_names(group) for group in groups
    )


def _called_in(checked: list[Syntax], test: Definition) -> Iterator[str]:
    calls = (each for syntax in checked if test.unit.syntax.holds(syntax) for each in syntax.walk())
    return (dotted(each).rpartition(".")[2] for each in calls if each.kind == "call")


def _row(case: Case) -> str:
    """The parameters in a case's name."""
    found = re.search(r"(?s)[\[(/].*", case.name)
    return found[0] if found else ""


def _words(source: bytes) -> set[str]:
    return words(source.decode(errors="replace"))


def _spells(source: bytes, name: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(name)}(?!\w)", source.decode(errors="replace")) is not None


def _deleted(path: str, name: str, was: str = "") -> Fate:
    return Fate("deleted", path, was, "", _state("deleted", name))


def _state(*parts: str) -> str:
    return blake2b(" ".join(parts).encode(), digest_size=12).hexdigest()
