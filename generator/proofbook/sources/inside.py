"""Reads the project's markdown files, and none that a link would bring in from outside it."""

import os
from functools import cached_property
from pathlib import Path

from proofbook import files
from proofbook.errors import ProofbookError
from proofbook.project.layout import Layout

LARGEST_SPEC = 2 * files.MB


class ProjectFiles:
    def __init__(self, layout: Layout) -> None:
        self._layout, self._real = layout, files.RealPaths()

    def holds(self, path: Path) -> bool:
        return self._real.of(path).startswith(self._homes)

    def keep_inside(self, path: Path) -> None:
        if not self.holds(path):
            cure = "Replace the link with what it points to."
            raise ProofbookError("OUTSIDE_PROJECT", "a link leads out of the project", cure, path=path)

    def read(self, path: Path) -> str:
        self.keep_inside(path)
        if not path.is_file() and path.exists():
            raise ProofbookError("SPEC_INVALID", "not a file", "Put a markdown file there.", path=path)
        return files.read_text(path, LARGEST_SPEC)

    @cached_property
    def _homes(self) -> tuple[str, ...]:
        # `.roll` itself may be a link to a repository of its own.
        return tuple(os.path.join(os.path.realpath(home), "") for home in (self._layout.root, self._layout.data))
