"""The paper that the five derivations belong to."""

from workbench.derivation.paper import Paper

paper = Paper(
    "tutorial",
    "Five short derivations",
    integers="n",
    reals="x, y",
    why="A calculation, a use of hypotheses, a split into cases, an induction and a piecewise bound.",
)
