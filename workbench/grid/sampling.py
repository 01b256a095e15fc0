"""The size of a pruned search, from a population of its points that is carried down one loop at a time.

Each loop draws a fixed number of children, evenly from those of all the points. Nearly all single random walks would
end early in a search such as that for queens.
"""

from __future__ import annotations

from ctypes import c_bool

import numpy as np

from workbench.grid.arrays import Block, Levels
from workbench.grid.loops import Box, Loops
from workbench.grid.lowering import Lowered
from workbench.grid.program import Program

GOLDEN = (5**0.5 - 1) / 2  # its multiples scatter the draws, which would otherwise keep step with the loops


class Population:
    def __init__(self, program: Program, loops: Loops, lowered: Lowered) -> None:
        self._levels = Levels(program, loops, lowered)

    def counts(self, box: Box, size: int) -> tuple[list[float], list[float]]:
        """How many values each loop tries, and how many of them it keeps; both after a 1 for the search as a whole."""
        tried, kept, never = [1.0], [1.0], c_bool()
        block, weight, alive = Block(), 1.0, 1
        while alive and len(block) < len(box):
            low, counts = self._levels.extent(box, block, alive, never)
            lengths = np.minimum(counts, 1 << 62).astype(np.float64)
            ends = np.cumsum(lengths)
            if not (draws := int(min(ends[-1], size))):
                break
            places = np.floor((np.arange(draws) + np.arange(1, draws + 1) * GOLDEN % 1) * (ends[-1] / draws))
            rows = np.minimum(np.searchsorted(ends, places, "right"), np.flatnonzero(lengths)[-1])
            offsets = np.minimum((places - (ends - lengths)[rows]).clip(0).astype(np.int64), counts[rows] - 1)
            parents = {node: values[rows] for node, values in block.items()}
            block, survivors = self._levels.extended(parents, low[rows] + offsets, never)
            weight, alive = min(weight * float(ends[-1]) / draws, 1e200), len(survivors)
            tried.append(weight * draws)
            kept.append(weight * alive)
        dead = [0.0] * (len(box) + 1 - len(tried))
        return tried + dead, kept + dead
