"""How a card stands now: its newest finished run, judged again against today's spec and the files as they are."""

import os
from collections.abc import Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from proofbook import files
from proofbook.checking import attempts
from proofbook.checking.binding import place
from proofbook.checking.collect import Evidence, as_recorded
from proofbook.checking.extracts import remembered
from proofbook.checking.history import History
from proofbook.checking.judge import judge
from proofbook.checking.links import brought_up_to_date
from proofbook.checking.proofs import JudgeInput
from proofbook.checking.reruns import Reruns
from proofbook.errors import ProofbookError
from proofbook.evidence.examine import examine
from proofbook.model.branch import EarlierCard
from proofbook.model.cards import Card, Spec
from proofbook.model.evidence import Claim, Examined, Exhibit
from proofbook.model.review import Amendment, Decision, RunRecord, SignOff
from proofbook.model.settings import Policy
from proofbook.model.verdict import POSITIVE, Judgement
from proofbook.privacy.masking import Masker
from proofbook.store.card import CardStore
from proofbook.store.locate import Locator
from proofbook.store.runs import Run, newest_finished, page_names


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
    rejection: SignOff | None = None  # of an earlier state of the work, if nobody has decided since
    amendments: tuple[Amendment, ...] = ()
    earlier: EarlierCard | None = None
    error: str = ""  # why the card cannot be read

    @property
    def judgement(self) -> Judgement | None:
        return self.record.judgement if self.record else None

    @property
    def decisions(self) -> tuple[SignOff, ...]:
        """On the newest run's record. The one that stands is the last."""
        return tuple(decision for decision in self.sign_offs if decision.record == self.record_hash)

    @property
    def decision(self) -> Decision | None:
        """An approval lapses with the pass that it was given on."""
        last = self.decisions[-1].decision if self.decisions else None
        return None if last == "approved" and self.judgement and self.judgement.verdict == "refused" else last

    @property
    def earlier_runs(self) -> Sequence[Run]:
        return self.runs[self.runs.index(self.run) + 1 :] if self.run else ()


def card_status(
    store: CardStore, spec: Spec | None, history: History, policy: Policy, masker: Masker, run: Run | None = None
) -> CardStatus:
    written, run = store.map, run or newest_finished(store.runs)
    found = CardStatus(store.card, spec, store.runs, run, sign_offs=store.decisions)
    if run is None:
        return found
    if run.kind == "sealed":
        return _sealed(store, found, run, policy, masker)
    evidence = Evidence(store, spec, run, None, history.repo, masker)
    claims = None
    if written:
        criteria = spec.criteria if spec else ()
        claims = brought_up_to_date(written.claims, criteria, evidence.recordings, evidence.reruns, {})
    given = evidence.judge_input(claims, history.change(store.card), policy)
    return replace(found, record=unsealed_record(store.card, given, judge(given), run.name), files=dict(given.files))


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
    locator, real = Locator(store), run.path.resolve()

    def read(sealed: Exhibit) -> Examined:
        path = run.path / sealed.path
        if not sealed.sha256:
            return Examined(sealed)
        if not os.path.lexists(path) and locator.may_be_absent(run, sealed):
            return remembered(sealed, record.judgement, _picture_in_earlier_run(store, sealed))
        if not path.is_file() or not path.resolve().is_relative_to(real):
            return Examined(replace(sealed, fault="changed"))
        file = _read_again(path, sealed, record, masker)
        return file if file.exhibit.sha256 == sealed.sha256 else Examined(replace(sealed, fault="changed"))

    examined = {exhibit.path: read(exhibit) for exhibit in record.exhibits}
    # A page that was sealed with its run is what gets sent, so an edited one is a finding too.
    page = run.path / page_names(record.card)[0]
    if record.page and page.is_file() and files.fingerprint(page)[0] != record.page:
        examined[page.name] = Examined(Exhibit(page.name, "file", record.page, fault="changed"))
    return examined


def _picture_in_earlier_run(store: CardStore, sealed: Exhibit) -> Path | None:
    """A run that was sealed in a clone lacks the withheld pictures, which this machine may still have."""
    paths = (run.path.resolve() / sealed.path for run in store.own_runs if sealed.kind in ("picture", "video"))
    present = (path for path in paths if path.is_file() and path.resolve() == path)
    return next((path for path in present if files.fingerprint(path)[0] == sealed.sha256), None)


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


def _sealed(store: CardStore, found: CardStatus, run: Run, policy: Policy, masker: Masker) -> CardStatus:
    sealed, record_hash = store.sealed(run)
    if sealed.card.upper() != found.card.id.upper():
        problem = f"this run was sealed for {sealed.card}"
        raise ProofbookError("RECORD_INVALID", problem, f"Run `proofbook attest {found.card.id}`.", path=run.path)
    examined, recordings = sealed_files(store, run, sealed, masker), sealed.recordings
    if sealed.version == 1:
        settled = attempts.settled(recordings)
        recordings = tuple(map(Reruns(settled, examined).applied, settled))
    proofs = [proof for ruling in sealed.judgement.criteria for proof in ruling.proofs]
    judgement = judge(
        JudgeInput(
            card=found.card.id,
            epic=found.card.epic,
            spec=found.spec,
            claims=_less_retractions(sealed.rows, store, found.spec),
            files=examined,
            cited=sealed.cited,
            recordings=recordings,
            commits=frozenset(proof.commit for proof in proofs if proof.commit and proof.result == "passed"),
            change=sealed.change,
            policy=policy,
        )
    )
    was = sealed.judgement.verdict
    # Judging again only ever lowers: a refusal is lifted by a new run.
    judgement = sealed.judgement if was == "refused" and judgement.verdict != "refused" else judgement
    if sealed.version > 1 and judgement.criteria:
        judgement = replace(judgement, tests=sealed.judgement.tests)  # counted from the whole reports
    exhibits = tuple(file.exhibit for file in examined.values())
    record = replace(sealed, run=run.name, judgement=judgement, exhibits=exhibits, recordings=recordings)
    outgrown = was != "refused" and judgement.verdict == "refused"
    return replace(found, record=record, files=examined, record_hash=record_hash, outgrown=outgrown)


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
