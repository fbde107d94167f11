"""What a reader of one kind of cards gives to the catalog."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Protocol

from proofbook.model.cards import CardEntry, Spec


class CardSource(Protocol):
    """Reads its cards where they are, and writes nothing. A key is an id in upper case."""

    @property
    def kind(self) -> str: ...

    @property
    def keys(self) -> tuple[str, ...]:
        """Of its cards, in its own order."""

    @property
    def epics(self) -> Mapping[str, str]:
        """By key, the epic of each listed card that its files place."""

    @property
    def problems(self) -> tuple[str, ...]:
        """What looks like a card and could not be read as it stands, each with its file, line and cure."""

    def entries(self, *, with_files: bool) -> tuple[CardEntry, ...]:
        """Finding each card's `spec_files` is most of the work, and a list of cards needs none."""

    def entry(self, key: str) -> CardEntry | None:
        """One card, without the work of reading all the others."""

    def spec(self, card: CardEntry) -> Spec | None: ...

    def spec_in(self, card: CardEntry, path: Path, text: str) -> Spec | None:
        """As another version of the file has it."""

    def files_telling_of(self, card: CardEntry, paths: Sequence[str]) -> list[str]:
        """Those of another version's files that may hold the card's spec, best first."""
