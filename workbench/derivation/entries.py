"""Matrix formulas at definite sizes, worked out entry by entry: into scalar formulas, or into exact values."""

from __future__ import annotations

import math
import operator
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from workbench.errors import InputError
from workbench.kernel import matrices
from workbench.kernel.evaluation import RELATIONS
from workbench.kernel.matrices import ZERO, operation
from workbench.kernel.numbers import power
from workbench.kernel.terms import COMPARISONS, TRUE, Term, number, subterms, unfold
from workbench.notation import Scope, number_term, to_text

MAX_ENTRIES = 10_000  # of one matrix, or summands of one sum


class Matrix(NamedTuple):
    height: int
    width: int
    entries: tuple[Any, ...]  # row by row

    @classmethod
    def of(cls, height: int, width: int, entry: Callable[[int, int], Any]) -> Matrix:
        if min(height, width) < 0 or height * width > MAX_ENTRIES:
            raise InputError(f"a matrix has 0 to {MAX_ENTRIES:,} entries, and cannot be {height} × {width}")
        return cls(height, width, tuple([entry(i, j) for i in range(height) for j in range(width)]))

    def row(self, i: int) -> tuple[Any, ...]:
        return self.entries[i * self.width : (i + 1) * self.width]

    def column(self, j: int) -> tuple[Any, ...]:
        return self.entries[j :: self.width]

    def at(self, i: int, j: int) -> Any:
        return self.entries[i * self.width + j]


def entry_name(matrix: str, i: int, j: int) -> str:
    return f"{matrix}_{i + 1}_{j + 1}"


