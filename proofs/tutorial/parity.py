"""Cases: together they have to cover everything."""

from workbench.derivation.proof import step

from .setting import paper

with paper.result("parity", "floor(n/2) ceil(n/2) = floor(n^2/4)", title="The two halves of an integer") as proof:
    with proof.case("even(n)") as even:
        even.let("k = n/2")
        even.chain(
            "floor(n/2) ceil(n/2)",
            step("= k^2", "1", why="Both halves are whole."),
            step("= floor(n^2/4)", "2"),
        )
    with proof.case("odd(n)") as odd:
        odd.let("k = (n - 1)/2")
        odd.chain(
            "floor(n/2) ceil(n/2)",
            step("= k(k + 1)", "3", why="One half is rounded down, and the other up."),
            step("= (n^2 - 1)/4", "4", why="Write it in n."),
            step("= floor(n^2/4)", "5", why="An odd square leaves the remainder 1."),
        )
