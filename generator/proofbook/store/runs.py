"""A card's run folders: which there are, in what order, and which one is open."""

import os
import re
from collections.abc import Sequence
from datetime import UTC, datetime, timedelta
from fnmatch import fnmatchcase
from pathlib import Path

from msgspec import Struct

from proofbook.model.review import RunKind
from proofbook.store import records
from proofbook.store.ignoring import EVIDENCE_FOLDERS, RunNote, read_note

_RUN_NAME = re.compile(r"\d{4}-\d\d-\d\dT|\d{8}-\d{6}|cycle-|pre-evidence-backfill$")
_TIME_IN_NAME = re.compile(r"(?:cycle-)?(\d{4})-?(\d\d)-?(\d\d)[T-](\d\d)[-:]?(\d\d)[-:]?(\d\d)(Z)?")
_EXACT_NAME = re.compile(rf"{_TIME_IN_NAME.pattern}(?:-[\da-f]+)?")
OUR_NAME = "[0-9]*-[0-9][0-9]T??-??-??-" + "[0-9a-f]" * 6  # as a glob
OUR_PAGE = b'<meta name="generator" content="proofbook">'
_NO_TIME = datetime.min.replace(tzinfo=UTC)


class Run(Struct, frozen=True):
    path: Path
    kind: RunKind
    time: datetime | None
    head: records.RecordHead | None = None  # None also where the record cannot be read
    note: RunNote | None = None  # read only for an open run

    @property
    def name(self) -> str:
        return self.path.name


def run_folders(parent: Path) -> list[str]:
    try:
        with os.scandir(parent) as entries:
            return [
                entry.name
                for entry in entries
                if entry.is_dir(follow_symlinks=False)
                and entry.name.isprintable()  # a name that is not UTF-8 could not be put in a record or a page
                and (
                    _RUN_NAME.match(entry.name)
                    or (not entry.name.startswith(("latest", ".")) and os.path.isfile(f"{entry.path}/{records.NAME}"))
                )
            ]
    except (FileNotFoundError, NotADirectoryError):
        return []


def read_runs(card: str, parents: Sequence[Path]) -> list[Run]:
    return [read_run(card, parent / name) for parent in parents for name in run_folders(parent)]


def read_run(card: str, path: Path) -> Run:
    if os.path.lexists(record := f"{path}/{records.NAME}"):
        head = records.read_head(record)
        return Run(path, "sealed", head.sealed if head else _time_in(path.name), head)
    has_our_page = False
    for name in (*page_names(card), "report.html"):
        if os.path.isfile(page := f"{path}/{name}"):
            with open(page, "rb", buffering=0) as stream:
                if OUR_PAGE not in stream.read(1024):
                    return Run(path, "unsealed", _time_in(path.name))
            has_our_page = True
    note = read_note(path)
    return Run(
        path, "leftover" if (note.finished if note else has_our_page) else "open", _time_in(path.name), note=note
    )


def in_order(runs: Sequence[Run]) -> list[Run]:
    """Newest first. A seal names the runs that it knew of, and is dated after them whatever its clock says.

    Of the runs that no seal knew of, an open one comes first, and a refusal before a pass from another branch.
    A pass on a stacked branch comes last, since the card's own branch may have gone on without it.
    """
    ordered = sorted(
        runs, key=lambda run: (run.time or _NO_TIME, run.kind == "open", len(run.name), run.name), reverse=True
    )
    tips = unfollowed(ordered)
    first = next((run for run in tips if not run.head), None)
    if first is None or (first.kind == "unsealed" and first is not ordered[0]):
        first = next((run for run in tips if run.head and run.head.judgement.verdict == "refused"), None)
    if first is None and ordered and ordered[0].head and ordered[0].head.on_others_branch:
        first = next((run for run in tips if run.head and not run.head.on_others_branch), None)
    return sorted(ordered, key=lambda run: run is not first)


def unfollowed(runs: Sequence[Run]) -> list[Run]:
    """The runs that no later seal knew of."""
    heads = [run.head for run in runs if run.head]
    followed, present = {name for head in heads for name in head.follows}, {run.name for run in runs}
    followed |= {name for head in heads for name in head.took_over} - {run.name for run in runs if run.head}
    # Version 1 named none, and a run that is gone cannot say what it knew. All that is older then counts as known.
    horizon = max((h.sealed for h in heads if h.version < 2 or not present.issuperset(h.follows)), default=_NO_TIME)
    return [run for run in runs if run.name not in followed and _last_moment(run) >= horizon]


def _last_moment(run: Run) -> datetime:
    """A name gives only the second."""
    return (run.time or _NO_TIME) + timedelta(seconds=0 if run.head or not run.time else 1)


def is_surely_run(run: Run) -> bool:
    """A person's folder may begin with a date too, and must be neither removed nor hidden."""
    if run.kind != "open" or run.note or _EXACT_NAME.fullmatch(run.name):
        return True
    return any((run.path / name).is_dir() for name in EVIDENCE_FOLDERS)


def page_names(card: str) -> tuple[str, str]:
    """The review page, and the alias that roll's gate looks for."""
    return f"{card}-review.html", f"{card}-report.html"


def run_variables(run: Path) -> dict[str, str]:
    """What roll's loop exports for a run."""
    folders = {"RUN": run, "EVIDENCE": run / "evidence", "SCREENSHOTS": run / "screenshots"}
    return {f"ROLL_{name}_DIR": str(folder) for name, folder in folders.items()}


def open_run(runs: Sequence[Run]) -> Run | None:
    return runs[0] if runs and runs[0].kind == "open" else None


def newest_finished(runs: Sequence[Run]) -> Run | None:
    return next((run for run in runs if run.kind != "open"), None)


def last_of_version_1(runs: Sequence[Run]) -> Run | None:
    return next((run for run in runs if run.head and run.head.version == 1), None)


def next_time(runs: Sequence[Run]) -> datetime:
    """Now, unless another machine's clock or zone put a run in the future: a new run must not sort behind it."""
    return max([datetime.now(UTC), *(run.time + timedelta(microseconds=1) for run in runs if run.time)])


def new_run_path(folder: Path, runs: Sequence[Run]) -> Path:
    """Its name ends in chance digits, so that no run of another branch or clone has it."""
    return folder / f"{next_time(runs).astimezone():%Y-%m-%dT%H-%M-%S}-{os.urandom(3).hex()}"


def is_named_by_us(run: Run) -> bool:
    return fnmatchcase(run.name, OUR_NAME)


def _time_in(name: str) -> datetime | None:
    found = _TIME_IN_NAME.match(name)
    if not found:
        return None
    year, month, day, hour, minute, second = map(int, found.groups()[:6])
    try:
        return datetime(year, month, day, hour, minute, second, tzinfo=UTC if found[7] else None).astimezone(UTC)
    except (ValueError, OverflowError):
        return None
