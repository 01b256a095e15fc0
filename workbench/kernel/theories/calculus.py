"""Derivatives. diff(x, a, body) is the derivative of the body by x, at a; grad(X, A, body) has one for each entry.

The variable is bound, so a hypothesis about the point a says nothing of the points near it.
"""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache
from typing import Any, NamedTuple

from workbench.kernel.derivatives import UNKNOWN, Differentiation, Slope
from workbench.kernel.domains import definedness, same_shape
from workbench.kernel.entries import write_out
from workbench.kernel.evaluation import Evaluation, Undefined
from workbench.kernel.numbers import Undecided, whole
from workbench.kernel.operators import NUMBER, TRUTH, Operator, declare
from workbench.kernel.taylor import slope_beside, taylor
from workbench.kernel.terms import (
    FALSE,
    TRUE,
    UNIT,
    Shape,
    Term,
    all_of,
    body_at,
    compare,
    holds,
    minus,
    number,
    renamed,
    substitute,
    when,
)
from workbench.kernel.values import Matrix, as_matrix


class Derivative(NamedTuple):
    """What the chain rule says at the point."""

    value: Term  # the slope to the right
    smooth: Term  # where this holds, that is the derivative
    one_sided: Term  # where this holds, there is a slope to each side,
    sides_agree: Term  # and a derivative just if this does


@lru_cache(maxsize=1 << 10)
def derivative(term: Term) -> Derivative:
    x, at, body = term.args
    smooth, right, left = (Differentiation(x, direction).slope(body) for direction in (None, UNIT, number(-1)))
    agree = compare(Term("+", right.value, left.value), "=")
    parts = right.value, smooth.where, FALSE if right.where is smooth.where else right.where, agree
    return Derivative(*(substitute(part, {x: at}) for part in parts))


def _by_a_real(term: Term) -> str:
    if term.args[0].op != "real":
        raise ValueError("a derivative is taken by a real variable")
    return NUMBER


def _diff(term: Term, at: Evaluation) -> Any:
    if term.has_matrices:
        return _in_entries(term, at)
    at.arguments([term.args[1], body_at(term, term.args[1])])  # no value, no derivative
    value, smooth, one_sided, sides_agree = derivative(term)
    if at.holds(smooth):
        return at.value(value)
    if at.holds(one_sided):
        return at.value(value) if at.value(sides_agree) else None
    return _by_limits(term, at)


def _by_limits(term: Term, at: Evaluation) -> Fraction | None:
    """The definition of a derivative, for where the chain rule says nothing."""
    x = renamed(term.args[0], term)
    body, point = body_at(term, x), term.args[1]
    if any(y.op not in ("int", "real") for y in body.free):
        raise Undecided("a derivative that the chain rule does not settle")
    values = {y: at.value(y) for y in body.free - {x}} | {x: at.value(point), body: at.value(body_at(term, point))}
    right, left = (slope_beside(body, x, values, direction) for direction in (1, -1))
    if right is None or left is None or right.high < left.low or left.high < right.low:
        return None
    if len({*right, *left}) > 1:
        raise Undecided("a derivative that is not known exactly")
    return right.low


def _in_entries(term: Term, at: Evaluation) -> Any:
    """The value of a derivative with matrices in it, once they are written out at the sizes that they have here."""
    sizes = frozenset((n, whole(at.value(n)) or 0) for n in term.free if n.op == "int")
    entries: dict[Term, Any] = {}
    for x in (x for x in term.free if x.op == "matrix"):
        with suppress(Undefined):  # it has no size here, but a guard may keep it from being looked at
            values = as_matrix(at.value(x)).entries
            entries.update(zip(as_matrix(write_out(x, sizes)).entries, values, strict=True))
    inner, written = at.binding(entries), write_out(term, sizes)
    if not isinstance(written, Matrix):
        return inner.value(written)
    return Matrix(written.height, written.width, tuple(inner.arguments(written.entries)))


