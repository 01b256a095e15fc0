"""Where the sides of an inequality meet. Every square in its proof has to vanish there, and as fast."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import combinations, product
from math import gcd, prod
from typing import Any

import numpy as np
from flint import fmpq_poly

from workbench.prover.inequalities.forms import Inequality
from workbench.prover.inequalities.signs import Exponents, Polynomial, degree_of, ring, terms

MAX_GRID = 8_000  # points
MAX_ALGEBRAIC_DEGREE = 4
MAX_ARCS = 400
MAX_SLICED = 5  # variables
MAX_SLICED_DEGREE = 12

Series = Any  # a polynomial of FLINT's in one variable
T = fmpq_poly([0, 1])


class Arc:
    """Coordinates as polynomials in t, along which the claimed form is a multiple of `factor^order`.

    Either the factor is t, and the hypotheses hold just after t = 0; or they hold at a root of the factor.
    """

    def __init__(self, coordinates: tuple[Series, ...], factor: Series, order: int = 1) -> None:
        self.coordinates, self.factor, self.order = coordinates, factor, order
        self._monomials: dict[tuple[Exponents, int], list[Any]] = {}

    def conditions(self, multiplier: Polynomial, basis: Sequence[Exponents]) -> list[list[Any]]:
        """Linear equations in the coefficients of s, if `multiplier · s²` is to vanish as fast."""
        along, missing = _along(multiplier, self.coordinates), self.order
        while missing and not along % self.factor:
            along, missing = along // self.factor, missing - 1
        columns = (self._remainder(exponents, (missing + 1) // 2) for exponents in basis if missing)
        return [*map(list, zip(*columns, strict=True))]

    def _remainder(self, exponents: Exponents, power: int) -> list[Any]:
        """The coefficients of a monomial, modulo that power of the factor."""
        if (exponents, power) not in self._monomials:
            remainder = prod(map(pow, self.coordinates, exponents)) % self.factor**power
            self._monomials[exponents, power] = [remainder[k] for k in range(power * self.factor.degree())]
        return self._monomials[exponents, power]


def _along(poly: Polynomial, coordinates: Sequence[Series]) -> Series:
    line = ring(1)
    path = poly.compose(*(line.from_dict({(k,): c for k, c in enumerate(x.coeffs())}) for x in coordinates))
    return fmpq_poly([path[(k,)] for k in range(degree_of(path) + 1)])


def arcs(forms: Inequality, spend: Callable[[float], None]) -> list[Arc] | None:
    """None if a point turns up at which the form is negative."""
    grid = _grid(forms)
    values = _values(forms.claimed, grid)
    spend(len(grid) * len(forms.claimed) / 2_000)
    if (values < -0.5).any() and forms.claimed(*map(int, grid[values.argmin()])) < 0:
        return None
    points = [x for x in grid[np.abs(values) < 0.5].tolist() if gcd(*x) == 1 and not forms.claimed(*x)]
    found = [Arc(tuple(fmpq_poly([c]) for c in x), T) for x in points[:MAX_ARCS]]
    if 3 <= forms.size <= MAX_SLICED and degree_of(forms.claimed) <= MAX_SLICED_DEGREE:
        found += {str((arc.coordinates, arc.factor)): arc for arc in _on_planes(forms, spend)}.values()
    if not forms.equations:
        found += _approaches(forms, points[: MAX_ARCS // 3**forms.size + 4], spend)
    return found


def _grid(forms: Inequality) -> Any:
    """Small integer points that meet the hypotheses."""
    values = [0, 1, -1, 2, 3, -2, 4][: int(MAX_GRID ** (1 / forms.size))]
    grid = np.array(list(product(values, repeat=forms.size)), dtype=float)[1:]
    for g in forms.known:
        grid = grid[_values(g, grid) >= 0]
    for h in forms.equations:
        grid = grid[_values(h, grid) == 0]
    return grid.astype(int)


def _values(poly: Polynomial, points: Any) -> Any:
    exponents, coefficients = zip(*terms(poly), strict=True)
    powers = np.asarray(points, dtype=float)[:, :, None] ** np.arange(degree_of(poly) + 1)
    columns = (powers[:, i, column] for i, column in enumerate(np.array(exponents).T))
    return prod(columns) @ np.array([*map(float, coefficients)])


def _approaches(forms: Inequality, points: list[list[int]], spend: Callable[[float], None]) -> Iterator[Arc]:
    """Lines into a zero, along which the form is flatter than it has to be."""
    directions = [d for d in product((0, 1, -1), repeat=forms.size) if 0 < forms.size - d.count(0) <= 3]
    for point in points:
        on_a_wall = not all(g(*point) for g in forms.known)
        pivot = max(range(forms.size), key=lambda i: abs(point[i]))
        for direction in (d for d in directions if not d[pivot]):
            spend(1)
            line = tuple(fmpq_poly([x, dx]) for x, dx in zip(point, direction, strict=True))
            path = _along(forms.claimed, line).coeffs()
            order = next((k for k, c in enumerate(path) if c), 2 * degree_of(forms.claimed) + 4)
            if order > 2 - on_a_wall and all(next(filter(None, _along(g, line).coeffs()), 0) >= 0 for g in forms.known):
                yield Arc(line, T, int(order))


def _on_planes(forms: Inequality, spend: Callable[[float], None]) -> Iterator[Arc]:
    """Zeros whose coordinates take at most three values other than 0. Elimination finds those exactly."""
    t, u = ring(2).gens()
    for pattern in product(range(4), repeat=forms.size):
        if len({*pattern} - {0}) < 3 or pattern.index(2) > pattern.index(3):
            continue
        if forms.size > 3 and pattern.index(1) > pattern.index(2):
            continue
        spend(5)
        plane = [(0 * t, t**0, t, u)[k] for k in pattern]
        claimed, *equations = (poly.compose(*plane) for poly in (forms.claimed, *forms.equations))
        curves = claimed.factor()[1] if claimed else []
        pairs = [(curve, h) for curve, _ in curves for h in [h for h in equations if h][:1]]
        if not any(equations):
            walls = [g.compose(*plane) for g in forms.known if degree_of(g) == 1]
            pairs += [(curve, other) for curve, _ in curves for other in (curve.derivative(1), *walls)]
            pairs += combinations([curve for curve, _ in curves], 2)
            slices = [x - k for x in (t, u) for k in range(-2, degree_of(claimed) // 2 + 2)]
            pairs += [(curve, line) for curve, exponent in curves if exponent > 1 for line in slices]
        for first, second in pairs:
            spend(2 + (degree_of(first) * degree_of(second)) ** 2 / 100)
            for factor, x, y in _intersections(first, second):
                point = tuple((0 * T, T**0, x, y)[k] for k in pattern)
                if _is_feasible(forms, point, factor):
                    yield Arc(point, factor)


def _intersections(first: Polynomial, second: Polynomial) -> Iterator[tuple[Series, Series, Series]]:
    """Of two plane curves: a minimal polynomial, and the coordinates in terms of its root."""
    t, u = ring(2).gens()
    first, second = (curve.compose(t - 7 * u, u) for curve in (first, second))  # so that t tells the points apart
    if first.is_constant() or second.is_constant() or not (resultant := first.resultant(second, 1)):
        return
    for factor, _ in _along(resultant, (T, 0 * T)).factor()[1]:
        if factor.degree() <= MAX_ALGEBRAIC_DEGREE and (y := _common_root(first, second, factor)) is not None:
            yield (factor if factor.degree() > 1 else T), (T - 7 * y) % factor, y


def _common_root(first: Polynomial, second: Polynomial, modulus: Series) -> Series | None:
    """Euclid's algorithm for polynomials in u, over the numbers that are polynomials in a root t of the modulus."""

    def in_u(poly: Polynomial) -> list[Series]:
        across, up = (int(degree) + 1 for degree in poly.degrees())
        return [fmpq_poly([poly[i, j] for i in range(across)]) for j in range(up)]

    def monic(coefficients: list[Series]) -> list[Series]:
        coefficients = [c % modulus for c in coefficients]
        while coefficients and not coefficients[-1]:
            coefficients.pop()
        inverse = coefficients[-1].xgcd(modulus)[1] if coefficients else 0
        return [c * inverse % modulus for c in coefficients]

    p, q = monic(in_u(first)), monic(in_u(second))
    while q:
        while len(p) >= len(q):
            p = monic([c - d for c, d in zip(p, [0] * (len(p) - len(q)) + q, strict=True)])
        p, q = q, p
    return -p[-2] / (len(p) - 1) if len(p) > 1 else None  # the mean of the roots: they are all one, as a rule


