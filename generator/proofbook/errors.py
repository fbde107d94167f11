"""The one error that users see."""

from collections.abc import Callable
from functools import partial
from pathlib import Path


class ProofbookError(Exception):
    """Bad input, usage or environment. Shown as one line: the place, the problem and the cure."""

    def __init__(self, code: str, problem: str, cure: str, *, path: Path | None = None, line: int | None = None):
        place = f"{shown_path(path)}{f':{line}' if line else ''}: " if path else ""
        super().__init__(" ".join(f"{place}{problem.rstrip('.')}. {cure}".encode(errors="replace").decode().split()))
        self.code = code
        self._parts = partial(ProofbookError, code, problem, cure, path=path, line=line)

    def __reduce__(self) -> tuple[Callable[[], "ProofbookError"], tuple[()]]:
        """So that it can cross from a worker process."""
        return self._parts, ()


def shown_path(path: Path) -> str:
    """A path as the user would type it from the working folder."""
    here = Path.cwd()
    return str(path.relative_to(here) if path.is_relative_to(here) else path)
