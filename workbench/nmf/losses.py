"""The two objectives, and a step in one factor that lowers each.

Y has a sample in each row and is fitted by XᵀA: inside the solver both factors have a component in each row, so that
the loops run along memory. The objectives treat X and A alike, and a step in A is a step in X for Yᵀ.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy import sparse

from workbench.nmf import kernels
from workbench.nmf.matrices import Array, Matrix, entries, pattern, row_sizes, transposed
from workbench.nmf.missing import fitted_at

TILE = 1 << 16  # entries of a dense Y that are worked on at once, so that they stay in the cache
SWEEPS = 2  # Euclidean sweeps that share one pass over Y
FLOOR = 1e-12  # under KL, an entry that reached 0 could never leave it


class Penalty:
    """λ Σ wᵢₖ min(tᵢ, tₖ)² (xᵢ/tᵢ − xₖ/tₖ)², over the edges of a graph whose nodes have the scales t.

    Neighbours are drawn towards one direction, and keep their sizes. With equal scales this is λ xᵀLx.
    """

    def __init__(self, weight: float = 0.0, graph: Matrix | None = None, scales: Array | None = None) -> None:
        self.weight = 0.0 if graph is None else weight
        graph = sparse.csr_array((1, 1)) if graph is None else graph
        size = graph.shape[0]
        scales = np.ones(size) if scales is None else scales
        self._inverses = 1 / np.where(scales > 0, scales, np.inf)
        sources, targets = np.repeat(np.arange(size), np.diff(graph.indptr)), graph.indices
        weights = graph.data * np.minimum(scales[sources], scales[targets]) ** 2
        self._edges = (*pattern(graph), weights)
        # The same form in x itself.
        outward = weights * self._inverses[sources]
        degrees = np.bincount(sources, outward * self._inverses[sources], size).astype(np.float64)
        self.laplacian = (*pattern(graph), outward * self._inverses[targets], degrees)

    def __call__(self, X: Array) -> Array:
        """The penalty of each row x."""
        return self.weight * kernels.roughness(X * self._inverses, *self._edges) if self.weight else np.zeros(len(X))


class Loss(ABC):
    """An objective as a function of X, whose graph is `own`, and A, whose graph is `other`.

    `holes` marks the entries that are missing, and are 0 in Y. `held` counts the leading rows of X, and of A, that
    no step changes.
    """

    degree: int  # the objective grows as this power of the data's scale

    def __init__(
        self, Y: Matrix, own: Penalty, other: Penalty, holes: Matrix | None = None, held: tuple[int, int] = (0, 0)
    ) -> None:
        self.Y, self.own, self.other, self.holes, self.held = Y, own, other, holes, held

    @cached_property
    def mirror(self) -> "Loss":
        """The same objective, with the parts of X and A exchanged."""
        holes = None if self.holes is None else transposed(self.holes)
        return type(self)(transposed(self.Y), self.other, self.own, holes, self.held[::-1])

    def evaluate(self, X: Array, A: Array) -> tuple[float, Array]:
        """The objective, and with it `gather(X, A)`, which takes the same pass over Y."""
        misfit, gathered = self.misfit(X, A)
        return misfit + self.price(self.own, X, A) + self.price(self.other, A, X), gathered

    @abstractmethod
    def misfit(self, X: Array, A: Array) -> tuple[float, Array]:
        """As `evaluate`, without the graphs."""

    @classmethod
    @abstractmethod
    def price(cls, penalty: Penalty, X: Array, A: Array) -> float:
        """What a penalty on X adds to the objective."""

    @abstractmethod
    def gather(self, X: Array, A: Array) -> Array:
        """All that a step in X needs to know of Y."""

    @abstractmethod
    def step(self, X: Array, A: Array, gathered: Array) -> Array:
        """An X whose objective is no higher."""

    @abstractmethod
    def extrapolate(self, X: Array, before: Array, momentum: float) -> Array:
        """Further along the way from `before` to X."""

    def admissible(self, X: Array, A: Array) -> tuple[Array, Array]:
        """A start in the data's precision, from which the steps can move."""
        return np.ascontiguousarray(X, dtype=self.Y.dtype), np.ascontiguousarray(A, dtype=self.Y.dtype)

    @classmethod
    def sizes(cls, A: Matrix) -> Array:
        """Of each row: its norm or, under KL, its sum."""
        return row_sizes(A, cls.degree)

    @classmethod
    def scales(cls, Y: Matrix) -> Array:
        """Of the rows of Y, for a penalty. Under KL it acts on roots."""
        return np.asarray(cls.sizes(Y) ** (cls.degree / 2))


