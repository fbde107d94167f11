"""A Roller run folder. No path that leaves it is followed, and listing it opens no trajectory."""

import hashlib
import os
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from msgspec.structs import replace

from proofbook.errors import ProofbookError
from proofbook.model.rollouts import BenchLine, Conversation, Grade, RollerRun, Rollout, Round, Sample, Try
from proofbook.model.trace import Passage, Trajectory, Usage
from proofbook.traces import actf
from proofbook.traces.blocks import passage
from proofbook.traces.loose import (
    Record,
    confined,
    moment,
    number,
    pretty,
    read_object,
    record,
    records,
    shown_name,
    text,
    whole,
)


class RollerFolder:
    """The run as it was when this object was made."""

    def __init__(self, path: Path) -> None:
        self._root = path.resolve()
        self._refused: set[str] = set()
        self._unreadable: list[str] = []
        self._folders: dict[str, tuple[str, Record]] = {}  # by rollout id: its folder, and what the index says of it
        info = self._read(self._root / "info.json") or {}
        rollouts = self._rollouts(records(info.get("samples")))
        summary, configuration = record(info.get("summary")), record(info.get("configuration"))
        settings = _harness_settings(configuration)
        keeps = settings.get("keep_thinking")
        self.run = RollerRun(
            name=shown_name(self._root.name),
            rollouts=rollouts,
            state=text(info.get("state")),
            started=moment(info.get("started_at")),
            processed=whole(summary.get("processed")),
            total=whole(summary.get("total")),
            usage=_usage(summary.get("usage")),
            harness=text(configuration.get("harness")),
            thinking=pretty(settings.get("thinking", settings.get("reasoning_effort"))),
            keeps_thinking=keeps if isinstance(keeps, bool) else None,
            bench=self._bench(),
            refused=len(self._refused),
            unreadable=tuple(map(shown_name, self._unreadable)),
        )

    def __contains__(self, rollout: str) -> bool:
        return rollout in self._folders

    def open(self, rollout: str) -> tuple[Sample, Trajectory | None]:
        name, entry = self._folders[rollout]
        folder, own = self._root / name, self._optional(self._root / name / "info.json")
        info = {**own, **entry}
        timing, bench = record(info.get("timing")), self._bench_record(name, info)
        sample = Sample(
            rollout=_rollout(name, info, bench),
            folder=shown_name(name),
            harness=text(info.get("harness")),
            started=moment(timing.get("started_at")),
            seconds=number(timing.get("elapsed_seconds")),
            usage=_usage(info.get("usage") or own.get("usage")),
            tries=tuple(
                Try(place, text(each.get("status")), number(each.get("elapsed_seconds")), pretty(each.get("error")))
                for place, each in enumerate(records(info.get("attempts")), 1)
            ),
            grading_error=_grading_error(bench),
            delivered=tuple(
                (text(each.get("path")), whole(each.get("size")))
                for each in records(record(info.get("output_collection")).get("files"))
            ),
            info=Passage(pretty(own or None)),
            conversation=self._conversation(folder),
        )
        path = confined(self._root, folder / (text(record(info.get("trajectory")).get("actf")) or "trace_ACTF.json"))
        if path is None:
            return replace(sample, absence="refused"), None
        if not os.path.isfile(path):
            conversion = record(record(info.get("runtime")).get("trajectory_conversion"))
            return replace(sample, absence="missing", absence_detail=pretty(conversion.get("error"))), None
        try:
            return sample, actf.read(path)
        except (ProofbookError, OSError) as error:
            return replace(sample, absence="unreadable", absence_detail=self._told(error)), None

    def _rollouts(self, index: list[Record]) -> tuple[Rollout, ...]:
        listed = {name: entry for entry in index if (name := self._locate(text(entry.get("path"))))}
        found = []
        for name in {*listed, *self._scan()}:
            own = self._sample_info(name)
            if own is not None or name in listed:
                info = {**(own or {}), **listed.get(name, {})}
                rollout, place = _rollout(name, info, self._bench_record(name, info)), whole(info.get("source_index"))
                self._folders[rollout.id] = name, listed.get(name, {})
                found.append(((place is None, place, rollout.task, rollout.model, name), rollout))
        self._unreadable.sort()
        return tuple(rollout for _, rollout in sorted(found))

    def _scan(self) -> Iterator[str]:
        for model in self._subfolders(self._locate("samples")):
            yield from self._subfolders(model)

    def _subfolders(self, parent: str | None) -> list[str]:
        if parent is None:
            return []
        try:
            with os.scandir(self._root / parent) as entries:
                names = [(f"{parent}/{entry.name}", entry.is_symlink()) for entry in entries if entry.is_dir()]
        except OSError:
            self._unreadable.append(parent)
            return []
        return [found for name, linked in names if (found := self._locate(name) if linked else name)]

    def _locate(self, name: str) -> str | None:
        """A folder's own name from the root, if it exists and lies inside."""
        path = confined(self._root, self._root / name)
        if path is None:
            self._refused.add(name)
        return path.relative_to(self._root).as_posix() if path and path != self._root and os.path.isdir(path) else None

    def _sample_info(self, name: str) -> Record | None:
        try:
            return self._read(self._root / name / "info.json")
        except (ProofbookError, OSError):
            self._unreadable.append(name)
            return None

    def _read(self, path: Path) -> Record | None:
        """A file in a folder that is known to lie inside. None if there is none."""
        if path.is_symlink() and confined(self._root, path) is None:
            cure = "Put the file itself there."
            raise ProofbookError("TRACE_INVALID", "a link that leaves the run", cure, path=path)
        return read_object(path) if path.is_file() else None

    def _optional(self, path: Path) -> Record:
        with suppress(ProofbookError, OSError):
            return self._read(path) or {}
        return {}

    def _bench_record(self, name: str, info: Record) -> Record:
        inline = record(record(info.get("runtime")).get("bench"))
        return inline or self._optional(self._root / name / "score.json")

    def _bench(self) -> tuple[BenchLine, ...]:
        report = self._optional(self._root / "bench-report.json")
        return tuple(
            BenchLine(
                text(line.get("model")),
                number(line.get("average")),
                whole(line.get("scored_count")),
                whole(line.get("task_count")),
            )
            for line in records(report.get("models")) or [report]
            if line
        )

    def _conversation(self, folder: Path) -> Conversation | None:
        try:
            dialogue = self._read(folder / "conversation.json")
        except (ProofbookError, OSError) as error:
            return Conversation(problem=self._told(error))
        if dialogue is None:
            return None
        ending = record(dialogue.get("termination"))
        return Conversation(
            passage(dialogue.get("instruction")),
            tuple(
                Round(passage(each.get("user")), passage(each.get("assistant")))
                for each in records(dialogue.get("rounds"))
            ),
            ": ".join(filter(None, (pretty(ending.get("reason")), pretty(ending.get("detail"))))),
        )

    def _told(self, error: Exception) -> str:
        return shown_name(str(error).replace(f"{self._root}{os.sep}", ""))


