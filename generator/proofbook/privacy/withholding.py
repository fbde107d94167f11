"""The part of the data root's `.gitignore` that keeps pictures and secrets out of `git add -A`."""

import re
from collections.abc import Iterable
from pathlib import Path, PurePosixPath

from proofbook import files
from proofbook.privacy.marks import mark
from proofbook.privacy.masking import Masker

_PICTURES = "# proofbook: pictures and transcripts, withheld while strangers may read this repository"
_SECRETS = "# proofbook: files that hold a secret"
_END = "# proofbook: end"
_SECTION = re.compile(rf"^({_PICTURES}|{_SECRETS})\r?\n((?:/.*\n)*?){_END}(?:\r?\n|\Z)", re.MULTILINE)
_IN_PASSING = f"/**/.*{files.TEMPORARY_SUFFIX}"  # a listed file has such a name while it is written or removed
_EPIC = re.compile(r"^/features/[^/]+/(?=[A-Z][^/]*\d[^/]*/)")  # a card takes its files along to another epic
_SPECIAL = re.compile(r"[\\*?\[]| $")
_UNWRITABLE = re.compile(mark("[^»]*") + r"|[\r\n]")


class Withheld:
    """Reads the list when made. The file's other lines are the user's, and are kept byte for byte."""

    def __init__(self, data_root: Path, masker: Masker) -> None:
        self._root, self._masker, self._path = data_root, masker, data_root / ".gitignore"
        self._text = self._path.read_bytes().decode(errors="surrogateescape") if self._path.is_file() else ""
        self._lines: dict[str, set[str]] = {_PICTURES: set(), _SECRETS: set()}
        for title, body in _SECTION.findall(self._text):
            self._lines[title].update(set(body.splitlines()) - {_IN_PASSING})

    def __contains__(self, path: Path) -> bool:
        return any(self._lines.values()) and any(self._line(path) in lines for lines in self._lines.values())

    def add_pictures(self, paths: Iterable[Path]) -> None:
        self._lines[_PICTURES].update(filter(None, map(self._line, paths)))

    def add_secrets(self, paths: Iterable[Path]) -> None:
        self._lines[_SECRETS].update(filter(None, map(self._line, paths)))

    def release_pictures(self) -> None:
        self._lines[_PICTURES].clear()

    def release_secrets(self, paths: Iterable[Path]) -> None:
        self._lines[_SECRETS].difference_update(map(self._line, paths))

    def forget(self, folders: Iterable[Path]) -> None:
        gone = set(map(self._line, folders))
        for lines in self._lines.values():
            lines -= {line for line in lines if any(str(folder) in gone for folder in PurePosixPath(line).parents)}

    def save(self) -> None:
        # Ours come last, where no `!` pattern of the user's can undo them.
        sections = ([title, _IN_PASSING, *sorted(lines), _END, ""] for title, lines in self._lines.items() if lines)
        ours = "".join(map("\n".join, sections))
        theirs = _SECTION.sub("", self._text)
        text = theirs + ("\n" if ours and theirs and not theirs.endswith("\n") else "") + ours
        if text != self._text:
            files.write(self._path, text.encode(errors="surrogateescape"))

    def _line(self, path: Path) -> str:
        for root in (self._root, self._root.resolve()):
            if path.is_relative_to(root):
                name = path.relative_to(root).as_posix()
                masked, secrets = self._masker.scan(name.encode(errors="replace").decode())
                line = "/" + _UNWRITABLE.sub("*", _SPECIAL.sub(r"\\\g<0>", masked if secrets else name))
                return _EPIC.sub("/features/*/", line)
        return ""
