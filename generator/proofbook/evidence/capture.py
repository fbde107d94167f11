"""Runs a command for `record`: its output is shown and kept as it comes, and signals reach it."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from types import FrameType
from typing import BinaryIO, Protocol, TextIO

from proofbook.errors import ProofbookError
from proofbook.evidence.watcher import watching

_CHUNK = 256 * 1024
_LINGER_SECONDS = 1.0  # how long a server that the command left running may hold its output open
_PROMPT_SECONDS = 0.05  # how long a line may stay unfinished before the screen gets what there is of it
_PIPE_BYTES = 1024 * 1024  # the most that a pipe holds, so the most that an ended command has left unread
_SIGNALS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]


class Filter(Protocol):
    def feed(self, data: bytes, /) -> bytes: ...

    def peek(self) -> bytes: ...

    def finish(self) -> bytes: ...


def capture(
    command: Sequence[str],
    environment: Mapping[str, str],
    log: BinaryIO,
    masking: Callable[[], Filter],
    screens: Sequence[TextIO | None],
    on_stdout: Callable[[bytes], None],
) -> int | None:
    """The command's exit code, as a shell gives it; None if we were interrupted. `screens` show its two streams.

    `on_stdout` is given the standard output as it comes, unmasked.
    """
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
        sources, sinks = zip(os.pipe(), os.pipe(), strict=True)
        with watching(sources) as watch:
            running.append(process := _start(command, environment, apart, sources, sinks))
            watch(process.pid)
            if received:
                forward(received.pop(), sent=True)
            lock = threading.Lock()
            pumps = [
                _Pump(source, screen.buffer if screen else None, log, masking(), lock, reader)
                for source, screen, reader in zip(sources, screens, (on_stdout, None), strict=True)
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


def _start(
    command: Sequence[str], environment: Mapping[str, str], apart: bool, sources: Sequence[int], sinks: Sequence[int]
) -> "subprocess.Popen[bytes]":
    out, err = sinks
    try:
        return subprocess.Popen(command, env=environment, stdout=out, stderr=err, process_group=0 if apart else None)
    except OSError as error:
        for source in sources:
            os.close(source)
        cure = "Name a program after `--`; for pipes or `&&`, use `sh -c '…'`."
        raise ProofbookError("COMMAND_NOT_RUN", f"cannot run `{command[0]}`: {error.strerror}", cure) from None
    finally:
        os.close(out)
        os.close(err)


class _Pump:
    """Copies one of the command's streams to the log and the screen. Only the screen gets unfinished lines."""

    def __init__(
        self,
        source: int,
        screen: BinaryIO | None,
        log: BinaryIO,
        masking: Filter,
        lock: threading.Lock,
        reader: Callable[[bytes], None] | None,
    ) -> None:
        self._reader = reader
        self._screen, self._log, self._masking, self._lock = screen, log, masking, lock
        self._busy = self._done = False
        self._copied = self._written = 0
        self._ahead = b""  # on the screen, and not yet in the log
        self._fed = threading.Event()
        self._error: OSError | None = None
        self._thread = threading.Thread(target=self._copy, args=(source,), daemon=True)

    def start(self) -> None:
        self._thread.start()
        if self._screen:
            threading.Thread(target=self._show_prompts, daemon=True).start()

    def drain(self) -> None:
        enough = self._copied + _CHUNK + _PIPE_BYTES
        self._thread.join(_LINGER_SECONDS)
        while self._busy and self._copied < enough:
            self._thread.join(_LINGER_SECONDS)
        self._done = True
        self._fed.set()
        with self._lock:
            self._write(self._masking.finish())
        if self._error:
            raise self._error

    def _copy(self, source: int) -> None:
        with open(source, "rb", buffering=0) as stream:
            while chunk := stream.read(_CHUNK):
                self._busy = True
                with self._lock:
                    if not self._done:
                        self._write(self._masking.feed(chunk))
                        if self._reader:
                            self._reader(chunk)
                self._copied += len(chunk)
                self._busy = False
                self._fed.set()

    def _show_prompts(self) -> None:
        while not self._done and self._fed.wait():
            self._fed.clear()
            written = self._written
            time.sleep(_PROMPT_SECONDS)
            with self._lock:
                if not self._done and written == self._written:
                    unfinished = self._masking.peek()
                    self._show(unfinished)
                    self._ahead = unfinished + self._ahead

    def _write(self, data: bytes) -> None:
        # Neither a full disk nor a closed screen may leave the command blocked on its pipe.
        self._written += len(data)
        try:
            self._log.write(data)
        except OSError as error:
            self._error = error
        self._show(data)

    def _show(self, data: bytes) -> None:
        """Show what the screen does not have yet. Where a mark came too late, it follows the text that it replaces."""
        shown = len(os.path.commonprefix([self._ahead, data]))  # noqa: RUF071 (these are no paths)
        self._ahead = self._ahead[shown:] if shown == len(data) else b""
        try:
            if self._screen:
                self._screen.write(data[shown:])
                self._screen.flush()
        except OSError:
            self._screen = None
