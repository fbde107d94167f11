"""`build --attest`: seals every Done card that is waiting for it."""

from collections.abc import Sequence

from proofbook.errors import ProofbookError
from proofbook.model.cards import Card
from proofbook.steps.attest import attest_card
from proofbook.steps.parallel import Progress, spread
from proofbook.steps.past import read_past
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.survey import open_stores
from proofbook.store.card import CardStore
from proofbook.store.runs import open_run


def attest_waiting(project: Snapshot, progress: Progress | None) -> dict[str, str]:
    """Attest the Done cards that have an open run, or commits and no run. Card -> its verdict, or `error`."""
    done = open_stores(project, [card for card in project.catalog.cards if card.state == "done" and not card.rivals])
    # The build that follows reports a card that cannot be read.
    unfinished = [s for s in done if isinstance(s, CardStore) and (open_run(s.own_runs) or not s.runs)]
    if not unfinished:
        return {}
    past = read_past(project, [store.card for store in unfinished])
    waiting = [store.card for store in unfinished if past.history.commits(store.card) or store.runs]
    project.offerer.load()
    project.branch.load()

    def work(cards: Sequence[Card]) -> list[str]:
        past.history.read_diffs(cards)
        return [verdict_of(card) for card in cards]

    def verdict_of(card: Card) -> str:
        try:
            return attest_card(project, project.catalog.find(card.id), past).page.review.judgement.verdict
        except (ProofbookError, OSError) as error:
            project.notices.warn(f"{card.id} could not be attested: {error}")
            return "error"

    with project.gate.shared_by_workers():
        verdicts = spread(work, waiting, project.notices.warnings, progress)
    return {card.id: verdict for card, verdict in zip(waiting, verdicts, strict=True)}
