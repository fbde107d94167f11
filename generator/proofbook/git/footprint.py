"""The marks by which an edit is known again after a commit, a squash or a rebase."""

import hashlib
from collections.abc import Iterable

from proofbook.model.change import EditMarks, FileChange

_CONTEXT = 3  # lines on each side, as git prints them
_MOST_PLACES = 100  # in one file; more are taken together as one


class Marker:
    """Takes in the hunks of one file."""

    def __init__(self) -> None:
        self._added, self._removed = hashlib.sha256(), hashlib.sha256()
        self._side, self._count = self._added, 0
        self._context: list[bytes] = []  # since the last changed line
        self._above: list[int] = []
        self._below: list[int] = []

    def read(self, line: bytes) -> None:
        lead = line[:1]
        if lead == b" ":
            self._context.append(line)
        elif lead == b"@":
            self._end_place()
            self._context = []
        elif lead != b"\\":
            if self._context or len(self._above) == len(self._below):
                self._end_place()
                self._above.append(self._mark(reversed(self._context[-_CONTEXT:])))
                self._context = []
            self._side = self._added if lead == b"+" else self._removed
            self._side.update(line)
            self._count += 1
        elif not self._context:
            self._side.update(lead)

    def marks(self, change: FileChange, modes: tuple[bytes, bytes], before: str, *, is_binary: bool) -> EditMarks:
        if not before:
            return EditMarks(of_new_file(change.path, change.version))
        self._end_place()
        places = tuple(zip(self._above, self._below, strict=True))
        if len(places) > _MOST_PLACES:
            places = ((_number(self._above), _number(self._below)),)
        content = (before, change.version) if is_binary else (self._added.digest(), self._removed.digest())
        lines = _digest(change.old_path, change.path, modes, content)
        return EditMarks(lines, _number(before), _number(change.version), places)

    def _end_place(self) -> None:
        if len(self._below) < len(self._above):
            self._below.append(self._mark(self._context[:_CONTEXT]))

    def _mark(self, outwards: Iterable[bytes]) -> int:
        """Up to the first line with a word in it: a blank line or a bracket is found anywhere."""
        lines = []
        for line in outwards:
            lines.append(line)
            if any(map(str.isalnum, line.decode(errors="replace"))):
                break
        return _number((self._count, lines))


def of_new_file(path: str, version: str) -> str:
    """The same whether git tracks the file or not."""
    return _digest(path, version)


def _digest(*values: object) -> str:
    return hashlib.sha256(repr(values).encode()).hexdigest()[:24]


def _number(value: object) -> int:
    return int(_digest(value)[:10], 16)
