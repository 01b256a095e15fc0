"""From draws of nΦ at several n to their limit λ, and whether the draws can be believed.

The normalising constant is about n^(−λ) (log n)^(m−1), m being the order of the pole, so n·E[Φ] is about
λ − (m − 1)/log n. The estimate is the intercept of a line fitted against 1/log n.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

BATCHES = 6  # of each run, and an even number; the standard error comes from their means
MAX_R_HAT, MIN_EFFECTIVE_SWEEPS = 1.02, 200
MAX_BEND = 0.01  # the share of λ by which the means may really stray from the line
UNIT = 3.0  # Φ has no natural unit, so log n is taken to be uncertain by this much


class Extrapolation(NamedTuple):
    value: float
    sampling_error: float
    fitting_error: float  # of the extrapolation, which more draws do not lower
    r_hat: float
    effective_sweeps: int
    failure: str | None


def extrapolate(draws: Array, n: Array) -> Extrapolation:
    """`draws` is indexed by run, sweep and n."""
    length = draws.shape[1] // BATCHES
    draws = draws[:, -length * BATCHES :]
    means = draws.reshape(-1, length, len(n)).mean(axis=1)
    slopes, limits = np.polyfit(1 / np.log(n), means.T, 1)
    value = float(limits.mean())
    shifted = np.polyfit(1 / (np.log(n) - UNIT), means.mean(axis=0), 1)[1]

    # Runs that hold different values of λ differ by little beside the noise at one n, so their mean is watched too.
    overall = draws.mean(axis=2, keepdims=True)
    r_hat = float(split_r_hat(np.concatenate([draws, overall], axis=2)).max())
    effective = int(min(overall.var() / _error(means.mean(axis=1)) ** 2, overall.size))
    residuals = means - limits[:, np.newaxis] - np.outer(slopes, 1 / np.log(n))
    thirds = np.column_stack([third.mean(axis=1) for third in np.array_split(residuals, 3, axis=1)])

    failure = None
    if not r_hat <= MAX_R_HAT:
        failure = f"the runs disagree: R-hat is {r_hat:.3f}, and may be at most {MAX_R_HAT}"
    elif effective < MIN_EFFECTIVE_SWEEPS:
        failure = f"the runs are worth {effective} independent sweeps, and {MIN_EFFECTIVE_SWEEPS} are needed"
    elif np.any(abs(thirds.mean(axis=0)) > MAX_BEND * value + 3 * _error(thirds)):
        failure = f"n·E[Φ] is not yet a line in 1/log n between n = {n[0]:.0e} and {n[-1]:.0e}"
    return Extrapolation(value, float(_error(limits)), float(abs(shifted - value)), r_hat, effective, failure)


def split_r_hat(draws: Array) -> Array:
    """Gelman and Rubin's ratio over the halves of each run, for draws indexed by run, sweep and quantity."""
    halves = draws.reshape(2 * len(draws), -1, draws.shape[2])
    within, between = halves.var(axis=1, ddof=1).mean(axis=0), halves.mean(axis=1).var(axis=0, ddof=1)
    return np.asarray(np.sqrt(1 - 1 / halves.shape[1] + between / within))


def _error(batches: Array) -> Array:
    """Of the mean over the first axis."""
    return np.asarray(batches.std(axis=0, ddof=1) / math.sqrt(len(batches)))
