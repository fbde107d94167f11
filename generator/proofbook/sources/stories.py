"""Story headings, by which one file holds the specs of several cards."""

import re
from collections.abc import Iterable

from proofbook.model.ids import ID, ROLL_FAMILIES, SLUG, family, is_key
from proofbook.sources.prose import Prose

_ID_IN_TEXT = rf"(?<![A-Za-z0-9-]){ID}"
_HEADING = r"(#{1,6})\s+(.*)"
_FRONT_MATTER_ID = rf"\s*---\n(?:(?!---).*\n){{0,50}}?id:\s*[\"']?({ID})"
_REMARK = r"(?i)[(（]?\b(?:see|after|from|depends[ -]on|blocked by)\b"


class Stories:
    """Tells a card's id from a word such as `UTF-8` by the id families that the project uses."""

    def __init__(self, ids: Iterable[str]) -> None:
        """`ids` are as the backlog spells them."""
        self._ids: set[str] = set()
        self._slugs: set[str] = set()
        for card in ids:
            (self._ids if is_key(card) else self._slugs).add(card.upper())
        self._families = ROLL_FAMILIES | {family(card) for card in self._ids}

    def knows_family(self, card: str) -> bool:
        return family(card) in self._families

    def named_by(self, title: str, level: int) -> str:
        """The upper-case id of the card whose story this heading starts, if any."""
        if self._slugs and (slug := self._slug_of(title)):
            return slug
        for found in re.finditer(_ID_IN_TEXT, title):
            card, before = found[0].upper(), title[: found.start()]
            if card in self._ids or (self.knows_family(card) and is_key(found[0])):
                in_passing = re.search(_REMARK, before) or (level > 3 and re.search(r"[^\W\d_]", before))
                return "" if in_passing else card
        return ""

    def _slug_of(self, title: str) -> str:
        """A slug may be mere words, so it must come first; and one word needs a colon or a dash after it."""
        found = re.match(rf"(?:[^\w#]|(?i:story) ){{0,9}}(#[0-9]++|{SLUG})[\]*`]*( ?[:：]| [—–·|-] )?", title)
        if not found or (found[1].isalnum() and not found[2]):
            return ""
        return found[1].upper() if found[1].upper() in self._slugs else ""

    def told_in(self, text: str) -> list[str]:
        """The ids that a file's headings, or its front matter, claim."""
        headings = (re.match(_HEADING, line) for _, line in Prose(text) if line[0] == "#")
        named = (self.named_by(heading[2], len(heading[1])) for heading in headings if heading)
        return list(dict.fromkeys(filter(None, (declared_id(text), *named))))


def declared_id(text: str) -> str:
    found = re.match(_FRONT_MATTER_ID, text)
    return found[1].upper() if found else ""
