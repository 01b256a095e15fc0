"""Two continuous functions with one Laplace transform are equal, so an inverse is checked by transforming the link."""

from collections.abc import Iterator

from workbench.audit.interpret.operations import TIME, Operation, kind_of, laplace_transform, operations_in
from workbench.audit.reduce.steps import UNCHANGED, Irreducible, Reduction
from workbench.kernel.terms import Term

_INVERSE = Operation.INVERSE_LAPLACE


def transformed(link: Term) -> Iterator[Reduction]:
    if link.op == "=" and sum(_INVERSE in operations_in(side) for side in link.args) == 1:
        yield Reduction(_transform, "taking the Laplace transform")
    else:
        yield UNCHANGED


def _transform(term: Term) -> Term:
    if _INVERSE not in operations_in(term):
        return laplace_transform(term)
    if kind_of(term) is _INVERSE:
        _, time, body = term.args
        if time is TIME and not operations_in(body):
            return body
    elif term.op in ("+", "neg"):
        return Term(term.op, *map(_transform, term.args))
    elif term.op == "*" and sum(TIME in factor.free for factor in term.args) == 1:
        return Term("*", *(_transform(x) if TIME in x.free else x for x in term.args))
    raise Irreducible("an inverse transform is read only in a linear combination")
