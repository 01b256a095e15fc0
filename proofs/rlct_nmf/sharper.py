"""Beyond the paper: a sharper bound, and what it says of Conjecture 5.1.

All of it is for a truth with interior factors, and rests on citations that are our own unrefereed reading.
"""

from workbench.derivation.proof import step
from workbench.rlct import formulas

from .setting import FITS, INTERIOR, MODEL, NORMAL_FORM, SIZES, THEORY, paper
from .theorem_3_1 import MAIN, SHAPES

SPLIT = "λ_split(M, N, H, H_0, r, a, b)"
FREE, FREE_AT_H_0 = "λ_MF(M, N, H, r)", "λ_MF(M, N, H, H_0)"
POSITIVE = [*MODEL, "H_0 >= 1"]
TRIPLE = ["I >= 0", "J >= 0", "K >= 0"]
DOMAIN = f"{INTERIOR} The entries range over an interval [0, C]"

paper.define(
    formulas.SHARPER_BOUND, why="Ours: the local threshold where one true component is split into equal parts."
)
paper.opaque("λ_free(M, N, H, r)", label="20", why="The RLCT when the factors may have negative entries.")

paper.cite(
    "theorem-4.1-any-rank",
    f"λ_free(M, N, H, r) = {FREE}",
    assume=[*SIZES, "0 <= r <= H", "r <= M", "r <= N"],
    title="Theorem 4.1",
    source="Aoyagi and Watanabe, as quoted in Theorem 4.1 of the paper",
    support="theorem-4.1-branches",
)
paper.cite(
    "smaller-domain",
    "λ >= λ_free(M, N, H, r)",
    assume=MODEL,
    title="A smaller domain has no smaller RLCT",
    source="A comparison of the integrals (12) and (20)",
    ours=True,
    why="The non-negative factors are among all factors, and the prior is bounded: so (12) converges where (20) does.",
)
paper.cite(
    "smaller-domain-gamma",
    "λ_γ(φ_U, φ_V) >= λ_free(M, N, H, r)",
    reals="φ_U, φ_V",
    assume=[*MODEL, "φ_U >= 1", "φ_V >= 1"],
    title="A smaller domain, under Gamma priors",
    source="A comparison of the integrals (12) and (20)",
    ours=True,
    why="A Gamma density is bounded if its shape is at least 1.",
)
paper.cite(
    "split-zero",
    "λ <= λ_loc(M, N, H, r, a, b)",
    assume=POSITIVE,
    title="The RLCT is at most the local one at the split zero",
    source=f"{THEORY}, for the minimum over zeros",
    support=["splitting", "splitting-equally"],
    ours=True,
    why="""Write the first true component as a sum of H − H_0 + 1 equal ones, by scaling down its row of V_0. If the
    entries range over an interval [0, C] and (U_0, V_0) is interior, that is an interior zero of inner dimension H,
    with the same ranks.""",
)
paper.cite(
    "split-zero-gamma",
    "λ_γ(φ_U, φ_V) <= λ_loc(M, N, H, r, a, b)",
    reals="φ_U, φ_V",
    assume=[*POSITIVE, *SHAPES],
    title="The split zero, under Gamma priors",
    source=f"{THEORY}, for the minimum over zeros",
    support=["splitting", "splitting-equally"],
    ours=True,
    why=f"{DOMAIN}. No entry of the split zero is 0, so near it any Gamma density is positive and bounded.",
)
paper.cite(
    "lemma-4.3-anywhere",
    "λ_loc(M, N, H, r, a, b) = λ_sq(R) + λ_XY(M - a, N - b, H - a - b + r)",
    assume=[*SIZES, "0 <= r <= a <= M", "r <= b <= N", "a + b - r <= H"],
    title="Lemma 4.3 holds at any interior zero",
    source="The proof of Lemma 4.3 in the paper",
    support=NORMAL_FORM,
    ours=True,
    why="""The paper assumes H = H_0, but we find that its proof uses only the three ranks. The checks that support it
    include inner dimensions above min(M, N).""",
)

