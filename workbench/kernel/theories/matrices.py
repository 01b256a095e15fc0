"""Matrices whose shapes are terms. An operation is undefined where the sizes do not fit; a size may be 0.

A number is a 1 × 1 matrix. Where one is to stand in each entry, or to multiply a matrix, the term says so with
`coefficient`: so giving a size the value 1 changes no meaning.
"""

from collections.abc import Callable, Sequence
from functools import partial
from itertools import pairwise
from typing import Any

from workbench.kernel.domains import domain, same_shape, same_size
from workbench.kernel.evaluation import Evaluation
from workbench.kernel.numbers import whole
from workbench.kernel.operators import COEFFICIENT, NUMBER, OPERATORS, TRUTH, Operator, declare
from workbench.kernel.terms import TRUE, UNIT, ZERO, Shape, Term, all_of, compare, is_integer, number, renamed, variable
from workbench.kernel.theories import indexed
from workbench.kernel.values import Arithmetic, Coefficient, Matrix, as_matrix


def _is_size(size: Term) -> Term:
    if size.op == "num" and size.value >= 0 and size.value.denominator == 1:
        return TRUE
    return all_of(TRUE if size.op == "int" else is_integer(size), compare(size, ">="))


def _has_sizes(term: Term) -> Term:
    return all_of(*map(_is_size, term.args))


def _sized(term: Term) -> Shape:
    return Shape(term.args[0], term.args[-1])


def _filled(entry: Callable[[int, int], Any], sizes: Sequence[int | None]) -> Matrix | None:
    height, width = sizes[0], sizes[-1]
    return None if height is None or width is None or min(height, width) < 0 else Matrix.of(height, width, entry)


def _variable(term: Term, at: Evaluation) -> Any:
    sizes = [whole(size) for size in at.arguments(term.args)]
    if any(size is None or size < 0 for size in sizes):
        return None
    value = as_matrix(at.point[term.value])
    if list(value.shape) != sizes:
        raise ValueError(f"{term.value} is {sizes[0]} × {sizes[1]} here, but its value is not")
    return value.entries[0] if term.sort == NUMBER else value


def _variable_domain(term: Term) -> Term:
    formulas = (size for size in term.args if size.op not in ("num", "int", "real"))
    return all_of(*(Term("defined", size) for size in formulas), _has_sizes(term))


def _unknowns(entries: Arithmetic, name: str, *sizes: Any) -> Matrix | None:
    """For writing out: a real variable for each entry, under a name that no author can write."""
    return _filled(lambda i, j: variable(f"{name}[{i + 1}, {j + 1}]", False), [*map(entries.whole, sizes)])


def _constant(diagonal: int, elsewhere: int, entries: Arithmetic, *sizes: Any) -> Matrix | None:
    on, off = entries.constant(diagonal), entries.constant(elsewhere)
    return _filled(lambda i, j: on if i == j else off, [*map(entries.whole, sizes)])


declare(
    Operator(
        "matrix",
        "nn",
        _sized,
        value=_variable,
        of_entries=_unknowns,
        domain=_variable_domain,
        lazy=True,
        variable=True,
        carries=str,
    ),
    Operator("identity", "n", _sized, of_entries=partial(_constant, 1, 0), domain=_has_sizes),
    Operator("zeros", "nn", _sized, of_entries=partial(_constant, 0, 0), domain=_has_sizes),
    Operator("ones", "nn", _sized, of_entries=partial(_constant, 1, 1), domain=_has_sizes),
    # A bare O: among blocks it has the shape of its place, and elsewhere it is 0 in each entry.
    Operator("blank", "nn", _sized, equals=lambda term: Term("zeros", *term.args)),
    Operator("O", "", NUMBER, equals=lambda term: ZERO),
    Operator("coefficient", "n", COEFFICIENT, of_entries=lambda entries, x: Coefficient(x)),
)

# Entry by entry


def shaped(term: Term) -> list[Term]:
    return [arg for arg in term.args if arg.sort != COEFFICIENT]


def _each_sort(term: Term) -> str | Shape:
    """`term.value` names a strict operator on numbers. A comparison has to hold in every entry."""
    operator = OPERATORS.get(term.value)
    if not operator or operator.lazy or operator.binds or operator.of_entries or operator.result not in (NUMBER, TRUTH):
        raise ValueError(f"'{term.value}' does not act entry by entry")
    return TRUTH if Term(term.value, *[UNIT] * len(term.args)).boolean else shaped(term)[0].shape


def _each(entries: Arithmetic, op: str, *values: Any) -> Any:
    shapes = {as_matrix(x).shape for x in values if not isinstance(x, Coefficient)}
    if len(shapes) > 1:
        return None
    height, width = shapes.pop()
    spread = ([x.number] * (height * width) if isinstance(x, Coefficient) else as_matrix(x).entries for x in values)
    results = [entries.apply(op, *xs) for xs in zip(*spread, strict=True)]
    if any(result is None for result in results):
        return None
    return entries.every(results) if OPERATORS[op].result == TRUTH else Matrix(height, width, tuple(results))


