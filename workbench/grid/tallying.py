"""What compiled code keeps in memory during a visit, and how that is read as findings."""

from __future__ import annotations

import ctypes
import mmap
import sys
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import compress
from math import prod
from typing import NamedTuple

from workbench.grid.instructions import Value
from workbench.grid.loops import Box, Loops
from workbench.grid.lowering import Lowered, LoweredValue, key_value
from workbench.grid.program import Node, Program, Sum, Unsupported, as_sum, needed, with_bodies
from workbench.grid.question import MAX_LISTED, Case, Coordinates, Extreme, GridFindings, Question
from workbench.grid.vectors import LlvmFunction

MAX_LANES = 64
MAX_CELLS = 1 << 22
MEMORY = Value("ptr", "%memory")
PARAMETERS = "ptr noalias %memory, ptr %stop, ptr %tables"


class Region(NamedTuple):
    """Signed integers in the working memory of one visit."""

    offset: int
    bits: int
    length: int


class Slot(NamedTuple):
    """Part of a record: each lane keeps `source` as it was at the best point that the lane has seen."""

    source: Node
    held: Node
    initial: int
    region: Region


class BestPoint(NamedTuple):
    """`better` is worked out only where some lane is `hopeful`. The last slots hold the point."""

    hopeful: Node
    better: Node
    slots: list[Slot]