split = paper.matrices(integers="k", U_0="M × H_0", V_0="H_0 × N", P="H_0 × H", S="H × H_0")
split.result(
    "splitting",
    "(U_0 P)(S V_0) = U_0 V_0 and (U_0 P) S = U_0 and P (S V_0) = V_0",
    assume="P S = I(H_0)",
    title="Splitting a component keeps the product and the ranks",
    ours=True,
    why="Each new factor is a multiple of the old one, and the old one of the new, so their ranks agree.",
)
split.define("P_k = [ones(1, k), O; O, I(H_0 - 1)]", why="Ours: it makes k copies of the first column.")
split.define("S_k = [ones(k, 1)/k, O; O, I(H_0 - 1)]", why="Ours: it shares the first row among k rows.")
split.result(
    "splitting-equally",
    "P_k S_k = I(H_0) and ones(1, H_0) P_k = 1 and 0 < S_k ones(H_0, 1) <= 1 and P_k >= 0 and S_k >= 0",
    assume=["H_0 >= 1", "k >= 1"],
    title="Splitting into equal parts",
    ours=True,
    why="With k = H − H_0 + 1 these are such a P and S, and they keep entries inside an interval (0, C).",
)

with paper.result(
    "rectangle",
    "2 ℓ(I, J, K) <= I J - p q",
    integers="I, J, K, p, q",
    assume=["0 <= p <= I", "0 <= q <= J", "K >= 0", "p + q <= max(I + J - K, 0)"],
    title="ℓ and the rectangles that fit",
    ours=True,
    why="Twice ℓ is what the largest such p × q rectangle leaves of an I × J one.",
) as rectangle:
    rectangle.case("I > J + K").fact("I J - 2 ℓ(I, J, K) = (I - K) J")
    rectangle.case("J > I + K").fact("I J - 2 ℓ(I, J, K) = I (J - K)")
    rectangle.case("abs(I - J) <= K <= I + J").fact("I J - 2 ℓ(I, J, K) = ((I + J - K)^2 - δ(I, J, K))/4")
    rectangle.case("K > I + J").fact("I J - 2 ℓ(I, J, K) = 0")

with paper.result(
    "largest-rectangle",
    "2 ℓ(I', J', K') - I' J' <= 2 ℓ(I, J, K) - I J",
    integers="I, J, K, I', J', K'",
    assume=[*TRIPLE, "I' >= I", "J' >= J", "K' >= 0", "I' + J' - K' >= I + J - K"],
    title="More room for the rectangle",
    ours=True,
    why="The rectangle that is largest for (I, J, K) still fits.",
) as room:
    for condition, p, q in [
        ("I > J + K", "I - K", "J"),
        ("J > I + K", "I", "J - K"),
        ("abs(I - J) <= K <= I + J", "floor((I + J - K)/2)", "ceil((I + J - K)/2)"),
        ("K > I + J", "0", "0"),
    ]:
        with room.case(condition) as branch:
            branch.let(f"p = {p}", f"q = {q}")
            largest = branch.fact("2 ℓ(I, J, K) = I J - p q")
            fits = branch.use("rectangle", I="I'", J="J'", K="K'")
            branch.fact("2 ℓ(I', J', K') - I' J' <= 2 ℓ(I, J, K) - I J", by=[largest, fits])

paper.result(
    "same-rectangle",
    "2 ℓ(I - p, J - q, K - p - q) - (I - p)(J - q) = 2 ℓ(I, J, K) - I J",
    integers="I, J, K, p, q",
    assume=[
        "0 <= p <= I",
        "0 <= q <= J",
        "p + q <= K",
        """I - J > K and q = 0 or J - I > K and p = 0
        or abs(I - J) <= K and p <= ceil((I - J + K)/2) and q <= ceil((J - I + K)/2)""",
    ],
    title="Less room, and the same rectangle",
    ours=True,
    why="Under the conditions of Proposition 5.1, the largest rectangle fits into the smaller sizes too.",
)

