"""Jensen's inequality for exp, log, 1/x and roots: each term lies on one side of a tangent."""

from collections.abc import Hashable, Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import islice
from math import prod
from typing import cast

from workbench.kernel.polynomials import ONE, Poly, total
from workbench.kernel.sums import Index
from workbench.kernel.terms import UNIT, ZERO, Term, number, substitute
from workbench.prover.division import atoms_of, coefficient, monomial
from workbench.prover.sums.lemmas import add, learn, sum_lemma
from workbench.prover.sums.pointwise import freed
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


def _function(term: Term) -> tuple[str, Term] | None:
    """Its name and its argument, if it is one of those that bend one way."""
    if term.op == "^":
        return ("sqrt", term.args[0]) if term.args[1] is number(Fraction(1, 2)) else None
    return (term.op, term.args[-1]) if term.op in ("exp", "log", "/") else None


def _gaps(deduction: IndexDeduction, inner: Term, outer: Term) -> Iterator[tuple[int, Poly, tuple[Term, ...]]]:
    """What is not negative, with the sign that the inner function has in it, and the instance of the law, if any."""
    (name, argument), (_, point) = (cast(tuple[str, Term], _function(x)) for x in (inner, outer))
    f_y, y, f_m, m = map(deduction.poly, (inner, argument, outer, point))
    if name == "exp":
        yield 1, f_y - f_m * (ONE + y - m), (inner, outer)
    elif name == "log":
        yield -1, f_m + y * reciprocal(deduction, m) - ONE - f_y, (inner, outer)
        yield 1, f_y + m * reciprocal(deduction, y) - ONE - f_m, (outer, inner)
    elif name == "/":
        yield 1, f_y - f_m.scaled(2) + y * f_m * f_m, ()
    else:
        yield -1, m + y - (f_m * f_y).scaled(2), ()


def _points(branch: IndexBranch, name: str) -> list[Term]:
    """The function where the claim has it outside any sum; exp and log also at the mirror images, and at 0 or 1."""
    deduction = branch.deduction
    ground = (deduction.atoms[x] for x in branch.relevant() if deduction.is_ground(monomial(x)))
    named = [term for term in ground if (function := _function(term)) and function[0] == name]
    if name not in ("exp", "log"):
        return [
            term for term in named if deduction.contractions.keys() & set(atoms_of(*map(deduction.poly, term.args)))
        ]
    arguments = [deduction.poly(term.args[0]) for term in named]
    mirrored = [Term(name, deduction.term(-x if name == "exp" else reciprocal(deduction, x))) for x in arguments]
    return [*named, *mirrored, Term(name, ZERO if name == "exp" else UNIT)]


def _at_the_mean(branch: IndexBranch, atom: int, weight: Poly, inner: Term) -> list[Term]:
    """Jensen's own point, if the weights add up to 1 and the claim speaks of that mean."""
    deduction, over = branch.deduction, branch.deduction.opened((atom,)).indices
    if inner.op not in ("exp", "log") or branch.reduced(deduction.poly(deduction.summed(over, weight))) != ONE:
        return []
    mean = deduction.poly(deduction.summed(over, weight * deduction.poly(inner.args[0])))
    return [Term(inner.op, deduction.term(mean))] if {*atoms_of(mean)} <= {*branch.relevant()} else []


def _partners(branch: IndexBranch, atom: int, factor: int) -> Iterator[Term]:
    """A point that moves with the index: log p(i), for p(i) log q(i) in an aim that also has p(i) log p(i)."""
    deduction = branch.deduction
    over, summand = deduction.opened((atom,))
    weight = coefficient(summand, factor, 1)
    for other in (x for x in branch.sums() if x != atom):
        for product in freed(deduction, (other,), over):
            for partner in atoms_of(product):
                is_alike = deduction.atoms[partner].op == deduction.atoms[factor].op in ("exp", "log")
                if is_alike and product == weight * monomial(partner):
                    yield deduction.atoms[partner]


def _hint(over: Sequence[Index], pair: tuple[Term, ...], branch: IndexBranch, witnesses: Sequence[Term]) -> None:
    at = dict(zip((index.variable for index in over), witnesses, strict=True))
    if pair:
        add(branch, "tangent", *(substitute(term, at) for term in pair))


def _tangents(branch: IndexBranch, atom: int, side: Poly) -> Iterator[tuple[Hashable, Poly, tuple[Term, ...]]]:
    """For each factor of the sum that is such a function. `side` multiplies the sum in an aim, or is 0 for either."""
    deduction = branch.deduction
    summand = deduction.opened((atom,)).product
    for factor in atoms_of(summand):
        weight, inner = coefficient(summand, factor, 1), deduction.atoms[factor]
        function = _function(inner)
        if not function or not weight:
            continue
        points = islice(_points(branch, function[0]), MAX_TANGENTS)
        for outer in (*_partners(branch, atom, factor), *points, *_at_the_mean(branch, atom, weight, inner)):
            for sign, gap, pair in _gaps(deduction, inner, outer):
                if side.degree or sign * side.offset <= 0:
                    yield ("tangent", atom, sign, outer), cancelled(deduction, weight * gap), pair


def add_up_tangents(branch: IndexBranch) -> bool:
    """One point of contact at a time, for each sum in an aim."""
    deduction = branch.deduction
    for aim in branch.aims():
        for atom in (atom for atom in atoms_of(aim.poly) if atom in deduction.contractions):
            over = deduction.opened((atom,)).indices
            side = Poly() if aim.relation == "!=" else coefficient(aim.poly, atom, 1)
            for key, summand, pair in _tangents(branch, atom, side):
                levels, hint = branch.levels[-1:] if pair else None, partial(_hint, over, pair)
                if branch.first_time(key) and learn(branch, sum_lemma(branch, over, summand, ">=", levels, hint)):
                    return True
    return False
