"""`share`: one card's newest run, or those of several, as one file that can be sent."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Generic, Literal, TypeVar

from msgspec import Struct
from msgspec.structs import replace

from proofbook import files
from proofbook.checking.status import CardStatus
from proofbook.cycles.activity import Activity
from proofbook.errors import ProofbookError
from proofbook.model.pages import ReviewPage, SelectionPage
from proofbook.model.review import UNASKED, Clearance
from proofbook.privacy.masking import Safe
from proofbook.render.review import review_page
from proofbook.render.selection import selection_page
from proofbook.render.selection_summary import selection_summary
from proofbook.render.summary import markdown_summary
from proofbook.render.theme import Theme
from proofbook.signatures import is_signed, signed
from proofbook.steps import pages
from proofbook.steps.edits import spec_edits
from proofbook.steps.fitting import MOST_BYTES, fitted
from proofbook.steps.offer import keep_out_of_git, offer_again
from proofbook.steps.selection import Selection
from proofbook.steps.snapshot import Snapshot
from proofbook.steps.survey import look_up, no_finished_run
from proofbook.store.runs import OUR_PAGE

P = TypeVar("P")


class ShareRequest(Struct, frozen=True):
    target: Path | None  # None for standard output
    form: Literal["html", "md"]
    images: bool | None = None  # --with-images, --no-images, or None to go by who can read the remote
    force: bool = False


class Shared(Struct, Generic[P], frozen=True):
    page: P
    reviews: list[ReviewPage]  # of each run that it shows
    clearance: Clearance
    content: bytes


def share_card(project: Snapshot, card_id: str, request: ShareRequest) -> Shared[ReviewPage]:
    _check_target(project, request)
    status, past = look_up(project, card_id)
    if status.record is None:
        raise no_finished_run(status.card)
    render = markdown_summary if request.form == "md" else review_page
    edits = spec_edits(project, status.spec)
    weakened = () if status.merged else project.branch.earlier.weakened_others()

    def page_of(only: Sequence[ReviewPage]) -> ReviewPage:
        return replace(only[0], spec_edits=edits, weakened=weakened)

    return _share(project, request, [status], past.activity, page_of, render)


def share_selection(project: Snapshot, selection: Selection, request: ShareRequest) -> Shared[SelectionPage]:
    _check_target(project, request)
    render = selection_summary if request.form == "md" else selection_page
    return _share(project, request, selection.statuses, selection.activity, selection.page_of, render)


def _share(
    project: Snapshot,
    request: ShareRequest,
    statuses: Sequence[CardStatus],
    activity: Activity,
    page_of: Callable[[Sequence[ReviewPage]], P],
    render: Callable[[Theme, Safe[P]], str],
) -> Shared[P]:
    def content_of(reviews: Sequence[ReviewPage]) -> bytes:
        content = render(project.theme, project.known.masker.clear(page_of(reviews))).encode(errors="replace")
        return signed(content, "share") if request.target else content

    declined = request.images is False or request.form == "md"
    decide = (
        partial(Clearance, "unknown", "declined")
        if declined
        else partial(project.gate.decide, flag=bool(request.images))
    )
    runs = [(status, pages.clearance_for(status.record, activity, decide)) for status in statuses if status.record]
    asked = {status.card.id: cleared for status, cleared in runs if cleared != UNASKED}
    cleared = next(iter(asked.values()), UNASKED)
    reviews, content = fitted(project, runs, activity, content_of)
    if request.target:
        _write(project, request.target, content, is_private=cleared.allowed)
    project.gate.log_use(cleared, "share", list(asked))
    return Shared(page_of(reviews), reviews, cleared, content)


def _check_target(project: Snapshot, request: ShareRequest) -> None:
    if (target := request.target) is None:
        return
    layout, real = project.layout, target.resolve()
    in_data = real.is_relative_to(layout.roll.resolve()) and real.exists() and not _is_ours(real)
    if in_data or real.is_relative_to(layout.features.resolve()) or real == layout.backlog.resolve():
        cure = "Give -o a file outside them."
        raise ProofbookError("OUTPUT_OVERLAPS", "the file would lie among the project's cards", cure, path=target)
    if real.is_file() and real.stat().st_size and not (request.force or _is_ours(real)):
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
