"""Statements that put something else in the place of an assertion."""

import re
from collections.abc import Iterator

from proofbook.evidence.definitions.bindings import Bindings, sides
from proofbook.evidence.definitions.syntax import Syntax, arguments, dotted, name_of

_SETTERS = "patch|object|setattr|spyOn|stub|method|replace|replaceProperty|stubGlobal|defineProperty|set|assign|extend"
_MAY_REBIND = rf"(?:\.\w+|\])\s*=[^=>]|\b(?:{_SETTERS})\(".encode()


def rebindings(bindings: Bindings) -> dict[str, Syntax]:
    """By the assertion's last name. One in any test counts, since it may outlast that test."""
    root, found = bindings.outline.root, {}
    for syntax in root.walk(lambda each: re.search(_MAY_REBIND, each.node.text or b"") is not None):
        for path in _replaced_by(syntax, bindings):
            if re.search(root.language.asserts, path):
                found[path.rpartition(".")[2]] = syntax
    return found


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
