"""A definition in pieces, and steps that name their reasons."""

from workbench.derivation.proof import step

from .setting import paper

paper.define(
    "h(x) = if(abs(x) <= 1, x^2/2, abs(x) - 1/2)", why="The Huber loss: a parabola near 0, and straight beyond."
)

with paper.result("huber", "h(x) <= x^2/2", title="A piecewise bound") as proof:
    with proof.case("abs(x) <= 1") as near:
        near.fact("h(x) = x^2/2", "1", why="The first piece.", by=near)
    with proof.case("abs(x) > 1") as far:
        far.chain(
            "h(x)",
            step("= abs(x) - 1/2", "2", why="The second piece.", by=far),
            step("= x^2/2 - (abs(x) - 1)^2/2", "3", why="Complete the square.", by=[]),
            step("<= x^2/2", "4", why="Drop the square.", by=[]),
        )
