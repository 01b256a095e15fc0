"""Lee and Seung (2001): the multiplicative update does not raise the divergence of one column."""

from workbench.derivation.proof import step

from .setting import paper

factors = paper.matrices(integers="i", W="m × r", v="m × 1", h="r × 1", z="r × 1", w="r × 1")
factors.define("D(z) = total(v ⊙ log(v ⊘ W z) - v + W z)", why="The divergence of W z from one column of the data.")
factors.define("gain = W^T (v ⊘ W h)", why="The numerators of the update.")
factors.define("cost = W^T ones(m, 1)", why="Its denominators.")
factors.define("h_KL = h ⊙ gain ⊘ cost", why="The multiplicative update for the divergence.")
POSITIVE = ["m >= 1", "r >= 1", "W > 0", "v > 0", "h > 0"]

factors.result(
    "jensen",
    "⟨w ⊙ h, log(z ⊘ h)⟩/⟨w, h⟩ <= log(⟨w, z⟩/⟨w, h⟩)",
    assume=["r >= 1", "w > 0", "h > 0", "z > 0"],
    title="Jensen’s inequality, with each component’s share as its weight",
)

with factors.result(
    "auxiliary-kl",
    "D(z) - D(h) <= ⟨cost, z - h⟩ - ⟨h ⊙ gain, log(z ⊘ h)⟩",
    assume=[*POSITIVE, "z > 0"],
    title="The auxiliary function lies above the divergence",
) as auxiliary:
    products = auxiliary.fact("W h > 0 and W z > 0")
    auxiliary.suppose("1 <= i <= m").use("jensen", w="W[i, :]^T")
    rows = auxiliary.thus("forall(i, 1, m, (W (h ⊙ log(z ⊘ h)) ⊘ W h)[i] <= log(W z ⊘ W h)[i])")
    auxiliary.chain(
        "D(z) - D(h)",
        step("= total(W z - W h - v ⊙ log(W z ⊘ W h))", by=[products, "v > 0"]),
        step("<= total(W z - W h - v ⊙ (W (h ⊙ log(z ⊘ h)) ⊘ W h))", by=[rows, products, "v > 0", "h > 0", "z > 0"]),
        step("= ⟨cost, z - h⟩ - ⟨h ⊙ gain, log(z ⊘ h)⟩", why="Swap the sums.", by=[products, "h > 0", "z > 0"]),
    )

paper.result(
    "one-component",
    "c (x g/c - x) - x g log((x g/c)/x) <= 0",
    reals="x, g, c",
    assume=["x > 0", "g > 0", "c > 0"],
    title="The update lowers each term of the auxiliary function",
)

with factors.result(
    "lee-seung-kl", "D(h_KL) <= D(h)", assume=POSITIVE, title="Lee and Seung’s update for the divergence"
) as update:
    products = update.fact("W h > 0")
    positive = update.fact("gain > 0 and cost > 0", by=[products, *POSITIVE])
    above = update.use("auxiliary-kl", z="h_KL", by=[positive, *POSITIVE])
    terms = update.use("one-component", x="h", g="gain", c="cost", by=[positive, "h > 0"])
    update.fact("⟨cost, h_KL - h⟩ - ⟨h ⊙ gain, log(h_KL ⊘ h)⟩ <= 0", by=[terms, positive, "h > 0"])
