"""The commits of a branch or a range, sorted among the cards."""

import re
from collections.abc import Callable, Container, Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial

from proofbook.checking.code import CodeTree
from proofbook.checking.tested import tested_states
from proofbook.errors import ProofbookError
from proofbook.git.base import BaseBranch
from proofbook.git.diff import paths_by_commit
from proofbook.git.history import commits_between
from proofbook.model.cards import Card
from proofbook.model.change import Commit
from proofbook.model.ids import ids_in, ids_of_commit
from proofbook.model.review import RunRecord
from proofbook.sources.catalog import Catalog
from proofbook.store import records, runs
from proofbook.store.branches import Checkout
from proofbook.store.card import CardStore


class CommitFiles:
    """The project's files that some commits changed. Where a partial clone cannot tell, each changed code."""

    def __init__(self, catalog: Catalog, tree: CodeTree, commits: Sequence[Commit]) -> None:
        self._catalog, self._tree, self._paths = catalog, tree, paths_by_commit(tree.repo, commits)
        self.are_known = self._paths is not None

    def of(self, commit: Commit) -> list[str]:
        return list(filter(self._tree.is_project_path, (self._paths or {}).get(commit.hash, ())))

    def has_any(self, commit: Commit) -> bool:
        return len(commit.parents) < 2 if self._paths is None else bool(self.of(commit))

    def has_code(self, commit: Commit, card: Callable[[], Card]) -> bool:
        """Prose is code for some cards, so the card is asked for if there is nothing else."""
        if not (paths := self.of(commit)):
            return self.has_any(commit)
        if any(map(self._tree.code(documents_count=False, by_products=()).counts, paths)):
            return True
        with suppress(ProofbookError):  # a card that cannot be read is put in play, where that is told
            spec = self._catalog.spec(card())
            return bool(spec and spec.mode == "docs_content")
        return True


