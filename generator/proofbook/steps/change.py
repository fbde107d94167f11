"""A card's change: what was tested, less the work of other cards."""

from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from functools import partial

import msgspec
from msgspec.structs import replace

from proofbook import files
from proofbook.checking import paths
from proofbook.checking.changed_tests import ChangedTests
from proofbook.checking.code import Code
from proofbook.checking.earlier import EarlierCards
from proofbook.checking.history import History
from proofbook.checking.merging import SealedWork
from proofbook.checking.owntests import OwnTests
from proofbook.checking.work import Work
from proofbook.errors import ProofbookError
from proofbook.evidence.definitions.languages import is_test_file, may_hold_tests
from proofbook.git import net
from proofbook.git.diff import WORK_TREE, Differ, Stretch
from proofbook.git.history import held_by
from proofbook.git.patches import Edit
from proofbook.model.cards import Card
from proofbook.model.change import Change, Commit, FileChange
from proofbook.model.ids import ids_in
from proofbook.model.review import RunRecord
from proofbook.steps.footprint import footprint_of
from proofbook.steps.past import Past
from proofbook.steps.snapshot import Snapshot
from proofbook.store import records, runs

_PENDING = b'"uncommitted":true'
_MOST_TEST_BYTES = 2_000_000


def change_of(card: Card, past: Past, code: Code) -> Change:
    history, work, repo, key = past.history, past.work, code.tree.repo, card.id.upper()
    if not repo.exists:
        return history.change(card)
    last = work.store_of(card).last_record
    earlier = _before_the_branch(card, last, history, work)
    naming = {commit.hash for commit in history.here(card)}
    on_branch = list(_commits_of(key, naming, work))
    commits = [*earlier, *on_branch]
    pending = _pending(card, commits, last, past, code)
    differ = Differ(repo, code.tree.worktree.index, [path for path in _new_code(code) if path in pending])

    if not (pending or on_branch) and tuple(commits) == history.commits(card):
        edits = history.edits(card)
    else:
        stretches = [*history.stretches(card, earlier), *_on_the_branch(card, on_branch, pending, history, work)]
        edits = net.net_edits(differ, {key: stretches}, patches=True)[key]
        if not (edits or on_branch):
            # Its work lies on another branch.
            commits, edits = list(history.commits(card)), history.edits(card)
    change = history.change_from(commits, (e for e in edits if _is_work(e, code)), is_partial=differ.is_partial)
    if change.digest:
        change = replace(change, footprint=footprint_of((e for e in edits if _is_work(e, code)), pending, code))
    read = {edit.change.path for edit in edits}
    others = (path for path in (pending & code.tree.worktree.untracked) - read if not code.is_by_product(path))
    named = (FileChange(path, "untracked", uncommitted=True) for path in others)
    shown = (replace(file, uncommitted=file.path in pending) if file.uncommitted else file for file in change.files)
    own = {commit.hash for commit in on_branch}
    is_shared = any(commit.hash not in own and work.files.has_any(commit) for commit in work.commits)
    return replace(change, files=tuple(sorted((*shown, *named), key=lambda file: file.path)), shared=is_shared)


def _commits_of(key: str, naming: Collection[str], work: Work) -> Iterator[Commit]:
    """With later edits of its files under a finished card's id, which nobody would be asked to look at."""
    touched: set[str] = set()
    for commit in work.commits:
        cards = work.cards_of[commit.hash]
        if commit.hash in naming or key in cards:
            touched.update(work.files.of(commit))
            yield commit
        elif cards and not touched.isdisjoint(work.files.of(commit)) and all(map(work.had_passed, cards)):
            yield commit


def with_all_uncommitted(change: Change, code: Code) -> Change:
    """For finding the card's tests. Whose an uncommitted test is goes by who records it first, not by a guess."""
    pending = _uncommitted(code) if code.tree.repo.exists else frozenset()
    every = {path: FileChange(path, "modified") for path in pending} | {file.path: file for file in change.files}
    return replace(change, files=tuple(replace(f, uncommitted=f.path in pending) for _, f in sorted(every.items())))