paper.result(
    "redundancy",
    "2 ℓ(I, J, K) <= K min(I, J) and (2 ℓ(I, J, K) = K min(I, J) iff K <= abs(I - J) + 1 or I = 0 or J = 0)",
    integers="I, J, K",
    assume=TRIPLE,
    title="What K redundant components cost",
    ours=True,
    why="Each costs at most half the smaller size.",
)

with paper.result(
    "sharper-than-13",
    f"{FREE_AT_H_0} <= {MAIN} and ({FREE_AT_H_0} < {MAIN} iff H > H_0)",
    assume=[*SIZES, "1 <= H_0 <= H", *FITS],
    title="Our formula is below that of (13)",
    ours=True,
    why="It is strictly below exactly when the model has a redundant component.",
) as beats:
    removed = beats.use("lemma-5.1", r="H_0")
    cost = beats.use("redundancy", I="M - H_0", J="N - H_0", K="H - H_0")
    beats.chain(
        f"{MAIN} - {FREE_AT_H_0}",
        step("= (H - H_0) min(M, N)/2 - ℓ(M - H_0, N - H_0, H - H_0)", by=[removed, "1 <= H_0 <= H"]),
        step(">= (H - H_0) H_0/2", by=cost),
    )

with paper.result(
    "lower-bound",
    f"{FREE} <= λ",
    assume=MODEL,
    title="A lower bound",
    ours=True,
    why="""The formula is Aoyagi and Watanabe's, for factors of any sign. That it bounds λ for every H is our own step:
    the paper has it for H = H_0, in Theorem 3.1 and Proposition 5.1.""",
) as lower:
    lower.use("smaller-domain")
    lower.use("theorem-4.1-any-rank")

with paper.result(
    "lower-bound-gamma",
    f"{FREE} <= λ_γ(φ_U, φ_V)",
    reals="φ_U, φ_V",
    assume=[*MODEL, "φ_U >= 1", "φ_V >= 1"],
    title="The lower bound, under Gamma priors",
    ours=True,
) as lower:
    lower.use("smaller-domain-gamma")
    lower.use("theorem-4.1-any-rank")

with paper.result(
    "sharper-bound",
    f"{FREE} <= λ <= {SPLIT} <= {FREE_AT_H_0}",
    assume=POSITIVE,
    title="A sharper bound, for interior factors",
    ours=True,
    why=f"""{DOMAIN}, and the prior is positive and bounded. The paper bounds λ at the zero where the redundant
    components vanish, which lies on the boundary. Splitting a true component gives an interior zero, where
    non-negativity costs nothing.""",
) as sharper:
    sharper.use("lower-bound")
    above = [
        sharper.use("split-zero"),
        sharper.use("lemma-4.3-anywhere"),
        sharper.use("sum-of-squares", d="R"),
        sharper.use("theorem-4.1", I="M - a", J="N - b", K="H - a - b + r"),
    ]
    sharper.fact("λ <= R/2 + ℓ(M - a, N - b, H - a - b + r)", by=above)
    more_room = sharper.use(
        "largest-rectangle",
        I="M - H_0",
        J="N - H_0",
        K="H - H_0",
        **{"I'": "M - a", "J'": "N - b", "K'": "H - a - b + r"},
    )
    removed = sharper.use("lemma-5.1", r="H_0")
    sharper.chain(
        SPLIT,
        "= R/2 + ℓ(M - a, N - b, H - a - b + r)",
        step("<= H_0 (M + N - H_0)/2 + ℓ(M - H_0, N - H_0, H - H_0)", by=more_room),
        step(f"= {FREE_AT_H_0}", by=removed),
    )
    sharper.fact(f"{FREE} <= {SPLIT} <= {FREE_AT_H_0}", why="The statement without λ, which the grid can evaluate.")

