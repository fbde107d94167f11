"""Fills the record that a review page is made from."""

from collections.abc import Callable

from msgspec import Struct

from proofbook import files
from proofbook.checking import attempts
from proofbook.checking.extracts import read_log
from proofbook.checking.proofs import is_picture
from proofbook.checking.status import CardStatus
from proofbook.cycles.activity import Activity
from proofbook.evidence import pictures
from proofbook.model.pages import ReviewPage, Shift
from proofbook.model.review import UNASKED, Clearance, RunRecord
from proofbook.model.verdict import POSITIVE
from proofbook.privacy.masking import Masker
from proofbook.steps.transcripts import read_stored
from proofbook.store.runs import Run

_LEAST_LOG_BYTES = 2_000


class Budget(Struct, frozen=True):
    log_bytes: int = 60_000
    all_log_bytes: int = 600_000
    picture_bytes: int = 40 * files.MB  # of all pictures; those past it are left out
    picture_side: int | None = None  # shrink pictures to this


USUAL = Budget()


def clearance_for(record: RunRecord, activity: Activity, decide: Callable[[], Clearance]) -> Clearance:
    """The forge is asked only if the run's page would show a picture or a transcript."""
    shows_one = record.traces or any(map(is_picture, record.exhibits)) or activity.has_transcripts(record.card)
    return decide() if shows_one else UNASKED


def page_record(
    status: CardStatus, cleared: Clearance, activity: Activity, masker: Masker, budget: Budget = USUAL
) -> ReviewPage:
    """For the status's run."""
    record = status.record
    assert record
    usable = {path: file for path, file in status.files.items() if not file.exhibit.fault}
    present = {path: (file.exhibit, file.source) for path, file in usable.items() if file.source}
    texts = {path: source for path, (exhibit, source) in present.items() if exhibit.kind == "log"}
    each = max(min(budget.log_bytes, budget.all_log_bytes // max(len(texts), 1)), _LEAST_LOG_BYTES)
    logs = {
        path: log
        for path, file in usable.items()
        if (log := read_log(texts[path], each, masker) if path in texts else file.exhibit.excerpt)
    }
    shown, cuts, room = {}, [path for path, log in logs.items() if log.cut_bytes], budget.picture_bytes
    for path, (exhibit, source) in present.items() if cleared.allowed else ():
        if exhibit.kind == "picture" and (picture := pictures.publishable(source.read_bytes(), budget.picture_side)):
            if len(picture.data) <= room:
                shown[path], room = picture, room - len(picture.data)
            if picture.shrunk or path not in shown:
                cuts.append(path)
    previous = next((run for run in status.earlier_runs if run.head), None)
    commits = record.change.commits
    return ReviewPage(
        review=record,
        clearance=cleared,
        state=status.card.state,
        logs=logs,
        pictures=shown,
        counted=tuple(recording.id for recording in attempts.counted(record.recordings)),
        previous_run=previous.name if previous else "",
        shifts=_shifts(record, previous),
        process=activity.process(status.card, status.spec, commits, record.recordings, transcripts=cleared.allowed),
        trajectories=tuple(read_stored(present[p][1]) for p in record.traces if cleared.allowed and p in present),
        sign_offs=status.decisions,
        rejection=status.rejection,
        amendments=status.amendments,
        earlier=status.earlier,
        outgrown=status.outgrown,
        cuts=tuple(cuts),
    )


def count_pictures(page: ReviewPage) -> tuple[int, int]:
    """How many the page may show, and how many are withheld from it."""
    count = sum(map(is_picture, page.review.exhibits))
    return (count, 0) if page.clearance.allowed else (0, count)


def _shifts(record: RunRecord, previous: Run | None) -> tuple[Shift, ...]:
    if previous is None or previous.head is None:
        return ()
    was_proven = {ruled.hash: ruled.status in POSITIVE for ruled in previous.head.judgement.criteria}
    shifts = []
    for ruling in record.judgement.criteria:
        if ruling.hash not in was_proven:
            shifts.append(Shift(ruling.id, "new"))
        elif was_proven[ruling.hash] != (ruling.status in POSITIVE):
            shifts.append(Shift(ruling.id, "regressed" if was_proven[ruling.hash] else "fixed"))
    return tuple(shifts)
