"""What the checked-out branch means for a verdict: its rules, its lost criteria, the earlier cards, and who decides."""

from functools import cached_property

from msgspec.structs import replace

from proofbook.checking.carried import with_earlier_rows
from proofbook.checking.code import CodeTree
from proofbook.checking.deleted_cards import criteria_of_deleted_cards, rejections_of_deleted_cards
from proofbook.checking.earlier import EarlierCards
from proofbook.checking.findings import WORDING, as_signed, finding, identity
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
from proofbook.store import records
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
        self._layout, self._catalog, self._work = layout, catalog, work
        self.rules = RuleChanges(layout, base, policy)
        self.reviewers = Reviewers(layout, checkout)
        outcomes = OutcomeStore(layout, checkout, lambda: work.new_records)
        self.earlier = EarlierCards(catalog, base, tree, work, self.reviewers, outcomes)
        self._lost = LostCriteria(base, catalog, tree.repo.head)

    def findings(self, card: str = "") -> list[Finding]:
        """Those that every card in play gets. With no card in play they are the branch's own."""
        loosened = (finding("policy-loosened", card, change=c, state=digest(c)) for c in self.rules.loosened)
        deleted = (finding(cause, card, deleted=other, text=text) for cause, other, text in self._deleted)
        # An approval is bound to a finding as it is stored.
        found = self.masker.clear([*loosened, *deleted, *self.earlier.findings(card)]).value
        return list(map(as_signed, found)) if found and self.reviewers.listed is not None else found

    @cached_property
    def _deleted(self) -> list[tuple[str, str, str]]:
        """A card may be given up along with all of its work."""
        lost = [("card-deleted", *each) for each in criteria_of_deleted_cards(self.base, self._catalog, self._work)]
        lost += [("rejected-card-deleted", *each) for each in rejections_of_deleted_cards(self.base, self._catalog)]
        return lost if lost and self.earlier.has_changed_code else []

    def findings_of(self, store: CardStore, spec: Spec | None) -> list[Finding]:
        """For a card that is being delivered on this branch."""
        lost = self.masker.clear(self._lost.findings(store, spec)).value
        found = [*lost, *self.findings(store.card.id), *self._merged_unanswered(store)]
        return [*{identity(each): each for each in found}.values(), *self.earlier.regressions_of(store.card.id, spec)]

    def _merged_unanswered(self, store: CardStore) -> list[Finding]:
        """Work that reached the base while it waited for a person still does, though no comparison shows it now."""
        base, waiting = self.base, {run.path for run in store.own_runs if run.head and run.head.judgement.findings}
        if not (base.found and waiting):
            return []
        run = next((run for run in store.own_runs if base.name_in(base.found.fork, run.path / records.NAME)), None)
        if run is None or run.path not in waiting or (record := store.record(run)) is None:
            return []
        asked = [found for found in record.judgement.findings if found.cause in PERSONS_BRANCH_CAUSES]
        merged = (each for each in store.decisions if asked and self.reviewers.is_in_base(each, store.card.folder))
        words = (each for each in merged if self.reviewers.checked(each, store.card.folder, record).by_person)
        answered = {identity(found) for word in words for found in word.answers}
        return [found for found in asked if identity(found) not in answered]

    def added_to(self, given: JudgeInput, store: CardStore) -> JudgeInput:
        return replace(
            given,
            claims=given.claims and with_earlier_rows(given.claims, store),
            from_branch=self.findings_of(store, given.spec),
            locked=self.reviewers.listed is not None,
        )

    def noted_in(self, record: RunRecord) -> RunRecord:
        tip = self.base.found.tip if self.base.found else ""
        return replace(
            record,
            gate=self.rules.gate,
            base=tip,
            on_branch=self.base.branch != self.base.default,
            on_others_branch=bool(self._work.in_name) and record.card.upper() not in self._work.in_name,
            locked=self.reviewers.listed is not None,
            regressions=self.earlier.for_record(),
        )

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
