"""The expected squared error of a prediction is the sum of its squared bias, its variance and the noise."""

from workbench.derivation.proof import step

from .setting import paper

with paper.result(
    "bias-variance",
    "E[(f + ε - P)^2] = (f - E[P])^2 + Var(P) + Var(ε)",
    reals="f",
    random="P, ε",
    assume=["E[ε] = 0", "Cov(ε, P) = 0"],
    title="Bias and variance",
    why="The prediction P depends on the training data. The observation is f + ε, with noise that is unrelated to P.",
) as error:
    error.chain(
        "E[(f + ε - P)^2]",
        step("= E[(f - P)^2] + 2 E[ε (f - P)] + E[ε^2]", by=[]),
        step("= E[(f - P)^2] + Var(ε)", why="The cross term vanishes."),
        step("= E[(f - E[P] + E[P] - P)^2] + Var(ε)", by=[]),
        step("= (f - E[P])^2 + 2 (f - E[P]) E[E[P] - P] + E[(E[P] - P)^2] + Var(ε)", by=[]),
        step("= (f - E[P])^2 + Var(P) + Var(ε)", by=[]),
    )
