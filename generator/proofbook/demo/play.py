"""Plays the sample shop's story in a new folder: its commits and cycles, then the whole pipeline."""

import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from contextlib import chdir, contextmanager
from datetime import datetime, timedelta
from pathlib import Path

import msgspec
import proofbook_sample
from msgspec import Struct

from proofbook import files
from proofbook.commands.attest import attest
from proofbook.commands.build import BuildOptions, build
from proofbook.commands.decide import DecisionRequest, decide
from proofbook.commands.open import open_run
from proofbook.commands.record import record
from proofbook.commands.share import ShareRequest, share_selection
from proofbook.commands.verify import verify
from proofbook.demo.story import Story, StoryBranch, StoryCommit, StoryDelivery, write_cycle
from proofbook.errors import ProofbookError
from proofbook.project.layout import Layout
from proofbook.steps.attest import Attested
from proofbook.steps.execution import Invocation
from proofbook.steps.recording import RecordRequest
from proofbook.steps.selection import select
from proofbook.steps.snapshot import take_snapshot
from proofbook.traces.export import write_trace
from proofbook.traces.style import Style

_SAMPLE = Path(proofbook_sample.__file__).parent
_TRACES = ("shop-fixes", "spring-newsletter.json")
_PYTHON = Path(sys.executable)
_ENVIRONMENT = {
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    **dict.fromkeys(("GIT_AUTHOR_NAME", "GIT_COMMITTER_NAME"), "proofbook demo"),
    **dict.fromkeys(("GIT_AUTHOR_EMAIL", "GIT_COMMITTER_EMAIL"), "demo@example.invalid"),
    "PYTHONDONTWRITEBYTECODE": "1",
}


class Demo(Struct, frozen=True):
    root: Path
    site: Path  # its front page
    pages: tuple[tuple[str, str, Path], ...]  # each card, its verdict and its review page
    traces: tuple[Path, ...]
    branch: str
    branch_page: Path


def make_demo(folder: Path) -> Demo:
    root, existed = folder.resolve(), folder.exists()
    if existed and any(root.iterdir()):
        raise ProofbookError("FOLDER_NOT_EMPTY", "is not empty", "Name a new or empty folder.", path=folder)
    if not shutil.which("git"):
        raise ProofbookError("GIT_NOT_FOUND", "the demo makes a git repository, and git is not on PATH", "Install git.")
    root.mkdir(parents=True, exist_ok=True)
    try:
        with chdir(root), _own_environment():
            return _play(Layout(root))
    except BaseException:
        # It was empty, so all that it holds is ours.
        for path in list(root.iterdir()) if existed else [root]:
            if path.is_dir():
                shutil.rmtree(path, ignore_errors=True)
            else:
                path.unlink()
        raise


@contextmanager
def _own_environment() -> Iterator[None]:
    """The user's git settings and roll variables would sign, run hooks on, or write to another project."""
    saved = dict(os.environ)
    foreign = ("GIT_", "ROLL_", "PYTHONSAFEPATH")
    for name in saved:
        if name.startswith(foreign) and name != "GIT_EXEC_PATH":
            del os.environ[name]
    # Python is called by its bare name, which is what the pages then show.
    os.environ.update(_ENVIRONMENT, PATH=os.pathsep.join([str(_PYTHON.parent), *os.get_exec_path()]))
    try:
        yield
    finally:
        os.environ.clear()
        os.environ.update(saved)


