"""Bounds that any counterexample in integers has to lie within, so that what is left can be enumerated."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import product
from math import prod

from workbench.kernel.certificates import check
from workbench.kernel.evaluation import standing
from workbench.kernel.numbers import Undecided
from workbench.kernel.polynomials import constant
from workbench.kernel.terms import Claim, Term, compare, holds, number, opaque_names
from workbench.notation.points import point_text
from workbench.prover.branch import Branch
from workbench.prover.budget import Budget, Spent
from workbench.prover.facts import Fact
from workbench.prover.functions import Law, bound_powers, first_new, is_exponential
from workbench.prover.products import close_by_products
from workbench.prover.refutation import Open
from workbench.prover.tableau import QUICK, search

REACHES = (0, 12, 48, 200, 2_000)  # that are tried for each side of each variable
BOUND_EFFORT = 300
MAX_EXPONENT = 64
MAX_REVISITED = 50_000  # points


def confined(claim: Claim, budget: Budget) -> Claim | None:
    """The claim with bounds on all variables as further hypotheses. The kernel has checked that nothing is lost."""
    sides = [(x, side) for x in claim.variables for side in (-1, 1)]
    while sides:
        remaining = []
        for x, side in sides:
            bounds = (compare(x, "<=" if side > 0 else ">=", number(side * reach)) for reach in REACHES)
            if bound := next((bound for bound in bounds if _holds_outside(claim, bound, budget)), None):
                claim = Claim((*claim.hypotheses, bound), claim.goal)
            else:
                remaining.append((x, side))
        if remaining == sides:
            return None
        sides = remaining
    return claim


def _holds_outside(claim: Claim, bound: Term, budget: Budget) -> bool:
    """Most bounds follow from the hypotheses alone, which is quicker to show."""
    for goal in (bound, Term("or", bound, holds(claim.goal)))[: 1 + (claim.goal.op in ("<", "<=", ">", ">="))]:
        share = budget.share(1, BOUND_EFFORT)
        try:
            with suppress(Open, Spent, Undecided):
                check(outside := Claim(claim.hypotheses, goal), search(outside, share, _TACTICS))
                return True
        finally:
            budget.spend(BOUND_EFFORT * budget.patience - share.effort)
    return False


def _grow_powers(branch: Branch) -> Fact | None:
    return first_new(branch, _least_powers(branch))


def _least_powers(branch: Branch) -> Iterator[Law]:
    """A power of a constant is at least what the least exponent gives.

    It is enough to pass the branch's constants; far greater numbers would only spoil the linear program.
    """
    deduction, facts = branch.deduction, (*branch.constraints, *(equation for _, equation in branch.solved))
    greatest = max((side * fact.poly.offset for fact in facts for side in (1, -1)), default=0)
    for power in filter(is_exponential, map(deduction.atoms.__getitem__, branch.atoms)):
        base, exponent = (branch.reduced(deduction.poly(argument)) for argument in power.args)
        if exponent.degree and not base.degree:
            needed = (n for n in range(MAX_EXPONENT, 0, -1) if base.offset ** (n - 1) <= greatest)
            least = next((n for n in needed if branch.not_negative(exponent - constant(n))), None)
            if least and branch.first_time(("grown", power)):
                yield Law("power-order", (power.args[0], number(least), *power.args))


def _grow_factorials(branch: Branch) -> Fact | None:
    """n! is at least n (n - 1) (n - 2)."""
    factorials = [x for x in map(branch.deduction.atoms.__getitem__, branch.atoms) if x.op == "factorial" and x.free]
    return first_new(branch, (Law("factorials", (x,)) for x in factorials if len(factorials) < 3))


_TACTICS = bound_powers, _grow_powers, _grow_factorials, close_by_products


def revisited(claim: Claim) -> bool:
    """Whether the kernel has evaluated the claim at each point of a box that it has shown to hold all the others.

    False if there are too many. Raises ValueError at a point where the claim fails.
    """
    from workbench.grid import finite

    if any(x.op != "int" for x in claim.variables) or opaque_names(claim):
        return False
    with suppress(Open, Spent, Undecided):
        inside = claim if finite(claim) else confined(claim, Budget(effort=50_000))
        if inside is None or (loops := finite(inside)) is None:
            return False
        ranges = loops.ranges or {x.value: (1, 0) for x in claim.variables}
        if prod(max(high - low + 1, 0) for low, high in ranges.values()) > MAX_REVISITED:
            return False
        sides = (
            compare(x, r, number(c))
            for x in inside.variables
            for r, c in zip((">=", "<="), ranges[x.value], strict=True)
        )
        boxed = Claim(inside.hypotheses, Term("and", *sides))
        check(boxed, search(boxed, Budget(effort=100_000), QUICK))
        for values in product(*(range(low, high + 1) for low, high in ranges.values())):
            if standing(claim, point := dict(zip(ranges, values, strict=True))) not in ("true", "outside"):
                raise ValueError(f"it fails at {point_text(point)}")
        return True
    return False
