"""Finds a theme's files: the project's own first, then the built-in ones."""

from collections.abc import Iterator
from pathlib import Path

import proofbook_themes

from proofbook import files
from proofbook.errors import ProofbookError

BUILT_IN = Path(proofbook_themes.__file__).parent / "default"
LARGEST_FILE = 4 * files.MB
_PATTERNS = ("templates/**/*.html", "styles/**/*.css", "scripts/**/*.js", "strings/*/*.json")


class Folders:
    def __init__(self, override: Path | None) -> None:
        self.override = override
        self._roots = (override, BUILT_IN) if override else (BUILT_IN,)

    def find(self, name: str) -> list[Path]:
        """Every file of that name, the one that wins first."""
        return [_within(root, root / name) for root in self._roots if (root / name).is_file()]

    def contents(self) -> Iterator[tuple[str, bytes]]:
        for root in self._roots:
            for path in sorted(path for pattern in _PATTERNS for path in root.glob(pattern) if path.is_file()):
                yield path.relative_to(root).as_posix(), files.read_bytes(_within(root, path), LARGEST_FILE)


def read(path: Path) -> str:
    return files.read_text(path, LARGEST_FILE)


def theme_error(problem: str, path: Path | None, line: int | None = None) -> ProofbookError:
    cure = "Mend the theme's file, or remove it to use the built-in one."
    return ProofbookError("THEME_INVALID", problem, cure, path=path, line=line)


def _within(root: Path, path: Path) -> Path:
    # A theme comes with the repository, so it must not pull the reader's own files into a page.
    if root != BUILT_IN and not path.resolve().is_relative_to(root.resolve()):
        raise theme_error("leads outside the theme's folder", path)
    return path
