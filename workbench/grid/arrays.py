"""Programs interpreted on NumPy arrays: nothing to compile, and no limit on the size of integers."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from ctypes import c_bool
from fractions import Fraction
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.grid.loops import Box, Loops
from workbench.grid.lowering import Lowered, key_value
from workbench.grid.program import Node, Program, Sum, needed
from workbench.grid.question import MAX_LISTED, Case, Coordinates, Extreme, GridFindings, Question

Array = NDArray[Any]

BLOCK = 1 << 15  # points at a time: a few arrays of them fit the second-level cache
BLOCK_BITS = 1 << 23  # in one array of big integers

_TYPES: dict[int, Any] = {1: np.bool_, 16: np.int16, 32: np.int32, 64: np.int64}
_FUNCTIONS: dict[str, Any] = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.floor_divide, "mod": np.remainder,
    "min": np.minimum, "max": np.maximum, "abs": np.absolute, "le": np.less_equal, "eq": np.equal,
    "not": np.logical_not, "and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor,
}  # fmt: skip


def _type(bits: int) -> Any:
    return _TYPES.get(bits, object)


def _compute(node: Node, values: dict[Node, Array]) -> Array:
    if node.op == "const":
        return np.array([node.low], _type(node.bits))
    working = _type(node.working_bits)
    xs = [values[arg] if arg.bits == 1 else values[arg].astype(working, copy=False) for arg in node.args]
    if node.op == "select":
        result = np.where(*xs)
    elif node.op == "mod" and node.args[1].op == "const" and node.args[1].low.bit_count() == 1:
        result = xs[0] & (xs[1] - 1)  # NumPy's remainder divides element by element
    else:
        result = _FUNCTIONS[node.op](*xs)
    return result.astype(_type(node.bits), copy=False)


class _Schedule:
    """Computes groups of nodes one group after another, and forgets each value after its last use."""

    def __init__(self, groups: Sequence[Sequence[Node]]) -> None:
        self.steps: list[tuple[list[Node], Sequence[Node]]] = []
        self.last_use: dict[Node, Node | int] = {}
        for number, group in enumerate(groups):
            fresh = [node for node in needed(group) if node.op != "input" and node not in self.last_use]
            for node in fresh:
                self.last_use.update(dict.fromkeys(node.args, node))
            self.last_use.update(dict.fromkeys(group, number))
            self.steps.append((fresh, group))

    def run(self, inputs: dict[Node, Array], size: int) -> Iterator[dict[Node, Array]]:
        values = dict(inputs)
        for number, (fresh, group) in enumerate(self.steps):
            for node in fresh:
                values[node] = _compute(node, values)
                for arg in node.args:
                    if self.last_use[arg] is node:
                        values.pop(arg, None)
            yield {n: values[n] if len(values[n]) == size else values[n].repeat(size) for n in group}
            for node in group:
                if self.last_use[node] == number:
                    values.pop(node, None)


class Arrays:
    """Answers several questions in one pass over the same loops."""

    def __init__(self, program: Program, loops: Loops, questions: Sequence[tuple[Question, Lowered]]) -> None:
        self.program, self.loops, self.questions = program, loops, questions
        self.inside = [program.every(*lowered.conditions) for _, lowered in questions]
        groups = [
            [inside, *q._replace(conditions=()).roots] for inside, (_, q) in zip(self.inside, questions, strict=True)
        ]
        self.schedule = _Schedule(groups)
        self.block = min(BLOCK, BLOCK_BITS // max(node.bits for node in self.schedule.last_use))
        self.spans = [
            program.span(v, rows, *map(Sum, loops.box[v])) for v, rows in zip(loops.order, loops.limits, strict=True)
        ]

    def visit(self, box: Box, stop: c_bool) -> GridFindings | None:
        found = self.visit_all(box, stop)
        return found[0] if found else None

    def visit_all(self, box: Box, stop: c_bool) -> list[GridFindings] | None:
        """None if it was told to stop, or if the box has too many points to list."""
        totals = [GridFindings() for _ in self.questions]
        for inputs in self._blocks(box, {}, 1):
            if stop or len(totals[0].listed) > MAX_LISTED:
                return None
            if inputs is not None:
                columns = [inputs[node] for node in self.program.variables]
                results = self.schedule.run(inputs, len(columns[0]))
                for total, asked, inside, values in zip(totals, self.questions, self.inside, results, strict=True):
                    total.absorb(self._findings(*asked, values[inside], values, columns))
        totals[0].listed.sort()
        return totals

    def _blocks(self, box: Box, outer: dict[Node, Array], size: int) -> Iterator[dict[Node, Array] | None]:
        """The points that extend those of the outer loops, a block at a time; None for a block of dead ends."""
        if (level := len(outer)) == len(box):
            yield outer
            return
        v, span = self.loops.order[level], self.spans[level]
        variable, values = self.program.variables[v], next(_Schedule([span]).run(outer, size))
        wide = np.int64 if max(variable.bits, span[0].bits, span[1].bits) < 64 else object
        start, count = (values[node].astype(wide) for node in span)
        low, high = np.maximum(start, box[v][0]), np.minimum(start + count - 1, box[v][1])
        counts = np.maximum(high - low + 1, 0).astype(np.int64)
        ends = np.cumsum(counts)
        begins = ends - counts
        low = np.minimum(low, box[v][1]).astype(np.int64 if variable.bits <= 64 else object)
        if not ends[-1]:
            yield None
        for begin in range(0, int(ends[-1]), self.block):
            end = min(begin + self.block, int(ends[-1]))
            rows = slice(np.searchsorted(ends, begin, "right"), np.searchsorted(begins, end))
            repeats = np.minimum(ends[rows], end) - np.maximum(begins[rows], begin)
            column = low[rows].repeat(repeats) + (np.arange(begin, end) - begins[rows].repeat(repeats))
            block = {node: values[rows].repeat(repeats) for node, values in outer.items()}
            yield from self._blocks(box, block | {variable: column.astype(_type(variable.bits))}, end - begin)

    def _findings(
        self, question: Question, lowered: Lowered, inside: Array, values: dict[Node, Array], columns: list[Array]
    ) -> GridFindings:
        violated = inside & values[lowered.violation]
        found = GridFindings(int(np.count_nonzero(inside)), int(np.count_nonzero(violated)))
        if not found.points:
            return found
        found.example = self._first(inside, columns)
        found.witness = self._first(violated, columns) if found.violations else None
        if lowered.by:
            rows = np.flatnonzero(inside)
            if not self.loops.lexicographic:
                rows = rows[np.lexsort([column[rows] for column in reversed(columns)])]
            groups, leaders = _group(
                [values[node][rows] for q in lowered.by for node in q if node.op != "const"], len(rows)
            )
            points, violations = np.bincount(groups), np.bincount(groups[violated[rows]], minlength=len(leaders))
            for row, n, bad in zip(rows[leaders], points.tolist(), violations.tolist(), strict=True):
                parts = ([int(values[node][row]) for node in quantity] for quantity in lowered.by)
                key = tuple(key_value(term, *part) for term, part in zip(question.by, parts, strict=True))
                found.add_case(key, Case(n, bad, _point(columns, row)))
        if lowered.measure and (valid := inside & values[lowered.measure.defined]).any():
            wide = _type(2 * max(32, *(node.bits for node in lowered.measure)))
            top, bottom = (values[node].astype(wide) for node in lowered.measure[:2])
            for signed in (top, -top):
                row = _least(signed, bottom, np.flatnonzero(valid))
                at = self._first(valid & (top * bottom[row] == top[row] * bottom), columns)
                found.add_value(Extreme(Fraction(int(top[row]), int(bottom[row])), at))
        if lowered.listing:
            chosen = inside & values[lowered.listing]
            found.listed = list(zip(*(column[chosen].tolist() for column in columns), strict=True))
        return found

    def _first(self, mask: Array, columns: list[Array]) -> Coordinates:
        if self.loops.lexicographic:
            return _point(columns, int(mask.argmax()))
        rows = np.flatnonzero(mask)
        for column in columns:
            rows = rows[column[rows] == column[rows].min()]
        return _point(columns, rows[0])


def _point(columns: list[Array], row: int) -> Coordinates:
    return tuple(int(column[row]) for column in columns)


def _group(columns: list[Array], size: int) -> tuple[Array, Array]:
    """A number for each row, the same for equal rows, and the first row with each number."""
    groups, leaders = np.zeros(size, np.intp), np.zeros(1, np.intp)
    for column in columns:
        codes = np.unique(column, return_inverse=True)[1]
        _, leaders, groups = np.unique(groups * size + codes, return_index=True, return_inverse=True)
    return groups, leaders


def _least(top: Array, bottom: Array, rows: Array) -> int:
    """One of the rows at which top/bottom is least, found as quickselect would."""
    while len(rows):
        pivot = rows[len(rows) // 2]
        rows = rows[top[rows] * bottom[pivot] < top[pivot] * bottom[rows]]
    return int(pivot)
