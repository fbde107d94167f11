"""What a test asserts, and what may keep it from asserting."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

from proofbook.evidence.definitions.bindings import Bindings, root_name, sides
from proofbook.evidence.definitions.languages import GO, JAVA, KOTLIN, PYTHON
from proofbook.evidence.definitions.outline import Outline, Unit
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, arguments, dotted, marks, name_of, words

_PLAINLY_ASSERTS = r"(?i)assert|raises|warns|(?:^|\.)expect(?![a-z])"
_FAILS = r"(?:^|\.)(?:[fF]ail(?:Now)?|flunk|panic|unreachable)$|^(?:t|b|tb)\.(?:Error|Fatal)f?$"
_EXPECTS_ERROR = r"should_panic|ExpectedException|\bexpected(?:Exceptions)?\s*="
_SWALLOWS = r"(?i)suppress|raises"
_FOCUS = r"\.only\b|^f(?:it|describe|context)\b"
_MOCKS = r"(?:^|\.)(?:patch|patch\.object|setattr|spyOn|stub|method)(?:\.mock\w+|\.returns)*$"
# How many arguments an assertion compares. Text after them is a message.
_OPERANDS = (
    (1, r"(?i)(?:^|\.)(?:assert|refute|expect|ok|(?:assert|refute)?_?(?:is)?(?:not?)?(?:true|false|nil|none|null))$"),
    (1, r"^(?:assert|require)\.(?:No)?Errorf?$"),
    (2, r"(?i)(?:equals?f?|_eq|_ne|same|assert(?:not)?in|assertis(?:not|instance)?)$"),
)
_MESSAGE_KEYS = ("msg", "reason", "message", "because")
_BODY_FIELDS = ("body", "consequence", "alternative", "initializer")
_PASSIVE = ("block", "file", "await", "assign", "declare", "arguments", "call", "member", "exit", "package", "class")


@dataclass(frozen=True)
class Guard:
    """A condition, loop, handler or callback that decides whether a statement runs, or whether its failure counts."""

    label: str
    holder: Syntax
    parts: tuple[Syntax, ...] = ()


class Checks:
    def __init__(self, outline: Outline) -> None:
        self.outline, self.bindings = outline, Bindings(outline)
        self._assertions: dict[Syntax, list[Syntax]] = {}
        self._exits: dict[Syntax, list[Syntax]] = {}
        self._skips: dict[Syntax, list[Syntax]] = {}

    def of_test(self, test: Unit) -> list[Syntax]:
        """Its assertions. A test with none checks that its calls do not fail."""
        if not test.body:
            return arguments(test.syntax)[1:]
        expected = [mark for mark in marks(test.syntax) if re.search(_EXPECTS_ERROR, mark.source)]
        return [*expected, *(self.assertions(test.body) or self.calls(test.body))]

    def of_helper(self, function: Syntax) -> list[Syntax]:
        """Its decorators, what it asserts and what it gives back; or, if it does neither, its calls."""
        own = list(function.walk(lambda each: each.kind not in FUNCTIONS))[1:]
        results = [each for each in own if (each.kind == "exit" and each.parts) or each.kind in ("yield", "throw")]
        body = function.child("block") or function
        last = [each for each in body.parts[-1:] if each.is_statement and not each.child("block")]
        gives = any(each.kind != "throw" and each.parts for each in results)
        found = self.assertions(function) or ([] if gives else [*self.calls(function), *last])
        decorators = marks(function) if function.language is PYTHON else []
        return list(dict.fromkeys([*decorators, *found, *results]))

    def assertions(self, function: Syntax) -> list[Syntax]:
        if function not in self._assertions:
            self._assertions[function] = []  # a helper may call itself
            found: list[Syntax] = []
            for syntax in function.walk(lambda each: each.kind != "mark" and not (found and found[-1] is each)):
                if syntax is not function and self._is_assertion(syntax, function):
                    found.append(syntax)
            self._assertions[function] = found
        return self._assertions[function]

    def calls(self, function: Syntax) -> list[Syntax]:
        """The calls that stand as statements, else those whose results are kept."""
        found = function.walk(lambda each: each.kind not in ("call", "mark", *FUNCTIONS) or self._is_unit(each))
        made = [each for each in found if each.kind == "call" and not (self._is_unit(each) or _is_noise(each))]
        return [each for each in made if each.is_statement] or made

    def tables(self, test: Unit) -> list[Syntax]:
        """The marks and calls that give it its cases."""
        found = []
        for unit in test.chain:
            callee = unit.syntax.parts[:1] if unit.syntax.kind == "call" else []
            for giver in (*marks(unit.syntax), *(each for each in callee if each.kind == "call")):
                if re.search(self.outline.language.rows, dotted(giver)):
                    found.append(giver)
        return found

    def provider(self, mark: Syntax) -> list[Syntax]:
        """The members of its class that a mark names."""
        group = next((each for each in mark.ancestors() if each.kind == "class"), None)
        members = self.bindings.in_scope(group) if group and mark.kind == "mark" else {}
        names = (each.text for given in arguments(mark) for each in given.walk())
        return [each.value for name in names for each in members.get(name, ()) if each.value]

    @cached_property
    def keys(self) -> frozenset[str]:
        """Every word in the file. A key that is none of them is a new column of a table."""
        return frozenset(words(self.outline.root.source))

    def guards(self, syntax: Syntax, top: Syntax | None = None) -> list[Guard]:
        """Those round a statement, as far out as `top`."""
        found: list[Guard] = []
        inner = syntax
        for outer in syntax.ancestors():
            if outer is top:
                break
            if not self._is_unit(outer):
                found += _guards_of(outer, inner)
            inner = outer
        return found

    def exits_before(self, syntax: Syntax, top: Syntax | None = None) -> list[Syntax]:
        """The `return`s and their like that may leave before a statement is reached."""
        found = []
        for outer in syntax.ancestors():
            if outer.kind in FUNCTIONS:
                found += [each for each in self._exits_of(outer) if each.end <= syntax.start and _leaves(each, syntax)]
            if outer is top:
                break
        return found

    def skips(self, test: Unit) -> list[Syntax]:
        """All that marks it to be skipped or to fail, or that leaves it before its first assertion."""
        found = [*self.file_skips(), *self.focused_elsewhere(test)]
        for unit in test.chain:
            found += self._skip_marks(unit.syntax)
            found += self._skips_in(unit.body) if unit.body else []
            found += self._replacements(unit)
        checks = self.of_test(test)
        last = max((check.start for check in checks), default=test.syntax.end)
        found = [each for each in found if each.start <= last or not test.syntax.holds(each)]
        first = next((check for check in checks if check.kind != "mark"), None)
        if not first:
            return found if test.body else [*found, test.syntax]
        exits = self.exits_before(first)
        # In `if ok { return }; fail()`, leaving is how the test passes.
        if only_fails(first) and not self.guards(first, next(e for e in first.ancestors() if e.kind in FUNCTIONS)):
            exits = [each for each in exits if each.parent is first.parent]
        return list(dict.fromkeys([*found, *exits]))

    def file_skips(self) -> list[Syntax]:
        return self._skips_in(self.outline.root)

    def mocks(self, test: Unit) -> set[str]:
        """The names that it replaces with a double."""
        calls = (each for each in test.syntax.walk() if each.kind == "call" and re.search(_MOCKS, dotted(each)))
        given = (each for call in calls for each in arguments(call)[:2] if each.kind == "string")
        return {each.text.rpartition(".")[2] for each in given}

    def _is_unit(self, syntax: Syntax) -> bool:
        if syntax.kind == "arguments" and syntax.parent:
            syntax = syntax.parent
        return syntax in self.outline.unit_at or (syntax.kind == "call" and _runs_subtest(syntax))

    def _is_assertion(self, syntax: Syntax, function: Syntax) -> bool:
        language = syntax.language
        if syntax.kind == "assert":
            return True
        if syntax.kind == "await":
            return any(self._is_assertion(part, function) for part in syntax.parts)
        if syntax.kind == "throw":
            is_own = next(each for each in syntax.ancestors() if each.kind in FUNCTIONS) is function
            return is_own and bool(syntax.parts) and not _is_skip(syntax) and bool(self.guards(syntax, function))
        if syntax.kind == "with":
            heads = (sides(part)[1] or part if part.kind == "assign" else part for part in syntax.parts[:-1])
            return any(re.search(language.asserts, dotted(head)) for head in heads)
        if syntax.kind == "call" and not self._is_unit(syntax):
            callee = dotted(syntax)
            if re.search(language.asserts, callee) and not _is_skip(syntax):
                return syntax.is_statement or re.search(_PLAINLY_ASSERTS, callee) is not None
            return syntax.is_statement and self._calls_asserting_helper(syntax)
        is_phrase = syntax.kind in ("member", "infix", "binary", "binary_expression") and syntax.is_statement
        return is_phrase and re.search(language.asserts, dotted(syntax)) is not None

    def in_assertion(self, syntax: Syntax) -> bool:
        function = next((each for each in syntax.ancestors() if each.kind in FUNCTIONS), None)
        return function is not None and any(self._is_assertion(each, function) for each in syntax.ancestors())

    def _calls_asserting_helper(self, call: Syntax) -> bool:
        helper = self.bindings.sole_value(call.parts[0])
        if helper:
            return helper.kind in FUNCTIONS and bool(self.assertions(helper))
        # A Go function that is handed the test can fail it.
        given = arguments(call)
        return call.language is GO and len(given) > 1 and given[0].text == "t" and given[-1].kind != "lambda"

    def _exits_of(self, function: Syntax) -> list[Syntax]:
        if function not in self._exits:
            self._exits[function] = [
                each
                for each in function.walk(lambda each: each.kind not in FUNCTIONS)
                if (
                    (each.kind == "exit" or (each.kind == "throw" and not self.guards(each, function)))
                    and not _follows_failure(each)
                )
                or (each.kind == "call" and _skips_its_scope(each))
            ]
        return self._exits[function]

    def _skip_marks(self, syntax: Syntax) -> list[Syntax]:
        if syntax.kind == "call":
            options = [
                part for each in arguments(syntax)[1:] for part in (each.parts if each.kind == "list" else [each])
            ]
            meant = self.bindings.sole_value(syntax.parts[0]) or syntax.parts[0]
            choices = meant.parts if meant.kind == "ternary_expression" else [meant]
            callee = [syntax.parts[0]] if any(map(_is_skip, choices)) else []
            return [*callee, *filter(_is_skip_option, options)]
        found = []
        for mark in marks(syntax):
            meant = self.bindings.sole_value(mark.parts[0]) if mark.parts else None
            if _is_skip(meant or mark) or re.search(r"\b(?:Skip\s*=|Ignore\s*=|enabled\s*=\s*false)", mark.source):
                found.append(mark)
        return found

    def _skips_in(self, holder: Syntax) -> list[Syntax]:
        """Skip calls and marks among its own statements, and in the functions that set it up."""
        if holder not in self._skips:

            def enter(each: Syntax) -> bool:
                if each.kind in FUNCTIONS:
                    return self.bindings.sets_up(each)
                return each.kind not in ("class", "mark") and each not in self.outline.unit_at

            found = [each for each in holder.walk(enter) if each not in self.outline.unit_at and _skips_its_scope(each)]
            if holder.kind == "file" and holder.language is GO:
                comments = (each for each in holder.node.children if (each.text or b"").startswith(b"//go:build"))
                found += [Syntax("mark", each, GO, holder) for each in comments]
                found = [each.adopt([], each.source) if each.kind == "mark" else each for each in found]
            self._skips[holder] = found
        return self._skips[holder]

    @cached_property
    def _focused(self) -> list[Unit]:
        called = (unit for unit in self.outline.units if unit.syntax.kind == "call")
        return [unit for unit in called if re.search(_FOCUS, dotted(unit.syntax))]

    def focused_elsewhere(self, test: Unit) -> list[Syntax]:
        """`it.only` skips the rest of its file."""
        is_focused = any(unit in test.chain or test in unit.chain for unit in self._focused)
        return [] if is_focused else [unit.syntax.parts[0] for unit in self._focused[:1]]

    def _replacements(self, unit: Unit) -> list[Syntax]:
        """Python statements that give a test's name to something else, or take it from the runner."""
        if self.outline.language is not PYTHON:
            return []
        scope = unit.outer.syntax if unit.outer else self.outline.root
        later = (each.statement for each in self.bindings.in_scope(scope).get(name_of(unit.syntax), ()))
        return [each for each in later if each.start > unit.syntax.start and each.kind not in ("function", "class")]


