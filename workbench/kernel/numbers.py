"""Real numbers: exact where they are rational or made of square roots, and otherwise enclosed in intervals."""

from __future__ import annotations

import operator
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import reduce
from typing import Any, TypeGuard
from weakref import WeakValueDictionary

from workbench.kernel import intervals, surds
from workbench.kernel.intervals import Interval, Undecided
from workbench.kernel.surds import MAX_BITS, Exact, Surd

__all__ = ["MAX_BITS", "Surd", "Undecided"]

PRECISIONS = (64, 256, 1024)  # in bits: an interval is narrowed through these until it decides

Rational = int | Fraction


class Quantity:
    """The value of the operator `op` at `args`, known by its enclosures. Equal arguments give one object."""

    def __init__(self, op: str, function: Callable[..., Interval], args: tuple[Number, ...]) -> None:
        self.op, self.function, self.args = op, function, args
        self._enclosures: dict[int, Interval] = {}

    def enclosure(self, bits: int) -> Interval:
        if bits not in self._enclosures:
            self._enclosures[bits] = self.function(*(enclosure(x, bits) for x in self.args), bits)
        return self._enclosures[bits]


Powers = frozenset[tuple[Quantity, int]]  # a product of quantities, each with a whole exponent
_QUANTITIES: WeakValueDictionary[tuple[Any, ...], Quantity] = WeakValueDictionary()


class Real:
    """A sum of rational multiples of products of quantities. Like terms cancel, so x - x and x/x are exact.

    The form is not unique (log(4) is not 2·log(2)), so compare numbers with `sign`, never with `==`.
    """

    def __init__(self, terms: Mapping[Powers, Rational]) -> None:
        self.terms = terms

    def __hash__(self) -> int:
        return hash(frozenset(self.terms.items()))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Real) and self.terms == other.terms

    def __repr__(self) -> str:
        return f"Real(≈{float(enclosure(self, PRECISIONS[0]).low):.12g})"


Number = Exact | Real


def is_rational(x: object) -> TypeGuard[Rational]:
    return type(x) is int or type(x) is Fraction


def enclosed(op: str, function: Callable[..., Interval], *args: Number) -> Real:
    """The number op(args), which lies in `function(an interval for each argument, bits)`."""
    quantity = _QUANTITIES.setdefault((op, args), Quantity(op, function, args))
    return Real({frozenset([(quantity, 1)]): 1})


def enclosure(x: Number, bits: int) -> Interval:
    if is_rational(x):
        return intervals.exactly(x)
    result = intervals.exactly(0)
    for powers, coefficient in _terms(x).items():
        product = intervals.exactly(coefficient)
        for quantity, n in powers:
            product = intervals.multiply(product, intervals.power(quantity.enclosure(bits), n, bits), bits)
        result = intervals.add(result, product, bits)
    return result


def _narrowing(x: Real) -> Iterator[Interval]:
    for bits in PRECISIONS:
        with suppress(Undecided):  # at this precision
            yield enclosure(x, bits)
    raise Undecided(f"a number that {PRECISIONS[-1]} bits do not decide")


def _terms(x: Number) -> Mapping[Powers, Rational]:
    if isinstance(x, Surd):
        multiple = _times(x.b, enclosed("sqrt", intervals.sqrt, x.r))
        return _terms(_plus([x.a, multiple]))
    return x.terms if isinstance(x, Real) else {frozenset(): x}


def _real(terms: Mapping[Powers, Rational]) -> Number:
    kept = {powers: c for powers, c in terms.items() if c}
    return Real(kept) if any(kept) else kept.get(frozenset(), 0)


def _plus(xs: Iterable[Number]) -> Number:
    terms: dict[Powers, Rational] = {}
    for x in xs:
        for powers, c in _terms(x).items():
            terms[powers] = terms.get(powers, 0) + c
    return _real(terms)


def _as_product(x: Number) -> tuple[Powers, Rational]:
    """A sum is kept whole, as one quantity: multiplying out would lose precision and time."""
    if len(terms := _terms(x)) > 1:
        terms = enclosed("+", _unchanged, x).terms
    return next(iter(terms.items()))


