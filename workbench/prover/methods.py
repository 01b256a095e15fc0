"""The ways to settle a claim. Each returns None if it cannot, or raises Spent or Undecided at a limit."""

from contextlib import suppress
from itertools import islice
from time import monotonic
from typing import Any

from workbench.errors import InternalError
from workbench.kernel.certificates import Rejected, Replay
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Claim, opaque_names, subterms
from workbench.kernel.values import Point
from workbench.prover import monotonicity
from workbench.prover.analysis.claims import by_derivatives, by_taylor_forms, is_analytic
from workbench.prover.analysis.equations import Solving, has_equations
from workbench.prover.budget import SECONDS_PER_EFFORT, Budget, Spent
from workbench.prover.confinement import confined
from workbench.prover.facts import Deduction
from workbench.prover.induction import inductions
from workbench.prover.inequalities.shape import is_semialgebraic
from workbench.prover.outcome import Evidence, Outcome
from workbench.prover.refutation import Open, Tactic
from workbench.prover.sampling import drawn_points, first_failure, small_points
from workbench.prover.sizes import is_plain
from workbench.prover.solver import ask
from workbench.prover.sums import search as sums
from workbench.prover.tableau import EQUATIONS, INDUCTIVE, QUICK, RATIOS, SIGNS, SQUARES, Induction, refuted_by, search
from workbench.prover.witnesses import fails


def cases(
    claim: Claim, budget: Budget, tactics: tuple[Tactic, ...] = QUICK, descent: Induction | None = None
) -> Outcome | None:
    try:
        certificate = search(claim, budget, tactics, descent)
    except Open as case:
        return _broken(case.witness)
    return _checked(claim, certificate)


def _checked(claim: Claim, certificate: dict[str, Any]) -> Outcome:
    try:
        replay = Replay(claim, certificate)
    except Rejected as error:
        raise InternalError(f"the kernel rejects a certificate from the search: {error}") from error
    return Outcome("proved", "certificate", certificate=certificate, used=tuple(sorted(replay.used)), replay=replay)


def indices(claim: Claim, budget: Budget, descent: Induction | None = None) -> Outcome | None:
    return None if is_plain(claim) else _in_indices(claim, budget, descent)


def term_by_term(claim: Claim, budget: Budget) -> Outcome | None:
    """Sums of plain formulas come to this only once closed forms and induction have failed."""
    return _in_indices(claim, budget, None) if is_plain(claim) else None


def _in_indices(claim: Claim, budget: Budget, descent: Induction | None) -> Outcome | None:
    if not sums.has_indices(claim):
        return None
    if links := sums.earlier_links(claim):
        shorter = budget.share(0.6, budget.effort / budget.patience)
        with suppress(Open, Spent):
            return _checked(claim, sums.search(claim, shorter, descent, without=links))
    with suppress(Open):
        return _checked(claim, sums.search(claim, budget, descent))
    return None


def induction_in_indices(claim: Claim, budget: Budget) -> Outcome | None:
    if is_plain(claim) or claim.has_matrices:
        return None
    descents = islice(inductions(claim, Deduction(budget)), 3)
    return next(filter(None, (indices(claim, budget, descent) for descent in descents)), None)


def certify(claim: Claim) -> dict[str, Any] | None:
    """A certificate that the kernel has accepted, if the quick search finds one."""
    try:
        outcome = cases(claim, Budget(effort=50_000))
    except (Spent, Undecided):
        return None
    return outcome.certificate if outcome else None


def signs(claim: Claim, budget: Budget) -> Outcome | None:
    return cases(claim, budget, SIGNS)


def squares(claim: Claim, budget: Budget) -> Outcome | None:
    return cases(claim, budget, SQUARES)


def high_powers(claim: Claim, budget: Budget) -> Outcome | None:
    if not (is_plain(claim) and monotonicity.has_high_powers(claim)):
        return None
    try:
        return _checked(claim, monotonicity.search(claim, budget))
    except Open as case:
        return _broken(case.witness)


def equations(claim: Claim, budget: Budget) -> Outcome | None:
    if not (is_plain(claim) and has_equations(claim)):
        return None
    if claim.variables and not _has_reals(claim):  # as a rule it is divisors that settle it, and not logarithms
        budget = budget.share(1, budget.effort / budget.patience / 10)
    try:
        return _checked(claim, refuted_by(claim, Solving(budget), EQUATIONS))
    except Open as case:
        return _broken(case.witness)


def ratios(claim: Claim, budget: Budget) -> Outcome | None:
    binomials = [x for x in subterms(claim.goal) if x.op == "binomial" and x.free]
    return cases(claim, budget, RATIOS) if binomials[1:] and is_plain(claim) and not sums.has_indices(claim) else None


