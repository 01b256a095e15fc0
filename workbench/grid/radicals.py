"""Numbers of the form a + b·root(x), which are rounded and compared with integers alone.

For whole P, Q, X and D > 0, floor((P + Q X^(1/k)) / D) is floor((P + floor(Q X^(1/k))) / D), and the inner floor is an
integer root of |Q|^k X. A number's sign follows from its floor and its ceiling.
"""

from __future__ import annotations

from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple

from workbench.grid import functions
from workbench.grid.inequalities import constant
from workbench.grid.program import Node, Sum, Unsupported
from workbench.grid.ratios import ONE, Lowers, Ratio
from workbench.kernel.terms import Term, minus, unfold

MAX_DEGREE = 8  # of a root, and of the power under it


class _Radical(NamedTuple):
    """rational + coefficient * root."""

    rational: Ratio
    coefficient: Ratio
    root: Term | None
    defined: Node


def _exponent(term: Term) -> Fraction | None:
    """Of a term that is a root."""
    exponent = Fraction(1, 2) if term.op == "sqrt" else constant(term.args[1]) if term.op == "^" else None
    return exponent if exponent and exponent > 0 and exponent.denominator > 1 else None


@lru_cache(maxsize=1 << 12)
def has_root(term: Term) -> bool:
    """Whether a root stands in the term, with only arithmetic and definitions around it."""
    if term.op == "call":
        return term.value.body is not None and has_root(unfold(term, term.value.body))
    return bool(_exponent(term)) or (term.op in ("+", "neg", "*", "/", "mod") and any(map(has_root, term.args)))


def rounded(lowering: Lowers, term: Term) -> tuple[Ratio, Node]:
    """A floor or a ceiling."""
    x = _radical(lowering, term.args[0])
    return Ratio(_floor(lowering, x) if term.op == "floor" else -_floor(lowering, _negated(x))), x.defined


def compared(lowering: Lowers, comparison: Term) -> tuple[Node, Node]:
    p, gap = lowering.program, _radical(lowering, minus(*comparison.args))
    at_least, at_most = (p.nonnegative(_floor(lowering, x)) for x in (gap, _negated(gap)))
    weak = {">=": at_least, "<=": at_most, "=": p.every(at_least, at_most)}
    strict = {"<": ">=", ">": "<=", "!=": "="}
    return weak.get(comparison.op) or p.negate(weak[strict[comparison.op]]), gap.defined


def _negated(x: _Radical) -> _Radical:
    rational, coefficient = (Ratio(-top, bottom) for top, bottom in x[:2])
    return x._replace(rational=rational, coefficient=coefficient)


def _floor(lowering: Lowers, x: _Radical) -> Sum:
    p, ratios = lowering.program, lowering.ratios
    exponent = x.root and _exponent(x.root)
    assert x.root and exponent
    k, base = exponent.denominator, lowering.number(x.root.args[0])[0]
    if max(k, exponent.numerator) > MAX_DEGREE:
        raise Unsupported("a root of high degree")
    top, bottom = ratios.product([base] * exponent.numerator)
    radicand = p.multiply(top, functions.power(p, bottom, k - 1))  # the root of this, over `bottom`
    (rational, factor), common = ratios.common([x.rational, ratios.product([x.coefficient, Ratio(ONE, bottom)])])
    scaled = p.multiply(functions.power(p, p.absolute(factor), k), radicand)
    irrational = p.select(p.nonnegative(factor), functions.root(p, scaled, k), -functions.root_above(p, scaled, k))
    return p.divide(rational + irrational, common)


def _radical(lowering: Lowers, term: Term) -> _Radical:
    p, ratios, zero = lowering.program, lowering.ratios, Ratio(Sum(0))
    if not has_root(term):
        value, defined = lowering.number(term)
        return _Radical(value, zero, None, defined)
    if _exponent(term):
        base, defined = lowering.number(term.args[0])
        return _Radical(zero, Ratio(ONE), term, p.every(defined, p.nonnegative(base.numerator)))
    if term.op == "call":
        body = _radical(lowering, unfold(term, term.value.body))
        arguments = (lowering.number(arg)[1] for arg in term.args if arg.op != "sequence")
        admitted = lowering.truth(unfold(term, term.value.domain))
        return body._replace(defined=p.every(body.defined, *arguments, *admitted))
    if term.op == "mod":
        x, y = term.args
        return _radical(lowering, minus(x, Term("*", y, Term("floor", Term("/", x, y)))))
    parts = [_radical(lowering, arg) for arg in term.args]
    rooted, defined = [part for part in parts if part.root], p.every(*(part.defined for part in parts))
    if term.op == "neg":
        return _negated(parts[0])
    if term.op == "+" and len({part.root for part in rooted}) == 1:
        rational = ratios.total([part.rational for part in parts])
        coefficient = ratios.total([part.coefficient for part in rooted])
        return _Radical(rational, coefficient, rooted[0].root, defined)
    if len(rooted) > 1 or (term.op == "/" and parts[1].root):
        raise Unsupported("several roots, or a root in a denominator")
    factors = [part.rational for part in parts if not part.root]
    if term.op == "/":
        inverse, nonzero = ratios.inverse(factors[0])
        factors, defined = [inverse], p.every(defined, nonzero)
    rational, coefficient = (ratios.product([x, *factors]) for x in rooted[0][:2])
    return _Radical(rational, coefficient, rooted[0].root, defined)
