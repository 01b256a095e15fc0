"""SMNMF as a scikit-learn estimator."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache
from itertools import islice
from math import ceil, log
from numbers import Integral, Real
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.exceptions import ConvergenceWarning
from sklearn.utils import check_array, check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from workbench.errors import InputError
from workbench.nmf import literal
from workbench.nmf.clusters import Clusters
from workbench.nmf.descent import Iterate, descend, has_settled
from workbench.nmf.graphs import Neighbourhood, given_graph, laplacian, mean_degree
from workbench.nmf.losses import LOSSES, Penalty
from workbench.nmf.matrices import Array, Matrix, canonical, check_entries, entries, transposed
from workbench.nmf.placement import PLACEMENTS
from workbench.nmf.relaxation import balanced_weight, smooth_basis
from workbench.nmf.starts import random_start, spectral_start, svd_start

FEATURE_WEIGHT = 0.1  # at mean degree 1
PAPER_WEIGHT = 0.001  # of both graphs under the paper's rules, which are unstable at larger ones
CHOICES = {"loss": tuple(LOSSES), "solver": ("monotone", "paper"), "init": ("auto", "spectral", "svd", "random")}
MAX_RANK = 2_000


class SMNMF(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Non-negative matrix factorization X ≈ WH that is smooth on a graph of the samples and on one of the features.

    Parameters
    ----------
    n_components : the rank.
    loss : "euclidean" or "kl".
    lambda_samples, lambda_features : the weights of the graphs; 0 turns one off. The first is chosen from the data
        by default. It suits clustering, and gives up some of the fit for it.
    n_neighbors : of each sample and feature, in the graphs that are built; by default, the logarithm of the mean size
        of a cluster, and at least 5.
    n_clusters : by default, the rank.
    solver : "monotone", which never raises its objective, or "paper", which raises UnstableError where it fails.
    init : "spectral", "svd" or "random"; "auto" is spectral when the sample graph is on.
    max_iter, tol : the fit ends when an iteration changes the objective (for "paper", the factors) by less than `tol`
        of itself. By default that is 5e-5, or 5e-4 with the sample graph, where the clusters settle early.
    epsilon : the floor of the denominators in the paper's rules.
    random_state : as in scikit-learn.

    Attributes
    ----------
    components_ : H, whose rows have norm 1 or, under KL, sum 1.
    embedding_ : W.
    labels_, start_labels_ : the clusters of the fitted factors, and of the starting ones.
    objective_, objective_history_, n_iter_ : the history begins with the start.
    sample_graph_, feature_graph_, lambda_samples_, lambda_features_ : what was used; a graph that is off is None.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        loss: str = "euclidean",
        lambda_samples: float | None = None,
        lambda_features: float | None = None,
        n_neighbors: int | None = None,
        n_clusters: int | None = None,
        solver: str = "monotone",
        init: str = "auto",
        max_iter: int = 1000,
        tol: float | None = None,
        epsilon: float = 1e-9,
        random_state: Any = None,
    ) -> None:
        self.n_components = n_components
        self.loss = loss
        self.lambda_samples = lambda_samples
        self.lambda_features = lambda_features
        self.n_neighbors = n_neighbors
        self.n_clusters = n_clusters
        self.solver = solver
        self.init = init
        self.max_iter = max_iter
        self.tol = tol
        self.epsilon = epsilon
        self.random_state = random_state

    def fit(
        self,
        X: Any,
        y: Any = None,
        *,
        sample_graph: Any = None,
        feature_graph: Any = None,
        W: Any = None,
        H: Any = None,
        progress: Callable[[str, int, int], None] | None = None,
    ) -> Self:
        """Factorize X, which has a sample in each row; `y` is not used.

        A graph is a matrix of weights or a NetworkX graph, and is built from nearest neighbours if it is not given.
        W and H, together, replace the start. `progress` is called with a task, the work done and its total.
        """
        self.__dict__.pop("components_", None)  # a fit that fails must not leave half of the last one in use
        self._check_parameters()
        report = progress or (lambda task, done, total: None)
        names = (list(X.index), list(X.columns)) if hasattr(X, "iloc") and X.ndim == 2 else (None, None)
        Y = self._checked(X, reset=True)
        seed = int(check_random_state(self.random_state).randint(2**31 - 1))
        # All the work is done on data whose largest entry is 1, so that no constant depends on their scale.
        self._scale = float(entries(Y).max(initial=0)) or 1.0
        entries(Y)[:] /= self._scale

        neighbours = self.n_neighbors or max(5, ceil(log(Y.shape[0] / (self.n_clusters or self.n_components))))
        tol = (5e-5 if self.lambda_samples == 0 else 5e-4) if self.tol is None else self.tol

        report("Building the sample graph", 0, 1)
        self._neighbours = self.sample_graph_ = self.feature_graph_ = None
        if self.lambda_samples != 0:
            self._neighbours = Neighbourhood(Y, neighbours)
            self.sample_graph_ = (
                self._neighbours.graph(seed)
                if sample_graph is None
                else given_graph(sample_graph, Y.shape[0], names[0], "sample_graph")
            )
        report("Building the feature graph", 0, 1)
        if self.lambda_features != 0:
            self.feature_graph_ = (
                Neighbourhood(transposed(Y), neighbours).graph(seed)
                if feature_graph is None
                else given_graph(feature_graph, Y.shape[1], names[1], "feature_graph")
            )
        report("Finding a start", 0, 1)
        graph = sparse.csr_array((Y.shape[0],) * 2) if self.sample_graph_ is None else self.sample_graph_
        basis = cache(lambda: smooth_basis(Y, self.n_components, graph, seed))
        self.lambda_samples_, self.lambda_features_ = self._weights(basis)
        factors = self._start(Y, seed, basis) if W is None and H is None else self._given_start(Y, W, H)
        iterates = (self._paper if self.solver == "paper" else self._monotone)(Y, *factors, tol)
        first = last = next(iterates)
        history = [first.objective]
        for last in iterates:
            history.append(last.objective)
            report("Iteration", len(history) - 1, self.max_iter)
        self._keep(Y, first, last, history, seed)
        if self.n_iter_ == self.max_iter and tol and not has_settled(history, tol):
            message = f"The fit had not settled after max_iter={self.max_iter} iterations."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def fit_transform(self, X: Any, y: Any = None, **options: Any) -> Array:
        """W. Takes the options of `fit`."""
        return self.fit(X, **options).embedding_.copy()

    def fit_predict(self, X: Any, y: Any = None, **options: Any) -> Array:
        """The cluster labels. Takes the options of `fit`."""
        return self.fit(X, **options).labels_

    def transform(self, X: Any) -> Array:
        """Rows of W for new samples, each drawn towards its nearest fitted samples. A fitted sample keeps its own."""
        return self._place(X)

    def predict(self, X: Any) -> Array:
        """The cluster of each new sample."""
        W = self._place(X)  # `transform` may be set to return a DataFrame
        return self._clusters.assign(W.astype(np.float64) / self._scale)

    def inverse_transform(self, X: Any) -> Array:
        """The samples that these rows of W stand for."""
        check_is_fitted(self)
        W = check_array(X, accept_sparse="csr", dtype=[np.float64, np.float32])
        if W.shape[1] != self._n_features_out:
            raise InputError(f"expected {self._n_features_out} columns, one for each component, but got {W.shape[1]}")
        return np.asarray(W @ self.components_)

    @property
    def labels_(self) -> Array:
        check_is_fitted(self)
        return self._clusters.labels

    @property
    def start_labels_(self) -> Array:
        check_is_fitted(self)
        return self._start_clusters.labels

    @property
    def _n_features_out(self) -> int:
        return len(self.components_)

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "components_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.positive_only = tags.input_tags.sparse = True
        tags.transformer_tags.preserves_dtype = ["float64", "float32"]
        return tags

    def _check_parameters(self) -> None:
        for name, allowed in CHOICES.items():
            if getattr(self, name) not in allowed:
                raise InputError(f"{name} has to be one of {', '.join(allowed)}, not {getattr(self, name)!r}")
        for name, kind, least, most in (
            ("n_components", Integral, 1, MAX_RANK),
            ("n_clusters", Integral, 1, 10**6),
            ("n_neighbors", Integral, 1, 1000),
            ("max_iter", Integral, 0, 10**9),
            ("lambda_samples", Real, 0, 10**9),
            ("lambda_features", Real, 0, 10**9),
            ("tol", Real, 0, 1),
            ("epsilon", Real, 0, 10**9),
        ):
            value: Any = getattr(self, name)
            if value is None and name not in ("n_components", "max_iter", "epsilon"):
                continue
            if isinstance(value, bool) or not isinstance(value, kind) or not least <= float(value) <= most:
                number = "a whole number" if kind is Integral else "a number"
                raise InputError(f"{name} has to be {number} from {least} to {most:,}, not {value!r}")

    def _checked(self, X: Any, reset: bool) -> Matrix:
        """A copy, which is ours to scale."""
        names = ([*map(str, X.index)], [*map(str, X.columns)]) if hasattr(X, "iloc") and X.ndim == 2 else ()
        precisions = [np.float64, np.float32]
        Y = validate_data(self, X, reset=reset, accept_sparse="csr", dtype=precisions, ensure_all_finite=False)
        Y = canonical(Y)
        check_entries(Y, "data", *names)
        return Y

    def _weights(self, basis: Callable[[], Array]) -> tuple[float, float]:
        samples, features, paper = self.lambda_samples, self.lambda_features, self.solver == "paper"
        if samples is None:
            graph = self.sample_graph_
            samples = PAPER_WEIGHT / mean_degree(graph) if paper else balanced_weight(basis(), graph)
        if features is None:
            features = (PAPER_WEIGHT if paper else FEATURE_WEIGHT) / mean_degree(self.feature_graph_)
        return float(samples), float(features)

    def _start(self, Y: Matrix, seed: int, basis: Callable[[], Array]) -> tuple[Array, Array]:
        if self.init == "random":
            return random_start(Y, self.n_components, seed)
        if self.init == "svd" or (self.init == "auto" and self.sample_graph_ is None):
            return svd_start(Y, self.n_components, seed)
        return spectral_start(Y, self.n_components, seed, basis())

    def _given_start(self, Y: Matrix, W: Any, H: Any) -> tuple[Array, Array]:
        if W is None or H is None:
            raise InputError("a start needs both W and H")
        W, H = np.asarray(W, dtype=np.float64), np.asarray(H, dtype=np.float64)
        shapes = (Y.shape[0], self.n_components), (self.n_components, Y.shape[1])
        for name, factor, shape in zip("WH", (W, H), shapes, strict=True):
            if factor.shape != shape:
                raise InputError(f"{name} has shape {factor.shape}, but the data and the rank call for {shape}")
            check_entries(factor, name)
        peaks = np.where(H.any(axis=1), H.max(axis=1), 1)[:, np.newaxis]
        return W.T * peaks / self._scale, H / peaks

    def _monotone(self, Y: Matrix, X: Array, A: Array, tol: float) -> Iterator[Iterate]:
        samples = Penalty(self.lambda_samples_, self.sample_graph_)
        loss = LOSSES[self.loss](Y, samples, Penalty(self.lambda_features_, self.feature_graph_))
        history = []
        for current in islice(descend(loss, *loss.admissible(X, A)), self.max_iter + 1):
            history.append(current.objective)
            objective = current.objective * self._scale * self._scale ** (loss.degree - 1)
            yield current._replace(objective=objective)
            if has_settled(history, tol):
                break

    def _paper(self, Y: Matrix, X: Array, A: Array, tol: float) -> Iterator[Iterate]:
        # These rules do depend on the scale, and get the data as they came.
        L, M = (
            sparse.csr_array((size, size)) if graph is None else weight * laplacian(graph)
            for size, graph, weight in (
                (Y.shape[0], self.sample_graph_, self.lambda_samples_),
                (Y.shape[1], self.feature_graph_, self.lambda_features_),
            )
        )
        Y, X, A = Y.astype(np.float64) * self._scale, X.astype(np.float64) * self._scale, A.astype(np.float64)
        iterates = literal.iterate(self.loss, Y, X, A, L, M, self.epsilon)
        for current in literal.settle(iterates, self.max_iter, tol):
            yield current._replace(X=current.X / self._scale)

    def _keep(self, Y: Matrix, first: Iterate, last: Iterate, history: list[float], seed: int) -> None:
        def normalised(iterate: Iterate) -> tuple[Array, Array]:
            sizes = LOSSES[self.loss].sizes(iterate.A)
            return np.ascontiguousarray(iterate.X.T * sizes), iterate.A / np.where(sizes, sizes, 1)[:, np.newaxis]

        def clusters(W: Array, H: Array) -> Clusters:
            rows = slice(None) if self._neighbours is None else self._neighbours.originals  # copies share a label
            return Clusters(W[rows], H, self.n_clusters or self.n_components, seed)

        W, H = normalised(last)
        if float(W.max()) * self._scale > float(np.finfo(Y.dtype).max):
            raise InputError(f"The data are too large for factors in {Y.dtype}: scale them down")
        self._clusters, self._start_clusters = clusters(W, H), clusters(*normalised(first))
        self.embedding_: Array = (W * self._scale).astype(Y.dtype)
        self.components_: Array = H.astype(Y.dtype)
        self.objective_history_, self.objective_, self.n_iter_ = np.array(history), history[-1], len(history) - 1

    def _place(self, X: Any) -> Array:
        check_is_fitted(self)
        Y = self._checked(X, reset=False)
        entries(Y)[:] /= self._scale
        fitted = self.embedding_.astype(np.float64) / self._scale
        known = np.full(Y.shape[0], -1) if self._neighbours is None else self._neighbours.recognise(Y)
        W = fitted[known]
        if len(new := np.flatnonzero(known < 0)):
            rows = Y[new].astype(np.float64)
            edges, weight, features = sparse.csr_array((len(new), len(fitted))), 0.0, Penalty()
            if self.solver == "monotone":  # the paper does not say how to place a new sample, so the loss alone does
                features = Penalty(self.lambda_features_, self.feature_graph_)
                if self._neighbours is not None:
                    edges = self._neighbours.attach(rows)
                    weight = self.lambda_samples_ * mean_degree(self.sample_graph_)
            W[new] = PLACEMENTS[self.loss](rows, self.components_.astype(np.float64), features, weight, edges, fitted)
        return np.asarray(W * self._scale, dtype=Y.dtype)
