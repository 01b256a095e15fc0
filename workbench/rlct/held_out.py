"""The choice of rank where the noise has no law: by how well each rank predicts entries that it never saw."""

from collections import deque
from collections.abc import Iterator
from math import ceil, hypot
from typing import NamedTuple

import numpy as np
from scipy import sparse

from workbench.nmf import missing
from workbench.nmf.descent import Iterate, descend, until_settled
from workbench.nmf.losses import Euclidean, Penalty
from workbench.nmf.matrices import Array, Matrix, canonical, dense, entries
from workbench.nmf.starts import svd_start

FOLDS = 10
ENOUGH = 10_000  # held-out entries, beyond which no more folds are fitted
MOST = 2_000_000  # in one fold, so that a sparse matrix stays sparse
ITERATIONS, TOL = 500, 1e-4
NEGLIGIBLE = 2e-3  # of the size of the data: an error this small may come of fits that have not quite converged


class _Fold(NamedTuple):
    loss: Euclidean  # on the other entries
    rows: Array
    columns: Array
    values: Array


def held_out_errors(Y: Matrix, holes: Matrix | None, seed: int) -> Iterator[float]:
    """For H = 1, 2, …, the norm of the errors on held-out entries, as a share of their own norm.

    Each row and column is first scaled by the root of its mean, so that the largest do not decide alone.
    """
    random = np.random.default_rng(seed)
    folds = list(_folds(_balanced(Y, holes), holes, random))
    size = sum(fold.values @ fold.values for fold in folds) or 1.0
    fits = [_grown(fold.loss, None, seed) for fold in folds]
    while True:
        yield float(np.sqrt(sum(map(_squared_error, folds, fits)) / size))
        fits = [_grown(fold.loss, fit, seed) for fold, fit in zip(folds, fits, strict=True)]


def least_sufficient(errors: list[float]) -> int:
    """The lowest rank that predicts as well as any."""
    return next(H for H, error in enumerate(errors, 1) if error <= hypot(min(errors), NEGLIGIBLE))


def _balanced(Y: Matrix, holes: Matrix | None) -> Matrix:
    sizes = abs(Y) if holes is None else missing.roughly_filled(abs(Y), holes)
    rows, columns = (sparse.diags_array(sizes.mean(axis=axis) ** -0.5) for axis in (1, 0))
    return canonical(rows @ Y @ columns * float(sizes.mean()) ** 0.5)


def _folds(Y: Matrix, holes: Matrix | None, random: np.random.Generator) -> Iterator[_Fold]:
    M, N = Y.shape
    share = min(ceil(M * N / FOLDS), MOST)
    places = random.choice(M * N, min(M * N, share * ceil(ENOUGH / share)), replace=False)
    for part in np.array_split(places, ceil(len(places) / share)):
        rows, columns = np.divmod(part, N)
        if holes is not None:
            present = dense(holes[rows, columns]) == 0
            rows, columns = rows[present], columns[present]
        if len(rows):
            values, hidden = dense(Y[rows, columns]), sparse.csr_array((np.ones(len(rows)), (rows, columns)), (M, N))
            seen = canonical(Y - sparse.csr_array((values, (rows, columns)), (M, N)))
            loss = Euclidean(seen, Penalty(), Penalty(), canonical(hidden if holes is None else hidden + holes))
            yield _Fold(loss, rows, columns, values)


def _grown(loss: Euclidean, fit: Iterate | None, seed: int) -> Iterate:
    """A fit with one more component, whose start sees the holes as the last fit fills them."""
    if fit is None:
        H, Y = 1, missing.roughly_filled(loss.Y, loss.holes)
    else:
        H, Y = len(fit.X) + 1, missing.filled(loss.Y, loss.holes, fit.X, fit.A)
    iterates = descend(loss, *loss.admissible(*svd_start(Y * (Y > 0), H, seed, slack=1.0)))
    return deque(until_settled(iterates, ITERATIONS, TOL), maxlen=1)[0]


def _squared_error(fold: _Fold, fit: Iterate) -> float:
    predicted = np.einsum("ji,ji->i", fit.X[:, fold.rows], fit.A[:, fold.columns])
    # Nothing bounds a fit where it sees nothing, and one wild prediction would decide.
    errors = np.minimum(predicted, entries(fold.loss.Y).max(initial=0)) - fold.values
    return float(errors @ errors)
