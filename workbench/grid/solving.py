"""Hypotheses cut into the smallest conditions, and those solved for their innermost variable where they can be."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import product

from workbench.grid import functions
from workbench.grid.loops import Loops
from workbench.grid.lowering import Lowered
from workbench.grid.program import LOOPING, Node, Program, Sum, Unsupported, as_sum, needed

MAX_DEGREE = 8

Polynomial = dict[int, Sum]  # the coefficient of each power of one variable
Ends = tuple[Sum, Sum]


def split(p: Program, lowered: Lowered) -> Lowered:
    """Each condition can then be tested as soon as its own variables are set. Cheap ones come first."""
    parts = dict.fromkeys(part for condition in lowered.conditions for part in _conjuncts(p, condition))
    return lowered._replace(conditions=tuple(sorted(parts, key=lambda node: node.cost)))


def _conjuncts(p: Program, condition: Node) -> Iterator[Node]:
    pending = [condition]
    while pending:
        node = pending.pop()
        op, args = node.op, node.args
        if op == "not" and args[0].op in ("and", "or"):
            op, args = "or" if args[0].op == "and" else "and", tuple(map(p.negate, args[0].args))
        if op == "and":
            pending += reversed(args)
        elif op == "or" and args[0].level < args[1].level and args[0].op != "or" and args[1].op in ("and", "not"):
            yield from (p.some(args[0], part) for part in _conjuncts(p, args[1]))  # a guard, before a forall
        else:
            yield node


def solve(p: Program, loops: Loops, lowered: Lowered) -> Lowered:
    """The same question, with ends of loops in the place of the conditions that they ensure."""
    lowered, left = split(p, lowered), []
    lows, highs = ([[Sum(span[side])] for span in loops.box] for side in (0, 1))
    for condition in lowered.conditions:
        v, exact = loops.order[max(condition.level - 1, 0)], False
        with suppress(Unsupported):
            if solution := _solution(p, condition, p.variables[v]):
                (low, high), exact = solution
                lows[v].append(p.clamped(low, loops.box[v][0], loops.box[v][1] + 1))
                highs[v].append(p.clamped(high, loops.box[v][0] - 1, loops.box[v][1]))
        if not exact:
            left.append(condition)
    ends = tuple((p.extreme("max", low), p.extreme("min", high)) for low, high in zip(lows, highs, strict=True))
    return lowered._replace(conditions=tuple(left), ends=ends)


def _solution(p: Program, condition: Node, x: Node) -> tuple[Ends, bool] | None:
    """Ends between which x lies wherever the condition holds, and whether it holds everywhere between them."""
    negated = condition.op == "not" and condition.args[0].op == "le"
    comparison = condition.args[0] if negated else condition
    if comparison.op not in ("le", "eq") or comparison.level != x.level or comparison.cost == LOOPING:
        return None
    left, right = map(as_sum, comparison.args)
    gap = _polynomial(p, p.node(left - right - 1 if negated else right - left), x)  # >= 0, or = 0
    if not gap or not (k := max(gap)):
        return None
    equation, rest = comparison.op == "eq", gap.get(0, Sum(0))
    if k == 1:
        return _linear(p, gap[1], rest, equation, (x.low, x.high)), True
    if gap.keys() <= {0, k}:
        return _of_power(p, as_sum(x), k, gap[k], rest, equation)
    if k > 2 or gap[2].terms:
        return None
    # Completing the square: 4|a|(a x^2 + b x + c) = sign(a) ((2|a| x + sign(a) b)^2 - b^2 + 4 a c).
    a, b = gap[2].constant, gap[1]
    sign, scale = 1 if a > 0 else -1, 2 * abs(a)
    rest = (rest * (4 * a) - p.multiply(b, b)) * sign
    (low, high), exact = _of_power(p, as_sum(x) * scale + b * sign, 2, Sum(sign), rest, equation)
    return (-p.divide(b * sign - low, Sum(scale)), p.divide(high - b * sign, Sum(scale))), exact


def _linear(p: Program, a: Sum, b: Sum, equation: bool, span: tuple[int, int]) -> Ends:
    """The values of u within a span at which a u + b is 0 or, if it is no equation, at least 0."""
    rising, falling, flat = p.nonnegative(a - 1), p.nonnegative(-a - 1), p.zero(a)
    size, (least, greatest) = p.extreme("max", [p.absolute(a), Sum(1)]), map(Sum, span)
    if equation:
        target = p.select(falling, b, -b)
        root = p.divide(target, size)
        solvable = p.choose(flat, p.zero(b), p.zero(p.modulo(target, size)))
        low, high = p.select(flat, least, root), p.select(flat, greatest, root)
    else:
        root, solvable = p.divide(b, size), p.some(p.negate(flat), p.nonnegative(b))
        low, high = p.select(rising, -root, least), p.select(falling, root, greatest)
    return p.clamped(low, span[0], span[1] + 1), p.select(solvable, p.clamped(high, span[0] - 1, span[1]), least - 1)


def _of_power(p: Program, u: Sum, k: int, a: Sum, b: Sum, equation: bool) -> tuple[Ends, bool]:
    """The same for a u^k + b, where u is taken for the unknown."""
    largest = max(-u.low, u.high) ** k
    if u.low < 0 and k % 2:
        raise Unsupported("an odd power of a number that may be negative")
    low, high = _linear(p, a, b, equation, (0, largest))
    top = p.select(p.nonnegative(high), functions.root(p, high, k), Sum(min(u.low, 0) - 1))
    if u.low < 0:  # the values that are too near to 0 leave a gap, which the condition has to make
        return (-top, p.select(p.nonnegative(functions.power(p, top, k) - low), top, -top - 1)), low.high == 0
    if equation and a.low * a.high > 0:  # one root serves for both ends
        return (top, p.select(p.nonnegative(functions.power(p, top, k) - low), top, Sum(-1))), True
    return (functions.root_above(p, low, k), top), True


def _polynomial(p: Program, node: Node, x: Node) -> Polynomial | None:
    """The node as a polynomial in x, which is the innermost of its variables."""
    known: dict[Node, Polynomial] = {x: {1: Sum(1)}}
    for part in needed([node]):
        if part.level < x.level:
            known[part] = {0: as_sum(part)}
        elif part.op in ("add", "sub", "mul"):
            f, g = (known[arg] for arg in part.args)
            if part.op == "mul":
                terms = [(i + j, p.multiply(f[i], g[j])) for i, j in product(f, g)]
            else:
                terms = [*f.items(), *((j, c if part.op == "add" else -c) for j, c in g.items())]
            totals = {i: sum((c for j, c in terms if j == i), Sum(0)) for i, _ in terms}
            known[part] = {i: c for i, c in totals.items() if c.terms or c.constant}
            if max(totals, default=0) > MAX_DEGREE:
                return None
        elif part is not x:
            return None
    return known[node]


def spans(p: Program, loops: Loops, lowered: Lowered, box: list[Ends]) -> list[tuple[Node, Node]]:
    """The first value and the number of values of each loop, the outermost first, within a part of the box."""
    for v, (low, high) in enumerate(lowered.ends):
        box[v] = p.extreme("max", [box[v][0], low]), p.extreme("min", [box[v][1], high])
    return [p.span(v, rows, *box[v]) for v, rows in zip(loops.order, loops.limits, strict=True)]
