"""Proposition 5.1: when non-negativity leaves the threshold unchanged. Equations (142) to (174)."""

from workbench.derivation.proof import step

from .setting import SETTING, paper

HYPOTHESES = [*SETTING, "H_0 > r"]
EQUAL = "λ = λ_MF(M, N, H, r)"
CEILINGS = "a - r <= ceil((M - N + H - r)/2) and b - r <= ceil((N - M + H - r)/2)"
SHARED = "(M_1 t + N_1 s - s t)/2"

proposition = paper.proposition(
    "5.1",
    f"""λ >= λ_MF(M, N, H, r)
    and (M - N > H - r implies ({EQUAL} iff b = r))
    and (N - M > H - r implies ({EQUAL} iff a = r))
    and (abs(M - N) <= H - r implies ({EQUAL} iff {CEILINGS}))""",
    assume=HYPOTHESES,
    why="""Non-negativity never lowers the threshold, and (131) to (133) say exactly when it does not raise it. Where
    the condition for equality fails, the inequality is therefore strict.""",
)

proposition.fact("H + r <= M + N", why="Neither H nor r exceeds M or N.")
local = proposition.use("lemma-4.4")
rank_removed = proposition.use("lemma-5.1")
proposition.chain(
    "λ",
    step("= (M N - (M - a)(N - b))/2 + λ_tilde(M - a, N - b, c, 0)", "142", by=local, why="With the tilde of (78)."),
    step(
        f"= r(M + N - r)/2 + {SHARED} + ℓ(M_1 - s, N_1 - t, H_1 - s - t)", "143", why="Write it in reduced variables."
    ),
)
proposition.let("Δ = λ - λ_MF(M, N, H, r)")
proposition.fact(f"Δ = {SHARED} + ℓ(M_1 - s, N_1 - t, H_1 - s - t) - ℓ(M_1, N_1, H_1)", "144", by=["143", rank_removed])

proposition.let("I = M_1 - s", "J = N_1 - t", "K = H_1 - s - t", why="The reduced triple.")
proposition.fact("r >= a + b - H_0", "145", why="Sylvester's rank inequality, which is among the hypotheses.")
proposition.fact("a + b - H_0 = a + b - H", "146")
sylvester = proposition.fact("a + b <= H + r", by=["145", "146"])
proposition.fact("a + b - 2r <= H - r = H_1", "147", by=sylvester)
proposition.fact("a + b - 2r >= 0", by=["r <= a", "r <= b"])
room = proposition.fact(
    "H_1 - (a + b - 2r) >= 0", by="147", why="From (147), not from the line before: see the errata."
)
total = proposition.fact("s + t = a + b - 2r")
proposition.fact("K = H_1 - s - t >= 0", "148", by=[room, total])
proposition.fact("I - K = M_1 - H_1 + t >= 0 and J - K = N_1 - H_1 + s >= 0")
proposition.fact("I >= 0 and J >= 0 and 0 <= K <= min(I, J)")
whole = proposition.use("equation-137", I="M_1", J="N_1", K="H_1", why="So (137) applies to both triples.")
part = proposition.use("equation-137")

with proposition.case("M_1 > N_1 + H_1", "Case 1") as tall:
    tall.fact("M - N > H - r")
    tall.chain(
        "I - (J + K)",
        step("= M_1 - N_1 - H_1 + 2t", "149"),
        step(">= M_1 - N_1 - H_1 + t"),
        step("> 0", "150"),
    )
    branch = tall.fact(
        "ℓ(M_1, N_1, H_1) = N_1 H_1/2 and ℓ(I, J, K) = J K/2",
        by=[whole, part, "Case 1", "150"],
        why="Both triples are in the first branch.",
    )
    tall.fact("Δ = t(M_1 - N_1 - H_1 + t)/2", "151", by=["144", branch])
    tall.fact("Δ >= 0 and (Δ = 0 iff t = 0)", by=["151", "150", "t >= 0"], why="The second factor is positive.")
    tall.fact(f"{EQUAL} iff b = r", "131")

