"""Which branch an open run belongs to. Git does not know its files, so they stay in place when the branch changes."""

from functools import cached_property
from pathlib import Path

from proofbook.git.base import BaseBranch
from proofbook.git.repo import Repo
from proofbook.store.ignoring import RunNote


class Checkout:
    """What is checked out in the repository of the code."""

    def __init__(self, repo: Repo, base: BaseBranch) -> None:
        self._repo, self._base = repo, base

    @cached_property
    def note(self) -> RunNote:
        """For an open run that is used now."""
        branch, beside = self._base.checked_out
        return RunNote(branch=branch, commit=self._repo.head, beside=tuple(beside)) if branch else RunNote()

    def continues(self, note: RunNote, run: Path) -> bool:
        """Whether this branch is the run's, was started from that one, or has taken its work in."""
        if not note.branch or not self._repo.head or self.note.branch == note.branch:
            return True
        repo = self._repo
        found = repo.lines("rev-parse", "--verify", "--quiet", "--end-of-options", note.branch, check=False)
        tip = found[0] if found else note.commit  # the branch may have been renamed
        stood_apart = tip == note.commit and self.note.branch in note.beside
        if not stood_apart and repo.lines("merge-base", "--end-of-options", tip, "HEAD", check=False) == [tip]:
            return True
        return self.tracks(run)

    def tracks(self, run: Path) -> bool:
        return bool(self._repo.head and self._repo.run("ls-files", "--", str(run), check=False))
