"""The update rules in the appendix of Yang et al. (doi:10.1007/s11063-019-10111-y), in its letters.

Y (m × N) ≈ A Xᵀ has a sample in each column; L (N × N) and M (m × m) are the Laplacians of the sample graph and the
feature graph. The arrays may hold floats, Fractions or SymPy expressions, and Y, L and M may be SciPy sparse arrays.
With `epsilon=None` no denominator is floored, so nothing has to be compared and symbols go through.
"""

from collections.abc import Callable
from typing import Any

import numpy as np

Matrix = Any


def kl_update_x(Y: Matrix, A: Matrix, X: Matrix, L: Matrix, lambda_x: Any, epsilon: Any = None) -> Matrix:
    """(35): X ⊙ RᵀA ⊘ (𝟙A + λ LX)."""
    return X * (ratio(Y, A, X).T @ A) / _floor(A.sum(axis=0) + lambda_x * (L @ X), epsilon)


def kl_update_a(Y: Matrix, A: Matrix, X: Matrix, M: Matrix, lambda_a: Any, epsilon: Any = None) -> Matrix:
    """(36): A ⊙ RX ⊘ (𝟙X + λ MA), which is (35) for Yᵀ."""
    return kl_update_x(Y.T, X, A, M, lambda_a, epsilon)


def euclidean_update_x(Y: Matrix, A: Matrix, X: Matrix, L: Matrix, lambda_x: Any, epsilon: Any = None) -> Matrix:
    """(34): X ⊙ (YᵀA − λ LX) ⊘ XAᵀA."""
    return X * (Y.T @ A - lambda_x * (L @ X)) / _floor(X @ (A.T @ A), epsilon)


def euclidean_update_a(Y: Matrix, A: Matrix, X: Matrix, M: Matrix, lambda_a: Any, epsilon: Any = None) -> Matrix:
    """A ⊙ (YX − λ MA) ⊘ AXᵀX. The appendix does not print it; it is (34) for Yᵀ."""
    return euclidean_update_x(Y.T, X, A, M, lambda_a, epsilon)


def kl_normalise(A: Matrix) -> Matrix:
    """Columns that sum to 1. The appendix does not say that X is rescaled to match, so it is not."""
    return A / A.sum(axis=0)


def euclidean_normalise(A: Matrix, sqrt: Callable[[Any], Any] = np.sqrt) -> Matrix:
    """Columns of norm 1. Exact entries need an exact `sqrt`, such as SymPy's."""
    return A / np.array([sqrt(square) for square in (A * A).sum(axis=0)])


def ratio(Y: Matrix, A: Matrix, X: Matrix) -> Matrix:
    """R = Y ⊘ AXᵀ, and 0 wherever Y is 0."""
    if isinstance(Y, np.ndarray):
        fitted = np.matmul(A, X.T, out=np.empty_like(Y, dtype=np.result_type(A, X)))  # laid out in memory as Y is
        fitted[Y == 0] = 1
        return Y / fitted
    R = Y.tocoo(copy=True)
    R.data /= np.where(R.data == 0, 1, sum(a[R.row] * x[R.col] for a, x in zip(A.T, X.T, strict=True)))
    return R


def _floor(denominator: Matrix, epsilon: Any) -> Matrix:
    return denominator if epsilon is None else np.maximum(denominator, epsilon)
