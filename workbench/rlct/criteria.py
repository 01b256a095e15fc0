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
    "exact": "Theorem 4.1, which is exact by our sharper bound where the two ranks agree",
}
DEFAULT = "gamma"  # the winner of benchmarks/rlct_rank.py

MARGIN = 1.05  # over the gain from noise, which fluctuates
LEAST_SHAPE = Fraction(1, 4)  # so that the price of a component still grows as log n, and the choice is consistent


def gamma_shapes(M: int, N: int, n: int) -> tuple[Fraction, Fraction]:
    """Shapes under which a redundant component costs a little more than it can gain by fitting noise.

    By (19) it costs min(M φ_U, N φ_V) (log n)/2. Beside a true component, it gains about half of the largest squared
    singular value of (M − 1) × (N − 1) standardised noise, (√(M − 1) + √(N − 1))²/2, however large n is.
    """
    weight = MARGIN * (math.sqrt(M - 1) + math.sqrt(N - 1)) ** 2 / math.log(n)
    price = max(Fraction(round(10 * weight), 10), LEAST_SHAPE * min(M, N))
    return price / M, price / N


class Criterion:
    """Scores of the models H = 1, 2, … of an M × N matrix, for the sample size n."""

    def __init__(self, name: str, M: int, N: int, n: int) -> None:
        self.name, self.scores = name, list[float]()
        self._log_n = math.log(n)
        φ_U, φ_V = gamma_shapes(M, N, n)
        self._point: dict[str, Exact] = {"M": M, "N": N, "φ_U": φ_U, "φ_V": φ_V}

    def add(self, log_likelihood: float) -> None:
        """Score the next model, whose maximum log-likelihood this is."""
        H = len(self.scores) + 1
        thresholds = [value(THRESHOLDS[self.name], H=H, H_0=H_0, **self._point) for H_0 in range(1, H + 1)]
        self.scores.append(singular_bic([log_likelihood - float(t) * self._log_n for t in thresholds], self.scores))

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
