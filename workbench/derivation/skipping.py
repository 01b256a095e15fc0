"""The grid points at which a step was not evaluated, although no hypothesis rules them out."""

from typing import NamedTuple

from workbench.derivation.checker import Checker
from workbench.derivation.opaque import Equations, opaque_calls
from workbench.derivation.sweep import box
from workbench.grid import Tally
from workbench.kernel.terms import TRUE, Claim

UNDECIDED = "exact arithmetic could not decide them"


class Skipped(NamedTuple):
    points: int = 0
    reason: str = ""  # a clause, to follow "skipped, because"


def skipped(claim: Claim, equations: Equations, checker: Checker) -> Skipped:
    """A claim with too many variables has no grid, and so no points to skip."""
    concrete = equations.concrete(claim)
    visited, reach = checker.tally(concrete.claim) if concrete else (Tally(), checker.grid)
    if reach is None:
        return Skipped()
    points, reasons = visited.undecided, [UNDECIDED] if visited.undecided else []
    constrained = equations.constrained(claim)
    if (unknown := equations.where_unknown(constrained or claim, anywhere=constrained is None)) is not None:
        left_out, counted_to = checker.tally(Claim((*box((constrained or claim).variables, reach), *unknown), TRUE))
        if counted_to is not None and (left_out.points or counted_to < reach):
            partly = f" (counted only from -{counted_to} to {counted_to})" if counted_to < reach else ""
            points += left_out.points
            reasons.append(_want_of_a_value(constrained) + partly)
    return Skipped(points, ", or ".join(reasons))


def _want_of_a_value(constrained: Claim | None) -> str:
    if constrained is None:
        return "there is no telling whether the citations allow its constants those values"
    names = dict.fromkeys(call.value.name for call in opaque_calls(*constrained.hypotheses, constrained.goal))
    return f"no cited equation gives a value to {' or '.join(names)} there"
