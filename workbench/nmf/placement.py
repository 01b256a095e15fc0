"""Coordinates for new samples: the objective minimised over their rows of X alone, each row by itself."""

import numpy as np
from scipy import sparse
from scipy.optimize import nnls

from workbench.nmf.losses import FLOOR, KullbackLeibler, Penalty
from workbench.nmf.matrices import Array, Matrix

KL_STEPS = 300  # a fixed number, so that a row's result does not depend on the rows that come with it


def place_euclidean(
    Y: Matrix, holes: Matrix | None, A: Array, features: Penalty, weight: float, edges: Matrix, fitted: Array
) -> Array:
    """`edges` joins each new sample to rows of `fitted`, with weights that sum to 1 or 0. Solved exactly."""
    G, ridge = A @ A.T, features(A)
    pull = weight * G.diagonal()
    targets = Y @ A.T + pull * (edges @ fitted)
    whole = [_Quadratic(G + np.diag(ridge + degree * pull)) for degree in (0, 1)]
    placed = np.zeros_like(targets)
    for row, degree in enumerate((edges.sum(axis=1) > 0).astype(int)):
        quadratic = whole[degree]
        if holes is not None and len(missing := holes.indices[holes.indptr[row] : holes.indptr[row + 1]]):
            seen = np.delete(A, missing, axis=1)
            quadratic = _Quadratic(seen @ seen.T + np.diag(ridge + degree * pull))
        placed[row] = quadratic.minimum(targets[row])
    return np.asarray(placed)


class _Quadratic:
    """½ xᵀGx − ⟨target, x⟩, as a problem of least squares."""

    def __init__(self, G: Array) -> None:
        values, vectors = np.linalg.eigh(G)
        kept = values > 1e-13 * max(values[-1], 0)
        self.roots, self.basis = np.sqrt(values[kept]), vectors[:, kept]

    def minimum(self, target: Array) -> Array:
        """Over x ≥ 0."""
        if not len(self.roots):
            return np.zeros_like(target)
        system = (self.basis * self.roots).T
        return np.asarray(nnls(system, target @ self.basis / self.roots, maxiter=50 * len(target))[0])


def place_kl(
    Y: Matrix, holes: Matrix | None, A: Array, features: Penalty, weight: float, edges: Matrix, fitted: Array
) -> Array:
    """The same under KL, by the solver's steps. A sample's neighbours pull as one would at the mean of their roots."""
    size = Y.shape[0]
    anchors = sparse.diags_array(edges.sum(axis=1), offsets=size, shape=(2 * size, 2 * size)).tocsr()
    loss = KullbackLeibler(Y, Penalty(weight, anchors), features, holes)
    start = np.tile(Y.sum(axis=1) / max(A.sum(), FLOOR), (len(A), 1)) * A.any(axis=1, keepdims=True)
    fixed = (edges @ np.sqrt(fitted)).T ** 2
    X = np.ascontiguousarray(np.hstack([np.where(edges.sum(axis=1) > 0, (fixed + start / 100), start), fixed]))
    for _ in range(KL_STEPS):
        X = loss.step(X, A, loss.gather(X[:, :size], A))
    return X[:, :size].T


PLACEMENTS = {"euclidean": place_euclidean, "kl": place_kl}
