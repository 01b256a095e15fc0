"""A backtracking search in LLVM's text form, for variables that have few values and prune one another.

The values that are still open to a variable are the bits of a word. Once all but the last of a condition's variables
are set, it is tested at every value of that last one, a value in each lane, and clears bits. A branch ends as soon as
any later variable has none left. For the conditions between two variables, the word that each value of the first leaves
to the second is worked out before the search.

Points are met in lexicographic order, so the first of each kind is written down.
"""

from __future__ import annotations

from contextlib import ExitStack
from ctypes import c_bool
from functools import partial, reduce

from workbench.grid.instructions import Value
from workbench.grid.loops import MAX_MASKED, Box, Loops
from workbench.grid.lowering import Lowered
from workbench.grid.program import LOOPING, Node, Program, Unsupported, needed, with_bodies
from workbench.grid.question import MAX_CASES, MAX_LISTED, Coordinates
from workbench.grid.tallying import PARAMETERS, Memory, Tallying, at, increase
from workbench.grid.vectors import LlvmFunction

MAX_NODES = 30_000
QUICK_LOOPS = 3  # so many of the innermost end before anyone would notice that they did not stop
ONE = Value("i64", "1")


class Search(Tallying):
    def __init__(self, program: Program, loops: Loops, lowered: Lowered) -> None:
        rows = (program.nonnegative(program.row(row)) for rows in loops.limits for row in rows)
        super().__init__(program, loops, lowered._replace(conditions=(*rows, *lowered.conditions)))
        nodes = with_bodies(needed([*self.nodes, *(record.better for record in self.extremes)]))
        longest = max(node.high - node.low + 1 for node in self.variables)
        if not loops.lexicographic or longest > MAX_MASKED:
            raise Unsupported("loops that words cannot hold")
        if len(nodes) > MAX_NODES or max(node.bits for node in nodes) > 64:
            raise Unsupported("too large to compile")
        self.lanes = max(8, 1 << (longest - 1).bit_length())
        self.open = self._region(64, len(self.variables))
        # Conditions, by the number of variables that have to be set, and the one that is left.
        pairs: dict[tuple[int, int], list[Node]] = {}
        self.others: dict[tuple[int, int], list[Node]] = {}
        for condition in self.lowered.conditions:
            v = max(condition.level - 1, 0)
            earlier = condition.depends & ~(1 << v)
            kind = pairs if earlier.bit_count() == 1 and condition.cost < LOOPING else self.others
            kind.setdefault((earlier.bit_length(), v), []).append(condition)
        self.leaves = {pair: self._region(64, self.lanes) for pair in pairs}
        self._leaves = {pair: self._pair_words(*pair, program.every(*tests)) for pair, tests in pairs.items()}
        # A point's rank is its row in the log, from 1. Past the last row, the table or the listing is too long anyway.
        self.rows = 3 + (2 * MAX_CASES + 1 if lowered.by else 0) + (MAX_LISTED if lowered.listing else 0)
        self.log = self._region(64, (self.rows + 1) * len(self.variables))
        self.logged, self.firsts = self._region(64, 1), self._region(64, 2)

    def _pair_words(self, level: int, v: int, condition: Node) -> list[int]:
        """NumPy does this sooner than LLVM would have compiled it."""
        import numpy as np

        from workbench.grid.interpreter import Schedule

        x, y = self.variables[level - 1], self.variables[v]
        xs, ys = np.meshgrid(*(z.low + np.arange(z.high - z.low + 1) for z in (x, y)), indexing="ij")
        holds = next(Schedule([[condition]]).run({x: xs.ravel(), y: ys.ravel()}, xs.size, c_bool()))[condition]
        return [*map(int, (holds.reshape(xs.shape).astype(np.int64) << ys - y.low).sum(axis=1))]

    def _write_box(self, memory: Memory, box: Box) -> None:
        words = [(2 << high - x.low) - (1 << low - x.low) for x, (low, high) in zip(self.variables, box, strict=True)]
        memory.write(self.open, [word - (word >> 63 << 64) for word in words])
        for pair, region in self.leaves.items():
            memory.write(region, self._leaves[pair])

    def _point(self, memory: Memory, rank: int) -> Coordinates:
        size = len(self.variables)
        return tuple(memory.read(self.log)[rank * size : (rank + 1) * size])

    def _firsts(self, memory: Memory) -> list[Coordinates | None]:
        return [self._point(memory, rank) if rank else None for rank in memory.read(self.firsts)]

    def text(self) -> str:
        f = LlvmFunction(self.lanes, self.tables)
        totals = [f.local(Value("i64", "0")) for _ in range(self.totals.length)]
        words = [f.load("i64", at(f, self.open, v)) for v in range(len(self.variables))]
        point: list[Value] = []
        bit = Value("i64", "0")
        with ExitStack() as stack:
            for level, variable in enumerate(self.variables):
                if narrowed := self._narrowed(f, level, bit, words):
                    words = [narrowed.get(v, word) for v, word in enumerate(words)]
                    alive = (f.compare("ne", word, 0) for word in narrowed.values())
                    stack.enter_context(f.when(reduce(partial(f.binary, "and"), alive)))
                if level + 1 < len(self.variables):
                    bit = stack.enter_context(f.each_bit(words[level], level + 1))
                    point.append(f.binary("add", bit, variable.low))
                    f.bind(variable, f.splat(f.resize(point[-1], variable.bits), self.lanes))
                    if level + QUICK_LOOPS < len(self.variables):
                        f.obey_stop()
            with f.scope(len(self.variables)):
                self._observe(f, point, words[-1], totals)
        for i, total in enumerate(totals):
            f.store(f.load("i64", total), at(f, self.totals, i))
        return "\n".join([f"define void @visit({PARAMETERS}) {{", f.text(), "ret void\n}", *sorted(f.declarations)])

    def _narrowed(self, f: LlvmFunction, level: int, bit: Value, words: list[Value]) -> dict[int, Value]:
        """New words for the later variables, once `level` of them are set, the last by this bit."""
        narrowed: dict[int, Value] = {}
        for v in range(level, len(words)):
            if (level, v) in self.leaves:
                narrowed[v] = f.binary("and", words[v], f.load("i64", at(f, self.leaves[level, v], bit)))
            if conditions := self.others.get((level, v)):
                narrowed[v] = f.binary("and", narrowed.get(v, words[v]), self._allowed(f, v, conditions))
        return narrowed

    def _allowed(self, f: LlvmFunction, v: int, conditions: list[Node]) -> Value:
        with f.scope(v + 1):
            self._bind_all_values(f, self.variables[v])
            return _word(f, reduce(partial(f.binary, "and"), map(f.value, conditions)))

    def _bind_all_values(self, f: LlvmFunction, variable: Node) -> None:
        values = [min(variable.low + lane, variable.high) for lane in range(self.lanes)]
        f.bind(variable, f.literal(values, variable.bits))

    def _observe(self, f: LlvmFunction, point: list[Value], word: Value, totals: list[Value]) -> None:
        """At the points whose last coordinates are the bits of the word."""
        self._bind_all_values(f, self.variables[-1])
        active = f.emit(f.vector(1), f"bitcast {f.resize(word, self.lanes)} to {f.vector(1)}")
        f.confine(active)

        def meeting(condition: Node) -> Value:
            return f.binary("and", word, _word(f, f.value(condition)))

        for i, bits in enumerate((word, meeting(self.lowered.violation))):
            before = increase(f, totals[i], f.intrinsic("ctpop", "i64", bits))
            with f.when(f.compare("eq", before, 0)), f.when(f.compare("ne", bits, 0)):
                lowest = f.intrinsic("cttz", "i64", bits, Value("i1", "true"))
                f.store(self._write_down(f, point, lowest), at(f, self.firsts, i))
        if self.lowered.by:
            self._spill_cells(f, None)
            with f.each_bit(word) as lane:
                first = self._count_case(f, lane)
                with f.when(f.compare("eq", f.load("i64", first), 0)):
                    f.store(f.binary("xor", self._write_down(f, point, lane), -1), first)
        if self.lowered.listing:
            with f.each_bit(meeting(self.lowered.listing)) as lane:
                end = f.intrinsic("smin", "i64", increase(f, totals[2], ONE), Value("i64", str(MAX_LISTED)))
                f.store(self._write_down(f, point, lane), at(f, self.listed, end))
        for record in self.extremes:
            self._keep(f, record, active)

    def _write_down(self, f: LlvmFunction, point: list[Value], lane: Value) -> Value:
        """Gives the point's rank."""
        following = f.binary("add", increase(f, at(f, self.logged, 0), ONE), 1)
        rank = f.intrinsic("smin", "i64", following, Value("i64", str(self.rows)))
        row = at(f, self.log, f.binary("mul", rank, len(self.variables)))
        for v, x in enumerate([*point, f.binary("add", lane, self.variables[-1].low)]):
            f.store(x, f.address(row, "i64", v))
        return rank


def _word(f: LlvmFunction, lanes: Value) -> Value:
    return f.resize(f.packed(lanes), 64, "zext")
