"""Functions of whole numbers, and loops within a formula, as nodes.

`gcd` and `sqrt` (rounded down) have operands that are not negative. `prime` is Miller's test, and `lookup` reads the
LookupTable that is its detail. A fold has the operands start and count, then all that its FoldLoop takes from outside:
`sum`, `prod`, and `first`, which is the first value of the body that is not 0, or else 0.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Sequence
from functools import lru_cache, reduce
from itertools import accumulate, combinations, pairwise
from operator import mul
from typing import NamedTuple

from workbench.grid.division import DOUBLE_LIMIT
from workbench.grid.program import MAX_BITS, Node, Program, Sum, Unsupported, as_sum, inside, needed
from workbench.kernel.theories.discrete import PROVED_BELOW

SHORT_SIEVE, LONG_SIEVE = 1 << 22, 1 << 28  # always worth making; the longest, which takes 128 MB
MAX_BINOMIALS = 1 << 18  # in a table
MAX_FACTORS = 32  # of a binomial that is multiplied out
MAX_MINORS = 1000

Rows = Sequence[Sequence[Sum]]


class LookupTable(NamedTuple):
    """Made only when an engine runs. Its entries are not negative."""

    make: Callable[..., Sequence[int]]
    sizes: tuple[int, ...]

    @property
    def entries(self) -> Sequence[int]:
        return _made(self)

    @property
    def in_bytes(self) -> bool:
        return self.make is _odd_primes


@lru_cache(maxsize=8)
def _made(table: LookupTable) -> Sequence[int]:
    return table.make(*table.sizes)


def _odd_primes(length: int) -> bytearray:
    """Whether 2i + 1 is prime, by the sieve of Eratosthenes."""
    sieve = bytearray([1]) * length
    sieve[0] = 0
    for p in range(3, math.isqrt(2 * length) + 1, 2):
        if sieve[p // 2]:
            sieve[p * p // 2 :: p] = bytes(len(range(p * p // 2, length, p)))
    return sieve


def _factorials(largest: int) -> list[int]:
    return list(accumulate(range(1, largest + 1), mul, initial=1))


def _pascal(height: int, width: int) -> list[int]:
    rows = [[1] + [0] * (width - 1)]
    while len(rows) < height:
        rows.append([1, *map(sum, pairwise(rows[-1]))])
    return [entry for row in rows for entry in row]


def _look_up(p: Program, table: LookupTable, index: Sum, low: int, high: int) -> Sum:
    return as_sum(p.make("lookup", (p.node(index),), low, high, detail=table))


def _natural(p: Program, x: Sum) -> Sum:
    return p.extreme("max", [x, Sum(0)])


def is_prime(p: Program, x: Sum) -> Node:
    n = _natural(p, x)
    if n.high >= PROVED_BELOW:
        raise Unsupported("a number too large to be shown prime")
    if n.high > max(SHORT_SIEVE, min(LONG_SIEVE, 32 * p.volume)):
        return p.make("prime", (p.node(n),), boolean=True)
    sieve = LookupTable(_odd_primes, (n.high // 2 + 1,))
    marked = p.nonnegative(_look_up(p, sieve, p.divide(n, Sum(2)), 0, 1) - 1)
    return p.some(p.zero(n - 2), p.every(p.zero(p.modulo(n, Sum(2)) - 1), marked))


def _gcd(p: Program, x: Sum, y: Sum) -> Sum:
    a, b = (p.node(p.absolute(z)) for z in (x, y))
    if a.op == b.op == "const":
        return Sum(math.gcd(a.low, b.low))
    high = min((z.high for z in (a, b) if z.low), default=max(a.high, b.high))
    return as_sum(p.make("gcd", (a, b), int(a.low + b.low > 0), high))


def _lcm(p: Program, x: Sum, y: Sum) -> Sum:
    divisor = p.extreme("max", [_gcd(p, x, y), Sum(1)])
    return p.multiply(p.divide(p.absolute(x), divisor), p.absolute(y))


def _factorial(p: Program, x: Sum) -> tuple[Sum, Node]:
    n = _natural(p, x)
    if n.high * n.high.bit_length() > MAX_BITS:
        raise Unsupported("a huge factorial")
    table = LookupTable(_factorials, (n.high,))
    return _look_up(p, table, n, math.factorial(n.low), math.factorial(n.high)), p.nonnegative(x)


def _binomial(p: Program, x: Sum, y: Sum) -> tuple[Sum, Node]:
    n = _natural(p, x)
    k = p.clamped(y, 0, n.high)
    if (k.terms or k.high > 4) and (n.high + 1) * (k.high + 1) <= MAX_BINOMIALS:
        table, largest = LookupTable(_pascal, (n.high + 1, k.high + 1)), math.comb(n.high, min(k.high, n.high // 2))
        value = _look_up(p, table, n * (k.high + 1) + k, 0, largest)
    elif k.high <= MAX_FACTORS:
        value = running = Sum(1)
        for i in range(1, k.high + 1):
            running = p.divide(p.multiply(running, _natural(p, n - i + 1)), Sum(i))
            value = p.select(p.zero(k - i), running, value)
    else:
        raise Unsupported("a huge binomial")
    return p.select(p.zero(k - y), value, Sum(0)), p.nonnegative(x)


def _of_many(pair: Callable[[Program, Sum, Sum], Sum]) -> Callable[..., tuple[Sum, Node]]:
    return lambda p, *xs: (reduce(lambda x, y: pair(p, x, y), sorted(xs, key=lambda x: x.level)), p.true)


# (program, whole numbers) -> the value, and where it is defined
OF_INTEGERS: dict[str, Callable[..., tuple[Sum, Node]]] = {
    "gcd": _of_many(_gcd),
    "lcm": _of_many(_lcm),
    "factorial": _factorial,
    "binomial": _binomial,
}


def power(p: Program, x: Sum, k: int) -> Sum:
    return reduce(p.multiply, [x] * k, Sum(1))


def root(p: Program, x: Sum, k: int) -> Sum:
    """The k-th root, rounded down, and 0 for a negative x."""
    n = _natural(p, x)
    if k == 1:
        return n
    if k == 2 and n.high < DOUBLE_LIMIT:
        return as_sum(p.make("sqrt", (p.node(n),), math.isqrt(n.low), math.isqrt(n.high)))
    greatest, result = integer_root(n.high, k), Sum(0)
    for bit in reversed(range(greatest.bit_length())):
        trial = p.extreme("min", [result + (1 << bit), Sum(greatest)])
        result = p.select(p.nonnegative(n - power(p, trial, k)), trial, result)
    return result


def root_above(p: Program, x: Sum, k: int) -> Sum:
    """The k-th root, rounded up, and 0 for a negative x."""
    below = root(p, x, k)
    return below + p.indicator(p.nonnegative(x - power(p, below, k) - 1))


def integer_root(n: int, k: int) -> int:
    result = 0
    for bit in reversed(range(n.bit_length() // k + 1)):
        if (result + (1 << bit)) ** k <= n:
            result += 1 << bit
    return result


def _minors(p: Program, rows: Rows, leading: bool) -> Iterator[list[Sum]]:
    """The minors of each order, or just those in the leading rows. Each is expanded along its last row."""
    height, width = len(rows), len(rows[0])
    if (2**width if leading else math.comb(height + width, width)) > MAX_MINORS:
        raise Unsupported("a large matrix")
    smaller: dict[tuple[tuple[int, ...], tuple[int, ...]], Sum] = {((), ()): Sum(1)}
    for order in range(1, min(height, width) + 1):
        minors = {}
        for chosen in combinations(range(order if leading else height), order):
            for columns in combinations(range(width), order):
                total = Sum(0)
                for i, column in enumerate(columns):
                    rest = smaller[chosen[:-1], columns[:i] + columns[i + 1 :]]
                    total += p.multiply(rows[chosen[-1]][column], rest) * (-1) ** (order - 1 - i)
                minors[chosen, columns] = total
        smaller = minors
        yield list(minors.values())


def determinant(p: Program, rows: Rows) -> Sum:
    *_, (last,) = _minors(p, rows, leading=True)
    return last


def rank(p: Program, rows: Rows) -> Sum:
    """The number of orders at which some minor is not 0."""
    vanishing = (p.every(*map(p.zero, minors)) for minors in _minors(p, rows, leading=False))
    return sum((p.indicator(p.negate(each)) for each in vanishing), Sum(0))


class FoldLoop(NamedTuple):
    variable: Node
    body: Node


def fold(p: Program, op: str, index: Node, start: Sum, count: Sum, body: Sum) -> Sum:
    """The index is an input that runs from `start` through `count` values."""
    term, rounds = p.node(body), p.node(count)
    low, high = min(term.low, 0), max(term.high, 0)
    if op == "sum":
        low, high = low * rounds.high, high * rounds.high
    elif op == "prod":
        largest = max(-low, high, 1)
        if (largest.bit_length() - 1) * rounds.high > MAX_BITS:
            raise Unsupported("a huge product")
        high = largest**rounds.high
        low = -high if low else 0
    varying = [node for node in needed([term]) if node.depends & index.depends]
    taken = (
        node for node in (term, *(arg for node in varying for arg in node.args)) if not node.depends & index.depends
    )
    operands = p.node(start), rounds, *dict.fromkeys(taken)
    return as_sum(p.make(op, operands, low, high, detail=FoldLoop(index, term)))


def detached(fold: Node) -> dict[Node, Node]:
    """A copy of the body of a fold without folds in it. What it takes from outside becomes inputs of the fold's own
    loop, and its index that of a loop within."""
    index = fold.detail.variable
    copies: dict[Node, Node] = {}
    for node in (x for x in dict.fromkeys([*fold.args[2:], index]) if x.op != "const"):
        copies[node] = Node("input", (), node.low, node.high, node.bits == 1, node.index)
        copies[node].depends = index.depends << (node is index)
    for node in (x for x in inside(fold) if x is not index):
        args = tuple(copies.get(arg, arg) for arg in node.args)
        copies[node] = Node(node.op, args, node.low, node.high, node.bits == 1, node.index)
        copies[node].detail = node.detail
    return copies
