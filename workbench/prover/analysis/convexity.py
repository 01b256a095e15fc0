"""Jensen's argument: in a weighted sum of values of exp or log, all give way to the tangent at one of the points."""

from collections import defaultdict
from collections.abc import Iterable
from fractions import Fraction
from functools import partial

from workbench.kernel.polynomials import ONE, Constraint, Monomial, Poly, constant
from workbench.kernel.terms import UNIT, Term, compare, minus
from workbench.kernel.theories.elementary import logarithm_of
from workbench.prover.analysis.lemmas import ALGEBRAIC, by_cases, conclusion, established, linear_clash, parts, refuted
from workbench.prover.branch import Branch, Closed
from workbench.prover.division import atoms_of, coefficient, degree_in, monomial
from workbench.prover.elimination import eliminate
from workbench.prover.facts import Deduction, Fact, Multiple, Product, scaled
from workbench.prover.functions import is_exponential

MAX_POINTS = 6
SIGN_EFFORT = 400  # for the sign of one weight


def close_by_convexity(branch: Branch) -> None:
    """With two points, `compare_exponentials` will do."""
    deduction = branch.deduction
    for fact in [fact for fact in branch.inequalities if fact.urgent]:
        for op in ("exp", "log"):
            atoms = [atom for atom in atoms_of(fact.poly) if deduction.atoms[atom].op == op]
            if 2 < len(atoms) <= MAX_POINTS and branch.first_time(("convexity", fact.poly, op)):
                for centre in atoms if all(degree_in(fact.poly, atom) == 1 for atom in atoms) else ():
                    if (weaker := _on_the_tangent(branch, fact, atoms, centre)) and (end := refuted(branch, [weaker])):
                        raise Closed(end)


def _on_the_tangent(branch: Branch, fact: Fact, atoms: list[int], centre: int) -> Fact | None:
    """Each value against the tangent at the centre, or else the centre against the tangent at each value."""
    deduction, middle = branch.deduction, branch.deduction.atoms[centre]
    for order in (1, -1) if middle.op == "log" else (1,):
        laws = {x: deduction.law("tangent", *(deduction.atoms[x], middle)[::order]) for x in atoms if x != centre}
        tangents = ((conclusion(branch, law), coefficient(fact.poly, x, 1), (x,)) for x, law in laws.items())
        if weaker := _cancelled(branch, fact, tangents):
            return weaker
    return None


def _cancelled(branch: Branch, fact: Fact, tangents: Iterable[tuple[Fact | None, Poly, Monomial]]) -> Fact | None:
    """The inequality, plus multiples of the tangents'. Each comes with a weight to cancel, and the term that has it."""
    deduction, summands = branch.deduction, [scaled(fact, 1)]
    for tangent, unwanted, m in tangents:
        if tangent is None or not isinstance(tangent.formula, Constraint):
            return None
        own = coefficient(tangent.poly, m[0], 1) if _is_function(deduction, m) else constant(tangent.poly.get(m, 0))
        weight = Term("/", deduction.term(-unwanted), deduction.term(own))
        positive = established(deduction, compare(weight, ">="), lambda denial: refuted(branch, [denial], SIGN_EFFORT))
        if positive is None or not (poly := deduction.poly(weight)):
            return None
        if isinstance(positive.formula, Constraint):  # which holds a multiple of the weight
            top = max(positive.poly)
            summands.append(Product(Fraction(poly[top]) / positive.poly[top], ONE, (positive, tangent)))
        else:
            summands.append(scaled(tangent, poly.offset))
    return deduction.add(summands)


def close_by_means(branch: Branch) -> Fact | None:
    """A weighted geometric mean is at most the arithmetic one, as in Young's inequality.

    Each term is exp of its logarithm, and so above the tangent at the term that stands on the other side.
    """
    deduction = branch.deduction
    for fact in [fact for fact in branch.inequalities if fact.urgent]:
        points = _points(deduction, fact.poly)
        if not 2 < len(points) <= MAX_POINTS:
            continue
        terms = (deduction.atoms[atom] for m in points for atom in m)
        for base in (branch.reduced(deduction.poly(x.args[0])) for x in terms if is_exponential(x)):
            may_vanish = base.degree and branch.not_negative(base) and not branch.positive(base)
            if may_vanish and branch.first_time(("sign", base)):
                return deduction.split(base, "=")  # 0 has no logarithm
        if branch.first_time(("means", fact.poly)):
            rest = branch.copy()
            rest.forget(fact)
            for centre in (m for m, weight in points.items() if min(weight.values()) > 0):
                tangents = ((_above(rest, m, centre), points[m], m) for m in points if m != centre)
                weaker = _cancelled(rest, fact, tangents)
                if weaker and (end := refuted(rest, [weaker], tactics=(eliminate, *ALGEBRAIC))):
                    raise Closed(end)
    return None


def _points(deduction: Deduction, poly: Poly) -> dict[Monomial, Poly]:
    """The products of powers and their bases, each with its weight: a polynomial in what the exponents are made of."""
    terms = {atom: deduction.atoms[atom] for atom in atoms_of(poly)}
    in_exponents = {x for term in terms.values() if is_exponential(term) for x in term.args[1].free if x.op == "real"}
    weighing = {atom for atom, term in terms.items() if term.op in ("real", "/") and term.free <= in_exponents}
    points = defaultdict[Monomial, Poly](Poly)
    for m, c in poly.items() if weighing else ():
        points[tuple(a for a in m if a not in weighing)] += Poly({tuple(a for a in m if a in weighing): c})
    return points


def _is_function(deduction: Deduction, m: Monomial) -> bool:
    return [deduction.atoms[atom].op for atom in m] in (["exp"], ["log"])


def _above(branch: Branch, point: Monomial, centre: Monomial) -> Fact | None:
    deduction = branch.deduction
    x, y = (Term("*", UNIT, *(deduction.atoms[atom] for atom in m)) for m in (point, centre))
    slope = minus(logarithm_of(x)[0], logarithm_of(y)[0])
    above, law = compare(x, ">=", Term("*", y, Term("+", UNIT, slope))), deduction.law("logarithms", x, y)

    def refute(denial: Fact, case: Fact) -> Fact | None:
        """Where the point is the centre, the tangent touches: its slope is 0, and so is any multiple of that."""
        equations = (part for part in parts(case) if isinstance(part.formula, Constraint) and part.relation == "=")
        zeros = (deduction.add([Multiple(monomial(*centre), equation)]) for equation in equations)
        return linear_clash(deduction, [denial, *parts(case), *zeros]) or refuted(branch, [case])

    return established(deduction, above, lambda denial: by_cases(law, partial(refute, denial)))