class Memory:
    def __init__(self, size: int) -> None:
        pages = mmap.mmap(-1, size, access=mmap.ACCESS_COPY)  # aligned, zeroed, and free until they are written
        self.address, self._bytes = ctypes.addressof(ctypes.c_char.from_buffer(pages)), memoryview(pages)

    def _part(self, region: Region) -> memoryview:
        return self._bytes[region.offset : region.offset + region.bits // 8 * region.length]

    def write(self, region: Region, values: Sequence[int]) -> None:
        self._part(region._replace(length=len(values)))[:] = b"".join(
            x.to_bytes(region.bits // 8, sys.byteorder, signed=True) for x in values
        )

    def read(self, region: Region) -> Sequence[int]:
        part, size = self._part(region), region.bits // 8
        if size == 8:
            return part.cast("q")
        return [int.from_bytes(part[i : i + size], sys.byteorder, signed=True) for i in range(0, len(part), size)]


class Tallying(ABC):
    """The part that all compiled loops share. They refer to a point by a number of their own choice, its rank."""

    lanes: int

    def __init__(self, program: Program, loops: Loops, lowered: Lowered) -> None:
        self.program, self.lowered = program, lowered
        self.variables = [program.variables[v] for v in loops.order]
        self.nodes = needed([*lowered.roots, *self.variables])
        self.size = 0
        self.totals = self._region(64, 3)  # points, violations, and points listed
        self.extremes = [self._record(lowered.measure, sign) for sign in (1, -1)] if lowered.measure else []
        self.records = list(self.extremes)
        self.listed = self._region(64, MAX_LISTED + MAX_LANES if lowered.listing else 0)

        # A table's cell is a number in a mixed radix. It holds a count, the complement of its first rank, and the
        # greatest of each margin. All start at 0. A spare cell takes idle lanes.
        self.digits = [lowered.violation, *(node for quantity in lowered.by for node in quantity)]
        self.cells = prod(node.high - node.low + 1 for node in self.digits) if lowered.by else 0
        if self.cells > MAX_CELLS:
            raise Unsupported("too many cells")
        self.cell = self._radix(self.digits)
        self.margins = self._margins(lowered.measure) if lowered.measure and lowered.by_case else []
        self.words = 2 + len(self.margins)
        self.table = self._region(64, self.words * (self.cells + 1))
        self.spilled = {node: self._region(64, MAX_LANES) for node in self.margins}
        self.spilled_cells = self._region(32, MAX_LANES)
        looked_up = with_bodies(needed([*self.nodes, *(program.node(end) for pair in lowered.ends for end in pair)]))
        self.tables = {node.detail: node for node in looked_up if node.op == "lookup"}  # one that reads each

    @abstractmethod
    def text(self) -> str:
        """A module with the function `visit`, which takes PARAMETERS."""

    @abstractmethod
    def _write_box(self, memory: Memory, box: Box) -> None: ...

    @abstractmethod
    def _point(self, memory: Memory, rank: int) -> Coordinates: ...

    @abstractmethod
    def _firsts(self, memory: Memory) -> Sequence[Coordinates | None]:
        """The first point and the first violation."""

    def memory(self, box: Box) -> Memory:
        memory = Memory(self.size)
        self._write_box(memory, box)
        for record in self.records:
            for slot in record.slots:
                memory.write(slot.region, [slot.initial] * self.lanes)
        return memory

    def findings(self, memory: Memory, question: Question) -> GridFindings | None:
        """None if there were too many points to list."""
        points, violations, listed = memory.read(self.totals)
        if listed > MAX_LISTED:
            return None
        found = GridFindings(points, violations)
        found.example, found.witness = self._firsts(memory)
        for record in self.extremes:
            for top, bottom, *point in self._best(memory, record):
                found.add_value(Extreme(Fraction(top, bottom), tuple(point)))
        table = memory.read(self.table)
        for cell in compress(range(self.cells), table[:: self.words]):
            violated, *parts = digits(cell, self.digits)
            key = tuple(key_value(term, *parts[3 * i : 3 * i + 3]) for i, term in enumerate(question.by))
            points, complement, *margins = table[self.words * cell : self.words * (cell + 1)]
            found.add_case(key, Case(points, points * violated, self._point(memory, ~complement)))
            if any(margins) and self.lowered.measure:
                top_node, bottom_node, _ = self.lowered.measure
                ends = top_node.high + 1 - margins[0], top_node.low - 1 + margins[1]
                found.add_case_values(key, *(Fraction(end, bottom_node.low) for end in ends))
        ranks = sorted(memory.read(self.listed._replace(length=listed)))
        found.listed = [self._point(memory, rank) for rank in ranks]
        return found

    def _best(self, memory: Memory, record: BestPoint) -> Iterator[tuple[int, ...]]:
        """What each lane holds, if it has met a point at all."""
        lanes = zip(*(memory.read(slot.region._replace(length=self.lanes)) for slot in record.slots), strict=True)
        return (values for values in lanes if values[-1] != record.slots[-1].initial)

    def _region(self, bits: int, length: int) -> Region:
        region = Region(self.size, bits, length)
        self.size += -(-bits * length // 512) * 64
        return region

    def _radix(self, digits: Sequence[Node]) -> Node:
        total = Sum(0)
        for node in digits:
            value = self.program.indicator(node) if node.bits == 1 else as_sum(node)
            total = total * (node.high - node.low + 1) + value - node.low
        return self.program.node(total)

    def _slot(self, source: Node, initial: int) -> Slot:
        held = self.program.input(min(source.low, initial), max(source.high, initial), 1 << len(self.variables) - 1)
        return Slot(source, held, initial, self._region(held.bits, MAX_LANES))

    def _record(self, measure: LoweredValue | None = None, sign: int = 1) -> BestPoint:
        """The first point offered or, given a measure, the first at which sign * measure is least."""
        p = self.program
        flag = measure.defined if measure else p.true
        slots = [self._slot(node, node.high + 1) for node in p.variables]
        gaps = [as_sum(slot.held) - as_sum(slot.source) for slot in slots]
        if measure:
            worst = max(measure.numerator.high, 0) if sign > 0 else min(measure.numerator.low, 0)
            top, bottom = self._slot(measure.numerator, worst), self._slot(measure.denominator, measure.denominator.low)
            gap = p.multiply(as_sum(top.held), as_sum(bottom.source))
            held = bottom.source if bottom.source.op == "const" else bottom.held
            slots, gaps = [top, bottom, *slots], [(gap - p.multiply(as_sum(top.source), as_sum(held))) * sign, *gaps]
        better = p.false
        for gap in reversed(gaps):
            better = p.some(p.nonnegative(gap - 1), p.every(p.zero(gap), better))
        return BestPoint(p.every(flag, p.nonnegative(gaps[0])), p.every(flag, better), slots)

    def _margins(self, measure: LoweredValue) -> list[Node]:
        """How far the measure is from either end of its range, counted from 1; and 0 where it is undefined."""
        p, (top, bottom, defined) = self.program, measure
        if bottom.op != "const" or (top.high - top.low) >> 62:
            raise Unsupported("extremes that a cell cannot hold")
        gaps = -as_sum(top) + top.high + 1, as_sum(top) - top.low + 1
        return [p.node(p.select(defined, gap, Sum(0))) for gap in gaps]

    def _keep(self, f: LlvmFunction, record: BestPoint, active: Value) -> None:
        for slot in record.slots:
            f.bind(slot.held, f.load(f.vector(slot.held.bits), at(f, slot.region, 0)))
        with f.when(f.any(f.binary("and", active, f.value(record.hopeful)))):
            better = f.binary("and", active, f.value(record.better))
            with f.when(f.any(better)):
                for source, held, _, region in record.slots:
                    f.store(f.select(better, f.value(source, held.bits), f.value(held)), at(f, region, 0))

    def _spill_cells(self, f: LlvmFunction, active: Value | None) -> None:
        cells = f.value(self.cell, 32)
        f.store(f.select(active, cells, self.cells) if active else cells, at(f, self.spilled_cells, 0))
        for node, region in self.spilled.items():
            f.store(f.value(node, 64), at(f, region, 0))

    def _count_case(self, f: LlvmFunction, lane: Value | int) -> Value:
        """Gives the address of the cell's first rank."""
        index = f.resize(read_lane(f, self.spilled_cells, lane), 64, "zext")
        cell = f.address(at(f, self.table, 0), f"[{self.words} x i64]", index)
        increase(f, cell, Value("i64", "1"))
        for word, margin in enumerate(self.margins, 2):
            held = f.address(cell, "i64", word)
            f.store(f.intrinsic("smax", "i64", f.load("i64", held), read_lane(f, self.spilled[margin], lane)), held)
        return f.address(cell, "i64", 1)


def read_lane(f: LlvmFunction, region: Region, lane: Value | int) -> Value:
    """Volatile, or LLVM would extract the lane from its vector, which is slower."""
    return f.emit(f"i{region.bits}", f"load volatile i{region.bits}, {at(f, region, lane)}")


def at(f: LlvmFunction, region: Region, index: Value | int) -> Value:
    return f.address(f.address(MEMORY, "i8", region.offset), f"i{region.bits}", index)


def increase(f: LlvmFunction, address: Value, amount: Value) -> Value:
    before = f.load("i64", address)
    f.store(f.binary("add", before, amount), address)
    return before


def digits(number: int, nodes: Sequence[Node]) -> tuple[int, ...]:
    found = []
    for node in reversed(nodes):
        number, digit = divmod(number, node.high - node.low + 1)
        found.append(node.low + digit)
    return tuple(reversed(found))
