"""Lemma 4.4: the threshold when the model has the true inner dimension. Equations (76) to (111)."""

from workbench.derivation.proof import step
from workbench.rlct.formulas import BOUND_AT_TRUE_DIMENSION as BOUND

from .setting import FITS, SETTING, paper

PRODUCT_REMAINS = "M > a and N > b and c > 0"
NOTHING_REMAINS = "M = a or N = b or c = 0"
BALANCED = "M - a <= N - b + c and N - b <= M - a + c"
TALL = "M - a > N - b + c"
WIDE = "N - b > M - a + c"

lemma = paper.lemma(
    "4.4",
    f"λ = λ_loc = R/2 + λ_tilde(M - a, N - b, c, 0) <= {BOUND} and (H_0 = r implies λ = {BOUND})",
    assume=SETTING,
    label="27, 28",
    why="The local threshold has a closed form, which is largest when the two ranks of the truth agree.",
)

lemma.use("lemma-4.3", "76")
squares = lemma.use("sum-of-squares", d="R")
lemma.fact("λ_sq(R) = R/2 = (M N - (M - a)(N - b))/2", "77", by=squares)
lemma.use("theorem-4.1", "78", I="M - a", J="N - b", K="c")
local = lemma.fact("λ_loc = R/2 + λ_tilde(M - a, N - b, c, 0)", by=["76", "77", "78"])

# The local threshold, in each branch of Theorem 4.1.
with lemma.case(PRODUCT_REMAINS, "Case (a)") as product:
    product.chain(
        "M + N - a - b - 2c",
        step("= (M - H_0) + (N - H_0) + (a - r) + (b - r)", why="Write out c."),
        step(">= 0", "79", why="No bracket is negative."),
    )
    product.fact("c <= 2c <= M + N - a - b", "80", by=["79", "c > 0"])
    product.let("I = M - a", "J = N - b", why="The sizes at which Theorem 4.1 is taken, with K = c and K_0 = 0.")
    with product.case(BALANCED, "Case (a) 1") as balanced:
        balanced.fact("I + J - c = M + N - a - b - c", "81")
        balanced.fact("2c(I + J) - (I - J)^2 - c^2 = 4 I J - (I + J - c)^2", "82", why="Complete the square in c.")
        balanced.chain(
            "(M N - (M - a)(N - b))/2 + (2c(M + N - a - b) - (M - N - a + b)^2 - c^2)/8",
            step("= (4 M N - 4(M - a)(N - b) + 2c(M + N - a - b) - (M - N - a + b)^2 - c^2)/8", "84"),
            step("= (4 M N - 4 I J + 2c(I + J) - (I - J)^2 - c^2)/8", "85", why="Write it in I and J."),
            step("= (4 M N - 4 I J + 4 I J - (I + J - c)^2)/8", "86", by="82"),
            step("= (4 M N - (M + N - a - b - c)^2)/8", "87", by="81"),
            label="83",
            why="R/2 and the first branch of Theorem 4.1, but for its parity term.",
        )
        with balanced.case("even(M + N - a - b + c)") as even:
            even.fact("λ_loc = (4 M N - (M + N - a - b - c)^2)/8", "88")
        with balanced.case("odd(M + N - a - b + c)") as odd:
            odd.fact("λ_loc = (4 M N - (M + N - a - b - c)^2 + 1)/8", "89")
    with product.case(TALL, "Case (a) 2") as tall:
        tall.fact("λ_loc = (M N - (N - b)(M - a - c))/2", "90", why="The second branch adds c J/2 to R/2.")
    with product.case(WIDE, "Case (a) 3") as wide:
        wide.fact("λ_loc = (M N - (M - a)(N - b - c))/2", "91", why="The third branch adds c I/2 to R/2.")
    product.impossible("c > M + N - a - b", "Case (a) 4", by="80")
with lemma.case(NOTHING_REMAINS, "Case (b)") as nothing:
    nothing.fact("λ_loc = R/2 = (M N - (M - a)(N - b))/2", "92", why="Only the squares contribute.")

least = lemma.use("minimum-over-zeros")
ranks = lemma.fact("a <= a + c <= H_0 and b <= b + c <= H_0")
lemma.fact(
    """M N - (N - b)(M - a - c) <= M N - (N - H_0)(M - H_0) = H_0 (M + N - H_0)
    and M N - (M - a)(N - b - c) <= M N - (N - H_0)(M - H_0) = H_0 (M + N - H_0)
    and M N - (M - a)(N - b) <= M N - (N - H_0)(M - H_0) = H_0 (M + N - H_0)""",
    "105",
    by=[ranks, *FITS],
    why="Each factor shrinks, and stays at least 0. This will serve every case but the first.",
)

