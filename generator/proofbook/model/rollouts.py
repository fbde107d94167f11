"""A Roller run: many tasks, each tried by one or more models."""

from datetime import datetime
from typing import Literal

from msgspec import Struct

from proofbook.model.trace import NOTHING, Passage, Usage

Grade = Literal["", "positive", "zero", "unscored"]  # empty outside a bench


class Rollout(Struct, frozen=True, kw_only=True):
    """One model's try at one task, as the list shows it."""

    id: str  # ours: a hash of its folder, so that links outlive a refresh
    task: str
    model: str
    status: str  # `ok`, `skipped` (reused from before a resume), `error`, `timeout`, `partial`, or another of Roller's
    error: str = ""
    repeat: int | None = None  # from 1, when a task is tried several times
    grade: Grade = ""
    score: float | None = None


class BenchLine(Struct, frozen=True):
    model: str
    average: float | None  # unscored tasks count as 0
    scored: int | None
    tasks: int | None


class RollerRun(Struct, frozen=True, kw_only=True):
    name: str
    rollouts: tuple[Rollout, ...]
    state: str = ""
    started: datetime | None = None
    processed: int | None = None
    total: int | None = None
    usage: Usage = Usage()
    harness: str = ""
    thinking: str = ""
    keeps_thinking: bool | None = None
    bench: tuple[BenchLine, ...] = ()
    refused: int = 0  # samples whose path leaves the run
    unreadable: tuple[str, ...] = ()  # sample folders with a broken info.json


class Try(Struct, frozen=True):
    number: int
    status: str
    seconds: float | None
    error: str


class Round(Struct, frozen=True):
    user: Passage
    assistant: Passage


class Conversation(Struct, frozen=True):
    """The dialogue between the agent and a simulated user."""

    instruction: Passage = NOTHING
    rounds: tuple[Round, ...] = ()
    ending: str = ""
    problem: str = ""


class Sample(Struct, frozen=True, kw_only=True):
    """What a rollout's folder holds beside its trajectory."""

    rollout: Rollout
    folder: str
    harness: str = ""
    started: datetime | None = None
    seconds: float | None = None
    usage: Usage = Usage()
    tries: tuple[Try, ...] = ()
    grading_error: str = ""
    delivered: tuple[tuple[str, int | None], ...] = ()  # file and size
    info: Passage = NOTHING
    conversation: Conversation | None = None
    absence: Literal["", "missing", "refused", "unreadable"] = ""  # why it has no trajectory
    absence_detail: str = ""
