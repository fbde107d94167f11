"""Which code was tested, when a file or a report is supplied and no command shows it."""

import os
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from proofbook import files
from proofbook.checking import paths
from proofbook.checking.code import Code
from proofbook.checking.collect import Evidence
from proofbook.checking.dating import gist_of
from proofbook.checking.file_times import before_saving, saved_after
from proofbook.git.history import find_commits
from proofbook.git.repo import Repo
from proofbook.model.change import CodeState
from proofbook.model.evidence import Exhibit, Recording
from proofbook.steps.snapshot import Snapshot
from proofbook.store.card import CardStore
from proofbook.store.sightings import Sighting, read_sightings, write_sightings

_Seen = list[tuple[frozenset[str], CodeState]]  # the reports' gists, and their code; newest first
_MOST_SEEN = 20
_MOST_GONE = 50  # sightings of files that have gone or changed, and may be put back


def tie_supplied(evidence: Evidence) -> None:
    """Note the code that a card's supplied files are seen with, so that an edit before the attest outdates them."""
    _note(evidence.store, evidence.sightings())


def tie_to_recording(evidence: Evidence, code: Code, recording: Recording) -> None:
    """New files are of the code that the command tested. So are those that it wrote, though with the same bytes."""

    def tied(seen: Sighting) -> Sighting:
        is_new = seen.exhibit.code == code.now or recording.started.timestamp() <= seen.saved / 1e9 <= time.time()
        return replace(seen, exhibit=replace(seen.exhibit, code=recording.code)) if is_new else seen

    _note(evidence.store, [seen if recording.supplied else tied(seen) for seen in evidence.sightings()])


def _note(store: CardStore, found: Sequence[Sighting]) -> None:
    before = read_sightings(store.layout, store.card.id) if found else []
    now = {(each.run, each.exhibit.path, each.exhibit.sha256): each for each in found}
    gone = [each for each in before if (each.run, each.exhibit.path, each.exhibit.sha256) not in now]
    if (every := [*now.values(), *gone[:_MOST_GONE]]) != before:
        write_sightings(store.layout, store.card.id, every)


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
            now = before_saving(now, newer)
        files.write(path, msgspec.json.encode([(gists, now), *seen][:_MOST_SEEN]))
    return now


def _saved_after(project: Snapshot, code: Code, moment: float) -> list[str]:
    repo, worktree = project.repo, project.tree.worktree
    edited = (name for name in code.edits if name not in worktree.untracked or paths.is_new_code(name))
    # CI checks the code out after an earlier job has tested it.
    is_checked_out_late = os.environ.get("CI") and all(
        c.time <= moment for c in find_commits(repo, [repo.head]).values()
    )
    committed = () if is_checked_out_late else filter(code.counts, worktree.committed(repo.head) or ())
    recent = [] if is_checked_out_late else list(filter(code.counts, _deleted_since(repo, moment)))
    names = (name for name in sorted({*edited, *committed, *recent}) if project.masker.mask(name) == name)
    return saved_after(repo.top, names, moment, may_be_gone=[*code.edits, *recent])


def _deleted_since(repo: Repo, moment: float) -> list[str]:
    """The files that commits have deleted or renamed."""
    commits = repo.run("rev-list", f"--max-age={int(moment)}", repo.head, "--") if repo.head else b""
    question = repo.about_code("diff-tree", "--stdin", "-r", "-z", "--no-commit-id", "--name-only", "--diff-filter=D")
    names = repo.run(*question, stdin=commits, check=False) if commits else b""
    return [os.fsdecode(name) for name in names.split(b"\0") if name]
