"""Deciding a claim: cheap methods first, and no verdict that the kernel has not had the chance to contradict."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import replace
from typing import NamedTuple

from workbench.errors import InternalError
from workbench.kernel.entries import sizes_of
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import FALSE, UNIT, Claim, Term, compare, number, subterms
from workbench.kernel.values import Point
from workbench.notation import to_text
from workbench.notation.shapes import sizes_in
from workbench.prover import methods
from workbench.prover.budget import Budget, Spent
from workbench.prover.cofactors import emptied_size
from workbench.prover.functions import unreachable_constants
from workbench.prover.outcome import Outcome
from workbench.prover.sizes import counting_variables, flattenings, from_entries, in_entries, is_plain
from workbench.prover.solver import ask
from workbench.prover.witnesses import cells, fails, greatest_height, height, is_number, shrink


class Attempt(NamedTuple):
    name: str
    method: Callable[[Claim, Budget], Outcome | None]
    fraction: float  # of the time that is left
    effort: float


def _small_sizes(claim: Claim, budget: Budget) -> Outcome | None:
    """Look for a counterexample in the claim as it is written out at each small size."""
    for _, flattened in flattenings(claim, budget) if not is_plain(claim) else ():
        terms = sum(1 for _ in subterms(*flattened.claim.hypotheses, flattened.claim.goal))
        budget.spend(max(SIZE_EFFORT, TERM_EFFORT * terms))
        flat = _settle(flattened.claim, budget.share(0.4), GLANCE).witness
        if flat is not None and fails(claim, point := flattened.point(flat), budget):
            return Outcome("refuted", witness=point)
    return None


SIZE_EFFORT = 1_000  # what a glance at one size is reckoned to cost
TERM_EFFORT = 8  # or at each part of it, if it is long when written out
NO_EXAMPLE = "No point that meets the hypotheses was found."

CASES = Attempt("cases and products", methods.cases, 0.5, 5_000)
POINTS = Attempt("small points", methods.points, 0.3, 200)
Z3 = Attempt("Z3", methods.solver, 0.15, 500)
INDICES = Attempt("sums in normal form", methods.indices, 0.3, 3_000)
DRAWS = Attempt("random points", methods.draws, 0.3, 1_000)
SIZES = Attempt("small sizes", _small_sizes, 0.4, 5 * SIZE_EFFORT)
GLANCE = (POINTS, CASES, Z3, DRAWS)  # enough, as a rule, to find a point where there are many
PLAN = (
    Attempt("order of powers", methods.high_powers, 0.3, 3_000),
    CASES,
    INDICES,
    POINTS,
    Attempt("ratios of binomials", methods.ratios, 0.4, 8_000),
    Attempt("equations in logarithms", methods.equations, 0.5, 10_000),
    Attempt("derivatives", methods.derivatives, 0.3, 5_000),
    Attempt("Taylor forms", methods.taylor_forms, 0.4, 12_000),
    DRAWS,
    Attempt("derivatives", methods.analysis, 0.6, 20_000),
    INDICES._replace(fraction=0.6, effort=40_000),
    Attempt("induction on sums", methods.induction_in_indices, 0.6, 40_000),
    Attempt("induction", methods.induction, 0.5, 30_000),
    Attempt("sums in normal form", methods.term_by_term, 0.5, 20_000),
    Attempt("enumeration", methods.enumeration, 0.6, 100_000),
    Attempt("induction", methods.induction_with_squares, 0.2, 5_000),
    Attempt("signs and factors", methods.easy_inequality, 0.08, 1_000),
    Attempt("difference substitution", methods.inequality, 0.7, 8_000),
    Z3,
    Attempt("sums of squares", methods.gram_matrices, 0.7, 30_000),
    Attempt("difference substitution", methods.differences, 0.7, 30_000),
    Attempt("bounds, then enumeration", methods.confined_enumeration, 0.7, 60_000),
    SIZES,
    Attempt("Taylor forms", methods.taylor_forms, 0.6, 100_000),
    CASES._replace(fraction=0.6, effort=80_000),
    Attempt("signs and factors", methods.signs, 0.3, 8_000),
    Attempt("sums of squares", methods.squares, 0.5, 40_000),
    POINTS._replace(effort=5_000),
    DRAWS._replace(effort=10_000),
    SIZES._replace(fraction=0.8, effort=20 * SIZE_EFFORT),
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
    if outcome.verdict == "unknown":
        return replace(outcome, notes=(*unreachable_constants(claim), *outcome.notes))
    if outcome.verdict != "proved" or not example or claim.goal is FALSE:
        return outcome
    if outcome.certificate and not any(line in (["denial"], ["induction"]) for line in outcome.certificate["lines"]):
        return replace(outcome, verdict="vacuous")
    clash = consistency(claim, budget)
    if clash.verdict == "proved":
        return replace(clash, verdict="vacuous")
    if clash.witness is None:
        return clash if clash.notes else replace(outcome, notes=(NO_EXAMPLE,))
    with suppress(Spent):
        if fails(claim, clash.witness, budget.share(0.5)):
            raise InternalError(f"a claim that was proved fails at {clash.witness}")
    return replace(outcome, example=clash.witness)


def consistency(claim: Claim, budget: Budget) -> Outcome:
    """`proved` if the hypotheses clash, and otherwise perhaps a point that meets them, as the witness.

    Empty matrices meet almost any hypotheses. If no others do, the outcome has a note that says so.
    """
    # The goal is there to give the point all of the claim's variables.
    mentioned = [x for x in claim.variables if not is_number(x)]
    nowhere = Term("and", FALSE, *([claim.goal] if mentioned else []))
    possible = Claim(claim.hypotheses, nowhere if mentioned else FALSE)
    sizes = sizes_in(*claim.hypotheses, claim.goal) if in_entries(possible) is None else []
    filled = tuple(compare(size, ">=", UNIT) for size in sizes)
    about_sizes = tuple(h for h in claim.hypotheses if not h.has_matrices)
    if filled and _settle(Claim((*about_sizes, *filled), FALSE), budget.share(0.2), [CASES]).verdict != "proved":
        if emptied := emptied_size(claim.hypotheses):
            return Outcome("vacuous", notes=(f"The hypotheses hold only if {to_text(emptied)} = 0.",))
        possible = Claim((*claim.hypotheses, *filled), nowhere)
        clash = _settle(possible, budget.share(0.5), [DRAWS])
        clash = clash if clash.witness is not None else _at_small_sizes(possible, budget.share(0.5, 30 * SIZE_EFFORT))
        if clash.witness is None and _settle(possible, budget.share(0.5), [INDICES]).verdict == "proved":
            return Outcome("vacuous", notes=("The hypotheses hold only if a matrix is empty.",))
    else:
        clash = _settle(possible, budget.share(0.5), (*GLANCE, INDICES, SIZES, Z3._replace(fraction=0.5, effort=2_000)))
        clash = replace(clash, notes=())
    if clash.witness is None:
        return clash
    point = {**{v.value: 0 for v in claim.variables}, **shrink(possible, clash.witness, budget.share(0.5, 300))}
    return replace(clash, witness=point)


def _at_small_sizes(possible: Claim, budget: Budget) -> Outcome:
    """A point that meets the hypotheses; or a note, if they are shown to clash at all sizes from 1 to 3."""
    clash_so_far, past_three = True, False
    with suppress(Spent, Undecided):
        for sizes, flattened in flattenings(possible, budget):
            past_three |= clash_so_far and max(sizes.values(), default=0) > 3
            budget.spend(SIZE_EFFORT * len(sizes) ** 2)  # with many sizes, the small ones soon run out
            found = _settle(flattened.claim, budget.share(0.3), (CASES, POINTS, Z3))
            if found.witness is not None and fails(possible, point := flattened.point(found.witness), budget):
                return Outcome("refuted", witness=point)
            if not (clash_so_far := found.verdict == "proved"):
                break
        else:
            past_three = True
    if not past_three:
        return Outcome("unknown")
    return Outcome("unknown", notes=("It follows from the hypotheses, but no matrices of sizes 1 to 3 meet those.",))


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
    if entries := in_entries(claim):
        return _from_entries(claim, _settle(entries, budget, plan))
    best, tried = None, dict[str, str]()
    for name, method, fraction, effort in plan:
        if best and method is methods.solver:
            break
        if best and method is methods.confined_enumeration:  # it leaves no certificate either
            continue
        if budget.is_spent:
            tried["the rest"] = "nothing else, for want of time"
            break
        outcome, share = None, budget.share(fraction, effort)
        allowed = share.effort
        try:
            outcome = method(claim, share)
            if share.effort < allowed or method is methods.solver:  # a method that does not apply spends nothing
                tried[name] = name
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
    was_stopped = any(name != text for name, text in tried.items())
    advice = "More time may help, or smaller steps." if was_stopped else "Smaller steps may help."
    return best or Outcome("unknown", notes=(f"Tried: {'; '.join(tried.values())}.", advice))


def _from_entries(claim: Claim, outcome: Outcome) -> Outcome:
    """What was found of the claim as it is written out, said of the claim itself."""
    sizes = sizes_of(claim)
    if outcome.witness is not None:
        point = from_entries(claim, dict(sizes.values()), outcome.witness)
        return replace(outcome, witness=point) if fails(claim, point) else Outcome("unknown")
    certificate = outcome.certificate and outcome.certificate | {"written out": True}
    return replace(outcome, certificate=certificate, used=tuple(sorted({*outcome.used, *sizes})))


def _bulk(point: Point) -> tuple[int, tuple[int, ...]]:
    return len(cells(point)), greatest_height(point)


def _at_smaller_sizes(claim: Claim, witness: Point, budget: Budget) -> Point:
    """Random draws may pass over a small size, and no move of one number gets back to it."""
    counts = {n: abs(witness[n.value]) for n in counting_variables(claim)}
    outcomes = max((len(value) for value in witness.values() if isinstance(value, list)), default=0)
    if max((outcomes, *counts.values())) <= 2 and greatest_height(witness) <= height(6):
        return witness
    failure, smaller = fails(claim, witness), [compare(Term("abs", n), "<=", number(x)) for n, x in counts.items()]
    within = Claim((*claim.hypotheses, *smaller, *[Term("defined", claim.goal)] * (failure == "false")), claim.goal)
    other = _settle(within, budget.share(0.5), [SIZES._replace(fraction=0.9)]).witness
    if other is None or fails(claim, other) != failure:
        return witness
    return min(witness, shrink(claim, other, budget), key=_bulk)


def _smallest(claim: Claim, witness: Point, budget: Budget) -> Outcome:
    """A false value says more than a missing one, so look for that; then for the smallest numbers."""
    if fails(claim, witness) == "undefined":
        inside = Claim((*claim.hypotheses, Term("defined", claim.goal)), claim.goal)
        witness = _settle(inside, budget.share(0.5), (*GLANCE, SIZES)).witness or witness
    failure = fails(claim, witness)
    witness = shrink(claim, witness, budget)
    if not is_plain(claim):
        witness = _at_smaller_sizes(claim, witness, budget)
    with suppress(Spent):
        for bound in (3, 10, 30, 100, 1000):  # hypotheses that are equations leave no small move; Z3 can jump
            if greatest_height(witness) <= height(2 * bound):
                break
            box = (Term("<=", Term("abs", v), number(bound)) for v in claim.variables if is_number(v))
            smaller = ask(Claim((*claim.hypotheses, *box), claim.goal), budget.share(0.2, 100))
            if not isinstance(smaller, bool) and fails(claim, smaller) == failure:
                witness = min(witness, shrink(claim, smaller, budget), key=greatest_height)
                break
    return Outcome("refuted" if failure == "false" else "undefined", witness=witness)
