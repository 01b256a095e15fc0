"""Divisibility that follows from the branch's equations: p = d·q, for a polynomial q in integers."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction
from math import lcm, prod
from typing import NamedTuple

from workbench.kernel.polynomials import ONE, Monomial, Poly
from workbench.kernel.terms import Term
from workbench.prover.analysis.lemmas import refuted, vanishes
from workbench.prover.analysis.rational import fraction
from workbench.prover.branch import Branch
from workbench.prover.division import atoms_of, head, monomial
from workbench.prover.facts import Deduction, Fact
from workbench.prover.products import close_by_products
from workbench.prover.quotients import clear_denominator

MAX_MULTIPLES = 150  # of the divisor and the equations
_CLEARING = clear_denominator, close_by_products


class _Row(NamedTuple):
    """value = d·quotient, modulo the equations."""

    value: Poly
    quotient: Poly

    def less(self, other: "_Row", times: Fraction | int) -> "_Row":
        return _Row(self.value - other.value.scaled(times), self.quotient - other.quotient.scaled(times))


def _cofactors(p: Poly, generators: list[Poly]) -> Iterator[tuple[Poly, Poly]]:
    """Monomials and generators whose product shares a term with p, or with another such, and is of no higher degree."""
    terms, seen = list(p), set[tuple[Monomial, Poly]]()
    for m in terms:
        for generator in generators:
            for part in (Counter(t) for t in generator if Counter(t) <= Counter(m)):
                cofactor = tuple(sorted((Counter(m) - part).elements()))
                if len(cofactor) + generator.degree <= p.degree and (cofactor, generator) not in seen:
                    if len(seen) == MAX_MULTIPLES:
                        return
                    seen.add((cofactor, generator))
                    yield monomial(*cofactor), generator
                    terms += [t for t in monomial(*cofactor) * generator if t not in terms]


class _Lattice:
    """Whole multiples of some polynomials, plus any multiples of others, both in echelon form."""

    def __init__(self, deduction: Deduction, zeros: list[Poly]) -> None:
        self.deduction, self.zeros, self.rows = deduction, dict[Monomial, Poly](), dict[Monomial, _Row]()
        for zero in zeros:
            if rest := self.reduced(zero):
                self.zeros[head(rest)] = rest

    def reduced(self, poly: Poly) -> Poly:
        for top, zero in self.zeros.items():
            if top in poly:
                self.deduction.budget.spend(len(poly) / 30)
                poly = poly - zero.scaled(Fraction(poly[top]) / zero[top])
        return poly

    def add(self, row: _Row) -> None:
        """By Euclid's algorithm on the leading coefficients."""
        while row.value and (top := head(row.value)) in self.rows:
            self.deduction.budget.spend(len(row.value) / 15)
            row = row.less(self.rows[top], row.value[top] // self.rows[top].value[top])
            if top in row.value:
                row, self.rows[top] = self.rows[top], row
        if row.value:
            self.rows[head(row.value)] = row

    def quotient(self, poly: Poly) -> Poly | None:
        rest = _Row(self.reduced(poly), Poly())
        while rest.value:
            top = head(rest.value)
            if top not in self.rows or rest.value[top] % self.rows[top].value[top]:
                return None
            rest = rest.less(self.rows[top], rest.value[top] // self.rows[top].value[top])
        return -rest.quotient


def _quotient(branch: Branch, p: Poly, d: Poly) -> Poly | None:
    deduction = branch.deduction
    products = list(_cofactors(p, [d, *filter(deduction.integral, branch.equations)]))
    deduction.budget.spend(len(products) / 2)
    lattice = _Lattice(deduction, [m * equation for m, equation in products if equation is not d])
    for m in (m for m, generator in products if generator is d):
        lattice.add(_Row(lattice.reduced(m * d), m))
    return lattice.quotient(p)


def _fraction(branch: Branch, floor: Term) -> tuple[Poly, Poly]:
    """The numerator and the denominator under a floor, in the atoms that are left."""
    top, denominators = fraction(branch.deduction, branch.deduction.poly(floor.args[0]))
    p, d = branch.reduced(top), branch.reduced(prod((x**n for x, n in denominators.items()), start=ONE))
    scale = lcm(*(c.denominator for c in (*p.values(), *d.values())))
    return p.scaled(scale), d.scaled(scale)


def _dividends(branch: Branch, p: Poly, d: Poly, floor: Poly) -> Iterator[Poly]:
    """p; and p - r, where the goal says that the remainder is r, so that its denial is ±(p - d·floor - r) >= 1."""
    yield p
    for poly in (fact.poly + ONE for fact in branch.inequalities if fact.urgent and len(floor) == 1):
        for rest in (poly + d * floor, d * floor - poly):
            if set(atoms_of(rest)).isdisjoint(atoms_of(floor)) and branch.deduction.integral(rest):
                yield rest


def divide_exactly(branch: Branch) -> Fact | None:
    """Where p = d·q, the floor of p/d is q."""
    deduction = branch.deduction
    floors = [term for term in map(deduction.atoms.__getitem__, branch.atoms) if term.op == "floor"]
    for floor in floors if branch.equations and not branch.linear else ():
        (p, d), value = _fraction(branch, floor), branch.reduced(deduction.poly(floor))
        rest = p - d * value
        if not (d and rest.degree and deduction.integral(p) and deduction.integral(d)) or branch.vanishing(rest):
            continue
        for dividend in (x for x in _dividends(branch, p, d, value) if branch.first_time(("exact", x, d))):
            if (q := _quotient(branch, dividend, d)) is not None and q != value:
                equal = vanishes(deduction, value - q, lambda case: refuted(branch, [case], tactics=_CLEARING))
                return equal or deduction.split(value - q, "=")
    return None
