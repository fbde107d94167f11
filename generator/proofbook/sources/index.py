"""`index.json`: each card's epic, byte for byte as roll writes it."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

import msgspec

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.project.layout import Layout

LARGEST_INDEX = 32 * files.MB

_FOLDER_NAME = re.compile(r"[^./\\:\x00-\x1f][^/\\:\x00-\x1f]{0,79}")


class _Index(msgspec.Struct):
    stories: dict[str, object]


def read_index(layout: Layout) -> dict[str, str]:
    """Epics by upper-case id. The file is only a hint, so what is missing, broken or no folder's name is left out."""
    try:
        text = files.read_text(layout.index, LARGEST_INDEX)
        stories = msgspec.json.decode(text, type=_Index).stories
    except (OSError, ProofbookError, msgspec.DecodeError, RecursionError):
        return {}
    return {
        card.upper(): epic for card, epic in stories.items() if isinstance(epic, str) and _FOLDER_NAME.fullmatch(epic)
    }


def write_index(
    layout: Layout, entries: Mapping[str, str], may_write: Callable[[Path], bool] = bool
) -> tuple[bool, int]:
    """Whether the file changed, and the number of its entries."""
    stories = dict(sorted(entries.items()))
    content = msgspec.json.format(msgspec.json.encode({"stories": stories}), indent=2) + b"\n"
    path = layout.index
    if (path.is_file() and path.read_bytes() == content) or not may_write(path):
        return False, len(stories)
    with files.locked(layout.cache, "index", path):
        files.write(path, content)
    return True, len(stories)