def _rollout(name: str, info: Record, bench: Record) -> Rollout:
    *_, parent, folder = "", *shown_name(name).split("/")
    repeated, score = (whole(info.get("sample_count")) or 1) > 1, _score(bench)
    grade: Grade = "" if not bench else "unscored" if score is None else "positive" if score > 0 else "zero"
    return Rollout(
        id=hashlib.sha256(os.fsencode(name)).hexdigest()[:12],
        task=pretty(info.get("task_id")) or folder,
        model=text(info.get("model_label")) or text(info.get("model")) or parent,
        status=text(info.get("status")) or "partial",
        error=pretty(info.get("error")),
        repeat=(whole(info.get("sample_index")) or 0) + 1 if repeated else None,
        grade=grade,
        score=score,
    )


def _grading_error(bench: Record) -> str:
    return pretty(bench.get("error") or record(bench.get("scores")).get("error") or None)


def _score(bench: Record) -> float | None:
    # Beside a grading error Roller writes a score of 0, which is filler.
    if not bench or _grading_error(bench):
        return None
    scores = record(bench.get("scores"))
    named = number(scores.get(text(bench.get("score_key")) or "overall_score"))
    figures = [figure for value in scores.values() if (figure := number(value)) is not None]
    return named if named is not None or not figures else sum(figures) / len(figures)


def _harness_settings(configuration: Record) -> Record:
    agents = configuration.get("agent_harnesses")
    names = [configuration.get("harness"), *(agents if isinstance(agents, list) else ())]
    return next((block for name in names if (block := record(configuration.get(text(name))))), {})


def _usage(value: object) -> Usage:
    # Whether `input_tokens` includes the cache differs by harness, so only the total is shown.
    figures = record(value)
    return Usage(total=whole(figures.get("total_tokens")), cost_usd=number(figures.get("cost_usd")) or None)
