"""Pascal's rule, from factorials."""

from workbench.derivation.proof import step

from .setting import paper

with paper.result(
    "pascal",
    "binomial(n, k) + binomial(n, k + 1) = binomial(n + 1, k + 1)",
    integers="n, k",
    assume=["0 <= k", "k < n"],
    title="Pascal’s rule",
) as proof:
    proof.chain(
        "binomial(n, k) + binomial(n, k + 1)",
        step("= n!/(k! (n - k)!) + n!/((k + 1)! (n - k - 1)!)", "1", why="Write each with factorials."),
        step("= (n! (k + 1) + n! (n - k))/((k + 1)! (n - k)!)", "2", why="Use one denominator."),
        step("= (n + 1)!/((k + 1)! (n - k)!)", "3", why="Take out the common factor."),
        step("= binomial(n + 1, k + 1)", "4"),
    )
