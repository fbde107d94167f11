"""Cards and their specs."""

from pathlib import Path
from typing import Literal

from msgspec import Struct

State = Literal["todo", "in_progress", "done", "hold", "cut", "unknown"]
Mode = Literal["visual_ui", "cli_output", "refactor_contract", "data_state", "docs_content"]
MANUAL_KINDS = ("manual", "owner-attested")  # of expected evidence


class CardEntry(Struct, frozen=True):
    """A card as its source lists it: which card it is, and nothing of where its evidence is kept."""

    id: str
    title: str  # the backlog's description without its tags; empty for a card that the backlog lacks
    epic: str
    state: State
    spec_files: tuple[Path, ...] = ()  # best first
    status_text: str = ""  # the status cell as written
    depends_on: tuple[str, ...] = ()
    estimate_minutes: int | None = None
    evidence_debt: bool = False
    listed: bool = True  # False for a card folder that the backlog does not name
    rivals: tuple[Path, ...] = ()  # other folders or files with this id, which make this card alone an error


class Card(CardEntry, frozen=True, kw_only=True):
    folder: Path  # where its map and runs lie, or would
    source: str = "roll"  # the kind of source that lists it


class Criterion(Struct, frozen=True):
    id: str  # `<card>:AC<number>`
    number: int
    text: str  # markdown, without bullet or tick; nested items follow on their own lines
    hash: str  # of its words: ticks, labels, white space and markup aside
    group: str = ""


class Expectation(Struct, frozen=True):
    """An item of the Evaluation contract's expected evidence."""

    kind: str
    target: str = ""
    proves: tuple[int, ...] = ()  # criterion numbers


class Spec(Struct, frozen=True):
    path: Path
    title: str
    summary: str
    body: str  # this card's markdown, without front matter
    criteria: tuple[Criterion, ...]
    promises_criteria: bool  # False only for plain prose, and where they are waived
    mode: Mode | None = None  # as declared; never guessed
    screenshot_exempt: str = ""  # the reason
    deliverable_urls: tuple[str, ...] = ()
    deliverable_commands: tuple[str, ...] = ()
    physical_terminal: str | None = None  # its command ("" if it names none); None when not declared
    expectations: tuple[Expectation, ...] = ()
    created: str = ""
    estimate_minutes: int | None = None
    criteria_waived: bool = False  # its front matter says `criteria: none`
    unread_line: int | None = None  # of a requirement whose criteria could not be read, so that the spec gives none
    doubtful_line: int | None = None  # seems to be a criterion and is not written as one, with the same result


class Document(Struct, frozen=True):
    """A markdown file of an epic: its overview, a plan or a design."""

    name: str
    title: str
    body: str
