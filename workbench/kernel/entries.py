"""A formula about matrices of definite sizes, written out in their entries. It keeps its value and its domain."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import Any

from workbench.kernel import numbers
from workbench.kernel.domains import admits, definedness, domain
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Rational, Undecided
from workbench.kernel.operators import COEFFICIENT, MATRIX
from workbench.kernel.terms import (
    FALSE,
    TRUE,
    ZERO,
    Claim,
    Term,
    body_at,
    number,
    renamed,
    spelled_out,
    substitute,
    unfold,
)
from workbench.kernel.values import MAX_ENTRIES, Matrix, as_matrix, of_entries

MAX_OPERATIONS = 200_000  # on entries, in writing out one formula

Sizes = frozenset[tuple[Term, int]]  # the values of some integer variables


def sizes_of(claim: Claim) -> dict[int, tuple[Term, int]]:
    """The hypotheses `n = 2` that fix an integer variable, by position."""
    found: dict[Term, tuple[int, int]] = {}
    for position, hypothesis in enumerate(claim.hypotheses):
        match hypothesis:
            case Term(op="=", args=(Term(op="int") as n, Term(op="num", value=size))) if size.denominator == 1:
                found.setdefault(n, (position, size.numerator))
    return {position: (n, size) for n, (position, size) in found.items()}


def written_out(claim: Claim, sizes: Sizes) -> Claim:
    """What the claim says at these sizes, hypothesis by hypothesis, with a real variable for each entry."""
    formulas = (*claim.hypotheses, claim.goal)
    free = frozenset[Term]().union(*(formula.free for formula in formulas))
    if len({x.value for x in free}) < len(free) or (claim.has_matrices and any("[" in x.value for x in free)):
        raise ValueError("two variables have one name, or one has the name of an entry")
    *hypotheses, goal = (write_out(formula, sizes) for formula in formulas)
    return Claim(tuple(hypotheses), goal)


@lru_cache(maxsize=1 << 12)
def write_out(term: Term, sizes: Sizes) -> Any:
    """A term without matrices, or a Matrix of such terms. Raises Undecided; for a matrix, also Undefined."""
    return _Writer(dict(sizes)).write(term)


class _Writer:
    """The Arithmetic of entries that are formulas."""

    def __init__(self, sizes: Mapping[Term, int]) -> None:
        self._sizes = {n: number(size) for n, size in sizes.items()}
        self._written: dict[Term, Any] = {}
        # Of a matrix: the entries on the way to it that may be undefined.
        self._needs: dict[Term, dict[Term, None]] = {}
        self._operations = 0

    def write(self, term: Term) -> Any:
        if term not in self._written:
            try:
                self._written[term] = self._compute(term) if term.has_matrices else substitute(term, self._sizes)
            except Undefined:
                if term.sort in (MATRIX, COEFFICIENT):
                    raise
                self._written[term] = _no_value(term)
        return self._written[term]

    def _compute(self, term: Term) -> Any:
        operator = term.operator
        if operator.chosen:
            raise Undecided(f"'{term.op}' is not written out")
        if longer := spelled_out(term):
            return self._after(term, [longer], self.write(longer))
        if term.op == "^" and term.args[0].op == "norm" and term.args[1] is number(2):
            return self.write(Term("squares", *term.args[0].args))  # without the root, which has no derivative at 0
        if term.op == "call" and term.value.body:
            return self._call(term)
        if term.op == "grad":
            return self._gradient(term)
        if term.op == "defined" and term.args[0].sort == MATRIX:
            return self._is_defined(term)
        if operator.unrolled:
            return self._unrolled(term)
        if operator.of_entries:
            if (result := of_entries(term, self, [self.write(arg) for arg in term.args])) is None:
                raise Undefined(term)
            return self._after(term, term.args, result)
        if operator.binds:  # with its variable kept apart from the sizes and the entries
            fresh = renamed(Term(term.args[0].op, value=term.args[0].value.replace("[", "(")), term, *self._sizes)
            bodies = (substitute(body, {term.args[0]: fresh}) for body in term.scope)
            return Term(term.op, fresh, *map(self.write, (*term.outside, *bodies)))
        return Term(term.op, *map(self.write, term.args), value=term.value)

    def _after(self, term: Term, parts: Sequence[Term], result: Any) -> Any:
        """The result, which has a value only if all of the parts have: a trace does not hide an undefined entry."""
        needs: dict[Term, None] = {}
        for part in parts:
            written = self.write(part)
            entries = written if part.sort == COEFFICIENT else as_matrix(written).entries
            needs |= self._needs.get(part, {})
            needs |= {entry: None for entry in entries if isinstance(entry, Term) and definedness(entry) is not TRUE}
        if not isinstance(result, Term):
            self._needs[term] = needs
            return result
        needs.pop(result, None)
        return Term("after", *needs, result) if needs else result

    def _is_defined(self, term: Term) -> Term:
        """Of a matrix. Where its shapes do not fit the statement is false, and not itself undefined."""
        try:
            return Term("defined", self._after(term, term.args, ZERO))
        except Undefined:
            return FALSE

    def _call(self, call: Term) -> Any:
        body = unfold(call, call.value.body)
        inside = admits(call)
        guard = [] if inside is TRUE else [Term("if", inside, ZERO, _no_value(ZERO))]
        return self._after(call, [*call.args, *guard, body], self.write(body))

    def _unrolled(self, binder: Term) -> Any:
        bounds = binder.outside
        first, last = (self.whole(self.write(bound)) for bound in bounds)
        if first is None or last is None:
            raise Undefined(binder)
        if last - first > MAX_ENTRIES:
            raise Undecided(f"more than {MAX_ENTRIES:,} summands")
        assert binder.operator.unrolled
        longer = binder.operator.unrolled(binder, [body_at(binder, number(k)) for k in range(first, last + 1)])
        return self._after(binder, [longer], self.write(longer))

    def _gradient(self, term: Term) -> Any:
        """Each entry is a derivative by one entry, with the others where they are."""
        x, at, _ = term.args
        fresh = renamed(Term(x.op, *x.args, value=x.value.replace("[", "(")), term)
        function = self.write(body_at(term, fresh))
        unknowns, values = as_matrix(self.write(fresh)), as_matrix(self.write(at))
        if unknowns.shape != values.shape:
            raise Undefined(term)
        point = dict(zip(unknowns.entries, values.entries, strict=True))
        slopes = tuple(Term("diff", u, point[u], substitute(function, point | {u: u})) for u in point)
        result = Matrix(*values.shape, slopes) if term.sort == MATRIX else slopes[0]
        return self._after(term, [at, body_at(term, at)], result)

    def constant(self, x: Rational) -> Term:
        return number(x)

    def apply(self, op: str, *entries: Term) -> Term:
        self._operations += len(entries)
        if self._operations > MAX_OPERATIONS:
            raise Undecided("matrices that are too large to write out")
        if op in ("+", "*", "min", "max") and len(entries) == 1:
            return entries[0]
        return Term(op, *entries)

    def dot(self, xs: Sequence[Term], ys: Sequence[Term]) -> Term:
        return self.apply("+", *(self.apply("*", x, y) for x, y in zip(xs, ys, strict=True))) if xs else ZERO

    def every(self, truths: Sequence[Term]) -> Term:
        """Unlike `and`, it has no value unless each of them has."""
        if len(truths) == 1:
            return truths[0]
        partial = [truth for truth in truths if domain(truth) is not TRUE]
        return Term("after", *partial, Term("and", *truths)) if partial else Term("and", *truths)

    def whole(self, entry: Term) -> int | None:
        if entry.free:
            raise Undecided("a size or an index that is not fixed")
        return numbers.whole(evaluate(entry, {}))


def _no_value(term: Term) -> Term:
    quotient = Term("/", ZERO, ZERO)
    return Term("=", quotient, ZERO) if term.boolean else quotient
