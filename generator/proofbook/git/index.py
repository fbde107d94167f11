"""Git's index, and scratch copies of it. The repository's own is never written."""

import os
import shutil
import tempfile
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path

from proofbook.git.repo import Repo, Variables

SUBMODULE, LINK = b"160000", b"120000"
_LIST = ("ls-files", "-z", "--stage", "-v")
_SCRATCH = ("-c", "core.splitIndex=false", "-c", f"core.hooksPath={os.devnull}")
_DENSE = ("-c", "core.sparseCheckout=false", "-c", "index.sparse=false")


class Index:
    """Paths are from the repository's top."""

    def __init__(self, repo: Repo) -> None:
        self._repo = repo

    def look_ahead(self) -> None:
        if "_rows" not in vars(self):
            self._repo.ahead(*self._repo.about_code(*_LIST))

    @cached_property
    def _rows(self) -> dict[bytes, bytes]:
        """For each path, `tag mode hash stage`."""
        return _rows(self._repo.run(*self._repo.about_code(*_LIST)))

    def __iter__(self) -> Iterator[bytes]:
        return iter(self._rows)

    def entry(self, path: bytes) -> tuple[bytes, bytes] | None:
        """The mode and the hash."""
        return _entry(self._rows[path]) if path in self._rows else None

    @cached_property
    def submodules(self) -> list[bytes]:
        return [path for path, row in self._rows.items() if row.startswith(SUBMODULE, 2)]

    @cached_property
    def links(self) -> list[bytes]:
        return [path for path, row in self._rows.items() if row.startswith(LINK, 2)]

    @cached_property
    def unwatched(self) -> list[bytes]:
        """The files that git was told not to look at, less those that a sparse checkout leaves out."""
        tags = {path: row[:1].upper() for path, row in self._rows.items() if row[:1] not in b"HM"}
        if b"S" not in tags.values() or not self._is_sparse():
            return list(tags)
        top = os.fsencode(self._repo.top)
        return [path for path, tag in tags.items() if tag != b"S" or os.path.lexists(os.path.join(top, path))]

    def _is_sparse(self) -> bool:
        return self._repo.lines("config", "--type=bool", "core.sparseCheckout", check=False) == ["true"]

    @cached_property
    def true_to_disk(self) -> tuple[str, ...]:
        """Options that make git see modes and letter case wherever the file system keeps them."""
        git_dir = self._repo.git_dir
        ignores_case = (git_dir / "hEaD").exists()
        return ("-c", f"core.fileMode={_keeps_modes(git_dir)}", "-c", f"core.ignoreCase={ignores_case}")

    def as_added(self, paths: Collection[bytes]) -> dict[bytes, tuple[bytes, bytes]]:
        """The mode and the hash that `git add` would give each of these files."""
        if not paths:
            return {}
        with tempfile.TemporaryDirectory() as folder:
            env = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            # Line ends, and modes where the file system has none, depend on what the index held before.
            if known := [b"%s %s\t%s" % (*entry, path) for path in sorted(paths) if (entry := self.entry(path))]:
                self._update(env, [*_DENSE, "update-index", "-z", "--index-info"], known)
            adding = ["update-index", "--add", "--remove", "--replace", "--info-only", "-z", "--stdin"]
            self._update(env, [*_DENSE, *adding], sorted(paths))
            rows = _rows(self._repo.run(*self._repo.from_top(*_DENSE, *_LIST), env=env))
        return {path: _entry(row) for path, row in rows.items()}

    @contextmanager
    def all_watched(self, new: Collection[str] = ()) -> Iterator[Variables]:
        """The environment in which git looks at the unwatched files too, and at these untracked ones."""
        if not (self.unwatched or new):
            yield {}
            return
        with tempfile.TemporaryDirectory() as folder:
            env = {"GIT_INDEX_FILE": os.path.join(folder, "index")}
            if (own := self._repo.git_dir / "index").exists():
                shutil.copy2(own, folder)
            for flag in ("--no-assume-unchanged", "--no-skip-worktree") if self.unwatched else ():
                self._update(env, ["update-index", flag, "-z", "--stdin"], self.unwatched)
            if new:
                # An entry with no size or time makes git read the file, whatever its hash says.
                rows = (os.fsencode(f"100644 {self._repo.empty_tree}\t{path}") for path in new)
                self._update(env, ["update-index", "-z", "--index-info"], rows)
            yield env

    def _update(self, env: Variables, command: list[str], fields: Iterable[bytes]) -> None:
        request = b"".join(field + b"\0" for field in fields)
        self._repo.run(*self._repo.from_top(*_SCRATCH, *self.true_to_disk, *command), stdin=request, env=env)


def _rows(listing: bytes) -> dict[bytes, bytes]:
    return {path: row for row, _, path in (entry.partition(b"\t") for entry in listing.split(b"\0")[:-1])}


def _entry(row: bytes) -> tuple[bytes, bytes]:
    return row[2:8], row[9:-2]


def _keeps_modes(git_dir: Path) -> bool:
    """Tried as `git init` tries it, since `core.fileMode` may be off where modes work and on where they do not."""
    if os.name == "nt" or (git_dir / "HEAD").stat().st_mode & 0o100:
        return False
    try:
        with tempfile.TemporaryFile(dir=git_dir) as probe:
            try:
                os.fchmod(probe.fileno(), 0o700)
            except OSError:
                return False
            return bool(os.fstat(probe.fileno()).st_mode & 0o100)
    except OSError:  # a checkout that we may only read
        return True
