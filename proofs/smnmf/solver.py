"""The estimator's default solver, which is not the paper's: no step in one entry raises what it minimises."""

from workbench.derivation.proof import step

from .setting import matrices, paper

# One component x, with the others held still. The same steps serve A, on the transposed data.
component = paper.matrices(integers="i", Q="m × N", a="m × 1", x="N × 1", c="N × 1", w="N × 1", L="N × N")
component.define("moved(x, t) = x + (t - x[i]) I(N)[:, i]", why="The vector with t for its entry i.")
component.define("near(x) = L[i, i] x[i] - (L x)[i]", why="The weighted sum of the neighbours of entry i.")
GRAPH = ["1 <= i <= N", "L = L^T"]

paper.result(
    "least-quadratic",
    "d max(b/d, 0)^2/2 - b max(b/d, 0) <= d s^2/2 - b s",
    reals="b, d, s",
    assume=["d > 0", "s >= 0"],
    title="The least value of a parabola on a half-line",
    ours=True,
)

component.define(
    "J_E(x) = ‖Q - a x^T‖^2/2 + λ_X x^T L x/2", why="The Euclidean objective. Q is Y less the other components."
)
component.define("b_E = (Q^T a)[i] + λ_X near(x)")
component.define("d_E = ‖a‖^2 + λ_X L[i, i]")
component.define("t_E = max(b_E/d_E, 0)", why="The solver’s next value for entry i, under the Euclidean loss.")

component.result(
    "euclidean-parabola",
    "J_E(moved(x, t)) - J_E(x) = (d_E t^2/2 - b_E t) - (d_E x[i]^2/2 - b_E x[i])",
    reals="t",
    assume=GRAPH,
    title="In one entry, the Euclidean objective is a parabola",
    ours=True,
)

with component.result(
    "euclidean-step",
    "J_E(moved(x, t_E)) <= J_E(x)",
    assume=[*GRAPH, "x >= 0", "d_E > 0"],
    title="A step of the monotone solver, for the Euclidean loss",
    ours=True,
) as euclidean:
    euclidean.use("euclidean-parabola", t="t_E")
    euclidean.use("least-quadratic", b="b_E", d="d_E", s="x[i]")

with paper.result(
    "least-in-the-root",
    "α t^2 - 2 β t - 2 γ log(t) <= α s^2 - 2 β s - 2 γ log(s)",
    reals="α, β, γ, s, t",
    assume=["α > 0", "β >= 0", "γ >= 0", "s >= ε > 0", "t = max((β + sqrt(β^2 + 4 α γ))/(2α), ε)"],
    title="The least value of the Kullback–Leibler bound in one entry",
    ours=True,
    why="Here s is the square root of an entry, and ε that of the floor.",
) as least:
    least.let("r = (β + sqrt(β^2 + 4 α γ))/(2α)")
    root = least.fact("α r^2 - β r - γ = 0 and α r >= β", by=["α > 0", "β >= 0", "γ >= 0"])
    floor = least.fact("t >= r and t > 0 and (s - t)(t - r) >= 0", why="Either t is r, or it is the floor.")
    slope = least.fact("α t^2 - β t - γ = (t - r)(α t + α r - β)", by=[root, "α > 0"])
    least.chain(
        "α s^2 - 2 β s - 2 γ log(s) - (α t^2 - 2 β t - 2 γ log(t))",
        step(">= α (s^2 - t^2) - 2 β (s - t) - 2 γ (s/t - 1)", why="The tangent.", by=[floor, "γ >= 0", "s >= ε > 0"]),
        step("= α (s - t)^2 + 2 (s - t)(α t^2 - β t - γ)/t", by=floor),
        step("= α (s - t)^2 + 2 (s - t)(t - r)(α t + α r - β)/t", by=[floor, slope]),
        step(">= 0", by=[floor, root, "α > 0"]),
    )

component.define(
    "J_KL(x) = ⟨c, x ⊙ x⟩ - 2 ⟨w, log(x)⟩ + λ_X x^T L x",
    why="""The bound below, for one component and with its penalty, in the square roots x of the entries. The weights
    c and w are columns of the bound’s two matrices.""",
)
component.define("α_KL = c[i] + λ_X L[i, i]")
component.define("β_KL = λ_X near(x)")

with component.result(
    "kl-step",
    "J_KL(moved(x, t)) <= J_KL(x)",
    reals="t",
    assume=[
        *GRAPH,
        "x >= ε > 0",
        "w >= 0",
        "α_KL > 0",
        "β_KL >= 0",
        "t = max((β_KL + sqrt(β_KL^2 + 4 α_KL w[i]))/(2 α_KL), ε)",
    ],
    title="A step of the monotone solver, for the Kullback–Leibler loss",
    ours=True,
    why="Where neither the data nor a neighbour supports the entry, the solver drops the logarithm and takes 0.",
) as kl:
    kl.use("least-in-the-root", α="α_KL", β="β_KL", γ="w[i]", s="x[i]")
    positive = kl.fact("t > 0")
    logarithms = kl.chain(
        "⟨w, log(moved(x, t))⟩ - ⟨w, log(x)⟩",
        step("= sum(k, 1, N, if(k = i, w[i] (log(t) - log(x[i])), 0))", by=[positive, "x >= ε > 0"]),
        step("= w[i] (log(t) - log(x[i]))", by=[positive, "x >= ε > 0"]),
    )
    kl.fact(
        "J_KL(moved(x, t)) - J_KL(x) = α_KL (t^2 - x[i]^2) - 2 β_KL (t - x[i]) - 2 w[i] (log(t) - log(x[i]))",
        by=[logarithms, positive, "x >= ε > 0", "L = L^T"],
    )

row = paper.matrices(a="n × 1", x="n × 1", z="n × 1")
row.result(
    "jensen",
    "⟨a ⊙ x, log(z ⊘ x)⟩/⟨a, x⟩ <= log(⟨a, z⟩/⟨a, x⟩)",
    assume=["n >= 1", "a > 0", "x > 0", "z > 0"],
    title="Jensen’s inequality, for one entry of the product",
    ours=True,
)

with matrices.result(
    "kl-bound",
    "total(A Z^T - A X^T - Y ⊙ log(A Z^T ⊘ A X^T)) <= total(ones(N, m) A ⊙ (Z - X) - X ⊙ R^T A ⊙ log(Z ⊘ X))",
    assume=["n >= 1", "Y >= 0", "A > 0", "X > 0", "Z > 0"],
    title="The bound that the Kullback–Leibler steps lower",
    ours=True,
    why="""The left side is what the divergence gains from X to Z. The right side is 0 at Z = X, so steps that lower it
    together with the penalty cannot raise the objective.""",
) as bound:
    bound.fact("A X^T > 0 and A Z^T > 0")
    with bound.suppose("1 <= i <= m and 1 <= k <= N") as entry:
        entry.use("jensen", a="A[i, :]^T", x="X[k, :]^T", z="Z[k, :]^T")
    bound.thus(
        "forall(i, 1, m, forall(k, 1, N, R[i, k] ((X ⊙ log(Z ⊘ X)) A^T)[k, i] <= (Y ⊙ log(A Z^T ⊘ A X^T))[i, k]))"
    )
