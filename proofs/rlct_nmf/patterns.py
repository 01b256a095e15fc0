"""An exact pair of factors for each pattern of ranks."""

from collections.abc import Iterator
from functools import cache
from itertools import permutations, product
from random import Random
from typing import Any

PATTERNS = "one for each pattern of ranks with M, N ≤ 3 and H₀ ≤ 4"

Rows = list[list[int]]


def patterns() -> Iterator[tuple[int, ...]]:
    """Those with H_0 > min(M, N) too, on which the sharper bound relies."""
    for M, N, H_0 in product(range(1, 4), range(1, 4), range(1, 5)):
        for a, b, r in product(range(M + 1), range(N + 1), range(H_0 + 1)):
            if r <= min(a, b) and a + b - r <= H_0:
                yield M, N, H_0, a, b, r


@cache
def factors() -> list[dict[str, Any]]:
    """The normal form (43), hidden by random changes of basis in all three spaces."""
    random, found = Random(0), []
    for M, N, H_0, a, b, r in patterns():
        U = [[int(i < a and k == (i if i < r else i + b - r)) for k in range(H_0)] for i in range(M)]
        V = [[int(j == k < b) for j in range(N)] for k in range(H_0)]
        for size, columns, rows in ((M, [], U), (H_0, U, V), (N, V, [])):
            for i, j in permutations(range(size), 2):
                _shear(columns, rows, i, j, random.choice((-1, 1)))
        found.append({"M": M, "N": N, "H_0": H_0, "a": a, "b": b, "r": r, "U_0": U, "V_0": V})
    return found


def _shear(left: Rows, right: Rows, i: int, j: int, factor: int) -> None:
    """Put an elementary matrix and its inverse between the two."""
    for row in left:
        row[j] -= factor * row[i]
    if right:
        right[i] = [x + factor * y for x, y in zip(right[i], right[j], strict=True)]
