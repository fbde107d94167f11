"""Several cards in one file: a branch, a range of commits, an epic, or cards by name."""

import re
from collections import Counter
from typing import TYPE_CHECKING, get_args

from msgspec import Struct

from proofbook.model.branch import EarlierCard, EarlierState
from proofbook.model.pages import SelectedCard, SelectionPage, Standing
from proofbook.render.decisions import ShownSignOff, shown_sign_offs
from proofbook.render.diff import FileDiff, file_diffs
from proofbook.render.findings import TranslatedFinding, TranslatedWord, told, words_told
from proofbook.render.review import ReviewView, arrange
from proofbook.render.strings import Strings
from proofbook.render.theme import Theme, cleared

if TYPE_CHECKING:
    from proofbook.privacy.masking import Safe

MOST_OPEN_CARDS = 3  # more of them are read as a list


class SelectedView(Struct, frozen=True):
    card: SelectedCard
    scope: str  # starts the ids of its elements
    view: ReviewView | None


class SelectionView(Struct, frozen=True):
    """A `SelectionPage`, arranged for its templates."""

    title: str
    counts: dict[Standing, int]
    findings: list[TranslatedFinding]  # the branch's own
    words: list[TranslatedWord]
    sign_offs: list[ShownSignOff]
    cards: list[SelectedView]
    cards_are_open: bool
    unsettled: list[SelectedView]
    earlier: dict[EarlierState, list[EarlierCard]]
    edits: list[FileDiff]


def selection_page(theme: Theme, page: "Safe[SelectionPage]") -> str:
    t, shown = theme.strings, cleared(page)
    cards = {}
    for number, card in enumerate(shown.cards, 1):
        scope = f"c{number}-"
        view = arrange(t, card.newest, scope) if card.newest else None
        cards[id(card)] = SelectedView(card, scope, view)
    selection = SelectionView(
        title=selection_title(t, shown),
        counts=counts(shown),
        findings=told(t, shown.judgement),
        words=words_told(t, shown.judgement),
        sign_offs=shown_sign_offs(shown.sign_offs, shown.judgement),
        cards=list(cards.values()),
        cards_are_open=len(cards) <= MOST_OPEN_CARDS,
        unsettled=[cards[id(card)] for card in unsettled(shown)],
        earlier=earlier_by_state(shown),
        edits=file_diffs(shown.edits, "edit"),
    )
    return theme.render("selection/page.html", page, selection=selection)


def selection_title(t: Strings, page: SelectionPage) -> str:
    name = re.sub(r"\b([0-9a-f]{7})[0-9a-f]{33,}", r"\1", page.name or page.commit)  # whole hashes, as CI gives them
    return t(f"selection.title.{page.kind}", name=name, n=len(page.cards))


def unsettled(page: SelectionPage) -> list[SelectedCard]:
    """The cards that wait or fail, those with a question for a person first."""

    def urgency(card: SelectedCard) -> tuple[bool, int]:
        findings = card.newest.review.judgement.findings if card.newest else ()
        return all(finding.decider != "person" for finding in findings), get_args(Standing).index(card.standing)

    return sorted((card for card in page.cards if not card.is_settled), key=urgency)


def counts(page: SelectionPage) -> dict[Standing, int]:
    counted = Counter(card.standing for card in page.cards)
    return {standing: counted[standing] for standing in get_args(Standing) if counted[standing]}


def earlier_by_state(page: SelectionPage) -> dict[EarlierState, list[EarlierCard]]:
    """The worst first."""
    states: tuple[EarlierState, ...] = ("regressed", "test-removed", "not-run", "holds")
    grouped = {state: [card for card in page.earlier if card.state == state] for state in states}
    return {state: cards for state, cards in grouped.items() if cards}
