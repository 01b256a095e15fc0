"""Choosing the weights for Hölder's inequality: products of a root's own factors, and perhaps a linear form."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import islice, permutations, product
from math import gcd, prod
from typing import NamedTuple

import numpy as np
from flint import fmpq

from workbench.prover.inequalities.samples import Probes, Values
from workbench.prover.inequalities.signs import UNITY, VARIABLES, Polynomial, degree_of

MAX_SHAPES = 250
MAX_FORMS = 700
MAX_PERMUTED = 5  # variables
GLANCE = 25  # points, which rule out most weights


class RationalFunction(NamedTuple):
    """In lowest terms."""

    top: Polynomial
    bottom: Polynomial = UNITY

    @classmethod
    def of(cls, top: Polynomial, bottom: Polynomial) -> RationalFunction:
        common = top.gcd(bottom) * bottom.leading_coefficient()
        return cls(top / common, bottom / common)

    def times(self, other: RationalFunction, exponent: int = 1) -> RationalFunction:
        top, bottom = other if exponent >= 0 else reversed(other)
        return RationalFunction.of(self.top * top ** abs(exponent), self.bottom * bottom ** abs(exponent))

    def at(self, point: Sequence[Polynomial]) -> RationalFunction:
        return RationalFunction.of(self.top.compose(*point), self.bottom.compose(*point))

    def factors(self) -> list[tuple[Polynomial, int]]:
        return [*self.top.factor()[1], *((factor, -exponent) for factor, exponent in self.bottom.factor()[1])]


ONE = RationalFunction(UNITY)


class Comparison(NamedTuple):
    """The sum of some roots is to be at most, or at least, a bound. `powers` are their k-th powers."""

    powers: list[RationalFunction]
    k: int
    at_most: bool
    roots: Values
    bound: Values

    def quotient(self, power: RationalFunction, weight: RationalFunction) -> RationalFunction:
        """What Hölder's inequality adds up."""
        return power.times(weight, 1 - self.k) if self.at_most else ONE.times(weight, self.k + 1).times(power, -1)

    def holds(self, weights: Values, count: int | None = None) -> Values:
        """For each choice of weights, whether what Hölder's inequality leaves is true at the first points."""
        shares = weights[..., :count] / weights[..., :count].sum(axis=-2, keepdims=True)
        ratios = self.roots[:, :count] / self.bound[:count] / shares
        return ((shares * ratios ** (self.k if self.at_most else -self.k)).sum(axis=-2) < 1 + 1e-9).all(axis=-1)

    def degree(self, weights: list[RationalFunction]) -> int:
        """Roughly that of what is left, once its fractions are cleared."""
        quotients = [*map(self.quotient, self.powers, weights)]
        exponent = self.k - 1 if self.at_most else self.k + 1
        return exponent * _cleared_degree(weights) + _cleared_degree(quotients)


def _cleared_degree(summands: list[RationalFunction]) -> int:
    common = UNITY
    for _, bottom in summands:
        common *= bottom / bottom.gcd(common)
    return degree_of(common) + max(0, *(degree_of(top) - degree_of(bottom) for top, bottom in summands))


def candidates(comparison: Comparison, samples: Probes) -> list[list[RationalFunction]]:
    """Those that hold at all points, the simplest first."""
    images = _cycle(comparison.powers, samples.free)
    with np.errstate(all="ignore"):
        found = _alike(comparison, samples, images) if images else _unlike(comparison, samples)
        return sorted(islice(found, 60), key=comparison.degree)


def _cycle(powers: list[RationalFunction], variables: list[int]) -> list[list[Polynomial]] | None:
    """For each root, what the variables become on the way to it from the first, if one permutation leads round."""
    for permutation in permutations(variables) if len(variables) <= MAX_PERMUTED else ():
        step, point, images = dict(zip(variables, permutation, strict=True)), list(range(len(VARIABLES))), {}
        for _ in powers:
            if (moved := powers[0].at([VARIABLES[v] for v in point])) not in powers:
                break
            images[powers.index(moved)] = [VARIABLES[v] for v in point]
            point = [step.get(v, v) for v in point]
        if len(images) == len(powers):
            return [images[i] for i in range(len(powers))]
    return None


def _exponents(factors: list[tuple[Polynomial, int]]) -> Iterator[tuple[int, ...]]:
    choices = (dict.fromkeys((0, 1 if exponent > 0 else -1, exponent)) for _, exponent in factors)
    return islice(product(*choices), MAX_SHAPES)


def _shape(factors: list[tuple[Polynomial, int]], exponents: Sequence[int]) -> RationalFunction:
    pairs = [(factor, k) for (factor, _), k in zip(factors, exponents, strict=True)]
    return RationalFunction.of(
        *(prod((f ** (k * side) for f, k in pairs if k * side > 0), start=UNITY) for side in (1, -1))
    )


def _alike(comparison: Comparison, samples: Probes, images: list[list[Polynomial]]) -> Iterator[list[RationalFunction]]:
    """The first root's weight gives the others."""

    def values(poly: Polynomial) -> Values:
        return np.abs([samples.of(poly.compose(*image)) for image in images])

    factors, basis = comparison.powers[0].factors(), [UNITY, *(VARIABLES[v] for v in samples.free)]
    entries = range(int(MAX_FORMS ** (1 / len(basis))))
    forms = np.array(sorted((x for x in product(entries[:9], repeat=len(basis)) if gcd(*x) == 1), key=sum))
    linear, own = np.tensordot(forms, [*map(values, basis)], 1), [values(factor) for factor, _ in factors]
    for exponents, side in product(_exponents(factors), (1, -1)):
        shape = prod((x**k for x, k in zip(own, exponents, strict=True)), start=np.ones_like(comparison.roots))
        likely = np.flatnonzero(comparison.holds(shape[:, :GLANCE] * linear[..., :GLANCE] ** side, GLANCE))
        for row in forms[likely[comparison.holds(shape * linear[likely] ** side)][:2]].tolist():
            weight = _shape(factors, exponents).times(
                RationalFunction(sum(c * x for c, x in zip(row, basis, strict=True))), side
            )
            yield [weight.at(image) for image in images]


def _unlike(comparison: Comparison, samples: Probes) -> Iterator[list[RationalFunction]]:
    """Each weight is scaled to be its root's share of the sum, where the sides come closest."""
    closest = np.abs(comparison.roots.sum(axis=0) / comparison.bound - 1).round(12).argmin()
    shapes = (
        [_shape(f, exponents) for exponents in _exponents(f)] for f in map(RationalFunction.factors, comparison.powers)
    )
    for choice in islice(product(*shapes), MAX_SHAPES):
        values = np.abs([samples.of(top) / samples.of(bottom) for top, bottom in choice])
        ratios = comparison.roots[:, closest] / values[:, closest]
        scales = [Fraction(x).limit_denominator(50) for x in ratios / ratios.min()]
        if comparison.holds(values * np.array(scales, dtype=float)[:, None]):
            yield [
                RationalFunction(top * fmpq(*c.as_integer_ratio()), bottom)
                for (top, bottom), c in zip(choice, scales, strict=True)
            ]
