"""Sequences, and the binders over a range: sum, prod, forall and exists, each written (index, first, last, body).

A binder goes through its range in order. It stops at a body that is undefined; `forall` also stops at one that is
false, and `exists` at one that is true. gap(binder) is the index at which it stops, or one out of range if it does not.
So "for all k" is a statement about the one index gap(...), and needs no quantifier in a certificate.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from typing import Any

from workbench.kernel import numbers
from workbench.kernel.derivatives import UNKNOWN, Differentiation, Slope, times
from workbench.kernel.domains import definedness
from workbench.kernel.evaluation import Evaluation, Undefined
from workbench.kernel.numbers import Number, Undecided, whole
from workbench.kernel.operators import NUMBER, SEQUENCE, TRUTH, Operator, declare
from workbench.kernel.terms import (
    FALSE,
    TRUE,
    UNIT,
    ZERO,
    Term,
    all_of,
    at_index,
    body_at,
    compare,
    holds,
    is_integer,
    number,
    renamed,
    when,
)
from workbench.kernel.values import ValueTable


def _sequence_sort(term: Term) -> str:
    if term.args[0].op != "num":
        raise ValueError("the number of a sequence's indices is a numeral")
    return SEQUENCE


def _member_sort(term: Term) -> str:
    sequence, *indices = term.args
    if sequence.args[0].value != len(indices):
        raise ValueError(f"'{sequence.value}' has {sequence.args[0].value} indices")
    return NUMBER


def _member(table: ValueTable, *indices: Number) -> Number | None:
    key = tuple(map(whole, indices))
    if None in key:
        return None
    try:
        return table[key]  # type: ignore[index]
    except KeyError:
        return 0


def look_up(term: Term, at: Evaluation) -> Any:
    return at.point[term.value]


declare(
    Operator("sequence", "n", _sequence_sort, value=look_up, lazy=True, variable=True, carries=str),
    Operator("member", "sn+", _member_sort, value=_member, domain=lambda t: all_of(*map(is_integer, t.args[1:]))),
)


def over_integers(sort: str, binder: Term) -> str:
    if binder.args[0].op != "int":
        raise ValueError(f"'{binder.op}' runs over an integer variable")
    return sort


def bodies(binder: Term, at: Evaluation) -> Iterator[Any]:
    """The body's values, in the order of the range."""
    first, last = map(whole, at.arguments(binder.outside))
    if first is None or last is None:
        raise Undefined(binder)
    for k in range(first, last + 1):
        at.count_summand()
        yield at.binding({binder.args[0]: k}).value(binder.args[-1])


def _folded(fold: Callable[[Iterable[Any]], Any], binder: Term, at: Evaluation) -> Any:
    return fold(bodies(binder, at))


def in_range(binder: Term, k: Term) -> Term:
    first, last = binder.outside
    return all_of(compare(first, "<=", k), compare(k, "<=", last))


def whole_range(binder: Term) -> Term:
    return all_of(*(holds(is_integer(bound)) for bound in binder.outside))


def range_domain(binder: Term) -> Term:
    """It is defined unless it stops at a body that is not."""
    first, last = binder.outside
    gap = Term("gap", binder)
    at_gap = when(in_range(binder, gap), definedness(body_at(binder, gap)))
    return all_of(definedness(first), definedness(last), is_integer(first), is_integer(last), at_gap)


def counted(binder: Term, k: Term) -> Term:
    """The body at k, as it counts in the binder's total value. One that is undefined stops a quantifier.

    So a quantifier has one total value, whether it is written out or stated of its gap.
    """
    body = body_at(binder, k)
    if not binder.boolean or definedness(body) is TRUE:
        return body
    return holds(body) if binder.op == "forall" else Term("implies", Term("defined", body), body)


def quantified(binder: Term) -> Term:
    """A quantifier as a statement about its gap."""
    gap = Term("gap", binder)
    return Term("implies" if binder.op == "forall" else "and", in_range(binder, gap), counted(binder, gap))


