"""What refuses a card though none of its criteria cites it."""

import shlex
from collections import defaultdict
from collections.abc import Iterator, Sequence

from proofbook.checking import attempts
from proofbook.checking.findings import finding, listed
from proofbook.checking.proofs import JudgeInput, broken_report
from proofbook.model.verdict import Finding, Ruling


def uncited_findings(given: JudgeInput, rulings: Sequence[Ruling]) -> list[Finding]:
    return [*_uncited_failures(given, rulings), *_unfinished(given, rulings), *_uncited_changes(given, rulings)]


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
            command, tests = shlex.join(recording.command), listed(recording.failed_tests)
            yield finding("other-tests-failed", given.card, command=command, tests=tests)


def _unfinished(given: JudgeInput, rulings: Sequence[Ruling]) -> Iterator[Finding]:
    """A run of tests on this code that did not end well may hide a failed test, though no report names one."""
    cited = {given.file(proof.path).exhibit.recording for r in rulings for proof in r.proofs if proof.path}
    written: set[tuple[str, str]] = set()  # by later recordings
    for recording in reversed(attempts.counted(given.recordings)):
        log, asked = given.file(recording.log).exhibit, {(recording.folder, name) for name in recording.asked}
        if not asked:
            is_bad = not recording.reports and bool(log.summary and log.summary.failed)
        elif recording.missing_reports or not (recording.succeeded or recording.failed_tests):
            # Whatever failed after a clean report, another run of the tests does not mend it.
            is_bad = bool(recording.reports) or not asked <= written
        else:
            is_bad, written = False, written | asked
        is_settled = recording.id in cited or attempts.is_replaced(recording) or recording.broken_reports
        if is_bad and not (is_settled or log.outdated_by):
            yield finding("other-command-failed", given.card, command=shlex.join(recording.command))


def _uncited_changes(given: JudgeInput, rulings: Sequence[Ruling]) -> Iterator[Finding]:
    cited = {proof.path for r in rulings if r.status != "needs-confirmation" for proof in r.proofs}
    for path, file in given.files.items():
        if file.exhibit.fault == "changed" and path not in cited:
            yield finding("changed", given.card, file=path)
