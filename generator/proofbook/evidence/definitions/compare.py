"""Whether a new form of a test still checks all that its old form did."""

import re
from collections.abc import Callable, Iterator, Sequence
from copy import copy
from functools import cached_property
from posixpath import dirname
from typing import TypeVar

from proofbook.evidence.definitions.bindings import Binding, columns_of, is_given, is_variable, root_name, sides
from proofbook.evidence.definitions.checks import Checks
from proofbook.evidence.definitions.flow import Guard
from proofbook.evidence.definitions.languages import GO, PYTHON
from proofbook.evidence.definitions.renames import Version
from proofbook.evidence.definitions.rows import Row, Rows, literal
from proofbook.evidence.definitions.statements import compared_children, only_fails
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, arguments, digest, dotted
from proofbook.evidence.definitions.tightening import tightened

_Item = TypeVar("_Item")
_Other = TypeVar("_Other")
_Tops = tuple[Syntax | None, Syntax | None]  # the functions that the old and the new checks are in
_LABELS = r"(?i)(?:test_?|case_?)?(?:name|desc|description|title|label|id|ids|comment|msg)"
_MAKES_LIST = r"(?:^|\.)(?:of|asList|vec|\w+Of)$"
_EQUALS = r"(?i)assert[._]?(?:are|deep|strict)*(?:equals?|eq)$"
_LITERALS = ("list", "tuple", "composite_literal")


