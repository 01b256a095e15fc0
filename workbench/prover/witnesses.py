"""Counterexamples: found among small numbers, and made smaller. The kernel's evaluator has the last word."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import combinations, islice, product
from random import Random

from workbench.kernel.evaluation import standing
from workbench.kernel.numbers import Number, Surd, Undecided, floor
from workbench.kernel.polynomials import Rational
from workbench.kernel.terms import Claim, Term
from workbench.kernel.values import Point
from workbench.prover.budget import Budget, Spent

INTEGERS: list[Rational] = [0, *(sign * n for n in range(1, 201) for sign in (1, -1))]
REALS: list[Rational] = [
    *INTEGERS[:5],
    Fraction(1, 2),
    Fraction(-1, 2),
    3,
    -3,
    Fraction(3, 2),
    Fraction(1, 3),
    Fraction(1, 4),
    4,
]
REALS += [x for n in range(2, 100) for x in (Fraction(1, n + 3), n + 3, Fraction(-1, n + 1), -n - 2)]


class OpenPoint(dict[str, Number]):
    """A point at which opaque functions take their values as they are asked for."""

    def __init__(self, values: Point, choose: Callable[[str], Number]) -> None:
        super().__init__(values)
        self.choose = choose

    def __missing__(self, key: str) -> Number:
        self[key] = self.choose(key)
        return self[key]


def fails(claim: Claim, point: Point, budget: Budget | None = None) -> str | None:
    """Whether the claim is "false" or "undefined" at the point."""
    try:
        result = standing(claim, point, partial((budget or Budget()).spend, 0.1))
    except Undecided:
        return None
    return result if result in ("false", "undefined") else None


def _small_points(variables: tuple[Term, ...], random: Random) -> Iterator[list[Rational]]:
    """Small points in order, and between them random ones, which reach further when there are many variables."""
    axes = [INTEGERS if variable.op == "int" else REALS for variable in variables]
    if not axes:
        yield []
    for radius in range(len(INTEGERS) if axes else 0):
        for indices in product(range(radius + 1), repeat=len(axes)):
            if radius in indices:
                yield [axis[i] for axis, i in zip(axes, indices, strict=True)]
                reach, positive = random.choice((4, 8, 16, 64, 400)), random.random() < 0.6
                values = [axis[random.randrange(reach)] for axis in axes]
                if radius > 8:  # small numbers have had their chance
                    values[random.randrange(len(values))] *= int(2 ** random.uniform(0, 8))
                yield [max(x, -x) for x in values] if positive else values


def sample(claim: Claim, budget: Budget) -> Point | None:
    variables, random = claim.variables, Random(0)
    for values in _small_points(variables, random):
        if budget.effort < 1:
            break
        budget.spend(1)
        point = OpenPoint(
            {v.value: x for v, x in zip(variables, values, strict=True)}, lambda _: random.choice(REALS[:9])
        )
        if fails(claim, point, budget):
            return dict(point)
    return None


def height(x: Number) -> tuple[int, ...]:
    """Lower for simpler numbers."""
    return (1, 0, 0) if isinstance(x, Surd) else (0, abs(x.numerator) + x.denominator - 1, x < 0)


def _simpler(x: Number) -> list[Number]:
    n = floor(x)
    candidates: list[Number] = [0, 1, -1, 2, -2, n, n + 1, -n]
    if not isinstance(x, Surd) and x.denominator > 1:
        candidates += [Fraction(x).limit_denominator(limit) for limit in (2, 3, 4, 10, 100, 1000)]
    step = abs(n) // 2
    while step:
        candidates.append(n - step if n > 0 else n + step)
        step //= 2
    return [y for y in dict.fromkeys(candidates) if height(y) < height(x)]


def _moves(point: Point) -> Iterator[dict[str, Number]]:
    """Changes to one value; then equal steps towards 0 in several, which keep their differences."""
    for name, x in point.items():
        yield from ({name: y} for y in _simpler(x))
    movable = {name: Fraction(x) for name, x in point.items() if not isinstance(x, Surd) and not -1 < x < 1}
    for names in (movable, *islice(combinations(movable, 2), 50)):
        for step in {1, min((abs(movable[name]) // 1 for name in names), default=1)} if names else ():
            yield {name: movable[name] - (step if movable[name] > 0 else -step) for name in names}


def shrink(claim: Claim, point: Point, budget: Budget) -> Point:
    """A point that fails in the same way, and that no simple move makes smaller."""
    failure = fails(claim, point)
    with suppress(Spent):
        while True:
            for move in _moves(point):
                budget.spend(1)
                if fails(claim, smaller := {**point, **move}, budget) == failure:
                    point = smaller
                    break
            else:
                break
    return {name: x.numerator if isinstance(x, Fraction) and x.denominator == 1 else x for name, x in point.items()}
