"""Masks what a command saved in the run by itself. Later commands do not know the secrets of its environment."""

import glob
import hmac
import os
from contextlib import suppress
from pathlib import Path

from proofbook import files
from proofbook.evidence.examine import examine
from proofbook.privacy.inspection import holds_secret, write_copy
from proofbook.privacy.masking import Masker
from proofbook.project.layout import Layout
from proofbook.steps.execution import local_key
from proofbook.steps.intake import Watch, plain_name
from proofbook.store.unseen import is_picture_name


class SavedFiles:
    """Those that are written from now on in one folder of a run."""

    def __init__(self, layout: Layout, folder: Path, masker: Masker) -> None:
        self._layout, self._folder, self._masker = layout, folder.absolute(), masker
        self._watch = Watch(glob.escape(str(folder)))

    def mask(self) -> list[Path]:
        """Their names and their contents. Gives the files as they are named afterwards."""
        masked = []
        for path in self._watch.look()[0]:
            with suppress(FileNotFoundError):
                masked.append(renamed := mask_name(self._layout, self._folder, path, self._masker))
                self._rewrite(renamed)
        return masked

    def _rewrite(self, path: Path) -> None:
        is_secret = not path.is_symlink() and holds_secret(path, self._masker)
        if is_secret and (kind := examine(path, path.name).exhibit.kind) in ("log", "report"):
            with files.replacing(path) as copy:
                write_copy(path, kind, self._masker, copy)


def mask_name(layout: Layout, folder: Path, path: Path, masker: Masker) -> Path:
    """Renames a file whose path within the folder holds a secret."""
    name = path.relative_to(folder).as_posix()
    # As a whole, since a secret with a slash in it makes folders.
    masked, secrets = masker.scan(name)
    if not secrets:
        return path
    # A mark may swallow the suffix, by which a picture is known.
    suffix = path.suffix if masked.endswith(path.suffix) or is_picture_name(name) else ""
    *folders, stem = map(plain_name, masked.removesuffix(suffix).split("/"))
    # Names that differ only in their secrets stay apart, and the same name gives the same file again.
    apart = hmac.new(local_key(layout), os.fsencode(name), "sha256").hexdigest()[:6]
    target = folder.joinpath(*folders, f"{stem.rstrip('-')}-{apart}{suffix}")
    os.renames(path, target)
    return target
