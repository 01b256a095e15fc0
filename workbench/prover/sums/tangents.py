"""Jensen's inequality for exp and log: each term lies on one side of the tangent at a point that the claim names."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice
from math import prod

from workbench.kernel.polynomials import ONE, Poly, total
from workbench.kernel.sums import Index
from workbench.kernel.terms import UNIT, ZERO, Term, substitute
from workbench.prover.division import atoms_of, coefficient, monomial
from workbench.prover.sums.lemmas import add, learn, sum_lemma
from workbench.prover.sums.state import IndexBranch, IndexDeduction

MAX_TANGENTS = 6


def reciprocal(deduction: IndexDeduction, poly: Poly) -> Poly:
    """1/poly, with a quotient turned over."""
    if len(poly) != 1:
        return deduction.poly(Term("/", UNIT, deduction.term(poly)))
    ((factors, c),) = poly.items()
    terms = (deduction.atoms[atom] for atom in factors)
    turned = (deduction.poly(x.args[1] if x.op == "/" else Term("/", UNIT, x)) for x in terms)
    return prod(turned, start=ONE).scaled(1 / Fraction(c))


def cancelled(deduction: IndexDeduction, poly: Poly) -> Poly:
    """Without x · 1/x. That is right where x is not 0, which the proof of the lemma has to show."""
    terms = []
    for factors, c in poly.items():
        left = list(factors)
        for atom in (atom for atom in factors if deduction.atoms[atom].op == "/"):
            below = deduction.poly(deduction.atoms[atom].args[1])
            if atom in left and (x := atoms_of(below)[0]) in left and below == monomial(x):
                left.remove(atom)
                left.remove(x)
        terms.append(Poly({tuple(left): c}))
    return total(terms)


def _gaps(deduction: IndexDeduction, inner: Term, outer: Term) -> Iterator[tuple[int, Poly, tuple[Term, Term]]]:
    """What is not negative, with the sign that the inner function has in it, and the instance of the law."""
    (f_y, y), (f_m, m) = ((deduction.poly(x), deduction.poly(x.args[0])) for x in (inner, outer))
    if inner.op == "exp":
        yield 1, f_y - f_m * (ONE + y - m), (inner, outer)
    else:
        yield -1, f_m + y * reciprocal(deduction, m) - ONE - f_y, (inner, outer)
        yield 1, f_y + m * reciprocal(deduction, y) - ONE - f_m, (outer, inner)


def _points(branch: IndexBranch, op: str) -> list[Term]:
    """The function where the claim has it outside any sum, at the mirror images of those points, and at 0 or 1."""
    deduction = branch.deduction
    ground = (deduction.atoms[x] for x in branch.relevant() if deduction.is_ground(monomial(x)))
    named = [term for term in ground if term.op == op]
    arguments = [deduction.poly(term.args[0]) for term in named]
    mirrored = [Term(op, deduction.term(-x if op == "exp" else reciprocal(deduction, x))) for x in arguments]
    return [*named, *mirrored, Term(op, ZERO if op == "exp" else UNIT)]


def _hint(over: Sequence[Index], pair: tuple[Term, Term], branch: IndexBranch, witnesses: Sequence[Term]) -> None:
    at = dict(zip((index.variable for index in over), witnesses, strict=True))
    add(branch, "tangent", *(substitute(term, at) for term in pair))


def add_up_tangents(branch: IndexBranch) -> bool:
    """One point of contact at a time, for each sum in an aim that has exp or log as a factor."""
    deduction = branch.deduction
    for aim in branch.aims():
        for atom in (atom for atom in atoms_of(aim.poly) if atom in deduction.contractions):
            over, summand = deduction.opened((atom,))
            side = coefficient(aim.poly, atom, 1)
            for factor in (x for x in atoms_of(summand) if deduction.atoms[x].op in ("exp", "log")):
                weight, inner = coefficient(summand, factor, 1), deduction.atoms[factor]
                for outer in islice(_points(branch, inner.op), MAX_TANGENTS) if weight else ():
                    for sign, gap, pair in _gaps(deduction, inner, outer):
                        helps = side.degree or aim.relation == "!=" or sign * side.offset < 0
                        if helps and branch.first_time(("tangent", atom, sign, outer)):
                            lemma, hint = cancelled(deduction, weight * gap), partial(_hint, over, pair)
                            if learn(branch, sum_lemma(branch, over, lemma, ">=", branch.levels[-1:], hint)):
                                return True
    return False
