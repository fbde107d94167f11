"""Where the withheld pictures of a linked work tree are copied to, so that they outlast it."""

from pathlib import Path

from proofbook.git.ignores import common_dir
from proofbook.git.repo import Repo


def kept_picture(repo: Repo, path: Path) -> Path | None:
    """`path` has its links resolved. None if it lies outside the repository."""
    is_inside = repo.exists and path.is_relative_to(repo.top)
    return common_dir(repo) / "proofbook/pictures" / path.relative_to(repo.top) if is_inside else None
