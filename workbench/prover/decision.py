"""Deciding a claim: cheap methods first, and no verdict that the kernel has not had the chance to contradict."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from workbench.errors import InternalError
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import FALSE, Claim, Term, number
from workbench.kernel.values import Point
from workbench.prover import methods
from workbench.prover.budget import Budget, Spent
from workbench.prover.outcome import Outcome
from workbench.prover.solver import ask
from workbench.prover.witnesses import fails, height, shrink


class Attempt(NamedTuple):
    name: str
    method: Callable[[Claim, Budget], Outcome | None]
    fraction: float  # of the time that is left
    effort: float


CASES = Attempt("cases and products", methods.cases, 0.5, 5_000)
POINTS = Attempt("small points", methods.points, 0.3, 200)
Z3 = Attempt("Z3", methods.solver, 0.15, 500)
GLANCE = (POINTS, CASES, Z3)  # enough, as a rule, to find a point where there are many
PLAN = (
    CASES,
    POINTS,
    Attempt("induction", methods.induction, 0.5, 30_000),
    Attempt("enumeration", methods.enumeration, 0.6, 100_000),
    Z3,
    CASES._replace(fraction=0.6, effort=80_000),
    Attempt("signs and factors", methods.signs, 0.3, 8_000),
    Attempt("sums of squares", methods.squares, 0.5, 40_000),
    POINTS._replace(effort=5_000),
    Z3._replace(fraction=0.95, effort=30_000),
)


def decide(claim: Claim, timeout: float | None = None, example: bool = True) -> Outcome:
    """Prove the claim or break it. Without a timeout in seconds, only the limits on effort apply.

    With `example`, a proof comes with a point that meets the hypotheses, or becomes `vacuous`. The goal `false` asks
    whether they are impossible, and is then `proved`.
    """
    return decide_within(claim, Budget.of(timeout), example)


def decide_within(claim: Claim, budget: Budget, example: bool = False) -> Outcome:
    outcome = _settle(claim, budget, PLAN)
    if outcome.witness is not None:
        return _smallest(claim, outcome.witness, budget.share(0.5, 20_000))
    if outcome.verdict != "proved" or not example or claim.goal is FALSE:
        return outcome
    possible = Claim(claim.hypotheses, FALSE)
    if outcome.certificate and not any(line in (["denial"], ["induction"]) for line in outcome.certificate["lines"]):
        return replace(outcome, verdict="vacuous")
    clash = _settle(possible, budget.share(0.5), (*GLANCE, Z3._replace(fraction=0.5, effort=2_000)))
    if clash.verdict == "proved":
        return replace(clash, verdict="vacuous")
    if clash.witness is None:
        return replace(outcome, notes=("No point that meets the hypotheses was found.",))
    point = {**{v.value: 0 for v in claim.variables}, **shrink(possible, clash.witness, budget.share(0.5, 300))}
    with suppress(Spent):
        if fails(claim, point, budget.share(0.5)):
            raise InternalError(f"a claim that was proved fails at {point}")
    return replace(outcome, example=point)


def restrict(claim: Claim, outcome: Outcome) -> tuple[Claim, Outcome]:
    """The claim without the hypotheses that its proof does not need."""
    if outcome.certificate is None:
        return claim, outcome
    lines = [["given", outcome.used.index(x[1])] if x[0] == "given" else x for x in outcome.certificate["lines"]]
    smaller = Claim(tuple(claim.hypotheses[i] for i in outcome.used), claim.goal)
    return smaller, replace(
        outcome, certificate=outcome.certificate | {"lines": lines}, used=tuple(range(len(outcome.used)))
    )


def _settle(claim: Claim, budget: Budget, plan: Sequence[Attempt]) -> Outcome:
    best, tried = None, dict[str, str]()
    for name, method, fraction, effort in plan:
        if best and method is methods.solver:
            break
        outcome, tried[name] = None, name
        try:
            budget.spend()
            outcome = method(claim, budget.share(fraction, effort))
        except (Spent, Undecided) as limit:
            tried[name] = f"{name} (stopped at {limit})"
        except RecursionError:
            tried[name] = f"{name} (the claim is nested too deeply)"
        if outcome and outcome.witness is not None and best:
            raise InternalError(f"Z3 proves a claim that fails at {outcome.witness}")
        if outcome and outcome.evidence != "solver":
            return outcome
        if outcome:  # Z3's word stands unless a certificate turns up soon
            best, budget = outcome, replace(budget.share(0.5), patience=budget.patience / 6)
    advice = "More time may help, or smaller steps, or bounds on the integers."
    return best or Outcome("unknown", notes=(f"Tried: {'; '.join(tried.values())}.", advice))


def _smallest(claim: Claim, witness: Point, budget: Budget) -> Outcome:
    """A false value says more than a missing one, so look for that; then for the smallest numbers."""
    if fails(claim, witness) == "undefined":
        inside = Claim((*claim.hypotheses, Term("defined", claim.goal)), claim.goal)
        witness = _settle(inside, budget.share(0.5), GLANCE).witness or witness
    failure = fails(claim, witness)
    witness = shrink(claim, witness, budget)
    with suppress(Spent):
        for bound in (3, 10, 30, 100, 1000):  # hypotheses that are equations leave no small move; Z3 can jump
            if not any(height(x) > height(2 * bound) for x in witness.values()):
                break
            box = (Term("<=", Term("abs", v), number(bound)) for v in claim.variables)
            smaller = ask(Claim((*claim.hypotheses, *box), claim.goal), budget.share(0.2, 100))
            if not isinstance(smaller, bool) and fails(claim, smaller) == failure:
                witness = min(witness, shrink(claim, smaller, budget), key=lambda at: max(map(height, at.values())))
                break
    return Outcome("refuted" if failure == "false" else "undefined", witness=witness)
