"""A goal without its roots, denominators or logarithms, which is about sums alone. It is proved first."""

from collections import Counter
from collections.abc import Sequence

from workbench.kernel.polynomials import ONE, Poly, constant, total
from workbench.kernel.terms import Term, compare, conjuncts, minus
from workbench.prover.division import atoms_of, coefficient, degree_in, monomial, positive_part
from workbench.prover.sums.lemmas import add, learn, prove
from workbench.prover.sums.numbers import close_by_numbers
from workbench.prover.sums.pointwise import find_signs
from workbench.prover.sums.signs import close_by_signs
from workbench.prover.sums.state import IndexBranch, IndexDeduction

_RELATIONS = ("=", "<", "<=", ">", ">=")


def prove_restated(branch: IndexBranch, goal: Term) -> None:
    deduction = branch.deduction
    if goal.op not in _RELATIONS:
        return
    products = _exponentiated(deduction, goal)
    if lemma := products or (goal.op != "=" and _squared(deduction, goal)) or _cleared(deduction, goal):
        is_proved = learn(branch, prove(branch, lemma, branch.levels, deduction.budget.effort / 3))
        if is_proved and products:
            add(branch, "logarithms", *products.args)


def square_hypotheses(branch: IndexBranch, hypotheses: Sequence[Term]) -> None:
    """What is assumed of norms is needed of their squares, which are sums."""
    for hypothesis in conjuncts(*hypotheses):
        if hypothesis.op in _RELATIONS and (lemma := _squared(branch.deduction, hypothesis)):
            learn(branch, prove(branch, lemma, [(find_signs, close_by_numbers), (close_by_signs,)], 500))


def _is_of_a_sum(deduction: IndexDeduction, atom: int, op: str) -> bool:
    return deduction.atoms[atom].op == op and not deduction.parts[atom].isdisjoint(deduction.contractions)


def _cleared(deduction: IndexDeduction, goal: Term) -> Term | None:
    """Times its one denominator that is a sum, which is likely to be positive."""
    gap = deduction.poly(minus(*goal.args))
    match [atom for atom in atoms_of(gap) if _is_of_a_sum(deduction, atom, "/")]:
        case [inverse] if degree_in(gap, inverse) == 1 and goal.op != "=":
            below = deduction.poly(deduction.atoms[inverse].args[1])
            return compare(deduction.term(coefficient(gap, inverse, 1) + below * coefficient(gap, inverse, 0)), goal.op)
    return None


def _exponentiated(deduction: IndexDeduction, goal: Term) -> Term | None:
    """Where the logarithm of a sum stands by itself, and so do all the others."""
    gap = deduction.poly(minus(*goal.args))
    logarithms = {atom: gap.get((atom,)) for atom in atoms_of(gap) if deduction.atoms[atom].op == "log"}
    rest = Poly({factors: c for factors, c in gap.items() if logarithms.keys().isdisjoint(factors)})
    is_simple = {*logarithms.values()} <= {1, -1} and len(rest) + len(logarithms) == len(gap)
    if not is_simple or not any(_is_of_a_sum(deduction, atom, "log") for atom in logarithms):
        return None
    if any(atom in deduction.contractions for atom in atoms_of(rest)):  # that is a matter for Jensen's inequality
        return None
    sides = []
    for sign in (1, -1):
        own = positive_part(rest.scaled(sign))
        factors = [deduction.atoms[atom].args[0] for atom, c in logarithms.items() if c == sign]
        sides.append(Term("*", deduction.term(ONE), *factors, *[Term("exp", deduction.term(own))] * bool(own)))
    return Term(goal.op, *sides)


def _squared(deduction: IndexDeduction, goal: Term) -> Term | None:
    """A comparison of norms is one of sums once both sides are squared."""
    sides = [deduction.poly(side) for side in goal.args]
    if not any(deduction.is_a_root(atom) for atom in atoms_of(*sides)):
        return None
    left, right = (_without_roots(deduction, deduction.times(side, side)) for side in sides)
    return None if left is None or right is None else Term(goal.op, deduction.term(left), deduction.term(right))


def _without_roots(deduction: IndexDeduction, poly: Poly) -> Poly | None:
    """If each root stands under an even power."""
    terms = []
    for factors, c in poly.items():
        term = constant(c)
        for atom, times in Counter(factors).items():
            if not deduction.is_a_root(atom):
                term *= monomial(atom) ** times
            elif times % 2:
                return None
            else:
                term *= deduction.poly(deduction.atoms[atom].args[0]) ** (times // 2)
        terms.append(term)
    return total(terms)
