"""Hypotheses: a root has to be shown to exist."""

from workbench.derivation.proof import step

from .setting import paper

with paper.result(
    "means", "(x + y)/2 >= sqrt(x y)", assume=["x >= 0", "y >= 0"], title="The arithmetic and geometric means"
) as proof:
    proof.let("u = sqrt(x)", "v = sqrt(y)", why="The hypotheses say that these exist.")
    proof.chain(
        "(x + y)/2",
        step("= (u^2 + v^2)/2", "1", why="Write it in u and v."),
        step("= (u - v)^2/2 + u v", "2", why="Complete the square."),
        step(">= u v", "3", why="Drop the square."),
        step("= sqrt(x y)", "4"),
    )
