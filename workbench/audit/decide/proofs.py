"""A link as a claim for the kernel and the prover."""

from collections.abc import Collection, Sequence
from contextlib import suppress

from workbench.audit.interpret.operations import opaque_call
from workbench.audit.interpret.terms import counters, evident_constants, rebuilt, with_constants
from workbench.kernel.algebra import Algebra
from workbench.kernel.domains import definedness, domain
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import TRUE, UNIT, ZERO, Claim, Term, holds, substitute, subterms, variable
from workbench.prover import Outcome, decide


def expands_alike(link: Term) -> bool:
    """Whether the two sides are one polynomial, or the two statements the same comparisons of polynomials."""
    algebra, (left, right) = Algebra(), link.args
    with suppress(Undecided):
        if left.boolean:
            return algebra.formula(left) == algebra.formula(right)
        return link.op in ("=", "<=", ">=") and algebra.poly(left) == algebra.poly(right)
    return False


def as_claim(link: Term, hypotheses: Sequence[Term], constants: Collection[str]) -> Claim:
    """That the link holds wherever its sides are defined. A constant that may be a variable is taken for one."""
    is_partial = any(part.free and not part.operator.binds and domain(part) is not TRUE for part in subterms(link))
    defined = [Term("defined", link)] if is_partial else []
    return _claim(link, [*hypotheses, *ranges_in_order(link), *defined], link, constants)


def ask_prover(link: Term, hypotheses: Sequence[Term], constants: Collection[str], timeout: float) -> Outcome:
    # The text's hypotheses, or what we add to them, could leave no point at all.
    return decide(as_claim(link, hypotheses, constants), timeout, example=bool(hypotheses))


def keeps_every_point(arrow: Term, hypotheses: Sequence[Term], constants: Collection[str], timeout: float) -> bool:
    """Whether the step from one statement to the other loses no point, as dividing by x loses 0."""
    left, right = arrow.args
    if definedness(right) in (definedness(left), *[TRUE] * (arrow.op == "implies")):
        return True
    has_left, has_right = Term("defined", left), Term("defined", right)
    goal = Term("iff", has_left, has_right) if arrow.op == "iff" else Term("implies", holds(left), has_right)
    claim = _claim(arrow, [*hypotheses, *ranges_in_order(arrow)], goal, constants)
    return decide(claim, timeout, example=False).verdict == "proved"


def ranges_in_order(link: Term) -> list[Term]:
    """No author means a sum from 1 to -3, or one from 0 to n at n = -1."""
    ranges = [part.outside for part in subterms(link) if part.operator.unrolled and part.free <= link.free]
    from_zero = [Term("<=", first, last) for first, last in ranges if first is ZERO and last.operator.variable]
    return [*(Term("<=", first, Term("+", last, UNIT)) for first, last in ranges), *from_zero]


def _claim(link: Term, hypotheses: Sequence[Term], goal: Term, constants: Collection[str]) -> Claim:
    whole = {x: variable(x.value, integer=True) for x in link.free if x.op == "real" and x.value in counters(link)}
    evident = evident_constants(link, constants)
    variables = {x.value for formula in (*hypotheses, goal) for x in formula.free}

    def apart(part: Term) -> Term:
        """An author may use f for a function and for a number, but a point has one value for each name."""
        is_shared = part.op == "call" and part.value.name in variables
        return opaque_call(f"{part.value.name} ", *part.args) if is_shared else part

    *given, wanted = (with_constants(rebuilt(substitute(x, whole), apart), evident) for x in (*hypotheses, goal))
    return Claim(tuple(given), wanted)
