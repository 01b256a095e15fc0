"""The appendix's symbols and update rules."""

from workbench.derivation.paper import Paper

paper = Paper(
    "smnmf",
    "Non-negative Matrix Factorization with Symmetric Manifold Regularization",
    source="Yang et al., doi:10.1007/s11063-019-10111-y.",
    integers="m, N, n",
    reals="λ_X, λ_A, ε",
    equations=range(27, 56),
    why="""Only the abstract and the appendix were available, so a condition in the rest of the paper could rule out
    some of our counterexamples. We inferred the method and the theorems from the proofs. The data Y are
    approximated by the product of A and the transpose of X. L and M are the Laplacians of the sample graph and of the
    feature graph. The maps f and g are the updates (35) and (36) of X and A, and h is the Euclidean update of X.
    A number beside a matrix stands in each of its entries, and 1 with two subscripts is a matrix of ones. Comparisons
    hold entry by entry, ⊙ and ⊘ multiply and divide entry by entry, and Σ adds up all entries.""",
)

matrices = paper.matrices(
    integers="i, j, k", Y="m × N", A="m × n", X="N × n", L="N × N", M="m × m", B="m × n", Z="N × n"
)

matrices.define(
    "laplacian(G, d) iff G = G^T and G ones(d, 1) = 0 and G ⊙ (1 - I(d)) <= 0",
    why="G is the Laplacian of a weighted graph on d vertices.",
)
matrices.define("R = Y ⊘ A X^T", label="37, 38", why="Its columns are the appendix's v, and its rows are its s.")
matrices.define("D_X = ones(N, m) A + λ_X L X", why="The denominators of the update of X, which are to be at least ε.")
matrices.define("D_A = ones(m, N) X + λ_A M A", why="Those of the update of A.")
matrices.define(
    "f(A, X) = X ⊙ (Y ⊘ A X^T)^T A ⊘ (ones(N, m) A + λ_X L X)",
    label="35",
    why="The next X, under the Kullback–Leibler objective.",
)
matrices.define(
    "g(A, X) = A ⊙ (Y ⊘ A X^T) X ⊘ (ones(m, N) X + λ_A M A)",
    label="36",
    why="The next A, before its columns are scaled to sum to 1. (36) swaps the indices of x, and (40) has them right.",
)
matrices.define("fixed(A, X) iff f(A, X) = X and g(A, X) = A", why="Neither update moves the pair.")
matrices.define("h(A, X) = X ⊙ (Y^T A - λ_X L X) ⊘ X A^T A", why="The next X under the Euclidean objective, from (34).")

POSITIVE = ["Y >= 0", "A > 0", "X > 0"]
GRAPHS = ["laplacian(L, N)", "laplacian(M, m)"]
SUMS_TO_1, NORM_1 = "ones(1, m) A = 1", "ones(1, m) (A ⊙ A) = 1"
