"""How far the grid reaches."""

from collections.abc import Iterator
from functools import lru_cache

from workbench import grid
from workbench.kernel.terms import TRUE, Claim, Term, number, subterms

REACH = 12  # by default, each variable runs from -12 to 12
MAX_POINTS = 10_000_000  # a default grid shrinks until a step has no more points than this,
MAX_SLOW_POINTS = 20_000  # or than this if it has roots, sums or variable exponents


def default_reach(claim: Claim) -> int:
    limit = MAX_SLOW_POINTS if any(map(_is_slow, _everything(*claim.hypotheses, claim.goal))) else MAX_POINTS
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


def _everything(*terms: Term) -> Iterator[Term]:
    """The subterms, those of the definitions among them."""
    seen, pending = set[Term](), list(terms)
    while pending:
        for term in subterms(pending.pop()):
            if term not in seen:
                seen.add(term)
                yield term
                if term.op == "call":
                    pending += [term.value.body or TRUE, term.value.domain]


def _is_slow(term: Term) -> bool:
    if term.op == "^":
        return term.args[1].op != "num" or term.args[1].value.denominator != 1
    return term.op in ("sqrt", "sum")
