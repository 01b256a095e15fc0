"""Starting factors X and A, with a component in each row."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from workbench.nmf.clusters import k_means
from workbench.nmf.graphs import laplacian
from workbench.nmf.matrices import Array, Matrix, dense

FILL = 0.1  # of the mean entry, in place of zeros, which multiplicative steps could never leave


def random_start(Y: Matrix, rank: int, seed: int) -> tuple[Array, Array]:
    generator, size = np.random.default_rng(seed), 2 * np.sqrt(Y.mean() / rank)
    return size * generator.random((rank, Y.shape[0])), size * generator.random((rank, Y.shape[1]))


def nndsvd_start(Y: Matrix, rank: int, seed: int) -> tuple[Array, Array]:
    """Boutsidis and Gallopoulos's start: of each singular pair, the larger of its positive and negative parts."""
    U, singular, Vt = randomized_svd(Y, min(rank, *Y.shape), n_iter=2, random_state=seed)
    X, A = (FILL * factor for factor in random_start(Y, rank, seed))
    for j in np.flatnonzero(singular > 1e-6 * singular[0]):
        parts = [(np.maximum(sign * U[:, j], 0), np.maximum(sign * Vt[j], 0)) for sign in (1, -1)]
        x, a = max(parts, key=lambda part: float(np.linalg.norm(part[0]) * np.linalg.norm(part[1])))
        X[j], A[j] = np.sqrt(singular[j]) * x, np.sqrt(singular[j]) * a
    return _filled(X), _filled(A)


def spectral_start(Y: Matrix, rank: int, seed: int, graph: Matrix) -> tuple[Array, Array]:
    """A component for each cluster of the relaxed problem: its members in X, and their mean in A."""
    points = normalize(_relaxation(Y, rank, seed, graph))
    X = (k_means(points, rank, seed, starts=5).predict(points) == np.arange(rank)[:, np.newaxis]).astype(Y.dtype)
    A = dense(X @ Y) / np.maximum(X.sum(axis=1, keepdims=True), 1)
    return _filled(X), _filled(A)


def _relaxation(Y: Matrix, rank: int, seed: int, graph: Matrix) -> Array:
    """An orthonormal basis for the Z of this rank, of any sign, that minimises ‖Y − Z‖² + tr(ZᵀLZ).

    It spans the leading solutions of YYᵀv = μ(I + L)v. The Laplacian's own eigenvectors would single out any few
    samples that the graph happens to cut off; here a direction has to explain much of the data too.
    """
    size, width = Y.shape[0], min(rank + 10, Y.shape[0])
    B = sparse.csr_array(sparse.eye_array(size) + laplacian(graph))
    # The columns are solved as one long system: conjugate gradients need no more steps for it than for one of them.
    system = LinearOperator((size * width,) * 2, lambda v: (B @ v.reshape(size, width)).ravel(), dtype=np.float64)
    jacobi = sparse.diags_array(np.repeat(1 / B.diagonal(), width))
    V = np.random.default_rng(seed).standard_normal((size, width))
    for _ in range(4):
        image = Y @ (V.astype(Y.dtype).T @ Y).T
        image = linalg.qr(image.astype(np.float64), mode="economic")[0]
        V = cg(system, image.ravel(), rtol=0.02, maxiter=60, M=jacobi)[0].reshape(size, width)
        V = linalg.qr(V, mode="economic")[0]
    projected = (V.astype(Y.dtype).T @ Y).astype(np.float64)
    leading = linalg.eigh(projected @ projected.T, V.T @ (B @ V))[1][:, -rank:]
    return np.asarray(linalg.qr(V @ leading, mode="economic")[0])


def _filled(factor: Array) -> Array:
    return np.asarray(np.maximum(factor, FILL * factor.mean()))
