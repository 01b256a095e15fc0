"""The paper's rules, against exact examples and against the same rules written entry by entry."""

from fractions import Fraction as F

import numpy as np
import pytest
import sympy
from scipy import sparse

from workbench import SMNMF
from workbench.nmf import paper
from workbench.nmf.literal import UnstableError

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")


def exact(*rows):
    return np.array([[F(entry) for entry in row] for row in rows], dtype=object)


L, ONE, EDGE = exact([1, -1], [-1, 1]), exact([1]), [[0, 1], [1, 0]]


@pytest.mark.parametrize(
    ("rule", "y", "x", "weight", "epsilon", "expected"),
    [
        (paper.kl_update_x, (1, 1), (1, 2), F(1, 10), None, (F(10, 9), F(10, 11))),
        (paper.kl_update_x, (1, 1), (4, 1), F(1, 4), F(1, 4), (F(4, 7), 4)),
        (paper.kl_update_x, (1, 1), (4, 1), 1, F(1, 4), (F(1, 4), 4)),
        (paper.kl_update_x, (3, 3), (6, 2), F(1, 8), None, (2, 6)),
        (paper.kl_update_x, (3, 3), (2, 6), F(1, 8), None, (6, 2)),
        (paper.euclidean_update_x, (1, 2), (1, 1), F(1, 10), None, (1, 2)),
        (paper.euclidean_update_x, (1, 4), (6, 1), F(1, 4), None, (F(-1, 4), F(21, 4))),
    ],
)
def test_one_step(rule, y, x, weight, epsilon, expected):
    assert tuple(rule(exact(y), ONE, exact(x).T, L, weight, epsilon).ravel()) == expected


@pytest.mark.parametrize(
    ("Y", "A", "X", "lambda_x", "lambda_a"),
    [
        (exact([2, 1], [1, 2]), exact(["1/2"], ["1/2"]), exact([3], [3]), F(7, 3), 5),
        (exact([7, 1], [1, 1]), exact(["2/3"], ["1/3"]), exact([6], [3]), F(1, 9), 9),
        (exact(["15/2", 2], [2, "15/2"]), exact([2, 1], [1, 2]) / 3, exact([6, 3], [3, 6]), F(1, 18), F(9, 2)),
        (exact(["15/2", 2], [2, "15/2"]), exact([1, 1], [1, 1]) / 2, exact([19, 19], [19, 19]) / 4, F(1, 18), F(9, 2)),
    ],
)
def test_fixed_points(Y, A, X, lambda_x, lambda_a):
    assert (paper.kl_update_x(Y, A, X, L, lambda_x) == X).all()
    assert (paper.kl_update_a(Y, A, X, L, lambda_a) == A).all()
    model = SMNMF(
        A.shape[1], loss="kl", solver="paper", lambda_samples=float(lambda_x), lambda_features=float(lambda_a)
    )
    model.fit(Y.T.astype(float), W=X, H=A.T, sample_graph=EDGE, feature_graph=EDGE)
    assert model.n_iter_ == 1
    np.testing.assert_allclose(model.embedding_, X.astype(float))


def test_symbols():
    y, z, x, w, weight = sympy.symbols("y z x w lambda")
    stepped = paper.kl_update_x(np.array([[y, z]]), ONE, np.array([[x], [w]]), L, weight)
    assert sympy.simplify(stepped[0, 0] - y / (1 + weight * (x - w))) == 0
    assert paper.euclidean_normalise(exact([3], [4]), sympy.sqrt).ravel().tolist() == [F(3, 5), F(4, 5)]


def slow_step(loss, Y, A, X, W, weight, epsilon):
    (m, N), n, new = Y.shape, A.shape[1], np.empty_like(X)
    for k, j in np.ndindex(N, n):
        pull = weight * sum(W[k, p] * (X[k, j] - X[p, j]) for p in range(N))
        if loss == "kl":
            above, below = sum(A[i, j] * Y[i, k] / (A[i] @ X[k]) for i in range(m)), A[:, j].sum() + pull
        else:
            above, below = Y[:, k] @ A[:, j] - pull, sum(A[i, j] * (A[i] @ X[k]) for i in range(m))
        new[k, j] = X[k, j] * above / max(below, epsilon)
    return new


@pytest.mark.parametrize("store", [np.array, sparse.csr_array])
@pytest.mark.parametrize("epsilon", [1e-9, 0.99])
@pytest.mark.parametrize("loss", ["kl", "euclidean"])
def test_solver_is_the_rules(loss, epsilon, store):
    generator = np.random.default_rng(1)
    Y, A, X = generator.poisson(3.0, (5, 7)).astype(float), generator.random((5, 2)), 1 + generator.random((7, 2))
    samples, features = (np.eye(size, k=1) + np.eye(size, k=-1) for size in (7, 5))
    A /= np.linalg.norm(A, 1 if loss == "kl" else 2, axis=0)
    options = {"lambda_samples": 0.02, "lambda_features": 0.05, "epsilon": epsilon, "max_iter": 4}
    model = SMNMF(2, loss=loss, solver="paper", **options)
    model.fit(store(Y.T), W=X, H=A.T, sample_graph=samples, feature_graph=features)
    for _ in range(4):
        X = slow_step(loss, Y, A, X, samples, 0.02, epsilon)
        A = slow_step(loss, Y.T, X, A, features, 0.05, epsilon)
        A /= np.linalg.norm(A, 1 if loss == "kl" else 2, axis=0)
    np.testing.assert_allclose(model.embedding_, X)
    np.testing.assert_allclose(model.components_, A.T)


@pytest.mark.parametrize(
    ("loss", "y", "x", "weight", "max_iter", "message"),
    [
        ("kl", (3, 3), (6, 2), 1 / 8, 100, "cycle"),
        ("kl", (3, 3), (6, 2.5), 0.16, 7, "oscillate"),
        ("kl", (1, 1), (4, 1), 1, 1, "diverged"),
        ("kl", (1, 1), (4, 1), 1, 100, "cycle"),
        ("euclidean", (1, 4), (6, 1), 1 / 4, 100, r"negative \(-0.25\) in iteration 1"),
    ],
)
def test_failures_are_errors(loss, y, x, weight, max_iter, message):
    model = SMNMF(1, loss=loss, solver="paper", lambda_samples=weight, lambda_features=0, max_iter=max_iter)
    with pytest.raises(UnstableError, match=message):
        model.fit(np.c_[list(y)], W=np.c_[list(x)], H=[[1]], sample_graph=EDGE)
    assert not hasattr(model, "embedding_")


def test_a_positive_start_can_lose_a_column():
    model = SMNMF(2, loss="kl", solver="paper", lambda_samples=0, lambda_features=0)
    with pytest.raises(UnstableError, match="column of X zero"):
        model.fit([[0, 1], [0, 1]], W=np.ones((2, 2)), H=np.eye(2))
