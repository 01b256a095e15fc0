"""Missing entries. Inside the solver they are 0 in the data, and 1 in a sparse matrix of holes."""

import warnings

import numpy as np
from scipy import sparse

from workbench.nmf import kernels
from workbench.nmf.matrices import Array, Matrix, canonical, entries, pattern


def take_out(Y: Matrix) -> Matrix | None:
    """Put 0 in the place of each NaN, and return the holes, or None if there are none."""
    values = entries(Y)
    missing = np.isnan(values)
    if not missing.any():
        return None
    values[missing] = 0
    if not sparse.issparse(Y):
        return sparse.csr_array(missing.reshape(Y.shape), dtype=np.float64)
    holes = canonical(sparse.csr_array((missing.astype(np.float64), Y.indices, Y.indptr), shape=Y.shape))
    Y.eliminate_zeros()
    return holes


def without_blanks(holes: Matrix, columns_too: bool) -> Matrix:
    """Leave 0 in the rows and columns that hold no value, since nothing could fill them in."""
    kept = holes
    for axis, name in ((1, "row"), (0, "column"))[: 1 + columns_too]:
        if (blank := holes.sum(axis=axis) == holes.shape[axis]).any():
            others = f", and {blank.sum() - 1:,} more" if blank.sum() > 1 else ""
            place = f"{name} {blank.argmax()}, counting from 0{others}"
            warnings.warn(f"Every value is missing in {place}. Nothing can be filled in there but 0.", stacklevel=4)
            kept = canonical(kept * np.expand_dims(~blank, axis))
    return kept


def fitted_at(holes: Matrix, X: Array, A: Array, P: Array | None = None) -> Array:
    """The entries Z of XᵀA at the holes. ZAᵀ is added to P."""
    X, A = np.ascontiguousarray(X.T), np.ascontiguousarray(A.T, dtype=X.dtype)
    Z = np.empty(holes.nnz, X.dtype)
    kernels.fill_holes(*pattern(holes), X, A, Z, np.zeros_like(X) if P is None else P)
    return Z


def filled(Y: Matrix, holes: Matrix, X: Array, A: Array) -> Matrix:
    """Y with the entries of XᵀA in its holes."""
    return Y + sparse.csr_array((fitted_at(holes, X, A).astype(Y.dtype), holes.indices, holes.indptr), shape=Y.shape)


def roughly_filled(Y: Matrix, holes: Matrix) -> Matrix:
    """By a fit of rank 1: each feature's usual share, times the sample's size."""
    sizes = np.ones(Y.shape[0])
    for _ in range(3):
        shares = _ratio(Y.sum(axis=0), sizes.sum() - sizes @ holes)
        sizes = _ratio(Y.sum(axis=1), shares.sum() - holes @ shares)
    return filled(Y, holes, sizes[np.newaxis], shares[np.newaxis])


def _ratio(totals: Array, exposures: Array) -> Array:
    return np.asarray(totals / np.where(exposures > 0, exposures, np.inf))
