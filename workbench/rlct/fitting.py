"""The maximum likelihood at each inner dimension in turn, under a law of the noise."""

from collections import deque
from collections.abc import Iterator
from functools import cached_property
from itertools import islice

import numpy as np
from scipy import sparse

from workbench.nmf.descent import Iterate, descend
from workbench.nmf.losses import FLOOR, Euclidean, KullbackLeibler, Loss, Penalty
from workbench.nmf.matrices import Array, Matrix, dense
from workbench.nmf.starts import svd_start
from workbench.rlct.noise import NoiseLaw

MAX_ITERATIONS = 5000
WINDOW = 10  # iterations
GAIN = 0.002  # of log-likelihood in a window, for each row and column, below which a fit has settled
RELATIVE_GAIN = 1e-3
FILL = 1e-3  # of a component's mean entry, in place of zeros, which multiplicative steps could never leave
TINY = 1e-30  # turns 0/0 into 0


class GammaPoisson(KullbackLeibler):
    """Half the deviance of dense counts whose variance is V = μ + μ²/shape, by multiplicative steps."""

    def __init__(self, Y: Array, shape: float) -> None:
        super().__init__(np.ascontiguousarray(Y), Penalty(), Penalty())
        self.shape = shape

    @cached_property
    def mirror(self) -> Loss:
        return GammaPoisson(self.Y.T, self.shape)

    def gather(self, X: Array, A: Array) -> Array:
        return self._factors(X.T @ A + TINY, A)

    def misfit(self, X: Array, A: Array) -> tuple[float, Array]:
        Y, means = self.Y, X.T @ A + TINY
        excess = np.log1p((Y - means) / (means + self.shape))
        return float(np.vdot(Y, np.log(Y / means + TINY)) - np.vdot(Y + self.shape, excess)), self._factors(means, A)

    def step(self, X: Array, A: Array, gathered: Array) -> Array:
        return np.asarray(np.maximum(X * gathered, FLOOR))

    def _factors(self, means: Array, A: Array) -> Array:
        """The ratio of the two parts of the gradient, Σ a y/V and Σ a μ/V."""
        weights = 1 / (means + self.shape)
        return np.asarray(A @ (self.Y * weights / means).T / (A @ weights.T))


class LikelihoodFitter:
    """Fits of XᵀA to Y, whose objective is the log-likelihood of a perfect fit less their own."""

    def __init__(self, Y: Matrix, law: NoiseLaw, seed: int) -> None:
        self.law, self._seed, self._random = law, seed, np.random.default_rng(seed)
        self._Y = Y / law.unit
        self._loss: Loss
        if law.quadratic:
            self._loss = GammaPoisson(dense(self._Y), 1 / law.quadratic)
        else:
            self._loss = (Euclidean if law.constant else KullbackLeibler)(self._Y, Penalty(), Penalty())

    def fits(self) -> Iterator[Iterate]:
        """For H = 1, 2, …. The objectives never rise."""
        best = self.afresh(1)
        while True:
            yield best
            best = self.grown(best)

    def afresh(self, H: int) -> Iterate:
        if self.law.constant:
            X, A = svd_start(self._Y * (self._Y > 0), H, self._seed)
        else:
            # Counts that scatter more need a less careful start.
            dispersion = 1 + self.law.quadratic * self._Y.mean()
            X, A = _poisson_start(self._Y / dispersion, H, self._seed)
            X = X * dispersion
        return self.refitted(X * self.law.unit, A)

    def grown(self, fit: Iterate) -> Iterate:
        """The better of two fits with one more component: from an SVD, and from this one."""
        X, A = (np.vstack([F, 0.1 * F.mean() * self._random.exponential(size=F.shape[1])]) for F in (fit.X, fit.A))
        best = min(self.afresh(len(X)), self.refitted(X, A), key=lambda one: one.objective)
        return best._replace(objective=min(best.objective, fit.objective))

    def refitted(self, X: Array, A: Array) -> Iterate:
        fit = settle(self._loss, *self._loss.admissible(X / self.law.unit, A))
        return fit._replace(X=fit.X * self.law.unit)


def settle(loss: Loss, X: Array, A: Array) -> Iterate:
    """Descend until the gain is slight in absolute terms: it is differences of log-likelihood that choose the rank.

    Noise leaves about a half for each entry. A fit that leaves much more is far from chosen, and needs less care.
    """
    M, N = loss.Y.shape
    recent: deque[float] = deque(maxlen=WINDOW + 1)
    for fit in islice(descend(loss, X, A), MAX_ITERATIONS):
        recent.append(fit.objective)
        slight = max(GAIN * (M + N), RELATIVE_GAIN * (fit.objective - M * N))
        if len(recent) > WINDOW and recent[0] - recent[-1] < slight:
            break
    return fit


def lifted(F: Array) -> Array:
    """A factor without zeros."""
    means = np.where(F.any(axis=1), F.mean(axis=1), FILL * F.mean())
    return np.asarray(np.maximum(F, FILL * means[:, np.newaxis]))


def standardised(Y: Matrix) -> tuple[Matrix, Array, Array]:
    """Counts over the deviations that rank 1 predicts, and the scales of the rows and columns that make them up."""
    rows, columns = np.sqrt(Y.sum(axis=1) / Y.sum()), np.sqrt(Y.sum(axis=0))
    return sparse.diags_array(1 / rows) @ Y @ sparse.diags_array(1 / columns), rows, columns


def _poisson_start(Y: Matrix, H: int, seed: int) -> tuple[Array, Array]:
    """Least squares on the standardised counts: close to the divergence, and far quicker."""
    scaled, rows, columns = standardised(Y)
    _, X, A = settle(Euclidean(scaled, Penalty(), Penalty()), *svd_start(scaled, H, seed))
    return lifted(X) * rows, lifted(A) * columns
