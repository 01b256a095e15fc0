"""SymPy expressions to terms. They are read as they arrive, after whatever SymPy has done to them."""

from collections.abc import Mapping
from fractions import Fraction
from functools import partial, reduce
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean
from sympy.matrices.expressions.matexpr import MatrixElement

from workbench.kernel.algebra import Algebra
from workbench.kernel.domains import definedness
from workbench.kernel.operators import MATRIX, OPERATORS
from workbench.kernel.terms import FALSE, TRUE, UNIT, Definition, Term, number, renamed, substitute, variable
from workbench.notation import definitions, names
from workbench.notation.errors import NotationError
from workbench.notation.overloading import applied
from workbench.notation.parser import MAX_ORDER
from workbench.notation.spellings import BY_NAME, RESERVED, ROWS, Spelling
from workbench.notation.text import number_term, to_text
from workbench.notation.tokens import tokenise
from workbench.notation.vocabulary import DISTRIBUTION, OUTCOME, Vocabulary

# SymPy's classes for what has a sign of its own. Those for functions are in the table of spellings.
SIGNS = {
    "^": sympy.Pow,
    "=": sympy.Eq,
    "!=": sympy.Ne,
    "<": sympy.Lt,
    "<=": sympy.Le,
    ">": sympy.Gt,
    ">=": sympy.Ge,
    "not": sympy.Not,
    "and": sympy.And,
    "or": sympy.Or,
    "implies": sympy.Implies,
    "iff": sympy.Equivalent,
}
_OPERATORS = {cls: op for op, cls in SIGNS.items()} | {sympy.ITE: "if"}
# These go by name, since sympy.stats is slow to import.
_OVER_OUTCOMES = {row.sympy: row for row in ROWS if row.needs == "random variables"}
_ROWS = {getattr(sympy, row.sympy): row for row in ROWS if row.sympy and row.sympy not in _OVER_OUTCOMES}


class Predicate(Boolean):  # type: ignore[misc]
    """A named truth value, which SymPy's `Function` cannot be. Its first argument is a `Str`, the name."""

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[0].name}({', '.join(map(printer.doprint, self.args[1:]))})"


def read_sympy(expression: Any, vocabulary: Vocabulary, bound: Mapping[str, Term]) -> Term:
    refuse_collapsed(expression)
    return _Reader(vocabulary, bound).read(expression)


def refuse_collapsed(expression: Any) -> None:
    if expression is sympy.true or expression is sympy.false:
        remedy = "write it as Eq(left, right, evaluate=False), likewise with Ne, Lt, Le, Gt or Ge, or as a string"
        raise NotationError(f"SymPy has already collapsed the formula to {expression}: {remedy}")


def refuse_unreal(named: Any) -> None:
    """A name without assumptions is taken for real. One that is said to be complex, or not to commute, is not."""
    if not named.is_real and (named.is_real is False or named.is_complex or named.is_extended_real):
        raise NotationError(f"by its assumptions {named} need not be real, but the notation has real numbers only")