with paper.result(
    "sharper-bound-gamma",
    f"λ_γ(φ_U, φ_V) <= {SPLIT} <= {FREE_AT_H_0} and (φ_U >= 1 and φ_V >= 1 implies {FREE} <= λ_γ(φ_U, φ_V))",
    reals="φ_U, φ_V",
    assume=[*POSITIVE, *SHAPES],
    title="The sharper bound, under Gamma priors",
    ours=True,
    why=f"""{DOMAIN}. The upper bound holds for all shapes, beside (19), which is lower for small ones when H > H_0.
    If both shapes are at least 1, so does the lower bound, and then the two meet when H_0 = r.""",
) as gamma:
    above = [
        gamma.use("split-zero-gamma"),
        gamma.use("lemma-4.3-anywhere"),
        gamma.use("sum-of-squares", d="R"),
        gamma.use("theorem-4.1", I="M - a", J="N - b", K="H - a - b + r"),
    ]
    local = gamma.fact("λ_γ(φ_U, φ_V) <= R/2 + ℓ(M - a, N - b, H - a - b + r)", by=above)
    gamma.fact(f"λ_γ(φ_U, φ_V) <= {SPLIT}", by=[local, *POSITIVE])
    gamma.use("sharper-bound")
    with gamma.suppose("φ_U >= 1 and φ_V >= 1") as bounded:
        bounded.use("lower-bound-gamma")

paper.result(
    "conjecture-5.1-part-1",
    f"λ = {FREE}",
    assume=[*POSITIVE, "H_0 = r"],
    title="Part 1 of Conjecture 5.1, for interior factors",
    ours=True,
    why=f"""{DOMAIN}. Then the two ends of the sharper bound meet, for every H ≥ H_0 ≥ 1. The paper has this for
    H = H_0. Without interior factors it can fail, as at the corner that Theorem 3.1 has to exclude.""",
).use("sharper-bound")

with paper.result(
    "conjecture-5.1-zero-matrix",
    "λ_0(M, N, H) >= λ_MF(M, N, H, 0) and (λ_0(M, N, H) > λ_MF(M, N, H, 0) iff H >= abs(M - N) + 2)",
    assume=[*SIZES, "H >= 0"],
    title="Part 1 of Conjecture 5.1 at the zero matrix",
    ours=True,
    why="When H_0 = r = 0 there is no component to split, and the conjecture fails exactly when H ≥ |M − N| + 2.",
) as zero:
    zero.use("lemma-4.1")
    zero.use("redundancy", I="M", J="N", K="H")
    zero.use("lemma-5.1", r="0")

EQUALITY = """M - N > H - r and b = r or N - M > H - r and a = r
    or abs(M - N) <= H - r and a - r <= ceil((M - N + H - r)/2) and b - r <= ceil((N - M + H - r)/2)"""

with paper.result(
    "conjecture-5.1-part-2",
    f"λ = {FREE}",
    assume=[*POSITIVE, "H_0 > r", EQUALITY],
    title="Where part 2 of Conjecture 5.1 fails",
    ours=True,
    why=f"""{DOMAIN}. The conditions (131) to (133) give equality for every H ≥ H_0, and all large H meet them. The
    paper has this for H = H_0. Where they fail at an interior zero of least threshold, the conjecture is true if
    H = H_0, by Proposition 5.1. The rest is open.""",
) as fails:
    bounds, removed = fails.use("sharper-bound"), fails.use("lemma-5.1")
    same = fails.use("same-rectangle", I="M_1", J="N_1", K="H_1", p="s", q="t", by=[*MODEL, EQUALITY])
    closed = fails.fact(f"{SPLIT} = R/2 + ℓ(M_1 - s, N_1 - t, H_1 - s - t)", by=POSITIVE)
    fails.fact(f"{SPLIT} = {FREE}", by=[closed, same, removed])
