"""A chain: each line is related to the one before."""

from workbench.derivation.proof import step

from .setting import paper

with paper.result("square", "2x^2 - 12x + 23 >= 5", title="Completing the square") as proof:
    proof.chain(
        "2x^2 - 12x + 23",
        step("= 2(x^2 - 6x) + 23", "1", why="Take out the leading coefficient."),
        step("= 2(x^2 - 6x + 9) + 5", "2", why="Add the square of half the middle coefficient, and make up for it."),
        step("= 2(x - 3)^2 + 5", "3", why="The bracket is now a square."),
        step(">= 5", "4", why="No square is negative."),
    )
