"""The maximum likelihood at each inner dimension in turn."""

from collections import deque
from collections.abc import Iterator
from itertools import count, islice

import numpy as np
from scipy import sparse

from workbench.nmf.descent import Iterate, descend
from workbench.nmf.losses import LOSSES, Euclidean, Loss, Penalty
from workbench.nmf.matrices import Array, Matrix
from workbench.nmf.starts import svd_start

MAX_ITERATIONS = 5000
WINDOW = 10  # iterations
GAIN = 0.002  # of log-likelihood in a window, for each row and column, below which a fit has settled
RELATIVE_GAIN = 1e-3
FILL = 1e-3  # of a component's mean entry, in place of zeros, which multiplicative steps could never leave


def fits(Y: Matrix, loss_name: str, seed: int) -> Iterator[Iterate]:
    """For H = 1, 2, …, the better of two fits: from an SVD, and from the last fit with a new component.

    Y is in units in which the loss is a log-likelihood. The objectives never rise.
    """
    loss, random = LOSSES[loss_name](Y, Penalty(), Penalty()), np.random.default_rng(seed)
    best = None
    for H in count(1):
        candidates = [settle(loss, *(_poisson_start if loss_name == "kl" else _gaussian_start)(Y, H, seed))]
        if best is not None:
            X, A = (np.vstack([F, 0.1 * F.mean() * random.exponential(size=F.shape[1])]) for F in (best.X, best.A))
            candidates += [settle(loss, X, A), best]
        best = min(candidates, key=lambda fit: fit.objective)
        yield best


def settle(loss: Loss, X: Array, A: Array) -> Iterate:
    """Descend until the gain is slight in absolute terms: it is differences of log-likelihood that choose the rank.

    Noise leaves about a half for each entry. A fit that leaves much more is far from chosen, and needs less care.
    """
    M, N = loss.Y.shape
    recent: deque[float] = deque(maxlen=WINDOW + 1)
    for fit in islice(descend(loss, X, A), MAX_ITERATIONS):
        recent.append(fit.objective)
        slight = max(GAIN * (M + N), RELATIVE_GAIN * (fit.objective - M * N))
        if len(recent) > WINDOW and recent[0] - recent[-1] < slight:
            break
    return fit


def _gaussian_start(Y: Array, H: int, seed: int) -> tuple[Array, Array]:
    return svd_start(np.maximum(Y, 0), H, seed)


def _poisson_start(Y: Matrix, H: int, seed: int) -> tuple[Array, Array]:
    """Least squares in units of the deviations that rank 1 predicts: close to the divergence, and far quicker."""
    rows, columns = np.sqrt(Y.sum(axis=1) / Y.sum()), np.sqrt(Y.sum(axis=0))
    scaled = sparse.diags_array(1 / rows) @ Y @ sparse.diags_array(1 / columns)
    _, X, A = settle(Euclidean(scaled, Penalty(), Penalty()), *svd_start(scaled, H, seed))
    X, A = (
        np.maximum(F, FILL * np.where(F.any(axis=1), F.mean(axis=1), FILL * F.mean())[:, np.newaxis]) for F in (X, A)
    )
    return X * rows, A * columns
