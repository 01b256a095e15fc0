"""An example for Section 5.3: a positive matrix of rank 3 and non-negative rank 4."""

from itertools import combinations

from .setting import MODEL, paper

W = [[10, 10, 1, 1], [1, 10, 10, 1], [1, 1, 10, 10], [10, 1, 1, 10]]
INDICES = range(1, 5)

fixed = paper.matrices(U="4 × 3", V="3 × 4")
fixed.define(f"W = [{'; '.join(', '.join(map(str, row)) for row in W)}]", why="Ours: the truth of the example.")

fixed.define("W_3 = [I(3), O(3, 1)] W", why="Its first three rows.")

fixed.result(
    "example-rank",
    "W = [I(3); [1, -1, 1]] W_3 and W_3 [10, -11, 10; 0, 11, -11; -1, 0, 10; 0, 0, 0] = 99 I(3)",
    at={},
    title="An example: its rank is 3",
    ours=True,
    why="The first three rows of W give the fourth, and they have a right inverse.",
)
fixed.result(
    "example-factors",
    "W = (I(4) + ones(4, 4)/40)(W - ones(4, 4)/2) and I(4) + ones(4, 4)/40 > 0 and W - ones(4, 4)/2 > 0",
    at={},
    title="An example: its positive factors",
    ours=True,
    why="They have ranks 4 and 3, and are interior if the entries range over [0, 10]. So the paper's results apply.",
)

with paper.result(
    "example-diagonal",
    "d_1 + d_2 + d_3 + d_4 <= 13",
    reals=[f"d_{i}" for i in INDICES],
    assume=[*(f"0 <= d_{i} <= 10" for i in INDICES), *(f"d_{i} d_{j} <= 10" for i, j in combinations(INDICES, 2))],
    title="An example: four numbers with small products",
    ours=True,
    why="If one of them is above 3, the others are small.",
) as diagonal:
    for i in INDICES:
        with diagonal.case(f"d_{i} > 3") as large:
            bound = large.fact(f"d_{i} (d_1 + d_2 + d_3 + d_4) <= d_{i}^2 + 30")
            square = large.fact(f"d_{i}^2 + 30 <= 13 d_{i}", by=[large, f"d_{i} <= 10"])
            large.fact("d_1 + d_2 + d_3 + d_4 <= 13", by=[bound, square, large])
    diagonal.case(" and ".join(f"d_{i} <= 3" for i in INDICES))

with fixed.result(
    "example-nonnegative-rank",
    "tr(U V) <= 39 < tr(W)",
    assume=["U >= 0", "V >= 0", "U V <= W"],
    at={},
    title="An example: its non-negative rank is 4",
    ours=True,
    why="So W is no sum of three non-negative terms of rank one: each has a trace of at most 13.",
) as three:
    for k in (1, 2, 3):
        three.let(f"T_{k} = U[:, {k}] V[{k}, :]")
    positive = three.fact("T_1 >= 0 and T_2 >= 0 and T_3 >= 0", by=["U >= 0", "V >= 0"])
    for k in (1, 2, 3):
        below = three.fact(f"0 <= T_{k} <= W", by=[positive, "U V <= W"])
        pairs = three.fact(f"T_{k} ⊙ T_{k}^T <= W ⊙ W^T", by=below, why="Off the diagonal, this is at most 10.")
        values = {f"d_{i}": f"T_{k}[{i}, {i}]" for i in INDICES}
        three.use("example-diagonal", by=[below, pairs], why="Each 2 × 2 minor is 0.", **values)

paper.result(
    "example-threshold",
    "λ = 8 = λ_MF(M, N, H, r)",
    assume=[*MODEL, "M = N = H = H_0 = 4", "r = 3"],
    title="An example: its threshold",
    ours=True,
    why="With those interior factors, W has the threshold of matrix factorization, although its two ranks differ.",
).use("sharper-bound")
