"""Theorem 1: the Kullback–Leibler iterates are bounded. Equations (27) to (33)."""

from workbench.derivation.proof import step

from .setting import POSITIVE, SMALL, SUMS_TO_1, matrices, paper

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

paper.opaque("a_col(i)", why="Any sequence: column j of A.")
paper.opaque("y_col(i)", why="Any sequence: column k of Y.")
paper.opaque("d_col(i)", why="Any sequence: what the other components add to column k of the product.")
SOUND = "a_col({0}) >= 0 and y_col({0}) >= 0 and d_col({0}) >= 0 and d_col({0}) + a_col({0}) x > 0"
paper.define(
    f"faults(m, x) = sum(i, 1, m, if({SOUND.format('i')}, 0, 1))",
    domain="floor(m) = m",
    why="How many of the m rows have a negative entry, or a product that is not positive.",
)
paper.define(
    "share(i, x) = if(d_col(i) + a_col(i) x > 0, x a_col(i) y_col(i)/(d_col(i) + a_col(i) x), 0)",
    why="Term i of the numerator in (29). The second case does not arise in a row without faults.",
)
TERMS = "sum(i, 1, m, share(i, x))"
TOTAL = "sum(i, 1, m, y_col(i))"

with paper.result(
    "faults", "faults(m, x) >= 0", reals="x", assume="m >= 0", title="A count is not negative", ours=True
) as count:
    count.induction("m")
    count.case("m = 0")
    count.case("m >= 1")

with paper.result(
    "all-terms",
    f"0 <= {TERMS} <= {TOTAL}",
    reals="x",
    assume=["m >= 0", "x >= 0", "faults(m, x) = 0"],
    title="All terms of the update",
    why="The bound on one term, added up over any number of rows.",
) as terms:
    hypothesis = terms.induction("m")
    terms.case("m = 0")
    with terms.case("m >= 1") as more:
        earlier = more.use("faults", m="m - 1")
        sound = more.fact(f"faults(m - 1, x) = 0 and {SOUND.format('m')}", by=[earlier, "faults(m, x) = 0", more])
        last = more.use("equation-27", a="a_col(m)", y="y_col(m)", d="d_col(m)", by=[sound, "x >= 0"])
        before = more.fact(f"0 <= {TERMS} <= {TOTAL}".replace("m,", "m - 1,"), by=[hypothesis, sound, more, "x >= 0"])
        more.fact(f"0 <= {TERMS} <= {TOTAL}", by=[before, last, more])

with paper.theorem(
    "1",
    f"0 <= {TERMS}/D <= {TOTAL}/ε",
    reals="x, D",
    assume=["m >= 0", "x >= 0", "faults(m, x) = 0", "D >= ε > 0"],
    title="Theorem 1: the upper bound on X",
    label="29",
    why="""For matrices of any size. An entry x of X is updated to a sum of m shares, one for each row of A, over a
    denominator D ≥ ε. That is at most the sum of its column of Y, over ε. Having no faults means that no entry is
    negative and that the product is positive. The lower bounds (30) to (32) do not hold: see the errata.""",
) as theorem:
    theorem.use("all-terms")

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
    "theorem-1-matrices",
    "f(A, X) <= Y^T ones(m, n)/ε",
    assume=[*POSITIVE, "D_X >= ε", "ε > 0"],
    at=SMALL,
    expect="tested",
    title="Theorem 1, for the rule itself",
    why="The same bound, with the terms taken from the rule (35) and not written out by hand.",
) as whole_rule:
    product = whole_rule.fact("A X^T > 0", by=POSITIVE)
    shares = []
    for i in (1, 2):
        a, whole, y = f"ones(N, 1) A[{i}, :]", f"X A[{i}, :]^T ones(1, n)", f"Y[{i}, :]^T ones(1, n)"
        shares.append(whole_rule.use("equation-27", x="X", a=a, y=y, d=f"{whole} - X ⊙ {a}", by=POSITIVE))
    numerator = whole_rule.fact("X ⊙ R^T A <= Y^T ones(m, n)", by=[*shares, product])
    whole_rule.use(
        "quotients", p="X ⊙ R^T A", d="D_X", q="Y^T ones(m, n)", e="ε", by=[numerator, "Y >= 0", "D_X >= ε", "ε > 0"]
    )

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
    at=SMALL,
    expect="tested",
    title="A lower bound that holds",
    ours=True,
    why="""In place of (30) to (32). By Theorem 1, C can be the greatest column sum of Y over ε. The bound keeps each
    iterate positive, but it may shrink from step to step.""",
) as lower:
    product = lower.fact("0 < A X^T <= n C", by=["A > 0", "X > 0", "X <= C", SUMS_TO_1])
    ratios = lower.use("quotients", p="y", d="n C", q="Y", e="A X^T", by=[product, "Y >= y", "y > 0"])
    average = lower.fact("R^T A >= y/(n C) > 0", by=[ratios, product, "A > 0", "y > 0", SUMS_TO_1])
    numerator = lower.fact("X ⊙ R^T A >= X y/(n C) > 0", by=[average, "X > 0"])
    penalty = lower.fact("L X <= z C", by=["laplacian(L, N)", "L <= z", "X > 0", "X <= C"])
    denominator = lower.fact("D_X <= 1 + λ_X z C", by=[penalty, SUMS_TO_1, "λ_X >= 0"])
    lower.use(
        "quotients", p="X y/(n C)", d="1 + λ_X z C", q="X ⊙ R^T A", e="D_X", by=[numerator, denominator, "D_X > 0"]
    )

LEAST = "λ_A (M ⊙ (1 - I(m))) ones(m, n) + N M_0"

with matrices.result(
    "equation-33",
    f"g(A, X) <= Y ones(N, n) ⊘ ({LEAST})",
    reals="M_0",
    assume=[*POSITIVE, "A <= 1", "X >= M_0", "laplacian(M, m)", "λ_A >= 0", f"{LEAST} > 0"],
    at=SMALL,
    expect="tested",
    title="The bound on A",
    label="33",
    why="It needs every entry of X to be at least M_0, which (32) does not secure.",
) as upper:
    product = upper.fact("A X^T > 0", by=POSITIVE)
    shares = []
    for k in (1, 2):
        a, whole, y = f"ones(m, 1) X[{k}, :]", f"A X[{k}, :]^T ones(1, n)", f"Y[:, {k}] ones(1, n)"
        shares.append(upper.use("equation-27", x="A", a=a, y=y, d=f"{whole} - A ⊙ {a}", by=POSITIVE))
    numerator = upper.fact("A ⊙ R X <= Y ones(N, n)", by=[*shares, product])
    penalty = upper.fact("M A >= (M ⊙ (1 - I(m))) ones(m, n)", by=["laplacian(M, m)", "A > 0", "A <= 1"])
    denominator = upper.fact(f"D_A >= {LEAST} and D_A > 0", by=[penalty, "X >= M_0", "λ_A >= 0", f"{LEAST} > 0"])
    upper.use(
        "quotients",
        p="A ⊙ R X",
        d="D_A",
        q="Y ones(N, n)",
        e=LEAST,
        by=[numerator, denominator, "Y >= 0", f"{LEAST} > 0"],
    )

matrices.result(
    "normalised",
    "0 < A ⊘ ones(m, m) A <= 1",
    assume="A > 0",
    at=SMALL,
    expect="tested",
    title="Normalising bounds A",
    why="The last step of Theorem 1: once each column is divided by its sum, no entry exceeds 1.",
)
