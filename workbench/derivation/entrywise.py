"""A result about numbers, used at matrices: it is used once at each entry."""

from collections.abc import Mapping, Sequence
from functools import reduce
from itertools import product

from workbench.errors import InputError
from workbench.kernel.entries import sizes_of, write_out
from workbench.kernel.evaluation import Undefined
from workbench.kernel.numbers import Undecided
from workbench.kernel.operators import MATRIX
from workbench.kernel.terms import TRUE, UNIT, Claim, Term, number, renamed, substitute, subterms, variable
from workbench.kernel.values import as_matrix
from workbench.notation.definitions import Rereading
from workbench.notation.overloading import applied

# A conjunction of these says of each entry what it says of the matrices.
_SAME_FOR_ENTRIES = ["and", "=", "<", "<=", ">", ">=", "+", "neg", "*", "/", "abs", "num", "int", "real"]


class Entrywise:
    def __init__(self, values: Mapping[Term, Term]) -> None:
        """`values` gives the result's variables theirs."""
        self._values = values
        self.matrices = {x: value for x, value in values.items() if x.op in ("int", "real") and value.sort == MATRIX}

    def at_each_entry(self, hypotheses: tuple[Term, ...]) -> list[dict[Term, Term]] | None:
        """The values, with each entry in turn for the matrices. None unless the sizes are fixed."""
        if not self.matrices:
            return [dict(self._values)]
        sizes = frozenset(sizes_of(Claim(hypotheses, TRUE)).values())
        try:
            shapes = {as_matrix(write_out(Term("zeros", *x.shape), sizes)).shape for x in self.matrices.values()}
        except (Undecided, Undefined):
            return None
        if len(shapes) > 1 or 0 in min(shapes):
            raise InputError("the matrices that are substituted have to have one shape, and some entries")
        rows, columns = (map(number, range(1, size + 1)) for size in shapes.pop())
        return [self._at(i, j) for i, j in product(rows, columns)]

    def _at(self, i: Term, j: Term) -> dict[Term, Term]:
        return {**self._values, **{x: Term("entry", value, i, j) for x, value in self.matrices.items()}}

    def lifted(self, formula: Term) -> Term:
        """That the formula holds at every entry: in the matrices themselves, where that says the same."""
        if formula.free.isdisjoint(self.matrices):
            return substitute(formula, self._values)
        if all(term.op in _SAME_FOR_ENTRIES or _is_square(term) for term in subterms(formula)):
            return _ByEntries(self._values)(formula)
        return self.at_any_entry(formula, ())[0]

    def at_any_entry(self, formula: Term, others: Sequence[Term]) -> tuple[Term, dict[Term, Term]]:
        """The formula under two quantifiers, and the values at their indices, which are new to the other terms."""
        i, j = (renamed(variable(name, integer=True), formula, *self._values.values(), *others) for name in "ij")
        (rows, columns), values = next(iter(self.matrices.values())).shape, self._at(i, j)
        return Term("forall", i, UNIT, rows, Term("forall", j, UNIT, columns, substitute(formula, values))), values


def _is_square(term: Term) -> bool:
    return term.op == "^" and term.args[1] is number(2)


class _ByEntries(Rereading):
    """Products, squares and quotients of matrices are those of their entries."""

    def apply(self, op: str, *args: Term) -> Term:
        matrices = [x for x in args if x.sort == MATRIX]
        if op == "^" and matrices:
            return applied("⊙", args[0], args[0])
        if op == "*" and matrices[1:]:
            entries = reduce(lambda x, y: applied("⊙", x, y), matrices)
            numbers = [x for x in args if x.sort != MATRIX]
            return applied("*", *numbers, entries) if numbers else entries
        return applied("⊘" if op == "/" and args[1].sort == MATRIX else op, *args)
