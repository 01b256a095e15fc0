"""The elementary functions of a Taylor form. Each raises Undecided unless the form lies within its domain.

A form is its constant coefficient c and a rest d. An addition theorem takes c out, and leaves Maclaurin's series in d
with Lagrange's remainder. Where d is too large for that to help, the function's plain range stands in.
"""

from collections.abc import Callable, Hashable
from fractions import Fraction
from math import factorial, prod

from workbench.kernel import intervals, numbers
from workbench.kernel.intervals import Interval, Undecided, exactly, scaled
from workbench.kernel.numbers import Number
from workbench.kernel.operators import OPERATORS
from workbench.kernel.series import BITS, DEGREE, Exponents, Forms, TaylorForm
from workbench.kernel.theories.elementary import HALF, PI

SPARE = 3  # unknowns beyond those of the box
FAR = 300  # exp is not computed beyond this
GROWTH = 16  # the power of its argument that exp is known to outgrow
WITHIN_ONE = Interval(Fraction(-1), Fraction(1))


def _reach(x: Interval) -> Fraction:
    return max(-x.low, x.high)


def _with_zero(x: Interval) -> Interval:
    return Interval(min(x.low, Fraction(0)), max(x.high, Fraction(0)))


def _exp(x: Interval, bits: int) -> Interval:
    if x.high > 4 * FAR:
        raise Undecided("an exponential that is too large")
    low, high = intervals.exp(Interval(*(max(end, Fraction(-FAR)) for end in x)), bits)
    return Interval(low if x.low >= -FAR else Fraction(0), high)


def _power(x: Interval, exponent: Fraction) -> Interval:
    if exponent.denominator == 1:
        return intervals.power(x, exponent.numerator, BITS)
    root = intervals.sqrt(x, BITS) if exponent.denominator == 2 else None
    root = root or intervals.exp(scaled(intervals.log(x, BITS), Fraction(1, exponent.denominator)), BITS)
    return intervals.power(root, exponent.numerator, BITS)


