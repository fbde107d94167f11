"""The content of the working tree, as paths and blob hashes. Nothing is written to the repository."""

import hashlib
import os
from collections.abc import Callable, Sequence
from functools import cached_property
from pathlib import Path

from proofbook.git.repo import Repo

_PATHS_A_CALL = 200
_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--")


class WorkTree:
    """The tree at the moment when it is first looked at. Paths are from the repository's top."""

    def __init__(self, repo: Repo, wanted: Callable[[str], bool]) -> None:
        self._repo, self._wanted = repo, wanted
        self._trees: dict[str, dict[str, str] | None] = {"": {}}

    def look_ahead(self) -> None:
        if "_whole_status" not in vars(self):
            self._repo.ahead(*_STATUS)

    @cached_property
    def _whole_status(self) -> list[tuple[bytes, bytes]]:
        return self._ask_status()

    @cached_property
    def _status(self) -> list[tuple[bytes, bytes]]:
        return [(flags, path) for flags, path in self._whole_status if self._wanted(_name(path))]

    def _ask_status(self, *folders: Path) -> list[tuple[bytes, bytes]]:
        output = self._repo.run(*_STATUS, *map(str, folders))
        return [(entry[:2], entry[3:]) for entry in output.split(b"\0") if entry]

    def pending(self, folders: Sequence[Path]) -> frozenset[Path]:
        """The files in these folders that are new or edited, wanted or not."""
        known = vars(self).get("_whole_status")
        status = self._ask_status(*folders) if known is None else known
        inside = tuple(f"{folder}{os.sep}" for folder in folders)
        files = (os.path.join(self._repo.top, os.fsdecode(path)) for _, path in status)
        return frozenset(Path(file) for file in files if file.startswith(inside))

    @cached_property
    def untracked(self) -> frozenset[str]:
        return frozenset(_name(path) for flags, path in self._status if flags == b"??")

    @property
    def has_tracked_edits(self) -> bool:
        return any(flags != b"??" for flags, _ in self._status)

    def edits(self, counts: Callable[[str], bool]) -> dict[str, str]:
        """The blob hash of each file that differs from HEAD; empty for a deleted one."""
        hashes: dict[str, str] = {}
        files: dict[str, str] = {}
        for _, raw in self._status:
            name, path = _name(raw), self._repo.top / os.fsdecode(raw)
            if not counts(name):
                continue
            if path.is_symlink():
                hashes[name] = self._repo.lines("hash-object", "--stdin", stdin=os.fsencode(os.readlink(path)))[0]
            elif path.is_file():
                files[name] = str(path)
            else:
                hashes[name] = _nested_state(Repo(path), self._wanted, counts) if (path / ".git").exists() else ""
        names = list(files)
        for start in range(0, len(names), _PATHS_A_CALL):
            batch = names[start : start + _PATHS_A_CALL]
            hashes.update(
                zip(batch, self._repo.lines("hash-object", "--", *map(files.__getitem__, batch)), strict=True)
            )
        return hashes

    def committed(self, commit: str) -> dict[str, str] | None:
        """Each wanted file of a commit with its blob hash; None if this clone lacks the commit."""
        if commit not in self._trees:
            listing = self._repo.run("ls-tree", "-r", "-z", "--full-tree", "--end-of-options", commit, check=False)
            entries = (entry.partition("\t") for entry in _name(listing).split("\0")[:-1])
            known = listing or commit == self._repo.head or self._exists(commit)
            files = {path: facts.rpartition(" ")[2] for facts, _, path in entries if self._wanted(path)}
            self._trees[commit] = files if known else None
        return self._trees[commit]

    def _exists(self, commit: str) -> bool:
        return self._repo.lines("cat-file", "-t", "--end-of-options", commit, check=False) == ["commit"]


def _nested_state(repo: Repo, wanted: Callable[[str], bool], counts: Callable[[str], bool]) -> str:
    """A submodule's commit, as its parent would store it, or a digest if it has edits of its own."""
    edits = WorkTree(repo, wanted).edits(counts)
    return hashlib.sha256(repr((repo.head, sorted(edits.items()))).encode()).hexdigest() if edits else repo.head


def _name(path: bytes) -> str:
    return path.decode(errors="backslashreplace").removesuffix("/")