class Comparison:
    """Of one file as it was with one as it is. A name stands for the value that its file gives it."""

    def __init__(self, old: Checks, new: Checks, before: Version, after: Version) -> None:
        self._old, self._new, self._before, self._after = old, new, before, after
        self._known: dict[tuple[Syntax, Syntax], bool] = {}
        self._rows = Rows(new)
        # For one call of a helper or one row of a table: the value of each new parameter, and what runs the row.
        self._passed: dict[tuple[Syntax, str], Syntax] = {}
        self._table: Syntax | None = None

    @cached_property
    def doubled(self) -> set[str]:
        """Names of the code under test that the file now imports from test code, or that now mean a namesake."""
        was, now = self._old.bindings.imported, self._new.bindings.imported
        doubles = {name for name in self._after.doubles(now - was) & was if not self._before.helper(name)}
        old, new = self._packages
        turned = {name for name in old.keys() & now if old[name] != new.get(name)}
        return doubles | turned | set(filter(self._means_namesake, was & now))

    @cached_property
    def _packages(self) -> tuple[dict[str, str], dict[str, str]]:
        return self._before.go.imported_by(self._old.outline), self._after.go.imported_by(self._new.outline)

    def _means_namesake(self, name: str) -> bool:
        """Whether another module defines it, and the one that it came from has not given it up."""
        was, now = self._old.bindings.modules.get(name), self._new.bindings.modules.get(name)
        if not (was and now) or was == now:
            return False
        known = self._before.origins(was, name)
        if not any(self._after.module_defines(m, name) for m in self._after.origins(now, name) if m not in known):
            return False
        return self._before.module_defines(was, name) is None or bool(self._after.module_defines(was, name))

    def lost(self, old: Sequence[Syntax], new: Sequence[Syntax], tops: _Tops = (None, None)) -> Iterator[Syntax]:
        """The old checks that no new one makes."""
        taken: set[Syntax | tuple[Syntax, str]] = set()

        def makes(a: Syntax, b: Syntax) -> bool:
            if b in taken or not self._makes(a, b, tops):
                return False
            taken.add(b)
            return True

        def makes_for_row(a: Syntax, row: Row, b: Syntax) -> bool:
            """One new check may stand for several old ones, but not for one that was made twice."""
            inner = self._given(row.values, row.holder)
            if not (inner._makes(a, b, tops) or inner._makes_in_helper(a, b, tops)):
                return False
            is_free = taken.isdisjoint((b, use := (b, digest([a]))))
            taken.add(use)
            return is_free

        missing = [a for a in _unmatched(old, new, makes) if not any(self._makes_in_helper(a, b, tops) for b in new)]
        rows = [(row, b) for b in new for row in self._rows.round(b)] if missing and not self._passed else []
        return _unmatched(missing, rows, lambda a, each: makes_for_row(a, *each))

    def _given(self, values: dict[tuple[Syntax, str], Syntax], table: Syntax | None) -> "Comparison":
        inner = copy(self)
        inner._known, inner._passed, inner._table = {}, self._passed | values, table
        return inner

    def _makes(self, a: Syntax, b: Syntax, tops: _Tops) -> bool:
        return self.same(a, b) and self._runs_as_often(a, [(b, tops[1])], tops[0])

    def _makes_in_helper(self, a: Syntax, call: Syntax, tops: _Tops) -> bool:
        """An assertion may have been moved into a function that the test now calls."""
        helper = self._new.bindings.sole_value(call.parts[0]) if call.kind == "call" else None
        if not helper or helper.kind not in FUNCTIONS:
            return False
        first = int(call.language is PYTHON and "." in call.parts[0].text)
        inner = self._given({(helper, str(n)): given for n, given in enumerate(arguments(call), first)}, self._table)
        return any(
            inner.same(a, b) and inner._runs_as_often(a, [(b, helper), (call, tops[1])], tops[0])
            for b in self._new.assertions(helper)
        )

    def lost_tables(self, old: Sequence[Syntax], new: Sequence[Syntax]) -> Iterator[Syntax]:
        return _unmatched(old, new, self._has_cases)

    def added_skips(self, old: Sequence[Syntax], new: Sequence[Syntax]) -> Iterator[Syntax]:
        return _unmatched(new, old, lambda b, a: self._same_exit(a, b))

    def same(self, a: Syntax, b: Syntax) -> bool:
        if (a, b) not in self._known:
            self._known[a, b] = True  # a helper may call itself
            self._known[a, b] = self._same(a, b)
        return self._known[a, b]

    def _slot_of(self, use: Syntax) -> tuple[Syntax, str] | None:
        """Which parameter a new name stands for, or which part of one, as `row.want` and `row["want"]` do."""
        if len(use.parts) == 2 and (use.kind == "member" or ("subscript" in use.kind and use.parts[1].kind != "name")):
            whole = self._slot_of(use.parts[0])
            return whole and (whole[0], f"{whole[1]}.{use.parts[1].text}")
        bound = self._new.bindings.of(use)
        if (value := self._new.bindings.sole_value(use)) and value.end <= use.start:
            return self._slot_of(value)
        return (bound[0].statement, bound[0].slot) if len(bound) == 1 else None

    def _same(self, a: Syntax, b: Syntax) -> bool:
        if self._passed and (slot := self._slot_of(b)) and slot in self._passed:
            return self.same(a, self._passed[slot])
        if b.kind == "await" != a.kind and b.parts:
            return self.same(a, b.parts[0])
        if only_fails(a) and only_fails(b):
            return True
        if kept := tightened(a, b):
            return self._all_same(*kept)
        if a.language is GO and (is_same := self._same_in_package(a, b)) is not None:
            return is_same
        was, now = _imported_name(a, self._old), _imported_name(b, self._new)
        if was and now:
            return now not in self.doubled and self._same_name(was, now)
        if is_variable(a) and is_variable(b) and self._same_variable(a, b):
            return True
        if value := self._old.bindings.sole_value(a):
            return not value.holds(a) and self.same(value, b)
        if value := self._new.bindings.sole_value(b):
            return not value.holds(b) and self.same(a, value)
        if a.kind in FUNCTIONS and b.kind in FUNCTIONS:
            return not any(self.lost(self._old.of_helper(a), self._new.of_helper(b), (a, b)))
        if a.kind != b.kind or is_variable(a) or is_variable(b):
            return False
        if a.kind == "name":
            return self._same_name(a.text, b.text)
        if (fields := self._old.structs.fields(a)) and fields.keys() == self._new.structs.fields(b).keys():
            return self._has_fields(a, b)
        if a.kind == "class":
            return not any(_unmatched(_members(a), _members(b), self.same))
        if a.kind in ("assign", "declare") and a.parts and b.parts and sides(a)[0].kind == sides(b)[0].kind == "name":
            return (
                self._all_same(a.children[1:], b.children[1:])
                if not a.at("alias")
                else self.same(a.parts[0], b.parts[0])
            )
        was_parts, now_parts = compared_children(a), compared_children(b)
        if a.kind == "block" and a.parent and a.parent.kind == "with" and now_parts:
            was_parts = was_parts[-len(now_parts) :]  # set-up may be moved out of `with raises(…)`
        if self._is_row_lookup(a) and len(was_parts) == len(now_parts) == 2:
            return self.same(was_parts[1], now_parts[1]) and self.has_rows(was_parts[0], now_parts[0])
        is_same = self._all_same(was_parts, now_parts) or (
            _is_symmetric(a) and self._all_same(was_parts, now_parts[::-1])
        )
        return a.text == b.text and is_same

    def _same_in_package(self, a: Syntax, b: Syntax) -> bool | None:
        """`Total` and `tax.Total` are one if they are of one folder, or it moved. None if folders do not tell."""
        was, now = _go_name(a, self._old, self._packages[0]), _go_name(b, self._new, self._packages[1])
        if not (was and now) or was[0] is None:
            return None
        if b.kind == "name" and now[0] is None:
            # A package of tests may declare a namesake of the code under test.
            return False if self._after.helper(b.text) and not self._before.helper(was[1]) else None
        if a.kind == b.kind == "name":
            return None
        has_moved = self._before.package_defines(was[0], was[1]) and not self._after.package_defines(was[0], was[1])
        return self._same_name(was[1], now[1]) and (was[0] == now[0] or has_moved)

    def _has_fields(self, a: Syntax, b: Syntax) -> bool:
        was, now = self._old.structs.fields(a), self._new.structs.fields(b)
        return all(self.same(value, now[name]) for name, value in was.items())

    def _is_row_lookup(self, syntax: Syntax) -> bool:
        """Whether it is `cases[key]`, in a loop over `cases`."""
        if not re.search("subscript|index", syntax.kind) or len(syntax.parts) != 2:
            return False
        table, key = syntax.parts
        loops = [each.value for each in self._old.bindings.of(key) if each.kind == "row" and each.value]
        return any(each.text == table.text for loop in loops for each in loop.walk() if each.kind == "name")

    def _all_same(self, old: Sequence[Syntax], new: Sequence[Syntax]) -> bool:
        return len(old) == len(new) and all(map(self.same, old, new))

    def _same_name(self, was: str, now: str) -> bool:
        """Another name is the same thing if its definition was renamed, or an import gives it that name."""
        was, now = was.rpartition(".")[2], now.rpartition(".")[2]
        if was == now or (was, now) in self._new.bindings.aliases or (now, was) in self._old.bindings.aliases:
            return True
        before, after = self._before, self._after
        return before.defines(was) and after.defines(now) and not (after.defines(was) or before.defines(now))

    def _same_variable(self, a: Syntax, b: Syntax) -> bool:
        old, new = self._old.bindings.of(a), self._new.bindings.of(b)
        if is_given(old) == is_given(new):
            is_same = is_given(old) or self._same_name(a.text, b.text)
            return is_same and self._same_bindings(old, new, a, b)
        # A helper may have moved to or from another file.
        if is_given(old) and (moved := self._after.helper(b.text)):
            return Comparison(self._old, moved[0], self._before, self._after)._same_bindings(old, moved[1], a, b)
        if is_given(new) and (moved := self._before.helper(a.text)):
            return Comparison(moved[0], self._new, self._before, self._after)._same_bindings(moved[1], new, a, b)
        return False

    def _same_bindings(self, old: list[Binding], new: list[Binding], a: Syntax, b: Syntax) -> bool:
        """Set-up may be added, but for what overwrites the value that is checked."""
        was, now = ([each for each in side if each.kind != "change"] for side in (old, new))
        if len(was) != len(now) or not all(self._same_binding(x, y, a, b) for x, y in zip(was, now, strict=True)):
            return False
        is_data = any(each.value and each.value.kind in _LITERALS for each in now)
        was, now = ([each for each in side if each.kind == "change"] for side in (old, new))
        was = [each for each in was if not self._is_still_called(each.statement, b)] if len(was) > len(now) else was
        overwriting = [each for each in now if _overwrites(each.statement, b, is_data)]
        return not any(_unmatched(was, now, lambda x, y: self._same_binding(x, y, a, b))) and not any(
            _unmatched(overwriting, was, lambda y, x: self._same_binding(x, y, a, b))
        )

    def _is_still_called(self, call: Syntax, use: Syntax) -> bool:
        """`cart.add(1)` may have become `assertNoError(cart.add(1))`, or `_ = cart.add(1)`."""
        function = next((each for each in use.ancestors() if each.kind in FUNCTIONS), use)
        earlier = (each for each in function.walk() if each.kind == "call" and each.end <= use.start)
        return any(not each.is_statement and dotted(each) == dotted(call) and self.same(call, each) for each in earlier)

    def _same_binding(self, old: Binding, new: Binding, a: Syntax, b: Syntax) -> bool:
        if old.columns and new.columns:
            return (old.slot, new.slot) in _paired(old.columns, new.columns)
        if (old.kind, old.slot) != (new.kind, new.slot):
            return False
        if not (old.value and new.value):
            return old.value is new.value or (old.kind == "parameter" and not old.value)
        if old.kind == "row":
            return self.has_rows(old.value, new.value)
        was = [each for each in self._old.flow.guards(old.statement) if not each.holder.holds(a)]
        now = [each for each in self._new.flow.guards(new.statement) if not each.holder.holds(b)]
        is_set_up = old.value.kind == "call" and old.kind == "change"
        is_set_up = is_set_up or (_is_input(a) and not self._old.in_assertion(a))
        return (self._extends if is_set_up else self.same)(old.value, new.value) and self._within(was, now)

    def _extends(self, a: Syntax, b: Syntax) -> bool:
        """Set-up may gain options, and a builder further calls."""
        if self.same(a, b):
            return True
        if (
            b.kind == "call"
            and b.parts[0].kind == "member"
            and a.kind == "call"
            and self._extends(a, b.parts[0].parts[0])
        ):
            return True
        if a.kind != b.kind or a.text != b.text or a.kind in ("name", *FUNCTIONS):
            return False
        was, now = a.children, b.children
        if a.kind in ("list", "arguments"):
            keys = {each.parts[0].text for each in was if each.kind == "pair"}
            now = [each for each in now if each.kind != "pair" or each.parts[0].text in keys]
        return len(was) == len(now) and all(map(self._extends, was, now))

    def _runs_as_often(self, a: Syntax, way: list[tuple[Syntax, Syntax | None]], old_top: Syntax | None) -> bool:
        """`way` has the new check and any call that leads to it, each with the function that it is in."""
        was, now = self._old.flow.guards(a, old_top), [guard for step in way for guard in self._new.flow.guards(*step)]
        exits = [each for step in way for each in self._new.flow.exits_before(*step)]
        breaks = [each for check, _ in way for each in self._new.flow.exits_after(check)]
        loops = [each for each in was if each.label == "rows"]
        return (
            self._within(was, [each for each in now if (each.label, each.holder) != ("rows", self._table)])
            and not any(_unmatched(loops, now, self._same_guard))
            and not any(self.added_skips(self._old.flow.exits_before(a, old_top), exits))
            and not (breaks and any(self.added_skips(self._old.flow.exits_after(a), breaks)))
        )

    def _within(self, old: list[Guard], new: list[Guard]) -> bool:
        return not any(_unmatched(new, old, lambda b, a: self._same_guard(a, b)))

    def _same_guard(self, a: Guard, b: Guard) -> bool:
        same = self.has_rows if a.label == "rows" else self.same
        return a.label == b.label and len(a.parts) == len(b.parts) and all(map(same, a.parts, b.parts))

    def _same_exit(self, a: Syntax, b: Syntax) -> bool:
        was, now = self._old.flow.guards(a), self._new.flow.guards(b)
        is_alike = a.node.type == b.node.type if a.kind == "exit" else self.same(a, b)
        return is_alike and not any(_unmatched(was, now, self._same_guard))

    def _has_cases(self, a: Syntax, b: Syntax) -> bool:
        if a.language is PYTHON:
            was, now = (_python_rows(mark) for mark in (a, b))
            return bool(was and now) and self._has_columns(was[0], now[0], columns_of(a), columns_of(b))
        was, now = a.parts[1:], b.parts[1:]
        is_table = a.kind == "call" or dotted(a).endswith(("Source", "MemberData", "DynamicData"))
        if not (is_table and was and now):
            return self._all_same(was, now)
        return self.has_rows(was[-1], now[-1]) and self._has_provided_rows(a, b)

    def _has_columns(self, a: Syntax, b: Syntax, old: tuple[str, ...], new: tuple[str, ...]) -> bool:
        """A table may gain columns, or have them in another order."""
        places = [new.index(name) for _, name in _paired(old, new)]
        if places == list(range(len(new))) and len(old) == len(new):
            return self.has_rows(a, b)
        a, b = self._old.bindings.sole_value(a) or a, self._new.bindings.sole_value(b) or b

        def same(was: Syntax, now: Syntax) -> bool:
            cells = _cells(now)
            kept = [cells[place] for place in places] if len(cells) == len(new) else []
            return self._all_same(_cells(was) if old[1:] else [was], kept)

        return _is_table(a) and _is_table(b) and not any(_unmatched(a.parts, b.parts, same))

    def _has_provided_rows(self, a: Syntax, b: Syntax) -> bool:
        """`@MethodSource("sums")` names a function that gives the rows."""
        was, now = self._old.provider(a), self._new.provider(b)
        return len(was) == len(now) and all(map(self.has_rows, was, now))

    def has_rows(self, a: Syntax, b: Syntax) -> bool:
        """Whether a table still has each of its rows. It may have gained some."""
        a, b = self._old.bindings.sole_value(a) or a, self._new.bindings.sole_value(b) or b
        if a.kind in FUNCTIONS and b.kind in FUNCTIONS:
            return not any(_unmatched(self._old.of_helper(a), self._new.of_helper(b), self.has_rows))
        if _is_table(a) and _is_table(b):
            twins = {row.source: row for row in b.parts}
            rest = [row for row in a.parts if not (row.source in twins and self.same(row, twins[row.source]))]
            return not any(_unmatched(rest, b.parts, self._same_row))
        if a.kind == b.kind == "template" or (a.kind == b.kind == "string" and "\n" in a.text):
            return _lines(a) <= _lines(b)
        was, now = ([child for child in side.children if child.field != "type"] for side in (a, b))
        if a.kind != b.kind or not was or len(was) != len(now):
            return self.same(a, b)
        return self.same(a, b) or all(map(self.has_rows, was, now))

    def _same_row(self, a: Syntax, b: Syntax) -> bool:
        """A row may get another label, and a table another column."""
        if self.same(a, b):
            return True
        if a.kind == b.kind and re.search("spread|splat", a.kind):
            return self.has_rows(a, b)
        if a.kind == b.kind == "pair" and a.parts[-1].kind == "list":
            return self._same_row(a.parts[-1], b.parts[-1])
        fields = self._old.structs.fields(literal(a)).keys()
        if fields and fields <= self._new.structs.fields(literal(b)).keys() and not (_is_keyed(a) and _is_keyed(b)):
            return self._has_fields(literal(a), literal(b))
        was, now = _cells(a), _cells(b)
        keyed = [cell for cell in was if cell.kind == "pair"]
        known = self._old.keys
        if b.kind != "call":
            now = [cell for cell in now if cell.kind != "pair" or cell.parts[0].text in known]
        if keyed and len(keyed) == len(was):
            return len(was) == len(now) and not any(_unmatched(was, now, self.same))
        return bool(was) and self._all_same(was, now)


