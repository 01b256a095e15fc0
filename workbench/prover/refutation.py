"""Refuting a branch: split its disjunctions, and ask the tactics for more facts, until each case is closed."""

from collections.abc import Callable, Iterable, Iterator
from itertools import islice

from workbench.kernel.evaluation import RELATIONS
from workbench.kernel.polynomials import NEVER, Constraint, Formula, Junction, Monomial, Rational
from workbench.kernel.terms import Claim
from workbench.kernel.values import Point
from workbench.prover.branch import Branch, Closed, Fork
from workbench.prover.budget import Spent
from workbench.prover.candidates import points_near
from workbench.prover.facts import Fact
from workbench.prover.products import close_by_products
from workbench.prover.quotients import close_by_identity
from workbench.prover.witnesses import fails

MAX_DEPTH = 200  # of nested cases
Tactic = Callable[[Branch], Fact | None]


class Open(Exception):
    """A case that no tactic closes, perhaps with a counterexample from it."""

    def __init__(self, witness: Point | None = None) -> None:
        self.witness = witness
        self.cases: list[Fact] = []  # that were supposed on the way there, the last first


def refutation(branch: Branch, facts: Iterable[Fact], tactics: tuple[Tactic, ...]) -> Fact | None:
    """A contradiction from the branch and the facts, as part of a larger search. It looks for no counterexample."""
    try:
        return Tableau(None, tactics).refute(branch, iter(facts), 0)
    except Open:
        return None


class Tableau:
    def __init__(self, claim: Claim | None, tactics: tuple[Tactic, ...]) -> None:
        self.claim, self.variables, self.tactics = claim, claim.variables if claim else (), tactics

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
            try:
                ends.append(self.refute(branch.copy(), iter([fact.case(k)]), depth + 1))
            except Open as case:
                case.cases.append(fact.case(k))
                raise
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
        if self.claim is None:
            return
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
