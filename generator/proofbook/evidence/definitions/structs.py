"""The fields of a Go struct's literal, whether it gives them by position or by name."""

import re
from functools import cached_property

from proofbook.evidence.definitions.languages import GO
from proofbook.evidence.definitions.syntax import Syntax, name_of

_ZEROS = ((r"string", "string", ""), (r"bool", "false", "false"), (r"u?int\d*|float\d+|byte|rune", "number", "0"))


class Structs:
    """Those that one file declares."""

    def __init__(self, root: Syntax) -> None:
        self._root = root
        self._fields: dict[Syntax, dict[str, Syntax]] = {}

    def fields(self, literal: Syntax) -> dict[str, Syntax]:
        """One that is left out has its zero value. Empty for anything but a literal of a known struct."""
        if literal.language is GO and literal.kind == "list" and literal not in self._fields:
            self._fields[literal] = self._read(literal)
        return self._fields.get(literal, {})

    def _read(self, literal: Syntax) -> dict[str, Syntax]:
        struct = self._type_of(literal)
        if not struct or struct.kind != "struct_type" or struct.node.has_error:
            return {}
        declared = [each.parts for part in struct.parts for each in part.parts]
        types = {
            name.text or name.source: next(part for part in parts if part.field == "type")
            for parts in declared
            for name in [part for part in parts if part.field == "name"] or parts[:1]
        }
        given = {
            cell.parts[0].text if cell.kind == "pair" else name: cell.parts[-1] if cell.kind == "pair" else cell
            for name, cell in zip(types, literal.parts, strict=False)
        }
        return {name: given.get(name) or _zero(kind) for name, kind in types.items()}

    def _type_of(self, literal: Syntax) -> Syntax | None:
        """An element of a slice or map may leave its type to them."""
        outer = literal.parent
        if outer and outer.kind == "pair":
            outer = outer.parent
        if outer and outer.kind == "list":
            whole = self._type_of(outer)
            found = whole and whole.at("element", "value")
        else:
            found = outer and outer.at("type")
        if found and found.kind == "pointer_type":
            found = found.parts[0]
        if found and found.kind == "name":
            return next(filter(None, (self._named.get((scope, found.text)) for scope in literal.ancestors())), None)
        return found

    @cached_property
    def _named(self) -> dict[tuple[Syntax | None, str], Syntax | None]:
        """By the block that declares it, and its name."""
        found = self._root.walk(lambda each: b"type" in (each.node.text or b""))
        declarations = (each for each in found if each.kind == "type_declaration")
        return {(each.parent, name_of(spec)): spec.at("type") for each in declarations for spec in each.parts}


def _zero(declared: Syntax) -> Syntax:
    kind, text = next((zero for pattern, *zero in _ZEROS if re.fullmatch(pattern, declared.text)), ("nil", "nil"))
    return Syntax(kind, declared.node, GO, None).adopt([], text)
