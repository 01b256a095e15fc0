"""The kernel's polynomials and formulas as terms that a person would write."""

from itertools import groupby
from math import lcm

from workbench.kernel.algebra import Algebra
from workbench.kernel.polynomials import Constraint, Formula, Poly, Rational
from workbench.kernel.terms import Term, number
from workbench.prover.division import positive_part


def sum_of(terms: list[Term]) -> Term:
    return terms[0] if len(terms) == 1 else Term("+", *terms) if terms else number(0)


def product_of(weight: Rational, factors: list[Term]) -> Term:
    """Equal neighbours are written as a power."""
    runs = [(factor, len(list(run))) for factor, run in groupby(factors)]
    parts = [factor if n == 1 else Term("^", factor, number(n)) for factor, n in runs]
    if abs(weight.numerator) != 1 or not parts:
        parts.insert(0, number(abs(weight.numerator)))
    term = parts[0] if len(parts) == 1 else Term("*", *parts)
    term = term if weight.denominator == 1 else Term("/", term, number(weight.denominator))
    return term if weight >= 0 else Term("neg", term)


def written(algebra: Algebra, poly: Poly) -> Term:
    """Highest degree first, and a positive term before the negative ones."""
    order = sorted(poly, key=lambda m: (-len(m), poly[m] < 0, m))
    return sum_of([product_of(poly[m], [_atom(algebra, atom) for atom in m]) for m in order])


def _atom(algebra: Algebra, atom: int) -> Term:
    term = algebra.atoms[atom]
    if term.op == "/":
        return Term("/", term.args[0], written(algebra, algebra.poly(term.args[1])))
    if term.op == "floor":
        inside = algebra.poly(term.args[0])
        d = lcm(*(c.denominator for c in inside.values()))
        top = written(algebra, inside.scaled(d))
        return Term("floor", top if d == 1 else Term("/", top, number(d)))
    if term.op == "^" and term.args[1].op == "num":
        radicand, order = written(algebra, algebra.poly(term.args[0])), term.args[1].value.denominator
        return Term("sqrt", radicand) if order == 2 else Term("^", radicand, product_of(term.args[1].value, []))
    return term


def written_formula(algebra: Algebra, formula: Formula) -> Term:
    """A constraint has its positive terms on one side and its negative terms on the other."""
    if not isinstance(formula, Constraint):
        return Term(formula.kind, *(written_formula(algebra, part) for part in formula.parts))
    left = positive_part(formula.poly)
    sides = written(algebra, left), written(algebra, left - formula.poly)
    return Term(formula.relation, *sides) if left.degree else Term(formula.relation.replace(">", "<"), *sides[::-1])
