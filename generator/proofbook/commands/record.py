"""`record`: runs a command, and keeps its output, its reports and the state of the code as evidence."""

from proofbook.model.branch import EarlierCard
from proofbook.model.cards import Card
from proofbook.model.evidence import Recording
from proofbook.site.refresh import refresh_site
from proofbook.steps.recording import RecordRequest, record_cards
from proofbook.steps.snapshot import Snapshot


def record(before: Snapshot, card_id: str, request: RecordRequest) -> tuple[Card, Recording, list[EarlierCard]]:
    """With the earlier cards that the branch has harmed."""
    card = before.catalog.find(card_id)
    recorded = record_cards(before, [card], request)
    if recorded.has_shifted:
        refresh_site(recorded.after)
    earlier = recorded.after.branch.earlier.states({card.id.upper()}) if recorded.execution.reports else []
    return card, recorded.recordings[0], [each for each in earlier if each.is_harmed]
