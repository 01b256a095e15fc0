"""Hypotheses cut into the smallest conditions, and those solved for their innermost variable where they can be."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, product

from workbench.grid import functions
from workbench.grid.loops import Loops
from workbench.grid.lowering import Lowered
from workbench.grid.program import LOOPING, Node, Program, Sum, Unsupported, as_sum, needed

MAX_DEGREE = 8
MAX_FORESEEN = 24  # comparisons whose consequences for the outer loops are drawn

Polynomial = dict[int, Sum]  # the coefficient of each power of one variable
Ends = tuple[Sum, Sum]


def split(p: Program, loops: Loops, lowered: Lowered) -> Lowered:
    """Each condition can then be tested as soon as its own variables are set, and some foreseen. Cheap ones lead."""
    parts = dict.fromkeys(part for condition in lowered.conditions for part in _conjuncts(p, condition))
    for gap in list(islice((gap for part in parts for gap in _gaps(p, part)), MAX_FORESEEN)):
        with suppress(Unsupported):
            parts |= dict.fromkeys(_foreseen(p, loops, gap))
    return lowered._replace(conditions=tuple(sorted(parts.keys() - {p.true}, key=lambda node: (node.cost, node.index))))


def _gaps(p: Program, condition: Node) -> list[Sum]:
    """What a comparison keeps from being negative: one number, or for an equation two."""
    negated = condition.op == "not" and condition.args[0].op == "le"
    comparison = condition.args[0] if negated else condition
    if comparison.op not in ("le", "eq") or comparison.cost == LOOPING:
        return []
    left, right = map(_opened, comparison.args)
    return [left - right - 1] if negated else [right - left] if comparison.op == "le" else [right - left, left - right]


def _opened(node: Node) -> Sum:
    """The Sum that `Program.node` added up."""
    total = Sum(0)
    while node.op in ("add", "sub"):
        total += as_sum(node.args[1]) * (1 if node.op == "add" else -1)
        node = node.args[0]
    return total + as_sum(node)


def _foreseen(p: Program, loops: Loops, gap: Sum) -> Iterator[Node]:
    """Conditions on the outer loops that follow from gap >= 0: a b c <= n and a <= b <= c give a b^2 <= n, a^3 <= n."""
    widest = max(64, *(node.bits for node in needed([p.node(gap)])))
    while gap.level > 1:
        gap = _at_best(p, loops, gap)
        condition = p.nonnegative(gap)
        if condition is p.true or any(node.bits > widest for node in needed([condition])):
            return
        yield condition


def _at_best(p: Program, loops: Loops, gap: Sum) -> Sum:
    """A number that is no less than the gap, at any value that its innermost variable takes."""
    v, rows = loops.order[gap.level - 1], loops.limits[gap.level - 1]
    x, moving = p.variables[v], Sum(0, {node: c for node, c in gap.terms.items() if node.level == gap.level})
    steady, polynomial = gap - moving, _polynomial(p, p.node(moving), x)
    slopes = [c for k, c in (polynomial or {}).items() if k]
    side = 1 if all(c.high <= 0 for c in slopes) else -1 if all(c.low >= 0 for c in slopes) else 0  # 1: x is best low
    if not polynomial or not side or (x.low < 0 and max(polynomial) > 1):
        return steady + moving.high
    ends = (as_sum(x) - p.row(row) * side for row in rows if row[v] == side)
    plain = Sum(x.low if side > 0 else x.high)
    end = max((end for end in ends if end.low >= 0 or max(polynomial) == 1), key=lambda end: end.level, default=plain)
    return sum((p.multiply(c, functions.power(p, end, k)) for k, c in polynomial.items()), steady)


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
    lowered, left = split(p, loops, lowered), []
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
    gaps = _gaps(p, condition)
    gap = _polynomial(p, p.node(gaps[0]), x) if gaps and gaps[0].level == x.level else None
    if not gap or not (k := max(gap)):
        return None
    equation, rest = condition.op == "eq", gap.get(0, Sum(0))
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
