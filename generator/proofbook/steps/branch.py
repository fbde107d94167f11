"""How the checked-out branch stands: its cards in play, its own findings, and the cards that passed before."""

from collections.abc import Sequence

from msgspec import Struct

from proofbook.checking.basis import Basis
from proofbook.checking.findings import finding, identity
from proofbook.checking.signed_off import SignedOff, signed_off, standing
from proofbook.checking.status import CardStatus
from proofbook.model.branch import Base, EarlierCard, WeakenedTest
from proofbook.model.cards import Card
from proofbook.model.change import Commit
from proofbook.model.review import Decision, SignOff
from proofbook.model.verdict import Finding, Judgement, Verdict
from proofbook.steps.change import branch_change
from proofbook.steps.in_play import InPlay, rows_made_unreadable, work_in_play
from proofbook.steps.past import read_past
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.survey import open_stores, statuses
from proofbook.store.decisions import read_decisions


class BranchStatus(Struct, frozen=True):
    base: Base | None
    judgement: Judgement  # of the branch itself; cards in play carry its findings for it
    sign_offs: tuple[SignOff, ...]  # on the branch itself; the one that stands is the last
    cards: list[CardStatus]
    earlier: list[EarlierCard]
    loose: tuple[Commit, ...]
    weakened: tuple[WeakenedTest, ...]
    rejection: SignOff | None = None  # of the branch before it changed, if nobody has decided since

    @property
    def decision(self) -> Decision | None:
        return standing(self.sign_offs, self.judgement)

    @property
    def is_rejected(self) -> bool:
        return "rejected" in (self.decision, *(card.decision for card in self.cards))

    @property
    def findings(self) -> list[Finding]:
        """Its own and its cards'."""
        return [*self.judgement.findings, *(found for card in self.cards for found in card.gate_judgement.findings)]

    @property
    def verdict(self) -> Verdict:
        return "refused" if self.findings or self.is_rejected else "pass"

    @property
    def awaits_person(self) -> bool:
        return Judgement(self.verdict, findings=tuple(self.findings)).awaits_person and not self.is_rejected


def branch_status(project: Snapshot, named: Sequence[Card] = ()) -> BranchStatus:
    work = work_in_play(project, named)
    history = read_past(project, work.cards).history
    cards = list(statuses(project, open_stores(project, work.cards), history, patches=True))
    # Nothing ties another tool's run to the code that is here now.
    unsealed = [finding("unsealed", each.card.id) for each in cards if each.record and not each.record_hash]
    return with_cards(project, work, cards, unsealed)


def with_cards(project: Snapshot, work: InPlay, cards: list[CardStatus], more: Sequence[Finding] = ()) -> BranchStatus:
    """`cards` are those of `work`, judged. `more` are findings of the branch that only this command knows of."""
    more = [*more, *(finding("backlog", "", error=problem) for problem in rows_made_unreadable(project))]
    carriers = [card for card in cards if card.record_hash and not card.merged]
    own = SignedOff(Judgement("refused" if more else "pass", findings=tuple(more)))
    left_out = project.branch.earlier.left_out()
    if carriers and left_out:
        own = own_decisions(project, [*more, *left_out])
    elif not carriers:
        found = [*project.branch.findings(), *more, *left_out]
        if all(each.decider == "person" for each in found):
            found += project.branch.earlier.other_failures()
        own = own_decisions(project, found)
    earlier = project.branch.earlier.states({card.id.upper() for card in work.cards})
    base, weakened = project.base.found, project.branch.earlier.weakened_others()
    return BranchStatus(base, own.judgement, own.decisions, cards, earlier, work.loose, weakened, own.rejection)


def own_decisions(project: Snapshot, findings: Sequence[Finding]) -> SignedOff:
    """Those that the base has are about branches that were merged."""
    judgement = Judgement("refused" if findings else "pass", findings=tuple(findings))
    folder, reviewers = project.layout.roll, project.branch.reviewers
    given = [decision for decision in read_decisions(folder) if not reviewers.is_in_base(decision, folder)]
    given += reviewers.deleted_rejections(folder)
    return signed_off(judgement, given, folder, reviewers, branch_basis(project)) if given else SignedOff(judgement)


def branch_basis(project: Snapshot) -> Basis:
    asked = (repr(identity(found)) for found in project.branch.findings() if found.decider == "person")
    change = branch_change(project)
    return Basis(tuple(asked), change.digest or "none", change.footprint)
