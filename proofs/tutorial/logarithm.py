"""A logarithm: its laws hold where its arguments are positive."""

from workbench.derivation.proof import step

from .setting import paper

with paper.result(
    "logarithm",
    "log((x + y)/2) >= (log(x) + log(y))/2",
    assume=["x > 0", "y > 0"],
    title="The logarithm of a mean",
) as proof:
    proof.fact("(x + y)/2 >= sqrt(x y)", "1", why="The arithmetic mean is at least the geometric one.")
    proof.chain(
        "log((x + y)/2)",
        step(">= log(sqrt(x y))", "2", why="The logarithm is increasing."),
        step("= (log(x) + log(y))/2", "3", why="It turns a root into a half, and a product into a sum."),
    )
