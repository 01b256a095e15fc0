"""A derivative: what starts at 0 and does not fall is not negative."""

from .setting import paper

with paper.result("slope", "log(1 + x) >= x - x^2/2", assume="x >= 0", title="A parabola below the logarithm") as proof:
    proof.fact("diff(log(1 + x) - x + x^2/2, x) = x^2/(1 + x)", "1", why="Differentiate, and use one denominator.")
    proof.fact("log(1 + x) - x + x^2/2 >= 0", "2", why="It is 0 at 0, and does not fall.")
