"""Woodbury's formula for the inverse of a matrix after an update of low rank."""

from workbench.derivation.proof import step

from .setting import paper

matrices = paper.matrices(A="n × n", U="n × k", C="k × k", V="k × n")
matrices.define("S = C^(-1) + V A^(-1) U", why="The small matrix that has to be inverted.")

with matrices.result(
    "woodbury",
    "(A + U C V) (A^(-1) - A^(-1) U S^(-1) V A^(-1)) = I(n)",
    assume=["det(A) != 0", "det(C) != 0", "det(S) != 0"],
    title="Woodbury’s identity",
) as woodbury:
    woodbury.chain(
        "(A + U C V) (A^(-1) - A^(-1) U S^(-1) V A^(-1))",
        "= I(n) + U C V A^(-1) - U S^(-1) V A^(-1) - U C V A^(-1) U S^(-1) V A^(-1)",
        "= I(n) + U C V A^(-1) - (U + U C V A^(-1) U) S^(-1) V A^(-1)",
        step("= I(n) + U C V A^(-1) - U C (C^(-1) + V A^(-1) U) S^(-1) V A^(-1)", why="Take U C out."),
        "= I(n) + U C V A^(-1) - U C V A^(-1)",
        "= I(n)",
    )
