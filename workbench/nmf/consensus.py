"""Cluster labels on which several views of the samples agree.

No one likeness of samples suits all data. A few large entries can decide a cosine, as can the lighting of a face.
So the samples are also seen through their square roots, which lift the small entries, and with their strongest
directions damped. Each view has its own graph and its own smooth basis, and k-means runs on all of them side by side.
"""

from functools import cached_property

import numpy as np
from scipy import sparse
from sklearn.utils.extmath import randomized_svd

from workbench.nmf.clusters import k_means
from workbench.nmf.graphs import Neighbourhood, attachments, neighbour_graph
from workbench.nmf.matrices import Array, Matrix
from workbench.nmf.neighbours import directions
from workbench.nmf.relaxation import smooth_basis

SMOOTHING = 1000.0  # λ in the relaxed problem, at mean degree 1
STARTS = 10  # of k-means


class ViewConsensus:
    """Labels for the rows of a neighbourhood, computed on first use. A `given` graph serves in every view."""

    def __init__(self, neighbours: Neighbourhood, graph: Matrix, given: bool, count: int, seed: int) -> None:
        self._neighbours, self._graph, self._given, self._count, self._seed = neighbours, graph, given, count, seed

    @cached_property
    def labels(self) -> Array:
        return np.asarray(self._point_labels[self._neighbours.places])

    def assign(self, Y: Matrix) -> Array:
        """For each new row, the label that weighs most among its neighbours in all views."""
        views = zip(self._views(self._neighbours.points), self._views(directions(Y)), strict=True)
        edges = sum(attachments(directions(old), self._neighbours.count, directions(new)) for old, new in views)
        return np.asarray((edges @ _membership(self._point_labels)).argmax(axis=1))

    @cached_property
    def _point_labels(self) -> Array:
        views = self._views(self._neighbours.points)
        graphs = [self._neighbours.merged(self._graph)]
        for view in views[1:]:
            own = None if self._given else neighbour_graph(directions(view), self._neighbours.count, self._seed)
            graphs.append(graphs[0] if own is None else own)
        coordinates = np.hstack([self._coordinates(view, graph) for view, graph in zip(views, graphs, strict=True)])
        # Compact groups in a few dimensions are best found in the data themselves. The graphs choose between the two.
        leading = self._neighbours.points @ self._spectra[0][1][: 2 * self._count + 3].T
        rivals = [self._k_means(coordinates, STARTS), self._k_means(leading, STARTS // 2)]
        together = sum(graphs)
        return np.asarray(min(rivals, key=lambda labels: _cut(together, labels, self._count)))

    def _k_means(self, points: Array, starts: int) -> Array:
        points = points.astype(np.float64)  # scikit-learn seeds the centres faster in double precision
        return np.asarray(k_means(points, self._count, self._seed, starts).predict(points))

    def _views(self, points: Matrix) -> list[Matrix]:
        forms = _forms(points)
        return forms + [form @ self._damping(*spectrum) for form, spectrum in zip(forms, self._spectra, strict=True)]

    @cached_property
    def _spectra(self) -> list[tuple[Array, Array]]:
        """The leading singular values and right singular vectors of both forms."""
        forms = _forms(self._neighbours.points)
        kept = min(6 * self._count + 50, 2 * self._count + 200, *forms[0].shape)
        return [randomized_svd(form, kept, n_oversamples=0, n_iter=1, random_state=self._seed)[1:] for form in forms]

    def _damping(self, singular: Array, Vt: Array) -> Array:
        """A projection under which the directions that are stronger than two for each cluster count about alike."""
        level = max(singular[: 2 * self._count + 1][-1], 1e-3 * singular[0]) or 1.0
        return np.asarray(Vt.T / np.hypot(singular, level))

    def _coordinates(self, view: Matrix, graph: Matrix) -> Array:
        """A direction for each cluster, and some more that count as much as their strength allows."""
        basis, strengths = smooth_basis(view, self._count * 3 // 2 + 3, graph, SMOOTHING, self._seed)
        level = max(strengths[: self._count][-1], 1e-9 * strengths[0]) or 1.0
        return np.asarray(directions(basis * np.minimum(strengths / level, 1)))


def _forms(points: Matrix) -> list[Matrix]:
    return [points, directions(points**0.5)]


def _membership(labels: Array) -> Matrix:
    return sparse.csr_array((np.ones(len(labels)), (np.arange(len(labels)), labels)))


def _cut(graph: Matrix, labels: Array, count: int) -> float:
    """Shi and Malik's normalised cut: the share of a cluster's edges that leave it, summed. An empty one counts 1."""
    members = _membership(labels)
    between = members.T @ graph @ members
    volumes = between.sum(axis=1)
    return count - float((between.diagonal() / np.where(volumes > 0, volumes, 1)).sum())
