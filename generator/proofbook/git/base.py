"""The base: the branch that the checked-out work is to be merged into, and our files as they are there."""

import hashlib
import os
import shlex
from collections.abc import Collection, Mapping
from fnmatch import fnmatchcase
from functools import cached_property
from pathlib import Path
from typing import IO
from urllib.parse import unquote

from msgspec import Struct

from proofbook.errors import ProofbookError
from proofbook.files import RealPaths
from proofbook.git.repo import Repo
from proofbook.model.branch import Base

_USUAL_DEFAULTS = ("main", "master", "trunk")
_TARGET_VARIABLES = ("GITHUB_BASE_REF", "CI_MERGE_REQUEST_TARGET_BRANCH_NAME")
_BRANCH_VARIABLES = ("GITHUB_HEAD_REF", "CI_MERGE_REQUEST_SOURCE_BRANCH_NAME", "CI_COMMIT_BRANCH", "GITHUB_REF_NAME")
_REFS = (
    "for-each-ref",
    "--format=%(refname) %(objectname) %(symref) %(upstream) %(HEAD)",
    "refs/heads",
    "refs/remotes",
)
_LOCAL, _REMOTE = "refs/heads/", "refs/remotes/"


class _Ref(Struct, frozen=True):
    commit: str
    leads_to: str
    upstream: str
    mark: str  # `*` if it is checked out


