"""The paper that the seven derivations belong to."""

from workbench.derivation.paper import Paper

paper = Paper(
    "tutorial",
    "Seven short derivations",
    integers="n",
    reals="x, y",
    why="A calculation, a use of hypotheses, a split into cases, an induction, a piecewise bound, a logarithm and"
    " a derivative.",
)
