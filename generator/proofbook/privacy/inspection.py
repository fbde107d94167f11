"""Whether a file holds a picture, a transcript or a secret; and a copy of it without the secrets."""

import codecs
import os
import shutil
from collections.abc import Callable, Iterator
from itertools import chain, pairwise
from pathlib import Path
from typing import BinaryIO

from proofbook import files
from proofbook.evidence import pictures, reports
from proofbook.evidence.examine import MOST_PICTURE_BYTES, may_show_pictures
from proofbook.evidence.reports import HEAD_BYTES
from proofbook.evidence.text import encoding_of
from proofbook.model.evidence import ExhibitKind
from proofbook.privacy.masking import Masker

TRACES = "traces"  # the folder of a run that holds transcripts

_OVERLAP = 4096
_LARGEST_DOCUMENT = 32 * files.MB


def holds_picture(path: Path, *, embedded: bool = True) -> bool:
    """Whether a file is a picture or a transcript, or could hide one. With `embedded`, its text is searched too."""
    if is_transcript(path):
        return True
    with path.open("rb") as stream:
        if may_show_pictures(stream.read(HEAD_BYTES)):
            return True
        held = b""
        for block in as_utf8(stream) if embedded else ():
            if pictures.embeds_picture(held + block):
                return True
            held = block[-_OVERLAP:]
    return False


def is_document(path: Path) -> bool:
    """What people write about a card, as against what its tests leave."""
    named = path.suffix.lower() == ".md" or path.name == "ac-map.json"
    return named and not {"evidence", "screenshots", "notes"} & set(path.parts[-4:])


def is_transcript(path: str | Path) -> bool:
    """A run's copy of a trace, or the page beside it."""
    folder, name = os.path.split(path)
    if name.endswith(".html"):
        return os.path.isfile(f"{folder}/{TRACES}/1.json")
    return os.path.basename(folder) == TRACES and name.endswith(".json")


def is_secret_name(name: str, masker: Masker) -> bool:
    return bool(masker.scan(name.encode(errors="replace").decode())[1])


def holds_secret(path: Path, masker: Masker) -> bool:
    """An e-mail address counts only in a log or a report, where it is somebody else's."""
    if is_secret_name(path.name, masker):
        return True
    with path.open("rb") as stream:
        head, size = stream.read(HEAD_BYTES), os.fstat(stream.fileno()).st_size
        if pictures.sniff(head):
            return masker.holds_secret(pictures.metadata_text(head + stream.read(MOST_PICTURE_BYTES)))
        if is_document(path) and size <= _LARGEST_DOCUMENT:
            return masker.holds_secret(pictures.without_pictures(b"".join(as_utf8(stream)).decode(errors="replace")))
        masking = masker.stream()
        for block in as_utf8(stream):
            # Text that we cannot read, such as UTF-16 with no mark, may hold one all the same.
            masking.feed(block.replace(b"\0", b""))
            if masking.masked:
                break
        masking.finish()
    if masking.masked or not reports.is_report(head) or size > reports.MOST_REPORT_BYTES:
        return bool(masking.masked)
    # A report can keep a secret's name and its value apart.
    return reports.rewrite_report(data := path.read_bytes(), _without_secrets(masker)) != data


def holds_value(path: Path, masker: Masker) -> bool:
    """Whether a text holds one of the masker's known values."""
    with path.open("rb") as stream:
        if pictures.sniff(stream.read(HEAD_BYTES)):
            return False
        blocks = pairwise(chain([b""], as_utf8(stream)))
        return any(masker.holds_value(before[-HEAD_BYTES:] + block) for before, block in blocks)


def _without_secrets(masker: Masker) -> Callable[[str], str]:
    """As `mask`, but a home folder alone changes nothing."""
    return lambda text: scanned[0] if (scanned := masker.scan(text))[1] else text


def write_copy(source: Path, kind: ExhibitKind, masker: Masker | None, target: BinaryIO) -> None:
    """With a masker, a log or a report is masked on the way."""
    if masker and kind == "report":
        target.write(reports.rewrite_report(source.read_bytes(), masker.mask))
        return
    with source.open("rb") as stream:
        if masker and kind == "log":
            masking = masker.stream()
            for block in as_utf8(stream):
                target.write(masking.feed(block))
            target.write(masking.finish())
        else:
            shutil.copyfileobj(stream, target)


def as_utf8(stream: BinaryIO) -> Iterator[bytes]:
    stream.seek(0)
    codec = encoding_of(stream.read(4))
    stream.seek(0)
    blocks = iter(lambda: stream.read(files.MB), b"")
    return blocks if codec.startswith("utf-8") else map(str.encode, codecs.iterdecode(blocks, codec, "replace"))
