"""Finds out what a file is, by its content, and what it shows."""

import hashlib
import os
from pathlib import Path
from typing import BinaryIO

from msgspec.structs import replace

from proofbook.evidence import pictures, reports, summaries
from proofbook.files import MB
from proofbook.model.evidence import Examined, Exhibit
from proofbook.model.tests import Summary, Tally

MOST_PICTURE_BYTES = 100 * MB
_OPAQUE = (b"%PDF-", b"PK\x03\x04")  # real documents, which we can neither read nor mask

_PICTURE_SUFFIXES = (".png", ".jpg", ".jpeg", ".gif", ".webp", ".mp4", ".webm")
_OVERLAP = 64 * 1024


def examine(source: Path, name: str, *, command_output: bool = False) -> Examined:
    """`name` is the file's path in the run. A recorded command's output is a log whatever it holds."""
    with source.open("rb") as stream:
        head = stream.read(reports.HEAD_BYTES)
        stream.seek(0)
        size = os.fstat(stream.fileno()).st_size
        data = stream.read() if size <= MB else None
        digest = hashlib.file_digest(stream, "sha256") if data is None else hashlib.sha256(data)
        exhibit = Exhibit(name, "log", digest.hexdigest(), size)
        if command_output:
            return Examined(replace(exhibit, summary=_last_summary(stream, size)), source=source)
        if medium := pictures.sniff(head):
            exhibit = replace(exhibit, kind=medium)
            if medium == "picture" and size > MOST_PICTURE_BYTES:
                exhibit = replace(exhibit, fault="too-large")
            elif medium == "picture":
                width, height = pictures.measure(data or source.read_bytes()) or (0, 0)
                exhibit = replace(exhibit, width=width, height=height, fault="" if width else "bad-picture")
        elif reports.is_report(head):
            if size > reports.MOST_REPORT_BYTES:
                return Examined(replace(exhibit, kind="report", fault="too-large"), source=source)
            if (cases := reports.read_report(data or source.read_bytes())) is not None:
                return Examined(replace(exhibit, kind="report", tally=Tally.of(cases)), cases, source)
            exhibit = replace(exhibit, fault="corrupt")
        elif head.startswith(_OPAQUE):
            exhibit = replace(exhibit, kind="file")
        elif data is not None and not data.removeprefix(b"\xef\xbb\xbf").strip():
            exhibit = replace(exhibit, fault="empty")
        elif name.lower().endswith(_PICTURE_SUFFIXES):
            exhibit = replace(exhibit, kind="file", fault="corrupt")
        elif summary := _last_summary(stream, size) or summaries.crash(_tail(stream, size)):
            exhibit = replace(exhibit, summary=summary)
        elif b"\0" in head[:512]:
            exhibit = replace(exhibit, kind="file", fault="corrupt")
        elif data is not None and summaries.is_file_list(data.decode(errors="replace")):
            exhibit = replace(exhibit, fault="file-list")
    return Examined(exhibit, source=source)


def may_show_pictures(head: bytes) -> bool:
    return bool(pictures.sniff(head)) or head.startswith(_OPAQUE)


def _tail(stream: BinaryIO, size: int) -> str:
    stream.seek(max(size - _OVERLAP, 0))
    return stream.read().decode(errors="replace")


def _last_summary(stream: BinaryIO, size: int) -> Summary | None:
    """Read backwards, so that no amount of later output hides a failure."""
    for end in range(size, 0, -MB):
        start = max(end - MB - _OVERLAP, 0)
        stream.seek(start)
        text = stream.read(end - start).decode("utf-8-sig", errors="replace")
        if summary := summaries.last_summary(text.partition("\n")[2] if start else text):
            return summary
    return None
