"""A question's loop nest in LLVM's text form.

The outer loops run one point at a time and queue their points. Each batch from the queue fills the lanes of a vector,
however short or ragged those loops are, and every lane then runs the inner loops from its own point.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext
from math import prod
from typing import NamedTuple

from workbench.grid.differences import Differences, dealing_stride
from workbench.grid.loops import Layout, Loops
from workbench.grid.lowering import Lowered, LoweredValue
from workbench.grid.program import Node, Program, Sum, Unsupported, as_sum, needed
from workbench.grid.question import MAX_LISTED
from workbench.grid.vectors import LlvmFunction, Value

QUEUE = 2048  # points of the outer loops
MAX_LANES = 32
MAX_CELLS = 1 << 22
MAX_BITS = 256
MAX_NODES = 5000  # beyond this, compiling takes longer than it is likely to save
MEMORY, STOP = Value("ptr", "%memory"), Value("ptr", "%stop")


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


class Nest:
    def __init__(self, program: Program, loops: Loops, layout: Layout, lowered: Lowered, register: int) -> None:
        """`register` is the number of bits in a vector register."""
        self.program, self.layout, self.outer, self.lowered = program, layout, layout.outer, lowered
        self.variables = [program.variables[v] for v in loops.order]
        self.nodes = needed([*lowered.roots, *self.variables])
        self.bounds = [(program.input(*span), program.input(*span)) for span in loops.box]
        self.spans = [
            program.span(v, rows, *map(as_sum, self.bounds[v]))
            for v, rows in zip(loops.order, loops.limits, strict=True)
        ]
        self.size = 0
        self.box, self.totals = self._region(64, 2 * len(loops.box)), self._region(64, 3)
        self.queues = [self._region(node.bits, QUEUE) for node in self.variables[: self.outer]]
        self.example, self.witness = self._record(), self._record()
        self.extremes = [self._record(lowered.measure, sign) for sign in (1, -1)] if lowered.measure else []
        self.records = [self.example, self.witness, *self.extremes]

        # A table's cell, like a point's rank in the box, is a number in a mixed radix.
        self.digits = [lowered.violation, *(node for quantity in lowered.by for node in quantity)]
        self.cells = prod(node.high - node.low + 1 for node in self.digits) if lowered.by else 0
        self.cell, self.rank = self._radix(self.digits), self._radix(program.variables)
        if self.cells > MAX_CELLS or ((lowered.by or lowered.listing) and self.rank.bits > 64):
            raise Unsupported("too many cells or points to number")

        bookkeeping = [node for span in self.spans[self.outer :] for node in span]
        bookkeeping += [node for record in self.records for node in (record.hopeful, record.better)]
        bookkeeping += [self.cell, self.rank] if lowered.by else [self.rank] if lowered.listing else []
        self.lanes = _lanes(self.nodes, needed(bookkeeping), register)
        self.table = self._region(64, 2 * self.cells + 2)  # a count and the first rank; a spare cell takes idle lanes
        self.spilled = self._region(32, self.lanes), self._region(64, self.lanes)
        self.listed = self._region(64, MAX_LISTED + self.lanes if lowered.listing else 0)

    def _region(self, bits: int, length: int) -> Region:
        region = Region(self.size, bits, length)
        self.size += -(-bits * length // 512) * 64
        return region

    def _radix(self, digits: Sequence[Node]) -> Node:
        total = Sum(0)
        for node in digits:
            value = self.program.select(node, Sum(1), Sum(0)) if node.bits == 1 else as_sum(node)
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

    def text(self) -> str:
        inner, outer = self._inner_loops(), self._outer_loops()
        return "\n".join([
            "define void @drain(ptr noalias %memory, ptr %stop, i64 %queued) noinline {", inner.text(), "ret void\n}",
            "define void @visit(ptr noalias %memory, ptr %stop) {", outer.text(), "ret void\n}",
            *sorted(inner.declarations | outer.declarations),
        ])  # fmt: skip

    def _conditions(self, level: int) -> list[Node]:
        """Those that are decided on entering this loop."""
        return [condition for condition in self.lowered.conditions if max(condition.level, 1) == level]

    def _start(self, lanes: int) -> LlvmFunction:
        f = LlvmFunction(lanes)
        for i, node in enumerate(node for pair in self.bounds for node in pair):
            f.bind(node, f.splat(f.resize(f.load("i64", _at(f, self.box, i)), node.bits), lanes))
        return f

    def _outer_loops(self) -> LlvmFunction:
        f = self._start(lanes=1)
        queued = f.local(Value("i64", "0"))
        # The last loop queues a whole vector of points at a time, unless some can be spared their inner loops.
        dealt = self.layout.innermost == "dealt"
        filtered = self.outer < len(self.variables) and bool(self._conditions(self.outer))
        stride = 1 if filtered or dealt else self.lanes
        with ExitStack() as stack:
            for level in range(1, self.outer + 1):
                last = level == self.outer
                _, left = stack.enter_context(self._loop(f, level, f.constant(1, 1), stride if last else 1))
                for condition in self._conditions(level) if filtered or not last else ():
                    stack.enter_context(f.when(f.any(f.value(condition))))
            end, added = f.load("i64", queued), Value("i64", str(self.lanes if dealt else stride))
            for node, queue in zip(self.variables, self.queues, strict=False):
                column = f.splat(f.value(node), self.lanes if dealt else stride)
                if node.level == self.outer and stride > 1:
                    column = f.binary("add", column, _iota(stride, node.bits))
                f.store(column, _at(f, queue, end))
            if stride > 1:
                added = f.intrinsic("smin", "i64", f.resize(left, 64), added)
            f.store(end := f.binary("add", end, added), queued)
            with f.when(f.compare("sgt", end, QUEUE - self.lanes)):
                f.line(f"call void @drain({MEMORY}, {STOP}, {end})")
                f.store(Value("i64", "0"), queued)
                _obey_stop(f)
        f.line(f"call void @drain({MEMORY}, {STOP}, {f.load('i64', queued)})")
        return f

    def _inner_loops(self) -> LlvmFunction:
        f = self._start(self.lanes)
        totals = [f.local(f.load("i64", _at(f, self.totals, i))) for i in range(self.totals.length)]
        points, violations, listed = totals
        with f.loop(self.outer) as batches, ExitStack() as stack:
            begin = f.counter(batches, Value("i64", "0"), self.lanes)
            left = f.binary("sub", Value("i64", "%queued"), begin)
            f.proceed_if(batches, f.compare("sgt", left, 0))
            for node, queue in zip(self.variables, self.queues, strict=False):
                f.bind(node, f.load(f.vector(node.bits), _at(f, queue, begin)))
            active = f.compare("slt", _iota(self.lanes, 16), f.splat(f.resize(left, 16), self.lanes))
            last = len(self.variables)
            long = self.layout.innermost != "short"
            unconditional = self.outer < last and not self._conditions(last)  # the innermost loop skips no point
            for level in range(self.outer, last + 1):
                if level == last:
                    note_violations = stack.enter_context(self._notes(f, violations, self.witness))
                    if unconditional:
                        self._credit(f, points, self.example, *self._whole_loop(f, active))
                    else:
                        note_points = stack.enter_context(self._notes(f, points, self.example))
                if long and level == last:
                    active = stack.enter_context(self._long_loop(f, active))
                elif level > self.outer:
                    active, _ = stack.enter_context(self._loop(f, level, active, 1))
                for condition in self._conditions(level) if level > self.outer or level == last else ():
                    active = f.binary("and", active, f.value(condition))
                    stack.enter_context(f.when(f.any(active)))
            if not unconditional:
                note_points(active)
            self._observe(f, active, listed)
            suspect = f.value(self.lowered.violation)
            # A long loop may be a few additions and no more, so that even masking is worth a branch around it.
            with f.when(f.any(suspect)) if long and unconditional else nullcontext():
                note_violations(f.binary("and", active, suspect))
        for i, total in enumerate(totals):
            f.store(f.load("i64", total), _at(f, self.totals, i))
        return f

    @contextmanager
    def _loop(self, f: LlvmFunction, level: int, active: Value, stride: int) -> Iterator[tuple[Value, Value]]:
        """Runs until every active lane is through. Gives the lanes still running, and how many values each has left."""
        variable, (start, count) = self.variables[level - 1], self.spans[level - 1]
        first = f.resize(f.value(start), variable.bits)
        total = f.select(active, f.value(count), 0)
        with f.loop(level) as loop:
            f.bind(variable, f.counter(loop, first, stride))
            running = f.compare("sgt", left := f.counter(loop, total, -stride), 0)
            f.proceed_if(loop, f.any(running))
            if level < len(self.variables):
                _obey_stop(f)
            yield running, left

    @contextmanager
    def _long_loop(self, f: LlvmFunction, active: Value) -> Iterator[Value]:
        """An innermost loop that does all it can before the first round."""
        variable, (start, count) = self.variables[-1], self.spans[-1]
        first, stride = f.resize(f.value(start), variable.bits), 1
        rounds = f.select(active, f.value(count), 0)
        with ExitStack() as stack:
            if self.layout.innermost == "dealt":
                stride = dealing_stride(self.nodes, variable, self.lanes)
                offsets = stack.enter_context(self._passes(f, stride))
                first = f.binary("add", first, f.resize(offsets, variable.bits))
                length = f.first_lane(rounds)
                whole, rest = (f.splat(f.binary(op, length, stride), self.lanes) for op in ("udiv", "urem"))
                extra = f.compare("slt", f.resize(offsets, count.bits), rest)
                rounds = f.select(extra, f.binary("add", whole, 1), whole)
            most = f.reduce("smax", rounds)
            with f.loop(len(self.variables), Differences(f, self.nodes, variable, first, stride)) as loop:
                f.proceed_if(loop, f.compare("sgt", f.counter(loop, most, -1), 0))
                f.bind(variable, f.counter(loop, first, stride))
                yield f.compare("sgt", f.counter(loop, rounds, -1), 0)

    @contextmanager
    def _passes(self, f: LlvmFunction, stride: int) -> Iterator[Value]:
        """Gives the offsets below `stride`, a vector of them at a time."""
        with f.loop(self.outer) as loop:
            offsets = f.counter(loop, _iota(self.lanes, 16), self.lanes)
            f.proceed_if(loop, f.compare("slt", f.first_lane(offsets), stride))
            yield offsets

    @contextmanager
    def _notes(self, f: LlvmFunction, total: Value, record: BestPoint) -> Iterator[Callable[[Value], None]]:
        """Goes around the innermost loop, where each lane only counts the points noted and keeps its least."""
        variable, count = self.variables[-1], self.spans[-1][1]
        none, highest = f.constant(0, count.bits), f.constant(variable.high, variable.bits)
        counts, least = f.local(none), f.local(highest)

        def note(lanes: Value) -> None:
            n, x = f.load(none.type, counts), f.load(highest.type, least)
            f.store(f.select(lanes, f.binary("add", n, 1), n), counts)
            f.store(f.select(lanes, f.intrinsic("smin", x.type, x, f.value(variable)), x), least)

        yield note
        self._credit(f, total, record, f.load(none.type, counts), f.load(highest.type, least))

    def _whole_loop(self, f: LlvmFunction, active: Value) -> tuple[Value, Value]:
        """Each lane's number of points in the innermost loop, and its first value. Dealt lanes all share one loop."""
        start, count = self.spans[-1]
        if self.layout.innermost == "dealt":
            active = f.compare("eq", _iota(self.lanes, 16), 0)
        return f.select(active, f.value(count), 0), f.resize(f.value(start), self.variables[-1].bits)

    def _credit(self, f: LlvmFunction, total: Value, record: BestPoint, counts: Value, least: Value) -> None:
        """Add each lane's count to the total, and offer the record the point at which the last variable is `least`."""
        lanes = f.compare("sgt", counts, 0)
        with f.when(f.any(lanes)), f.scope(len(self.variables)):
            _increase(f, total, f.reduce("add", counts))
            f.bind(self.variables[-1], least)
            self._keep(f, record, lanes)

    def _observe(self, f: LlvmFunction, active: Value, listed: Value) -> None:
        if self.lowered.by:
            self._tabulate(f, active)
        if self.lowered.listing:
            chosen = f.binary("and", active, f.value(self.lowered.listing))
            with f.when(f.any(chosen)):
                before = _increase(f, listed, f.population(chosen))
                end = _at(f, self.listed, f.intrinsic("smin", "i64", before, Value("i64", str(MAX_LISTED))))
                f.compress(f.value(self.rank, 64), end, chosen)
        for record in self.extremes:
            self._keep(f, record, active)

    def _keep(self, f: LlvmFunction, record: BestPoint, active: Value) -> None:
        for slot in record.slots:
            f.bind(slot.held, f.load(f.vector(slot.held.bits), _at(f, slot.region, 0)))
        with f.when(f.any(f.binary("and", active, f.value(record.hopeful)))):
            better = f.binary("and", active, f.value(record.better))
            with f.when(f.any(better)):
                for source, held, _, region in record.slots:
                    f.store(f.select(better, f.value(source, held.bits), f.value(held)), _at(f, region, 0))

    def _tabulate(self, f: LlvmFunction, active: Value) -> None:
        cells, ranks = self.spilled
        f.store(f.select(active, f.value(self.cell, 32), self.cells), _at(f, cells, 0))
        f.store(f.value(self.rank, 64), _at(f, ranks, 0))
        table = _at(f, self.table, 0)
        for lane in range(self.lanes):
            index = f.emit("i32", f"load volatile i32, {_at(f, cells, lane)}")  # or LLVM extracts lanes, more slowly
            cell = f.address(table, "[2 x i64]", f.resize(index, 64, "zext"))
            _increase(f, cell, Value("i64", "1"))
            # Ranks are kept complemented, so that the 0 of an empty cell loses to all of them.
            rank = f.binary("xor", f.emit("i64", f"load volatile i64, {_at(f, ranks, lane)}"), -1)
            with f.when(f.compare("ugt", rank, f.load("i64", first := f.address(cell, "i64", 1)))):
                f.store(rank, first)


