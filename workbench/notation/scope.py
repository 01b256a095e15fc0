"""Declarations and definitions, and the reading of formulas under them."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from fractions import Fraction
from functools import cached_property
from types import MappingProxyType
from typing import TYPE_CHECKING, TypeAlias

from workbench.kernel.terms import TRUE, Claim, Definition, Term, substitute, subterms, variable
from workbench.notation.errors import NotationError
from workbench.notation.limits import TOO_DEEP, Gauge
from workbench.notation.matrix_parser import MatrixParser
from workbench.notation.parser import KINDS, Parser
from workbench.notation.text import number_term
from workbench.notation.tokens import tokenise
from workbench.notation.vocabulary import Vocabulary

if TYPE_CHECKING:
    from sympy import Basic

Source: TypeAlias = "str | Term | int | Fraction | Basic"
Names: TypeAlias = str | Iterable[str]

_ESCAPED = re.compile("\frac|\begin|\big|\bar|\bmod|\alpha|\times|\tfrac|\text|\right|\rfloor|\rceil|\rvert")  # not raw


class Scope:
    """The variables and definitions that formulas may use. Immutable: each addition gives a new scope."""

    def __init__(self, integers: Names = (), reals: Names = (), *, implicit: bool = False) -> None:
        self._vocabulary = Vocabulary(implicit)
        _declare(self._vocabulary, integers, reals)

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

    def declare(self, integers: Names = (), reals: Names = ()) -> Scope:
        vocabulary = self._vocabulary.copy()
        _declare(vocabulary, integers, reals)
        return Scope.of(vocabulary)

    def with_matrices(self) -> Scope:
        """The same names, in formulas that may also hold blocks, transposes and the other operations on matrices."""
        vocabulary = self._vocabulary.copy()
        vocabulary.matrices = True
        return Scope.of(vocabulary)

    def define(self, definition: str, domain: Source | None = None) -> Scope:
        """Add `f(x, y) = body`, perhaps followed by `for condition`, or `name = body`."""
        return self._introduce(definition, domain, (), opaque=False)

    def opaque(self, head: str, domain: Source | None = None, *, arguments: Names = ()) -> Scope:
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

    def _scratch(self) -> Vocabulary:
        return self._vocabulary.copy() if self.implicit else self._vocabulary

    def _introduce(self, source: str, domain: Source | None, arguments: Names, opaque: bool) -> Scope:
        if not isinstance(source, str):
            raise NotationError(f"a definition is text such as 'f(x) = x^2', not {type(source).__name__}")
        vocabulary = self._vocabulary.copy()
        parser = _parser(source, vocabulary)
        name, markers = _head(parser)
        parser.defining, parser.bound = name, markers
        body, conditions = None, list[Term]()
        with _shallow(source):
            if not opaque:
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

        parts = [*(_argument(vocabulary, text) for text in _names(arguments)), body or TRUE, condition]
        free = frozenset[Term]().union(*(part.free for part in parts)) - set(markers.values())
        hidden = {v: variable(v.value, integer=False) for v in subterms(*parts) if v in free}
        taken, parameters = {v.value for v in hidden}, {}
        for written, marker in markers.items():
            parameters[marker] = variable(parser.binder_name(written, taken), integer=False)
            taken.add(parameters[marker].value)
        parameters |= hidden
        body, condition = body and substitute(body, parameters), substitute(condition, parameters)
        definition = Definition(name, tuple(parameters.values()), body, condition, len(markers))
        if name in vocabulary.meanings:
            raise NotationError(f"'{name}' is used in its own definition", source)
        vocabulary.add(name, definition)
        return Scope.of(vocabulary)


def read_claim(
    goal: Source,
    *,
    integers: Names = (),
    reals: Names = (),
    assume: Source | Iterable[Source] = (),
    define: str | Iterable[str] = (),
) -> tuple[Claim, Scope]:
    """A claim, and the scope it was read in. If no variable is declared, every new name is a real variable."""
    scope = Scope(integers, reals)
    if not scope.variables:
        scope = Scope(implicit=True)
    for count, definition in enumerate([define] if isinstance(define, str) else define, 1):
        with within(f"definition {count}"):
            scope = scope.define(definition)
    vocabulary, hypotheses = scope._scratch(), []
    for count, hypothesis in enumerate(several(assume), 1):
        with within(f"hypothesis {count}"):
            hypotheses.append(_read(hypothesis, vocabulary, True))
    with within("the claim"):
        return Claim(tuple(hypotheses), _read(goal, vocabulary, True)), Scope.of(vocabulary)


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
    try:
        yield
    except RecursionError:
        raise NotationError(TOO_DEEP, source) from None


def _parser(source: str, vocabulary: Vocabulary) -> Parser:
    if escape := _ESCAPED.search(source):
        raise NotationError('Python took this backslash for an escape: write LaTeX as r"..."', source, escape.start())
    if vocabulary.matrices:
        return MatrixParser(source, vocabulary)
    if "\\" not in source and "$" not in source:
        return Parser(source, tokenise(source), vocabulary)
    from workbench.notation.latex_parser import LatexParser
    from workbench.notation.latex_tokens import tokenise_latex

    return LatexParser(source, tokenise_latex(source), vocabulary)


def _read(
    source: Source,
    vocabulary: Vocabulary,
    boolean: bool | None,
    bound: Mapping[str, Term] = MappingProxyType({}),
    defining: str | None = None,
) -> Term:
    if isinstance(source, str):
        parser = _parser(source, vocabulary)
        parser.bound, parser.defining = bound, defining
        with _shallow(source):
            term = parser.whole(boolean)
        vocabulary.refuse_lookalikes()
        return term
    with _shallow(None):
        term = Gauge().check(_convert(source, vocabulary, bound))
    if boolean is not None and term.boolean != boolean:
        raise NotationError(f"expected {KINDS[boolean]}, but this is {KINDS[term.boolean]}")
    return term


def _convert(source: Source, vocabulary: Vocabulary, bound: Mapping[str, Term]) -> Term:
    if isinstance(source, Term):
        for v in source.free:
            if v.value not in bound and vocabulary.meanings.get(v.value, v) is not v:
                raise NotationError(f"the term's {v.op} variable '{v.value}' is declared as something else here")
        return substitute(source, {v: bound[v.value] for v in source.free if v.value in bound})
    if isinstance(source, bool):
        raise NotationError(f"the formula has already collapsed to {source}: write it as a string")
    if isinstance(source, int | Fraction):
        return number_term(source)
    if isinstance(source, float):
        raise NotationError(f"the float {source} is not exact: write it as a string or a Fraction")
    if "sympy" in sys.modules and isinstance(source, sys.modules["sympy"].Basic):
        from workbench.notation.sympy_reader import read_sympy

        return read_sympy(source, vocabulary, bound)
    raise NotationError(f"a formula is a string or a SymPy expression, not {type(source).__name__}")


def _names(names: Names) -> Iterator[str]:
    for text in several(names):
        if not isinstance(text, str):
            raise NotationError(f"the name of a variable is a string, not {type(text).__name__}")
        parser = _parser(text, Vocabulary(implicit=False))
        while parser.next.kind != "end":
            if not parser.accept(","):
                yield parser.new_name().text


def _declare(vocabulary: Vocabulary, integers: Names, reals: Names) -> None:
    for names, integer in ((integers, True), (reals, False)):
        for name in _names(names):
            term = variable(name, integer)
            if (earlier := vocabulary.meanings.get(name, term)) is not term:
                raise NotationError(f"'{name}' is already {_describe(earlier)}")
            vocabulary.add(name, term)


def _describe(meaning: Term | Definition) -> str:
    if isinstance(meaning, Definition):
        return "defined"
    return "an integer variable" if meaning.op == "int" else "a real variable"


def _argument(vocabulary: Vocabulary, name: str) -> Term:
    return vocabulary.infer(name) if vocabulary.implicit and not vocabulary.find(name) else vocabulary.variable(name)


def _head(parser: Parser) -> tuple[str, dict[str, Term]]:
    """A definition's name, and for each parameter a stand-in that no written name can clash with."""
    name, markers = parser.new_name(), dict[str, Term]()
    if earlier := parser.vocabulary.meanings.get(name.text):
        raise parser.error(f"'{name.text}' is already {_describe(earlier)}", name)
    if parser.accept("("):
        while not markers or parser.accept(","):
            parameter = parser.new_name()
            if parameter.text in (name.text, *markers):
                raise parser.error(f"the name '{parameter.text}' is used twice", parameter)
            markers[parameter.text] = variable(f"{parameter.text} ", integer=False)
        parser.expect(")")
    return name.text, markers
