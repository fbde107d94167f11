"""Which commits belong to which card, and whether they have reached the default branch."""

import os
import re
from collections.abc import Collection, Iterator, Mapping, Sequence
from datetime import UTC, datetime

from proofbook.git.base import BaseBranch
from proofbook.git.repo import Repo
from proofbook.model.change import Commit
from proofbook.model.ids import ids_of_commit

_HASH = re.compile(r"[0-9a-fA-F]{7,64}")
_LOG = ("rev-list", "--encoding=UTF-8", "--format=%x00%H %ct %P%n%B%x00")
ALL_REFS = ("for-each-ref", "--format=%(objectname) %(refname) %(symref) %(HEAD)")
_FEW_CARDS = 20  # up to here git's own search beats reading every message


def commits_by_card(
    repo: Repo, cards: Collection[str], known: Collection[str], reported: Mapping[str, Sequence[str]]
) -> dict[str, tuple[Commit, ...]]:
    """Each card's commits, oldest first: those whose message names it, and those that its cycles reported.

    Ids are upper case. `known` holds all the project's ids, so that the longest one in a name wins.
    """
    if not repo.exists or not cards:
        return dict.fromkeys(cards, ())
    found: dict[str, dict[str, Commit]] = {card: {} for card in cards}
    for commit in _commits(repo.run(*log_command(repo, cards))):
        for card in ids_of_commit(commit.subject, commit.body, known):
            if card in found:
                found[card][commit.hash] = commit
    absent = {card: [name for name in reported.get(card, ()) if name not in found[card]] for card in cards}
    resolved = find_commits(repo, {name for names in absent.values() for name in names})
    for card, names in absent.items():
        if more := {resolved[name].hash: resolved[name] for name in names if name in resolved}:
            found[card] = dict(sorted({**found[card], **more}.items(), key=lambda entry: entry[1].time))
    return {card: tuple(commits.values()) for card, commits in found.items()}


def log_command(repo: Repo, cards: Collection[str]) -> list[str]:
    search = ["-i", "-F", *(f"--grep={card}" for card in cards)] if len(cards) <= _FEW_CARDS else []
    return [*_LOG, "--date-order", "--reverse", *search, *_tips(repo), "--"]


def commits_between(repo: Repo, old: Sequence[str], new: str) -> list[Commit]:
    """Those that `new` holds and none of `old` does, each after its parents."""
    if not new or new in old:
        return []
    return list(_commits(repo.run(*_LOG, "--date-order", "--reverse", new, "--not", *old, "--")))


def find_commits(repo: Repo, hashes: Collection[str]) -> dict[str, Commit]:
    """The commits that exist, by the whole or short hash that was given. Names of branches are not hashes."""
    names = [name for name in hashes if _HASH.fullmatch(name)]
    if not names or not repo.exists:
        return {}
    answers = repo.lines("cat-file", "--batch-check", stdin="".join(f"{name}\n" for name in names).encode())
    whole = {
        name: fields[0]
        for name, fields in zip(names, map(str.split, answers), strict=True)
        if fields[1] == "commit" and fields[0].startswith(name.lower())
    }
    if not whole:
        return {}
    log = repo.run(*_LOG, "--no-walk", "--stdin", stdin="\n".join(whole.values()).encode())
    commits = {commit.hash: commit for commit in _commits(log)}
    return {name: commits[full] for name, full in whole.items()}


def last_commit_before(repo: Repo, time: datetime) -> str:
    if not repo.head:
        return ""
    return "".join(repo.lines("rev-list", "-1", f"--min-age={int(time.timestamp())}", repo.head, "--"))


def head_at(repo: Repo, moment: float) -> str:
    """What this work tree had checked out just before then, or when it was made. Without a reflog, dates must do."""
    second = int(moment) - 1
    logged = repo.lines("rev-parse", "--verify", "--quiet", f"HEAD@{{@{second} +0000}}", check=False)
    return "".join(logged) or last_commit_before(repo, datetime.fromtimestamp(second, UTC)) or repo.head


