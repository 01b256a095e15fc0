"""The values of nodes on NumPy arrays: nothing to compile, and no limit on the size of integers."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from ctypes import c_bool
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from workbench.grid.functions import LookupTable
from workbench.grid.program import FOLDS, Node, needed
from workbench.kernel.theories.discrete import is_prime

Array = NDArray[Any]

BLOCK = 1 << 15  # points at a time: a few arrays of them fit the second-level cache

_TYPES: dict[int, Any] = {1: np.bool_, 16: np.int16, 32: np.int32, 64: np.int64}
_FUNCTIONS: dict[str, Any] = {
    "add": np.add, "sub": np.subtract, "mul": np.multiply, "div": np.floor_divide, "mod": np.remainder,
    "min": np.minimum, "max": np.maximum, "abs": np.absolute, "le": np.less_equal, "eq": np.equal,
    "not": np.logical_not, "and": np.logical_and, "or": np.logical_or, "xor": np.logical_xor, "gcd": np.gcd,
}  # fmt: skip


def dtype(bits: int) -> Any:
    return _TYPES.get(bits, object)


def _compute(node: Node, values: dict[Node, Array], stop: c_bool) -> Array:
    if node.op == "const":
        return np.array([node.low], dtype(node.bits))
    if node.op in FOLDS:
        return _fold(node, values, stop)
    if node.op == "lookup":
        return _entries(node.detail, node.bits)[values[node.args[0]]].astype(dtype(node.bits), copy=False)
    if node.op == "prime":
        return np.array([*map(is_prime, values[node.args[0]].tolist())], np.bool_)
    working = dtype(node.working_bits)
    xs = [values[arg] if arg.bits == 1 else values[arg].astype(working, copy=False) for arg in node.args]
    if node.op == "select":
        result = np.where(*xs)
    elif node.op == "sqrt":
        result = np.sqrt(xs[0].astype(np.float64))  # exact once rounded down: see `division`
    elif node.op == "mod" and node.args[1].op == "const" and node.args[1].low.bit_count() == 1:
        result = xs[0] & (xs[1] - 1)  # NumPy's remainder divides element by element
    else:
        result = _FUNCTIONS[node.op](*xs)
    return result.astype(dtype(node.bits), copy=False)


@lru_cache(maxsize=8)
def _entries(table: LookupTable, bits: int) -> Array:
    return np.asarray(table.entries, np.uint8 if table.in_bytes else dtype(bits))


def _fold(node: Node, values: dict[Node, Array], stop: c_bool) -> Array:
    """Takes as many rounds at a time as fill a block, for the rows that are still running."""
    index, body = node.detail
    size, neutral = max(len(values[arg]) for arg in node.args), int(node.op == "prod")
    given = {arg: np.broadcast_to(values[arg], size) for arg in node.args}
    start = given[node.args[0]].astype(dtype(max(index.bits, node.args[0].bits)))  # the index may outgrow its start
    count = given[node.args[1]].astype(np.int64)
    schedule, result = _round(node), np.full(size, neutral, dtype(node.bits))
    rows, done = np.flatnonzero(count), 0
    while len(rows) and not stop:
        width = min(max(1, BLOCK // len(rows)), int(count[rows].max()) - done, 4 + done)
        offsets, last = np.arange(done, done + width), count[rows, None] - 1
        inputs = {arg: column[rows].repeat(width) for arg, column in given.items() if arg.op != "const"}
        inputs[index] = (start[rows, None] + np.minimum(offsets, last)).astype(dtype(index.bits)).ravel()
        terms = next(schedule.run(inputs, len(rows) * width, stop))[body].reshape(-1, width).astype(result.dtype)
        terms[offsets > last] = neutral
        if node.op == "first":
            result[rows] = terms[np.arange(len(rows)), (terms != 0).argmax(axis=1)]
            rows = rows[result[rows] == 0]
        else:
            combine = np.multiply if node.op == "prod" else np.add
            result[rows] = combine(result[rows], combine.reduce(terms, axis=1, dtype=result.dtype))
        done += width
        rows = rows[count[rows] > done]
    return result


@lru_cache(maxsize=256)
def _round(fold: Node) -> Schedule:
    return Schedule([[fold.detail.body]], {arg for arg in fold.args if arg.op != "const"})


class Schedule:
    """Computes groups of nodes one group after another, and forgets each value after its last use."""

    def __init__(self, groups: Sequence[Sequence[Node]], given: Collection[Node] = ()) -> None:
        self.steps: list[tuple[list[Node], Sequence[Node]]] = []
        self.last_use: dict[Node, Node | int] = {}
        for number, group in enumerate(groups):
            fresh = [node for node in needed(group, given) if node.op != "input" and node not in self.last_use]
            for node in fresh:
                self.last_use.update(dict.fromkeys(node.args, node))
            self.last_use.update(dict.fromkeys(group, number))
            self.steps.append((fresh, group))

    def run(self, inputs: dict[Node, Array], size: int, stop: c_bool) -> Iterator[dict[Node, Array]]:
        """Once `stop` is set, the values mean nothing."""
        values = dict(inputs)
        for number, (fresh, group) in enumerate(self.steps):
            for node in fresh:
                values[node] = _compute(node, values, stop)
                for arg in node.args:
                    if self.last_use[arg] is node:
                        values.pop(arg, None)
            yield {n: values[n] if len(values[n]) == size else values[n].repeat(size) for n in group}
            for node in group:
                if self.last_use[node] == number:
                    values.pop(node, None)