def _unchanged(x: Interval, bits: int) -> Interval:
    return x


def _times(x: Number, y: Number) -> Number:
    for factor, other in ((x, y), (y, x)):
        if is_rational(factor):
            return _real({powers: factor * c for powers, c in _terms(other).items()})
    (first, c), (second, d) = _as_product(x), _as_product(y)
    exponents = dict(first)
    for quantity, n in second:
        exponents[quantity] = exponents.get(quantity, 0) + n
    return _real({frozenset((quantity, n) for quantity, n in exponents.items() if n): c * d})


def add(x: Number, y: Number) -> Number:
    return total((x, y))


def total(xs: Iterable[Number]) -> Number:
    exact: Exact = 0
    rest: list[Number] = []
    for x in xs:
        if isinstance(x, Real):
            rest.append(x)
            continue
        try:
            exact = surds.add(exact, x)
        except Undecided:  # too many roots to keep exactly
            rest.append(x)
    return _plus([exact, *rest]) if rest else exact


def subtract(x: Number, y: Number) -> Number:
    return x - y if is_rational(x) and is_rational(y) else add(x, multiply(-1, y))


def multiply(x: Number, y: Number) -> Number:
    if isinstance(x, Real) or isinstance(y, Real):
        return _times(x, y)
    try:
        return surds.multiply(x, y)
    except Undecided:
        if is_rational(x) and is_rational(y):  # too large, not too many roots
            raise
        return _times(x, y)


def product(xs: Iterable[Number]) -> Number:
    one: Number = 1
    return reduce(multiply, xs, one)


def inverse(x: Number) -> Number:
    """1/x, for x != 0."""
    return power(x, -1) if isinstance(x, Real) else surds.inverse(x)


def power(x: Number, n: int) -> Number:
    """x^n, for x != 0 or n >= 0."""
    if not isinstance(x, Real) and not _is_huge(x, n):
        with suppress(Undecided):
            return surds.power(x, n)
    powers, c = _as_product(x)
    if not powers or _is_huge(c, n):
        powers, c = _as_product(enclosed("+", _unchanged, x))
    return _real({frozenset((quantity, m * n) for quantity, m in powers if n): Fraction(c) ** n})


def _is_huge(x: Exact, n: int) -> bool:
    return is_rational(x) and (x.numerator.bit_length() + x.denominator.bit_length() - 2) * abs(n) > MAX_BITS


def real_power(base: Number, exponent: Number) -> Number:
    """For a positive base."""
    if is_rational(exponent) and not isinstance(base, Real):
        with suppress(Undecided):
            return power(surds.root(base, exponent.denominator), exponent.numerator)
    if exponent == Fraction(1, 2):
        return enclosed("sqrt", intervals.sqrt, base)
    return 1 if base == 1 else enclosed("^", _enclose_power, base, exponent)


def _enclose_power(base: Interval, exponent: Interval, bits: int) -> Interval:
    return intervals.exp(intervals.multiply(intervals.log(base, bits), exponent, bits), bits)


def sign(x: Number) -> int:
    """An interval that holds 0 decides nothing."""
    if not isinstance(x, Real):
        return surds.sign(x)
    return next(1 if low > 0 else -1 for low, high in _narrowing(x) if low > 0 or high < 0)


def floor(x: Number) -> int:
    if not isinstance(x, Real):
        return surds.floor(x)
    return next(low // 1 for low, high in _narrowing(x) if low // 1 == high // 1)


def whole(x: Number) -> int | None:
    """x, if it is an integer."""
    if is_rational(x):
        return x.numerator if x.denominator == 1 else None
    n = floor(x)
    return None if sign(subtract(x, n)) else n


def dot(xs: Sequence[Any], ys: Sequence[Any]) -> Number:
    if {*map(type, xs), *map(type, ys)} <= {int, Fraction}:  # the usual case, and several times as fast
        return surds.multiply(1, sum(map(operator.mul, xs, ys)))  # which keeps to the limit on size
    return total(map(multiply, xs, ys))
