"""Pictures and tables of the paper's formulas."""

from .proposition_5_1 import EQUAL, HYPOTHESES
from .setting import paper

paper.figure(
    "The four branches of Theorem 4.1, by the size of the matrix.",
    {
        "1, balanced": "M + r <= N + H and N + r <= M + H and H + r <= M + N",
        "2, tall": "M + r > N + H",
        "3, wide": "N + r > M + H",
        "4, saturated": "H + r > M + N",
    },
    over={"M": range(1, 15), "N": range(1, 15)},
    fixed={"H": 7, "r": 1},
    result="lemma-5.1",
)
paper.figure(
    "The ranks at which non-negativity leaves the threshold unchanged, and those at which it raises it.",
    {"equal": EQUAL, "greater": "λ > λ_MF(M, N, H, r)"},
    over={"a": range(3, 13), "b": range(3, 13)},
    axes=["s", "t"],
    fixed={"M": 14, "N": 12, "H": 12, "H_0": 12, "r": 3},
    assume=HYPOTHESES,
    result="proposition-5.1",
)
paper.table(
    """How often non-negativity leaves the threshold unchanged, in each branch of the proof, for M and N up to 12.
    The threshold has the value that the cited equations give it.""",
    {
        "Case 1": "M - N > H - r",
        "Case 2": "N - M > H - r",
        "Case 3-1": "abs(M - N) <= H - r and 2s <= H - r + M - N and 2t <= H - r - M + N",
        "Case 3-2": "abs(M - N) <= H - r and 2s > H - r + M - N",
        "Case 3-3": "abs(M - N) <= H - r and 2t > H - r - M + N",
    },
    EQUAL,
    over=dict.fromkeys(["M", "N", "H", "H_0", "r", "a", "b"], range(13)),
    assume=HYPOTHESES,
    result="proposition-5.1",
)
paper.figure(
    """The paper's upper bound and ours against the model's inner dimension, for a truth with interior factors. By our
    unrefereed reading, ours is the threshold itself when H_0 = r.""",
    {
        "the bound (13)": "λ_main(M, N, H, H_0)",
        "our bound, unrefereed": "λ_MF(M, N, H, H_0)",
    },
    over={"H": range(2, 15)},
    fixed={"M": 8, "N": 6, "H_0": 2},
    result="sharper-bound",
)
