"""What the other modules do alike to dense and sparse matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from workbench.errors import InputError

Array = NDArray[Any]
Matrix = Any  # an Array, or a SciPy sparse array in CSR form


def entries(Y: Matrix) -> Array:
    """The stored entries, flat."""
    return np.ravel(Y.data if sparse.issparse(Y) else Y)


def dense(Y: Matrix) -> Array:
    return np.asarray(Y.toarray() if sparse.issparse(Y) else Y)


def transposed(Y: Matrix) -> Matrix:
    return Y.T.tocsr() if sparse.issparse(Y) else Y.T


def canonical(Y: Matrix) -> Matrix:
    """A copy in row order; if sparse, with each entry stored once and no zero stored."""
    if not sparse.issparse(Y):
        return np.array(Y, order="C")
    Y = sparse.csr_array(Y, copy=True)
    Y.sum_duplicates()
    Y.eliminate_zeros()
    return Y


def check_entries(
    Y: Matrix, what: str, rows: Sequence[str] | None = None, columns: Sequence[str] | None = None
) -> None:
    """Refuse a negative, NaN or infinite entry, and say where the first one is."""
    values = entries(Y)
    if not values.size or (values.min() >= 0 and values.max() < np.inf):
        return
    bad = np.flatnonzero(~((values >= 0) & (values < np.inf)))
    first, value = bad[0], values[bad[0]]
    if sparse.issparse(Y):
        i, j = np.searchsorted(Y.indptr, first, side="right") - 1, Y.indices[first]
    else:
        i, j = divmod(first, Y.shape[1])
    row, column = (f"{n}" if names is None else f"{n} ('{names[n]}')" for n, names in ((i, rows), (j, columns)))
    kind = "NaN" if np.isnan(value) else "Infinite values" if np.isinf(value) else "Negative values"
    others = f", and {len(bad) - 1:,} more" if len(bad) > 1 else ""
    raise InputError(
        f"{kind} in {what}: {value:g} at row {row}, column {column}, counting from 0{others}. "
        "Every entry has to be finite and at least 0."
    )
