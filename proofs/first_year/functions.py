"""Logarithms, a derivative and an identity between circular functions."""

from workbench.derivation.proof import step

from .setting import paper

with paper.result(
    "logarithms",
    "log(x^3 y/z^2) = 3 log(x) + log(y) - 2 log(z)",
    reals="x, y, z",
    assume=["x > 0", "y > 0", "z > 0"],
    title="The laws of logarithms",
) as proof:
    proof.chain(
        "log(x^3 y/z^2)",
        step("= log(x^3 y) - log(z^2)", "1", why="A quotient becomes a difference."),
        step("= log(x^3) + log(y) - log(z^2)", "2", why="A product becomes a sum."),
        step("= 3 log(x) + log(y) - 2 log(z)", "3", why="An exponent becomes a factor."),
    )

with paper.result(
    "quotient-rule", "diff(x/(x^2 + 1), x) = (1 - x^2)/(x^2 + 1)^2", reals="x", title="The quotient rule"
) as proof:
    proof.chain(
        "diff(x/(x^2 + 1), x)",
        step("= (diff(x, x) (x^2 + 1) - x diff(x^2 + 1, x))/(x^2 + 1)^2", "1", why="The quotient rule."),
        step("= (x^2 + 1 - x (2x))/(x^2 + 1)^2", "2", why="Differentiate the two parts."),
        step("= (1 - x^2)/(x^2 + 1)^2", "3", why="Collect like terms."),
    )

with paper.result(
    "trigonometry", "(sin(x) + cos(x))^2 = 1 + sin(2x)", reals="x", title="A trigonometric identity"
) as proof:
    proof.chain(
        "(sin(x) + cos(x))^2",
        step("= sin(x)^2 + 2 sin(x) cos(x) + cos(x)^2", "1", why="Multiply out."),
        step("= 1 + 2 sin(x) cos(x)", "2", why="Pythagoras."),
        step("= 1 + sin(2x)", "3", why="The sine of a double angle."),
    )
