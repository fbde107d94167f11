"""The archive's pages: the front page with its data, an epic, and a card."""

from collections import Counter
from collections.abc import Sequence
from operator import attrgetter
from typing import TYPE_CHECKING, get_args

import msgspec
from msgspec import Struct

from proofbook.model.pages import Attention, CardLine, CardPage, EpicLink, EpicPage, FrontPage, Site
from proofbook.render.charts import Segment, stack, timeline
from proofbook.render.filters import day
from proofbook.render.review import arrange
from proofbook.render.text import inert
from proofbook.render.theme import Theme, cleared

if TYPE_CHECKING:
    from proofbook.privacy.masking import Safe

MOST_CHARTED_EPICS = 60  # the others are plain links, which keeps the front page small

standing = attrgetter("standing")


class Totals(Struct, frozen=True):
    cards: int
    done: int
    standings: Counter[str]
    earlier: Counter[str]  # the cards' states in later runs of the tests
    bar: list[Segment]
    attention: dict[str, list[CardLine]]  # the most pressing reason first


class EpicRow(Struct, frozen=True):
    epic: EpicLink
    totals: Totals


def card_page(theme: Theme, site: Site, page: "Safe[CardPage]", root: str) -> str:
    newest = cleared(page).newest
    view = arrange(theme.strings, newest) if newest else None
    return theme.render("site/card.html", page, site=site, root=root, view=view)


def epic_page(theme: Theme, site: Site, page: "Safe[EpicPage]", root: str) -> str:
    totals = _totals(cleared(page).cards)
    return theme.render("site/epic.html", page, site=site, root=root, totals=totals, standing=standing)


def front_files(theme: Theme, site: Site, page: "Safe[FrontPage]") -> dict[str, str]:
    front = cleared(page)
    by_epic: dict[str, list[CardLine]] = {}
    for card in front.cards:
        by_epic.setdefault(card.epic, []).append(card)
    index = theme.render(
        "site/front.html",
        page,
        site=site,
        totals=_totals(front.cards),
        epics=[EpicRow(epic, _totals(by_epic.get(epic.name, ()))) for epic in front.epics[:MOST_CHARTED_EPICS]],
        timeline=timeline(front.cards),
        standing=standing,
    )
    return {
        "index.html": index,
        "search.js": f"window.proofbookCards = {_json([_searchable(card) for card in front.cards])};\n",
        "data.json": _json({"outputVersion": 1, "epics": front.epics, "cards": front.cards}) + "\n",
    }


def _totals(cards: Sequence[CardLine]) -> Totals:
    standings = Counter(map(standing, cards))
    attention = {reason: [card for card in cards if card.attention == reason] for reason in get_args(Attention)}
    return Totals(
        cards=len(cards),
        done=sum(card.state == "done" for card in cards),
        standings=standings,
        earlier=Counter(card.earlier.state for card in cards if card.earlier),
        bar=stack(standings, len(cards)),
        attention={reason: listed for reason, listed in attention.items() if listed},
    )


def _searchable(card: CardLine) -> dict[str, object]:
    return {
        "id": inert(card.id),
        "title": inert(card.title),
        "criteria": [inert(criterion) for criterion in card.criteria],
        "epic": inert(card.epic),
        "state": card.state,
        "verdict": standing(card),
        "attention": card.attention or "",
        "proven": card.proven if card.verdict and card.criteria else None,
        "unsealed": card.unsealed,
        "earlier": card.earlier.state if card.earlier else "",
        "held": day(card.earlier.held.time) if card.earlier and card.earlier.held else "",
        "href": card.href,
    }


def _json(value: object) -> str:
    """With `<` escaped, so that it is no markup even to a server that sends it as HTML."""
    return msgspec.json.encode(value).decode().replace("<", "\\u003c")
