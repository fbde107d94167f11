"""The content of the working tree, as paths and versions. Nothing is written to the repository.

A file's version is its blob hash, with `+x` if it is executable or `+l` if it is a link. `~` and a digest follow if
there is more on disk than git would store: what a clean filter takes out, or a submodule's uncommitted work.
"""

import hashlib
import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property
from pathlib import Path

from proofbook.errors import ProofbookError
from proofbook.git.index import Index
from proofbook.git.repo import Repo

_MODE_MARKS = {"100755": "+x", "120000": "+l"}
# Submodules are looked into by us, since their own settings could hide an edit from git.
_STATUS = ("status", "--porcelain", "-z", "--untracked-files=all", "--no-renames", "--ignore-submodules=dirty")
_UNREADABLE = "unreadable"


class WorkTree:
    """The tree at the moment when it is first looked at. Paths are from the repository's top."""

    def __init__(self, repo: Repo, wanted: Callable[[str], bool]) -> None:
        self._repo, self._wanted = repo, wanted
        self.index = Index(repo)
        self._trees: dict[str, dict[str, str] | None] = {"": {}}
        self._versions: dict[bytes, str] = {}
        self._links = {b"": False}

    def look_ahead(self) -> None:
        if self._repo.exists and "_whole_status" not in vars(self):
            self._repo.ahead(*self._status_command)
            self.index.look_ahead()

    @property
    def _status_command(self) -> tuple[str, ...]:
        return self._repo.about_code(*self.index.true_to_disk, *_STATUS)

    @cached_property
    def _whole_status(self) -> list[tuple[bytes, bytes]]:
        return _entries(self._repo.run(*self._status_command))

    @cached_property
    def _status(self) -> list[tuple[bytes, bytes]]:
        return [(flags, path) for flags, path in self._whole_status if self._wanted(path_name(path))]

    def pending(self, folders: Sequence[Path]) -> frozenset[Path]:
        """The files in these folders that are new or edited, wanted or not."""
        known = None if self._repo.own_names else vars(self).get("_whole_status")
        status = _entries(self._repo.run(*_STATUS, "--", *map(str, folders))) if known is None else known
        inside = tuple(f"{folder}{os.sep}" for folder in folders)
        files = (os.path.normpath(os.path.join(self._repo.top, os.fsdecode(path))) for _, path in status)
        return frozenset(Path(file) for file in files if file.startswith(inside))

    @cached_property
    def untracked(self) -> frozenset[str]:
        """What neither the index nor HEAD holds, and git does not ignore."""
        tracked = {path for flags, path in self._status if flags != b"??"}
        return frozenset(path_name(path) for _, path in self._status if path not in tracked)

    def plain_status_shows(self, path: str) -> bool:
        """Whether git, with the user's settings for submodules, reports the path."""
        return bool(self._repo.run(*self._repo.from_top("status", "--porcelain", "--untracked-files=all", "--", path)))

    def is_untracked_in_submodule(self, path: str) -> bool:
        for name, nested in self.repositories.items():
            if (inner := path.removeprefix(f"{name}/")) != path:
                return inner in nested.untracked or nested.is_untracked_in_submodule(inner)
        return False

    @cached_property
    def changed(self) -> frozenset[str]:
        """Every file that may differ from HEAD, untracked ones too."""
        return frozenset(path_name(path) for _, path in self._status) | self.unwatched

    @cached_property
    def unwatched(self) -> frozenset[str]:
        return frozenset(map(path_name, self.index.unwatched))

    def link_targets(self, counts: Callable[[str], bool]) -> frozenset[str]:
        """Where the tracked links that count lead, within the tree. A folder ends in `/`."""
        top = self._repo.top
        links = (top / os.fsdecode(path) for path in self.index.links if counts(path_name(path)))
        targets = (target for target in map(Path, map(os.path.realpath, links)) if top in target.parents)
        return frozenset(target.relative_to(top).as_posix() + ("/" if target.is_dir() else "") for target in targets)

    @cached_property
    def filtered(self) -> frozenset[str]:
        """The files that pass through a clean filter which is set up here."""
        return frozenset(map(path_name, self._filtered))

    @cached_property
    def _filtered(self) -> set[bytes]:
        names = (name.removeprefix("filter.") for name in self._repo.settings if name.startswith("filter."))
        # A git-lfs pointer holds a hash of the whole file, so it hides nothing.
        drivers = {name.rpartition(".")[0] for name in names if name.endswith((".clean", ".process"))} - {"lfs"}
        if not drivers:
            return set()
        paths = [*self.index, *(path for flags, path in self._status if flags == b"??")]
        question = self._repo.from_top("check-attr", "-z", "--stdin", "filter")
        fields = self._repo.run(*question, stdin=b"".join(path + b"\0" for path in paths)).split(b"\0")
        return {path for path, driver in zip(fields[::3], fields[2::3], strict=False) if os.fsdecode(driver) in drivers}

    @cached_property
    def repositories(self) -> dict[str, "WorkTree"]:
        """The submodules that are checked out, and the untracked clones. A linked work tree is neither."""
        top = self._repo.top
        submodules = [path for path in self.index.submodules if (top / os.fsdecode(path) / ".git").exists()]
        folders = (path for flags, path in self._whole_status if flags == b"??" and path.endswith(b"/"))
        clones = [path for path in folders if (top / os.fsdecode(path) / ".git").is_dir()]
        return {
            name: WorkTree(Repo(top / os.fsdecode(path)), _within(name, self._wanted))
            for path in (*submodules, *clones)
            if self._wanted(name := path_name(path))
        }

    def edits(self, counts: Callable[[str], bool]) -> dict[str, str]:
        """The version of each file that differs from HEAD; empty for a deleted one."""
        self.look_ahead()
        # The index is read first, while `git status` is still running.
        unseen = {*self.index.unwatched, *self.index.submodules, *self._filtered}
        reported = {path for _, path in self._status}
        names = {path: name for path in reported | unseen if self._wanted(name := path_name(path)) and counts(name)}
        self._read([path for path, name in names.items() if name not in self.repositories])
        edits = {}
        for path, name in names.items():
            nested = self.repositories.get(name)
            version = nested._as_submodule(_within(name, counts)) if nested else self._versions[path]
            if (path in reported and name not in self.untracked) or version != version_of(self.index.entry(path)):
                edits[name] = version
        return edits

    def content(self, counts: Callable[[str], bool]) -> str:
        """A digest of the files that count, which committing them does not change."""
        files = {**(self.committed(self._repo.head) or {}), **self.edits(counts)}
        return digest_of((path, version) for path, version in files.items() if version and counts(path))

    def committed(self, commit: str) -> dict[str, str] | None:
        """Each wanted file of a commit with its version; None if this clone lacks the commit or its trees."""
        if commit not in self._trees:
            self._trees[commit] = self._list(commit)
        return self._trees[commit]

    def listing_command(self, commit: str) -> tuple[str, ...]:
        listing = ("diff-tree", "-r", "-z", "--raw", "--no-abbrev", "--no-renames", "--ignore-submodules=none")
        return self._repo.about_code(*listing, "--end-of-options", self._repo.empty_tree, commit)

    def _list(self, commit: str) -> dict[str, str] | None:
        try:
            output = self._repo.run(*self.listing_command(commit))
        except ProofbookError:
            if commit == self._repo.head:
                raise
            return None
        fields, start = output.decode(errors="backslashreplace").split("\0"), len(self._repo.empty_tree) + 16
        rows = zip(fields[1::2], fields[::2], strict=False)
        return {path: row[start:-2] + _MODE_MARKS.get(row[8:14], "") for path, row in rows if self._wanted(path)}

    def _as_submodule(self, counts: Callable[[str], bool]) -> str:
        return f"{self._repo.head}~{self.content(counts)}" if self.edits(counts) else self._repo.head

    def _read(self, paths: Iterable[bytes]) -> None:
        files = {}
        for path in paths:
            if path in self._versions:
                continue
            file, entry = self._repo.top / os.fsdecode(path), self.index.entry(path)
            if self._is_behind_link(os.path.dirname(path)):
                self._versions[path] = ""
            elif os.path.islink(file) or (os.path.isfile(file) and os.access(file, os.R_OK)):
                files[path] = file
            elif os.path.isfile(file):
                self._versions[path] = _UNREADABLE
            else:
                is_not_checked_out = path in self.index.submodules and os.path.isdir(file)
                self._versions[path] = version_of(entry) if is_not_checked_out else ""
        added = self.index.as_added(files)
        for path, file in files.items():
            version = version_of(added.get(path))
            self._versions[path] = _with_filtered(version, file) if version and path in self._filtered else version

    def _is_behind_link(self, folder: bytes) -> bool:
        """Git does not follow a link that has replaced a folder."""
        if folder not in self._links:
            is_link = os.path.islink(self._repo.top / os.fsdecode(folder))
            self._links[folder] = is_link or self._is_behind_link(os.path.dirname(folder))
        return self._links[folder]