def compared_children(syntax: Syntax) -> list[Syntax]:
    """Its children, less the message that an assertion or a skip gives."""
    if syntax.kind == "assert":
        return syntax.parts[:1]
    call = syntax.parent
    if syntax.kind != "arguments" or not call:
        return syntax.children
    callee, given = dotted(call), syntax.parts
    if _is_skip(call):
        return [each for each in given if not (_is_text(each) or _is_message(each))]
    if not re.search(syntax.language.asserts, callee):
        return syntax.children
    given = [each for each in given if not (each.kind == "pair" and each.parts[0].text == "msg")]
    count = next((count for count, pattern in _OPERANDS if re.search(pattern, callee)), len(given))
    count += syntax.language is GO
    # JUnit 4 puts the message first, so there the last text may be what is expected.
    is_unclear = syntax.language in (JAVA, KOTLIN) and any(map(_is_text, given[:1]))
    return given[:count] if len(given) > count and _is_text(given[count]) and not is_unclear else given


def only_fails(syntax: Syntax) -> bool:
    """Whether a statement fails the test outright. Its guards are then the assertion, and its arguments a message."""
    if syntax.kind == "throw":
        return "Assertion" in dotted(syntax)
    return syntax.kind == "call" and syntax.is_statement and re.search(_FAILS, dotted(syntax)) is not None


