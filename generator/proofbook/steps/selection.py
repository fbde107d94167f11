"""The cards that are shared together: a branch's, a range's, an epic's, or those named."""

import re
from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking.findings import finding, listed
from proofbook.checking.status import CardStatus
from proofbook.cycles.activity import Activity
from proofbook.errors import ProofbookError
from proofbook.model.cards import Card
from proofbook.model.pages import ReviewPage, SelectedCard, SelectionPage
from proofbook.model.verdict import Judgement
from proofbook.steps.branch import with_cards
from proofbook.steps.edits import spec_and_policy_edits
from proofbook.steps.in_play import commit_named, work_between, work_in_play
from proofbook.steps.past import read_past
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.survey import open_stores, statuses


class Selection(Struct, frozen=True):
    page: SelectionPage  # without its cards
    statuses: list[CardStatus]
    activity: Activity
    elsewhere: frozenset[str] = frozenset()  # upper-case ids, as `SelectedCard.elsewhere`

    def page_of(self, reviews: Sequence[ReviewPage]) -> SelectionPage:
        """`reviews` has a page for each status that has a run, in their order."""
        unplaced = iter(reviews)
        cards = (
            SelectedCard(
                id=status.card.id,
                title=(status.spec and status.spec.title) or status.card.title,
                newest=next(unplaced) if status.record else None,
                error=status.error,
                elsewhere=status.card.id.upper() in self.elsewhere,
            )
            for status in self.statuses
        )
        return replace(self.page, cards=tuple(cards))


def select(project: Snapshot, names: Sequence[str], epic: str | None) -> Selection:
    """`names` are ids, or one range. With neither them nor an epic, it is this branch."""
    if epic is not None:
        return _epic(project, epic)
    if not names:
        return _branch(project)
    if ".." in names[0]:
        return _range(project, names[0])
    return _judged(project, SelectionPage(kind="cards"), list(dict.fromkeys(map(project.catalog.find, names))))


def _branch(project: Snapshot) -> Selection:
    project.base.require()
    work = work_in_play(project)
    found = _judged(project, SelectionPage(kind="branch", name=project.base.branch), work.cards)
    branch = with_cards(project, work, found.statuses)
    page = replace(
        found.page,
        base=branch.base.name if branch.base else "",
        judgement=branch.judgement,
        sign_offs=branch.sign_offs,
        earlier=tuple(branch.earlier),
        edits=spec_and_policy_edits(project, branch.base.fork, None) if branch.base else (),
        weakened=branch.weakened,
        loose=branch.loose,
    )
    return replace(found, page=page)


def _range(project: Snapshot, name: str) -> Selection:
    old, new = (commit_named(project, end or "HEAD") for end in re.split(r"\.\.\.?", name, maxsplit=1))
    work, head = work_between(project, old, new), project.repo.head
    fork = "".join(project.repo.lines("merge-base", old, new, check=False)) or old
    page = SelectionPage(kind="range", name=name, edits=spec_and_policy_edits(project, fork, new), loose=work.loose)
    apart = (*project.work.between(new, head).workers, *project.work.between(head, new).workers) if new != head else ()
    return replace(_judged(project, page, work.cards), elsewhere=frozenset(apart))


def _epic(project: Snapshot, name: str) -> Selection:
    catalog = project.catalog
    cards = [card for card in catalog.cards if card.epic.casefold() == name.strip().casefold()]
    if not cards:
        cure = f"The epics are: {listed(sorted({card.epic for card in catalog.cards})) or 'none'}."
        raise ProofbookError("EPIC_NOT_FOUND", f"no card is in an epic named {name}", cure)
    # A row that cannot be read may be one of this epic's cards.
    unread = tuple(finding("backlog", project.layout.backlog.name, error=problem) for problem in catalog.problems)
    judgement = Judgement("refused" if unread else "pass", findings=unread)
    page = SelectionPage(kind="epic", name=cards[0].epic, judgement=judgement)
    return _judged(project, page, [card for card in cards if card.state != "cut"])


def _judged(project: Snapshot, page: SelectionPage, cards: Sequence[Card]) -> Selection:
    past = read_past(project, cards)
    judged = list(statuses(project, open_stores(project, cards), past.history, patches=True))
    title = project.policy.title or project.layout.root.name
    return Selection(replace(page, project=title, commit=project.repo.head), judged, past.activity)
