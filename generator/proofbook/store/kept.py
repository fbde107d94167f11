"""Copies in git's own folder, which outlast a linked work tree, a stash and `git clean`."""

import os
from contextlib import suppress
from pathlib import Path

from proofbook.git.ignores import common_dir
from proofbook.git.repo import Repo
from proofbook.model.evidence import Exhibit
from proofbook.model.review import SignOff
from proofbook.project.layout import Layout
from proofbook.stamps import digest
from proofbook.store import decisions


def kept_folder(layout: Layout, repo: Repo) -> Path:
    """Ours within git's own folder. The cache stands in where there is none, or a sandbox keeps us out of it."""
    return common_dir(repo) / "proofbook" if repo.exists and os.access(common_dir(repo), os.W_OK) else layout.cache


def kept_file(repo: Repo, path: Path) -> Path | None:
    """Of a withheld file. `path` has its links resolved. None if it lies outside the repository."""
    is_inside = repo.exists and path.is_relative_to(repo.top)
    return common_dir(repo) / "proofbook/withheld" / path.relative_to(repo.top) if is_inside else None


def is_worth_keeping(exhibit: Exhibit) -> bool:
    """The record has what matters of a recorded command's log and reports."""
    return not (exhibit.recording and exhibit.kind in ("log", "report"))


class KeptRejections:
    """Those that were made on one branch of this clone. Each is filed under the name of the folder that it was in."""

    def __init__(self, repo: Repo, branch: str) -> None:
        self._home = (
            common_dir(repo) / "proofbook/rejections" / digest(repo.prefix, branch or repo.head)
            if repo.exists
            else None
        )
        self.folders = {path.name for path in self._home.glob("*")} if self._home else set()

    def add(self, folder: Path, decision: SignOff) -> None:
        """An approval that is lost passes nothing, so it is not kept."""
        if self._home and decision.decision == "rejected":
            with suppress(OSError):  # a sandbox may keep us out of git's own folder
                decisions.write_decision(self._home / folder.name, decision)
                self.folders.add(folder.name)

    def missing_from(self, folder: Path) -> list[SignOff]:
        if not (self._home and folder.name in self.folders):
            return []
        kept = decisions.read_decisions(self._home / folder.name)
        return [each for each in kept if not decisions.path_of(folder, each).exists()]
