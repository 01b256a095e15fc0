"""The most definite matrices that meet linear equations, by a primal-dual interior-point method.

A step solves one system with a row for each equation. Clarabel's has a row for each entry of each matrix, which for
the Gram matrices of a sum of squares is a hundred times the work.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

Array = Any

MAX_STEPS = 40
NOISE = 1e-9


class Interior(NamedTuple):
    """The matrices are `margin` times the identity, plus those of `rest`, which are positive definite."""

    margin: float
    rest: list[Array]


def deepest(equations: list[Array], target: Array, on_step: Callable[[], None]) -> Interior | None:
    """`equations[b][k]` is the symmetric matrix that multiplies block b in equation k. The rows are orthonormal.

    None if the margin is plainly negative. A margin near 0 comes with matrices of the highest rank.
    """
    identity = np.sum([np.trace(block, axis1=1, axis2=2) for block in equations], axis=0)
    # The margin, plus 1, is one more block.
    program = _Program([*equations, identity[:, None, None]], target + identity)
    best = None
    for _ in range(MAX_STEPS):
        on_step()
        try:
            program.step()
        except np.linalg.LinAlgError:
            break
        *rest, shifted = program.primal
        margin, gap = shifted.item() - 1, program.gap
        if program.dual_error < NOISE and -program.target @ program.multipliers - 1 < -100 * NOISE:
            return None
        if program.primal_error < 10 * NOISE:
            best = Interior(margin, rest)
            if gap < max(margin, NOISE / 100):
                break
        elif best:  # rounding errors have taken over
            break
    return best


class _Program:
    """Maximise the last block, which is 1 × 1. The directions are Helmberg, Kojima and Monteiro's."""

    def __init__(self, equations: list[Array], target: Array) -> None:
        self.equations, self.target = equations, target
        self.rows = [block.reshape(len(target), -1) for block in equations]
        self.primal = [np.eye(block.shape[1]) for block in equations]
        self.dual = [x.copy() for x in self.primal]
        self.costs = [*(0 * x for x in self.primal[:-1]), -self.primal[-1]]
        self.multipliers = np.zeros(len(target))

    @property
    def gap(self) -> float:
        return float(sum(map(np.vdot, self.primal, self.dual)))

    @property
    def primal_error(self) -> float:
        return float(np.abs(self.target - self._applied(self.primal)).max())

    @property
    def dual_error(self) -> float:
        return float(max(np.abs(x).max() for x in self._dual_residual()))

    def _applied(self, matrices: list[Array]) -> Array:
        return sum(rows @ x.ravel() for rows, x in zip(self.rows, matrices, strict=True))

    def _adjoint(self, multipliers: Array) -> list[Array]:
        return [(multipliers @ rows).reshape(x.shape) for rows, x in zip(self.rows, self.primal, strict=True)]

    def _dual_residual(self) -> list[Array]:
        return [c - z - a for c, z, a in zip(self.costs, self.dual, self._adjoint(self.multipliers), strict=True)]

    def step(self) -> None:
        """Mehrotra's predictor, then his corrector."""
        primal, dual, residual = self.primal, self.dual, self._dual_residual()
        roots = [np.linalg.cholesky(x) for x in primal]
        primal_scales = [np.linalg.inv(root) for root in roots]
        dual_scales = [np.linalg.inv(np.linalg.cholesky(z)) for z in dual]
        inverses = [scale.T @ scale for scale in dual_scales]
        halves = [
            (s @ a @ root).reshape(len(a), -1) for s, a, root in zip(dual_scales, self.equations, roots, strict=True)
        ]
        schur = sum(half @ half.T for half in halves)

        def direction(aims: list[Array]) -> tuple[list[Array], Array, list[Array]]:
            """Towards products of primal and dual that equal the aims."""
            known = [
                (aim - x @ r) @ inverse for aim, x, r, inverse in zip(aims, primal, residual, inverses, strict=True)
            ]
            dy = np.linalg.solve(schur, self.target - self._applied(known))
            pushes = self._adjoint(dy)
            dx = [
                k - x + x @ push @ inverse for k, x, push, inverse in zip(known, primal, pushes, inverses, strict=True)
            ]
            return [(d + d.T) / 2 for d in dx], dy, [r - push for r, push in zip(residual, pushes, strict=True)]

        dx, _, dz = direction([0 * x for x in primal])
        ahead = _moved(primal, dx, _reach(primal_scales, dx)), _moved(dual, dz, _reach(dual_scales, dz))
        shrinkage = max((sum(map(np.vdot, *ahead)) / self.gap) ** 2, 0.02)
        centre = shrinkage * self.gap / sum(map(len, primal))
        dx, dy, dz = direction([centre * np.eye(len(x)) - x @ z for x, z in zip(dx, dz, strict=True)])
        self.primal = _moved(primal, dx, _reach(primal_scales, dx))
        length = _reach(dual_scales, dz)
        self.dual, self.multipliers = _moved(dual, dz, length), self.multipliers + length * dy


def _reach(scales: list[Array], changes: list[Array]) -> float:
    """A step of at most 1 that stays clear of the singular matrices."""
    lowest = min(np.linalg.eigvalsh(scale @ change @ scale.T)[0] for scale, change in zip(scales, changes, strict=True))
    return float(0.93 / max(-lowest, 0.93))


def _moved(matrices: list[Array], changes: list[Array], length: float) -> list[Array]:
    return [x + length * change for x, change in zip(matrices, changes, strict=True)]