def _unmatched(old: Sequence[_Item], new: Sequence[_Other], same: Callable[[_Item, _Other], bool]) -> Iterator[_Item]:
    """Each search starts after the last match, so lists in the same order take one pass."""
    start = 0
    for item in old:
        places = ((start + n) % len(new) for n in range(len(new)))
        found = next((place for place in places if same(item, new[place])), None)
        if found is None:
            yield item
        else:
            start = found + 1


def _imported_name(syntax: Syntax, file: Checks) -> str:
    """`total`, be it spelt so or as `shop.tax.total`, if it comes from another file."""
    owner = syntax
    while owner.kind == "member" and owner.parts:
        owner = owner.parts[0]
    if not is_variable(owner) or owner.text not in file.bindings.imported or file.bindings.of(owner):
        return ""
    *modules, name = dotted(syntax).split(".")
    return name if all(module in file.bindings.imported for module in modules) else ""


def _go_name(syntax: Syntax, file: Checks, packages: dict[str, str]) -> tuple[str | None, str] | None:
    """Of a name from another file: its package's folder, if that is known, and the name less the package."""
    first = syntax.parts[0] if syntax.kind == "member" else syntax
    if not is_variable(first) or file.bindings.of(first):
        return None
    if first is syntax:
        return None if file.outline.package.endswith("_test") else dirname(file.outline.path), syntax.text
    is_package = first.text in packages or first.text in file.bindings.imported
    return (packages.get(first.text), syntax.parts[-1].text) if is_package else None


