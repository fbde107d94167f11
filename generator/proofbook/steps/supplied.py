"""Which code was tested, when `verify` is given reports and no command."""

import os
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from proofbook import files
from proofbook.checking import paths
from proofbook.checking.code import Code
from proofbook.checking.dating import gist_of
from proofbook.git.history import find_commits
from proofbook.model.change import CodeState
from proofbook.model.evidence import Exhibit
from proofbook.steps.snapshot import Snapshot

_Seen = list[tuple[frozenset[str], CodeState]]  # the reports' gists, and their code; newest first
_MOST_SEEN, _MOST_NAMED = 20, 20
_OLDER = "older"  # as the version of a file: not the one that is there now


def supplied_state(project: Snapshot, code: Code, now: CodeState, reports: Sequence[Path]) -> CodeState:
    """As when those results were first supplied. Else today's, less the files that were saved after a report was."""
    if not (reports and project.repo.exists):
        return now
    gists = frozenset(gist_of(path, Exhibit(path.name, "report", size=path.stat().st_size)) for path in reports) - {""}
    with files.locked(project.layout.cache, "supplied", path := project.layout.cache / "supplied.json"):
        seen: _Seen = []
        with suppress(FileNotFoundError, msgspec.MsgspecError):
            seen = msgspec.json.decode(path.read_bytes(), type=_Seen)
        earlier = [(known, state) for known, state in seen if not known.isdisjoint(gists)]
        if found := next((state for known, state in earlier if known >= gists or code.changed_since(state)), None):
            return found
        if newer := _saved_after(project, code, min(report.stat().st_mtime for report in reports)):
            now = replace(now, digest=_OLDER, edits={**now.edits, **dict.fromkeys(newer[:_MOST_NAMED], _OLDER)})
        files.write(path, msgspec.json.encode([(gists, now), *seen][:_MOST_SEEN]))
    return now


def _saved_after(project: Snapshot, code: Code, time: float) -> list[str]:
    repo, worktree = project.repo, project.tree.worktree
    edited = (name for name in code.edits if name not in worktree.untracked or paths.is_new_code(name))
    # CI checks the code out after an earlier job has tested it.
    is_checked_out_late = os.environ.get("CI") and all(c.time <= time for c in find_commits(repo, [repo.head]).values())
    committed = () if is_checked_out_late else filter(code.counts, worktree.committed(repo.head) or ())
    saved = {name: repo.top / name for name in sorted({*edited, *committed}) if project.masker.mask(name) == name}
    return [name for name, path in saved.items() if os.path.isfile(path) and path.lstat().st_mtime > time]
