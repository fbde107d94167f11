"""Asks git what became of files, between commits and in the work tree."""

import os
from collections.abc import Collection, Iterable, Sequence
from itertools import repeat
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from proofbook.git.index import Index
from proofbook.git.patches import COMMIT_LINE, Edit, PatchReader, Wanted, diffs_in
from proofbook.git.repo import Repo, Variables
from proofbook.model.change import Commit, FileChange

WORK_TREE = ""  # as the tip of a stretch

_LISTING = ("--raw", "--ignore-submodules=none")
_RENAMES = ("-M", "-l1000")
_AS_TEXT = "-a"  # GitPython takes the long form, `--text`, for a shortened `--textconv`
_PATCH = ("-p", "--full-index", "--no-ext-diff", "--no-textconv", "--diff-algorithm=myers", "--indent-heuristic")
_EACH_COMMIT = ("diff-tree", "--stdin", "--always", "--root", "-r")
_BINARY_TEST_BYTES = 8000  # as in git


class Stretch(Struct, frozen=True):
    base: str  # empty for the time before the first commit
    tip: str
    wanted: Wanted


class Differ:
    """Pass a work tree's `index` if there is one. `new` are the untracked files to read; other ones are unseen."""

    def __init__(self, repo: Repo, index: Index | None = None, new: Collection[str] = ()) -> None:
        self._repo, self._index, self._new = repo, index or Index(repo), new
        self.is_partial = False  # a partial clone knew only the names of some files, or nothing

    def edits(self, stretches: Sequence[Stretch], paths: Sequence[str] = (), *, patches: bool) -> list[list[Edit]]:
        """Those of each stretch, in all but our own folders or else in `paths`."""
        found = self._files(stretches, (*_LISTING, *_RENAMES, *(_PATCH if patches else ())), paths)
        is_whole = found is not None
        if found is None:
            self.is_partial = True
            found = self._files(stretches, _LISTING, paths) or [[] for _ in stretches]

        def edit(file: PatchReader, stretch: Stretch) -> Edit:
            read = file.edit(stretch.base, stretch.tip)
            change = replace(read.change, uncommitted=stretch.tip == WORK_TREE, cut=read.change.cut or not is_whole)
            return replace(read, change=change)

        # A file that was only touched is listed too, but has no patch.
        return [
            [edit(file, stretch) for file in files if file.has_header or not (patches and is_whole)]
            for stretch, files in zip(stretches, found, strict=True)
        ]

    def _files(
        self, stretches: Sequence[Stretch], options: Sequence[str], paths: Sequence[str]
    ) -> list[list[PatchReader]] | None:
        """All the stretches from one commit to another take one call."""
        repo, plain = self._repo, [stretch for stretch in stretches if stretch.base and stretch.tip]
        request = "".join(f"{stretch.tip} {stretch.base}\n" for stretch in plain).encode()
        tests = [bool, *(stretch.wanted for stretch in plain)]
        if (together := _read(repo, (*_EACH_COMMIT, *options), tests, paths, request) if plain else [[]]) is None:
            return None
        found, following = [], iter(together[1:])
        for stretch in stretches:
            old = stretch.base or repo.empty_tree
            if stretch.base and stretch.tip:
                diffs: list[list[PatchReader]] | None = [next(following)]
            elif stretch.tip:
                diffs = _read(repo, ("diff-tree", "-r", *options, old, stretch.tip), [stretch.wanted], paths)
            else:
                command = (*self._index.true_to_disk, "diff-index", *options, old)
                with self._index.all_watched(self._new) as env:
                    diffs = _read(repo, command, [stretch.wanted], paths, env=env)
            if diffs is None:
                return None
            found += diffs
        return found


def edits_between(repo: Repo, old: str, new: str | None, paths: Sequence[str]) -> tuple[FileChange, ...]:
    """What became of these files and folders, ours too, from one commit to another or (None) to the work tree.

    Paths are from the repository's top.
    """
    if not (paths and repo.exists):
        return ()
    listing = repo.from_top("ls-files", "-z", "--others", "--exclude-standard", "--", *paths)
    differ = Differ(repo, new=repo.paths(*listing) if new is None else ())
    base, tip = (repo.lines("rev-parse", "--verify", f"{name}^{{commit}}")[0] if name else "" for name in (old, new))
    return tuple(edit.change for edit in differ.edits([Stretch(base, tip, bool)], paths, patches=True)[0])


def paths_by_commit(repo: Repo, commits: Sequence[Commit], paths: Sequence[str] = ()) -> dict[str, list[str]] | None:
    """The files that each commit changed; none for a merge. None if a partial clone cannot tell."""
    request = "".join(f"{commit.hash}\n" for commit in commits).encode()
    diffs = _read(repo, (*_EACH_COMMIT, *_LISTING), repeat(bool), paths, request) if commits else [[]]
    if diffs is None:
        return None
    return {c.hash: [file.change.path for file in diff] for c, diff in zip(commits, diffs[1:], strict=True)}


def lines_added_by_commit(repo: Repo, paths: Iterable[str]) -> dict[str, str]:
    """For each commit of the checked-out history that touched these files, the lines that it added.

    Where a partial clone cannot tell, each commit that may have touched them is taken to have added all their lines.
    """
    files = list(paths)
    history = ("rev-list", "--no-merges", repo.head, "--")
    touching = repo.read_objects(lambda output: output.read(), *repo.from_top(*history, *files))
    command = repo.from_top(*_EACH_COMMIT, *_RENAMES, *_PATCH, _AS_TEXT, "-U0", "--", *files)
    if touching is not None and (added := repo.read_objects(_added_lines, *command, stdin=touching)) is not None:
        return added
    text = b"".join((repo.top / path).read_bytes() for path in files if (repo.top / path).is_file())
    everything = "\n".join(f"+{line}" for line in text.decode(errors="replace").splitlines())
    return dict.fromkeys((touching or repo.run(*history)).decode().split(), everything)


def _added_lines(output: IO[bytes]) -> dict[str, str]:
    commits: dict[str, list[bytes]] = {}
    lines: list[bytes] = []
    for line in output:
        if line.startswith(b"+"):
            lines.append(line)
        elif COMMIT_LINE.fullmatch(line):
            lines = commits[line.decode().strip()] = []
    return {commit: b"".join(added).decode(errors="replace").removesuffix("\n") for commit, added in commits.items()}


def _read(
    repo: Repo,
    command: Sequence[str],
    wanted: Iterable[Wanted],
    paths: Sequence[str],
    stdin: bytes | None = None,
    env: Variables | None = None,
) -> list[list[PatchReader]] | None:
    def read(*options: str) -> list[list[PatchReader]] | None:
        question = repo.from_top(*command, *options, "--", *paths) if paths else repo.about_code(*command, *options)
        return repo.read_objects(lambda output: list(diffs_in(output, wanted)), *question, stdin=stdin, env=env)

    diffs = read()
    # An attribute or a setting can make git call any file binary. Asking for text at once would be slow on real ones.
    hidden = {file.change.path for diff in diffs or () for file in diff if file.called_binary}
    return diffs if all(_is_binary(repo, path) for path in hidden) else read(_AS_TEXT)


def _is_binary(repo: Repo, path: str) -> bool:
    file = repo.top / path
    if not (os.path.isfile(file) and os.access(file, os.R_OK)):
        return False
    with file.open("rb") as stream:
        return b"\0" in stream.read(_BINARY_TEST_BYTES)
