"""Polynomials with rational coefficients, and the and/or formulas made of their signs."""

from __future__ import annotations

from collections.abc import Iterable
from fractions import Fraction
from math import lcm
from typing import NamedTuple

from workbench.kernel.numbers import MAX_BITS, Undecided

MAX_PRODUCTS = 250_000  # pairs of monomials in one multiplication; fewer at a high degree
MAX_DEGREE = 1_000
MAX_CONSTRAINTS = 100_000  # in one formula

Rational = int | Fraction
Monomial = tuple[int, ...]  # atoms, sorted, each repeated by its exponent


class Poly(dict[Monomial, Rational]):
    """The non-zero coefficients by monomial. Never changed once built."""

    _hash = 0

    def __hash__(self) -> int:  # type: ignore[override]
        self._hash = self._hash or hash(frozenset(self.items()))
        return self._hash

    def __add__(self, other: Poly) -> Poly:
        return total((self, other))

    def __sub__(self, other: Poly) -> Poly:
        return total((self, -other))

    def __neg__(self) -> Poly:
        return self.scaled(-1)

    def scaled(self, factor: Rational) -> Poly:
        factor = factor.numerator if factor.denominator == 1 else factor  # integers are much faster
        return Poly({m: c * factor for m, c in self.items()} if factor else {})

    def cleared(self) -> Poly:
        """A positive multiple with integer coefficients."""
        scale = lcm(*[c.denominator for c in self.values()])
        return Poly({m: c.numerator * (scale // c.denominator) for m, c in self.items()})

    def __mul__(self, other: Poly) -> Poly:
        if self == ONE or other == ONE:
            return other if self == ONE else self
        if (pairs := len(self) * len(other)) > 1000:
            check_product(pairs, self.degree + other.degree)
        if len(self) == 1 or len(other) == 1:  # then no two terms merge
            return Poly({tuple(sorted(m + n)): c * d for m, c in self.items() for n, d in other.items()})
        product: dict[Monomial, Rational] = {}
        for m, c in self.items():
            for n, d in other.items():
                key = tuple(sorted(m + n))
                product[key] = product.get(key, 0) + c * d
        return Poly({m: c for m, c in product.items() if c})

    def __pow__(self, n: int) -> Poly:
        bits = max((c.numerator.bit_length() + c.denominator.bit_length() - 2 for c in self.values()), default=0)
        if n * self.degree > MAX_DEGREE or n * bits > MAX_BITS:
            raise Undecided(f"a power of degree above {MAX_DEGREE}, or of more than {MAX_BITS} bits")
        result = ONE
        for bit in f"{n:b}":
            result = result * result * (self if bit == "1" else ONE)
        return result

    @property
    def degree(self) -> int:
        return max(map(len, self)) if self else 0

    @property
    def offset(self) -> Rational:
        return self.get((), 0)


def check_product(pairs: int, degree: int) -> None:
    if pairs * (1 + degree // 32) > MAX_PRODUCTS:
        raise Undecided("a polynomial that is too large to expand")


def constant(c: Rational) -> Poly:
    return Poly({(): c.numerator if c.denominator == 1 else c} if c else {})


def total(polys: Iterable[Poly]) -> Poly:
    result: dict[Monomial, Rational] = {}
    for poly in polys:
        for m, c in poly.items():
            result[m] = result.get(m, 0) + c
    return Poly({m: c for m, c in result.items() if c})


ONE = constant(1)


class Constraint(NamedTuple):
    """poly = 0, poly >= 0 or poly > 0."""

    poly: Poly
    relation: str


class Junction(NamedTuple):
    kind: str  # "and" or "or"
    parts: tuple[Formula, ...]
    size: int = 0


Formula = Constraint | Junction
ALWAYS, NEVER = Junction("and", ()), Junction("or", ())


def join(kind: str, formulas: Iterable[Formula]) -> Formula:
    """The conjunction or disjunction, flattened, without repeats or constants."""
    parts: dict[Formula, None] = {}
    for formula in formulas:
        if isinstance(formula, Junction) and formula.kind == kind:
            parts.update(dict.fromkeys(formula.parts))
        elif formula in (ALWAYS, NEVER):
            return formula
        else:
            parts[formula] = None
    size = sum(part.size if isinstance(part, Junction) else 1 for part in parts)
    if size > MAX_CONSTRAINTS:
        raise Undecided(f"a formula of more than {MAX_CONSTRAINTS} comparisons")
    return next(iter(parts)) if len(parts) == 1 else Junction(kind, tuple(parts), size)
