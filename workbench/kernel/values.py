"""What a point gives to each sort of variable, and the arithmetic of a matrix's entries."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol

from workbench.kernel.numbers import Number, Rational, Undecided
from workbench.kernel.operators import NUMBER
from workbench.kernel.terms import Term

MAX_ENTRIES = 10_000  # of one matrix


@dataclass(frozen=True)
class Matrix:
    height: int
    width: int
    entries: tuple[Any, ...]  # row by row: numbers, or formulas for them

    @classmethod
    def of(cls, height: int, width: int, entry: Callable[[int, int], Any]) -> Matrix:
        """Rows and columns are counted from 0."""
        if max(height, width, height * width) > MAX_ENTRIES:
            raise Undecided(f"a matrix of more than {MAX_ENTRIES:,} entries")
        return cls(height, width, tuple([entry(i, j) for i in range(height) for j in range(width)]))

    @property
    def shape(self) -> tuple[int, int]:
        return self.height, self.width

    @property
    def rows(self) -> list[tuple[Any, ...]]:
        return [self.row(i) for i in range(self.height)]

    def row(self, i: int) -> tuple[Any, ...]:
        return self.entries[i * self.width : (i + 1) * self.width]

    def column(self, j: int) -> tuple[Any, ...]:
        return self.entries[j :: self.width]

    def at(self, i: int, j: int) -> Any:
        return self.entries[i * self.width + j]


class Coefficient(NamedTuple):
    number: Any


ValueTable = Mapping[
    tuple[Rational, ...], Number
]  # by arguments. A sequence is 0 elsewhere; an opaque function, unknown
Outcomes = list[Number]  # a random variable's value at each outcome, or the outcomes' probabilities
Point = Mapping[str, Any]  # by the name of each variable and opaque function: a Number, ValueTable, Matrix or Outcomes


class Arithmetic(Protocol):
    """Operators on matrices are written once, over this: the entries are numbers, or else formulas."""

    def constant(self, x: Rational) -> Any: ...

    def apply(self, op: str, *entries: Any) -> Any:
        """A strict operator on numbers. The result is None, or an undefined formula, where it has no value."""

    def dot(self, xs: Sequence[Any], ys: Sequence[Any]) -> Any: ...

    def every(self, truths: Sequence[Any]) -> Any: ...

    def whole(self, entry: Any) -> int | None: ...


def as_matrix(x: Any) -> Matrix:
    return x if isinstance(x, Matrix) else Matrix(1, 1, (x,))


def of_entries(term: Term, arithmetic: Arithmetic, values: Sequence[Any]) -> Any:
    """The value of an operator on matrices, from those of its arguments. None where it has none."""
    assert term.operator.of_entries
    carried = () if term.value is None else (term.value,)
    result = term.operator.of_entries(arithmetic, *carried, *values)
    return result.entries[0] if isinstance(result, Matrix) and term.sort == NUMBER else result
