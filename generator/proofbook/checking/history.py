"""What git knows about some cards, read once for all of them."""

from collections.abc import Iterable, KeysView, Mapping, Sequence
from functools import cached_property

from msgspec import Struct
from msgspec.structs import replace

from proofbook.checking.code import CodeTree
from proofbook.checking.patch_secrets import without_files_secrets
from proofbook.evidence.pictures import without_pictures
from proofbook.git import net
from proofbook.git.base import BaseBranch
from proofbook.git.diff import Differ, Stretch
from proofbook.git.history import (
    Mainline,
    blobs_in_history,
    commits_by_card,
    commits_outside,
    find_commits,
    own_files_added,
)
from proofbook.git.patches import Edit
from proofbook.model.cards import Card
from proofbook.model.change import Change, Commit, FileChange
from proofbook.model.review import RunRecord
from proofbook.store import records


class Arrival(Struct, frozen=True):
    """How a seal came into the history that is checked out."""

    commit: Commit  # that added it
    branch: Sequence[Commit]  # the merged branch that holds that commit, oldest first; else the commit alone
    is_shared: bool  # other cards' seals came with these


class History:
    """`reported` has a key for each card, its id in upper case, with the commits that the loop says it made."""

    def __init__(
        self, tree: CodeTree, base: BaseBranch, known: frozenset[str], reported: Mapping[str, Sequence[str]]
    ) -> None:
        self.tree, self.repo, self.base = tree, tree.repo, base
        self.known, self._reported = known.union(reported), reported
        self._differ = Differ(self.repo)
        self._edits: dict[str, list[Edit]] = {}
        self._by_commit: dict[tuple[str, bool], list[Edit]] = {}
        self._ancestors: dict[str, KeysView[str]] = {}
        self._found: dict[str, Commit] = {}
        self._blobs: dict[str, frozenset[str]] = {}

    @cached_property
    def mainline(self) -> Mainline:
        return Mainline(self.repo, self.base, self._elsewhere)

    @cached_property
    def _commits(self) -> dict[str, tuple[Commit, ...]]:
        return commits_by_card(self.repo, self._reported, self.known, self._reported)

    @cached_property
    def _elsewhere(self) -> frozenset[str]:
        return commits_outside(self.repo, [self.repo.head])

    def load(self) -> None:
        """Read now, so that workers started later do not each read for themselves."""
        _ = self._commits, self.mainline, self._elsewhere, self.base.found, self.arrivals

    def commits(self, card: Card) -> tuple[Commit, ...]:
        """On any branch. Of a commit and its copy by a rebase, only the one that is checked out."""
        subjects = {commit.subject for commit in self.here(card)}
        every = self._commits[card.id.upper()]
        return tuple(c for c in every if c.hash not in self._elsewhere or c.subject not in subjects)

    def here(self, card: Card) -> tuple[Commit, ...]:
        """Less those that only another branch holds."""
        elsewhere = self._elsewhere
        return tuple(commit for commit in self._commits[card.id.upper()] if commit.hash not in elsewhere)

    def unmerged(self, card: Card, record: RunRecord | None = None) -> tuple[Commit, ...]:
        """With a record, only those that it tells of: another branch may have used the card's id again."""
        found = self.mainline.unmerged(self.commits(card))
        subjects = {commit.subject for commit in record.change.commits} if record and found else None
        return tuple(commit for commit in found if subjects is None or commit.subject in subjects)

    def ancestors(self, tip: str) -> KeysView[str]:
        """Newest first."""
        if tip not in self._ancestors:
            self._ancestors[tip] = dict.fromkeys(self.repo.lines("rev-list", tip, "--")).keys()
        return self._ancestors[tip]

    def brought_by(self, merges: Sequence[Commit]) -> list[list[Commit]]:
        """The commits of each merged branch, oldest first. What it had merged into itself is left out."""
        return self._commits_of([self._line_to(merge.parents[1]) for merge in merges])

    @cached_property
    def arrivals(self) -> dict[str, Arrival]:
        """By the name of the run, which stays when a card's folder is moved."""
        if not (self.repo.head and self.base.listing(self.repo.head)):
            return {}
        added = ((commit, path.split("/")) for commit, path in own_files_added(self.repo, self._parents))
        # The oldest commit is the last.
        seals = {path[-2]: (commit, path[-3]) for commit, path in added if path[2:] and path[-1] == records.NAME}
        cards: dict[str, set[str]] = {}
        for commit, card in seals.values():
            cards.setdefault(commit, set()).add(card)
        merges = (parents for name, parents in self._parents.items() if parents[1:] and name in self._own_line)
        merged = (self._line_to(parents[1]) for parents in merges)
        lines = [*([name] for name in cards), *(line for line in merged if not cards.keys().isdisjoint(line))]
        found = {}
        for line in self._commits_of(lines):
            is_shared = len({card for commit in line for card in cards.get(commit.hash, ())}) > 1
            found.update({commit.hash: Arrival(commit, line, is_shared) for commit in line})
        return {run: found[commit] for run, (commit, _) in seals.items()}

    @cached_property
    def ages(self) -> dict[str, int]:
        """Of each checked-out commit, how many are newer."""
        return {name: place for place, name in enumerate(self._parents)}

    def leading_to(self, commit: Commit, count: int) -> list[Commit]:
        """So many of the commits just before it, oldest first."""
        line = [commit.hash]
        while len(line) <= count and (parents := self._parents[line[-1]]):
            line.append(parents[0])
        return self._commits_of([line[:0:-1]])[0]

    def _line_to(self, name: str) -> list[str]:
        line = []
        while name in self._parents and name not in self._own_line:
            line.append(name)
            name = "".join(self._parents[name][:1])
        return line[::-1]

    def _commits_of(self, lines: Sequence[Sequence[str]]) -> list[list[Commit]]:
        self._found |= find_commits(self.repo, {name for line in lines for name in line} - self._found.keys())
        return [[self._found[name] for name in line] for line in lines]

    @cached_property
    def _parents(self) -> dict[str, list[str]]:
        """Each commit comes before its parents."""
        rows = map(str.split, self.repo.lines("rev-list", "--date-order", "--parents", self.repo.head, "--"))
        return {name: parents for name, *parents in rows}

    @cached_property
    def _own_line(self) -> set[str]:
        """The commits that were made on what is checked out, or on the base, and not merged into it."""
        found = set()
        for name in (self.repo.head, *([self.base.found.fork] if self.base.found else ())):
            while name and name not in found:
                found.add(name)
                name = "".join(self._parents.get(name, ())[:1])
        return found

    def blobs(self, tip: str) -> frozenset[str]:
        if tip not in self._blobs:
            self._blobs[tip] = blobs_in_history(self.repo, tip)
        return self._blobs[tip]

    def stretches(self, card: Card, commits: Sequence[Commit]) -> list[Stretch]:
        wanted = self.tree.is_project_path
        return net.stretches_of(card.id.upper(), commits, wanted, is_shallow=bool(self.repo.unknown))

    def read_diffs(self, cards: Sequence[Card], *, patches: bool = True) -> None:
        """Read these cards' diffs in one go, in place of any read before."""
        stretches = {card.id.upper(): self.stretches(card, self.commits(card)) for card in cards}
        self._edits, self._by_commit = net.net_edits(self._differ, stretches, patches=patches), {}

    def edits(self, card: Card) -> list[Edit]:
        """The net edits of all its commits."""
        if card.id.upper() not in self._edits:
            self.read_diffs([card])
        return self._edits[card.id.upper()]

    def edits_by_commit(self, commits: Sequence[Commit], *, patches: bool) -> list[list[Edit]]:
        """Those that were not asked for since `read_diffs` are read in one go. None of the commits is a merge."""
        unread = {commit.hash: commit for commit in commits if (commit.hash, patches) not in self._by_commit}
        stretches = [Stretch("".join(c.parents), c.hash, self.tree.is_project_path) for c in unread.values()]
        read = self._differ.edits(stretches, patches=patches)
        self._by_commit.update(((name, patches), edits) for name, edits in zip(unread, read, strict=True))
        return [self._by_commit[commit.hash, patches] for commit in commits]

    def change(self, card: Card) -> Change:
        return self.change_from(self.commits(card), self.edits(card))

    def change_from(self, commits: Sequence[Commit], edits: Iterable[Edit], *, is_partial: bool = False) -> Change:
        by_file = net.by_file(edits)
        shown = tuple(self._as_shown(net.as_file(own, commits), own) for own in by_file)
        unknown = "partial" if is_partial or (commits and self._differ.is_partial) else self.repo.unknown
        # A shallow clone that reaches the base holds all of a branch's work.
        is_whole = not unknown or (unknown == "shallow" and bool(self.base.found and not self.base.found.is_own))
        return Change(tuple(commits), shown, unknown, net.digest_of_edits(by_file) if is_whole else "")

    def _as_shown(self, file: FileChange, edits: Sequence[Edit]) -> FileChange:
        if not file.patch:
            return file
        # A picture in a diff would pass the check on who may see pictures.
        return replace(file, patch=without_files_secrets(without_pictures(file.patch), edits, self.tree, self.base))
