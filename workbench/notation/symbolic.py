"""Terms to SymPy and back. Nothing is evaluated on the way out, since SymPy rewrites as it builds."""

from typing import Any

import sympy
from sympy.core.symbol import Str
from sympy.functions.elementary.piecewise import ExprCondPair
from sympy.matrices.expressions.matexpr import MatrixElement

from workbench.kernel import terms
from workbench.kernel.operators import COEFFICIENT, MATRIX, NUMBER
from workbench.kernel.terms import Term
from workbench.notation.errors import NotationError
from workbench.notation.scope import Scope
from workbench.notation.spellings import BY_OPERATOR
from workbench.notation.sympy_reader import SIGNS, Predicate
from workbench.notation.text import function_arguments, sign_of

__all__ = ["from_sympy", "to_sympy"]


def from_sympy(expression: Any, scope: Scope) -> Term:
    """Symbols and functions are looked up by name. Their SymPy assumptions are not hypotheses."""
    return scope.parse(expression)


def to_sympy(term: Term, *, unfold: bool = False) -> Any:
    """The same value, wherever the term has one. Raises NotationError for what SymPy cannot say.

    A definition is a `Function` of all its arguments, hidden ones too; with `unfold`, just its body. A built-in
    function that SymPy lacks, or means otherwise (its gcd is that of polynomials), is a `Function` too.
    """
    done: dict[Term, Any] = {}

    def visit(term: Term) -> Any:
        if term not in done:
            if unfold and term.op == "call" and term.value.body:
                done[term] = visit(terms.unfold(term, term.value.body))
            else:
                done[term] = _build(term, [visit(arg) for arg in term.args])
        return done[term]

    return visit(term)


def _lacks(what: str) -> NotationError:
    return NotationError(f"SymPy has no form for {what}")


def _build(term: Term, args: list[Any]) -> Any:
    if term.op == "call":
        return _call(term, args)
    if term.operator.of_entries or term.sort == MATRIX or term.op in ("norm", "unequal", "quotient", "blank"):
        try:
            result = _of_matrices(term, args)
        except (IndexError, sympy.ShapeError) as error:
            raise _lacks(f"shapes or indices that do not fit ({error})") from None
        # To SymPy, a 1 × 1 matrix is no number.
        return MatrixElement(result, 0, 0) if term.sort == NUMBER and result.is_Matrix else result
    match term.op:
        case "num":
            return sympy.Rational(term.value.numerator, term.value.denominator)
        case "int":
            return sympy.Symbol(term.value, integer=True)
        case "real":
            return sympy.Symbol(term.value, real=True)
        case "O":
            return sympy.S.Zero
        case "and" | "or" if not args:
            return sympy.true if term.op == "and" else sympy.false
        case "+" | "*" | "min" | "max" | "and" | "or" if len(args) == 1:
            return args[0]
        case "+":
            return sympy.Add(*args, evaluate=False)
        case "*":
            return sympy.Mul(*args, evaluate=False)
        case "neg":
            return -args[0] if args[0].is_Rational else sympy.Mul(-1, args[0], evaluate=False)
        case "/":
            return _quotient(*args)
        case "e^":
            return sympy.exp(*args, evaluate=False)
        case "even" | "odd" if _is_whole(term.args[0]):
            return sympy.Eq(sympy.Mod(args[0], 2, evaluate=False), int(term.op == "odd"), evaluate=False)
        case "if":
            return _unevaluated(sympy.ITE, *args) if term.boolean else _piecewise(term, *args)
        case "not" | "implies":
            return _unevaluated(SIGNS[term.op], *args)
        case op if op in SIGNS:
            return SIGNS[op](*args, evaluate=False)
        case "sequence":
            return sympy.IndexedBase(term.value, real=True)
        case "member":
            return sympy.Indexed(*args)
        case "diff":
            x, at, body = args
            derivative = sympy.Derivative(body, x)
            return derivative if at == x else sympy.Subs(derivative, x, at)
        case "random" | "outcome" | "distribution":
            return sympy.Symbol(term.value, real=True)
        case "drawn":
            from sympy.stats.rv import RandomSymbol

            return RandomSymbol(args[0])
    return _function(term, args)


def _function(term: Term, args: list[Any]) -> Any:
    """By its row in the table."""
    row = BY_OPERATOR.get(term.op)
    if not row or term.sort == MATRIX or (term.operator.binds and not row.sympy):
        raise _lacks(f"'{sign_of(term)}'" + " of a matrix" * any(arg.sort == MATRIX for arg in term.args))
    if not row.sympy:
        return _inert(term, row.name, args)
    if row.needs == "random variables":
        from sympy import stats

        return getattr(stats, row.sympy)(*args[-len(function_arguments(term)) :])
    counterpart = getattr(sympy, row.sympy)
    if term.operator.unrolled:
        return _over_range(counterpart, *args)
    return counterpart(*args, evaluate=False) if args else counterpart


def _inert(term: Term, name: str, args: list[Any]) -> Any:
    """A function of which SymPy knows the name only."""
    return Predicate(Str(name), *args) if term.boolean else sympy.Function(name, real=True)(*args)


def _call(call: Term, args: list[Any]) -> Any:
    if call.sort == MATRIX or any(parameter.op != "real" for parameter in call.value.parameters):
        raise _lacks(f"'{call.value.name}', which is no function of numbers alone: unfold it")
    return _inert(call, call.value.name, args)


def _unevaluated(cls: Any, *args: Any) -> Any:
    """For the classes whose constructors rewrite their arguments in spite of `evaluate=False`."""
    return sympy.Basic.__new__(cls, *args)


