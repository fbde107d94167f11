"""`approve` and `reject`: a decision on a card's newest sealed run, or on all that a branch has in play."""

from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking import deciding
from proofbook.checking.signed_off import SignedOff
from proofbook.checking.status import CardStatus
from proofbook.errors import ProofbookError
from proofbook.model.cards import Card
from proofbook.model.review import Actor, Decision, SignOff
from proofbook.model.verdict import Judgement
from proofbook.site.refresh import refresh_card
from proofbook.steps.branch import branch_basis, branch_status, own_decisions
from proofbook.steps.offer import offer_stores
from proofbook.steps.past import read_past
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.survey import status_of
from proofbook.store import decisions
from proofbook.store.card import CardStore
from proofbook.store.writer import writing

# Why an approval was not stored.
Obstacle = Literal["", "refused", "needs-person", "needs-signature", "rejected-by-person"]


class DecisionRequest(Struct, frozen=True):
    decision: Decision
    actor: Actor
    at_terminal: bool  # or in the viewer
    note: str = ""
    sign: bool = False


class Decided(Struct, frozen=True):
    subject: str  # the card, or the branch
    run: str | None
    judgement: Judgement  # with the decision, if it was stored
    sign_off: SignOff | None
    obstacle: Obstacle = ""
    is_branch: bool = False


def decide(project: Snapshot, card_id: str, request: DecisionRequest, run: str | None = None) -> Decided:
    """`run` is the run that the decider saw; it must still be the newest."""
    card = project.catalog.find(card_id)
    past = read_past(project, [card])
    with writing(project.layout, card, project.checkout) as writer:
        status = status_of(project, writer.store, past.history)
        if not (status.run and status.judgement and status.record_hash):
            raise ProofbookError("RUN_NOT_FOUND", f"{card.id} has no sealed run", f"Run `proofbook attest {card.id}`.")
        if run is not None and run != status.run.name:
            problem = f"the newest run of {card.id} is {status.run.name}, not {run}"
            raise ProofbookError("RUN_SUPERSEDED", problem, "Review the newest run, then decide on that.")
        before = SignedOff(status.judgement, status.decisions, status.rejection)
        about = SignOff(request.decision, status.run.name, status.record_hash, request.actor, datetime.now(UTC))
        about = status.basis.bind(replace(about, subject=card.id))
        made = _made(project, request, about, before, status.sign_offs, card.folder)
        if obstacle := _obstacle(project, made, before):
            return Decided(card.id, status.run.name, status.judgement, None, obstacle)
        writer.add_decision(made)
        project.branch.reviewers.kept.add(card.folder, made)
        offer_stores(project, [writer.store])
    _tell_earlier_cards(project, made)
    status = status_of(project, CardStore(project.layout, card, project.checkout), past.history)
    refresh_card(project, status, past)
    return Decided(card.id, made.run, status.gate_judgement, made)


def decide_branch(project: Snapshot, request: DecisionRequest) -> list[Decided]:
    """On each card in play, and on the branch itself where no card carries its findings."""
    project.base.require()
    status = branch_status(project)
    decided = [_on_card(project, each, request) for each in status.cards]
    if status.judgement.findings or status.sign_offs or not any(card.record_hash for card in status.cards):
        decided.append(_on_branch(project, request, SignedOff(status.judgement, status.sign_offs)))
    return decided


def _on_card(project: Snapshot, status: CardStatus, request: DecisionRequest) -> Decided:
    if status.record_hash:
        return decide(project, status.card.id, request)
    return Decided(status.card.id, None, status.gate_judgement, None, "refused")


def _on_branch(project: Snapshot, request: DecisionRequest, before: SignedOff) -> Decided:
    name, folder = project.base.branch or "HEAD", project.layout.roll
    about = branch_basis(project).bind(
        SignOff(request.decision, "", "", request.actor, datetime.now(UTC), subject=name)
    )
    made = _made(project, request, about, before, before.decisions, folder)
    if obstacle := _obstacle(project, made, before):
        return Decided(name, None, before.judgement, None, obstacle, is_branch=True)
    project.generated.ignore()
    decisions.write_decision(folder, made)
    project.branch.reviewers.kept.add(folder, made)
    _tell_earlier_cards(project, made)
    return Decided(name, None, own_decisions(project, project.branch.findings()).judgement, made, is_branch=True)


def _made(
    project: Snapshot,
    request: DecisionRequest,
    about: SignOff,
    before: SignedOff,
    known: Sequence[SignOff],
    folder: Path,
) -> SignOff:
    """The whole decision, masked and then signed, as it will be read."""
    name, note = (text.encode(errors="replace").decode() for text in (project.repo.setting("user.name"), request.note))
    asked = (*(found for word in before.judgement.words for found in word.findings), *before.judgement.findings)
    made = replace(
        about,
        name=name,
        note=project.known.masker.mask(note),
        id=decisions.new_id(about.time),
        follows=tuple(
            dict.fromkeys(each.id for each in (*known, *project.branch.reviewers.deleted_rejections(folder)))
        ),
        answers=tuple(found for found in asked if found.decider == "person" and request.decision == "approved"),
        at_terminal=request.at_terminal and request.actor == "human",
    )
    made = project.masker.clear(made).value
    if request.sign:
        from proofbook.git.signing import sign

        made = replace(made, signature=sign(project.repo, deciding.signed_text(made)))
    return project.branch.reviewers.checked(made, folder)


def _obstacle(project: Snapshot, made: SignOff, before: SignedOff) -> Obstacle:
    if made.decision == "rejected":
        return ""
    if before.judgement.verdict == "refused" and not before.judgement.awaits_person:
        return "refused"
    if not made.by_person and before.judgement.findings:
        return "needs-person" if project.branch.reviewers.listed is None else "needs-signature"
    return "" if deciding.in_order([*before.decisions, made])[-1].decision == "approved" else "rejected-by-person"


def _tell_earlier_cards(project: Snapshot, made: SignOff) -> None:
    """Each card whose tests a person has let go gets a copy of the approval, and so can show it for good."""
    keys = {found.facts["earlier"].upper() for found in made.answers if made.by_person and "earlier" in found.facts}
    cards: list[Card] = [
        project.catalog.find(key) for key in sorted(keys & project.catalog.ids - {made.subject.upper()})
    ]
    past = read_past(project, cards)
    for card in cards:
        with writing(project.layout, card, project.checkout) as writer:
            writer.add_decision(made)
        refresh_card(project, status_of(project, CardStore(project.layout, card, project.checkout), past.history), past)
