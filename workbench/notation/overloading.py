"""One sign, several operators: `A B`, `x A` and `x y` are three kinds of product. The sorts of the operands decide."""

from collections.abc import Sequence
from contextlib import suppress

from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided, whole
from workbench.kernel.operators import COEFFICIENT, MATRIX, OPERATORS
from workbench.kernel.terms import COMPARISONS, UNIT, Term
from workbench.notation.errors import NotationError

BARE_O = Term("O")
_ENTRYWISE_SIGNS = {"⊙": "*", "⊘": "/"}
# These have no other meaning on a matrix. The root, exponential or sine of a square one has.
_ALWAYS_ENTRYWISE = ("+", "neg", "abs", "floor", "ceil", "min", "max", "mod", *COMPARISONS)
WRITTEN_AS = {
    "product": "*",
    "quotient": "/",
    "power": "^",
    "unequal": "!=",
    "greatest": "max",
    "least": "min",
    "diagonal": "diag",
    "matrix sum": "sum",
    "blank": "O",
}


def written(term: Term) -> tuple[str, tuple[Term, ...]]:
    """The sign and the operands as an author writes them. `applied` leads back to the term."""
    op, args = WRITTEN_AS.get(term.op, term.op), term.args
    if not term.has_matrices:
        return op, args
    if op == "each":
        op = {"*": "⊙", "/": "⊘"}.get(term.value, term.value)
    return op, () if op == "O" else tuple(arg.args[0] if arg.sort == COEFFICIENT else arg for arg in args)


def applied(op: str, *args: Term) -> Term:
    """The term for a written sign. Raises NotationError where it has no meaning, or might have two."""
    if op not in ("⊙", "total") and any(map(_is_doubtful_logarithm, args)):
        raise NotationError("log of a square matrix could be its matrix logarithm: it is read only under total or ⊙")
    if op in ("identity", "zeros", "ones"):
        for size in args:
            refuse_as_size(size)
    try:
        if op in _ENTRYWISE_SIGNS:
            return _each(_ENTRYWISE_SIGNS[op], args)
        if op in ("diff", "grad"):
            return _derivative(*args)
        return _on_matrices(op, args) if any(arg.sort == MATRIX for arg in args) else Term(op, *args)
    except NotationError:
        raise
    except ValueError:
        raise NotationError(f"'{op}' does not apply to these sorts of arguments") from None


def refuse_as_size(size: Term) -> None:
    if size.sort != MATRIX:
        with suppress(Undefined, Undecided):
            if size.free or ((n := whole(evaluate(size, {}))) is not None and n >= 0):
                return
    raise NotationError("a size is a whole number, at least 0, or a formula in integer variables")


def _is_fraction(x: Term) -> bool:
    with suppress(Undefined, Undecided):
        return not x.free and whole(evaluate(x, {})) is None
    return False


def _is_square(x: Term) -> bool:
    return x.sort == MATRIX and x.shape.rows is x.shape.columns


def _is_doubtful_logarithm(x: Term) -> bool:
    return x.op == "each" and x.value == "log" and _is_square(x)


def _coefficients(args: Sequence[Term]) -> Sequence[Term]:
    """Beside a matrix, a number stands for each entry."""
    if all(arg.sort != MATRIX for arg in args):
        return args
    return [arg if arg.sort == MATRIX else Term("coefficient", arg) for arg in args]


def _each(op: str, args: Sequence[Term]) -> Term:
    return Term("each", *_coefficients(args), value=op)


def _on_matrices(op: str, args: tuple[Term, ...]) -> Term:
    match op:
        case "*":
            return _product(args)
        case "/" if args[1].sort == MATRIX:
            raise NotationError("to divide by a matrix, write A^(-1), or ⊘ to divide entry by entry")
        case "^" if args[1].sort == MATRIX:
            raise NotationError("a matrix is not read as an exponent")
        case "^" if _is_fraction(args[1]):
            raise NotationError("a power of a matrix has a whole exponent: for a root, declare R and assume R R = A")
        case "e^":
            return _on_matrices("exp", args)
        case "if":
            raise NotationError("the cases of 'if' are numbers or truth values, not matrices")
        case "/" | "^" | "sum":
            return Term({"/": "quotient", "^": "power", "sum": "matrix sum"}[op], *args)
        case "!=":
            return Term("unequal", *_coefficients(args))
        case "min" | "max" if len(args) == 1:
            return Term("least" if op == "min" else "greatest", *args)
        case "diag" if args[0].shape.columns is not UNIT:
            return Term("diagonal", *args)
    if "m" in OPERATORS[op].arguments:
        return Term(op, *args)
    if op not in (*_ALWAYS_ENTRYWISE, "log") and any(map(_is_square, args)):
        raise NotationError(f"'{op}' of a square matrix could be a matrix function, so it is not taken entry by entry")
    return _each(op, args)


def _product(factors: Sequence[Term]) -> Term:
    """From left to right. As soon as the factors so far make a number, that multiplies the rest."""
    matrices = [i for i, factor in enumerate(factors) if factor.sort == MATRIX]
    if factors[matrices[0]].shape.rows is UNIT:
        for i in matrices[:-1]:
            if factors[i].shape.columns is UNIT:
                return applied("*", _product(factors[: i + 1]), *factors[i + 1 :])
    return Term("product", *_coefficients(factors))


def _derivative(x: Term, at: Term, body: Term) -> Term:
    if body.sort == MATRIX:
        raise NotationError("a derivative is taken of a number, not of a matrix")
    if x.op not in ("real", "matrix"):
        raise NotationError("a derivative is taken by a real variable or a matrix variable")
    return Term("grad" if x.op == "matrix" else "diff", x, at, body)


def block(lines: Sequence[Sequence[Term]]) -> Term:
    """`[A, B; C, O]`. A bare O is as high as its row and as wide as its column."""
    if len({len(line) for line in lines}) > 1:
        raise NotationError("the rows of this matrix differ in length")

    def filled(x: Term, line: Sequence[Term], column: Sequence[Term]) -> Term:
        if x is not BARE_O:
            return x
        beside, above = (next((y for y in part if y is not BARE_O), None) for part in (line, column))
        if beside is None or above is None:
            raise NotationError("a row or column of O needs O(m, n)")
        return Term("blank", beside.shape.rows, above.shape.columns)

    columns = list(zip(*lines, strict=True))
    rows = ([filled(x, line, column) for x, column in zip(line, columns, strict=True)] for line in lines)
    return Term("above", *(applied("beside", *row) for row in rows))
