"""`link`: states what proves a criterion."""

from msgspec.structs import replace

from proofbook.checking.assess import draft_map
from proofbook.checking.binding import place
from proofbook.model.cards import Card, Criterion
from proofbook.model.evidence import Citation, Claim
from proofbook.model.verdict import Judgement
from proofbook.steps.collect import collect_card
from proofbook.steps.linking import criteria_numbered
from proofbook.steps.offer import offer_stores
from proofbook.steps.past import read_past
from proofbook.steps.preview import preview
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.supplied import tie_supplied
from proofbook.store.writer import writing


def link_manual(project: Snapshot, card_id: str, number: int, how: str, *, by_person: bool) -> tuple[Card, Judgement]:
    """Leave the criterion to a person. Gives the judgement that an attest would."""
    card = project.catalog.find(card_id)
    past, name = read_past(project, [card]), project.repo.setting("user.name")
    how, name = (project.known.masker.mask(text.encode(errors="replace").decode()) for text in (how.strip(), name))
    with writing(project.layout, card, project.checkout) as writer:
        found = collect_card(project, writer.store, past)
        (chosen,) = criteria_numbered(card, found.criteria, [number])
        drafted = draft_map(found, past.activity.signals(card.id), project.masker)
        claims = [
            _manual(claim, chosen, how, name, by_person) if criterion == chosen else claim
            for claim, criterion in zip(drafted, place(drafted, found.criteria), strict=True)
        ]
        tie_supplied(found.evidence)
        writer.save_map(claims)
        offer_stores(project, [writer.store])
        return card, preview(project, found, claims)


def _manual(claim: Claim, criterion: Criterion, how: str, by: str, by_person: bool) -> Claim:
    """What a draft cited goes, since recorded results are always judged with the row. What a person cited stays."""
    kept = () if claim.drafted else tuple(citation for citation in claim.evidence if citation.kind != "manual")
    evidence = (*kept, Citation("manual", how))
    claim = replace(claim, status="pass", evidence=evidence, criterion=criterion.hash, drafted=False)
    return claim if claim.reason else replace(claim, by=by, by_person=by_person)
