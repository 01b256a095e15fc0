"""Lemma 4.2: the rank of (X, Y) -> X B + A Y. Equations (23), (24) and (29) to (34)."""

from workbench.derivation.proof import step

from .patterns import PATTERNS, factors
from .setting import paper

general = paper.matrices(
    A="M × H", X="M × H", D_A="M × H",
    B="H × N", Y="H × N", D_B="H × N",
    P="M × M", S="N × N", Γ="H × H", Γ_inv="H × H", Q_A="H × H", Q_inv="H × H",
)  # fmt: skip
general.define("𝓛(X, Y) = X B + A Y", label="23", why="The map of Lemma 4.2.")

with general.result(
    "lemma-4.2-coordinates",
    "P 𝓛(X, Y) S = (P X Γ_inv) D_B + D_A (Q_inv Y S)",
    assume=["P A Q_A = D_A", "Γ B S = D_B", "Γ_inv Γ = I(H)", "Q_A Q_inv = I(H)"],
    title="Lemma 4.2: the change of coordinates",
    why="D_A and D_B are the normal forms of (29). Γ and Q_A are the paper's R and Q.",
) as change:
    change.chain(
        "P 𝓛(X, Y) S",
        step("= P X B S + P A Y S", "30"),
        step("= P X Γ_inv Γ B S + P A Q_A Q_inv Y S", "31"),
        step("= P X Γ_inv D_B + D_A Q_inv Y S", "32"),
    )

paper.matrices(
    X_11="a × b", X_12="a × H - b", X_21="M - a × b", X_22="M - a × H - b",
    Y_11="a × b", Y_12="a × N - b", Y_21="H - a × b", Y_22="H - a × N - b",
).result(
    "lemma-4.2-image",
    """[X_11, X_12; X_21, X_22] [I(b), O; O, O(H - b, N - b)] + [I(a), O; O, O(M - a, H - a)] [Y_11, Y_12; Y_21, Y_22]
    = [X_11 + Y_11, Y_12; X_21, O]""",
    title="Lemma 4.2: the image",
    label="33",
    why="In normal form, the map reaches exactly the matrices whose lower right block is zero.",
)  # fmt: skip

paper.result(
    "lemma-4.2-count",
    "a b + a(N - b) + (M - a) b = M N - (M - a)(N - b) = M b + a N - a b = R",
    title="Lemma 4.2: the dimension of the image",
    label="34",
    why="The count in (34): the entries of the three other blocks. They are also the components of z in (52).",
)

paper.matrices(U_0="M × H_0", V_0="H_0 × N").result(
    "lemma-4.2",
    "rank([kron(I(M), V_0^T), kron(U_0, I(N))]) = M N - (M - a)(N - b) = M b + a N - a b",
    assume=["rank(U_0) = a", "rank(V_0) = b"],
    instances=factors,
    sizes=PATTERNS,
    expect="tested",
    label="24, 34, 46",
    why="This is the matrix of the map (X, Y) ↦ X V_0 + U_0 Y, with the entries of X and Y taken row by row.",
)
