"""Ends for variables that only polynomial hypotheses bound, as in a b <= 1000 with a, b >= 1.

If A v^k + B >= 0, where A <= -α < 0 and B <= β wherever the other hypotheses hold, then v^k <= β/α.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import product
from math import inf, lcm

from workbench.grid.functions import integer_root
from workbench.grid.inequalities import DIRECTIONS, Row, between, constant
from workbench.grid.loops import Unbounded
from workbench.grid.program import Unsupported
from workbench.kernel.terms import Term, minus, unfold

MAX_TERMS, MAX_DEGREE = 400, 12

Powers = tuple[int, ...]  # of each variable
Polynomial = dict[Powers, Fraction]
Interval = tuple[float, float]  # integers, or infinite


def further_rows(hypotheses: Sequence[Term], names: Sequence[str], unbounded: Unbounded) -> Iterator[Row]:
    """Rows that follow from the hypotheses and the polyhedron, and give a variable an end that it lacked."""
    spans = unbounded.spans
    for gap, v in product(_gaps(hypotheses, names), unbounded.sides):
        for k in {powers[v] for powers in gap} - {0}:
            factor = {(*powers[:v], 0, *powers[v + 1 :]): c for powers, c in gap.items() if powers[v] == k}
            most = _greatest({powers: c for powers, c in gap.items() if powers[v] != k}, spans)
            for side in (1, -1):  # side * v is the unknown
                steepest = _greatest_by_rows({powers: c * side**k for powers, c in factor.items()}, spans, unbounded)
                if abs(spans[v][side > 0]) == inf and steepest < 0 and most < inf:
                    end = integer_root(max(int(most), 0) // -int(steepest), k)
                    yield between(v, -end, end, len(names))[side > 0]


def _gaps(hypotheses: Sequence[Term], names: Sequence[str]) -> Iterator[dict[Powers, int]]:
    """Polynomials that the hypotheses keep from being negative."""
    for hypothesis in hypotheses:
        if hypothesis.op in DIRECTIONS:
            try:
                gap = _polynomial(minus(*hypothesis.args), names)
            except Unsupported:
                continue
            scale = lcm(*(c.denominator for c in gap.values()))
            yield from ({m: int(c * scale * sign) for m, c in gap.items() if c} for sign in DIRECTIONS[hypothesis.op])


def _polynomial(term: Term, names: Sequence[str]) -> Polynomial:
    one = (0,) * len(names)
    if (value := constant(term)) is not None:
        return {one: value}
    if term.op in ("int", "real"):
        return {tuple(int(name == term.value) for name in names): Fraction(1)}
    if term.op == "call" and term.value.body:
        return _polynomial(unfold(term, term.value.body), names)
    total: Polynomial = defaultdict(Fraction)
    if term.op == "+":
        for powers, c in (pair for arg in term.args for pair in _polynomial(arg, names).items()):
            total[powers] += c
        return total
    if term.op == "*":
        scale, factors = Fraction(1), term.args
    elif term.op == "neg":
        scale, factors = Fraction(-1), term.args
    elif term.op == "/" and (divisor := constant(term.args[1])):
        scale, factors = 1 / divisor, term.args[:1]
    elif term.op == "^" and (k := constant(term.args[1])) is not None and k in range(MAX_DEGREE + 1):
        scale, factors = Fraction(1), term.args[:1] * int(k)
    else:
        raise Unsupported("no polynomial")
    total[one] = scale
    for factor in factors:
        total = _multiplied(total, _polynomial(factor, names))
    return total


def _multiplied(x: Polynomial, y: Polynomial) -> Polynomial:
    total: Polynomial = defaultdict(Fraction)
    for (m, a), (n, b) in product(x.items(), y.items()):
        total[tuple(map(sum, zip(m, n, strict=True)))] += a * b
    if len(total) > MAX_TERMS or max(map(sum, total)) > MAX_DEGREE:
        raise Unsupported("a large polynomial")
    return total


def _greatest(polynomial: dict[Powers, int], spans: Sequence[Interval]) -> float:
    """An integer or infinity that it never exceeds."""
    highs = []
    for powers, c in polynomial.items():
        ends: Sequence[float] = (c,)
        for k, (low, high) in zip(powers, spans, strict=True):
            values = (low**k, high**k, *([0] if low < 0 < high else [])) if k else (1,)
            corners = [_times(x, y) for x in ends for y in values]
            ends = min(corners), max(corners)
        highs.append(ends[-1])
    return inf if inf in highs else sum(highs)


def _times(x: float, y: float) -> float:
    if inf not in (abs(x), abs(y)):
        return x * y
    return 0 if 0 in (x, y) else inf if (x > 0) == (y > 0) else -inf


def _greatest_by_rows(polynomial: dict[Powers, int], spans: Sequence[Interval], unbounded: Unbounded) -> float:
    """A linear one may also be a multiple of a row: 4x > n bounds n - 4x, which the ranges of x and n do not."""
    greatest, size = _greatest(polynomial, spans), len(spans)
    if max(map(sum, polynomial)) != 1:
        return greatest
    weights = [polynomial.get(tuple(int(u == v) for u in range(size)), 0) for v in range(size)]
    lead = next(v for v, weight in enumerate(weights) if weight)
    for row in unbounded.polyhedron.shadow(()):
        multiple = -weights[lead] // row[lead] if row[lead] else 0
        if multiple > 0 and all(weight == -multiple * c for weight, c in zip(weights, row, strict=False)):
            greatest = min(greatest, multiple * row[-1] + polynomial.get((0,) * size, 0))
    return greatest
