"""Copies in git's own folder, which outlast a linked work tree, a stash and `git clean`."""

import filecmp
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from proofbook import files
from proofbook.git.ignores import common_dir
from proofbook.git.repo import Repo
from proofbook.model.evidence import Exhibit
from proofbook.model.review import SignOff
from proofbook.project.layout import Layout
from proofbook.stamps import digest
from proofbook.store import decisions
from proofbook.store.branches import Checkout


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


@contextmanager
def keeping(copy: Path) -> Iterator[BinaryIO]:
    """What was kept under this name stays beside it if it differs, since it may be another work tree's only copy."""
    with files.replacing(copy) as stream:
        yield stream
        stream.flush()
        if copy.is_file() and not filecmp.cmp(copy, stream.name, shallow=False):
            shutil.copyfile(copy, copy.with_name(f"{copy.stem}.{files.fingerprint(copy)[0][:8]}{copy.suffix}"))


class KeptRejections:
    """Those that were made in this clone on this branch, or on one of its commits, whatever it was called then.

    Each is filed under the name of the folder that it was in.
    """

    def __init__(self, checkout: Checkout) -> None:
        repo = self._repo = checkout.repo
        self._checkout = checkout
        self._top = common_dir(repo) / "proofbook/rejections" if repo.exists else None
        self._by_branch = digest(repo.prefix, checkout.note.branch or repo.head) if repo.exists else ""
        self._folders = [path for path in self._top.glob("*/*") if self._is_ours(path.parent.name)] if self._top else []

    def _is_ours(self, name: str) -> bool:
        project, _, commit = name.partition("-")
        return name == self._by_branch or (project == digest(self._repo.prefix) and self._checkout.has_made(commit))

    def add(self, folder: Path, decision: SignOff) -> None:
        """An approval that is lost passes nothing, so it is not kept."""
        if self._top and decision.decision == "rejected":
            with suppress(OSError):  # a sandbox may keep us out of git's own folder
                for name in (self._by_branch, f"{digest(self._repo.prefix)}-{self._repo.head}"):
                    decisions.write_decision(kept := self._top / name / folder.name, decision)
                    self._folders.append(kept)

    def missing_from(self, folder: Path) -> list[SignOff]:
        kept = (each for path in self._folders if path.name == folder.name for each in decisions.read_decisions(path))
        return [each for each in kept if not decisions.path_of(folder, each).exists()]
