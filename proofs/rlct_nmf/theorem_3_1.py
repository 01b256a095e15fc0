"""The main theorem, its corollaries and the two comparisons. Equations (13) to (22) and (112) to (130)."""

from workbench.derivation.proof import step
from workbench.rlct import formulas

from .setting import INTERIOR, MODEL, SIZES, THEORY, paper

BOUND = "(H - H_0) min(M, N) + H_0 (M + N - H_0)"
MAIN = "λ_main(M, N, H, H_0)"
SHAPES = ["φ_U > 0", "φ_V > 0"]
DIMENSIONS = [*SIZES, "0 <= H_0 <= H", "H_0 <= M", "H_0 <= N"]
IN_ITS_PLACE = "The statement with the upper bound on λ in its place, which the grid can evaluate when H > H_0 too."

paper.define(formulas.ZERO_TRUTH, why="The value in (21).")
paper.define(formulas.ZERO_TRUTH_GAMMA, why="The value in (22).")
paper.define(formulas.MAIN_BOUND, why="The bound (13).")
paper.define(formulas.GAMMA_BOUND, why="The bound (19).")
paper.define(formulas.EARLIER_BOUND, label="125", why="The bound of the paper's reference [9].")
paper.define(formulas.KNOWN_RANKS_BOUND, why="The bound (130).")
paper.define(formulas.GENERALIZATION_ERROR, why="The leading term of (7), for a threshold t.")
paper.define(formulas.FREE_ENERGY, why="What (6) adds to n S_n, for a threshold t. L stands for log n.")

paper.opaque("λ_0(M, N, H)", why="The RLCT when the truth is zero, the prior is positive, and entries range from 0 up.")
paper.opaque("λ_0_γ(M, N, H, φ_U, φ_V)", why="The same under Gamma priors with shapes φ_U and φ_V.")
paper.opaque(
    "λ_γ(φ_U, φ_V)", arguments="M, N, H, H_0, r, a, b", label="16-18", why="The model's RLCT under those Gamma priors."
)
paper.opaque(
    "λ_bar",
    arguments="M, N, H, H_0, r, a, b",
    label="116-120",
    why="The RLCT of the error of the first H_0 components plus the squared norm of the product of the others.",
)
paper.define("λ_bar_1 = λ(M, N, H_0, H_0, r, a, b)", why="The RLCT of the first of those two terms.")
paper.define("λ_bar_2 = λ_0(M, N, H - H_0)", why="The RLCT of the second.")
paper.opaque(
    "G_lead(n)",
    arguments="M, N, H, H_0, r, a, b",
    label="1-3, 5",
    why="The term of order 1/n in the expected generalization error of the Bayesian predictive distribution.",
)
paper.opaque(
    "F_lead(L)",
    arguments="M, N, H, H_0, r, a, b",
    label="4",
    why="The term of order L = log n in the free energy, once n S_n has been taken off.",
)

