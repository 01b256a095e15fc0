import pickle
import tracemalloc

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn.datasets import load_digits
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.linear_model import RidgeClassifier
from sklearn.pipeline import make_pipeline
from sklearn.utils.estimator_checks import check_estimator

from workbench import SMNMF, InputError
from workbench.nmf.clusters import agreement


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("options", [{}, {"loss": "kl"}])
def test_scikit_learn_checks(options):
    check_estimator(SMNMF(**options))


def test_digits_cluster_well_and_new_ones_follow():
    Y, truth = load_digits(return_X_y=True)
    model = SMNMF(10, random_state=0).fit(Y[::2])
    assert agreement(truth[::2], model.labels_)[0] > 0.8
    assert agreement(np.r_[truth[::2], truth[1::2]], np.r_[model.labels_, model.predict(Y[1::2])])[0] > 0.8


def test_accuracy_matches_clusters_one_to_one():
    assert agreement(list("aaabb"), [1, 1, 0, 0, 0])[0] == 0.8
    assert agreement(list("aaaa"), [0, 0, 1, 2])[0] == 0.5


@pytest.mark.parametrize("loss", ["euclidean", "kl"])
@pytest.mark.parametrize("store", [np.array, sparse.coo_matrix])
def test_zeros_and_copies(groups, loss, store):
    Y, truth = np.pad(np.repeat(groups[0], 8, axis=0), (0, 2)), np.repeat(groups[1], 8)
    model = SMNMF(3, loss=loss, random_state=0).fit(store(Y))
    assert agreement(truth, model.labels_[:-2])[0] == 1
    assert model.embedding_[-2:].max() < 1e-9 * Y.max()
    assert model.components_[:, -2:].max() < 1e-9
    np.testing.assert_array_equal(model.predict(Y), model.labels_)
    np.testing.assert_allclose(model.transform(np.zeros((1, 26))), 0, atol=1e-9)
    assert np.isfinite(model.transform(np.ones((1, 26)))).all()  # weight on features that the fit never saw


def test_fewer_clusters_than_components(groups):
    assert agreement(groups[1], SMNMF(8, n_clusters=3, random_state=0).fit_predict(groups[0]))[0] == 1


def test_pipeline_of_data_frames_survives_pickling(groups):
    frame, truth = pd.DataFrame(groups[0]).add_prefix("f"), groups[1]
    pipeline = make_pipeline(SMNMF(3, random_state=0), RidgeClassifier()).set_output(transform="pandas")
    pipeline = pickle.loads(pickle.dumps(pipeline.fit(frame[:60], truth[:60])))
    assert pipeline.score(frame[60:], truth[60:]) == 1
    assert list(pipeline[0].transform(frame)) == ["smnmf0", "smnmf1", "smnmf2"]
    np.testing.assert_array_equal(pipeline[0].predict(frame[:60]), pipeline[0].labels_)


@pytest.mark.parametrize("loss", ["euclidean", "kl"])
def test_sparse_data_stay_sparse_and_unchanged(loss):
    generator = np.random.default_rng(0)
    Y = sparse.csr_array((2 + generator.random(6000), generator.integers(50_000, size=6000), np.arange(601) * 10))
    before = Y.copy()
    tracemalloc.start()
    SMNMF(2, loss=loss, lambda_features=0, random_state=0).fit(Y).transform(2 * Y[:3])
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 60e6  # dense, they would take 240 MB
    np.testing.assert_array_equal(Y.data, before.data)


def test_graphs_in_every_form_agree(groups):
    Y, edges = groups[0][:4], [(3, 1, 2.0), (1, 0, 1.0)]
    expected = np.array([[0, 1, 0, 0], [1, 0, 0, 2], [0, 0, 0, 0], [0, 2, 0, 0]])
    graph = nx.Graph()
    graph.add_weighted_edges_from(edges)
    cases = [(Y, graph), (Y, sparse.coo_matrix(expected)), (Y, 2 * np.triu(expected) + np.eye(4))]
    cases.append((pd.DataFrame(Y, index=list("dcba")), nx.relabel_nodes(graph, dict(enumerate("dcba")))))
    for data, given in cases:
        np.testing.assert_array_equal(SMNMF().fit(data, sample_graph=given).sample_graph_.toarray(), expected)


def test_default_weights_allow_for_the_scale_of_a_graph(groups):
    one, other = (
        SMNMF(3, random_state=0).fit(groups[0], sample_graph=size * nx.to_numpy_array(nx.cycle_graph(90)))
        for size in (1, 1024)
    )
    np.testing.assert_allclose(one.embedding_, other.embedding_)


@pytest.mark.parametrize("store", [np.array, sparse.csc_array, pd.DataFrame])
@pytest.mark.parametrize(("value", "kind"), [(-1, "Negative"), (np.nan, "NaN"), (np.inf, "Infinite")])
def test_bad_entries_are_located(groups, store, value, kind):
    Y = groups[0]
    Y[0], Y[7, 3] = 0, value
    with pytest.raises(InputError, match=rf"{kind}.* at row 7.*, column 3"):
        SMNMF().fit(store(Y))


@pytest.mark.parametrize(
    ("parameters", "options", "message"),
    [
        ({"n_components": 0}, {}, "n_components"),
        ({"n_components": 2.5}, {}, "whole number"),
        ({"lambda_samples": np.nan}, {}, "lambda_samples"),
        ({"loss": "l1"}, {}, "euclidean, kl"),
        ({}, {"sample_graph": np.ones((3, 3))}, r"\(90, 90\)"),
        ({}, {"feature_graph": -np.ones((24, 24))}, "Negative values in feature_graph"),
        ({}, {"sample_graph": nx.path_graph(range(1, 91))}, "node 90"),
        ({}, {"W": np.ones((90, 2))}, "both"),
    ],
)
def test_bad_arguments_leave_no_fit(groups, parameters, options, message):
    model = SMNMF().fit(groups[0]).set_params(**parameters)
    with pytest.raises(InputError, match=message):
        model.fit(groups[0], **options)
    with pytest.raises(NotFittedError):
        model.transform(groups[0])


def test_a_fit_cut_short_warns(groups):
    with pytest.warns(ConvergenceWarning):
        SMNMF(3, max_iter=2).fit(groups[0])
