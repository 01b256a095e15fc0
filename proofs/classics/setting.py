"""The paper that the derivations belong to. Each declares its own letters."""

from workbench.derivation.paper import Paper

paper = Paper(
    "classics",
    "Classic derivations in learning and optimisation",
    why="Each is written as textbooks print it, and holds at all sizes.",
)
