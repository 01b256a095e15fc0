"""The problem without signs, which can be solved outright. It gives the start and the sample graph's weight."""

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, cg

from workbench.nmf.graphs import laplacian, mean_degree
from workbench.nmf.matrices import Array, Matrix

SMOOTHING = 200.0  # λ in the relaxed problem, at mean degree 1
HEAVIEST = 300.0  # the weight for a graph that falls into clusters by itself, at mean degree 1


def smooth_basis(Y: Matrix, rank: int, graph: Matrix, seed: int) -> Array:
    """Orthonormal columns that span the Z of this rank, of any sign, which minimises ‖Y − Z‖² + λ tr(ZᵀLZ).

    They span the leading solutions of YYᵀv = μ(I + λL)v. The Laplacian's own eigenvectors would single out any few
    samples that the graph happens to cut off; here a direction has to explain much of the data too.
    """
    size, width = Y.shape[0], min(rank + 10, Y.shape[0])
    B = sparse.csr_array(sparse.eye_array(size) + SMOOTHING / mean_degree(graph) * laplacian(graph))
    single = B.astype(np.float32)
    # The columns are solved as one long system: conjugate gradients need no more steps for it than for one of them.
    system = LinearOperator((size * width,) * 2, lambda v: (single @ v.reshape(size, width)).ravel(), dtype=np.float32)
    jacobi = sparse.diags_array(np.repeat(1 / single.diagonal(), width))
    V = np.random.default_rng(seed).standard_normal((size, width))
    for _ in range(4):
        image = _orthonormal(Y @ (Y.T @ V.astype(Y.dtype))).astype(np.float32)
        V = _orthonormal(cg(system, image.ravel(), rtol=0.02, maxiter=60, M=jacobi)[0].reshape(size, width))
    projected = (Y.T @ V.astype(Y.dtype)).astype(np.float64)
    return _orthonormal(V @ linalg.eigh(projected.T @ projected, V.T @ (B @ V))[1][:, -rank:])


def balanced_weight(basis: Array, graph: Matrix) -> float:
    """The λ at which these directions pay half their energy as a penalty, on average: λ vᵀLv = ½.

    Much more would flatten the clusters themselves. One direction is nearly constant, and is not counted.
    """
    roughness = float(np.vdot(basis, laplacian(graph) @ basis)) / max(basis.shape[1] - 1, 1)
    return 1 / max(2 * roughness, mean_degree(graph) / HEAVIEST)


def _orthonormal(V: Array) -> Array:
    return np.asarray(linalg.qr(V.astype(np.float64), mode="economic")[0])
