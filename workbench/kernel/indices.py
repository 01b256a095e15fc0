"""Matrices in index notation: (A B)[i, j] is the sum over k of A[i, k] B[k, j].

Each formula here has the value of the term that it stands for, wherever that term is defined. Where it is not, the
formula is what `sums.IndexAlgebra` takes for its total value.
"""

from collections.abc import Sequence
from functools import lru_cache

from workbench.kernel.derivatives import Differentiation
from workbench.kernel.domains import admits
from workbench.kernel.operators import COEFFICIENT, MATRIX, NUMBER
from workbench.kernel.terms import (
    UNIT,
    ZERO,
    Term,
    body_at,
    compare,
    minus,
    number,
    renamed,
    spelled_out,
    substitute,
    subterms,
    unfold,
    variable,
)

MAX_POWER = 8  # of a matrix, that is multiplied out


def bracket(formula: Term) -> Term:
    """1 where it holds, and 0 elsewhere."""
    return Term("if", formula, UNIT, ZERO)


def inverse_of(matrix: Term) -> Term:
    return Term("power", matrix, number(-1))


def new_index(*terms: Term) -> Term:
    return renamed(variable("k", integer=True), *terms)


def whole_exponent(power: Term) -> int | None:
    """That of a power whose exponent is written as a whole number."""
    sign, exponent = (-1, power.args[1].args[0]) if power.args[1].op == "neg" else (1, power.args[1])
    return sign * exponent.value.numerator if exponent.op == "num" and exponent.value.denominator == 1 else None


def entry(matrix: Term, i: Term, j: Term) -> Term:
    """Of a matrix, of a number that stands in each entry, or of a number as a 1 × 1 matrix."""
    if matrix.sort == COEFFICIENT:
        return matrix.args[0]
    return Term("entry", matrix, i, j) if matrix.sort == MATRIX else matrix


def opened(term: Term) -> Term | None:
    """A number that is made of matrices, with its outermost operator in indices. None if there is no such form."""
    if term.op == "^" and term.args[0].op == "norm" and term.args[1] is number(2):
        return Term("squares", *term.args[0].args)
    if term.op == "entry":
        return term.args[0] if term.args[0].sort == NUMBER else _entry_formula(*term.args)
    if term.op in ("tr", "total", "squares", "inner"):
        x, y = term.args[0], term.args[-1]
        j = new_index(term, i := new_index(term))
        if term.op == "tr":
            return Term("sum", i, UNIT, x.shape.rows, entry(x, i, i))
        summand = entry(x, i, j) if term.op == "total" else Term("*", entry(x, i, j), entry(y, i, j))
        return Term("sum", i, UNIT, x.shape.rows, Term("sum", j, UNIT, x.shape.columns, summand))
    if term.op == "det":
        return term.args[0] if term.args[0].sort == NUMBER else None
    return _entry_formula(term, UNIT, UNIT) if term.sort == NUMBER and term.has_matrices else None


def _entry_formula(matrix: Term, i: Term, j: Term) -> Term | None:
    args = matrix.args
    match matrix.op:
        case "call" if matrix.value.body:
            return entry(unfold(matrix, matrix.value.body), i, j)
        case "zeros" | "ones":
            return ZERO if matrix.op == "zeros" else UNIT
        case "identity":
            return bracket(compare(i, "=", j))
        case "each":
            return Term(matrix.value, *(entry(x, i, j) for x in args))
        case "transpose":
            return entry(args[0], j, i)
        case "row":
            return entry(args[0], args[1], j)
        case "column":
            return entry(args[0], i, args[1])
        case "diag":
            return Term("*", bracket(compare(i, "=", j)), entry(args[0], i, UNIT))
        case "diagonal":
            return entry(args[0], i, i)
        case "product":
            coefficients = (x.args[0] for x in args if x.sort == COEFFICIENT)
            return Term("*", *coefficients, _product([x for x in args if x.sort != COEFFICIENT], i, j))
        case "power" if args[0].op == "identity":
            return entry(args[0], i, j)
        case "power" if matrix.sort == NUMBER:
            return Term("^", *args)
        case "power" if (n := whole_exponent(matrix)) is not None and n != -1 and abs(n) <= MAX_POWER:
            factors = [args[0] if n > 0 else inverse_of(args[0])] * abs(n)
            return _product(factors, i, j) if factors else bracket(compare(i, "=", j))
        case "matrix sum":
            k = new_index(matrix, i, j)
            return Term("sum", k, *matrix.outside, entry(body_at(matrix, k), i, j))
        case "beside" | "above":
            return _in_blocks(matrix, i, j)
        case "grad" if is_smooth(matrix):
            return _partial_derivative(matrix, i, j)
    longer = spelled_out(matrix) if matrix.sort == MATRIX else None
    return entry(longer, i, j) if longer else None


