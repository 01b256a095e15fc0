"""Lemma 5.1: the rank of the truth can be taken out of Theorem 4.1. Equations (134) to (141)."""

from workbench.derivation.proof import step

from .setting import SIZES, paper

for reduced in ("M_1 = M - r", "N_1 = N - r", "H_1 = H - r", "s = a - r", "t = b - r"):
    paper.define(reduced, label="134")
paper.define(
    "ℓ(I, J, K) = λ_tilde(I, J, K, 0)",
    label="135",
    why="""The paper defines ℓ for K ≤ min(I, J), which is where Proposition 5.1 needs it. Here it is defined for all
    sizes that are not negative, and is 0 at a size of 0, as in (78) and (137).""",
)
paper.define("Q(I, J, K) = 2K(I + J) - (I - J)^2 - K^2", label="136")
paper.define("δ(I, J, K) = if(even(I + J + K), 0, 1)", label="138")

with paper.result(
    "equation-137",
    "ℓ(I, J, K) = if(I > J + K, J K/2, if(J > I + K, I K/2, (Q(I, J, K) + δ(I, J, K))/8))",
    integers="I, J, K",
    assume=["I >= 0", "J >= 0", "0 <= K <= I + J"],
    title="The branches of ℓ",
    label="137",
    why="The three branches hold whenever K ≤ I + J, which is more than the paper's K ≤ min(I, J) allows.",
) as branches:
    branches.case("I > J + K").fact("ℓ(I, J, K) = J K/2")
    branches.case("J > I + K").fact("ℓ(I, J, K) = I K/2")
    branches.case("abs(I - J) <= K").fact("ℓ(I, J, K) = (Q(I, J, K) + δ(I, J, K))/8")

REDUCED = "r(M + N - r)/2 + ℓ(M_1, N_1, H_1)"

lemma = paper.lemma(
    "5.1",
    f"λ_MF(M, N, H, r) = {REDUCED}",
    assume=[*SIZES, "0 <= r", "r <= M", "r <= N", "r <= H"],
    label="139",
    why="""The paper leaves r ≤ min(M, N, H) unsaid. It assumes H + r ≤ M + N, which is not needed once ℓ has all four
    branches of Theorem 4.1.""",
)

lemma.fact(
    """(M + r > N + H iff M_1 > N_1 + H_1)
    and (N + r > M + H iff N_1 > M_1 + H_1)
    and (M + r <= N + H and N + r <= M + H iff abs(M_1 - N_1) <= H_1)""",
    "140",
    why="Each branch keeps its condition.",
)
lemma.fact(
    "H + r <= M + N iff H_1 <= M_1 + N_1", why="So the paper's hypothesis rules out the fourth branch on both sides."
)
lemma.fact("(M + N + H + r) - (M_1 + N_1 + H_1) = 4r")
lemma.fact("even(M + N + H + r) iff even(M_1 + N_1 + H_1)", why="They differ by an even number.")

with lemma.case("M_1 > N_1 + H_1") as tall:
    tall.chain(
        REDUCED,
        step("= (r(M + N - r) + (H - r)(N - r))/2", why="The first branch of ℓ."),
        step("= (H N - H r + M r)/2", "141"),
        step("= λ_MF(M, N, H, r)", why="The second branch of Theorem 4.1."),
    )
with lemma.case("N_1 > M_1 + H_1", why="The paper leaves this case and the next to the reader.") as wide:
    wide.chain(
        REDUCED,
        step("= (r(M + N - r) + (H - r)(M - r))/2", why="The second branch of ℓ."),
        step("= (H M - H r + N r)/2"),
        step("= λ_MF(M, N, H, r)", why="The third branch of Theorem 4.1."),
    )
with lemma.case("abs(M_1 - N_1) <= H_1 and H + r <= M + N") as balanced:
    third = balanced.use("equation-137", I="M_1", J="N_1", K="H_1")
    balanced.chain(
        REDUCED,
        step("= (4r(M + N - r) + Q(M_1, N_1, H_1) + δ(M_1, N_1, H_1))/8", by=[third, balanced]),
        step("= (2(H + r)(M + N) - (M - N)^2 - (H + r)^2 + δ(M_1, N_1, H_1))/8", why="Expand Q, and collect H + r."),
        step("= λ_MF(M, N, H, r)", why="The first branch of Theorem 4.1, with the same parity."),
    )
with lemma.case("H + r > M + N", why="Beyond the paper, whose hypothesis excludes this case.") as saturated:
    saturated.chain(
        REDUCED,
        step("= (r(M + N - r) + (M - r)(N - r))/2", why="The fourth branch of Theorem 4.1, at the reduced sizes."),
        step("= M N/2"),
        step("= λ_MF(M, N, H, r)", why="The fourth branch again."),
    )
