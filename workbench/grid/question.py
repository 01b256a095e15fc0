"""What is asked of a grid, and what a visit to it finds."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import lru_cache
from itertools import groupby, product
from typing import Any, NamedTuple

from workbench.errors import InputError
from workbench.kernel.digits import rational_text
from workbench.kernel.numbers import Number, Rational, sign, subtract
from workbench.kernel.terms import Claim, Term
from workbench.kernel.values import Point

MAX_CASES = 100_000  # in one table
MAX_LISTED = 1 << 16  # points from one visit; a box with more is cut smaller
HUGE = 10**4300  # from here on, `str`, `int` and `json` refuse to write or read an integer

# The values of a question's variables. Tuples compare lexicographically, and "first" always means least in that order.
Coordinates = tuple[int, ...]
Key = tuple[int | Fraction | bool | None, ...]  # None where an expression is undefined


class IntegerArray(NamedTuple):
    """A sequence whose entries at these indices are variables of the grid. Like any sequence, it is 0 elsewhere."""

    name: str
    indices: tuple[range, ...]

    @property
    def entries(self) -> dict[str, tuple[int, ...]]:
        """The indices of each entry by its name, row by row."""
        return {entry_name(self.name, at): at for at in product(*self.indices)}

    def within(self, spans: Sequence[tuple[int, int]]) -> Iterator[tuple[int, ...]]:
        pairs = zip(self.indices, spans, strict=True)
        return product(*(range(max(own.start, low), min(own.stop, high + 1)) for own, (low, high) in pairs))


def entry_name(array: str, at: Sequence[int]) -> str:
    return f"{array}({', '.join(map(str, at))})"


class Question(NamedTuple):
    claim: Claim
    names: tuple[str, ...]  # of the variables, among them each entry of each array
    by: tuple[Term, ...] = ()  # count the points for each value of these
    measure: Term | None = None  # find its least and greatest values
    listing: Term | None = None  # list the points where it holds
    arrays: tuple[IntegerArray, ...] = ()
    patient: bool = False  # go on where the kernel's evaluator would give up on a long sum or a huge power
    by_case: bool = False  # find the extremes of the measure in each case too

    def point(self, at: Coordinates) -> dict[str, Any]:
        """The coordinates as the kernel takes them: an array is a table of values, where its first entry stood."""
        point: dict[str, Any] = {}
        owners = _owners(self.arrays)
        for name, x in zip(self.names, at, strict=True):
            if name in owners:
                array, indices = owners[name]
                point.setdefault(array, {})[indices] = x
            else:
                point[name] = x
        return point


@lru_cache(maxsize=8)
def _owners(arrays: tuple[IntegerArray, ...]) -> dict[str, tuple[str, tuple[int, ...]]]:
    return {name: (array.name, at) for array in arrays for name, at in array.entries.items()}


class Tally(NamedTuple):
    """`points` meet the hypotheses; at `violations` of them the goal is false or undefined.

    `example` is the first point and `witness` the first violation, in lexicographic order: the variable that is named
    first is the most significant. `undecided` counts the places where exact evaluation gave up, in the hypotheses or in
    the goal; they are neither points nor violations.
    """

    points: int = 0
    violations: int = 0
    witness: Point | None = None
    example: Point | None = None
    undecided: int = 0


class Case(NamedTuple):
    points: int
    violations: int
    example: Coordinates


class Extreme(NamedTuple):
    value: Number
    at: Coordinates


@dataclass
class GridFindings:
    """The answer on part of a grid. Only `listed` depends on the order in which parts are absorbed."""

    points: int = 0
    violations: int = 0
    undecided: int = 0
    witness: Coordinates | None = None
    example: Coordinates | None = None
    cases: dict[Key, Case] = field(default_factory=dict)
    case_extremes: dict[Key, tuple[Rational, Rational]] = field(default_factory=dict)
    least: Extreme | None = None
    greatest: Extreme | None = None
    listed: list[Coordinates] = field(default_factory=list)

    def absorb(self, other: GridFindings) -> None:
        self.points += other.points
        self.violations += other.violations
        self.undecided += other.undecided
        self.witness = first((self.witness, other.witness))
        self.example = first((self.example, other.example))
        for key, case in other.cases.items():
            self.add_case(key, case)
        for key, values in other.case_extremes.items():
            self.add_case_values(key, *values)
        for extreme in filter(None, (other.least, other.greatest)):
            self.add_value(extreme)
        self.listed += other.listed

    def add_case(self, key: Key, case: Case) -> None:
        if old := self.cases.get(key):
            case = Case(old.points + case.points, old.violations + case.violations, min(old.example, case.example))
        elif len(self.cases) == MAX_CASES:
            raise InputError(f"the table has more than {MAX_CASES:,} cases; group by something coarser")
        self.cases[key] = case

    def add_case_values(self, key: Key, *values: Rational) -> None:
        values += self.case_extremes.get(key, ())
        self.case_extremes[key] = min(values), max(values)

    def add_value(self, new: Extreme) -> None:
        if not self.least or (sign(subtract(new.value, self.least.value)), new.at) < (0, self.least.at):
            self.least = new
        if not self.greatest or (sign(subtract(self.greatest.value, new.value)), new.at) < (0, self.greatest.at):
            self.greatest = new

    def tally(self, names: Sequence[str]) -> Tally:
        witness, example = named(names, self.witness), named(names, self.example)
        return Tally(self.points, self.violations, witness, example, self.undecided)


def first(points: Iterable[Coordinates | None]) -> Coordinates | None:
    return min((point for point in points if point is not None), default=None)


def named(names: Sequence[str], point: Coordinates | None) -> dict[str, int] | None:
    return None if point is None else dict(zip(names, point, strict=True))


def integer_text(n: Any) -> str:
    """A coordinate of any length. `str` is quicker where it works, and a listing may have millions of them."""
    return str(n) if abs(n) < HUGE else rational_text(n)


def place_text(point: Mapping[str, Any] | None) -> str:
    """`a = 1, q = [2, 4, 1, 3]`."""
    return ", ".join(f"{name} = {_value_text(value)}" for name, value in (point or {}).items())


def _value_text(value: Any) -> str:
    if not isinstance(value, Mapping):
        return integer_text(value)
    rows = groupby(value, key=lambda at: at[:-1])
    return f"[{'; '.join(', '.join(integer_text(value[at]) for at in row) for _, row in rows)}]"


def flattened(point: Point) -> dict[str, int]:
    """With each entry of an array under a name of its own."""
    flat: dict[str, int] = {}
    for name, value in point.items():
        flat |= {entry_name(name, at): x for at, x in value.items()} if isinstance(value, Mapping) else {name: value}
    return flat
