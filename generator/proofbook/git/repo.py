"""Runs git. A folder that is no repository, or a machine without git, gives unknown facts and no error."""

import hashlib
import os
import shutil
import signal
import tempfile
import threading
import time
import weakref
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext, suppress
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, BinaryIO, Literal, TypeVar

from msgspec import Struct

from proofbook.errors import ProofbookError
from proofbook.git import environment

if TYPE_CHECKING:
    from git import Git

FETCH_SECONDS = 30.0  # for all that one command fetches into a partial clone

Variables = Mapping[str, str]
_T = TypeVar("_T")
_SETTINGS = ("config", "--list", "-z")


class _Checkout(Struct, frozen=True):
    top: str
    git_dir: str
    prefix: str
    shallow: str
    hash_name: str
    head: str = ""


class Repo:
    """`own_names` are the files and folders in `folder` that git is not asked about when the question is the code."""

    def __init__(self, folder: Path, own_names: Sequence[str] = ()) -> None:
        self.folder, self.own_names = folder, own_names
        # By process too, since a fork must not read its parent's.
        self._started: dict[tuple[object, ...], Git.AutoInterrupt] = {}
        weakref.finalize(self, _end_unread, self._started)
        self._location: Variables = {}
        self._fetch_seconds = FETCH_SECONDS

    @cached_property
    def _git(self) -> "Git":
        from git import Git

        return Git(self.folder)

    def _start(
        self, args: Sequence[str], stdin: bytes | None = None, env: Variables | None = None, *, detached: bool = False
    ) -> "Git.AutoInterrupt":
        git, variables = self._git, {**environment.VARIABLES, **self._location, **(env or {})}
        command = ["git", *(part for setting in environment.SETTINGS for part in ("-c", setting)), *args]
        with _file_holding(stdin) if stdin else nullcontext() as source, environment.without_inherited_variables():
            return git.execute(command, istream=source, as_process=True, env=variables, start_new_session=detached)

    def ahead(self, *args: str) -> None:
        """Start a command now, whose output will be asked for soon."""
        if self.exists and (key := (os.getpid(), *args)) not in self._started:
            self._started[key] = self._start(args)

    def look_ahead(self) -> None:
        if "settings" not in vars(self):
            self.ahead(*_SETTINGS)

    @contextmanager
    def stream(
        self, *args: str, stdin: bytes | None = None, check: bool = True, env: Variables | None = None
    ) -> Iterator[IO[bytes]]:
        """The output of a git command as it comes."""
        running = self._started.pop((os.getpid(), *args), None) or self._start(args, stdin, env)
        assert running.proc and running.proc.stdout
        with running.proc as process:
            yield running.proc.stdout
            _, complaint = process.communicate()
        if check and process.returncode:
            name = next(word for word in args if word.replace("-", "").isalpha() and not word.startswith("-"))
            problem = f"`git {name}` failed: {complaint.decode(errors='replace').strip()[-300:]}"
            raise ProofbookError("GIT_FAILED", problem, "Mend the repository, then try again.", path=self.folder)

    def run(self, *args: str, stdin: bytes | None = None, check: bool = True, env: Variables | None = None) -> bytes:
        with self.stream(*args, stdin=stdin, check=check, env=env) as output:
            return output.read()

    def lines(self, *args: str, stdin: bytes | None = None, check: bool = True) -> list[str]:
        return self.run(*args, stdin=stdin, check=check).decode(errors="replace").splitlines()

    def paths(self, *args: str) -> list[str]:
        """The fields of a command that was given `-z`."""
        return [os.fsdecode(field) for field in self.run(*args).split(b"\0") if field]

    def read_objects(
        self, parse: Callable[[IO[bytes]], _T], *args: str, stdin: bytes | None = None, env: Variables | None = None
    ) -> _T | None:
        """Parse a command that reads old trees or files. None if a partial clone lacks them and cannot fetch them."""
        try:
            with self.stream(*args, stdin=stdin, env=env) as output:
                return parse(output)
        except ProofbookError:
            if not any(name.endswith((".promisor", "extensions.partialclone")) for name in self.settings):
                raise
        if self._fetch_seconds <= 0:
            return None
        # With no terminal, ssh cannot wait for a passphrase.
        running = self._start(args, stdin, {**(env or {}), "GIT_NO_LAZY_FETCH": "0"}, detached=True)
        assert running.proc and running.proc.stdout
        started, timer = time.monotonic(), threading.Timer(self._fetch_seconds, _end_with_children, [running.proc.pid])
        with running.proc as process:
            timer.start()
            try:
                parsed = parse(running.proc.stdout)
                process.communicate()
            finally:
                timer.cancel()
                if process.poll() is None:
                    _end_with_children(process.pid)
        self._fetch_seconds = 0 if process.returncode else self._fetch_seconds - (time.monotonic() - started)
        return None if process.returncode else parsed

    @cached_property
    def _checkout(self) -> _Checkout | None:
        if not shutil.which("git"):
            return None
        if found := self._discover():
            return found
        if (self.folder / ".git").exists():
            # A repository that git refuses must not pass for none: its code could not be checked.
            self.run("rev-parse", "--show-toplevel")
        # Only the environment can name a repository that is kept apart from its work tree.
        named = {name: os.path.realpath(os.environ[name]) for name in ("GIT_DIR", "GIT_WORK_TREE") if os.getenv(name)}
        if len(named) == 2 and self.folder.resolve().is_relative_to(named["GIT_WORK_TREE"]):
            self._location = named
            return self._discover()
        return None

    def _discover(self) -> _Checkout | None:
        query = "--show-toplevel --absolute-git-dir --show-prefix --is-shallow-repository --show-object-format"
        answer = self.run("rev-parse", *query.split(), "--verify", "--quiet", "HEAD", check=False)
        return _Checkout(*map(os.fsdecode, answer.splitlines())) if answer else None

    @property
    def exists(self) -> bool:
        return self._checkout is not None

    @property
    def unknown(self) -> Literal["", "no-git", "no-repository", "shallow"]:
        """Why history may be missing."""
        if self._checkout is None:
            return "no-repository" if shutil.which("git") else "no-git"
        return "shallow" if self._checkout.shallow == "true" else ""

    @cached_property
    def top(self) -> Path:
        return Path(self._checkout.top) if self._checkout else self.folder

    @property
    def git_dir(self) -> Path:
        """That of this work tree, which holds its index."""
        return Path(self._checkout.git_dir) if self._checkout else self.folder / ".git"

    @property
    def prefix(self) -> str:
        """The folder's path from the top: empty, or ending in `/`."""
        return self._checkout.prefix if self._checkout else ""

    @property
    def head(self) -> str:
        """Empty before the first commit."""
        return self._checkout.head if self._checkout else ""

    def commit_of(self, name: str) -> str:
        """Empty if git knows no commit by this name."""
        return "".join(self.lines("rev-parse", "--verify", "-q", "--end-of-options", f"{name}^{{commit}}", check=False))

    @property
    def empty_tree(self) -> str:
        return hashlib.new(self._checkout.hash_name if self._checkout else "sha1", b"tree 0\0").hexdigest()

    def from_top(self, *args: str) -> tuple[str, ...]:
        """The command, set to take and give paths from the top."""
        return ("-C", str(self.top), *args)

    def about_code(self, *args: str) -> tuple[str, ...]:
        """The command, asked about the whole tree less our own files."""
        excluded = (f":(exclude,literal){self.prefix}{name}" for name in self.own_names)
        return self.from_top("--no-literal-pathspecs", *args, "--", *excluded)

    @cached_property
    def settings(self) -> dict[str, str]:
        """Sections and keys are in lower case. A key that stands alone is `true`."""
        entries = (entry.partition("\n") for entry in self.paths(*_SETTINGS)) if self.exists else ()
        return {name: value if has_value else "true" for name, has_value, value in entries}

    def setting(self, name: str) -> str:
        section, _, rest = name.partition(".")
        middle, dot, key = rest.rpartition(".")
        value = self.settings.get(f"{section.lower()}.{middle}{dot}{key.lower()}", "")
        return os.fsencode(value).decode(errors="replace")

    @property
    def origin_url(self) -> str:
        return self.setting("remote.origin.url")

    def push_urls(self) -> list[tuple[str, str]]:
        """Each remote's name and each URL that a push to it would reach, with git's rewriting applied."""
        names = self.lines("remote") if self.exists else []
        return [(name, url) for name in names for url in self.lines("remote", "get-url", "--push", "--all", "--", name)]


@contextmanager
def _file_holding(data: bytes) -> Iterator[BinaryIO]:
    with tempfile.TemporaryFile() as file:
        file.write(data)
        file.seek(0)
        yield file


def _end_unread(started: Mapping[tuple[object, ...], "Git.AutoInterrupt"]) -> None:
    """The commands that were started ahead, and then not needed."""
    for (owner, *_), running in started.items():
        if owner == os.getpid() and running.proc:
            with running.proc as process:
                process.terminate()


def _end_with_children(process: int) -> None:
    with suppress(OSError):
        (os.killpg if hasattr(os, "killpg") else os.kill)(process, signal.SIGTERM)
