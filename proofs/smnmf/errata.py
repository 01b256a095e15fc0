"""Statements that fail, each with its kind. The main text may have hypotheses that exclude some of the witnesses."""

from .setting import GRAPHS, NORM_1, POSITIVE, SUMS_TO_1, matrices, paper

EDGE = [[1, -1], [-1, 1]]  # the Laplacian of two joined vertices
ONE_FEATURE = {"A": [[1]], "L": EDGE}
TWO_FEATURES = {"L": EDGE, "M": EDGE}
HALVES = [["1/2", "1/2"], ["1/2", "1/2"]]

KL = [*POSITIVE, SUMS_TO_1, "laplacian(L, N)", "λ_X > 0"]
FLOORED = [*KL, "Y > 0", "D_X >= ε", "ε > 0"]
FIXED = [*POSITIVE, SUMS_TO_1, *GRAPHS, "fixed(A, X)"]
EUCLIDEAN = [*POSITIVE, NORM_1, "laplacian(L, N)", "λ_X > 0"]

matrices.define("b_30 = X[k, j] y_min(k)/((1 + λ_X Z_max total(Y)) n total(Y[:, k])/ε)", why="The right side of (30).")
matrices.define(
    "M_low(C_0) = C_0 y_min(k)/(n (1 + λ_X Z_max sum(p, 1, N, Y_max(p))) total(Y[:, k])/ε)",
    why="The right side of (31), which the appendix calls M_0.",
)

matrices.erratum(
    "erratum-convergence",
    "f(A, X) = X",
    assume=[*KL, "D_X > 0", "f(A, f(A, X)) = X"],
    witness={"Y": [[3, 3]], "X": [[6], [2]], "λ_X": "1/8", **ONE_FEATURE},
    kind="remark",
    title="With λ_X > 0 the iteration can cycle",
    why="""The appendix argues for convergence only when λ_X = 0, so this contradicts nothing in it: it is a caution
    for users of the method. If the iterates converged, an X that returns after two steps would not have moved. With
    m = n = 1, normalising always gives A = 1, so this is the whole iteration.""",
)
matrices.define(
    "f_scaled(X) = f(A, X) ⊙ ones(N, m) g(A, f(A, X))", why="The next X, if normalising A rescales X to match."
)
matrices.erratum(
    "erratum-convergence-rescaled",
    "f_scaled(X) = X",
    assume=[*KL, "laplacian(M, m)", "D_X > 0", "f_scaled(f_scaled(X)) = X"],
    witness={"Y": [[3, 3]], "X": [[4], [2]], "M": [[0]], "λ_X": "1/6", "λ_A": 1, **ONE_FEATURE},
    kind="remark",
    title="With λ_X > 0 it can cycle if X is rescaled, too",
    why="The appendix does not say whether normalising A rescales X. The same caution applies if it does.",
)
matrices.erratum(
    "erratum-unique",
    "A X^T = B Z^T",
    assume=[*FIXED, "λ_X > 0", "λ_A > 0", "B > 0", "Z > 0", "ones(1, m) B = 1", "fixed(B, Z)"],
    witness={
        "Y": [["15/2", 2], [2, "15/2"]],
        "A": [["2/3", "1/3"], ["1/3", "2/3"]],
        "X": [[6, 3], [3, 6]],
        "B": HALVES,
        "Z": [["19/4", "19/4"], ["19/4", "19/4"]],
        "λ_X": "1/18",
        "λ_A": "9/2",
        **TWO_FEATURES,
    },
    kind="remark",
    title="The fixed point depends on the start, as the authors say",
    why="""The appendix remarks that there are several fixed points, and claims uniqueness for a given start. Its last
    lines are to be read in that sense. Here are two fixed points with different products.""",
)
matrices.erratum(
    "erratum-55",
    "A X^T < Y",
    assume=[*FIXED, "λ_X > 0", "λ_A > 0"],
    witness={"Y": [[7, 1], [1, 1]], "A": [["2/3"], ["1/3"]], "X": [[6], [3]], "λ_X": "1/9", "λ_A": 9, **TWO_FEATURES},
    repair="theorem-3",
    title="(55): the product need not stay below Y",
    label="55",
    why="""The implications are right, but the text takes their premises as given, and concludes that the product is
    below Y. A row of a Laplacian has both signs, so the penalties push some ratios above 1 and others below.""",
)

