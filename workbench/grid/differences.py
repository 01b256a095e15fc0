"""Polynomials in a loop's variable, stepped by forward differences: as many additions as the degree, and no product.

The differences are kept modulo 2^bits. That map respects sums and products, and the polynomial's own value is known to
fit the width, so the value is exact.

If a constant m divides the stride, a polynomial p has the same residue r in every round. Then floor(p / m) is
(p - r) / m, a polynomial in the number of the round, and is stepped like any other.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from functools import cache
from itertools import pairwise
from math import lcm

from workbench.grid.instructions import Value
from workbench.grid.program import Node
from workbench.grid.vectors import LlvmFunction

MAX_DEGREE = 6
MAX_STRIDE = 1 << 14  # fits the narrowest lanes
MIN_ROUNDS = 256  # that a longer stride has to leave


def dealing_stride(nodes: Iterable[Node], variable: Node, lanes: int) -> int:
    """A multiple of `lanes`, and of as many of the constant divisors as the length of the loop allows."""
    stride, limit = lanes, min(MAX_STRIDE, (variable.high - variable.low) // MIN_ROUNDS)
    for period in sorted(_periods(nodes, variable).values()):
        if lcm(stride, period) <= limit:
            stride = lcm(stride, period)
    return stride


def _periods(nodes: Iterable[Node], variable: Node) -> dict[Node, int]:
    """The divisions of a polynomial by a constant, each with that constant. Operands come first in `nodes`."""
    polynomials, periods = {variable}, {}
    for node in nodes:
        if node.level < variable.level or (node.op in ("add", "sub", "mul") and polynomials.issuperset(node.args)):
            polynomials.add(node)
        elif node.op in ("div", "mod") and node.args[0] in polynomials and node.args[1].op == "const":
            periods[node] = node.args[1].low
    return periods


class Differences:
    def __init__(self, f: LlvmFunction, nodes: Iterable[Node], variable: Node, first: Value, stride: int) -> None:
        """The variable is `first` in the first round, and grows by `stride`."""
        self._f, self._variable, self._first, self._stride = f, variable, first, stride
        self._in_step = {node for node, period in _periods(nodes, variable).items() if stride % period == 0}
        self.degree: Callable[[Node], int] = cache(self._degree)
        self._sample: Callable[[Node, int, int], Value] = cache(self._evaluate)

    def _degree(self, node: Node) -> int:
        """More than MAX_DEGREE if the node is no polynomial."""
        if node is self._variable or node.level < self._variable.level:
            return int(node is self._variable)
        if node in self._in_step:
            return self.degree(node.args[0]) if node.op == "div" else 1
        if node.op not in ("add", "sub", "mul"):
            return MAX_DEGREE + 1
        return sum(map(self.degree, node.args)) if node.op == "mul" else max(map(self.degree, node.args))

    def suits(self, node: Node) -> bool:
        return 0 < self.degree(node) <= MAX_DEGREE

    def table(self, bits: int, node: Node, minus: Node | None = None) -> list[Value]:
        """The value of node - minus in the first round, then its differences of each order.

        Round k reads only the first k + 1 samples, which lie within the loop, so that their ranges hold.
        """
        f, degree = self._f, max(map(self.degree, (node, minus or node)))
        row = [self._sample(node, bits, k) for k in range(degree + 1)]
        if minus:
            row = [f.binary("sub", x, self._sample(minus, bits, k)) for k, x in enumerate(row)]
        return _leading(row, lambda later, earlier: f.binary("sub", later, earlier))

    def residues(self, bits: int, node: Node, modulus: int) -> list[Value]:
        """The same table modulo a constant."""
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
        if node in self._in_step:
            return f.resize(f.divide(node, self._sample(node.args[0], node.working_bits, k)), bits)
        return f.binary(node.op, *(self._sample(arg, bits, k) for arg in node.args))


def _leading(row: list[Value], subtract: Callable[[Value, Value], Value]) -> list[Value]:
    table = []
    while row:
        table.append(row[0])
        row = [subtract(later, earlier) for earlier, later in pairwise(row)]
    return table