class Reader(ABC):
    """The meaning of each operation on matrices. A subclass says what an entry is."""

    def __init__(self, values: Mapping[Term, Any]) -> None:
        self._given, self._known = values, dict(values)

    @abstractmethod
    def constant(self, value: int | Fraction) -> Any: ...

    @abstractmethod
    def apply(self, op: str, *entries: Any) -> Any: ...

    @abstractmethod
    def size(self, term: Term) -> int: ...

    def special(self, term: Term) -> Any:
        raise InputError(f"{to_text(term)} has no value here")

    def needing(self, entry: Any, whole: Matrix) -> Any:
        """An entry that is taken from the matrix, and so has a value only if all of that has."""
        return entry

    def value(self, term: Term) -> Any:
        """A Matrix, or else a single entry."""
        if term not in self._known:
            self._known[term] = self._compute(term)
        return self._known[term]

    def _compute(self, term: Term) -> Any:
        op, args, values = operation(term), term.args, map(self.value, term.args)
        match op:
            case "num":
                return self.constant(term.value)
            case "call" if term.value.body:
                return self.value(_unfolded(term))
            case "sum":
                indices = range(self.size(args[1]), self.size(args[2]) + 1)
                if len(indices) > MAX_ENTRIES:
                    raise InputError(f"a sum has at most {MAX_ENTRIES:,} summands")
                readers = (type(self)({**self._given, args[0]: self.constant(k)}) for k in indices)
                return self._entrywise(term, "+", [reader.value(args[3]) for reader in readers] or [self.constant(0)])
            case "*":
                return reduce(lambda x, y: self._product(term, x, y), values)
            case "^" if operation(args[0]) == "#norm" and args[1] is number(2):
                return self._squares(self._matrix(args[0].args[0]))
            case "/" | "^" if isinstance(self.value(args[op == "/"]), Matrix):
                raise InputError(f"{to_text(term)}: write products of matrices out, and ⊘ to divide entry by entry")
            case "min" | "max" if len(args) == 1:
                return self.apply(op, *self._filled(args[0]).entries)
            case "!=":
                return self.apply("not", self.value(Term("=", *args)))
            case _ if op in COMPARISONS:
                found = self._entrywise(term, op, list(values))
                return self.apply("and", *found.entries) if isinstance(found, Matrix) else found
            case "#⊙" | "#⊘" | "#log":
                return self._entrywise(term, {"#⊙": "*", "#⊘": "/"}.get(op, op), list(values))
            case _ if op.startswith("#"):
                return self._operate(term, op, args)
            case "int" | "real" | "call" | "defined":
                return self.special(term)
        return self._entrywise(term, op, list(values))

    def _operate(self, term: Term, op: str, args: tuple[Term, ...]) -> Any:
        match op:
            case "#O" if not args:
                return self.constant(0)
            case "#O" | "#ones" | "#I":
                on, off = self.constant(int(op != "#O")), self.constant(int(op == "#ones"))
                return Matrix.of(self.size(args[0]), self.size(args[-1]), lambda i, j: on if i == j else off)
            case "#block":
                return self._block(term)
            case "#entry":
                return self._entry(term)
            case "#T":
                x = self._matrix(args[0])
                return Matrix.of(x.width, x.height, lambda i, j: x.at(j, i))
            case "#tr":
                if (x := self._matrix(args[0])).height != x.width:
                    raise _misfit(term, [x])
                return self.needing(self._sum(x.at(i, i) for i in range(x.height)), x)
            case "#total":
                return self._sum(self._matrix(args[0]).entries)
            case "#norm":
                return self.apply("sqrt", self._squares(self._matrix(args[0])))
            case "#kron":
                x, y = map(self._matrix, args)
                m, n = y.height, y.width
                return Matrix.of(
                    x.height * m, x.width * n, lambda i, j: self.apply("*", x.at(i // m, j // n), y.at(i % m, j % n))
                )
        return self.special(term)

    def _matrix(self, term: Term) -> Matrix:
        return found if isinstance(found := self.value(term), Matrix) else Matrix(1, 1, (found,))

    def _filled(self, term: Term) -> Matrix:
        if not (found := self._matrix(term)).entries:
            raise InputError(f"{to_text(term)} has no entries")
        return found

    def _sum(self, entries: Iterable[Any]) -> Any:
        return self.apply("+", *(list(entries) or [self.constant(0)]))

    def _squares(self, x: Matrix) -> Any:
        return self._sum(self.apply("^", entry, self.constant(2)) for entry in x.entries)

    def _entrywise(self, term: Term, op: str, values: Sequence[Any]) -> Any:
        """A number beside a matrix stands in each of its entries."""
        if not (shaped := [x for x in values if isinstance(x, Matrix)]):
            return self.apply(op, *values)
        if len({x[:2] for x in shaped}) > 1:
            raise _misfit(term, shaped)
        spread = (x.entries if isinstance(x, Matrix) else [x] * len(shaped[0].entries) for x in values)
        return shaped[0]._replace(entries=tuple([self.apply(op, *xs) for xs in zip(*spread, strict=True)]))

    def _product(self, term: Term, x: Any, y: Any) -> Any:
        if not (isinstance(x, Matrix) and isinstance(y, Matrix)):
            return self._entrywise(term, "*", [x, y])
        if x.width != y.height:
            raise _misfit(term, [x, y])
        return Matrix.of(x.height, y.width, lambda i, j: self.dot(x.row(i), y.column(j)))

    def dot(self, xs: Sequence[Any], ys: Sequence[Any]) -> Any:
        return self._sum(self.apply("*", x, y) for x, y in zip(xs, ys, strict=True))

    def _entry(self, term: Term) -> Any:
        x, picked = self._matrix(term.args[0]), []
        for index, count in zip(term.args[1:], x[:2], strict=True):
            picked.append(range(count) if operation(index) == "#:" else [self.size(index) - 1])
            if not set(picked[-1]) <= set(range(count)):
                raise InputError(f"{to_text(term)} lies outside a {x.height} × {x.width} matrix")
        rows, columns = picked
        part = Matrix.of(len(rows), len(columns), lambda i, j: self.needing(x.at(rows[i], columns[j]), x))
        return part if "#:" in map(operation, term.args[1:]) else part.entries[0]

    def _block(self, term: Term) -> Matrix:
        grid = [[None if x is ZERO else self._matrix(x) for x in row.args] for row in term.args]
        heights = [{x.height for x in row if x} for row in grid]
        widths = [{x.width for x in column if x} for column in zip(*grid, strict=True)]
        if any(len(sizes) != 1 for sizes in (*heights, *widths)):
            raise _misfit(term, [x for row in grid for x in row if x])
        entries: list[Any] = []
        for row, (height,) in zip(grid, heights, strict=True):
            for i in range(height):
                for x, (width,) in zip(row, widths, strict=True):
                    entries += x.row(i) if x else [self.constant(0)] * width
        return Matrix(sum(map(min, heights)), sum(map(min, widths)), tuple(entries))


class Formulas(Reader):
    """Entries are scalar terms. Nothing is simplified, so the kernel does all the arithmetic."""

    def constant(self, value: int | Fraction) -> Term:
        return number_term(value)

    def apply(self, op: str, *entries: Term) -> Term:
        if op == "#log":
            return matrices.operator("log", *entries)
        return entries[0] if len(entries) == 1 and op in ("+", "and", "min", "max") else Term(op, *entries)

    def needing(self, entry: Term, whole: Matrix) -> Term:
        return _only_if([Term("defined", x) for x in whole.entries if x is not entry and any(_kinks(x))], entry)

    def size(self, term: Term) -> int:
        if not isinstance(found := self.value(term), Term) or found.free:
            raise InputError(f"the size or index {to_text(term)} needs a value")
        return _whole(term, Values({}).value(found))

    def special(self, term: Term) -> Any:
        if term.op in ("int", "real"):
            return term
        return self._gradient(term) if operation(term) == "#grad" else super().special(term)

    def scalar(self, term: Term) -> Term:
        """A number or a truth value, in the notation that the kernel reads."""
        if isinstance(found := self.value(term), Matrix):
            raise InputError(f"{to_text(term)} is a {found.height} × {found.width} matrix, where a number is needed")
        if any(part.op == "call" for part in subterms(found)):
            raise InputError("log may only stand inside grad(...)")
        return found  # type: ignore[no-any-return]

    def spread(self, terms: Iterable[Term]) -> list[tuple[Term, ...]]:
        """For each position in the matrices among the terms, what each term has there."""
        values = [x if isinstance(x := self.value(term), Matrix) else self.scalar(term) for term in terms]
        if len(shapes := {x[:2] for x in values if isinstance(x, Matrix)} or {(1, 1)}) > 1 or 0 in min(shapes):
            raise InputError("the matrices that are substituted have to have one shape, and some entries")
        count = math.prod(shapes.pop())
        return [tuple(x.entries[i] if isinstance(x, Matrix) else x for x in values) for i in range(count)]

    def _gradient(self, term: Term) -> Matrix:
        import sympy

        from workbench.notation.symbolic import to_sympy

        function, x = self.value(term.args[0]), self._matrix(term.args[1])
        if isinstance(function, Matrix) or not all(entry.op == "real" for entry in x.entries):
            raise InputError(f"{to_text(term)}: grad takes a number, and a matrix variable")
        smooth = [condition for part in _kinks(function) for condition in _smooth(part)]
        scope = Scope(*([v.value for v in function.free if v.op == sort] for sort in ("int", "real")))
        symbolic = to_sympy(function).replace(sympy.Function("#log", real=True), sympy.log).doit()
        slopes = (scope.expression(symbolic.diff(to_sympy(entry))) for entry in x.entries)
        return x._replace(entries=tuple(_only_if(smooth, slope) for slope in slopes))


def _kinks(term: Term) -> Iterator[Term]:
    """The parts that keep it from being a polynomial, and so may lack a value or a derivative."""
    for part in subterms(term):
        by_numeral = part.op in ("/", "^") and (n := part.args[1]).op == "num" and n.value and n.value.denominator == 1
        if part.op not in ("num", "int", "real", "+", "*", "neg") and not by_numeral:
            yield part


def _smooth(part: Term) -> Iterator[Term]:
    """Where it has a derivative. SymPy cancels as it builds, and so forgets."""
    if operation(part) not in ("/", "^", "sqrt", "#log"):
        raise InputError(f"grad takes arithmetic, roots and log, and not {to_text(part)}")
    yield Term("!=", part.args[1], number(0)) if part.op == "/" else Term(">", part.args[0], number(0))


def _only_if(conditions: Sequence[Term], entry: Term) -> Term:
    """The entry, with no value where a condition fails."""
    return Term("if", Term("and", *conditions), entry, Term("/", number(0), number(0))) if conditions else entry


_EXACT: dict[str, Callable[..., Any]] = {
    **RELATIONS,
    "+": lambda *xs: sum(xs),
    "*": lambda *xs: math.prod(xs),
    "neg": operator.neg,
    "/": Fraction,
    "abs": abs,
    "min": lambda *xs: min(xs),
    "max": lambda *xs: max(xs),
    "and": lambda *xs: all(xs),
    "or": lambda *xs: any(xs),
    "not": operator.not_,
    "implies": operator.le,
    "iff": operator.eq,
}


class Values(Reader):
    """Entries are rational numbers, so ranks and kernels can be computed too."""

    def constant(self, value: int | Fraction) -> int | Fraction:
        return value.numerator if value.denominator == 1 else value

    def apply(self, op: str, *entries: Any) -> Any:
        if op == "^" and entries[1].denominator == 1:
            return self.constant(power(entries[0], int(entries[1])))  # type: ignore[arg-type]
        if op not in _EXACT:
            raise InputError(f"'{op.lstrip('#')}' cannot be used in a check at instances")
        return _EXACT[op](*entries)

    def dot(self, xs: Sequence[Any], ys: Sequence[Any]) -> Any:
        return sum(map(operator.mul, xs, ys))

    def size(self, term: Term) -> int:
        return _whole(term, self.value(term))

    def special(self, term: Term) -> Any:
        match operation(term), [self._matrix(x) for x in term.args]:
            case "#rank", [x]:
                return len(_echelon(x))
            case "#kernel", [x]:
                rows = _echelon(x)
                free = [j for j in range(x.width) if j not in rows]
                scale = math.prod(row[pivot] for pivot, row in rows.items())
                return Matrix.of(
                    x.width,
                    len(free),
                    lambda i, j: -rows[i][free[j]] * scale // rows[i][i] if i in rows else scale * (i == free[j]),
                )
            case "#extend", [x, y]:
                both = self.value(matrices.operator("block", matrices.operator("row", *term.args)))
                new = sorted(j - x.width for j in _echelon(both) if j >= x.width)
                return Matrix.of(y.height, len(new), lambda i, j: y.at(i, new[j]))
        return super().special(term)


def _echelon(x: Matrix) -> dict[int, list[int]]:
    """The rows of the reduced echelon form by their pivots, each scaled to whole numbers."""
    rows: dict[int, list[int]] = {}
    for i in range(x.height):
        scale = math.lcm(*(entry.denominator for entry in x.row(i)))
        row = [int(entry * scale) for entry in x.row(i)]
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


@lru_cache(maxsize=1 << 10)
def _unfolded(call: Term) -> Term:
    if call.value.domain is not TRUE:
        raise InputError(f"'{call.value.name}' has a domain, so it cannot be used among matrices")
    return unfold(call, call.value.body)


def _whole(term: Term, value: Any) -> int:
    if isinstance(value, Matrix) or value.denominator != 1:
        raise InputError(f"the size or index {to_text(term)} is no whole number")
    return int(value)


def _misfit(term: Term, parts: Sequence[Matrix]) -> InputError:
    return InputError(f"the shapes in {to_text(term)} do not fit: {', '.join(f'{m} × {n}' for m, n, _ in parts)}")
