"""The choice of loop order and of engine. It decides how long a visit takes, never what it finds."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from ctypes import c_bool
from math import prod
from typing import Literal, NamedTuple, Protocol

from workbench.errors import InputError
from workbench.grid.inequalities import Row, between, separate
from workbench.grid.loops import Box, Layout, Loops, Polyhedron, span
from workbench.grid.lowering import Lowering
from workbench.grid.program import Node, Unsupported, needed
from workbench.grid.question import GridFindings, Question
from workbench.grid.reference import Reference
from workbench.kernel.terms import Claim, Term, number, subterms, variable

MAX_VARIABLES = 40
MAX_STEPS = 1 << 61  # counts are 64-bit
FEW_POINTS = 100  # the kernel has evaluated these before a program could be built
WORTH_COMPILING = 10**8  # operations that NumPy does while LLVM is loaded and compiles
LONG_LOOP = 64  # rounds
LANES = 32  # supposed, in weighing orders

Route = Literal["reference", "arrays", "native"]
_SECONDS_PER_OPERATION = {"reference": 3e-6, "arrays": 5e-10, "native": 5e-12}


class Engine(Protocol):
    def visit(self, box: Box, stop: c_bool) -> GridFindings | None:
        """None if it was told to stop, or if the box has too many points to list."""


class LoopPlan(NamedTuple):
    """All that a worker needs. The question keeps only the hypotheses that the loops do not ensure."""

    question: Question
    loops: Loops
    layout: Layout
    route: Route
    steps: int  # estimated
    operations: int  # in one step

    @property
    def seconds(self) -> float:
        """A guess for one core, good to an order of magnitude."""
        return self.steps * self.operations * _SECONDS_PER_OPERATION[self.route]

    def engine(self) -> Engine:
        if self.route == "reference":
            return Reference(self.question, self.loops)
        if self.route == "native":
            from workbench.grid.native import Native

            with suppress(Unsupported, RecursionError):  # the interpreter takes any width and any depth
                return Native(self.question, self.loops, self.layout)
        from workbench.grid.arrays import Arrays

        lowering = Lowering(self.question.names, self.loops)
        return Arrays(lowering.program, self.loops, [(self.question, lowering.question(self.question))])


def constrain(question: Question, ranges: Mapping[str, range]) -> tuple[frozenset[Row], Question]:
    """The rows that hypotheses and ranges give, and the question with the hypotheses that are left."""
    names = question.names
    if len(names) > MAX_VARIABLES:
        raise InputError(f"a grid has at most {MAX_VARIABLES} variables, and this one has {len(names)}")
    rows, rest = separate(question.claim.hypotheses, names)
    for index, name in enumerate(names):
        if (values := ranges.get(name)) is not None:
            low, high = sorted((values[0], values[-1])) if values else (1, 0)
            rows = rows.union(between(index, low, high, len(names)))
            if abs(values.step) != 1:
                residue = Term("mod", variable(name, integer=True), number(values.step))
                rest += (Term("=", residue, number(low % values.step)),)
    return rows, question._replace(claim=Claim(rest, question.claim.goal))


def plan(question: Question, ranges: Mapping[str, range]) -> LoopPlan | None:
    """None if there is no point to visit. Raises Unbounded unless hypotheses and ranges bound every variable."""
    rows, question = constrain(question, ranges)
    polyhedron = Polyhedron(rows, len(question.names))
    return None if (box := polyhedron.box()) is None else arrange(question, polyhedron, box)


def arrange(question: Question, polyhedron: Polyhedron, box: Box) -> LoopPlan:
    order: Sequence[int] = range(len(box))
    loops = polyhedron.loops(order, box)
    estimate = loops.estimate(box, 32)
    if estimate.steps > FEW_POINTS * max(estimate.points, 1) and not question.listing:  # mostly dead ends
        narrow_first = polyhedron.loops(sorted(order, key=lambda v: box[v][1] - box[v][0]), box)
        if (other := narrow_first.estimate(box, 32)).steps < estimate.steps:
            loops, estimate = narrow_first, other
    if estimate.steps > MAX_STEPS:
        digits = len(str(min(estimate.steps, 10**1000))) - 1
        raise InputError(f"the grid has 10^{digits} points or more, which no machine can visit; narrow the ranges")

    terms = [*question.claim.hypotheses, question.claim.goal, *question.by, question.measure, question.listing]
    slow = LoopPlan(
        question, loops, Layout(len(box)), "reference", estimate.steps, len(list(subterms(*filter(None, terms))))
    )
    if not box or prod(high - low + 1 for low, high in box) <= FEW_POINTS:
        return slow
    try:
        nodes = needed(Lowering(question.names, loops).question(question).roots)
    except Unsupported:
        return slow
    fast = slow._replace(route="arrays", operations=sum(max(1, node.bits // 32) ** 2 for node in nodes))
    if fast.steps * fast.operations < WORTH_COMPILING:
        return fast
    if question.listing or not estimate.samples:  # a listing is streamed in lexicographic order
        return fast._replace(route="native")
    orders = _Orders(polyhedron, loops, nodes, estimate.samples)
    inner = orders.best()
    order = [*inner.outside, *inner.variables]
    rounds = orders.free_trips[order[-1]]
    layout = Layout(len(inner.outside), "long" if inner.variables and rounds >= LONG_LOOP else "short")
    if not inner.variables and rounds >= LONG_LOOP * LANES:
        layout = Layout(len(order) - 1, "dealt")
    return fast._replace(route="native", loops=polyhedron.loops(order, box), layout=layout)


class _Inner(NamedTuple):
    """A choice of inner loops. Costs are in vector instructions for the whole grid, up to a common factor."""

    variables: tuple[int, ...]  # the outermost first
    outside: tuple[int, ...]
    weights: list[float]  # of the samples, as points of the outer loops
    costs: tuple[float, ...]  # of each inner loop, if no lane ever waits
    total: float


class _Orders:
    """A beam search from the innermost loop outward, over a rough model of the loop nest."""

    def __init__(
        self, polyhedron: Polyhedron, loops: Loops, nodes: Sequence[Node], samples: Sequence[tuple[Sequence[int], int]]
    ) -> None:
        self.polyhedron, self.box, self.order = polyhedron, loops.box, loops.order
        self.nodes = [node for node in nodes if node.op not in ("const", "input")]
        samples = sorted(samples, key=lambda sample: -sample[1])[:12]
        self.points, self.weights = [point for point, _ in samples], [float(weight) for _, weight in samples]
        self.free_trips = {v: self._mean_trip(self.weights, self._trips(v, ())) for v in self.order}

    def best(self) -> _Inner:
        beam = [best := self._finish((), self.weights, ())]
        while len(beam[0].outside) > 1:
            choices = [self._extend(inner, v) for inner in beam for v in inner.outside]
            beam = sorted(choices, key=lambda inner: inner.total)[: 3 if len(self.box) < 10 else 1]
            if beam[0].total > 0.95 * best.total and len(beam[0].variables) > max(2, len(best.variables) + 1):
                break
            best = beam[0] if beam[0].total < 0.95 * best.total else best
        return best

    def _trips(self, v: int, inner: Sequence[int]) -> list[int]:
        rows = self.polyhedron.limits(v, inner, self.box)
        return [max(1, high - low + 1) for low, high in (span(v, rows, point, self.box) for point in self.points)]

    @staticmethod
    def _mean_trip(weights: list[float], trips: list[int]) -> float:
        return sum(weights) / sum(weight / trip for weight, trip in zip(weights, trips, strict=True))

    def _work(self, variables: Sequence[int], inner: Sequence[int]) -> float:
        """The instructions that need one of `variables` but none of `inner`."""
        own, deeper = (sum(1 << self.order.index(v) for v in vs) for vs in (variables, inner))
        work = 0.0
        for node in self.nodes:
            if node.depends & own and not node.depends & deeper:
                divisor = node.args[1] if node.op in ("div", "mod") else None
                work += max(1, node.bits / 16) * (1 if not divisor else 80 if divisor.depends & own else 6)
        return work

    def _extend(self, inner: _Inner, v: int) -> _Inner:
        cost = sum(inner.weights) * (self._work([v], inner.variables) + 8)
        weights = [weight / trip for weight, trip in zip(inner.weights, self._trips(v, inner.variables), strict=True)]
        cost += sum(weights) * 100  # to enter the loop, and to mispredict its end
        return self._finish((v, *inner.variables), weights, (cost, *inner.costs))

    def _finish(self, inner: tuple[int, ...], weights: list[float], costs: tuple[float, ...]) -> _Inner:
        limits = [self.polyhedron.limits(v, inner[i + 1 :], self.box) for i, v in enumerate(inner)]
        steering = {u for rows in limits for row in rows for u in self.order if row[u]}
        # Neighbours in the queue should agree on the variables that the inner loops' lengths depend on.
        outside = sorted(set(self.order) - set(inner), key=lambda u: (u not in steering, self.free_trips[u]))
        alike = prod(self.free_trips[u] for u in outside if u not in steering)
        spread = min(LANES / alike, self.free_trips[outside[-1]] * 2 if alike == 1 else LANES)
        total, waiting = 0.0, 1.0
        for v, rows, cost in zip(inner, limits, costs, strict=True):
            if any(row[u] for row in rows for u in outside):
                waiting *= 1 + min(1.5, spread / 2 / self.free_trips[v])
            total += cost * waiting
        batch = self._work(outside, inner) + 10 + len(outside)
        queueing = LANES * (20 + 4 * len(outside)) / min(LANES * 4, self.free_trips[outside[-1]])
        total += sum(weights) * (batch + queueing)
        if (room := prod(self.box[u][1] - self.box[u][0] + 1 for u in outside)) < 8 * LANES:
            total *= 1 + LANES / room  # too few points to fill the lanes
        return _Inner(inner, tuple(outside), weights, costs, total)
