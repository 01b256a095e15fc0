"""Straight-line integer programs in which the range of every value is known, so that none can overflow."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from functools import reduce
from math import gcd, prod
from typing import Any

from workbench.grid.inequalities import Row
from workbench.grid.loops import Box

MAX_BITS = 1 << 14  # well below the size at which the kernel gives up

FOLDS = ("sum", "prod", "first")
CHEAP, COSTLY, LOOPING = range(3)
_COSTS = dict.fromkeys(("gcd", "prime", "lookup"), COSTLY) | dict.fromkeys(FOLDS, LOOPING)


class Unsupported(Exception):
    """Only the kernel's evaluator can do this."""


class Node:
    """One operation, defined everywhere in the box, with a value from `low` to `high`.

    Numbers: const, input, add, sub, mul, min, max, abs, select, and div and mod, which round down and have a positive
    divisor. Truth values, for which `bits` is 1: const, le, eq, not, and, or, xor.
    The rest are in `functions`, which says what their `detail` is.
    `depends` has a bit for each loop whose variable the value needs, the outermost lowest. The indices of folds come
    after the variables. `cost` is that of the dearest operation on the way to the value.
    """

    __slots__ = ("args", "bits", "cost", "depends", "detail", "high", "index", "low", "op")

    def __init__(self, op: str, args: tuple[Node, ...], low: int, high: int, boolean: bool, index: int) -> None:
        self.op, self.args, self.low, self.high, self.index = op, args, low, high, index
        self.bits = 1 if boolean else max(16, 1 << max(-low, high).bit_length().bit_length())
        self.detail: Any = None
        self.depends, self.cost = 0, _COSTS.get(op, CHEAP)
        for arg in args:
            self.depends |= arg.depends
            self.cost = max(self.cost, arg.cost)
        if self.bits > MAX_BITS:
            raise Unsupported(f"values of more than {MAX_BITS} bits")

    @property
    def level(self) -> int:
        """The number of loops that have to be entered before the value is known."""
        return self.depends.bit_length()

    @property
    def working_bits(self) -> int:
        """The width that holds the operands as well as the result."""
        return max([self.bits, *(arg.bits for arg in self.args)])


