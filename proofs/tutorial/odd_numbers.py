"""Induction: the result may be assumed for the number before."""

from workbench.derivation.proof import step

from .setting import paper

with paper.result(
    "odd-numbers", "sum(k, 1, n, 2k - 1) = n^2", assume="n >= 0", title="The sum of the first odd numbers"
) as proof:
    earlier = proof.induction("n", start=0, label="1")
    with proof.case("n = 0") as base:
        base.fact("sum(k, 1, n, 2k - 1) = 0", "2", why="The sum is empty.")
    with proof.case("n >= 1") as later:
        later.chain(
            "sum(k, 1, n, 2k - 1)",
            step("= sum(k, 1, n - 1, 2k - 1) + 2n - 1", "3", why="Split off the last term."),
            step("= (n - 1)^2 + 2n - 1", "4", why="The induction hypothesis.", by=[earlier, later]),
            step("= n^2", "5"),
        )
