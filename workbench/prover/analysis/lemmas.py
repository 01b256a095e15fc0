"""Side proofs: what a tactic shows on a copy of its branch, so that an attempt that fails leaves no trace."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress

from workbench.kernel.numbers import Undecided
from workbench.kernel.polynomials import ALWAYS, NEVER, Constraint, Junction, Poly
from workbench.kernel.terms import Term
from workbench.prover.branch import Branch
from workbench.prover.budget import Budget, Spent
from workbench.prover.facts import Deduction, Fact, scaled
from workbench.prover.functions import bound_powers
from workbench.prover.products import close_by_products
from workbench.prover.quotients import clear_denominator, close_by_identity
from workbench.prover.refutation import Tactic, refutation
from workbench.prover.simplex import Simplex

SIDE_EFFORT = 600
ALGEBRAIC = close_by_identity, bound_powers, clear_denominator, close_by_products

Refute = Callable[[Fact], Fact | None]  # looks for a contradiction from the fact


@contextmanager
def within(deduction: Deduction, effort: float) -> Iterator[None]:
    """Give up the block after so much effort. It counts against the search's own budget, which may raise Spent."""
    whole = deduction.budget
    effort = min(effort * whole.patience, whole.effort)
    deduction.budget = part = Budget(whole.deadline, effort, whole.patience)
    try:
        with suppress(Spent, Undecided):
            yield
    finally:
        deduction.budget = whole
    whole.spend(effort - part.effort)


def refuted(
    branch: Branch, facts: Iterable[Fact], effort: float = SIDE_EFFORT, tactics: tuple[Tactic, ...] = ALGEBRAIC
) -> Fact | None:
    """A contradiction between the branch and the facts."""
    with within(branch.deduction, effort):
        return refutation(branch.copy(), facts, tactics)
    return None


def alternatives(fact: Fact) -> list[Fact]:
    """The cases of a disjunction. Any other fact is its own one case."""
    if isinstance(fact.formula, Junction) and fact.formula.kind == "or":
        return [fact.case(k) for k in range(len(fact.parts))]
    return [fact]


def established(deduction: Deduction, comparison: Term, refute: Refute) -> Fact | None:
    """The fact x >= y or x > y, if its opposite can be refuted."""
    formula = deduction.formula(comparison)
    if not isinstance(formula, Constraint):
        return deduction.add([]) if formula == ALWAYS else None
    strict = formula.relation == ">"
    split = deduction.split(-formula.poly if strict else formula.poly, ">=")
    wanted, opposite = split.case(strict), split.case(not strict)
    opposite.urgent = True
    if (end := refute(opposite)) is None:
        return None
    return split.by_cases([end, wanted] if strict else [wanted, end])


def vanishes(deduction: Deduction, poly: Poly, refute: Refute) -> Fact | None:
    """The fact poly = 0, if both of its signs can be refuted."""
    split = deduction.split(poly, "=")
    if not poly.degree or len(split.parts) < 3:
        return None
    above = refute(split.case(1))
    below = above and refute(split.case(2))
    return split.by_cases([split.case(0), above, below]) if above and below else None


def discharged(law: Fact, refute: Refute) -> Fact | None:
    """The last alternative of a law, if the others can be refuted."""
    *conditions, last = alternatives(law) or [law]
    ends = []
    for condition in conditions:
        if (end := refute(condition)) is None:
            return None
        ends.append(end)
    return law.by_cases([*ends, last]) if ends else last


def conclusion(
    branch: Branch, law: Fact, effort: float = SIDE_EFFORT, tactics: tuple[Tactic, ...] = ALGEBRAIC
) -> Fact | None:
    """The last alternative of a law, if the branch rules out the others."""
    return discharged(law, lambda condition: refuted(branch, [condition], effort, tactics))


def parts(fact: Fact) -> list[Fact]:
    """The parts of a conjunction. Any other fact is its own one part."""
    if isinstance(fact.formula, Junction) and fact.formula.kind == "and":
        return [fact.part(k) for k in range(len(fact.parts))]
    return [fact]


def by_cases(fact: Fact, refute: Refute) -> Fact | None:
    """A contradiction from the fact, if each of its alternatives has one."""
    ends = []
    for case in alternatives(fact):
        if (end := refute(case)) is None:
            return None
        ends.append(end)
    return ends[0] if len(ends) == 1 else fact.by_cases(ends) if ends else fact


def clash(deduction: Deduction, x: Fact, others: Sequence[Fact]) -> Fact | None:
    """A contradiction between a fact and one that denies it as it stands. That needs no arithmetic to speak of."""
    return by_cases(x, lambda case: next(filter(None, (_opposed(deduction, case, y) for y in others)), None))


def _opposed(deduction: Deduction, x: Fact, y: Fact) -> Fact | None:
    deduction.budget.spend(0.05)
    if isinstance(x.formula, Constraint) and isinstance(y.formula, Constraint):
        for sign in (1, -1) if "=" in (x.relation, y.relation) else (1,):
            summands = [scaled(x, sign), scaled(y, 1)] if x.relation == "=" else [scaled(x, 1), scaled(y, sign)]
            if not (y.poly + x.poly.scaled(sign)).degree and (end := deduction.add(summands)).formula == NEVER:
                return end
        return None
    for first, second in ((x, y), (y, x)):
        if isinstance(first.formula, Junction) and first.formula.kind == "or":
            return clash(deduction, first, [second])
    pairs = [*((part, y) for part in parts(x) if part is not x), *((x, part) for part in parts(y) if part is not y)]
    return next(filter(None, (_opposed(deduction, *pair) for pair in pairs)), None)


def linear_clash(deduction: Deduction, facts: Iterable[Fact]) -> Fact | None:
    """A contradiction that is a sum of multiples of comparisons."""
    simplex = Simplex()
    for fact in facts:
        if fact.formula == NEVER:
            return fact
        if isinstance(fact.formula, Constraint):
            simplex.add(fact)
    summands = simplex.conflict(deduction.budget)
    return deduction.add(summands) if summands else None