def _is_text(syntax: Syntax) -> bool:
    return root_name(syntax).kind == "string" or syntax.kind == "template"


def _is_message(syntax: Syntax) -> bool:
    return syntax.kind == "pair" and syntax.parts[0].text in _MESSAGE_KEYS


def _is_noise(call: Syntax) -> bool:
    return (
        re.search(r"^(?:print|puts|console\.|t\.(?:Log|Helper|Parallel)|fmt\.Print|System\.out)", dotted(call))
        is not None
    )


def _runs_subtest(call: Syntax) -> bool:
    return call.language is GO and re.search(GO.test_call, dotted(call)) is not None


def _is_skip(syntax: Syntax) -> bool:
    name = dotted(syntax)
    is_for_tests = name == "cfg" and [each.text for each in arguments(syntax)] == ["test"]
    return not is_for_tests and re.search(syntax.language.skips, name) is not None


def _is_skip_option(option: Syntax) -> bool:
    key, *value = option.parts if option.kind == "pair" else [option]
    is_on = all(each.text not in ("false", "nil") and each.source != "false" for each in value)
    return (
        key.kind in ("string", "symbol")
        and bool(value or key.kind == "symbol")
        and is_on
        and (re.search(option.language.skips, key.text) is not None)
    )


def _skips_its_scope(syntax: Syntax) -> bool:
    if syntax.kind == "assign" and syntax.language is PYTHON:
        target, value = sides(syntax)
        if target.text == "__test__":
            return syntax.source.endswith("False")
        givers = (value.parts if value.kind in ("list", "tuple") else [value]) if value else []
        return any(_is_skip(each) and (target.text == "pytestmark" or "mark" not in dotted(each)) for each in givers)
    return syntax.kind in ("call", "name", "throw", "mark") and syntax.is_statement and _is_skip(syntax)


