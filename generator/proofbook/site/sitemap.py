"""Where each card and epic lies in the site, and how the cards depend on each other."""

import hashlib
import re
from collections import defaultdict
from collections.abc import Sequence

from proofbook.model.cards import CardEntry
from proofbook.model.pages import CardLink

_PLAIN_EPIC = re.compile(r"[a-z0-9][a-z0-9_-]{0,59}")


class SiteMap:
    def __init__(self, cards: Sequence[CardEntry]) -> None:
        self._cards = {card.id.upper(): card for card in cards}
        self.epics: dict[str, list[CardEntry]] = defaultdict(list)
        self._needed_by: dict[str, list[str]] = defaultdict(list)
        for card in cards:
            self.epics[card.epic].append(card)
            for name in card.depends_on:
                self._needed_by[name.upper()].append(card.id)

    @staticmethod
    def card_href(card: str) -> str:
        """In a link `#` would start a fragment. No project has both the ids `#7` and `7`."""
        return f"cards/{card.removeprefix('#')}.html"

    @staticmethod
    def epic_href(epic: str) -> str:
        """A name that could break a link, or clash where case is ignored, gives way to its hash."""
        plain = _PLAIN_EPIC.fullmatch(epic)
        return f"epics/{epic if plain else hashlib.sha256(epic.encode(errors='replace')).hexdigest()[:12]}.html"

    def neighbours(self, card: CardEntry) -> tuple[tuple[CardLink, ...], tuple[CardLink, ...]]:
        """The cards that it depends on, and those that depend on it."""
        return tuple(map(self._link, card.depends_on)), tuple(map(self._link, self._needed_by.get(card.id.upper(), ())))

    def _link(self, name: str) -> CardLink:
        card = self._cards.get(name.upper())
        return CardLink(card.id, card.title, card.state, self.card_href(card.id)) if card else CardLink(name)
