"""How many tests stand behind a card. A test that ran more than once counts once, with its last result."""

from collections.abc import Iterable, Sequence

from proofbook.checking import attempts
from proofbook.checking.latest import LatestResults
from proofbook.checking.proofs import JudgeInput
from proofbook.model.evidence import Examined
from proofbook.model.tests import Tally
from proofbook.model.verdict import Ruling


def count_tests(given: JudgeInput, rulings: Sequence[Ruling]) -> Tally:
    cited = {proof.path for ruling in rulings for proof in ruling.proofs if proof.result != "reproduction"}
    shown = cited | {proof.path for ruling in rulings for proof in ruling.proofs}
    for recording in filter(attempts.has_open_fault, attempts.counted(given.recordings)):
        cited.update(() if attempts.is_replaced(recording) else set(recording.reports) - shown)
    cited.update(path for path, file in given.files.items() if file.exhibit.unanswered)
    has_failure = False
    for recording in attempts.counted(given.recordings):
        # The run that mended a cited report's failure may be cited by no one.
        cited.update(set(recording.reports) - shown if has_failure else ())
        has_failure |= bool(recording.failed_tests) and not cited.isdisjoint(recording.reports)
    order = {recording.id: (n, recording.identity) for n, recording in enumerate(given.recordings)}
    files = [given.files[path] for path in sorted(cited) if path in given.files]
    files.sort(key=lambda file: (bool(file.exhibit.unanswered), order.get(file.exhibit.recording, (-1, ""))))
    reports = [file for file in files if file.exhibit.tally]
    reported = {file.exhibit.recording for file in reports}
    logs = [(file.exhibit.recording, said) for file in files if (s := file.exhibit.summary) and (said := s.tally)]
    # A command's log tells of the same tests as its report, and as the log of an earlier run of it.
    by_command = {
        order.get(made_by, (0, made_by))[1]: said for made_by, said in logs if made_by and made_by not in reported
    }
    # So, most often, does a supplied log beside a supplied report: it adds only what the report lacks.
    supplied = _sum(said for made_by, said in logs if not made_by)
    beside = _sum(file.exhibit.tally for file in reports if file.exhibit.tally and not file.exhibit.recording)
    return _sum(
        [*(file.exhibit.tally or Tally() for file in reports), *by_command.values(), _less(supplied, beside)],
        _repeats(reports, given),
    )


def _repeats(reports: Sequence[Examined], given: JudgeInput) -> Tally:
    """The cases that another report's result stands in for."""
    if len(reports) < 2:
        return Tally()
    latest = LatestResults([(report, given.recording_of(report.exhibit)) for report in reports])
    ran = ((report.exhibit.path, case) for report in reports for case in report.cases)
    return Tally.of(case for path, case in ran if (latest.of(path, case) or latest.skip_of(path, case))[0] != path)


def _sum(tallies: Iterable[Tally], less: Tally | None = None) -> Tally:
    parts = [(tally.passed, tally.failed, tally.skipped) for tally in tallies]
    return _less(Tally(*map(sum, zip(*parts, strict=True))), less or Tally())


def _less(tally: Tally, other: Tally) -> Tally:
    return Tally(
        max(tally.passed - other.passed, 0), max(tally.failed - other.failed, 0), max(tally.skipped - other.skipped, 0)
    )
