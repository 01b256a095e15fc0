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
    def __init__(self, f: Function, variable: Node, first: Value, stride: int) -> None:
        """The variable is `first` in the first round, and grows by `stride`."""
        self._f, self._variable, self._first, self._stride = f, variable, first, stride
        self.degree: Callable[[Node], int] = cache(self._degree)
        self._sample: Callable[[Node, int, int], Value] = cache(self._evaluate)

    def _degree(self, node: Node) -> int:
        """More than MAX_DEGREE if the node is no polynomial."""
        if node is self._variable or node.level < self._variable.level:
            return int(node is self._variable)
        if node.op not in ("add", "sub", "mul"):
            return MAX_DEGREE + 1
        return sum(map(self.degree, node.args)) if node.op == "mul" else max(map(self.degree, node.args))

    def suits(self, node: Node) -> bool:
        return 0 < self.degree(node) <= MAX_DEGREE

    def table(self, bits: int, node: Node, minus: Node | None = None) -> list[Value]:
        """The value of node - minus in the first round, then its differences of each order."""
        f, degree = self._f, max(map(self.degree, (node, minus or node)))
        row = [self._sample(node, bits, k) for k in range(degree + 1)]
        if minus:
            row = [f.binary("sub", x, self._sample(minus, bits, k)) for k, x in enumerate(row)]
        return _leading(row, lambda later, earlier: f.binary("sub", later, earlier))

    def residues(self, bits: int, node: Node, modulus: int) -> list[Value]:
        """The same table modulo a constant. Round k reads only the first k + 1 samples, which lie within the loop."""
        f, wide = self._f, max(bits, node.bits)

        def reduced(x: Value) -> Value:
            rest = f.binary("srem", x, modulus)
            return f.select(f.compare("slt", rest, 0), f.binary("add", rest, modulus), rest)

        row = [f.resize(reduced(self._sample(node, wide, k)), bits) for k in range(self.degree(node) + 1)]
        return _leading(row, lambda later, earlier: reduced(f.binary("sub", later, earlier)))

    def _evaluate(self, node: Node, bits: int, k: int) -> Value:
        f = self._f
        if node is self._variable:
            return f.binary("add", f.resize(self._first, bits), k * self._stride)
        if not self.degree(node):
            return f.resize(f.value(node, max(bits, node.bits)), bits)
        return f.binary(node.op, *(self._sample(arg, bits, k) for arg in node.args))


def _leading(row: list[Value], subtract: Callable[[Value, Value], Value]) -> list[Value]:
    table = []
    while row:
        table.append(row[0])
        row = [subtract(later, earlier) for earlier, later in pairwise(row)]
    return table
