"""Processes that check what is typed. One that passes its limit of time or memory is killed, and replaced."""

from __future__ import annotations

import signal
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from multiprocessing import Pipe
from queue import Empty, LifoQueue
from threading import Lock, Thread
from typing import Any, TypeVar

import psutil
from loky.backend import get_context  # starts afresh on every system, and does not run the caller's script again

MAX_MEGABYTES = 1_000
_WATCH_SECONDS = 0.05

T = TypeVar("T")


class OverLimit(Exception):
    """The job was stopped."""


class Busy(Exception):
    """The job was not begun: ask again."""


class WatchedPool:
    """Each client has at most one of them at a time, so nobody's slow formula takes them all."""

    def __init__(self, count: int, seconds: float, wait: float, warm_up: Callable[[], object]) -> None:
        """A job may take `seconds` of processor time, whatever the load. It waits `wait` seconds for a free worker."""
        self._seconds, self._wait, self._warm_up = seconds, wait, warm_up
        self._idle: LifoQueue[_Worker] = LifoQueue()  # the last to work has the latest answers in its caches
        self._lock, self._clients, self._all, self._closed = Lock(), set[str](), set[_Worker](), False
        self._starting = [self._add() for _ in range(count)]

    def await_start(self) -> None:
        for thread in self._starting:
            thread.join()

    def run(self, client: str, function: Callable[..., T], *arguments: object) -> T:
        with self._turn(client):
            try:
                worker = self._idle.get(timeout=self._wait)
            except Empty:
                raise Busy from None
            try:
                succeeded, result = worker.run(function, arguments, self._seconds)
            except OverLimit:
                worker.kill()
                with self._lock:
                    self._all.discard(worker)
                self._add()
                raise
        self._idle.put(worker)
        if not succeeded:
            raise RuntimeError(f"a check failed: {result}")
        return result  # type: ignore[no-any-return]

    def close(self) -> None:
        with self._lock:
            self._closed = True
            for worker in self._all:
                worker.kill()

    @contextmanager
    def _turn(self, client: str) -> Iterator[None]:
        with self._lock:
            if client in self._clients:
                raise Busy
            self._clients.add(client)
        try:
            yield
        finally:
            self._clients.remove(client)

    def _add(self) -> Thread:
        def start() -> None:
            with self._lock:
                if self._closed:
                    return
                self._all.add(worker := _Worker())
            with suppress(OverLimit):  # closed meanwhile
                worker.run(self._warm_up, (), float("inf"))
                self._idle.put(worker)

        thread = Thread(target=start, daemon=True)
        thread.start()
        return thread


class _Worker:
    def __init__(self) -> None:
        self._pipe, theirs = Pipe()
        self._process = get_context("loky").Process(target=_work, args=(theirs,), daemon=True)
        self._process.start()
        theirs.close()
        self._watched = psutil.Process(self._process.pid)

    def run(self, function: Callable[..., object], arguments: tuple[object, ...], seconds: float) -> tuple[bool, Any]:
        try:
            limit = self._spent() + seconds
            self._pipe.send((function, arguments))
            while not self._pipe.poll(_WATCH_SECONDS):
                if self._spent() > limit or self._watched.memory_info().rss > MAX_MEGABYTES << 20:
                    raise OverLimit
            succeeded, result = self._pipe.recv()
        except (EOFError, OSError, psutil.Error):  # it has died
            raise OverLimit from None
        return succeeded, result

    def kill(self) -> None:
        with suppress(psutil.Error):
            self._watched.kill()
        self._process.join()

    def _spent(self) -> float:
        times = self._watched.cpu_times()
        return times.user + times.system


def _work(pipe: Any) -> None:
    """It ends with the pipe, so it does not outlive a server that was killed."""
    import traceback

    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C is the server's to handle
    with suppress(EOFError, OSError):
        while True:
            function, arguments = pipe.recv()
            try:
                reply = True, function(*arguments)
            except Exception:
                reply = False, traceback.format_exc()
            pipe.send(reply)
