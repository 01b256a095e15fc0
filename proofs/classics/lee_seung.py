"""Lee and Seung (2001): the multiplicative update does not raise the squared error of one column."""

from workbench.derivation.proof import step

from .setting import paper

factors = paper.matrices(W="m × r", v="m × 1", h="r × 1", z="r × 1", Q="r × r")
factors.define("F(z) = ‖v - W z‖^2/2", why="The squared error of one column of the data, v.")
factors.define("K = diag(W^T W h ⊘ h)", why="The curvature of the auxiliary function at h.")
factors.define("G(z) = F(h) + (z - h)^T W^T (W h - v) + (z - h)^T K (z - h)/2", why="The auxiliary function.")
factors.define("h_new = h ⊙ W^T v ⊘ W^T W h", why="The multiplicative update.")

with factors.result(
    "diagonal-dominates",
    "z^T Q z <= z^T diag(Q h ⊘ h) z",
    assume=["Q = Q^T", "Q >= 0", "h > 0"],
    title="A diagonal matrix above a symmetric one that is not negative",
) as dominates:
    dominates.chain(
        "z^T diag(Q h ⊘ h) z - z^T Q z",
        step("= sum(a, 1, r, sum(b, 1, r, Q[a, b] (h[b] z[a]^2/h[a] - z[a] z[b])))", by="h > 0"),
        step("= sum(a, 1, r, sum(b, 1, r, Q[a, b] (h[b] z[a]^2/h[a] + h[a] z[b]^2/h[b] - 2 z[a] z[b])))/2"),
        step("= sum(a, 1, r, sum(b, 1, r, Q[a, b] h[a] h[b] (z[a]/h[a] - z[b]/h[b])^2))/2", by="h > 0"),
        step(">= 0", by=["Q >= 0", "h > 0"]),
    )

with factors.result(
    "auxiliary",
    "F(z) <= G(z)",
    assume=["W >= 0", "h > 0"],
    title="The auxiliary function lies above the error",
) as auxiliary:
    curvature = auxiliary.use("diagonal-dominates", Q="W^T W", z="z - h")
    auxiliary.chain(
        "F(z)",
        step("= F(h) + (z - h)^T W^T (W h - v) + (z - h)^T W^T W (z - h)/2", why="F is quadratic.", by=[]),
        step("<= G(z)", by=[curvature, "h > 0"]),
    )

with factors.result(
    "lee-seung",
    "F(h_new) <= F(h)",
    assume=["W >= 0", "h > 0", "W^T W h > 0"],
    title="Lee and Seung’s Euclidean update",
) as update:
    above = update.use("auxiliary", z="h_new")
    minimum = update.fact(
        "K (h_new - h) = W^T (v - W h)", why="So the update minimises G.", by=["h > 0", "W^T W h > 0"]
    )
    update.chain(
        "F(h_new)",
        step("<= G(h_new)", by=above),
        step("= F(h) - (h_new - h)^T K (h_new - h)/2", by=[minimum, "h > 0", "W^T W h > 0"]),
        step("<= F(h)", by=["h > 0", "W^T W h > 0"]),
    )
