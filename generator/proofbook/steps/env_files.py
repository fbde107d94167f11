"""The secrets in a project's `.env` files. A command loads these by itself, so our environment does not show them."""

import os
import re
from collections.abc import Iterator
from contextlib import suppress
from functools import lru_cache
from pathlib import Path

from proofbook import files
from proofbook.checking.paths import is_source
from proofbook.git.repo import Repo
from proofbook.privacy.masking import secret_values
from proofbook.privacy.shapes import is_random, is_wordy

READ_BYTES = files.MB  # of each file

_GLOB = "*.[eE][nN][vV]*"
_NAME = r"(?i)(?!.*(?:example|sample|template|tmpl|\b(?:tpl|dist|schema)\b))(?:\.env(?:rc|[._-].+)?|.+\.env)"
_SETTING = (
    r"(?m)^[ \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*[=:][ \t]*"
    r"""(?:"((?:\\.|[^"\\])*)"|'([^']*)'|`([^`]*)`|(.*))"""
)
_VARIABLE = r"\$\{(\w+)(?::?-([^}]*))?\}|\$(\w+)"


def env_file_secrets(repo: Repo) -> tuple[str, ...]:
    """From the project's root, the working folder and those between, and from each package of the repository.

    Loaders also look upwards for `.env`, which in a nested work tree finds that of the main one.
    """
    root, here = repo.folder.resolve(), Path.cwd()
    folders = {root, here, *(folder for folder in here.parents if folder.is_relative_to(root))}
    untracked = (repo.top / name for name in (repo.paths(*listing_command(repo)) if repo.exists else ()))
    found = {*(path for folder in folders for path in folder.glob(_GLOB)), *untracked}
    found.update(folder / ".env" for folder in root.parents)
    paths = [path for path in found if re.fullmatch(_NAME, path.name)]
    # One by one, since a name may be set twice.
    values = {secret for path in paths for name, value in _settings(path) for secret in secret_values({name: value})}
    plain = frozenset(value for value in values if is_wordy(value) or not is_random(value))
    return tuple(sorted(values - _used_by_code(repo, plain)))


def listing_command(repo: Repo) -> tuple[str, ...]:
    """Ignored files too, but none in an ignored folder, such as `node_modules` or a virtual environment."""
    options = "-z", "--others", "--exclude-standard", f"--exclude=!{_GLOB}", f"--exclude={_GLOB}/"
    return (*repo.about_code("ls-files", *options), f":(glob)**/{_GLOB}")


def _settings(path: Path) -> Iterator[tuple[str, str]]:
    """Where loaders disagree about a value, each reading of it."""
    text = ""
    with suppress(OSError):  # what we cannot read, the command cannot either
        if path.is_file():
            with path.open(encoding="utf-8-sig", errors="replace") as stream:
                text = stream.read(READ_BYTES)
    known = dict(os.environ)
    for name, double, single, backticked, bare in re.findall(_SETTING, text):
        unescaped = re.sub(r"\\([\\\"$n])", lambda found: "\n" if found[1] == "n" else found[1], double)
        usual = unescaped or single or backticked or re.split(r"\s#", bare)[0].strip()
        # Cut, since each line can double the one before.
        known[name] = re.sub(_VARIABLE, lambda found: known.get(found[1] or found[3]) or found[2] or "", usual)[:4096]
        readings = {usual, known[name], double, bare.partition("#")[0]}
        yield from ((name, value) for value in readings if value)


@lru_cache(maxsize=1)
def _used_by_code(repo: Repo, values: frozenset[str]) -> frozenset[str]:
    """Those that source files or their names spell out. They hide nothing, and masking them would rename tests."""
    if not (values and repo.exists):
        return frozenset(filter(is_wordy, values))
    options = "-z -o -I -F --untracked --no-recurse-submodules --no-color --no-line-number --no-column -f -"
    patterns = "\n".join(line for value in values for line in value.splitlines() if line)
    matches = (
        line.partition("\0") for line in repo.lines("grep", *options.split(), stdin=patterns.encode(), check=False)
    )
    names = repo.paths("ls-files", "-z", "--cached", "--others", "--exclude-standard")
    code = "\n".join({*filter(is_source, names), *(text for name, _, text in matches if is_source(name))})
    return frozenset(value for value in values if value in code)
