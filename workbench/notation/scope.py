"""Declarations and definitions, and the reading of formulas under them."""

from __future__ import annotations

import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, TypeAlias, Unpack

from workbench.kernel.terms import Claim, Definition, Term, substitute
from workbench.notation import definitions
from workbench.notation.cursor import KINDS
from workbench.notation.declarations import (
    Names,
    Structures,
    declare,
    describe,
    is_sympy,
    listed,
    name_text,
    parser_for,
)
from workbench.notation.errors import NotationError
from workbench.notation.limits import FRAMES, TOO_DEEP, Gauge
from workbench.notation.parser import Parser
from workbench.notation.shapes import refuse_misfits, size_conditions
from workbench.notation.text import number_term
from workbench.notation.vocabulary import OUTCOME, Vocabulary

if TYPE_CHECKING:
    from sympy import Basic

Source: TypeAlias = "str | Term | int | Fraction | Basic"


class Scope:
    """The variables and definitions that formulas may use. Immutable: each addition gives a new scope."""

    def __init__(
        self, integers: Names = (), reals: Names = (), *, implicit: bool = False, **structures: Unpack[Structures]
    ) -> None:
        self._vocabulary = Vocabulary(implicit)
        declare(self._vocabulary, integers, reals, structures)

    @classmethod
    def of(cls, vocabulary: Vocabulary) -> Scope:
        scope = cls()
        scope._vocabulary = vocabulary
        return scope

    def __reduce__(self) -> tuple[object, ...]:
        return Scope.of, (self._vocabulary,)

    def __repr__(self) -> str:
        return f"<Scope of {', '.join(self._vocabulary.meanings) or 'nothing'}>"

    @property
    def implicit(self) -> bool:
        """Whether undeclared names are taken for real variables."""
        return self._vocabulary.implicit

    @cached_property
    def variables(self) -> Mapping[str, Term]:
        return MappingProxyType(self._vocabulary.variables)

    @cached_property
    def definitions(self) -> Mapping[str, Definition]:
        return MappingProxyType({k: v for k, v in self._vocabulary.meanings.items() if isinstance(v, Definition)})

    def declare(self, integers: Names = (), reals: Names = (), **structures: Unpack[Structures]) -> Scope:
        vocabulary = self._vocabulary.copy()
        declare(vocabulary, integers, reals, structures)
        return Scope.of(vocabulary)

    def declare_constants(self, constants: Names) -> Scope:
        """Those that are not declared yet are real, unless they are SymPy's symbols and say otherwise."""
        given = list(several(constants))
        names = [name for x in given if not is_sympy(x) for name in listed(x) if name not in self.variables]
        return self.declare(
            reals=names, symbols=[x for x in given if is_sympy(x) and name_text(x) not in self.variables]
        )

    def with_matrices(self) -> Scope:
        """The same names, in formulas that may hold operations on matrices even if no matrix is declared."""
        vocabulary = self._vocabulary.copy()
        vocabulary.matrices = True
        return Scope.of(vocabulary)

    def define(self, definition: Source, domain: Source | None = None) -> Scope:
        """Add `f(x, y) = body`, perhaps followed by `for condition`, or `name = body`; in SymPy, an `Eq`."""
        return self._introduce(definition, domain, (), opaque=False)

    def opaque(self, head: Source, domain: Source | None = None, *, arguments: Names = ()) -> Scope:
        """Add a real function with no formula: `λ(M, N)`, or a bare `λ` that depends on the variables `arguments`."""
        return self._introduce(head, domain, arguments, opaque=True)

    def parse(self, source: Source) -> Term:
        return _read(source, self._scratch(), None)

    def formula(self, source: Source) -> Term:
        """A truth value."""
        return _read(source, self._scratch(), True)

    def expression(self, source: Source) -> Term:
        """A number."""
        return _read(source, self._scratch(), False)

    def assumed_of(self, claim: Claim) -> tuple[Term, ...]:
        """What SymPy assumes of the claim's variables that were declared as its symbols, unless the claim has that."""
        assumed = (formula for x in claim.variables for formula in self._vocabulary.assumptions.get(x, ()))
        return tuple(formula for formula in assumed if formula not in claim.hypotheses)

    def call(self, name: str) -> Term:
        """A definition at its own parameters."""
        definition = self.definitions[name]
        hidden = self._vocabulary.hidden_arguments(definition)
        outer = dict(zip(definition.parameters[definition.shown :], hidden, strict=True))
        shown = (substitute(parameter, outer) for parameter in definition.parameters[: definition.shown])
        return Term("call", *shown, *hidden, value=definition)

    def _scratch(self) -> Vocabulary:
        return self._vocabulary.copy() if self.implicit else self._vocabulary

    def _introduce(self, written: Source, domain: Source | None, arguments: Names, opaque: bool) -> Scope:
        source, formula = (name_text(written), None) if opaque else _definition(written)
        vocabulary = self._vocabulary.copy()
        parser = parser_for(source, vocabulary)
        name, markers = _head(parser, opaque)
        parser.defining, parser.bound = name, markers
        body, conditions = None, list[Term]()
        with _shallow(source):
            if formula is not None:
                body = _read(formula, vocabulary, None, markers, name)
            elif not opaque:
                if not parser.accept(":=", "iff"):
                    parser.expect("=")
                body = parser.term()
            if parser.accept("for"):
                while not conditions or parser.accept(","):
                    conditions.append(parser.term(boolean=True))
        parser.expect("")
        if domain is not None:
            conditions.append(_read(domain, vocabulary, True, markers, name))
        vocabulary.refuse_lookalikes()
        condition = conditions[0] if len(conditions) == 1 else Term("and", *conditions)

        given = [_argument(vocabulary, text) for text in listed(arguments)]
        if body is None and any(x.op not in ("int", "real") for x in (*given, *condition.free)):
            raise NotationError(f"'{name}' is opaque, so it can depend on numbers only", source)
        definition, _ = definitions.closed(name, [*markers.values()], body, condition, given, parser.binder_name)
        if name in vocabulary.meanings:
            raise NotationError(f"'{name}' is used in its own definition", source)
        vocabulary.add(name, definition)
        return Scope.of(vocabulary)


