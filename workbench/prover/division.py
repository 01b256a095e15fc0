"""Taking polynomials apart."""

from collections.abc import Iterable, Mapping
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import chain
from math import gcd, prod
from typing import cast

from workbench.kernel.polynomials import Monomial, Poly, Rational, total
from workbench.prover.budget import Budget


def monomial(*atoms: int) -> Poly:
    return Poly({tuple(sorted(atoms)): 1})


def atoms_of(*polys: Poly) -> list[int]:
    return sorted({atom for poly in polys for m in poly for atom in m})


def mentions(poly: Poly, atom: int) -> bool:
    return atom in chain(*poly)


def degree_in(poly: Poly, atom: int) -> int:
    return max((m.count(atom) for m in poly), default=0)


def _lowered(m: Monomial, atom: int, times: int) -> Monomial:
    first = m.index(atom) if times else 0
    return m[:first] + m[first + times :]


def coefficient(poly: Poly, atom: int, power: int) -> Poly:
    """What multiplies atom^power."""
    return Poly({_lowered(m, atom, power): c for m, c in poly.items() if m.count(atom) == power})


def positive_part(poly: Poly) -> Poly:
    """The terms that are added. Those that are subtracted are the positive part of -poly."""
    return Poly({m: c for m, c in poly.items() if c > 0})


def leading(poly: Poly, atom: int) -> Poly:
    """The terms of highest degree in the atom, divided by the atom once."""
    power = degree_in(poly, atom)
    return Poly({_lowered(m, atom, 1): c for m, c in poly.items() if m.count(atom) == power})


def composed(poly: Poly, atom: int, value: Poly) -> Poly:
    """The polynomial with the value in the atom's place."""
    return total(coefficient(poly, atom, n) * value**n for n in range(degree_in(poly, atom) + 1))


def value_at(poly: Poly, values: Mapping[int, Rational]) -> Rational:
    """An atom without a value counts as 0."""
    return sum(c * prod(values.get(atom, 0) for atom in m) for m, c in poly.items())


def head(monomials: Iterable[Monomial]) -> Monomial:
    """The greatest, in the order of degree first."""
    return max(monomials, key=lambda m: (len(m), m[::-1]))


def divided(poly: Poly, divisor: Poly) -> tuple[Poly, Poly]:
    """Quotient and remainder."""
    lead, quotient = head(divisor), Poly()
    while multiples := [m for m in poly if all(m.count(atom) >= lead.count(atom) for atom in lead)]:
        top = head(multiples)
        step = Poly({reduce(lambda m, atom: _lowered(m, atom, 1), lead, top): Fraction(poly[top]) / divisor[lead]})
        quotient, poly = quotient + step, poly - step * divisor
    return quotient, poly


def derivative(poly: Poly, atom: int) -> Poly:
    return Poly({_lowered(m, atom, 1): c * m.count(atom) for m, c in poly.items() if atom in m})


def multiplied(*polys: Poly) -> list[int]:
    """The atoms that occur in a term that is not linear."""
    return sorted({atom for poly in polys for m in poly if len(m) > 1 for atom in m})


def isolated(poly: Poly) -> list[int]:
    """The atoms that occur in a linear term and nowhere else."""
    entangled = multiplied(poly)
    return [m[0] for m in poly if len(m) == 1 and m[0] not in entangled]


@lru_cache(maxsize=4096)
def primitive(poly: Poly) -> tuple[Poly, Rational]:
    """A positive multiple of a polynomial that is not constant: its coprime integer terms, and its constant."""
    row = cast("dict[Monomial, int]", poly.cleared())
    offset = row.pop((), 0)
    divisor = gcd(*row.values())
    # Sorted, or the cache would make the order of terms, and so certificates, depend on earlier claims.
    form = Poly({m: c // divisor for m, c in sorted(row.items())})
    return form, offset if divisor == 1 else Fraction(offset, divisor)


def remainder(poly: Poly, equation: Poly, atom: int, budget: Budget) -> tuple[Rational, Poly, Poly]:
    """w > 0, q and r = w·poly + q·equation without the atom, which must be isolated in the integer equation."""
    lead = int(equation[(atom,)])
    weight: Rational = 1
    cofactor = Poly()
    while mentions(poly, atom):
        budget.spend((len(poly) + len(cofactor)) // 200)  # a high power of the atom makes both grow for long
        top = leading(poly, atom).scaled(-1 if lead > 0 else 1)
        if abs(lead) != 1:
            weight, cofactor, poly = weight * abs(lead), cofactor.scaled(abs(lead)), poly.scaled(abs(lead))
        cofactor, poly = cofactor + top, total((poly, top * equation))
    return weight, cofactor, poly
