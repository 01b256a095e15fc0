"""How far the grid reaches."""

from collections.abc import Iterator
from functools import lru_cache

from workbench import grid
from workbench.grid.lowering import QUICK
from workbench.kernel.terms import TRUE, Claim, Term, everything, number

REACH = 12  # by default, each variable runs from -12 to 12
MAX_POINTS = 10_000_000  # a default grid shrinks until a step has no more points than this,
MAX_SLOW_POINTS = 20_000  # or than this if a point may need loops, or the kernel's evaluator,
MAX_ENCLOSED_POINTS = 1_000  # or than this if it may need intervals there


def default_reach(claim: Claim) -> int:
    slow = [term for term in everything(*claim.hypotheses, claim.goal) if _is_slow(term)]
    exact = all(term.op in ("sqrt", "^") or term.operator.unrolled or term.operator.integer for term in slow)
    limit = MAX_POINTS if not slow else MAX_SLOW_POINTS if exact else MAX_ENCLOSED_POINTS
    variables = claim.variables
    # The steps of a proof open with the same hypotheses, so one look at those mostly answers for all of them.
    if _fits(_opening(claim), variables, REACH, limit):
        return REACH
    return next((reach for reach in range(REACH, 0, -1) if _fits(claim.hypotheses, variables, reach, limit)), 0)


def _opening(claim: Claim) -> tuple[Term, ...]:
    """The hypotheses, as far as it takes for them to mention every variable."""
    unmentioned = set(claim.variables)
    for count, hypothesis in enumerate(claim.hypotheses, 1):
        unmentioned -= hypothesis.free
        if not unmentioned:
            return claim.hypotheses[:count]
    return claim.hypotheses


@lru_cache(maxsize=1024)
def _fits(hypotheses: tuple[Term, ...], variables: tuple[Term, ...], reach: int, limit: int) -> bool:
    if (2 * reach + 1) ** len(variables) <= limit:
        return True
    loops = grid.finite(Claim((*box(variables, reach), *hypotheses), TRUE))
    return loops is not None and loops.size <= limit


def box(variables: tuple[Term, ...], reach: int) -> Iterator[Term]:
    """Hypotheses that keep each variable between -reach and reach."""
    return (Term("<=", *pair) for x in variables for pair in ((number(-reach), x), (x, number(reach))))


def _is_slow(term: Term) -> bool:
    if term.op == "^":
        return term.args[1].op != "num" or term.args[1].value.denominator != 1
    return term.op not in QUICK
