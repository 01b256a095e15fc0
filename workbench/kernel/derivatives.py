"""The chain rule. Each operator's own rule is in its record."""

from __future__ import annotations

from typing import NamedTuple

from workbench.kernel.domains import definedness
from workbench.kernel.terms import FALSE, TRUE, UNIT, ZERO, Term, all_of, spelled_out


class Slope(NamedTuple):
    """Wherever `where` holds, the term is defined nearby and moves at the rate `value`. Elsewhere nothing is said.

    A truth value has the slope 0, where it is the same nearby.
    """

    value: Term
    where: Term = TRUE
    smooth: Term = TRUE  # where this fails the operator has a corner, and `value` is the slope on one side only


UNKNOWN = Slope(ZERO, FALSE)


class Differentiation:
    """Slopes as x moves.

    With a `direction`, 1 or -1, they are one-sided, and so pass through the corners of abs, min and max: the chain
    rule holds for one-sided slopes of functions that are Lipschitz. Without one, `where` leaves the corners out.
    """

    def __init__(self, x: Term, direction: Term | None = None) -> None:
        self.x, self._one_sided = x, direction is not None
        self._known = {x: Slope(direction or UNIT)}

    def slope(self, term: Term) -> Slope:
        if term not in self._known:
            self._known[term] = self._compute(term)
        return self._known[term]

    def _compute(self, term: Term) -> Slope:
        operator = term.operator
        if self.x not in term.free:
            return Slope(ZERO, TRUE if definedness(term) is TRUE else Term("defined", term))
        if longer := spelled_out(term):
            return self.slope(longer)
        if not operator.derivative:
            return UNKNOWN
        if operator.lazy:
            return Slope(*operator.derivative(term, self))
        inner = [self.slope(arg) for arg in term.args]
        own = operator.derivative(term, *(slope.value for slope in inner))
        smooth = TRUE if self._one_sided else own.smooth
        return Slope(own.value, all_of(*(slope.where for slope in inner), own.where, smooth))


def plus(*summands: Term) -> Term:
    """Without the zeros, which most slopes are."""
    kept = [summand for summand in summands if summand is not ZERO]
    return Term("+", *kept) if kept[1:] else kept[0] if kept else ZERO


def times(*factors: Term) -> Term:
    kept = [factor for factor in factors if factor is not UNIT]
    return ZERO if ZERO in kept else Term("*", *kept) if kept[1:] else kept[0] if kept else UNIT


def negated(term: Term) -> Term:
    return term if term is ZERO else Term("neg", term)


def over(top: Term, bottom: Term) -> Term:
    """Where `bottom` is defined and not 0. A quotient is turned over, so that no denominator holds another."""
    if bottom.op == "/":
        return over(times(top, bottom.args[1]), bottom.args[0])
    return top if top is ZERO else Term("/", top, bottom)