def _last_step(op: str, empty: Term, binder: Term) -> Term:
    """Over no indices it is 0 or 1. Otherwise it is the shorter one and the last term."""
    index, first, last, body = binder.args
    shorter = Term(binder.op, index, first, Term("+", last, number(-1)), body)
    longer = compare(binder, "=", Term(op, shorter, body_at(binder, last)))
    proper = all_of(definedness(last), is_integer(first), is_integer(last))
    return when(proper, Term("if", compare(last, "<", first), compare(binder, "=", empty), longer))


def _unrolled(op: str, empty: Term, binder: Term, parts: Sequence[Term]) -> Term:
    return Term(op, *parts) if parts else empty


def _range_slope(binder: Term, moving: Differentiation) -> Slope:
    """Term by term, if the range stands still."""
    first, last = binder.outside
    if moving.x in first.free | last.free:
        return UNKNOWN
    k = renamed(binder.args[0], binder)
    body = body_at(binder, k)
    slope = moving.slope(body)
    where = Term("forall", k, first, last, holds(slope.where))
    if slope.where is TRUE and all(bound.op == "int" or _is_whole_numeral(bound) for bound in (first, last)):
        where = TRUE
    if binder.boolean:
        return Slope(ZERO, where)
    others = UNIT
    if binder.op == "prod":
        j = renamed(k, binder, k)
        others = Term("prod", j, first, last, Term("if", compare(j, "=", k), UNIT, body_at(binder, j)))
    return Slope(Term("sum", k, first, last, times(slope.value, others)), where)


def _is_whole_numeral(term: Term) -> bool:
    return bool(term.op == "num" and term.value.denominator == 1)


def _binder(name: str, sort: str, fold: Callable[[Iterable[Any]], Any], op: str, empty: Term) -> Operator:
    return Operator(
        name,
        f"nnn{sort}",
        partial(over_integers, sort),
        value=partial(_folded, fold),
        domain=range_domain,
        laws=partial(_last_step, op, empty) if sort == NUMBER else None,
        derivative=_range_slope,
        lazy=True,
        binds=1,
        unrolled=partial(_unrolled, op, empty),
    )


def _gap_sort(term: Term) -> str:
    if not term.args[0].operator.unrolled:
        raise ValueError("only a binder over a range has a gap")
    return NUMBER


def _not_evaluated(term: Term, at: Evaluation) -> None:
    raise Undecided("a gap is not evaluated")


declare(
    _binder("sum", NUMBER, numbers.total, "+", ZERO),
    _binder("prod", NUMBER, numbers.product, "*", UNIT),
    _binder("forall", TRUTH, all, "and", TRUE),
    _binder("exists", TRUTH, any, "or", FALSE),
    Operator("gap", "[nbm]", _gap_sort, value=_not_evaluated, lazy=True, integer=True, chosen=True),
)


def goes_on(binder: Term, value: Term) -> Term:
    """That a value of the binder's body does not stop it."""
    if not binder.boolean:
        return definedness(value)
    return holds(value if binder.op == "forall" else Term("not", value))


def every_index(binder: Term, j: Term) -> Term:
    """A binder that goes through all of its range is not stopped at the index j: a `forall` holds at any index."""
    if not binder.operator.unrolled:
        return TRUE
    first, last = binder.outside
    within = all_of(holds(is_integer(j)), compare(first, "<=", j), compare(j, "<=", last))
    return when(all_of(goes_on(binder, binder), within), goes_on(binder, body_at(binder, j)))


def rise(total: Term, antidifference: Term, first: Term, last: Term) -> Term:
    """F(last) - F(first - 1), where F is a formula in the sum's index."""
    k = total.args[0]
    before = at_index(antidifference, k, Term("+", first, number(-1)))
    return Term("+", at_index(antidifference, k, last), Term("neg", before))


def telescope(total: Term, antidifference: Term) -> Term:
    """If each summand is F(k) - F(k - 1), the sum is F(last) - F(first - 1)."""
    if total.op != "sum":
        return TRUE
    k, first, last, body = total.args
    each = Term("forall", k, first, last, compare(body, "=", rise(total, antidifference, k, k)))
    in_order = compare(Term("+", last, UNIT), ">=", first)
    return when(all_of(holds(each), in_order), compare(total, "=", rise(total, antidifference, first, last)))


LAWS = {"summand": every_index, "telescope": telescope}
