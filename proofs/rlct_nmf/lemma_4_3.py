"""The linear algebra of Lemma 4.3. Equations (35) to (70).

Identities are proved for all sizes. Ranks and dimensions are tested, at an exact instance of each pattern of ranks.
"""

from .patterns import PATTERNS, factors
from .setting import paper

normal = paper.matrices(U_0="M × H_0", V_0="H_0 × N", ΔU="M × H_0", ΔV="H_0 × N")
normal.define(
    "U_n = [I(r), O, O, O; O, O, I(a - r), O; O, O(M - a, b - r), O, O(M - a, c)]", why="The normal form of U_0."
)
normal.define(
    "V_n = [I(r), O, O; O, I(b - r), O; O, O, O(a - r, N - b); O, O, O(c, N - b)]", why="The normal form of V_0."
)
normal.define(
    "meet(A, B) = rank(A) + rank(B) - rank([A, B])",
    why="""The dimension of the intersection of two column spaces. The columns of ker(A) are a basis of the kernel, and
    extend(A, B) picks the columns of B that those before them and those of A do not span.""",
)

with normal.result(
    "lemma-4.3-dimensions",
    "rank(U_n) = a and rank(V_n) = b and rank(U_n V_n) = r",
    assume=["rank(U_0) = a", "rank(V_0) = b", "rank(U_0 V_0) = r"],
    instances=factors,
    sizes=PATTERNS,
    expect="tested",
    title="Lemma 4.3: the normal form and the dimensions",
    why="The subspaces and the changes of basis are constructed from U_0 and V_0 alone.",
) as ranks:
    ranks.fact("0 <= r <= min(a, b) and r <= H_0 and max(a, b) <= H_0", "35")
    ranks.let("K_U = kernel(U_0)", "K_V = kernel(V_0)")
    ranks.fact("r = b - meet(V_0, K_U) and rank(K_U) = H_0 - a", "36, 37", why="Rank and nullity.")
    ranks.fact(
        "rank(U_0 V_0) >= rank(U_0) + rank(V_0) - H_0", "38, 145", why="Later results assume this of a, b and r."
    )
    ranks.fact("rank(U_0 V_0) <= rank(U_0) <= H_0 and rank(U_0 V_0) <= rank(V_0) <= H_0", "107, 108", why="And this.")
    ranks.fact("c = rank(K_U) - meet(V_0, K_U)", "39")
    ranks.let("S_t = extend(K_V, kernel(U_0 V_0))", "S_r = extend([S_t, K_V], I(N))", "S = [S_r, S_t, K_V]")
    ranks.let("E_r = V_0 S_r", "E_t = V_0 S_t", "E_c = extend(E_t, K_U)", "E_s = extend([E_r, E_t, E_c], I(H_0))")
    ranks.let("Γ = [E_r, E_t, E_s, E_c]", "P = [U_0 [E_r, E_s], extend(U_0, I(M))]")
    ranks.fact("rank(Γ) = H_0 and rank(P) = M and rank(S) = N", "40", why="So the three are invertible.")
    ranks.fact("rank(E_r) = r and rank(E_t) = b - r and rank(E_s) = a - r and rank(E_c) = c", "41")
    ranks.fact("meet([E_r, E_t], V_0) = b and meet([E_t, E_c], K_U) = H_0 - a", "42")
    ranks.fact("U_0 Γ = P U_n and V_0 S = Γ V_n", "43")
    ranks.fact(
        "U_0 [E_r, E_s, E_t, E_c] = P [I(a), O; O, O(M - a, H_0 - a)] and V_n = [I(b), O; O, O(H_0 - b, N - b)]",
        "29",
        why="The normal forms of Lemma 4.2.",
    )
    ranks.let("U_A = extend(O(H_0, 0), U_0^T)^T", "V_L = V_0 [S_r, S_t]", why="Factors of full rank, as on S.")
    ranks.let("K = kernel(U_A)", "T = kernel(U_A V_L)", "E = extend(V_L T, K)")
    ranks.fact("U_A V_L T = O and rank(V_L T) = meet(K, V_L)", "55", why="So V_L T is a basis of J.")
    ranks.fact("rank(V_L T) = b - r and rank(K) = H_0 - a and rank(E) = c", "56")
    ranks.fact("U_A E = O and rank([V_L T, E]) = H_0 - a", "58")

with paper.result(
    "lemma-4.3-sylvester",
    "c >= 0",
    integers="d",
    assume=["r = b - d", "d <= H_0 - a"],
    title="Lemma 4.3: Sylvester's inequality",
    why="Here d is the dimension of the intersection in (36), which lies in a kernel of dimension H_0 − a.",
) as sylvester:
    sylvester.fact("r >= b + a - H_0", "38")
    sylvester.fact("c = (H_0 - a) - d", "39")

