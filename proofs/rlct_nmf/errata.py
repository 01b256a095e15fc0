"""Statements that fail, each with its kind: most are no error of the paper, and none changes a value in it."""

from .proposition_5_1 import HYPOTHESES
from .setting import MODEL, RANKS, SIZES, THEORY, paper
from .theorem_3_1 import DIMENSIONS, MAIN, RANKED

paper.define(
    "ℓ_printed(I, J, K) = λ_MF(I, J, K, 0)",
    domain="0 <= K <= min(I, J)",
    label="135",
    why="ℓ as the paper defines it. Only the errata use it.",
)

IDENTITY = "λ_MF(M, N, H, r) = r(M + N - r)/2 + ℓ_printed(M_1, N_1, H_1)"

paper.opaque("λ_corner", why="The RLCT when M = N = H = H_0 = 1, the entries lie in [0, 1], and U_0 = V_0 = 1.")
with paper.result(
    "corner",
    "((1 - u)^2 + (1 - v)^2)/2 <= (u v - 1)^2 <= 2((1 - u)^2 + (1 - v)^2)",
    reals="u, v",
    assume=["0 <= u <= 1", "0 <= v <= 1"],
    title="The error at a corner of the domain",
    ours=True,
    why="Up to constant factors, it is a sum of two squares.",
) as corner:
    between = corner.fact("0 <= 1 - u <= 1 - u v and 0 <= 1 - v <= 1 - u v <= (1 - u) + (1 - v)")
    corner.fact("(1 - u)^2 <= (1 - u v)^2 and (1 - v)^2 <= (1 - u v)^2 <= ((1 - u) + (1 - v))^2", by=between)
paper.cite(
    "corner-threshold",
    "λ_corner = λ_sq(2)",
    title="The RLCT at a corner",
    source=THEORY,
    support="corner",
    ours=True,
    why="Constant factors do not change an RLCT, and by symmetry a quadrant serves as well as the plane.",
)