def _lanes(nodes: Sequence[Node], bookkeeping: Sequence[Node], register: int) -> int:
    """Enough for two registers of the commonest width: independent instructions keep more of the processor busy."""
    widest = max(node.bits for node in nodes)
    if widest > MAX_BITS or len(nodes) > MAX_NODES or any(n.op == "input" and max(-n.low, n.high) >> 61 for n in nodes):
        raise Unsupported("too large to compile")
    if max([widest, *(node.bits for node in bookkeeping)]) > 64:
        return 1
    widths = sorted(node.bits for node in nodes if node.bits > 1 and node.op != "const")
    return min(MAX_LANES, 2 * register // widths[len(widths) * 3 // 4])


def _iota(lanes: int, bits: int) -> Value:
    if lanes == 1:
        return Value(f"i{bits}", "0")
    return Value(f"<{lanes} x i{bits}>", f"<{', '.join(f'i{bits} {i}' for i in range(lanes))}>")


def _at(f: LlvmFunction, region: Region, index: Value | int) -> Value:
    return f.address(f.address(MEMORY, "i8", region.offset), f"i{region.bits}", index)


def _increase(f: LlvmFunction, address: Value, amount: Value) -> Value:
    before = f.load("i64", address)
    f.store(f.binary("add", before, amount), address)
    return before


def _obey_stop(f: LlvmFunction) -> None:
    flag, label = f.emit("i8", f"load volatile i8, {STOP}"), f.fresh()
    f.line(
        f"br {f.compare('ne', flag, 0)}, label %{label}.stop, label %{label}.go\n{label}.stop:\nret void\n{label}.go:"
    )
