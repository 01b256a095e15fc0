"""Analysis on a whole claim."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import Any

from workbench.kernel.domains import definedness
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Claim, Term, all_of, compare, conjuncts, holds
from workbench.prover.analysis.context import Context, Sample
from workbench.prover.analysis.inequalities import plainly, shown
from workbench.prover.analysis.lemmas import by_cases, clash, parts, within
from workbench.prover.analysis.unknowns import is_transcendental, unknowns
from workbench.prover.budget import Budget
from workbench.prover.facts import Deduction, Fact
from workbench.prover.sampling import drawn_points

SAMPLES = 14
DEPTHS = (2, 4)  # derivatives that may be taken: at first, and then


def is_analytic(claim: Claim) -> bool:
    if claim.has_matrices or any(x.op not in ("int", "real") for x in claim.goal.free):
        return False
    whole = all_of(*claim.hypotheses, claim.goal)
    return is_transcendental(whole) and not any(x.operator.unrolled for x in unknowns(claim.goal))


def _bearing_on(goal: Term, conditions: Sequence[Term], elementary: bool) -> list[Term]:
    """Those in the goal's unknowns and in variables that they link to it. In a long proof, most earlier steps are not.

    Unless `elementary`, only the algebraic ones.
    """
    wanted = set(unknowns(goal))
    plain = [c for c in conditions if all(x in wanted or x.operator.variable for x in unknowns(c))]
    plain = [c for c in plain if elementary or not is_transcendental(c)]
    for _ in plain:
        wanted = wanted.union(*(unknowns(c) for c in plain if wanted.intersection(unknowns(c))))
    return [c for c in plain if wanted.issuperset(unknowns(c))]


def _supposed(claim: Claim, budget: Budget, elementary: bool) -> tuple[Context, Fact]:
    """The hypotheses of a counterexample, and the denial of the goal."""
    deduction = Deduction(budget)
    known = {}
    for i, hypothesis in enumerate(claim.hypotheses):
        given = Fact(deduction.formula(holds(hypothesis)), "given", i)
        have = {part.formula: part for part in parts(given)}
        for condition in conjuncts(hypothesis, definedness(hypothesis)):
            known[condition] = have.get(deduction.formula(condition), given)
    denial = Fact(deduction.formula(Term("not", holds(claim.goal))), "denial", urgent=True)
    return Context(deduction, {c: known[c] for c in _bearing_on(claim.goal, list(known), elementary)}, []), denial


def by_taylor_forms(claim: Claim, budget: Budget) -> Any:
    """A certificate that nobody has checked yet, or None."""
    context, denial = _supposed(claim, budget, True)
    end = context.by_taylor_forms(holds(claim.goal), denial, budget.effort / budget.patience)
    return end and context.deduction.certificate(end)


def by_derivatives(claim: Claim, budget: Budget, taylor_effort: float) -> Any:
    context, denial = _supposed(claim, budget, taylor_effort > 0)
    if (comparisons := _comparisons(claim.goal)) is None:
        return None
    context = replace(
        context,
        samples=list(samples(Claim(tuple(context.known), claim.goal), context.deduction)),
        taylor_effort=taylor_effort,
    )
    facts = []
    for comparison in comparisons:
        attempts = (shown(context, comparison, depth) for depth in DEPTHS)
        if (fact := next(filter(None, attempts), None)) is None:
            return None
        facts.append(fact)

    def refute(case: Fact) -> Fact | None:
        end = clash(context.deduction, case, facts) or plainly(context, definedness(claim.goal), case)
        return end or context.quickly(case, *facts)

    end = by_cases(denial, refute)
    return end and context.deduction.certificate(end)


def _comparisons(goal: Term) -> list[Term] | None:
    """x >= y and x > y, which together are the goal."""
    found = []
    for part in conjuncts(goal):
        if part.op not in ("=", "<", "<=", ">", ">="):
            return None
        x, y = part.args
        relation = ">" if part.op in "<>" else ">="
        found += [compare(x, relation, y)] * ("<" not in part.op) + [compare(y, relation, x)] * (">" not in part.op)
    return found


def samples(claim: Claim, deduction: Deduction) -> Iterator[Sample]:
    wanted, found = unknowns(all_of(*claim.hypotheses, claim.goal)), dict[Any, Sample]()
    with within(deduction, 400):
        for point in drawn_points(claim, deduction.budget):
            with suppress(Undefined, Undecided):
                values = tuple(evaluate(x, point) for x in wanted)
                found[values] = dict(zip(wanted, values, strict=True))
            if len(found) == SAMPLES:
                break
    return iter(found.values())
