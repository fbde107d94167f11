"""Follows one cycle as the loop writes it."""

from proofbook.cycles.cycle import CycleReading
from proofbook.cycles.lines import Tail
from proofbook.cycles.runtime import Runtime
from proofbook.cycles.trails import Sorter, Trail


class Follower:
    def __init__(self, runtime: Runtime, cycle: str) -> None:
        self._runtime, self._cycle = runtime, cycle
        self._sorter = Sorter(cycles=[cycle]).read(runtime, live=False)
        self._ledger = Tail(runtime.ledger)
        # A rotation that copies and truncates leaves its last lines in the copy alone.
        self._events = Tail(runtime.last_rotated), Tail(runtime.events)
        self._known: tuple[object, CycleReading] | None = None

    def poll(self) -> CycleReading:
        """The cycle as it is now: the same object for as long as nothing changes."""
        for block in self._ledger.read():
            self._sorter.add_rows(block)
        for tail in self._events:
            for block in tail.read():
                self._sorter.add_events(block)
        trail = self._sorter.trails.get(self._cycle) or Trail(self._cycle)
        path = self._runtime.signals_file(self._cycle)
        status = path.stat() if path else None
        state = len(trail.lines), trail.lines[-1:], trail.row, status and (status.st_size, status.st_mtime_ns)
        if self._known is None or self._known[0] != state:
            self._known = state, CycleReading(self._runtime, trail)
        return self._known[1]

    def close(self) -> None:
        for tail in (self._ledger, *self._events):
            tail.close()
