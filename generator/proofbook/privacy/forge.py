"""Asking the forge who can read a repository. Only its own clear answer makes one private."""

import os
import signal
import subprocess
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import msgspec
from msgspec import Struct

from proofbook.model.review import Visibility
from proofbook.model.settings import Local
from proofbook.privacy.remotes import address_of, canonical_host, client_for, route_of, without_credentials

TIME_LIMIT = 5  # seconds, for all remotes together
MOST_CLIENTS = 8  # running at once
MOST_ANSWER_BYTES = 1024 * 1024

_MOST_EXPOSED_FIRST: tuple[Visibility, ...] = ("public", "unknown", "private")
# These make a client colour its JSON even when it is not writing to a terminal.
_FORCED_COLOUR = ("GH_FORCE_TTY", "CLICOLOR_FORCE")
_UNATTENDED = {"GH_PROMPT_DISABLED": "1", "GH_NO_UPDATE_NOTIFIER": "1", "NO_PROMPT": "1", "NO_COLOR": "1"}


class Remote(Struct, frozen=True):
    name: str
    url: str  # without credentials
    visibility: Visibility
    how: str  # one sentence on how we know


class Exposure(Struct, frozen=True):
    visibility: Visibility
    remotes: tuple[Remote, ...]


class _Repository(Struct, frozen=True):
    visibility: str | None = None
    private: bool | None = None


class _UnknownError(Exception):
    """Why the visibility of one remote cannot be told."""


def ask_forge(push_urls: list[tuple[str, str]], local: Local) -> Exposure:
    """The exposure of a repository, from each (remote name, push URL). The most exposed remote decides."""
    deadline = time.monotonic() + TIME_LIMIT

    def ask(url: str) -> tuple[Visibility, str]:
        try:
            return _visibility(url, local, deadline)
        except _UnknownError as reason:
            return "unknown", str(reason)

    urls = list(dict.fromkeys(url for _, url in push_urls))
    with ThreadPoolExecutor(MOST_CLIENTS) as pool:
        answers = dict(zip(urls, pool.map(ask, urls), strict=True))
    remotes = tuple(Remote(name, without_credentials(url), *answers[url]) for name, url in push_urls)
    found = [remote.visibility for remote in remotes]
    return Exposure(min(found, key=_MOST_EXPOSED_FIRST.index) if found else "unknown", remotes)


def _visibility(url: str, local: Local, deadline: float) -> tuple[Visibility, str]:
    address = address_of(url)
    if address is None:
        raise _UnknownError("This is not the address of a forge, so there is nobody to ask.")
    host = canonical_host(_ssh_hostname(address.host, deadline) if address.ssh else address.host)
    client = client_for(host, local)
    if client is None:
        raise _UnknownError(f"{host} was not asked, since it is not under github_hosts or gitlab_hosts in local.yaml.")
    route = route_of(client, address.path)
    if route is None:
        raise _UnknownError(f"{host} was not asked, since the path is not the name of a repository.")

    status, answer = _run([client, "api", "--hostname", host, route], deadline)
    if status:
        raise _UnknownError(f"{client} got no answer on {address.path}: check the name and `{client} auth status`.")
    said = f"{host} says, through {client}, that {address.path} is"
    with suppress(msgspec.DecodeError, UnicodeDecodeError, RecursionError):
        match msgspec.json.decode(answer, type=_Repository):
            case _Repository("private", True | None):
                return "private", f"{said} private."
            case _Repository("internal"):
                return "unknown", f"{said} internal, so anyone who can sign in there may read it."
            case _Repository("public") | _Repository(None, False):
                return "public", f"{said} public."
    raise _UnknownError(f"The answer from {client} does not say whether {address.path} is private.")


def _ssh_hostname(alias: str, deadline: float) -> str:
    """The host behind a name in the user's SSH configuration. `ssh -G` does not connect."""
    with suppress(_UnknownError):
        status, settings = _run(["ssh", "-G", alias], deadline)
        for line in settings.decode(errors="replace").splitlines():
            if status == 0 and line.startswith("hostname "):
                return line.removeprefix("hostname ").strip()
    return alias


def _run(command: list[str], deadline: float) -> tuple[int, bytes]:
    late = _UnknownError(f"{command[0]} gave no answer within {TIME_LIMIT} seconds.")
    if time.monotonic() >= deadline:
        raise late
    environment = {name: value for name, value in os.environ.items() if name not in _FORCED_COLOUR} | _UNATTENDED
    # A file and not a pipe, which a child of the client could hold open for ever.
    with tempfile.TemporaryFile() as output:
        try:
            process = subprocess.Popen(
                command,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=subprocess.DEVNULL,
                env=environment,
                start_new_session=True,
            )
        except OSError:
            raise _UnknownError(f"{command[0]} is not installed, or cannot be started.") from None
        try:
            status = process.wait(deadline - time.monotonic())
        except subprocess.TimeoutExpired:
            if hasattr(os, "killpg"):
                os.killpg(process.pid, signal.SIGKILL)
            process.kill()
            process.wait()
            raise late from None
        output.seek(0)
        return status, output.read(MOST_ANSWER_BYTES)
