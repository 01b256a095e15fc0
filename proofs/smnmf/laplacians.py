"""What the proofs need of a graph's Laplacian."""

from workbench.derivation.proof import step

from .setting import matrices

with matrices.result(
    "degrees", "L ⊙ I(N) >= 0", assume="laplacian(L, N)", title="A Laplacian’s diagonal is not negative", ours=True
) as degrees:
    with degrees.suppose("1 <= k <= N") as row:
        row.chain("L[k, k]", "= L[k, k] - (L ones(N, 1))[k]", "= -((L ⊙ (1 - I(N))) ones(N, 1))[k]", ">= 0")
    degrees.thus("forall(k, 1, N, L[k, k] >= 0)")

with matrices.result(
    "penalty", "tr(X^T L X) >= 0", assume="laplacian(L, N)", title="A graph’s penalty is not negative", ours=True
) as penalty:
    penalty.chain(
        "tr(X^T L X)",
        "= tr(X^T L X) - total(L (X ⊙ X))/2 - total(L^T (X ⊙ X))/2",
        step("= -sum(i, 1, N, sum(k, 1, N, L[i, k] ‖X[i, :] - X[k, :]‖^2))/2", by=[]),
        step("= -sum(i, 1, N, sum(k, 1, N, (L ⊙ (1 - I(N)))[i, k] ‖X[i, :] - X[k, :]‖^2))/2", by=[]),
        ">= 0",
    )