with normal.result(
    "lemma-4.3-error",
    "U_n V_n = [I(r), O, O; O, O(a - r, b - r), O; O, O, O(M - a, N - b)]",
    title="Lemma 4.3: the error and the truth",
    label="50",
    why="In normal form the truth has rank r, and is zero outside its upper left a × b block.",
) as error:
    error.let("L = ΔU V_0 + U_0 ΔV", label="45")
    error.fact("(U_0 + ΔU)(V_0 + ΔV) - U_0 V_0 = L + ΔU ΔV", "44")

blocks = paper.matrices(
    U_A="a × H_0", U_B="M - a × H_0", V_L="H_0 × b", V_R="H_0 × N - b", W_11="a × b",
    R_A="H_0 × a", T="b × b - r", E="H_0 × c", ρ="b - r × H_0", π="c × H_0", C_1="b - r × H_0", C_2="c × H_0",
)  # fmt: skip
blocks.define("U = [U_A; U_B]", label="47, 48")
blocks.define("V = [V_L, V_R]", label="47, 49")
for block in ("F_11 = U_A V_L - W_11", "F_12 = U_A V_R", "F_21 = U_B V_L"):
    blocks.define(block, label="52")
ON_S = ["F_11 = O", "F_12 = O", "F_21 = O"]
blocks.define(f"S iff {' and '.join(ON_S)}", label="53", why="The point lies on the submanifold z = 0.")
blocks.define("P_K = I(H_0) - R_A U_A", label="57", why="With U_A R_A = I, it projects onto the kernel K of U_A.")
blocks.define("B = [V_L T, E]", label="59")
blocks.define("L_B = [ρ; π]", label="60", why="It is chosen to be a left inverse of B.")

blocks.result(
    "lemma-4.3-blocks",
    "U V - [W_11, O; O, O(M - a, N - b)] = [F_11, F_12; F_21, U_B V_R]",
    title="Lemma 4.3: the error in blocks",
    label="51",
)

with blocks.result(
    "lemma-4.3-product",
    "U_B V_R = (U_B E)(π V_R)",
    assume=[*ON_S, "U_A R_A = I(a)", "L_B B = [I(b - r), O; O, I(c)]", "P_K = B [C_1; C_2]"],
    title="Lemma 4.3: the last block is a product",
    label="65, 70",
    why="""On S, the last block of the error is X Y with X = U_B E and Y = π V_R. The hypotheses are the choices (57)
    and (60), and (58) in the form that the columns of B span K.""",
) as last:
    last.fact("U_A V_L = W_11 and U_A V_R = O and U_B V_L = O", "54")
    last.fact("U_A P_K = O and P_K P_K = P_K", why="A right inverse gives a projection onto K.")
    last.fact("ρ V_L T = I(b - r) and ρ E = O")
    last.fact("π V_L T = O and π E = I(c)", "61")
    last.fact("ρ P_K = C_1 and π P_K = C_2")
    last.fact("P_K = V_L T ρ P_K + E π P_K", "62", why="Each v in K is P_K v.")
    last.fact("P_K V_R = V_R", why="The columns of V_R lie in K.")
    last.fact("V_R = V_L T ρ V_R + E π V_R", "63")
    last.fact("U_B V_R = U_B E π V_R", "64")

with paper.matrices(
    ΔU_B="M - a × H_0", ΔV_R="H_0 × N - b", ΔX="M - a × c", ΔY="c × N - b",
    E_0="H_0 × c", ΔE="H_0 × c", π_0="c × H_0", Δπ="c × H_0", κ="c × H_0", U_A="a × H_0", V_L="H_0 × b",
).result(
    "lemma-4.3-coordinates",
    "(ΔX κ) V_L = O and U_A (E_0 ΔY) = O and (ΔX κ) E_0 = ΔX and π_0 (E_0 ΔY) = ΔY",
    assume=["U_A E_0 = O", "κ V_L = O", "κ E_0 = I(c)", "π_0 E_0 = I(c)"],
    title="Lemma 4.3: X and Y are coordinates",
    label="68",
    why="""At the zero, the columns of E_0 span E_c, and κ takes a vector's coordinates along E_c in (40). The
    variations ΔX κ of U_B and E_0 ΔY of V_R are tangent to S, and give any ΔX and ΔY.""",
) as coordinates:  # fmt: skip
    coordinates.fact(
        "ΔU_B (E_0 + ΔE) = ΔU_B E_0 + ΔU_B ΔE", "66", why="U_B is 0 there. The last term is of second order."
    )
    coordinates.fact("(π_0 + Δπ) ΔV_R = π_0 ΔV_R + Δπ ΔV_R", "67", why="Likewise for V_R.")
