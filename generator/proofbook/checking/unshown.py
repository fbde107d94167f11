"""Holds a criterion's recordings together against the tests that its source defines."""

from collections.abc import Iterator, Sequence
from itertools import chain

from proofbook.checking.binding import lineage
from proofbook.checking.findings import listed
from proofbook.checking.proofs import JudgeInput, Objection
from proofbook.checking.uncited import shrunk_commands, still_failed
from proofbook.model.cards import Criterion, Spec
from proofbook.model.evidence import Recording
from proofbook.model.verdict import Proof


def unshown_tests(spec: Spec, criterion: Criterion, proofs: Sequence[Proof], given: JudgeInput) -> Iterator[Objection]:
    """Suites may be recorded one by one, so a test is missing only if each run of tests that is cited lacks it."""
    exhibits = [given.files[proof.path].exhibit for proof in proofs if proof.path and proof.result == "passed"]
    if exhibits and all(criterion.number in exhibit.skipped for exhibit in exhibits):
        yield "test-skipped", {"tests": exhibits[0].skipped[criterion.number]}
    runs = {exhibit.recording: given.recording_of(exhibit) for exhibit in exhibits if exhibit.tally or exhibit.summary}
    # Output with no results shows no test running, so there what any one run lacks is missing.
    lacked_by = all if runs else any
    runs = runs or {each.recording: r for each in exhibits if (r := given.recording_of(each)) and r.unshown}
    recordings = [recording for recording in runs.values() if recording and recording.unshown]
    # A test that failed and was then left out is for a person to decide on, and has its own finding.
    if not runs or len(recordings) < len(runs) or shrunk_commands(given):
        return
    failed = [name for name, _, _ in still_failed(given)]
    follows = lineage((r.criteria for r in given.recordings), [each.hash for each in spec.criteria])
    lacking = [
        {test.name: test.why for test in r.unshown if follows.get(test.criterion, test.criterion) == criterion.hash}
        for r in recordings
    ]
    missing = [name for name in dict.fromkeys(chain(*lacking)) if lacked_by(name in each for each in lacking)]
    missing = [name for name in missing if not any(name.rpartition("::")[2] in each for each in failed)]
    missing = [name for name in missing if not _ran_in_parts(name, recordings)]
    left_out = [name for name in missing if all(each.get(name) != "skipped" for each in lacking)]
    unnamed = sum(r.ran for r, each in zip(recordings, lacking, strict=True) if "uncounted" in each.values())
    if len(left_out) > unnamed:
        yield "test-left-out", {"tests": listed(left_out)}
    elif missing and not left_out:
        yield "test-switched-off", {"tests": listed(missing)}


def _ran_in_parts(name: str, recordings: Sequence[Recording]) -> bool:
    parts = [test for recording in recordings for test in recording.unshown if test.name == name and test.cases]
    return bool(parts) and len({case for part in parts for case in part.ran}) >= max(part.cases for part in parts)
