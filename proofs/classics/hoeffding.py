"""Hoeffding's lemma: a bounded variable with mean 0 has the moments of a Gaussian at most."""

from workbench.derivation.proof import step

from .setting import paper

BOUNDS = ["a < b", "Pr(a <= X) = 1", "Pr(X <= b) = 1"]

with paper.result(
    "hoeffding-two-points",
    "log(1 - p + p exp(u)) - p u <= u^2/8",
    reals="p, u",
    assume="0 <= p <= 1",
    title="Hoeffding's lemma for two values",
    why="The left side is the cumulant function of a centred Bernoulli variable.",
) as two_points:
    two_points.fact("1 - p + p exp(u) > 0", why="It lies between 1 and exp(u).")
    two_points.fact(
        "diff(log(1 - p + p exp(u)) - p u, u, 2) = p exp(u) (1 - p)/(1 - p + p exp(u))^2",
        why="That is t(1 - t) for a t from 0 to 1.",
    )
    two_points.fact("diff(log(1 - p + p exp(u)) - p u, u, 2) <= 1/4")
    two_points.fact("log(1 - p + p exp(u)) - p u <= u^2/8", why="The two sides agree to first order at 0.")

with paper.result(
    "hoeffding",
    "E[exp(s X)] <= exp(s^2 (b - a)^2/8)",
    reals="s, a, b",
    random="X",
    assume=[*BOUNDS, "E[X] = 0"],
    title="Hoeffding's lemma",
) as lemma:
    signs = lemma.fact("a <= 0 <= b", why="The mean lies between the bounds.")
    names = lemma.let("p = -a/(b - a)", "u = s (b - a)")
    weight = lemma.fact("0 <= p <= 1", by=[signs, names, "a < b"])
    bound = lemma.use(two_points, p="p", u="u", by=weight)
    lemma.chain(
        "E[exp(s X)]",
        step("<= E[(b - X)/(b - a)*exp(s a) + (X - a)/(b - a)*exp(s b)]", why="exp lies below its chord.", by=BOUNDS),
        step("= b/(b - a)*exp(s a) - a/(b - a)*exp(s b)", why="The mean is 0."),
        step("= exp(-p u) (1 - p + p exp(u))", by=[names, "a < b"]),
        step("<= exp(u^2/8)", by=[bound, weight]),
        step("= exp(s^2 (b - a)^2/8)", by=names),
    )
