"""Jensen's argument: in a weighted sum of values of exp or log, all give way to the tangent at one of the points."""

from fractions import Fraction

from workbench.kernel.polynomials import ONE, Constraint
from workbench.kernel.terms import Term, compare
from workbench.prover.analysis.lemmas import conclusion, established, refuted
from workbench.prover.branch import Branch, Closed
from workbench.prover.division import atoms_of, coefficient, degree_in
from workbench.prover.facts import Fact, Product, scaled

MAX_POINTS = 6
SIGN_EFFORT = 150  # for the sign of one weight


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
    """The inequality, plus the multiples of the tangent's inequalities that cancel the other atoms."""
    deduction, summands = branch.deduction, [scaled(fact, 1)]
    for atom in (atom for atom in atoms if atom != centre):
        tangent = conclusion(branch, deduction.law("tangent", deduction.atoms[atom], deduction.atoms[centre]))
        if tangent is None or not isinstance(tangent.formula, Constraint):
            return None
        weight = Term("/", *(deduction.term(coefficient(poly, atom, 1)) for poly in (-fact.poly, tangent.poly)))
        positive = established(deduction, compare(weight, ">="), lambda denial: refuted(branch, [denial], SIGN_EFFORT))
        if positive is None or not (poly := deduction.poly(weight)):
            return None
        if isinstance(positive.formula, Constraint):  # which holds a multiple of the weight
            m = max(positive.poly)
            summands.append(Product(Fraction(poly[m]) / positive.poly[m], ONE, (positive, tangent)))
        else:
            summands.append(scaled(tangent, poly.offset))
    return deduction.add(summands)
