"""What one execution proves for one card."""

import hashlib
from collections.abc import Sequence

from msgspec.structs import replace

from proofbook.checking import attempts, extracts, naming, open_failures
from proofbook.checking.before_card import BeforeCard
from proofbook.checking.citing import by_name, function_name, shortest_names
from proofbook.checking.collect import as_recorded, failed_rows, stamp_of
from proofbook.checking.defined_tests import DefinedTests, Shown
from proofbook.checking.empty_proofs import empty_tests
from proofbook.checking.owntests import OwnTests
from proofbook.checking.requirements import DECLARED_COMMANDS
from proofbook.errors import ProofbookError
from proofbook.evidence import summaries
from proofbook.evidence.examine import examine
from proofbook.evidence.logged_tests import logged_tests
from proofbook.model.cards import Card, Criterion, Spec
from proofbook.model.evidence import Exhibit, NamedTest, Recording
from proofbook.model.tests import Case
from proofbook.privacy.masking import Masker
from proofbook.steps.execution import Execution
from proofbook.store.card import CardStore
from proofbook.store.locate import Locator
from proofbook.store.recordings import RECORDING_ID
from proofbook.store.runs import newest_finished


def criteria_numbered(card: Card, criteria: Sequence[Criterion], numbers: Sequence[int]) -> list[Criterion]:
    for number in numbers:
        if not 1 <= number <= len(criteria):
            problem = f"{card.id} has {len(criteria)} criteria, so there is no AC{number}"
            raise ProofbookError("CRITERION_NOT_FOUND", problem, f"`proofbook draft {card.id}` lists them.")
    return [criteria[number - 1] for number in dict.fromkeys(numbers)]


def given_to(
    recording: Recording, card: Card, spec: Spec | None, command: Sequence[str], numbers: Sequence[int]
) -> Recording:
    """For the criteria given with --ac, and those that the spec declares this very command for."""
    criteria = spec.criteria if spec else ()
    declared = [
        number
        for expected in (spec.expectations if spec else ())
        if expected.kind in DECLARED_COMMANDS and attempts.runs_command(command, expected.target)
        for number in expected.proves
        if 1 <= number <= len(criteria)
    ]
    proves = tuple(criterion.hash for criterion in criteria_numbered(card, criteria, [*numbers, *declared]))
    slot = hashlib.sha256(repr((recording.identity, sorted(proves))).encode()).hexdigest()[:12]
    return replace(recording, criteria=tuple(criterion.hash for criterion in criteria), proves=proves, slot=slot)


def next_in(store: CardStore, recording: Recording) -> Recording:
    counted = attempts.counted(attempts.settled(store.recordings))
    knew = dict.fromkeys((*recording.knew, *(r.id for r in counted if attempts.must_be_known(r))))
    sequence = max((earlier.sequence for earlier in store.recordings), default=0) + 1
    return replace(recording, sequence=sequence, knew=tuple(knew), open_failures=tuple(attempts.open_failures(counted)))


def with_tests(
    recording: Recording,
    execution: Execution,
    store: CardStore,
    criteria: Sequence[Criterion],
    namer: naming.Namer,
    tests: OwnTests,
    before: BeforeCard,
) -> Recording:
    """With the tests that name the card's criteria, those that passed only on a retry, and those still failing."""
    claims = store.map.claims if store.map else ()
    known = _bindings(store, criteria)
    named: list[NamedTest] = []
    for path, cases in execution.intake.reports.items():
        suites = dict(zip(shortest_names(cases), (case.suite for case in cases), strict=True))
        named += [replace(test, suite=suites[test.test]) for test in namer.named(cases, path, known, recorded=True)]
    # Failing and then passing on the same code is a retry too.
    code = recording.code_digest or None
    failed = {(name, "") for r in store.recordings if r.code_digest == code for name in r.failed_tests}
    failed.update((t.name, t.unmasked) for f in recording.open_failures if f.code_digest == code for t in f.tests)
    ran = [case for cases in execution.intake.reports.values() for case in cases]
    passed = (case for case in ran if case.outcome == "passed")
    flaky = (
        c.name for c in passed if (c.name, c.unmasked) in failed or any(_is_retry(c, n) for n in execution.retried)
    )
    is_given = _is_given(recording, store)
    empty = empty_tests(ran, tests) if is_given else ""
    recording = replace(recording, named=tuple(named), flaky=tuple(flaky), empty_tests=empty)
    return open_failures.with_results(recording, ran, claims, tests, before, is_given=is_given)


