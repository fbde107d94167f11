"""Front matter, read line by line as roll reads it, since much of it is not valid YAML (`title: Fix: totals`)."""

import re

from msgspec import Struct

_OPENING = re.compile(r"\s*---[ \t]*\n(?=(?>(?:[ \t]*+(?:#.*)?\n)*)[ \t]*+[\"']?[\w -]++[\"']?[:：])")
_CLOSING = re.compile(r"^(?:---+|\.\.\.)[ \t]*$", re.MULTILINE)
_MARKDOWN = re.compile(r"^(?:[-*+] \[.\] |\*\*|##+ .*\n++(?:[-*+]|\d+\.) )", re.MULTILINE)
_FIRST_BREAK = r"(?m)^(?:#|\*\*|[-*+] \[.\] |\n(?![a-z_]+:))"
_PAIR = re.compile(r"[\"']?([\w -]++)[\"']?[:：](.*)")
_QUOTED = re.compile(r"""(?:"((?>(?:[^"\\]|\\.)*))"|'((?>(?:[^']|'')*))')\s*+(?:#.*)?""")
_FLOW_ITEM = r"""\s*+("(?>(?:[^"\\]|\\.)*)"|'[^']*+'|[^,]+)"""
_BLOCK_SIGN = re.compile(r"[|>][-+\d]{0,2}")


class Field(Struct, frozen=True):
    line: int
    value: str  # as written after the colon
    below: list[str]  # the lines under it, stripped

    @property
    def text(self) -> str:
        return self._joined(comments=False)

    @property
    def words(self) -> str:
        """Its text, where a `#` is part of it: `title: Undo #12`."""
        return self._joined(comments=True)

    def _joined(self, *, comments: bool) -> str:
        if _BLOCK_SIGN.fullmatch(scalar(self.value)):
            return " ".join(self.below)
        return scalar(" ".join([self.value, *self.below]).strip(), comments=comments)

    def items(self, *, commas: bool = False) -> tuple[str, ...]:
        """A block list, a `[a, b]` list or one value, which `commas` splits."""
        text = self.text
        if not scalar(self.value) and self.below and self.below[0].startswith("-"):
            found = [line.removeprefix("-") for line in self.below]
        elif text.startswith("[") and text.endswith("]"):
            found = re.findall(_FLOW_ITEM, text[1:-1])
        else:
            found = text.split(",") if commas else [text]
        return tuple(dict.fromkeys(filter(None, map(scalar, found))))

    def entry(self, key: str) -> str:
        """A value of a block mapping or a `{a: b}` mapping."""
        lines = self.value.strip("{} ").split(",") if self.value.startswith("{") else self.below
        return next((scalar(value) for name, value in filter(None, map(pair, lines)) if name == key), "")


def pair(line: str) -> tuple[str, str] | None:
    """A `key: value` line, with the key's case and hyphens evened out."""
    found = _PAIR.match(line.strip())
    return (keyword(found[1]), found[2].strip()) if found else None


def keyword(name: str) -> str:
    return "_".join(name.lower().replace("-", " ").split())


def scalar(value: str, *, comments: bool = False) -> str:
    value = value.strip()
    if quoted := _QUOTED.fullmatch(value):
        return re.sub(r'\\(["\\])', r"\1", quoted[1]) if quoted[1] is not None else quoted[2].replace("''", "'")
    return value if comments else re.split(r"(?:^|\s)#", value, maxsplit=1)[0].strip()


def split_front_matter(text: str) -> tuple[dict[str, list[Field]], str, int]:
    """The fields by key (a key may be repeated), the markdown after them, and the number of lines above that."""
    opening = _OPENING.match(text)
    if not opening:
        return {}, text, 0
    start = opening.end()
    closing = _CLOSING.search(text, start)
    end = closing.start() if closing else len(text)
    body_at = closing.end() + 1 if closing else end
    if not closing or _MARKDOWN.search(text, start, end):
        # Never closed: its keys still hold, and a later rule must not turn the criteria above it into front matter.
        first_break = re.compile(_FIRST_BREAK).search(text, start, end)
        end = body_at = first_break.start() if first_break else end
    return _fields(text, start, end), text[body_at:], text.count("\n", 0, body_at)


def _fields(text: str, start: int, end: int) -> dict[str, list[Field]]:
    fields: dict[str, list[Field]] = {}
    below: list[str] = []
    margin: int | None = None
    for number, line in enumerate(text[start:end].expandtabs(4).split("\n"), text.count("\n", 0, start) + 1):
        content = line.lstrip()
        if not content or content.startswith("#"):
            continue
        indent = len(line) - len(content)
        # One stray space does not nest a key.
        if (margin is None or indent <= margin + 1) and content[0] != "-" and (found := pair(line)):
            margin, below = indent if margin is None else margin, []
            fields.setdefault(found[0], []).append(Field(number, found[1], below))
        elif indent or content[0] in "-]":
            below.append(content.rstrip())
        else:
            below = []
    return fields
