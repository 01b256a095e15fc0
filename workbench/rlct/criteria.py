"""BIC, and Drton and Plummer's singular BIC under each λ, as logarithms of approximate marginal likelihoods."""

import math
from collections.abc import Sequence
from fractions import Fraction

import numpy as np

from workbench.rlct.bounds import Exact, value

# For each criterion, the λ of a model with H components at a truth with H_0. BIC takes every truth for a regular one.
THRESHOLDS = {
    "gamma": "λ_Gam(M, N, H, H_0, φ_U, φ_V)",
    "paper": "λ_main(M, N, H, H_0)",
    "earlier": "λ_prev(M, N, H, H_0)",
    "exact": "λ_MF(M, N, H, H_0)",
    "bic": "λ_MF(M, N, H, H)",
}
SOURCES = {
    "gamma": "the bound (19) under Gamma priors",
    "paper": "the bound (13) of Theorem 3.1",
    "earlier": "the earlier bound (125)",
    "exact": "the formula of Theorem 4.1, which by our unrefereed reading is λ where the two ranks agree",
}
DEFAULT = "gamma"  # it makes the fewest mistakes in benchmarks/rlct_rank.py

MARGIN = 1.1  # over the gain from noise, which fluctuates
LEAST_SHAPE = Fraction(1, 4)  # so that the price of a component still grows as log n, and the choice is consistent


def noise_gain(M: int, N: int, rank: int) -> float:
    """The log-likelihood that a component beyond `rank` gains by fitting noise, however large n is.

    It is about half of the largest squared singular value of the standardised noise that the others leave.
    """
    return (math.sqrt(M - rank) + math.sqrt(N - rank)) ** 2 / 2


def gamma_shapes(M: int, N: int, n: int, rank: int) -> tuple[Fraction, Fraction]:
    """Shapes under which a component beyond `rank` costs a little more than it can gain by fitting noise.

    By (19) it costs min(M φ_U, N φ_V) (log n)/2.
    """
    weight = 2 * MARGIN * noise_gain(M, N, rank) / math.log(n)
    price = max(Fraction(round(10 * weight), 10), LEAST_SHAPE * min(M, N))
    return price / M, price / N


class Criterion:
    """Scores of the models H = 1, 2, … of an M × N matrix, for the sample size n.

    All models have one Gamma prior, whose shapes are those for the highest rank that has led so far.
    """

    def __init__(self, name: str, M: int, N: int, n: int) -> None:
        self.name, self.M, self.N, self.n = name, M, N, n
        self.scores, self._likelihoods, self._leader = list[float](), list[float](), 1

    def add(self, log_likelihood: float) -> None:
        """Score the next model, whose maximum log-likelihood this is."""
        self._likelihoods.append(log_likelihood)
        self._score()
        while self.shapes and self.choice > self._leader:
            self._leader, self.scores = self.choice, []
            self._score()

    def _score(self) -> None:
        point: dict[str, Exact] = {"M": self.M, "N": self.N}
        if self.shapes:
            point["φ_U"], point["φ_V"] = self.shapes
        for H in range(len(self.scores) + 1, len(self._likelihoods) + 1):
            thresholds = [value(THRESHOLDS[self.name], H=H, H_0=H_0, **point) for H_0 in range(1, H + 1)]
            L = [self._likelihoods[H - 1] - float(threshold) * math.log(self.n) for threshold in thresholds]
            self.scores.append(singular_bic(L, self.scores))

    @property
    def shapes(self) -> tuple[Fraction, Fraction] | None:
        return gamma_shapes(self.M, self.N, self.n, self._leader) if self.name == "gamma" else None

    @property
    def choice(self) -> int:
        return 1 + self.scores.index(max(self.scores))


def singular_bic(L: Sequence[float], S: Sequence[float]) -> float:
    """log S_i, from log L_ij for j ≤ i and log S_j for j < i.

    S_i is the positive root of S² + bS − c, with b = Σ S_j − L_ii and c = Σ L_ij S_j. Where all L_ij are equal, as
    under BIC, that is L_ii.
    """
    if not S:
        return L[0]
    smaller, log_c = float(np.logaddexp.reduce(S)), float(np.logaddexp.reduce(np.add(L[:-1], S)))
    scale = max(smaller, L[-1], log_c / 2)
    b = math.exp(smaller - scale) - math.exp(L[-1] - scale)
    far = (abs(b) + math.hypot(b, 2 * math.exp(log_c / 2 - scale))) / 2  # the larger root in size: nothing cancels
    return log_c - scale - math.log(far) if b > 0 else scale + math.log(far)
