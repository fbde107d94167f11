"""Fits the pages of one card or of many into a file that can be mailed."""

from collections.abc import Callable, Sequence
from itertools import zip_longest

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking.status import CardStatus
from proofbook.cycles.activity import Activity
from proofbook.errors import ProofbookError
from proofbook.model.evidence import Picture
from proofbook.model.pages import ReviewPage
from proofbook.model.review import Clearance
from proofbook.steps import pages
from proofbook.steps.pages import LogBudget, PictureFile
from proofbook.steps.parallel import spread
from proofbook.steps.snapshot import Snapshot

MOST_BYTES = 10_000_000  # what mail servers accept

_KEPT_FOR_PICTURES = 6_000_000  # text is cut to leave them this much
_MARGIN = 100_000  # for the script and the markup that pictures bring
_SIDES = (1600, 1000, 640)  # pixels; the last is the least that stays legible
_SAMPLED = 6


class _TextBudget(Struct, frozen=True):
    """For all the cards together."""

    logs: LogBudget
    patch_bytes: int = MOST_BYTES
    transcripts: bool = True


# Each is tried in turn until the text fits.
_BUDGETS = (
    _TextBudget(LogBudget(1_000_000, 2_000_000)),
    _TextBudget(LogBudget(200_000, 600_000), patch_bytes=2_000_000),
    _TextBudget(LogBudget(total=200_000), patch_bytes=600_000),
    _TextBudget(LogBudget(total=200_000), patch_bytes=600_000, transcripts=False),
    _TextBudget(LogBudget(total=50_000), patch_bytes=0, transcripts=False),
)


def fitted(
    project: Snapshot,
    runs: Sequence[tuple[CardStatus, Clearance]],
    activity: Activity,
    render: Callable[[Sequence[ReviewPage]], bytes],
) -> tuple[list[ReviewPage], bytes]:
    """Each run's page, and what `render` makes of them. Pictures are shrunk before any is left out."""
    by_page = [pages.picture_files(status, cleared, n) for n, (status, cleared) in enumerate(runs)]
    # Every card's first picture comes before any card's second.
    files = [file for turn in zip_longest(*by_page) for file in turn if file]
    wanted = min(_size_on_disk(files) * 4 // 3, _KEPT_FOR_PICTURES) + _MARGIN  # base64 adds a third
    for budget in _BUDGETS:
        logs = replace(budget.logs, total=budget.logs.total // max(len(runs), 1))
        shown = [pages.text_record(status, cleared, activity, project.masker, logs) for status, cleared in runs]
        shown = [_cut(page, budget.patch_bytes // len(runs), transcripts=budget.transcripts) for page in shown]
        if len(content := render(shown)) + wanted < MOST_BYTES:
            break
    if files:
        room = (MOST_BYTES - _MARGIN - len(content)) * 3 // 4
        shown = pages.with_pictures(shown, zip(files, _shrunk(project, files, room), strict=True), room)
        content = render(shown)
    if len(content) >= MOST_BYTES:
        raise ProofbookError("PAGE_TOO_LARGE", "the page does not fit in 10 MB", "Use --format md, or fewer cards.")
    return shown, content


def _cut(page: ReviewPage, patch_bytes: int, *, transcripts: bool) -> ReviewPage:
    listed = []
    for file in page.review.change.files:
        fits = len(file.patch) <= patch_bytes
        patch_bytes -= len(file.patch) * fits
        listed.append(file if fits else replace(file, patch="", cut=True))
    page = replace(page, review=replace(page.review, change=replace(page.review.change, files=tuple(listed))))
    if transcripts or not page.trajectories:
        return page
    return replace(page, trajectories=(), cuts=(*page.cuts, *page.review.traces))


def _shrunk(project: Snapshot, files: Sequence[PictureFile], room: int) -> list[Picture | None]:
    """At the largest size at which all fit, else at the least. Shrinking is slow, so a sample rules sizes out."""

    def read(some: Sequence[PictureFile], side: int | None) -> list[Picture | None]:
        return spread(lambda batch: [file.read(side) for file in batch], some, project.notices.warnings)

    sample = files[:: len(files) // _SAMPLED] if len(files) > 2 * _SAMPLED else []
    for side in (None, *_SIDES[:-1]) if _size_on_disk(files) <= room else _SIDES[:-1]:
        is_likely = _size(read(sample, side)) * len(files) <= room * len(sample)
        if is_likely and _size(made := read(files, side)) <= room:
            return made
    return read(files, _SIDES[-1])


def _size(pictures: Sequence[Picture | None]) -> int:
    return sum(len(picture.data) for picture in pictures if picture)


def _size_on_disk(files: Sequence[PictureFile]) -> int:
    return sum(file.source.stat().st_size for file in files)