def _known_to_exist(term: Term) -> Term:
    _, smooth, one_sided, sides_agree = derivative(term)
    if smooth is TRUE:
        return TRUE
    return holds(smooth) if one_sided is FALSE else Term("or", holds(smooth), holds(all_of(one_sided, sides_agree)))


def _diff_domain(term: Term) -> Term:
    """The chain rule may show that there is a derivative. Where it does not, there may still be one."""
    known = _known_to_exist(term)
    exists = TRUE if known is TRUE else Term("or", known, Term("differentiable", *term.args))
    return all_of(definedness(term.args[1]), exists)


def _diff_laws(term: Term) -> Term:
    """The chain rule."""
    known = all_of(definedness(term.args[1]), _known_to_exist(term))
    return when(known, compare(term, "=", derivative(term).value))


def _diff_slope(term: Term, moving: Differentiation) -> Slope:
    """If the body is smooth at all points nearby, its derivative is a formula there, and that has a slope."""
    x = renamed(term.args[0], term)
    value, smooth, _, _ = derivative(Term("diff", x, term.args[1], body_at(term, x)))
    if smooth is FALSE:
        return UNKNOWN
    steady = (moving.slope(part).where for part in (term.args[1], smooth))
    return Slope(moving.slope(value).value, all_of(*steady, smooth, moving.slope(value).where))


def _differentiable(term: Term, at: Evaluation) -> Any:
    return at.value(Term("defined", Term("grad" if term.args[0].op == "matrix" else "diff", *term.args)))


def _gradient_shape(term: Term) -> Shape:
    x, at, _ = term.args
    if x.op != "matrix":
        raise ValueError("a gradient is taken by a matrix variable")
    return at.shape


def _gradient(term: Term, at: Evaluation) -> Any:
    at.value(term.args[1])
    at.value(body_at(term, term.args[1]))  # by an empty matrix there is no derivative that would need it
    return _in_entries(term, at)


def _gradient_domain(term: Term) -> Term:
    x, at, _ = term.args
    return all_of(definedness(at), same_shape(at, *x.shape), Term("differentiable", *term.args))


declare(
    Operator(
        "diff",
        "nnn",
        _by_a_real,
        value=_diff,
        domain=_diff_domain,
        laws=_diff_laws,
        derivative=_diff_slope,
        lazy=True,
        binds=1,
    ),
    Operator("grad", "[nm]{2}n", _gradient_shape, value=_gradient, domain=_gradient_domain, lazy=True, binds=1),
    # No author writes it: it says that the derivative with the same arguments is defined.
    Operator("differentiable", "[nm]{2}n", TRUTH, value=_differentiable, lazy=True, binds=1),
)


def _not_evaluated(term: Term, at: Evaluation) -> None:
    raise Undecided("the point of the mean value theorem is not evaluated")


# No author writes mean(x, a, b, f). It is a point from a to b at which the chain rule does not apply to f, if there is
# one. Otherwise f has a derivative throughout, and it is a point of the mean value theorem.
declare(Operator("mean", "nnnn", _by_a_real, value=_not_evaluated, lazy=True, binds=1, chosen=True))


def mean_value(point: Term) -> Term:
    """f(b) - f(a) = f'(point) (b - a), if the chain rule applies at the point: for then it does from a to b."""
    if point.op != "mean" or point.has_matrices:
        return TRUE
    x, a, b, body = point.args
    slope, smooth, _, _ = derivative(Term("diff", x, point, body))
    theorem = compare(minus(body_at(point, b), body_at(point, a)), "=", Term("*", slope, minus(b, a)))
    inside = when(compare(a, "<", b), compare(a, "<", point), compare(point, "<", b))
    between = compare(a, "<=", point), compare(point, "<=", b)
    return when(holds(compare(a, "<=", b)), *between, when(holds(smooth), theorem, inside))


LAWS: dict[str, Callable[..., Term]] = {"mean-value": mean_value, "taylor": taylor}
