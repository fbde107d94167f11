"""What an agent did, whichever tool wrote it down."""

from binascii import b2a_base64
from collections.abc import Sequence
from datetime import datetime

from msgspec import Struct


class Image(Struct, frozen=True):
    """A picture in a message. Once cleaned for a page it has a size, or no data if it cannot be shown."""

    media_type: str
    data: bytes
    width: int = 0
    height: int = 0

    @property
    def url(self) -> str:
        return f"data:{self.media_type};base64,{b2a_base64(self.data, newline=False).decode()}"


class Passage(Struct, frozen=True):
    """A field of a step. It is false when it holds nothing."""

    text: str = ""
    images: tuple[Image, ...] = ()
    cut: int = 0  # characters left out after `text`

    def __bool__(self) -> bool:
        return bool(self.text or self.images or self.cut)


NOTHING = Passage()


class Call(Struct, frozen=True):
    """A tool call with its result. Either side can be missing."""

    name: str
    arguments: Passage | None
    result: Passage | None = None
    failed: bool = False
    command: str = ""  # when the tool is a shell


class Usage(Struct, frozen=True):
    """None is a figure that the tool did not report."""

    prompt: int | None = None  # with the cached tokens
    completion: int | None = None
    cached: int | None = None
    total: int | None = None
    cost_usd: float | None = None


class StepHead(Struct, frozen=True, kw_only=True):
    """A step while it is folded."""

    number: int
    gist: str  # whole, since it may be cut only after masking
    usage: Usage
    seconds: float | None
    stop_reason: str
    calls: int
    failures: int
    asked: bool  # a user spoke
    reasoned: bool
    delegated: bool
    invalid: bool


class Step(Struct, frozen=True, kw_only=True):
    """One reply of the model, with the message before it and the results of its calls."""

    number: int
    user: Passage = NOTHING
    reasoning: Passage = NOTHING
    reply: Passage = NOTHING
    notice: Passage = NOTHING  # from the harness: an error, a compaction
    calls: tuple[Call, ...] = ()
    usage: Usage = Usage()
    started: datetime | None = None
    seconds: float | None = None
    stop_reason: str = ""
    delegated: bool = False  # a sub-agent's
    invalid: bool = False

    def head(self) -> StepHead:
        said = self.user.text.strip() or self.reply.text.strip()
        called = " · ".join(call.command or call.name for call in self.calls)
        return StepHead(
            number=self.number,
            gist=said or called or self.notice.text or self.reasoning.text,
            usage=self.usage,
            seconds=self.seconds,
            stop_reason=self.stop_reason,
            calls=len(self.calls),
            failures=sum(call.failed for call in self.calls),
            asked=bool(self.user),
            reasoned=bool(self.reasoning),
            delegated=self.delegated,
            invalid=self.invalid,
        )


class StepCount(Struct, frozen=True):
    steps: int = 0
    calls: int = 0
    failures: int = 0

    def plus(self, steps: Sequence[Step]) -> "StepCount":
        calls = [call for step in steps for call in step.calls]
        failures = sum(call.failed for call in calls)
        return StepCount(self.steps + len(steps), self.calls + len(calls), self.failures + failures)


class Tool(Struct, frozen=True):
    name: str
    schema: Passage = NOTHING


class Trajectory(Struct, frozen=True, kw_only=True):
    """What one agent did, step by step."""

    name: str  # of its file
    format: str
    steps: tuple[Step, ...]
    model: str = ""
    system_prompt: Passage = NOTHING
    tools: tuple[Tool, ...] = ()
    usage: Usage = Usage()
    started: datetime | None = None
    seconds: float | None = None
    error: str = ""  # how it ended, if it ended badly
    unfinished: bool = False  # the format marks an end, and this log has none
    unreadable_lines: int = 0
    omitted: StepCount = StepCount()  # left out of `steps`, for size
    omitted_after: int = 0  # how many of `steps` come before them

    @property
    def tally(self) -> StepCount:
        return self.omitted.plus(self.steps)

    def commands(self) -> tuple[str, ...]:
        """The shell commands that the agent ran, in order."""
        return tuple(call.command for step in self.steps for call in step.calls if call.command)
