"""Intervals with rational ends, and the elementary functions on them. Each result holds the true value.

`bits` is the working precision: ends are rounded outwards to about that many significant bits.
"""

from __future__ import annotations

from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from math import isqrt
from typing import NamedTuple

MAX_MAGNITUDE = 1 << 18  # bits before or after the point
GUARD = 32  # extra bits, to make up for what a series loses


class Undecided(ArithmeticError):
    """The value exists, perhaps, but it is beyond the limits of the arithmetic."""


class Interval(NamedTuple):
    low: Fraction
    high: Fraction


def exactly(x: int | Fraction) -> Interval:
    return Interval(Fraction(x), Fraction(x))


def _magnitude(x: Fraction) -> int:
    """log2 |x|, to within 1."""
    return x.numerator.bit_length() - x.denominator.bit_length()


def _down(x: Fraction, bits: int) -> Fraction:
    if abs(_magnitude(x)) > MAX_MAGNITUDE:
        raise Undecided(f"a number of more than {MAX_MAGNITUDE} bits")
    shift = bits - _magnitude(x)
    if shift >= 0:
        return Fraction((x.numerator << shift) // x.denominator, 1 << shift)
    return Fraction(x.numerator // (x.denominator << -shift) << -shift)


def _rounded(low: Fraction, high: Fraction, bits: int) -> Interval:
    return Interval(_down(low, bits), -_down(-high, bits))


def add(x: Interval, y: Interval, bits: int) -> Interval:
    return _rounded(x.low + y.low, x.high + y.high, bits)


def scaled(x: Interval, factor: int | Fraction) -> Interval:
    return Interval(*sorted((x.low * factor, x.high * factor)))


def multiply(x: Interval, y: Interval, bits: int) -> Interval:
    if x.low >= 0 and y.low >= 0:
        return _rounded(x.low * y.low, x.high * y.high, bits)
    corners = [a * b for a in x for b in y]
    return _rounded(min(corners), max(corners), bits)


def power(x: Interval, n: int, bits: int) -> Interval:
    if n < 0:
        if x.low <= 0 <= x.high:
            raise Undecided("a divisor that cannot be told from 0")
        x = Interval(1 / x.high, 1 / x.low)
    result = x if n else exactly(1)
    for bit in f"{abs(n):b}"[1:]:
        result = multiply(result, result, bits)
        if bit == "1":
            result = multiply(result, x, bits)
    return result


def sqrt(x: Interval, bits: int) -> Interval:
    """Of the part of x that is not negative."""
    unit = Fraction(2) ** (_magnitude(x.high) // 2 - bits)
    low, high = (isqrt(max(end // unit**2, 0)) for end in x)
    return Interval(low * unit, (high + 1) * unit)


def _series(x: Fraction, step: Callable[[int], tuple[int, int]], bits: int) -> Interval:
    """t_0 + t_1 + ..., where t_0 = 1 and t_(k+1) = t_k · x · p/q with (p, q) = step(k). Needs |x| <= 1/2 and p <= q.

    In units of the last place, each step halves a term's error and adds less than 4, so no term is off by 8.
    The terms at least halve, so all that follow the last add up to less than 32.
    """
    places = bits + GUARD
    factor, term, total, k = (x.numerator << places) // x.denominator, 1 << places, 0, 0
    while abs(term) > 2:
        total += term
        p, q = step(k)
        term = (term * factor >> places) * p // q
        k += 1
    error = 8 * k + 32
    return Interval(Fraction(total - error, 1 << places), Fraction(total + error, 1 << places))


def _increasing(function: Callable[[Fraction, int], Interval], x: Interval, bits: int) -> Interval:
    below = function(x.low, bits)
    return below if x.low == x.high else Interval(below.low, function(x.high, bits).high)


def _exp(x: Fraction, bits: int) -> Interval:
    if abs(x) > MAX_MAGNITUDE:
        raise Undecided(f"a number of more than {MAX_MAGNITUDE} bits")
    halvings = max(_magnitude(x) + 2, 0)
    small = _series(x / 2**halvings, lambda k: (1, k + 1), bits + halvings)
    return power(small, 2**halvings, bits + halvings)


def exp(x: Interval, bits: int) -> Interval:
    return _increasing(_exp, x, bits)


def _odd_series(x: Fraction, sign: int, bits: int) -> Interval:
    """x + sign·x^3/3 + x^5/5 + ...: atanh(x) or atan(x), for |x| <= 1/2."""
    return scaled(_series(sign * x * x, lambda k: (2 * k + 1, 2 * k + 3), bits), x)


@lru_cache(maxsize=32)
def _log_2(bits: int) -> Interval:
    return scaled(_odd_series(Fraction(1, 3), 1, bits), 2)


def _log(x: Fraction, bits: int) -> Interval:
    if x <= 0:
        raise Undecided("the logarithm of a number that cannot be told from 0")
    doublings = _magnitude(x)
    m = x / Fraction(2) ** doublings  # between 1/2 and 2
    return add(scaled(_odd_series((m - 1) / (m + 1), 1, bits), 2), scaled(_log_2(bits), doublings), bits)


def log(x: Interval, bits: int) -> Interval:
    return _increasing(_log, x, bits)


@lru_cache(maxsize=32)
def pi(bits: int) -> Interval:
    """By Machin's formula."""
    first, second = (_odd_series(Fraction(1, n), -1, bits) for n in (5, 239))
    return add(scaled(first, 16), scaled(second, -4), bits)


def _atan(x: Fraction, bits: int) -> Interval:
    if x < 0:
        return scaled(_atan(-x, bits), -1)
    if x <= Fraction(1, 2):
        return _odd_series(x, -1, bits)
    return add(scaled(pi(bits), Fraction(1, 4)), _atan((x - 1) / (x + 1), bits), bits)


def atan(x: Interval, bits: int) -> Interval:
    return _increasing(_atan, x, bits)


def sin(x: Interval, bits: int) -> Interval:
    if _magnitude(x.low) > bits:
        return Interval(Fraction(-1), Fraction(1))
    turn = scaled(pi(2 * bits + GUARD), 2)
    x = add(x, scaled(turn, -round(x.low / turn.low)), bits)
    ninth = x.low / 9  # of at most half a turn, so below 1/2
    sine = scaled(_series(-ninth * ninth, lambda k: (1, (2 * k + 2) * (2 * k + 3)), bits), ninth)
    for _ in range(2):  # sin(3t) = 3 sin(t) - 4 sin(t)^3
        sine = add(scaled(sine, 3), scaled(power(sine, 3, bits), -4), bits)
    width = x.high - x.low  # the slope is at most 1
    return Interval(sine.low - width, sine.high + width)


def cos(x: Interval, bits: int) -> Interval:
    return sin(add(x, scaled(pi(bits), Fraction(1, 2)), bits), bits)
