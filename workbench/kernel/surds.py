"""Exact arithmetic in the rationals, closed under square roots."""

from __future__ import annotations

from fractions import Fraction
from math import isqrt, log2
from typing import Any, NamedTuple

from workbench.kernel.intervals import Undecided

MAX_BITS = 1 << 18  # of a power or product
MAX_RADICALS = 6  # in one number; each multiplies the cost of a sign
MAX_ORDER = 2**64  # of a root that is tried as a chain of square roots


class Surd(NamedTuple):
    """a + b·sqrt(r), with r > 0 and every radical in a, b and r of lower `_rank` than sqrt(r).

    The form is not unique (sqrt(8) is not 2·sqrt(2)), so compare numbers with `sign`, never with `==`.
    """

    a: Exact
    b: Exact
    r: Exact


Exact = int | Fraction | Surd


def _radicands(x: Exact) -> set[Exact]:
    return {x.r}.union(*map(_radicands, x)) if isinstance(x, Surd) else set()


def _rank(r: Exact) -> tuple[Any, ...]:
    """A total order on radicands in which each comes after those inside it."""
    return (len(_radicands(r)), *map(_rank, r)) if isinstance(r, Surd) else (0, r)


def _split(x: Exact, y: Exact) -> tuple[Exact, Exact, Exact, Exact, Exact]:
    """a, b, c, d, r such that x = a + b·sqrt(r) and y = c + d·sqrt(r)."""
    if len(_radicands(x) | _radicands(y)) > MAX_RADICALS:
        raise Undecided(f"more than {MAX_RADICALS} square roots in one number")
    r = max((z.r for z in (x, y) if isinstance(z, Surd)), key=_rank)
    (a, b), (c, d) = ((z.a, z.b) if isinstance(z, Surd) and z.r == r else (z, 0) for z in (x, y))
    return a, b, c, d, r


def add(x: Exact, y: Exact) -> Exact:
    if not isinstance(x, Surd) and not isinstance(y, Surd):
        return x + y
    a, b, c, d, r = _split(x, y)
    return _surd(add(a, c), add(b, d), r)


def multiply(x: Exact, y: Exact) -> Exact:
    if not isinstance(x, Surd) and not isinstance(y, Surd):
        product = x * y
        if product.numerator.bit_length() + product.denominator.bit_length() > MAX_BITS:
            raise Undecided(f"a number of more than {MAX_BITS} bits")
        return product
    a, b, c, d, r = _split(x, y)
    return _surd(add(multiply(a, c), multiply(multiply(b, d), r)), add(multiply(a, d), multiply(b, c)), r)


def subtract(x: Exact, y: Exact) -> Exact:
    return add(x, multiply(-1, y))


def _surd(a: Exact, b: Exact, r: Exact) -> Exact:
    return a if b == 0 else Surd(a, b, r)


def _norm(x: Surd) -> Exact:
    return subtract(multiply(x.a, x.a), multiply(multiply(x.b, x.b), x.r))


def sign(x: Exact) -> int:
    if not isinstance(x, Surd):
        return (x > 0) - (x < 0)
    a, b = sign(x.a), sign(x.b)
    return a or b if a * b >= 0 else a * sign(_norm(x))


def inverse(x: Exact) -> Exact:
    """1/x, for x != 0."""
    if not isinstance(x, Surd):
        return 1 / Fraction(x)
    norm = _norm(x)
    if sign(norm) == 0:  # then b·sqrt(r) = a
        return inverse(multiply(2, x.a))
    return multiply(Surd(x.a, multiply(-1, x.b), x.r), inverse(norm))


def floor(x: Exact) -> int:
    if not isinstance(x, Surd):
        return x.numerator // x.denominator
    bits = 32
    while True:  # guess ever more closely, and let exact signs decide
        nearest = round(_approximate(x, bits))
        n = nearest - (sign(subtract(x, nearest)) < 0)
        if sign(subtract(x, n)) >= 0 > sign(subtract(x, n + 1)):
            return n
        bits *= 4


def _approximate(x: Exact, bits: int) -> Fraction:
    if not isinstance(x, Surd):
        return Fraction(x)
    a, b, r = (_approximate(part, bits) for part in x)
    return a + b * Fraction(isqrt(max(int(r * 4**bits), 0)), 2**bits)


def power(x: Exact, n: int) -> Exact:
    """x^n, for x != 0 or n >= 0."""
    base = x if n >= 0 else inverse(x)
    result: Exact = 1
    for bit in f"{abs(n):b}":
        result = multiply(multiply(result, result), base if bit == "1" else 1)
    return result


def root(x: Exact, n: int) -> Exact:
    """The n-th root of x >= 0."""
    if sign(x) == 0:
        return 0
    if not isinstance(x, Surd):
        guess = Fraction(_integer_root(x.numerator, n), _integer_root(x.denominator, n))
        if guess**n == x:
            return guess
    if n % 2 or n > MAX_ORDER:
        raise Undecided("an irrational root that a few square roots do not give")
    return Surd(0, 1, x) if n == 2 else root(root(x, n // 2), 2)


def _integer_root(m: int, n: int) -> int:
    """floor(m^(1/n)) for m >= 1, by Newton's method from above."""
    if n >= m.bit_length():
        return 1
    shift = max(m.bit_length() // n - 40, 0)
    x = (int(2 ** (log2(m) / n - shift) * (1 + 1e-9)) + 1) << shift  # only a start: the caller checks the result
    while (y := ((n - 1) * x + m // x ** (n - 1)) // n) < x:
        x = y
    return x
