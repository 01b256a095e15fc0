"""A visit in blocks of points, which NumPy interprets."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from ctypes import c_bool
from fractions import Fraction

import numpy as np

from workbench.grid.interpreter import BLOCK, Array, Schedule, dtype
from workbench.grid.loops import Box, Loops
from workbench.grid.lowering import Lowered, key_value
from workbench.grid.program import Node, Program, Sum
from workbench.grid.question import MAX_LISTED, Case, Coordinates, Extreme, GridFindings, Key, Question
from workbench.grid.solving import spans

BLOCK_BITS = 1 << 23  # in one array of big integers

Block = dict[Node, Array]  # the values of the variables that are set, one row for each point


class Levels:
    """Each loop's ends and conditions, for a block of points of the loops around it."""

    def __init__(self, program: Program, loops: Loops, lowered: Lowered) -> None:
        self._loops, self._variables = loops, [program.variables[v] for v in loops.order]
        self.spans = spans(program, loops, lowered, [(Sum(low), Sum(high)) for low, high in loops.box])
        self._ends = [Schedule([span]) for span in self.spans]
        self._tests: list[list[Schedule]] = [[] for _ in loops.box]
        alike: dict[tuple[int, int], list[Node]] = {}
        for condition in lowered.conditions:
            alike.setdefault((condition.cost, max(condition.level - 1, 0)), []).append(condition)
        for (_, level), conditions in sorted(alike.items()):
            self._tests[level].append(Schedule([[program.every(*conditions)]]))

    def extent(self, box: Box, outer: Block, size: int, stop: c_bool) -> tuple[Array, Array]:
        """The first value and the number of values of the next loop, within a part of the box."""
        level = len(outer)
        v, span, variable = self._loops.order[level], self.spans[level], self._variables[level]
        values = next(self._ends[level].run(outer, size, stop))
        wide = np.int64 if max(variable.bits, span[0].bits, span[1].bits) < 64 else object
        start, count = (values[node].astype(wide) for node in span)
        low, high = np.maximum(start, box[v][0]), np.minimum(start + count - 1, box[v][1])
        first = np.minimum(low, box[v][1]).astype(np.int64 if variable.bits <= 64 else object)
        return first, np.maximum(high - low + 1, 0)

    def extended(self, outer: Block, column: Array, stop: c_bool) -> tuple[Block, Array]:
        """The points that meet the next loop's conditions when its variable has these values, and their rows."""
        variable, rows = self._variables[len(outer)], np.arange(len(column))
        block = outer | {variable: column.astype(dtype(variable.bits))}
        for test in self._tests[len(outer)]:
            if len(rows):
                (passed,) = next(test.run(block, len(rows), stop)).values()
                block, rows = {node: values[passed] for node, values in block.items()}, rows[passed]
        return block, rows


class Arrays:
    """Answers several questions in one pass over the same loops."""

    def __init__(self, program: Program, loops: Loops, questions: Sequence[tuple[Question, Lowered]]) -> None:
        alone = len(questions) == 1  # then points are dropped as soon as they fail a condition
        self.levels = Levels(program, loops, questions[0][1] if alone else questions[0][1]._replace(conditions=()))
        questions = [(asked, lowered._replace(conditions=()) if alone else lowered) for asked, lowered in questions]
        self.program, self.loops, self.questions = program, loops, questions
        self.inside = [program.every(*lowered.conditions) for _, lowered in questions]
        groups = [
            [inside, *q._replace(conditions=()).roots] for inside, (_, q) in zip(self.inside, questions, strict=True)
        ]
        self.schedule = Schedule(groups)
        self.block = min(BLOCK, BLOCK_BITS // max(node.bits for node in self.schedule.last_use))

    def visit(self, box: Box, stop: c_bool) -> GridFindings | None:
        found = self.visit_all(box, stop)
        return found[0] if found else None

    def visit_all(self, box: Box, stop: c_bool) -> list[GridFindings] | None:
        """None if it was told to stop, or if the box has too many points to list."""
        totals = [GridFindings() for _ in self.questions]
        for inputs in self._blocks(box, {}, 1, stop):
            if stop or len(totals[0].listed) > MAX_LISTED:
                return None
            if inputs is not None:
                columns = [inputs[node] for node in self.program.variables]
                results = self.schedule.run(inputs, len(columns[0]), stop)
                for total, asked, inside, values in zip(totals, self.questions, self.inside, results, strict=True):
                    total.absorb(self._findings(*asked, values[inside], values, columns))
        totals[0].listed.sort()
        return None if stop else totals

    def _blocks(self, box: Box, outer: Block, size: int, stop: c_bool) -> Iterator[Block | None]:
        """The points that extend those of the outer loops, a block at a time; None for a block of dead ends."""
        if len(outer) == len(box):
            yield outer
            return
        low, counts = self.levels.extent(box, outer, size, stop)
        counts = counts.astype(np.int64)
        ends = np.cumsum(counts)
        begins = ends - counts
        if not ends[-1]:
            yield None
        for begin in range(0, int(ends[-1]), self.block):
            end = min(begin + self.block, int(ends[-1]))
            rows = slice(np.searchsorted(ends, begin, "right"), np.searchsorted(begins, end))
            repeats = np.minimum(ends[rows], end) - np.maximum(begins[rows], begin)
            column = low[rows].repeat(repeats) + (np.arange(begin, end) - begins[rows].repeat(repeats))
            block = {node: values[rows].repeat(repeats) for node, values in outer.items()}
            block, kept = self.levels.extended(block, column, stop)
            yield from self._blocks(box, block, len(kept), stop) if len(kept) else [None]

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
            keys = []
            for row, n, bad in zip(rows[leaders], points.tolist(), violations.tolist(), strict=True):
                parts = ([int(values[node][row]) for node in quantity] for quantity in lowered.by)
                key = tuple(key_value(term, *part) for term, part in zip(question.by, parts, strict=True))
                found.add_case(key, Case(n, bad, _point(columns, row)))
                keys.append(key)
            if lowered.by_case and lowered.measure:
                _add_case_values(found, keys, groups, [values[node][rows] for node in lowered.measure])
        if lowered.measure and (valid := inside & values[lowered.measure.defined]).any():
            wide = dtype(2 * max(32, *(node.bits for node in lowered.measure)))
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


def _add_case_values(found: GridFindings, keys: list[Key], groups: Array, measure: list[Array]) -> None:
    """Among the values with one denominator in one case, only the least and the greatest numerator matter."""
    top, bottom, defined = measure
    top, bottom, groups = top[defined], bottom[defined], groups[defined]
    kinds, leaders = _group([groups, bottom], len(groups))
    least, greatest = top[leaders], top[leaders]
    np.minimum.at(least, kinds, top)
    np.maximum.at(greatest, kinds, top)
    for row, *ends in zip(leaders, least.tolist(), greatest.tolist(), strict=True):
        found.add_case_values(keys[groups[row]], *(Fraction(end, int(bottom[row])) for end in ends))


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
