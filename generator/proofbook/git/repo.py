"""Runs git. A folder that is no repository, or a machine without git, gives unknown facts and no error."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import IO, TYPE_CHECKING, Literal

from proofbook.errors import ProofbookError

if TYPE_CHECKING:
    from git import Git

# Neither the user's settings nor a hook's may change what we parse, or make git run other programs.
_SETTINGS: tuple[str, ...] = (
    "core.quotepath=false",
    "core.fsmonitor=false",
    "log.showSignature=false",
    "color.ui=false",
)
# By default git maps whole packs, which at 10,000 cards is 250 MB for a plain `git log`.
_SETTINGS += ("core.packedGitLimit=128m", "core.packedGitWindowSize=16m")
_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_LITERAL_PATHSPECS": "1", "GIT_NO_LAZY_FETCH": "1"}


class Repo:
    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._started: dict[tuple[str, ...], Git.AutoInterrupt] = {}

    @cached_property
    def _git(self) -> "Git":
        from git import Git

        return Git(self.folder)

    def _start(self, args: tuple[str, ...], stdin: bytes | None = None) -> "Git.AutoInterrupt":
        import tempfile

        command = ["git", *(part for setting in _SETTINGS for part in ("-c", setting)), *args]
        with tempfile.TemporaryFile() as source:
            source.write(stdin or b"")
            source.seek(0)
            return self._git.execute(command, istream=source, as_process=True, env=_ENVIRONMENT)

    def ahead(self, *args: str) -> None:
        """Start a command now, whose output will be asked for soon."""
        if self.exists and args not in self._started:
            self._started[args] = self._start(args)

    @contextmanager
    def stream(self, *args: str, stdin: bytes | None = None, check: bool = True) -> Iterator[IO[bytes]]:
        """The output of a git command as it comes."""
        running = self._started.pop(args, None) or self._start(args, stdin)
        assert running.proc and running.proc.stdout
        with running.proc as process:
            yield running.proc.stdout
            _, complaint = process.communicate()
        if check and process.returncode:
            problem = f"`git {args[0]}` failed: {complaint.decode(errors='replace').strip()[-300:]}"
            raise ProofbookError("GIT_FAILED", problem, "Mend the repository, then try again.", path=self.folder)

    def run(self, *args: str, stdin: bytes | None = None, check: bool = True) -> bytes:
        with self.stream(*args, stdin=stdin, check=check) as output:
            return output.read()

    def lines(self, *args: str, stdin: bytes | None = None, check: bool = True) -> list[str]:
        return self.run(*args, stdin=stdin, check=check).decode(errors="replace").splitlines()

    def paths(self, *args: str) -> list[str]:
        """The fields of a command that was given `-z`."""
        return [os.fsdecode(field) for field in self.run(*args).split(b"\0") if field]

    @cached_property
    def _facts(self) -> list[str]:
        if not shutil.which("git"):
            return []
        query = ("--show-toplevel", "--is-shallow-repository", "--verify", "--quiet", "HEAD")
        facts = os.fsdecode(self.run("rev-parse", *query, check=False)).splitlines()
        if not facts and (self.folder / ".git").exists():
            # A repository that git refuses must not pass for none: its code could not be checked.
            self.run("rev-parse", "--show-toplevel")
        return facts

    @property
    def exists(self) -> bool:
        return bool(self._facts)

    @property
    def unknown(self) -> Literal["", "no-git", "no-repository", "shallow"]:
        """Why history may be missing."""
        if not self.exists:
            return "no-repository" if shutil.which("git") else "no-git"
        return "shallow" if self._facts[1] == "true" else ""

    @property
    def top(self) -> Path:
        return Path(self._facts[0]) if self.exists else self.folder

    @property
    def head(self) -> str:
        """Empty before the first commit."""
        return self._facts[2] if len(self._facts) > 2 else ""

    def setting(self, name: str) -> str:
        return "".join(self.lines("config", "--get", name, check=False)) if self.exists else ""

    @cached_property
    def origin_url(self) -> str:
        return self.setting("remote.origin.url")

    def push_urls(self) -> list[tuple[str, str]]:
        """Each remote's name and each URL that a push to it would reach, with git's rewriting applied."""
        names = self.lines("remote") if self.exists else []
        return [(name, url) for name in names for url in self.lines("remote", "get-url", "--push", "--all", "--", name)]
