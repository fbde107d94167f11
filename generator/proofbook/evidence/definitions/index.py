"""Finds the source of a report's case."""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property

from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.difference import support
from proofbook.evidence.definitions.languages import GO, PYTHON, language_of
from proofbook.evidence.definitions.outline import ANY, Outline, Unit
from proofbook.evidence.definitions.places import Places
from proofbook.evidence.definitions.syntax import arguments, dotted, marks
from proofbook.evidence.definitions.titles import Titles
from proofbook.model.tests import GROUP, Case


@dataclass(frozen=True)
class Definition:
    """A test in its file. `…` in a name stands for what the runner fills in."""

    path: str
    name: str
    groups: tuple[str, ...]  # the outermost first
    line: int  # of its first mark, if it has any; from 1
    end_line: int
    unit: Unit = field(repr=False, compare=False)
    file: Checks = field(repr=False, compare=False)

    @cached_property
    def skipped(self) -> bool:
        """Whether it, a group or its file is marked to be skipped or to fail, or it leaves before its assertions."""
        return bool(self.file.skips(self.unit))

    @property
    def early_exits(self) -> int:
        """How many ways it has to leave before its assertions, which a report shows as a pass."""
        return sum(each.kind == "exit" for each in self.file.skips(self.unit))

    @cached_property
    def row_texts(self) -> frozenset[str]:
        """The strings in the tables that it is run over."""
        loops = (part for guard in self.file.flow.guards(self.unit.syntax) for part in guard.parts)
        tables = support([*loops, *self.file.tables(self.unit)], self.file)
        return frozenset(each.text for table in tables for each in table.walk() if each.kind == "string")

    @cached_property
    def properties(self) -> tuple[str, ...]:
        """The values that it writes out for pytest's `record_property`."""
        calls = (each for each in self.unit.syntax.walk() if each.kind == "call" and dotted(each) == "record_property")
        values = (value for call in calls for given in arguments(call)[1:] for value in given.walk())
        return tuple(value.text for value in values if value.kind == "string")

    @property
    def shape(self) -> str:
        """A digest of its syntax tree less its name, which no formatter changes."""
        return self.unit.shape


class DefinitionIndex:
    """A file is parsed when a case first points to it."""

    def __init__(self, sources: Mapping[str, bytes]) -> None:
        self.sources = sources
        self.places = Places(sources)
        self._files: dict[str, Checks | None] = {}
        self._titles: dict[str, Titles] = {}
        self._definitions: dict[str, dict[Unit, Definition]] = {}

    def find(self, case: Case) -> Definition | None:
        """None also if the report does not say which of several tests it means."""
        found = self.candidates(case)
        return found[0] if len(found) == 1 else None

    def candidates(self, case: Case) -> list[Definition]:
        if place := self.places.stated(case):
            return self._best(case, place.paths, place.suite, in_these=True)
        groups = (text.removeprefix(GROUP) for text in case.properties if text.startswith(GROUP))
        text = " ".join([*groups, case.name] if case.is_from_node else [case.suite, case.name])
        spelling = (list(filter(is_found_by_title, paths)) for paths in self.places.spelling(text))
        found = (self._best(case, paths, case.suite, in_these=False) for paths in spelling)
        return next(filter(None, found), [])

    def in_file(self, path: str) -> list[Definition]:
        return list(self._defined(path).values())

    def checks_of(self, path: str) -> Checks | None:
        """None for a file that is not here, or is in a language that we have no table for."""
        if path not in self._files:
            language = language_of(path) if path in self.sources else None
            self._files[path] = Checks(Outline(path, self.sources[path], language)) if language else None
        return self._files[path]

    def _defined(self, path: str) -> dict[Unit, Definition]:
        if path not in self._definitions:
            file = self.checks_of(path)
            self._definitions[path] = {test: _definition(test, file) for test in file.outline.tests} if file else {}
        return self._definitions[path]

    def _best(self, case: Case, paths: Sequence[str], suite: str, in_these: bool) -> list[Definition]:
        scored = []
        for path in paths:
            if file := self.checks_of(path):
                if path not in self._titles:
                    self._titles[path] = Titles(file.outline)
                for size, test in self._titles[path].matches(case, suite, in_these):
                    scored.append(((size, _names_crate(suite, path)), self._defined(path)[test]))
        best = max((score for score, _ in scored), default=None)
        found = list(dict.fromkeys(definition for score, definition in scored if score == best))
        if len(found) < 2:
            return found
        # Loops over two tables may make titles of one pattern. The table that has the row tells them apart.
        sizes = [max((len(text) for text in each.row_texts if text in case.name), default=0) for each in found]
        return [each for each, size in zip(found, sizes, strict=True) if size == max(sizes)]


def is_found_by_title(path: str) -> bool:
    """A test in Python or Go fits only a case that names its module or package."""
    return language_of(path) not in (PYTHON, GO)


def _definition(test: Unit, file: Checks) -> Definition:
    *groups, name = (name.replace(ANY, "…") for name in test.names)
    first, last = next(iter(marks(test.syntax)), test.syntax).node, test.syntax.node
    return Definition(
        file.outline.path, name, tuple(groups), first.start_point[0] + 1, last.end_point[0] + 1, test, file
    )


def _names_crate(suite: str, path: str) -> int:
    """Tells apart the crates of a Rust workspace, whose folders are mostly named after them."""
    return len(set(re.split(r"[-_:]+", suite)) & set(re.split(r"[-_/.]", path))) if path.endswith(".rs") else 0
