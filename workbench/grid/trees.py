"""Loops that hypotheses prune: the sampled size of their tree, and the cheapest way to lay it on vectors."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import suppress
from functools import cached_property, lru_cache
from math import ceil
from typing import TYPE_CHECKING, NamedTuple

from workbench.grid.loops import MAX_MASKED, Box, Layout, Loops
from workbench.grid.lowering import Lowered, Lowering
from workbench.grid.orders import LONG_LOOP, instructions
from workbench.grid.program import LOOPING, Node, Unsupported, needed, with_bodies
from workbench.grid.question import Question
from workbench.grid.solving import solve
from workbench.kernel.terms import TRUE, Claim

if TYPE_CHECKING:
    from workbench.grid.sampling import Population

POPULATION = 2000
LANES = 16  # supposed
RAGGED = 1.5  # how much longer than the mean the longest loop among the lanes is
MAX_INNER = 6  # loops within the lanes: in more, they drift too far apart for the model
BRANCH = 12  # cycles to enter a loop, and to mispredict its end


class Sampler:
    """Only the hypotheses count, and of those only the ones that are quick to test."""

    def __init__(self, question: Question, loops: Loops) -> None:
        self.question, self.loops = question, loops
        lowering, conditions = Lowering(question.names, loops), list[Node]()
        for hypothesis in question.claim.hypotheses:
            with suppress(Unsupported):
                conditions += lowering.conditions(question._replace(claim=Claim((hypothesis,), TRUE)))
        self.program = lowering.program
        solved = solve(self.program, loops, Lowered(tuple(conditions), self.program.false, (), None, None))
        self.lowered = solved._replace(conditions=tuple(node for node in solved.conditions if node.cost < LOOPING))

    @property
    def prunes(self) -> bool:
        ends = (end for pair in self.lowered.ends for end in pair)
        early = (node.level < len(self.loops.box) for node in self.lowered.conditions)
        return any(early) or any(end.terms for end in ends)

    @cached_property
    def _population(self) -> Population:
        from workbench.grid.sampling import Population

        return Population(self.program, self.loops, self.lowered)

    def tree(self, box: Box, size: int) -> Tree:
        return Tree(self.question, self.loops, *self._population.counts(box, size))


@lru_cache(maxsize=8)
def sampler(question: Question, loops: Loops) -> Sampler:
    return Sampler(question, loops)


def grown(question: Question, loops: Loops) -> Tree | None:
    """None if there is nothing to learn from a sample."""
    own = sampler(question, loops)
    return own.tree(loops.box, POPULATION) if own.prunes or question.arrays else None


class Tree(NamedTuple):
    question: Question
    loops: Loops
    tried: list[float]  # by the number of variables that are set
    kept: list[float]

    @property
    def steps(self) -> int:
        return ceil(sum(self.tried))

    def best_layout(self) -> tuple[Layout, float]:
        """With a guess at the cycles that it takes."""
        return min(_Costs(self).layouts(), key=lambda option: option[1])


class _Costs:
    """A rough model, in which an operation takes a cycle on a vector and half of one on a single integer."""

    def __init__(self, tree: Tree) -> None:
        self.question, self.loops, self.tried, self.kept = tree
        self.depth = len(self.loops.box)
        lowering = Lowering(self.question.names, self.loops)
        whole = lowering.question(self.question)
        lowered = solve(lowering.program, self.loops, whole)
        nodes = needed([*lowered.roots, *(lowering.program.node(end) for pair in lowered.ends for end in pair)])
        self.work = [0.0] * (self.depth + 1)
        self.ends = [sum(3 if abs(row[v]) == 1 else 9 for row in rows) for v, rows in zip(*self.loops[:2], strict=True)]
        self.rows = [2 * len(rows) for rows in self.loops.limits]  # the same, tested as conditions
        for node in nodes:
            self.work[node.level] += 6 if node.op in ("div", "mod") else instructions(node) * (node.op != "const")
        self.tabulating = 2 * bool(whole.by)  # cycles for a lane
        self.tested = {node.level for node in lowered.conditions}
        self.skips_last = lowered.only_counts and self.depth not in self.tested  # its length is all that matters
        self.longest = max(high - low + 1 for low, high in self.loops.box)
        self.narrow = all(node.bits <= 64 for node in with_bodies(needed(whole.roots)))

    def layouts(self) -> Iterator[tuple[Layout, float]]:
        last, long = self.depth, self._length(self.depth) >= LONG_LOOP
        yield Layout(last, pruned=True), self._outer(last) + self._inner(last)
        if self.narrow and self.longest <= MAX_MASKED and self.loops.lexicographic:
            yield Layout(last, "masked", pruned=True), self._masked()
        if self.question.listing:
            return
        for outer in range(max(1, last - MAX_INNER), last):
            yield Layout(outer, "long" if long else "short", pruned=True), self._outer(outer) + self._inner(outer)
        if long and not self.skips_last:
            setting_out = 5 * BRANCH + 2 * sum(self.work)
            rounds = self.kept[-2] * setting_out + self.tried[-1] / LANES * (
                3 + self.work[-1] + LANES * self.tabulating
            )
            yield Layout(last - 1, "dealt", pruned=True), self._outer(last - 1) + rounds

    def _length(self, level: int) -> float:
        return self.tried[level] / max(self.kept[level - 1], 1)

    def _outer(self, outer: int) -> float:
        cycles = 0.0
        for level in range(1, outer + 1):
            cycles += self.kept[level - 1] * (BRANCH + self.ends[level - 1] / 2)
            if level < outer or (level in self.tested and level < self.depth):
                cycles += self.tried[level] * (2 + self.work[level] / 2 + BRANCH / 4 * (level in self.tested))
                cycles += self.kept[level] * outer * (level == outer)
            else:
                cycles += (self.kept[level - 1] + self.tried[level] / LANES) * 2 * outer
        return cycles

    def _inner(self, outer: int) -> float:
        rounds = max(1.0, (self.tried if outer == self.depth else self.kept)[outer] / LANES)
        cycles = rounds * (outer + sum(self.work[: outer + 1]))
        for level in range(outer + 1, self.depth + 1):
            low, high = self.loops.box[self.loops.order[level - 1]]
            cycles += rounds * (2 * BRANCH + self.ends[level - 1])
            if level == self.depth and self.skips_last:
                break
            rounds = min(rounds * min(high - low + 1, max(1, RAGGED * self._length(level))), self.tried[level])
            cycles += rounds * (4 + self.work[level])
            rounds = min(rounds, self.kept[level])
        return cycles + rounds * LANES * self.tabulating

    def _masked(self) -> float:
        """A loop's conditions are tested once for all of its values, before it is entered."""
        vectors = max(1, self.longest / LANES)
        work = (rows + others for rows, others in zip(self.rows, self.work[1:], strict=True))
        tests = (kept * (BRANCH / 2 + vectors * each / 2) for kept, each in zip(self.kept, work, strict=False))
        return sum(tests) + self.kept[-1] * 2 * self.tabulating
