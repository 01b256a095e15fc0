"""A product is 0 only if a factor is. SymPy finds the factors."""

from fractions import Fraction
from functools import cache
from itertools import combinations
from math import gcd, lcm
from typing import Any

from workbench.kernel.polynomials import Poly, Rational
from workbench.prover.branch import Branch
from workbench.prover.division import atoms_of, monomial, multiplied, primitive
from workbench.prover.facts import Fact
from workbench.prover.products import close, columns

# SymPy cannot be interrupted, so it gets only what it factors in a moment.
MAX_TERMS, MAX_DEGREE, MAX_ATOMS, MAX_BITS = 60, 12, 10, 128


def factored(poly: Poly) -> tuple[Rational, list[tuple[Poly, int]]]:
    """A constant, and the factors with their exponents. A large polynomial is left whole."""
    atoms = atoms_of(poly)
    bits = max((c.numerator * c.denominator).bit_length() for c in poly.values())
    if not atoms:
        return poly.offset, []
    if not 1 < poly.degree <= MAX_DEGREE or len(poly) > MAX_TERMS or len(atoms) > MAX_ATOMS or bits > MAX_BITS:
        content = Fraction(gcd(*(c.numerator for c in poly.values())), lcm(*(c.denominator for c in poly.values())))
        content *= 1 if poly[min(poly, key=lambda m: (-len(m), m))] > 0 else -1
        return content, [(Poly({m: c // content for m, c in poly.items()}), 1)]
    content, factors = in_sympy(atoms, poly).factor_list()
    return _rational(content), [(from_sympy(atoms, factor), exponent) for factor, exponent in factors]


def in_sympy(atoms: list[int], poly: Poly) -> Any:
    """As an element of SymPy's ring over the atoms."""
    ring = _ring(len(atoms))
    return ring({tuple(map(m.count, atoms)): ring.domain(c.numerator, c.denominator) for m, c in poly.items()})


@cache
def _ring(size: int) -> Any:
    from sympy import QQ, grlex, ring

    return ring([f"x{i}" for i in range(size)], QQ, grlex)[0]


def from_sympy(atoms: list[int], element: Any) -> Poly:
    return Poly(
        {tuple(a for a, e in zip(atoms, es, strict=True) for _ in range(e)): _rational(c) for es, c in element.terms()}
    )


def _rational(c: Any) -> Rational:
    return int(c.numerator) if c.denominator == 1 else Fraction(int(c.numerator), int(c.denominator))


def split_factor(branch: Branch) -> Fact | None:
    deduction = branch.deduction
    for poly, equation in list(branch.equations.items()):
        deduction.budget.spend(2 * len(poly))
        factors = [factor for factor, _ in factored(poly)[1]]
        if factors[0].degree == poly.degree or any(map(branch.vanishing, factors)):
            continue
        signs = [branch.positive(factor) or branch.positive(-factor) for factor in factors]
        for factor, sign in zip(factors, signs, strict=True):
            if sign is None and branch.first_time(("sign", factor)):
                return deduction.split(factor, "=")
        close(deduction, columns([equation, *filter(None, signs)], poly.degree, deduction.budget) or [])
    return None


def split_sign(branch: Branch) -> Fact | None:
    """Products need signs: settle that of a factor of a constraint's terms, of an atom, or of two integers' gap."""
    deduction, facts = branch.deduction, branch.constraints
    forms = [primitive(fact.poly)[0] for fact in facts if fact.poly.degree > 1]
    deduction.budget.spend(2 * sum(map(len, forms)))
    factors = [factor for form in forms for factor, _ in factored(form)[1] if factor.degree < form.degree]
    integers = [monomial(atom) for atom in atoms_of(*forms) if atom in deduction.integers]
    gaps = (gap for x, y in combinations(integers, 2) for gap in (x - y, x + y))
    for poly in (*factors, *map(monomial, multiplied(*forms)), *gaps):
        if not any(branch.not_negative(p) for p in (poly, -poly)) and branch.first_time(("sign", poly)):
            return deduction.split(poly, "=")
    return None
