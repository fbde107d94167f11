"""The folder that a site is written to. It may hold other people's files, which are never replaced or removed."""

import contextlib
import hashlib
import os
from collections.abc import Mapping, Sequence
from pathlib import Path

import msgspec
from msgspec import Struct

from proofbook import files
from proofbook.errors import ProofbookError

MANIFEST = ".proofbook-manifest.json"
PICTURES = "pictures"
_JOURNAL = ".proofbook-journal"  # what was about to be written since the manifest, in case a build is cut short


class SiteFile(Struct, frozen=True, array_like=True):
    digest: str
    size: int
    mtime_ns: int


class _Manifest(Struct):
    files: dict[str, str]  # path -> digest
    version: int = 1


class SiteFolder:
    def __init__(self, path: Path, remembered: Sequence[Mapping[str, SiteFile]], *, shared: bool) -> None:
        """`shared` is false for our own default folder, whose pages may be replaced even without a manifest.

        `remembered` is what the cache says was written, which stands in for a manifest that is lost.
        """
        self.path, self._shared, self._prefix = path, shared, f"{path}{os.sep}"
        self._remembered = remembered
        self._inside: set[str] = set()
        self._ours = self._read_manifest() if shared else {}
        self._was_cut_short = (path / _JOURNAL).exists()

    def prepare(self) -> None:
        if not self._shared:
            files.self_ignoring(self.path)

    def holds(self, outputs: Mapping[str, SiteFile]) -> bool:
        """Whether these files are still as they were written."""
        try:
            for name, output in outputs.items():
                found = os.lstat(self._prefix + name)
                if (found.st_size, found.st_mtime_ns) != (output.size, output.mtime_ns):
                    return False
        except OSError:
            return False
        return True

    def put(self, contents: Mapping[str, bytes]) -> tuple[dict[str, SiteFile], list[str]]:
        """Write the files that differ. Gives all of them as they now are, and the names of those written."""
        digests = {name: digest_of(content) for name, content in contents.items()}
        on_disk = {name: self._digest_on_disk(name) for name in contents}
        differing = [name for name in contents if on_disk[name] != digests[name]]
        for name in differing:
            foreign = (
                self._shared and os.path.lexists(self._prefix + name) and not self._is_as_written(name, on_disk[name])
            )
            if foreign or not self._is_inside(name):
                cure = "Move it away, or give --out another folder."
                raise ProofbookError(
                    "OUTPUT_OCCUPIED",
                    "a file that proofbook did not write, or that was edited since",
                    cure,
                    path=self.path / name,
                )
        if differing:
            files.append_line(self.path / _JOURNAL, msgspec.json.encode({n: digests[n] for n in differing}).decode())
        for name in differing:
            files.write(self.path / name, contents[name])
        stats = {name: os.lstat(self._prefix + name) for name in contents}
        return {name: SiteFile(digests[name], s.st_size, s.st_mtime_ns) for name, s in stats.items()}, differing

    def settle(self, outputs: Mapping[str, SiteFile]) -> None:
        """Remove the files of ours that are no longer wanted, and list the rest."""
        if self._was_cut_short:
            for leftover in self.path.rglob(f".*{files.TEMPORARY_SUFFIX}"):
                leftover.unlink()
        ours, wanted = self._read_manifest(), {name: output.digest for name, output in outputs.items()}
        for name in ours.keys() - wanted.keys():
            if self._is_inside(name):
                if self._digest_on_disk(name) in ours[name]:
                    os.unlink(self._prefix + name)
                with contextlib.suppress(OSError):
                    os.rmdir(os.path.dirname(self._prefix + name))
        listing = msgspec.json.encode(_Manifest(wanted), order="sorted")
        files.sweep(self.path / MANIFEST)
        files.write_if_changed(self.path / MANIFEST, listing + b"\n")
        (self.path / _JOURNAL).unlink(missing_ok=True)

    def _read_manifest(self) -> dict[str, set[str]]:
        """Each file that we wrote, with the digests that it may have."""
        try:
            listed = msgspec.json.decode((self.path / MANIFEST).read_bytes(), type=_Manifest).files
        except (FileNotFoundError, msgspec.MsgspecError, UnicodeDecodeError, RecursionError):
            # A picture is named by its digest, so even without the cache none stays published by mistake.
            listed = {f"{PICTURES}/{path.name}": path.stem for path in (self.path / PICTURES).glob("*")}
            listed |= {name: output.digest for outputs in self._remembered for name, output in outputs.items()}
        ours = {name: {digest} for name, digest in listed.items()}
        journal = self.path / _JOURNAL
        for line in journal.read_bytes().splitlines() if journal.exists() else ():
            with contextlib.suppress(msgspec.MsgspecError, UnicodeDecodeError):
                for name, digest in msgspec.json.decode(line, type=dict[str, str]).items():
                    ours.setdefault(name, set()).add(digest)
        return ours

    def _is_as_written(self, name: str, on_disk: str) -> bool:
        known = self._ours.get(name, set())
        if not (known and on_disk) or on_disk in known:
            return on_disk in known
        # git may have changed the line ends of a site that was committed.
        return digest_of(Path(self._prefix + name).read_bytes().replace(b"\r\n", b"\n")) in known

    def _is_inside(self, name: str) -> bool:
        if (parent := os.path.dirname(self._prefix + name)) in self._inside:
            return "\0" not in name
        if is_inside := "\0" not in name and f"{os.path.realpath(parent)}{os.sep}".startswith(self._prefix):
            self._inside.add(parent)
        return is_inside

    def _digest_on_disk(self, name: str) -> str:
        path = self._prefix + name
        return digest_of(Path(path).read_bytes()) if os.path.isfile(path) and not os.path.islink(path) else ""


def digest_of(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()[:16]
