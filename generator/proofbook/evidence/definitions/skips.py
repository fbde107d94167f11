"""What keeps a test from running, or lets it fail unnoticed."""

import re
from functools import cached_property

from proofbook.evidence.definitions.bindings import Bindings
from proofbook.evidence.definitions.languages import GO, PYTHON
from proofbook.evidence.definitions.outline import Unit
from proofbook.evidence.definitions.statements import is_skip, skips_its_scope
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, arguments, dotted, marks, name_of

_SKIP_ARGUMENT = r"\b(?:Skip\s*=|Ignore\s*=|enabled\s*=\s*false)"
_FOCUS = r"\.only\b|^f(?:it|describe|context)\b"


class Skips:
    def __init__(self, bindings: Bindings) -> None:
        self.outline, self.bindings = bindings.outline, bindings
        self._skips: dict[Syntax, list[Syntax]] = {}

    def of_test(self, test: Unit) -> list[Syntax]:
        found = [*self.of_file(), *self.focused_elsewhere(test)]
        for unit in test.chain:
            found += self._skip_marks(unit.syntax)
            found += self._skips_in(unit.body) if unit.body else []
            found += self._replacements(unit)
        return found

    def of_file(self) -> list[Syntax]:
        return self._skips_in(self.outline.root)

    def focused_elsewhere(self, test: Unit) -> list[Syntax]:
        """`it.only` skips the rest of its file."""
        is_focused = any(unit in test.chain or test in unit.chain for unit in self._focused)
        return [] if is_focused else [unit.syntax.parts[0] for unit in self._focused[:1]]

    @cached_property
    def helpers(self) -> set[str]:
        """The names of the file's functions that are no tests, and may skip the test that uses them."""
        outline = self.outline
        functions = (each for each in outline.root.walk() if each.kind == "function" and each not in outline.unit_at)
        return {name_of(each) for each in functions if any(map(skips_its_scope, each.walk()))} - {""}

    @cached_property
    def _focused(self) -> list[Unit]:
        called = (unit for unit in self.outline.units if unit.syntax.kind == "call")
        return [unit for unit in called if re.search(_FOCUS, dotted(unit.syntax))]

    def _skip_marks(self, syntax: Syntax) -> list[Syntax]:
        if syntax.kind == "call":
            options = [
                part for each in arguments(syntax)[1:] for part in (each.parts if each.kind == "list" else [each])
            ]
            called = self.bindings.sole_value(syntax.parts[0]) or syntax.parts[0]
            choices = called.parts if called.kind == "ternary_expression" else [called]
            callee = [syntax.parts[0]] if any(map(is_skip, choices)) else []
            return [*callee, *filter(_is_skip_option, options)]
        found = []
        for mark in marks(syntax):
            meant = self.bindings.sole_value(mark.parts[0]) if mark.parts else None
            if is_skip(meant or mark) or re.search(_SKIP_ARGUMENT, mark.source) or (meant and _swallows(meant)):
                found.append(mark)
        return found

    def _skips_in(self, holder: Syntax) -> list[Syntax]:
        """Skip calls and marks among its own statements, and in the functions that set it up."""
        if holder not in self._skips:

            def enter(each: Syntax) -> bool:
                if each.kind in FUNCTIONS:
                    return self.bindings.sets_up(each)
                return each.kind not in ("class", "mark") and each not in self.outline.unit_at

            found = [each for each in holder.walk(enter) if each not in self.outline.unit_at and skips_its_scope(each)]
            if holder.kind == "file" and holder.language is GO:
                comments = (each for each in holder.node.children if (each.text or b"").startswith(b"//go:build"))
                found += [Syntax("mark", each, GO, holder) for each in comments]
                found = [each.adopt([], each.source) if each.kind == "mark" else each for each in found]
            self._skips[holder] = found
        return self._skips[holder]

    def _replacements(self, unit: Unit) -> list[Syntax]:
        """Python statements that give a test's name to something else, or take it from the runner."""
        if self.outline.language is not PYTHON:
            return []
        scope = unit.outer.syntax if unit.outer else self.outline.root
        later = (each.statement for each in self.bindings.in_scope(scope).get(name_of(unit.syntax), ()))
        return [each for each in later if each.start > unit.syntax.start and each.kind not in ("function", "class")]


def _is_skip_option(option: Syntax) -> bool:
    key, *value = option.parts if option.kind == "pair" else [option]
    is_on = all(each.text not in ("false", "nil") and each.source != "false" for each in value)
    return (
        key.kind in ("string", "symbol")
        and bool(value or key.kind == "symbol")
        and is_on
        and (re.search(option.language.skips, key.text) is not None)
    )


def _swallows(decorator: Syntax) -> bool:
    return decorator.kind == "function" and any(each.kind == "catch" for each in decorator.walk())
