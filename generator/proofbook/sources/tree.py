"""One walk of `features/`, which never enters a card's folder. Paths stay strings here, for speed."""

import os
import re
from collections.abc import Container
from functools import cached_property
from pathlib import Path

from msgspec import Struct

from proofbook.model.ids import is_id, is_key

UNCATEGORIZED = "uncategorized"
DEEPEST_FOLDER = 8

_NO_SPECS = (
    r"(?:notes|evidence|screenshots|latest|failed-diagnostics|pre-evidence-backfill|node_modules)$"
    r"|cycle-|\d{4}-\d\d-\d\dT|\d{8}-\d{6}"
)


class TreeEntry(Struct, frozen=True):
    epic: str
    name: str
    path: str


class Tree:
    def __init__(self, features: str, listed: Container[str]) -> None:
        self.folders: dict[str, list[TreeEntry]] = {}  # card folders, by upper-case id
        self.owner_files: dict[str, list[TreeEntry]] = {}  # `<ID>.md`, by upper-case id
        self.loose: dict[str, list[TreeEntry]] = {}  # other markdown files, by epic
        self._features, self._listed = features, listed
        self._paths: dict[str, Path] = {}
        if os.path.isdir(features):
            self._walk(features, UNCATEGORIZED, 0)
        for key in [key for key, found in self.folders.items() if len(found) > 1 or key not in listed]:
            found = self.folders[key]
            self.folders[key] = [entry for entry in found if not _is_left_behind(entry)] or found[: key in listed]
            if not self.folders[key]:
                del self.folders[key]

    @cached_property
    def loose_files(self) -> tuple[Path, ...]:
        return tuple(self.path_of(entry.path) for entries in self.loose.values() for entry in entries)

    def path_of(self, name: str) -> Path:
        """Joined to its folder's, since parsing a whole path for each card is slow."""
        if name not in self._paths:
            folder, _, last = name.rpartition(os.sep)
            self._paths[name] = self.path_of(folder) / last if folder.startswith(self._features) else Path(name)
        return self._paths[name]

    def _walk(self, folder: str, epic: str, depth: int) -> None:
        with os.scandir(folder) as found:
            children = {child.name: child for child in found if child.name[0] != "."}
        for name in sorted(children):
            child = children[name]
            if name[-3:].lower() == ".md":
                if not child.is_file():
                    continue
                stem = name[:-3]
                if stem.upper() in self._listed or (_looks_minted(stem) and not stem.lower().endswith("-plan")):
                    self.owner_files.setdefault(stem.upper(), []).append(TreeEntry(epic, name, child.path))
                else:
                    self.loose.setdefault(epic, []).append(TreeEntry(epic, name, child.path))
            elif not child.is_dir():
                continue
            elif self._is_card(child, depth):
                self.folders.setdefault(name.upper(), []).append(TreeEntry(epic, name, child.path))
            elif depth == 0:
                self._walk(child.path, name.encode(errors="replace").decode(), 1)
            elif depth < DEEPEST_FOLDER and not child.is_symlink() and not re.match(_NO_SPECS, name):
                self._walk(child.path, epic, depth + 1)

    def _is_card(self, folder: os.DirEntry[str], depth: int) -> bool:
        name = folder.name
        if depth and (name.upper() in self._listed or _looks_minted(name)):
            return True
        # An epic may be named like a card, and so may a folder such as `phase-2`.
        return (is_key(name) or name.upper() in self._listed) and os.path.exists(f"{folder.path}{os.sep}spec.md")


def own_spec(folder: TreeEntry) -> str | None:
    """The name of the spec in a card's folder."""
    if os.access(f"{folder.path}{os.sep}spec.md", os.F_OK):
        return "spec.md"
    try:
        names = {name.lower(): name for name in os.listdir(folder.path)}
    except OSError:
        # Reading it will then say what is wrong, for this card alone.
        return "spec.md"
    return next(
        (names[name] for name in ("spec.md", f"{folder.name.lower()}.md", "requirements.md") if name in names), None
    )


def _is_left_behind(folder: TreeEntry) -> bool:
    """Git leaves our local files in the folder of a card that has moved, or that only another branch has."""
    if own_spec(folder) or not os.path.exists(f"{folder.path}{os.sep}.gitignore"):
        return False
    return not any(any(Path(folder.path).glob(name)) for name in ("ac-map.json", "*/review.json"))


def _looks_minted(name: str) -> bool:
    if name[:1] == "#":
        return is_id(name)
    return name.partition("-")[0].isupper() and is_key(name)