def _is_whole(term: Term) -> bool:
    return all(
        part.op in ("int", "+", "*", "neg") or (part.op == "num" and part.value.denominator == 1)
        for part in terms.subterms(term)
    )


def _quotient(top: Any, bottom: Any) -> Any:
    if top.is_Integer and bottom.is_Integer and bottom.p and (top / bottom).q == bottom.p:
        return top / bottom
    reciprocal = sympy.Pow(bottom, -1, evaluate=False)
    return reciprocal if top is sympy.S.One else sympy.Mul(top, reciprocal, evaluate=False)


def _piecewise(term: Term, condition: Any, value: Any, other: Any) -> Any:
    if condition.is_Relational and all(side.is_Rational for side in condition.args):
        condition = condition.doit()  # Piecewise's methods fail on a comparison of numerals such as 0 < 2
    rest = other.args if term.args[2].op == "if" else [_unevaluated(ExprCondPair, other, sympy.true)]
    return _unevaluated(sympy.Piecewise, _unevaluated(ExprCondPair, value, condition), *rest)


def _less_one(x: Any) -> Any:
    return x - 1 if x.is_Integer else sympy.Add(x, -1, evaluate=False)


def _over_range(cls: Any, index: Any, low: Any, high: Any, body: Any) -> Any:
    # SymPy does not take a range with reversed bounds for an empty one.
    if not (low.is_Integer and high.is_Integer and high >= low - 1):
        high = sympy.Max(high, _less_one(low), evaluate=False)
    result = _unevaluated(cls, body, sympy.Tuple(index, low, high))
    result.is_commutative = True
    return result


def _matrix(x: Any) -> Any:
    """A number, as a 1 × 1 matrix."""
    if isinstance(x, MatrixElement) and x.parent.shape == (1, 1) and x.i == x.j == 0:
        return x.parent
    return x if x.is_Matrix else sympy.ImmutableMatrix([[x]])


def _of_matrices(term: Term, args: list[Any]) -> Any:
    """SymPy counts rows and columns from 0."""
    match term.op:
        case "matrix":
            return sympy.MatrixSymbol(term.value, *args)
        case "coefficient":
            return args[0]
        case "identity" | "zeros" | "ones" | "blank":
            return getattr(sympy, str(BY_OPERATOR.get(term.op, BY_OPERATOR["zeros"]).sympy))(*args)
        case "each" | "unequal":
            return _entrywise(term, args)
        case "product":
            numbers = [x for x, arg in zip(args, term.args, strict=True) if arg.sort == COEFFICIENT]
            factors = [_matrix(x) for x, arg in zip(args, term.args, strict=True) if arg.sort != COEFFICIENT]
            return sympy.MatMul(*numbers, *factors)
        case "beside" | "above":
            return _blocks(term.op, args)
        case "matrix sum" | "grad":
            return _function(term, args)
    x = _matrix(args[0])
    match term.op:
        case "quotient":
            return sympy.MatMul(_quotient(sympy.S.One, args[1]), x)
        case "transpose":
            return sympy.Transpose(x)
        case "power":
            return sympy.Inverse(x) if args[1] == -1 else sympy.MatPow(x, args[1])
        case "entry":
            return MatrixElement(x, *map(_less_one, args[1:]))
        case "row":
            return sympy.MatrixSlice(x, (_less_one(args[1]), args[1]), (0, x.cols))
        case "column":
            return sympy.MatrixSlice(x, (0, x.rows), (_less_one(args[1]), args[1]))
        case "diagonal":  # SymPy's DiagonalOf fails once the entries are put in
            return sympy.MatMul(sympy.HadamardProduct(x, sympy.Identity(x.rows)), sympy.OneMatrix(x.rows, 1))
        case "inner":
            return sympy.Trace(sympy.MatMul(sympy.Transpose(x), _matrix(args[1])))
        case "norm":
            return sympy.sqrt(sympy.Trace(sympy.MatMul(sympy.Transpose(x), x)), evaluate=False)
        case "total":
            return sympy.Trace(sympy.MatMul(sympy.OneMatrix(x.cols, x.rows), x))
    if (row := BY_OPERATOR.get(term.op)) and row.sympy:
        return getattr(sympy, row.sympy)(*map(_matrix, args))
    return _function(term, args)


def _blocks(op: str, parts: list[Any]) -> Any:
    if not any(part.is_Matrix for part in parts):
        return sympy.ImmutableMatrix([parts] if op == "beside" else parts)
    if all(isinstance(part, sympy.ImmutableMatrix) for part in parts) and op == "above":
        return sympy.ImmutableMatrix.vstack(*parts)
    blocks = [_matrix(part) for part in parts]
    if len({block.rows if op == "beside" else block.cols for block in blocks}) > 1:
        raise _lacks("blocks whose sizes are not written alike")
    return sympy.BlockMatrix([blocks] if op == "beside" else [[block] for block in blocks]) if blocks[1:] else blocks[0]


def _entrywise(term: Term, args: list[Any]) -> Any:
    pairs = list(zip(args, term.args, strict=True))
    ones = sympy.OneMatrix(*next(_matrix(x).shape for x, arg in pairs if arg.sort != COEFFICIENT))
    xs = [sympy.MatMul(x, ones) if arg.sort == COEFFICIENT else _matrix(x) for x, arg in pairs]
    match term.value or "!=":
        case "+":
            return sympy.MatAdd(*xs)
        case "neg":
            return sympy.MatMul(-1, *xs)
        case "*":
            return sympy.HadamardProduct(*xs)
        case "/":
            return sympy.HadamardProduct(xs[0], sympy.HadamardPower(xs[1], -1))
        case op if op == "=" or term.op == "unequal":
            return SIGNS[op](*xs, evaluate=False)
    raise _lacks(f"'{term.value}' entry by entry")
