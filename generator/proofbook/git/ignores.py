"""What git has, and what it would take, of the files in some folders."""

import os
import tempfile
from collections.abc import Callable, Collection, Sequence
from pathlib import Path

from msgspec import Struct

from proofbook.git.repo import Repo


class GitFiles(Struct, frozen=True):
    """Absolute paths, with symlinks resolved."""

    tracked: frozenset[str] = frozenset()
    pending: frozenset[str] = frozenset()  # new or edited: what `git add -A` would stage


def listing_command(repo: Repo, folders: Sequence[Path]) -> tuple[str, ...]:
    kinds = ("--cached", "--modified", "--others", "--exclude-standard")
    return ("ls-files", "-z", "-t", "--full-name", *kinds, "--", *map(str, folders))


def files_in(repo: Repo, folders: Sequence[Path]) -> GitFiles:
    if not folders:
        return GitFiles()
    top = os.path.join(repo.top, "")
    entries = [
        (entry[0], top + entry[2:].replace("/", os.sep)) for entry in repo.paths(*listing_command(repo, folders))
    ]
    return GitFiles(
        frozenset(path for tag, path in entries if tag != "?"), frozenset(path for tag, path in entries if tag in "?C")
    )


def is_tracked(repo: Repo, path: Path) -> bool:
    inside = repo.exists and (real := path.resolve()).is_relative_to(repo.top)
    return inside and bool(repo.run("ls-files", "--", str(real), check=False))


def was_left_out(file: Path, beside: Path) -> bool:
    """Whether git has the file `beside`, and never had this one."""
    repo = Repo(beside.parent)
    if not (is_tracked(repo, beside) and repo.head) or is_tracked(repo, file):
        return False
    return not repo.run("rev-list", "--max-count=1", "HEAD", "--", str(file.resolve()), check=False)


def common_dir(repo: Repo) -> Path:
    """The folder of git's that all work trees of this clone share."""
    pointer = repo.git_dir / "commondir"
    return (repo.git_dir / os.fsdecode(pointer.read_bytes().strip())).resolve() if pointer.is_file() else repo.git_dir


def exclude_file(repo: Repo) -> Path:
    """This clone's own list of ignore rules."""
    return common_dir(repo) / "info/exclude"


def other_work_trees(repo: Repo) -> list[Path]:
    lines = repo.run("worktree", "list", "--porcelain", check=False).splitlines()
    found = (Path(os.fsdecode(line.removeprefix(b"worktree "))) for line in lines if line.startswith(b"worktree "))
    return [top for top in found if top.resolve() != repo.top]


def ignored_by(repo: Repo, paths: Collection[Path], rules: Callable[[str], str]) -> set[Path]:
    """The paths that git would ignore if each `.gitignore` held only what `rules` leaves of its text."""
    names = {path.relative_to(repo.top).as_posix(): path for path in paths if path.is_relative_to(repo.top)}
    if not (repo.exists and names):
        return set()
    # git cannot be told to pass over one file of rules, so it is asked in a folder that holds only the others.
    with tempfile.TemporaryDirectory(prefix="ignores-") as scratch:
        for folder in {parent for name in names for parent in Path(name).parents}:
            source = repo.top / folder / ".gitignore"
            if source.is_file() and (text := rules(os.fsdecode(source.read_bytes()))).strip():
                (scratch / folder).mkdir(parents=True, exist_ok=True)
                (scratch / folder / source.name).write_bytes(os.fsencode(text))
        place = ("-C", scratch, f"--git-dir={repo.git_dir}", f"--work-tree={scratch}", "--no-literal-pathspecs")
        question = b"".join(os.fsencode(f"./{name}\0") for name in names)
        answer = repo.run(*place, "check-ignore", "--no-index", "--stdin", "-z", stdin=question, check=False)
    return {names[os.fsdecode(name).removeprefix("./")] for name in answer.split(b"\0") if name}
