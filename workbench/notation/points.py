"""Points as text and as JSON. A number is exact text, such as "-3/4".

A sequence or an opaque function is {"1, 2": "0"}, by its arguments. A vector is a list, and a matrix a list of rows.
A random variable is a list with a value for each outcome, whose probabilities stand under "Pr".
"""

import re
from collections.abc import Iterable, Mapping
from typing import Any

from workbench.errors import InputError
from workbench.kernel.digits import rational
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Number, Undecided, is_rational, sign, subtract, total, whole
from workbench.kernel.terms import UNIT, Term
from workbench.kernel.values import Matrix, Point, ValueTable
from workbench.notation.declarations import name_text
from workbench.notation.errors import NotationError
from workbench.notation.scope import Scope, Source
from workbench.notation.text import number_text

_FRACTION = re.compile(r"-?[0-9]{1,80000}(/[1-9][0-9]{0,80000})?")  # as long as the kernel's numbers get


def exact(name: str, written: Source) -> Any:
    """The number that a witness gives to a name."""
    if is_rational(written):
        return written
    if isinstance(written, str) and _FRACTION.fullmatch(written):  # the usual case, which needs no parser
        x = rational(written)
        return x.numerator if x.denominator == 1 else x
    try:
        return evaluate(Scope(reals="a_number").expression(written), {})  # with something declared, e is the constant
    except NotationError as error:
        raise error.within(f"the value of {name}") from None
    except (Undefined, Undecided, KeyError):
        raise InputError(f"{name} = {written} has no exact value") from None


def dump_point(point: Point | None, variables: Iterable[Term] = ()) -> dict[str, Any] | None:
    """`variables` says which matrices are vectors; without it, each is a list of rows."""
    vectors = {x.value for x in variables if x.op == "matrix" and x.shape.columns is UNIT}
    return None if point is None else {name: _dumped(value, name in vectors) for name, value in point.items()}


def _dumped(value: Any, is_vector: bool) -> Any:
    if isinstance(value, Matrix):
        return [*map(number_text, value.entries)] if is_vector else [[*map(number_text, row)] for row in value.rows]
    if isinstance(value, Mapping):
        return {_arguments_text(arguments): number_text(x) for arguments, x in value.items()}
    return [*map(number_text, value)] if isinstance(value, list) else number_text(value)


def _arguments_text(arguments: Iterable[Number]) -> str:
    return ", ".join(map(number_text, arguments))


def load_point(written: Mapping[str, Any] | None, variables: Iterable[Term] = ()) -> Point | None:
    return None if written is None else read_point(written, variables)


def _as_lists(value: Any) -> Any:
    return value.tolist() if getattr(value, "is_Matrix", False) else value  # SymPy's


def read_point(written: Mapping[Any, Any], variables: Iterable[Term] = ()) -> dict[str, Any]:
    """From JSON, or as an author writes it. A matrix gives its sizes their values. Raises InputError."""
    written = {name_text(name): _as_lists(value) for name, value in written.items()}
    sorts, point = {x.value: x for x in variables}, dict[str, Any]()
    for name, value in written.items():
        x = sorts.get(name)
        if x is None and name.endswith(")"):  # one value of a function: "λ(1, 2)"
            function, _, arguments = name[:-1].partition("(")
            point[function] = {**point.get(function, {}), **_table(function, {arguments: value})}
        elif isinstance(value, Mapping) and (x is None or x.op == "sequence"):
            point[name] = _table(name, value)
        elif x is None or x.op in ("int", "real"):
            point[name] = _number(name, value, x is not None and x.op == "int")
        elif x.op != "matrix":
            point[name] = _outcomes(x, value)
    matrices = {sorts[name]: value for name, value in written.items() if name in sorts and sorts[name].op == "matrix"}
    rows = {x: _rows(x, value) for x, value in matrices.items()}
    for x, lines in rows.items():
        for size, n in ((x.shape.rows, len(lines)), *((x.shape.columns, len(line)) for line in lines)):
            if size.op == "int":
                point.setdefault(size.value, n)
    point |= {x.value: _matrix(x, lines, point) for x, lines in rows.items()}
    if len({len(value) for value in point.values() if isinstance(value, list)}) > 1:
        raise InputError("each random variable has one value for each of the probabilities under 'Pr'")
    return {name: point[name] for name in (*written, *point) if name in point}


def _number(name: str, written: Source, integer: bool) -> Any:
    x = exact(name, written)
    if integer and whole(x) is None:
        raise InputError(f"{name} is an integer, and cannot be {number_text(x)}")
    return x


def _table(name: str, written: Mapping[Any, Any]) -> ValueTable:
    def arguments(key: Any) -> tuple[Any, ...]:
        parts = key if isinstance(key, tuple) else [part for part in str(key).split(",") if part.strip()]
        return tuple(exact(name, part) for part in parts)

    return {arguments(key): exact(name, value) for key, value in written.items()}


def _is_list(value: object) -> bool:
    return isinstance(value, list | tuple)


def _outcomes(x: Term, written: Any) -> list[Number]:
    if x.op == "sequence":
        raise InputError(f"the sequence {x.value} is given by its indices, as in {{1: '3/2', 2: 0}}")
    if not _is_list(written):
        raise InputError(f"{x.value} is given as a list, with a number for each outcome")
    values = [exact(x.value, value) for value in written]
    if x.op == "distribution" and (any(sign(p) < 0 for p in values) or sign(subtract(total(values), 1))):
        raise InputError("probabilities are at least 0, and add up to 1")
    return values


def _rows(x: Term, written: Any) -> list[Any]:
    if _is_list(written) and all(map(_is_list, written)):
        return list(written)
    if _is_list(written) and x.shape.columns is UNIT and not any(map(_is_list, written)):
        return [[entry] for entry in written]
    raise InputError(f"{x.value} is given as a list of rows, such as [[1, 2], [3, '1/4']]")


def _matrix(x: Term, rows: list[Any], point: Point) -> Matrix:
    try:
        height, width = (evaluate(size, point) for size in x.shape)
    except KeyError as missing:
        raise InputError(f"the size {missing.args[0]} of {x.value} needs a value") from None
    if len(rows) != height or width < 0 or any(len(row) != width for row in rows):
        raise InputError(f"{x.value} has a shape that does not fit: it is a list of {height} rows of {width} numbers")
    return Matrix(int(height), int(width), tuple(exact(x.value, entry) for row in rows for entry in row))


def point_text(point: Point) -> str:
    parts = []
    for name, value in point.items():
        if isinstance(value, Mapping):
            parts += [f"{name}({_arguments_text(at)}) = {number_text(x)}" for at, x in value.items()] or [f"{name} = 0"]
        elif isinstance(value, list):
            parts.append(f"{name} = ({_arguments_text(value)})")
        else:
            parts.append(f"{name} = {number_text(value)}")
    return ", ".join(parts) or "every point"
