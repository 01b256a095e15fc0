"""The SMNMF appendix. The rules that its proofs speak of are the ones that the estimator runs."""

from fractions import Fraction

import numpy as np
import pytest
import sympy

from workbench import SMNMF, recheck, verify
from workbench.derivation.findings import flatten
from workbench.derivation.loading import load
from workbench.kernel import evaluation
from workbench.kernel.values import Matrix
from workbench.nmf import paper
from workbench.report.view import Report

EDGE = np.array([[1, -1], [-1, 1]])


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("smnmf")


@pytest.fixture(scope="module")
def findings(folder):
    return verify("smnmf", out=folder, formats=["md"], cache=False, jobs=1)


@pytest.fixture(scope="module")
def rule():
    """Evaluates a formula of the proof files exactly."""
    scope = load(["smnmf"])[0].drafts["smnmf/theorem-3"].scope

    def evaluate(formula, **values):
        (m, N), n = values["Y"].shape, values["A"].shape[1]
        exact = {x: Matrix(*v.shape, tuple(map(Fraction, v.flat))) if np.ndim(v) else v for x, v in values.items()}
        found = evaluation.evaluate(scope.expression(formula), exact | {"m": m, "N": N, "n": n})
        return np.array(found.entries).reshape(found.shape)

    return evaluate


def laplacian(size, random):
    weights = np.triu(random.integers(1, 4, (size, size)), 1).astype(object)
    return np.diag((weights + weights.T).sum(axis=0)) - weights - weights.T


def fractions(rows):
    return np.vectorize(Fraction, otypes=[object])(np.array(rows, dtype=object))


def test_everything_stands_as_declared_and_rechecks(findings, folder):
    results = findings.results.values()
    assert findings.status == 0 and not findings.citations
    assert all(result.verdict == "refuted" for result in results if result.erratum)
    assert findings.results["smnmf/theorem-1"].evidence == "certificate"
    for result in (result for result in results if result.verdict == "tested"):
        assert result.sizes and all(step.verdict == "tested" for step in flatten(result.steps))
        assert not result.notes  # such as that no point meets its hypotheses
    found = recheck(folder)
    assert found.status == 0 and set(found.refuted) == {result.id for result in results if result.erratum}
    assert set(found.proved) == {result.id for result in results if result.verdict == "proved"}


@pytest.mark.parametrize("name", ["convergence", "convergence-rescaled", "unique"])
def test_what_the_appendix_does_not_claim_is_no_error_of_it(findings, name):
    assert findings.results[f"smnmf/erratum-{name}"].kind == "remark"


def test_every_equation_has_a_standing(findings):
    (view,) = Report(findings).papers
    standings = {int(equation.number): equation.badge.word for equation in view.coverage.equations}
    assert list(standings) == list(range(27, 56))
    assert set(standings.values()) == {"proved", "tested", "refuted", "definition"}
    refuted = [number for number in standings if standings[number] == "refuted"]
    assert refuted == [30, 31, 32, 34, 43, 44, 47, 48, 49, 53, 54, 55]


@pytest.mark.parametrize(("m", "N", "n"), [(1, 2, 1), (3, 4, 2), (5, 2, 3)])
def test_the_rules_are_the_solvers(rule, m, N, n):
    random = np.random.default_rng(m)
    Y, A, X = (fractions(random.integers(1, 50, shape)) for shape in ((m, N), (m, n), (N, n)))
    L, M, λ_X, λ_A = laplacian(N, random), laplacian(m, random), Fraction(1, 7), Fraction(2, 11)
    values = {"Y": Y, "A": A, "X": X, "L": L, "M": M, "λ_X": λ_X, "λ_A": λ_A}
    assert (rule("f(A, X)", **values) == paper.kl_update_x(Y, A, X, L, λ_X)).all()
    assert (rule("g(A, X)", **values) == paper.kl_update_a(Y, A, X, M, λ_A)).all()
    assert (rule("h(A, X)", **values) == paper.euclidean_update_x(Y, A, X, L, λ_X)).all()


@pytest.mark.parametrize("loss", ["kl", "euclidean"])
def test_the_solvers_rules_are_steps_against_sympys_gradients(loss):
    Y, A, X = (sympy.symarray(name, shape) for name, shape in (("y", (2, 2)), ("a", (2, 1)), ("x", (2, 1))))
    λ_X, λ_A, product = *sympy.symbols("λ_X, λ_A"), A @ X.T
    misfit = Y * np.vectorize(sympy.log)(Y / product) - Y + product if loss == "kl" else (Y - product) ** 2 / 2
    objective = misfit.sum() + (λ_X * np.trace(X.T @ EDGE @ X) + λ_A * np.trace(A.T @ EDGE @ A)) / 2
    for own, other, name, λ in ((X, A, "x", λ_X), (A, X, "a", λ_A)):
        denominator = other.sum() + λ * EDGE @ own if loss == "kl" else own @ other.T @ other
        descent = own - own / denominator * np.vectorize(objective.diff)(own)
        update = getattr(paper, f"{loss}_update_{name}")(Y, A, X, EDGE, λ)
        assert all(sympy.cancel(difference) == 0 for difference in (update - descent).flat)


@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize("loss", ["kl", "euclidean"])
def test_the_estimator_computes_the_rules(rule, loss):
    random = np.random.default_rng(0)
    Y, A, X = (random.uniform(1, 3, shape) for shape in ((3, 4), (3, 2), (4, 2)))
    L, M = (laplacian(size, random).astype(float) for size in (4, 3))
    scale = (lambda A: A / A.sum(axis=0)) if loss == "kl" else (lambda A: A / np.linalg.norm(A, axis=0))
    A, λ_X, λ_A = scale(A), Fraction(1, 64), Fraction(1, 32)
    weights = {"lambda_samples": float(λ_X), "lambda_features": float(λ_A)}
    model = SMNMF(2, loss=loss, solver="paper", max_iter=1, **weights)
    model.fit(Y.T, W=X, H=A.T, sample_graph=np.maximum(-L, 0), feature_graph=np.maximum(-M, 0))
    formula = "f(A, X)" if loss == "kl" else "h(A, X)"
    X = rule(formula, Y=Y, A=A, X=X, L=L, λ_X=λ_X)
    A = rule(formula, Y=Y.T, A=X, X=A, L=M, λ_X=λ_A)  # the rule for A is the rule for X on the transposed data
    np.testing.assert_allclose(model.embedding_, X.astype(float))
    np.testing.assert_allclose(model.components_.T, scale(A.astype(float)))
