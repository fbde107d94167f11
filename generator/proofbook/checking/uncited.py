"""What refuses a card though none of its criteria cites it."""

import hashlib
from collections import defaultdict
from collections.abc import Iterator, Sequence

from proofbook.checking import attempts
from proofbook.checking.binding import lineage
from proofbook.checking.findings import finding, listed
from proofbook.checking.latest import same_reports
from proofbook.checking.proofs import JudgeInput, broken_report
from proofbook.model.evidence import WHOLE_CARD, Recording
from proofbook.model.verdict import Finding, Ruling


def uncited_findings(given: JudgeInput, rulings: Sequence[Ruling]) -> list[Finding]:
    failures = [*_uncited_failures(given, rulings), *_unfinished(given, rulings), *_unanswered(given, rulings)]
    # While something fails, a test may be absent only because the run did not get as far.
    has_regressed = any(found.rule == "regressed" for found in given.from_branch)
    is_red = failures or has_regressed or any(ruling.status == "fail" for ruling in rulings)
    return [*(failures if is_red else _removed_tests(given)), *_uncited_changes(given, rulings)]


def set_aside_commands(given: JudgeInput, rulings: Sequence[Ruling]) -> dict[str, tuple[str, ...]]:
    """The failed commands that `--replace` set aside, by criterion hash, and under "" those of no criterion."""
    hashes, found = [ruling.hash for ruling in rulings], defaultdict(list)
    for recording in filter(attempts.is_hidden_failure, given.recordings):
        follows = lineage((r.criteria for r in given.recordings), hashes)
        for name in {follows.get(name, name) for name in recording.failed_for}.intersection(hashes) or [""]:
            found[name].append(recording.command_line)
    return {name: tuple(dict.fromkeys(commands)) for name, commands in found.items()}


def still_failed(given: JudgeInput, *, is_own: bool = True) -> list[tuple[str, str, str]]:
    """The name, suite and file of each test, the card's or another, that failed and must still pass."""
    recorded = (test for failures in attempts.open_failures(given.recordings) for test in failures.tests)
    supplied = (test for file in given.files.values() for test in file.exhibit.open_tests)
    due = (test for test in (*recorded, *supplied) if test.is_own or test.is_owed)
    return sorted({(t.name, t.suite, t.file) for t in due if t.is_own == is_own})


def shrunk_commands(given: JudgeInput) -> dict[str, int]:
    """Those that failed, after which fewer tests have passed, each with how many it ran then."""
    lists, green = attempts.open_failures(given.recordings), attempts.passing_commands(given.recordings)
    return dict(sorted((command, f.ran) for f in lists if f.ran and (command := green.get(f.identity, f.command))))


def _removed_tests(given: JudgeInput) -> Iterator[Finding]:
    for cause, is_own in (("failed-test-removed", True), ("other-test-left-out", False)):
        if gone := still_failed(given, is_own=is_own):
            # An approval is bound to the facts, and `listed` gives only the first names.
            digest = hashlib.sha256(repr(gone).encode()).hexdigest()[:12]
            yield finding(cause, given.card, tests=listed([name for name, _, _ in gone]), digest=digest)
    for command, ran in shrunk_commands(given).items():
        yield finding("fewer-tests", given.card, command=command, ran=str(ran))


def _unanswered(given: JudgeInput, rulings: Sequence[Ruling]) -> Iterator[Finding]:
    cited = {proof.path for r in rulings if r.status != "needs-confirmation" for proof in r.proofs}
    for path, file in given.files.items():
        if WHOLE_CARD in file.exhibit.unanswered and path not in cited:
            yield finding("other-file-damaged" if file.exhibit.fault else "other-file-failed", given.card, file=path)


def _uncited_failures(given: JudgeInput, rulings: Sequence[Ruling]) -> Iterator[Finding]:
    """A failed test or a broken report is no pass for the card, whatever the exit code and whoever cites it."""
    results = defaultdict(set)
    for ruling in rulings:
        for proof in ruling.proofs:
            if proof.origin == "recorded" and ruling.status != "needs-confirmation":
                results[given.files[proof.path].exhibit.recording].add(proof.result)
    for recording in filter(attempts.has_open_fault, attempts.counted(given.recordings)):
        cited = results[recording.id]
        is_replaced = attempts.is_replaced(recording) and not (cited or attempts.criteria_of(recording))
        if is_replaced or "failed" in cited or cited == {"reproduction"}:
            continue
        if recording.broken_reports and "unusable" not in cited:
            cause, facts = broken_report(recording)
            yield finding(cause, given.card, None, **facts)
        if recording.failed_tests and not recording.mended:
            command, tests = recording.command_line, listed(recording.failed_tests)
            yield finding("other-tests-failed", given.card, command=command, tests=tests)


def _unfinished(given: JudgeInput, rulings: Sequence[Ruling]) -> Iterator[Finding]:
    """A run of tests on this code that did not end well may hide a failed test, though no report names one."""
    cited = {given.file(proof.path).exhibit.recording for r in rulings for proof in r.proofs if proof.path}
    whole: list[Recording] = []  # the later ones that wrote their reports
    for recording in reversed(attempts.counted(given.recordings)):
        log = given.file(recording.log).exhibit
        if not recording.asked:
            is_bad = not recording.reports and bool(log.summary and log.summary.failed)
        elif recording.missing_reports or recording.unreported or not (recording.succeeded or recording.failed_tests):
            # Another command does not mend what failed after a clean report, or before a kill or a crash.
            was_cut_short = recording.exit_code not in range(128) or bool(log.summary and not log.summary.tally)
            written = {name for later in whole for name in same_reports(later, recording)}
            is_bad = bool(recording.reports) or was_cut_short or not written.issuperset(recording.asked)
        else:
            is_bad = False
            whole.append(recording)
        is_settled = recording.id in cited or attempts.is_replaced(recording) or recording.broken_reports
        if is_bad and not (is_settled or log.outdated_by):
            yield finding("other-command-failed", given.card, command=recording.command_line)


def _uncited_changes(given: JudgeInput, rulings: Sequence[Ruling]) -> Iterator[Finding]:
    cited = {proof.path for r in rulings if r.status != "needs-confirmation" for proof in r.proofs}
    for path, file in given.files.items():
        if file.exhibit.fault == "changed" and path not in cited:
            yield finding("changed", given.card, file=path)