RANK_TWO = {"Y": [[2, 1], [1, 2]], "A": [["1/2"], ["1/2"]], "X": [[3], [3]], **TWO_FEATURES}
matrices.erratum(
    "erratum-only-solution",
    "R = 1",
    assume=[*FIXED, "λ_X = 0", "λ_A = 0"],
    witness={**RANK_TWO, "λ_X": 0, "λ_A": 0},
    repair="fixed-points",
    title="(50) and (51) have solutions other than 1",
    why="(50) is n equations in m unknowns, and usually n < m. A fixed point need not fit the data exactly.",
)
for number, zero, other in (("53", "λ_A", "λ_X"), ("54", "λ_X", "λ_A")):
    matrices.erratum(
        f"erratum-{number}",
        "R = 1 or R > 1",
        assume=[*FIXED, f"{zero} = 0", f"{other} > 0"],
        witness={**RANK_TWO, zero: 0, other: 1},
        repair="theorem-3",
        title=f"({number}): the premise of neither line need hold",
        label=number,
        why=f"""The implications are right, but the text takes their premises as given: with {zero} = 0, all ratios are
        1 by one line, and above 1 by the other. From that clash it concludes that there is no fixed point.""",
    )
matrices.erratum(
    "erratum-no-fixed-point",
    "not fixed(A, X)",
    assume=[*KL, "laplacian(M, m)", "λ_A = 0"],
    witness={"Y": [[1, 1]], "X": [[1], [1]], "M": [[0]], "λ_X": 1, "λ_A": 0, **ONE_FEATURE},
    repair="fixed-points",
    title="After (54): fixed points can exist when one weight is 0",
    why="The appendix says that there are none. The penalty vanishes where neighbours have equal rows of X.",
)
paper.erratum(
    "erratum-52",
    "n - r >= 1",
    integers="r",
    assume="n >= r >= 1",
    witness={"n": 1, "r": 1},
    repair="equation-52",
    title="After (52): n ≥ r does not give a free variable",
    why="A slip for n > r. If A has full column rank, no variable is free, and there is at most one solution.",
)

EXACT = {"Y": [["3/2", "3/2"], ["3/2", "3/2"]], "A": HALVES, "X": [[1, 2], [1, 2]], **TWO_FEATURES}
WEIGHTS = {"λ_X": "1/2", "λ_A": "1/2"}
matrices.erratum(
    "erratum-43",
    "A^T R[:, k] = 1 + λ_X (L[k, :] X[k, :]^T)[1, 1]",
    assume=FIXED,
    witness={**EXACT, **WEIGHTS, "k": 1},
    repair="fixed-points",
    title="(43) and (44) take a row of X for a column",
    label="43, 44",
    why="A slip: line j of (41) has column j of X, so the right sides differ. The printed product needs N = n.",
)
matrices.erratum(
    "erratum-47",
    "X R[i, :]^T = X^T ones(N, 1) + λ_A M A[:, k]",
    assume=FIXED,
    witness={**EXACT, **WEIGHTS, "i": 1, "k": 1},
    repair="fixed-points",
    title="(47) has X for its transpose",
    label="47",
    why="A slip, as are the swapped indices in its penalty. The printed products exist only if m = N = n.",
)
matrices.erratum(
    "erratum-48",
    "A[i, :] X = Y[i, :] ⊘ R[i, :]",
    assume=FIXED,
    witness={**EXACT, **WEIGHTS, "i": 1},
    repair="fixed-points",
    title="(48) and (49) swap X and its transpose",
    label="48, 49",
    why="A slip. (49) is the transpose of (48), and fails with it.",
)

