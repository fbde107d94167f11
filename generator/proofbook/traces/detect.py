"""Tells from its content what a path holds, and for a wrong one names the right one."""

import os
from collections.abc import Callable
from contextlib import suppress
from itertools import islice
from pathlib import Path
from typing import Literal

from msgspec import Raw

from proofbook.errors import ProofbookError, shown_path
from proofbook.files import MB, read_bytes
from proofbook.model.trace import Trajectory
from proofbook.traces import actf, atif, claude, codex_exec, codex_rollout
from proofbook.traces.loose import MOST_FILE_BYTES, Lines, Record, parse, read_object, record, records, text

Kind = Literal[
    "roller", "kilin-data", "kilin-events", "kilin-runs", "claude", "codex-exec", "codex-rollout", "actf", "atif"
]

LINES_TRIED = 1000  # a log may begin with bookkeeping, or with what else its process printed
ENTRIES_TRIED = 200  # when looking into a wrong folder for the right one
_LOGS = "a Claude Code or Codex log (JSONL), or an ACTF or ATIF trajectory (JSON)"
_KILIN_EVENTS = ("run", "node", "approval", "error")

_TRAJECTORY_READERS: dict[Kind, Callable[[Path], Trajectory]] = {
    "claude": claude.read,
    "codex-exec": codex_exec.read,
    "codex-rollout": codex_rollout.read,
    "actf": actf.read,
    "atif": atif.read,
}
_LINE_TESTS: dict[Kind, Callable[[Record], bool]] = {
    "kilin-events": lambda line: "outputVersion" in line and text(line.get("type")).partition(".")[0] in _KILIN_EVENTS,
    "claude": claude.recognises,
    "codex-exec": codex_exec.recognises,
    "codex-rollout": codex_rollout.recognises,
}


def read_trajectory(path: Path) -> Trajectory:
    """One agent's log, in any format that we know."""
    _require(path)
    kind = _file_kind(path) if path.is_file() else None
    if kind is None or kind not in _TRAJECTORY_READERS:
        found = _inside(path, tuple(_TRAJECTORY_READERS)) if path.is_dir() else None
        cure = f"Name one file, such as {shown_path(found)}." if found else f"Name one file: {_LOGS}."
        raise ProofbookError("TRACE_UNKNOWN", _fault(path, "an agent's log"), cure, path=path)
    return _TRAJECTORY_READERS[kind](path)


def detect(path: Path) -> Kind:
    _require(path)
    if kind := _kind(path):
        return kind
    above = next((folder for folder in path.resolve().parents[:5] if _is_marked_root(folder)), None)
    if above:
        whole = "Kilin's data directory" if _folder_kind(above) == "kilin-data" else "a Roller run"
        raise ProofbookError("TRACE_WRONG_PATH", f"only a part of {whole}", f"Use {shown_path(above)}.", path=path)
    if path.is_dir() and (found := _inside(path)):
        problem = "not a trace itself, but it holds one"
        raise ProofbookError("TRACE_WRONG_PATH", problem, f"Use {shown_path(found)}.", path=path)
    cure = (
        "Name a Roller run (it has info.json or samples/), Kilin's data directory (it has kilin.db), "
        f"the output of `kilin run --json` or `kilin runs show --json`, {_LOGS}."
    )
    raise ProofbookError("TRACE_UNKNOWN", _fault(path, "a trace"), cure, path=path)


def _fault(path: Path, wanted: str) -> str:
    if path.is_file() and parse(read_bytes(path, MOST_FILE_BYTES), Raw) is None and not any(Lines(path, LINES_TRIED)):
        return "empty, cut short, or not JSON"
    return f"not {wanted}"


def _require(path: Path) -> None:
    if not path.exists():
        raise ProofbookError("TRACE_NOT_FOUND", "no such file or folder", "Check the path.", path=path)


def _kind(path: Path) -> Kind | None:
    if path.is_dir():
        return _folder_kind(path)
    return _file_kind(path) if path.is_file() else None


def _folder_kind(folder: Path) -> Kind | None:
    if (folder / "kilin.db").is_file():
        return "kilin-data"
    if not (folder / "info.json").is_file():
        return "roller" if (folder / "samples").is_dir() and _has_only_folders(folder / "samples") else None
    # A sample has an info.json too, and so have many folders that are no run at all.
    info = read_object(folder / "info.json")
    indexes = "task_id" not in info and not info.keys().isdisjoint(("state", "samples", "summary", "configuration"))
    is_run = indexes or text(info.get("schema_version")).startswith("roller.run/") or (folder / "samples").is_dir()
    return "roller" if is_run else None


def _has_only_folders(folder: Path) -> bool:
    return all(entry.is_dir() for entry in folder.iterdir() if not entry.name.startswith("."))


def _is_marked_root(folder: Path) -> bool:
    """Surer than `_folder_kind`, since any project may have a folder called samples."""
    try:
        marked = (
            (folder / "kilin.db").is_file()
            or (folder / "info.json").is_file()
            or any(folder.glob("samples/*/*/info.json"))
        )
        return marked and _folder_kind(folder) is not None
    except (ProofbookError, OSError):
        return False


def _file_kind(path: Path) -> Kind | None:
    with path.open("rb") as stream:
        first = stream.readline(MB)
    # Every line of a log has a type, and no document has one. Only a document needs reading whole.
    if "type" not in record(parse(first)):
        with suppress(ProofbookError):
            return _document_kind(path) or _lines_kind(path)
    return _lines_kind(path)


def _lines_kind(path: Path) -> Kind | None:
    lines = islice(Lines(path, give_up=LINES_TRIED), LINES_TRIED)
    return next((kind for line in lines for kind, test in _LINE_TESTS.items() if test(line)), None)


def _document_kind(path: Path) -> Kind | None:
    parts = read_object(path, dict[str, Raw])
    version = text(parse(parts.get("schema_version", b""))).upper()
    if version.startswith(("ACTF", "ATIF")):
        return "actf" if version.startswith("ACTF") else "atif"
    if "outputVersion" in parts and ("run" in parts or "runs" in parts):
        return "kilin-runs"
    if "steps" in parts and any("assistant_content" in step for step in records(parse(parts["steps"]))):
        return "actf"
    return None


def _inside(folder: Path, wanted: tuple[Kind, ...] | None = None) -> Path | None:
    """The first trace that lies in a folder, nearest first and then by name, latest first."""
    queue = [folder]
    for place, path in enumerate(queue):
        try:
            candidate = path.is_dir() or path.suffix in (".json", ".jsonl", ".ndjson")
            if place and candidate and (kind := _kind(path)) and (wanted is None or kind in wanted):
                return path
            if path.is_dir():
                queue += [path / name for name in sorted(os.listdir(path), reverse=True) if name != ".git"]
                del queue[ENTRIES_TRIED:]
        except (ProofbookError, OSError):
            continue
    return None
