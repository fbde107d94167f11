"""Which cards a branch is working on, and which a range of commits delivered."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial
from math import inf

from msgspec import Struct

from proofbook import files
from proofbook.checking import attempts
from proofbook.checking.history import History
from proofbook.checking.merging import SealedWork, read_together
from proofbook.checking.work import CommitFiles, Work
from proofbook.errors import ProofbookError
from proofbook.git.history import held_by
from proofbook.model.cards import Card
from proofbook.model.change import Commit
from proofbook.sources.roll.backlog import Backlog, parse_backlog
from proofbook.steps.snapshot import Snapshot
from proofbook.store import recordings, records, runs
from proofbook.store.card import CardStore

_RESTING = ("cut", "hold")


class InPlay(Struct, frozen=True):
    cards: list[Card]  # in the catalog's order
    loose: tuple[Commit, ...] = ()  # oldest first: they change the project's files, and are none of these cards'


def work_in_play(project: Snapshot, named: Sequence[Card] = ()) -> InPlay:
    work, base = project.work, project.base.found
    keys = {*work.workers, *(key for key in work.in_name if not _only_plans(project, work, key))}
    if base:
        begun = {
            *_with_new_run(project, work),
            *_with_deleted_failure(project, work),
            *_marked_done(project, work, None),
        }
        begun = {key for key in begun - keys if not work.is_withdrawn(key)}
        keys.update(key for key in begun if not work.had_passed(key) or _has_failed_here(project, work, key))
        keys.update(_untested(project, work) if base.is_own else ())
    keys.update(card.id.upper() for card in named)
    found = _in_play(work, keys)
    return InPlay([*found.cards, *(card for card in named if card.id.upper() not in work.cards)], found.loose)


def work_between(project: Snapshot, old: str, new: str) -> InPlay:
    """Each of `old` and `new` is anything that git takes for a commit."""
    work = project.work.between(commit_named(project, old), commit_named(project, new))
    owned = (key for commit in work.commits for key in work.cards_of[commit.hash] if work.changes_code(commit, key))
    return _in_play(work, {*owned, *work.newly_sealed, *_marked_done(project, work, work.new)})


def _in_play(work: Work, keys: Collection[str]) -> InPlay:
    loose = (c for c in work.commits if work.files.has_any(c) and not any(k in keys for k in work.cards_of[c.hash]))
    return InPlay([card for key, card in work.cards.items() if key in keys], tuple(loose))


def commit_named(project: Snapshot, name: str) -> str:
    if project.repo.exists and (commit := project.repo.commit_of(name)):
        return commit
    raise ProofbookError("BASE_NOT_FOUND", f"git knows no commit named {name}", "Mend the name, or fetch it.")


def _only_plans(project: Snapshot, work: Work, key: str) -> bool:
    """A branch may be named after the card that it writes the spec of."""
    if not work.commits or any(map(work.files.has_any, work.commits)) or work.store(key).runs:
        return False
    code = project.tree.code(documents_count=False, by_products=()).now
    return not (code and code.edits)


def _with_new_run(project: Snapshot, work: Work) -> Iterator[str]:
    for key in work.with_unmerged_runs:
        with suppress(OSError):
            store = work.store(key)
            sealed = (
                run for run in store.own_runs if work.is_new(store, run) and not _has_strayed(project, store, run)
            )
            if any(sealed) or any(_was_opened_here(project, work, store, run) for run in store.own_runs):
                yield key


def _has_strayed(project: Snapshot, store: CardStore, run: runs.Run) -> bool:
    """Git takes a run that is not committed along to the next branch, which has none of the work that it tested."""
    if not (record := store.record(run)) or not (commits := record.change.commits):
        return False
    work = project.work
    subjects = {commit.subject for commit in work.commits}
    if any(commit.subject in subjects for commit in commits) or held_by(project.repo, work.new, {commits[-1].hash}):
        return False
    changed = {path for commit in work.commits for path in work.files.of(commit)}
    return not changed.issuperset(file.path for file in record.change.files if file.status != "untracked")


def _with_deleted_failure(project: Snapshot, work: Work) -> Iterator[str]:
    folders = {folder for name in project.base.removed for folder in name.upper().split("/")}
    for key in folders & work.cards.keys():
        with suppress(OSError):
            if work.store(key).set_aside:
                yield key


def _has_failed_here(project: Snapshot, work: Work, key: str) -> bool:
    """Git takes such a run to every clone, and to the base, so the branch must answer for it."""
    store = work.store(key)
    opened = (run for run in store.own_runs if _was_opened_here(project, work, store, run))
    refused = (run for run in store.own_runs if run.head and not run.head.judgement.is_built)
    made = (*(recording for run in opened for recording in store.waiting_in(run)), *store.set_aside)
    return any(map(attempts.is_failure, made)) or any(work.is_new(store, run) for run in refused)


def _was_opened_here(project: Snapshot, work: Work, store: CardStore, run: runs.Run) -> bool:
    if run != runs.open_run(store.own_runs):
        return False
    base = project.base
    notes = {base.name_of(run.path / recordings.note_name(recording)) for recording in store.waiting_in(run)}
    if (notes & base.listing(work.new).keys()) - base.listing(work.old).keys():
        return True
    if run.note and run.note.branch:
        return run.note.branch == project.checkout.note.branch
    # On a bare commit, or in another clone, only its recordings show that it is ours.
    made = (recording.code.commit for recording in store.waiting_in(run) if recording.code)
    return any(commit == work.new or commit in work.hashes for commit in made)


def _marked_done(project: Snapshot, work: Work, new: str | None) -> set[str]:
    """Up to a commit, or (None) the work tree. A backlog that git did not have before marks nothing."""
    before = _done_at(project, work.old)
    now = _done_at(project, new) if new else {key for key, card in work.cards.items() if card.state == "done"}
    return set() if before is None or now is None else (now - before) & work.cards.keys()


def _done_at(project: Snapshot, commit: str) -> set[str] | None:
    backlog = _backlog_at(project, commit)
    return None if backlog is None else {key for key, row in backlog.rows.items() if row.state == "done"}


def _backlog_at(project: Snapshot, commit: str) -> Backlog | None:
    path = project.layout.backlog
    (data,) = project.base.read([(commit, project.base.name_of(path))])
    with suppress(ProofbookError):
        return None if data is None else parse_backlog(files.as_text(data, path), path)
    return None


def rows_made_unreadable(project: Snapshot) -> Sequence[str]:
    """If the branch has added to them, since such a row may be a card that it marks done."""
    problems = project.catalog.problems
    before = _backlog_at(project, project.work.old) if problems else None
    return problems if len(problems) > len(before.problems if before else ()) else ()


def _untested(project: Snapshot, work: Work) -> set[str]:
    """On the default branch: the cards that have a commit which changes code, and which no run of theirs tested."""
    history = History(project.tree, project.base, project.catalog.ids, dict.fromkeys(work.cards, ()))
    commits = {key: [c for c in history.here(card) if len(c.parents) < 2] for key, card in work.cards.items()}
    stores = {key: work.store(key) for key, card in work.cards.items() if card.state not in _RESTING}
    named = {commit.hash for own in commits.values() for commit in own}
    latest = next((name for name in history.ancestors(work.new) if name in named), "")
    heads = (run.head for store in stores.values() for run in store.own_runs if run.head)
    first_seal = min((int(head.sealed.timestamp()) for head in heads if head.version > 1), default=inf)
    doubtful: dict[str, list[Commit]] = {}
    sealed: dict[str, SealedWork] = {}
    for key, store in stores.items():
        run, own = runs.newest_finished(store.runs), [c for c in commits[key] if key in work.named(c)]
        if run and (record := store.record(run)) and record.version > 1:
            sealed[key] = SealedWork(store.card, run, record, history)
            continue
        # Other runs say only when they were made.
        own = [commit for commit in own if not (run and run.time) or commit.time > run.time.timestamp()]
        if store.card.state == "done":
            # What was done before proofbook came is history: all but the latest work, until a card is sealed.
            own = [commit for commit in own if commit.hash == latest or commit.time >= first_seal]
        elif own and not run:
            own = _since_reverted(project, store.card, own)
        doubtful[key] = own
    changed = CommitFiles(project.catalog, project.tree, [commit for own in doubtful.values() for commit in own])
    found = {key for key, own in doubtful.items() if any(changed.has_code(c, partial(work.card, key)) for c in own)}
    read_together(list(sealed.values()), history)
    return found | {key for key, seal in sealed.items() if seal.untested_files()}


def _since_reverted(project: Snapshot, card: Card, commits: Sequence[Commit]) -> list[Commit]:
    """A revert takes the card's seal away along with its work."""
    repo, seals = project.repo, f"{project.base.name_of(card.folder)}/*/{records.NAME}"
    last = repo.lines(*repo.from_top("--no-literal-pathspecs", "rev-list", "-1", repo.head, "--", seals), check=False)
    undone = held_by(repo, last[0], [commit.hash for commit in commits]) if last else set()
    return [commit for commit in commits if commit.hash not in undone]
