"""The paper's symbols, and the analysis that is taken on trust."""

from workbench.derivation.paper import Paper
from workbench.rlct import formulas

paper = Paper(
    "rlct-nmf",
    "Singularities of Non-negative Matrix Factorization and their application to Bayesian inference",
    integers="M, N, H, H_0, r, a, b",
    equations=range(1, 175),
    why="""No displayed value is wrong: what fails is wording, notation, or a conjecture that the paper only quotes.
    The truth is an M × N matrix of rank r and non-negative rank H_0, and the model has inner dimension H.
    The ranks a and b are those of the two factors of an interior, positive factorization (U_0, V_0) of the truth.
    They depend on that factorization, which the paper takes where the local threshold is least.
    The proofs cover all integers that meet the rank inequalities, whether or not a positive matrix has those ranks.""",
)

SIZES = ["M >= 1", "N >= 1"]
FITS = ["H_0 <= M", "H_0 <= N"]  # stated in Section 3 only
RANKS = ["0 <= r", "r <= a", "r <= b", "a <= H_0", "b <= H_0", "r >= b + a - H_0"]  # (35) and (38)
SETTING = ["H = H_0", *SIZES, *FITS, *RANKS]
MODEL = ["H >= H_0", *SIZES, *FITS, *RANKS]
# No formula can say this, so each result that needs it says it in words. Without it `erratum-13` breaks the bounds.
INTERIOR = "The truth has positive factors in the interior of the domain."
THEORY = "Singular learning theory, the paper's reference [23]"
NORMAL_FORM = ["lemma-4.2", "lemma-4.3-coordinates", "lemma-4.3-blocks", "lemma-4.3-product", "lemma-4.3-dimensions"]

paper.define(formulas.MATRIX_FACTORIZATION, why="The formula of Theorem 4.1, on the domain of Definition 4.1.")
paper.define(
    formulas.WITH_EMPTY_MATRICES,
    label="78",
    why="The paper's λ_MF with a tilde: by convention, 0 for an empty product.",
)
paper.define("R = M N - (M - a)(N - b)", why="The number of directions in which the product moves to first order.")
paper.define("c = H_0 - a - b + r", why="The inner dimension of the product that is left over.")

paper.opaque(
    "λ",
    arguments="M, N, H, H_0, r, a, b",
    label="8-12",
    why="""The real log canonical threshold (RLCT) of the model, under a positive, bounded prior: −λ is the
    largest pole of its zeta function. It stands only for a truth that has positive factors (U_0, V_0) in the interior
    of the domain. The ranks a and b record which such factorization was chosen.""",
)
paper.opaque(
    "λ_loc",
    arguments="M, N, H_0, r, a, b",
    why="The RLCT near an interior zero whose factors have inner dimension H_0 and ranks a and b.",
)
paper.opaque("λ_sq(d)", why="The RLCT of a sum of d squares of coordinates. In (76) its subscript is “vec”.")
paper.opaque("λ_XY(I, J, K)", why="The RLCT of the squared norm of XY, where X is I × K and Y is K × J.")

paper.cite(
    "minimum-over-zeros",
    "λ = λ_loc",
    assume=SETTING,
    title="The minimum over zeros, assumed interior",
    source="Singular learning theory, and the choice of (U₀, V₀) before Lemma 4.1",
    why="""The RLCT is the least of the local ones. That an interior zero attains it is an assumption of the paper and
    no theorem, and a and b have to be the ranks there. At any other interior zero only λ ≤ λ_loc holds, which is all
    that the upper bounds need.""",
)
paper.cite(
    "lemma-4.3",
    "λ_loc = λ_sq(R) + λ_XY(M - a, N - b, c)",
    assume=[*SIZES, *FITS, *RANKS],
    title="Lemma 4.3, with additivity",
    label="25, 26, 69, 71-76",
    source="Lemma 4.3 of the paper, and its reference [23] for the invariance and additivity of the RLCT",
    support=NORMAL_FORM,
    why="""In suitable coordinates the error splits into R squares and an independent product, whose thresholds add.
    What is taken on trust is the analysis: the submersion theorem, Hadamard's lemma, and that the RLCT depends on
    neither the coordinates nor the generators of the ideal.""",
)
paper.cite(
    "sum-of-squares",
    "λ_sq(d) = d/2",
    integers="d",
    assume="d >= 0",
    title="The RLCT of a sum of squares",
    source="Singular learning theory, as used in (77)",
    why="Each regular direction contributes a half.",
)
paper.cite(
    "theorem-4.1",
    "λ_XY(I, J, K) = λ_tilde(I, J, K, 0)",
    integers="I, J, K",
    assume=["I >= 0", "J >= 0", "K >= 0"],
    source="Aoyagi and Watanabe, as quoted in Theorem 4.1, for sizes of at least 1; the paper's (78), for a size of 0",
    support="theorem-4.1-branches",
    title="Theorem 4.1 for a zero matrix, with the convention (78)",
    why="""The formula gives the RLCT of matrix factorization, and Lemma 4.4 needs only this case. The theorem says
    nothing of a size of 0. There the product vanishes, and the paper counts it as 0 by its convention (78).""",
)
