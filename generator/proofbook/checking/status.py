"""How a card stands now: its newest finished run, judged again against today's spec and the files as they are."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from proofbook import files
from proofbook.checking import attempts
from proofbook.checking.basis import Basis
from proofbook.checking.binding import place
from proofbook.checking.branch import PERSONS_BRANCH_CAUSES, BranchChecks
from proofbook.checking.collect import Evidence, as_recorded
from proofbook.checking.extracts import remembered
from proofbook.checking.findings import finding
from proofbook.checking.history import History
from proofbook.checking.judge import judge
from proofbook.checking.links import brought_up_to_date
from proofbook.checking.proofs import JudgeInput
from proofbook.checking.reruns import Reruns
from proofbook.checking.signed_off import signed_off, standing
from proofbook.checking.since_seal import since_seal, with_failures
from proofbook.errors import ProofbookError
from proofbook.evidence.examine import examine
from proofbook.model.branch import EarlierCard
from proofbook.model.cards import Card, Spec
from proofbook.model.evidence import Claim, Examined, Exhibit
from proofbook.model.review import Amendment, Decision, RunRecord, SignOff
from proofbook.model.verdict import POSITIVE, Finding, Judgement
from proofbook.privacy.masking import Masker
from proofbook.store.card import CardStore
from proofbook.store.locate import Locator
from proofbook.store.runs import Run, last_of_version_1, newest_finished, page_names

# A merged card is not held to these unless it was sealed under them, since its run may be older than they are.
_OWN_RULES = ("manual-check", "stale-accepted")


class CardStatus(Struct, frozen=True):
    card: Card
    spec: Spec | None = None
    runs: Sequence[Run] = ()  # newest first
    run: Run | None = None  # the newest finished one
    record: RunRecord | None = None  # of that run, with the judgement that holds now
    files: dict[str, Examined] = {}
    record_hash: str = ""  # of its review.json
    outgrown: bool = False
    sign_offs: Sequence[SignOff] = ()  # on all its runs
    merged: bool = False  # the base holds its seal; never so for another tool's run
    decisions: tuple[SignOff, ...] = ()  # those that hold for this run; the one that stands is the last
    rejection: SignOff | None = None  # of an earlier state of the work, if nobody has decided since
    amendments: tuple[Amendment, ...] = ()
    earlier: EarlierCard | None = None
    error: str = ""  # why the card cannot be read

    @property
    def judgement(self) -> Judgement | None:
        return self.record.judgement if self.record else None

    @property
    def gate_judgement(self) -> Judgement:
        """A card that has no finished run, or cannot be read, is refused too."""
        if self.error:
            return Judgement("refused", findings=(finding("unreadable", self.card.id, error=self.error),))
        return self.judgement or Judgement("refused", findings=(finding("unattested", self.card.id),))

    @property
    def decision(self) -> Decision | None:
        return standing(self.decisions, self.judgement)

    @property
    def basis(self) -> Basis:
        """What a decision is bound to, beside the record itself."""
        if not (record := self.record):
            return Basis()
        criteria = tuple(ruling.hash for ruling in record.judgement.criteria)
        return Basis(criteria, record.change.digest, record.change.footprint)

    @property
    def earlier_runs(self) -> Sequence[Run]:
        return self.runs[self.runs.index(self.run) + 1 :] if self.run else ()


def card_status(
    store: CardStore, spec: Spec | None, history: History, branch: BranchChecks, run: Run | None = None
) -> CardStatus:
    policy, masker = branch.policy, branch.masker
    written, run = store.map, run or newest_finished(store.runs)
    found = CardStatus(store.card, spec, store.runs, run, sign_offs=store.decisions)
    if run is None:
        return found
    if run.kind == "sealed":
        return with_decisions(_sealed(store, found, run, history, branch), branch)
    evidence = Evidence(store, spec, run, None, history.repo, masker)
    claims = None
    if written:
        criteria = spec.criteria if spec else ()
        claims = brought_up_to_date(written.claims, criteria, evidence.recordings, evidence.reruns, {})
    given = evidence.judge_input(claims, history.change(store.card), policy)
    return replace(found, record=unsealed_record(store.card, given, judge(given), run.name), files=dict(given.files))


def with_decisions(status: CardStatus, branch: BranchChecks) -> CardStatus:
    """A record never holds a person's word: that is applied each time that it is read."""
    card, record = status.card, status.record
    assert record
    own = [each for each in status.sign_offs if each.subject.upper() in ("", card.id.upper())]
    own += branch.reviewers.deleted_rejections(card.folder)
    old = last_of_version_1(status.earlier_runs)
    found = signed_off(
        record.judgement,
        own,
        card.folder,
        branch.reviewers,
        status.basis,
        record,
        status.record_hash,
        old.name if old and record.version > 1 else "",
    )
    amendments = (
        Amendment(ruling.id, word.subject, agreed.facts["tests"], word)
        for agreed, word in branch.earlier.agreed(card.id, card.folder, status.sign_offs)
        for ruling in record.judgement.criteria
        if ruling.hash in agreed.facts.get("criteria", "") and record.sealed and word.time >= record.sealed
    )
    return replace(
        status,
        record=replace(record, judgement=found.judgement),
        decisions=found.decisions,
        rejection=found.rejection,
        amendments=tuple(amendments),
        earlier=branch.earlier.state_of(card.id),
    )


