"""Square matrices (traces, determinants, powers, definiteness), and the ranks and kernels of any."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from workbench.kernel.domains import same_size
from workbench.kernel.numbers import Undecided, is_rational
from workbench.kernel.operators import NUMBER, TRUTH, Operator, declare
from workbench.kernel.terms import UNIT, Shape, Term, all_of, compare, is_integer
from workbench.kernel.theories.matrices import multiply, side_by_side, total
from workbench.kernel.values import Arithmetic, Matrix, as_matrix

MAX_ORDER = 30  # of a determinant or an inverse, whose cost is the fourth power of that


def _is_square(term: Term) -> Term:
    return same_size(*term.args[0].shape)


def _of_square(function: Callable[..., Any]) -> Callable[..., Any]:
    def value(entries: Arithmetic, matrix: Any, *rest: Any) -> Any:
        x = as_matrix(matrix)
        return function(entries, x, *rest) if x.height == x.width else None

    return value


def _diagonal(entries: Arithmetic, x: Matrix) -> Matrix:
    return Matrix.of(x.height, 1, lambda i, _: x.at(i, i))


def _trace(entries: Arithmetic, x: Matrix) -> Any:
    return total(entries, _diagonal(entries, x).entries)


def _identity(entries: Arithmetic, n: int) -> Matrix:
    return Matrix.of(n, n, lambda i, j: entries.constant(int(i == j)))


class _Invariants(NamedTuple):
    minors: list[Any]  # the sum of the principal minors of each order from 0 up; the last is the determinant
    adjugate: Matrix


def _invariants(entries: Arithmetic, x: Matrix) -> _Invariants:
    """By the recurrence of Faddeev and LeVerrier, which divides by no entry and so serves for formulas too."""
    if x.height > MAX_ORDER:
        raise Undecided(f"a determinant of order above {MAX_ORDER}")
    minors, current = [entries.constant(1)], _identity(entries, x.height)
    for k in range(1, x.height + 1):
        product = x if k == 1 else multiply(entries, x, current)
        minors.append(entries.apply("/", _trace(entries, product), entries.constant(k)))
        if k < x.height:
            current = _subtracted_from(entries, minors[-1], product)
    return _Invariants(minors, current)


def _subtracted_from(entries: Arithmetic, c: Any, x: Matrix) -> Matrix:
    """c I - x."""

    def entry(i: int, j: int) -> Any:
        negative = entries.apply("neg", x.at(i, j))
        return entries.apply("+", c, negative) if i == j else negative

    return Matrix.of(*x.shape, entry)


def _power(entries: Arithmetic, x: Matrix, exponent: Any) -> Matrix | None:
    if (n := entries.whole(exponent)) is None:
        return None
    if n < 0:
        minors, adjugate = _invariants(entries, x)
        x = Matrix(*x.shape, tuple(entries.apply("/", entry, minors[-1]) for entry in adjugate.entries))
        if any(entry is None for entry in x.entries):
            return None
    result = x if n else _identity(entries, x.height)
    for bit in f"{abs(n):b}"[1:]:
        result = multiply(entries, result, result)
        if bit == "1":
            result = multiply(entries, result, x)
    return result


def _power_domain(term: Term) -> Term:
    x, n = term.args
    return all_of(_is_square(term), is_integer(n), Term("or", compare(n, ">="), compare(Term("det", x), "!=")))


def _is_definite(relation: str, entries: Arithmetic, x: Matrix) -> Any:
    """A symmetric matrix has real eigenvalues. They are all positive just if their symmetric functions are."""
    symmetric = [entries.apply("=", x.at(i, j), x.at(j, i)) for i in range(x.height) for j in range(i)]
    signs = [entries.apply(relation, minor, entries.constant(0)) for minor in _invariants(entries, x).minors[1:]]
    return entries.every([*symmetric, *signs])


def _square(name: str, result: Any, function: Callable[..., Any]) -> Operator:
    return Operator(name, "[nm]", result, of_entries=_of_square(function), domain=_is_square)


declare(
    _square("tr", NUMBER, _trace),
    _square("det", NUMBER, lambda entries, x: _invariants(entries, x).minors[-1]),
    _square("diagonal", lambda term: Shape(term.args[0].shape.rows, UNIT), _diagonal),
    _square("psd", TRUTH, partial(_is_definite, ">=")),
    _square("pd", TRUTH, partial(_is_definite, ">")),
    Operator("power", "[nm]n", lambda term: term.args[0].shape, of_entries=_of_square(_power), domain=_power_domain),
)

# These depend on which entries are 0, so they have values but cannot be written out.


def _echelon(x: Matrix) -> dict[int, list[int]]:
    """The rows of the reduced echelon form by their pivots, each scaled to whole numbers."""
    if not all(map(is_rational, x.entries)):
        raise Undecided("the rank of a matrix whose entries are not known to be rational")
    rows: dict[int, list[int]] = {}
    for fractions in x.rows:
        scale = math.lcm(*(entry.denominator for entry in fractions))
        row = [int(entry * scale) for entry in fractions]
        for pivot, other in rows.items():
            row = _cleared(row, other, pivot)
        if (first := next((j for j, entry in enumerate(row) if entry), None)) is not None:
            rows = {pivot: _cleared(other, row, first) for pivot, other in rows.items()} | {first: row}
    return rows


def _cleared(row: list[int], other: list[int], pivot: int) -> list[int]:
    if not row[pivot]:
        return row
    row = [x * other[pivot] - y * row[pivot] for x, y in zip(row, other, strict=True)]
    divisor = math.gcd(*row) or 1
    return [x // divisor for x in row]


def _kernel(entries: Arithmetic, value: Any) -> Matrix:
    """A basis, with a column for each unknown that has no pivot."""
    x = as_matrix(value)
    rows = _echelon(x)
    free = [j for j in range(x.width) if j not in rows]
    scale = math.prod(row[pivot] for pivot, row in rows.items())

    def entry(i: int, j: int) -> Any:
        return entries.constant(-rows[i][free[j]] * scale // rows[i][i] if i in rows else scale * (i == free[j]))

    return Matrix.of(x.width, len(free), entry)


def _kernel_shape(term: Term) -> Shape:
    unknowns = term.args[0].shape.columns
    return Shape(unknowns, Term("+", unknowns, Term("neg", Term("rank", *term.args))))


def _extension(entries: Arithmetic, *values: Any) -> Matrix | None:
    """The columns of the second that those of the first and the earlier ones do not span."""
    x, y = map(as_matrix, values)
    if (both := side_by_side(entries, x, y)) is None:
        return None
    new = sorted(j - x.width for j in _echelon(both) if j >= x.width)
    return Matrix.of(y.height, len(new), lambda i, j: y.at(i, new[j]))


def _extension_shape(term: Term) -> Shape:
    gained = Term("+", Term("rank", Term("beside", *term.args)), Term("neg", Term("rank", term.args[0])))
    return Shape(term.args[1].shape.rows, gained)


declare(
    Operator(
        "rank",
        "[nm]",
        NUMBER,
        of_entries=lambda entries, x: entries.constant(len(_echelon(as_matrix(x)))),
        integer=True,
    ),
    Operator("kernel", "[nm]", _kernel_shape, of_entries=_kernel),
    Operator(
        "extend",
        "[nm]{2}",
        _extension_shape,
        of_entries=_extension,
        domain=lambda term: same_size(*(x.shape.rows for x in term.args)),
    ),
)
