"""The worked example of a case: a small point in it, and the value of each line there."""

from collections.abc import Sequence
from functools import lru_cache
from itertools import count, product

from workbench.derivation.opaque import Equations, opaque_calls
from workbench.kernel.terms import Claim, Term
from workbench.kernel.values import Point
from workbench.report import values


class Example:
    def __init__(self, point: Point, equations: Equations) -> None:
        self.point, self._equations = point, equations
        self._computed: set[Term] = set()

    def value(self, term: Term) -> Term | None:
        return values.value(term, self._point_for(term))

    def meets(self, condition: Term) -> bool:
        return bool(values.truth(condition, self._point_for(condition)))

    def _point_for(self, term: Term) -> Point:
        """With the values that the citations give to the term's opaque quantities."""
        for call in _opaque(term):
            if call not in self._computed:
                self.point = self._equations.complete(Claim((), Term("=", call, call)), self.point)
                self._computed.add(call)
        return self.point


@lru_cache(maxsize=1 << 12)
def _opaque(term: Term) -> tuple[Term, ...]:
    return tuple(opaque_calls(term))


def example(
    start: Point, conditions: Sequence[Term], names: Sequence[str], reach: int, equations: Equations
) -> Example:
    """A grid point near `start` that meets the conditions, with as few zeros, ones and repeats as come easily.

    The grid's own example is its smallest point, at which most lines read 0 = 0.
    """
    spare, inside = count(2), Term("and", *reversed(conditions))  # the innermost is the likeliest to fail
    point = {name: start[name] if name in start else next(spare) for name in names}
    whole = {name: x for name, x in point.items() if isinstance(x, int)}
    for name in [name for name, x in whole.items() if x < 0]:
        tries = (whole | {name: x} for x in (1, 0, -1, -2))
        whole = next((moved for moved in tries if Example(point | moved, equations).meets(inside)), whole)
    for pivot in [None, *whole, *whole]:
        # Raising together all that are as large as one of them keeps their order, and so most conditions.
        above = [name for name, x in whole.items() if pivot is None or x >= whole[pivot]]
        raised = [name for name, x in whole.items() if pivot and (name == pivot or x > whole[pivot])]
        for group, stride in product((raised, above), (1, 2)):
            moved = whole | {name: whole[name] + stride for name in group}
            better = _interest(moved) > _interest(whole) and max(moved.values()) <= reach
            if better and Example(point | moved, equations).meets(inside):
                whole = moved
                break
    return Example(point | whole, equations)


def _interest(point: Point) -> int:
    return len(set(point.values())) + sum(x not in (0, 1) for x in point.values())
