"""A long run: its forecast, its progress and its checkpoints."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable
from contextlib import closing
from random import Random
from time import monotonic
from typing import NamedTuple

from workbench.grid.checkpoints import Checkpoint
from workbench.grid.planning import LoopPlan
from workbench.grid.question import Coordinates, GridFindings
from workbench.grid.running import Run, Workers

HOUR, DAY, YEAR = 3600, 86_400, 31_557_600
SAVE_SECONDS = 1.0
TRIAL_SECONDS = 1.0
MAX_TRIAL_ROUNDS, MAX_TRIAL_SECONDS = 12, 10.0


class Progress(NamedTuple):
    points: int
    violations: int
    fraction: float  # estimated, like the time
    seconds_left: float


def duration(seconds: float) -> str:
    for unit, name in ((YEAR, "years"), (DAY, "days"), (HOUR, "h"), (60, "min")):
        if seconds >= 2 * unit:
            return f"{seconds / unit:,.0f} {name}"
    return f"{seconds:.0f} s"


def supervise(
    plan: LoopPlan,
    workers: Workers,
    path: str | os.PathLike[str] | None,
    on_listed: Callable[[list[Coordinates]], object],
    on_progress: Callable[[Progress], object] | None,
) -> GridFindings:
    checkpoint = None if path is None else Checkpoint(path, plan)
    run = checkpoint.resume() if checkpoint else Run(plan)
    for listed in checkpoint.listed() if checkpoint else ():
        on_listed(listed)
    if plan.seconds * _left(run) / workers.size > HOUR / 4:
        _warn(run, workers)

    start, at_start, due = monotonic(), _left(run), 0.0
    with closing(run.proceed(workers)) as ticks:
        for listed in ticks:  # between ticks the state is whole, so it is saved there and never on an interrupt
            if listed:
                on_listed(listed)
                if checkpoint:
                    checkpoint.append(listed)
            if checkpoint and ((now := monotonic()) >= due or not run.remaining):
                checkpoint.save(run)
                due = now + max(SAVE_SECONDS, 20 * (monotonic() - now))
            if on_progress and (left := _left(run)) < at_start:
                seconds = (monotonic() - start) * left / (at_start - left)
                on_progress(Progress(run.found.points, run.found.violations, 1 - left, seconds))
    return run.found


def _left(run: Run) -> float:
    return sum(part.share for part in run.remaining)


def forecast(run: Run, workers: Workers) -> float:
    """The seconds that the rest of a run will take, from boxes drawn at random from all of it; 0 if none ends soon."""
    trial, random, deadline = Run(run.plan, remaining=[]), Random(0), monotonic() + MAX_TRIAL_SECONDS
    for _ in range(MAX_TRIAL_ROUNDS):
        for _ in range(2 * workers.size):
            trial.draw(run.remaining, random)
        with closing(trial.proceed(workers)) as ticks:
            late = any(monotonic() > deadline for _ in ticks)
        if late or trial.seconds > TRIAL_SECONDS * workers.size:
            break
    return trial.seconds and trial.seconds * _left(run) / trial.share_done / workers.size


def _warn(run: Run, workers: Workers) -> None:
    if (seconds := forecast(run, workers)) > 2 * HOUR:
        logging.getLogger(__name__).warning(
            "This grid has about %.0e points to try, and will take about %s. With a checkpoint, it can be resumed.",
            sum(part.steps for part in run.remaining),
            duration(seconds),
        )
