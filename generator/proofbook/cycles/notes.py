"""Review Score notes: markdown files that begin with `key: value` lines."""

import re
from collections.abc import Iterable
from pathlib import Path

from proofbook.cycles.records import milliseconds
from proofbook.files import MB
from proofbook.model.activity import Note

LARGEST_NOTE = MB  # the rest is not read
_FIELD = r"([A-Za-z][\w-]*)[ \t]*:(.*)"
_NUMBER = r"(\d{1,3}(?:\.\d{1,6})?)(?: ?/ ?10)?"
_STAMP = r"-(\d{9,13})$"
_NOT_DIMENSIONS = frozenset({"score", "ts", "timestamp", "story", "skill", "session-id", "scored-by"})


def notes_in(folder: Path) -> list[Path]:
    return sorted(path for path in folder.glob("*.md") if path.is_file() and not path.is_symlink())


def by_card(paths: Iterable[Path]) -> dict[str, list[Path]]:
    """Notes of a shared folder, under each upper-case id that their names could end with."""
    found: dict[str, list[Path]] = {}
    for path in paths:
        parts = re.sub(_STAMP, "", path.stem).upper().split("-")
        for start in range(len(parts) - 1):
            found.setdefault("-".join(parts[start:]), []).append(path)
    return found


def read_notes(paths: Iterable[Path], card: str) -> list[Note]:
    """Newest first."""
    notes = []
    for path in paths:
        with path.open(encoding="utf-8-sig", errors="replace") as stream:
            notes.append(parse_note(stream.read(LARGEST_NOTE), path.stem, card))
    return sorted(filter(None, notes), key=lambda note: note.time or 0)[::-1]


def parse_note(text: str, name: str, card: str) -> Note | None:
    """None for a note on another card, or with neither score nor verdict."""
    lines = text.strip().split("\n")
    fenced = lines[0].strip() == "---"
    fields: dict[str, str] = {}
    end = len(lines)
    for index, line in enumerate(lines[fenced:], fenced):
        if found := re.fullmatch(_FIELD, line.strip()):
            fields.setdefault(found[1].lower().replace("_", "-"), found[2].split(" #")[0].strip().strip("\"'"))
        elif line.strip() == "---" or not fenced:
            end = index
            break
    if not fields.keys() & {"score", "verdict"} or (fields.get("story") or card).upper() != card.upper():
        return None
    numbers = {key: float(number[1]) for key, value in fields.items() if (number := re.fullmatch(_NUMBER, value))}
    stamp = re.search(_STAMP, name)
    written = milliseconds(fields.get("ts") or fields.get("timestamp"))
    paragraphs = "\n".join(line.strip() for line in lines[end:] if not line.startswith(("#", "---"))).split("\n\n")
    return Note(
        score=numbers.get("score"),
        verdict=fields.get("verdict", "").lower(),
        scorer=fields.get("scored-by", ""),
        time=written or milliseconds(stamp[1] if stamp else name[:10]),
        independent=fields.get("scoring", "pair" if fields.get("scored-by") else "self").lower() != "self",
        excerpt=next(filter(None, (" ".join(paragraph.split()) for paragraph in paragraphs)), ""),
        dimensions={key: value for key, value in numbers.items() if key not in _NOT_DIMENSIONS},
    )