def _each_domain(term: Term) -> Term:
    first, *others = shaped(term)
    i, j = (renamed(variable(name, integer=True), term) for name in "ij")
    at_entry = Term(term.value, *(x.args[0] if x.sort == COEFFICIENT else Term("entry", x, i, j) for x in term.args))
    in_row = Term("forall", j, UNIT, first.shape.columns, Term("defined", at_entry))
    everywhere = Term("forall", i, UNIT, first.shape.rows, in_row)
    return all_of(*(same_shape(x, *first.shape) for x in others), TRUE if domain(at_entry) is TRUE else everywhere)


def _sum_shape(binder: Term) -> Shape:
    indexed.over_integers(NUMBER, binder)
    shape = binder.args[-1].shape
    if binder.args[0] in shape.rows.free | shape.columns.free:
        raise ValueError("the shape of a summand changes with the index")
    return shape


def _sum(binder: Term, at: Evaluation) -> Any:
    zeros = at.value(Term("zeros", *binder.shape))
    total = _each(at, "+", zeros, *indexed.bodies(binder, at))
    return total.entries[0] if binder.sort == NUMBER else total


declare(
    Operator("each", "c*[nm][nmc]*", _each_sort, of_entries=_each, domain=_each_domain, carries=str),
    Operator("unequal", "c*[nm][nmc]*", TRUTH, equals=lambda term: Term("not", Term("each", *term.args, value="="))),
    Operator(
        "quotient",
        "[nm]n",
        lambda term: term.args[0].shape,
        equals=lambda term: Term("each", term.args[0], Term("coefficient", term.args[1]), value="/"),
    ),
    Operator(
        "matrix sum",
        "nnn[nm]",
        _sum_shape,
        value=_sum,
        domain=lambda binder: all_of(Term("defined", Term("zeros", *binder.shape)), indexed.range_domain(binder)),
        lazy=True,
        binds=1,
        unrolled=lambda binder, parts: Term("each", Term("zeros", *binder.shape), *parts, value="+"),
    ),
)

# Products


def multiply(entries: Arithmetic, x: Matrix, y: Matrix) -> Matrix:
    rows, columns = x.rows, [y.column(j) for j in range(y.width)]
    return Matrix.of(x.height, y.width, lambda i, j: entries.dot(rows[i], columns[j]))


def _product(entries: Arithmetic, *values: Any) -> Any:
    result, *others = (as_matrix(x) for x in values if not isinstance(x, Coefficient))
    for other in others:
        if result.width != other.height:
            return None
        result = multiply(entries, result, other)
    coefficients = [x for x in values if isinstance(x, Coefficient)]
    return _each(entries, "*", *coefficients, result) if coefficients else result


def _product_domain(term: Term) -> Term:
    return all_of(*(same_size(x.shape.columns, y.shape.rows) for x, y in pairwise(shaped(term))))


def _transpose(entries: Arithmetic, value: Any) -> Matrix:
    x = as_matrix(value)
    return Matrix.of(x.width, x.height, lambda i, j: x.at(j, i))


def _times(m: Term, n: Term) -> Term:
    return n if m is UNIT else m if n is UNIT else Term("*", m, n)


