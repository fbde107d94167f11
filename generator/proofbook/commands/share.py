"""`share`: a card's newest run as one file that can be sent."""

from functools import partial
from pathlib import Path
from typing import Literal

from msgspec import Struct
from msgspec.structs import replace

from proofbook import files
from proofbook.checking.proofs import is_picture
from proofbook.errors import ProofbookError
from proofbook.model.pages import ReviewPage
from proofbook.model.review import Clearance
from proofbook.render.review import review_page
from proofbook.render.summary import markdown_summary
from proofbook.signatures import is_signed, signed
from proofbook.steps import pages
from proofbook.steps.offer import keep_out_of_git, offer_again
from proofbook.steps.pages import Budget
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.survey import look_up, no_finished_run
from proofbook.store.runs import OUR_PAGE

MOST_BYTES = 10_000_000  # what mail servers accept

_ROOM_FOR_PICTURES = 7_000_000  # base64 adds a third
# Each is tried in turn until the page fits.
_BUDGETS = (
    Budget(log_bytes=1_000_000, all_log_bytes=2_000_000),
    Budget(log_bytes=200_000, all_log_bytes=600_000, picture_side=1600),
    Budget(picture_side=1000),
    Budget(all_log_bytes=200_000, picture_side=640, picture_bytes=5_000_000),
    Budget(all_log_bytes=50_000, picture_side=640, picture_bytes=2_000_000),
)


class ShareRequest(Struct, frozen=True):
    target: Path | None  # None for standard output
    form: Literal["html", "md"]
    images: bool | None = None  # --with-images, --no-images, or None to go by who can read the remote
    force: bool = False


class Shared(Struct, frozen=True):
    page: ReviewPage
    content: bytes


def share(project: Snapshot, card_id: str, request: ShareRequest) -> Shared:
    if request.target:
        _check_target(project, request.target, force=request.force)
    status, past = look_up(project, card_id)
    if status.record is None:
        raise no_finished_run(status.card)
    declined = request.images is False or request.form == "md"
    decide = (
        partial(Clearance, "unknown", "declined")
        if declined
        else partial(project.gate.decide, flag=bool(request.images))
    )
    cleared = pages.clearance_for(status.record, past.activity, decide)
    size = sum(exhibit.size for exhibit in status.record.exhibits if is_picture(exhibit) and exhibit.kind == "picture")
    render = markdown_summary if request.form == "md" else review_page
    for budget in _BUDGETS[cleared.allowed and size > _ROOM_FOR_PICTURES :]:
        page = pages.page_record(status, cleared, past.activity, project.masker, budget)
        page = _bare(page) if budget is _BUDGETS[-1] else page
        content = render(project.theme, project.masker.clear(page)).encode(errors="replace")
        content = signed(content, "share") if request.target else content
        if len(content) < MOST_BYTES:
            if request.target:
                _write(project, request.target, content, is_private=cleared.allowed)
            project.gate.log_use(cleared, "share", [status.card.id])
            return Shared(page, content)
    raise ProofbookError("PAGE_TOO_LARGE", f"the page of {status.card.id} does not fit in 10 MB", "Use --format md.")


def _bare(page: ReviewPage) -> ReviewPage:
    """Without hunks and transcripts."""
    change = page.review.change
    listed = tuple(replace(file, patch="", cut=file.cut or bool(file.patch)) for file in change.files)
    review = replace(page.review, change=replace(change, files=listed))
    return replace(page, review=review, trajectories=(), cuts=(*page.cuts, *review.traces))


def _check_target(project: Snapshot, target: Path, *, force: bool) -> None:
    layout, real = project.layout, target.resolve()
    in_data = real.is_relative_to(layout.roll.resolve()) and real.exists() and not _is_ours(real)
    if in_data or real.is_relative_to(layout.features.resolve()) or real == layout.backlog.resolve():
        cure = "Give -o a file outside them."
        raise ProofbookError("OUTPUT_OVERLAPS", "the file would lie among the project's cards", cure, path=target)
    if real.is_file() and real.stat().st_size and not (force or _is_ours(real)):
        problem = "exists, and is not as `share` wrote it"
        raise ProofbookError("OUTPUT_OCCUPIED", problem, "Name another file, or replace it with --force.", path=target)


def _is_ours(path: Path) -> bool:
    if not path.is_file() or path.stat().st_size > 2 * MOST_BYTES:
        return False
    # A page that was sent to standard output, or that an earlier release wrote, has no signature.
    content = path.read_bytes()
    return is_signed(path, "share") or (OUR_PAGE in content[:1024] and content.rstrip().endswith(b"</html>"))


def _write(project: Snapshot, target: Path, content: bytes, *, is_private: bool) -> None:
    if target.exists() and not target.is_file():
        target.write_bytes(content)  # a pipe or a device, which a rename would replace
        return
    real = target.resolve()
    if is_private and not keep_out_of_git(project, real):
        problem = "git would take this file with its pictures, in a repository that is not known to be private"
        raise ProofbookError("OUTPUT_EXPOSED", problem, "Give -o a file outside the repository.", path=target)
    files.write(real, content)
    if not is_private:
        offer_again(real)
