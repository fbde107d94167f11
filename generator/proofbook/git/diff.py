"""The files and hunks of cards' commits, and of uncommitted work."""

import codecs
import os
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import IO

from msgspec import Struct
from msgspec.structs import replace

from proofbook.git.index import Index
from proofbook.git.repo import Repo, Variables
from proofbook.model.change import Change, Commit, FileChange, FileStatus

MOST_PATCH_BYTES = 60_000  # of one file in one stretch of commits
MOST_CHANGE_BYTES = 400_000  # of one stretch; past it, files are listed without their hunks

_LISTING = ("--raw", "--ignore-submodules=none")
_RENAMES = ("-M", "-l1000")
_PATCH = ("-p", "--no-ext-diff", "--no-textconv", "--diff-algorithm=myers", "--indent-heuristic")
_EACH_COMMIT = ("diff-tree", "--stdin", "--always", "--root", "-r")
_STATUSES: dict[bytes, FileStatus] = {b"A": "added", b"C": "added", b"D": "deleted", b"R": "renamed"}
_COMMIT_LINE = re.compile(rb"[0-9a-f]{40,64}\n")
_BINARY_TEST_BYTES = 8000  # as in git


def committed_changes(
    repo: Repo, commits: Mapping[str, Sequence[Commit]], wanted: Callable[[str], bool], *, patches: bool
) -> dict[str, Change]:
    """What each card's commits changed, by one call of git. A partial clone may know only the names, or nothing."""
    stretches = [(card, stretch) for card, own in commits.items() for stretch in _stretches(repo, card, own)]
    files: dict[str, list[FileChange]] = {card: [] for card in commits}
    request = "".join(f"{stretch}\n" for _, stretch in stretches).encode()
    command = (*_EACH_COMMIT, *_LISTING, *_RENAMES, *(_PATCH if patches else ()))
    diffs = _read(repo, command, wanted, stdin=request) if stretches else [[]]
    known = [[file.finished() for file in diff] for diff in diffs[1:]] if diffs else []
    if diffs is None:
        names = _read(repo, (*_EACH_COMMIT, *_LISTING), wanted, stdin=request) or []
        known = [[replace(file.change, cut=True) for file in diff] for diff in names[1:]]
    for (card, _), changed in zip(stretches, known, strict=False):
        files[card] += changed
    return {
        card: Change(tuple(own), tuple(files[card]), "partial" if own and diffs is None else repo.unknown)
        for card, own in commits.items()
    }


def uncommitted_files(repo: Repo, wanted: Callable[[str], bool], index: Index | None = None) -> list[FileChange]:
    """Changes to tracked files. Untracked files are known by name only. Pass a work tree's `index` if there is one."""
    index = index or Index(repo)
    command = (*index.true_to_disk, "diff-index", repo.head or repo.empty_tree, *_LISTING)
    with index.all_watched() as env:
        if diffs := _read(repo, (*command, *_RENAMES, *_PATCH), wanted, env=env):
            # A file that was only touched is listed too, but has no patch.
            return [replace(file.finished(), uncommitted=True) for file in diffs[0] if file.has_header]
        (files,) = _read(repo, command, wanted, env=env) or [[]]
    return [replace(file.change, uncommitted=True, cut=True) for file in files]


def edits_between(repo: Repo, old: str, new: str | None, paths: Sequence[str]) -> tuple[FileChange, ...]:
    """What became of these files and folders, ours too, from one commit to another or (None) to the work tree.

    Paths are from the repository's top.
    """
    if not (paths and repo.exists):
        return ()
    options = (*_LISTING, *_RENAMES, *_PATCH, old or repo.empty_tree)
    if new is not None:
        diffs = _read(repo, ("diff-tree", "-r", *options, new), bool, paths=paths)
    else:
        index = Index(repo)
        untracked = repo.paths(*repo.from_top("ls-files", "-z", "--others", "--exclude-standard", "--", *paths))
        with index.all_watched(untracked) as env:
            diffs = _read(repo, (*index.true_to_disk, "diff-index", *options), bool, env=env, paths=paths)
    return tuple(file.finished() for file in (diffs[0] if diffs else ()) if file.has_header)


def paths_by_commit(repo: Repo, commits: Sequence[Commit], paths: Sequence[str] = ()) -> dict[str, list[str]] | None:
    """The files that each commit changed; none for a merge. None if a partial clone cannot tell."""
    request = "".join(f"{commit.hash}\n" for commit in commits).encode()
    diffs = _read(repo, (*_EACH_COMMIT, *_LISTING), bool, stdin=request, paths=paths) if commits else [[]]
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
    command = repo.from_top(*_EACH_COMMIT, *_RENAMES, *_PATCH, "--text", "-U0", "--", *files)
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
        elif _COMMIT_LINE.fullmatch(line):
            lines = commits[line.decode().strip()] = []
    return {commit: b"".join(added).decode(errors="replace").removesuffix("\n") for commit, added in commits.items()}


def combined(changes: Iterable[FileChange]) -> tuple[FileChange, ...]:
    """One entry a file, its hunks in the order in which they were made."""
    files: dict[str, FileChange] = {}
    for later in changes:
        earlier = files.pop(later.old_path, None) or files.get(later.path)
        if earlier is None:
            files[later.path] = later
        elif later.patch and later.patch in earlier.patch:
            # A squash merge repeats the branch that it came from.
            files[later.path] = replace(earlier, path=later.path)
        else:
            fits = len(earlier.patch) < MOST_PATCH_BYTES
            keeps_status = later.status == "modified" or (earlier.status, later.status) == ("added", "renamed")
            files[later.path] = replace(
                later,
                status=earlier.status if keeps_status else later.status,
                old_path=earlier.old_path if keeps_status else earlier.old_path or later.old_path,
                added=_sum(earlier.added, later.added),
                removed=_sum(earlier.removed, later.removed),
                patch=earlier.patch + (later.patch if fits else ""),
                cut=earlier.cut or later.cut or not fits,
            )
    return tuple(files[path] for path in sorted(files))