paper.cite(
    "lemma-4.1",
    "λ_0(M, N, H) = λ_null(M, N, H)",
    assume=[*SIZES, "H >= 0"],
    label="21",
    source="Lemma 3.1 in the paper's reference [7]",
)
paper.cite(
    "lemma-4.1-gamma",
    "λ_0_γ(M, N, H, φ_U, φ_V) = λ_null_Gam(M, N, H, φ_U, φ_V)",
    reals="φ_U, φ_V",
    assume=[*SIZES, "H >= 0", *SHAPES],
    title="Lemma 4.1, under Gamma priors",
    label="22",
    source="Lemma 3.1 in the paper's reference [7]",
)
paper.cite(
    "monotonicity",
    "λ <= λ_bar",
    assume=MODEL,
    source=THEORY,
    support=["equation-114", "equation-115"],
    why="A greater function has no smaller RLCT, and a constant factor changes nothing.",
)
paper.cite(
    "additivity",
    "λ_bar = λ_bar_1 + λ_bar_2",
    assume=MODEL,
    label="121",
    source=THEORY,
    why="The RLCTs of functions of separate variables add.",
)
paper.cite(
    "monotonicity-gamma",
    "λ_γ(φ_U, φ_V) <= λ_bar_1 + λ_0_γ(M, N, H - H_0, φ_U, φ_V)",
    reals="φ_U, φ_V",
    assume=[*MODEL, *SHAPES],
    title="Monotonicity and additivity, under Gamma priors",
    source=f"{THEORY}, as used in the proof of Corollary 3.2",
    support=["equation-114", "equation-115"],
    why="A Gamma density is positive near the positive zero (U_0, V_0), so the shapes matter in the second term only.",
)
paper.cite(
    "asymptotics",
    "G_lead(n) = G(λ, n) and F_lead(L) = F(λ, L)",
    integers="n",
    reals="L",
    assume=[*MODEL, "n >= 1", "L >= 0"],
    title="The expansions (6) and (7)",
    label="6, 7",
    source="Singular learning theory, the paper's references [23] and [24]",
    why="They apply where the Kullback–Leibler divergence is equivalent to the squared error.",
)

with paper.theorem(
    "3.1",
    f"λ <= {MAIN} and (H = H_0 = r implies λ = H_0 (M + N - H_0)/2)",
    assume=MODEL,
    label="13",
    why="""The truth has to have a positive factorization in the interior of the domain, as the abstract and Section 4
    say. If H > H_0, the range of the entries also has to contain an interval [0, ε), for Lemma 4.1. The citations
    give λ a value only where H = H_0, so the proof also checks the statement on the whole grid with a bound in place
    of λ.""",
) as theorem:
    above, parts = theorem.use("monotonicity"), theorem.use("additivity")
    exact = theorem.use("lemma-4.4", H="H_0")
    theorem.fact("λ_bar_1 <= H_0 (M + N - H_0)/2", "122", by=exact)
    null = theorem.use("lemma-4.1", H="H - H_0")
    theorem.fact("λ_bar_2 = (H - H_0) min(M, N)/2", "123", by=null)
    theorem.chain(
        "λ",
        step("<= λ_bar_1 + λ_bar_2", by=[above, parts]),
        step(f"<= ({BOUND})/2", "124", by=["122", "123"]),
        f"= {MAIN}",
    )
    theorem.fact(
        f"λ_bar <= {MAIN} and (H = H_0 = r implies λ_bar = H_0 (M + N - H_0)/2)",
        by=[parts, exact, "123", *MODEL],
        why=IN_ITS_PLACE,
    )

with paper.corollary(
    "3.1",
    f"G_lead(n) <= G({MAIN}, n) and F_lead(L) <= F({MAIN}, L)",
    integers="n",
    reals="L",
    assume=[*MODEL, "n >= 1", "L >= 0"],
    why=f"{INTERIOR} The leading terms of the generalization error and of the free energy inherit the bound.",
) as corollary:
    expansions, bound = corollary.use("asymptotics"), corollary.use("theorem-3.1")
    corollary.fact(f"G_lead(n) <= ({BOUND})/(2n)", "14", by=[expansions, bound])
    corollary.fact(f"F_lead(L) <= ({BOUND})/2 * L", "15", by=[expansions, bound])

with paper.corollary(
    "3.2",
    "λ_γ(φ_U, φ_V) <= λ_Gam(M, N, H, H_0, φ_U, φ_V)",
    reals="φ_U, φ_V",
    assume=[*MODEL, *SHAPES],
    label="19",
    why=f"{INTERIOR} Under Gamma priors only the redundant components' share changes.",
) as corollary:
    corollary.use("monotonicity-gamma")
    exact, null = corollary.use("lemma-4.4", H="H_0"), corollary.use("lemma-4.1-gamma", H="H - H_0")
    corollary.fact(
        "λ_bar_1 + λ_0_γ(M, N, H - H_0, φ_U, φ_V) <= λ_Gam(M, N, H, H_0, φ_U, φ_V)",
        by=[exact, null, *MODEL, *SHAPES],
        why="The statement with the upper bound on λ_γ in its place, which the grid can evaluate.",
    )

