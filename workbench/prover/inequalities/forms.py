"""A homogeneous system in a ring of its own variables, and the permutations of those that leave it as it is."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from itertools import combinations_with_replacement, permutations
from typing import NamedTuple

from workbench.prover.inequalities.signs import Exponents, Polynomial

Permutation = tuple[int, ...]

MAX_PERMUTED = 6  # variables


class Inequality(NamedTuple):
    """`claimed >= 0` is to follow from `known >= 0` and `equations = 0`."""

    claimed: Polynomial
    known: Sequence[Polynomial]
    equations: Sequence[Polynomial]

    @property
    def size(self) -> int:
        return int(self.claimed.context().nvars())

    def symmetries(self) -> list[Permutation]:
        """A group, with the identity first."""
        if self.size > MAX_PERMUTED:
            return [tuple(range(self.size))]
        point = [3**i + 2 * i for i in range(self.size)]
        value = self.claimed(*point)
        likely = (p for p in permutations(range(self.size)) if self.claimed(*(point[i] for i in p)) == value)
        equations = [*self.equations, *(-h for h in self.equations)]
        return [
            p
            for p in likely
            if permuted(self.claimed, p) == self.claimed
            and all(permuted(g, p) in self.known for g in self.known)
            and all(permuted(h, p) in equations for h in self.equations)
        ]


def permuted(poly: Polynomial, permutation: Permutation) -> Polynomial:
    return poly.compose(*map(poly.context().gen, permutation))


@cache
def monomials(size: int, degree: int) -> list[Exponents]:
    chosen = combinations_with_replacement(range(size), degree) if degree >= 0 else ()
    return [tuple(map(variables.count, range(size))) for variables in chosen]
