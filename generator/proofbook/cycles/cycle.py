"""Puts one cycle together from its trail."""

import re
from collections.abc import Callable, Iterable, Sequence
from functools import cached_property
from typing import TypeVar

from msgspec import Struct
from msgspec.structs import replace

from proofbook.cycles import rhythm, roles, score, signals
from proofbook.cycles.records import ENDS, EVENTS, DeliveryLine, Event, Fact, LedgerRow, milliseconds, unwrap
from proofbook.cycles.runtime import Runtime
from proofbook.cycles.trails import Trail
from proofbook.model.activity import UNFINISHED, Cast, Cost, Cycle, CycleLine, Role, Signal
from proofbook.model.change import Commit

_HASH = re.compile(r"[0-9a-fA-F]{7,64}")
_TELLING = frozenset({"test", "tcr", "commit", "edit"})
_AWAITING_MERGE = frozenset({"published_pending_merge", "merged", "unknown"})

T = TypeVar("T")


class Background(Struct, frozen=True):
    """What the card and git know, for where the loop's files are silent."""

    estimate: int | None = None  # minutes
    commits: Sequence[Commit] = ()
    on_default_branch: Callable[[Sequence[Commit]], bool] | None = None


def reported_commits(trail: Trail) -> tuple[str, ...]:
    """Every verdict asks for these, so the cycle's other events are left undecoded."""
    events = EVENTS.block(b"\n".join(line for line in trail.lines if b"cycle:tcr" in line))
    reported = (event.commit_hash for event in _in_order(events) if event.type == "cycle:tcr")
    return tuple(dict.fromkeys(commit.lower() for commit in reported if _HASH.fullmatch(commit)))


