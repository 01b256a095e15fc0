"""Worker processes, for work that holds the interpreter."""

import gc
import os
import signal
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future
from contextlib import contextmanager
from typing import Any

IDLE_SECONDS = 10  # after which a worker leaves, so that none outlives a parent that was killed


def cores() -> int:
    """Those that this process may use, which in a container or a batch job are fewer than the machine has."""
    return (len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()) or 1


@contextmanager
def pool(workers: int) -> Iterator[Executor]:
    """Leaving it kills the workers at once, whatever they are doing.

    loky starts its workers afresh on every system, and does not run the caller's script again in them.
    """
    from loky import ProcessPoolExecutor

    class Pool(ProcessPoolExecutor):  # type: ignore[misc]
        def submit(self, function: Callable[..., Any], *arguments: Any) -> Future[Any]:
            future: Future[Any] = super().submit(function, *arguments)
            future.add_done_callback(_leave_cancelled)
            return future

    executor = Pool(workers, timeout=IDLE_SECONDS, initializer=_begin, initargs=gc.get_threshold())
    try:
        yield executor
    finally:
        executor.shutdown(kill_workers=True)


def _begin(*thresholds: int) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the parent's to handle
    gc.set_threshold(*thresholds)


def _leave_cancelled(future: Any) -> None:
    """When it kills its workers, loky fails even cancelled futures, and prints the traceback of that."""
    if future.cancelled():
        future.set_exception = lambda error: None
