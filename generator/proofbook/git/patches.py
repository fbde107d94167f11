"""Reads what git prints for `--raw -p`."""

import codecs
import hashlib
import re
from collections.abc import Callable, Iterable, Iterator

from msgspec import Struct
from msgspec.structs import replace

from proofbook.git.footprint import Marker
from proofbook.git.worktree import version_of
from proofbook.model.change import EditMarks, FileChange, FileStatus

MOST_PATCH_BYTES = 60_000  # of one file in one stretch of commits
MOST_CHANGE_BYTES = 400_000  # of one stretch; past it, files are listed without their hunks
COMMIT_LINE = re.compile(rb"[0-9a-f]{40,64}\n")

Wanted = Callable[[str], bool]

_STATUSES: dict[bytes, FileStatus] = {b"A": "added", b"C": "added", b"D": "deleted", b"R": "renamed"}
_ABSENT = b"000000"  # as a mode


class Edit(Struct, frozen=True):
    """What became of one file between two commits."""

    change: FileChange
    before: str  # its version; empty where there was no file
    digest: str = ""  # of its names, its modes and its changed lines, wherever in the file they are
    base: str = ""  # the commits, as in a `Stretch`
    tip: str = ""
    marks: EditMarks = EditMarks("")


class PatchReader:
    """Takes in the lines of one file."""

    def __init__(self, raw: bytes) -> None:
        facts, *names = raw[1:].rstrip(b"\n").split(b"\t")
        self._old_mode, self._mode, self._old_blob, blob, letter = facts.split(b" ")
        # Of a file in the work tree, only the patch gives the hash, and only if it differs.
        self._blob = blob if blob.strip(b"0") else self._old_blob
        status = _STATUSES.get(letter[:1], "modified")
        self.header = b"diff --git %s %s\n" % (_prefixed(b"a/", names[0]), _prefixed(b"b/", names[-1]))
        self.change = FileChange(_unquoted(names[-1]), status, _unquoted(names[0]) if status == "renamed" else "")
        self.has_header = self.called_binary = self._textual = self._holds_nul = self._cut = False
        self._hunks: list[bytes] = []
        self._size = self._added = self._removed = self._balance = 0
        self._lines, self._above = hashlib.sha256(), b""
        self._marker = Marker()

    def read_head(self, line: bytes) -> None:
        if line.startswith(b"Binary files "):
            self.called_binary = True
        elif line.startswith(b"index "):
            self._blob = line.split()[1].partition(b"..")[2]

    def read_hunk(self, line: bytes, *, has_room: bool) -> int:
        """Gives the number of bytes kept."""
        lead = line[:1]
        if self._old_mode != _ABSENT:
            self._marker.read(line)
        if lead == b"@":
            # The rest is a line of the file, which a diff driver picks and may cut within a secret.
            line, self._above = line[: line.find(b" @@", 2)] + b" @@\n", b"@"
        elif lead == b" ":
            self._above = line
        elif lead != b"\\":
            # The line above shows a move.
            self._lines.update(self._above + line)
            self._above = b""
            self._added += lead == b"+"
            self._removed += lead == b"-"
            self._balance += _weight(line[1:]) if lead == b"+" else -_weight(line[1:])
        elif not self._above:
            self._lines.update(lead)
        self._textual = True
        self._holds_nul = self._holds_nul or b"\0" in line
        self._size += len(line)
        # Whole lines only: half a secret would escape masking.
        self._cut = self._cut or self._size > MOST_PATCH_BYTES or not has_room
        if self._cut or self._holds_nul:
            return 0
        self._hunks.append(line)
        return len(line)

    def edit(self, base: str = "", tip: str = "") -> Edit:
        sides = ((self._old_mode, self._old_blob), (self._mode, self._blob))
        before, after = (version_of(None if side[0] == _ABSENT else side) for side in sides)
        change, content, balance = self.change, self._lines.hexdigest(), self._balance
        if is_binary := self._holds_nul or self.called_binary:
            content, balance = f"{before} {after}", _weight(after.encode()) - _weight(before.encode())
        elif self._textual:
            patch = b"".join(self._hunks).decode(errors="replace")
            change = replace(change, added=self._added, removed=self._removed, patch=patch, cut=self._cut)
        balance += _weight(self._mode) - _weight(self._old_mode)
        digest = hashlib.sha256(repr((change.old_path, change.path, self._old_mode, self._mode, content)).encode())
        change = replace(change, version=after, balance=sum_of([balance]))
        marks = self._marker.marks(change, (self._old_mode, self._mode), before, is_binary=is_binary)
        return Edit(change, before, digest.hexdigest(), base, tip, marks)


def sum_of(balances: Iterable[int]) -> int:
    return sum(balances) % 2**52  # which any reader of JSON keeps whole


def diffs_in(output: Iterable[bytes], wanted: Iterable[Wanted]) -> Iterator[list[PatchReader]]:
    """The files before the first commit's line, then those of each commit. `wanted` has a test for each of these."""
    files: dict[bytes, PatchReader] = {}  # by the header of the file's patch
    tests = iter(wanted)
    current, in_hunks, total, is_wanted = None, False, 0, next(tests)
    for line in output:
        lead = line[:1]
        if lead == b"@" or (in_hunks and lead in b"+- \\"):
            in_hunks = True
            if current:
                total += current.read_hunk(line, has_room=total <= MOST_CHANGE_BYTES)
        elif not line.endswith(b"\n"):
            break  # git was stopped
        elif lead == b":":
            change = (file := PatchReader(line)).change
            if is_wanted(change.path) or (change.old_path and is_wanted(change.old_path)):
                files[file.header] = file
        elif line.startswith(b"diff --git "):
            current, in_hunks = files.get(line), False
            if current:
                current.has_header = True
        elif COMMIT_LINE.fullmatch(line):
            yield list(files.values())
            files, current, in_hunks, total, is_wanted = {}, None, False, 0, next(tests)
        elif current:
            current.read_head(line)
    yield list(files.values())


def _weight(line: bytes) -> int:
    return int.from_bytes(hashlib.blake2b(line, digest_size=8).digest())


def _prefixed(prefix: bytes, name: bytes) -> bytes:
    return b'"' + prefix + name[1:] if name.startswith(b'"') else prefix + name


def _unquoted(name: bytes) -> str:
    raw: bytes = codecs.escape_decode(name[1:-1])[0] if name.startswith(b'"') else name
    return raw.decode(errors="backslashreplace")
