"""Coordinates for new samples: the objective minimised over their rows of X alone, each row by itself."""

import numpy as np
from scipy import sparse
from scipy.optimize import nnls

from workbench.nmf.losses import FLOOR, Euclidean, KullbackLeibler, Penalty
from workbench.nmf.matrices import Array, Matrix

KL_STEPS = 300  # a fixed number, so that a row's result does not depend on the rows that come with it


def place_euclidean(Y: Matrix, A: Array, features: Penalty, weight: float, edges: Matrix, fitted: Array) -> Array:
    """`edges` joins each new sample to rows of `fitted`, with weights that sum to 1 or 0. Solved exactly."""
    G = A @ A.T
    pull = weight * G.diagonal()
    targets = Euclidean(Y, Penalty(), features).gather(A, A).T + pull * (edges @ fitted)
    joined, placed = edges.sum(axis=1) > 0, np.zeros_like(targets)
    for degree in (0, 1):
        values, vectors = np.linalg.eigh(G + np.diag(features(A) + degree * pull))
        if (kept := values > 1e-13 * values[-1]).any():
            roots, basis = np.sqrt(values[kept]), vectors[:, kept]
            for row in np.flatnonzero(joined == degree):
                placed[row] = nnls((basis * roots).T, targets[row] @ basis / roots, maxiter=50 * len(A))[0]
    return np.asarray(placed)


def place_kl(Y: Matrix, A: Array, features: Penalty, weight: float, edges: Matrix, fitted: Array) -> Array:
    """The same under KL, by the solver's steps. A sample's neighbours pull as one would at the mean of their roots."""
    size = Y.shape[0]
    anchors = sparse.diags_array(edges.sum(axis=1), offsets=size, shape=(2 * size, 2 * size)).tocsr()
    loss = KullbackLeibler(Y, Penalty(weight, anchors), features)
    start = np.tile(Y.sum(axis=1) / max(A.sum(), FLOOR), (len(A), 1)) * A.any(axis=1, keepdims=True)
    fixed = (edges @ np.sqrt(fitted)).T ** 2
    X = np.ascontiguousarray(np.hstack([np.where(edges.sum(axis=1) > 0, (fixed + start / 100), start), fixed]))
    for _ in range(KL_STEPS):
        X = loss.step(X, A, loss.gather(X[:, :size], A))
    return X[:, :size].T


PLACEMENTS = {"euclidean": place_euclidean, "kl": place_kl}
