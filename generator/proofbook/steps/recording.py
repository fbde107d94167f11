"""Runs a command once, and keeps it as evidence for each of some cards."""

import shutil
from collections.abc import Sequence
from datetime import UTC, datetime
from pathlib import Path
from tempfile import TemporaryDirectory

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking import attempts, naming, paths
from proofbook.checking.assess import code_of
from proofbook.checking.before_card import BeforeCard
from proofbook.checking.citing import full_name
from proofbook.checking.code import Code, tested_state
from proofbook.checking.collect import Evidence
from proofbook.checking.defined_tests import DefinedTests
from proofbook.checking.earlier import EarlierCards
from proofbook.checking.findings import listed
from proofbook.checking.regressions import failed_after, outcomes_after
from proofbook.errors import ProofbookError
from proofbook.evidence.command_words import is_about_tests
from proofbook.evidence.definitions.languages import is_test_file
from proofbook.model.branch import Held
from proofbook.model.cards import Card, Spec
from proofbook.model.change import CodeState
from proofbook.model.evidence import Recording
from proofbook.model.tests import Case
from proofbook.steps import linking
from proofbook.steps.change import change_of, own_tests, with_all_uncommitted
from proofbook.steps.env_files import env_file_secrets
from proofbook.steps.execution import Execution, Invocation, announce, environment_masker, execute
from proofbook.steps.offer import offer_stores, offer_the_rest
from proofbook.steps.open_files import mask_supplied
from proofbook.steps.past import Past, read_past
from proofbook.steps.saved import SavedFiles
from proofbook.steps.snapshot import Snapshot, take_snapshot
from proofbook.steps.supplied import supplied_state, tie_to_recording
from proofbook.store.card import CardStore
from proofbook.store.runs import run_variables
from proofbook.store.writer import writing


class RecordRequest(Struct, frozen=True):
    invocation: Invocation
    criteria: Sequence[int] = ()
    replace: bool = False
    named: frozenset[str] = frozenset()  # as in `Past`


class Recorded(Struct, frozen=True):
    after: Snapshot  # as the command left the project
    past: Past
    execution: Recording  # of no card
    recordings: list[Recording]  # one a card
    has_shifted: bool  # an earlier card has come to fail, or ceased to


class _Started(Struct, frozen=True):
    card: Card
    spec: Spec | None
    code: Code
    pending: Recording
    run: Path


def record_cards(before: Snapshot, cards: Sequence[Card], request: RecordRequest) -> Recorded:
    """The command is told of the first card's run, so the screenshots that it saves there are that card's."""
    layout, invocation = before.layout, request.invocation
    masker = environment_masker(before.policy, invocation.command, env_file_secrets(before.repo))
    before.tree.worktree.look_ahead()
    before.tree.masker = masker  # a state of the code names files that the command wrote
    announced = announce(layout, invocation, masker)
    if announced.supplied:
        announced = replace(announced, command=("verify", *(word for n in announced.asked for word in ("--junit", n))))
    specs = {card: before.catalog.spec(card) for card in cards}  # one that is bad must leave no other begun
    started = [_start(before, card, spec, announced, request) for card, spec in specs.items()]
    code, last = before.branch.earlier.code, before.branch.earlier.store.current.code
    _ = code.edits  # read before the command can change them
    home = started[0].run if started else None
    folders = [SavedFiles(layout, home / name, masker) for name in ("screenshots", "evidence") if home]
    try:
        with (
            before.known.hashed.until_masked(home, masker.spellings),
            execute(layout, invocation, announced, run_variables(home) if home else {}, masker) as execution,
        ):
            saved = [folder.mask() for folder in folders]
            after = take_snapshot(layout, before.notices.warnings, before.theme.language, before.base.given)
            after.notices.warnings += map(masker.mask, (*execution.intake.warnings, *execution.intake.passed_over()))
            past = replace(read_past(after, cards), named=request.named)
            state = _tested(after, code, execution, last)
            whole = replace(execution.recording, code=state)
            has_shifted = _note_outcomes(after.branch.earlier, whole, execution, cards)
            pictures = tuple(path.relative_to(home).as_posix() for path in saved[0]) if home else ()
            recordings = [
                _finish(after, past, each, execution, request, pictures if each.run == home else ()) for each in started
            ]
    except ProofbookError as error:
        for each in started if error.code == "COMMAND_NOT_RUN" else ():
            with writing(layout, each.card, before.checkout) as writer:
                writer.drop_recording(each.run, each.pending)
        raise
    offer_the_rest(after, cards)
    return Recorded(after, past, whole, recordings, has_shifted)


def _note_outcomes(earlier: EarlierCards, run: Recording, execution: Execution, served: Sequence[Card]) -> bool:
    """Gives whether other cards fail now than did before. A run on other code says nothing of them."""
    cases = [case for found in execution.intake.reports.values() for case in found]
    _note_base(earlier, run, cases, is_for_card=bool(served))
    known = earlier.store.current
    if not (
        cases and run.code and (earlier.seals or known.failed or known.left_out or not served)
    ) or earlier.code.changed_since(run.code):
        return False
    with earlier.store.locked() as store:
        before, now = store.current.cards, outcomes_after(earlier, run, cases, {card.id.upper() for card in served})
        failed, left_out = failed_after(earlier, run, cases, is_for_card=bool(served))
        store.save(
            replace(store.current, code=run.code, cards=now, failed=failed, left_out=left_out),
            Held(datetime.now(UTC), run.code.commit),
        )
    return {key for key in before if before[key].failures} != {key for key in now if now[key].failures}


