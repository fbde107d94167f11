"""Finds out what a file is, by its content, and what it shows."""

import hashlib
import os
from collections.abc import Iterator
from itertools import filterfalse
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from proofbook.evidence import foreign, jsonfile, pictures, reports, summaries
from proofbook.evidence.text import encoding_of
from proofbook.files import MB
from proofbook.model.evidence import Examined, Exhibit
from proofbook.model.tests import Case, Summary, Tally

MOST_PICTURE_BYTES = 100 * MB
# Documents and archives, which we can neither read nor mask: each format's mark, and where it stands.
_OPAQUE = {
    "PDF": (b"%PDF-", 0),
    "zip": (b"PK\x03\x04", 0),
    "gzip": (b"\x1f\x8b\x08", 0),
    "bzip2": (b"1AY&SY", 4),
    "xz": (b"\xfd7zXZ\0", 0),
    "zstd": (b"\x28\xb5\x2f\xfd", 0),
    "7z": (b"7z\xbc\xaf\x27\x1c", 0),
    "tar": (b"\0ustar", 256),
}

# A name only ever makes us stricter: what is called so and holds something else is damaged.
_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".mp4", ".webm")
_REPORT_SUFFIXES = (".xml", ".trx", ".json", ".jsonl", ".ndjson")
# Files that lie among reports and are rightly empty: Gradle's stores, and what keeps a folder in git.
_MAY_BE_EMPTY = (".bin", ".idx", ".gitkeep", ".keep", ".gitignore")
_OVERLAP = 64 * 1024


def examine(source: Path, name: str, command_output: bool = False) -> Examined:
    """`name` is the file's path in the run. A recorded command's output is a log whatever it holds."""
    with source.open("rb") as stream:
        size = os.fstat(stream.fileno()).st_size
        start = stream.read(min(size, MB))
        stream.seek(0)
        digest = hashlib.file_digest(stream, "sha256") if size > MB else hashlib.sha256(start)
        exhibit = Exhibit(name, "log", digest.hexdigest(), size)
        cases: list[Case] | None = None
        if command_output:
            summary, failure = summaries.of_command(_blocks(stream, start, size))
            exhibit = replace(exhibit, summary=summary, failure=failure)
        elif medium := pictures.sniff(start[: reports.HEAD_BYTES]):
            exhibit = _picture(replace(exhibit, kind=medium), stream)
        elif opaque := _opaque_format(start):
            exhibit = replace(exhibit, kind="file", format=opaque)
        else:
            exhibit, cases = _text_file(exhibit, stream, start)
    if cases is None:
        return Examined(exhibit, (), source)
    empty = {case for case in cases if case.placeholder and case.outcome == "skipped"}
    tests = tuple(filterfalse(empty.__contains__, cases) if empty else cases)
    return Examined(replace(exhibit, tally=Tally.of(tests)), tests, source, frozenset(case.suite for case in empty))


def is_damaged_report(exhibit: Exhibit) -> bool:
    is_report = exhibit.format or exhibit.path.lower().endswith(_REPORT_SUFFIXES)
    return bool(is_report) and exhibit.fault in ("empty", "corrupt", "too-large")


def may_show_pictures(head: bytes) -> bool:
    return bool(pictures.sniff(head) or _opaque_format(head))


def _opaque_format(head: bytes) -> str:
    return next((name for name, (mark, place) in _OPAQUE.items() if head.startswith(mark, place)), "")


def _picture(exhibit: Exhibit, stream: BinaryIO) -> Exhibit:
    if exhibit.kind == "video":
        return exhibit
    if exhibit.size > MOST_PICTURE_BYTES:
        return replace(exhibit, fault="too-large")
    stream.seek(0)
    width, height = pictures.measure(stream.read()) or (0, 0)
    return replace(exhibit, width=width, height=height, fault="" if width else "bad-picture")


