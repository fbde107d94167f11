"""Whether a card's sealed work has reached the base, and whether what arrived is what was tested."""

from collections.abc import Iterable, Sequence
from functools import cached_property

from proofbook.checking.history import Arrival, History
from proofbook.checking.tested import tested_states
from proofbook.git.history import held_by
from proofbook.git.patches import Edit, sum_of
from proofbook.git.worktree import as_stored
from proofbook.model.cards import Card
from proofbook.model.change import CodeState, Commit
from proofbook.model.ids import ids_in
from proofbook.model.review import RunRecord
from proofbook.store import records
from proofbook.store.runs import Run


class SealedWork:
    """One seal of a card, beside what git holds now."""

    def __init__(self, card: Card, run: Run, record: RunRecord, history: History) -> None:
        self._card, self._run, self._record, self._history = card, run, record, history
        self._listed = {commit.hash for commit in record.change.commits}
        self._files = {file.path for file in record.change.files}

    @cached_property
    def is_merged(self) -> bool:
        repo, branch = self._history.repo, self._history.base
        if not (base := branch.found):
            # With nothing to go by, only the work that is checked out is known to be under way.
            return not repo.exists or (bool(repo.head) and not self._is_in(branch.branch))
        if base.is_own and self._is_in(base.branch):
            return False  # a clone of one branch takes it for the default one
        return self._is_held(base.tip, base.fork)

    @cached_property
    def has_left_its_branch(self) -> bool:
        """Whether it is merged, if only into the default branch of this clone."""
        base = self._history.base.found
        is_on_default = base and base.is_own and not self._is_in(base.branch)
        return self.is_merged or bool(
            is_on_default and self._record.on_branch and self._is_held(self._history.repo.head)
        )

    def _is_held(self, tip: str, *older: str) -> bool:
        branch = self._history.base
        if any(branch.name_in(commit, self._run.path / records.NAME) for commit in (tip, *older)):
            return True
        return not branch.keeps_runs(tip, self._run.path) and self._has_arrived(tip)

    def _has_arrived(self, tip: str) -> bool:
        """Where seals do not come by git: whether the base holds the commits, a squash of them, or their files."""
        history, held, change = self._history, self._history.ancestors(tip), self._record.change
        if any(s.commit not in held and s.commit in history.ancestors(history.repo.head) for s in self._states):
            return False  # the branch on which it was tested is checked out
        subjects = {commit.subject for commit in change.commits if commit.hash in held}
        has_commits = bool(history.repo.unknown) or subjects.issuperset(commit.subject for commit in change.commits)
        pending = self._left(pending=True)
        if has_commits and not pending:
            return True
        redone = self._left_by(
            [c for c in history.commits(self._card) if c.hash in held and c.hash not in self._listed]
        )
        is_redone = any(file.path in redone for file in change.files)
        if is_redone and self._record.version == 1:
            return True
        if not (has_commits or is_redone):
            # A squash that does not name the card. One file will do, since other work may have changed the rest.
            old = self._left_by([commit for commit in change.commits if commit.hash in held]).items()
            if not any(self._was_committed(tip, *file) for file in self._left(pending=False).items() - old):
                return False
        return all(path in redone or self._was_committed(tip, path, version) for path, version in pending.items())

    def _left_by(self, commits: Sequence[Commit]) -> dict[str, str]:
        """The version in which these commits left each file that they changed."""
        edits = self._history.edits_by_commit([commit for commit in commits if len(commit.parents) < 2], patches=False)
        return {edit.change.path: edit.change.version for own in edits for edit in own}

    @cached_property
    def unlisted(self) -> list[Commit]:
        """The card's commits here that the seal did not know of. A shallow clone cannot tell what its edge changed."""
        return [commit for commit in self._plain if commit.hash not in self._listed]

    @cached_property
    def _plain(self) -> list[Commit]:
        sizes = (1,) if self._history.repo.unknown else (0, 1)
        brought = dict(zip(self.merges, self._history.brought_by(self.merges), strict=True))
        found: dict[str, Commit] = {}
        for commit in self._history.here(self._card):
            for each in brought.get(commit, ()):
                if found.pop(each.hash, None) or self._names_none(each):
                    found[each.hash] = each
            found[commit.hash] = commit
        commits, ages = list(found.values()), self._history.ages if self._carried else {}
        for commit in (commit for commit in self._carried if commit.hash not in found):
            newer = (n for n, other in enumerate(commits) if ages.get(other.hash, 0) < ages[commit.hash])
            commits.insert(next(newer, len(commits)), commit)
        return [commit for commit in commits if len(commit.parents) in sizes]

    @cached_property
    def _arrival(self) -> Arrival | None:
        return self._history.arrivals.get(self._run.name) if self._record.version > 1 and self._files else None

    @cached_property
    def with_seal(self) -> list[Commit]:
        """The commit that brought the seal, and what followed it on a merged branch that was this card's alone."""
        if not (arrival := self._arrival):
            return []
        commit, branch, held = arrival.commit, arrival.branch, self._history.ages.keys()
        if self._listed <= held and not self._is_in(commit.subject):
            # The card's own work was here before, and its seal may have come along with another's.
            is_in_squash = self._record.change.shared and any(state.commit not in held for state in self._states)
            if is_in_squash or ids_in(commit.subject, self._history.known):
                return []
        is_own = not arrival.is_shared and branch[0].hash in (commit.hash, *self._listed)
        after = filter(self._names_none, branch[branch.index(commit) + 1 :] if is_own else ())
        sizes = (1,) if self._history.repo.unknown else (0, 1)
        return [each for each in (commit, *after) if len(each.parents) in sizes]

    @cached_property
    def _carried(self) -> list[Commit]:
        """Those of them that change the card's files. They are its work, whatever they name."""
        edits = zip(self.with_seal, self._history.edits_by_commit(self.with_seal, patches=False), strict=True)
        return [commit for commit, own in edits if any(map(self._is_of_own_file, own))]

    def _is_of_own_file(self, edit: Edit) -> bool:
        return edit.change.path in self._files or edit.change.old_path in self._files

    @property
    def squash(self) -> Commit | None:
        """The commit that brought the seal in place of the commits that it lists."""
        if self._listed <= self._history.ages.keys():
            return None
        return next((commit for commit in self._carried[:1] if commit.parents), None)

    @property
    def _has_other_seals(self) -> bool:
        return bool(self._carried and self._arrival and self._arrival.is_shared)

    @cached_property
    def merges(self) -> list[Commit]:
        """Of the card's own branch, whose commits are the card's unless they name another."""
        merges = (commit for commit in self._history.here(self._card) if len(commit.parents) > 1)
        return [m for m in merges if self._record.version > 1 and self._is_in(m.subject.partition(" into ")[0])]

    def _names_none(self, commit: Commit) -> bool:
        return not ids_in(f"{commit.subject}\n{commit.body}", self._history.known)

    @cached_property
    def _later(self) -> list[Commit]:
        mentions = {c for c in self._history.here(self._card) if not self._is_in(c.subject)}.difference(self._carried)
        return [commit for commit in self.unlisted if self._record.version > 1 and commit not in mentions]

    @cached_property
    def _differing(self) -> dict[str, list[tuple[Commit, Edit]]]:
        """The files that later commits left other than they were tested, each with what those commits did to it."""
        edits = self._history.edits_by_commit(self._later, patches=False)
        files = _by_path(self._later, map(self._answered_for, self._later, edits))
        other = {path: own for path, own in files.items() if own[-1][1].change.version not in self._versions(path)}
        return {
            path: own
            for path, own in other.items()
            if any(map(self._counts, (path, own[0][1].change.old_path or path)))
        }

    def _answered_for(self, commit: Commit, edits: Sequence[Edit]) -> Sequence[Edit]:
        """What came with the seal may hold other work too, unless it is a squash of this card's alone."""
        if commit not in self._carried or self._is_in(commit.subject) or commit in self._on_own_branch:
            return edits
        is_alone = not (self._record.change.shared or self._has_other_seals or self._names_others(commit))
        return edits if is_alone and commit == self.squash else list(filter(self._is_of_own_file, edits))

    @cached_property
    def _on_own_branch(self) -> set[Commit]:
        return {commit for line in self._history.brought_by(self.merges) for commit in line}

    def _names_others(self, commit: Commit) -> bool:
        named = ids_in(f"{commit.subject}\n{commit.body}", self._history.known)
        return any(key != self._card.id.upper() for key in named)

    @cached_property
    def to_weigh(self) -> list[Commit]:
        """The commits whose lines must be read to tell whether they are the tested work."""
        if not (self._record.change.digest and self._differing):
            return []
        return [*(commit for commit in self._unnamed_work() if commit not in self._plain), *self._plain]

    def _unnamed_work(self) -> list[Commit]:
        """The seal's commits that name no card, or their copies by a rebase: what came with the seal adds to them."""
        change, history = self._record.change, self._history
        listed = [c for c in change.commits if self._carried and len(c.parents) == 1 and self._names_none(c)]
        gone = {commit.subject for commit in listed if commit.hash not in history.ages}
        is_finished_later = gone and any(file.uncommitted for file in change.files)
        before = history.leading_to(self._carried[0], len(change.commits)) if is_finished_later else []
        held = (commit for commit in listed if commit.hash in history.ages)
        return [*held, *(commit for commit in before if commit.subject in gone and len(commit.parents) == 1)]

    def untested_files(self) -> list[str]:
        """What later commits of the card changed. A squash, a rebase or a commit of the tested work changes nothing."""
        if not self._differing:
            return []
        weighed = _by_path(self.to_weigh, self._history.edits_by_commit(self.to_weigh, patches=True))
        found = {path: own for path, own in self._differing.items() if not self._is_copy(path, weighed.get(path, ()))}
        # A seal that was made in a shallow clone lists few of the commits that it tested.
        names = {own[-1][0].hash for own in found.values()} if self._record.change.unknown else set()
        tested = {name for state in self._states for name in held_by(self._history.repo, state.commit, names)}
        return sorted(path for path, own in found.items() if own[-1][0].hash not in tested)

    def _is_copy(self, path: str, weighed: Sequence[tuple[Commit, Edit]]) -> bool:
        """Whether the file differs only because the tested work was put on top of other work."""
        commits, edits = zip(*self._differing[path], strict=True)
        if any(edit.before and edit.before in self._versions(path) for edit in edits):
            return False
        change = self._record.change
        sealed = next((file for file in change.files if file.path == path), None)
        if sealed and sealed.status == "untracked":
            return len(edits) == 1 and not self._versions(path)  # the seal knew only its name
        whole = sum_of(edit.change.balance for _, edit in weighed)
        later = sum_of(edit.change.balance for commit, edit in weighed if commit in commits)
        subjects, balance = {commit.subject for commit in change.commits}, sealed.balance if sealed else 0
        # Moving lines or renaming a file adds up to nothing, so only a commit that the seal knew may do just that.
        moves = (c for c, edit in weighed if c in commits and c.subject not in subjects and not edit.change.balance)
        if weighed and balance in (whole, later) and (bool(sealed and not balance) or not any(moves)):
            return True
        # The sum can be trusted only if all its terms are known, and are this card's.
        is_rebased = subjects.issuperset(commit.subject for commit in commits)
        has_unnamed = not all(self._is_in(f"{commit.subject}\n{commit.body}") for commit in change.commits)
        is_shared = self._has_other_seals or any(map(self._names_others, commits))
        is_blind = not weighed or change.unknown or self._history.repo.unknown
        if not (is_blind or is_shared or change.shared or (is_rebased and has_unnamed)):
            return False
        is_squashed = commits == (self._later[0],)
        return (is_rebased or is_squashed) and self._was_rewritten

    @cached_property
    def _was_rewritten(self) -> bool:
        """Whether history may hold the sealed work under other hashes than the seal lists."""
        change = self._record.change
        held = self._history.ancestors(self._history.repo.head)
        return bool(change.unknown) or not self._listed <= held or any(file.uncommitted for file in change.files)

    def lost_files(self) -> list[str]:
        """The sealed files that no commit here holds, and the work tree no longer does."""
        history, repo = self._history, self._history.repo
        if repo.unknown or not repo.head or self._record.version == 1:
            return []
        is_all_here = self._listed <= {commit.hash for commit in history.here(self._card)}
        left = self._left(pending=is_all_here or self._listed <= history.ancestors(repo.head))
        redone = self._left_by(self.unlisted) if left else {}
        gone = (path for path in left.keys() - redone.keys() if not self._was_committed(repo.head, path, left[path]))
        return sorted(path for path in gone if not self._is_in_work_tree(path, left[path]))

    def _is_in_work_tree(self, path: str, version: str) -> bool:
        """As it was, or with other work around its lines."""
        tree = self._history.tree
        if tree.code(documents_count=True, by_products=()).edits.get(path, "").startswith(version):
            return True
        patch = next(file.patch for file in self._record.change.files if file.path == path)
        added = {line[1:] for line in patch.splitlines() if line.startswith("+")}
        file = tree.repo.top / path
        return bool(added) and file.is_file() and added <= set(file.read_bytes().decode(errors="replace").splitlines())

    def _was_committed(self, tip: str, path: str, version: str) -> bool:
        now = (self._history.tree.worktree.committed(tip) or {}).get(path, "")
        return now.startswith(version) or version.partition("+")[0] in self._history.blobs(tip)

    def _left(self, *, pending: bool) -> dict[str, str]:
        """The version of each file of code that the card's change left; with `pending`, of the uncommitted ones."""
        files = [file for file in self._record.change.files if file.uncommitted or not pending]
        if not files:
            return {}
        edits = as_stored({path: version for state in self._states for path, version in state.edits.items()})
        versions = {file.path: file.version or edits.get(file.path, "") for file in files}
        return {path: version for path, version in versions.items() if version and self._counts(path)}

    def _counts(self, path: str) -> bool:
        made = (name for state in self._states for name in state.by_products)
        tree = self._history.tree
        code = tree.code(documents_count=self._record.mode == "docs_content", by_products=made)
        return code.counts(path) and path not in tree.output

    def _versions(self, path: str) -> set[str]:
        """Those in which the file is known to have been tested."""
        return self._tested.get(path, set())

    @cached_property
    def _tested(self) -> dict[str, set[str]]:
        change, found = self._record.change, {}
        for file in change.files:
            if file.version or file.status == "deleted":
                found[file.path] = {file.version}
        for state in self._states:
            for path, version in as_stored({**state.extras, **state.edits}).items():
                found.setdefault(path, set()).add(version)
        return found

    @cached_property
    def _states(self) -> list[CodeState]:
        return tested_states(self._record)

    def _is_in(self, text: str) -> bool:
        return self._card.id.upper() in ids_in(text, self._history.known)


def read_together(seals: Sequence[SealedWork], history: History) -> None:
    """Ask git at once for the commits that these seals will be held against."""
    history.brought_by([merge for seal in seals for merge in seal.merges])
    history.edits_by_commit([commit for seal in seals for commit in seal.with_seal], patches=False)
    history.edits_by_commit([commit for seal in seals for commit in seal.unlisted], patches=False)
    history.edits_by_commit([commit for seal in seals for commit in seal.to_weigh], patches=True)


def _by_path(commits: Sequence[Commit], edits: Iterable[Sequence[Edit]]) -> dict[str, list[tuple[Commit, Edit]]]:
    """By each file's last name."""
    files: dict[str, list[tuple[Commit, Edit]]] = {}
    for commit, own in zip(commits, edits, strict=True):
        for edit in own:
            earlier = files.pop(edit.change.old_path or edit.change.path, [])
            files[edit.change.path] = [*earlier, (commit, edit)]
    return files