class Expansions(Forms):
    """Near t = 0, exp and log are no powers of t. What is left over of each is a spare unknown in (0, 1].

    Of log(1/t) the form says either that it is `slow` beside a root of 1/t, or that it is one number throughout.
    """

    def __init__(self, size: int, order: int, exact: bool, slow: bool, tick: Callable[[int], object]) -> None:
        super().__init__(size + SPARE, order, exact, tick)
        self.slow, self.met_log_of_t = slow, False
        self._first_spare, self._spares = size, dict[Hashable, int]()
        self._exponentials: dict[Exponents, tuple[Fraction, TaylorForm]] = {}

    def _spare(self, key: Hashable, exponent: int) -> TaylorForm:
        if self._spares.setdefault(key, len(self._spares)) >= SPARE:
            raise Undecided("too many orders of growth")
        return self.within(exactly(1), self.power_of(self._first_spare + self._spares[key], exponent * DEGREE))

    def _at_constant(self, op: str, function: Callable[[Interval, int], Interval], x: TaylorForm) -> TaylorForm:
        """The function of the constant coefficient."""
        self.tick(150)
        centre = self.parted(x)[0]
        value = OPERATORS[op].value
        if value and x.origin is not None and _reach(centre) < FAR:
            return self.constant(value(x.origin))
        return self.within(function(centre, BITS))

    def exp(self, x: TaylorForm) -> TaylorForm:
        if not x.bounded:
            return self._exp_of_unbounded(x)
        rest = self.parted(x)[1]
        if _reach(between := _with_zero(rest.range())) > 1 + self.order // 3:
            return self.within(_exp(x.range(), BITS))
        coefficients = [Fraction(1, factorial(k)) for k in range(self.order)]
        last = scaled(_exp(between, 16), Fraction(1, factorial(self.order)))
        return self.times(self._at_constant("exp", _exp, x), self.polynomial(rest, coefficients, last))

    def _exp_of_unbounded(self, x: TaylorForm) -> TaylorForm:
        """An exact multiple of a power w of 1/t is a power of one exp(a w), so that exp(w) exp(-w) is known to be 1."""
        w = x.common
        low, high = x.terms.get(w, (0, 0))
        rest = TaylorForm({m: ends for m, ends in x.terms.items() if m != w}, x.scale)
        if low != high or not low or not rest.bounded:
            return self._growth(x)
        if w not in self._exponentials:
            self._exponentials[w] = Fraction(abs(low), x.scale), self._growth(TaylorForm({w: (abs(low),) * 2}, x.scale))
        a, exponential = self._exponentials[w]
        if DEGREE % (ratio := Fraction(low, x.scale) / a).denominator or abs(ratio) > GROWTH:
            return self._growth(x)
        return self.times(self.power(exponential, ratio), self.exp(self.total(rest)))

    def _growth(self, x: TaylorForm) -> TaylorForm:
        """|x| >= a w, where w >= 1 is a power of 1/t. And exp(a w) >= exp(a) w^n for n <= a, by comparing slopes."""
        common, (low, high) = x.common, x.over(x.common).range()
        if low <= 0 <= high:
            raise Undecided("an exponent that has no bound and no sign")
        sign, a = (1, low) if low > 0 else (-1, -high)
        a = min(a, Fraction(FAR))
        if max(common) > 0:
            a = Fraction(0)  # w may be small, so all that is known is exp(|x|) >= 1
        power = tuple(sign * min(a // 1, GROWTH) * k for k in common)
        return self.times(self.within(_exp(exactly(sign * a), BITS), power), self._spare(object(), -sign))

    def _relative(self, x: TaylorForm) -> tuple[TaylorForm, Interval] | None:
        """u with x = c (1 + u), and the range of 1 + u with 1 in it; if u is small. x is positive."""
        centre, rest = self.parted(x)
        if centre.low <= 0:
            return None
        u = self.times(rest, self.within(Interval(1 / centre.high, 1 / centre.low)))
        low, high = _with_zero(u.range())
        return (u, Interval(1 + low, 1 + high)) if low > -HALF and high < 1 else None

    def _positive_part(self, x: TaylorForm) -> tuple[Exponents, TaylorForm, Interval]:
        """A power of t, the form divided by it, and a positive range for that."""
        unit = x.over(x.common)
        unit = unit if unit is x else self.total(unit)  # which may find it an origin
        if (span := unit.range()).low <= 0:
            raise Undecided("a function that is not known to be positive")
        return x.common, unit, span

    def power(self, x: TaylorForm, exponent: Fraction) -> TaylorForm:
        if exponent.denominator == 1 and exponent >= 0:
            return self.raised(x, exponent.numerator)
        if exponent.denominator == 1 and (-x).signs() == {1}:
            return -self.power(-x, exponent) if exponent % 2 else self.power(-x, exponent)
        if exponent > 0 and x.bounded and -1 not in x.signs() and x.over(x.common).range().low <= 0:
            high = x.range().high  # a root of something that touches 0
            return self.within(Interval(Fraction(0), _power(exactly(high), exponent).high if high else high))
        common, unit, span = self._positive_part(x)
        if any((k * exponent).denominator > 1 for k in common):
            raise Undecided("a root of too high a degree")
        return self.total(self._power_of_unit(unit, span, exponent).over(tuple(int(-k * exponent) for k in common)))

    def _power_of_unit(self, x: TaylorForm, span: Interval, exponent: Fraction) -> TaylorForm:
        self.tick(100)
        if (relative := self._relative(x)) is None:
            return self.within(_power(span, exponent))
        u, between = relative
        *coefficients, next_one = (
            prod(((exponent - j) / (j + 1) for j in range(k)), start=Fraction(1)) for k in range(self.order + 1)
        )
        series = self.polynomial(u, coefficients, scaled(_power(between, exponent - self.order), next_one))
        if x.origin is None:
            return self.times(self.within(_power(self.parted(x)[0], exponent)), series)
        exact: Number = (
            numbers.real_power(x.origin, exponent) if exponent % 1 else numbers.power(x.origin, int(exponent))
        )
        return self.times(self.constant(exact), series)

    def log(self, x: TaylorForm) -> TaylorForm:
        common, unit, span = self._positive_part(x)
        of_powers = [
            self.times(self.constant(Fraction(-k, DEGREE)), self._log_of_inverse(i)) for i, k in enumerate(common) if k
        ]
        if (relative := self._relative(unit)) is None:
            return self.total(self.within(intervals.log(span, BITS)), *of_powers)
        u, between = relative
        *coefficients, next_one = (Fraction((-1) ** (k + 1), k) if k else Fraction(0) for k in range(self.order + 1))
        series = self.polynomial(u, coefficients, scaled(intervals.power(between, -self.order, BITS), next_one))
        return self.total(self._at_constant("log", intervals.log, unit), series, *of_powers)

    def _log_of_inverse(self, unknown: int) -> TaylorForm:
        """log(1/t) is not negative. It is 12 log(w) for w = t^(-1/12), and log(w) <= w/e."""
        self.met_log_of_t = True
        if self.slow or unknown >= self._first_spare:  # the latter as in log(log(x))
            return self.within(Interval(Fraction(0), Fraction(9, 2)), self.power_of(unknown, -DEGREE // 12))
        return self.total(self._spare(unknown, -1), self.constant(-1))

    def sin(self, x: TaylorForm) -> TaylorForm:
        return self._wave(x, 0)

    def cos(self, x: TaylorForm) -> TaylorForm:
        return self._wave(x, 1)

    def _wave(self, x: TaylorForm, quarter_turns: int) -> TaylorForm:
        rest = self.parted(x)[1]
        if not x.bounded or _reach(rest.range()) > 1 + self.order // 4:
            return self.within(WITHIN_ONE)
        sine, cosine = self._at_constant("sin", intervals.sin, x), self._at_constant("cos", intervals.cos, x)
        derivatives = sine, cosine, -sine, -cosine
        result = self.within(WITHIN_ONE)
        for k in range(self.order, 0, -1):
            step = self.times(result, self.times(rest, self.constant(Fraction(1, k))))
            result = self.total(derivatives[(k - 1 + quarter_turns) % 4], step)
        return result

    def atan(self, x: TaylorForm) -> TaylorForm:
        if not x.bounded:
            return self._atan_of_unbounded(x)
        centre, rest = self.parted(x)
        span = x.range()
        if 2 * _reach(rest.range()) > max(Fraction(1), span.low, -span.high):
            return self.within(intervals.atan(span, BITS))
        # atan(x) - atan(c) = atan(d/(1 + c x)) if 1 + c x > 0. The kth derivative of atan is at most (k - 1)! in size.
        below = self.total(self.constant(1), self.times(self.within(centre), x))
        if below.signs() != {1}:
            return self.within(intervals.atan(span, BITS))
        turn = self.times(rest, self.power(below, Fraction(-1)))
        coefficients = [Fraction(2 - k % 4, k) if k % 2 else 0 for k in range(self.order)]
        series = self.polynomial(turn, coefficients, scaled(WITHIN_ONE, Fraction(1, self.order)))
        return self.total(self._at_constant("atan", intervals.atan, x), series)

    def _atan_of_unbounded(self, x: TaylorForm) -> TaylorForm:
        signs = x.signs()
        low, high = x.over(x.common).range()
        if max(x.common) <= 0 and not low <= 0 <= high:
            quarter_turn = self.constant(numbers.multiply(HALF * min(signs), PI))
            return self.total(quarter_turn, -self.atan(self.power(x, Fraction(-1))))
        limit = intervals.pi(BITS).high / 2
        return self.within(Interval(limit * min(*signs, 0), limit * max(*signs, 0)))
