"""`open`: makes the folder that a card's evidence goes into."""

from pathlib import Path

from proofbook.checking.assess import code_of
from proofbook.checking.collect import Evidence
from proofbook.model.cards import Card
from proofbook.steps.offer import offer_stores
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.supplied import tie_supplied
from proofbook.store.card import CardStore
from proofbook.store.writer import writing


def open_run(project: Snapshot, card_id: str) -> tuple[Card, Path]:
    card = project.catalog.find(card_id)
    with writing(project.layout, card, project.checkout) as writer:
        store = writer.store
        if chosen := store.chosen_run(None):
            code = code_of(project.tree, store, spec := project.catalog.spec(card))
            tie_supplied(Evidence(store, spec, chosen, code, project.repo, project.masker))
        run = writer.open_run(chosen)
        offer_stores(project, [CardStore(project.layout, card, project.checkout)])
    return card, run
