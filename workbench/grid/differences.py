"""Polynomials in a loop's variable, stepped by forward differences: as many additions as the degree, and no product.

The differences are kept modulo 2^bits. That map respects sums and products, and the polynomial's own value is known to
fit the width, so the value is exact.
"""

from __future__ import annotations

from collections.abc import Callable
from functools import cache
from itertools import pairwise
from typing import TYPE_CHECKING

from workbench.grid.program import Node

if TYPE_CHECKING:
    from workbench.grid.vectors import Function, Value

MAX_DEGREE = 4


class Differences:
    def __init__(self, f: Function, variable: Node, start: Node) -> None:
        self._f, self._variable, self._start = f, variable, start
        self.degree: Callable[[Node], int] = cache(self._degree)
        self._sample: Callable[[Node, int, int], Value] = cache(self._evaluate)

    def _degree(self, node: Node) -> int:
        """More than MAX_DEGREE if the node is no polynomial."""
        if node is self._variable or node.level < self._variable.level:
            return int(node is self._variable)
        if node.op not in ("add", "sub", "mul"):
            return MAX_DEGREE + 1
        return sum(map(self.degree, node.args)) if node.op == "mul" else max(map(self.degree, node.args))

    def table(self, bits: int, node: Node, minus: Node | None = None) -> list[Value]:
        """The value of node - minus in the first round, then its differences of each order."""
        f, degree = self._f, max(map(self.degree, (node, minus or node)))
        row = [self._sample(node, bits, k) for k in range(degree + 1)]
        if minus:
            row = [f.binary("sub", x, self._sample(minus, bits, k)) for k, x in enumerate(row)]
        table = []
        while row:
            table.append(row[0])
            row = [f.binary("sub", later, earlier) for earlier, later in pairwise(row)]
        return table

    def _evaluate(self, node: Node, bits: int, k: int) -> Value:
        f = self._f
        if node is self._variable:
            return f.binary("add", self._outer(self._start, bits), k)
        if not self.degree(node):
            return self._outer(node, bits)
        return f.binary(node.op, *(self._sample(arg, bits, k) for arg in node.args))

    def _outer(self, node: Node, bits: int) -> Value:
        return self._f.resize(self._f.value(node, max(bits, node.bits)), bits)
