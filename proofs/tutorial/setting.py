"""The paper that the eight derivations belong to."""

from workbench.derivation.paper import Paper

paper = Paper(
    "tutorial",
    "Eight short derivations",
    integers="n",
    reals="x, y",
    why="A calculation, a use of hypotheses, a split into cases, an induction, a piecewise bound, a logarithm,"
    " a derivative and a proof in SymPy.",
)
