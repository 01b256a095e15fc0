"""No formula is a string: the symbols are the variables, and their assumptions are the hypotheses."""

from sympy import Eq, Function, symbols

from workbench.derivation.proof import step

from .setting import paper

a, b = symbols("a b", positive=True)
s, t, d = symbols("s t d")
harmonic = Function("harmonic")

paper.define(Eq(harmonic(s, t), 2 * s * t / (s + t)), why="The harmonic mean of two numbers.")

with paper.result(
    "in-sympy", harmonic(a, b) <= (a + b) / 2, symbols=[a, b], title="The harmonic and arithmetic means, in SymPy"
) as proof:
    proof.let(Eq(d, a - b))
    proof.chain(
        harmonic(a, b),
        step(("=", ((a + b) ** 2 - d**2) / (2 * (a + b))), "1", why="Write the product as a difference of squares."),
        step(("=", (a + b) / 2 - d**2 / (2 * (a + b))), "2", why="Divide each square."),
        step(("<=", (a + b) / 2), "3", why="The divisor is positive."),
    )