class Euclidean(Loss):
    """½‖Y − XᵀA‖² + ½ Σⱼ (λ_X ‖aⱼ‖² xⱼᵀLxⱼ + λ_A ‖xⱼ‖² aⱼᵀMaⱼ), by hierarchical alternating least squares.

    A step takes a missing entry to be what the factors now make of it. That majorises the loss on the others.
    """

    degree = 2

    @cached_property
    def _energy(self) -> float:
        return _squares(entries(self.Y))

    def gather(self, X: Array, A: Array) -> Array:
        return self._pass(X, A)[1]

    def misfit(self, X: Array, A: Array) -> tuple[float, Array]:
        filled_energy, P = self._pass(X, A)
        x, a = X.astype(np.float64, copy=False), A.astype(np.float64, copy=False)
        squares = self._energy + filled_energy - 2 * np.vdot(x, P) + np.vdot(a @ a.T, x @ x.T)
        return max(float(squares), 0.0) / 2, P

    @classmethod
    def price(cls, penalty: Penalty, X: Array, A: Array) -> float:
        return float(cls.sizes(A) ** 2 @ penalty(X)) / 2 if penalty.weight else 0.0

    def step(self, X: Array, A: Array, gathered: Array) -> Array:
        X, G = X.copy(), A @ A.T
        pull = self.own.weight * G.diagonal().astype(np.float64)
        G[np.diag_indices_from(G)] += self.other(A)
        kernels.euclidean_sweeps(X, gathered, G, pull, self.own.laplacian, self.held[0], SWEEPS)
        return X

    def extrapolate(self, X: Array, before: Array, momentum: float) -> Array:
        return np.asarray(np.maximum(X + momentum * (X - before), 0))

    def _pass(self, X: Array, A: Array) -> tuple[float, Array]:
        """The sum of squares of what fills the holes, and AYᵀ for the filled Y."""
        P = self.Y @ A.T  # a third faster than A @ Yᵀ in OpenBLAS
        energy = 0.0 if self.holes is None else _squares(fitted_at(self.holes, X, A, P))
        return energy, np.ascontiguousarray(P.T)


class KullbackLeibler(Loss):
    """D(Y ‖ XᵀA) + 2 Σⱼ (λ_X ‖aⱼ‖₁ √xⱼᵀL√xⱼ + λ_A ‖xⱼ‖₁ √aⱼᵀM√aⱼ), by minimising Lee and Seung's majorant.

    Near p = q, 2(√p − √q)² is to the divergence what ½(p − q)² is to the Euclidean loss, so λ means the same in both.
    """

    degree = 1

    @cached_property
    def _mass(self) -> float:
        return float(entries(self.Y).sum(dtype=np.float64))

    @cached_property
    def _rows(self) -> Array:
        return np.ascontiguousarray(self.Y)

    def gather(self, X: Array, A: Array) -> Array:
        return self._pass(X, A, logarithms=False)[1]

    def misfit(self, X: Array, A: Array) -> tuple[float, Array]:
        information, P = self._pass(X, A, logarithms=True)
        fitted = self.sizes(X) @ self.sizes(A) if self.holes is None else np.vdot(X, self._exposure(A))
        return max(float(information - self._mass + fitted), 0.0), P

    @classmethod
    def price(cls, penalty: Penalty, X: Array, A: Array) -> float:
        return 2 * float(cls.sizes(A) @ penalty(np.sqrt(X))) if penalty.weight else 0.0

    def step(self, X: Array, A: Array, gathered: Array) -> Array:
        X = X.copy()
        cost = self._exposure(A) + 2 * self.other(np.sqrt(A))[:, np.newaxis]
        pull = 2 * self.own.weight * self.sizes(A)
        kernels.kl_sweep(X, gathered, cost, pull, self.own.laplacian, self.held[0], FLOOR)
        return X

    def extrapolate(self, X: Array, before: Array, momentum: float) -> Array:
        # By ratios, as the steps go, which keeps an entry positive.
        growth = np.clip(X / np.maximum(before, FLOOR), 0.1, 10)
        return np.maximum(X * growth**momentum, np.minimum(X, FLOOR))

    def admissible(self, X: Array, A: Array) -> tuple[Array, Array]:
        return super().admissible(np.maximum(X, FLOOR), np.maximum(A, FLOOR))

    def _exposure(self, A: Array) -> Array:
        """For each component and sample, the component's sum over the entries that the sample has."""
        sums = self.sizes(A)[:, np.newaxis]
        if self.holes is None:
            return np.repeat(sums, self.Y.shape[0], axis=1)
        unseen = (self.holes @ np.ascontiguousarray(A.T, dtype=np.float64)).T
        return np.ascontiguousarray(np.maximum(sums - unseen, FLOOR * sums))  # the difference may round to 0

    def _pass(self, X: Array, A: Array, logarithms: bool) -> tuple[float, Array]:
        """Σ Y log R, if asked for, and ARᵀ, for R = Y ⊘ XᵀA."""
        tiny = X.dtype.type(FLOOR**2 * 1e-6)  # turns 0/0 into 0
        X, At = np.ascontiguousarray(X.T), np.ascontiguousarray(A.T)
        P, total = np.zeros_like(X), 0.0
        if sparse.issparse(self.Y):
            R = np.empty_like(self.Y.data)
            kernels.sparse_ratios(*pattern(self.Y), self.Y.data, X, At, tiny, R, P)
            total = _information(self.Y.data, R, tiny) if logarithms else 0.0
        else:
            height = max(TILE // len(At), 16)
            for top in range(0, len(X), height):
                rows = slice(top, top + height)
                R = X[rows] @ A
                R += tiny
                np.divide(self._rows[rows], R, out=R)
                np.matmul(R, At, out=P[rows])
                total += _information(self._rows[rows], R, tiny) if logarithms else 0.0
        return total, np.ascontiguousarray(P.T)


def _squares(values: Array) -> float:
    return float(np.einsum("i,i", values, values, dtype=np.float64))


def _information(Y: Array, R: Array, tiny: float) -> float:
    """Σ Y log R, with 0 log 0 = 0. Overwrites R."""
    R += tiny
    np.log(R, out=R)
    R *= Y
    return float(R.sum())


LOSSES: dict[str, type[Loss]] = {"euclidean": Euclidean, "kl": KullbackLeibler}
