"""The files and hunks of cards' commits, and of uncommitted work."""

import codecs
import re
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence

from msgspec import Struct
from msgspec.structs import replace

from proofbook.git.repo import Repo
from proofbook.model.change import Commit, FileChange, FileStatus

MOST_PATCH_BYTES = 60_000  # of one file in one stretch of commits
MOST_CHANGE_BYTES = 400_000  # of one stretch; past it, files are listed without their hunks

_OPTIONS = ("--raw", "-M", "--no-ext-diff", "--no-textconv", "--src-prefix=a/", "--dst-prefix=b/")
_STATUSES: dict[bytes, FileStatus] = {b"A": "added", b"C": "added", b"D": "deleted", b"R": "renamed"}
_COMMIT_LINE = re.compile(rb"[0-9a-f]{40,64}\n")


def committed_files(
    repo: Repo, commits: Mapping[str, Sequence[Commit]], wanted: Callable[[str], bool], *, patches: bool
) -> dict[str, list[FileChange]]:
    """What each card's commits changed, by one call of git."""
    stretches = [(card, stretch) for card, own in commits.items() for stretch in _stretches(repo, card, own)]
    found: dict[str, list[FileChange]] = {card: [] for card in commits}
    if stretches:
        request = "".join(f"{stretch}\n" for _, stretch in stretches).encode()
        command = ("diff-tree", "--stdin", "--always", "--root", "-r", *_OPTIONS, *(["-p"] if patches else []))
        with repo.stream(*command, stdin=request) as output:
            output.readline()
            for (card, _), files in zip(stretches, _diffs(output, wanted), strict=False):
                found[card] += files
    return found


def uncommitted_files(repo: Repo, wanted: Callable[[str], bool]) -> list[FileChange]:
    """Changes to tracked files. Untracked files are known by name only, from the work tree."""
    with repo.stream("diff", repo.head or "--cached", "--no-relative", "--no-color", "-p", *_OPTIONS, "--") as output:
        return [replace(file, uncommitted=True) for files in _diffs(output, wanted) for file in files]


def lines_added_by_commit(repo: Repo, paths: Iterable[str]) -> dict[str, str]:
    """For each commit of the checked-out history that touched these files, the lines that it added."""
    files = [str(repo.top / path) for path in paths]
    log = repo.run("log", "-p", "-U0", "--no-ext-diff", "--no-textconv", "--format=%x00%H", "HEAD", "--", *files)
    entries = (entry.split("\n") for entry in log.decode(errors="replace").split("\0")[1:])
    return {lines[0]: "\n".join(line for line in lines if line.startswith("+")) for lines in entries}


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
    textual: bool = False
    cut: bool = False

    def finished(self) -> FileChange:
        if not self.textual:
            return self.change
        patch = b"".join(self.hunks).decode(errors="replace")
        return replace(self.change, added=self.added, removed=self.removed, patch=patch, cut=self.cut)


def _diffs(output: Iterable[bytes], wanted: Callable[[str], bool]) -> Iterator[list[FileChange]]:
    """Read `--raw -p` output, in which a line with a hash begins the next commit."""
    files: dict[bytes, _File] = {}  # by the header of the file's patch
    current, in_hunks, total = None, False, 0
    for line in output:
        lead = line[:1]
        if lead == b"@" or (in_hunks and lead in b"+- \\"):
            in_hunks = True
            if current:
                current.textual = True
                current.added += lead == b"+"
                current.removed += lead == b"-"
                current.size += len(line)
                # Whole lines only: half a secret would escape masking.
                current.cut = current.cut or current.size > MOST_PATCH_BYTES or total > MOST_CHANGE_BYTES
                if not current.cut:
                    current.hunks.append(line)
                    total += len(line)
        elif lead == b":":
            header, change = _raw_entry(line)
            if wanted(change.path):
                files[header] = _File(change)
        elif line.startswith(b"diff --git "):
            current, in_hunks = files.get(line), False
        elif _COMMIT_LINE.fullmatch(line):
            yield [file.finished() for file in files.values()]
            files, current, in_hunks, total = {}, None, False, 0
    yield [file.finished() for file in files.values()]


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
