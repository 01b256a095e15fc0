"""The paper that the six derivations belong to."""

from workbench.derivation.paper import Paper

paper = Paper("first-year", "A first-year set", why="Six derivations from a first course, to set as worksheets.")