def _follows_failure(exit: Syntax) -> bool:
    """Leaving a test that has just failed hides nothing."""
    block = exit.parent
    return block is not None and any(only_fails(each) for each in block.children if each.end <= exit.start)


def _leaves(exit: Syntax, statement: Syntax) -> bool:
    """`continue` and `break` leave only their own loop or switch."""
    if exit.kind != "exit" or "return" in exit.node.type:
        return True
    leaves = (
        r"for|while|loop|do_|lambda|block$" if exit.node.type in ("next", "break") else r"for|while|loop|do_|switch"
    )
    left = next((each for each in exit.ancestors() if re.search(leaves, each.node.type)), None)
    return left is None or left.holds(statement)


def _guards_of(outer: Syntax, inner: Syntax) -> Iterator[Guard]:
    for handler in outer.children if inner.kind != "catch" and not inner.kind.startswith("finally") else ():
        if handler.kind == "catch" and not _fails_again(handler):
            yield Guard("try", outer, _heading(handler))
    if outer.kind == "catch":
        yield Guard("catch", outer, _heading(outer))
    elif outer.kind == "with":
        yield from (Guard("with", outer, (head,)) for head in outer.parts[:-1] if re.search(_SWALLOWS, dotted(head)))
    elif outer.kind == "loop":
        value = sides(outer)[1]
        yield Guard("rows", outer, (value,) if value else _heading(outer))
    elif outer.kind in FUNCTIONS:
        yield from _callback_guard(outer)
    elif outer.kind not in _PASSIVE and not re.match(r"try|finally|else_clause|ensure", outer.kind):
        condition = outer.at("condition")
        if inner is not condition and inner.field != "initializer":
            before = [each for each in outer.children if each.end <= inner.start]
            is_else = inner.field == "alternative" or any(each.text == "else" for each in before)
            heading = [each for each in _heading(outer) if each in before and "case" not in each.kind]
            yield Guard(f"{outer.kind} {is_else}", outer, (condition,) if condition else tuple(heading))


def _callback_guard(function: Syntax) -> Iterator[Guard]:
    call = next((each for each in function.ancestors() if each.kind != "arguments"), function)
    if call.kind != "call":
        yield Guard("function", function)
    elif not _runs_subtest(call):
        callee, name = call.parts[0], dotted(call).rpartition(".")[2]
        if callee.kind == "member" and re.fullmatch(r"(?i)(?:for_?)?each\w*|map", name):
            yield Guard("rows", call, (callee.parts[0],))
        else:
            yield Guard(f"callback {name}", call)


def _heading(syntax: Syntax) -> tuple[Syntax, ...]:
    parts = (part for part in syntax.parts if part.kind != "block" and part.field not in (*_BODY_FIELDS, "parameter"))
    return tuple(sides(part)[1] or part if part.kind == "assign" and part.at("alias") else part for part in parts)


def _fails_again(handler: Syntax) -> bool:
    body = handler.child("block")
    last = body.parts[-1] if body and body.parts else None
    return last is not None and (last.kind == "throw" or only_fails(last) or root_name(last).text == "raise")
