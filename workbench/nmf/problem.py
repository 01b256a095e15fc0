"""What one fit has to factorize, and what plain NMF makes of it: the measure for the graphs' weights."""

from collections import deque
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from workbench.nmf.descent import Iterate, descend, until_settled
from workbench.nmf.graphs import mean_degree
from workbench.nmf.losses import Loss, Penalty
from workbench.nmf.matrices import Array, Matrix, transposed
from workbench.nmf.missing import filled, roughly_filled
from workbench.nmf.relaxation import smooth_basis
from workbench.nmf.starts import random_start, spectral_start, svd_start, with_fixed

# What each graph may cost at the plain fit, as a share of that fit's loss. The objective falls from there, so the
# loss ends at most 1.25 times as high, and the error, which is its root, 1.12 times.
SAMPLE_SHARE, FEATURE_SHARE = 0.2, 0.05
# The most that a chosen weight can be, at mean degree 1: a sample's neighbours never count for more than it does.
HEAVIEST_SAMPLES, HEAVIEST_FEATURES = 1.0, 0.1
PLAIN_ITERATIONS, PLAIN_TOL = 200, 2e-3
PLAIN_SLACK = 1.0  # with a loss within twice that of an SVD, other starts differ too little to be worth their time
START_SMOOTHING = 200.0  # λ in the relaxed problem that gives the spectral start


@dataclass(frozen=True)
class FactorizationProblem:
    Y: Matrix
    holes: Matrix | None
    kind: type[Loss]
    rank: int
    fixed: Array  # the leading components, if any are held; each has 1 as its largest entry
    seed: int

    def loss(self, samples: Penalty, features: Penalty) -> Loss:
        return self.kind(self.Y, samples, features, self.holes, held=(0, len(self.fixed)))

    def start(self, init: str, graph: Matrix | None = None, slack: float = 0.0) -> tuple[Array, Array]:
        Y = self.Y if self.holes is None else roughly_filled(self.Y, self.holes)
        if init == "spectral":
            basis, _ = smooth_basis(Y, self.rank, graph, START_SMOOTHING, self.seed)
            X, A = spectral_start(Y, self.rank, self.seed, basis)
        elif init == "svd":
            X, A = svd_start(Y, self.rank, self.seed, slack)
        else:
            X, A = random_start(Y, self.rank, self.seed)
        return with_fixed(X, A, self.fixed) if len(self.fixed) else (X, A)

    @cached_property
    def plain(self) -> Iterate:
        """A fit without the graphs, to a loose tolerance."""
        loss = self.loss(Penalty(), Penalty())
        iterates = descend(loss, *loss.admissible(*self.start("svd", slack=PLAIN_SLACK)))
        return deque(until_settled(iterates, PLAIN_ITERATIONS, PLAIN_TOL), maxlen=1)[0]

    @cached_property
    def complete(self) -> Matrix:
        """Y, with the plain fit in its holes: the graphs need whole rows and columns."""
        return self.Y if self.holes is None else filled(self.Y, self.holes, self.plain.X, self.plain.A)

    @cached_property
    def sample_scales(self) -> Array:
        return self.kind.scales(self.complete)

    @cached_property
    def feature_scales(self) -> Array:
        return self.kind.scales(transposed(self.complete))

    def sample_weight(self, graph: Matrix) -> float:
        price = self.kind.price(Penalty(1, graph, self.sample_scales), self.plain.X, self.plain.A)
        return _affordable(SAMPLE_SHARE * self.plain.objective, price, HEAVIEST_SAMPLES / mean_degree(graph))

    def feature_weight(self, graph: Matrix) -> float:
        price = self.kind.price(Penalty(1, graph, self.feature_scales), self.plain.A, self.plain.X)
        return _affordable(FEATURE_SHARE * self.plain.objective, price, HEAVIEST_FEATURES / mean_degree(graph))


def error(kind: type[Loss], Y: Matrix, holes: Matrix | None, X: Array, A: Array) -> float:
    """The root of twice the loss, in double precision. For the Euclidean loss that is the norm of the residual."""
    Y, X, A = (matrix.astype(np.float64, copy=False) for matrix in (Y, X, A))
    return float(np.sqrt(2 * kind(Y, Penalty(), Penalty(), holes).misfit(X, A)[0]))


def _affordable(budget: float, price: float, most: float) -> float:
    return most if price * most <= budget else budget / price
