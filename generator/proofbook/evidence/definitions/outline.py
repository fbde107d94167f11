"""The tests of one file, and the classes, modules and blocks that group them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise

from proofbook.evidence.definitions.languages import GO, RUBY, RUST, Language
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, arguments, digest, dotted, marks, name_of, parse

ANY = "\0"  # in a title, what the runner fills in
_PLACEHOLDER = r"%[psdifjoO#$]|\$[\w#]+(?:\.\w+)*|\{\w+\}"
_DISPLAY = ("DisplayName", "TestName")


@dataclass(frozen=True, eq=False)
class Unit:
    """A test or a group."""

    syntax: Syntax  # the function, class or call
    body: Syntax | None  # what holds its statements; a `todo` has none
    name: str
    outer: "Unit | None"
    is_test: bool

    @cached_property
    def chain(self) -> tuple["Unit", ...]:
        """Its groups from the outermost, then itself."""
        return (*self.outer.chain, self) if self.outer else (self,)

    @cached_property
    def names(self) -> tuple[str, ...]:
        return tuple(unit.name for unit in self.chain)

    @cached_property
    def display_name(self) -> str:
        for mark in marks(self.syntax):
            words = [mark.parts[0], *(part for given in arguments(mark) for part in given.parts or [given])]
            for label, value in pairwise(words):
                if label.text in _DISPLAY and value.kind == "string":
                    return re.sub(_PLACEHOLDER, ANY, value.text)
        return self.name

    @cached_property
    def shape(self) -> str:
        if self.syntax.kind == "call":
            given = arguments(self.syntax)
            rest = [child for child in self.syntax.children if child.kind != "arguments"]
            return digest([*rest, *(given if given and given[0] is self.body else given[1:])])
        titles = [mark for mark in marks(self.syntax) if dotted(mark) in _DISPLAY]
        return digest(child for child in self.syntax.children if child.field != "name" and child not in titles)


class Outline:
    def __init__(self, path: str, source: bytes, language: Language) -> None:
        self.path, self.language = path, language
        self.root = parse(source, language)
        self.package = ""
        self.units = list(self._units_in(self.root, None))
        self.written = self.units  # with those that a later one of the same name replaces
        if language.last_wins:
            self.units = _without_replaced(self.units)
        self.tests = [unit for unit in self.units if unit.is_test]

    @property
    def is_whole(self) -> bool:
        return not self.root.node.has_error

    @cached_property
    def unit_at(self) -> dict[Syntax, Unit]:
        """Each unit, by its syntax and by its body."""
        return {syntax: unit for unit in self.units for syntax in (unit.syntax, unit.body) if syntax}

    @cached_property
    def classes(self) -> dict[str, Unit]:
        return {unit.name: unit for unit in self.units if unit.syntax.kind == "class"}

    @cached_property
    def inherited(self) -> frozenset[str]:
        return frozenset(name for group in self.classes.values() for name in base_names(group))

    def bases(self, group: Unit) -> list[Unit]:
        """The classes of this file that it inherits from, nearest first."""
        found = [group]
        for unit in found:
            named = (self.classes.get(name) for name in base_names(unit))
            found += [base for base in named if base and base not in found]
        return found[1:]

    def _units_in(self, holder: Syntax, outer: Unit | None) -> Iterator[Unit]:
        stack = [(child, outer) for child in reversed(holder.children)]
        while stack:
            syntax, outer = stack.pop()
            if syntax.kind == "package" and (name := syntax.child("name", "member")):
                inside = any(each.kind == "package" for each in syntax.ancestors())
                self.package = f"{self.package}.{dotted(name)}" if inside else dotted(name)
            unit = self._unit(syntax, outer)
            if unit:
                yield unit
            if inner := self._searched(syntax, unit):
                stack += [(child, unit or outer) for child in reversed(inner.children)]

    def _searched(self, syntax: Syntax, unit: Unit | None) -> Syntax | None:
        """Where more tests may stand. A test's body is left unread unless it seems to have subtests."""
        if unit and unit.is_test:
            source = syntax.node.text or b""
            return unit.body if (b".Run(" if self.language is GO else b"t.test(") in source else None
        if unit:
            return unit.body
        defines_by_call = self.language is GO or re.search(self.language.group_call, "describe")
        return syntax if defines_by_call or syntax.kind not in (*FUNCTIONS, "import", "assign", "call") else None

    def _unit(self, syntax: Syntax, outer: Unit | None) -> Unit | None:
        language = self.language
        if syntax.kind == "class":
            return Unit(syntax, syntax.child("block"), name_of(syntax), outer, is_test=False)
        if syntax.kind == "function":
            name, marked = name_of(syntax), [dotted(mark) for mark in marks(syntax)]
            is_test = re.search(language.test_name, name) or any(re.search(language.test_mark, m) for m in marked)
            if is_test and not any(mark.endswith("fixture") for mark in marked):
                return Unit(syntax, syntax, name, outer, is_test=True)
        elif syntax.kind == "call" and language is not RUST:
            return self._called_unit(syntax, outer)
        return None

    def _called_unit(self, call: Syntax, outer: Unit | None) -> Unit | None:
        language, callee = self.language, dotted(call)
        is_test = re.search(language.test_call, callee) is not None
        if not (is_test or re.search(language.group_call, callee)):
            return None
        given = arguments(call)
        body = call.child("lambda") or next((each for each in reversed(given) if each.kind == "lambda"), None)
        titles = [each for each in given[: 1 if is_test or language is not RUBY else 2] if each is not body]
        is_literal = bool(titles) and titles[0].kind == "string"
        is_curried = call.parent is not None and call.parent.kind == "call"
        in_test = outer is not None and outer.is_test
        if is_curried or not (body or (is_literal and (len(given) > 1 or not in_test))):
            return None
        # The rows of a Go table belong to the test that holds it.
        if language is GO and not (is_literal and in_test):
            return None
        name = " ".join(_title(title) for title in titles if title is titles[0] or title.kind == "string") or ANY
        if re.search(language.rows, callee) or ".each." in callee:
            name = re.sub(_PLACEHOLDER, ANY, name).replace("%%", "%")
        return Unit(call, body, name, outer, is_test)


def base_names(group: Unit) -> list[str]:
    if group.syntax.kind != "class":
        return []
    heading = (part for part in group.syntax.parts if part.field != "name" and part.kind not in ("block", "mark"))
    return [each.text for part in heading for each in part.walk() if each.kind == "name"]


def _title(syntax: Syntax) -> str:
    if syntax.kind in ("string", "template", "symbol"):
        return re.sub(r"\\(.)", lambda escape: " " if escape[1] in "nrt" else escape[1], syntax.text)
    if syntax.language is RUBY and syntax.kind in ("name", "member") and syntax.source[0].isupper():
        return syntax.source
    if [child.text for child in syntax.children if child.kind == "token"] == ["+"]:
        return "".join(part.text if part.kind == "string" else ANY for part in syntax.parts)
    return ANY


def _without_replaced(units: list[Unit]) -> list[Unit]:
    """Ruby reopens a class that is written twice. Python keeps the second."""

    def place(unit: Unit) -> object:
        if unit.syntax.kind == "call" or (unit.syntax.language is RUBY and not unit.is_test):
            return unit
        holder = unit.syntax.parent
        is_conditional = holder and holder.parent and holder.parent.kind != "class"
        return (unit.names, holder if is_conditional else None)

    last = {place(unit): unit for unit in units}
    return [unit for unit in units if all(last[place(each)] is each for each in unit.chain)]
