"""Which branch an open run belongs to. Git does not know its files, so they stay in place when the branch changes."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from proofbook.git.base import BaseBranch
from proofbook.git.repo import Repo
from proofbook.store.ignoring import RunNote


class Checkout:
    """What is checked out in the repository of the code."""

    def __init__(self, repo: Repo, base: BaseBranch) -> None:
        self.repo, self.base = repo, base

    @cached_property
    def note(self) -> RunNote:
        """For an open run that is used now."""
        branch, beside = self.base.checked_out
        return RunNote(branch=branch, commit=self.repo.head, beside=tuple(beside)) if branch else RunNote()

    def continues(self, note: RunNote, run: Path) -> bool:
        """Whether this branch is the run's, was started from that one, or has taken its work in."""
        if not note.branch or not self.repo.head or self.note.branch == note.branch:
            return True
        repo = self.repo
        tip = repo.commit_of(note.branch) or note.commit  # the branch may have been renamed
        stood_apart = tip == note.commit and self.note.branch in note.beside
        if not stood_apart and repo.lines("merge-base", "--end-of-options", tip, "HEAD", check=False) == [tip]:
            return True
        return self.tracks(run)

    def has_made(self, commit: str) -> bool:
        """Whether it is one of this branch's commits since the base, whatever the branch was called then."""
        return commit in self._commits

    @cached_property
    def _commits(self) -> set[str]:
        base = self.base.found
        return set(self.repo.lines("rev-list", self.repo.head, "--not", base.fork, "--")) if base else set()

    def is_as_in(self, commit: str, names: Sequence[str]) -> bool:
        """Whether these files have the lines that they have in a commit."""
        then = self.base.read([(commit, name) for name in names])
        now = (path.read_bytes() if path.is_file() else b"" for path in map(self.base.path_of, names))
        return all((old or b"").splitlines() == new.splitlines() for old, new in zip(then, now, strict=True))

    def tracks(self, run: Path) -> bool:
        return bool(self.repo.head and self.repo.run("ls-files", "--", str(run), check=False))

    def holds(self, branch: str, folder: Path, text: str) -> bool:
        """Whether a branch's last commit has this text in a file of the folder."""
        tip = self.repo.commit_of(branch)
        return bool(tip and self.repo.run("grep", "-lF", "-e", text, tip, "--", str(folder), check=False))

    def has_tracked(self, path: Path, since: float) -> bool:
        """On any branch, also one that is deleted."""
        command = "rev-list", "--max-count=1", "--all", "--reflog", f"--max-age={max(int(since), 0)}", "--", str(path)
        return bool(self.repo.head and self.repo.run(*command, check=False))
