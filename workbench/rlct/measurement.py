"""λ as the limit of n·E[Φ] under the density exp(−nΦ) × prior, where Φ = ‖UV − U₀V₀‖².

Independent runs of parallel tempering start in different parts of the zero set, so that they agree only if they can
move between them.
"""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np

from workbench.errors import InputError
from workbench.nmf.matrices import Array
from workbench.rlct.bounds import Threshold, whole
from workbench.rlct.extrapolation import extrapolate
from workbench.rlct.tempering import CEILING, Prior, temper

Progress = Callable[[str, int, int], None]

# Whether the redundant components of U, and of V, start near 0. Where neither does, the run starts from the prior.
STARTS = ((False, False), (True, False), (False, True), (True, True))
ASYMPTOTIC, COLDEST = 1e6, 1e14  # the range of n that the estimate comes from
STINT = 100  # sweeps in one call of compiled code, which does not see Ctrl-C
FIRST_SWEEPS, USUAL_SWEEPS = 1000, 16_000
PRECISION = 0.006  # sampling goes on until its standard error is this share of the estimate
MIN_SWAP_RATE = 0.05
MAX_PARAMETERS = 400
SHAPES = (0.1, 10)


@dataclass(frozen=True)
class Measurement:
    """`value` and `standard_error` are None if the runs have not mixed, and `failure` then says how that shows."""

    value: float | None
    standard_error: float | None
    failure: str | None
    r_hat: float
    effective_sweeps: int
    swap_rate: float  # the lowest between two rungs
    sweeps: int  # of each run
    rungs: int
    seed: int

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"mixed": self.failure is None}


def measure_rlct(
    model: Threshold,
    *,
    seed: int = 0,
    sweeps: int = USUAL_SWEEPS,
    progress: Progress | None = None,
) -> Measurement:
    """Estimate λ for a model from `rlct_bounds`, at a random truth of rank H_0, under its Gamma prior or a uniform one.

    The runs stop once they have mixed and the estimate is precise, and after `sweeps` sweeps at the latest.
    """
    seed, sweeps = whole("seed", seed), whole("sweeps", sweeps)
    _check(model, seed, sweeps)
    random = np.random.default_rng(seed)
    truth, ladder = [_true_factor(model.H_0, size, random) for size in (model.M, model.N)], _ladder(model)
    runs = [_Run(model, truth, start, ladder, random.spawn(1)[0]) for start in STARTS]
    done, goal = 0, min(FIRST_SWEEPS, sweeps)
    while True:
        while done < goal:
            stint = min(STINT, goal - done)
            for run in runs:
                run.advance(stint)
            done += stint
            if progress:
                progress(f"sweeps at H = {model.H}", done, goal)
        draws = np.array([np.concatenate(run.energies)[done // 5 :] for run in runs])  # a fifth is warm-up
        estimate = extrapolate(draws, ladder[ladder >= ASYMPTOTIC])
        if done == sweeps or (not estimate.failure and estimate.sampling_error < PRECISION * estimate.value):
            break
        goal = min(done + STINT * (done // 2 // STINT), sweeps)
    swap_rate, failure = float(np.mean([run.swaps for run in runs], axis=0).min()) / (done / 2), estimate.failure
    if not failure and swap_rate < MIN_SWAP_RATE:
        failure = (
            f"two rungs of the ladder took only {swap_rate:.1%} of their swaps, and {MIN_SWAP_RATE:.0%} are needed"
        )
    value, error = (
        (None, None) if failure else (estimate.value, math.hypot(estimate.sampling_error, estimate.fitting_error))
    )
    return Measurement(
        value, error, failure, estimate.r_hat, estimate.effective_sweeps, swap_rate, done, len(ladder), seed
    )


def _check(model: Threshold, seed: int, sweeps: int) -> None:
    if not isinstance(model, Threshold):
        raise InputError(f"the model to measure is what rlct_bounds(M, N, H, H_0) returns, not {model!r}")
    if model.r not in (None, model.H_0):
        raise InputError(f"λ is measured only for a truth whose rank is H_0 = {model.H_0}, not r = {model.r}")
    if (parameters := (model.M + model.N) * model.H) > MAX_PARAMETERS:
        raise InputError(f"the model has (M + N) H = {parameters:,} parameters; at most {MAX_PARAMETERS} are measured")
    if model.shapes and not all(SHAPES[0] <= float(shape) <= SHAPES[1] for shape in model.shapes):
        raise InputError("λ is measured only for shapes from {} to {}".format(*SHAPES))
    if seed < 0:
        raise InputError(f"the seed is at least 0, not {seed}")
    if sweeps < 20:
        raise InputError(f"the number of sweeps is at least 20, not {sweeps}")


def _true_factor(H_0: int, size: int, random: np.random.Generator) -> Array:
    """Interior, and far from losing rank: near such a truth the limit would set in late."""
    peaks = np.arange(size) % max(H_0, 1) == np.arange(H_0)[:, np.newaxis]
    return np.asarray(random.uniform(0.25, 0.5, (H_0, size)) + peaks)


def _ladder(model: Threshold) -> Array:
    """From an n at which the prior rules. nΦ has variance about λ, which sets the spacing at which swaps succeed."""
    spacing = min(1.0, 1.6 / math.sqrt(model.upper))
    # While the truth is still winning over a prior that leans one way, nΦ varies more than that.
    leaning = max(float(max(shape, 1 / shape)) for shape in model.shapes or [1])
    hot = np.arange(-math.log(model.M * model.N * model.H), math.log(1000), spacing / math.sqrt(leaning))
    cold = np.arange(math.log(COLDEST), hot[-1], -spacing)
    return np.asarray(np.exp(np.concatenate([hot, cold[::-1]])))


class _Run:
    """A replica on every rung, and what they have recorded."""

    def __init__(
        self, model: Threshold, truth: list[Array], start: tuple[bool, bool], ladder: Array, random: np.random.Generator
    ) -> None:
        u, v = [(float(shape), float(shape)) for shape in model.shapes] if model.shapes else [(1.0, 0.0)] * 2
        self.priors: tuple[Prior, Prior] = u, v
        self.W, self.ladder, self.random = truth[0].T @ truth[1], ladder, random
        self.U, self.V = (random.uniform(0, CEILING, (len(ladder), model.H, size)) for size in self.W.shape)
        if any(start):
            for factor, true, vanishes in zip((self.U, self.V), truth, start, strict=True):
                factor[:, : model.H_0] = true
                factor[:, model.H_0 :] *= COLDEST**-0.5 if vanishes else 1
        self.occupants, self.swaps = np.arange(len(ladder)), np.zeros(len(ladder) - 1)
        self.energies: list[Array] = []

    def advance(self, sweeps: int) -> None:
        energies = np.empty((sweeps, len(self.ladder)))
        temper(self.U, self.V, self.W, self.ladder, self.priors, self.occupants, energies, self.swaps, self.random)
        self.energies.append(energies[:, self.ladder >= ASYMPTOTIC])
