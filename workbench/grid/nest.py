"""A question's loop nest in LLVM's text form.

The outer loops run one point at a time and queue their points. Each batch from the queue fills the lanes of a vector,
however short or ragged those loops are, and every lane then runs the inner loops from its own point.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, nullcontext

from workbench.grid.differences import Differences, dealing_stride
from workbench.grid.instructions import STOP, Value
from workbench.grid.loops import Box, Layout, Loops
from workbench.grid.lowering import Lowered
from workbench.grid.program import LOOPING, Node, Program, Unsupported, as_sum, needed, with_bodies
from workbench.grid.question import MAX_LISTED, Coordinates, first
from workbench.grid.routines import TABLES
from workbench.grid.solving import spans
from workbench.grid.tallying import MEMORY, PARAMETERS, BestPoint, Memory, Tallying, at, digits, increase, read_lane
from workbench.grid.vectors import LlvmFunction

QUEUE = 2016  # points of the outer loops. With a power of 2, the queues would compete for a few lines of the cache.
MAX_LANES = 32
MAX_BITS = 256
MAX_NODES = 5000  # beyond this, compiling takes longer than it is likely to save


class Nest(Tallying):
    def __init__(self, program: Program, loops: Loops, layout: Layout, lowered: Lowered, register: int) -> None:
        """`register` is the number of bits in a vector register."""
        super().__init__(program, loops, lowered)
        self.layout, self.outer = layout, layout.outer
        self.bounds = [(program.input(*span), program.input(*span)) for span in loops.box]
        self.spans = spans(program, loops, lowered, [(as_sum(low), as_sum(high)) for low, high in self.bounds])
        self.box = self._region(64, 2 * len(loops.box))
        self.queues = [self._region(node.bits, QUEUE) for node in self.variables[: self.outer]]
        self.example, self.witness = self._record(), self._record()
        if loops.lexicographic and layout.innermost != "dealt":  # then the first point that a lane meets is its least
            self.example, self.witness = (_first_met(program, record) for record in (self.example, self.witness))
        self.records += [self.example, self.witness]
        self.rank = self._radix(program.variables)  # a point's place in the box
        if (lowered.by or lowered.listing) and self.rank.bits > 64:
            raise Unsupported("too many points to number")

        bookkeeping = [node for span in self.spans[self.outer :] for node in span]
        bookkeeping += [node for record in self.records for node in (record.hopeful, record.better)]
        bookkeeping += [self.cell, self.rank] if lowered.by else [self.rank] if lowered.listing else []
        ends = needed(program.node(end) for pair in lowered.ends for end in pair)
        self.lanes = _lanes(with_bodies([*self.nodes, *ends]), needed(bookkeeping), len(loops.box), register)
        self.mask_bits = 1 if register == 512 else min(64, 2 * register // self.lanes)
        self.spilled_ranks = self._region(64, self.lanes)

    def _write_box(self, memory: Memory, box: Box) -> None:
        memory.write(self.box, [end for span in box for end in span])

    def _point(self, memory: Memory, rank: int) -> Coordinates:
        return digits(rank, self.program.variables)

    def _firsts(self, memory: Memory) -> list[Coordinates | None]:
        return [first(self._best(memory, record)) for record in (self.example, self.witness)]

    def text(self) -> str:
        inner, outer = self._inner_loops(), self._outer_loops()
        return "\n".join([
            f"define void @drain({PARAMETERS}, i64 %queued) noinline {{", inner.text(), "ret void\n}",
            f"define void @visit({PARAMETERS}) {{", outer.text(), "ret void\n}",
            *sorted(inner.declarations | outer.declarations),
        ])  # fmt: skip

    def _conditions(self, level: int) -> list[Node]:
        """Those that are decided on entering this loop."""
        return [condition for condition in self.lowered.conditions if max(condition.level, 1) == level]

    def _sieve(self) -> list[Node]:
        """The conditions of the last outer loop that a point has to meet to be queued, so that fewer lanes idle."""
        conditions = self._conditions(self.outer)
        if self.outer < len(self.variables):
            return conditions
        looping = any(node.cost == LOOPING for node in self.lowered.roots)
        return [condition for condition in conditions if looping and condition.cost < LOOPING]

    def _start(self, lanes: int) -> LlvmFunction:
        f = LlvmFunction(lanes, self.tables, self.mask_bits if lanes > 1 else 1)
        for i, node in enumerate(node for pair in self.bounds for node in pair):
            f.bind(node, f.splat(f.resize(f.load("i64", at(f, self.box, i)), node.bits), lanes))
        return f

    def _outer_loops(self) -> LlvmFunction:
        f = self._start(lanes=1)
        queued = f.local(Value("i64", "0"))
        # The last loop queues a whole vector of points at a time, unless some can be spared their inner loops.
        dealt = self.layout.innermost == "dealt"
        sieve = self._sieve()
        stride = 1 if sieve or dealt else self.lanes
        with ExitStack() as stack:
            for level in range(1, self.outer + 1):
                last = level == self.outer
                _, left = stack.enter_context(self._loop(f, level, f.constant(1, 1), stride if last else 1))
                for condition in sieve if last else self._conditions(level):
                    stack.enter_context(f.when(f.any(f.value(condition))))
            end, added = f.load("i64", queued), Value("i64", str(self.lanes if dealt else stride))
            for node, queue in zip(self.variables, self.queues, strict=False):
                column = f.splat(f.value(node), self.lanes if dealt else stride)
                if node.level == self.outer and stride > 1:
                    column = f.binary("add", column, f.literal(range(stride), node.bits))
                f.store(column, at(f, queue, end))
            if stride > 1:
                added = f.intrinsic("smin", "i64", f.resize(left, 64), added)
            f.store(end := f.binary("add", end, added), queued)
            with f.when(f.compare("sgt", end, QUEUE - self.lanes)):
                f.line(f"call void @drain({MEMORY}, {STOP}, {TABLES}, {end})")
                f.store(Value("i64", "0"), queued)
                f.obey_stop()
        f.line(f"call void @drain({MEMORY}, {STOP}, {TABLES}, {f.load('i64', queued)})")
        return f

    def _inner_loops(self) -> LlvmFunction:
        f = self._start(self.lanes)
        totals = [f.local(f.load("i64", at(f, self.totals, i))) for i in range(self.totals.length)]
        with f.loop(self.outer) as batches, ExitStack() as stack:
            begin = f.counter(batches, Value("i64", "0"), self.lanes)
            left = f.binary("sub", Value("i64", "%queued"), begin)
            f.proceed_if(batches, f.compare("sgt", left, 0))
            for node, queue in zip(self.variables, self.queues, strict=False):
                f.bind(node, f.load(f.vector(node.bits), at(f, queue, begin)))
            active = f.compare("slt", f.literal(range(self.lanes), 16), f.splat(f.resize(left, 16), self.lanes))
            f.confine(active)
            for level in range(self.outer + 1, len(self.variables)):
                active, _ = stack.enter_context(self._loop(f, level, active, 1))
                active = self._test(f, level, active, stack)
            self._innermost(f, active, totals)
        for i, total in enumerate(totals):
            f.store(f.load("i64", total), at(f, self.totals, i))
        return f

    def _test(self, f: LlvmFunction, level: int, active: Value, stack: ExitStack) -> Value:
        """Goes on with the lanes that meet this loop's conditions."""
        for condition in self._conditions(level):
            active = f.binary("and", active, f.value(condition))
            stack.enter_context(f.only(active))
        return active

    def _innermost(self, f: LlvmFunction, active: Value, totals: list[Value]) -> None:
        (points, violations, listed), last = totals, len(self.variables)
        long = self.layout.innermost != "short"
        unconditional = self.outer < last and not self._conditions(last)  # the loop skips no point
        if unconditional:
            self._credit(f, points, self.example, *self._whole_loop(f, active))
            if self.lowered.only_counts:
                return
        with ExitStack() as stack:
            note_violations = stack.enter_context(self._notes(f, violations, self.witness))
            note_points = None if unconditional else stack.enter_context(self._notes(f, points, self.example))
            if long:
                active = stack.enter_context(self._long_loop(f, active))
            elif last > self.outer:
                active, _ = stack.enter_context(self._loop(f, last, active, 1))
            active = self._test(f, last, active, stack)
            if note_points:
                note_points(active)
            self._observe(f, active, listed)
            suspect = f.value(self.lowered.violation)
            # A long loop may be a few additions and no more, so that even masking is worth a branch around it.
            with f.when(f.any(suspect)) if long and unconditional else nullcontext():
                note_violations(f.binary("and", active, suspect))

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
            f.confine(running)
            if level < len(self.variables):
                f.obey_stop()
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
            most = f.reduce("smax", rounds, count.high)
            with f.loop(len(self.variables), Differences(f, self.nodes, variable, first, stride)) as loop:
                f.proceed_if(loop, f.compare("sgt", f.counter(loop, most, -1), 0))
                f.bind(variable, f.counter(loop, first, stride))
                f.confine(running := f.compare("sgt", f.counter(loop, rounds, -1), 0))
                yield running

    @contextmanager
    def _passes(self, f: LlvmFunction, stride: int) -> Iterator[Value]:
        """Gives the offsets below `stride`, a vector of them at a time."""
        with f.loop(self.outer) as loop:
            offsets = f.counter(loop, f.literal(range(self.lanes), 16), self.lanes)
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
            active = f.compare("eq", f.literal(range(self.lanes), 16), 0)
        return f.select(active, f.value(count), 0), f.resize(f.value(start), self.variables[-1].bits)

    def _credit(self, f: LlvmFunction, total: Value, record: BestPoint, counts: Value, least: Value) -> None:
        """Add each lane's count to the total, and offer the record the point at which the last variable is `least`."""
        lanes = f.compare("sgt", counts, 0)
        with f.when(f.any(lanes)), f.scope(len(self.variables)):
            increase(f, total, f.reduce("add", counts, self.spans[-1][1].high))
            f.bind(self.variables[-1], least)
            self._keep(f, record, lanes)

    def _observe(self, f: LlvmFunction, active: Value, listed: Value) -> None:
        if self.lowered.by:
            self._tabulate(f, active)
        if self.lowered.listing:
            chosen = f.binary("and", active, f.value(self.lowered.listing))
            with f.when(f.any(chosen)):
                before = increase(f, listed, f.population(chosen))
                end = at(f, self.listed, f.intrinsic("smin", "i64", before, Value("i64", str(MAX_LISTED))))
                f.compress(f.value(self.rank, 64), end, chosen)
        for record in self.extremes:
            self._keep(f, record, active)

    def _tabulate(self, f: LlvmFunction, active: Value) -> None:
        self._spill_cells(f, active)
        f.store(f.value(self.rank, 64), at(f, self.spilled_ranks, 0))
        for lane in range(self.lanes):
            least = self._count_case(f, lane)
            complement = f.binary("xor", read_lane(f, self.spilled_ranks, lane), -1)
            with f.when(f.compare("ugt", complement, f.load("i64", least))):
                f.store(complement, least)


def _first_met(program: Program, record: BestPoint) -> BestPoint:
    empty = program.zero(as_sum(record.slots[-1].held) - record.slots[-1].initial)
    return record._replace(hopeful=empty, better=empty)


def _lanes(nodes: Sequence[Node], bookkeeping: Sequence[Node], depth: int, register: int) -> int:
    """Enough for two registers of the innermost loop's commonest width, which keep more of the processor busy."""
    widest = max(node.bits for node in nodes)
    if widest > MAX_BITS or len(nodes) > MAX_NODES or any(n.op == "input" and max(-n.low, n.high) >> 61 for n in nodes):
        raise Unsupported("too large to compile")
    if max([widest, *(node.bits for node in bookkeeping)]) > 64:
        return 1
    widths = sorted(node.bits for node in nodes if node.bits > 1 and node.level >= depth)
    waits = any(node.op in ("div", "mod", "sqrt") and node.level >= depth for node in nodes)  # for a slow instruction
    return min(MAX_LANES, max(2 * register // widths[len(widths) * 3 // 4], register // 16 if waits else 0))
