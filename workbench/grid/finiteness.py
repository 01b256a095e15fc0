"""Claims whose own hypotheses leave finitely many points."""

from __future__ import annotations

from workbench.errors import InputError
from workbench.grid.inequalities import Row, between
from workbench.grid.loops import Unbounded
from workbench.grid.planning import LoopPlan, plan
from workbench.grid.question import Question, Tally
from workbench.grid.running import complete
from workbench.kernel.terms import FALSE, Claim, Term, number, variable


class Finite:
    """If the hypotheses imply `bounds`, then `run` visits every point that meets them."""

    def __init__(self, plan: LoopPlan | None) -> None:
        self._plan = plan

    @property
    def bounds(self) -> Term:
        """That a point lies within the loops that will run."""
        if self._plan is None:
            return FALSE
        loops, names = self._plan.loops, self._plan.question.names
        sides = (between(v, low, high, len(names)) for v, (low, high) in enumerate(loops.box))
        return Term("and", *(_inequality(row, names) for rows in (*sides, *loops.limits) for row in rows))

    @property
    def ranges(self) -> dict[str, tuple[int, int]]:
        """The least and the greatest value of each variable, unless no point meets the hypotheses."""
        return dict(zip(self._plan.question.names, self._plan.loops.box, strict=True)) if self._plan else {}

    @property
    def size(self) -> int:
        """An estimate of the number of points within the bounds."""
        return self._plan.steps if self._plan else 0

    @property
    def seconds(self) -> float:
        """A guess at the time that `run` takes on one core, good to an order of magnitude."""
        return self._plan.seconds if self._plan else 0.0

    def run(self, deadline: float | None = None) -> Tally | None:
        """None if `time.monotonic` passes the deadline first."""
        if self._plan is None:
            return Tally()
        found = complete(self._plan, deadline)
        return None if found is None else found.tally(self._plan.question.names)


def finite(claim: Claim) -> Finite | None:
    """None unless every variable is an integer that the hypotheses are seen to bound, within reach of a machine."""
    if any(v.op != "int" for v in claim.variables):
        return None
    try:
        return Finite(plan(Question(claim, tuple(v.value for v in claim.variables)), {}))
    except (Unbounded, InputError):
        return None


def _inequality(row: Row, names: tuple[str, ...]) -> Term:
    terms = (Term("*", number(c), variable(name, integer=True)) for c, name in zip(row, names, strict=False) if c)
    return Term(">=", Term("+", *terms, number(row[-1])), number(0))
