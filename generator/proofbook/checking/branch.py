"""What the checked-out branch means for a verdict: its rules, its lost criteria, the earlier cards, and who decides."""

from functools import cached_property

from msgspec.structs import replace

from proofbook.checking.code import CodeTree
from proofbook.checking.earlier import EarlierCards
from proofbook.checking.findings import WORDING, finding
from proofbook.checking.loosening import RuleChanges
from proofbook.checking.proofs import JudgeInput
from proofbook.checking.reviewers import Reviewers
from proofbook.checking.weakening import LostCriteria
from proofbook.checking.work import Work
from proofbook.git.base import BaseBranch
from proofbook.model.cards import Spec
from proofbook.model.review import RunRecord
from proofbook.model.settings import Policy
from proofbook.model.verdict import Finding
from proofbook.sources.catalog import Catalog
from proofbook.stamps import digest
from proofbook.store.branches import Checkout
from proofbook.store.card import CardStore
from proofbook.store.outcomes import OutcomeStore

PERSONS_BRANCH_CAUSES = frozenset(
    cause
    for cause, (rule, _, _) in WORDING.items()
    if rule in ("criteria-weakened", "policy-loosened") or cause.startswith("earlier-")
)


class BranchChecks:
    def __init__(
        self, catalog: Catalog, policy: Policy, base: BaseBranch, tree: CodeTree, checkout: Checkout, work: Work
    ) -> None:
        layout, self.base, self.policy, self.masker = catalog.layout, base, policy, tree.masker
        self._layout = layout
        self.rules = RuleChanges(layout, base, policy)
        self.reviewers = Reviewers(layout, base)
        self.earlier = EarlierCards(catalog, base, tree, work, self.reviewers, OutcomeStore(layout, checkout))
        self._lost = LostCriteria(base, catalog)

    def findings(self, card: str = "") -> list[Finding]:
        """Those that every card in play gets. With no card in play they are the branch's own."""
        loosened = (finding("policy-loosened", card, change=c, state=digest(c)) for c in self.rules.loosened)
        # An approval is bound to a finding as it is stored.
        return self.masker.clear([*loosened, *self.earlier.findings(card)]).value

    def findings_of(self, store: CardStore, spec: Spec | None) -> list[Finding]:
        """For a card that is being delivered on this branch."""
        lost = self.masker.clear(self._lost.findings(store, spec)).value
        return [*lost, *self.findings(store.card.id), *self.earlier.regressions_of(store.card.id, spec)]

    def added_to(self, given: JudgeInput, store: CardStore) -> JudgeInput:
        # A reason that let the last run pass needs no one again, though older maps do not say who gave it.
        last = store.last_record
        rows = last.rows or () if last and last.judgement.verdict == "pass" else ()
        settled = [(row.reason, row.accepted_code) for row in rows if row.reason]
        claims = given.claims and [
            replace(claim, by_person=True) if (claim.reason, claim.accepted_code) in settled else claim
            for claim in given.claims
        ]
        return replace(
            given,
            claims=claims,
            from_branch=self.findings_of(store, given.spec),
            locked=self.reviewers.listed is not None,
        )

    def noted_in(self, record: RunRecord) -> RunRecord:
        tip = self.base.found.tip if self.base.found else ""
        return replace(record, gate=self.rules.gate, base=tip, locked=self.reviewers.listed is not None)

    def load(self) -> None:
        """Read now, so that workers started later do not each read for themselves."""
        _ = self.stamp
        if self.base.found:
            self.base.listing(self.base.found.fork)
            self.reviewers.deleted_rejections(self._layout.roll)

    @cached_property
    def stamp(self) -> str:
        """Differs when anything here that bears on every card does."""
        return digest(self.findings(), self.reviewers.listed, self.rules.gate)
