"""The paper's experiments: clustering beside other methods, and its own rules beside its theorems' bounds."""

import warnings
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import islice
from time import perf_counter
from typing import Any

import numpy as np
from scipy import sparse
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.decomposition import NMF
from sklearn.neighbors import kneighbors_graph
from sklearn.preprocessing import normalize

from workbench.nmf import literal
from workbench.nmf.clusters import agreement
from workbench.nmf.estimator import PAPER_WEIGHT, SMNMF
from workbench.nmf.graphs import Neighbourhood, laplacian
from workbench.nmf.matrices import Array, Matrix, canonical, transposed
from workbench.nmf.starts import random_start

EPSILON = 1e-9
STEPS = 40  # of a run that is drawn against a bound
START_SIZES = (0.1, 1.0, 10.0)


@dataclass(frozen=True)
class MethodScore:
    """Means over the seeds. A method that failed on any of them has no figures, only the reason."""

    method: str
    accuracy: float | None = None
    spread: float | None = None  # the accuracy's standard deviation
    nmi: float | None = None
    objective: float | None = None
    seconds: float | None = None
    failure: str | None = None


@dataclass(frozen=True)
class Trajectory:
    start: float  # times the size that matches the data
    sizes: list[float]  # of X as the theorem measures it, from the start on
    objectives: list[float]
    failure: str | None


@dataclass(frozen=True)
class BoundTest:
    theorem: int
    weight: float  # of both graphs
    bound: float
    runs: list[Trajectory]

    @property
    def largest(self) -> float:
        """After the start, which no rule is to blame for."""
        return max((size for run in self.runs for size in run.sizes[1:]), default=0.0)


def _k_means(Y: Matrix, count: int, seed: int) -> Array:
    return np.asarray(KMeans(count, n_init=10, random_state=seed).fit_predict(Y))


def _nmf(Y: Matrix, count: int, seed: int) -> Array:
    return _k_means(normalize(NMF(count, random_state=seed).fit_transform(Y)), count, seed)


def _gnmf(Y: Matrix, count: int, seed: int) -> Array:
    """Cai, He, Han and Huang (2011): 5 neighbours of weight 1, λ = 100, and 100 multiplicative steps from random."""
    W = kneighbors_graph(Y, min(5, Y.shape[0] - 1))
    W = 100 * sparse.csr_array(W.maximum(W.T))
    degrees, generator = W.sum(axis=1)[:, np.newaxis], np.random.default_rng(seed)
    X, A = generator.random((Y.shape[0], count)), generator.random((Y.shape[1], count))
    norms = np.linalg.norm(A, axis=0)
    X, A = X * norms, A / norms
    for _ in range(100):
        X *= (Y @ A + W @ X) / np.maximum(X @ (A.T @ A) + degrees * X, EPSILON)
        A *= (Y.T @ X) / np.maximum(A @ (X.T @ X), EPSILON)
    return _k_means(X * np.linalg.norm(A, axis=0), count, seed)


def _spectral(Y: Matrix, count: int, seed: int) -> Array:
    options = {"affinity": "nearest_neighbors", "n_neighbors": min(10, Y.shape[0] - 1), "random_state": seed}
    return np.asarray(SpectralClustering(count, **options).fit_predict(Y))


def _smnmf(Y: Matrix, count: int, seed: int, labels: str = "factor_labels_", **options: Any) -> tuple[Array, float]:
    """The labels, and the objective. Only those of the factors tell one loss or solver from another."""
    model = SMNMF(count, random_state=seed, **options).fit(Y)
    return getattr(model, labels), model.objective_


METHODS: dict[str, Callable[[Matrix, int, int], Array | tuple[Array, float]]] = {
    "k-means": _k_means,
    "NMF": _nmf,
    "GNMF": _gnmf,
    "spectral clustering": _spectral,
    "SMNMF": partial(_smnmf, labels="labels_"),
    "SMNMF, start only": partial(_smnmf, max_iter=0, tol=0),
    "SMNMF, factors": _smnmf,
    "SMNMF, no feature graph": partial(_smnmf, lambda_features=0),
    "SMNMF, KL": partial(_smnmf, loss="kl"),
    "paper's KL rules, 100 steps": partial(_smnmf, loss="kl", solver="paper", max_iter=100),
}


def score(method: str, Y: Matrix, truth: Array, seeds: Iterable[int]) -> MethodScore:
    """The labels give the number of clusters and judge the result, and do nothing else."""
    figures, objectives = [], []
    for seed in seeds:
        began = perf_counter()
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")  # of step limits and disconnected graphs, which are part of a method
                found = METHODS[method](Y, len(np.unique(truth)), seed)
        except ValueError as error:
            return MethodScore(method, failure=f"seed {seed}: {error}")
        if isinstance(found, tuple):
            found, objective = found
            objectives.append(objective)
        figures.append((*agreement(truth, found), perf_counter() - began))
    accuracy, nmi, seconds = np.mean(figures, axis=0).tolist()
    mean_objective = float(np.mean(objectives)) if objectives else None
    return MethodScore(method, accuracy, float(np.std(figures, axis=0)[0]), nmi, mean_objective, seconds)


def bound_tests(Y: Matrix, rank: int) -> Iterator[BoundTest]:
    """Theorem 1: under KL, x_kj / Σᵢ y_ik ≤ 1/ε. Theorem 2: under the Euclidean loss, ‖xⱼ‖ ≤ √N S / (1 − √N λ ‖l‖).

    S is the largest sum of a sample and l the longest row of L. The appendix takes both at single indices, which fails.
    """
    Y = canonical(Y.astype(np.float64))
    L, M = (laplacian(Neighbourhood(side, 5).graph(0)) for side in (Y, transposed(Y)))
    sums = Y.sum(axis=1)

    def run(loss: str, weight: float, measure: Callable[[Array], Any], seed: int, start: float) -> Trajectory:
        X, A = random_start(Y, rank, seed)
        sizes, objectives = [], []
        try:
            for current in islice(literal.iterate(loss, Y, start * X, A, weight * L, weight * M, EPSILON), STEPS + 1):
                sizes.append(float(measure(current.X).max()))
                objectives.append(current.objective)
        except literal.UnstableError as error:
            return Trajectory(start, sizes, objectives, str(error))
        return Trajectory(start, sizes, objectives, None)

    def runs(loss: str, weight: float, measure: Callable[[Array], Any]) -> list[Trajectory]:
        return [run(loss, weight, measure, seed, start) for seed, start in enumerate(START_SIZES)]

    yield BoundTest(1, PAPER_WEIGHT, 1 / EPSILON, runs("kl", PAPER_WEIGHT, lambda X: X[:, sums > 0] / sums[sums > 0]))
    root, longest = Y.shape[0] ** 0.5, float(np.sqrt((L * L).sum(axis=1).max())) or 1.0
    weight = min(PAPER_WEIGHT, 1 / (2 * root * longest))  # the bound needs a positive denominator
    bound = root * float(sums.max()) / (1 - root * weight * longest)
    yield BoundTest(2, weight, bound, runs("euclidean", weight, lambda X: np.linalg.norm(X, axis=1)))
