"""Side proofs: what a tactic shows on a copy of its branch, so that an attempt that fails leaves no trace."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress

from workbench.kernel.numbers import Undecided
from workbench.kernel.polynomials import NEVER, Junction
from workbench.prover.branch import Branch, Closed
from workbench.prover.budget import Budget, Spent
from workbench.prover.facts import Deduction, Fact
from workbench.prover.products import close_by_products
from workbench.prover.quotients import clear_denominator, close_by_identity
from workbench.prover.refutation import refutation

SIDE_EFFORT = 600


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


def refuted(branch: Branch, facts: Iterable[Fact], effort: float = SIDE_EFFORT) -> Fact | None:
    """A contradiction between the branch and the facts, by polynomial arithmetic and cases alone."""
    with within(branch.deduction, effort):
        return refutation(branch.copy(), facts, (close_by_identity, clear_denominator, close_by_products))
    return None


def alternatives(fact: Fact) -> list[Fact]:
    """The cases of a disjunction. Any other fact is its own one case."""
    if isinstance(fact.formula, Junction) and fact.formula.kind == "or":
        return [fact.case(k) for k in range(len(fact.parts))]
    return [fact]


def conclusion(branch: Branch, law: Fact, effort: float = SIDE_EFFORT) -> Fact | None:
    """The last alternative of a law, if the branch rules out the others."""
    *others, last = alternatives(law) if law.formula != NEVER else [law]
    ends = []
    for case in others:
        if (end := refuted(branch, [case], effort)) is None:
            return None
        if not case.cases <= end.cases:
            raise Closed(end)
        ends.append(end)
    return law.by_cases([*ends, last]) if ends else last