class _Reader:
    def __init__(self, vocabulary: Vocabulary, bound: Mapping[str, Term]) -> None:
        self.vocabulary, self.bound = vocabulary, bound
        self._known: dict[Any, Term] = {}

    def read(self, expression: Any) -> Term:
        if expression not in self._known:
            try:
                self._known[expression] = self._translate(expression)
            except NotationError:
                raise
            except ValueError as error:  # from Term: SymPy lets a symbol stand for a truth value
                raise NotationError(f"in SymPy's {type(expression).__name__}: {error}") from None
        return self._known[expression]

    def _translate(self, expression: Any) -> Term:
        args, kind = expression.args, type(expression)
        if expression.is_Matrix:
            return self._matrix(expression)
        if isinstance(expression, sympy.Symbol | AppliedUndef | sympy.Indexed):
            refuse_unreal(expression.base if isinstance(expression, sympy.Indexed) else expression)
        match expression:
            case sympy.Float():
                raise NotationError(f"the float {float(expression)} is not exact: use sympy.Rational, or a string")
            case sympy.Rational():
                return number_term(Fraction(expression.p, expression.q))
            case sympy.Symbol() if not isinstance(expression, sympy.Dummy):
                return self._named(read_name(expression.name), [], bool(expression.is_integer))
            case AppliedUndef():
                return self._applied(expression.name, args)
            case Predicate():
                return self._applied(args[0].name, args[1:])
            case sympy.Indexed():
                sequence = self._declared(expression.base.name, "sequence", "sequence")
                return Term("member", sequence, *map(self.read, expression.indices))
            case MatrixElement():
                matrix, indices = self.read(args[0]), [*map(self._position, args[1:])]
                return matrix if matrix.sort != MATRIX and indices == [UNIT, UNIT] else Term("entry", matrix, *indices)
            case sympy.Add():
                return Term("+", *map(self.read, (*args[1:], args[0]) if args[0].is_Rational else args))
            case sympy.Mul():
                return self._product(args)
            case sympy.Pow() if _is_reciprocal(expression):
                return self._product([expression])
            case sympy.Pow():
                return self._power(*args)
            case sympy.log() if args[1:]:
                return Term("/", *(Term("log", self.read(arg)) for arg in args))
            case sympy.Piecewise():
                return self._cases(args)
            case sympy.Sum() | sympy.Product():
                return self._over_range(_ROWS[kind].op, args[0], args[1:])
            case sympy.Derivative():
                return self._derivative(args[0], expression.variable_count)
            case sympy.Subs():
                return self._substituted(*args)
            case sympy.And() | sympy.Or():
                # SymPy has lost the author's order, so whatever could be a guard goes first.
                return Term(_OPERATORS[kind], *sorted(map(self.read, args), key=_may_be_undefined))
            case sympy.Eq() | sympy.Ne() if any(arg.is_Matrix for arg in args):
                if not all(arg.is_Matrix for arg in args):
                    raise NotationError("in SymPy, no matrix equals a number: write ZeroMatrix, or the formula as text")
                return applied(_OPERATORS[kind], *map(self.read, args))
        if expression is sympy.true or expression is sympy.false:
            return TRUE if expression else FALSE
        if kind in _OPERATORS:
            return Term(_OPERATORS[kind], *map(self.read, args))
        if kind.__module__.startswith("sympy.stats."):
            return self._random(expression)
        return self._function(expression)

    def _function(self, expression: Any) -> Term:
        """By its row in the table. A function of numbers takes no matrix: to SymPy, exp(A) is the matrix function."""
        if not (row := _ROWS.get(type(expression)) or _ROWS.get(expression)):
            raise _unknown(expression)
        return Term(row.op, *map(self.read, expression.args))

    def _applied(self, name: str, args: Any) -> Term:
        """A function that SymPy knows by its name only."""
        arguments, row = [self.read(arg) for arg in args], BY_NAME.get(name)
        if row and _is_plain(row) and name not in self.bound and not self.vocabulary.find(name):
            return Term(row.op, *arguments)
        return self._named(read_name(name), arguments)

    def _declared(self, name: str, op: str, what: str) -> Term:
        x = self.bound.get(read_name(name)) or self.vocabulary.find(read_name(name))
        if not isinstance(x, Term) or x.op != op:
            raise NotationError(f"'{name}' is not a declared {what}")
        return x

    def _named(self, name: str, arguments: list[Term], integer: bool = False) -> Term:
        if names.indexed_by(name, self.bound):
            raise NotationError(names.INDEXED.format(name))
        meaning = self.bound.get(name) or self.vocabulary.find(name)
        if isinstance(meaning, Definition):
            if len(arguments) == meaning.shown:
                if shadowed := [p.value for p in meaning.parameters[meaning.shown :] if p.value in self.bound]:
                    raise NotationError(names.SHADOWED.format(name, shadowed[0]))
                arguments += self.vocabulary.hidden_arguments(meaning)
            if len(arguments) != len(meaning.parameters):
                raise NotationError(f"'{name}' takes {meaning.shown} argument(s), not {len(arguments)}")
            return definitions.call(meaning, arguments)
        if meaning and meaning.op == "sequence":
            return Term("member", meaning, *arguments)
        if arguments:
            raise NotationError(f"'{name}' is not a defined function")
        if meaning and meaning.op == "random":
            return Term("drawn", meaning, OUTCOME)
        if meaning and meaning.sort == MATRIX:
            raise NotationError(f"'{name}' is a matrix, but a Symbol commutes: use a MatrixSymbol")
        if not meaning and not self.vocabulary.implicit:
            guess = names.suggestion(name, self.vocabulary.meanings)
            raise NotationError(f"'{name}' is not declared" + (f": did you mean {guess}?" if guess else ""))
        return meaning or self.vocabulary.infer(name, integer=integer)

    def _power(self, base: Any, exponent: Any) -> Term:
        if exponent is sympy.S.Half:
            return Term("sqrt", self.read(base))
        return self.read(base) if exponent is sympy.S.One else Term("^", self.read(base), self.read(exponent))

    def _product(self, factors: Any) -> Term:
        above, below, negative = [], [], False
        for factor in factors:
            if factor.is_Rational:
                negative ^= factor.p < 0
                above += [number(abs(factor.p))] if abs(factor.p) != 1 else []
                below += [number(factor.q)] if factor.q != 1 else []
            elif _is_reciprocal(factor):
                below.append(self._power(factor.base, -factor.exp))
            else:
                above.append(self.read(factor))
        term = Term("/", _multiplied(above), _multiplied(below)) if below else _multiplied(above)
        return Term("neg", term) if negative else term

    def _cases(self, pairs: Any) -> Term:
        if pairs[-1].cond is not sympy.true:
            raise NotationError("a Piecewise needs a last case with the condition True")
        term = self.read(pairs[-1].expr)
        for pair in reversed(pairs[:-1]):
            term = Term("if", self.read(pair.cond), self.read(pair.expr), term)
        return term

    def _binding(self, symbols: Any, integer: bool) -> tuple["_Reader", list[Term]]:
        """A reader to which the symbols are new variables, and those variables."""
        if not all(type(symbol) is sympy.Symbol for symbol in symbols):
            raise NotationError("a bound variable is a plain Symbol")
        written = [read_name(symbol.name) for symbol in symbols]
        markers = {name: variable(f"{name} {len(self.bound)} {self.bound.get(name)}", integer) for name in written}
        return _Reader(self.vocabulary, {**self.bound, **markers}), [markers[name] for name in written]

    def _over_range(self, op: str, body: Any, limits: Any) -> Term:
        """SymPy lists the innermost index first."""
        if not limits:
            return self.read(body)
        index, low, high = limits[-1]
        if low.is_Integer and high.is_Integer and high < low - 1:
            raise NotationError(f"SymPy does not take the range from {low} to {high} for an empty one")
        reader, (marker,) = self._binding([index], integer=True)
        inner = reader._over_range(op, body, limits[:-1])
        return _binder(op, marker, [self.read(low), self.read(high)], inner)

    def _derivative(self, body: Any, counts: Any) -> Term:
        term = self.read(body)
        for symbol, order in counts:
            x = self.read(symbol)
            if x.op != "real" or not order.is_Integer or order > MAX_ORDER:
                raise NotationError(f"a derivative is by a real variable, and its order is a numeral up to {MAX_ORDER}")
            for _ in range(order):
                term = _binder("diff", x, [x], term)
        return term

    def _substituted(self, body: Any, symbols: Any, values: Any) -> Term:
        if any(value.has(*symbols[position + 1 :]) for position, value in enumerate(values)):
            raise NotationError("a value in this Subs holds a symbol that it replaces later: write one Subs for each")
        reader, markers = self._binding(symbols, integer=False)
        return substitute(reader.read(body), dict(zip(markers, map(self.read, values), strict=True)))

    def _random(self, expression: Any) -> Term:
        name, args = type(expression).__name__, expression.args
        if name == "RandomSymbol":
            if expression.pspace.args:
                raise NotationError(f"'{expression}' has a distribution, but a declared random variable may have any")
            return Term("drawn", self._declared(expression.name, "random", "random variable"), OUTCOME)
        if not (row := _OVER_OUTCOMES.get(name)):
            raise _unknown(expression)
        if len(args) > row.arity[0]:
            raise NotationError(f"a conditional {name} is not in the notation")
        if not self.vocabulary.random:
            raise NotationError(f"SymPy's {name} needs declared random variables")
        return Term(row.op, OUTCOME, DISTRIBUTION, *map(self.read, args))

    def _position(self, index: Any) -> Term:
        """SymPy counts rows and columns from 0, and from the end if the index is negative."""
        if index.is_negative:
            raise NotationError(f"the index {index} counts from the end")
        if index.is_Integer:
            return number(index.p + 1)
        if index.is_Add and len(index.args) == 2 and -1 in index.args:
            return self.read(index.args[index.args[0] == -1])
        return Term("+", self.read(index), UNIT)

    def _matrix(self, expression: Any) -> Term:
        args = expression.args
        match expression:
            case sympy.MatrixSymbol():
                x, algebra = self._declared(expression.name, "matrix", "vector or matrix"), Algebra()
                if [algebra.poly(self.read(size)) for size in expression.shape] != [*map(algebra.poly, x.shape)]:
                    raise NotationError(f"'{x.value}' is declared as {' × '.join(map(to_text, x.shape))}")
                return x
            case sympy.MatrixBase() if 0 in expression.shape:
                return Term("zeros", *map(number, expression.shape))
            case sympy.MatrixBase() | sympy.BlockMatrix():
                lines = getattr(expression, "blocks", expression).tolist()
                return Term("above", *(Term("beside", *map(self.read, line)) for line in lines))
            case sympy.MatAdd():
                return applied("+", *map(self.read, args))
            case sympy.MatMul():
                return applied("*", *map(self.read, args))
            case sympy.Transpose():
                return Term("transpose", self.read(args[0]))
            case sympy.MatPow():
                if expression.exp.is_integer is False:
                    raise NotationError("a power of a matrix has a whole exponent")
                return Term("power", self.read(expression.base), self.read(expression.exp))
            case sympy.HadamardProduct():
                return reduce(partial(applied, "⊙"), map(self.read, args))
            case sympy.HadamardPower() if args[1] == -1:
                return applied("⊘", UNIT, self.read(args[0]))
            case sympy.KroneckerProduct():
                return reduce(partial(Term, "kron"), map(self.read, args))
            case sympy.DiagMatrix() if args[0].cols != 1:
                return Term("diag", Term("transpose", self.read(args[0])))
            case sympy.DiagonalOf():
                return Term("diagonal", self.read(args[0]))
            case sympy.MatrixSlice():
                return self._slice(*args)
        return self._function(expression)

    def _slice(self, matrix: Any, rows: Any, columns: Any) -> Term:
        for op, (start, stop, step), across, size in (
            ("row", rows, columns, matrix.cols),
            ("column", columns, rows, matrix.rows),
        ):
            if step == 1 and (stop - start).doit() == 1 and across == (0, size, 1):
                return Term(op, self.read(matrix), self._position(start))
        raise NotationError("of the slices of a matrix, only a row and a column are in the notation")