def _kronecker(entries: Arithmetic, *values: Any) -> Matrix:
    x, y = map(as_matrix, values)
    m, n = y.shape
    return Matrix.of(
        x.height * m, x.width * n, lambda i, j: entries.apply("*", x.at(i // m, j // n), y.at(i % m, j % n))
    )


def _inner(entries: Arithmetic, *values: Any) -> Any:
    x, y = map(as_matrix, values)
    return entries.dot(x.entries, y.entries) if x.shape == y.shape else None


def total(entries: Arithmetic, summands: Sequence[Any]) -> Any:
    return entries.apply("+", *summands) if summands else entries.constant(0)


def _squares(entries: Arithmetic, x: Any) -> list[Any]:
    return [entries.apply("^", entry, entries.constant(2)) for entry in as_matrix(x).entries]


declare(
    Operator(
        "product",
        "c*[nm][nmc]*",
        lambda term: Shape(shaped(term)[0].shape.rows, shaped(term)[-1].shape.columns),
        of_entries=_product,
        domain=_product_domain,
    ),
    Operator("transpose", "[nm]", lambda term: Shape(*reversed(term.args[0].shape)), of_entries=_transpose),
    Operator(
        "kron",
        "[nm]{2}",
        lambda term: Shape(*map(_times, term.args[0].shape, term.args[1].shape)),
        of_entries=_kronecker,
    ),
    Operator(
        "inner", "[nm]{2}", NUMBER, of_entries=_inner, domain=lambda term: same_shape(term.args[0], *term.args[1].shape)
    ),
    Operator("squares", "[nm]", NUMBER, of_entries=lambda entries, x: total(entries, _squares(entries, x))),
    # A sum of squares always has a root.
    Operator(
        "norm", "[nm]", NUMBER, equals=lambda term: Term("sqrt", Term("squares", *term.args)), domain=lambda _: TRUE
    ),
    Operator("total", "[nm]", NUMBER, of_entries=lambda entries, x: total(entries, as_matrix(x).entries)),
)


# Parts of a matrix, counted from 1


def _position(entries: Arithmetic, index: Any, count: int) -> int | None:
    k = entries.whole(index)
    return k - 1 if k is not None and 1 <= k <= count else None


def _is_position(index: Term, count: Term) -> Term:
    return all_of(is_integer(index), compare(UNIT, "<=", index), compare(index, "<=", count))


def _entry(entries: Arithmetic, value: Any, row: Any, column: Any) -> Any:
    x = as_matrix(value)
    i, j = _position(entries, row, x.height), _position(entries, column, x.width)
    return None if i is None or j is None else x.at(i, j)


def _row(entries: Arithmetic, value: Any, row: Any) -> Matrix | None:
    x = as_matrix(value)
    return None if (i := _position(entries, row, x.height)) is None else Matrix(1, x.width, x.row(i))


def _column(entries: Arithmetic, value: Any, column: Any) -> Matrix | None:
    x = as_matrix(value)
    return None if (j := _position(entries, column, x.width)) is None else Matrix(x.height, 1, x.column(j))


def _extreme(op: str, entries: Arithmetic, x: Any) -> Any:
    return entries.apply(op, *as_matrix(x).entries) if as_matrix(x).entries else None


def _has_entries(term: Term) -> Term:
    return all_of(*(compare(size, ">") for size in term.args[0].shape))


def _diagonal_matrix(entries: Arithmetic, value: Any) -> Matrix | None:
    x, zero = as_matrix(value), entries.constant(0)
    return Matrix.of(x.height, x.height, lambda i, j: x.at(i, 0) if i == j else zero) if x.width == 1 else None


declare(
    Operator(
        "entry",
        "[nm]nn",
        NUMBER,
        of_entries=_entry,
        domain=lambda term: all_of(*map(_is_position, term.args[1:], term.args[0].shape)),
    ),
    Operator(
        "row",
        "[nm]n",
        lambda term: Shape(UNIT, term.args[0].shape.columns),
        of_entries=_row,
        domain=lambda term: _is_position(term.args[1], term.args[0].shape.rows),
    ),
    Operator(
        "column",
        "[nm]n",
        lambda term: Shape(term.args[0].shape.rows, UNIT),
        of_entries=_column,
        domain=lambda term: _is_position(term.args[1], term.args[0].shape.columns),
    ),
    Operator("greatest", "[nm]", NUMBER, of_entries=partial(_extreme, "max"), domain=_has_entries),
    Operator("least", "[nm]", NUMBER, of_entries=partial(_extreme, "min"), domain=_has_entries),
    Operator(
        "diag",
        "[nm]",
        lambda term: Shape(term.args[0].shape.rows, term.args[0].shape.rows),
        of_entries=_diagonal_matrix,
        domain=lambda term: same_size(term.args[0].shape.columns, UNIT),
    ),
)

# Blocks: [A, B; C, D] is above(beside(A, B), beside(C, D))


def _added(sizes: Sequence[Term]) -> Term:
    if all(size.op == "num" for size in sizes):
        return number(sum(size.value for size in sizes))
    return Term("+", *sizes) if sizes[1:] else sizes[0]


def side_by_side(entries: Arithmetic, *values: Any) -> Matrix | None:
    blocks = [as_matrix(x) for x in values]
    if len({x.height for x in blocks}) > 1:
        return None
    rows = [[entry for x in blocks for entry in x.row(i)] for i in range(blocks[0].height)]
    return Matrix.of(blocks[0].height, sum(x.width for x in blocks), lambda i, j: rows[i][j])


def _stacked(entries: Arithmetic, *values: Any) -> Matrix | None:
    turned = side_by_side(entries, *(_transpose(entries, x) for x in values))
    return turned and _transpose(entries, turned)


declare(
    Operator(
        "beside",
        "[nm]+",
        lambda term: Shape(term.args[0].shape.rows, _added([x.shape.columns for x in term.args])),
        of_entries=side_by_side,
        domain=lambda term: all_of(*(same_size(x.shape.rows, term.shape.rows) for x in term.args)),
    ),
    Operator(
        "above",
        "[nm]+",
        lambda term: Shape(_added([x.shape.rows for x in term.args]), term.args[0].shape.columns),
        of_entries=_stacked,
        domain=lambda term: all_of(*(same_size(x.shape.columns, term.shape.columns) for x in term.args)),
    ),
)
