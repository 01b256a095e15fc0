"""Terms to SymPy and back. Nothing is evaluated on the way out, since SymPy rewrites as it builds."""

from typing import Any

import sympy
from sympy.core.symbol import Str
from sympy.functions.elementary.piecewise import ExprCondPair

from workbench.kernel import terms
from workbench.kernel.terms import Term
from workbench.notation.scope import Scope
from workbench.notation.sympy_reader import CLASSES, Predicate

__all__ = ["from_sympy", "to_sympy"]


def from_sympy(expression: Any, scope: Scope) -> Term:
    """Symbols and functions are looked up by name. Their SymPy assumptions are not hypotheses."""
    return scope.parse(expression)


def to_sympy(term: Term, *, unfold: bool = False) -> Any:
    """A definition is a `Function` of all its arguments, hidden ones too; with `unfold`, just its body."""
    done: dict[Term, Any] = {}

    def visit(term: Term) -> Any:
        if term not in done:
            if unfold and term.op == "call" and term.value.body:
                done[term] = visit(terms.unfold(term, term.value.body))
            else:
                done[term] = _build(term, [visit(arg) for arg in term.args])
        return done[term]

    return visit(term)


def _build(term: Term, args: list[Any]) -> Any:
    match term.op:
        case "num":
            return sympy.Rational(term.value.numerator, term.value.denominator)
        case "int":
            return sympy.Symbol(term.value, integer=True)
        case "real":
            return sympy.Symbol(term.value, real=True)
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
            if args[0].is_Integer and args[1].is_Integer and args[1].p and (args[0] / args[1]).q == args[1].p:
                return args[0] / args[1]
            reciprocal = sympy.Pow(args[1], -1, evaluate=False)
            return reciprocal if args[0] is sympy.S.One else sympy.Mul(args[0], reciprocal, evaluate=False)
        case "sqrt":
            return sympy.Pow(args[0], sympy.S.Half, evaluate=False)
        case "even" | "odd" if _is_whole(term.args[0]):
            return sympy.Eq(sympy.Mod(args[0], 2, evaluate=False), int(term.op == "odd"), evaluate=False)
        case "even" | "odd" | "defined":
            return Predicate(Str(term.op), *args)
        case "call" if term.boolean:
            return Predicate(Str(term.value.name), *args)
        case "call":
            return sympy.Function(term.value.name, real=True)(*args)
        case "if" if term.boolean:
            return _unevaluated(sympy.ITE, *args)
        case "if":
            condition, value, other = args
            if condition.is_Relational and all(side.is_Rational for side in condition.args):
                condition = condition.doit()  # Piecewise's methods fail on a comparison of numerals such as 0 < 2
            rest = other.args if term.args[2].op == "if" else [_unevaluated(ExprCondPair, other, sympy.true)]
            return _unevaluated(sympy.Piecewise, _unevaluated(ExprCondPair, value, condition), *rest)
        case "sum":
            return _sum(*args)
        case "not" | "implies":
            return _unevaluated(CLASSES[term.op], *args)
    return CLASSES[term.op](*args, evaluate=False)


def _unevaluated(cls: Any, *args: Any) -> Any:
    """For the classes whose constructors rewrite their arguments in spite of `evaluate=False`."""
    return sympy.Basic.__new__(cls, *args)


def _is_whole(term: Term) -> bool:
    return all(
        part.op in ("int", "+", "*", "neg") or (part.op == "num" and part.value.denominator == 1)
        for part in terms.subterms(term)
    )


def _sum(index: Any, low: Any, high: Any, summand: Any) -> Any:
    # SymPy gives a sum with reversed bounds a value other than 0.
    if not (low.is_Integer and high.is_Integer and high >= low - 1):
        empty = low - 1 if low.is_Integer else sympy.Add(low, -1, evaluate=False)
        high = sympy.Max(high, empty, evaluate=False)
    total = _unevaluated(sympy.Sum, summand, sympy.Tuple(index, low, high))
    total.is_commutative = True
    return total
