"""Sums of matrices or of random variables are compared by their summands."""

from collections.abc import Iterator

from workbench.audit.interpret.operations import MOMENTS, OF_MATRICES, Operation, kind_of, operations_in
from workbench.audit.interpret.terms import name_of, rebuilt
from workbench.audit.reduce.steps import UNCHANGED, Irreducible, Reduction
from workbench.kernel.terms import UNIT, Term, minus, substitute, subterms, variable

_INDEX = variable("κ", integer=True)


def at_one_index(link: Term) -> Iterator[Reduction]:
    """A sum is its length times the mean of its summands, so what holds at each index holds of the sums."""
    sums = [part for part in subterms(link) if part.op == "sum"]
    has_one_range = len({part.outside for part in sums}) == 1
    is_taken = any(_INDEX.value in x.value for x in link.free)
    yield UNCHANGED
    if has_one_range and link.op == "=" and operations_in(link) & (OF_MATRICES | MOMENTS) and not is_taken:
        yield Reduction(_summands, "comparing the summands", refutes=False)


def _summands(term: Term) -> Term:
    places = [index for index, arg in enumerate(term.args) if _has_a_sum(arg)]
    if term.op == "sum" and not places:
        k, first, last, body = term.args
        return Term("*", Term("+", minus(last, first), UNIT), rebuilt(substitute(body, {k: _INDEX}), _as_a_letter))
    is_linear = term.op in ("+", "neg") or kind_of(term) is Operation.MEAN
    is_linear |= len(places) == 1 and (term.op == "*" or (term.op == "/" and places == [0]))
    if places and not is_linear:
        raise Irreducible("a sum stands in a function, a product of sums or another sum")
    return Term(term.op, *map(_summands, term.args), value=term.value) if places else term


def _has_a_sum(term: Term) -> bool:
    return any(part.op == "sum" for part in subterms(term))


def _as_a_letter(term: Term) -> Term:
    """x_κ has the sort of x, and is random if x is."""
    is_member = term.op == "call" and term.args == (_INDEX,) and name_of(term).endswith("_")
    return variable(name_of(term) + _INDEX.value, integer=False) if is_member else term
