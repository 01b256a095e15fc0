"""Polynomials in atoms, some of which are inverses, as rational functions."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from math import lcm, prod
from typing import Any

from workbench.kernel.polynomials import Poly, Rational, total
from workbench.prover.division import atoms_of, coefficient, degree_in, head, monomial
from workbench.prover.factors import factored
from workbench.prover.facts import Deduction

MAX_TRIAL_DIVISOR = 1_000


def inverses_in(deduction: Deduction, poly: Poly) -> list[int]:
    """Those in the polynomial and in its denominators, the outermost first."""
    own = [atom for atom in atoms_of(poly) if deduction.atoms[atom].op == "/"]
    inner = (inverses_in(deduction, deduction.poly(deduction.atoms[u].args[1])) for u in own)
    return sorted(set(own).union(*inner), reverse=True)


def fraction(deduction: Deduction, poly: Poly) -> tuple[Poly, Counter[Poly]]:
    """A numerator without inverses, and what the polynomial was multiplied by: denominators, with their exponents."""
    denominators = Counter[Poly]()
    while inverses := [atom for atom in atoms_of(poly) if deduction.atoms[atom].op == "/"]:
        u = inverses[-1]  # the outermost
        d, n = deduction.poly(deduction.atoms[u].args[1]), degree_in(poly, u)
        poly = total(deduction.times(coefficient(poly, u, k), d ** (n - k)) for k in range(n + 1))
        denominators[d] += n
    return poly, denominators


def irreducibles(deduction: Deduction, poly: Poly) -> tuple[Rational, dict[Poly, int]]:
    """A rational function as a constant times powers of polynomials without inverses. It must not be 0 below."""
    top, denominators = fraction(deduction, poly)
    if not top:
        return 0, {}
    common = reduce(Counter.__and__, map(Counter, top))
    rest = Poly({tuple((Counter(m) - common).elements()): c for m, c in top.items()})
    deduction.budget.spend(len(rest))
    content, factors = factored(rest)
    powers = Counter({monomial(atom): n for atom, n in common.items()} | dict(factors))
    for d, n in denominators.items():
        below, factors_below = irreducibles(deduction, d)
        content /= Fraction(below or 1) ** n
        powers.subtract({factor: n * k for factor, k in factors_below.items()})
    return content, {factor: n for factor, n in powers.items() if n}


def size_of(deduction: Deduction, poly: Poly) -> Fraction:
    """A rational function's leading coefficient, which does not depend on how it is written."""
    top, denominators = fraction(deduction, poly)
    lead = top[head(top)] if top else 0
    return Fraction(lead) / prod((size_of(deduction, d) or 1) ** n for d, n in denominators.items())


def prime_powers(x: Rational) -> Counter[int]:
    """Of a positive number. A large factor may be left whole."""
    powers = Counter[int]()
    for n, sign in ((x.numerator, 1), (x.denominator, -1)):
        for p in range(2, min(n, MAX_TRIAL_DIVISOR)):
            while n % p == 0:
                n //= p
                powers[p] += sign
        if n > 1:
            powers[n] += sign
    return powers


def dependences(vectors: Sequence[Mapping[Any, Rational]]) -> Iterator[dict[int, int]]:
    """For each vector that is a combination of earlier ones: whole weights, by position, under which they cancel."""
    basis: list[tuple[Hashable, Counter[Hashable], Counter[int]]] = []
    for i, vector in enumerate(vectors):
        rest, weights = Counter(vector), Counter({i: 1})
        for pivot, row, origin in basis:
            if ratio := Fraction(rest[pivot]) / row[pivot]:
                rest.subtract({key: ratio * c for key, c in row.items()})
                weights.subtract({j: ratio * c for j, c in origin.items()})
        if pivots := [key for key, c in rest.items() if c]:
            basis.append((pivots[0], rest, weights))
        else:
            scale = lcm(*(c.denominator for c in weights.values()))
            yield {j: int(c * scale) for j, c in weights.items() if c}