def unsealed_record(card: Card, given: JudgeInput, judgement: Judgement, run: str = "") -> RunRecord:
    spec = given.spec
    return RunRecord(
        card=card.id,
        title=(spec and spec.title) or card.title,
        epic=card.epic,
        run=run,
        sealed=None,
        judgement=judgement,
        gate=given.policy.gate,
        mode=(spec and spec.mode) or "",
        summary=spec.summary if spec else "",
        rows=None if given.claims is None else tuple(given.claims),
        cited=dict(given.cited),
        exhibits=tuple(file.exhibit for file in given.files.values()),
        recordings=tuple(given.recordings),
        change=given.change,
    )


def sealed_files(store: CardStore, run: Run, record: RunRecord, masker: Masker) -> dict[str, Examined]:
    """A sealed run's files as they are now. One that differs from its record has the fault `changed`."""
    locator, real = Locator(store), files.RealPaths()
    home = os.path.join(real.of(run.path), "")

    def read(sealed: Exhibit) -> Examined:
        path = run.path / sealed.path
        if not sealed.sha256:
            return Examined(sealed)
        if not os.path.lexists(path) and locator.may_be_absent(run, sealed):
            return remembered(sealed, record.judgement, next((copy for _, copy in locator.copies_of(sealed)), None))
        if not path.is_file() or not real.of(path).startswith(home):
            return Examined(replace(sealed, fault="changed"))
        file = _read_again(path, sealed, record, masker)
        return file if file.exhibit.sha256 == sealed.sha256 else Examined(replace(sealed, fault="changed"))

    examined = {exhibit.path: read(exhibit) for exhibit in record.exhibits}
    # A page that was sealed with its run is what gets sent, so an edited one is a finding too.
    page = run.path / page_names(record.card)[0]
    if record.page and page.is_file() and files.fingerprint(page)[0] != record.page:
        examined[page.name] = Examined(Exhibit(page.name, "file", record.page, fault="changed"))
    return examined


def _read_again(path: Path, sealed: Exhibit, record: RunRecord, masker: Masker) -> Examined:
    """A record holds all that the judge needs, so a clone judges alike. Version 1 left that in the files."""
    if record.version > 1:
        return remembered(replace(sealed, sha256=files.fingerprint(path)[0]), record.judgement, path)
    recording = next((recording for recording in record.recordings if recording.id == sealed.recording), None)
    file = examine(path, sealed.path, command_output=bool(recording and recording.log == sealed.path))
    now = file.exhibit
    exhibit = replace(sealed, sha256=now.sha256, tally=now.tally, summary=now.summary, failure=now.failure)
    if now.tally:
        exhibit = replace(exhibit, kind=now.kind)
    return replace(as_recorded(file, recording, masker), exhibit=exhibit)


