"""Cluster labels from a factorization."""

import warnings
from functools import cached_property
from typing import Any

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.cluster import KMeans
from sklearn.exceptions import ConvergenceWarning
from sklearn.metrics import normalized_mutual_info_score
from sklearn.metrics.cluster import contingency_matrix

from workbench.nmf.matrices import Array, unit_rows

SAMPLE = 10_000  # points that are enough to place the centres


class Clusters:
    """k-means on the directions of the rows of U, the leading left singular vectors of the fitted matrix WH.

    W alone would not do: many pairs W, H have the same product, and where the components resemble one another, as
    faces do, the choice among them distorts the distances between rows of W. U depends on the product alone.
    """

    def __init__(self, W: Array, H: Array, count: int, seed: int) -> None:
        self._W, self._H, self._count, self._seed = W, H, count, seed

    @cached_property
    def labels(self) -> Array:
        return self.assign(self._W)

    def assign(self, W: Array) -> Array:
        return np.asarray(self._model.predict(unit_rows(W @ self._whitening)))

    @cached_property
    def _whitening(self) -> Array:
        """T with U = WT."""
        W, H = self._W.astype(np.float64), self._H.astype(np.float64)
        root: Array = np.linalg.qr(H.T).R.T
        _, singular, Vt = np.linalg.svd(W @ root, full_matrices=False)
        if not singular[0]:
            return root[:, :1]
        kept = min(self._count, np.count_nonzero(singular > 1e-6 * singular[0]))
        return np.asarray(root @ Vt[:kept].T / singular[:kept])

    @cached_property
    def _model(self) -> Any:
        return k_means(unit_rows(self._W @ self._whitening), self._count, self._seed, starts=10)


def k_means(points: Array, count: int, seed: int, starts: int) -> Any:
    if len(points) > (enough := max(SAMPLE, 100 * count)):
        points = np.random.default_rng(seed).choice(points, enough, replace=False)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", ConvergenceWarning)  # fewer distinct points than clusters leave some empty
        return KMeans(min(count, len(points)), n_init=starts, random_state=seed).fit(points)


def agreement(truth: Array, labels: Array) -> tuple[float, float]:
    """The accuracy under the best one-to-one matching of clusters to classes, and the normalised mutual information."""
    counts = contingency_matrix(truth, labels)
    matched = counts[linear_sum_assignment(counts, maximize=True)].sum()
    return float(matched / len(labels)), float(normalized_mutual_info_score(truth, labels))
