"""A grid cut into boxes, which threads or a Dask cluster visit."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Generator, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import AbstractContextManager, closing, contextmanager
from ctypes import c_bool
from functools import lru_cache
from math import prod
from random import Random
from typing import NamedTuple

from workbench import processes
from workbench.errors import InputError
from workbench.grid.loops import Box
from workbench.grid.planning import Engine, LoopPlan
from workbench.grid.question import MAX_LISTED, Coordinates, GridFindings
from workbench.grid.reference import confirm

VISIT_SECONDS = 0.2  # the aim for one box
SECONDS_PER_CASE = 1e-4  # more for a table, so that merging its rows stays a small part of the work
TICK_SECONDS = 0.1
WORTH_PROCESSES = 3.0  # seconds of work
FULL_LANES = 2048  # points of the outer loops that a box keeps for as long as it can


class Part(NamedTuple):
    box: Box
    share: float  # of the whole grid's work, estimated
    steps: int


class Workers(NamedTuple):
    executor: Executor
    size: int
    remote: bool = False


def workers(plan: LoopPlan, jobs: int | None = None, scheduler: str | None = None) -> AbstractContextManager[Workers]:
    """One for each core unless `jobs` says otherwise, or those of a Dask scheduler."""
    if scheduler is not None:
        return _cluster(scheduler, jobs)
    jobs = jobs or processes.cores()
    bound_by_interpreter = plan.route == "reference" and plan.seconds > WORTH_PROCESSES
    return _processes(jobs) if bound_by_interpreter and jobs > 1 else _threads(jobs)


@contextmanager
def _threads(jobs: int) -> Iterator[Workers]:
    with ThreadPoolExecutor(jobs) as executor:
        yield Workers(executor, jobs)


@contextmanager
def _processes(jobs: int) -> Iterator[Workers]:
    with processes.pool(jobs) as executor:
        yield Workers(executor, jobs, remote=True)


@contextmanager
def _cluster(scheduler: str, jobs: int | None) -> Iterator[Workers]:
    try:
        from distributed import Client
    except ImportError:
        raise InputError("a scheduler needs Dask: pip install 'proof-workbench[dask]'") from None
    try:
        client = Client(scheduler, set_as_default=False, timeout=10)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {scheduler}: {error}") from None
    with client:
        yield Workers(client.get_executor(pure=False), jobs or max(1, sum(client.nthreads().values())), remote=True)


@lru_cache(maxsize=8)
def _engine(plan: LoopPlan) -> Engine:
    """Each process compiles for its own processor, once."""
    return plan.engine()


def _visit(plan: LoopPlan, box: Box, stop: c_bool | None) -> tuple[GridFindings | None, float]:
    engine, start = _engine(plan), time.perf_counter()
    return engine.visit(box, c_bool() if stop is None else stop), time.perf_counter() - start


class Run:
    """At every moment, `found` covers exactly the points that lie in no box of `remaining`."""

    def __init__(self, plan: LoopPlan, found: GridFindings | None = None, remaining: list[Part] | None = None) -> None:
        self.plan, self.found = plan, found or GridFindings()
        self.share_done = 0.0  # not counting earlier runs
        self.seconds = 0.0  # that the workers have spent on that share
        self._waiting = deque([Part(plan.loops.box, 1.0, plan.steps)] if remaining is None else remaining)
        self._running: dict[Future[tuple[GridFindings | None, float]], Part] = {}
        self._first_target = max(1, int(plan.steps / max(plan.seconds, 1e-9) * VISIT_SECONDS / 4))
        self._target = self._first_target  # steps in a box

    @property
    def remaining(self) -> list[Part]:
        return [*self._running.values(), *self._waiting]

    def draw(self, parts: list[Part], random: Random) -> None:
        """For a trial: add a box from among the parts, with a chance in proportion to its share."""
        while True:
            (part,) = random.choices(parts, [part.share for part in parts])
            if part.steps <= self._target or all(low == high for low, high in part.box):
                self._waiting.append(part)
                return
            parts = self._halves(part)

    def proceed(self, workers: Workers) -> Generator[list[Coordinates], None, None]:
        """Runs to the end, yielding several times a second the points newly listed. Closing it stops the workers."""
        stop = c_bool()
        if not workers.remote:
            _engine(self.plan)
        try:
            while self._waiting or self._running:
                while self._waiting and len(self._running) < 2 * workers.size:
                    part = self._next(workers.size)
                    future = workers.executor.submit(_visit, self.plan, part.box, None if workers.remote else stop)
                    self._running[future] = part
                # A listing is in order only if its boxes are taken in order.
                awaited = list(self._running)[: 1 if self.plan.question.listing else None]
                for future in wait(awaited, TICK_SECONDS, FIRST_COMPLETED).done:
                    self._collect(future)
                listed, self.found.listed = self.found.listed, []
                yield listed
        finally:
            stop.value = True
            for future in self._running:
                future.cancel()

    def _collect(self, future: Future[tuple[GridFindings | None, float]]) -> None:
        found, seconds = future.result()
        part = self._running.pop(future)
        if found is None:  # too many points to list at once
            later, self._running = self._running, {}
            for other in later:
                other.cancel()
            self._waiting.extendleft(reversed([*self._halves(part), *later.values()]))
            self._target = max(1, min(self._target, part.steps) // 4)
            return
        self.found.absorb(found)
        self.share_done += part.share
        self.seconds += seconds
        # A visit costs something however small its box, so time alone never shrinks the boxes without limit.
        allowed = VISIT_SECONDS + len(found.cases) * SECONDS_PER_CASE
        if part.steps * 4 >= self._target or seconds > allowed:
            timely = max(part.steps * allowed / max(seconds, allowed / 4), self._first_target / 32)
            self._target = max(1, int(min(timely, part.steps * (MAX_LISTED / 3) / max(len(found.listed), 1))))

    def _next(self, size: int) -> Part:
        target = self._target
        if size > 1:  # boxes shrink towards the end, so that the workers finish together
            target = min(target, max(target // 16, sum(part.steps for part in self._waiting) // (2 * size)))
        while self._waiting[0].steps > target and any(low < high for low, high in self._waiting[0].box):
            self._waiting.extendleft(reversed(self._halves(self._waiting.popleft())))
        return self._waiting.popleft()

    def _halves(self, part: Part) -> list[Part]:
        box, loops, (outer, innermost, pruned) = part.box, self.plan.loops, self.plan.layout
        order = loops.order
        if (
            innermost != "dealt"
            and not pruned
            and prod(box[v][1] - box[v][0] + 1 for v in order[:outer]) < 2 * FULL_LANES
        ):
            order = order[outer:] + order[:outer]
        v = next(v for v in order if box[v][0] < box[v][1])
        middle = sum(box[v]) // 2
        halves = [(*box[:v], span, *box[v + 1 :]) for span in ((box[v][0], middle), (middle + 1, box[v][1]))]
        steps = [self.plan.steps_in(half, 64 if part.steps > 50 * self._target else 12) for half in halves]
        return [Part(half, part.share * n / sum(steps), n) for half, n in zip(halves, steps, strict=True)]


def complete(plan: LoopPlan, deadline: float | None = None) -> GridFindings | None:
    """Visit the whole grid on all cores, unless `time.monotonic` passes the deadline first."""
    run = Run(plan)
    with workers(plan) as pool, closing(run.proceed(pool)) as ticks:
        for _ in ticks:
            if deadline is not None and time.monotonic() > deadline and run.remaining:
                return None
    confirm(plan.question, run.found)
    return run.found
