"""Claims that fail as printed. None of them changes a value or a conclusion of the paper."""

from .proposition_5_1 import HYPOTHESES
from .setting import RANKS, SIZES, paper

paper.define(
    "ℓ_printed(I, J, K) = λ_MF(I, J, K, 0)",
    domain="0 <= K <= min(I, J)",
    label="135",
    why="ℓ as the paper defines it. Only the errata use it.",
)

IDENTITY = "λ_MF(M, N, H, r) = r(M + N - r)/2 + ℓ_printed(M_1, N_1, H_1)"

paper.erratum(
    "erratum-79",
    "M + N - a - b - 2c >= 0",
    assume=[*SIZES, *RANKS, "M > a and N > b and c > 0"],
    witness={"M": 2, "N": 2, "H_0": 3, "r": 1, "a": 1, "b": 1},
    repair="lemma-4.4",
    title="(79) needs H_0 ≤ min(M, N)",
    label="79",
    why="It is said to hold always, but needs H_0 ≤ min(M, N), which Section 3 states and the lemma does not.",
)
paper.erratum(
    "erratum-105",
    "M N - (M - a)(N - b) <= M N - (N - H_0)(M - H_0)",
    assume=[*SIZES, *RANKS, "a <= M", "b <= N", "M = a or N = b or c = 0"],
    witness={"M": 1, "N": 1, "H_0": 2, "r": 1, "a": 1, "b": 1},
    repair="lemma-4.4",
    title="(105) needs H_0 ≤ min(M, N)",
    label="105",
    why="Shrinking both factors lowers a product only while they are not negative, so this too relies on Section 3.",
)
paper.erratum(
    "erratum-139-domain",
    IDENTITY,
    assume=[*SIZES, "0 <= r < min(M, N)", "r <= H", "H + r <= M + N"],
    witness={"M": 2, "N": 2, "H": 3, "r": 1},
    repair="lemma-5.1",
    title="Lemma 5.1 leaves the domain of ℓ",
    label="139",
    why="ℓ is defined for K ≤ min(I, J), and H + r ≤ M + N does not keep it there: the witness asks for ℓ(1, 1, 2).",
)
paper.erratum(
    "erratum-139-empty",
    IDENTITY,
    assume=[*SIZES, "0 <= r <= H <= min(M, N)", "H + r <= M + N"],
    witness={"M": 1, "N": 1, "H": 1, "r": 1},
    repair="lemma-5.1",
    title="Lemma 5.1 takes λ_MF at a size of 0",
    label="139",
    why="When r = M or r = N a reduced size is 0, but Definition 4.1 asks for sizes of at least 1.",
)
paper.erratum(
    "erratum-139-rank",
    "λ_MF(M, N, H, r) = r(M + N - r)/2 + ℓ(M_1, N_1, H_1)",
    assume=[*SIZES, "0 <= r <= H", "H + r <= M + N"],
    witness={"M": 1, "N": 3, "H": 2, "r": 2},
    repair="lemma-5.1",
    title="Lemma 5.1 leaves r ≤ min(M, N) unsaid",
    label="139",
    why="This holds of any rank, but the lemma's one hypothesis does not imply it.",
)
paper.erratum(
    "erratum-142",
    "λ = (M N - (M - a)(N - b))/2 + λ_MF(M - a, N - b, c, 0)",
    assume=HYPOTHESES,
    witness={"M": 4, "N": 4, "H": 4, "H_0": 4, "r": 3, "a": 4, "b": 3},
    repair="proposition-5.1",
    title="(142) drops the tilde of (78)",
    label="142",
    why="The witness asks for λ_MF(0, 1, 0, 0), which has a size of 0. With the tilde, that term is 0.",
)
paper.erratum(
    "erratum-148",
    "H_1 - (a + b - 2r) >= 0",
    assume=["a >= r", "b >= r", "a + b - 2r >= 0"],
    witness={"H": 1, "r": 0, "a": 1, "b": 1},
    repair="proposition-5.1",
    title="A non sequitur before (148)",
    label="148",
    why="The paper offers this as a restatement of a + b − 2r ≥ 0. It follows from (147), and not from that.",
)