def _play(layout: Layout) -> Demo:
    story = msgspec.toml.decode((_SAMPLE / "story.toml").read_bytes(), type=Story)
    now = datetime.now().astimezone()
    _git("init", "--quiet", "--initial-branch=main")
    _copy(_SAMPLE / "roll", layout.roll)
    files.write(layout.root / ".gitignore", "__pycache__/\n/.roll/loop/\n/traces/\n/review/\n")
    hashes: dict[StoryCommit, str] = {}
    waiting = list(story.cycles)
    attested: dict[str, Attested] = {}
    for commit in story.commits:
        _copy(_SAMPLE / "history" / commit.folder, layout.root)
        hashes[commit] = _commit(commit.message, now - timedelta(minutes=commit.ago), ":!.roll")
        while waiting and waiting[0].ago > commit.ago:
            write_cycle(layout, waiting.pop(0), hashes, now)
        for delivery in story.deliveries:
            if (delivery.after or story.commits[-1].folder) == commit.folder:
                attested[delivery.card] = _deliver(layout, delivery)
    _commit("Keep the backlog and its evidence", now)
    branch_page = _branch(layout, story.branch, now)
    build(take_snapshot(layout, []), BuildOptions())
    newest = {card.id: attested[card.id] for card in take_snapshot(layout, []).catalog.cards if card.id in attested}
    pages = tuple((card, each.page.review.judgement.verdict, each.file) for card, each in newest.items())
    traces = tuple(_trace(layout, name) for name in _TRACES)
    return Demo(layout.root, layout.site / "index.html", pages, traces, story.branch.name, branch_page)


def _branch(layout: Layout, branch: StoryBranch, now: datetime) -> Path:
    """Leaves the main branch checked out again, and gives the page that a reviewer would open."""
    review = layout.root / "review"
    _git("checkout", "--quiet", "-b", branch.name)
    _copy(_SAMPLE / "branch/code", layout.root)
    _copy(_SAMPLE / "branch/roll", layout.roll)
    _commit(branch.message, now)
    _copy(_SAMPLE / "supplied/branch", review)
    verify(take_snapshot(layout, []), [], Invocation([], reports=["review/junit.xml"]))
    _commit("Keep the branch's evidence", now)
    project = take_snapshot(layout, [])
    share_selection(project, select(project, [], None), ShareRequest(review / "branch.html", "html"))
    _git("checkout", "--quiet", "main")
    return review / "branch.html"


def _deliver(layout: Layout, delivery: StoryDelivery) -> Attested:
    _, run = open_run(take_snapshot(layout, []), delivery.card)
    _copy(_SAMPLE / "supplied" / delivery.card, run)
    for check in delivery.recordings:
        request = RecordRequest(Invocation([_PYTHON.name, *check.python.split()], quiet=True), [check.criterion])
        record(take_snapshot(layout, []), delivery.card, request)
    traces = [_SAMPLE / "traces" / name for name in delivery.traces]
    attested = attest(take_snapshot(layout, [], delivery.language), delivery.card, traces=traces)
    if delivery.approval:
        decide(take_snapshot(layout, []), delivery.card, DecisionRequest("approved", "agent", False, delivery.approval))
    return attested


def _trace(layout: Layout, name: str) -> Path:
    source = _SAMPLE / "traces" / name
    project = take_snapshot(layout, [])
    return write_trace(source, layout.root / "traces" / source.stem, Style(project.masker, project.theme)).page


def _copy(source: Path, target: Path) -> None:
    """Content only: an installed package may be read-only, and holds the bytecode that pip compiled."""
    for path in source.rglob("*"):
        if path.is_file() and path.suffix != ".pyc":
            files.write(target / path.relative_to(source), path.read_bytes())


def _commit(message: str, time: datetime, *exclusions: str) -> str:
    os.environ["GIT_AUTHOR_DATE"] = os.environ["GIT_COMMITTER_DATE"] = f"@{time.timestamp():.0f} {time:%z}"
    _git("add", "--", ".", *exclusions)
    _git("commit", "--quiet", "--message", message)
    return _git("rev-parse", "HEAD")


def _git(*args: str) -> str:
    command = ["git", "-c", f"core.excludesFile={os.devnull}", *args]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode:
        raise ProofbookError(
            "GIT_FAILED", f"`git {args[0]}` failed: {done.stderr}", "The demo needs git 2.32 or later."
        )
    return done.stdout.strip()