def _is_input(use: Syntax) -> bool:
    """Whether a value is handed to a call, or has a method called on it."""
    outer = use.parent
    return outer is not None and (
        outer.kind == "arguments"
        or (outer.kind == "member" and outer.parent is not None and outer.parent.kind == "call")
    )


def _is_symmetric(syntax: Syntax) -> bool:
    if syntax.kind == "arguments" and syntax.parent:
        return len(syntax.parts) == 2 and re.search(_EQUALS, dotted(syntax.parent)) is not None
    return len(syntax.children) == 3 and syntax.children[1].text in ("==", "!=", "===", "!==")


def _members(definition: Syntax) -> list[Syntax]:
    parts = (part for part in definition.parts if part.field != "name")
    return [member for part in parts for member in (part.parts if part.kind == "block" else [part])]


def _overwrites(change: Syntax, use: Syntax, is_data: bool) -> bool:
    """Whether a statement sets the very part of a value that is read, or alters written-out data."""
    if change.kind == "call":
        return is_data and use.parent is not None and use.parent.kind != "member"
    target = sides(change)[0] if change.kind == "assign" else change.parts[0]
    read = use
    while read.parent and root_name(read.parent) is use and re.search("member|subscript|index", read.parent.kind):
        read = read.parent
    if is_data and read is use:
        return True
    return digest([target]) in {digest([each]) for each in read.walk() if root_name(each) is use}