def refs_state(repo: Repo) -> bytes:
    """Differs whenever the history, or the branch that is checked out, may differ."""
    if not repo.exists:
        return repo.unknown.encode()
    return repo.run(*ALL_REFS) + (repo.head + repo.unknown).encode()


def commits_outside(repo: Repo, tips: Collection[str]) -> frozenset[str]:
    """What some branch or tag holds, and none of `tips` does."""
    return frozenset(repo.lines(*outside_command(repo, tips))) if repo.exists else frozenset()


def outside_command(repo: Repo, tips: Collection[str]) -> list[str]:
    return ["rev-list", *_tips(repo), "--not", *filter(None, tips), "--"]


def held_by(repo: Repo, tip: str, hashes: Collection[str]) -> set[str]:
    """Those of these commits that `tip` descends from, or is."""
    found = find_commits(repo, hashes)
    if not (found and find_commits(repo, [tip])):
        return set()
    return found.keys() - repo.lines("rev-list", "--stdin", stdin="\n".join((*found, f"^{tip}")).encode())


def blobs_in_history(repo: Repo, tip: str) -> frozenset[str]:
    """Each content that a file of the project has had."""
    log = repo.about_code("diff-tree", "--stdin", "--root", "-r", "-c", "--raw", "--no-renames")
    request = repo.run("rev-list", tip, "--")
    rows = (repo.read_objects(lambda output: output.read(), *log, stdin=request) or b"").splitlines()
    return frozenset(row.partition(b"\t")[0].split()[-2].decode() for row in rows if row.startswith(b":"))


def own_files_added(repo: Repo, hashes: Collection[str]) -> Iterator[tuple[str, str]]:
    """Each of these commits with each file that it added to our own folders. A merge adds none."""
    question = ("diff-tree", "--stdin", "--root", "-r", "-z", "--name-status", "--no-renames", "--diff-filter=A")
    command = repo.from_top(*question, "--", *(repo.prefix + name for name in repo.own_names))
    request = "".join(f"{name}\n" for name in hashes).encode()
    output = repo.read_objects(lambda stream: os.fsdecode(stream.read()), *command, stdin=request) or ""
    commit, fields = "", iter(output.split("\0"))
    for field in fields:
        if field == "A":
            yield commit, next(fields)
        else:
            commit = field


class Mainline:
    """The default branch, here and on the remotes. Without one, nothing is known."""

    def __init__(self, repo: Repo, base: BaseBranch, outside_head: frozenset[str] | None = None) -> None:
        """`outside_head` is what `commits_outside` gives for HEAD, if that is known already."""
        self._repo, tips = repo, base.tips(base.default).values()
        self.name = base.default if tips else ""
        self.checked_out = bool(tips) and base.branch == self.name
        if outside_head is not None and set(tips) == {repo.head}:
            self._outside = outside_head
        else:
            self._outside = commits_outside(repo, tips) if tips else frozenset()

    def unmerged(self, commits: Sequence[Commit]) -> tuple[Commit, ...]:
        """A card's commits that the branch lacks. A later commit of the card on it is taken for their squash."""
        if self._repo.unknown:
            return ()
        merged = [commit for commit in commits if commit.hash not in self._outside]
        outside = [commit for commit in commits if commit.hash in self._outside]
        return tuple(c for c in outside if not any(self._follows(squash, c) for squash in reversed(merged)))

    def _follows(self, later: Commit, earlier: Commit) -> bool:
        if later.time != earlier.time:
            return later.time > earlier.time
        return self._repo.lines("merge-base", later.hash, earlier.hash, check=False) != [later.hash]


def _tips(repo: Repo) -> list[str]:
    # Not --all: a stash is named after its branch and the commit under it, and would pass for the card's work.
    return ["--branches", "--remotes", "--tags", *([repo.head] if repo.head else [])]


def _commits(log: bytes) -> Iterator[Commit]:
    for entry in log.decode(errors="replace").split("\0")[1::2]:
        header, _, message = entry.partition("\n")
        name, time, *parents = header.split()
        subject, _, body = message.strip().partition("\n")
        yield Commit(name, int(time), subject, body.strip(), tuple(parents))
