"""Starting factors X and A, with a component in each row."""

from collections import deque
from functools import cached_property
from itertools import chain, islice

import numpy as np
from scipy.optimize import linear_sum_assignment
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from workbench.nmf.clusters import k_means
from workbench.nmf.descent import Iterate, descend
from workbench.nmf.losses import Euclidean, Loss, Penalty
from workbench.nmf.matrices import Array, Matrix, dense, row_sizes, unit_rows

STEPS = 25  # of each fit to the truncated SVD
FILL = 0.1  # of the mean entry, in place of zeros, which multiplicative steps could never leave


def random_start(Y: Matrix, rank: int, seed: int) -> tuple[Array, Array]:
    generator, size = np.random.default_rng(seed), 2 * np.sqrt(Y.mean() / rank)
    return size * generator.random((rank, Y.shape[0])), size * generator.random((rank, Y.shape[1]))


def svd_start(Y: Matrix, rank: int, seed: int, slack: float = 0.0) -> tuple[Array, Array]:
    """Fit a truncated SVD of Y, on which steps are cheap, with a few components to spare; then merge the most alike.

    Merging leaves the poor minima in which two components share one part of the data while another part has none. Where
    the truncation saves much, a few random starts are tried in the same way, and the best is kept. They are not
    tried if the first loses no more than `slack` of the loss that the SVD of this rank leaves.
    """
    spare = (rank + 4) // 5
    kept = min(2 * rank + spare + 5, *Y.shape)
    U, singular, Vt = randomized_svd(Y, kept, n_oversamples=0, n_iter=2, random_state=seed)
    loss = _Truncated(np.ascontiguousarray(U.T), singular, np.ascontiguousarray(Vt))

    def refined(X: Array, A: Array) -> Iterate:
        return deque(islice(descend(loss, *loss.admissible(X, A)), STEPS), maxlen=1)[0]

    def narrowed(X: Array, A: Array) -> Iterate:
        _, X, A = refined(X, A)
        while len(X) > rank:
            X, A = _merged(X, A)
        return refined(X, A)

    X, A = (FILL * factor for factor in random_start(Y, rank + spare, seed))
    # Boutsidis and Gallopoulos's NNDSVD: of each singular pair, the larger of its positive and negative parts.
    for j in np.flatnonzero(singular[: len(X)] > 1e-6 * singular[0]):
        parts = [(np.maximum(sign * U[:, j], 0), np.maximum(sign * Vt[j], 0)) for sign in (1, -1)]
        x, a = max(parts, key=lambda part: float(np.linalg.norm(part[0]) * np.linalg.norm(part[1])))
        X[j], A[j] = np.sqrt(singular[j]) * x, np.sqrt(singular[j]) * a
    best = narrowed(X, A)
    # In the units of the objective: what the SVD of this rank leaves of the truncation, and what that leaves of Y.
    least = float(singular[rank:] @ singular[rank:]) / 2
    cut_off = float((row_sizes(Y) ** 2).sum() - singular @ singular) / 2
    if best.objective - least > slack * (least + cut_off):
        saving = Y.size // (rank * sum(Y.shape))  # about how much cheaper a step has become
        others = (narrowed(*random_start(Y, rank + spare, seed + attempt)) for attempt in range(1, min(saving // 5, 5)))
        best = min(chain([best], others), key=lambda found: found.objective)
    return _filled(best.X), _filled(best.A)


class _Truncated(Euclidean):
    """The Euclidean loss, without graphs, for the matrix Uᵀ diag(singular) V."""

    def __init__(self, U: Array, singular: Array, V: Array) -> None:
        super().__init__(singular, Penalty(), Penalty())  # which have the matrix's norm and precision
        self.U, self.V = U, V

    @cached_property
    def mirror(self) -> Loss:
        return _Truncated(self.V, self.Y, self.U)

    def _pass(self, X: Array, A: Array) -> tuple[float, Array]:
        return 0.0, (A @ self.V.T * self.Y) @ self.U


def _merged(X: Array, A: Array) -> tuple[Array, Array]:
    """With one component in place of the two whose sum is closest to rank 1."""
    H, G = (X @ X.T).astype(np.float64), (A @ A.T).astype(np.float64)
    h, g = H.diagonal(), G.diagonal()
    # The trace and determinant of the 2 × 2 matrix whose eigenvalues are that sum's squared singular values.
    trace = np.add.outer(h * g, h * g) + 2 * H * G
    determinant = (np.outer(h, h) - H**2) * (np.outer(g, g) - G**2)
    lost = trace - np.sqrt(np.maximum(trace**2 - 4 * determinant, 0))
    np.fill_diagonal(lost, np.inf)
    pair = list(divmod(int(lost.argmin()), len(X)))
    a = np.sqrt(h[pair]).astype(A.dtype) @ A[pair]
    for _ in range(5):  # power iteration, which stays non-negative
        x = (A[pair] @ a) @ X[pair]
        x /= np.linalg.norm(x) or 1
        a = (X[pair] @ x) @ A[pair]
    return np.vstack([np.delete(X, pair, 0), x]), np.vstack([np.delete(A, pair, 0), a])


def spectral_start(Y: Matrix, rank: int, seed: int, basis: Array) -> tuple[Array, Array]:
    """A component for each cluster of the rows of `basis`: its members in X, and their mean in A."""
    points = normalize(basis)
    X = (k_means(points, rank, seed, starts=5).predict(points) == np.arange(rank)[:, np.newaxis]).astype(Y.dtype)
    A = dense(X @ Y) / np.maximum(X.sum(axis=1, keepdims=True), 1)
    return _filled(X), _filled(A)


def with_fixed(X: Array, A: Array, fixed: Array) -> tuple[Array, Array]:
    """A start that begins with these components, each in the place of one that resembles it."""
    _, replaced = linear_sum_assignment(unit_rows(fixed) @ unit_rows(A).T, maximize=True)
    shares = row_sizes(A[replaced]) / row_sizes(fixed)
    X = np.vstack([X[replaced] * shares[:, np.newaxis], np.delete(X, replaced, 0)])
    return X, np.vstack([fixed, np.delete(A, replaced, 0)])


def _filled(factor: Array) -> Array:
    means = factor.mean(axis=1, keepdims=True)
    return np.asarray(np.maximum(factor, FILL * np.where(means > 0, means, factor.mean())))
