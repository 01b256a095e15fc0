"""The problem without signs, which can be solved outright. It gives the spectral start, and the labels."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

from workbench.nmf.graphs import laplacian, mean_degree
from workbench.nmf.matrices import Array, Matrix

ROUNDS = 4  # of subspace iteration
SPARE = 5  # directions that are carried along, so that the last wanted ones converge


def smooth_basis(Y: Matrix, rank: int, graph: Matrix, smoothing: float, seed: int) -> tuple[Array, Array]:
    """An orthonormal basis of the Z of this rank, of any sign, which minimises ‖Y − Z‖² + λ tr(ZᵀLZ), and its μ.

    Its columns span the leading solutions of YYᵀv = μ(I + λL)v, in order, where λ is `smoothing` over the mean degree.
    The Laplacian's own eigenvectors would single out any few samples that the graph happens to cut off; here a
    direction has to explain much of the data too.
    """
    size, width = Y.shape[0], min(rank + SPARE, Y.shape[0])
    B = sparse.csr_array(sparse.eye_array(size) + smoothing / mean_degree(graph) * laplacian(graph))
    # Jacobi's preconditioner, applied once and for all: the system that is solved has 1 all along its diagonal.
    scaling = (B.diagonal() ** -0.5).astype(np.float32)[:, np.newaxis]
    scaled = sparse.csr_array(B.astype(np.float32) * scaling * scaling.T)
    # The columns are solved as one long system: conjugate gradients need no more steps for it than for one of them.
    system = LinearOperator((size * width,) * 2, lambda v: (scaled @ v.reshape(size, width)).ravel(), dtype=np.float32)
    V = np.random.default_rng(seed).standard_normal((size, width), np.float32)
    for _ in range(ROUNDS):
        image = scaling * _orthonormal(Y @ (Y.T @ V)).astype(np.float32)
        V = _orthonormal(scaling * cg(system, image.ravel(), rtol=0.02, maxiter=60)[0].reshape(size, width))
    projected, V = (Y.T @ V).astype(np.float64), V.astype(np.float64)
    values, vectors = linalg.eigh(projected.T @ projected, V.T @ (B @ V))
    return _orthonormal(V @ vectors[:, ::-1][:, :rank]), np.maximum(values[::-1][:rank], 0)


def _orthonormal(V: Array) -> Array:
    return np.asarray(linalg.qr(V, mode="economic")[0])
