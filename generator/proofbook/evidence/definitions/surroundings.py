"""Tells from the text alone that nothing round a test has changed, which spares most tests a comparison of trees."""

import re
from collections.abc import Iterator

from proofbook.evidence.definitions.bindings import sides
from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.outline import Unit
from proofbook.evidence.definitions.syntax import Syntax, marks, name_of, words


class Surroundings:
    """The statements that the tests of one group can see, but for imports and other tests."""

    def __init__(self, file: Checks, group: Unit | None) -> None:
        self._file = file
        groups = [each for unit in (group.chain if group else ()) for each in (unit, *file.outline.bases(unit))]
        self._general = [*map(_heading, groups), *(each.source for each in file.skipping.of_file())]
        self._definitions: list[tuple[str, str]] = []
        for statement in self._statements([file.outline.root, *(unit.body for unit in groups if unit.body)]):
            if name := self._defined_by(statement):
                self._definitions.append((name, whole_text(statement)))
            else:
                self._general.append(whole_text(statement))

    def changed_names(self, other: "Surroundings") -> set[str] | None:
        """The names whose meaning may differ in the other. None if any test may be affected."""
        was, now = self._definitions, other._definitions
        changed = {name for name, _ in set(was) ^ set(now)}
        if self._general != other._general or _without(was, changed) != _without(now, changed):
            return None
        while more := {name for name, text in now if name not in changed and any(each in text for each in changed)}:
            changed |= more
        return changed if words(" ".join(self._general)).isdisjoint(changed) else None

    def _statements(self, holders: list[Syntax]) -> Iterator[Syntax]:
        for holder in holders:
            for statement in (holder.child("block") or holder if holder.kind == "lambda" else holder).parts:
                unit = self._file.outline.unit_at.get(statement)
                if statement.kind != "import" and (not unit or statement.kind == "class"):
                    yield statement

    def _defined_by(self, statement: Syntax) -> str:
        if statement.kind in ("function", "class"):
            return "" if self._file.bindings.sets_up(statement) else name_of(statement)
        name = sides(statement)[0].text if statement.kind in ("assign", "declare") and statement.parts else ""
        return name if re.fullmatch(r"\w+", name) and name != "__test__" else ""


def whole_text(syntax: Syntax) -> str:
    return "".join(each.source for each in (*marks(syntax), syntax))


def _heading(group: Unit) -> str:
    end = group.body.start if group.body else group.syntax.end
    before = (group.syntax.node.text or b"")[: end - group.syntax.start]
    parameters = group.body.child("parameters") if group.body else None
    parts = (*marks(group.syntax), *([parameters] if parameters else []))
    return "".join(each.source for each in parts) + before.decode(errors="replace")


def _without(definitions: list[tuple[str, str]], names: set[str]) -> list[tuple[str, str]]:
    return [each for each in definitions if each[0] not in names]