def _sealed(store: CardStore, found: CardStatus, run: Run, history: History, branch: BranchChecks) -> CardStatus:
    policy, masker = branch.policy, branch.masker
    sealed, record_hash = store.sealed(run)
    if sealed.card.upper() != found.card.id.upper():
        problem = f"this run was sealed for {sealed.card}"
        raise ProofbookError("RECORD_INVALID", problem, f"Run `proofbook attest {found.card.id}`.", path=run.path)
    since = since_seal(store, found.spec, run, sealed_files(store, run, sealed, masker), history)
    examined, recordings, merged = dict(since.files), sealed.recordings, since.merged
    if sealed.version == 1:
        settled = attempts.settled(recordings)
        recordings = tuple(map(Reruns(settled, examined).applied, settled))
    proofs = [proof for ruling in sealed.judgement.criteria for proof in ruling.proofs]
    judgement = judge(
        JudgeInput(
            card=found.card.id,
            epic=found.card.epic,
            spec=found.spec,
            claims=_less_retractions(since.claims, store, found.spec),
            files=examined,
            cited=sealed.cited,
            recordings=recordings,
            commits=frozenset(proof.commit for proof in proofs if proof.commit and proof.result == "passed"),
            change=sealed.change,
            policy=policy,
            from_branch=_from_branch(store, found.spec, sealed, branch, merged),
            asks_person=not merged or any(found.rule in _OWN_RULES for found in sealed.judgement.findings),
            locked=sealed.locked or (not merged and branch.reviewers.listed is not None),
        )
    )
    # Judging again only ever lowers: a refusal is lifted by a new run.
    judgement = sealed.judgement if _gravity(sealed.judgement) > _gravity(judgement) else judgement
    if sealed.version > 1 and judgement.criteria:
        judgement = replace(judgement, tests=sealed.judgement.tests)  # counted from the whole reports
    judgement = with_failures(judgement, found.card.id, since.failures)
    exhibits = tuple(file.exhibit for file in examined.values())
    record = replace(sealed, run=run.name, judgement=judgement, exhibits=exhibits, recordings=recordings)
    outgrown = _gravity(sealed.judgement) < _gravity(judgement) == 2
    return replace(found, record=record, files=examined, record_hash=record_hash, outgrown=outgrown, merged=merged)


def _gravity(judgement: Judgement) -> int:
    return 0 if judgement.verdict != "refused" else 1 if judgement.awaits_person else 2


def _from_branch(
    store: CardStore, spec: Spec | None, sealed: RunRecord, branch: BranchChecks, merged: bool
) -> list[Finding]:
    """What the branch had done when the run was sealed stays to be decided, unless it is told anew."""
    now = branch.earlier.regressions_of(store.card.id, spec) if merged else branch.findings_of(store, spec)
    told = {(found.cause, found.facts.get("earlier")) for found in now}
    then = (found for found in sealed.judgement.findings if found.cause in PERSONS_BRANCH_CAUSES)
    return [*now, *(f for f in then if (f.cause, f.facts.get("earlier")) not in told)]


def _less_retractions(claims: Sequence[Claim] | None, store: CardStore, spec: Spec | None) -> Sequence[Claim] | None:
    """The sealed claims, but for any that the map has taken back since."""
    if claims is None or store.map is None or spec is None:
        return claims
    now = zip(store.map.claims, place(store.map.claims, spec.criteria), strict=True)
    taken_back = {
        criterion.hash: claim.status
        for claim, criterion in now
        if criterion and claim.status not in POSITIVE and (claim.status == "fail" or not claim.drafted)
    }
    return [
        replace(claim, status=taken_back[claim.criterion])
        if claim.status in POSITIVE and claim.criterion in taken_back
        else claim
        for claim in claims
    ]
