"""Our part of a folder's `.gitignore`. The file ignores itself, so it stays behind when branches change."""

import os
import re
from collections.abc import Iterable, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from proofbook import files

NAME = ".gitignore"
OFFER_LATEST = "!/latest"
EVIDENCE_FOLDERS = ("evidence", "screenshots")

_START = "# proofbook wrote the lines from here to its end mark, and will write them again. "
_END = "# proofbook: end mark"
_BLOCK = re.compile(rf"^{re.escape(_START)}(.*)\n((?s:.*?))(?:{_END}(?:\r?\n|\Z)|\Z)", re.MULTILINE)
_SPECIAL = re.compile(r"[\\*?\[]| $")
_TEMPORARY = f".*{files.TEMPORARY_SUFFIX}"
_IN_ANY_FOLDER = (f"/{NAME}", _TEMPORARY)
_IN_A_CARD = ("/latest", *(f"/{name}/*" for name in EVIDENCE_FOLDERS))
_STANDING = "# not examined yet:"


class RunNote(Struct, frozen=True, omit_defaults=True):
    """What this machine alone knows of a run."""

    run: str = ""  # its name, so that a copy of the folder does not inherit the note
    finished: bool = False  # so that, once git has taken the record away, what is left is not taken for an open run
    branch: str = ""  # on which an open run was last used
    commit: str = ""
    beside: tuple[str, ...] = ()  # the other branches that stood at that commit
    examined: str = ""  # a stamp of the files as they were when the list was made


def read_note(run: str | Path) -> RunNote | None:
    """None for a run that is not yet kept from git."""
    if found := _BLOCK.search(_text(run)):
        with suppress(msgspec.MsgspecError, ValueError, RecursionError):
            note = msgspec.json.decode(found[1], type=RunNote)
            return note if note.run == os.path.basename(run) else None
    return None


def offered(run: Path) -> list[str]:
    lines = _lines(run) if read_note(run) else []
    return [re.sub(r"\\(.)", r"\1", line[2:]) for line in lines if line.startswith("!") and not line.endswith("/")]


def offer_only(run: Path, names: Iterable[str], note: RunNote) -> None:
    """Have git pass over all of a run but these files."""
    writable = [name for name in names if "\n" not in name and "\r" not in name]
    folders = {f"{folder}/" for name in writable for folder in PurePosixPath(name).parents[:-1]}
    lines = [f"!/{escaped(name)}" for name in sorted({*folders, *writable})]
    _write(run, ["*", *lines], msgspec.json.encode(replace(note, run=run.name)).decode())


def held_back(folder: Path) -> list[str]:
    return [line for line in _parts(folder)[0] if line not in (*_IN_ANY_FOLDER, *_IN_A_CARD)]


def hold_back(folder: Path, patterns: Iterable[str], *, of_card: bool = True) -> None:
    """Have git pass over these files of a folder that is no run, and over what we keep there for ourselves."""
    # A folder of evidence with a person's rules gets no list, so nothing would clear its files.
    of_theirs = [f"/{name}/*" for name in EVIDENCE_FOLDERS if of_card and has_their_rules(folder / name)]
    constant = [line for line in (*_IN_ANY_FOLDER, *(_IN_A_CARD if of_card else ())) if line not in of_theirs]
    _write(folder, [*constant, *sorted(patterns), *_parts(folder)[1]])


def standing_rules(folder: Path) -> list[str]:
    """Those for files that do not exist yet."""
    return _parts(folder)[1][1:]


def set_standing_rules(folder: Path, rules: Sequence[str]) -> None:
    """They differ between machines, so a file that is a person's to commit gets none."""
    if not has_their_rules(folder):
        _write(folder, [*_IN_ANY_FOLDER, *held_back(folder), _STANDING, *rules])
    elif standing_rules(folder):
        _write(folder, _parts(folder)[0])


def remove_ours(folder: Path) -> None:
    if (theirs := without_ours(text := _text(folder))) != text:
        if theirs:
            files.write(folder / NAME, os.fsencode(theirs))
        else:
            (folder / NAME).unlink()


def has_their_rules(folder: Path) -> bool:
    return bool(without_ours(_text(folder)))


def is_plainly_theirs(folder: Path) -> bool:
    """Whether a person has rules here, and none that could undo a rule from elsewhere."""
    theirs = without_ours(_text(folder))
    return bool(theirs) and not re.search(r"^\W?!", theirs, re.MULTILINE)


def escaped(name: str) -> str:
    return _SPECIAL.sub(r"\\\g<0>", name)


def without_ours(text: str) -> str:
    return _BLOCK.sub("", text)


def add_rules(path: Path, rules: Sequence[str]) -> bool:
    """Put our lines in a file of ignore rules that is the user's. True if it changed."""
    before = _read(path)
    theirs = without_ours(before)
    return _replace(path, before, theirs, rules, "")


def _lines(folder: Path) -> list[str]:
    found = _BLOCK.search(_text(folder))
    return found[2].split("\n")[:-1] if found else []


def _parts(folder: Path) -> tuple[list[str], list[str]]:
    lines = _lines(folder)
    at = lines.index(_STANDING) if _STANDING in lines else len(lines)
    return lines[:at], lines[at:]


def _text(folder: str | Path) -> str:
    return _read(f"{folder}/{NAME}")


def _read(path: str | Path) -> str:
    try:
        with open(path, "rb", buffering=0) as stream:
            return os.fsdecode(stream.read())
    except (FileNotFoundError, NotADirectoryError):
        return ""


def _write(folder: Path, lines: Sequence[str], note: str = "") -> None:
    before = _text(folder)
    theirs = without_ours(before)
    # A file with a person's lines in it is theirs to commit.
    _replace(folder / NAME, before, theirs, [line for line in lines if not (theirs and line == f"/{NAME}")], note)


def _replace(path: Path, before: str, theirs: str, lines: Sequence[str], note: str) -> bool:
    # Ours come last, where no `!` line of theirs can undo them.
    ours = "\n".join([_START + note, *lines, _END])
    text = theirs + ("\n" if theirs and not theirs.endswith("\n") else "") + ours + "\n"
    if not before:
        # Not by a rename: the temporary file would be offered to git, with nothing yet to hide it.
        files.write_in_place(path, os.fsencode(text))
    elif text != before.replace("\r\n", "\n") and text != before:
        files.sweep(path)
        files.write(path, os.fsencode(text))
    return text != before
