"""The grid points at which a step was not evaluated, although no hypothesis rules them out."""

from typing import NamedTuple

from workbench.derivation.checker import Checker
from workbench.derivation.opaque import Equations, opaque_calls
from workbench.derivation.sweep import box
from workbench.kernel.terms import TRUE, Claim


class Skipped(NamedTuple):
    points: int = 0
    reason: str = ""  # a clause, to follow "skipped, because"


def skipped(claim: Claim, equations: Equations, checker: Checker) -> Skipped:
    points, reasons, reach = 0, [], checker.grid
    if concrete := equations.concrete(claim):
        tally, reach = checker.tally(concrete.claim)
        if tally.undecided:
            points += tally.undecided
            reasons.append("exact arithmetic could not decide them")
    if (unknown := equations.where_unknown(claim)) is not None:
        tally, counted_to = checker.tally(Claim((*box(claim.variables, reach), *unknown), TRUE))
        if tally.points or counted_to < reach:
            names = dict.fromkeys(call.value.name for call in opaque_calls(*claim.hypotheses, claim.goal))
            partly = f" (counted only from -{counted_to} to {counted_to})" if counted_to < reach else ""
            points += tally.points
            reasons.append(f"no cited equation gives a value to {' or '.join(names)} there{partly}")
    return Skipped(points, ", or ".join(reasons))
