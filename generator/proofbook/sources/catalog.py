"""The project's cards: what their sources list, and the folder in which each one's evidence is kept."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path

from msgspec import structs

from proofbook.errors import ProofbookError, shown_path
from proofbook.model.cards import Card, CardEntry, Document, Spec
from proofbook.model.ids import LONGEST_ID, family, is_key
from proofbook.project.layout import Layout
from proofbook.sources.inside import ProjectFiles
from proofbook.sources.roll.backlog import Backlog, read_backlog
from proofbook.sources.roll.reader import RollSource
from proofbook.sources.source import CardSource
from proofbook.sources.tree import Tree, TreeEntry


class Catalog:
    def __init__(self, layout: Layout, headings: Sequence[str] = ()) -> None:
        """`headings` are the project's own names for a criteria section."""
        self.layout = layout
        self._headings, self._files = tuple(headings), ProjectFiles(layout)
        self._last_spec: tuple[Card, Spec | None] | None = None

    @cached_property
    def cards(self) -> tuple[Card, ...]:
        """Source by source, each in its own order."""
        return tuple(self._card(entry, source) for source in self._sources for entry in source.entries(with_files=True))

    @cached_property
    def listing(self) -> tuple[CardEntry, ...]:
        """The same cards, without their folders and files."""
        if "cards" in vars(self):
            return self.cards
        entries = (entry for source in self._sources for entry in source.entries(with_files=False))
        return tuple(structs.replace(entry, id=self._spelt(entry.id)) for entry in entries)

    @cached_property
    def ids(self) -> frozenset[str]:
        """In upper case."""
        return frozenset(key for source in self._sources for key in source.keys)

    @property
    def problems(self) -> tuple[str, ...]:
        """What looks like a card and could not be read as it stands, each with its file, line and cure."""
        return tuple(problem for source in self._sources for problem in source.problems)

    @property
    def index_entries(self) -> dict[str, str]:
        """By id, the epic of each listed card that its files place."""
        rows, folders = self._backlog.rows, self._tree.folders
        epics = (pair for source in self._sources for pair in source.epics.items())
        return {folders[key][0].name if key in folders else rows[key].id: epic for key, epic in epics}

    def find(self, name: str) -> Card:
        """A shell takes `#12` for a comment, so `12` finds that card too."""
        key = name.strip().upper()
        for wanted in (key, f"#{key}") if key.isdigit() else (key,):
            for source in self._sources:
                if entry := source.entry(wanted):
                    card = self._card(entry, source)
                    self._refuse_rivals(card)
                    self._files.keep_inside(card.folder)
                    return card
        raise self._not_found(name)

    def spec(self, card: Card) -> Spec | None:
        """Only the last one is kept: a command asks for a card's spec several times, and then goes on to the next."""
        last = self._last_spec
        if last is None or last[0] != card:
            self._refuse_rivals(card)
            last = self._last_spec = card, self.source_of(card).spec(card)
        return last[1]

    def source_of(self, card: Card) -> CardSource:
        return next(source for source in self._sources if source.kind == card.source)

    def document_files(self, epic: str) -> tuple[Path, ...]:
        """An epic's overview, then its plans, then its other markdown files."""

        def rank(entry: TreeEntry) -> tuple[bool, bool]:
            stem = entry.name[:-3].lower()
            return stem not in (epic.lower(), "readme", "index"), not stem.endswith("plan")

        paths = (self._tree.path_of(entry.path) for entry in sorted(self._tree.loose.get(epic, ()), key=rank))
        return tuple(filter(self._files.holds, paths))

    def documents(self, epic: str) -> tuple[Document, ...]:
        from proofbook.sources.documents import document

        features = self.layout.features
        return tuple(
            document(path.relative_to(features).as_posix().removeprefix(f"{epic}/"), self._files.read(path))
            for path in self.document_files(epic)
        )

    @property
    def loose_files(self) -> tuple[Path, ...]:
        """The markdown files outside card folders, but for those named after a card."""
        return self._tree.loose_files

    @cached_property
    def _sources(self) -> tuple[CardSource, ...]:
        return (RollSource(self.layout, self._backlog, self._tree, self._headings),)

    @cached_property
    def _backlog(self) -> Backlog:
        """A row that has a folder or a file of its own is a card, whatever heading it stands under."""
        read = self._as_read
        return read.with_cards((*self._tree.folders, *self._tree.owner_files)) if read.aside else read

    @cached_property
    def _as_read(self) -> Backlog:
        if self.layout.backlog.exists():
            return read_backlog(self.layout.backlog)
        if Tree(str(self.layout.features), ()).folders:
            return Backlog({})
        cure = "Run `proofbook init` to start one."
        raise ProofbookError("BACKLOG_NOT_FOUND", "there is no backlog", cure, path=self.layout.backlog)

    @cached_property
    def _tree(self) -> Tree:
        return Tree(str(self.layout.features), self._as_read.rows | self._as_read.aside)

    def _card(self, entry: CardEntry, source: CardSource) -> Card:
        folders = self._tree.folders.get(entry.id.upper())
        folder = self._tree.path_of(folders[0].path) if folders else self.layout.features / entry.epic / entry.id
        return Card(self._spelt(entry.id), *structs.astuple(entry)[1:], folder=folder, source=source.kind)

    def _spelt(self, card: str) -> str:
        """A card that has a folder is spelled as the folder is, since its stored files are named so."""
        return folders[0].name if (folders := self._tree.folders.get(card.upper())) else card

    def _refuse_rivals(self, card: Card) -> None:
        if card.rivals:
            first = card.folder if card.id.upper() in self._tree.folders else card.spec_files[0]
            places = " and ".join(shown_path(path) for path in (first, *card.rivals))
            cure = "If they are one card, move the runs and sign-offs into the folder with its spec. Else rename one."
            raise ProofbookError("CARD_AMBIGUOUS", f"{card.id} lies in {places}", cure)

    def _not_found(self, name: str) -> ProofbookError:
        from difflib import get_close_matches

        key = name.strip().upper()[:LONGEST_ID]
        kin = [other for other in self.ids if is_key(key) and family(other) == family(key)]
        close = get_close_matches(key, kin or self.ids, n=1)
        hint = (
            next((f"Did you mean {card.id}? " for card in self.cards if card.id.upper() in close), "") if close else ""
        )
        return ProofbookError("CARD_NOT_FOUND", f"there is no card {name}", f"{hint}`proofbook cards` lists them.")