def path_name(path: bytes) -> str:
    return path.decode(errors="backslashreplace").removesuffix("/")


def digest_of(files: Iterable[tuple[str, str]]) -> str:
    listing = "\0".join(f"{path}\0{version}" for path, version in sorted(files))
    return hashlib.sha256(listing.encode()).hexdigest()[:32]


def as_stored(files: Mapping[str, str]) -> dict[str, str]:
    """The versions less what git would not store."""
    return {path: version.partition("~")[0] for path, version in files.items()}


def _entries(status: bytes) -> list[tuple[bytes, bytes]]:
    return [(entry[:2], entry[3:]) for entry in status.split(b"\0") if entry]


def version_of(entry: tuple[bytes, bytes] | None) -> str:
    return entry[1].decode() + _MODE_MARKS.get(entry[0].decode(), "") if entry else ""


def _within(folder: str, test: Callable[[str], bool]) -> Callable[[str], bool]:
    return lambda path: test(f"{folder}/{path}")


def _with_filtered(version: str, file: Path) -> str:
    if file.is_symlink():
        return version
    blob, content = version.partition("+")[0], file.read_bytes().replace(b"\r\n", b"\n")
    as_blob = hashlib.new("sha1" if len(blob) == 40 else "sha256", b"blob %d\0" % len(content))
    as_blob.update(content)
    return version if as_blob.hexdigest() == blob else f"{version}~{as_blob.hexdigest()[:16]}"
