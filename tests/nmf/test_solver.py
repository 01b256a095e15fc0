"""The monotone solver, against its objective written out slowly."""

import numpy as np
import pytest
from scipy import optimize, sparse, special

from workbench import SMNMF
from workbench.nmf.graphs import Neighbourhood
from workbench.nmf.losses import LOSSES, Penalty
from workbench.nmf.missing import take_out
from workbench.nmf.neighbours import approximately_nearest, directions, nearest

pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning", "ignore::sklearn.exceptions.ConvergenceWarning")
both_losses = pytest.mark.parametrize("loss", LOSSES)
both_stores = pytest.mark.parametrize("store", [np.array, sparse.csr_array])


def objective(loss, Y, W, H, samples, features, scales=None):
    """The graphs are dense, and include their weights. An entry that is NaN counts for nothing."""
    rows, columns = scales or scales_of(loss, Y)

    def rough(v, graph, t):
        return (graph * np.minimum.outer(t, t) ** 2 * np.subtract.outer(v / t, v / t) ** 2).sum() / 2

    pairs = list(zip(W.T, H, strict=True))
    if loss == "kl":
        terms = (h.sum() * rough(w**0.5, samples, rows) + w.sum() * rough(h**0.5, features, columns) for w, h in pairs)
        return np.nansum(special.kl_div(Y, W @ H)) + 2 * sum(terms)
    terms = (h @ h * rough(w, samples, rows) + w @ w * rough(h, features, columns) for w, h in pairs)
    return (np.nansum((Y - W @ H) ** 2) + sum(terms)) / 2


def scales_of(loss, Y):
    return [np.sqrt(np.nansum(Y if loss == "kl" else Y**2, axis=axis)) + 1e-100 for axis in (1, 0)]


def graphs_of(model):
    pairs = (model.lambda_samples_, model.sample_graph_), (model.lambda_features_, model.feature_graph_)
    return [0 if graph is None else weight * graph.toarray() for weight, graph in pairs]


@both_losses
@both_stores
@pytest.mark.parametrize("weights", [(None, None), (0, 0), (3, 0), (0, 3), (1e4, 1e4)])
def test_history_is_the_stated_objective_and_falls(groups, loss, store, weights):
    Y, values = groups[0], []
    for steps in (0, 1, 2, 5, 30):
        options = {"lambda_samples": weights[0], "lambda_features": weights[1], "max_iter": steps, "tol": 0}
        model = SMNMF(4, loss=loss, init="random", random_state=0, **options).fit(store(Y))
        values.append(objective(loss, Y, model.embedding_, model.components_, *graphs_of(model)))
        assert model.objective_ == pytest.approx(values[-1], rel=1e-9)
    assert (np.diff(values) < 0).all()
    assert (np.diff(model.objective_history_) <= 0).all()


@both_losses
@both_stores
@pytest.mark.parametrize("hidden", [0, 0.3])
@pytest.mark.parametrize("seed", range(5))
def test_a_plain_step_descends_without_the_safeguard(loss, store, hidden, seed):
    generator = np.random.default_rng(seed)
    Y, X, A = generator.poisson(2.0, (7, 6)).astype(float), generator.random((3, 7)), generator.random((3, 6))
    Y[generator.random(Y.shape) < hidden] = np.nan
    graphs = [np.triu(generator.random((n, n)), 1) * 10 ** generator.uniform(-2, 3) for n in Y.shape]
    graphs = [graph + graph.T for graph in graphs]
    penalties = [Penalty(1, sparse.csr_array(graph), t) for graph, t in zip(graphs, scales_of(loss, Y), strict=True)]
    holes = take_out(observed := store(Y))
    problem = LOSSES[loss](observed, *penalties, holes)
    values = [objective(loss, Y, X.T, A, *graphs)]
    for _ in range(10):
        X = problem.step(X, A, problem.gather(X, A))
        values.append(objective(loss, Y, X.T, A, *graphs))
        A = problem.mirror.step(A, X, problem.mirror.gather(A, X))
        values.append(objective(loss, Y, X.T, A, *graphs))
    assert (np.diff(values) <= 1e-12 * values[0]).all()
    assert problem.evaluate(X, A)[0] == pytest.approx(values[-1])


@both_losses
def test_a_general_optimiser_cannot_improve_the_result(groups, loss):
    Y = groups[0][:9, :6] + 1
    model = SMNMF(2, loss=loss, lambda_samples=0.7, lambda_features=0.3, tol=0, max_iter=3000, random_state=0).fit(Y)
    graphs, start = graphs_of(model), np.r_[model.embedding_.ravel(), model.components_.ravel()]
    best = optimize.minimize(
        lambda v: objective(loss, Y, v[:18].reshape(9, 2), v[18:].reshape(2, 6), *graphs),
        start * 1.05 + 0.01,
        bounds=[(1e-9, None)] * len(start),
    )
    assert model.objective_ <= best.fun * (1 + 1e-7)


