"""Sums, products and quantifiers as nodes: written out if they are short, and otherwise as folds."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

from workbench.grid import functions
from workbench.grid.program import Node, Program, Sum, Unsupported
from workbench.grid.ratios import ONE, Lowers, Ratio
from workbench.kernel.evaluation import MAX_SUMMANDS
from workbench.kernel.terms import Term, body_at, number

SHORT_RANGE = 4
MAX_WRITTEN_RANGE = 256  # over an array, whose entries are variables; or of fractions, which have no fold
MAX_WRITTEN = 50_000  # bodies in one program
MAX_INDEX = 1 << 61

_FALSE, _UNDEFINED = 1, 2  # why a forall stops


def connected(p: Program, op: str, parts: Sequence[tuple[Node, Node]]) -> tuple[Node, Node]:
    """The `and` or `or` of truth values, each with where it is defined. One that settles it guards the rest."""
    defined = p.true
    for value, own in reversed(parts):
        defined = p.every(own, p.some(p.negate(value) if op == "and" else value, defined))
    return (p.every if op == "and" else p.some)(*(value for value, _ in parts)), defined


class _Range(NamedTuple):
    first: Sum
    last: Sum
    defined: Node

    @property
    def length(self) -> int:
        """Of all the indices that it may hold."""
        return max(0, self.last.high - self.first.low + 1)


class Binders:
    def __init__(self, lowering: Lowers) -> None:
        self._lowering, self._p = lowering, lowering.program
        self.summands = 0  # at least as many as the kernel would count at any point
        self._repeats = 1  # of the term being lowered, by the folds around it
        self._depth = self._written = 0

    def quantifier(self, binder: Term) -> tuple[Node, Node]:
        """`exists` is lowered as not forall not."""
        p, indices = self._p, self._range(binder)
        signed = (lambda x: x) if binder.op == "forall" else p.negate
        if self._is_short(binder, indices):
            parts = []
            for within, body in self._bodies(binder, indices):
                value, defined = self._lowering.truth(body)
                parts.append((p.some(p.negate(within), signed(value)), p.some(p.negate(within), defined)))
            value, defined = connected(p, "and", parts)
        else:
            with self._loop(binder, indices) as (body, fold):
                value, defined = self._lowering.truth(body)
            stop = fold("first", p.select(defined, p.select(signed(value), Sum(0), Sum(_FALSE)), Sum(_UNDEFINED)))
            value, defined = p.zero(stop), p.negate(p.zero(stop - _UNDEFINED))
        return signed(value), p.every(indices.defined, defined)

    def total(self, binder: Term) -> tuple[Ratio, Node]:
        """A sum or a product."""
        p, indices = self._p, self._range(binder)
        if self._is_short(binder, indices):
            return self._written_total(binder, indices)
        with self._loop(binder, indices) as (body, fold):
            (top, bottom), defined = self._lowering.number(body)
            steady = bottom.level < len(p.variables) + self._depth
        if binder.op == "prod":
            value = Ratio(fold("prod", top), p.extreme("max", [fold("prod", bottom), ONE]))
        elif steady:
            value = Ratio(fold("sum", top), bottom)
        elif indices.length <= MAX_WRITTEN_RANGE:
            return self._written_total(binder, indices)
        else:
            raise Unsupported("a long sum of fractions")
        return value, p.every(indices.defined, p.zero(fold("first", p.indicator(p.negate(defined)))))

    def _written_total(self, binder: Term, indices: _Range) -> tuple[Ratio, Node]:
        p, ratios = self._p, self._lowering.ratios
        neutral = Ratio(Sum(int(binder.op == "prod")))
        parts, conditions = [neutral], [indices.defined]
        for within, body in self._bodies(binder, indices):
            value, defined = self._lowering.number(body)
            if binder.op == "sum":  # the denominator stays as it is, so that constants stay constants
                parts.append(value._replace(numerator=p.select(within, value.numerator, Sum(0))))
            else:
                parts.append(ratios.select(within, value, neutral))
            conditions.append(p.some(p.negate(within), defined))
        return ratios.total(parts) if binder.op == "sum" else ratios.product(parts), p.every(*conditions)

    def _range(self, binder: Term) -> _Range:
        (first, begins), (last, ends) = map(self._lowering.integer, binder.outside)
        indices = _Range(first, last, self._p.every(begins, ends))
        self.summands += self._repeats * indices.length
        if self.summands > MAX_SUMMANDS and not self._lowering.patient:
            raise Unsupported("more summands than the kernel could confirm")
        return indices

    @staticmethod
    def _is_short(binder: Term, indices: _Range) -> bool:
        over_array = any(x.op == "sequence" for x in binder.args[-1].free)
        empty = (indices.last - indices.first).high < 0
        return empty or indices.length <= (MAX_WRITTEN_RANGE if over_array else SHORT_RANGE)

    def _bodies(self, binder: Term, indices: _Range) -> Iterator[tuple[Node, Term]]:
        """The body at each index that may be in the range, and whether it is."""
        p, (first, last, _) = self._p, indices
        if (last - first).high < 0:
            return
        self._written += indices.length
        if self._written > MAX_WRITTEN:
            raise Unsupported("too many terms to write out")
        for k in range(first.low, last.high + 1):
            yield p.every(p.nonnegative(-first + k), p.nonnegative(last - k)), body_at(binder, number(k))

    @contextmanager
    def _loop(self, binder: Term, indices: _Range) -> Iterator[tuple[Term, Callable[[str, Sum], Sum]]]:
        """Gives the body, to be lowered meanwhile, and a function that makes folds over the range."""
        p, (first, last, defined) = self._p, indices
        if indices.length > MAX_INDEX:
            raise Unsupported("a range too long to go through")
        index = p.input(first.low, last.high, depends=1 << len(p.variables) + self._depth)
        count = p.select(defined, p.clamped(last - first + 1, 0, indices.length), Sum(0))
        self._depth, self._repeats = self._depth + 1, self._repeats * indices.length
        try:
            body = body_at(binder, self._lowering.standing_for(index))
            yield body, lambda op, term: functions.fold(p, op, index, first, count, term)
        finally:
            self._depth, self._repeats = self._depth - 1, self._repeats // indices.length
