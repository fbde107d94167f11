"""Plain bullets whose nested items are criteria of their own."""

import re
from collections.abc import Sequence
from typing import Literal

from proofbook.sources import items
from proofbook.sources.blocks import Line

_LABEL = r".{1,80}[:：][*_]*|([*_]{1,2})[^*_]{1,60}\1"
_MOST_WORDS = 3  # of a name with no colon or emphasis


def outer_bullets(lines: Sequence[Line]) -> dict[int, Literal["group", "criterion"]]:
    """By line, what each is itself: a label over checkboxes, or any plain bullet over items such as `AC2: …`."""
    found: dict[int, Literal["group", "criterion"]] = {}
    above: list[Line] = []
    for line in lines:
        if line.kind in ("blank", "fence"):
            continue
        while above and line.indent < above[-1].indent + 2:
            above.pop()
        if above and line.kind == "text" and (item := items.item_of(line.text)):
            is_numbered = bool(items.number_of(item.text))
            for outer in above if is_numbered or item.ticked else ():
                words = _plain_bullet(outer.text)
                if words and (re.fullmatch(_LABEL, words) or (is_numbered and len(words.split()) <= _MOST_WORDS)):
                    found[outer.index] = "group"
                elif words and is_numbered:
                    found[outer.index] = "criterion"
        if line.kind == "text":
            above.append(line)
    return found


def _plain_bullet(text: str) -> str:
    """Its words, unless it has a number, a checkbox or a title."""
    item = items.item_of(text) if text[0] in "-*+•" else None
    return item.text if item and not (item.ticked or items.is_title(item.text)) else ""
