"""The loops that NumPy cannot vectorise. Numba compiles each once a precision, and keeps it on disk."""

from typing import Any

import numpy as np

from workbench.nmf.compiling import compiler
from workbench.nmf.matrices import Array

# Sums may be reordered, but NaN and infinity keep their meaning.
_compiled = compiler(nogil=True, fastmath={"reassoc", "contract", "nsz"})


# A graph as the sweeps take it: the matrix diag(degrees) − weights, with the weights in CSR form.
Laplacian = tuple[Array, Array, Array, Array]


@_compiled
def euclidean_sweeps(X: Array, P: Array, G: Array, pull: Array, L: Laplacian, held: int, sweeps: int) -> None:
    """Lower ½ tr(XᵀGX) − ⟨P, X⟩ + ½ Σⱼ pullⱼ xⱼᵀLxⱼ in place, by exact steps in one entry at a time.

    The first `held` rows of X stay fixed.
    """
    starts, ends, weights, degrees = L
    rank, size = X.shape
    rest = np.empty_like(X[0])
    for _ in range(sweeps):
        for j in range(held, rank):
            x, diagonal = X[j], G[j, j]
            if diagonal <= 0:  # the other factor has dropped this component, and may take it up again
                continue
            for i in range(size):
                rest[i] = P[j, i]
            for l in range(rank):
                if l != j:
                    g, other = G[j, l], X[l]
                    for i in range(size):
                        rest[i] -= g * other[i]
            if pull[j] == 0:
                for i in range(size):
                    x[i] = max(rest[i], 0) / diagonal
                continue
            for i in range(size):
                near = 0.0
                for edge in range(starts[i], starts[i + 1]):
                    near += weights[edge] * x[ends[edge]]
                value = (rest[i] + pull[j] * near) / (diagonal + pull[j] * degrees[i])
                x[i] = value if value > 1e-18 else 0  # what decays along edges would end in slow subnormal numbers


@_compiled
def kl_sweep(X: Array, P: Array, cost: Array, pull: Array, L: Laplacian, held: int, floor: float) -> None:
    """Lower Σ (cost x − x₀ P log x) + Σⱼ pullⱼ √xⱼᵀL√xⱼ in place from X₀, by exact steps in one entry at a time.

    The first `held` rows of X stay fixed, and so do its columns beyond those of P. An entry that the data or a
    neighbour supports stays above `floor`.
    """
    starts, ends, weights, degrees = L
    rank, size = P.shape
    root = np.empty_like(X[0])
    for j in range(held, rank):
        x = X[j]
        if cost[j].max() <= 0:
            continue
        if pull[j] == 0:
            for i in range(size):
                x[i] = max(x[i] * P[j, i] / cost[j, i], floor) if P[j, i] > 0 else 0
            continue
        for i in range(len(x)):
            root[i] = np.sqrt(x[i])
        for i in range(size):
            near = 0.0
            for edge in range(starts[i], starts[i + 1]):
                near += weights[edge] * root[ends[edge]]
            a, b, c = cost[j, i] + pull[j] * degrees[i], pull[j] * near, x[i] * P[j, i]
            u = (b + np.sqrt(b * b + 4 * a * c)) / (2 * a)  # a u² − b u − c = 0 at the minimum, for u = √x
            x[i] = max(u * u, floor) if P[j, i] > 0 or b > 0 else 0
            root[i] = np.sqrt(x[i])


@_compiled
def roughness(X: Array, starts: Array, ends: Array, weights: Array) -> Array:
    """xᵀLx for each row x, as a sum of squares, in which nothing cancels."""
    totals = np.zeros(len(X))
    for j in range(len(X)):
        x, total = X[j], 0.0
        for i in range(len(x)):
            for edge in range(starts[i], starts[i + 1]):
                step = x[i] - x[ends[edge]]
                total += weights[edge] * step * step
        totals[j] = total / 2
    return totals


@_compiled
def sparse_ratios(starts: Array, columns: Array, Y: Array, X: Array, A: Array, tiny: Any, R: Array, P: Array) -> None:
    """Fill R = Y ⊘ XAᵀ on the stored entries of Y, and add RA to P. Here X, A and P have a component in each column."""
    rank = X.shape[1]
    for i in range(len(X)):
        x, p = X[i], P[i]
        for entry in range(starts[i], starts[i + 1]):
            a, fitted = A[columns[entry]], tiny
            for j in range(rank):
                fitted += x[j] * a[j]
            R[entry] = Y[entry] / fitted
        for entry in range(starts[i], starts[i + 1]):
            a, r = A[columns[entry]], R[entry]
            for j in range(rank):
                p[j] += r * a[j]


@_compiled
def fill_holes(starts: Array, columns: Array, X: Array, A: Array, Z: Array, P: Array) -> None:
    """Fill Z = XAᵀ on a sparse pattern, and add ZA to P. Here X, A and P have a component in each column."""
    rank = X.shape[1]
    for i in range(len(X)):
        for entry in range(starts[i], starts[i + 1]):
            column, fitted = columns[entry], X.dtype.type(0)
            for j in range(rank):
                fitted += X[i, j] * A[column, j]
            Z[entry] = fitted
        for entry in range(starts[i], starts[i + 1]):
            column, fitted = columns[entry], Z[entry]
            for j in range(rank):
                P[i, j] += fitted * A[column, j]