class BaseBranch:
    """`given` is what `--base` names."""

    def __init__(self, repo: Repo, given: str = "") -> None:
        self._repo, self.given = repo, given
        self._listings: dict[str, dict[str, str]] = {}
        self._by_end: dict[str, dict[str, str]] = {}
        self._real = RealPaths()
        self._keeps_runs: dict[str, bool] = {}
        self._contents: dict[str, bytes | None] = {}

    def look_ahead(self) -> None:
        if "_refs" not in vars(self):
            self._repo.ahead(*_REFS)

    @cached_property
    def checked_out(self) -> tuple[str, list[str]]:
        """The ref of the branch that is checked out, if any, and of the others that stand at the same commit."""
        here = {n: ref for n, ref in self._refs.items() if n.startswith(_LOCAL) and ref.commit == self._repo.head}
        return next((n for n, ref in here.items() if ref.mark == "*"), ""), [n for n in here if here[n].mark != "*"]

    @cached_property
    def found(self) -> Base | None:
        """None without a commit, or where this clone lacks the base or the commit at which the branch left it."""
        if not self._repo.head:
            return None
        if self.given:
            return self._nearest(self.tips(self.given) or self._revision(self.given), is_own=False)
        if target := _first_set(_TARGET_VARIABLES):
            return self._nearest(self.tips(target), is_own=False)
        if not self.default or self.branch != self.default:
            return self._nearest(self.tips(self.default), is_own=False)
        own = self._refs.get(f"{_LOCAL}{self.default}")
        upstream = {_short(own.upstream): self._refs[own.upstream].commit} if own and own.upstream in self._refs else {}
        head = self._repo.head
        return self._nearest(upstream, is_own=True) or Base("HEAD", head, head, self.branch, is_own=True)

    def require(self) -> None:
        """Without the base nothing could be compared, which must not pass for a branch that changes nothing."""
        if self.found or not self._repo.head:
            return
        wanted = self.given or _first_set(_TARGET_VARIABLES) or self.default
        remote = next(iter(self._remotes), "origin")
        name = wanted.removeprefix(f"{remote}/") or "*"
        depth = ["--unshallow"] if self._repo.unknown == "shallow" else []
        fetch = shlex.join(["git", "fetch", *depth, remote, f"+{_LOCAL}{name}:{_REMOTE}{remote}/{name}"])
        problem = (
            f"this clone lacks the base, {wanted or 'the default branch'}, or the commit at which this branch left it"
        )
        raise ProofbookError("BASE_NOT_FOUND", problem, f"Run `{fetch}`, or name another base with --base.")

    @cached_property
    def branch(self) -> str:
        """CI checks out a bare commit, and gives the branch's name in the environment."""
        own, named = self.checked_out[0].removeprefix(_LOCAL), _first_set(_BRANCH_VARIABLES)
        return (named or own) if _first_set(_TARGET_VARIABLES) else (own or named)

    @cached_property
    def default(self) -> str:
        """The default branch's name; empty where it cannot be told."""
        usual = next(filter(self.tips, _USUAL_DEFAULTS), "")
        head = self._refs.get(f"{_REMOTE}origin/HEAD")
        named = os.environ.get("CI_DEFAULT_BRANCH") or (head and head.leads_to.removeprefix(f"{_REMOTE}origin/"))
        if named and (named == usual or not (usual and self._origin_is_work_tree())):
            return named
        alone = not usual and len(self._refs) == 1 and not self._remotes
        return usual or (_short(next(iter(self._refs))) if alone else "")

    def name_of(self, path: Path) -> str:
        """As git names a file of the project; empty for one outside the repository."""
        folder, name = os.path.split(path)
        real, top = os.path.join(self._real.of_folder(folder), name), os.path.join(self._repo.top, "")
        return real.removeprefix(top).replace(os.sep, "/") if real.startswith(top) else ""

    def path_of(self, name: str) -> Path:
        return self._repo.top / name

    @cached_property
    def tracks_project(self) -> bool:
        """Whether the base has any file of ours. If not, it has no rules to compare with."""
        repo, names = self._repo, (self._repo.prefix + name for name in self._repo.own_names)
        rows = repo.lines(*repo.from_top("ls-tree", self.found.tip, "--", *names)) if self.found else []
        return any(not row.startswith(("120000", "160000")) for row in rows)  # a link or a submodule holds none

    def listing(self, commit: str) -> Mapping[str, str]:
        """The files in our own folders at a commit, with their blobs."""
        if commit not in self._listings:
            if self.found and commit == self.found.tip and not self.tracks_project:
                return {}
            repo = self._repo
            command = repo.from_top("ls-tree", "-r", "-z", commit, "--", *(repo.prefix + n for n in repo.own_names))
            output = repo.read_objects(lambda stream: os.fsdecode(stream.read()), *command) or ""
            rows = (row.partition("\t") for row in output.split("\0")[:-1])
            self._listings[commit] = {name: facts.rpartition(" ")[2] for facts, _, name in rows}
        return self._listings[commit]

    def name_in(self, commit: str, path: Path) -> str:
        """Of a run's record or a sign-off, at a commit; empty if it is not there. Its card may have moved since."""
        name, listing = self.name_of(path), self.listing(commit)
        if name in listing:
            return name
        if commit not in self._by_end:
            self._by_end[commit] = {_end_of(each): each for each in listing}
        return self._by_end[commit].get(_end_of(name), "")

    def keeps_runs(self, commit: str, run: Path) -> bool:
        """Whether a seal reaches the base by git: not if our folder is untracked there, ignored, or a repository."""
        if commit not in self._keeps_runs:
            is_tracked = any("/" in name.removeprefix(self._repo.prefix) for name in self.listing(commit))
            # Rules that ignore one run ignore them all.
            question = self._repo.from_top("--no-literal-pathspecs", "check-ignore", "--no-index", self.name_of(run))
            self._keeps_runs[commit] = is_tracked and not self._repo.run(*question, check=False)
        return self._keeps_runs[commit]

    def read(self, wanted: Collection[tuple[str, str]]) -> list[bytes | None]:
        """The content of each commit and name; None where there is no such file."""
        keys = [f"{commit}:{name}" if commit and name and "\n" not in name else "" for commit, name in wanted]
        if unread := [key for key in dict.fromkeys(keys) if key and key not in self._contents]:
            request = os.fsencode("\n".join(unread) + "\n")
            found = self._repo.read_objects(_blobs, "cat-file", "--batch", stdin=request)
            if found is None:
                cure = "Fetch it, or make the clone without --filter."
                raise ProofbookError("BASE_NOT_FOUND", "this partial clone lacks a file of the base", cure)
            self._contents.update(zip(unread, found, strict=True))
        return [self._contents.get(key) for key in keys]

    def removed_from(self, folder: Path, pattern: str = "*") -> list[bytes]:
        """The content of the `removed` files of a card's folder or ours, also from before the folder was moved."""
        parts = ((commit, name, f"/{name}".rpartition(f"/{folder.name}/")) for name, commit in self.removed.items())
        within = ((commit, name, rest) for commit, name, (_, found, rest) in parts if found)
        gone = [(c, name) for c, name, rest in within if fnmatchcase(rest, pattern) and not (folder / rest).exists()]
        return [*filter(None, self.read(gone))]

    @cached_property
    def removed(self) -> dict[str, str]:
        """Our files that the branch has had since its fork, and that are gone from the disk, with a commit of each."""
        repo, found, commit, touched = self._repo, self.found, "", {}
        if found is None or found.fork == repo.head:
            return {}
        tips = {repo.head, *self.tips(self.branch).values()}  # the remote's too, which a local squash leaves as it was
        commits = repo.run("rev-list", "--no-merges", *tips, "--not", found.fork, "--")
        question = ("diff-tree", "--stdin", "-r", "-z", "--name-status", "--no-renames", "--diff-filter=AD")
        command = repo.from_top(*question, "--", *(repo.prefix + name for name in repo.own_names))
        fields = iter(
            (repo.read_objects(lambda out: os.fsdecode(out.read()), *command, stdin=commits) or "").split("\0")
        )
        for field in fields:
            if field in ("A", "D"):
                touched[next(fields)] = commit if field == "A" else f"{commit}^"
            else:
                commit = field
        return {name: commit for name, commit in touched.items() if not self.path_of(name).exists()}

    def is_surely_same(self, commit: str, path: Path) -> bool:
        """Whether a listing that was read already shows the file as it is now, which saves asking git for it."""
        blob = self._listings.get(commit, {}).get(self.name_of(path))
        if not (blob and path.is_file()):
            return False
        data = path.read_bytes()
        return (
            hashlib.new("sha1" if len(blob) == 40 else "sha256", b"blob %d\0%s" % (len(data), data)).hexdigest() == blob
        )

    @cached_property
    def _refs(self) -> dict[str, _Ref]:
        rows = (line.split(" ", 4) for line in (self._repo.lines(*_REFS) if self._repo.exists else ()))
        return {name: _Ref(*facts) for name, *facts in rows}

    @cached_property
    def _remotes(self) -> list[str]:
        return sorted(self._repo.lines("remote"), key=lambda name: name != "origin")

    def tips(self, branch: str) -> dict[str, str]:
        """The branch on each remote, then here."""
        remote = (name for name in self._refs if name.startswith(_REMOTE) and name.split("/", 3)[-1] == branch)
        names = [*remote, f"{_LOCAL}{branch}"] if branch != "HEAD" else []
        return {_short(name): self._refs[name].commit for name in names if name in self._refs}

    def _revision(self, name: str) -> dict[str, str]:
        commit = self._repo.commit_of(name)
        return {name: commit} if commit else {}

    def _nearest(self, tips: Mapping[str, str], *, is_own: bool) -> Base | None:
        """A branch and its remote may each be behind the other. The one that shares more with this work is meant."""
        best: Base | None = None
        for tip, name in {tip: name for name, tip in tips.items()}.items():
            if not (fork := self._merge_base(tip, self._repo.head)):
                continue
            earlier, later = (best.tip, tip) if best and best.fork == fork else (best.fork if best else "", fork)
            if best is None or self._merge_base(earlier, later) == earlier:
                best = Base(name, tip, fork, self.branch, is_own)
        return best

    def _merge_base(self, one: str, other: str) -> str:
        return one if one == other else "".join(self._repo.lines("merge-base", one, other, check=False))

    def _origin_is_work_tree(self) -> bool:
        """A clone of one takes whichever branch was checked out there for the default."""
        return (self._repo.top / unquote(self._repo.origin_url.removeprefix("file://")) / ".git").exists()


def _first_set(variables: Collection[str]) -> str:
    return next(filter(None, map(os.environ.get, variables)), "")


def _short(ref: str) -> str:
    return ref.split("/", 2)[2]


def _blobs(output: IO[bytes]) -> list[bytes | None]:
    found: list[bytes | None] = []
    for header in output:
        *_, kind, size = header.split()
        content = output.read(int(size) + 1)[:-1] if size.isdigit() else None
        found.append(content if kind == b"blob" else None)
    return found


def _end_of(name: str) -> str:
    """The card's folder, a folder in it, and the file."""
    return "/".join(name.split("/")[-3:])
