"""The one law that certificates of format 1 cite in another form."""

from workbench.kernel import laws
from workbench.kernel.domains import definedness
from workbench.kernel.terms import TRUE, UNIT, ZERO, Term, all_of, compare, when
from workbench.kernel.theories.indexed import rise


def _telescope(total: Term, antidifference: Term) -> Term:
    """`indexed.telescope`, with "for all k" said by a sum that is defined only if each summand is."""
    if total.op != "sum":
        return TRUE
    k, first, last, body = total.args
    summand = Term("if", compare(body, "=", rise(total, antidifference, k, k)), ZERO, Term("/", UNIT, ZERO))
    each, in_order = definedness(Term("sum", k, first, last, summand)), compare(Term("+", last, UNIT), ">=", first)
    return when(all_of(each, in_order), compare(total, "=", rise(total, antidifference, first, last)))


LAWS = laws.LAWS | {"telescope": _telescope}