class Work:
    """What `new` holds and `old` does not. Ids are upper case."""

    def __init__(
        self, catalog: Catalog, base: BaseBranch, tree: CodeTree, checkout: Checkout, ends: Sequence[str] = ()
    ) -> None:
        """Without `ends`, that of the checked-out branch since its base; none if the base is unknown."""
        self._catalog, self._base, self._tree, self._checkout, self._ends = catalog, base, tree, checkout, ends
        self._repo = tree.repo
        self._stores: dict[str, CardStore] = {}

    def between(self, old: str, new: str) -> "Work":
        return Work(self._catalog, self._base, self._tree, self._checkout, (old, new))

    @property
    def old(self) -> str:
        return self._ends[0] if self._ends else self._base.found.fork if self._base.found else self._repo.head

    @property
    def new(self) -> str:
        return self._ends[1] if self._ends else self._repo.head

    @cached_property
    def branch(self) -> str | None:
        """Its name, if it is a branch of its own."""
        found, name = self._base.found, self._base.branch
        return None if self._ends or (found and found.is_own and not ids_in(name, self._catalog.ids)) else name

    @cached_property
    def commits(self) -> list[Commit]:
        return commits_between(self._repo, [self.old], self.new)

    @cached_property
    def cards(self) -> dict[str, Card]:
        return {card.id.upper(): card for card in self._catalog.cards}

    def card(self, key: str) -> Card:
        return self.cards[key]

    def store(self, key: str) -> CardStore:
        return self.store_of(self.cards[key])

    def store_of(self, card: Card) -> CardStore:
        if card.id not in self._stores:
            self._stores[card.id] = CardStore(self._catalog.layout, card, self._checkout)
        return self._stores[card.id]

    @cached_property
    def files(self) -> CommitFiles:
        return CommitFiles(self._catalog, self._tree, self.commits)

    def changes_code(self, commit: Commit, key: str) -> bool:
        return self.files.has_code(commit, partial(self.card, key))

    def named(self, commit: Commit) -> list[str]:
        """A card that had passed before is often mentioned, so only a subject names it."""
        in_subject = self._in_subject(commit)
        keys = ids_of_commit(_less_reverted(commit.subject), _less_reverted(commit.body), self._catalog.ids)
        return [key for key in keys if key in in_subject or not self.had_passed(key)]

    def speaks_of(self, keys: Container[str]) -> set[str]:
        """Those of some other ids that its name holds, or the subject of a commit that changes the project."""
        subjects = (_less_reverted(commit.subject) for commit in self.commits if self.files.has_any(commit))
        return {key for text in (self._name, *subjects) for key in ids_in(text, keys)}

    @property
    def _name(self) -> str:
        return "" if not self.branch or self.branch.lower().startswith(("revert-", "revert/")) else self.branch

    def _in_subject(self, commit: Commit) -> list[str]:
        return [key for key in ids_in(_less_reverted(commit.subject), self._catalog.ids) if not self.is_withdrawn(key)]

    def is_withdrawn(self, key: str) -> bool:
        """It had passed, and is cut now. There is nothing to prove, so it is guarded as an earlier card."""
        return self.cards[key].state == "cut" and self.had_passed(key)

    @cached_property
    def workers(self) -> list[str]:
        """The cards that are named by a commit that changes code; the one named last comes last."""
        keys = [key for commit in self.commits for key in self.named(commit) if self.changes_code(commit, key)]
        return list(dict.fromkeys(reversed(keys)))[::-1]

    @cached_property
    def in_name(self) -> list[str]:
        return [key for key in ids_in(self._name, self._catalog.ids) if not self.is_withdrawn(key)]

    @cached_property
    def subjects(self) -> set[str]:
        """The cards that the work is about: the first in its name, or else those that a commit names first."""
        if self.in_name:
            return set(self.in_name[:1])
        firsts = ((commit, key) for commit in self.commits for key in self._in_subject(commit)[:1])
        return {key for commit, key in firsts if self.changes_code(commit, key)}

    @cached_property
    def below(self) -> dict[str, str]:
        """The cards of the branches that this one stands on, each with its last commit."""
        others = {*self.workers, *self._sealed_below}.difference(self.in_name) if self.in_name else set()
        return {key: c.hash for c in self.commits if others for key in self.cards_of[c.hash] if key in others}

    @cached_property
    def owners(self) -> list[str]:
        """The cards that take in what names no card."""
        return self.in_name or (self.workers if self.branch is not None and len(self.workers) == 1 else [])

    @cached_property
    def cards_of(self) -> dict[str, Sequence[str]]:
        """By hash, whose each commit is."""
        found: dict[str, Sequence[str]] = {commit.hash: self.named(commit) for commit in self.commits}
        if unnamed := self._unnamed:
            claims = dict([*self._squashed(unnamed), *self._merged_in(), *self._in_records(unnamed)])
            claims.update(self._sealed_uncommitted([commit for commit in unnamed if commit.hash not in claims]))
            found.update({commit.hash: claims.get(commit.hash, self.owners) for commit in unnamed})
        return found

    def writers(self, commit: Commit) -> list[str]:
        """Whose work it is, led by the card that its tests count for. Of an earlier commit, only its message tells."""
        if keys := self.cards_of.get(commit.hash):
            return sorted(keys, key=lambda key: key not in self.in_name)
        return ids_of_commit(commit.subject, commit.body, self._catalog.ids)

    @cached_property
    def _unnamed(self) -> list[Commit]:
        return [commit for commit in self.commits if not self.named(commit) and self.files.has_any(commit)]

    @cached_property
    def with_unmerged_runs(self) -> list[str]:
        """The cards with a run that `old` lacks, found without opening any."""
        before = {path.rsplit("/", 2)[-2] for path in self._base.listing(self.old) if path.endswith(f"/{records.NAME}")}
        found = []
        for key, card in self.cards.items():
            with suppress(OSError):
                parents = self._catalog.layout.run_parents(card.id, card.folder)
                if not before.issuperset(name for parent in parents for name in runs.run_folders(parent)):
                    found.append(key)
        return found

    @cached_property
    def _sealed_below(self) -> dict[str, RunRecord]:
        """The newest seals of the other cards that were built on this branch's commits, which need not name them."""
        found = {}
        for key in self.with_unmerged_runs if self.branch is not None and self._unnamed else ():
            with suppress(OSError, ProofbookError):  # the card's own status tells of it
                store = self.store(key)
                is_new = key not in self.owners and any(self.is_new(store, run) for run in store.own_runs)
                if is_new and not self.had_passed(key) and (record := store.last_record):
                    # A card whose last commit is not here is above this branch, or beside it.
                    subjects = {commit.subject for commit in self.commits}
                    if all(commit.subject in subjects for commit in record.change.commits[-1:]):
                        found[key] = record
        return found

    def _squashed(self, unnamed: Sequence[Commit]) -> Iterator[tuple[str, Sequence[str]]]:
        """On the default branch, a commit that brings a card's seal along with some of its files."""
        repo = self._repo
        if self.branch is None and self.newly_sealed:
            ours = paths_by_commit(repo, unnamed, [repo.prefix + name for name in repo.own_names]) or {}
            for commit in unnamed:
                sealed = {key: self.store(key).last_record for key in self._sealed_among(ours.get(commit.hash, ()))}
                paths = set(self.files.of(commit))
                keys = [key for key, r in sealed.items() if r and any(file.path in paths for file in r.change.files)]
                if keys:
                    yield commit.hash, keys

    def _merged_in(self) -> Iterator[tuple[str, Sequence[str]]]:
        """The commits of each merged branch whose merge names a card, inner merges last."""
        for merge in reversed(self.commits):
            # What follows `into` is where the work went.
            source = merge.subject.partition(" into ")[0]
            if len(merge.parents) > 1 and len(keys := ids_in(source, self._catalog.ids)) == 1:
                brought = commits_between(self._repo, [merge.parents[0], self.old], merge.hash)
                yield from ((commit.hash, keys) for commit in brought)

    def _in_records(self, unnamed: Sequence[Commit]) -> Iterator[tuple[str, Sequence[str]]]:
        """A branch may stand on another card's, whose seal says which commits it took in."""
        others = {*self.workers, *(self.newly_sealed if self.branch is None else self._sealed_below)}
        free = {commit.hash: commit for commit in unnamed}
        for key in sorted(others.difference(self.owners)):
            record = self.store(key).last_record
            for listed in record.change.commits if record else ():
                # A rebase keeps the subject.
                copies = (name for name, commit in free.items() if commit.subject == listed.subject)
                if (name := listed.hash if listed.hash in self.hashes else next(copies, "")) in free:
                    yield free.pop(name).hash, [key]

    def _sealed_uncommitted(self, unnamed: Sequence[Commit]) -> Iterator[tuple[str, Sequence[str]]]:
        """The card below may have been sealed first. A commit is its own that brings its files, and no other code."""
        for key, record in sorted(self._sealed_below.items()):
            sealed = {file.path: file.version for file in record.change.files if file.uncommitted}
            awaited = {path: version for path, version in sealed.items() if version}
            for commit in unnamed:
                paths = self.files.of(commit)
                versions = (self._tree.worktree.committed(commit.hash) or {}) if awaited.keys() & paths else {}
                if brought := [p for p in awaited.keys() & paths if versions.get(p, "").startswith(awaited[p])]:
                    awaited = {path: version for path, version in awaited.items() if path not in brought}
                    code = self._tree.code(documents_count=False, by_products=())
                    if all(path in sealed for path in paths if code.counts(path)):
                        yield commit.hash, [key]

    @cached_property
    def new_records(self) -> list[RunRecord]:
        """The newest run of each of its cards, where it made that run and the run was refused."""
        found = []
        for key in sorted({*self.in_name, *self.workers} or self.newly_sealed) if self.commits else ():
            with suppress(OSError, ProofbookError):  # the card's own status tells of it
                run = runs.newest_finished((store := self.store(key)).runs)
                if run and run.head and run.head.judgement.findings and self.is_new(store, run):
                    found.append(store.record(run))
        return list(filter(None, found))

    def had_passed(self, key: str) -> bool:
        """Whether its newest run from before this work passed, or is another tool's."""
        store = self.store(key)
        before = runs.newest_finished([run for run in store.runs if not self.is_new(store, run)])
        return before is not None and (before.head is None or before.head.judgement.is_built)

    def is_new(self, store: CardStore, run: runs.Run) -> bool:
        """Whether we sealed the run in the course of this work."""
        base = self._base
        if run.kind != "sealed" or base.name_in(self.old, run.path / records.NAME):
            return False
        if base.keeps_runs(self.old, run.path):
            return True
        if not (record := store.record(run)):
            return False
        states = tested_states(record)
        if not self.hashes.isdisjoint((*(s.commit for s in states), *(c.hash for c in record.change.commits))):
            return True
        # It may have been sealed before any of its work was committed.
        pending = [edit for state in states if state.commit in (self.old, self.new) for edit in state.edits.items()]
        tree = self._tree
        edits = tree.code(documents_count=True, by_products=()).edits if pending else {}
        return any(edits.get(path, (tree.worktree.committed(self.new) or {}).get(path)) == v for path, v in pending)

    @cached_property
    def hashes(self) -> frozenset[str]:
        return frozenset(commit.hash for commit in self.commits)

    @cached_property
    def newly_sealed(self) -> set[str]:
        """The cards of which `new` holds a seal that `old` lacks."""
        base = self._base
        return self._sealed_among(base.listing(self.new).keys() - base.listing(self.old).keys())

    def _sealed_among(self, paths: Iterable[str]) -> set[str]:
        folders = (path.upper().split("/")[-3::-1] for path in paths if path.endswith(f"/{records.NAME}"))
        return {next((name for name in names if name in self.cards), "") for names in folders} - {""}


def _less_reverted(message: str) -> str:
    """To take a card's commit back is no work on that card."""
    return re.sub(r'\b[Rr]evert:? ".*"', "", message) if "evert" in message else message