def _is_feasible(forms: Inequality, point: tuple[Series, ...], factor: Series) -> bool:
    """Whether the form is 0 at the point, and the hypotheses hold at a real conjugate or at its opposite."""
    roots = [float(root.real) for root, _ in factor.complex_roots() if root.imag == 0]
    for root, sign in product(roots, (1, -1)):
        place = [sign * np.polyval([*map(float, reversed(x.coeffs()))], root) for x in point]
        if all(_values(g, [place / np.abs(place).max()])[0] > -1e-9 for g in forms.known):
            return not any(_along(poly, point) % factor for poly in (forms.claimed, *forms.equations))
    return False


def within_newton_polytope(forms: Inequality, multiplier: Polynomial, basis: list[Exponents]) -> list[Exponents]:
    """As the variables grow at different rates, no square may outgrow the form."""
    if forms.equations or not basis:
        return basis
    rates = np.array(list(product(range(4 if forms.size < 6 else 2), repeat=forms.size))).T

    def growth(poly: Polynomial) -> Any:
        return np.array([exponents for exponents, _ in terms(poly)]) @ rates

    for g in forms.known:  # it has to stay positive on the way
        negative = np.array([c < 0 for c in g.coeffs()])
        rates = rates[:, growth(g)[negative].max(axis=0, initial=-1) < growth(g).max(axis=0)]
    room = growth(forms.claimed).max(axis=0) - growth(multiplier).max(axis=0)
    return [exponents for exponents in basis if (2 * np.array(exponents) @ rates <= room).all()]
