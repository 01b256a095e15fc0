"""SymPy expressions to terms. They are read as they arrive, after whatever SymPy has done to them."""

from collections.abc import Mapping
from fractions import Fraction
from typing import Any

import sympy
from sympy.core.function import AppliedUndef
from sympy.logic.boolalg import Boolean

from workbench.kernel.terms import FALSE, TRUE, Definition, Term, number, substitute, subterms, variable
from workbench.notation import names
from workbench.notation.errors import NotationError
from workbench.notation.spellings import RESERVED
from workbench.notation.text import number_term
from workbench.notation.tokens import tokenise
from workbench.notation.vocabulary import Vocabulary

# The operators that SymPy has under another name.
CLASSES = {
    "abs": sympy.Abs,
    "floor": sympy.floor,
    "ceil": sympy.ceiling,
    "min": sympy.Min,
    "max": sympy.Max,
    "mod": sympy.Mod,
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
_OPERATORS = {cls: op for op, cls in CLASSES.items()} | {sympy.ITE: "if"}
_PARTIAL = ("/", "^", "mod", "sqrt", "even", "odd", "sum", "call")


class Predicate(Boolean):  # type: ignore[misc]
    """A named truth value, which SymPy's `Function` cannot be. Its first argument is a `Str`, the name."""

    def _sympystr(self, printer: Any) -> str:
        return f"{self.args[0].name}({', '.join(map(printer.doprint, self.args[1:]))})"


def read_sympy(expression: Any, vocabulary: Vocabulary, bound: Mapping[str, Term]) -> Term:
    if expression is sympy.true or expression is sympy.false:
        raise NotationError(f"SymPy has already collapsed the formula to {expression}: write it as a string")
    return _Reader(vocabulary, bound).read(expression)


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
        args = expression.args
        match expression:
            case sympy.Float():
                raise NotationError(f"the float {float(expression)} is not exact: use sympy.Rational, or a string")
            case sympy.Rational():
                return number_term(Fraction(expression.p, expression.q))
            case sympy.Symbol() if not isinstance(expression, sympy.Dummy):
                return self._named(_name(expression.name), [], bool(expression.is_integer))
            case AppliedUndef():
                return self._named(_name(expression.name), [self.read(arg) for arg in args])
            case Predicate() if args[0].name in RESERVED:
                return Term(args[0].name, *map(self.read, args[1:]))
            case Predicate():
                return self._named(args[0].name, [self.read(arg) for arg in args[1:]])
            case sympy.Add():
                return Term("+", *map(self.read, (*args[1:], args[0]) if args[0].is_Rational else args))
            case sympy.Mul():
                return self._product(args)
            case sympy.Pow() if _is_reciprocal(expression):
                return self._product([expression])
            case sympy.Pow():
                return self._power(*args)
            case sympy.Piecewise():
                return self._cases(args)
            case sympy.Sum():
                return self._sum(args[0], args[1:])
            case sympy.And() | sympy.Or():
                # SymPy has lost the author's order, so whatever could be a guard goes first.
                return Term(_OPERATORS[type(expression)], *sorted(map(self.read, args), key=_may_be_undefined))
        if expression is sympy.true or expression is sympy.false:
            return TRUE if expression else FALSE
        if type(expression) in _OPERATORS:
            return Term(_OPERATORS[type(expression)], *map(self.read, args))
        raise NotationError(f"SymPy's {type(expression).__name__} is not in the notation")

    def _named(self, name: str, arguments: list[Term], integer: bool = False) -> Term:
        if names.indexed_by(name, self.bound):
            raise NotationError(names.INDEXED.format(name))
        meaning = self.bound.get(name) or self.vocabulary.find(name)
        if isinstance(meaning, Definition):
            if len(arguments) == meaning.shown:
                if shadowed := [p.value for p in meaning.parameters[meaning.shown :] if p.value in self.bound]:
                    raise NotationError(names.SHADOWED.format(name, shadowed[0]))
                arguments += [self.vocabulary.variable(p.value) for p in meaning.parameters[meaning.shown :]]
            if len(arguments) != len(meaning.parameters):
                raise NotationError(f"'{name}' takes {meaning.shown} argument(s), not {len(arguments)}")
            return Term("call", *arguments, value=meaning)
        if arguments:
            raise NotationError(f"'{name}' is not a defined function")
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

    def _sum(self, summand: Any, limits: Any) -> Term:
        """SymPy lists the innermost index first."""
        if not limits:
            return self.read(summand)
        index, low, high = limits[-1]
        name = _name(index.name)
        marker = variable(f"{name} {len(self.bound)} {self.bound.get(name)}", integer=True)
        body = _Reader(self.vocabulary, {**self.bound, name: marker})._sum(summand, limits[:-1])
        while name in {v.value for v in body.free}:
            name += "'"
        binder = variable(name, integer=True)
        return Term("sum", binder, self.read(low), self.read(high), substitute(body, {marker: binder}))


def _name(text: str) -> str:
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
    def harmless(part: Term) -> bool:
        last = part.args[-1]
        return part.op in ("/", "^", "mod") and last.op == "num" and last.value > 0 and last.value.denominator == 1

    return any(part.op in _PARTIAL and not (part.args and harmless(part)) for part in subterms(term))
