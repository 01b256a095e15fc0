"""Theorem 2: the Euclidean iterates are bounded. Equation (34)."""

from workbench.derivation.proof import step

from .setting import NORM_1, matrices, paper

paper.result(
    "equation-34",
    "sqrt(N) (S + λ_X l ξ) <= sqrt(N) S/(1 - sqrt(N) λ_X l)",
    reals="S, l, ξ",
    assume=["N >= 1", "λ_X >= 0", "l >= 0", "sqrt(N) λ_X l < 1", "ξ <= sqrt(N) S/(1 - sqrt(N) λ_X l)"],
    title="The last line of (34)",
    label="34",
    why="Here ξ is the norm of a column of X, and l that of a row of L. The denominator has to be positive.",
)

paper.result(
    "one-entry",
    "0 < x max(p, ε)/d <= C",
    reals="x, p, d, C",
    assume=["0 < x <= d", "p <= C", "0 < ε <= C"],
    title="One entry of the Euclidean update",
    why="The denominator is at least the entry itself, so the next value is at most the numerator.",
)

with paper.result(
    "cauchy-schwarz",
    "-⟨u, x⟩ <= l C",
    reals="l, C",
    vector="u, x: N",
    assume=["N >= 1", "l >= 0", "C >= 0", "N ‖u‖^2 <= l^2", "‖x‖^2 <= N C^2"],
    title="The cosine in (34)",
    ours=True,
    why="The inequality of Cauchy and Schwarz, in the form that Theorem 2 needs.",
) as cosine:
    squares = cosine.chain("⟨u, x⟩^2", step("<= ‖u‖^2 ‖x‖^2", by=[]), "<= (l C)^2")
    cosine.fact("-⟨u, x⟩ <= l C", by=[squares, "l C >= 0"])

with matrices.result(
    "theorem-2",
    "0 < X ⊙ max(Y^T A - λ_X L X, ε) ⊘ X A^T A <= C",
    reals="S, l, C",
    assume=[
        "N >= 1", "Y >= 0", "A >= 0", "X > 0", NORM_1, "λ_X >= 0",
        "0 < ε <= S", "ones(1, m) Y <= S",
        "l >= 0", "N (L ⊙ L) ones(N, 1) <= l^2",
        "λ_X l < 1", "C (1 - λ_X l) = S", "ones(1, N) (X ⊙ X) <= N C^2",
    ],
    title="Theorem 2, repaired",
    ours=True,
    why="""Here the bound has the greatest column sum S of Y, l is √N times the greatest norm of a row of L, and
    the numerators are kept at ε or above. Every entry of the next X is at most C, so its columns again have norms of
    at most √N C, which is the bound of (34).""",
) as theorem:  # fmt: skip
    unit = theorem.fact("A <= 1", by=NORM_1)
    data = theorem.fact("Y^T A <= S", by=[unit, "Y >= 0", "ones(1, m) Y <= S"])
    sign = theorem.fact("C > 0", by=["C (1 - λ_X l) = S", "λ_X l < 1", "0 < ε <= S"])
    room = theorem.fact("C >= S", by=[sign, "C (1 - λ_X l) = S", "λ_X >= 0", "l >= 0"])
    norms = ["l >= 0", "N (L ⊙ L) ones(N, 1) <= l^2", "ones(1, N) (X ⊙ X) <= N C^2"]
    with theorem.suppose("1 <= k <= N and 1 <= j <= n") as entry:
        entry.use("cauchy-schwarz", u="L[k, :]^T", x="X[:, j]", by=[room, "0 < ε <= S", *norms])
    penalty = theorem.thus("forall(k, 1, N, forall(j, 1, n, -(L X)[k, j] <= l C))")
    raw = theorem.fact("Y^T A - λ_X L X <= C", by=[data, penalty, "λ_X >= 0", "C (1 - λ_X l) = S"])
    denominator = theorem.fact("X A^T A >= X", by=[NORM_1, "A >= 0", "X > 0"])
    theorem.use(
        "one-entry", x="X", p="Y^T A - λ_X L X", d="X A^T A", by=[raw, room, denominator, "X > 0", "0 < ε <= S"]
    )
