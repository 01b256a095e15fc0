"""Difference substitution. The linear signs of a homogeneous system leave a cone, which is cut into simplicial ones.

In such a cone's own coordinates, which are not negative, a polynomial without a positive coefficient is not positive.
Cutting where two coordinates are equal puts their difference in the place of the greater one.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from itertools import combinations, groupby
from math import comb, gcd
from typing import Any, NamedTuple

from flint import fmpq_mat, fmpz_mat

from workbench.prover.inequalities.signs import (
    PAIRS_PER_EFFORT,
    VARIABLES,
    Exponents,
    Polynomial,
    Reasoning,
    Sign,
    Times,
    narrowed,
    ring,
    terms,
)
from workbench.prover.inequalities.systems import SignSystem

MAX_DIMENSION = 7
MAX_CUTS = 24  # of one cone

Vector = tuple[int, ...]


class Cone(NamedTuple):
    """A simplicial cone. The signs that are not linear, and the strict linear ones, are written in its coordinates."""

    coordinates: tuple[Sign, ...]
    curved: tuple[tuple[Sign, Polynomial], ...]
    positive: tuple[tuple[Sign, Polynomial], ...]
    cuts: int = 0


def by_differences(system: SignSystem, depth: int = MAX_CUTS) -> Sign | None:
    """It makes no use of equations."""
    linked = (sign.variables for sign in system.known if sign.degree == 1 and sign.variables & system.denial.variables)
    system = system.within(system.denial.variables.union(*linked))
    if not 0 < len(system.variables) <= MAX_DIMENSION:
        return None
    reasoning, variables, denial = system.reasoning, system.variables, system.denial
    walls = [sign for sign in system.known if sign.degree == 1]
    curved = [sign for sign in system.known if sign.degree > 1]
    if denial.degree > 1:
        return over_cones(reasoning, variables, walls, partial(_close, reasoning, depth), [denial, *curved])
    if (end := over_cones(reasoning, variables, walls, partial(_close, reasoning, 0), [denial])) or not curved:
        return end
    return over_cones(reasoning, variables, [denial, *walls], partial(_close, reasoning, depth), curved)


# From any cone to simplicial ones


def over_cones(
    reasoning: Reasoning,
    variables: list[int],
    walls: list[Sign],
    refute: Callable[[Cone], Sign | None],
    curved: Sequence[Sign] = (),
) -> Sign | None:
    """A contradiction, if each simplicial part of the cone within the walls has one."""
    size = len(variables)
    reasoning.spend(1 + comb(len(walls), size - 1) / 3)
    normals = [_normal(wall.poly, variables) for wall in walls]
    if lines := _orthogonal(normals, size):
        cut = next(unit for unit in _units(size) if _dot(unit, lines[0]))
    elif _orthogonal(rays := _rays(normals, size), size):
        return None
    elif len(rays) > size:
        cut = next(h for h in _cuts(rays, size) if min(_dot(h, r) for r in rays) < 0 < max(_dot(h, r) for r in rays))
    else:
        return refute(_simplicial(reasoning, variables, walls, rays, curved))

    def side(wall: Sign) -> Sign | None:
        return over_cones(reasoning, variables, [*walls, wall], refute, curved)

    return reasoning.split(sum(c * VARIABLES[v] for c, v in zip(cut, variables, strict=True)), side, side)


def _dot(x: Vector, y: Vector) -> int:
    return sum(a * b for a, b in zip(x, y, strict=True))


def _units(size: int) -> list[Vector]:
    return [tuple(int(i == j) for j in range(size)) for i in range(size)]


def _normal(form: Polynomial, variables: list[int]) -> Vector:
    form = narrowed(form, variables)
    return tuple(map(int, fmpq_mat([[form[unit] for unit in _units(len(variables))]]).numer_denom()[0].entries()))


def _orthogonal(vectors: Sequence[Vector], size: int) -> list[Vector]:
    """A basis of what is orthogonal to them all."""
    basis, count = fmpz_mat([[0] * size, *vectors]).nullspace()
    columns = [[int(x) for x in column] for column in basis.transpose().tolist()[:count]]
    return [tuple(x // gcd(*column) for x in column) for column in columns]


def _rays(normals: list[Vector], size: int) -> list[Vector]:
    lines = (_orthogonal(tight, size) for tight in combinations(normals, size - 1))
    rays = (tuple(sign * x for x in line[0]) for line in lines if len(line) == 1 for sign in (1, -1))
    return [ray for ray in dict.fromkeys(rays) if all(_dot(normal, ray) >= 0 for normal in normals)]


def _cuts(rays: list[Vector], size: int) -> Iterator[Vector]:
    """Where two variables are equal, first: that is where the sides of an inequality tend to meet."""
    for x, y in combinations(_units(size), 2):
        yield tuple(a - b for a, b in zip(x, y, strict=True))
    for chosen in combinations(rays, size - 1):
        yield from _orthogonal(chosen, size)


def _simplicial(
    reasoning: Reasoning, variables: list[int], walls: list[Sign], rays: list[Vector], curved: Sequence[Sign]
) -> Cone:
    space = ring(len(variables))
    point = [sum(ray[i] * y for ray, y in zip(rays, space.gens(), strict=True)) for i in range(len(variables))]
    forms = [(sign, narrowed(sign.poly, variables).compose(*point)) for sign in (*walls, *curved)]
    linear = sorted(forms[: len(walls)], key=lambda pair: not pair[0].strict)
    coordinates = (
        next(
            reasoning.add([Times([wall], 1 / form.coeffs()[0])]) for wall, form in linear if form.monoms() == y.monoms()
        )
        for y in space.gens()
    )
    is_needed = not all(sign.strict for sign in curved)
    positive = (pair for pair in linear if pair[0].strict and is_needed)
    return Cone(tuple(coordinates), tuple(forms[len(walls) :]), tuple(positive))


# Within a simplicial cone


def _close(reasoning: Reasoning, depth: int, cone: Cone, order: Sequence[Vector] = ()) -> Sign | None:
    size = len(cone.coordinates)
    reasoning.spend(1 + sum(len(form) for _, form in cone.curved) / 15)
    if end := wrong_throughout(reasoning, cone):
        return end
    at_corners = ([form(*corner) for _, form in cone.curved] for corner in _units(size))
    if cone.cuts >= depth or size < 2 or any(min(values) > 0 for values in at_corners):
        return None
    i, j, order = _edge(order or _units(size), size)

    def side(greater: int, lesser: int, difference: Sign) -> Sign | None:
        moved = [(*r[:lesser], r[lesser] + r[greater], *r[lesser + 1 :]) for r in order]
        return _close(reasoning, depth, _cut(cone, greater, lesser, difference), moved)

    return reasoning.split(
        cone.coordinates[i].poly - cone.coordinates[j].poly, partial(side, i, j), partial(side, j, i)
    )


def _edge(order: Sequence[Vector], size: int) -> tuple[int, int, Sequence[Vector]]:
    """Two coordinates to compare. That goes on sorting earlier coordinates, or else starts on the present ones."""
    for x, y in combinations(order, 2):
        difference = [a - b for a, b in zip(x, y, strict=True)]
        if 1 in difference and -1 in difference and difference.count(0) == size - 2:
            return difference.index(1), difference.index(-1), order
    return 0, 1, _units(size)


def _cut(cone: Cone, greater: int, lesser: int, difference: Sign) -> Cone:
    point = list(ring(len(cone.coordinates)).gens())
    point[greater] += point[lesser]
    coordinates = (*cone.coordinates[:greater], difference, *cone.coordinates[greater + 1 :])
    curved, positive = (tuple((s, form.compose(*point)) for s, form in pairs) for pairs in (cone.curved, cone.positive))
    return Cone(coordinates, curved, positive, cone.cuts + 1)


def wrong_throughout(reasoning: Reasoning, cone: Cone) -> Sign | None:
    """A contradiction from a sign whose coefficients are all negative."""
    ends = (_negative(reasoning, cone, sign, -form) for sign, form in cone.curved if max(form.coeffs()) < 0)
    return next(filter(None, ends), None)


def _negative(reasoning: Reasoning, cone: Cone, sign: Sign, opposite: Polynomial) -> Sign | None:
    """The contradiction between a sign and the positive coefficients of its opposite, if one of them is strict."""
    strict = [Times([sign])]
    weak = [i for i, coordinate in enumerate(cone.coordinates) if not coordinate.strict]
    if not sign.strict and all(any(exponents[i] for i in weak) for exponents in opposite.monoms()):
        for wall, form in cone.positive:
            if least := min(opposite[exponents] / c for exponents, c in (form**sign.degree).terms()):
                strict.append(Times([wall] * sign.degree, least))
                opposite -= least * form**sign.degree
                break
        else:
            return None
    return reasoning.absurdity(
        lambda: reasoning.add([*strict, *_horner(reasoning, list(terms(opposite)), cone.coordinates)]),
        effort=len(opposite) * (sign.degree + 10) * len(cone.coordinates) / 1.5 / PAIRS_PER_EFFORT,
    )


def _horner(reasoning: Reasoning, summands: list[tuple[Exponents, Any]], coordinates: Sequence[Sign]) -> list[Times]:
    """Positive terms in descending order, as few products. Nested, they cost the kernel far less to multiply out."""
    if len(summands) <= len(coordinates):
        return [Times([x for x, k in zip(coordinates, e, strict=True) for _ in range(k)], c) for e, c in summands]
    products, above = list[Times](), 0
    for power, group in groupby(summands, key=lambda summand: summand[0][0]):
        if products:
            products = [Times([reasoning.add(products), *[coordinates[0]] * (above - power)])]
        products += _horner(reasoning, [(exponents[1:], c) for exponents, c in group], coordinates[1:])
        above = power
    return [Times([reasoning.add(products), *[coordinates[0]] * above])] if above else products
