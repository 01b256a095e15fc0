"""Counterexamples, and how to make them smaller. The kernel's evaluator has the last word."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import combinations, islice
from typing import Any

from workbench.kernel.evaluation import standing
from workbench.kernel.numbers import Number, Undecided, floor, is_rational
from workbench.kernel.terms import Claim, Term
from workbench.kernel.values import Matrix, Point
from workbench.prover.budget import Budget, Spent

Cell = tuple[str, Any]  # one number of a point: a name, and the place in its table, matrix or list if it has one


class OpenTable(dict[tuple[Any, ...], Number]):
    """A sequence or an opaque function that takes its values as they are asked for."""

    def __init__(self, choose: Callable[[tuple[Any, ...]], Number]) -> None:
        super().__init__()
        self._choose = choose

    def __missing__(self, arguments: tuple[Any, ...]) -> Number:
        self[arguments] = self._choose(arguments)
        return self[arguments]


def settled(point: Point) -> dict[str, Any]:
    """With only the values that its open tables were asked for."""
    return {name: dict(value) if isinstance(value, OpenTable) else value for name, value in point.items()}


def is_number(x: Term) -> bool:
    """Whether the variable is a plain number."""
    return x.op in ("int", "real")


def fails(claim: Claim, point: Point, budget: Budget | None = None) -> str | None:
    """Whether the claim is "false" or "undefined" at the point."""
    try:
        result = standing(claim, point, partial((budget or Budget()).spend, 0.1))
    except Undecided:
        return None
    return result if result in ("false", "undefined") else None


def cells(point: Point) -> dict[Cell, Number]:
    found: dict[Cell, Number] = {}
    for name, value in point.items():
        if isinstance(value, Mapping):
            found |= {(name, arguments): x for arguments, x in value.items()}
        elif isinstance(value, Matrix | list):
            found |= {(name, i): x for i, x in enumerate(value.entries if isinstance(value, Matrix) else value)}
        else:
            found[name, None] = value
    return found


def changed(point: Point, changes: Mapping[Cell, Number]) -> dict[str, Any]:
    result = dict(point)
    for (name, place), x in changes.items():
        value = result[name]
        if isinstance(value, Mapping):
            result[name] = {**value, place: x}
        elif isinstance(value, Matrix):
            result[name] = Matrix(*value.shape, (*value.entries[:place], x, *value.entries[place + 1 :]))
        else:
            result[name] = x if place is None else [*value[:place], x, *value[place + 1 :]]
    return result


def height(x: Number) -> tuple[int, ...]:
    """Lower for simpler numbers."""
    return (0, abs(x.numerator) + x.denominator - 1, x < 0) if is_rational(x) else (1, 0, 0)


def greatest_height(point: Point) -> tuple[int, ...]:
    return max(map(height, cells(point).values()), default=height(0))


def _simpler(x: Number) -> list[Number]:
    n = floor(x)
    candidates: list[Number] = [0, 1, -1, 2, -2, n, n + 1, -n]
    if is_rational(x) and x.denominator > 1:
        candidates += [Fraction(x).limit_denominator(limit) for limit in (2, 3, 4, 10, 100, 1000)]
    step = abs(n) // 2
    while step:
        candidates.append(n - step if n > 0 else n + step)
        step //= 2
    return [y for y in dict.fromkeys(candidates) if height(y) < height(x)]


def _joint_moves(values: Mapping[Cell, Number]) -> Iterator[dict[Cell, Number]]:
    """Equal steps towards 0 in several values, which keep their differences."""
    movable = {cell: Fraction(x) for cell, x in values.items() if is_rational(x) and not -1 < x < 1}
    for group in (movable, *islice(combinations(movable, 2), 50)):
        for step in {1, min((abs(movable[cell]) // 1 for cell in group), default=1)} if group else ():
            yield {cell: movable[cell] - (step if movable[cell] > 0 else -step) for cell in group}


def shrink(claim: Claim, point: Point, budget: Budget) -> Point:
    """A point that fails in the same way, and that no simple move makes smaller."""
    failure = fails(claim, point)
    # The size of a matrix cannot change without its entries, nor one probability without the others.
    fixed = {size.value for x in claim.variables if x.op == "matrix" for size in x.free - {x}}
    fixed |= {x.value for x in claim.variables if x.op == "distribution"}

    def movable() -> dict[Cell, Number]:
        return {cell: x for cell, x in cells(point).items() if cell[0] not in fixed}

    def take_first(moves: Iterator[dict[Cell, Number]]) -> bool:
        nonlocal point
        for move in moves:
            budget.spend(1)
            if fails(claim, smaller := changed(point, move), budget) == failure:
                point = smaller
                return True
        return False

    with suppress(Spent, Undecided):
        while True:
            moved = [take_first({cell: y} for y in _simpler(x)) for cell, x in movable().items()]
            if not any(moved) and not take_first(_joint_moves(movable())):
                break
    return _tidied(claim, point)


def _tidied(claim: Claim, point: Point) -> Point:
    """Whole numbers as integers, and a sequence without its zeros, which go without saying."""
    whole = {cell: x.numerator for cell, x in cells(point).items() if isinstance(x, Fraction) and x.denominator == 1}
    tidy = changed(point, whole)
    for name in (x.value for x in claim.variables if x.op == "sequence"):
        tidy[name] = {indices: x for indices, x in sorted(tidy[name].items()) if x != 0}
    return tidy
