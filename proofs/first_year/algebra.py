"""The quadratic formula, and the sum of a geometric series."""

from workbench.derivation.proof import step

from .setting import paper

ROOTS = "x = (-b + sqrt(b^2 - 4 a c))/(2a) or x = (-b - sqrt(b^2 - 4 a c))/(2a)"

with paper.result(
    "quadratic",
    f"a x^2 + b x + c = 0 iff {ROOTS}",
    reals="a, b, c, x",
    assume=["a != 0", "b^2 - 4 a c >= 0"],
    title="The quadratic formula",
) as proof:
    proof.chain(
        "a x^2 + b x + c = 0",
        step("iff x^2 + (b/a) x = -c/a", "1", why="Divide by the leading coefficient, and move the constant."),
        step("iff x^2 + (b/a) x + b^2/(4a^2) = b^2/(4a^2) - c/a", "2", why="Add the same to both sides."),
        step("iff (x + b/(2a))^2 = (b^2 - 4 a c)/(4a^2)", "3", why="The left side is now a square."),
        step("iff x + b/(2a) = ±sqrt(b^2 - 4 a c)/(2a)", "4", why="Take roots, of either sign."),
        step(f"iff {ROOTS}", "5"),
    )

with paper.result(
    "geometric",
    "sum(k, 0, n, r^k) = (1 - r^(n + 1))/(1 - r)",
    integers="n",
    reals="r",
    assume=["n >= 0", "r != 1"],
    title="A geometric series",
) as proof:
    proof.induction("n", start=0)
    proof.case("n = 0").fact("sum(k, 0, n, r^k) = 1")
    proof.case("n >= 1").chain(
        "sum(k, 0, n, r^k)",
        step("= sum(k, 0, n - 1, r^k) + r^n", "1", why="Split off the last term."),
        step("= (1 - r^n)/(1 - r) + r^n", "2", why="The induction hypothesis."),
        step("= (1 - r^n + r^n (1 - r))/(1 - r)", "3", why="Use one denominator."),
        step("= (1 - r^(n + 1))/(1 - r)", "4"),
    )
