"""Nearest neighbours by cosine."""

import numpy as np
from sklearn.preprocessing import normalize
from sklearn.utils.extmath import randomized_svd

from workbench.nmf.matrices import Array, Matrix, dense, transposed, unit_rows

BLOCK = 1 << 22  # cosines held at once
EXACT = 20_000  # up to this many points, every pair is compared
SKETCH = 64  # dimensions in which the approximate search runs


def directions(Y: Matrix) -> Matrix:
    """Rows of norm 1. Single precision is enough to rank neighbours, and twice as fast."""
    return unit_rows(Y).astype(np.float32, copy=False)


def nearest(points: Matrix, count: int, queries: Matrix | None = None) -> tuple[Array, Array]:
    """For each query, the closest `count` points and their cosines, in order. Without queries: each point's others."""
    among_themselves = queries is None
    queries = points if queries is None else queries
    size, columns = points.shape[0], transposed(points)
    count, height = min(count, size - among_themselves), max(BLOCK // size, 1)
    found = np.empty((queries.shape[0], count), dtype=np.intp)
    cosines = np.empty(found.shape, dtype=np.float32)
    for top in range(0, len(found), height):
        block = dense(queries[top : top + height] @ columns)
        rows = np.arange(len(block))
        if among_themselves:
            block[rows, top + rows] = -1
        for place in range(count):  # for a few neighbours this beats partitioning, and ties go to the first
            best = block.argmax(axis=1)
            found[top + rows, place], cosines[top + rows, place] = best, block[rows, best]
            block[rows, best] = -1
    return found, cosines


def approximately_nearest(points: Matrix, count: int, seed: int) -> tuple[Array, Array]:
    """As `nearest`, in nearly linear time: candidates from a low-rank sketch, ranked by their true cosines."""
    try:
        from pynndescent import NNDescent
    except RuntimeError:  # it cannot be imported without a folder for Numba's cache
        return nearest(points, count)

    sketch = points
    if points.shape[1] > SKETCH:
        U, singular, _ = randomized_svd(points, SKETCH, n_iter=2, random_state=seed)
        sketch = U * singular
    search = NNDescent(normalize(dense(sketch)), n_neighbors=count + 15, random_state=seed, n_jobs=1)
    candidates = search.neighbor_graph[0]
    cosines = np.column_stack([(points * points[column]).sum(axis=1) for column in candidates.T])
    cosines[(candidates < 0) | (candidates == np.arange(len(candidates))[:, np.newaxis])] = -1  # −1 is "none found"
    order = np.argsort(-cosines, axis=1, kind="stable")[:, :count]
    return np.take_along_axis(np.maximum(candidates, 0), order, 1), np.take_along_axis(cosines, order, 1)
