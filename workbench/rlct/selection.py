"""The choice of the inner dimension, by the singular BIC."""

import os
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from threadpoolctl import threadpool_limits

from workbench.errors import InputError
from workbench.nmf.data import read_data
from workbench.nmf.descent import Iterate
from workbench.nmf.matrices import Array, entries
from workbench.rlct.bounds import whole
from workbench.rlct.criteria import DEFAULT, SOURCES, Criterion
from workbench.rlct.fitting import fits
from workbench.rlct.observations import Observations, observe

USUAL_MAX_RANK, MAX_RANK = 30, 100
PATIENCE = 3  # ranks past the best, after which the search stops
DISPERSION = 1.5  # the factor by which the residual variance may differ from the noise's without remark


class RankScore(NamedTuple):
    rank: int
    log_likelihood: float  # less that of a perfect fit
    sbic: float
    bic: float


@dataclass(frozen=True)
class Selection:
    rank: int
    bic_rank: int
    at_limit: bool  # the score was highest at `max_rank`, so the best rank may be larger
    scores: tuple[RankScore, ...]
    threshold: str
    shapes: tuple[Fraction, Fraction] | None  # of the Gamma priors, if the threshold is theirs
    size: tuple[int, int]  # without the rows and columns that are 0 throughout
    replicates: int
    noise: str
    sample_size: int
    sample_size_meaning: str
    cautions: tuple[str, ...]

    @property
    def setting(self) -> list[str]:
        size = "{:,} × {:,}".format(*self.size)
        data = f"one {size} matrix of counts" if self.replicates == 1 else f"{self.replicates:,} replicates of {size}"
        shapes = ", with shapes {:.3g} and {:.3g}".format(*map(float, self.shapes)) if self.shapes else ""
        return [
            f"Data: {data}, not counting rows and columns of zeros.",
            f"Noise: {self.noise}.",
            f"Sample size: n = {self.sample_size:,}, {self.sample_size_meaning}.",
            f"Threshold: {SOURCES[self.threshold]}{shapes}.",
        ]

    @property
    def conclusion(self) -> str:
        other = "BIC agrees" if self.bic_rank == self.rank else f"BIC chooses {self.bic_rank}"
        return f"Rank {self.rank}{' or more' if self.at_limit else ''}, by the singular BIC. {other}."

    def as_json(self) -> dict[str, Any]:
        shapes = self.shapes and [str(shape) for shape in self.shapes]
        return asdict(self) | {"scores": [score._asdict() for score in self.scores], "shapes": shapes}


def choose_rank(
    data: Any,
    *,
    threshold: str = DEFAULT,
    max_rank: int = USUAL_MAX_RANK,
    seed: int = 0,
    progress: Callable[[str, int, int], None] | None = None,
) -> Selection:
    """Choose the inner dimension for a matrix of counts, or a stack of replicate matrices along the first axis.

    `data` is an array, a sparse matrix or the path of a file. `threshold` names the λ that the singular BIC uses.
    """
    if threshold not in SOURCES:
        raise InputError(f"the threshold is one of {', '.join(SOURCES)}, not {threshold!r}")
    if not 1 <= whole("max_rank", max_rank) <= MAX_RANK:
        raise InputError(f"the largest rank to try is from 1 to {MAX_RANK}, not {max_rank}")
    if not 0 <= whole("seed", seed) < 2**32:
        raise InputError(f"the seed is from 0 to 2^32 - 1, not {seed}")
    observed = observe(read_matrices([data]) if isinstance(data, str | os.PathLike) else data)
    (M, N), n = observed.Y.shape, observed.sample_size
    sbic, bic, fitted = Criterion(threshold, M, N, n), Criterion("bic", M, N, n), list[Iterate]()
    limit = min(max_rank, M, N)
    with threadpool_limits(1):  # the products are thin, and threads cost more than they save
        for H, fit in enumerate(islice(fits(observed.Y, observed.loss, seed), limit), 1):
            fitted.append(fit)
            sbic.add(-fit.objective)
            bic.add(-fit.objective)
            if progress:
                progress("ranks fitted", H, limit)
            if max(sbic.choice, bic.choice) + PATIENCE <= H:
                break
    scores = [RankScore(i + 1, -fit.objective, sbic.scores[i], bic.scores[i]) for i, fit in enumerate(fitted)]
    at_limit = sbic.choice == max_rank < min(M, N)
    return Selection(
        sbic.choice, bic.choice, at_limit, tuple(scores), threshold, sbic.shapes,
        (M, N), observed.replicates, observed.noise, n, observed.meaning,
        tuple(_cautions(observed, fitted[sbic.choice - 1], at_limit)),
    )  # fmt: skip


def _cautions(observed: Observations, fit: Iterate, at_limit: bool) -> list[str]:
    (M, N), H, cautions = observed.Y.shape, len(fit.X), []
    if at_limit:
        cautions.append(f"The score is highest at the largest rank tried, {H}, so the best rank may be larger.")
    if min(M, N) == H:
        cautions.append(f"Rank {H} fits any {M} × {N} matrix exactly: no lower-rank structure was found.")
    elif observed.replicates == 1 and (ratio := _dispersion(observed, fit)) is not None:
        cautions.append(
            f"The residual variance is {ratio:.2g} times that of Poisson counts. If these are not counts of "
            "independent events, the sample size has no meaning and the rank is not to be trusted: give replicates."
        )
    return cautions


def _dispersion(observed: Observations, fit: Iterate) -> float | None:
    """The residual sum of squares over the one that Poisson noise would leave, if they are far apart."""
    Y, (M, N), H = observed.Y, observed.Y.shape, len(fit.X)
    product = (Y @ fit.A.T).T
    squares = entries(Y) @ entries(Y) - 2 * np.vdot(product, fit.X) + np.vdot(fit.X @ fit.X.T, fit.A @ fit.A.T)
    freedom = (M - H) * (N - H)
    ratio = max(float(squares), 0) / (observed.sample_size * freedom / (M * N))
    slack = DISPERSION * (1 + 3 * (2 / freedom) ** 0.5)
    return None if 1 / slack**2 < ratio < slack else ratio


def read_matrices(paths: Sequence[str | os.PathLike[str]], **options: Any) -> Any:
    """The matrix or the stack in one file, or the stack of the matrices in several. `options` are `read_data`'s."""
    for path in paths:
        if Path(path).is_dir():
            raise InputError(f"{path} is a folder. Give one file of counts, or a file for each replicate matrix.")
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
