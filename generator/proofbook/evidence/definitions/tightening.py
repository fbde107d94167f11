"""Assertions that ask for more than they did."""

import re

from proofbook.evidence.definitions.statements import compared_children
from proofbook.evidence.definitions.syntax import Syntax, dotted

_STRICTER = {
    "equal": "strictEqual",
    "deepEqual": "deepStrictEqual",
    "toEqual": "toStrictEqual",
    "assertRaises": "assertRaisesRegex",
    "assertWarns": "assertWarnsRegex",
}
_EXPECTS_ERROR = r"(?:^|\.)(?:raises|warns|assert(?:Raises|Warns)Regex|throws|rejects|toThrow(?:Error)?)$"


def tightened(old: Syntax, new: Syntax) -> tuple[list[Syntax], list[Syntax]] | None:
    """If the new call is a stricter form of the old, the parts of each that must still be the same."""
    if not (old.kind == new.kind == "call" and re.search(old.language.asserts, dotted(old))):
        return None
    (*owner, was), (*new_owner, now) = dotted(old).split("."), dotted(new).split(".")
    given, more = _operands(old), _operands(new)
    # The denial of a stricter claim is a weaker one.
    if owner != new_owner or "not" in owner or now not in (was, _STRICTER.get(was)):
        return None
    if re.search(_EXPECTS_ERROR, now) and len(more) == len(given) + 1:
        if now != was:
            del more[1:2]
        elif now not in ("raises", "warns") or (more[-1].kind == "pair" and more[-1].parts[0].text == "match"):
            del more[-1]
    elif now == was:
        return None
    return [*old.parts[0].parts[:1], *given], [*new.parts[0].parts[:1], *more]


def _operands(call: Syntax) -> list[Syntax]:
    given = call.child("arguments")
    return [each for each in compared_children(given) if each.kind != "token"] if given else []