def _product(factors: Sequence[Term], i: Term, j: Term) -> Term:
    first, *rest = factors
    if not rest:
        return entry(first, i, j)
    k, summands, before = new_index(*factors, i, j), [], ZERO
    for width in _widths(first, "beside"):  # block by block, so that each sum stays within one
        at = k if before is ZERO else Term("+", before, k)
        summands.append(Term("sum", k, UNIT, width, Term("*", entry(first, i, at), _product(rest, at, j))))
        before = Term("+", before, width)
    return Term("+", *summands)


def _widths(matrix: Term, direction: str) -> list[Term]:
    """Those of its blocks `beside` each other, or the heights of those `above` each other."""
    if matrix.sort == NUMBER:  # only its value counts, however it is written
        return [UNIT]
    if matrix.op == "call" and matrix.value.body:
        return _widths(unfold(matrix, matrix.value.body), direction)
    if matrix.op == direction:
        return [size for block in matrix.args for size in _widths(block, direction)]
    if matrix.op in ("beside", "above"):
        return _widths(matrix.args[0], direction)
    if matrix.op == "transpose":
        return _widths(matrix.args[0], "above" if direction == "beside" else "beside")
    return [matrix.shape.columns if direction == "beside" else matrix.shape.rows]


def _in_blocks(matrix: Term, i: Term, j: Term) -> Term:
    """The entry of the block in which the place lies."""
    summands, place = [], j if matrix.op == "beside" else i
    for position, block in enumerate(matrix.args):
        size = block.shape.columns if matrix.op == "beside" else block.shape.rows
        after_those_before = [bracket(compare(place, ">=", UNIT))] if position else []
        before_the_rest = [bracket(compare(place, "<=", size))] if position < len(matrix.args) - 1 else []
        own = entry(block, i, place) if matrix.op == "beside" else entry(block, place, j)
        summands.append(Term("*", *after_those_before, *before_the_rest, own))
        place = minus(place, size)
    return Term("+", *summands)


# Gradients

# Each has an open domain, and a derivative throughout it.
_SMOOTH = ("+", "neg", "*", "/", "exp", "log", "sin", "cos", "atan", "sum")
_MULTILINEAR = ("coefficient", "product", "tr", "total", "squares", "inner", "matrix sum")
_SELECTING = ("transpose", "entry", "row", "column", "diag", "diagonal")


def is_smooth(gradient: Term) -> bool:
    """Whether the function is made of such operators only. Then it has a gradient just where it has a value."""
    return _is_smooth(gradient.args[-1], gradient.args[0])


@lru_cache(maxsize=1 << 12)
def _is_smooth(term: Term, x: Term) -> bool:
    if x not in term.free or term is x:
        return True
    if term.op == "call":  # a domain or a size that depends on x may have an edge
        body = term.value.body
        parts = (unfold(term, body), *term.args) if body and x not in admits(term).free else None
        return parts is not None and all(_is_smooth(part, x) for part in parts)
    if term.op == "^" and term.args[0].op == "norm" and term.args[1] is number(2):
        return _is_smooth(term.args[0].args[0], x)
    if longer := spelled_out(term):
        return _is_smooth(longer, x)
    op = term.value if term.op == "each" else term.op
    if op in ("^", "power"):
        n = whole_exponent(term) if term.op != "each" else None
        return n is not None and (op == "^" or 0 <= n <= MAX_POWER) and _is_smooth(term.args[0], x)
    counts = term.outside if term.operator.unrolled else term.args[1:] if op in ("entry", "row", "column") else ()
    known = op in (*_SMOOTH, *_MULTILINEAR, *_SELECTING) and not any(x in count.free for count in counts)
    return known and all(_is_smooth(arg, x) for arg in term.args)


def _partial_derivative(gradient: Term, i: Term, j: Term) -> Term:
    """Move the one entry by t, write the function in indices, and differentiate by t."""
    at, (rows, columns) = gradient.args[1], gradient.args[0].shape
    t = renamed(variable("t", integer=False), gradient, i, j)
    down, across = Term("column", Term("identity", rows), i), Term("row", Term("identity", columns), j)
    moved = Term("each", at, Term("product", Term("coefficient", t), down, across), value="+")
    slope = Differentiation(t).slope(_in_indices(body_at(gradient, moved), t)).value
    return substitute(slope, {t: ZERO})


def _in_indices(term: Term, t: Term) -> Term:
    """With no matrix left that depends on t."""
    if t not in term.free or not any(part.has_matrices for part in subterms(term)):
        return term
    longer = opened(term) or (unfold(term, term.value.body) if term.op == "call" else spelled_out(term))
    if longer:
        return _in_indices(longer, t)
    if term.sort != NUMBER:
        raise ValueError(f"'{term.op}' has no derivative in indices")
    return Term(term.op, *(_in_indices(arg, t) for arg in term.args), value=term.value)
