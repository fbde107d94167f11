"""Files of JSON lines that another program appends to: read in blocks, searched, and followed."""

import os
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any, BinaryIO, Generic, TypeVar

import msgspec

from proofbook.files import MB

BLOCK = 64 * 1024
LONGEST_LINE = 8 * MB  # a longer one is skipped
_SIGNATURE = 256  # bytes before the read position that show a followed file to be the same one

T = TypeVar("T", bound=msgspec.Struct)


def blocks(path: Path, last: int | None = None) -> Iterator[bytes]:
    """A file, or its `last` bytes, in pieces that end where a line does. An absent file is empty."""
    try:
        stream = path.open("rb")
    except (FileNotFoundError, NotADirectoryError):
        return
    with stream:
        if last is not None and (start := os.fstat(stream.fileno()).st_size - last) > 0:
            stream.seek(start)
            stream.readline(LONGEST_LINE)
        yield from _blocks(stream)


def _blocks(stream: BinaryIO) -> Iterator[bytes]:
    while block := stream.read(BLOCK):
        rest = stream.readline(LONGEST_LINE)
        if len(rest) == LONGEST_LINE:
            while rest and not rest.endswith(b"\n"):
                rest = stream.readline(LONGEST_LINE)
            block, rest = block[: block.rfind(b"\n") + 1], b""
        yield block + rest


class Reader(Generic[T]):
    """Decodes lines as one kind of record. A field of the wrong type is dropped; a line that is no record, skipped."""

    def __init__(self, kind: type[T]) -> None:
        self._kind = kind

    @cached_property
    def _decoder(self) -> msgspec.json.Decoder[T]:
        return msgspec.json.Decoder(self._kind, strict=False)

    def pairs(self, block: bytes) -> list[tuple[T, bytes]]:
        """Each record of a block, with its line."""
        lines = block.splitlines()
        try:
            return list(zip(map(self._decoder.decode, lines), lines, strict=True))
        except (ValueError, RecursionError):
            return [(record, line) for line in lines if (record := self.one(line)) is not None]

    def block(self, block: bytes) -> list[T]:
        try:
            return self._decoder.decode_lines(block)
        except (ValueError, RecursionError):
            return [record for record, _ in self.pairs(block)]

    def one(self, line: bytes) -> T | None:
        try:
            return self._decoder.decode(line)
        except (ValueError, RecursionError):
            return self._salvage(line)

    @cached_property
    def _field_types(self) -> dict[str, Any]:
        return {field.encode_name: field.type for field in msgspec.structs.fields(self._kind)}

    def _salvage(self, line: bytes) -> T | None:
        import json

        try:
            # JavaScript writes half an emoji where it cut a text, and msgspec refuses the line for it.
            mended = json.dumps(json.loads(line.decode("utf-8-sig", errors="replace")), ensure_ascii=False)
            fields = msgspec.convert(json.loads(mended.encode(errors="replace")), dict[str, Any])
            types = self._field_types
            sound = {name: value for name, value in fields.items() if name in types and _fits(value, types[name])}
            return msgspec.convert(sound, self._kind, strict=False)
        except (ValueError, RecursionError):
            return None


def _fits(value: object, kind: Any) -> bool:
    try:
        msgspec.convert(value, kind, strict=False)
    except msgspec.ValidationError:
        return False
    return True


class Tail:
    """Follows a file by name, through truncation and rotation."""

    def __init__(self, path: Path) -> None:
        self._path = path
        self._stream: BinaryIO | None = None
        self._position = 0  # the end of what was read
        self._unfinished = 0  # bytes of a last line that had no end yet
        self._signature = b""

    def read(self) -> Iterator[bytes]:
        """What was written since the last call. An unfinished last line comes again once it has grown."""
        if self._stream:
            # Asked first, so that a rotated file is drained after its last write.
            replaced = self._replaced(self._stream)
            yield from self._drain(self._stream)
            if not replaced:
                return
            self.close()
        try:
            self._stream = self._path.open("rb")
        except FileNotFoundError:
            return
        yield from self._drain(self._stream)

    def close(self) -> None:
        if self._stream:
            self._stream.close()
        self._stream, self._position, self._unfinished, self._signature = None, 0, 0, b""

    def _replaced(self, stream: BinaryIO) -> bool:
        try:
            return not os.path.samestat(self._path.stat(), os.fstat(stream.fileno()))
        except FileNotFoundError:
            return False

    def _drain(self, stream: BinaryIO) -> Iterator[bytes]:
        # A file that was emptied may already have grown past its old size.
        if self._last_bytes(stream) != self._signature:
            self._position = self._unfinished = 0
        if stream.seek(0, os.SEEK_END) > self._position:
            stream.seek(self._position - self._unfinished)
            for block in _blocks(stream):
                self._position, self._unfinished = stream.tell(), len(block) - block.rfind(b"\n") - 1
                yield block
                if self._unfinished:
                    break
        self._signature = self._last_bytes(stream)

    def _last_bytes(self, stream: BinaryIO) -> bytes:
        stream.seek(0, os.SEEK_END)  # drops the buffer, which may hold what a truncation removed
        start = stream.seek(max(self._position - _SIGNATURE, 0))
        return stream.read(self._position - start)
