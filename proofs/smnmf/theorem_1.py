"""Theorem 1: the Kullback–Leibler iterates are bounded. Equations (27) to (33)."""

from workbench.derivation.proof import step

from .setting import POSITIVE, SUMS_TO_1, matrices, paper

with paper.result(
    "equation-27",
    "0 <= x a y/(d + a x) <= y",
    reals="x, a, y, d",
    assume=["x >= 0", "a >= 0", "y >= 0", "d >= 0", "d + a x > 0"],
    title="One term of the update",
    why="In the appendix's letters c = a y and e = a. The denominator, an entry of the product, must be positive.",
) as term:
    term.case("a = 0 or x = 0")
    term.case("a > 0 and x > 0").chain("x a y/(d + a x)", "<= x a y/(a x)", "= a y/a", step("= y", "27"))

paper.result(
    "quotients",
    "p/d <= q/e",
    reals="p, q, d, e",
    assume=["p <= q", "q >= 0", "d >= e", "e > 0"],
    title="A greater numerator over a smaller denominator",
    ours=True,
    why="The step that each of the bounds takes at each entry.",
)

with matrices.result(
    "shares",
    "0 <= X ⊙ R^T A <= Y^T ones(m, n) and 0 <= A ⊙ R X <= Y ones(N, n)",
    assume=["n >= 1", *POSITIVE],
    title="The numerators of the updates",
    why="The bound on one term, added up over the rows of Y or over its columns.",
) as shares:
    product = shares.fact("A X^T > 0")
    with shares.suppose("1 <= i <= m and 1 <= k <= N and 1 <= j <= n") as one:
        others = one.fact("A[i, j] X[k, j] <= (A X^T)[i, k]", why="It is one of the product's terms.")
        values = {"x": "X[k, j]", "a": "A[i, j]", "y": "Y[i, k]", "d": "(A X^T)[i, k] - A[i, j] X[k, j]"}
        one.use("equation-27", **values, by=[others, product, *POSITIVE])
    each = shares.thus("forall(i, 1, m, forall(k, 1, N, forall(j, 1, n, 0 <= X[k, j] A[i, j] R[i, k] <= Y[i, k])))")
    shares.fact("0 <= X ⊙ R^T A <= Y^T ones(m, n)", by=[each, product])
    shares.fact("0 <= A ⊙ R X <= Y ones(N, n)", by=[each, product])

with matrices.theorem(
    "1",
    "f(A, X) <= Y^T ones(m, n)/ε",
    assume=["n >= 1", *POSITIVE, "D_X >= ε", "ε > 0"],
    title="Theorem 1: the upper bound on X",
    label="29",
    why="""Each entry of the next X is at most the sum of its column of Y, over ε. The lower bounds (30) to (32) do not
    hold: see the errata.""",
) as theorem:
    numerator = theorem.use("shares")
    theorem.use("quotients", p="X ⊙ R^T A", d="D_X", q="Y^T ones(m, n)", e="ε", by=[numerator, "D_X >= ε", "ε > 0"])

matrices.define("Y_max(k) = max(Y[:, k])", label="28")
matrices.define(
    "y_min(k) = min(Y[:, k])",
    label="28",
    why="The appendix takes the least positive entry, so Y may have no zero column. Here it is used for Y > 0.",
)
matrices.define("Z_max = max(abs(L))", label="28", why="The appendix's Z_p, at its greatest.")

with matrices.result(
    "equation-30",
    "f(A, X) >= (X y/(n C))/(1 + λ_X z C)",
    reals="y, z, C",
    assume=[
        "m >= 1",
        "N >= 1",
        "n >= 1",
        "Y >= y",
        "y > 0",
        "A > 0",
        "X > 0",
        "X <= C",
        SUMS_TO_1,
        "laplacian(L, N)",
        "L <= z",
        "λ_X >= 0",
        "D_X > 0",
    ],
    title="A lower bound that holds",
    ours=True,
    why="""In place of (30) to (32). By Theorem 1, C can be the greatest column sum of Y over ε. The bound keeps each
    iterate positive, but it may shrink from step to step.""",
) as lower:
    unit = lower.fact("A <= 1", by=["A > 0", SUMS_TO_1])
    product = lower.fact("0 < A X^T <= n C", by=[unit, "A > 0", "X > 0", "X <= C"])
    ratios = lower.use("quotients", p="y", d="n C", q="Y", e="A X^T", by=[product, "Y >= y", "y > 0"])
    average = lower.fact("R^T A >= y/(n C) > 0", by=[ratios, product, "A > 0", "y > 0", SUMS_TO_1])
    numerator = lower.fact("X ⊙ R^T A >= X y/(n C) > 0", by=[average, "X > 0"])
    degrees = lower.use("degrees")
    penalty = lower.chain(
        "L X",
        step("<= (L ⊙ I(N)) X", by=["laplacian(L, N)", "X > 0"]),
        step("<= z C", by=[degrees, "L <= z", "X > 0", "X <= C"]),
    )
    denominator = lower.fact("D_X <= 1 + λ_X z C", by=[penalty, SUMS_TO_1, "λ_X >= 0"])
    lower.use(
        "quotients", p="X y/(n C)", d="1 + λ_X z C", q="X ⊙ R^T A", e="D_X", by=[numerator, denominator, "D_X > 0"]
    )

LEAST = "λ_A (M ⊙ (1 - I(m))) ones(m, n) + N M_0"

with matrices.result(
    "equation-33",
    f"g(A, X) <= Y ones(N, n) ⊘ ({LEAST})",
    reals="M_0",
    assume=["n >= 1", *POSITIVE, "A <= 1", "X >= M_0", "laplacian(M, m)", "λ_A >= 0", f"{LEAST} > 0"],
    title="The bound on A",
    label="33",
    why="It needs every entry of X to be at least M_0, which (32) does not secure.",
) as upper:
    numerator = upper.use("shares")
    degrees = upper.use("degrees", L="M")
    penalty = upper.chain(
        "M A",
        step(">= (M ⊙ (1 - I(m))) A", by=[degrees, "A > 0"]),
        step(">= (M ⊙ (1 - I(m))) ones(m, n)", by=["laplacian(M, m)", "A <= 1"]),
    )
    denominator = upper.fact(f"D_A >= {LEAST} and D_A > 0", by=[penalty, "X >= M_0", "λ_A >= 0", f"{LEAST} > 0"])
    upper.use(
        "quotients",
        p="A ⊙ R X",
        d="D_A",
        q="Y ones(N, n)",
        e=LEAST,
        by=[numerator, denominator, f"{LEAST} > 0"],
    )

matrices.result(
    "normalised",
    "0 < A ⊘ ones(m, m) A <= 1",
    assume="A > 0",
    title="Normalising bounds A",
    why="The last step of Theorem 1: once each column is divided by its sum, no entry exceeds 1.",
)
