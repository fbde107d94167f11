"""The pre-commit hook that runs `guard`."""

import os
import shlex
import sys
from collections.abc import Sequence
from pathlib import Path
from typing import Literal

from msgspec import Struct

from proofbook import files
from proofbook.git.repo import Repo

_MARK = "# Written by `proofbook init`. It keeps secrets and withheld pictures out of commits. Delete it to stop that."
# An editor's or a desktop client's git may not have our environment on its path.
_HEAD = """#!/bin/sh
{mark}
proofbook() {{
  if [ -x {python} ]; then {python} -P -m proofbook "$@"; else command proofbook "$@"; fi
}}
"""


class GuardHook(Struct, frozen=True):
    state: Literal["installed", "present", "not-ours"]
    path: Path
    line: str  # runs the guard, from the top of the repository


def install_guard(repo: Repo, project: Path, folders: Sequence[Path]) -> GuardHook:
    """A hook that someone else wrote, or a folder of hooks that other repositories may share, is left alone."""
    place = Path(os.path.relpath(project.resolve(), repo.top)).as_posix()
    watched = shlex.join([*(folder.relative_to(repo.top).as_posix() for folder in folders), "*.html"])
    command = f"proofbook -C {shlex.quote(place)} guard"
    line = f"git diff --cached --quiet --diff-filter=d -- {watched} || {command} || exit"
    path = repo.folder / os.fsdecode(repo.run("rev-parse", "--git-path", "hooks/pre-commit").rstrip(b"\n"))
    text = os.fsdecode(path.read_bytes()) if path.is_file() else ""
    if command in text or (place == "." and "proofbook guard" in text):
        return GuardHook("present", path, line)
    if repo.setting("core.hooksPath") or path.is_symlink() or (text and _MARK not in text):
        return GuardHook("not-ours", path, line)
    head = text or _HEAD.format(mark=_MARK, python=shlex.quote(Path(sys.executable).as_posix()))
    try:
        files.write(path, os.fsencode(f"{head.rstrip()}\n{line}\n"))
        path.chmod(0o755)
    except OSError:  # a sandbox may keep us out of git's own folder
        return GuardHook("not-ours", path, line)
    return GuardHook("installed", path, line)
