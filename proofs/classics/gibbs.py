"""Gibbs' inequality: the Kullback–Leibler divergence between two distributions is not negative."""

from workbench.derivation.proof import step

from .setting import paper

POSITIVE = "forall(i, 1, n, p(i) > 0 and q(i) > 0)"

with paper.result(
    "gibbs",
    "sum(i, 1, n, p(i) log(p(i)/q(i))) >= 0",
    integers="n",
    sequence="p(i), q(i)",
    assume=[POSITIVE, "sum(i, 1, n, p(i)) = 1", "sum(i, 1, n, q(i)) = 1"],
    title="Gibbs’ inequality",
) as gibbs:
    gibbs.chain(
        "-sum(i, 1, n, p(i) log(p(i)/q(i)))",
        step("= sum(i, 1, n, p(i) log(q(i)/p(i)))", by=POSITIVE),
        step("<= sum(i, 1, n, p(i) (q(i)/p(i) - 1))", why="The logarithm lies below its tangent at 1.", by=POSITIVE),
        step("= sum(i, 1, n, q(i)) - sum(i, 1, n, p(i))", by=POSITIVE),
        "= 0",
    )
