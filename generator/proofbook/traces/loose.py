"""JSON from tools whose formats drift: a value of the wrong type reads as absent."""

import json
import math
import os
from codecs import BOM_UTF8
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

import msgspec

from proofbook.errors import ProofbookError
from proofbook.files import MB, read_bytes

MOST_FILE_BYTES = 1024 * MB

Record = dict[str, Any]


def parse(data: bytes | str | msgspec.Raw, shape: Any = Any) -> Any:
    """The value, or None if the data is not JSON of that shape."""
    try:
        try:
            return msgspec.json.decode(data, type=shape)
        except msgspec.ValidationError:
            return None
        except ValueError:
            # JavaScript writes halves of emoji and Python writes NaN; strict JSON allows neither.
            source = data if isinstance(data, str) else bytes(data).decode(errors="replace")
            value = json.loads(source, parse_constant=lambda _: None)
            return msgspec.json.decode(json.dumps(value, ensure_ascii=False).encode(errors="replace"), type=shape)
    except (ValueError, RecursionError):
        return None


def read_object(path: Path, shape: Any = Record) -> Record:
    value: Record | None = parse(read_bytes(path, MOST_FILE_BYTES).removeprefix(BOM_UTF8), shape)
    if value is None:
        cure = "If it is still being written, try again later."
        raise ProofbookError("TRACE_INVALID", "not a whole JSON object", cure, path=path)
    return value


def read_stepwise(path: Path) -> tuple[Record, Iterator[object]]:
    """A document's other keys, and its steps one at a time, each freeing its bytes as it is decoded."""
    parts = read_object(path, dict[str, msgspec.Raw])
    steps = parse(parts.pop("steps", b""), list[msgspec.Raw])
    if steps is None:
        cure = "Export the trajectory again."
        raise ProofbookError("TRACE_INVALID", "`steps` is missing or is not a list", cure, path=path)
    waiting = [raw.copy() for raw in reversed(steps)]
    return {key: parse(raw) for key, raw in parts.items()}, (parse(waiting.pop()) for _ in range(len(waiting)))


class Lines:
    """The objects of a JSONL file, one at a time. Other lines, such as a last one that was cut, are counted.

    A file that is one JSON array, as `claude --output-format json` and `jq --slurp` write, gives its items.
    """

    def __init__(self, path: Path, give_up: float = math.inf) -> None:
        self.path, self.unreadable, self._give_up = path, 0, give_up

    def __iter__(self) -> Iterator[Record]:
        if self.path.stat().st_size > MOST_FILE_BYTES:
            raise ProofbookError(
                "FILE_TOO_LARGE", f"larger than {MOST_FILE_BYTES // MB} MB", "Split it.", path=self.path
            )
        with self.path.open("rb") as stream:
            if stream.peek().removeprefix(BOM_UTF8).lstrip().startswith(b"["):
                if items := parse(stream.read().removeprefix(BOM_UTF8), list[msgspec.Raw]):
                    yield from (record(parse(item)) for item in items)
                    return
                stream.seek(0)
            for line in stream:
                if isinstance(value := parse(line.removeprefix(BOM_UTF8)), dict):
                    yield value
                elif line.strip():
                    self.unreadable += 1
                    if self.unreadable >= self._give_up:
                        return


def confined(root: Path, path: Path) -> Path | None:
    """`path` with its links resolved, unless it leaves `root`, which is resolved already."""
    try:
        resolved = Path(os.path.realpath(path))
    except ValueError:
        return None
    return resolved if resolved.is_relative_to(root) else None


def shown_name(name: str) -> str:
    """A file's name, which need not be UTF-8, as text."""
    return os.fsencode(name).decode(errors="replace")


def record(value: object) -> Record:
    return value if isinstance(value, dict) else {}


def records(value: object) -> list[Record]:
    return [item for item in value if isinstance(item, dict)] if isinstance(value, list) else []


def text(value: object) -> str:
    return value if isinstance(value, str) else ""


def whole(value: object) -> int | None:
    if isinstance(value, bool) or not isinstance(value, int | float):
        return None
    return int(value) if abs(value) < 2**53 and value == int(value) else None


def number(value: object) -> float | None:
    return value if isinstance(value, float) and math.isfinite(value) else whole(value)


def moment(value: object) -> datetime | None:
    """An ISO time, in UTC if it names no zone."""
    try:
        time = datetime.fromisoformat(text(value))
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError):
        return None


def seconds(start: datetime | None, end: datetime | None) -> float | None:
    return (end - start).total_seconds() if start and end and end >= start else None


def pretty(value: object) -> str:
    """A string as it is, nothing for null, and any other value as indented JSON."""
    if value is None or isinstance(value, str):
        return value or ""
    try:
        return msgspec.json.format(msgspec.json.encode(value)).decode()
    except RecursionError:
        return "…"