with proposition.case("N_1 > M_1 + H_1", "Case 2", why="The mirror image of Case 1, written out.") as wide:
    wide.fact("N - M > H - r")
    positive = wide.chain("J - (I + K)", "= N_1 - M_1 - H_1 + 2s", ">= N_1 - M_1 - H_1 + s", "> 0")
    branch = wide.fact(
        "ℓ(M_1, N_1, H_1) = M_1 H_1/2 and ℓ(I, J, K) = I K/2",
        by=[whole, part, "Case 2", positive, "148", "H_1 >= 0"],
        why="Both triples are in the second branch.",
    )
    wide.fact("Δ = s(N_1 - M_1 - H_1 + s)/2", "152", by=["144", branch])
    wide.fact("Δ >= 0 and (Δ = 0 iff s = 0)", by=["152", positive, "s >= 0"], why="The second factor is positive.")
    wide.fact(f"{EQUAL} iff a = r", "132")

with proposition.case("abs(M_1 - N_1) <= H_1", "Case 3") as near:
    near.fact("abs(M - N) <= H - r")
    near.let("α = H_1 + M_1 - N_1", "β = H_1 - M_1 + N_1")
    near.fact("α >= 0 and β >= 0")
    near.fact("α + β = 2 H_1 and (even(α) iff even(β))")
    near.let("ε = if(even(α) and even(β), 0, 1)", label="153")
    near.fact("ε = 1 iff odd(α) and odd(β)", why="So the two lines of (153) leave nothing out.")
    near.fact("mod(M_1 + N_1 + H_1, 2) = mod(H_1 + M_1 - N_1, 2) = mod(α, 2)")
    parity = near.fact("ε = δ(M_1, N_1, H_1)")
    third = near.fact("ℓ(M_1, N_1, H_1) = (Q(M_1, N_1, H_1) + ε)/8", by=[whole, "Case 3", parity])
    near.fact("J - (I + K) = 2s - α", "154")
    near.fact("I - (J + K) = 2t - β", "155")
    near.fact("s >= 0 and t >= 0 and s + t <= H_1")
    near.fact("(2s - α) + (2t - β) = 2(s + t - H_1) <= 0", "156")
    near.fact(
        "not (2s - α > 0 and 2t - β > 0)",
        by="156",
        why="This makes the next three cases exclusive. They would cover everything without it.",
    )

    with near.case("2s <= α and 2t <= β", "Case 3-1") as balanced:
        inside = balanced.fact("J <= I + K and I <= J + K", by=["154", "155", "Case 3-1"])
        balanced.fact("abs(I - J) <= K")
        same = balanced.fact("I + J + K = M_1 + N_1 + H_1 - 2s - 2t and δ(I, J, K) = ε", why="The parity is kept.")
        branch = balanced.fact("ℓ(I, J, K) = (Q(I, J, K) + ε)/8", by=[part, inside, same], why="The third branch.")
        balanced.fact(f"Δ = {SHARED} + (Q(I, J, K) - Q(M_1, N_1, H_1))/8", "157", by=["144", third, branch])
        balanced.chain(
            "Q(I, J, K) - Q(M_1, N_1, H_1)",
            step(
                """= 2(H_1 - s - t)(M_1 + N_1 - s - t) - (M_1 - N_1 - s + t)^2 - (H_1 - s - t)^2
                - 2 H_1 (M_1 + N_1) + (M_1 - N_1)^2 + H_1^2""",
                "158",
            ),
            step(
                """= 2 H_1 (M_1 + N_1) - 2(s + t)(M_1 + N_1) - 2 H_1 (s + t) + 2(s + t)^2
                + (2 M_1 - 2 N_1 - s + t)(s - t) + (2 H_1 - s - t)(s + t) - 2 H_1 (M_1 + N_1)""",
                "159",
                why="Multiply out the first term, and pair the squares as differences.",
            ),
            step(
                """= -2(s + t)(M_1 + N_1) - 2 H_1 (s + t) + 2(s + t)^2
                + 2(M_1 - N_1)(s - t) - (s - t)^2 + 2 H_1 (s + t) - (s + t)^2""",
                "160",
            ),
            step("= -4 M_1 t - 4 N_1 s + (s + t)^2 - (s - t)^2", "161", why="H_1 cancels."),
            step("= -4(M_1 t + N_1 s - s t)", "162"),
        )
        balanced.fact("Δ = (4(M_1 t + N_1 s - s t) - 4(M_1 t + N_1 s - s t))/8 = 0", "163", by=["157", "162"])

    with near.case("2s > α", "Case 3-2") as wide:
        outside = wide.fact("J > I + K", by=["154", "Case 3-2"])
        branch = wide.fact("ℓ(I, J, K) = I K/2", by=[part, outside, "148"], why="The second branch.")
        wide.chain(
            "8Δ",
            step("= 4(M_1 t + N_1 s - s t) + 4 I K - Q(M_1, N_1, H_1) - ε", "164", by=["144", third, branch]),
            step(
                """= 4 M_1 t + 4 N_1 s - 4 s t + 4(M_1 - s)(H_1 - s - t)
                - 2 H_1 (M_1 + N_1) + (M_1 - N_1)^2 + H_1^2 - ε""",
                "165",
            ),
            step(
                "= 4 N_1 s + 2 M_1 H_1 - 4 M_1 s - 4 H_1 s + 4 s^2 - 2 N_1 H_1 + (M_1 - N_1)^2 + H_1^2 - ε",
                "166",
                why="t cancels.",
            ),
            step("= 4 s^2 - 4(H_1 + M_1 - N_1) s + (M_1 - N_1)^2 + 2 H_1 (M_1 - N_1) + H_1^2 - ε", "167"),
            step("= 4 s^2 - 4 α s + α^2 - ε", "168"),
            step("= (2s - α)^2 - ε", "169"),
        )
        wide.fact("Δ = ((2s - α)^2 - ε)/8", "170", by="169")
        with wide.case("ε = 0") as even:
            gap = even.fact("even(2s - α) and 2s - α >= 2")
            even.fact("Δ > 0", by=["170", "ε = 0", gap])
        with wide.case("ε = 1") as odd:
            gap = odd.fact("odd(2s - α) and 2s - α >= 1")
            odd.fact("Δ >= 0 and (Δ = 0 iff 2s - α = 1)", by=["170", "ε = 1", gap])
            odd.fact("2s - α = 1 iff s = (α + 1)/2 = ceil(α/2)", "171")

    with near.case("2t > β", "Case 3-3", why="The mirror image of Case 3-2, written out.") as tall:
        outside = tall.fact("I > J + K", by=["155", "Case 3-3"])
        branch = tall.fact("ℓ(I, J, K) = J K/2", by=[part, outside], why="The first branch.")
        expansion = tall.chain(
            "8Δ",
            step("= 4(M_1 t + N_1 s - s t) + 4 J K - Q(M_1, N_1, H_1) - ε", by=["144", third, branch]),
            """= 4 M_1 t + 4 N_1 s - 4 s t + 4(N_1 - t)(H_1 - s - t)
            - 2 H_1 (M_1 + N_1) + (M_1 - N_1)^2 + H_1^2 - ε""",
            "= 4 M_1 t + 2 N_1 H_1 - 4 N_1 t - 4 H_1 t + 4 t^2 - 2 M_1 H_1 + (M_1 - N_1)^2 + H_1^2 - ε",
            "= 4 t^2 - 4(H_1 - M_1 + N_1) t + (M_1 - N_1)^2 - 2 H_1 (M_1 - N_1) + H_1^2 - ε",
            "= 4 t^2 - 4 β t + β^2 - ε",
            "= (2t - β)^2 - ε",
        )
        tall.fact("Δ = ((2t - β)^2 - ε)/8", "172", by=expansion)
        with tall.case("ε = 0") as even:
            gap = even.fact("even(2t - β) and 2t - β >= 2")
            even.fact("Δ > 0", by=["172", "ε = 0", gap])
        with tall.case("ε = 1") as odd:
            gap = odd.fact("odd(2t - β) and 2t - β >= 1")
            odd.fact("Δ >= 0 and (Δ = 0 iff 2t - β = 1)", by=["172", "ε = 1", gap])
            odd.fact("2t - β = 1 iff t = (β + 1)/2 = ceil(β/2)", "173")

    near.thus("Δ >= 0 and (Δ = 0 iff s <= ceil(α/2) and t <= ceil(β/2))", "174")
    near.fact(
        "ε = 0 implies (s <= ceil(α/2) and t <= ceil(β/2) iff 2s <= α and 2t <= β)",
        why="With α and β even, (174) is just Case 3-1.",
    )
    near.fact(
        "(α + 1)/2 + (β + 1)/2 = H_1 + 1 and not (s = (α + 1)/2 and t = (β + 1)/2)",
        why="There is no room for s and t both to go one step further.",
    )
    near.fact(
        "s <= ceil(α/2) and t <= ceil(β/2) iff 2s <= α and 2t <= β or 2s - α = 1 or 2t - β = 1",
        why="So (174) is Case 3-1 with one more step on either side.",
    )
    near.fact("α = H - r + M - N and β = H - r - M + N")
    near.fact(f"{EQUAL} iff {CEILINGS}", "133", by="174")
