"""Runs a whole command, and takes its wall time and peak memory."""

import os
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Container, Sequence
from pathlib import Path

from msgspec import Struct

# The caller's git settings, loop variables and time zone would change what is measured.
ENVIRONMENT = {
    **{name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "ROLL_"))},
    "GIT_CONFIG_GLOBAL": os.devnull,
    "GIT_CONFIG_NOSYSTEM": "1",
    "TZ": "UTC",
}

# On Linux a child's peak memory starts at its parent's, so the parent is a bare interpreter and not this process.
_LAUNCHER = """
import os, sys, time
start = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawnp(sys.argv[2], sys.argv[2:], os.environ), 0)
seconds = time.perf_counter() - start
with open(sys.argv[1], "w") as figures:
    print(seconds, usage.ru_maxrss, os.waitstatus_to_exitcode(status), file=figures)
"""
_MAXRSS_BYTES = 1 if sys.platform == "darwin" else 1024
_SHOWN_CHARACTERS = 4000


class BenchmarkError(Exception):
    """A command failed or did not do its work, so its time would mean nothing."""


class Timing(Struct, frozen=True):
    command: str
    seconds: float
    peak_bytes: int  # of the largest process, where the command has several
    output: str
    tail: str  # the end of stdout and stderr, for an error

    def expect(self, holds: object, what: str) -> "Timing":
        if not holds:
            raise BenchmarkError(f"`{self.command}` did not {what}:\n{self.tail}")
        return self


def call(command: Sequence[str | Path], folder: Path, codes: Container[int] = (0,)) -> Timing:
    shown = shlex.join(map(str, command))
    with tempfile.NamedTemporaryFile("r") as figures:
        done = subprocess.run(
            [sys.executable, "-I", "-S", "-c", _LAUNCHER, figures.name, *command],
            cwd=folder,
            env=ENVIRONMENT,
            stdin=subprocess.DEVNULL,
            capture_output=True,
            encoding="utf-8",
            errors="replace",
        )
        if done.returncode:
            raise BenchmarkError(f"`{shown}` could not be started:\n{done.stderr}")
        seconds, peak, code = figures.read().split()
    tail = (done.stdout + done.stderr)[-_SHOWN_CHARACTERS:]
    if int(code) not in codes:
        raise BenchmarkError(f"`{shown}` exited with {code}:\n{tail}")
    return Timing(shown, float(seconds), int(peak) * _MAXRSS_BYTES, done.stdout, tail)
