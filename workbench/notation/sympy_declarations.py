"""SymPy's symbols, functions and equations, where a declaration or a definition is expected."""

from typing import Any

import sympy
from sympy.core.function import AppliedUndef, UndefinedFunction

from workbench.kernel.terms import Term, compare, number, variable
from workbench.notation.errors import NotationError
from workbench.notation.sympy_reader import read_name, read_sympy, refuse_collapsed
from workbench.notation.vocabulary import Vocabulary

# The first that SymPy knows of a symbol implies any later one that it knows.
_SIGNS = (
    ("zero", "="),
    ("positive", ">"),
    ("negative", "<"),
    ("nonnegative", ">="),
    ("nonpositive", "<="),
    ("nonzero", "!="),
)


def name_of(named: Any) -> str:
    """`f(x, 2)` for a function at some arguments, and otherwise just the name."""
    if isinstance(named, AppliedUndef | sympy.Indexed):
        head, arguments = (named.base, named.indices) if isinstance(named, sympy.Indexed) else (named.func, named.args)
        return f"{name_of(head)}({', '.join(str(x) if x.is_Rational else name_of(x) for x in arguments)})"
    if isinstance(named, sympy.Dummy) or not isinstance(
        named, sympy.Symbol | sympy.MatrixSymbol | sympy.IndexedBase | UndefinedFunction
    ):
        raise NotationError(f"expected a SymPy symbol, or a function of symbols, but this is {named}")
    return read_name(named.name)


def sides(definition: Any) -> tuple[str, Any]:
    """What an equation defines, and the formula."""
    refuse_collapsed(definition)
    if not isinstance(definition, sympy.Eq):
        raise NotationError(f"in SymPy, a definition is an equation such as Eq(f(x), x**2), not {definition}")
    return name_of(definition.lhs), definition.rhs


def with_sizes(symbol: Any) -> list[tuple[Any, bool | None]]:
    """The symbols that declaring this one declares, each with whether it has to be an integer."""
    if not isinstance(symbol, sympy.MatrixSymbol):
        return [(symbol, None)]
    sizes = sorted(sympy.Tuple(*symbol.shape).free_symbols, key=str)
    return [*((size, True) for size in sizes), (symbol, None)]


def declared(symbol: Any, integer: bool | None, vocabulary: Vocabulary) -> tuple[Term, tuple[Term, ...]]:
    """The variable, and what the symbol's assumptions say of it. Without `integer`, they also give its sort."""
    if isinstance(symbol, sympy.MatrixSymbol):
        return Term("matrix", *(read_sympy(size, vocabulary, {}) for size in symbol.shape), value=name_of(symbol)), ()
    if isinstance(symbol, sympy.IndexedBase | sympy.Indexed):
        base, indices = (symbol.base, symbol.rank) if isinstance(symbol, sympy.Indexed) else (symbol, 1)
        if base.is_integer or any(getattr(base, f"is_{name}") for name, _ in _SIGNS):
            raise NotationError(f"the sequence {base} has assumptions: state them as hypotheses")
        return Term("sequence", number(indices), value=name_of(base)), ()
    if not isinstance(symbol, sympy.Symbol):
        raise NotationError(f"a variable is a Symbol, a MatrixSymbol or an IndexedBase, not {symbol}")
    if integer is False and symbol.is_integer:
        raise NotationError(f"the symbol {symbol} is an integer, but is among the reals")
    x = variable(name_of(symbol), bool(integer or symbol.is_integer))
    return x, _assumptions(symbol, x)


def _assumptions(symbol: Any, x: Term) -> tuple[Term, ...]:
    unsaid = {
        "not real": symbol.is_real is False,
        "no integer": symbol.is_integer is False,
        "algebraic or rational": symbol.is_algebraic and not symbol.is_integer,
        "composite": symbol.is_composite,
    }
    if assumed := next((what for what, holds in unsaid.items() if holds), None):
        raise NotationError(f"the symbol {symbol} is assumed to be {assumed}, which is no hypothesis of the notation")
    signs = [compare(x, relation) for name, relation in _SIGNS if getattr(symbol, f"is_{name}")]
    kinds = (("even", symbol.is_even and not symbol.is_zero), ("odd", symbol.is_odd), ("isprime", symbol.is_prime))
    return *signs[:1], *(Term(op, x) for op, holds in kinds if holds)
