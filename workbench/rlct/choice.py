"""A chosen rank, with its scores and how it was chosen."""

from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any, NamedTuple

from workbench.rlct.criteria import SOURCES

SINGULAR_BIC, HELD_OUT = "singular BIC", "held-out entries"


class RankScore(NamedTuple):
    rank: int
    log_likelihood: float  # less that of a perfect fit
    sbic: float
    bic: float


class HeldOutScore(NamedTuple):
    rank: int
    error: float  # on the held-out entries, as a share of their norm


@dataclass(frozen=True)
class Selection:
    """What only the singular BIC has is empty or None where held-out entries chose, and the other way round."""

    rank: int
    at_limit: bool  # the score was best at `max_rank`, so the best rank may be larger
    size: tuple[int, int]  # without the rows and columns that are 0 throughout
    replicates: int
    method: str
    reason: str  # where the noise came from, or why there is no estimate of it
    cautions: tuple[str, ...]
    noise: str = "not estimated"
    held_out: tuple[HeldOutScore, ...] = ()
    scores: tuple[RankScore, ...] = ()
    bic_rank: int | None = None
    threshold: str | None = None
    shapes: tuple[Fraction, Fraction] | None = None  # of the Gamma priors, if the threshold is theirs
    sample_size: int | None = None
    sample_size_meaning: str | None = None

    @property
    def setting(self) -> list[str]:
        size = "{:,} × {:,}".format(*self.size)
        data = f"one {size} matrix" if self.replicates == 1 else f"{self.replicates:,} replicates of {size}"
        sentences = [
            f"Data: {data}, not counting rows and columns of zeros.",
            f"Method: {self.method}. {self.reason}",
            f"Noise: {self.noise}.",
        ]
        if self.threshold is not None:
            shapes = ", with shapes {:.3g} and {:.3g}".format(*map(float, self.shapes)) if self.shapes else ""
            sentences.append(f"Sample size: n = {self.sample_size:,}, {self.sample_size_meaning}.")
            sentences.append(f"Threshold: {SOURCES[self.threshold]}{shapes}.")
        return sentences

    @property
    def conclusion(self) -> str:
        rank = f"Rank {self.rank}{' or more' if self.at_limit else ''}"
        if self.method == HELD_OUT:
            return f"{rank}, by the error on held-out entries."
        other = "BIC agrees" if self.bic_rank == self.rank else f"BIC chooses {self.bic_rank}"
        return f"{rank}, by the singular BIC. {other}."

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {
            "scores": [score._asdict() for score in self.scores],
            "held_out": [score._asdict() for score in self.held_out],
            "shapes": self.shapes and [str(shape) for shape in self.shapes],
        }