def _paired(old: tuple[str, ...], new: tuple[str, ...]) -> list[tuple[str, str]]:
    """Columns are the same by name, or by position if one was renamed."""
    return [(name, name) for name in old] if set(old) <= set(new) else list(zip(old, new, strict=False))


def _python_rows(mark: Syntax) -> list[Syntax]:
    given = arguments(mark.parts[0])[dotted(mark).endswith("parametrize") :]
    return [each.parts[-1] if each.kind == "pair" else each for each in given[:1]]


def _is_table(syntax: Syntax) -> bool:
    if syntax.kind == "arguments" and syntax.parent:
        return re.search(_MAKES_LIST, dotted(syntax.parent)) is not None
    return syntax.kind in ("list", "tuple")


def _is_keyed(row: Syntax) -> bool:
    return literal(row).child("pair") is not None


def _lines(table: Syntax) -> set[str]:
    return {"".join(line.split()) for line in table.source.strip("`\"'").splitlines()}


def _cells(row: Syntax) -> list[Syntax]:
    row = literal(row)
    if row.kind == "call" and dotted(row).endswith("param"):
        cells = arguments(row)
    else:
        cells = row.parts if row.kind in ("list", "tuple") else [row]
    return [cell for cell in cells if not (cell.kind == "pair" and re.fullmatch(_LABELS, cell.parts[0].text))]
