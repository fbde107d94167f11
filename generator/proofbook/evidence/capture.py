"""Runs a command for `record`: its output is shown and kept as it comes, and signals reach it."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import FrameType
from typing import IO, BinaryIO, Protocol

from proofbook.errors import ProofbookError

_CHUNK = 256 * 1024
_LINGER_SECONDS = 1.0  # how long a server that the command left running may hold its output open
_PIPE_BYTES = 1024 * 1024  # the most that a pipe holds, so the most that an ended command has left unread
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Filter(Protocol):
    def feed(self, data: bytes, /) -> bytes: ...

    def finish(self) -> bytes: ...


def capture(
    command: Sequence[str], environment: Mapping[str, str], log: BinaryIO, masking: Callable[[], Filter], *, quiet: bool
) -> int | None:
    """The command's exit code, as a shell gives it; None if we were interrupted."""
    # On a terminal the command must share our group to read the keyboard, and Ctrl-C reaches it without us.
    apart = os.name == "posix" and not (sys.stdin and sys.stdin.isatty())
    received: list[int] = []
    running: list[subprocess.Popen[bytes]] = []

    def forward(number: int, _frame: FrameType | None = None, *, sent: bool = False) -> None:
        received.append(number)
        for process in running:
            with contextlib.suppress(ProcessLookupError):
                if apart:
                    os.killpg(process.pid, number if len(received) < 3 else signal.SIGKILL)
                elif sent or number != signal.SIGINT or len(received) > 1:
                    process.send_signal(number)

    on_main_thread = threading.current_thread() is threading.main_thread()
    handlers = {number: signal.signal(number, forward) for number in _SIGNALS if on_main_thread}
    try:
        running.append(process := _start(command, environment, apart))
        if received:
            forward(received.pop(), sent=True)
        lock = threading.Lock()
        pumps = [
            _Pump(source, None if quiet else screen.buffer, log, masking(), lock)
            for source, screen in ((process.stdout, sys.stdout), (process.stderr, sys.stderr))
            if source
        ]
        with _interrupts(process, wanted=not apart) as interrupts:
            for pump in pumps:
                pump.start()
            for sender in interrupts:
                forward(signal.SIGINT, sent=bool(sender))
        code = process.wait()
        for pump in pumps:
            pump.drain()
    finally:
        for number, handler in handlers.items():
            signal.signal(number, handler)
    if received or code == -signal.SIGINT:
        return None
    return 128 - code if code < 0 else code


@contextlib.contextmanager
def _interrupts(process: "subprocess.Popen[bytes]", *, wanted: bool) -> Iterator[Iterator[int]]:
    """Who sent each SIGINT until the process ends: 0 is the keyboard. Threads must be started inside the block."""
    if not wanted or not hasattr(signal, "sigtimedwait"):
        yield iter(())
        return

    def senders() -> Iterator[int]:
        while process.poll() is None:
            if info := signal.sigtimedwait([signal.SIGINT], 0.02):
                yield info.si_pid

    mask = signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
    try:
        yield senders()
    finally:
        signal.pthread_sigmask(signal.SIG_SETMASK, mask)


def _start(command: Sequence[str], environment: Mapping[str, str], apart: bool) -> "subprocess.Popen[bytes]":
    pipe = subprocess.PIPE
    try:
        return subprocess.Popen(
            command, env=environment, stdout=pipe, stderr=pipe, bufsize=0, process_group=0 if apart else None
        )
    except OSError as error:
        cure = "Name a program after `--`; for pipes or `&&`, use `sh -c '…'`."
        raise ProofbookError("COMMAND_NOT_RUN", f"cannot run `{command[0]}`: {error.strerror}", cure) from None


class _Pump:
    """Copies one of the command's streams to the log and the screen."""

    def __init__(
        self, source: IO[bytes], screen: BinaryIO | None, log: BinaryIO, masking: Filter, lock: threading.Lock
    ) -> None:
        self._screen, self._log, self._masking, self._lock = screen, log, masking, lock
        self._busy = self._done = False
        self._copied = 0
        self._error: OSError | None = None
        self._thread = threading.Thread(target=self._copy, args=(source,), daemon=True)

    def start(self) -> None:
        self._thread.start()

    def drain(self) -> None:
        enough = self._copied + _CHUNK + _PIPE_BYTES
        self._thread.join(_LINGER_SECONDS)
        while self._busy and self._copied < enough:
            self._thread.join(_LINGER_SECONDS)
        self._done = True
        with self._lock:
            self._write(self._masking.finish())
        if self._error:
            raise self._error

    def _copy(self, source: IO[bytes]) -> None:
        with source:
            while chunk := source.read(_CHUNK):
                self._busy = True
                with self._lock:
                    if not self._done:
                        self._write(self._masking.feed(chunk))
                self._copied += len(chunk)
                self._busy = False

    def _write(self, data: bytes) -> None:
        # Neither a full disk nor a closed screen may leave the command blocked on its pipe.
        try:
            self._log.write(data)
        except OSError as error:
            self._error = error
        try:
            if self._screen:
                self._screen.write(data)
                self._screen.flush()
        except OSError:
            self._screen = None
