"""The order of loops that only linear rows confine.

A checkpoint of the first release names its loops in the order chosen here, so the choice has to stay as it is for the
operations of that release.
"""

from __future__ import annotations

from collections.abc import Sequence
from math import prod
from typing import NamedTuple

from workbench.grid.loops import Layout, Loops, Polyhedron, span
from workbench.grid.program import FOLDS, Node, inside

LONG_LOOP = 64  # rounds
LANES = 32  # supposed, in weighing orders
_INSTRUCTIONS = {"gcd": 150, "prime": 2000, "lookup": 30, "sqrt": 20}  # where it is not one


def instructions(node: Node) -> int:
    """A guess at the number that a node takes. A fold is taken to run half of its longest range."""
    if node.op in FOLDS:
        return (node.args[1].high // 2 + 1) * (5 + sum(map(instructions, inside(node))))
    return _INSTRUCTIONS.get(node.op, 1)


def best_order(
    polyhedron: Polyhedron, loops: Loops, nodes: Sequence[Node], samples: Sequence[tuple[Sequence[int], int]]
) -> tuple[Loops, Layout]:
    orders = _Orders(polyhedron, loops, nodes, samples)
    inner = orders.best()
    order = [*inner.outside, *inner.variables]
    rounds = orders.free_trips[order[-1]]
    layout = Layout(len(inner.outside), "long" if inner.variables and rounds >= LONG_LOOP else "short")
    if not inner.variables and rounds >= LONG_LOOP * LANES:
        layout = Layout(len(order) - 1, "dealt")
    return polyhedron.loops(order, loops.box), layout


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
                rate = instructions(node) if not divisor else 80 if divisor.depends & own else 6
                work += max(1, node.bits / 16) * rate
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