GAIN = f"λ_prev(M, N, H, H_0) - {MAIN}"

with paper.result(
    "equation-128",
    f"{GAIN} >= 0 and ({GAIN} > 0 iff H_0 >= 3)",
    assume=DIMENSIONS,
    title="The gain over the earlier bound",
    why="The bound (13) is never worse than (125), and is better exactly when H_0 ≥ 3.",
) as gain:
    gain.chain(
        GAIN,
        step(f"= ((H - H_0) min(M, N) + H_0 (M + N - 2) + mod(H_0, 2))/2 - ({BOUND})/2", "126"),
        step("= (H_0^2 - 2 H_0 + mod(H_0, 2))/2", "127"),
        step("= if(odd(H_0), (H_0 - 1)^2/2, ((H_0 - 1)^2 - 1)/2)", "128", why="Complete the square."),
    )

RANKED = "λ_ranks(M, N, H, H_0, r, a, b)"
LEFT_OVER = "λ_tilde(M - a, N - b, c, 0)"

with paper.result(
    "equation-130",
    f"λ <= {RANKED} <= {MAIN} and (H = H_0 implies λ = {RANKED}) and (H_0 = r implies {RANKED} = {MAIN})",
    assume=MODEL,
    title="The bound for known ranks",
    why=f"""{INTERIOR} The bound is never worse than (13), and equals it when H_0 = r. When H = H_0 it is exact, for
    the ranks at an interior zero of least threshold.""",
) as ranked:
    above, parts = ranked.use("monotonicity"), ranked.use("additivity")
    exact, null = ranked.use("lemma-4.4", H="H_0"), ranked.use("lemma-4.1", H="H - H_0")
    ranked.fact(f"λ_bar_1 = (M N - (M - a)(N - b))/2 + {LEFT_OVER}", "129", by=exact)
    ranked.chain(
        "λ",
        step("<= λ_bar_1 + λ_bar_2", by=[above, parts]),
        step(f"= ((H - H_0) min(M, N) + M N - (M - a)(N - b))/2 + {LEFT_OVER}", "130", by=["129", null]),
        f"= {RANKED}",
    )
    ranked.fact(
        f"λ_bar = {RANKED} <= {MAIN} and (H_0 = r implies {RANKED} = {MAIN})",
        by=[parts, exact, null, *MODEL],
        why=IN_ITS_PLACE,
    )

# What the citations of monotonicity rest on.

split = paper.matrices(U_0="M × H_0", V_0="H_0 × N", U_1="M × H_0", V_1="H_0 × N", U_2="M × H - H_0", V_2="H - H_0 × N")
split.define("Φ(U, V) = norm(U V - U_0 V_0)^2", label="112, 113", why="The squared error, summed over the entries.")
split.result(
    "equation-114",
    "[U_1, U_2] [V_1; V_2] - U_0 V_0 = (U_1 V_1 - U_0 V_0) + U_2 V_2",
    title="The error, in two parts",
    label="114",
    why="The first H_0 components are set against the truth, and the others against 0.",
)

paper.opaque("f(i)", why="Any sequence of real numbers.")
paper.opaque("g(i)", why="Another.")
with paper.result(
    "equation-115",
    "sum(i, 1, n, (f(i) + g(i))^2) <= 2 sum(i, 1, n, f(i)^2) + 2 sum(i, 1, n, g(i)^2)",
    integers="n",
    assume="n >= 0",
    title="The square of a sum of two parts",
    label="115",
    why="In the paper n = M N, and f and g run through the entries of the two parts of (114).",
) as squares:
    squares.induction("n")
    squares.case("n = 0")
    squares.case("n >= 1").fact("(f(n) + g(n))^2 = 2 f(n)^2 + 2 g(n)^2 - (f(n) - g(n))^2")
