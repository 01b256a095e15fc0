"""Truth values, cases and definitions. Connectives read from left to right, and guard what follows."""

from typing import Any

from workbench.kernel.derivatives import UNKNOWN, Differentiation, Slope
from workbench.kernel.domains import admits, definedness
from workbench.kernel.evaluation import Evaluation, Undefined
from workbench.kernel.numbers import Undecided, is_rational
from workbench.kernel.operators import MATRIX, NUMBER, TRUTH, Operator, declare
from workbench.kernel.terms import TRUE, ZERO, Definition, Shape, Term, all_of, compare, substitute, unfold, when
from workbench.kernel.values import as_matrix


def _all(term: Term, at: Evaluation) -> bool:
    return all(map(at.value, term.args))


def _any(term: Term, at: Evaluation) -> bool:
    return any(map(at.value, term.args))


def _implies(term: Term, at: Evaluation) -> bool:
    return not at.value(term.args[0]) or at.value(term.args[1])


def _guarded(term: Term) -> Term:
    """Each argument has to be defined, unless one before it has settled the matter."""
    rest = TRUE
    for arg in reversed(term.args):
        rest = all_of(definedness(arg), when(Term("not", arg) if term.op == "or" else arg, rest))
    return rest


def _steady(term: Term, moving: Differentiation) -> Slope:
    return Slope(ZERO, all_of(*(moving.slope(arg).where for arg in term.args)))


def _defined(term: Term, at: Evaluation) -> bool:
    try:
        at.value(term.args[0])
    except Undefined:
        return False
    return True


declare(
    Operator("and", "b*", TRUTH, value=_all, domain=_guarded, derivative=_steady, lazy=True),
    Operator("or", "b*", TRUTH, value=_any, domain=_guarded, derivative=_steady, lazy=True),
    Operator("implies", "bb", TRUTH, value=_implies, domain=_guarded, derivative=_steady, lazy=True),
    Operator("not", "b", TRUTH, value=lambda p: not p, derivative=lambda *_: Slope(ZERO)),
    Operator("iff", "bb", TRUTH, value=lambda p, q: p == q, derivative=lambda *_: Slope(ZERO)),
    Operator("defined", "[nbm]", TRUTH, value=_defined, derivative=_steady, lazy=True),
)


def _chosen(term: Term, at: Evaluation) -> Any:
    test, then, otherwise = term.args
    return at.value(then if at.value(test) else otherwise)


def _if_domain(term: Term) -> Term:
    test, then, otherwise = term.args
    return all_of(definedness(test), when(test, definedness(then)), when(Term("not", test), definedness(otherwise)))


def _if_laws(term: Term) -> Term:
    test, then, otherwise = term.args
    return TRUE if term.boolean else Term("if", test, compare(term, "=", then), compare(term, "=", otherwise))


def _if_slope(term: Term, moving: Differentiation) -> Slope:
    """Where the test is the same nearby, so is the branch."""
    test = term.args[0]
    steady, then, otherwise = map(moving.slope, term.args)
    value = then.value if then.value is otherwise.value else Term("if", test, then.value, otherwise.value)
    where = then.where if then.where is otherwise.where else Term("if", test, then.where, otherwise.where)
    return Slope(value, all_of(steady.where, where))


declare(
    Operator(
        "if",
        "bnn|bbb",
        lambda term: term.args[1].sort,
        value=_chosen,
        domain=_if_domain,
        laws=_if_laws,
        derivative=_if_slope,
        lazy=True,
    ),
    # No author writes these two. `after` is its last argument, where all of them are defined.
    Operator(
        "after",
        "[nb]+",
        lambda term: term.args[-1].sort,
        value=lambda *values: values[-1],
        derivative=lambda term, *slopes: Slope(slopes[-1]),
    ),
    # A statement that is no comparison of polynomials enters the algebra as this number.
    Operator("indicator", "b", NUMBER, value=int, integer=True),
)


def _call_sort(call: Term) -> str | Shape:
    name, parameters, body, domain, _ = call.value
    if len(call.args) != len(parameters) or len({p.value for p in parameters}) != len(parameters):
        raise ValueError(f"'{name}' needs distinct parameters, and an argument for each")
    for parameter, arg in zip(parameters, call.args, strict=True):
        if not parameter.operator.variable or parameter.op == "int" or (body is None and parameter.op != "real"):
            raise ValueError(f"'{name}' has a parameter that is no variable, or one of the wrong sort")
        if not stands_for(arg, parameter):
            raise ValueError(f"'{name}' is given the wrong sort of argument for {parameter.value}")
    mentioned = domain.free.union((body or domain).free, *(p.free for p in parameters))
    if not domain.boolean or not mentioned <= set(parameters) or (body or ZERO).sort not in (NUMBER, TRUTH, MATRIX):
        raise ValueError(f"'{name}' is not a formula in its parameters alone")
    if body and body.sort == MATRIX:
        values = dict(zip(parameters, call.args, strict=True))
        return Shape(*(substitute(size, values) for size in body.shape))
    return (body or ZERO).sort


def stands_for(value: Term, x: Term) -> bool:
    """Whether the value is of a sort that can replace the variable."""
    if x.op == "matrix":
        return value.sort in (NUMBER, x.sort)
    return value.sort == x.sort and (x.op != "sequence" or value.args == x.args)


def _call(call: Term, at: Evaluation) -> Any:
    name, _, body, _, _ = call.value
    arguments = at.arguments(call.args)
    if not at.value(admits(call)):
        return None
    if body:
        value = at.value(unfold(call, body))
        return as_matrix(value).entries[0] if call.sort == NUMBER else value  # a size of 1 need not be written as 1
    if not all(map(is_rational, arguments)):
        raise Undecided(f"'{name}' at an irrational argument")
    try:
        return at.point[name][tuple(arguments)]
    except KeyError:
        raise Undecided(f"'{name}' has no known value here") from None


def _call_domain(call: Term) -> Term:
    inside = admits(call)
    own = all_of(definedness(inside), inside, definedness(unfold(call, call.value.body or ZERO)))
    return all_of(*map(definedness, call.args), own)


def _call_slope(call: Term, moving: Differentiation) -> Slope:
    if call.value.body is None:
        return UNKNOWN
    inside, body = admits(call), moving.slope(unfold(call, call.value.body))
    steady = (moving.slope(part).where for part in (*call.args, inside))
    return Slope(body.value, all_of(*steady, inside, body.where))


declare(
    Operator(
        "call",
        ".*",
        _call_sort,
        value=_call,
        domain=_call_domain,
        derivative=_call_slope,
        lazy=True,
        carries=Definition,
    )
)
