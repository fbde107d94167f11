"""Statements that put something else in the place of an assertion or a function."""

import re
from collections.abc import Iterator

from proofbook.evidence.definitions.bindings import Bindings, sides
from proofbook.evidence.definitions.syntax import Syntax, arguments, dotted, name_of

_SETTERS = "patch|object|setattr|spyOn|stub|method|replace|replaceProperty|stubGlobal|defineProperty|set|assign|extend"
_MAY_REBIND = rf"(?:\.\w+|\])\s*=[^=>]|\b(?:{_SETTERS})\(".encode()


def rebindings(bindings: Bindings) -> dict[str, Syntax]:
    """By the assertion's last name. One in any test counts, since it may outlast that test."""
    asserts = bindings.outline.language.asserts
    found = ((path, syntax) for path, syntax in replacements(bindings) if re.search(asserts, path))
    # What a decorator replaces is put back after its own test.
    return {path.rpartition(".")[2]: each for path, each in found if not (each.parent and each.parent.kind == "mark")}


def replacements(bindings: Bindings) -> Iterator[tuple[str, Syntax]]:
    """The dotted name of all that the file may replace, each with the statement."""
    for syntax in bindings.outline.root.walk(_may_rebind):
        yield from ((path, syntax) for path in _replaced_by(syntax, bindings))


def _may_rebind(syntax: Syntax) -> bool:
    """A function's text leaves out its decorators."""
    return syntax.kind in ("function", "class") or re.search(_MAY_REBIND, syntax.node.text or b"") is not None


def _replaced_by(syntax: Syntax, bindings: Bindings) -> Iterator[str]:
    if syntax.kind == "assign" and syntax.parts:
        if "." in (path := _path(sides(syntax)[0], bindings)):
            yield path
    elif syntax.kind == "call" and re.search(rf"(?:^|\.)(?:{_SETTERS})$", dotted(syntax)) and arguments(syntax):
        first, *rest = arguments(syntax)
        if first.kind == "string":
            yield first.text
        owner = dotted(syntax) if first.kind == "list" else _path(first, bindings)
        for given in [first] if first.kind == "list" else rest[:1]:
            for key in given.parts if given.kind == "list" else [given]:
                yield f"{owner}.{name_of(key) or next(iter(key.parts), key).text}"


def _path(target: Syntax, bindings: Bindings) -> str:
    """`assert.equal`, also for `assert["equal"]`, and for `same.equal` after `same = assert`."""
    if not (re.search("member|subscript", target.kind) and target.parts[1:]):
        return dotted(target)
    owner = target.parts[0]
    value = bindings.sole_value(owner)
    return f"{dotted(value) if value and value.kind == 'name' else _path(owner, bindings)}.{target.parts[-1].text}"
