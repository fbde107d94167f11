"""What git and the loop know of some cards, each source read once for all of them."""

from collections.abc import Sequence

from msgspec import Struct

from proofbook.checking.first_recorded import FirstRecorded
from proofbook.checking.history import History
from proofbook.checking.work import Work
from proofbook.cycles.activity import Activity
from proofbook.git.history import log_command, outside_command
from proofbook.model.cards import Card
from proofbook.steps.snapshot import Snapshot

_FEW_CARDS = 20


class Past(Struct, frozen=True):
    history: History
    activity: Activity
    first_recorded: FirstRecorded
    work: Work  # of the branch
    cards: Sequence[Card]
    named: frozenset[str] = frozenset()  # the ids on the command line, in upper case


def read_past(project: Snapshot, cards: Sequence[Card], *, whole: bool = False) -> Past:
    """With `whole`, or for many cards, all of the loop's activity is read."""
    layout, repo, catalog = project.layout, project.repo, project.catalog
    ids = [card.id.upper() for card in cards]
    if ids:
        repo.ahead(*log_command(repo, ids))
        repo.ahead(*outside_command(repo, [repo.head]))
        project.base.look_ahead()
    activity = Activity(layout, catalog, repo, project.masker, None if whole or len(ids) > _FEW_CARDS else ids)
    reported = {card: activity.commit_hashes(card) for card in ids}
    history = History(project.tree, project.base, catalog.ids, reported)
    return Past(history, activity, FirstRecorded(layout, catalog), project.work, cards)
