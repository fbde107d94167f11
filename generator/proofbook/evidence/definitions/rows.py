"""The values that each row of a written-out table gives to a test's parameters, or to a loop's variables."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from math import prod

from proofbook.evidence.definitions.bindings import columns_of
from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.flow import Guard
from proofbook.evidence.definitions.languages import GO
from proofbook.evidence.definitions.outline import Unit
from proofbook.evidence.definitions.syntax import Syntax, arguments, dotted

_LISTS_ROWS = r"(?:^|\.)(?:(?:List|Set|Stream)\.of|asList|vec|(?:list|array|set|map)Of)$"
_KEEPS_ROWS = r"(?:^|\.)(?:enumerate|zip|sorted|reversed|items|entries|keys|values|iter|into_iter)$"
_MOST_WRAPPERS = 4


@dataclass(frozen=True, eq=False)
class Row:
    holder: Syntax  # the loop or mark that runs it
    values: dict[tuple[Syntax, str], Syntax]  # by the statement and slot of a binding


class Rows:
    def __init__(self, file: Checks) -> None:
        self._file = file
        self._known: dict[tuple[Syntax, ...], list[Row]] = {}

    def round(self, check: Syntax) -> list[Row]:
        """Those that a statement is run for."""
        file = self._file
        loops = [guard for guard in file.flow.guards(check) if guard.label == "rows"]
        tests = list(filter(None, map(file.outline.unit_at.get, check.ancestors())))[:1]
        if (key := (*(loop.holder for loop in loops), *(test.syntax for test in tests))) not in self._known:
            looped = (row for loop in loops for row in self._of_loop(loop))
            self._known[key] = [*looped, *(row for test in tests for row in self._of_test(test))]
        return self._known[key]

    def size(self, table: Syntax) -> int | None:
        """How many rows a loop over it has. None unless they are written out."""
        for _ in range(_MOST_WRAPPERS):
            table = literal(self._file.bindings.sole_value(table) or table)
            if table.kind == "call" and re.search(_LISTS_ROWS, dotted(table)):
                given = arguments(table)
                return len(given) if all(map(_is_one_value, given)) else None
            if table.kind == "call" and re.search(_KEEPS_ROWS, dotted(table)):
                table = next(iter(arguments(table) or table.parts[0].parts), table)
            elif table.kind in ("reference_expression", "array_creation_expression") and table.parts:
                table = table.parts[-1]
        is_whole = table.kind in ("list", "tuple") and not any(re.search("spread|splat", p.kind) for p in table.parts)
        return len(table.parts) if is_whole else None

    def fewest_cases(self, test: Unit) -> int:
        """How many pytest makes of it at the least, going by the tables that are written out."""
        marks = (mark for mark in self._file.tables(test) if dotted(mark).endswith("mark.parametrize"))
        tables = (table for mark in marks for table in arguments(mark.parts[0])[1:2])
        sizes = (len(rows) for rows in map(self._listed, tables) if rows and not _is_in_set(rows[0]))
        return prod(sizes)

    def _of_loop(self, guard: Guard) -> Iterator[Row]:
        loop = guard.holder
        if loop.kind == "call":
            # Nothing waits for an async callback, and `map` or `each_slice` need not hand it each row.
            binder, slot = next(iter(arguments(loop)), loop), "0"
            gives_rows = dotted(loop).endswith(".forEach") and not binder.source.startswith("async")
        else:
            binder, slot = loop, ".1" if loop.language is GO else ""
            gives_rows = all(each.text != "in" for each in loop.children if each.field == "operator")
        for table in guard.parts[:1] if gives_rows else ():
            yield from (self._row(loop, binder, {slot: row}) for row in self._listed(table))

    def _of_test(self, test: Unit) -> Iterator[Row]:
        for giver in self._file.tables(test):
            if columns := columns_of(giver):
                yield from self._parametrized(giver, test.syntax, columns)
            elif giver.kind == "call" and giver.parent and dotted(giver).endswith(".each"):
                for cells in self._given_by_each(giver):
                    yield self._row(giver, arguments(giver.parent)[-1], cells)

    def _parametrized(self, mark: Syntax, test: Syntax, columns: Sequence[str]) -> Iterator[Row]:
        names, *rest = _plain_arguments(mark.parts[0]) or [mark]
        for row in self._listed(rest[0]) if len(rest) == 1 else ():
            if row.kind == "call" and dotted(row).endswith("param"):
                cells = _plain_arguments(row)
            else:
                cells = [row] if names.kind == "string" and not columns[1:] else self._listed(row)
            if len(cells) == len(columns):
                yield self._row(mark, test, dict(zip(columns, cells, strict=True)))

    def _given_by_each(self, call: Syntax) -> Iterator[dict[str, Syntax]]:
        if template := call.child("template"):
            keys, cells = re.findall(r"\w+", template.text.partition("\0")[0]), template.parts
            for start in range(0, len(cells), len(keys)) if keys else ():
                yield {f"0.{key}": cell for key, cell in zip(keys, cells[start : start + len(keys)], strict=False)}
        rows = [row for table in arguments(call)[:1] for row in self._listed(table)]
        is_spread = all(row.node.type == "array" for row in rows)
        for row in rows:
            yield {str(n): cell for n, cell in enumerate(self._listed(row) if is_spread else [row])}

    def _row(self, holder: Syntax, binder: Syntax, cells: dict[str, Syntax]) -> Row:
        """A cell's own parts have slots too, for a pattern that takes it apart and for `row.want`."""
        found = list(cells.items())
        for slot, cell in found:
            found += [(f"{slot}.{key}", part) for key, part in self._keyed(cell).items()]
        return Row(holder, {(binder, slot): cell for slot, cell in found})

    def _keyed(self, cell: Syntax) -> dict[str, Syntax]:
        cell = literal(cell)
        if fields := self._file.structs.fields(cell):
            return fields
        parts = cell.parts if cell.kind in ("list", "tuple") else []
        if all(part.kind == "pair" and (part.parts[0].kind == "string" or cell.language is GO) for part in parts):
            return {part.parts[0].text: part.parts[-1] for part in parts}
        return {str(n): part for n, part in enumerate(parts)} if all(map(_is_one_value, parts)) else {}

    def _listed(self, table: Syntax) -> list[Syntax]:
        table = literal(self._file.bindings.sole_value(table) or table)
        parts = table.parts if table.kind in ("list", "tuple") else []
        if table.language is GO:
            return [part.parts[-1] if part.kind == "pair" else part for part in parts]
        return parts if all(map(_is_one_value, parts)) else []


def literal(syntax: Syntax) -> Syntax:
    """Less the type that Go writes before it."""
    return syntax.parts[-1] if syntax.kind == "composite_literal" else syntax


def _is_in_set(row: Syntax) -> bool:
    """A set drops the rows that are written twice."""
    return row.parent is not None and row.parent.node.type == "set"


def _is_one_value(part: Syntax) -> bool:
    return re.search("spread|splat|pair", part.kind) is None


def _plain_arguments(call: Syntax) -> list[Syntax]:
    """Less labels. None at all if another option, such as `marks` or `indirect`, changes what they mean."""
    given = [each for each in arguments(call) if each.kind != "pair" or each.parts[0].text not in ("id", "ids")]
    return given if all(map(_is_one_value, given)) else []