@both_losses
@pytest.mark.parametrize("weight", [0, 2])
def test_a_new_sample_minimises_the_objective_over_its_row(groups, loss, weight):
    Y, new = groups[0][:60], groups[0][60:61]
    model = SMNMF(3, loss=loss, lambda_samples=weight, random_state=0).fit(Y)
    edges = weight * Neighbourhood(Y, 5).attach(new).toarray()
    rows, columns = scales_of(loss, np.vstack([Y, new]))[0], scales_of(loss, Y)[1]
    edges *= (rows[-1] / np.minimum(rows[:-1], rows[-1])) ** 2  # the new sample's own size weighs each of its edges
    samples = np.block([[np.zeros((60, 60)), edges.T], [edges, 0]])

    def cost(row):
        W = np.vstack([model.embedding_, row])
        return objective(loss, np.vstack([Y, new]), W, model.components_, samples, graphs_of(model)[1], (rows, columns))

    best = optimize.minimize(cost, np.ones(3), bounds=[(1e-9, None)] * 3, tol=1e-13)
    assert cost(model.transform(new)) <= best.fun + 1e-3


@both_losses
@pytest.mark.parametrize("weight", [None, 0])
def test_exact_factors_are_found(loss, weight):
    generator = np.random.default_rng(0)
    Y = generator.gamma(0.3, 1, (40, 3)) @ generator.gamma(0.3, 1, (3, 30))
    model = SMNMF(3, loss=loss, lambda_samples=weight, lambda_features=weight, random_state=0)
    np.testing.assert_allclose(model.inverse_transform(model.fit_transform(Y)), Y, atol=1e-3 * Y.max())


@both_losses
@pytest.mark.parametrize(("dtype", "scale"), [("f8", 2.0**-400), ("f8", 2.0**400), ("f4", 2.0**-90), ("f4", 2.0**90)])
def test_scale_changes_nothing_else(groups, loss, dtype, scale):
    Y = groups[0].astype(dtype)
    plain, scaled = (SMNMF(3, loss=loss, random_state=0).fit(data) for data in (Y, Y * scale))
    assert scaled.embedding_.dtype == scaled.components_.dtype == dtype
    np.testing.assert_array_equal(scaled.components_, plain.components_)
    np.testing.assert_allclose(scaled.embedding_ / scale, plain.embedding_, atol=1e-6)


@both_losses
@both_stores
@pytest.mark.parametrize("dtype", ["f4", "f8"])
@pytest.mark.parametrize("weight", [None, 0])
@pytest.mark.parametrize(
    "Y",
    [np.zeros((4, 3)), np.ones((5, 4)), np.eye(4), [[2]], [[1, 0, 3]], [[1], [0], [3]], np.diag([1, 1e-20, 1e-35])],
    ids=["zero", "constant", "orthogonal", "one entry", "one row", "one column", "wide range"],
)
def test_degenerate_data(Y, weight, dtype, store, loss):
    Y = store(np.array(Y, dtype))
    model = SMNMF(3, loss=loss, lambda_samples=weight, max_iter=20, random_state=0).fit(Y)
    for result in (model.embedding_, model.components_, model.objective_history_):
        assert np.isfinite(result).all()
        assert result.min() >= 0
    assert len(model.labels_) == Y.shape[0]


@both_stores
def test_neighbours_are_the_nearest_by_cosine(store):
    Y = np.random.default_rng(0).random((40, 9))
    cosines = np.array([[p @ q / np.sqrt((p @ p) * (q @ q)) for q in Y] for p in Y]) - 2 * np.eye(40)
    np.testing.assert_array_equal(nearest(directions(store(Y)), 4)[0], np.argsort(-cosines)[:, :4])


@both_stores
def test_approximate_candidates_are_ranked_exactly(monkeypatch, store):
    """The library's search takes most of a minute to compile, so an exact one stands in for it."""
    import sys
    from types import SimpleNamespace

    def search(points, n_neighbors, **options):
        return SimpleNamespace(neighbor_graph=(np.argsort(-points @ points.T)[:, :n_neighbors], None))

    monkeypatch.setitem(sys.modules, "pynndescent", SimpleNamespace(NNDescent=search))
    generator = np.random.default_rng(0)
    points = directions(store(generator.poisson(generator.gamma(0.3, 1, (10, 150))[np.arange(200) % 10]) * 1.0))
    np.testing.assert_allclose(approximately_nearest(points, 5, 0)[1], nearest(points, 5)[1], atol=1e-5)
