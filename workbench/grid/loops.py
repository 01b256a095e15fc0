"""Nested loops over the integer points that satisfy linear inequalities, by Fourier-Motzkin elimination."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import islice, product
from math import gcd, inf
from operator import mul
from random import Random
from typing import Literal, NamedTuple

from workbench.grid.inequalities import Row, between
from workbench.grid.question import Coordinates

Box = tuple[tuple[int, int], ...]  # each variable's least and greatest value

# Elimination can square the number of rows. A derived row is redundant, so dropping one never loses or adds a point.
MAX_DERIVED = 60
MAX_MASKED = 64  # values of a variable, if they are to be the bits of a word


class Unbounded(Exception):
    def __init__(self, polyhedron: Polyhedron, sides: dict[int, str], spans: Sequence[tuple[float, float]]) -> None:
        super().__init__(sides)
        self.polyhedron = polyhedron
        self.sides = sides  # for each such variable, the bound that it lacks
        self.spans = spans  # of all variables: integers, or infinite

    def culprits(self) -> list[int]:
        """Variables whose ranges would bound all the others."""
        culprits, size = list(self.sides), self.polyhedron.dimension
        for v in reversed(self.sides):
            ranges = (row for u in culprits if u != v for row in between(u, -(1 << 64), 1 << 64, size))
            with suppress(Unbounded):
                if Polyhedron([*self.polyhedron.shadow(()), *ranges], size).box():
                    culprits.remove(v)
        return culprits


class Polyhedron:
    def __init__(self, rows: Iterable[Row], dimension: int) -> None:
        self.dimension = dimension
        self._shadows = {frozenset[int](): _strongest(sorted(rows))}

    def shadow(self, hidden: Sequence[int]) -> list[Row]:
        """Rows in the other variables alone. They include the given rows that need none of the hidden ones."""
        if (key := frozenset(hidden)) not in self._shadows:
            self._shadows[key] = _eliminate(self.shadow(hidden[:-1]), hidden[-1])
        return self._shadows[key]

    def box(self, ranged: Collection[int] = ()) -> Box | None:
        """A box around the polyhedron, or None if it is seen to hold no integer point. Raises Unbounded.

        A `ranged` variable has both ends among the rows, and is spared an elimination of all the others.
        """
        spans, sides = [], {}
        if any(row[-1] < 0 and not any(row[:-1]) for row in self.shadow(())):
            return None
        for v in range(self.dimension):
            if v in ranged:
                rows = [row for row in self.shadow(()) if row[v] and row[:-1].count(0) == self.dimension - 1]
            else:
                rows = self.shadow([u for u in reversed(range(self.dimension)) if u != v])
            lows = [-(row[-1] // row[v]) for row in rows if row[v] > 0]
            highs = [row[-1] // -row[v] for row in rows if row[v] < 0]
            if any(row[-1] < 0 and not row[v] for row in rows) or (lows and highs and max(lows) > min(highs)):
                return None
            spans.append((max(lows, default=-inf), min(highs, default=inf)))
            if not (lows and highs):
                sides[v] = "upper bound" if lows else "lower bound" if highs else "bounds"
        if sides:
            raise Unbounded(self, sides, spans)
        return tuple((int(low), int(high)) for low, high in spans)

    def limits(self, v: int, inner: Sequence[int], box: Box) -> tuple[Row, ...]:
        """The rows that confine v further than the box does, in a loop around the loops of `inner`."""
        rows = self.shadow(inner[::-1])
        return tuple(r for r in rows if r[v] and r[-1] + sum(c * s[c < 0] for c, s in zip(r, box, strict=False)) < 0)

    def loops(self, order: Sequence[int], box: Box) -> Loops:
        return Loops(tuple(order), tuple(self.limits(v, order[i + 1 :], box) for i, v in enumerate(order)), box)


def _strongest(rows: Iterable[Row]) -> list[Row]:
    constants: dict[Row, int] = {}
    for row in rows:
        constants[row[:-1]] = min(row[-1], constants.get(row[:-1], row[-1]))
    return [(*weights, c) for weights, c in constants.items() if c < 0 or any(weights)]


def _eliminate(rows: list[Row], v: int) -> list[Row]:
    derived = []
    pairs = product((row for row in rows if row[v] > 0), (row for row in rows if row[v] < 0))
    for below, above in islice(pairs, MAX_DERIVED**2):
        row = [x * -above[v] + y * below[v] for x, y in zip(below, above, strict=True)]
        divisor = gcd(*row) or 1  # no rounding: the row stays a plain sum of hypotheses, which is easy to certify
        derived.append(tuple(c // divisor for c in row))
    simplest = sorted(_strongest(derived), key=lambda row: (-row[:-1].count(0), sum(map(abs, row[:-1]))))
    return _strongest([row for row in rows if not row[v]] + simplest[:MAX_DERIVED])


def span(v: int, rows: Iterable[Row], point: Sequence[int], box: Box) -> tuple[int, int]:
    """The least and greatest value that the rows leave to v, given the point's other coordinates."""
    low, high = box[v]
    for row in rows:
        rest = sum(map(mul, row, point)) - row[v] * point[v] + row[-1]
        if row[v] > 0:
            low = max(low, -(rest // row[v]))
        else:
            high = min(high, rest // -row[v])
    return low, high


class Estimate(NamedTuple):
    visits: list[int]  # how often the body of each loop runs, after a 1 for the nest as a whole
    samples: list[tuple[Coordinates, int]]  # points, each with a weight in proportion to the number it stands for

    @property
    def points(self) -> int:
        return self.visits[-1]

    @property
    def steps(self) -> int:
        return max(self.visits)


class Layout(NamedTuple):
    """How loops are laid on vectors.

    A `long` innermost loop has rounds enough to repay a costly start. A `dealt` one is long and the only inner loop:
    the lanes share one point of the outer loops, and take its values in turn. With a `masked` one, no points are
    queued: the lanes are the values of one variable at a time (see `search`).
    """

    outer: int  # the number of loops whose points fill the lanes
    innermost: Literal["short", "long", "dealt", "masked"] = "short"
    pruned: bool = False  # hypotheses cut the loops short, beyond their linear rows (see `solving`)


class Loops(NamedTuple):
    """Variable `order[i]` runs, within the box, over what `limits[i]` leave to it. The outermost loop comes first."""

    order: tuple[int, ...]
    limits: tuple[tuple[Row, ...], ...]
    box: Box

    @property
    def lexicographic(self) -> bool:
        return list(self.order) == sorted(self.order)

    def points(self, box: Box, hopeless: Callable[[int, Coordinates], bool]) -> Iterator[Coordinates | None]:
        """The points within a smaller box, and None at each dead end, so that the caller is never kept waiting.

        `hopeless` is asked on entering each loop, with the number of variables that are set.
        """
        point = [0] * len(box)

        def descend(level: int) -> Iterator[Coordinates | None]:
            if level == len(point):
                yield tuple(point)
                return
            v = self.order[level]
            low, high = span(v, self.limits[level], point, box)
            if low > high or hopeless(level, tuple(point)):
                yield None
                return
            for point[v] in range(low, high + 1):
                yield from descend(level + 1)

        return descend(0)

    def estimate(self, box: Box, walks: int) -> Estimate:
        """Knuth's estimate of the size of a tree from random walks, here stratified at every level."""
        random, visits, samples = Random(0), [walks] + [0] * len(box), []
        strata = [random.sample(range(walks), walks) for _ in box]
        for walk in range(walks):
            point, weight = [0] * len(box), 1
            for level, v in enumerate(self.order):
                low, high = span(v, self.limits[level], point, box)
                if low > high:
                    break
                point[v] = low + (high - low + 1) * (2 * strata[level][walk] + 1) // (2 * walks)
                weight *= high - low + 1
                visits[level + 1] += weight
            else:
                samples.append((tuple(point), weight))
        return Estimate([-(-total // walks) for total in visits], samples)
