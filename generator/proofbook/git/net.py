"""From the edits that a card made one after another to its net change."""

import hashlib
from collections.abc import Iterable, Mapping, Sequence

from msgspec.structs import replace

from proofbook.git.diff import Differ, Stretch
from proofbook.git.patches import MOST_PATCH_BYTES, Edit, Wanted, sum_of
from proofbook.model.change import Commit, DiffStep, FileChange, FileStatus

_MOST_PATHS_NAMED = 200  # on git's command line


def stretches_of(card: str, commits: Sequence[Commit], wanted: Wanted, *, is_shallow: bool) -> list[Stretch]:
    """One for each unbroken line of the card's commits."""
    # A merge repeats the card's commits, and one *into* its branch brings other people's work.
    plain = [commit for commit in commits if len(commit.parents) < 2]
    merges = [commit for commit in commits if card not in commit.subject.upper().partition(" INTO ")[2]]
    bases: dict[str, str] = {}
    for commit in plain or merges:
        if commit.parents:
            bases[commit.hash] = bases.pop(commit.parents[0], commit.parents[0])
        elif not is_shallow:  # the edge of a shallow clone only looks like a first commit
            bases[commit.hash] = ""
    return [Stretch(base, tip, wanted) for tip, base in bases.items()]


def net_edits(differ: Differ, stretches: Mapping[str, Sequence[Stretch]], *, patches: bool) -> dict[str, list[Edit]]:
    """By card. Edits of a file become one where each starts from what the one before left."""
    read = iter(differ.edits([stretch for own in stretches.values() for stretch in own], patches=patches))
    series = {card: _series([edit for _ in own for edit in next(read)]) for card, own in stretches.items()}
    again: dict[tuple[str, str, str], set[str]] = {}
    for card, own in series.items() if patches and not differ.is_partial else ():
        for edits in (edits for edits in own if len(edits) > 1):
            names = again.setdefault((card, edits[0].base, edits[-1].tip), set())
            names.update((_first_name(edits), edits[-1].change.path))
    paths = sorted({path for names in again.values() for path in names})
    asked = [Stretch(base, tip, names.__contains__) for (_, base, tip), names in again.items()]
    answers = differ.edits(asked, paths if len(paths) <= _MOST_PATHS_NAMED else (), patches=True)
    whole = dict(zip(again, answers, strict=True))

    def net(card: str, edits: Sequence[Edit]) -> list[Edit]:
        if len(edits) == 1 or (found := whole.get((card, edits[0].base, edits[-1].tip))) is None:
            return [_ends_of(edits)]
        return [edit for edit in found if edit.change.path in (_first_name(edits), edits[-1].change.path)]

    return {card: [edit for edits in own for edit in net(card, edits)] for card, own in series.items()}


def _series(edits: Iterable[Edit]) -> list[list[Edit]]:
    """Each unbroken series of edits of one file, less those that come to nothing."""
    found: list[list[Edit]] = []
    latest: dict[str, list[Edit]] = {}
    for edit in edits:
        change = edit.change
        series = latest.pop(change.old_path or change.path, None) or latest.get(change.path)
        if series and series[-1].change.path == (change.old_path or change.path) and _follows(edit, series[-1]):
            series.append(edit)
        elif not (series and _repeats(edit, series)):
            found.append(series := [edit])
        latest[change.path] = series
    return [
        s for s in found if len(s) == 1 or (_first_name(s), s[0].before) != (s[-1].change.path, s[-1].change.version)
    ]


def _follows(later: Edit, earlier: Edit) -> bool:
    return later.before == earlier.change.version


def _repeats(edit: Edit, series: Sequence[Edit]) -> bool:
    """As a squash merge repeats the branch that it came from."""
    has_same_ends = (edit.before, edit.change.version) == (series[0].before, series[-1].change.version)
    return has_same_ends or (bool(edit.change.patch) and edit.digest == series[-1].digest)


def _first_name(edits: Sequence[Edit]) -> str:
    return edits[0].change.old_path or edits[0].change.path


def _ends_of(edits: Sequence[Edit]) -> Edit:
    """The last edit, with the status that all of them together give the file."""
    first, last = edits[0], edits[-1].change
    if len(edits) == 1:
        return first
    old_path = _first_name(edits) if first.before and last.version and _first_name(edits) != last.path else ""
    status: FileStatus = "added" if not first.before else "renamed" if old_path else "modified"
    change = replace(last, status=status if last.version else "deleted", old_path=old_path)
    return replace(edits[-1], change=change, before=first.before)


def by_file(edits: Iterable[Edit]) -> list[list[Edit]]:
    """Sorted by each file's last name. One that was added and then removed is left out."""
    files: dict[str, list[Edit]] = {}
    for edit in edits:
        earlier = files.pop(edit.change.old_path, None) or []
        files[edit.change.path] = [*files.get(edit.change.path, ()), *earlier, edit]
    return [own for _, own in sorted(files.items()) if len(own) == 1 or own[0].before or own[-1].change.version]


def as_file(edits: Sequence[Edit], commits: Sequence[Commit]) -> FileChange:
    """One file's edits, with the hunks of each after those of the one before."""
    change = _ends_of(edits).change
    if len(edits) == 1:
        return change
    subjects, patch, cut, steps = {commit.hash: commit.subject for commit in commits}, "", False, []
    for edit in edits:
        fits = len(patch) < MOST_PATCH_BYTES
        cut = cut or edit.change.cut or not fits
        if fits and edit.change.patch:
            patch += edit.change.patch
            steps.append(DiffStep(edit.tip, subjects.get(edit.tip, ""), f"\n{edit.change.patch}".count("\n@@")))
    counted = [edit.change for edit in edits if edit.change.added is not None]
    return replace(
        change,
        added=sum(each.added or 0 for each in counted) if counted else None,
        removed=sum(each.removed or 0 for each in counted) if counted else None,
        patch=patch,
        cut=cut,
        steps=tuple(steps),
        balance=sum_of(edit.change.balance for edit in edits),
    )


def digest_of_edits(files: Iterable[Sequence[Edit]]) -> str:
    return hashlib.sha256(" ".join(edit.digest for edits in files for edit in edits).encode()).hexdigest()[:32]
