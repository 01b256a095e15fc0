"""Graphs as symmetric matrices of weights: built from nearest neighbours, or taken from the user."""

from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from scipy import sparse

from workbench.errors import InputError
from workbench.nmf.matrices import Array, Matrix, canonical, check_entries, divided, unit_rows
from workbench.nmf.neighbours import EXACT, approximately_nearest, directions, nearest

ONE_WAY = 0.1  # an edge that only one end chose, beside a mutual one: such edges are the ones that cross clusters
FALLOFF = 4.0  # a weight is exp(−FALLOFF) at the distance of the third neighbour


class Neighbourhood:
    """The rows of a matrix, kept so as to find their neighbours, and later those of new rows.

    Rows with equal `keys` are copies. By default these are rows that are multiples of one another.
    """

    def __init__(self, Y: Matrix, count: int, keys: Matrix | None = None) -> None:
        self.count = count
        self._known: dict[tuple[int, int], int] = {}
        digests = _digests(unit_rows(Y) if keys is None else keys)
        self.originals = np.array([self._known.setdefault(key, row) for row, key in enumerate(digests)])
        # Copies are left out of the search, where they would use up one another's neighbours.
        self._rows = np.unique(self.originals)
        self._points = directions(Y if len(self._rows) == Y.shape[0] else Y[self._rows])

    @property
    def points(self) -> Matrix:
        """The directions of the distinct rows."""
        return self._points

    @property
    def places(self) -> Array:
        """For each row, which of the points it is."""
        return np.searchsorted(self._rows, self.originals)

    def graph(self, seed: int) -> Matrix:
        """Of mean degree 1 among the distinct rows. A copy is joined to its original alone."""
        W = self._spread.T @ neighbour_graph(self._points, self.count, seed) @ self._spread
        copies = np.setdiff1d(np.arange(W.shape[0]), self._rows)
        copies = copies[self.originals[copies] != self._known.get((0, 0), -1)]  # rows of zeros need no tie to agree
        ties = sparse.csr_array((np.ones(len(copies)), (copies, self.originals[copies])), shape=W.shape)
        return canonical(W + ties + ties.T)

    def merged(self, graph: Matrix) -> Matrix:
        """A graph of all the rows as one of the points, each of which has the edges of its copies."""
        members = _one_in_each_row(self.places, len(self._rows))
        W = members.T @ graph @ members
        return canonical(W - sparse.diags_array(W.diagonal()))

    def recognise(self, keys: Matrix) -> Array:
        """For each new row, the first kept row that it is a copy of, or −1."""
        return np.array([self._known.get(key, -1) for key in _digests(keys)])

    def attach(self, Y: Matrix) -> Matrix:
        """Edges from new rows to the kept ones, of total weight 1 for each row that has a neighbour."""
        return attachments(self._points, self.count, directions(Y)) @ self._spread

    @property
    def _spread(self) -> Matrix:
        """Takes a point to its row."""
        return _one_in_each_row(self._rows, len(self.originals))


def neighbour_graph(points: Matrix, count: int, seed: int) -> Matrix:
    """Of rows of norm 1, with mean degree 1."""
    size = points.shape[0]
    found = nearest(points, count) if size <= EXACT else approximately_nearest(points, count, seed)
    chosen = _choices(*found, size)
    W = (chosen * chosen.T).sqrt() + ONE_WAY * chosen.maximum(chosen.T)
    return W * (size / (W.sum() or 1))


def attachments(points: Matrix, count: int, queries: Matrix) -> Matrix:
    """Edges from each query to its nearest points, of total weight 1 if it has any."""
    edges = _choices(*nearest(points, count, queries), points.shape[0])
    return divided(edges, edges.sum(axis=1))


def _choices(found: Array, cosines: Array, width: int) -> Matrix:
    # Each point has its own scale, as in Zelnik-Manor and Perona's self-tuning spectral clustering. Along a curve
    # the nearest few then dominate; in many dimensions, where distances are all alike, every neighbour counts.
    distances = np.maximum(1 - cosines.astype(np.float64), 1e-6)
    scale = distances[:, :3].max(axis=1, keepdims=True, initial=0)
    weights = np.exp(-FALLOFF * np.minimum(distances / scale, 5)) * (cosines > 0)
    sources = np.repeat(np.arange(len(found)), found.shape[1])
    return sparse.csr_array((weights.ravel(), (sources, found.ravel())), shape=(len(found), width))


def _one_in_each_row(columns: Array, width: int) -> Matrix:
    height = len(columns)
    return sparse.csr_array((np.ones(height), (np.arange(height), columns)), shape=(height, width))


def given_graph(graph: Any, size: int, names: Sequence[Hashable] | None, what: str) -> Matrix:
    """The weights of a user's graph, without loops. The two directions of an edge are averaged."""
    if hasattr(graph, "nodes") and hasattr(graph, "edges"):
        graph = _adjacency(graph, size, names, what)
    try:
        W = canonical(sparse.csr_array(graph if sparse.issparse(graph) else np.asarray(graph), dtype=np.float64))
    except (TypeError, ValueError):
        raise InputError(f"{what} has to be a matrix of weights or a NetworkX graph") from None
    if W.shape != (size, size):
        raise InputError(f"{what} has shape {W.shape}, but the data call for {(size, size)}")
    check_entries(W, what)
    return canonical((W + W.T) / 2 - sparse.diags_array(W.diagonal()))


def mean_degree(W: Matrix) -> float:
    """Or 1 for a graph without edges, so that it can be divided by."""
    return float(W.sum() / W.shape[0]) or 1.0


def laplacian(W: Matrix) -> Matrix:
    return sparse.csr_array(sparse.diags_array(W.sum(axis=1)) - W)


def _adjacency(graph: Any, size: int, names: Sequence[Hashable] | None, what: str) -> Matrix:
    import networkx as nx

    known = set(() if names is None else names)
    order = list(names if names is not None and len(known) == size and set(graph) <= known else range(size))
    if strays := set(graph) - set(order):
        raise InputError(
            f"{what} has the node {next(node for node in graph if node in strays)!r}. "
            f"Nodes have to be positions from 0 to {size - 1}, or the names in a DataFrame."
        )
    whole = graph.copy()
    whole.add_nodes_from(order)
    return nx.to_scipy_sparse_array(whole, nodelist=order, dtype=np.float64)


def _digests(Y: Matrix) -> list[tuple[int, int]]:
    """128 bits for each row in single precision, the same whether it is stored densely or sparsely."""
    bits = abs(Y).astype(np.float32)  # abs, for −0.0
    if sparse.issparse(Y):
        bits.data = bits.data.view(np.uint32).astype(np.uint64)
    else:
        bits = bits.view(np.uint32)
    # Sums of integers modulo 2⁶⁴ do not depend on their order. PCG64 promises the same stream in every release.
    keys = np.random.PCG64(0).random_raw((2, Y.shape[1]))
    halves = (bits @ key if sparse.issparse(Y) else np.einsum("ij,j", bits, key) for key in keys)
    return list(zip(*(half.tolist() for half in halves), strict=True))