def easy_inequality(claim: Claim, budget: Budget) -> Outcome | None:
    """So that what a little factoring settles does not wait for the methods below."""
    for tactics in (SIGNS, SQUARES) if is_semialgebraic(claim) else ():
        with suppress(Spent):
            if outcome := cases(claim, budget.share(0.7, budget.effort / budget.patience), tactics):
                return outcome
    return None


def inequality(claim: Claim, budget: Budget, strategy: str = "by shape") -> Outcome | None:
    if not is_semialgebraic(claim):
        return None
    from workbench.prover.inequalities import claims, search

    certificate = claims.search(claim, budget, search.STRATEGIES[strategy])
    return _checked(claim, certificate) if certificate else None


def gram_matrices(claim: Claim, budget: Budget) -> Outcome | None:
    return inequality(claim, budget, "squares") if _has_reals(claim) else None


def differences(claim: Claim, budget: Budget) -> Outcome | None:
    return inequality(claim, budget, "differences") if _has_reals(claim) else None


def _has_reals(claim: Claim) -> bool:
    """A hard claim about integers is seldom true of all real numbers."""
    return any(variable.op == "real" for variable in claim.variables)


def taylor_forms(claim: Claim, budget: Budget) -> Outcome | None:
    certificate = by_taylor_forms(claim, budget) if is_analytic(claim) else None
    return _checked(claim, certificate) if certificate else None


def derivatives(claim: Claim, budget: Budget, taylor_effort: float = 0) -> Outcome | None:
    certificate = by_derivatives(claim, budget, taylor_effort) if is_analytic(claim) else None
    return _checked(claim, certificate) if certificate else None


def analysis(claim: Claim, budget: Budget) -> Outcome | None:
    """Derivatives, with Taylor forms for the lemmas."""
    return derivatives(claim, budget, budget.effort / budget.patience / 8)


def induction(claim: Claim, budget: Budget) -> Outcome | None:
    if not is_plain(claim):
        return None
    outcomes = (cases(claim, budget, INDUCTIVE, descent) for descent in inductions(claim, Deduction(budget)))
    return next(filter(None, outcomes), None)


def induction_with_squares(claim: Claim, budget: Budget) -> Outcome | None:
    """For a step that is a hard inequality in its own right."""
    descent = next(inductions(claim, Deduction(budget)), None) if is_plain(claim) else None
    return cases(claim, budget, SQUARES, descent) if descent else None


def points(claim: Claim, budget: Budget) -> Outcome | None:
    return _broken(first_failure(claim, small_points(claim), budget)) if is_plain(claim) else None


def draws(claim: Claim, budget: Budget) -> Outcome | None:
    return _broken(first_failure(claim, drawn_points(claim, budget), budget))


def solver(claim: Claim, budget: Budget) -> Outcome | None:
    answer = ask(claim, budget)
    return _proved(claim, "solver") if answer is True else None if answer is False else _broken(answer)


def enumeration(claim: Claim, budget: Budget) -> Outcome | None:
    if any(variable.op != "int" for variable in claim.variables):
        return None
    from workbench.grid import finite

    loops = finite(claim)
    if loops is None or loops.seconds > 10 * budget.effort * SECONDS_PER_EFFORT:  # the guess may be tenfold too high
        return None
    inside = cases(Claim(claim.hypotheses, loops.bounds), budget)
    if inside is None or inside.verdict != "proved":
        return None
    tally = loops.run(min(budget.deadline, monotonic() + budget.effort * SECONDS_PER_EFFORT))
    if tally is None:
        raise Spent("the time limit")
    if tally.witness is not None and not fails(claim, tally.witness):
        raise InternalError(f"the kernel does not confirm the grid's counterexample {tally.witness}")
    return _broken(tally.witness) if tally.violations or tally.undecided else _proved(claim, "enumeration")


def confined_enumeration(claim: Claim, budget: Budget) -> Outcome | None:
    if any(variable.op != "int" for variable in claim.variables) or opaque_names(claim):
        return None
    inside = confined(claim, budget.share(0.5, budget.effort / budget.patience / 8))
    outcome = enumeration(inside, budget) if inside else None
    return _proved(claim, "enumeration") if outcome and outcome.verdict == "proved" else outcome


def _broken(witness: Point | None) -> Outcome | None:
    return None if witness is None else Outcome("refuted", witness=witness)


def _proved(claim: Claim, evidence: Evidence) -> Outcome:
    return Outcome("proved", evidence, used=tuple(range(len(claim.hypotheses))))