def _binder(op: str, marker: Term, outside: list[Term], body: Term) -> Term:
    """With the variable under its written name, unless that would capture another."""
    x = renamed(Term(marker.op, value=definitions.written_name(marker)), *(body.free - {marker}))
    return Term(op, x, *outside, substitute(body, {marker: x}))


def _unknown(expression: Any) -> NotationError:
    return NotationError(f"SymPy's {type(expression).__name__} is not in the notation")


def _is_plain(row: Spelling) -> bool:
    """Whether it is a function that `to_sympy` writes by its name."""
    return not row.sympy and not OPERATORS[row.op].binds


def read_name(text: str) -> str:
    """A symbol's name in the notation's spelling. SymPy's users often write `\\lambda`."""
    tokens = tokenise(text.removeprefix("\\"))
    if [token.kind for token in tokens] != ["name", "end"] or tokens[0].text in RESERVED:
        raise NotationError(f"the symbol {text!r} has no name that the notation can use")
    return tokens[0].text


def _is_reciprocal(expression: Any) -> bool:
    return bool(expression.is_Pow and expression.exp.is_Rational and expression.exp.p < 0)


def _multiplied(factors: list[Term]) -> Term:
    return Term("*", *factors) if factors[1:] else factors[0] if factors else number(1)


def _may_be_undefined(term: Term) -> bool:
    return definedness(term) is not TRUE
