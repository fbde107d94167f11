"""Sorts the lines of the runtime files by cycle, in one pass. They stay bytes until a cycle is looked at."""

import re
from collections.abc import Collection, Iterable

from msgspec import Struct

from proofbook.cycles.lines import blocks
from proofbook.cycles.records import DELIVERIES, ENDS, ENVELOPES, ROWS, DeliveryLine, Envelope, LedgerRow
from proofbook.cycles.runtime import Runtime

SILENCE = 900_000  # milliseconds without activity after which a cycle is silent
KEPT_EVENTS = 2_000  # of a very long cycle: this many from its start, output aside, and this many from its end
_MOST_NEEDLES = 16  # past this, decoding every block costs less than searching it
_PLAIN = re.compile(r"[A-Za-z0-9_.: -]+")  # what no JSON writer escapes
_PULL_NUMBER = re.compile(rb'Number":[ "]{0,4}([0-9]{1,15})')


class Trail(Struct):
    """All that the runtime files hold on one cycle."""

    id: str
    card: str = ""
    lines: list[bytes] = []  # its events, with those of its pull request and the alerts raised while it ran
    cut: bool = False
    row: LedgerRow | None = None
    delivery: DeliveryLine | None = None

    @property
    def cards(self) -> list[str]:
        """In upper case, the one that it was given first."""
        named = (self.card, *(self.row.cards if self.row else ()))
        return list(dict.fromkeys(card.upper() for card in named if card))

    @property
    def last_event(self) -> int:
        last = ENVELOPES.one(self.lines[-1]) if self.lines else None
        return last.at if last else 0


def needle(text: str) -> bytes:
    """Bytes that every line naming `text` holds."""
    return max(_PLAIN.findall(text), key=len, default="").encode()


class Sorter:
    """Keeps the cycles of some cards, some cycles by id, or (given neither) all."""

    def __init__(self, *, cards: Collection[str] | None = None, cycles: Collection[str] | None = None) -> None:
        self.trails: dict[str, Trail] = {}
        self._all = cards is None and cycles is None
        self._cards = {card.upper() for card in cards or ()}
        self._cycles = set(cycles or ())
        self._card_needles = {card: needle(card).lower() for card in self._cards}
        self._needles = {needle(cycle) for cycle in self._cycles}
        self._open: dict[str, Trail] = {}
        self._newest: dict[str, Trail] = {}  # card -> its last cycle to start
        self._pulls: dict[int, Trail] = {}

    def read(self, runtime: Runtime, *, live: bool = True) -> "Sorter":
        """Read the files. `live=False` leaves the ledger and the two newest event files to a follower."""
        followed = () if live else (runtime.last_rotated, runtime.events)
        for block in blocks(runtime.ledger) if live else ():
            self.add_rows(block)
        for block in filter(self._may_matter, blocks(runtime.deliveries)):
            for delivery, _ in DELIVERIES.pairs(block):
                if trail := self._trail(delivery.cycle_id, [delivery.story_id]):
                    trail.delivery = delivery
        for path in (*runtime.rotated, runtime.events):
            for block in () if path in followed else blocks(path):
                self.add_events(block)
        for cycle in runtime.signals:
            self._trail(cycle, ())
        return self

    def add_rows(self, block: bytes) -> None:
        for row, _ in ROWS.pairs(block) if self._may_matter(block) else ():
            if trail := self._trail(row.cycle, row.cards):
                trail.row = row
                if row.pr_number is not None:
                    self._pulls[row.pr_number] = trail

    def add_events(self, block: bytes) -> None:
        if not (self._may_matter(block) or (self._open and b"alert:notify" in block)):
            return
        trail = None
        for event, line in ENVELOPES.pairs(block):
            if not event.cycle_id:
                self._add_unowned(event, line)
                continue
            if event.story_id or trail is None or trail.id != event.cycle_id:
                trail = self._trail(event.cycle_id, (event.story_id,))
            if event.type == "cycle:start":
                self._start(event, trail)
            if trail:
                trail.lines.append(line)
                if event.type in ENDS:
                    self._open.pop(trail.id, None)
                if event.pr_number is not None:
                    self._pulls[event.pr_number] = trail
                if len(trail.lines) > 4 * KEPT_EVENTS:
                    _thin(trail)

    def _may_matter(self, block: bytes) -> bool:
        if self._all or len(self._needles) + len(self._card_needles) > _MOST_NEEDLES:
            return True
        # The number that ends an id has no case, so a block that lacks it need not be put in lower case.
        possible = [text for text in self._card_needles.values() if text[len(text.rstrip(b"0123456789-")) :] in block]
        lowered = block.lower() if possible else b""
        return (
            any(text in block for text in self._needles)
            or any(text in lowered for text in possible)
            or (bool(self._pulls) and any(int(number) in self._pulls for number in _PULL_NUMBER.findall(block)))
        )

    def _trail(self, cycle: str, cards: Iterable[str]) -> Trail | None:
        trail = self.trails.get(cycle)
        if trail is None:
            wanted = self._all or cycle in self._cycles or any(card.upper() in self._cards for card in cards)
            if not (cycle and wanted):
                return None
            trail = self.trails[cycle] = Trail(cycle)
            self._needles.add(needle(cycle))
        trail.card = trail.card or next(filter(None, cards), "")
        return trail

    def _start(self, event: Envelope, trail: Trail | None) -> None:
        card = (event.story_id or (trail.card if trail else "")).upper()
        if trail:
            self._open[trail.id] = trail
        # The card is searched for only while a pull request that names it would be a kept cycle's.
        if trail and card:
            self._newest[card] = trail
            self._card_needles[card] = needle(card).lower()
        elif self._newest.pop(card, None):
            del self._card_needles[card]

    def _add_unowned(self, event: Envelope, line: bytes) -> None:
        """Events of pull requests, CI and alerts name no cycle."""
        if event.type == "alert:notify":
            now = event.at
            self._open = {cycle: trail for cycle, trail in self._open.items() if now - trail.last_event < 4 * SILENCE}
            for running in self._open.values():
                running.lines.append(line)
        elif event.pr_number is not None and event.type.startswith(("pr:", "ci:")):
            trail, card = self._pulls.get(event.pr_number), event.story_id.upper()
            # Repositories of one workspace reuse each other's numbers.
            if card and not (trail and card in trail.cards):
                self._pulls.pop(event.pr_number, None)
                if trail := self._newest.get(card):
                    self._pulls[event.pr_number] = trail
            if trail:
                trail.lines.append(line)


def _thin(trail: Trail) -> None:
    early = [line for line in trail.lines[:-KEPT_EVENTS] if line.find(b'"cycle:stdout"') < 0][:KEPT_EVENTS]
    trail.cut = True
    trail.lines[:-KEPT_EVENTS] = early
