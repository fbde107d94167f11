"""Gathers steps from a log that spreads each one over several lines."""

from dataclasses import dataclass, field
from datetime import datetime

from proofbook.model.trace import Call, Passage, Step, Usage
from proofbook.traces.blocks import answered, joined
from proofbook.traces.loose import seconds

_NO_USAGE = Usage()


@dataclass(slots=True)
class OpenStep:
    user: list[Passage] = field(default_factory=list)
    reasoning: list[Passage] = field(default_factory=list)
    reply: list[Passage] = field(default_factory=list)
    notice: list[Passage] = field(default_factory=list)
    calls: list[Call] = field(default_factory=list)
    usage: Usage = _NO_USAGE
    started: datetime | None = None
    finished: datetime | None = None
    stop_reason: str = ""
    delegated: bool = False

    @property
    def spoken(self) -> bool:
        """Whether the model has said or done anything in it."""
        return bool(self.reasoning or self.reply or self.calls)

    def touch(self, time: datetime | None) -> None:
        # Times in these logs do not always rise.
        if time:
            self.started, self.finished = min(time, self.started or time), max(time, self.finished or time)


class Timeline:
    def __init__(self) -> None:
        self.open: list[OpenStep] = []
        self._asked: dict[str, tuple[OpenStep, int]] = {}

    @property
    def last(self) -> OpenStep:
        return self.open[-1] if self.open else self.begin()

    def begin(self, *, delegated: bool = False) -> OpenStep:
        """A step in which the model has not spoken yet: the last one if that is so, else a new one."""
        if not self.open or self.open[-1].spoken or self.open[-1].delegated != delegated:
            self.open.append(OpenStep(delegated=delegated))
        return self.open[-1]

    def ask(self, step: OpenStep, key: str, call: Call) -> None:
        self._asked[key] = step, len(step.calls)
        step.calls.append(call)

    def answer(self, key: str, result: Passage, failed: bool, time: datetime | None) -> None:
        if key in self._asked:
            step, place = self._asked.pop(key)
            step.calls[place] = answered(step.calls[place], result, failed)
        else:
            step = self.last
            step.calls.append(answered(None, result, failed))
        step.touch(time)

    @property
    def started(self) -> datetime | None:
        return min((step.started for step in self.open if step.started), default=None)

    @property
    def seconds(self) -> float | None:
        return seconds(self.started, max((step.finished for step in self.open if step.finished), default=None))

    def steps(self) -> tuple[Step, ...]:
        return tuple(
            Step(
                number=number,
                user=joined(step.user),
                reasoning=joined(step.reasoning),
                reply=joined(step.reply),
                notice=joined(step.notice),
                calls=tuple(step.calls),
                usage=step.usage,
                started=step.started,
                seconds=seconds(step.started, step.finished) or None,
                stop_reason=step.stop_reason,
                delegated=step.delegated,
            )
            for number, step in enumerate((step for step in self.open if step.spoken or step.user or step.notice), 1)
        )