paper.erratum(
    "erratum-13",
    "λ_corner <= λ_main(1, 1, 1, 1)",
    witness={},
    repair="theorem-3.1",
    kind="hypothesis",
    title="Theorem 3.1 leaves “interior” unsaid",
    why="""The abstract and Section 4 assume that the truth factors in the interior of the domain, but the theorem does
    not. With M = N = H = H_0 = 1, entries in [0, 1] and the truth 1, the only zero is a corner. By our own
    argument, which is unrefereed, the threshold there is 1, and the bound (13) is 1/2.""",
)
paper.erratum(
    "erratum-strictly-tighter",
    f"{MAIN} < λ_prev(M, N, H, H_0)",
    assume=[*DIMENSIONS, "H_0 >= 1"],
    witness={"M": 2, "N": 2, "H": 2, "H_0": 2},
    repair="equation-128",
    kind="hypothesis",
    title="Section 3 leaves H_0 ≥ 3 unsaid for “strictly tighter”",
    why="The abstract states that condition, and Section 3 leaves it out. The two bounds agree when H_0 ≤ 2.",
)
paper.erratum(
    "erratum-even-tighter",
    f"{RANKED} < {MAIN}",
    assume=[*MODEL, "H_0 >= 1"],
    witness={"M": 2, "N": 2, "H": 2, "H_0": 1, "r": 1, "a": 1, "b": 1},
    repair="equation-130",
    kind="remark",
    title="(130) can equal (13)",
    why="""The paper calls it tighter, a word that Section 5.1 uses for “never worse”, and in that sense it is. Only a
    strict reading fails: the two agree whenever H_0 = r.""",
)
paper.erratum(
    "erratum-79",
    "M + N - a - b - 2c >= 0",
    assume=[*SIZES, *RANKS, "M > a and N > b and c > 0"],
    witness={"M": 2, "N": 2, "H_0": 3, "r": 1, "a": 1, "b": 1},
    repair="lemma-4.4",
    kind="remark",
    title="(79) needs H_0 ≤ min(M, N)",
    why="Section 3 states this for the whole paper. The witness only shows that it is needed here.",
)
paper.erratum(
    "erratum-105",
    "M N - (M - a)(N - b) <= M N - (N - H_0)(M - H_0)",
    assume=[*SIZES, *RANKS, "a <= M", "b <= N", "M = a or N = b or c = 0"],
    witness={"M": 1, "N": 1, "H_0": 2, "r": 1, "a": 1, "b": 1},
    repair="lemma-4.4",
    kind="remark",
    title="(105) needs H_0 ≤ min(M, N)",
    why="Shrinking both factors lowers a product only if they stay at least 0, as Section 3 ensures.",
)
paper.erratum(
    "erratum-139-domain",
    IDENTITY,
    assume=[*SIZES, "0 <= r < min(M, N)", "r <= H", "H + r <= M + N"],
    witness={"M": 2, "N": 2, "H": 3, "r": 1},
    repair="lemma-5.1",
    kind="hypothesis",
    title="Lemma 5.1 needs H ≤ min(M, N), for the domain of ℓ",
    label="139",
    why="""ℓ is defined for K ≤ min(I, J), and H + r ≤ M + N does not keep it there: the witness asks for ℓ(1, 1, 2).
    The paper applies the lemma only where H ≤ min(M, N), and the identity is true once ℓ is extended.""",
)
paper.erratum(
    "erratum-139-empty",
    IDENTITY,
    assume=[*SIZES, "0 <= r <= H <= min(M, N)", "H + r <= M + N"],
    witness={"M": 1, "N": 1, "H": 1, "r": 1},
    repair="lemma-5.1",
    kind="remark",
    title="Lemma 5.1 can take ℓ at a size of 0",
    label="139",
    why="""When r = M or r = N a reduced size is 0, where Definition 4.1 gives λ_MF no value. But (135) admits a size
    of 0, and (137) gives ℓ the value there that makes the lemma true.""",
)
paper.erratum(
    "erratum-139-rank",
    "λ_MF(M, N, H, r) = r(M + N - r)/2 + ℓ(M_1, N_1, H_1)",
    assume=[*SIZES, "0 <= r <= H", "H + r <= M + N"],
    witness={"M": 1, "N": 3, "H": 2, "r": 2},
    repair="lemma-5.1",
    kind="remark",
    title="Lemma 5.1 needs r ≤ min(M, N)",
    label="139",
    why="That holds of any rank, and goes without saying. A check on the letters alone has to state it.",
)
paper.erratum(
    "erratum-142",
    "λ = (M N - (M - a)(N - b))/2 + λ_MF(M - a, N - b, c, 0)",
    assume=HYPOTHESES,
    witness={"M": 4, "N": 4, "H": 4, "H_0": 4, "r": 3, "a": 4, "b": 3},
    repair="proposition-5.1",
    title="(142) drops the tilde of (78)",
    label="142",
    why="""A slip of notation. The witness asks for λ_MF(0, 1, 0, 0), which has a size of 0. With the tilde that term
    is 0, and (142) holds.""",
)
paper.erratum(
    "erratum-148",
    "H_1 - (a + b - 2r) >= 0",
    assume=["a >= r", "b >= r", "a + b - 2r >= 0"],
    witness={"H": 1, "r": 0, "a": 1, "b": 1},
    repair="proposition-5.1",
    title="Before (148): a true claim is drawn from the wrong line",
    why="The claim is true where it stands, by (147). But it is drawn from a + b − 2r ≥ 0, which does not give it.",
)
paper.erratum(
    "erratum-conjecture-part-1",
    "λ_0(M, N, H) = λ_MF(M, N, H, 0)",
    assume=[*SIZES, "H >= 0"],
    witness={"M": 2, "N": 2, "H": 2},
    repair="conjecture-5.1-zero-matrix",
    kind="conjecture",
    title="Part 1 of Conjecture 5.1 fails at the zero matrix",
    why="""The paper quotes the conjecture and does not assert it, and its source may exclude H_0 = r = 0. The paper's
    Lemma 4.1 gives the value. For a truth with positive, interior factors, part 1 follows from our sharper bound, which
    is unrefereed.""",
)
paper.erratum(
    "erratum-conjecture-part-2",
    "λ > λ_MF(M, N, H, r)",
    assume=[*MODEL, "H_0 > r"],
    witness={"M": 4, "N": 4, "H": 4, "H_0": 4, "r": 3, "a": 4, "b": 3},
    repair="conjecture-5.1-part-2",
    kind="conjecture",
    title="Part 2 of Conjecture 5.1 fails, as the paper says",
    why="This is the paper's own finding, but it gives no matrix. These are the ranks of the 4 × 4 example W below.",
)