def own_tests(card: Card, past: Past, change: Change, earlier: EarlierCards) -> OwnTests:
    """Uncommitted tests are left to the card in the branch's name, or else to one that the user named."""
    key, takers = card.id.upper(), past.work.in_name or past.named
    leaves = (change.commits and takers and key not in takers) or _is_carried_along(key, past)
    # Looking for a rival opens every card's folder.
    leaves = leaves or (any(file.uncommitted for file in change.files) and _has_rival(key, past))
    repo, writers = past.history.repo, past.work.writers
    edited = past.history.tree.worktree.changed if repo.exists else frozenset()
    proved = partial(earlier.proved_another, key)
    return OwnTests(
        key, repo, change, past.first_recorded, writers, proved, edited=edited, takes_uncommitted=not leaves
    )


def _has_rival(key: str, past: Past) -> bool:
    """Whether a card that is still to be built has as good a claim to a new test. One test must not prove both."""
    work = past.work

    def claim(card: str) -> tuple[bool, ...]:
        return card in work.in_name, card in past.named, card in past.named or card in work.workers[-1:]

    others = {*work.in_name, *(card.id.upper() for card in past.cards)}.intersection(work.cards) - {key}
    heads = (runs.newest_finished(work.store(other).runs) for other in others if claim(other) >= claim(key))
    return any(not (run and (run.head is None or run.head.judgement.is_built)) for run in heads)


def branch_change(project: Snapshot) -> Change:
    """The digest and the footprint of all that the branch has changed since its fork. Empty if git cannot tell."""
    code = project.tree.code(documents_count=False, by_products=())
    if not (base := project.base.found):
        return Change()
    differ = Differ(project.repo, project.tree.worktree.index, _new_code(code))
    (edits,) = differ.edits([Stretch(base.fork, WORK_TREE, project.tree.is_project_path)], patches=True)
    if differ.is_partial:
        return Change()
    work = [edit for edit in edits if _is_work(edit, code)]
    return Change(digest=net.digest_of_edits(net.by_file(work)), footprint=footprint_of(work, _uncommitted(code), code))


def _is_carried_along(key: str, past: Past) -> bool:
    """Whether the card is served unasked, beside the one that the branch is named after."""
    in_name = past.work.in_name
    return key not in (*in_name, *past.named) and any(card.id.upper() in in_name for card in past.cards)


def _before_the_branch(card: Card, last: RunRecord | None, history: History, work: Work) -> list[Commit]:
    """Those that name the card, and those that it took in on a branch which has been merged since."""
    found = [commit for commit in history.here(card) if commit.hash not in work.hashes]
    run = runs.newest_finished(work.store_of(card).runs)
    squash = SealedWork(card, run, last, history).squash if run and last else None
    if squash and squash not in found and squash.hash not in work.hashes:
        found = sorted((*found, squash), key=lambda commit: -history.ages.get(commit.hash, 0))
    known = {commit.hash for commit in found} | work.hashes
    listed = [commit for commit in (last.change.commits if last else ()) if commit.hash not in known]
    if not (held := held_by(history.repo, work.old, [commit.hash for commit in listed])):
        return found
    order = {commit.hash: place for place, commit in enumerate(last.change.commits if last else ())}
    every = (*found, *(commit for commit in listed if commit.hash in held))
    return sorted(every, key=lambda commit: order.get(commit.hash, len(order)))


def _on_the_branch(
    card: Card, own: Sequence[Commit], pending: Collection[str], history: History, work: Work
) -> list[Stretch]:
    """One stretch from the fork, so that no merge of the base shows. Several if other work shares a file with it."""
    head, mine = history.repo.head, {path for commit in own for path in work.files.of(commit)}
    hashes = {commit.hash for commit in own}
    theirs = {path for c in work.commits if c.hash not in hashes for path in work.files.of(c)} if own else set()
    uncommitted = [Stretch(head, WORK_TREE, pending.__contains__)] if pending else []
    if not own or not work.files.are_known or not theirs.isdisjoint((*mine, *pending)):
        return [*history.stretches(card, own), *uncommitted]
    # What else differs from the fork was changed in a merge.
    takes_rest = card.id.upper() in work.owners
    dirty = history.tree.worktree.changed.difference(pending)

    def is_committed(path: str) -> bool:
        return path in mine or (takes_rest and path not in theirs and history.tree.is_project_path(path))

    if pending and dirty.isdisjoint(mine):
        return [Stretch(work.old, WORK_TREE, lambda p: p in pending or (is_committed(p) and p not in dirty))]
    return [Stretch(work.old, head, is_committed), *uncommitted]


