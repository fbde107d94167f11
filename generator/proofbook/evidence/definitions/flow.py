"""What decides whether a statement runs: the guards round it, and the exits before it."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from proofbook.evidence.definitions.bindings import root_name, sides
from proofbook.evidence.definitions.outline import Outline
from proofbook.evidence.definitions.statements import only_fails, runs_subtest, skips_its_scope
from proofbook.evidence.definitions.syntax import FUNCTIONS, Syntax, dotted

_SWALLOWS = r"(?i)suppress|raises"
_BODY_FIELDS = ("body", "consequence", "alternative", "initializer")
_PASSIVE = ("block", "file", "await", "assign", "declare", "arguments", "call", "member", "exit", "package", "class")


@dataclass(frozen=True)
class Guard:
    """A condition, loop, handler or callback that decides whether a statement runs, or whether its failure counts."""

    label: str
    holder: Syntax
    parts: tuple[Syntax, ...] = ()


class Flow:
    def __init__(self, outline: Outline) -> None:
        self.outline = outline
        self._exits: dict[Syntax, list[Syntax]] = {}

    def guards(self, syntax: Syntax, top: Syntax | None = None) -> list[Guard]:
        """Those round a statement, as far out as `top`."""
        found: list[Guard] = []
        inner = syntax
        for outer in syntax.ancestors():
            if outer is top:
                break
            if not self.is_unit(outer):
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

    def exits_after(self, syntax: Syntax) -> list[Syntax]:
        """Those that follow a statement in a loop, and may keep it from the remaining rows."""
        found = []
        for loop in (each for each in syntax.ancestors() if each.kind == "loop"):
            function = next(each for each in loop.ancestors() if each.kind in (*FUNCTIONS, "file"))
            later = (each for each in self._exits_of(function) if loop.holds(each) and each.start >= syntax.end)
            found += [each for each in later if not re.match("continue|next", each.node.type) and _leaves(each, syntax)]
        return found

    def is_unit(self, syntax: Syntax) -> bool:
        """Whether it is part of the frame of a test or group, which always runs."""
        if syntax.kind == "arguments" and syntax.parent:
            syntax = syntax.parent
        return syntax in self.outline.unit_at or (syntax.kind == "call" and runs_subtest(syntax))

    def _exits_of(self, function: Syntax) -> list[Syntax]:
        if function not in self._exits:
            self._exits[function] = [
                each
                for each in function.walk(lambda each: each.kind not in FUNCTIONS)
                if (
                    (each.kind == "exit" or (each.kind == "throw" and not self.guards(each, function)))
                    and not _follows_failure(each)
                )
                or (each.kind == "call" and skips_its_scope(each) and not self.is_unit(each))
            ]
        return self._exits[function]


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
    elif not runs_subtest(call):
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
