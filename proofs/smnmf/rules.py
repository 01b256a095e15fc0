"""The update rules, from the objectives."""

from .setting import matrices

matrices.define("P = λ_X tr(X^T L X)/2 + λ_A tr(A^T M A)/2", why="The two graphs' penalties.")
matrices.define("F_KL = total(Y ⊙ log(R) - Y + A X^T) + P", why="The Kullback–Leibler objective, as reconstructed.")
matrices.define("F_E = norm(Y - A X^T)^2/2 + P", why="The Euclidean objective, as reconstructed.")

SYMMETRIC = ["L = L^T", "M = M^T"]

with matrices.result(
    "kl-rules",
    "f(A, X) = X - (X ⊘ D_X) ⊙ (D_X - R^T A) and g(A, X) = A - (A ⊘ D_A) ⊙ (D_A - R X)",
    assume=[*SYMMETRIC, "Y > 0", "A X^T > 0", "D_X > 0", "D_A > 0"],
    title="The Kullback–Leibler rules",
    why="Each is a step against the gradient, of a length that turns it into a multiplication.",
) as kl:
    kl.fact("grad(F_KL, X) = D_X - R^T A", by=["L = L^T", "Y > 0", "A X^T > 0"])
    kl.fact("grad(F_KL, A) = D_A - R X", by=["M = M^T", "Y > 0", "A X^T > 0"])
    kl.fact("f(A, X) = X ⊙ R^T A ⊘ D_X", "39", by=["A X^T > 0", "D_X > 0"])
    kl.fact("g(A, X) = A ⊙ R X ⊘ D_A", "40", by=["A X^T > 0", "D_A > 0"])

with matrices.result(
    "euclidean-rules",
    "h(A, X) = X - (X ⊘ X A^T A) ⊙ grad(F_E, X)",
    assume=[*SYMMETRIC, "X A^T A > 0"],
    title="The Euclidean rules",
    why="The appendix prints only the rule for X. The one for A is the same rule for the transpose of Y.",
) as euclidean:
    euclidean.fact("grad(F_E, X) = X A^T A - (Y^T A - λ_X L X)", by="L = L^T")
    euclidean.fact("grad(F_E, A) = A X^T X - (Y X - λ_A M A)", by="M = M^T")