def _pending(card: Card, commits: Sequence[Commit], last: RunRecord | None, past: Past, code: Code) -> frozenset[str]:
    """The uncommitted files that are this card's."""
    history, work, key, found = past.history, past.work, card.id.upper(), _uncommitted(code)
    if not found:
        return found
    named = [] if work.in_name else [each for each in work.workers if each in past.named]
    takers = work.owners or work.workers[-1:]
    is_behind = commits and takers and key not in (*takers, *named)
    if is_behind and work.in_name:
        return frozenset()
    own = {file.path for file in last.change.files} if last else set()
    if last and _is_carried_along(key, past):
        return found & own
    touched = (path for commit in commits if commit.hash in work.hashes for path in work.files.of(commit))
    is_sealed = bool(commits and last) and all(path in own for path in touched if code.counts(path))
    finished = _finished(found & own, last, history) if is_sealed and last and key not in past.named else set()
    if is_behind:
        # Whose the rest is can only be guessed, but an edit of the card's files must show on some card's page.
        is_taken = named or any(other.id.upper() in takers for other in past.cards)
        theirs = finished if is_taken else set(_sealed_by_others(key, finished, work, code))
        return (found - theirs) & {edit.change.path for edit in history.edits(card)}
    tests: dict[str, list[str]] = {}
    if is_sealed and (others := (found - own) | finished):
        # Its work is sealed, so what is new is left to any card with a better claim.
        tests = {path: _cards_in_test(path, history) for path in others & code.tree.worktree.untracked}
        unbegun = (other for other in past.cards if not history.here(other) and other.id.upper() not in takers)
        if key not in past.named and (named or any(unbegun)):
            return (found - others) | {path for path, keys in tests.items() if key in keys}
    if any(not work.had_passed(other) for keys in tests.values() if key not in keys for other in keys):
        found = (found & own) | {path for path, keys in tests.items() if key in keys}
    doubtful = found if is_sealed else found & code.tree.worktree.untracked
    theirs = set(_sealed_by_others(key, (doubtful - own) | finished, work, code))
    # Two cards may have been built before either was attested.
    return found - theirs if commits or any(map(paths.is_new_code, found - theirs)) else found


def _finished(edited: frozenset[str], last: RunRecord, history: History) -> set[str]:
    """Of a card's files, those whose sealed work is committed. Its tests stay its own if any of them is weakened."""
    head = history.repo.head
    committed = (history.tree.worktree.committed(head) or {}) if edited else {}
    sealed = (file for file in last.change.files if file.path in edited)
    found = {
        f.path for f in sealed if not f.uncommitted or (f.version and committed.get(f.path, "").startswith(f.version))
    }
    tests = set(filter(may_hold_tests, found))
    edits = ChangedTests(history.base, history.tree).between(head) if tests else None
    return found - tests if edits and edits.weakens_any else found


def _cards_in_test(path: str, history: History) -> list[str]:
    file = history.repo.top / path
    with suppress(OSError, ProofbookError):
        if is_test_file(path) and paths.is_new_code(path):
            return ids_in(files.read_bytes(file, _MOST_TEST_BYTES).decode(errors="replace"), history.known)
    return []


def _sealed_by_others(key: str, pending: Collection[str], work: Work, code: Code) -> Iterator[str]:
    """The files that another card's seal holds as they are now."""
    names = [b'"path":%s' % msgspec.json.encode(path) for path in pending]
    for other, card in work.cards.items() if names else ():
        with suppress(OSError, ProofbookError):
            # Looking for the names is far quicker than reading every card's record.
            seals = (card.folder / run / records.NAME for run in runs.run_folders(card.folder))
            texts = (files.read_bytes(seal, records.MOST_BYTES) for seal in seals if seal.exists())
            may_hold = other != key and any(_PENDING in text and any(n in text for n in names) for text in texts)
            record = work.store(other).last_record if may_hold else None
            for file in record.change.files if record else ():
                is_same = not file.version or code.edits.get(file.path, "").startswith(file.version)
                if file.uncommitted and file.path in pending and is_same:
                    yield file.path


def _uncommitted(code: Code) -> frozenset[str]:
    tree = code.tree.worktree
    return tree.changed - {path for path in tree.untracked if paths.is_litter(path) or path in code.tree.output}


def _new_code(code: Code) -> list[str]:
    """The untracked files that are shown with their text."""
    tree = code.tree.worktree
    return [path for path in code.new_code if path not in tree.repositories and not paths.is_litter(path)]


def _is_work(edit: Edit, code: Code) -> bool:
    path = edit.change.path
    return (not code.is_by_product(path) or code.counts(path)) and path not in code.tree.output
