"""Taylor forms: polynomials with intervals for coefficients, in unknowns t that each lie in (0, 1].

A form encloses a function if, at each t, some choice of coefficients from the intervals gives the function's value.
Exponents may be negative or fractional, and a rational coefficient stays exact while it is short. So a zero or a pole
at t = 0 shows as a common power of t, which is positive and can be divided out.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from fractions import Fraction
from math import gcd, lcm
from operator import add, le, sub
from typing import NamedTuple

from workbench.kernel import numbers
from workbench.kernel.intervals import Interval, Undecided, exactly
from workbench.kernel.numbers import Number, Rational, is_rational

DEGREE = 60  # the exponent of t itself, so that the usual roots of t have whole exponents
BITS = 96  # that rounding leaves of a coefficient
LONG = 640  # bits: longer numbers are rounded, even exact ones

Exponents = tuple[int, ...]
Terms = dict[Exponents, tuple[int, int]]


class TaylorForm(NamedTuple):
    terms: Terms  # the ends of each coefficient, times `scale`
    scale: int
    origin: Number | None = None  # if given, no exponent is negative, and this is the constant coefficient at every t

    @property
    def common(self) -> Exponents:
        """The greatest power that divides every term."""
        return tuple(map(min, zip(*self.terms, strict=True)))

    @property
    def bounded(self) -> bool:
        return min(self.common, default=0) >= 0

    def __neg__(self) -> TaylorForm:
        origin = None if self.origin is None else numbers.multiply(-1, self.origin)
        return TaylorForm({m: (-high, -low) for m, (low, high) in self.terms.items()}, self.scale, origin)

    def over(self, power: Exponents) -> TaylorForm:
        if not any(power):
            return self
        return TaylorForm({tuple(map(sub, m, power)): ends for m, ends in self.terms.items()}, self.scale)

    def least(self) -> tuple[Fraction, bool]:
        """A lower bound of a bounded form, and whether the form stays above it.

        A power of t is at most any power that divides it. So a negative term is set off against such positive ones.
        """
        bound, credit = 0, dict[Exponents, int]()
        for m in sorted(self.terms, key=sum):
            low = self.terms[m][0]
            if low > 0 and any(m):
                credit[m] = low
                continue
            for divisor in [n for n in reversed(credit) if all(map(le, n, m))]:
                paid = min(credit[divisor], -low)
                credit[divisor] -= paid
                low += paid
            bound += low
        return Fraction(bound, self.scale), any(credit.values())

    def range(self) -> Interval:
        if not self.bounded:
            raise Undecided("a function that has no bound here")
        return Interval(self.least()[0], -(-self._replace(origin=None)).least()[0])

    def signs(self) -> set[int]:
        """Those that the function may have."""
        possible, unit = {-1, 0, 1}, self.over(self.common)._replace(origin=None)
        for sign, form in ((1, unit), (-1, -unit)):
            bound, above = form.least()
            if bound >= 0:
                possible -= {-sign, 0} if bound or above else {-sign}
        return possible


class Forms:
    """The arithmetic of forms in `size` unknowns. Terms more than `order` degrees above the lowest are not kept apart.

    Unless it is `exact`, it spends no time on origins.
    """

    def __init__(self, size: int, order: int, exact: bool, tick: Callable[[int], object]) -> None:
        self.order, self.exact, self.tick = order, exact, tick
        self.zeros: Exponents = (0,) * size

    def within(self, x: Interval, power: Exponents | None = None) -> TaylorForm:
        scale = lcm(x.low.denominator, x.high.denominator)
        low, high = (end.numerator * (scale // end.denominator) for end in x)
        return self._tidy({power or self.zeros: (low, high)}, scale, None)

    def constant(self, x: Number) -> TaylorForm:
        return self.within(numbers.enclosure(x, BITS))._replace(origin=x if self.exact else None)

    def power_of(self, unknown: int, exponent: int) -> Exponents:
        return (*self.zeros[:unknown], exponent, *self.zeros[unknown + 1 :])

    def parted(self, x: TaylorForm) -> tuple[Interval, TaylorForm]:
        """The constant coefficient, and the other terms."""
        low, high = x.terms.get(self.zeros, (0, 0))
        rest = {m: ends for m, ends in x.terms.items() if any(m)}
        return Interval(Fraction(low, x.scale), Fraction(high, x.scale)), self._tidy(rest, x.scale, None)

    def total(self, *xs: TaylorForm) -> TaylorForm:
        scale, terms = lcm(*(x.scale for x in xs)), Terms()
        for x in xs:
            factor = scale // x.scale
            for m, (low, high) in x.terms.items():
                below, above = terms.get(m, (0, 0))
                terms[m] = below + low * factor, above + high * factor
        return self._tidy(terms, scale, _origin(numbers.total, xs))

    def times(self, x: TaylorForm, y: TaylorForm) -> TaylorForm:
        self.tick(len(x.terms) * len(y.terms))
        terms = Terms()
        for m, (a, b) in x.terms.items():
            for n, (c, d) in y.terms.items():
                corners = a * c, a * d, b * c, b * d
                below, above = terms.get(power := tuple(map(add, m, n)), (0, 0))
                terms[power] = below + min(corners), above + max(corners)
        return self._tidy(terms, x.scale * y.scale, _origin(numbers.product, (x, y)))

    def raised(self, x: TaylorForm, n: int) -> TaylorForm:
        result = x if n else self.constant(1)
        for bit in f"{n:b}"[1:]:
            result = self.times(result, result)
            if bit == "1":
                result = self.times(result, x)
        return result

    def polynomial(self, x: TaylorForm, coefficients: Sequence[Rational], last: Interval) -> TaylorForm:
        """By Horner's rule. Taylor's theorem puts its remainder into the `last` coefficient."""
        result = self.within(last)
        for c in reversed(coefficients):
            result = self.times(result, x)
            result = self.total(result, self.within(exactly(c))) if c else result
        return result

    def _tidy(self, terms: Terms, scale: int, origin: Number | None) -> TaylorForm:
        self.tick(10 + len(terms))
        if is_rational(origin):  # which is better than any interval around it
            q = origin.denominator // gcd(origin.denominator, scale)
            terms, scale = {m: (low * q, high * q) for m, (low, high) in terms.items()}, scale * q
            terms[self.zeros] = (origin.numerator * (scale // origin.denominator),) * 2
        terms = self._truncated({m: ends for m, ends in terms.items() if ends != (0, 0)})
        x = TaylorForm(terms, scale, origin)
        if self.exact and origin is None and x.bounded:
            low, high = terms.get(self.zeros, (0, 0))
            x = x._replace(origin=Fraction(low, scale)) if low == high else x
        return _rounded(x) if scale.bit_length() > 3 * BITS else x

    def _truncated(self, terms: Terms) -> Terms:
        """A high power is a lower one that divides it, times something from 0 to 1."""
        common = TaylorForm(terms, 1).common
        limit = sum(common) + self.order * DEGREE
        for m in [m for m in terms if sum(m) > limit]:
            low, high = terms.pop(m)
            lowered = list(m)
            while excess := sum(lowered) - limit:
                room, i = max(zip(map(sub, lowered, common), range(len(m)), strict=True))
                lowered[i] -= min(room, excess)
            below, above = terms.get(tuple(lowered), (0, 0))
            terms[tuple(lowered)] = below + min(low, 0), above + max(high, 0)
        return terms


def _origin(combine: Callable[[Iterable[Number]], Number], xs: Sequence[TaylorForm]) -> Number | None:
    origins = [x.origin for x in xs if x.origin is not None]
    with suppress(Undecided):
        return combine(origins) if len(origins) == len(xs) else None
    return None


def _rounded(x: TaylorForm) -> TaylorForm:
    """Outwards, to a smaller scale: if it can be, one in which the exact coefficients stay exact."""
    lengths = [max(-low, high).bit_length() for low, high in x.terms.values()] or [0]
    spare = max(min(lengths) - BITS, max(lengths) - LONG)
    needed = x.scale // gcd(x.scale, *(low for low, high in x.terms.values() if low == high))
    if needed.bit_length() > LONG:
        needed = 1
    scale = needed << max(x.scale.bit_length() - spare - needed.bit_length(), 0)
    if max(scale.bit_length(), *lengths) > numbers.MAX_BITS // 16:
        raise Undecided("a Taylor coefficient that is too long")
    terms = {m: (low * scale // x.scale, -(-high * scale // x.scale)) for m, (low, high) in x.terms.items()}
    return TaylorForm(terms, scale, x.origin)
