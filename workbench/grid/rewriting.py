"""Comparisons multiplied out branch by branch, where that leaves the innermost loop less to do.

The two sides of a comparison often share most of their terms, but only once each `if` has taken its branch. What is
left is put in Horner's form, so that its coefficients are computed by the outer loops, and in the fewest bits.
"""

from __future__ import annotations

from collections import Counter
from contextlib import suppress
from itertools import product
from math import gcd

from workbench.grid.lowering import Lowered
from workbench.grid.program import Node, Program, Sum, Unsupported, as_sum, needed

MAX_TERMS, MAX_BRANCHINGS, MAX_NODES = 100, 4, 400
GAIN = 0.8  # of the work, at most, is left by a rewriting that is kept

Monomial = tuple[Node, ...]  # in the order of their indices, with repeats
Expansion = dict[Monomial, int]


def rewritten(p: Program, lowered: Lowered) -> Lowered:
    """The same question, with the same values."""
    if len(needed(lowered.roots)) > MAX_NODES:
        return lowered
    truth = _Rewriting(p).truth
    with suppress(Unsupported):
        other = lowered._replace(conditions=tuple(map(truth, lowered.conditions)), violation=truth(lowered.violation))
        if _work(p, other) < GAIN * _work(p, lowered):
            return other
    return lowered


def _work(p: Program, lowered: Lowered) -> float:
    """Each loop is taken to have eight rounds."""
    nodes = (node for node in needed(lowered.roots) if node.args)
    return sum(max(1, node.working_bits / 16) ** 1.5 / 8.0 ** (len(p.variables) - node.level) for node in nodes)


class _Rewriting:
    def __init__(self, p: Program) -> None:
        self._p, self._innermost = p, len(p.variables)
        self._truths: dict[Node, Node] = {}
        self._expansions: dict[Node, Expansion] = {}

    def truth(self, node: Node) -> Node:
        if node.level < self._innermost:
            return node
        if node not in self._truths:
            self._truths[node] = self._rewrite(node)
        return self._truths[node]

    def _rewrite(self, node: Node) -> Node:
        p = self._p
        connectives = {"not": p.negate, "and": p.every, "or": p.some, "xor": p.differ}
        if connective := connectives.get(node.op):
            return connective(*map(self.truth, node.args))  # type: ignore[operator, no-any-return]
        if node.op in ("le", "eq"):
            with suppress(Unsupported):
                left, right = map(self._expansion, node.args)
                return self._by_branch(node.op, _added(right, left, -1), MAX_BRANCHINGS)
        return node

    def _expansion(self, node: Node) -> Expansion:
        if node not in self._expansions:
            if node.op in ("add", "sub", "mul"):
                x, y = map(self._expansion, node.args)
                result = _multiplied(x, y) if node.op == "mul" else _added(x, y, 1 if node.op == "add" else -1)
            else:
                result = _added({}, {(): node.low}, 1) if node.op == "const" else {(node,): 1}
            self._expansions[node] = result
        return self._expansions[node]

    def _by_branch(self, op: str, gap: Expansion, branchings: int) -> Node:
        """Whether the gap is at least 0, or is 0."""
        selects = (x for monomial in gap for x in monomial if x.op == "select" and x.level == self._innermost)
        if not (select := max(selects, key=lambda x: x.index, default=None)):
            return self._compared(op, self._horner(gap))
        if not branchings:
            raise Unsupported("too many branches")
        condition, *arms = select.args
        cases = (_substituted(gap, select, self._expansion(arm)) for arm in arms)
        return self._p.choose(self.truth(condition), *(self._by_branch(op, case, branchings - 1) for case in cases))

    def _horner(self, polynomial: Expansion) -> Sum:
        atoms = (x for monomial in polynomial for x in monomial)
        if not (x := max(atoms, key=lambda x: (x.level, x.index), default=None)):
            return Sum(polynomial.get((), 0))
        quotient = {_without(monomial, x): c for monomial, c in polynomial.items() if x in monomial}
        rest = {monomial: c for monomial, c in polynomial.items() if x not in monomial}
        return self._p.multiply(self._horner(quotient), as_sum(x)) + self._horner(rest)

    def _compared(self, op: str, gap: Sum) -> Node:
        """What the innermost loop changes is compared with a target, which need not leave its range by much."""
        p, test = self._p, self._p.nonnegative if op == "le" else self._p.zero
        moving = Sum(0, {x: c for x, c in gap.terms.items() if x.level == gap.level})
        if gap.level < self._innermost or not (steady := gap - moving).terms:
            return test(gap)
        k = Sum(gcd(*moving.terms.values()))
        moving = moving.divided(k.constant)
        target = p.clamped(-p.divide(steady, k), moving.low - 1, moving.high + 1)
        if op == "eq":
            target = p.select(p.zero(p.modulo(steady, k)), target, Sum(moving.high + 1))
        return test(moving - target)


def _added(x: Expansion, y: Expansion, factor: int) -> Expansion:
    total = x | {monomial: x.get(monomial, 0) + factor * c for monomial, c in y.items()}
    return {monomial: c for monomial, c in total.items() if c}


def _multiplied(x: Expansion, y: Expansion) -> Expansion:
    if len(x) * len(y) > MAX_TERMS:
        raise Unsupported("too many terms")
    total = Counter[Monomial]()
    for (m, a), (n, b) in product(x.items(), y.items()):
        total[tuple(sorted(m + n, key=lambda node: node.index))] += a * b
    return {monomial: c for monomial, c in total.items() if c}


def _without(monomial: Monomial, x: Node) -> Monomial:
    """With one factor x less."""
    i = monomial.index(x)
    return monomial[:i] + monomial[i + 1 :]


def _substituted(polynomial: Expansion, x: Node, value: Expansion) -> Expansion:
    total: Expansion = {}
    for monomial, c in polynomial.items():
        term = {tuple(y for y in monomial if y is not x): c}
        for _ in range(monomial.count(x)):
            term = _multiplied(term, value)
        total = _added(total, term, 1)
    return total