def _in_order(events: Iterable[Event]) -> list[Event]:
    return sorted(events, key=lambda event: event.at // 1000)


class CycleReading:
    """One cycle's files, decoded. Each part is worked out on first use."""

    def __init__(self, runtime: Runtime, trail: Trail) -> None:
        self.id, self.card = trail.id, trail.card
        self._runtime, self._trail = runtime, trail
        self._row = trail.row or LedgerRow()
        # A rotation by copying leaves some lines in both files.
        self._events = _in_order(EVENTS.block(b"\n".join(dict.fromkeys(trail.lines))))
        self._last = {event.type: event for event in self._events}
        self._terminal = self._last.get("cycle:terminal") or Event("", 0)
        self._delivery = trail.delivery or DeliveryLine("")
        self._end = next((event for event in reversed(self._events) if event.type in ENDS), None)
        path = runtime.signals_file(trail.id)
        self._told = signals.told(trail.id, path) if path else []
        self._cut = trail.cut or bool(path and path.stat().st_size > signals.KEPT_BYTES)

    @cached_property
    def commit_hashes(self) -> tuple[str, ...]:
        return reported_commits(self._trail)

    @property
    def texts(self) -> list[str]:
        """Summaries of its tests, steps and commits."""
        telling = ("test:green", "action:started", "cycle:tcr")
        texts = [event.summary or event.message for event in self._events if event.type in telling]
        return texts + [signal.summary for signal in self._told if signal.kind in _TELLING and signal.result != "fail"]

    @property
    def has_transcripts(self) -> bool:
        return self._whole != self._without_transcripts

    @cached_property
    def _whole(self) -> tuple[list[Signal], Cast, list[Event]]:
        agent, model = self._builder
        start = self._last.get("cycle:start")
        builder = Role("builder", agent or None, "accepted", False, start.at if start else None, model=model)
        return (
            signals.joined(signals.fold(self.id, self._events), self._told),
            roles.cast(self._runtime, self.id, self._events, builder),
            rhythm.with_overheard(self._events, self._told),
        )

    @cached_property
    def _without_transcripts(self) -> tuple[list[Signal], Cast, list[Event]]:
        """The whole signals file goes: every line of it is made from the agent's output."""
        everything, cast, beats = self._whole
        return (
            [replace(signal, detail="") for signal in everything if signal.event and signal.kind != "heartbeat"],
            replace(cast, roles=tuple(replace(role, detail="") for role in cast.roles)),
            [event for event in beats if not (event.type == "action:started" and event.source == "stdout")],
        )

    def cycle(self, background: Background, *, transcripts: bool, now: int | None = None) -> Cycle:
        """`now` is for the terminal; pages must not depend on the clock."""
        line = self.line(background)
        shown, cast, beats = self._whole if transcripts else self._without_transcripts
        until = now if now and not line.ended else line.last_activity or 0
        number, url = self._pull_request
        return Cycle(
            line=line,
            signals=tuple(shown),
            cast=cast,
            rhythm=rhythm.rhythm(beats, until),
            pull_request=number,
            pull_request_url=url,
            withheld=not transcripts and self.has_transcripts,
            cut=self._cut,
        )

    def line(self, background: Background) -> CycleLine:
        row, (agent, model) = self._row, self._builder
        started, ended = self._span
        own = [event.at for event in self._events if event.cycle_id]
        seconds = (ended - started) / 1000 if started is not None and ended is not None and ended >= started else None
        seconds = seconds if row.duration_sec is None else row.duration_sec
        outcome = self._outcome
        commits, source = self._commit_count(background)
        line = CycleLine(
            id=self.id,
            card=self.card,
            agent=agent,
            model=model,
            outcome=outcome,
            started=started,
            last_activity=max((*own, *(signal.ts for signal in self._told)), default=ended),
            seconds=None if seconds is None else round(seconds),
            cost=self._cost,
            commits=commits,
        )
        facts = score.Facts(
            line=line,
            row=row,
            events=self._events,
            commits_from=source,
            estimate=row.est_min or background.estimate,
            merge_recorded=any(f and f.value for f in (self._delivery.merged_at, self._delivery.merge_commit)),
            on_default_branch=lambda: self._on_default_branch(background),
        )
        marks = score.marks(facts if line.ended else None)
        return replace(line, marks=marks, score=score.score(marks))

    @property
    def _outcome(self) -> str:
        if self._end is None and self._trail.row is None:
            return UNFINISHED
        outcome = (self._end and self._end.outcome) or self._row.outcome or self._row.status or "unknown"
        # The merge of a pull request is written into the ledger after the cycle has ended.
        return "delivered" if self._row.status == "merged" and outcome in _AWAITING_MERGE else outcome

    @cached_property
    def _builder(self) -> tuple[str, str]:
        sources = [s for s in (self._last.get("cycle:start"), self._terminal, self._row) if s]
        return next((s.agent for s in sources if s.agent), ""), next((s.model for s in sources if s.model), "")

    @cached_property
    def _span(self) -> tuple[int | None, int | None]:
        start = self._last.get("cycle:start")
        started = start.at if start else milliseconds(self._terminal.started_at)
        ended = self._end.at if self._end else milliseconds(self._row.ts)
        if started is None and ended is not None and self._row.duration_sec is not None:
            started = max(ended - round(self._row.duration_sec * 1000), 0)
        return started, ended

    def _commit_count(self, background: Background) -> tuple[int | None, score.Source]:
        if self._row.tcr_count is not None:
            return max(self._row.tcr_count, 0), "ledger"
        seen = {event.commit_hash or event.ts for event in self._events if event.type == "cycle:tcr"}
        if count := max(len(seen), unwrap(self._terminal.tcr, int, "count") or 0):
            return count, "events"
        if found := self._in_git(background):
            return len(found), "git"
        # Only a cycle whose events we have from the start is known to have made none.
        return 0 if "cycle:start" in self._last else None, "events"

    def _on_default_branch(self, background: Background) -> bool:
        reported = self.commit_hashes
        own = [c for c in background.commits if c.hash.startswith(reported)] if reported else self._in_git(background)
        found = bool(own) and len(own) >= len(reported)
        return found and background.on_default_branch is not None and background.on_default_branch(own)

    def _in_git(self, background: Background) -> list[Commit]:
        """The card's commits that were made while the cycle ran."""
        started, ended = self._span
        if started is None or ended is None:
            return []
        return [commit for commit in background.commits if started // 1000 <= commit.time <= ended // 1000]

    @property
    def _cost(self) -> Cost:
        row, end, usage = self._row, self._last.get("cycle:end"), self._terminal.usage
        if row.usage_unknown:
            return Cost()
        told = end.cost if end and isinstance(end.cost, Fact) else Fact()
        amount = unwrap(self._terminal.cost, float, "effectiveUsd", "effectiveCost", "estimatedUsd", "estimatedCost")
        return Cost(
            amount=_first(row.cost_effective_usd, row.cost_usd, told.effective_cost, told.estimated_cost, amount),
            currency=(row.cost_currency or told.currency or "USD").upper(),
            tokens_in=_first(row.tokens_in, told.tokens_in, unwrap(usage, int, "tokensIn")),
            tokens_out=_first(row.tokens_out, told.tokens_out, unwrap(usage, int, "tokensOut")),
        )

    @property
    def _pull_request(self) -> tuple[int | None, str]:
        newest = self._events[::-1]
        number = _first(
            self._row.pr_number,
            *(event.pr_number for event in newest),
            unwrap(self._terminal.pr, int, "number"),
            unwrap(self._delivery.pr_number, int),
        )
        urls = (
            self._row.pr_url,
            *(event.pr_url for event in newest),
            unwrap(self._terminal.pr, str, "url"),
            unwrap(self._delivery.pr_url, str),
        )
        return number, next(filter(None, urls), "")


def _first(*values: T | None) -> T | None:
    return next((value for value in values if value is not None), None)
