"""`confirm`: accepts drafted claims, or binds one to its reworded criterion."""

from collections.abc import Sequence

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking.assess import draft_map
from proofbook.checking.binding import place
from proofbook.model.cards import Card, Criterion
from proofbook.model.change import CodeState
from proofbook.model.evidence import Claim
from proofbook.model.verdict import POSITIVE, Judgement
from proofbook.steps.collect import collect_card
from proofbook.steps.linking import criteria_numbered
from proofbook.steps.offer import offer_stores
from proofbook.steps.past import read_past
from proofbook.steps.preview import preview
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.supplied import tie_supplied
from proofbook.store.writer import writing

_DECLINED = {
    "fail": "its evidence shows a failure, which confirming never lifts",
    "missing": "there is no evidence to confirm",
    "partial": "its row says `partial`; change that in ac-map.json",
    "blocked": "its row says `blocked`; change that in ac-map.json",
}


class Confirmation(Struct, frozen=True):
    card: Card
    confirmed: tuple[str, ...]
    declined: dict[str, str]  # criterion id -> why not
    judgement: Judgement  # as an attest would give it now


def confirm(
    project: Snapshot, card_id: str, numbers: Sequence[int], reason: str = "", *, by_person: bool = False
) -> Confirmation:
    card, reason = project.catalog.find(card_id), project.known.masker.mask(reason.strip())
    by = project.masker.mask(project.repo.setting("user.name")), by_person
    past = read_past(project, [card])
    with writing(project.layout, card, project.checkout) as writer:
        found = collect_card(project, writer.store, past)
        chosen = criteria_numbered(card, found.criteria, numbers)
        drafted = draft_map(found, past.activity.signals(card.id), project.masker)
        claims = [
            _accepted(claim, criterion, reason, found.code.now, by) if criterion and criterion in chosen else claim
            for claim, criterion in zip(drafted, place(drafted, found.criteria), strict=True)
        ]
        judgement = preview(project, found, claims)
        rulings = (ruling for ruling in judgement.criteria if found.criteria[ruling.number - 1] in chosen)
        if declined := {ruling.id: why for ruling in rulings if (why := _DECLINED.get(ruling.status))}:
            claims = [old if old.ac in declined else new for old, new in zip(drafted, claims, strict=True)]
            judgement = preview(project, found, claims)
        tie_supplied(found.evidence)
        writer.save_map(claims)
        offer_stores(project, [writer.store])
    return Confirmation(card, tuple(c.id for c in chosen if c.id not in declined), declined, judgement)


def _accepted(claim: Claim, criterion: Criterion, reason: str, code: CodeState | None, by: tuple[str, bool]) -> Claim:
    if claim.status not in POSITIVE and claim.status != "needs-confirmation":
        return claim
    status = claim.status if claim.status in POSITIVE else "pass"
    claim = replace(claim, status=status, criterion=criterion.hash, drafted=False)
    if claim.reason and not reason:
        return claim  # the reason stays that of whoever gave it
    claim = replace(claim, by=by[0], by_person=by[1])
    return replace(claim, reason=reason, accepted_code=code) if reason else claim
