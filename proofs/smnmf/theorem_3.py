"""Theorem 3: the fixed points. Equations (41) to (55), as far as they hold."""

from collections.abc import Iterator
from itertools import product
from typing import Any

from .setting import GRAPHS, SUMS_TO_1, matrices, paper

POSITIVE = ["A > 0", "X > 0", "A X^T > 0", "D_X > 0", "D_A > 0"]

paper.result(
    "unmoved",
    "p = d",
    reals="x, p, d",
    assume=["x > 0", "x p/d = x"],
    title="A positive entry that does not move",
    why="Its numerator equals its denominator.",
)

with matrices.result(
    "fixed-points",
    "R^T A = 1 + λ_X L X and R X = ones(m, N) X + λ_A M A",
    assume=["Y > 0", *POSITIVE, SUMS_TO_1, "f(A, X) = X", "g(A, X) = A"],
    title="The equations of a positive fixed point",
    why="This is what (43), (44) and (47) should say. It holds before A is normalised, with no floor active.",
) as fixed:
    of_X = fixed.use("unmoved", "41", x="X", p="R^T A", d="D_X", by=["f(A, X) = X", "X > 0", "A X^T > 0", "D_X > 0"])
    of_A = fixed.use("unmoved", "42", x="A", p="R X", d="D_A", by=["g(A, X) = A", "A > 0", "A X^T > 0", "D_A > 0"])
    fixed.fact(
        "A X^T = Y ⊘ R",
        "45, 46",
        by=["Y > 0", "A X^T > 0"],
        why="Column by column. Row by row, it is what (48) and (49) should say. In (45), m should be n once.",
    )
    fixed.fact("λ_X = 0 implies R^T A = ones(N, m) A", "50", by=of_X)
    fixed.fact("λ_A = 0 implies R X = ones(m, N) X", "51", by=of_A)

paper.result(
    "ratio-above-1",
    "y/p > 1 iff p < y",
    reals="y, p",
    assume="p > 0",
    title="A ratio above 1",
    why="The implications in (53) to (55) are right. It is their premises that fail.",
)

with matrices.result(
    "theorem-3",
    "total(Y) - total(A X^T) = λ_X tr(X^T L X) = λ_A tr(A^T M A) >= 0 and not A X^T < Y",
    assume=["m >= 1", "N >= 1", "n >= 1", "A > 0", "A X^T > 0", *GRAPHS, "λ_X >= 0", "R^T A = D_X", "R X = D_A"],
    title="What holds in place of (53) to (55)",
    ours=True,
    why="""At a positive fixed point, which solves (41) and (42), the product falls short of Y in total, by twice
    either penalty, but never in every entry. We neither prove nor refute convergence when λ_X = 0.""",
) as theorem:
    mass = theorem.fact("total(X ⊙ R^T A) = total(Y) = total(A ⊙ R X)", by="A X^T > 0")
    theorem.fact("total(Y) = total(X ⊙ D_X) = total(A X^T) + λ_X tr(X^T L X)", by=[mass, "R^T A = D_X", "A X^T > 0"])
    theorem.fact("total(Y) = total(A ⊙ D_A) = total(A X^T) + λ_A tr(A^T M A)", by=[mass, "R X = D_A", "A X^T > 0"])
    theorem.fact("λ_X tr(X^T L X) >= 0", by=[theorem.use("penalty"), "λ_X >= 0"])
    balance = theorem.fact(
        "ones(1, N) (R - 1)^T A = 0",
        by=["R^T A = D_X", "laplacian(L, N)", "A X^T > 0"],
        why="The columns of L sum to 0.",
    )
    ratios = theorem.fact("not R > 1", by=[balance, "A > 0"])
    each = theorem.use("ratio-above-1", y="Y", p="A X^T", by="A X^T > 0")
    theorem.fact("not A X^T < Y", by=[ratios, each])

paper.matrices(A="2 × 1", X="2 × 1").result(
    "no-exact-factors",
    "A X^T != [2, 1; 1, 2]",
    at={},
    title="Exact factors need not exist",
    ours=True,
    why="""After (51) the appendix says that they exist, and then gives conditions on ranks. Those are needed: with
    n = 1, this Y has none.""",
)


def zeros_and_ones() -> Iterator[dict[str, Any]]:
    for m, n in product((1, 2), (1, 2, 3)):
        for rows in product(product((0, 1), repeat=n), repeat=m):
            yield {"m": m, "n": n, "A": rows}


matrices.result(
    "equation-52",
    "A kernel(A) = O and rank(kernel(A)) = n - rank(A)",
    instances=zeros_and_ones,
    sizes="all A of zeros and ones with m ≤ 2 and n ≤ 3",
    expect="tested",
    title="The free variables of (52)",
    label="52",
    why="There are n − r of them. So a system that has a solution at all has infinitely many exactly when n > r.",
)
