"""Deciding a claim: cheap methods first, and no verdict that the kernel has not had the chance to contradict."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from workbench.errors import InternalError
from workbench.kernel.certificates import Rejected, check
from workbench.kernel.evaluation import Point
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import FALSE, Claim, Term, number
from workbench.prover import solver
from workbench.prover.budget import Budget, Spent
from workbench.prover.facts import Deduction
from workbench.prover.induction import inductions
from workbench.prover.outcome import Outcome
from workbench.prover.tableau import QUICK, THOROUGH, Induction, Open, Tactic, search
from workbench.prover.witnesses import fails, height, sample, shrink

Method = Callable[[Claim, Budget], Outcome | None]
MAX_VISITS = 10**8  # points that one claim may enumerate


def decide(claim: Claim, timeout: float | None = None, example: bool = True) -> Outcome:
    """Prove the claim or break it. Without a timeout in seconds, only the limits on effort apply.

    With `example`, a proof comes with a point that meets the hypotheses, or becomes `vacuous`. The goal `false` asks
    whether they are impossible, and is then `proved`.
    """
    return decide_within(claim, Budget.of(timeout), example)


def decide_within(claim: Claim, budget: Budget, example: bool = False) -> Outcome:
    outcome = _settle(claim, budget)
    if outcome.witness is not None:
        return _smallest(claim, outcome.witness, budget.share(0.5, 20_000))
    if outcome.verdict != "proved" or not example or claim.goal is FALSE:
        return outcome
    possible = Claim(claim.hypotheses, FALSE)
    if outcome.certificate and not any(line in (["denial"], ["induction"]) for line in outcome.certificate["lines"]):
        return replace(outcome, verdict="vacuous")
    clash = _settle(possible, budget.share(0.5), first=_small_points)
    if clash.verdict == "proved":
        return replace(clash, verdict="vacuous")
    if clash.witness is None:
        return replace(outcome, notes=("No point that meets the hypotheses was found.",))
    point = {**{v.value: 0 for v in claim.variables}, **shrink(possible, clash.witness, budget.share(0.5, 300))}
    if fails(claim, point):
        raise InternalError(f"a claim that was proved fails at {point}")
    return replace(outcome, example=point)


def certify(claim: Claim, budget: Budget | None = None) -> dict[str, Any] | None:
    """A certificate that the kernel has accepted, if the quick search finds one."""
    try:
        outcome = _quick_cases(claim, budget or Budget())
    except (Spent, Undecided):
        return None
    return outcome.certificate if outcome else None


def restrict(claim: Claim, outcome: Outcome) -> tuple[Claim, Outcome]:
    """The claim without the hypotheses that its proof does not need."""
    if outcome.certificate is None:
        return claim, outcome
    lines = [["given", outcome.used.index(x[1])] if x[0] == "given" else x for x in outcome.certificate["lines"]]
    smaller = Claim(tuple(claim.hypotheses[i] for i in outcome.used), claim.goal)
    return smaller, replace(
        outcome, certificate=outcome.certificate | {"lines": lines}, used=tuple(range(len(outcome.used)))
    )


def _settle(claim: Claim, budget: Budget, first: Method | None = None) -> Outcome:
    best, tried = None, dict[str, str]()
    for name, method in _methods(first):
        if best and method in (_enumeration, _long_solver):
            continue
        try:
            outcome = method(claim, budget)
            tried[name] = name
        except (Spent, Undecided) as limit:
            outcome, tried[name] = None, f"{name} (stopped at {limit})"
        except RecursionError:
            outcome, tried[name] = None, f"{name} (the claim is nested too deeply)"
        if outcome and outcome.witness is not None and best:
            raise InternalError(f"Z3 proves a claim that fails at {outcome.witness}")
        if outcome and outcome.evidence != "solver":
            return outcome
        best = best or outcome  # Z3's word stands unless a certificate turns up
    advice = "More time may help, or splitting the claim into smaller steps, or bounds on its integers."
    return best or Outcome("unknown", notes=(f"Tried: {'; '.join(tried.values())}.", advice))


def _methods(first: Method | None) -> Iterator[tuple[str, Method]]:
    if first:
        yield "small points", first
    yield "cases and products", _quick_cases
    yield "small points", _small_points
    yield "induction", _induction
    yield "Z3", _short_solver
    yield "sums of squares", _thorough_cases
    yield "enumeration", _enumeration
    yield "small points", _more_points
    yield "Z3", _long_solver


def _broken(witness: Point | None) -> Outcome | None:
    return None if witness is None else Outcome("refuted", witness=witness)


def _cases(
    claim: Claim, budget: Budget, tactics: tuple[Tactic, ...], induction: Induction | None = None
) -> Outcome | None:
    try:
        certificate = search(claim, budget, tactics, induction)
    except Open as case:
        return _broken(case.witness)
    try:
        used = check(claim, certificate)
    except Rejected as error:
        raise InternalError(f"the kernel rejects a certificate from the search: {error}") from error
    return Outcome("proved", "certificate", certificate=certificate, used=tuple(sorted(used)))


def _quick_cases(claim: Claim, budget: Budget) -> Outcome | None:
    return _cases(claim, budget.share(0.7, 60_000), QUICK)


def _thorough_cases(claim: Claim, budget: Budget) -> Outcome | None:
    return _cases(claim, budget.share(0.5, 100_000), THOROUGH)


def _induction(claim: Claim, budget: Budget) -> Outcome | None:
    budget = budget.share(0.5, 50_000)
    for induction in inductions(claim, Deduction(budget)):
        if outcome := _cases(claim, budget, QUICK, induction):
            return outcome
    return None


def _small_points(claim: Claim, budget: Budget) -> Outcome | None:
    return _broken(sample(claim, 200, budget.share(0.3)))


def _more_points(claim: Claim, budget: Budget) -> Outcome | None:
    return _broken(sample(claim, 3_000, budget.share(0.3)))


def _solver(claim: Claim, budget: Budget) -> Outcome | None:
    answer = solver.ask(claim, budget)
    if answer is True:
        return Outcome("proved", "solver", used=tuple(range(len(claim.hypotheses))))
    return None if answer is False else _broken(answer)


def _short_solver(claim: Claim, budget: Budget) -> Outcome | None:
    return _solver(claim, budget.share(0.15, 500))


def _long_solver(claim: Claim, budget: Budget) -> Outcome | None:
    return _solver(claim, budget.share(0.95, 30_000))


def _enumeration(claim: Claim, budget: Budget) -> Outcome | None:
    from workbench.grid import finite

    loops = finite(claim)
    if loops is None or loops.size > MAX_VISITS or not certify(Claim(claim.hypotheses, loops.bounds), budget):
        return None
    tally = loops.run(budget.share(0.7).deadline)
    if tally is None or (tally.undecided and not tally.violations):
        return None
    if tally.witness is not None and not fails(claim, tally.witness):
        raise InternalError(f"the kernel does not confirm the grid's counterexample {tally.witness}")
    return _broken(tally.witness) or Outcome("proved", "enumeration", used=tuple(range(len(claim.hypotheses))))


def _smallest(claim: Claim, witness: Point, budget: Budget) -> Outcome:
    """A false value says more than a missing one, so look for that; then for the smallest numbers."""
    with suppress(Spent, Undecided):
        if fails(claim, witness) == "undefined":
            inside = Claim((*claim.hypotheses, Term("defined", claim.goal)), claim.goal)
            outcome = _small_points(inside, budget) or _cases(inside, budget.share(0.3, 2_000), QUICK)
            outcome = outcome or _short_solver(inside, budget)
            witness = outcome.witness if outcome and outcome.witness is not None else witness
    failure = fails(claim, witness)
    witness = shrink(claim, witness, budget)
    with suppress(Spent):
        for bound in (3, 10, 30, 100, 1000):  # hypotheses that are equations leave no small move; Z3 can jump
            if not any(height(x) > height(2 * bound) for x in witness.values()):
                break
            box = (Term("<=", Term("abs", v), number(bound)) for v in claim.variables)
            smaller = solver.ask(Claim((*claim.hypotheses, *box), claim.goal), budget.share(0.2, 100))
            if not isinstance(smaller, bool) and fails(claim, smaller) == failure:
                witness = min(
                    witness, shrink(claim, smaller, budget), key=lambda point: max(map(height, point.values()))
                )
                break
    return Outcome("refuted" if failure == "false" else "undefined", witness=witness)
