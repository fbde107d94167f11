"""What file times tell of a result that somebody supplied: whether code was saved after it."""

import os
from collections.abc import Collection, Iterable
from pathlib import Path

from msgspec.structs import replace

from proofbook.checking.code import Code
from proofbook.git.history import head_at
from proofbook.model.change import CodeState

_MOST_NAMED = 20
_OLDER = "older"  # as the version of a file: not the one that is there now


def state_when_saved(code: Code, path: Path) -> CodeState | None:
    """A checkout or a stash gives unchanged files a new time, so only those count that have differed since."""
    repo, now, moment = code.tree.repo, code.now, path.stat().st_mtime
    if now is None:
        return None
    differing = code.changed_since(CodeState(head_at(repo, moment)))
    newer = saved_after(repo.top, differing, moment, may_be_gone=differing)
    # What came by git has the time of its checkout.
    return before_saving(now, newer) if newer and not repo.run("ls-files", "--", str(path), check=False) else now


def saved_after(top: Path, names: Iterable[str], moment: float, *, may_be_gone: Collection[str]) -> list[str]:
    gone = set(may_be_gone)
    return [name for name in names if _changed_at(top / name, may_be_gone=name in gone) > moment]


def before_saving(now: CodeState, names: list[str]) -> CodeState:
    """A state that differs from `now` in these files."""
    return replace(now, digest=_OLDER, edits={**now.edits, **dict.fromkeys(names[:_MOST_NAMED], _OLDER)})


def _changed_at(path: Path, *, may_be_gone: bool) -> float:
    """A file that was deleted or renamed leaves its time on the folder."""
    if os.path.isfile(path):
        return path.lstat().st_mtime
    is_gone = may_be_gone and not os.path.lexists(path)
    return next(folder for folder in path.parents if folder.is_dir()).stat().st_mtime if is_gone else 0