def with_logged_failures(
    recording: Recording, execution: Execution, store: CardStore, tests: OwnTests, before: BeforeCard
) -> Recording:
    """For a run that ended before it wrote its report. Only pytest's log names a test as its next report will."""
    failed = [case for case in logged_tests(execution.intake.log) if case.outcome == "failed" and case.suite]
    if not failed:
        return recording
    claims, is_given = store.map.claims if store.map else (), _is_given(recording, store)
    return open_failures.with_results(recording, failed, claims, tests, before, is_given=is_given)


def with_unshown(recording: Recording, execution: Execution, store: CardStore, defined: DefinedTests) -> Recording:
    """With what this run does not show passing: tests in the card's source, and tests that a log named as failed."""
    has_logged = any(test.is_logged for each in recording.open_failures for test in each.tests)
    reported = [case for cases in execution.intake.reports.values() for case in cases]
    follows_logs = has_logged or (not reported and attempts.is_failure(recording))
    if not (defined.may_be_any or follows_logs):
        return recording
    from proofbook.checking.recorded_logs import LoggedFailures
    from proofbook.evidence.go_runs import GoRun

    log, runs = execution.intake.log, list(summaries.closed_runs(execution.end))
    tallies = [run.tally for run in runs]
    if not (reported or tallies) and recording.succeeded:
        tallies = [None]  # tests may have run, and nothing counts them
    go = GoRun(recording.command, log, defined.tests.read)
    shown = Shown(reported or logged_tests(log), execution.printed, tallies, bool(reported), recording.command, go)
    if follows_logs and not (recording.is_dry_run or shown.only_lists):
        is_green = not attempts.has_failed(recording) and any(run.proves for run in runs)
        failures = LoggedFailures(reported or logged_tests(log, with_suites=True), shown, defined.namer, defined.tests)
        recording = failures.brought_up_to_date(recording, is_given=_is_given(recording, store), is_green=is_green)
    if not defined.may_be_any:
        return recording
    unshown = defined.unshown(shown, _bindings(store, defined.criteria))
    return replace(recording, unshown=unshown, named=_less_those_for_elsewhere(recording.named, execution, defined))


def _less_those_for_elsewhere(
    named: Sequence[NamedTest], execution: Execution, defined: DefinedTests
) -> tuple[NamedTest, ...]:
    """A test for another platform does not stand in the way of one that passed here."""
    reports = execution.intake.reports
    if not any(case.outcome == "skipped" for cases in reports.values() for case in cases):
        return tuple(named)
    indexes = {path: by_name(reports[path]) for path in {test.report for test in named}}
    cases = {test: indexes[test.report].get(test.test, ()) for test in named}
    passed = {test.criterion for test in named if any(case.outcome == "passed" for case in cases[test])}
    return tuple(t for t in named if not (t.criterion in passed and all(map(defined.is_for_elsewhere, cases[t]))))


def with_counts(recording: Recording, execution: Execution, store: CardStore) -> Recording:
    ran = sum(case.outcome != "skipped" for cases in execution.intake.reports.values() for case in cases)
    return open_failures.with_counts(recording, ran, execution.log.exhibit, is_given=_is_given(recording, store))


def with_supplied_files(recording: Recording, store: CardStore) -> Recording:
    """With the supplied files and failed rows that it is newer than, so that no clock has to tell."""
    locator = Locator(store)
    homes = filter(None, (store.chosen_run(None), newest_finished(store.runs)))
    names = ((run, name) for run in homes for name in locator.supplied_in(run) if not RECORDING_ID.search(name))
    places = (locator.locate(name, run) for run, name in names)
    return replace(recording, saw=(*map(stamp_of, places), *failed_rows(store.map.claims if store.map else ())))


def extracts_of(recording: Recording, execution: Execution, masker: Masker) -> tuple[Exhibit, ...]:
    """What lets a clone judge the recording, though git gets none of its logs and reports."""
    found = []
    for name in recording.hashes:
        file = execution.log if name == recording.log else examine(execution.intake.folder / name, name)
        file = as_recorded(file, recording, masker)
        exhibit = extracts.with_extract(
            file, [recording], (), extracts.NOTE_EXCERPT_BYTES * (name == recording.log), masker
        )
        found.append(exhibit)
    return tuple(found)


def _bindings(store: CardStore, criteria: Sequence[Criterion]) -> naming.Bindings:
    return naming.known_bindings(criteria, store.map.claims if store.map else (), store.recordings, rebind=True)


def _is_given(recording: Recording, store: CardStore) -> bool:
    return bool(recording.proves or attempts.settled([*store.recordings, recording])[-1].inherited)


def _is_retry(case: Case, retried: str) -> bool:
    """A runner may print more of a test's name than its report has, or only the part after its groups."""
    retried = retried.strip()
    longer = any(f" {retried}".endswith((f" {name}", f":{name}")) for name in (case.name, function_name(case)))
    return longer or case.name.endswith(f" > {retried}")
