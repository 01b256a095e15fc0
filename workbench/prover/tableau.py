"""The search for a certificate: suppose a counterexample, split into cases, and close each by a contradiction."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import Any

from workbench.kernel import laws
from workbench.kernel.evaluation import RELATIONS
from workbench.kernel.polynomials import NEVER, Constraint, Formula, Junction, Monomial, Rational
from workbench.kernel.terms import Claim, Term, holds
from workbench.kernel.values import Point
from workbench.prover import integers
from workbench.prover.branch import Branch, Closed, Fork
from workbench.prover.budget import Budget, Spent
from workbench.prover.candidates import points_near
from workbench.prover.cofactors import equate_matrices
from workbench.prover.factors import split_factor, split_sign
from workbench.prover.facts import Deduction, Fact
from workbench.prover.functions import instantiate
from workbench.prover.products import close_by_products
from workbench.prover.quotients import clear_denominator, close_by_identity
from workbench.prover.squares import close_by_higher_degrees
from workbench.prover.witnesses import fails

MAX_DEPTH = 200  # of nested cases
Tactic = Callable[[Branch], Fact | None]
Induction = tuple[Term, Term, int]  # the variable, the start and the step

QUICK: tuple[Tactic, ...] = (
    integers.shrink_equation,
    equate_matrices,
    instantiate,
    close_by_identity,
    clear_denominator,
    integers.split_remainder,
    close_by_products,
    integers.project_reals,
    integers.divide,
    integers.split_residues,
    integers.split_range,
    integers.split_fraction,
)
SIGNS = (*QUICK, integers.split_obstruction, split_factor, integers.find_bounds, split_sign)
SQUARES = (*SIGNS[:-1], close_by_higher_degrees, split_sign)


class Open(Exception):
    """A case that no tactic closes, perhaps with a counterexample from it."""

    def __init__(self, witness: Point | None = None) -> None:
        self.witness = witness


def search(claim: Claim, budget: Budget, tactics: tuple[Tactic, ...], induction: Induction | None = None) -> Any:
    """A certificate that nobody has checked yet. Raises Open, Spent, or Undecided if a polynomial grows too large."""
    deduction = Deduction(budget)

    def premises() -> Iterator[Fact]:
        yield Fact(deduction.formula(Term("not", holds(claim.goal))), "denial", urgent=True)
        for i, hypothesis in enumerate(claim.hypotheses):
            yield Fact(deduction.formula(holds(hypothesis)), "given", i)
        if induction:
            yield Fact(deduction.formula(laws.induction(claim, *induction)), "induction", urgent=True)

    return deduction.certificate(_Tableau(claim, tactics).refute(Branch(deduction), premises(), 0), induction)


class _Tableau:
    def __init__(self, claim: Claim, tactics: tuple[Tactic, ...]) -> None:
        self.claim, self.variables, self.tactics = claim, claim.variables, tactics

    def refute(self, branch: Branch, facts: Iterator[Fact], depth: int) -> Fact:
        if depth > MAX_DEPTH:
            raise Spent(f"its limit of {MAX_DEPTH} nested cases")
        try:
            for fact in facts:
                branch.assume(fact)
            while not _is_disjunction((fact := self._next(branch)).formula):
                branch.assume(fact)
        except Closed as closed:
            return closed.contradiction
        ends = []
        for k in range(len(fact.parts)):
            ends.append(self.refute(branch.copy(), iter([fact.case(k)]), depth + 1))
            if (fact, k) not in ends[-1].cases:  # the split was not needed
                return ends[-1]
        return fact.by_cases(ends)

    def _next(self, branch: Branch) -> Fact:
        branch.deduction.budget.spend(1)
        branch.check()
        branch.refresh_forks()
        for fork in branch.forks:
            if branch.excludes(fork.view):
                return _take(branch, fork)
        values = branch.simplex.solution()
        # In a linear branch, a disjunction that the current solution meets cannot help to refute it.
        linear = branch.linear
        ranked = [(fork, _meets(fork.view, values, linear)) for fork in branch.forks]
        ranked.sort(key=lambda pair: _priority(*pair))
        for fork, met in ranked:
            if met and linear:
                continue
            if (
                _is_disjunction(fork.view)
                and not fork.fact.urgent
                and branch.first_time("before the hypotheses' cases")
            ):
                close_by_identity(branch)
                close_by_products(branch)
            return _take(branch, fork)
        self._try_points(branch, 1)
        for tactic in self.tactics:
            if fact := tactic(branch):
                return fact
        if branch.forks:
            return _take(branch, ranked[0][0])
        self._try_points(branch, 12)
        raise Open

    def _try_points(self, branch: Branch, count: int) -> None:
        for point in islice(points_near(branch, self.variables), count):
            if fails(self.claim, point, branch.deduction.budget):
                raise Open(point)


def _is_disjunction(formula: Formula) -> bool:
    return isinstance(formula, Junction) and formula.kind == "or" and formula != NEVER


def _take(branch: Branch, fork: Fork) -> Fact:
    branch.forks = [other for other in branch.forks if other is not fork]
    return fork.fact


def _priority(fork: Fork, met: bool) -> tuple[bool, ...]:
    """First what leaves no choice, then what the goal brought. p != 0 comes late: a substitution may yet settle it."""
    return _is_disjunction(fork.view), not fork.fact.urgent, _is_disequality(fork.view), met and not fork.fact.urgent


def _is_disequality(formula: Formula) -> bool:
    match formula:
        case Junction("or", (Constraint(p, ">" | ">="), Constraint(q, ">" | ">="))):
            return not (p + q).degree
    return False


def _meets(formula: Formula, values: dict[Monomial, Rational], linear: bool) -> bool:
    if isinstance(formula, Junction):
        return (all if formula.kind == "and" else any)(_meets(part, values, linear) for part in formula.parts)
    if linear and formula.poly.degree > 1:
        return False
    return bool(RELATIONS[formula.relation](sum(c * values.get(m, 0) for m, c in formula.poly.items()), 0))
