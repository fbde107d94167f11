"""Joins the backlog's rows with the folders, files and story headings that hold their specs."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from proofbook.model.cards import CardEntry, Spec
from proofbook.model.ids import ids_in, is_key
from proofbook.project.layout import Layout
from proofbook.sources.index import read_index
from proofbook.sources.inside import LARGEST_SPEC, ProjectFiles
from proofbook.sources.roll.backlog import Backlog
from proofbook.sources.roll.tags import describe
from proofbook.sources.stories import Stories
from proofbook.sources.tree import UNCATEGORIZED, Tree, TreeEntry, own_spec

if TYPE_CHECKING:
    from proofbook.sources.spec import SpecFile

_ID_PART = re.compile(r"[-#]([A-Z0-9]++(?>(?:\.\d++)*))")


class RollSource:
    kind = "roll"

    def __init__(self, layout: Layout, backlog: Backlog, tree: Tree, headings: Sequence[str], also: str = "") -> None:
        """`also` is an id to look for in headings, beside those of the families that the project uses."""
        self._layout, self._backlog, self._tree, self._headings, self._also = layout, backlog, tree, headings, also
        self._rows, self.problems = backlog.rows, backlog.problems
        self._files = ProjectFiles(layout)
        self._shared: dict[Path, SpecFile] = {}

    @cached_property
    def keys(self) -> tuple[str, ...]:
        """In the backlog's order, then the card folders that it lacks."""
        return (*self._rows, *(key for key in self._tree.folders if key not in self._rows))

    @cached_property
    def epics(self) -> dict[str, str]:
        return self._place(list(self._rows))

    def entries(self, *, with_files: bool) -> tuple[CardEntry, ...]:
        return tuple(self._entry(key, self.epics.get(key), with_files=with_files) for key in self.keys)

    def entry(self, key: str) -> CardEntry | None:
        if wider := self._widened_to(key):
            return wider.entry(key)
        return self._entry(key, self._place([key]).get(key)) if key in self._rows or self._owner(key) else None

    def spec(self, card: CardEntry) -> Spec | None:
        """From the first of its files that yields criteria, else the first that speaks of it."""
        from proofbook.sources.spec import completed

        if wider := self._widened_to(card.id.upper()):
            return wider.spec(card)
        best: Spec | None = None
        for spec in self._specs(card):
            if best is None:
                best = spec
            elif (
                spec.criteria
                or spec.unread_line
                or spec.doubtful_line
                or (spec.promises_criteria and not best.promises_criteria)
            ):
                best = completed(best, spec)
            if best.criteria or best.criteria_waived or best.unread_line or best.doubtful_line:
                break
        return best

    def spec_in(self, card: CardEntry, path: Path, text: str) -> Spec | None:
        from proofbook.sources.labels import own_names
        from proofbook.sources.spec import SpecFile

        file = SpecFile(path, text, own_names(self._headings))
        return file.whole(card.id) if _is_own(card, path.as_posix()) else file.story(card.id, self._stories)

    def files_telling_of(self, card: CardEntry, paths: Sequence[str]) -> list[str]:
        keys = set(self.keys)
        texts = [path for path in paths if "/features/" in f"/{path}" and path.lower().endswith(".md")]
        loose = (path for path in texts if keys.isdisjoint(path[:-3].upper().rpartition("FEATURES/")[2].split("/")))
        return [*(path for path in texts if _is_own(card, path)), *loose]

    @cached_property
    def _index(self) -> dict[str, str]:
        return read_index(self._layout)

    @cached_property
    def _stories(self) -> Stories:
        listed = [row.id for row in self._rows.values()]
        others = (key for key in (*self._tree.folders, *self._tree.owner_files, self._also) if key not in self._rows)
        return Stories((*listed, *filter(None, others)))

    @cached_property
    def _loose_texts(self) -> list[tuple[TreeEntry, str]]:
        return [(entry, _skim(entry.path)) for entries in self._tree.loose.values() for entry in entries]

    @cached_property
    def _story_files(self) -> dict[str, list[TreeEntry]]:
        """By key, the files that have a story heading for it."""
        told: dict[str, list[TreeEntry]] = {}
        for entry, text in self._loose_texts:
            for key in self._stories.told_in(text):
                told.setdefault(key, []).append(entry)
        return told

    def _widened_to(self, key: str) -> "RollSource | None":
        """A reader that also looks for this id, if it is of no family that the project uses."""
        if key in self._rows or not is_key(key) or self._stories.knows_family(key):
            return None
        return RollSource(self._layout, self._backlog, self._tree, self._headings, key)

    def _owner(self, key: str) -> list[TreeEntry] | None:
        return self._tree.folders.get(key) or self._tree.owner_files.get(key) or self._story_files.get(key)

    def _place(self, keys: list[str]) -> dict[str, str]:
        epics = {key: owner[0].epic for key in keys if (owner := self._owner(key))}
        wanted = {key for key in keys if key not in epics and not key.isalnum()}
        endings = {key.rpartition("-")[2].removeprefix("#") for key in wanted}
        known = frozenset(self.keys if wanted else ())
        texts = self._all_texts()
        while wanted and (found := next(texts, None)):
            epic, text = found
            # Most files hold no wanted id's last part, and that is far quicker to see than which ids they name.
            if not endings.isdisjoint(_ID_PART.findall(text.upper())):
                for key in wanted.intersection(ids_in(text, known)):
                    epics[key] = epic
                    wanted.remove(key)
        return epics

    def _all_texts(self) -> Iterator[tuple[str, str]]:
        """The epic and text of each file that might mention a card, the cheapest first."""
        for entry, text in self._loose_texts:
            yield entry.epic, text
        for entry, *_ in self._tree.owner_files.values():
            yield entry.epic, _skim(entry.path)
        for entry, *_ in self._tree.folders.values():
            yield entry.epic, _skim(f"{entry.path}{os.sep}spec.md")

    def _entry(self, key: str, epic: str | None, *, with_files: bool = True) -> CardEntry:
        row, folders = self._rows.get(key), self._tree.folders.get(key)
        owners = folders or self._tree.owner_files.get(key) or []
        epic = folders[0].epic if folders else epic or self._index.get(key, UNCATEGORIZED)
        spec_files = self._spec_files(key, epic) if with_files else ()
        rivals = _rivals(owners) if len(owners) > 1 else ()
        if not row:
            name = owners[0].name[: len(key)] if owners else key
            return CardEntry(name, "", epic, "unknown", spec_files, listed=False, rivals=rivals)
        words = describe(row.description)
        return CardEntry(
            id=row.id,
            title=words.title,
            epic=epic,
            state=row.state,
            spec_files=spec_files,
            status_text=row.status,
            depends_on=words.depends_on,
            estimate_minutes=words.estimate_minutes,
            evidence_debt="evidence_debt" in row.status,
            rivals=rivals,
        )

    def _own_files(self, key: str, epic: str) -> list[Path]:
        tree, folders = self._tree, self._tree.folders.get(key)
        own = [tree.path_of(folders[0].path) / name] if folders and (name := own_spec(folders[0])) else []
        if named := tree.owner_files.get(key):
            own += [tree.path_of(entry.path) for entry in sorted(named, key=lambda entry: entry.epic != epic)]
        return own

    def _spec_files(self, key: str, epic: str) -> tuple[Path, ...]:
        if own := self._own_files(key, epic):
            # Whether its own spec is a stub is not known until it is read, so any loose file may hold its story.
            return (*own, *self._tree.loose_files)
        return tuple(self._tree.path_of(entry.path) for entry in self._story_files.get(key, ()))

    def _specs(self, card: CardEntry) -> Iterator[Spec]:
        from proofbook.sources.labels import own_names
        from proofbook.sources.spec import SpecFile

        key, own = card.id.upper(), own_names(self._headings)
        has_own = key in self._tree.folders or key in self._tree.owner_files
        for path in card.spec_files if has_own else ():
            if path in self._loose:
                break
            yield SpecFile(path, self._files.read(path), own).whole(card.id)
        for entry in sorted(self._story_files.get(key, ()), key=lambda entry: entry.epic != card.epic):
            path = self._tree.path_of(entry.path)
            if path not in self._shared:
                self._shared[path] = SpecFile(path, self._files.read(path), own)
            if spec := self._shared[path].story(card.id, self._stories):
                yield spec

    @cached_property
    def _loose(self) -> frozenset[Path]:
        return frozenset(self._tree.loose_files)


def _is_own(card: CardEntry, path: str) -> bool:
    name = card.id.lower()
    return path.lower().endswith((f"/{name}.md", f"/{name}/spec.md", f"/{name}/requirements.md"))


def _skim(path: str) -> str:
    """A file's text, to look for ids in. One that cannot be read must not stop the search for other cards."""
    if not os.path.isfile(path) or not os.access(path, os.R_OK):
        return ""
    with open(path, "rb", buffering=0) as stream:
        data = stream.read(min(os.fstat(stream.fileno()).st_size, LARGEST_SPEC))
    return data.decode("utf-8-sig", errors="replace").replace("\r\n", "\n").replace("\r", "\n")


def _rivals(owners: list[TreeEntry]) -> tuple[Path, ...]:
    """The owners after the first, but for links to one that is already counted."""
    distinct: dict[str, str] = {}
    for entry in owners:
        distinct.setdefault(os.path.realpath(entry.path), entry.path)
    return tuple(map(Path, distinct.values()))[1:]
