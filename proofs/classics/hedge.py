"""The regret of Hedge, after Freund and Schapire (1997)."""

from workbench.derivation.proof import step

from .setting import paper

paper.result("below-parabola", "exp(-y) <= 1 - y + y^2/2", reals="y", assume="y >= 0", title="A parabola above exp")

with paper.result(
    "one-weight",
    "exp(-η c) <= 1 - η c + η^2/2",
    reals="η, c",
    assume=["η > 0", "0 <= c <= 1"],
    title="What one loss does to one weight",
) as weight:
    weight.use("below-parabola", y="η c")

with paper.result(
    "potential",
    "log(total(v)) - log(total(w)) <= -η ⟨w, c⟩/total(w) + η^2/2",
    reals="η",
    vector="v, w, c: n",
    assume=["n >= 1", "η > 0", "0 <= c <= 1", "w > 0", "v = w ⊙ exp(-η c)"],
    title="One round of Hedge",
    why="The experts have the weights w and the losses c. Their next weights are v.",
) as potential:
    each = potential.use("one-weight")
    positive = potential.fact("total(w) > 0 and total(v) > 0")
    total = potential.chain(
        "total(v)",
        step("= ⟨w, exp(-η c)⟩", by="v = w ⊙ exp(-η c)"),
        step("<= ⟨w, 1 - η c + η^2/2⟩", by=[each, "w > 0"]),
    )
    potential.chain(
        "log(total(v)) - log(total(w))",
        step("<= total(v)/total(w) - 1", why="The logarithm lies below its tangent.", by=positive),
        step("<= -η ⟨w, c⟩/total(w) + η^2/2", by=[total, positive]),
    )

UPDATE = "forall(t, 1, T, W[:, t + 1] = W[:, t] ⊙ exp(-η C[:, t]))"
LOSS = "⟨W[:, t], C[:, t]⟩/total(W[:, t])"

with paper.result(
    "hedge",
    f"sum(t, 1, T, {LOSS}) - sum(t, 1, T, C[j, t]) <= log(n)/η + η T/2",
    integers="j, t, T",
    reals="η",
    matrix="W: n × (T + 1); C: n × T",
    assume=["T >= 1", "1 <= j <= n", "η > 0", "0 <= C <= 1", "W > 0", "W[:, 1] = 1", UPDATE],
    title="The regret of Hedge",
    why="Column t of W has the experts’ weights in round t, and that of C their losses. Expert j is any of them.",
) as hedge:
    with hedge.suppose("1 <= t <= T") as one_round:
        one_round.use("potential", w="W[:, t]", v="W[:, t + 1]", c="C[:, t]")
    rounds = hedge.thus(f"forall(t, 1, T, log(total(W[:, t + 1])) - log(total(W[:, t])) <= -η {LOSS} + η^2/2)")
    own = hedge.fact("forall(t, 1, T, log(W[j, t + 1]) - log(W[j, t]) = -η C[j, t])", by=[UPDATE, "W > 0"])
    hedge.chain(
        "-η sum(t, 1, T, C[j, t])",
        step("= log(W[j, T + 1])", why="The sum telescopes.", by=[own, "W > 0", "W[:, 1] = 1"]),
        step("<= log(total(W[:, T + 1]))", by="W > 0"),
        step(f"<= log(total(W[:, 1])) - η sum(t, 1, T, {LOSS}) + η^2 T/2", why="So does this.", by=[rounds, "W > 0"]),
        step(f"= log(n) - η sum(t, 1, T, {LOSS}) + η^2 T/2", by=["W > 0", "W[:, 1] = 1"]),
    )