def _note_base(earlier: EarlierCards, run: Recording, cases: Sequence[Case], *, is_for_card: bool) -> None:
    """Keeps what fails on the base's own code. On the default branch, that code may be the card's."""
    if not (base := earlier.base.found) or (is_for_card and base.is_own):
        return
    failed = {full_name(case) for case in cases if case.outcome == "failed"}
    if (failed or earlier.store.failed_at(base.fork)) and not (
        earlier.has_changed_code or earlier.code.changed_since(run.code)
    ):
        with earlier.store.locked() as store:
            passed = {full_name(case) for case in cases if case.outcome == "passed"}
            store.save_failed_at(base.fork, set(store.failed_at(base.fork)) - passed | failed)


def _start(before: Snapshot, card: Card, spec: Spec | None, announced: Recording, request: RecordRequest) -> _Started:
    """This recording stands until the command has ended, so that one that is killed counts as interrupted."""
    pending = linking.given_to(announced, card, spec, request.invocation.command, request.criteria)
    with writing(before.layout, card, before.checkout) as writer:
        code = code_of(before.tree, writer.store, spec)
        pending = replace(linking.next_in(writer.store, pending), code=code.now)
        mask_supplied(writer.store, chosen := writer.store.chosen_run(None), before.known)
        run = writer.open_run(chosen)
        before.offerer.offer_pending(run, pending)
        writer.add_recording(run, pending)
    return _Started(card, spec, code, pending, run)


def _finish(
    after: Snapshot, past: Past, started: _Started, execution: Execution, request: RecordRequest, saved: tuple[str, ...]
) -> Recording:
    """`saved` are the screenshots that the command put in the run."""
    card, spec, pending = started.card, started.spec, started.pending
    with writing(after.layout, card, after.checkout, started.run) as writer, TemporaryDirectory() as staged:
        store = writer.store
        recording = linking.given_to(execution.recording, card, spec, request.invocation.command, request.criteria)
        recording = linking.next_in(store, replace(recording, knew=pending.knew))
        ended = (r for r in reversed(store.recordings) if r.identity == recording.identity and r.exit_code is not None)
        state = _tested(after, started.code, execution, next((r.code for r in ended), None))
        attachments = {**recording.attachments, **({"": saved} if saved else {})}
        recording = replace(recording, code=state, attachments=attachments, replace=request.replace)
        has_cases = any(execution.intake.reports.values())
        was_cut_short = bool(recording.asked) and not (has_cases or recording.succeeded)
        if has_cases or was_cut_short or execution.log.exhibit.summary or is_about_tests(recording.command):
            known, criteria = after.catalog.ids, spec.criteria if spec else ()
            now = code_of(after.tree, store, spec)
            change = change_of(card, past, now)
            # Where one run serves several cards, none records a test first, so a built card takes only its own.
            head = next((run.head for run in store.own_runs if run.head), None)
            if not (len(past.cards) > 1 and head and head.judgement.is_built):
                change = with_all_uncommitted(change, now)
            tests = own_tests(card, past, change, after.branch.earlier)
            namer = naming.Namer(card.id, known, criteria, tests.owns)
            before = BeforeCard(after.branch.earlier, after.work, change)
            if has_cases:
                recording = linking.with_tests(recording, execution, store, criteria, namer, tests, before)
            elif was_cut_short:
                recording = linking.with_logged_failures(recording, execution, store, tests, before)
            defined = DefinedTests(card.id, criteria, namer, tests, after.masker)
            recording = linking.with_unshown(recording, execution, store, defined)
        if execution.printed and spec:
            skipped = naming.only_skipped(execution.printed, card.id, after.catalog.ids, spec.criteria)
            recording = replace(recording, skipped=skipped)
        recording = linking.with_supplied_files(linking.with_counts(recording, execution, store), store)
        recording = replace(recording, exhibits=linking.extracts_of(recording, execution, after.masker))
        evidence = Evidence(store, spec, store.chosen_run(None), started.code, after.repo, after.masker)
        tie_to_recording(evidence, started.code, recording)
        shutil.copytree(execution.intake.folder, staged, dirs_exist_ok=True)
        writer.add_recording(writer.open_run(store.chosen_run(None)), recording, Path(staged))
        uncommitted = [path for path in state.edits if not (paths.is_test(path) or is_test_file(path))]
        writer.keep_if_failed(recording, has_failed=attempts.is_failure(recording), pending=uncommitted)
        writer.drop_recording(started.run, pending)
        offer_stores(after, [CardStore(after.layout, card, after.checkout)])
    return recording


def _tested(after: Snapshot, code: Code, execution: Execution, last: CodeState | None) -> CodeState:
    """`code` is as it was before the command, and `last` as that command was tested before."""
    state, surprising = tested_state(code, after.tree, execution.intake.written, last)
    if surprising:
        after.notices.warn(
            f"{listed(surprising)} changed while the command ran, so this recording is stale: record it again. "
            "If the command writes it each time, take it out of git."
        )
    return supplied_state(after, code, state, execution.intake.written) if execution.recording.supplied else state
