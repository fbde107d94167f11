"""How the cards that passed before this work stand: by what the branch did to their tests, and by how those ran."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from functools import cached_property
from pathlib import Path

from proofbook.checking.changed_tests import ChangedTests
from proofbook.checking.code import Code, CodeTree
from proofbook.checking.earlier_seals import EarlierSeal, read_seals
from proofbook.checking.findings import finding, identity, listed
from proofbook.checking.owntests import numbers_of
from proofbook.checking.reviewers import Reviewers
from proofbook.checking.work import Work
from proofbook.git.base import BaseBranch
from proofbook.model.branch import CardOutcome, Citing, EarlierCard, EarlierState, RemovedTest, WeakenedTest
from proofbook.model.cards import Spec
from proofbook.model.change import CodeState
from proofbook.model.review import SignOff
from proofbook.model.tests import Case
from proofbook.model.verdict import Finding
from proofbook.sources.catalog import Catalog
from proofbook.stamps import digest
from proofbook.store.decisions import read_decisions
from proofbook.store.outcomes import OutcomeStore

MOST_REGRESSIONS = 5  # that get a finding each; one more names the rest


class EarlierCards:
    """A key is a card's id in upper case."""

    def __init__(
        self, catalog: Catalog, base: BaseBranch, tree: CodeTree, work: Work, reviewers: Reviewers, store: OutcomeStore
    ) -> None:
        self._catalog, self._tree, self._work, self._reviewers = catalog, tree, work, reviewers
        self.base, self.store, self.tests = base, store, ChangedTests(base, tree)
        self._last_tested: tuple[CodeState | None, bool] = None, False

    @cached_property
    def seals(self) -> dict[str, EarlierSeal]:
        """Less the cards that the branch sets out to change, which are judged anew."""
        found = read_seals(self.base, self._catalog, self._work.below)
        return {key: seal for key, seal in found.items() if not (seal.is_in_base and self._is_reworked(key))}

    @property
    def code(self) -> Code:
        tested = self.store.current.code
        return self._tree.code(documents_count=False, by_products=tested.by_products if tested else ())

    @cached_property
    def has_changed_code(self) -> bool:
        found = self.base.found
        return bool(found and self.code.changed_since(CodeState(found.fork)))

    def states(self, in_play: Collection[str]) -> list[EarlierCard]:
        """A card in play is among them only while something stands against the seal that the base has."""
        found = ((key, self._state(key, seal.card, seal.title)) for key, seal in self.seals.items())
        return [card for key, card in found if key not in in_play or card.is_harmed]

    def state_of(self, card: str) -> EarlierCard | None:
        """None if nothing is known of it since its seal."""
        key = card.upper()
        is_known = key in self.store.current.cards or key in self.store.held or key in self._removed_from_source
        return self._state(key, card, "") if is_known and not self._is_reworked_in_base(key) else None

    def findings(self, card: str) -> Iterator[Finding]:
        """For a card in play, or for the branch."""
        keys = sorted(self.store.current.cards.keys() | self._removed_from_source.keys())
        broken = [key for key in keys if key != card.upper() and self._failures(key)]
        for group in filter(None, [*([key] for key in broken[:MOST_REGRESSIONS]), broken[MOST_REGRESSIONS:]]):
            tests = _names([test for key in group for test in self._failures(key)])
            earlier = listed([self.store.current.cards[key].card for key in group])
            yield finding("regressed", card, tests=listed(tests), earlier=earlier)
        for key in keys:
            yield from self._removal_findings(key, card)

    def proved_another(self, key: str, case: Case) -> bool:
        """Whether a test that this branch renamed was another card's, under a name with the same number."""
        edits = self.tests.since_fork
        if not (edits and (defined := edits.defined_now(case))):
            return False
        owners = (self._owners_of_heirs.get((each, n), set()) for each in defined for n in numbers_of(case))
        return any(cards and key not in cards for cards in owners)

    @cached_property
    def _owners_of_heirs(self) -> dict[tuple[object, int], set[str]]:
        edits = self.tests.since_fork
        owners: dict[tuple[object, int], set[str]] = defaultdict(set)
        for key, seal in self.seals.items():
            for test, _ in seal.tests:
                for number in numbers_of(test.case):
                    for heir in edits.heirs(test.case) if edits else ():
                        owners[heir, number].add(key)
        return owners

    def other_failures(self) -> list[Finding]:
        """Of a run on today's code that was recorded for no card, and so has no other place to be kept."""
        failed = self.store.current.failed
        if not (failed and self._is_tested):
            return []
        command, tests = next(iter(failed.values())), [name.rpartition("::")[2] for name in failed]
        return [finding("other-tests-failed", "", command=command, tests=listed(tests))]

    def left_out(self) -> list[Finding]:
        """Likewise, of the failed tests that later runs have left out."""
        names = sorted(self.store.current.left_out)
        tests = listed([name.rpartition("::")[2] for name in names])
        found = [finding("other-test-left-out", "", tests=tests, digest=digest(names))] if names else []
        return self._tree.masker.clear(found).value

    def weakened_others(self) -> tuple[WeakenedTest, ...]:
        """The base's tests that the branch deleted, skipped or edited, and that prove none of these cards."""
        edits = self.tests.since_fork
        if not (edits and edits.weakens_any):
            return ()
        return tuple(edits.weakened(but=(test.case for seal in self.seals.values() for test, _ in seal.tests)))

    def for_record(self) -> tuple[CardOutcome, ...]:
        """Enough for another clone to know that the branch has a regression, whatever it then runs."""
        failing = [(outcome, self._failures(key)) for key, outcome in self.store.current.cards.items()]
        return tuple(
            CardOutcome(
                outcome.card, "", outcome.is_in_base, False, failures=tuple(map(_briefly, tests[:MOST_REGRESSIONS]))
            )
            for outcome, tests in [each for each in failing if each[1]][:MOST_REGRESSIONS]
        )

    def regressions_of(self, card: str, spec: Spec | None) -> list[Finding]:
        """For the earlier card itself."""
        by_hash = {criterion.hash: criterion for criterion in (spec.criteria if spec else ())}
        tests = defaultdict(list)
        for test in self._failures(card.upper()):
            for name in test.criteria:
                tests[by_hash.get(name)].append(test)
        return [finding("regressed", card, c, tests=listed(_names(own)), earlier=card) for c, own in tests.items()]

    def agreed(self, card: str, folder: Path, given: Sequence[SignOff]) -> Iterator[tuple[Finding, SignOff]]:
        """The changes to a card's tests that a person approved: on a merged branch, or on this one as it is now."""
        for decision in (each for each in given if each.subject.upper() not in ("", card.upper())):
            decision, is_merged = (
                self._reviewers.checked(decision, folder),
                self._reviewers.is_in_base(decision, folder),
            )
            current = self._removal_identities(card.upper()) if decision.by_person else set()
            for found in decision.answers:
                if found.facts.get("earlier", "").upper() == card.upper() and (is_merged or identity(found) in current):
                    yield found, decision

    def agreed_for(self, seal: EarlierSeal, *, merged: bool = False) -> list[Finding]:
        folder = seal.run.parent
        given = [each for each in read_decisions(folder) if not merged or self._reviewers.is_in_base(each, folder)]
        return [found for found, _ in self.agreed(seal.card, folder, given)]

    def _removal_identities(self, key: str) -> set[tuple[str, ...]]:
        return set(map(identity, self._tree.masker.clear([*self._removal_findings(key, "")]).value))

    def _state(self, key: str, card: str, title: str) -> EarlierCard:
        outcome, failures, removals = self._outcome(key), self._failures(key), self._removals(key)
        state: EarlierState = "holds" if outcome and outcome.holds else "not-run"
        tests, approved = list(outcome.missing) if outcome else [], False
        if failures:
            state, tests = "regressed", _names(failures)
        elif removals:
            state, tests = "test-removed", _names([removal.test for removal in removals])
            approved = self._removal_identities(key).issubset(map(identity, self.agreed_for(self.seals[key])))
        message = failures[0].case.message if failures else ""
        return EarlierCard(card, title, state, tuple(tests[:20]), message, self.store.held.get(key), approved)

    def _outcome(self, key: str) -> CardOutcome | None:
        """On today's code."""
        return self.store.current.cards.get(key) if self._is_tested else None

    @property
    def _is_tested(self) -> bool:
        """Asked for each card, both before and after a run's outcomes are saved."""
        if (tested := self.store.current.code) is not self._last_tested[0]:
            self._last_tested = tested, tested is not None and not self.code.changed_since(tested)
        return self._last_tested[1]

    def _failures(self, key: str) -> list[Citing]:
        """A failed test that is then taken away is a person's to decide, since it can never pass."""
        outcome = self.store.current.cards.get(key)
        if not (outcome and outcome.failures) or self._is_reworked_in_base(key):
            return []
        gone = {removal.test.key for removal in self._removals(key) if removal.kind != "edited"}
        return [test for test in outcome.failures if test.key not in gone]

    def _removals(self, key: str) -> list[RemovedTest]:
        outcome, found = self._outcome(key), self._removed_from_source.get(key, [])
        seen = {removal.test.key for removal in found}
        late = outcome.removals if outcome and outcome.removals and key in self.seals else ()
        return [*found, *(removal for removal in late if removal.test.key not in seen)]

    @cached_property
    def _removed_from_source(self) -> dict[str, list[RemovedTest]]:
        """Since the fork; for a card that is still to be merged, since its own last commit."""
        since_fork, below = self.tests.since_fork, {k: self.tests.between(c) for k, c in self._work.below.items()}
        if not any(edits and edits.weakens_any for edits in (since_fork, *below.values())):
            return {}
        found = defaultdict(list)
        for key, seal in self.seals.items():
            edits = below[key] if key in below and not seal.is_in_base else since_fork
            for test, _ in seal.tests:
                if edits and (fate := edits.fate(test.case)).kind != "kept":
                    found[key].append(RemovedTest(test, fate.kind, fate.state, fate.was, fate.now))
        return dict(found)

    def _removal_findings(self, key: str, card: str) -> Iterator[Finding]:
        kinds = defaultdict(list)
        for removal in self._removals(key):
            kinds[removal.kind].append(removal)
        if kinds and key == card.upper() and not self.seals[key].is_in_base:
            return  # it is still being built
        for kind, removals in kinds.items():
            edit = {"was": removals[0].was or "∅", "now": removals[0].now or "∅"} if kind == "edited" else {}
            yield finding(
                f"earlier-{kind}",
                card,
                None,
                earlier=self.seals[key].card,
                tests=listed(_names([removal.test for removal in removals])),
                criteria=" ".join(sorted({name for removal in removals for name in removal.test.criteria})),
                state=digest(sorted((removal.test.key, removal.state) for removal in removals)),
                **edit,
            )

    def _is_reworked_in_base(self, key: str) -> bool:
        outcome = self.store.current.cards.get(key)
        return bool(outcome and outcome.is_in_base) and self._is_reworked(key)

    def _is_reworked(self, key: str) -> bool:
        """Naming a card after its test was found weakened does not make that a rework."""
        if key not in self._work.subjects:
            return False
        raised = (found for record in self._work.new_records for found in record.judgement.findings)
        return not any(found.decider == "person" and found.facts.get("earlier", "").upper() == key for found in raised)


def _briefly(test: Citing) -> Citing:
    return Citing(Case(test.case.name, "failed", test.case.suite, test.case.file), test.criteria)


def _names(tests: Sequence[Citing]) -> list[str]:
    return sorted({test.case.name for test in tests})
