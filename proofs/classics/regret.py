"""The regret of online gradient descent, after Zinkevich (2003)."""

from workbench.derivation.proof import step

from .setting import paper

PROJECTED = "‖{y} - u‖^2 <= ‖{x} - η {g} - u‖^2"

with paper.result(
    "one-round",
    "⟨g, x - u⟩ <= (‖x - u‖^2 - ‖y - u‖^2)/(2η) + (η/2) ‖g‖^2",
    reals="η",
    vector="x, y, g, u: d",
    assume=["η > 0", PROJECTED.format(x="x", y="y", g="g")],
    title="One round of online gradient descent",
    why="The next point y is the projection of x − η g onto a convex set that holds u, so it is no further from u.",
) as one_round:
    one_round.chain("‖y - u‖^2", "<= ‖x - η g - u‖^2", step("= ‖x - u‖^2 - 2η ⟨g, x - u⟩ + η^2 ‖g‖^2", by=[]))

LIPSCHITZ = "forall(t, 1, T, ‖G[:, t]‖^2 <= L^2)"
CONVEX = "forall(t, 1, T, r(t) <= ⟨G[:, t], X[:, t] - u⟩)"

with paper.result(
    "online-gradient-descent",
    "sum(t, 1, T, r(t)) <= D^2/(2η) + η L^2 T/2",
    integers="t, T",
    reals="η, D, L",
    sequence="r(t)",
    vector="u: d",
    matrix="X: d × (T + 1); G: d × T",
    assume=[
        "T >= 1",
        "η > 0",
        "‖X[:, 1] - u‖^2 <= D^2",
        LIPSCHITZ,
        CONVEX,
        f"forall(t, 1, T, {PROJECTED.format(x='X[:, t]', y='X[:, t + 1]', g='G[:, t]')})",
    ],
    title="The regret of online gradient descent",
    why="""The columns of X are the points played, and those of G the gradients there. The regret r_t of round t
    against u is at most its linearisation, by convexity.""",
) as regret:
    regret.suppose("1 <= t <= T").use("one-round", x="X[:, t]", y="X[:, t + 1]", g="G[:, t]")
    ROUND = "(‖X[:, t] - u‖^2 - ‖X[:, t + 1] - u‖^2)/(2η) + (η/2) ‖G[:, t]‖^2"
    each = regret.thus(f"forall(t, 1, T, ⟨G[:, t], X[:, t] - u⟩ <= {ROUND})")
    regret.chain(
        "sum(t, 1, T, r(t))",
        step("<= sum(t, 1, T, ⟨G[:, t], X[:, t] - u⟩)", by=CONVEX),
        step(f"<= sum(t, 1, T, {ROUND})", by=[each, "η > 0"]),
        step(
            "= (‖X[:, 1] - u‖^2 - ‖X[:, T + 1] - u‖^2)/(2η) + (η/2) sum(t, 1, T, ‖G[:, t]‖^2)",
            why="The sum telescopes.",
            by="η > 0",
        ),
        step("<= D^2/(2η) + η L^2 T/2", by=["η > 0", "‖X[:, 1] - u‖^2 <= D^2", LIPSCHITZ]),
    )

paper.result(
    "best-step",
    "D^2/(2η) + η L^2 T/2 = D L sqrt(T)",
    integers="T",
    reals="η, D, L",
    assume=["T >= 1", "D > 0", "L > 0", "η = D/(L sqrt(T))"],
    title="The step that makes the regret grow as √T",
)
