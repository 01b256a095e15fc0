"""`solver="paper"`: the appendix's rules as printed, watched for the ways in which they fail."""

from collections.abc import Callable, Iterator
from itertools import count

import numpy as np

from workbench.errors import InputError
from workbench.nmf import paper
from workbench.nmf.descent import Iterate
from workbench.nmf.losses import LOSSES, Penalty
from workbench.nmf.matrices import Array, Matrix

RULES: dict[str, tuple[Callable[..., Array], Callable[..., Array], Callable[[Array], Array]]] = {
    "kl": (paper.kl_update_x, paper.kl_update_a, paper.kl_normalise),
    "euclidean": (paper.euclidean_update_x, paper.euclidean_update_a, paper.euclidean_normalise),
}
WINDOW = 12  # iterations in which a cycle is looked for


class UnstableError(InputError):
    """The paper's rules went negative, diverged or cycled on this input."""

    def __init__(self, what: str) -> None:
        super().__init__(
            f"The paper's update rules {what}. They are stable only for weights that are small beside the data's "
            "scale: lower the weights of the graphs, or use the default solver."
        )


def iterate(loss: str, Y: Matrix, X: Array, A: Array, L: Matrix, M: Matrix, epsilon: float) -> Iterator[Iterate]:
    """The start, normalised, and then each round of X, A and the normalisation. L and M include their weights.

    Y has a sample in each row, and X and A a component in each row. The objective is the paper's.
    """
    update_x, update_a, normalise = RULES[loss]
    misfit = LOSSES[loss](Y, Penalty(), Penalty())
    if not (sizes := misfit.sizes(A)).all():
        raise InputError("The paper's rules normalise each component, and cannot start from one that is all zero")
    X, A = X.T * sizes, A.T / sizes
    for step in count(1):
        with np.errstate(all="ignore"):
            objective = misfit.evaluate(X.T, A.T)[0] + float(np.vdot(X, L @ X) + np.vdot(A, M @ A)) / 2
        if not np.isfinite(objective):
            raise UnstableError(f"diverged: the objective is not finite after iteration {step - 1}")
        yield Iterate(objective, X.T, A.T)
        with np.errstate(all="ignore"):
            X = _checked(update_x(Y.T, A, X, L, 1, epsilon), "X", step)
            A = normalise(_checked(update_a(Y.T, A, X, M, 1, epsilon), "A", step))


def settle(iterates: Iterator[Iterate], max_iter: int, tol: float) -> Iterator[Iterate]:
    """Pass iterates on until the factors stand still. A run that is cut short has to be on its way somewhere."""
    start = last = next(iterates)
    yield start
    anchor, path = start, 0.0
    for step in range(1, max_iter + 1):
        current = next(iterates)
        yield current
        stride = _distance(current, last)
        if stride <= max(tol, 1e-14):
            break
        path += stride
        if _distance(current, anchor) < 1e-9 * stride:
            raise UnstableError(f"cycle: iteration {step} repeats an earlier one")
        if step == max_iter and _distance(current, anchor) < path / 2 and _distance(current, anchor) < 3 * stride:
            raise UnstableError(f"still oscillate after {step} iterations")
        if step % WINDOW == 0 and step + WINDOW <= max_iter:
            anchor, path = current, 0.0
        last = current
    else:
        if last.objective > start.objective * (1 + 1e-9):
            raise UnstableError(f"diverged: the objective rose from {start.objective:.4g} to {last.objective:.4g}")


def _checked(factor: Array, name: str, step: int) -> Array:
    if not np.isfinite(factor).all():
        raise UnstableError(f"diverged: {name} is not finite in iteration {step}")
    if factor.min() < 0:
        raise UnstableError(f"made an entry of {name} negative ({factor.min():.4g}) in iteration {step}")
    if not factor.any(axis=0).all():
        raise UnstableError(f"made a column of {name} zero in iteration {step}, which cannot be normalised")
    return factor


def _distance(one: Iterate, other: Iterate) -> float:
    pairs = (one.X, other.X), (one.A, other.A)
    return sum(float(np.linalg.norm(p - q) / max(np.linalg.norm(p), np.linalg.norm(q))) for p, q in pairs)
