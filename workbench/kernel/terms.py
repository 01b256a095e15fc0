"""Formulas as their authors wrote them, and claims about them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from importlib import import_module
from typing import Any, NamedTuple
from weakref import WeakValueDictionary

COMPARISONS = ("=", "!=", "<", "<=", ">", ">=")

# Each operator's arguments, as a pattern over n (number) and b (truth value), and its result.
# `a - b` is +(a, neg(b)); sum(k, lo, hi, term) binds k in term.
SIGNATURES = {
    **dict.fromkeys(("num", "int", "real"), ("", "n")),
    **dict.fromkeys(("neg", "abs", "floor", "ceil", "sqrt"), ("n", "n")),
    **dict.fromkeys(("/", "^", "mod"), ("nn", "n")),
    **dict.fromkeys(("+", "*", "min", "max"), ("n+", "n")),
    **dict.fromkeys(COMPARISONS, ("nn", "b")),
    **dict.fromkeys(("even", "odd"), ("n", "b")),
    **dict.fromkeys(("and", "or"), ("b*", "b")),
    **dict.fromkeys(("implies", "iff"), ("bb", "b")),
    "not": ("b", "b"),
    "defined": ("[nb]", "b"),
    "sum": ("nnnn", "n"),
    "gap": ("n", "n"),  # never written by an author: see `laws.definedness`
    "if": ("bnn|bbb", "like its branches"),
    "call": ("n*", "like its body"),
}


class Definition(NamedTuple):
    """A named formula in its parameters alone. Without a body it is an opaque real function.

    Only the first `shown` arguments of a call are written; the rest carry the variables that the author's
    formula took from its surroundings, so that a substitution reaches them.
    """

    name: str
    parameters: tuple[Term, ...]
    body: Term | None
    domain: Term
    shown: int


class Term:
    """A well-typed formula. Terms are interned: equal terms are one object. Nothing is simplified.

    `value` is the Fraction of a `num`, the name of an `int` or `real` variable, or the Definition of a `call`.
    """

    __slots__ = ("__weakref__", "args", "boolean", "free", "op", "value")
    op: str
    args: tuple[Term, ...]
    value: Any
    boolean: bool
    free: frozenset[Term]

    def __new__(cls, op: str, *args: Term, value: Any = None) -> Term:
        if (term := _INTERNED.get((op, args, value))) is None:
            term = object.__new__(cls)
            term.op, term.args, term.value, term.boolean = op, args, value, _is_boolean(op, args, value)
            scopes = [arg.free for arg in args]
            if op == "sum":
                scopes = [scopes[1], scopes[2], scopes[3] - scopes[0]]
            term.free = frozenset([term]) if op in ("int", "real") else frozenset().union(*scopes)
            _INTERNED[op, args, value] = term
        return term

    def __reduce__(self) -> tuple[Callable[..., Term], tuple[Any, ...]]:
        return _rebuild, (self.op, self.args, self.value)

    def __repr__(self) -> str:
        head = self.value.name if self.op == "call" else self.op
        return str(self.value) if self.op in ("num", "int", "real") else f"{head}({', '.join(map(repr, self.args))})"

    def _repr_latex_(self) -> str:
        """For Jupyter. The printer is no part of the kernel, and is looked up only when a notebook asks."""
        return f"$\\displaystyle {import_module('workbench.notation').to_latex(self)}$"


_INTERNED: WeakValueDictionary[tuple[Any, ...], Term] = WeakValueDictionary()


def _rebuild(op: str, args: tuple[Term, ...], value: Any) -> Term:
    return Term(op, *args, value=value)


def _is_boolean(op: str, args: tuple[Term, ...], value: Any) -> bool:
    """Whether the term is a truth value. Raises ValueError if it is no term at all."""
    pattern, result = SIGNATURES[op]
    if not re.fullmatch(pattern, "".join("nb"[arg.boolean] for arg in args)):
        raise ValueError(f"wrong number or kind of arguments for '{op}'")
    if type(value) is not {"num": Fraction, "int": str, "real": str, "call": Definition}.get(op, type(None)):
        raise ValueError(f"wrong value for '{op}'")
    if op == "sum" and args[0].op != "int":
        raise ValueError("a sum runs over an integer variable")
    if isinstance(value, Definition):
        name, parameters, body, domain, _ = value
        if len(args) != len({p.value for p in parameters if p.op == "real"}) or len(args) != len(parameters):
            raise ValueError(f"'{name}' needs distinct real parameters, and an argument for each")
        if not domain.boolean or not domain.free | (body or domain).free <= set(parameters):
            raise ValueError(f"'{name}' is not a formula in its parameters alone")
        return bool(body and body.boolean)
    return args[1].boolean if op == "if" else result == "b"


TRUE, FALSE = Term("and"), Term("or")


def number(value: int | Fraction) -> Term:
    return Term("num", value=Fraction(value))


def variable(name: str, integer: bool) -> Term:
    """A variable carries its sort. A definition's parameters are real: its domain can ask for more."""
    return Term("int" if integer else "real", value=name)


def is_integer(term: Term) -> Term:
    return Term("=", Term("floor", term), term)


def holds(formula: Term) -> Term:
    """True where the formula is true; false, rather than undefined, everywhere else."""
    return Term("and", Term("defined", formula), formula)


def conjuncts(*formulas: Term) -> Iterator[Term]:
    for formula in formulas:
        yield from conjuncts(*formula.args) if formula.op == "and" else [formula]


def subterms(*terms: Term) -> Iterator[Term]:
    """Every distinct subterm, arguments first and from left to right. Definitions are not entered."""
    seen: set[Term] = set()

    def visit(term: Term) -> Iterator[Term]:
        if term not in seen:
            seen.add(term)
            for arg in term.args:
                yield from visit(arg)
            yield term

    for term in terms:
        yield from visit(term)


def substitute(term: Term, values: Mapping[Term, Term]) -> Term:
    """Replace free variables, all at once, renaming the index of a sum where it would capture one."""
    done = dict(values)

    def visit(term: Term) -> Term:
        if term not in done and not term.free.isdisjoint(values):
            if term.op == "sum":
                index, low, high, body = term.args
                inner = {v: values.get(v, v) for v in body.free if v is not index}
                taken, fresh = {v.value for value in inner.values() for v in value.free}, index
                while fresh.value in taken:
                    fresh = variable(fresh.value + "'", integer=True)
                done[term] = Term("sum", fresh, visit(low), visit(high), substitute(body, inner | {index: fresh}))
            else:
                done[term] = Term(term.op, *map(visit, term.args), value=term.value)
        return done.get(term, term)

    return visit(term)


def unfold(call: Term, part: Term) -> Term:
    """The body or the domain of a definition, at the arguments of a call."""
    return substitute(part, dict(zip(call.value.parameters, call.args, strict=True)))


class Claim(NamedTuple):
    """Wherever every hypothesis is defined and true, the goal is defined and true."""

    hypotheses: tuple[Term, ...]
    goal: Term

    @property
    def variables(self) -> tuple[Term, ...]:
        """The free variables, in the order in which they are first written."""
        free = self.goal.free.union(*(hypothesis.free for hypothesis in self.hypotheses))
        return tuple(term for term in subterms(*self.hypotheses, self.goal) if term in free)
