"""What the data are taken to be: one matrix or the mean of replicates, and the sample size n."""

import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from scipy import sparse

from workbench.errors import InputError
from workbench.nmf.data import read_data
from workbench.nmf.matrices import Array, Matrix, canonical, check_entries, entries, unmasked
from workbench.nmf.missing import take_out
from workbench.rlct.noise import POISSON, PRECISION, DataSupport, NoiseLaw, NoiseScatter

MIN_REPLICATES = 8  # below e², log n is less than 2, and BIC charges less for a parameter than noise pays for it
MAX_ENTRY = 1e100
SMALL = 10_000  # entries; a larger matrix of mostly zeros is fitted faster in sparse form
NEGATIVE_SHARE = 0.1  # of the sum of squares. Noise as large as the mean puts 4% below 0, and centring a half


@dataclass(frozen=True)
class Observations:
    Y: Matrix  # without the rows and columns that are 0 throughout; of replicates, their sum
    holes: Matrix | None = None
    replicates: int = 1
    replicate_noise: NoiseLaw | None = None  # of one replicate, from the scatter among them

    @property
    def support(self) -> DataSupport:
        return DataSupport.of(entries(self.Y), self.Y.shape[0] * self.Y.shape[1])

    def sample_size(self, noise: NoiseLaw) -> tuple[int, str]:
        """n, and what it counts."""
        n, size = self.replicates, self.Y.shape[0] * self.Y.shape[1]
        if n >= MIN_REPLICATES:
            return n, "the number of replicate matrices"
        if n > 1:
            return n * size, f"the number of entries in all replicates, {n} matrices being too few for log n"
        if noise == POISSON:
            return round(
                self.Y.sum()
            ), "the total count, each counted event being one observation of a row and a column"
        return size, "the number of entries"


def observe(data: Any) -> Observations:
    """From a matrix, dense or sparse, or a stack of replicate matrices along the first axis."""
    try:
        array = data if sparse.issparse(data) else np.asarray(unmasked(data))
        array = array.astype(np.float64, casting="safe")
    except (TypeError, ValueError):
        raise InputError("the data have to be real numbers: one matrix, or matrices of one size") from None
    if array.ndim not in (2, 3) or 0 in array.shape:
        raise InputError(f"expected a matrix or a stack of matrices, but the data have shape {array.shape}")
    if array.ndim == 2:
        return _single(canonical(array))
    return _single(array[0]) if len(array) == 1 else _replicates(array)


def _single(Y: Matrix) -> Observations:
    holes = take_out(Y)
    values = entries(Y)
    peak = float(abs(values).max(initial=0))
    if np.isinf(peak) or (peak and _negative_share(values / peak) > NEGATIVE_SHARE):
        check_entries(Y, "the data")
    if not 1 / MAX_ENTRY < peak < MAX_ENTRY and peak:
        raise InputError(f"the largest entry is {peak:g}, whose square is beyond floating point: rescale the data")
    if not (values % 1).any() and values.sum() < MIN_REPLICATES:
        raise InputError(f"the counts add up to {values.sum():.0f}, which is too few to choose a rank from")
    if values.size > SMALL and np.count_nonzero(values) < values.size / 8:
        Y = sparse.csr_array(Y)
    rows, columns = _occupied(abs(Y))
    return Observations(canonical(Y[rows][:, columns]), None if holes is None else holes[rows][:, columns])


def _replicates(stack: Array) -> Observations:
    n = len(stack)
    if len(bad := np.argwhere(~(abs(stack) <= MAX_ENTRY))):
        place = "replicate {}, row {}, column {}".format(*bad[0])
        raise InputError(
            f"{place}, counting from 0, is {stack[*bad[0]]:g}; entries are finite and at most {MAX_ENTRY:g}"
        )
    if (stack == stack[0]).all():
        raise InputError(f"the {n} matrices are copies of one another, not replicates: they say nothing of the noise")
    rows, columns = _occupied(stack.any(axis=0))
    stack = stack[:, rows][:, :, columns]
    means, squares = stack.mean(axis=0), n * stack.var(axis=0)
    if means.max() <= 0 or means.min() < -6 * np.sqrt(squares.mean() / (n - 1) / n):
        raise InputError(f"the replicates' mean is not a non-negative matrix with noise: it reaches {means.min():g}")
    freedom = np.full(means.shape, n - 1.0)
    squares += (PRECISION * abs(means).mean()) ** 2 * freedom
    scatter = NoiseScatter(means, squares, freedom, DataSupport.of(stack.ravel(), stack.size))
    return Observations(stack.sum(axis=0), None, n, scatter.best_law())


def _negative_share(values: Array) -> float:
    negative = values[values < 0]
    return float(negative @ negative / (values @ values))


def _occupied(sizes: Matrix) -> tuple[Array, Array]:
    """The rows and the columns that are not 0 throughout."""
    return np.flatnonzero(sizes.sum(axis=1)), np.flatnonzero(sizes.sum(axis=0))


def read_matrices(paths: Sequence[str | os.PathLike[str]], **options: Any) -> Any:
    """The matrix or the stack in one file, or the stack of the matrices in several. `options` are `read_data`'s."""
    for path in paths:
        if Path(path).is_dir():
            raise InputError(f"{path} is a folder. Give one file, or a file for each replicate matrix.")
    first, *others = files = [read_data(path, **options) for path in paths]
    if not others and first.image_shape is None:
        return first.matrix
    stacks: list[Array] = [file.stack for file in files]
    for path, file, stack in zip(paths, files, stacks, strict=True):
        if stack.shape[1:] != stacks[0].shape[1:]:
            sizes = ["{} × {}".format(*one.shape[1:]) for one in (stack, stacks[0])]
            raise InputError(f"{path} is {sizes[0]}, but {paths[0]} is {sizes[1]}: replicates have one size")
        if (file.sample_names, file.feature_names) != (first.sample_names, first.feature_names):
            raise InputError(f"{path} and {paths[0]} do not name the same rows and columns in the same order")
    return np.concatenate(stacks)
