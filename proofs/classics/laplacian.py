"""The quadratic form of a graph's Laplacian measures how much a function varies along the edges."""

from workbench.derivation.proof import step

from .setting import paper

graph = paper.matrices(W="n × n", x="n × 1")
graph.define("Δ = diag(W ones(n, 1)) - W", why="The Laplacian: the degrees on the diagonal, less the weights.")

with graph.result(
    "laplacian",
    "x^T Δ x = sum(i, 1, n, sum(j, 1, n, W[i, j] (x[i] - x[j])^2))/2",
    assume="W = W^T",
    title="The Laplacian’s quadratic form",
) as form:
    form.chain(
        "x^T Δ x",
        step("= sum(i, 1, n, sum(j, 1, n, W[i, j]) x[i]^2) - sum(i, 1, n, sum(j, 1, n, W[i, j] x[i] x[j]))", by=[]),
        step("= sum(i, 1, n, sum(j, 1, n, W[i, j] (x[i]^2 - 2 x[i] x[j] + x[j]^2)))/2", why="W is symmetric."),
        step("= sum(i, 1, n, sum(j, 1, n, W[i, j] (x[i] - x[j])^2))/2", by=[]),
    )

graph.result("laplacian-psd", "psd(Δ)", assume=["W = W^T", "W >= 0"], title="The Laplacian is positive semidefinite")
