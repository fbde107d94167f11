"""`build`: the index and the archive site, with the waiting cards attested first if asked."""

from functools import partial
from pathlib import Path

from msgspec import Struct

from proofbook.errors import ProofbookError
from proofbook.git.history import ALL_REFS
from proofbook.model.review import Clearance
from proofbook.site.builder import SiteBuilder, site_lock
from proofbook.sources.index import write_index
from proofbook.steps.parallel import Progress
from proofbook.steps.snapshot import Snapshot
from proofbook.store import ignoring


class BuildOptions(Struct, frozen=True):
    out: Path | None = None
    attest: bool = False
    gc: bool = False
    with_images: bool = False
    progress: Progress | None = None


class Built(Struct, frozen=True):
    site: Path
    written: int
    unchanged: int
    cards: int
    errors: dict[str, str]  # by card, or by the name of another file
    cleared: Clearance
    attested: dict[str, str]  # card -> verdict, or `error`
    removed: int  # runs


def build(project: Snapshot, options: BuildOptions) -> Built:
    out, attested, removed = _checked(project, options.out), {}, 0
    project.look_ahead()
    if options.attest:
        from proofbook.steps.waiting import attest_waiting

        attested = attest_waiting(project, options.progress)
    if options.gc:
        from proofbook.steps.cleanup import remove_stale_runs

        removed = len(remove_stale_runs(project.layout, project.catalog, project.notices.warnings).removed)
    project.repo.ahead(*ALL_REFS)
    project.generated.ignore()
    write_index(project.layout, project.catalog.index_entries)
    project.notices.warnings += project.catalog.problems
    if options.out and options.with_images:
        _keep_from_git(project, out)
    cards = project.catalog.cards
    decide = partial(project.gate.decide, flag=options.with_images, publishing=options.out is not None)
    with site_lock(project, out):
        (site := SiteBuilder(project, out, decide, options.progress)).whole()
    if options.out and not options.with_images:
        ignoring.remove_ours(out)
    site.log_use("build")
    lines = site.lines(cards)
    errors = {line.id: line.problem for line in lines if line.attention == "error"} | site.errors
    written = len(site.written)
    return Built(out, written, len(site.outputs) - written, len(lines), errors, site.cleared, attested, removed)


def _keep_from_git(project: Snapshot, out: Path) -> None:
    """--with-images opens the pages, and never the repository."""
    from proofbook.steps.offer import keep_out_of_git

    if not keep_out_of_git(project, out, is_folder=True):
        problem = "git would take this site with its pictures, in a repository that is not known to be private"
        cure = "Give --out a folder that git does not track, or set the waiver in local.yaml."
        raise ProofbookError("OUTPUT_EXPOSED", problem, cure, path=out)


def _checked(project: Snapshot, given: Path | None) -> Path:
    layout = project.layout
    out = (given or layout.site).resolve()
    sources = [folder.resolve() for folder in (layout.features, layout.runtime, layout.theme, layout.root / ".git")]
    if layout.data.resolve().is_relative_to(out) or any(map(out.is_relative_to, sources)):
        cure = "Give --out a folder of its own."
        raise ProofbookError("OUTPUT_OVERLAPS", "the site would lie among the project's own files", cure, path=out)
    return out
