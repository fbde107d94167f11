"""Reading text within limits, and writing files whole or not at all."""

import os
import stat
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import BinaryIO

from proofbook.errors import ProofbookError

MB = 1024 * 1024
TEMPORARY_SUFFIX = ".proofbook-tmp"

_LONGEST_STEM = 50  # characters, so that a temporary name fits in 255 bytes


class RealPaths:
    """As `os.path.realpath`, but each folder is resolved once."""

    def __init__(self) -> None:
        self._folders: dict[str, str] = {}

    def of(self, path: str | Path) -> str:
        folder, name = os.path.split(path)
        if name in ("", ".", "..") or os.path.islink(path) or os.name == "nt":  # Windows has junctions too
            return os.path.realpath(path)
        return os.path.join(self.of_folder(folder), name)

    def of_folder(self, folder: str) -> str:
        if folder not in self._folders:
            self._folders[folder] = self.of(folder)
        return self._folders[folder]


def read_bytes(path: Path, limit: int) -> bytes:
    found = path.stat()
    # Reading a named pipe would never end.
    if not stat.S_ISREG(found.st_mode):
        raise ProofbookError("NOT_A_FILE", "not a regular file", "Put a file in its place, or remove it.", path=path)
    if found.st_size > limit:
        raise ProofbookError("FILE_TOO_LARGE", f"larger than {limit // MB} MB", "Split or shorten it.", path=path)
    with open(path, "rb", buffering=0) as stream:
        return stream.readall()


def read_text(path: Path, limit: int) -> str:
    """A file that a person wrote, with its BOM dropped and its line ends made LF."""
    return as_text(read_bytes(path, limit), path)


def as_text(data: bytes, path: Path) -> str:
    try:
        text = data.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        raise ProofbookError("NOT_UTF8", "not UTF-8 text", "Save it as UTF-8.", path=path, line=line) from None
    return text.replace("\r\n", "\n").replace("\r", "\n")


@contextmanager
def replacing(path: Path) -> Iterator[BinaryIO]:
    """A stream whose content takes the place of `path` by one rename, if the block ends well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    temporary = path.with_name(f"{_temporary_prefix(path)}{os.urandom(6).hex()}{TEMPORARY_SUFFIX}")
    try:
        with _named(path), temporary.open("xb") as stream:
            yield stream
        os.replace(temporary, path)
    except BaseException as error:
        temporary.unlink(missing_ok=True)
        if isinstance(error, OSError) and error.filename == str(temporary):
            error.filename = str(path)
        raise


def write(path: Path, data: bytes | str) -> None:
    with replacing(path) as stream:
        stream.write(data.encode(errors="replace") if isinstance(data, str) else data)


def write_in_place(path: Path, data: bytes) -> None:
    """For a small new file that must not have a temporary name first."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _named(path):
        try:
            path.write_bytes(data)
        except OSError:
            with suppress(OSError):
                path.unlink()
            raise


def write_if_changed(path: Path, data: bytes | str) -> bool:
    content = data.encode(errors="replace") if isinstance(data, str) else data
    if path.is_file() and path.stat().st_size == len(content) and path.read_bytes() == content:
        return False
    write(path, content)
    return True


def append_line(path: Path, line: str) -> None:
    """Append by a single write, so that the lines of several processes never interleave."""
    path.parent.mkdir(parents=True, exist_ok=True)
    with _named(path), path.open("a+b") as stream:
        # A line that a full disk cut short must not swallow this one.
        stream.seek(max(stream.seek(0, os.SEEK_END) - 1, 0))
        lead = b"" if stream.read(1) in (b"", b"\n") else b"\n"
        stream.write(lead + line.encode(errors="replace") + b"\n")


def fingerprint(path: Path) -> tuple[str, int]:
    """A file's SHA-256 and size."""
    import hashlib

    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest(), stream.tell()


def self_ignoring(folder: Path) -> Path:
    """Make a folder that git passes over."""
    rules = folder / ".gitignore"
    if not rules.is_file() or b"*" not in rules.read_bytes().splitlines():
        append_line(rules, "*")
    return folder


@contextmanager
def locked(cache: Path, name: str, guarded: Path | None = None, *, reading: bool = False) -> Iterator[None]:
    """Hold a named lock, which is not re-entrant. The system drops it when its process dies.

    `guarded` is a file that only the holder writes, so that any half-written copy of it is a dead holder's.
    One who is only `reading` goes on without the lock where the project is read-only.
    """
    import fasteners

    with ExitStack() as held:
        try:
            held.enter_context(fasteners.InterProcessLock(self_ignoring(cache) / "locks" / name))
        except OSError:
            if not reading:
                raise
        if guarded and not reading:
            sweep(guarded)
        yield


def sweep(path: Path) -> None:
    """Remove what killed writers of this file left beside it. Nobody may be writing it now."""
    for leftover in path.parent.glob(f".*{TEMPORARY_SUFFIX}"):
        if leftover.name.startswith(_temporary_prefix(path)):
            leftover.unlink()


def _temporary_prefix(path: Path) -> str:
    return f".{path.name[:_LONGEST_STEM]}."


@contextmanager
def _named(path: Path) -> Iterator[None]:
    """The error of a full disk names no file."""
    try:
        yield
    except OSError as error:
        error.filename = error.filename or str(path)
        raise
