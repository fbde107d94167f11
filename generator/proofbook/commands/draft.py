"""`draft`: proposes a card's map."""

from typing import Any

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking.assess import Collected, draft_map
from proofbook.model.cards import Card, Criterion
from proofbook.model.evidence import Claim
from proofbook.steps.collect import collect_card
from proofbook.steps.offer import offer_stores
from proofbook.steps.past import read_past
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.supplied import tie_supplied
from proofbook.store import acmap
from proofbook.store.card import CardStore
from proofbook.store.writer import card_lock, writing


class Draft(Struct, frozen=True):
    card: Card
    criteria: tuple[Criterion, ...]
    claims: tuple[Claim, ...]
    entries: list[dict[str, Any]]  # as they are, or would be, in the file
    changed: bool = False


def draft(project: Snapshot, card_id: str, *, dry_run: bool = False) -> Draft:
    card = project.catalog.find(card_id)
    if dry_run:
        with card_lock(project.layout, card, reading=True):
            return _drafted(project, CardStore(project.layout, card, project.checkout))[0]
    with writing(project.layout, card, project.checkout) as writer:
        drafted, found = _drafted(project, writer.store)
        tie_supplied(found.evidence)
        changed = writer.save_map(drafted.claims)
        offer_stores(project, [writer.store])
    return replace(drafted, changed=changed)


def _drafted(project: Snapshot, store: CardStore) -> tuple[Draft, Collected]:
    past = read_past(project, [store.card])
    found = collect_card(project, store, past)
    claims = draft_map(found, past.activity.signals(store.card.id), project.masker)
    return Draft(store.card, found.criteria, tuple(claims), acmap.entries_for(claims, store.map)), found
