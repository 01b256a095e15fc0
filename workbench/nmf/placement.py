"""Coordinates for new samples: the objective minimised over their rows of X alone, each row by itself."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.optimize import nnls

from workbench.nmf.graphs import Neighbourhood
from workbench.nmf.losses import FLOOR, LOSSES, KullbackLeibler, Penalty
from workbench.nmf.matrices import Array, Matrix, divided, unit_rows
from workbench.nmf.missing import filled

KL_STEPS = 300  # a fixed number, so that a row's result does not depend on the rows that come with it


class SampleSizes(NamedTuple):
    observed: Array
    complete: Array  # with the holes filled in


@dataclass(frozen=True)
class FittedSpace:
    """What a fit knows that places new samples, in the units of that fit."""

    loss: str
    W: Array
    H: Array
    features: Penalty
    pull: float  # of a new sample's neighbours together
    neighbours: Neighbourhood | None
    sizes: SampleSizes | None  # of the fitted samples; None in a model of the first release, which ignored them

    def place(self, Y: Matrix, holes: Matrix | None) -> Array:
        """Rows of W. A multiple of a fitted sample gets that multiple of its row."""
        known = self.recognise(Y, holes)
        W = self.W[known]
        if self.sizes is not None:
            W = divided(W, self.sizes.observed[known]) * LOSSES[self.loss].sizes(Y)[:, np.newaxis]
        if len(new := np.flatnonzero(known < 0)):
            W[new] = self._place_unknown(Y[new].astype(np.float64), None if holes is None else holes[new])
        return np.asarray(W)

    def recognise(self, Y: Matrix, holes: Matrix | None) -> Array:
        """For each sample, the fitted one that it is a copy of, or −1."""
        if self.neighbours is None:
            return np.full(Y.shape[0], -1)
        return self.neighbours.recognise(Y if self.sizes is None else copy_keys(Y, holes))

    def completed(self, Y: Matrix, holes: Matrix | None) -> Matrix:
        """With the holes filled by the loss alone, so that neighbours can be found."""
        if holes is None:
            return Y
        sizes, no_edges = LOSSES[self.loss].sizes(Y), sparse.csr_array((Y.shape[0], len(self.W)))
        W = PLACEMENTS[self.loss](divided(Y, sizes), holes, self.H, Penalty(), 0.0, no_edges, self.W)
        return filled(Y, holes, W.T * sizes, self.H)

    def _place_unknown(self, Y: Matrix, holes: Matrix | None) -> Array:
        """Each sample is placed at size 1, among fitted samples of size 1, and gets its own size back."""
        complete, sizes, fitted = self.completed(Y, holes), np.ones(Y.shape[0]), self.W
        if self.sizes is not None:
            sizes, fitted = LOSSES[self.loss].sizes(complete), divided(fitted, self.sizes.complete)
        edges = sparse.csr_array((Y.shape[0], len(fitted)))
        if self.neighbours is not None and self.pull:
            edges = self.neighbours.attach(complete)
        W = PLACEMENTS[self.loss](divided(Y, sizes), holes, self.H, self.features, self.pull, edges, fitted)
        return np.asarray(W * sizes[:, np.newaxis])


def copy_keys(Y: Matrix, holes: Matrix | None) -> Matrix:
    """Equal for samples that have the same holes and are multiples of one another. No entry of a direction is 2."""
    return unit_rows(Y) if holes is None else unit_rows(Y) + 2 * holes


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
