"""The default solver: alternating steps with momentum, of which only those that lower the objective are kept."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from workbench.nmf.losses import Loss
from workbench.nmf.matrices import Array

WINDOW = 5  # iterations over which progress is averaged: momentum makes single ones uneven


class Iterate(NamedTuple):
    objective: float
    X: Array
    A: Array


def descend(loss: Loss, X: Array, A: Array) -> Iterator[Iterate]:
    """The start, then ever lower iterates, until a step without momentum gains nothing in floating point.

    The momentum adapts as in Ang and Gillis, "Accelerating nonnegative matrix factorization algorithms using
    extrapolation" (2019). Unlike there, an iterate that overshoots is dropped, and the plain step taken in its place.
    """
    objective, gathered = loss.evaluate(X, A)
    last_x, last_a = X, A
    momentum, ceiling = 0.5, 1.0
    while True:
        yield Iterate(objective, X, A)
        plain_x = loss.step(X, A, gathered)
        for push in (momentum, 0.0):
            next_x = loss.extrapolate(plain_x, last_x, push)
            plain_a = loss.mirror.step(A, next_x, loss.mirror.gather(A, next_x))
            next_a = loss.extrapolate(plain_a, last_a, push)
            value, gathered = loss.evaluate(next_x, next_a)
            if value < objective:
                break
        else:
            return
        if push:
            momentum, ceiling = min(ceiling, 1.1 * momentum), min(1.0, 1.02 * ceiling)
        else:
            momentum, ceiling = momentum / 1.5, momentum
        objective, X, A, last_x, last_a = value, next_x, next_a, plain_x, plain_a


def until_settled(iterates: Iterator[Iterate], max_iter: int, tol: float) -> Iterator[Iterate]:
    history = []
    for current in islice(iterates, max_iter + 1):
        history.append(current.objective)
        yield current
        if has_settled(history, tol):
            return


def has_settled(history: Sequence[float], tol: float) -> bool:
    """Whether the objective has lately moved by less than `tol` of itself an iteration."""
    recent = history[-WINDOW - 1 :]
    return len(recent) > WINDOW and max(recent) - min(recent) < WINDOW * tol * recent[-1]
