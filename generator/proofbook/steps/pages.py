"""Fills the record that a review page is made from."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from msgspec import Struct
from msgspec.structs import replace

from proofbook import files
from proofbook.checking import attempts
from proofbook.checking.extracts import read_log
from proofbook.checking.proofs import is_picture
from proofbook.checking.status import CardStatus
from proofbook.cycles.activity import Activity
from proofbook.evidence import pictures
from proofbook.model.evidence import Picture
from proofbook.model.pages import ReviewPage, Shift
from proofbook.model.review import UNASKED, Clearance, RunRecord
from proofbook.model.verdict import POSITIVE
from proofbook.privacy.masking import Masker
from proofbook.steps.edits import spec_edits
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.transcripts import read_stored
from proofbook.store.runs import Run

_LEAST_LOG_BYTES = 2_000
_MOST_PICTURE_BYTES = 40 * files.MB


class LogBudget(Struct, frozen=True):
    each: int = 60_000  # bytes
    total: int = 600_000


class PictureFile(Struct, frozen=True):
    page: int  # the place of its page among those that are filled together
    path: str  # of the exhibit
    source: Path

    def read(self, side: int | None = None) -> Picture | None:
        return pictures.publishable(self.source.read_bytes(), side)


def clearance_for(record: RunRecord, activity: Activity, decide: Callable[[], Clearance]) -> Clearance:
    """The forge is asked only if the run's page would show a picture or a transcript."""
    shows_one = record.traces or any(map(is_picture, record.exhibits)) or activity.has_transcripts(record.card)
    return decide() if shows_one else UNASKED


def page_record(project: Snapshot, status: CardStatus, cleared: Clearance, activity: Activity) -> ReviewPage:
    """For the status's run."""
    page = text_record(status, cleared, activity, project.masker, LogBudget())
    if page.review.sealed and not status.merged:  # judging has read its spec at the base, so this costs a build nothing
        page = replace(page, spec_edits=spec_edits(project, status.spec))
    read = ((file, file.read()) for file in picture_files(status, cleared))
    return with_pictures([page], read, _MOST_PICTURE_BYTES)[0]


def text_record(
    status: CardStatus, cleared: Clearance, activity: Activity, masker: Masker, budget: LogBudget
) -> ReviewPage:
    """All but the pictures."""
    assert status.record
    record = _with_commands_that_ran(status.record)
    listed = {exhibit.path for exhibit in record.exhibits}
    usable = {path: file for path, file in status.files.items() if path in listed and not file.exhibit.fault}
    present = {path: (file.exhibit, file.source) for path, file in usable.items() if file.source}
    texts = {path: source for path, (exhibit, source) in present.items() if exhibit.kind == "log"}
    each = max(min(budget.each, budget.total // max(len(texts), 1)), _LEAST_LOG_BYTES)
    logs = {
        path: log
        for path, file in usable.items()
        if (log := read_log(texts[path], each, masker) if path in texts else file.exhibit.excerpt)
    }
    previous = next((run for run in status.earlier_runs if run.head), None)
    commits = record.change.commits
    return ReviewPage(
        review=record,
        clearance=cleared,
        state=status.card.state,
        logs=logs,
        counted=tuple(recording.id for recording in attempts.counted(record.recordings)),
        previous_run=previous.name if previous else "",
        shifts=_shifts(record, previous),
        process=activity.process(status.card, status.spec, commits, record.recordings, transcripts=cleared.allowed),
        trajectories=tuple(read_stored(present[p][1]) for p in record.traces if cleared.allowed and p in present),
        sign_offs=status.decisions,
        rejection=status.rejection,
        amendments=status.amendments,
        earlier=status.earlier,
        outgrown=status.outgrown and record.judgement.verdict == "refused",
        cuts=tuple(path for path, log in logs.items() if log.cut_bytes),
    )


def kept_with_run(page: ReviewPage) -> ReviewPage:
    """The page in a run's folder is not made again for each decision. Of those, only a rejection must show on it."""
    return replace(page, cuts=(), sign_offs=page.sign_offs[-1:] if page.standing == "rejected" else ())


def picture_files(status: CardStatus, cleared: Clearance, page: int = 0) -> list[PictureFile]:
    """Those that the page may show."""
    return [
        PictureFile(page, path, file.source)
        for path, file in status.files.items()
        if cleared.allowed and file.exhibit.kind == "picture" and file.source and not file.exhibit.fault
    ]


def with_pictures(
    pages: Sequence[ReviewPage], read: Iterable[tuple[PictureFile, Picture | None]], room: int
) -> list[ReviewPage]:
    """Those past `room` bytes are left out."""
    shown: list[dict[str, Picture]] = [{} for _ in pages]
    cuts = [list(page.cuts) for page in pages]
    for file, picture in read:
        if picture and len(picture.data) <= room:
            shown[file.page][file.path], room = picture, room - len(picture.data)
        if picture and (picture.shrunk or file.path not in shown[file.page]):
            cuts[file.page].append(file.path)
    return [replace(page, pictures=shown[n], cuts=tuple(cuts[n])) for n, page in enumerate(pages)]


def count_pictures(page: ReviewPage) -> tuple[int, int]:
    """How many the page may show, and how many are withheld from it."""
    count = sum(map(is_picture, page.review.exhibits))
    return (count, 0) if page.clearance.allowed else (0, count)


def _with_commands_that_ran(record: RunRecord) -> RunRecord:
    """Reports that `verify` took as they were are shown as supplied files, with no command, output or exit code."""
    logs = {recording.id: recording.log for recording in record.recordings if recording.supplied}
    kept = (exhibit for exhibit in record.exhibits if exhibit.path != logs.get(exhibit.recording))
    exhibits = tuple(replace(exhibit, recording="") if exhibit.recording in logs else exhibit for exhibit in kept)
    return replace(record, exhibits=exhibits, recordings=tuple(each for each in record.recordings if not each.supplied))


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