# The bound, in the same cases.
with lemma.case(PRODUCT_REMAINS) as product:
    with product.case(BALANCED) as balanced:
        balanced.let("δ = if(odd(M + N - a - b - c), 1, 0)")
        threshold = balanced.fact(
            "λ = (4 M N - (M + N - a - b - c)^2 + δ)/8",
            by=["88", "89", least],
            why="The two parities at once: changing the sign of c does not change a parity.",
        )
        balanced.fact("M + N - a - b - c = M + N - H_0 - r", why="Write out c.")
        balanced.let("M_0 = M - H_0", "N_0 = N - H_0", "H_1 = H_0 - r", label="93")
        balanced.fact("M_0 >= 0 and N_0 >= 0 and H_1 >= 0")
        balanced.chain(
            "(M + N - H_0 - r)^2",
            step("= (M_0 + N_0 + H_1)^2", "94"),
            step("= H_1^2 + 2(M_0 + N_0) H_1 + (M_0 + N_0)^2", "95"),
            step(
                "= H_1^2 + 2(M_0 - N_0) H_1 + (M_0 - N_0)^2 + 4 N_0 H_1 + 4 M_0 N_0", "96", why="Flip the sign of N_0."
            ),
            step("= (H_1 + M_0 - N_0)^2 + 4 N_0 H_1 + 4 M_0 N_0", "97", why="The first three terms are a square."),
        )
        balanced.fact("(M_0 + N_0 + H_1)^2 - 4 M_0 N_0 - δ = (H_1 + M_0 - N_0)^2 + 4 N_0 H_1 - δ", "98", by="97")
        balanced.fact("M_0 + N_0 + H_1 - (H_1 + M_0 - N_0) = 2 N_0")
        balanced.fact("even(M_0 + N_0 + H_1) iff even(H_1 + M_0 - N_0)", why="They differ by an even number.")
        balanced.fact("δ = 1 implies odd(H_1 + M_0 - N_0) and (H_1 + M_0 - N_0)^2 >= 1", why="An odd number is not 0.")
        square = balanced.fact("(H_1 + M_0 - N_0)^2 - δ >= 0")
        rest = balanced.fact("4 N_0 H_1 >= 0")
        balanced.fact("(M_0 + N_0 + H_1)^2 - 4 M_0 N_0 - δ >= 0", "99", by=["98", square, rest])
        balanced.chain(
            "(M_0 + N_0 + H_1)^2 - 4 M_0 N_0 - δ >= 0",
            step("iff (M + N - H_0 - r)^2 - 4(M - H_0)(N - H_0) - δ >= 0", "100", by="93"),
            step("iff (M + N - H_0 - r)^2 - δ >= 4(M - H_0)(N - H_0)", "101", by=[]),
        )
        balanced.chain(
            "4 M N - (M + N - a - b - c)^2 + δ",
            step("<= 4 M N - 4(M - H_0)(N - H_0)", "102", by=["99", "101"]),
            step("= 4 H_0 (M + N - H_0)", "103"),
        )
        balanced.fact(f"λ <= (4 H_0 (M + N - H_0))/8 = {BOUND}", "104", by=[threshold, "103"])
    product.case(TALL).fact(f"λ <= {BOUND}", by=["90", least, "105"])
    product.case(WIDE).fact(f"λ <= {BOUND}", by=["91", least, "105"])
lemma.case(NOTHING_REMAINS).fact(f"λ <= {BOUND}", by=["92", least, "105"])
lemma.thus(f"λ <= {BOUND}", "106")

with lemma.suppose("H_0 = r", why="The truth's rank is its non-negative rank.") as full:
    full.fact("H_0 = r <= a <= H_0", "107", why="A product has no greater rank than its first factor.")
    full.fact("H_0 = r <= b <= H_0", "108", why="Nor than its second.")
    full.fact("a = b = H_0", "109", by=["107", "108"])
    full.fact("a = b = r = H_0 and c = H_0 - a - b + r = 0", "110")
    full.chain(
        "λ",
        step("= R/2", why="With c = 0 no product is left.", by=[local, least, "110"]),
        step("= (M N - (M - H_0)(N - H_0))/2", by="109"),
        step(f"= {BOUND}", "111"),
    )
