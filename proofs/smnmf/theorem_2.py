"""Theorem 2: the Euclidean iterates are bounded. Equation (34)."""

from workbench.derivation.proof import step

from .setting import NORM_1, SMALL, matrices, paper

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
    "-(u_1 x_1 + u_2 x_2) <= l C",
    reals="u_1, u_2, x_1, x_2, l, C",
    assume=["l >= 0", "C >= 0", "2(u_1^2 + u_2^2) <= l^2", "x_1^2 + x_2^2 <= 2 C^2"],
    title="The cosine in (34), for two samples",
    ours=True,
    why="The inequality of Cauchy and Schwarz, in the form that Theorem 2 needs.",
) as cosine:
    squares = cosine.chain(
        "(u_1 x_1 + u_2 x_2)^2",
        "= (u_1^2 + u_2^2)(x_1^2 + x_2^2) - (u_1 x_2 - u_2 x_1)^2",
        step("<= (u_1^2 + u_2^2)(x_1^2 + x_2^2)", by=[]),
        "<= (l C)^2",
    )
    cosine.fact("-(u_1 x_1 + u_2 x_2) <= l C", by=[squares, "l C >= 0"])

with matrices.result(
    "theorem-2",
    "0 < X ⊙ max(Y^T A - λ_X L X, ε) ⊘ X A^T A <= C",
    reals="S, l, C",
    assume=[
        "Y >= 0", "A >= 0", "X > 0", NORM_1, "λ_X >= 0",
        "0 < ε <= S", "ones(1, m) Y <= S",
        "l >= 0", "N (L ⊙ L) ones(N, 1) <= l^2",
        "λ_X l < 1", "C (1 - λ_X l) = S", "ones(1, N) (X ⊙ X) <= N C^2",
    ],
    at=SMALL,
    expect="tested",
    title="Theorem 2, repaired",
    ours=True,
    why="""Here the bound has the greatest column sum S of Y, l is √N times the greatest norm of a row of L, and
    the numerators are kept at ε or above. Every entry of the next X is at most C, so its columns again have norms of
    at most √N C, which is the bound of (34).""",
) as theorem:  # fmt: skip
    unit = theorem.fact("A <= 1", by=NORM_1)
    data = theorem.fact("Y^T A <= S", by=[unit, "Y >= 0", "ones(1, m) Y <= S"])
    room = theorem.fact("C >= S", by=["C (1 - λ_X l) = S", "λ_X l < 1", "λ_X >= 0", "l >= 0", "0 < ε <= S"])
    penalty = theorem.use(
        "cauchy-schwarz",
        u_1="L[:, 1] ones(1, n)",
        u_2="L[:, 2] ones(1, n)",
        x_1="ones(N, 1) X[1, :]",
        x_2="ones(N, 1) X[2, :]",
        by=[room, "0 < ε <= S", "l >= 0", "N (L ⊙ L) ones(N, 1) <= l^2", "ones(1, N) (X ⊙ X) <= N C^2"],
    )
    raw = theorem.fact("Y^T A - λ_X L X <= C", by=[data, penalty, "λ_X >= 0", "C (1 - λ_X l) = S"])
    denominator = theorem.fact("X A^T A >= X", by=[NORM_1, "A >= 0", "X > 0"])
    theorem.use(
        "one-entry", x="X", p="Y^T A - λ_X L X", d="X A^T A", by=[raw, room, denominator, "X > 0", "0 < ε <= S"]
    )
