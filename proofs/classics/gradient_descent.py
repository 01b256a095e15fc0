"""Gradient descent on a convex function with an L-Lipschitz gradient converges at the rate 1/k."""

from workbench.derivation.proof import step

from .setting import paper

STEP_SIZE = "0 < η <= 1/L"
SMOOTH = "{after} <= {before} + ⟨{g}, {y} - {x}⟩ + (L/2) ‖{y} - {x}‖^2"
CONVEX = "{before} <= f_star + ⟨{g}, {x} - x_star⟩"
ONE_STEP = {"before": "f_x", "after": "f_y", "g": "g", "x": "x", "y": "y"}
EACH_STEP = {"before": "f(i - 1)", "after": "f(i)", "g": "G[:, i]", "x": "X[:, i]", "y": "X[:, i + 1]"}

with paper.result(
    "descent",
    "f_y <= f_x - (η/2) ‖g‖^2",
    reals="f_x, f_y, η, L",
    vector="x, y, g: d",
    assume=[STEP_SIZE, "y = x - η g", SMOOTH.format(**ONE_STEP)],
    title="The descent lemma",
    why="A step goes from x to y, against the gradient g at x. The last hypothesis is what smoothness gives.",
) as descent:
    descent.chain(
        "f_y",
        step("<= f_x + ⟨g, y - x⟩ + (L/2) ‖y - x‖^2", why="Smoothness."),
        step("= f_x - η ‖g‖^2 + (L η^2/2) ‖g‖^2", by="y = x - η g"),
        step("= f_x - (1 - L η/2) η ‖g‖^2", by=[]),
        step("<= f_x - (η/2) ‖g‖^2", by=STEP_SIZE),
    )

with paper.result(
    "progress",
    "f_y <= f_x and f_y - f_star <= (‖x - x_star‖^2 - ‖y - x_star‖^2)/(2η)",
    reals="f_x, f_y, f_star, η, L",
    vector="x, y, g, x_star: d",
    assume=[STEP_SIZE, "y = x - η g", SMOOTH.format(**ONE_STEP), CONVEX.format(**ONE_STEP)],
    title="One step of gradient descent",
    why="The last hypothesis is convexity, between x and a minimiser.",
) as progress:
    lower = progress.use("descent")
    progress.chain(
        "f_y - f_star",
        step("<= ⟨g, x - x_star⟩ - (η/2) ‖g‖^2", by=[lower, CONVEX.format(**ONE_STEP)]),
        step("= (‖x - x_star‖^2 - ‖x - η g - x_star‖^2)/(2η)", why="Complete the square.", by=STEP_SIZE),
        step("= (‖x - x_star‖^2 - ‖y - x_star‖^2)/(2η)", by=[STEP_SIZE, "y = x - η g"]),
    )

paper.result(
    "last-is-least",
    "k f(k) <= sum(i, 1, k, f(i))",
    integers="k",
    sequence="f(i)",
    assume=["k >= 0", "forall(i, 1, k, f(i) <= f(i - 1))"],
    title="The last term of a falling sequence is at most the mean",
)

with paper.result(
    "gradient-descent",
    "f(k) - f_star <= ‖X[:, 1] - x_star‖^2/(2 η k)",
    integers="i, k",
    reals="f_star, η, L",
    sequence="f(i)",
    vector="x_star: d",
    matrix="X: d × (k + 1); G: d × k",
    assume=[
        "k >= 1",
        STEP_SIZE,
        "forall(i, 1, k, X[:, i + 1] = X[:, i] - η G[:, i])",
        f"forall(i, 1, k, {SMOOTH.format(**EACH_STEP)})",
        f"forall(i, 1, k, {CONVEX.format(**EACH_STEP)})",
    ],
    title="Gradient descent converges at the rate 1/k",
    why="The columns of X are the iterates, those of G their gradients, and f_i is the value after i steps.",
) as rate:
    rate.suppose("1 <= i <= k").use("progress", f_x="f(i - 1)", f_y="f(i)", g="G[:, i]", x="X[:, i]", y="X[:, i + 1]")
    each = rate.thus(
        "forall(i, 1, k, f(i) <= f(i - 1) and f(i) - f_star <= (‖X[:, i] - x_star‖^2 - ‖X[:, i + 1] - x_star‖^2)/(2η))"
    )
    falling = rate.use("last-is-least", by=each)
    total = rate.chain(
        "k (f(k) - f_star)",
        step("<= sum(i, 1, k, f(i) - f_star)", by=falling),
        step("<= sum(i, 1, k, ‖X[:, i] - x_star‖^2 - ‖X[:, i + 1] - x_star‖^2)/(2η)", by=[each, STEP_SIZE]),
        step("= (‖X[:, 1] - x_star‖^2 - ‖X[:, k + 1] - x_star‖^2)/(2η)", why="The sum telescopes.", by=STEP_SIZE),
        step("<= ‖X[:, 1] - x_star‖^2/(2η)", by=STEP_SIZE),
    )