def _sum(first: int | None, second: int | None) -> int | None:
    return None if first is None and second is None else (first or 0) + (second or 0)


def _stretches(repo: Repo, card: str, commits: Sequence[Commit]) -> list[str]:
    """`tip base` for each unbroken line of the card's commits, so that its steps show as one net change."""
    # A merge repeats the card's commits, and one *into* its branch brings other people's work.
    plain = [commit for commit in commits if len(commit.parents) < 2]
    merges = [commit for commit in commits if card not in commit.subject.upper().partition(" INTO ")[2]]
    bases: dict[str, str] = {}
    for commit in plain or merges:
        if commit.parents:
            parent = commit.parents[0]
            bases[commit.hash] = bases.pop(parent) if bases.get(parent) else parent
        elif not repo.unknown:  # the edge of a shallow clone only looks like a first commit
            bases[commit.hash] = ""
    return [f"{tip} {base}".strip() for tip, base in bases.items()]


class _File(Struct):
    change: FileChange
    hunks: list[bytes] = []
    size: int = 0
    added: int = 0
    removed: int = 0
    has_header: bool = False
    called_binary: bool = False
    textual: bool = False
    holds_nul: bool = False
    cut: bool = False

    def finished(self) -> FileChange:
        if self.holds_nul or not self.textual:
            return self.change
        patch = b"".join(self.hunks).decode(errors="replace")
        return replace(self.change, added=self.added, removed=self.removed, patch=patch, cut=self.cut)


def _read(
    repo: Repo,
    command: Sequence[str],
    wanted: Callable[[str], bool],
    stdin: bytes | None = None,
    env: Variables | None = None,
    paths: Sequence[str] = (),
) -> list[list[_File]] | None:
    """The files before the first commit's line, and then those of each commit. Without `paths`, all but our own."""

    def read(*options: str) -> list[list[_File]] | None:
        question = repo.from_top(*command, *options, "--", *paths) if paths else repo.about_code(*command, *options)
        return repo.read_objects(lambda output: list(_diffs(output, wanted)), *question, stdin=stdin, env=env)

    diffs = read()
    # An attribute or a setting can make git call any file binary. Asking for text at once would be slow on real ones.
    hidden = {file.change.path for diff in diffs or () for file in diff if file.called_binary}
    return diffs if all(_is_binary(repo, path) for path in hidden) else read("--text")


def _is_binary(repo: Repo, path: str) -> bool:
    file = repo.top / path
    if not (os.path.isfile(file) and os.access(file, os.R_OK)):
        return False
    with file.open("rb") as stream:
        return b"\0" in stream.read(_BINARY_TEST_BYTES)


def _diffs(output: Iterable[bytes], wanted: Callable[[str], bool]) -> Iterator[list[_File]]:
    """Read `--raw -p` output, in which a line with a hash begins the next commit."""
    files: dict[bytes, _File] = {}  # by the header of the file's patch
    current, in_hunks, total = None, False, 0
    for line in output:
        lead = line[:1]
        if lead == b"@" or (in_hunks and lead in b"+- \\"):
            in_hunks = True
            if current:
                if lead == b"@":
                    # The rest is a line of the file, which a diff driver picks and may cut within a secret.
                    line = line[: line.find(b" @@", 2)] + b" @@\n"
                current.textual = True
                current.holds_nul = current.holds_nul or b"\0" in line
                current.added += lead == b"+"
                current.removed += lead == b"-"
                current.size += len(line)
                # Whole lines only: half a secret would escape masking.
                current.cut = current.cut or current.size > MOST_PATCH_BYTES or total > MOST_CHANGE_BYTES
                if not (current.cut or current.holds_nul):
                    current.hunks.append(line)
                    total += len(line)
        elif not line.endswith(b"\n"):
            break  # git was stopped
        elif lead == b":":
            header, change = _raw_entry(line)
            if wanted(change.path):
                files[header] = _File(change)
        elif line.startswith(b"diff --git "):
            current, in_hunks = files.get(line), False
            if current:
                current.has_header = True
        elif current and line.startswith(b"Binary files "):
            current.called_binary = True
        elif _COMMIT_LINE.fullmatch(line):
            yield list(files.values())
            files, current, in_hunks, total = {}, None, False, 0
    yield list(files.values())


def _raw_entry(line: bytes) -> tuple[bytes, FileChange]:
    facts, *names = line.rstrip(b"\n").split(b"\t")
    status = _STATUSES.get(facts.rsplit(b" ", 1)[1][:1], "modified")
    header = b"diff --git %s %s\n" % (_prefixed(b"a/", names[0]), _prefixed(b"b/", names[-1]))
    return header, FileChange(_unquoted(names[-1]), status, _unquoted(names[0]) if status == "renamed" else "")


def _prefixed(prefix: bytes, name: bytes) -> bytes:
    return b'"' + prefix + name[1:] if name.startswith(b'"') else prefix + name


def _unquoted(name: bytes) -> str:
    raw: bytes = codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name
    return raw.decode(errors="backslashreplace")
