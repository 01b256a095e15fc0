"""The worked example of a case: a small point in it, and the value of each line there."""

from collections.abc import Collection, Iterable, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import count, product

from workbench.derivation.opaque import Equations, opaque_calls
from workbench.derivation.samples import is_varied
from workbench.kernel.operators import NUMBER
from workbench.kernel.terms import UNIT, ZERO, Claim, Term
from workbench.kernel.values import Point
from workbench.notation import number_term
from workbench.notation.text import chain_links
from workbench.prover.witnesses import is_number
from workbench.report import values
from workbench.report.prose import Text, capitalised, series


class Example:
    def __init__(self, point: Point, equations: Equations, variables: Collection[Term] = ()) -> None:
        self.point, self._equations = point, equations
        self.assignment = values.assignment(point, variables) if variables else ()
        self._computed: set[Term] = set()

    def value(self, term: Term) -> Term | None:
        return values.value(term, self._point_for(term))

    def meets(self, condition: Term) -> bool:
        return bool(values.truth(condition, self._point_for(condition)))

    def letters(self, terms: Iterable[Term]) -> Text:
        """A sentence with the values of the letters in the terms. Matrices are given once, in `assignment`."""
        letters = (x for x in dict.fromkeys(x for term in terms for x in values.letters(term)) if x.sort == NUMBER)
        known = series([Term("=", x, value) for x in letters if (value := self.value(x))], ", ")
        return ("Here ", known, ". ") if known else ()

    def reading(self, line: Term) -> Text:
        """A sentence on what the line comes to."""
        point = self._point_for(line)
        said = values.reading(line, point)
        is_list = line.op == "and" and not chain_links(line) and all(map(chain_links, line.args))
        if is_list and values.truth(line, point):
            return ("It reads ", said, ".")
        if not isinstance(said, Term):
            return (capitalised(said), ".")
        is_false = line.boolean and values.truth(line, point) is False
        ending = ", which is false." if is_false else "."
        return ("It reads " if line.boolean else "It comes to ", said, values.roughly(line, point), ending)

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
    start: Point, conditions: Sequence[Term], formulas: Sequence[Term], reach: int, equations: Equations
) -> Example | None:
    """At or near `start`, which meets the conditions. None if its matrices or tables are missing or trivial."""
    free = {x for term in (*conditions, *formulas) for x in term.free}
    names = sorted({x.value for x in free}, key=values.alphabetical)
    if not names:
        return None
    if all(map(is_number, free)):
        named = {x for term in formulas for x in values.letters(term) if x.op == "call" and not x.value.shown}
        point = _less_plain(start, conditions, names, [x for x in named if not _opaque(x)], reach, equations)
    elif start.keys() >= {*names} and any(is_varied(start[name]) for name in names):
        point = _rounder({name: start[name] for name in names}, conditions, equations)
    else:
        return None
    found = Example(point, equations, free)
    return found if any(map(found.value, formulas)) else None


def _rounder(point: Point, conditions: Sequence[Term], equations: Equations) -> Point:
    """Sample points are drawn to break claims, so they have numbers such as -2001/1000 where any would do."""
    inside = Term("and", *conditions)
    for name in [name for name, x in point.items() if isinstance(x, Fraction) and x.denominator > 4]:
        tries = ({**point, name: x} for x in (2, 3, Fraction(1, 2), 1))
        point = next((moved for moved in tries if Example(moved, equations).meets(inside)), point)
    return point


def _less_plain(
    start: Point,
    conditions: Sequence[Term],
    names: Sequence[str],
    named: Sequence[Term],
    reach: int,
    equations: Equations,
) -> Point:
    """A grid point near `start` that meets the conditions, with as few zeros, ones and repeats as come easily.

    The grid's own example is its smallest point, at which most lines read 0 = 0.
    """
    spare, inside = count(2), Term("and", *reversed(conditions))  # the innermost is the likeliest to fail
    point = {name: start[name] if name in start else next(spare) for name in names}
    whole = {name: x for name, x in point.items() if isinstance(x, int)}
    for name in [name for name, x in whole.items() if x < 0]:
        tries = (whole | {name: x} for x in (1, 0, -1, -2))
        whole = next((moved for moved in tries if Example(point | moved, equations).meets(inside)), whole)
    interest = _interest(point | whole, named)
    for pivot in [None, *whole, *whole]:
        # Raising together all that are as large as one of them keeps their order, and so most conditions.
        above = [name for name, x in whole.items() if pivot is None or x >= whole[pivot]]
        raised = [name for name, x in whole.items() if pivot and (name == pivot or x > whole[pivot])]
        for group, stride in product((raised, above), (1, 2)):
            moved = whole | {name: whole[name] + stride for name in group}
            if moved == whole or max(moved.values()) > reach or not Example(point | moved, equations).meets(inside):
                continue
            if (more := _interest(point | moved, named)) > interest:
                whole, interest = moved, more
                break
    return point | whole


def _interest(point: Point, named: Sequence[Term]) -> int:
    """The lines are in the variables and in the quantities `named`. One that is 0 hides whole terms."""
    shown = [*map(number_term, point.values()), *(values.value(x, point) for x in named)]
    return len(set(shown)) - 3 * shown.count(ZERO) - shown.count(UNIT)
