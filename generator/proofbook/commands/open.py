"""`open`: makes the folder that a card's evidence goes into."""

from pathlib import Path

from proofbook.model.cards import Card
from proofbook.steps.offer import offer_stores
from proofbook.steps.snapshot import Snapshot
from proofbook.store.card import CardStore
from proofbook.store.writer import writing


def open_run(project: Snapshot, card_id: str) -> tuple[Card, Path]:
    card = project.catalog.find(card_id)
    with writing(project.layout, card, project.checkout) as writer:
        run = writer.open_run(writer.store.chosen_run(None))
        offer_stores(project, [CardStore(project.layout, card, project.checkout)])
    return card, run
