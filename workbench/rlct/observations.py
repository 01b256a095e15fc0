"""What the data are taken to be: their likelihood, and the sample size n."""

from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from scipy import sparse, stats

from workbench.errors import InputError
from workbench.nmf.matrices import Array, Matrix, canonical, check_entries, entries

MIN_REPLICATES = 8  # below e², log n is less than 2, and BIC charges less for a parameter than noise pays for it
MAX_ENTRY = 1e100
MAX_TOTAL_COUNT = 1e12  # beyond this, rounding in the divergence is no longer small beside one unit of log-likelihood
NO_COINCIDENCE = 20  # positive counts that share a divisor
SMALL = 10_000  # entries; a larger matrix of mostly zeros is fitted faster in sparse form
SIGNIFICANCE = 1e-3  # at which replicates are found to scatter otherwise than Poisson counts


@dataclass(frozen=True)
class Observations:
    """Up to a constant, the log-likelihood of factors is minus the solver's `loss` on `Y`."""

    Y: Matrix  # without the rows and columns that are 0 throughout
    loss: Literal["kl", "euclidean"]
    noise: str
    sample_size: int
    meaning: str  # of the sample size
    replicates: int


def observe(data: Any) -> Observations:
    """From a matrix of counts, dense or sparse, or a stack of replicate matrices along the first axis."""
    try:
        array = (
            data.astype(np.float64) if sparse.issparse(data) else np.asarray(data).astype(np.float64, casting="safe")
        )
    except (TypeError, ValueError):
        raise InputError("the data have to be real numbers: one matrix, or matrices of one size") from None
    if array.ndim not in (2, 3) or 0 in array.shape:
        raise InputError(f"expected a matrix or a stack of matrices, but the data have shape {array.shape}")
    if array.ndim == 2:
        return _counts(canonical(array))
    return _counts(array[0]) if len(array) == 1 else _replicates(array)


def _counts(Y: Matrix) -> Observations:
    check_entries(Y, "the counts")
    values = entries(Y)
    if len(broken := values[values != np.round(values)]):
        raise InputError(
            f"one matrix has a sample size only if it holds counts, but this one holds {broken[0]:g}. Its unit is "
            "arbitrary, so nothing tells signal from noise. Give the counts before any scaling, or replicate matrices."
        )
    total = _total(values)
    if total < MIN_REPLICATES:
        raise InputError(f"the counts add up to {total}, which is too few to choose a rank from")
    if np.count_nonzero(values) >= NO_COINCIDENCE and (unit := np.gcd.reduce(values.astype(np.int64))) > 1:
        raise InputError(
            f"every entry is a multiple of {unit}, so these are scaled or rounded counts, and their total is no "
            f"sample size. Give the counts as they were made: divide by {unit} if they were only scaled."
        )
    meaning = "the total count, each counted event being one observation of a row and a column"
    if values.size > SMALL and np.count_nonzero(values) < values.size / 8:
        Y = sparse.csr_array(Y)
    return Observations(_trimmed(Y, Y), "kl", "Poisson", total, meaning, 1)


def _replicates(stack: Array) -> Observations:
    n = len(stack)
    if len(bad := np.argwhere(~(abs(stack) <= MAX_ENTRY))):
        place = "replicate {}, row {}, column {}".format(*bad[0])
        raise InputError(
            f"{place}, counting from 0, is {stack[*bad[0]]:g}; entries are finite and at most {MAX_ENTRY:g}"
        )
    if (stack == stack[0]).all():
        raise InputError(f"the {n} matrices are copies of one another, not replicates: they say nothing of the noise")
    stack = _trimmed(stack, stack.any(axis=0))
    mean, variance = stack.mean(axis=0), stack.var(axis=0, ddof=1)
    size, meaning = n, "the number of replicate matrices"
    if n < MIN_REPLICATES:
        size, meaning = stack.size, f"the number of entries in all replicates, {n} matrices being too few for log n"

    if stack.min() >= 0:
        ratios = variance[mean > 0] / mean[mean > 0]
        dispersion, freedom = float(ratios.mean()), (n - 1) * len(ratios)
        tail = stats.chi2.cdf(freedom * dispersion, freedom)
        if (stack == np.round(stack)).all() and SIGNIFICANCE < tail < 1 - SIGNIFICANCE:
            _total(stack)
            return Observations(n * mean, "kl", "Poisson", size, meaning, n)
        # Which of the two laws for the variance has the greater Gaussian likelihood.
        if np.log(dispersion * mean[mean > 0]).mean() < np.log(variance[mean > 0].mean()):
            _total(Y := n * mean / dispersion)
            return Observations(
                Y, "kl", f"quasi-Poisson, with variance {dispersion:.3g} times the mean", size, meaning, n
            )

    deviation = float(np.sqrt(variance.mean()))
    Y = mean * np.sqrt(n) / deviation
    if Y.min() < -6 or Y.max() <= 0:
        raise InputError(f"the replicates' mean is not a non-negative matrix with noise: it reaches {mean.min():g}")
    _total(Y**2)
    return Observations(Y, "euclidean", f"Gaussian, with standard deviation {deviation:.3g}", size, meaning, n)


def _total(counts: Array) -> int:
    if not (total := float(counts.sum())) <= MAX_TOTAL_COUNT:
        raise InputError(
            f"the noise is too small beside the data for floating point: they are worth {total:.3g} counts, "
            f"and the limit is {MAX_TOTAL_COUNT:g}"
        )
    return round(total)


def _trimmed(data: Matrix, support: Matrix) -> Matrix:
    rows, columns = (np.flatnonzero(support.sum(axis=axis)) for axis in (1, 0))
    return canonical(data[rows][:, columns] if data.ndim == 2 else data[:, rows][:, :, columns])
