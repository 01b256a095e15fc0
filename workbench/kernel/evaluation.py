"""What a term means: its value at a point."""

from __future__ import annotations

import operator
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from copy import copy
from typing import Any, Literal

from workbench.kernel import numbers
from workbench.kernel.numbers import Number, Rational, Undecided
from workbench.kernel.operators import OPERATORS
from workbench.kernel.terms import Claim, Term, spelled_out
from workbench.kernel.values import Point, of_entries

MAX_SUMMANDS = 100_000  # in one evaluation, all sums, products and quantifiers together

Truth = Literal["outside", "true", "false", "undefined"]

RELATIONS = dict(zip(("=", "!=", "<", "<=", ">", ">="), (
    operator.eq, operator.ne, operator.lt, operator.le, operator.gt, operator.ge), strict=True))  # fmt: skip


class Undefined(ArithmeticError):
    """`term` divides by zero or leaves a domain."""

    def __init__(self, term: Term) -> None:
        super().__init__(term)
        self.term = term


def evaluate(term: Term, point: Point, tick: Callable[[], object] = object) -> Any:
    """The term's Number, Matrix or truth value. Raises Undefined or Undecided. `tick` may raise, to stop a long sum."""
    return Evaluation(point, tick).value(term)


def standing(claim: Claim, point: Point, tick: Callable[[], object] = object) -> Truth:
    """How the claim fares at a point, which is `outside` unless it meets the hypotheses. May raise Undecided."""
    return Evaluation(point, tick).standing(claim)


class Evaluation:
    """The values of terms at one point. Each subterm is computed once."""

    def __init__(self, point: Point, tick: Callable[[], object] = object) -> None:
        self.point, self.tick = point, tick
        self._root, self._summands = self, 0
        self._outer: Evaluation | None = None  # under a binder: the evaluation around it
        self._bound: frozenset[Term] = frozenset()
        self._known: dict[Term, Any] = {}  # a value, or the error that stands in its place

    def binding(self, values: Mapping[Term, Any]) -> Evaluation:
        """The evaluation under a binder. What does not mention its variables is left to this one."""
        inner = copy(self)
        inner._outer, inner._bound, inner._known = self, frozenset(values), dict(values)
        return inner

    def count_summand(self) -> None:
        self.tick()
        self._root._summands += 1
        if self._root._summands > MAX_SUMMANDS:
            raise Undecided(f"more than {MAX_SUMMANDS} summands")

    def standing(self, claim: Claim) -> Truth:
        self._summands = 0
        if not all(map(self.holds, claim.hypotheses)):
            return "outside"
        try:
            return "true" if self.value(claim.goal) else "false"
        except Undefined:
            return "undefined"

    def holds(self, formula: Term) -> bool:
        try:
            return bool(self.value(formula))
        except Undefined:
            return False

    def value(self, term: Term) -> Any:
        level = self
        while level._outer and level._bound.isdisjoint(term.free):
            level = level._outer
        if (result := level._known.get(term)) is None:
            try:
                result = level._compute(term)
            except (Undefined, Undecided) as error:
                result = error
            level._known[term] = result
        if isinstance(result, ArithmeticError):
            raise result
        return result

    def arguments(self, terms: Sequence[Term]) -> list[Any]:
        try:
            return [self.value(term) for term in terms]
        except Undecided:
            for term in terms:  # one that is undefined settles the matter
                with suppress(Undecided):
                    self.value(term)
            raise

    def _compute(self, term: Term) -> Any:
        record = OPERATORS[term.op]
        if longer := record.equals and spelled_out(term):
            result = self.value(longer)
        elif record.value and record.lazy:
            result = record.value(term, self)
        elif record.value:
            result = record.value(*self.arguments(term.args))
        else:
            result = of_entries(term, self, self.arguments(term.args))
        if result is None:
            raise Undefined(term)
        return result

    # The Arithmetic of entries that are numbers.

    def constant(self, x: Rational) -> Number:
        return x

    def apply(self, op: str, *entries: Number) -> Any:
        record = OPERATORS[op]
        if record.value:
            return record.value(*entries)
        names = [Term("real", value=f"entry {i}") for i in range(len(entries))]
        with suppress(Undefined):
            return self.binding(dict(zip(names, entries, strict=True))).value(Term(op, *names))
        return None

    def dot(self, xs: Sequence[Number], ys: Sequence[Number]) -> Number:
        self.tick()
        return numbers.dot(xs, ys)

    def every(self, truths: Sequence[bool]) -> bool:
        return all(truths)

    def whole(self, entry: Number) -> int | None:
        return numbers.whole(entry)
