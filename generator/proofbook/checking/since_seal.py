"""What has happened to a card's code and recordings since it was sealed."""

import shlex
from collections.abc import Iterable, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking import attempts
from proofbook.checking.assess import code_of, has_outlived
from proofbook.checking.collect import Evidence
from proofbook.checking.findings import finding
from proofbook.checking.history import History
from proofbook.checking.merging import SealedWork, read_together
from proofbook.checking.tested import state_of
from proofbook.model.cards import Spec
from proofbook.model.evidence import Claim, Examined, Recording
from proofbook.model.review import RunRecord
from proofbook.model.verdict import Judgement
from proofbook.store import records, runs
from proofbook.store.card import CardStore


class SinceSeal(Struct, frozen=True):
    merged: bool
    files: Mapping[str, Examined]  # the run's, each with the code that has changed since it was made
    claims: Sequence[Claim] | None  # the sealed ones, less the reasons that have lapsed
    failures: Sequence[Recording] = ()  # made since, and still counting


def read_ahead(stores: Iterable[CardStore], history: History) -> None:
    """Ask git at once what `since_seal` will want to know of these cards."""
    newest = ((store, run) for store in stores if (run := runs.newest_finished(store.runs)) and run.head)
    sealed = [
        SealedWork(store.card, run, record, history)
        for store, run in newest
        if run.head and run.head.version <= records.VERSION and (record := store.record(run))
    ]
    read_together(sealed, history)


def since_seal(
    store: CardStore, spec: Spec | None, run: runs.Run, files: Mapping[str, Examined], history: History
) -> SinceSeal:
    """A run that a later one has followed stays as it was sealed."""
    record = store.sealed(run)[0]
    work = SealedWork(store.card, run, record, history)
    found = SinceSeal(work.is_merged, files, record.rows)
    if run != runs.newest_finished(store.runs):
        return found
    found = replace(found, failures=_failures(store, spec, run, record, history))
    named = tuple(map(history.tree.masker.mask, work.untested_files() if work.has_left_its_branch else ()))
    if work.has_left_its_branch and not named:
        return found
    code = code_of(history.tree, store, spec)

    def aged(file: Examined) -> Examined:
        changed = file.exhibit.outdated_by or code.changed_since(state_of(file.exhibit, record))
        return replace(file, exhibit=replace(file.exhibit, outdated_by=changed and (named or changed)))

    claims = record.rows and [replace(row, reason="") if has_outlived(row, code) else row for row in record.rows]
    return replace(found, files={path: aged(file) for path, file in files.items()}, claims=claims)


def with_failures(judgement: Judgement, card: str, failures: Sequence[Recording]) -> Judgement:
    if not (failures and judgement.criteria):
        return judgement
    failed = {name for recording in failures for name in recording.answers_for}
    failed |= {test.criterion for r in failures for test in r.named if test.test in r.failed_tests}
    rulings = (
        replace(ruling, status="fail", claimed=ruling.claimed or ruling.status)
        if ruling.hash in failed and ruling.status != "fail"
        else ruling
        for ruling in judgement.criteria
    )
    commands = dict.fromkeys(shlex.join(recording.command) for recording in failures)
    raised = (finding("failed-since", card, command=command) for command in commands)
    return replace(judgement, verdict="refused", criteria=tuple(rulings), findings=(*raised, *judgement.findings))


def _failures(
    store: CardStore, spec: Spec | None, run: runs.Run, record: RunRecord, history: History
) -> list[Recording]:
    sealed = {recording.id for recording in record.recordings}
    waiting = (r for each in store.own_runs if each.kind == "open" or each is run for r in store.waiting_in(each))
    if not (
        failed := {recording.id for recording in (*waiting, *store.set_aside) if attempts.is_failure(recording)}
        - sealed
    ):
        return []
    evidence = Evidence(store, spec, runs.open_run(store.own_runs), None, history.repo, history.tree.masker)
    is_open = bool(attempts.open_failures(evidence.recordings))  # a run that leaves a failed test out mends nothing
    return [r for r in evidence.recordings if r.id in failed and (is_open or not (r.superseded or r.mended))]