matrices.erratum(
    "erratum-small-weight",
    "f(A, X)[k, j] <= total(Y[:, k])",
    assume=[*KL, "D_X > 0", "λ_X L X < ones(N, m) A"],
    witness={"Y": [[1, 1]], "X": [[1], [2]], "λ_X": "1/100", "k": 1, "j": 1, **ONE_FEATURE},
    repair="theorem-1",
    title="After (29): a small weight does not give the bound without ε",
    why="The penalty can be negative, and then the denominator is below 1. Here the entry becomes 1/(1 − λ_X).",
)
FALLING = {"Y": [[1, 1]], "X": [[4], [1]], "λ_X": "1/4", "ε": "1/4", "k": 1, "j": 1, **ONE_FEATURE}
matrices.erratum(
    "erratum-30",
    "f(A, X)[k, j] >= b_30",
    assume=[*FLOORED, "X <= Y^T ones(m, n)/ε"],
    witness=FALLING,
    repair="equation-30",
    title="(30): the lower bound is too high",
    label="30",
    why="It bounds the entries of X in the penalty by the column sums of Y, where (29) gives those sums over ε.",
)
matrices.erratum(
    "erratum-31",
    "b_30 >= M_low(C_0)",
    reals="C_0",
    assume=[*FLOORED, "X[k, j] >= C_0"],
    witness={"Y": [[1, 1], [1, 1]], "A": [["1/2"], ["1/2"]], "X": [[1], [1]], "L": EDGE}
    | {"λ_X": 1, "ε": 1, "C_0": 1, "k": 1, "j": 1},
    repair="equation-30",
    title="(31) loses a factor m",
    label="31",
    why="A column of Y sums to at most m times its greatest entry.",
)
matrices.erratum(
    "erratum-32",
    "f(A, X)[k, j] >= M_low(C_0)",
    reals="C_0",
    assume=[*FLOORED, "X[k, j] >= C_0"],
    witness={**FALLING, "C_0": 4},
    repair="equation-30",
    title="(32) fails with (30)",
    label="32",
)
matrices.erratum(
    "erratum-stays-positive",
    "f(A, X) > 0",
    assume=["Y >= 0", "ones(1, m) Y > 0", "A >= 0", "X > 0", SUMS_TO_1, "laplacian(L, N)", "λ_X > 0", "D_X > 0"],
    witness={"Y": [[0, 0], [1, 1]], "A": [[1, 0], [0, 1]], "X": [[1, 1], [1, 1]], "L": EDGE, "λ_X": 1},
    repair="equation-30",
    kind="hypothesis",
    title="After (32): X needs a condition on A or Y to stay positive",
    why="A column of A can miss all the positive entries of a sample. That cannot happen while A > 0.",
)

paper.erratum(
    "erratum-34-root",
    "sqrt(N x^2) = x",
    reals="x",
    assume=["N >= 1", "x >= 0"],
    witness={"N": 4, "x": 1},
    repair="theorem-2",
    title="(34) drops √N from its third line",
    label="34",
    why="A slip: the next line has it again.",
)
matrices.define(
    "b_34 = sqrt(N) total(Y[:, j])/(1 - sqrt(N) λ_X norm(L[k, :]))", why="The bound of Theorem 2, as printed."
)
matrices.erratum(
    "erratum-34",
    "norm(h(A, X)[:, j]) <= b_34",
    assume=[*EUCLIDEAN, "norm(X[:, j]) <= b_34"],
    witness={"Y": [[1, 2]], "X": [[1], [1]], "λ_X": "1/10", "j": 1, "k": 1, **ONE_FEATURE},
    repair="theorem-2",
    title="Theorem 2: the bound has the wrong column of Y",
    label="34",
    why="""A slip of an index: j counts components, and the columns of Y are samples. The update of row r of X has
    column r of Y.""",
)
matrices.erratum(
    "erratum-nonnegative",
    "h(A, X) >= 0",
    assume=EUCLIDEAN,
    witness={"Y": [[1, 4]], "X": [[6], [1]], "λ_X": "1/4", **ONE_FEATURE},
    repair="theorem-2",
    kind="hypothesis",
    title="Theorem 2 needs an update that is not negative",
    why="(34) takes that for granted, but a numerator can be negative. The main text may floor it, as the repair does.",
)