def _text_file(exhibit: Exhibit, stream: BinaryIO, start: bytes) -> tuple[Exhibit, list[Case] | None]:
    text = reports.document(start)
    form = reports.format_of(text)
    too_large = exhibit.size > reports.MOST_REPORT_BYTES
    if exhibit.size > MB and (form or foreign.stops_before_root(text) or jsonfile.extent(text) != "text"):
        if too_large and (form or not foreign.json_format(text)):
            return replace(exhibit, kind="report", fault="too-large", format=form.name if form else ""), None
        if not too_large:
            stream.seek(0)
            text = reports.document(stream.read())
            form = form or reports.format_of(text)
    if form is None:
        return _other_file(exhibit, stream, start, text), None
    if (cases := form.read(text)) is None:
        return replace(exhibit, fault="corrupt", format=form.name), None
    return replace(exhibit, kind="report", format=form.name), cases


def _other_file(exhibit: Exhibit, stream: BinaryIO, start: bytes, text: str) -> Exhibit:
    """A file that is no report of ours: a log, another tool's document, or the remains of something."""
    name, size = exhibit.path.lower(), exhibit.size
    if size <= MB and not start.decode(encoding_of(start), errors="replace").strip():
        return replace(exhibit, kind="file") if name.endswith(_MAY_BE_EMPTY) else replace(exhibit, fault="empty")
    if name.endswith(_PICTURE_SUFFIXES) or (
        text and not text.strip("\0\ufffd \t\r\n") and not name.endswith(_MAY_BE_EMPTY)
    ):
        return replace(exhibit, kind="file", fault="corrupt")
    tail = _read(stream, start, max(size - _OVERLAP, 0), size)
    xml, named = foreign.xml_format(text), foreign.json_format(text)
    if xml == "HTML" or name.endswith((".html", ".htm")):
        return replace(exhibit, format="HTML")
    if xml and foreign.closes_root(text, tail):
        return replace(exhibit, format=xml)
    extent = jsonfile.extent(text) if size <= reports.MOST_REPORT_BYTES else "text"
    if extent == "cut" or text.startswith("<?xml") or foreign.stops_before_root(text):
        return replace(exhibit, fault="corrupt", format=named)
    if named:
        return replace(exhibit, format=named)
    if extent != "whole" and name.endswith(_REPORT_SUFFIXES):
        return replace(exhibit, fault="corrupt")
    if summary := _last_summary(stream, start, size) or summaries.crash(tail):
        return replace(exhibit, summary=summary)
    if "\0" in start[:512].decode(encoding_of(start), errors="replace"):
        return replace(exhibit, kind="file")
    return replace(exhibit, format="JSON" if extent == "whole" else "")


def _read(stream: BinaryIO, start: bytes, begin: int, end: int) -> str:
    """A part of the file, less its first line if that began earlier."""
    codec = encoding_of(start)
    if not begin:
        stream.seek(0)
        return stream.read(end).decode(codec, errors="replace")
    # The mark gives the byte order, and the part must start on a whole code unit.
    mark = start[: {"utf-16": 2, "utf-32": 4}.get(codec, 0)]
    begin = stream.seek(begin - begin % 4)
    return (mark + stream.read(end - begin)).decode(codec, errors="replace").partition("\n")[2]


def _blocks(stream: BinaryIO, start: bytes, size: int) -> Iterator[str]:
    """The text in overlapping parts, from its end, so that no amount of later output hides a failure."""
    for end in range(size, 0, -MB):
        text = _read(stream, start, max(end - MB - _OVERLAP, 0), end)
        yield text if end == size else text.rpartition("\n")[0]


def _last_summary(stream: BinaryIO, start: bytes, size: int) -> Summary | None:
    last = next(filter(None, map(summaries.last_summary, _blocks(stream, start, size))), None)
    if last is None or last.failed:
        return last
    return summaries.failed_runner(_read(stream, start, max(size - summaries.LOG_END_BYTES, 0), size)) or last
