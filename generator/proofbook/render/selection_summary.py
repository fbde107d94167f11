"""Several cards as one pull request comment."""

from typing import TYPE_CHECKING

from proofbook.model.pages import SelectedCard, SelectionPage
from proofbook.render import summary
from proofbook.render.comment import Chapter, Entry, Rank, code, comment, literal, ranked
from proofbook.render.findings import told
from proofbook.render.selection import counts, earlier_by_state, selection_title, unsettled
from proofbook.render.strings import Strings
from proofbook.render.theme import Theme, cleared

if TYPE_CHECKING:
    from proofbook.privacy.masking import Safe


def selection_summary(theme: Theme, page: "Safe[SelectionPage]") -> str:
    t, shown = theme.strings, cleared(page)
    own = summary.finding_entries(t, told(t, shown.judgement), t("selection.whole"))
    loose = (f"- {code(commit.hash[:7])} {literal(commit.subject)}" for commit in shown.loose)
    chapters = [
        Chapter(t("selection.own"), own + summary.decision_entries(t, shown.judgement, shown.sign_offs)),
        *(_card(t, card) for card in (*unsettled(shown), *(card for card in shown.cards if card.is_settled))),
        Chapter(t("selection.earlier"), _earlier(t, shown)),
        summary.weakened_chapter(t, shown.weakened),
        Chapter(t("selection.edits"), summary.edit_entries(t, shown.edits)),
        Chapter(t("selection.loose"), ranked(Rank.NOTABLE, loose)),
    ]
    return comment(t, [paragraph for paragraph in _opening(t, shown) if paragraph], chapters)


def _opening(t: Strings, page: SelectionPage) -> list[str]:
    cards = [f"{t(f'review.verdict.{standing}')} ({n})" for standing, n in counts(page).items()]
    earlier = [f"{t(f'review.earlier.{state}')} ({len(each)})" for state, each in earlier_by_state(page).items()]
    figures = {
        "selection.cards": t("review.comma").join(cards),
        "selection.earlier": t("review.comma").join(earlier),
        "review.weakened.short": t("review.weakened.count", n=len(page.weakened)) if page.weakened else "",
        "selection.base": code(page.base),
        "selection.commit": code(page.commit[:7]),
    }
    return [
        f"## {summary.title_of(t, page.standing, selection_title(t, page))}",
        t(f"selection.why.{page.standing}"),
        "\n".join(f"- **{t(name)}** · {value}" for name, value in figures.items() if value),
    ]


def _card(t: Strings, card: SelectedCard) -> Chapter:
    """Its first entry is the paragraphs that stand before the list."""
    page, entries = card.newest, []
    why = t(f"selection.card.{card.standing}", "", card=literal(card.id.removeprefix("#")))
    paragraphs = [why, literal(card.error), *(summary.facts(t, page) if page else ())]
    if page:
        judgement = page.review.judgement
        entries += summary.finding_entries(t, told(t, judgement), t("review.card"))
        entries += summary.criterion_entries(t, page)
        entries += summary.decision_entries(t, judgement, page.sign_offs, page.rejection)
    head = Entry(Rank.CARD if card.is_settled else Rank.TROUBLE, "\n\n".join(filter(None, paragraphs)) + "\n")
    return Chapter(summary.title_of(t, card.standing, f"{card.id} {card.title}"), [head, *entries])


def _earlier(t: Strings, page: SelectionPage) -> list[Entry]:
    """Those that hold are only counted, in the opening."""
    entries = []
    for state, cards in earlier_by_state(page).items():
        lines = (f"- {literal(f'{card.card} {card.title}')} · {summary.earlier_state(t, card)}" for card in cards)
        entries += ranked(Rank.DETAIL if state == "not-run" else Rank.TROUBLE, lines) if state != "holds" else []
    return entries