class Sum:
    """A constant plus whole multiples of nodes. Sums stay open until needed, so that like terms cancel."""

    __slots__ = ("constant", "terms")

    def __init__(self, constant: int, terms: dict[Node, int] | None = None) -> None:
        self.constant, self.terms = constant, terms or {}

    def __add__(self, other: Sum | int) -> Sum:
        if isinstance(other, int):
            return Sum(self.constant + other, self.terms)
        terms = self.terms | {node: c + self.terms.get(node, 0) for node, c in other.terms.items()}
        return Sum(self.constant + other.constant, {node: c for node, c in terms.items() if c})

    def __mul__(self, k: int) -> Sum:
        if k == 1:
            return self
        return Sum(self.constant * k, {node: c * k for node, c in self.terms.items() if k})

    def __neg__(self) -> Sum:
        return self * -1

    def __sub__(self, other: Sum | int) -> Sum:
        return self + -other

    def divided(self, k: int) -> Sum:
        """Rounded down, for a k that divides every coefficient."""
        return self if k == 1 else Sum(self.constant // k, {node: c // k for node, c in self.terms.items()})

    @property
    def content(self) -> int:
        return gcd(self.constant, *self.terms.values())

    @property
    def level(self) -> int:
        return max((node.level for node in self.terms), default=0)

    @property
    def low(self) -> int:
        return self.constant + sum(c * (node.low if c > 0 else node.high) for node, c in self.terms.items())

    @property
    def high(self) -> int:
        return self.constant + sum(c * (node.high if c > 0 else node.low) for node, c in self.terms.items())


def as_sum(node: Node) -> Sum:
    return Sum(node.low) if node.op == "const" else Sum(0, {node: 1})


def needed(roots: Iterable[Node], given: Collection[Node] = ()) -> list[Node]:
    """The roots and all that they need beyond what is given, operands first. The bodies of folds are not entered."""
    pending = [root for root in roots if root not in given]
    seen = {*pending, *given}
    while pending:
        fresh = set(pending.pop().args) - seen
        seen |= fresh
        pending += fresh
    return sorted(seen.difference(given), key=lambda node: node.index)


def inside(fold: Node) -> list[Node]:
    """What a fold computes in each round."""
    return needed([fold.detail.body], fold.args)


def with_bodies(nodes: Iterable[Node]) -> list[Node]:
    return [each for node in nodes for each in (node, *(with_bodies(inside(node)) if node.op in FOLDS else ()))]


class Program:
    """Builds nodes for loops in a given order: each once, folded where ranges decide it, outer loops' parts first."""

    def __init__(self, box: Box, order: Sequence[int]) -> None:
        self._nodes: dict[tuple[object, ...], Node] = {}
        self.false, self.true = (self.make("const", (), b, b, boolean=True) for b in (0, 1))
        inputs = {v: self.input(*box[v], depends=1 << level) for level, v in enumerate(order)}
        self.variables = [inputs[v] for v in range(len(box))]
        self.volume = prod(high - low + 1 for low, high in box)

    def input(self, low: int, high: int, depends: int = 0) -> Node:
        node = self._nodes["input", len(self._nodes)] = Node("input", (), low, high, False, len(self._nodes))
        node.depends = depends
        return node

    def make(
        self, op: str, args: tuple[Node, ...], low: int = 0, high: int = 1, boolean: bool = False, detail: Any = None
    ) -> Node:
        key = (op, detail, *args) if low < high else ("const", low, boolean)
        if (node := self._nodes.get(key)) is None:
            op, args = (op, args) if low < high else ("const", ())
            node = self._nodes[key] = Node(op, args, low, high, boolean, len(self._nodes))
            node.detail = detail
        return node

    def node(self, x: Sum) -> Node:
        total = self.make("const", (), x.constant, x.constant)
        for term, c in sorted(x.terms.items(), key=lambda item: (item[0].level, item[1] < 0, item[0].index)):
            if (k := abs(c)) != 1:
                term = self.make("mul", (term, self.make("const", (), k, k)), term.low * k, term.high * k)
            if c < 0:
                total = self.make("sub", (total, term), total.low - term.high, total.high - term.low)
            elif total.low == total.high == 0:
                total = term
            else:
                total = self.make("add", (total, term), total.low + term.low, total.high + term.high)
        return total

    def multiply(self, x: Sum, y: Sum) -> Sum:
        if not x.terms or not y.terms:
            return x * y.constant if x.terms else y * x.constant
        (j, a), (k, b) = self._primitive(x), self._primitive(y)
        corners = [p * q for p in (a.low, a.high) for q in (b.low, b.high)]
        low = max(min(corners), 0) if a is b else min(corners)
        return as_sum(self.make("mul", _ordered(a, b), low, max(corners))) * (j * k)

    def _primitive(self, x: Sum) -> tuple[int, Node]:
        k = x.content if x.terms[min(x.terms, key=lambda node: node.index)] > 0 else -x.content
        return k, self.node(x.divided(k))

    def divide(self, x: Sum, y: Sum) -> Sum:
        """floor(x / y), for y >= 1."""
        k = gcd(y.content, *x.terms.values())
        x, y = x.divided(k), y.divided(k)
        if y.high == 1:
            return x
        a, b = self.node(x), self.node(y)
        corners = [p // q for p in (a.low, a.high) for q in (b.low, b.high)]
        return as_sum(self.make("div", (a, b), min(corners), max(corners)))

    def modulo(self, x: Sum, y: Sum) -> Sum:
        """mod(x, y), for y >= 1."""
        if max(-x.low, x.high) >> 63:  # residues of the factors may spare a wide product
            x = sum((self._congruent(node, y) * c for node, c in x.terms.items()), Sum(x.constant))
        if not y.terms:
            x = Sum(x.constant % y.constant, {node: c for node, c in x.terms.items() if c % y.constant})
        if x.low >= 0 and x.high < y.low:
            return x
        a, b = self.node(x), self.node(y)
        return as_sum(self.make("mod", (a, b), 0, min(a.high, b.high - 1) if a.low >= 0 else b.high - 1))

    def _congruent(self, node: Node, modulus: Sum) -> Sum:
        if node.op not in ("add", "sub", "mul") or max(-node.low, node.high) <= modulus.high**2:
            return as_sum(node)
        residues = {arg: self.modulo(as_sum(arg), modulus) for arg in dict.fromkeys(node.args)}
        x, y = (residues[arg] for arg in node.args)
        return self.multiply(x, y) if node.op == "mul" else x + y if node.op == "add" else x - y

    def extreme(self, op: str, xs: Iterable[Sum]) -> Sum:
        """`op` is min or max."""
        pick = min if op == "min" else max

        def pair(x: Sum, y: Sum) -> Sum:
            gap = x - y if op == "min" else y - x
            if gap.high <= 0 or gap.low >= 0:
                return x if gap.high <= 0 else y
            k = gcd(x.content, y.content)
            a, b = self.node(x.divided(k)), self.node(y.divided(k))
            return as_sum(self.make(op, _ordered(a, b), pick(a.low, b.low), pick(a.high, b.high))) * k

        return reduce(pair, sorted(xs, key=lambda x: x.level))

    def absolute(self, x: Sum) -> Sum:
        if x.low >= 0 or x.high <= 0:
            return x if x.low >= 0 else -x
        k, a = self._primitive(x)
        return as_sum(self.make("abs", (a,), 0, max(-a.low, a.high))) * abs(k)

    def select(self, condition: Node, x: Sum, y: Sum) -> Sum:
        if condition.op == "const":
            return x if condition.low else y
        if condition.op == "not":
            condition, x, y = condition.args[0], y, x
        k = gcd(x.content, y.content) or 1
        a, b = self.node(x.divided(k)), self.node(y.divided(k))
        return (
            as_sum(a if a is b else self.make("select", (condition, a, b), min(a.low, b.low), max(a.high, b.high))) * k
        )

    def indicator(self, condition: Node) -> Sum:
        return self.select(condition, Sum(1), Sum(0))

    def clamped(self, x: Sum, low: int, high: int) -> Sum:
        return self.extreme("min", [self.extreme("max", [x, Sum(low)]), Sum(high)])

    def nonnegative(self, x: Sum) -> Node:
        if x.low >= 0 or x.high < 0:
            return self.true if x.low >= 0 else self.false
        return self.make("le", self._sides(x.divided(gcd(*x.terms.values()))), boolean=True)

    def zero(self, x: Sum) -> Node:
        if x.low == x.high == 0:
            return self.true
        if x.low > 0 or x.high < 0 or x.constant % (k := gcd(*x.terms.values())):
            return self.false
        return self.make("eq", _ordered(*self._sides(x.divided(k))), boolean=True)

    def _sides(self, x: Sum) -> tuple[Node, Node]:
        """a and b with x = b - a, such that the innermost loop has as little as possible to add up."""
        level = x.level
        inner = {node: c for node, c in x.terms.items() if node.level == level}
        left = Sum(0, {node: -c for node, c in inner.items() if c < 0})
        right = Sum(0, {node: c for node, c in inner.items() if c > 0})
        if not right.terms or (left.terms and min(inner, key=lambda node: node.index) in right.terms):
            return self.node(left), self.node(x + left)
        return self.node(right - x), self.node(right)

    def negate(self, p: Node) -> Node:
        return p.args[0] if p.op == "not" else self.make("not", (p,), 1 - p.high, 1 - p.low, boolean=True)

    def every(self, *ps: Node) -> Node:
        return self._connect("and", ps, self.true, self.false)

    def some(self, *ps: Node) -> Node:
        return self._connect("or", ps, self.false, self.true)

    def _connect(self, op: str, ps: Iterable[Node], neutral: Node, absorbing: Node) -> Node:
        parts = sorted(set(ps) - {neutral}, key=lambda node: (node.level, node.index))
        if absorbing in parts or not parts:
            return absorbing if parts else neutral
        return reduce(lambda p, q: self.make(op, (p, q), boolean=True), parts)

    def differ(self, p: Node, q: Node) -> Node:
        p, q = _ordered(p, q)
        if p.op == "const":
            return self.negate(q) if p.low else q
        return self.false if p is q else self.make("xor", (p, q), boolean=True)

    def choose(self, condition: Node, p: Node, q: Node) -> Node:
        return p if p is q else self.some(self.every(condition, p), self.every(self.negate(condition), q))

    def row(self, row: Row) -> Sum:
        return Sum(row[-1], {x: c for x, c in zip(self.variables, row, strict=False) if c})

    def span(self, v: int, rows: Iterable[Row], low: Sum, high: Sum) -> tuple[Node, Node]:
        """The first value, and the number of values, that the rows leave to variable v between `low` and `high`."""
        lows, highs = [low], [high]
        for row in rows:
            bound = self.divide(self.row(row) - as_sum(self.variables[v]) * row[v], Sum(abs(row[v])))
            (lows if row[v] > 0 else highs).append(-bound if row[v] > 0 else bound)
        start = self.extreme("max", lows)
        return self.node(start), self.node(self.extreme("max", [Sum(0), self.extreme("min", highs) - start + 1]))


def _ordered(a: Node, b: Node) -> tuple[Node, Node]:
    return (a, b) if a.index <= b.index else (b, a)