def _definition(written: Source) -> tuple[str, Source | None]:
    """Its text. Of one in SymPy, that is only its head, and its formula comes apart."""
    if isinstance(written, str):
        return written, None
    if not is_sympy(written):
        cause = "a definition is text such as 'f(x) = x^2', or SymPy's Eq(f(x), x**2)"
        raise NotationError(f"{cause}, not {type(written).__name__}")
    from workbench.notation.sympy_declarations import sides

    return sides(written)


def read_claim(
    goal: Source,
    *,
    integers: Names = (),
    reals: Names = (),
    assume: Source | Iterable[Source] = (),
    define: Source | Iterable[Source] = (),
    constants: Names = (),
    **structures: Unpack[Structures],
) -> tuple[Claim, Scope]:
    """A claim, and the scope it was read in. If no variable is declared, every new name is a real variable.

    The hypotheses end with one for each size that may be negative. In a single claim, a constant is a variable: real,
    unless it is declared otherwise.
    """
    scope = Scope(integers, reals, **structures).declare_constants(constants)
    if not scope.variables:
        scope = Scope(implicit=True)
    for count, definition in enumerate(several(define), 1):
        with within(f"definition {count}"):
            scope = scope.define(definition)
    vocabulary, hypotheses = scope._scratch(), []
    for count, hypothesis in enumerate(several(assume), 1):
        with within(f"hypothesis {count}"):
            hypotheses.append(_read(hypothesis, vocabulary, True))
    with within("the claim"):
        claim = Claim(tuple(hypotheses), _read(goal, vocabulary, True))
    claim = Claim((*hypotheses, *scope.assumed_of(claim)), claim.goal)
    refuse_misfits(claim)
    return Claim((*claim.hypotheses, *size_conditions(claim)), claim.goal), Scope.of(vocabulary)


def several(sources: Source | Iterable[Source]) -> Iterable[Source]:
    return sources if isinstance(sources, Iterable) and not isinstance(sources, str) else [sources]


@contextmanager
def within(place: str) -> Iterator[None]:
    try:
        yield
    except NotationError as error:
        raise error.within(place) from None


@contextmanager
def _shallow(source: str | None) -> Iterator[None]:
    """For a caller who has used up much of the stack, and for SymPy expressions, which nothing has measured yet."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, FRAMES))
    try:
        yield
    except RecursionError:
        raise NotationError(TOO_DEEP, source) from None
    finally:
        sys.setrecursionlimit(limit)


def _read(
    source: Source,
    vocabulary: Vocabulary,
    boolean: bool | None,
    bound: Mapping[str, Term] = MappingProxyType({}),
    defining: str | None = None,
) -> Term:
    if isinstance(source, str):
        parser = parser_for(source, vocabulary)
        parser.bound, parser.defining = bound, defining
        with _shallow(source):
            term = parser.whole(boolean)
        vocabulary.refuse_lookalikes()
    else:
        with _shallow(None):
            term = Gauge().check(_convert(source, vocabulary, bound))
    if boolean is not None and term.boolean != boolean:
        raise NotationError(f"expected {KINDS[boolean]}, but this is {KINDS[term.boolean]}")
    if OUTCOME in term.free and defining is None:
        cause = "a random variable stands inside E, Var, Cov or Pr; for what holds surely, write Pr(...) = 1"
        raise NotationError(cause, source if isinstance(source, str) else None)
    return term


def _convert(source: Source, vocabulary: Vocabulary, bound: Mapping[str, Term]) -> Term:
    if isinstance(source, Term):
        for v in source.free:
            if v.value not in bound and vocabulary.meanings.get(v.value, v) is not v:
                raise NotationError(f"the term's {v.op} variable '{v.value}' is declared as something else here")
        return substitute(source, {v: bound[v.value] for v in source.free if v.value in bound})
    if isinstance(source, bool):
        raise NotationError(
            f"the formula has already collapsed to {source}: write it as a string, or with SymPy's Eq in place of =="
        )
    if isinstance(source, int | Fraction):
        return number_term(source)
    if isinstance(source, float):
        raise NotationError(f"the float {source} is not exact: write it as a string or a Fraction")
    if is_sympy(source):
        from workbench.notation.sympy_reader import read_sympy

        return read_sympy(source, vocabulary, bound)
    raise NotationError(f"a formula is a string or a SymPy expression, not {type(source).__name__}")


def _argument(vocabulary: Vocabulary, name: str) -> Term:
    return vocabulary.infer(name) if vocabulary.implicit and not vocabulary.find(name) else vocabulary.variable(name)


def _head(parser: Parser, opaque: bool) -> tuple[str, dict[str, Term]]:
    """A definition's name, and a stand-in for each parameter. One that is named after a matrix has its shape."""
    name, markers = parser.new_name(), dict[str, Term]()
    if earlier := parser.vocabulary.meanings.get(name.text):
        raise parser.error(f"'{name.text}' is already {describe(earlier)}", name)
    for parameter in parser.parameters():
        if parameter.text in (name.text, *markers):
            raise parser.error(f"the name '{parameter.text}' is used twice", parameter)
        namesake = None if opaque else parser.vocabulary.variables.get(parameter.text)
        markers[parameter.text] = definitions.stand_in(parameter.text, namesake)
    return name.text, markers
