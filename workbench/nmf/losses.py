"""The two objectives, and a step in one factor that lowers each.

Y has a sample in each row and is fitted by XᵀA: inside the solver both factors have a component in each row, so that
the loops run along memory. The objectives treat X and A alike, and a step in A is a step in X for Yᵀ.
"""

from abc import ABC, abstractmethod
from functools import cached_property

import numpy as np
from scipy import sparse

from workbench.nmf import kernels
from workbench.nmf.matrices import Array, Matrix, entries, transposed

TILE = 1 << 16  # entries of a dense Y that are worked on at once, so that they stay in the cache
SWEEPS = 2  # Euclidean sweeps that share one pass over Y
FLOOR = 1e-12  # under KL, an entry that reached 0 could never leave it


class Penalty:
    """λ times the Laplacian of a graph, in the form that the kernels take."""

    def __init__(self, weight: float = 0.0, graph: Matrix | None = None) -> None:
        self.weight = 0.0 if graph is None else weight
        graph = sparse.csr_array((1, 1)) if graph is None else graph
        # Unsigned, because Numba tests a signed index for counting from the end.
        self.edges = graph.indptr.astype(np.uint64), graph.indices.astype(np.uint32), graph.data.astype(np.float64)

    def __call__(self, X: Array) -> Array:
        """λ xᵀLx for each row x."""
        return self.weight * kernels.roughness(X, *self.edges) if self.weight else np.zeros(len(X))


class Loss(ABC):
    """An objective as a function of X, whose graph is `own`, and A, whose graph is `other`."""

    degree: int  # the objective grows as this power of the data's scale

    def __init__(self, Y: Matrix, own: Penalty, other: Penalty) -> None:
        self.Y, self.own, self.other = Y, own, other

    @cached_property
    def mirror(self) -> "Loss":
        """The same objective, with the parts of X and A exchanged."""
        return type(self)(transposed(self.Y), self.other, self.own)

    @abstractmethod
    def gather(self, X: Array, A: Array) -> Array:
        """All that a step in X needs to know of Y."""

    @abstractmethod
    def evaluate(self, X: Array, A: Array) -> tuple[float, Array]:
        """The objective, and with it `gather(X, A)`, which takes the same pass over Y."""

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
    def sizes(cls, A: Array) -> Array:
        """Of each component: its norm or, under KL, its sum."""
        return np.asarray(np.linalg.norm(A.astype(np.float64), ord=cls.degree, axis=1))


class Euclidean(Loss):
    """½‖Y − XᵀA‖² + ½ Σⱼ (λ_X ‖aⱼ‖² xⱼᵀLxⱼ + λ_A ‖xⱼ‖² aⱼᵀMaⱼ), by hierarchical alternating least squares."""

    degree = 2

    @cached_property
    def _energy(self) -> float:
        return float(np.einsum("i,i", entries(self.Y), entries(self.Y), dtype=np.float64))

    def gather(self, X: Array, A: Array) -> Array:
        return np.ascontiguousarray((self.Y @ A.T).T)  # a third faster than A @ Yᵀ in OpenBLAS

    def evaluate(self, X: Array, A: Array) -> tuple[float, Array]:
        P = self.gather(X, A)
        x, a = X.astype(np.float64, copy=False), A.astype(np.float64, copy=False)
        H, G = x @ x.T, a @ a.T
        misfit = max(self._energy - 2 * np.vdot(x, P) + np.vdot(G, H), 0.0)
        return float(misfit + G.diagonal() @ self.own(X) + H.diagonal() @ self.other(A)) / 2, P

    def step(self, X: Array, A: Array, gathered: Array) -> Array:
        X, G = X.copy(), A @ A.T
        pull = self.own.weight * G.diagonal().astype(np.float64)
        G[np.diag_indices_from(G)] += self.other(A)
        kernels.euclidean_sweeps(X, gathered, G, pull, *self.own.edges, SWEEPS)
        return X

    def extrapolate(self, X: Array, before: Array, momentum: float) -> Array:
        return np.asarray(np.maximum(X + momentum * (X - before), 0))


class KullbackLeibler(Loss):
    """D(Y ‖ XᵀA) + 2 Σⱼ (λ_X ‖aⱼ‖₁ √xⱼᵀL√xⱼ + λ_A ‖xⱼ‖₁ √aⱼᵀM√aⱼ), by minimising Lee and Seung's majorant.

    Near p = q, 2(√p − √q)² is to the divergence what ½(p − q)² is to the Euclidean loss, so λ means the same in both.
    """

    degree = 1

    @cached_property
    def _mass(self) -> float:
        return float(entries(self.Y).sum(dtype=np.float64))

    @cached_property
    def _pattern(self) -> tuple[Array, Array]:
        return self.Y.indptr.astype(np.uint64), self.Y.indices.astype(np.uint32)

    @cached_property
    def _rows(self) -> Array:
        return np.ascontiguousarray(self.Y)

    def gather(self, X: Array, A: Array) -> Array:
        return self._pass(X, A, logarithms=False)[1]

    def evaluate(self, X: Array, A: Array) -> tuple[float, Array]:
        information, P = self._pass(X, A, logarithms=True)
        x, a = self.sizes(X), self.sizes(A)
        misfit = max(information - self._mass + x @ a, 0.0)
        return float(misfit + 2 * (a @ self.own(np.sqrt(X)) + x @ self.other(np.sqrt(A)))), P

    def step(self, X: Array, A: Array, gathered: Array) -> Array:
        X, sums = X.copy(), self.sizes(A)
        cost, pull = sums + 2 * self.other(np.sqrt(A)), 2 * self.own.weight * sums
        kernels.kl_sweep(X, gathered, cost, pull, *self.own.edges, FLOOR)
        return X

    def extrapolate(self, X: Array, before: Array, momentum: float) -> Array:
        # By ratios, as the steps go, which keeps an entry positive.
        growth = np.clip(X / np.maximum(before, FLOOR), 0.1, 10)
        return np.maximum(X * growth**momentum, np.minimum(X, FLOOR))

    def admissible(self, X: Array, A: Array) -> tuple[Array, Array]:
        return super().admissible(np.maximum(X, FLOOR), np.maximum(A, FLOOR))

    def _pass(self, X: Array, A: Array, logarithms: bool) -> tuple[float, Array]:
        """Σ Y log R, if asked for, and ARᵀ, for R = Y ⊘ XᵀA."""
        tiny = X.dtype.type(FLOOR**2 * 1e-6)  # turns 0/0 into 0
        X, At = np.ascontiguousarray(X.T), np.ascontiguousarray(A.T)
        P, total = np.zeros_like(X), 0.0
        if sparse.issparse(self.Y):
            R = np.empty_like(self.Y.data)
            kernels.sparse_ratios(*self._pattern, self.Y.data, X, At, tiny, R, P)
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


def _information(Y: Array, R: Array, tiny: float) -> float:
    """Σ Y log R, with 0 log 0 = 0. Overwrites R."""
    R += tiny
    np.log(R, out=R)
    R *= Y
    return float(R.sum())


LOSSES: dict[str, type[Loss]] = {"euclidean": Euclidean, "kl": KullbackLeibler}
