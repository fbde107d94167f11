"""How cards stand now, one or many."""

from collections.abc import Callable, Iterator, Sequence
from typing import TypeVar

from proofbook.checking.history import History
from proofbook.checking.since_seal import read_ahead
from proofbook.checking.status import CardStatus, card_status
from proofbook.errors import ProofbookError
from proofbook.model.cards import Card
from proofbook.steps.parallel import Progress, spread
from proofbook.steps.past import Past, read_past
from proofbook.steps.snapshot import Snapshot
from proofbook.store.card import CardStore
from proofbook.store.runs import Run, newest_finished

T = TypeVar("T")


def survey(
    project: Snapshot, cards: Sequence[Card], tell: Callable[[CardStatus, History], T], progress: Progress | None = None
) -> list[T]:
    """What `tell` makes of each card's status."""
    project.look_ahead()
    history = read_past(project, cards).history
    history.load()
    project.branch.load()

    def work(batch: Sequence[Card]) -> list[T]:
        return [
            tell(status, history) for status in statuses(project, open_stores(project, batch), history, patches=False)
        ]

    return spread(work, cards, project.notices.warnings, progress)


def open_stores(project: Snapshot, cards: Sequence[Card]) -> list[CardStore | CardStatus]:
    """A card whose folder cannot be read gives its status at once."""
    stores: list[CardStore | CardStatus] = []
    for card in cards:
        try:
            stores.append(CardStore(project.layout, card, project.checkout))
        except OSError as error:
            stores.append(CardStatus(card, error=str(error)))
    return stores


def statuses(
    project: Snapshot, stores: Sequence[CardStore | CardStatus], history: History, *, patches: bool
) -> Iterator[CardStatus]:
    """One card's fault is kept as its error, and the others go on."""
    newest = {store.card: newest_finished(store.runs) for store in stores if isinstance(store, CardStore)}
    history.read_diffs([card for card, run in newest.items() if run and run.kind == "unsealed"], patches=patches)
    read_ahead([store for store in stores if isinstance(store, CardStore)], history)
    for store in stores:
        try:
            yield status_of(project, store, history) if isinstance(store, CardStore) else store
        except (ProofbookError, OSError) as error:
            yield CardStatus(store.card, error=str(error))


def status_of(project: Snapshot, store: CardStore, history: History, run: Run | None = None) -> CardStatus:
    return card_status(store, project.catalog.spec(store.card), history, project.branch, run)


def look_up(project: Snapshot, card_id: str, run_name: str | None = None) -> tuple[CardStatus, Past]:
    """One card's newest finished run, or the named one."""
    card = project.catalog.find(card_id)
    store, past = CardStore(project.layout, card, project.checkout), read_past(project, [card])
    run = next((run for run in store.runs if run.name == run_name and run.kind != "open"), None)
    if run_name not in (None, "latest") and run is None:
        cure = f"`proofbook runs list {card.id}` lists them."
        raise ProofbookError("RUN_NOT_FOUND", f"{card.id} has no finished run named {run_name}", cure)
    return status_of(project, store, past.history, run), past


def no_finished_run(card: Card) -> ProofbookError:
    return ProofbookError("RUN_NOT_FOUND", f"{card.id} has no finished run", f"Run `proofbook attest {card.id}`.")
