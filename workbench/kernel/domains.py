"""Where a term has a value, as a formula."""

from functools import lru_cache

from workbench.kernel.terms import TRUE, Term, all_of, compare, spelled_out, unfold


@lru_cache(maxsize=1 << 14)
def definedness(term: Term) -> Term:
    """A formula whose total value (see `laws`) says whether `evaluate` gives the term a value."""
    if not term.operator.domain and (longer := spelled_out(term)):
        return definedness(longer)
    if term.operator.lazy:
        return domain(term)
    return all_of(*map(definedness, term.args), domain(term))


@lru_cache(maxsize=1 << 14)
def domain(term: Term) -> Term:
    """Where a strict operator is defined, given that its arguments are; where a lazy one is defined."""
    if not term.operator.domain and (longer := spelled_out(term)):
        given = {definedness(arg) for arg in term.outside}
        return _without(definedness(longer), given)
    return term.operator.domain(term) if term.operator.domain else TRUE


def _without(formula: Term, given: set[Term]) -> Term:
    if formula in given:
        return TRUE
    return all_of(*(_without(part, given) for part in formula.args)) if formula.op == "and" else formula


def same_shape(x: Term, rows: Term, columns: Term) -> Term:
    """That the matrix has this shape."""
    return all_of(same_size(x.shape.rows, rows), same_size(x.shape.columns, columns))


def same_size(m: Term, n: Term) -> Term:
    return TRUE if m is n else compare(m, "=", n)


def admits(call: Term) -> Term:
    """That the arguments of a call have the shapes of its definition's parameters, and lie in its domain."""
    pairs = zip(call.value.parameters, call.args, strict=True)
    shapes = (same_shape(arg, *(unfold(call, size) for size in p.args)) for p, arg in pairs if p.op == "matrix")
    return all_of(*shapes, unfold(call, call.value.domain))
