"""Spreads work on many cards over the machine's cores."""

import gc
import os
import signal
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import msgspec

from proofbook.errors import ProofbookError

T = TypeVar("T")
R = TypeVar("R")

Progress = Callable[[int, int], None]  # done, of how many

_BATCH, _SMALLEST_BATCH, _LARGEST_BATCH = 25, 8, 80
_MOST_WORKERS = 8
_job: tuple[Callable[[Sequence[Any]], Any], Sequence[Sequence[Any]]] | None = None


def is_large(items: Sequence[object]) -> bool:
    return len(items) > 2 * _BATCH


def batches(items: Sequence[T]) -> list[Sequence[T]]:
    return [items[start : start + _BATCH] for start in range(0, len(items), _BATCH)]


def spread(
    work: Callable[[Sequence[T]], list[R]], items: Sequence[T], warnings: list[str], progress: Progress | None = None
) -> list[R]:
    """`work` on batches of the items, in order. Workers are forked, so they share what was read before the call.

    What a worker adds to its copy of `warnings` is added to the caller's.
    """

    def with_warnings(batch: Sequence[T]) -> tuple[list[R], list[str]]:
        known = len(warnings)
        done, raised = work(batch), warnings[known:]
        del warnings[known:]
        return done, raised

    cores = min(_cores(), _MOST_WORKERS) if is_large(items) else 1
    parts = list(_shrinking(items, cores)) if cores > 1 else batches(items)
    results: list[R] = []
    for done, raised in _forked(with_warnings, parts, cores) if cores > 1 else map(with_warnings, parts):
        results += done
        warnings += raised
        if progress and is_large(items):
            progress(len(results), len(items))
    return results


def map_ahead(work: Callable[[T], str], items: Sequence[T]) -> Iterator[str]:
    """As `map`, for quick work that only reads. A pool would take longer to start than it saves.

    A second process starts on the last three quarters now, since the caller has other things to do as well.
    """
    if not is_large(items) or _cores() == 1:
        return map(work, items)
    first, rest = items[: len(items) // 4], items[len(items) // 4 :]
    reading, writing = os.pipe()
    if not (helper := os.fork()):
        try:
            os.close(reading)
            with open(writing, "wb") as pipe:
                pipe.write(msgspec.json.encode(list(map(work, rest))))
        finally:
            os._exit(0)
    os.close(writing)

    def results() -> Iterator[str]:
        with open(reading, "rb") as pipe:
            yield from map(work, first)
            answer = pipe.read()
        with suppress(ChildProcessError):  # where SIGCHLD is ignored, the system has done this
            os.waitpid(helper, 0)
        try:
            yield from msgspec.json.decode(answer, type=list[str])
        except msgspec.DecodeError:  # it was killed, or met a fault that the caller must meet too
            yield from map(work, rest)

    return results()


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else 1  # elsewhere forking is unsafe or absent


def _shrinking(items: Sequence[T], workers: int) -> Iterator[Sequence[T]]:
    """Large batches save calls of git, and small ones at the end let the workers finish together."""
    start = 0
    while start < len(items):
        size = min(max((len(items) - start) // (2 * workers), _SMALLEST_BATCH), _LARGEST_BATCH)
        yield items[start : start + size]
        start += size


def _forked(work: Callable[[Sequence[T]], R], parts: Sequence[Sequence[T]], cores: int) -> Iterator[R]:
    import multiprocessing
    from concurrent.futures.process import BrokenProcessPool, ProcessPoolExecutor

    global _job
    _job = work, parts
    gc.freeze()  # or each worker's collector would walk, and so copy, all that they share
    pool = ProcessPoolExecutor(cores, multiprocessing.get_context("fork"), _start_worker)
    try:
        yield from pool.map(_work_on, range(len(parts)))
    except BrokenProcessPool:
        raise ProofbookError("WORKER_DIED", "a worker process was killed", "Free some memory and try again.") from None
    finally:
        pool.shutdown(cancel_futures=True)
        _job = None


def _work_on(index: int) -> Any:
    assert _job
    work, parts = _job
    return work(parts[index])


def _start_worker() -> None:
    import multiprocessing
    import threading

    def die_with_parent() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            os._exit(1)

    signal.signal(signal.SIGINT, signal.SIG_IGN)
    threading.Thread(target=die_with_parent, daemon=True).start()
