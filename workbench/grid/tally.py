"""What a visit to every point of a grid finds."""

from __future__ import annotations

from typing import NamedTuple

from workbench.kernel.evaluation import Point


class Tally(NamedTuple):
    """`points` meet the hypotheses; at `violations` of them the goal is false or undefined.

    `example` is the first point and `witness` the first violation, in lexicographic order: the variable that `ranges`
    names first is the most significant. `undecided` counts the places where exact evaluation gave up, in the hypotheses
    or in the goal; they are neither points nor violations.
    """

    points: int = 0
    violations: int = 0
    witness: Point | None = None
    example: Point | None = None
    undecided: int = 0
