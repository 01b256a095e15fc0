"""Declaring variables of each sort."""

import re
import sys
from collections.abc import Iterable, Iterator, Mapping
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

from workbench.kernel.terms import UNIT, Definition, Term, number, variable
from workbench.notation.errors import NotationError
from workbench.notation.overloading import refuse_as_size
from workbench.notation.parser import Parser
from workbench.notation.tokens import tokenise
from workbench.notation.vocabulary import DISTRIBUTION, Vocabulary
from workbench.phrases import hint

if TYPE_CHECKING:
    from sympy import Basic

Names: TypeAlias = "str | Basic | Iterable[str | Basic]"
Shaped: TypeAlias = "Mapping[str, str | int] | Names"  # {"A": "m × n"}, or "A, B: m × n"


class Structures(TypedDict, total=False):
    """The variables that are no plain numbers."""

    sequence: Names  # "a(i), S(i, j)"
    vector: Shaped  # {"x": "d"}
    matrix: Shaped  # {"A": "m × n"}
    random: Names
    symbols: Names  # SymPy's, of any sort


PLURALS = {"sequences": "sequence", "vectors": "vector", "matrices": "matrix"}
_IN_SYMPY = {"sequence": "sequence", "vector": "matrix", "matrix": "matrix"}  # the operator of each
_SORTS = {
    "int": "an integer variable",
    "real": "a real variable",
    "sequence": "a sequence",
    "matrix": "a matrix",
    "random": "a random variable",
}


def describe(meaning: Term | Definition) -> str:
    return "defined" if isinstance(meaning, Definition) else _SORTS[meaning.op]


def declare(vocabulary: Vocabulary, integers: Names, reals: Names, structures: Mapping[str, Any]) -> None:
    for names, integer in ((integers, True), (reals, False)):
        for name in _each(names):
            if is_sympy(name):
                _declare_symbol(vocabulary, name, integer)
            else:
                for own in listed(name):
                    _add(vocabulary, variable(own, integer))
    for keyword, given in structures.items():
        match PLURALS.get(keyword, keyword):
            case sort if sort == "symbols" or (sort in _IN_SYMPY and any(map(is_sympy, _each(given)))):
                for symbol in _each(given):
                    _declare_symbol(vocabulary, symbol, None, _IN_SYMPY.get(sort))
                continue
            case "sequence":
                variables = _sequences(given)
            case "random":
                variables = (Term("random", value=name) for name in listed(given))
            case "vector" | "matrix" as sort:
                variables = _shaped(vocabulary, sort, given)
            case _:
                raise NotationError(f"there is no option '{keyword}'{hint(keyword, Structures.__annotations__)}")
        for x in variables:
            _add(vocabulary, x)
    if vocabulary.random and DISTRIBUTION.value in vocabulary.meanings:
        raise NotationError(f"beside random variables, '{DISTRIBUTION.value}' is the probability: choose another name")


def _add(vocabulary: Vocabulary, x: Term) -> None:
    if (earlier := vocabulary.meanings.get(x.value, x)) is not x:
        raise NotationError(f"'{x.value}' is already {describe(earlier)}")
    vocabulary.add(x.value, x)


def _declare_symbol(vocabulary: Vocabulary, symbol: Any, integer: bool | None, op: str | None = None) -> None:
    if not is_sympy(symbol):
        raise NotationError(f"expected a SymPy symbol, not {type(symbol).__name__}")
    from workbench.notation.sympy_declarations import declared, with_sizes

    for own, is_size in with_sizes(symbol):
        x, assumptions = declared(own, is_size or integer, vocabulary)
        _add(vocabulary, x)
        vocabulary.assumptions[x] = tuple(dict.fromkeys((*vocabulary.assumptions.get(x, ()), *assumptions)))
    if x.op != (op or x.op) or (integer is not None and x.op not in ("int", "real")):
        raise NotationError(f"'{x.value}' is {describe(x)}: give it to symbols=")


def is_sympy(given: object) -> bool:
    """Whoever has made an object of SymPy's has imported it."""
    return "sympy" in sys.modules and isinstance(given, sys.modules["sympy"].Basic)


def name_text(name: object) -> str:
    """A name as it was given, or that of a SymPy symbol."""
    if isinstance(name, str):
        return name
    if not is_sympy(name):
        raise NotationError(f"a name is a string or a SymPy symbol, not {type(name).__name__}")
    from workbench.notation.sympy_declarations import name_of

    return name_of(name)


def _each(given: Any) -> Iterable[Any]:
    return given if isinstance(given, Iterable) and not isinstance(given, str) and not is_sympy(given) else [given]


def _texts(given: Names) -> Iterator[str]:
    return map(name_text, _each(given))


def listed(names: Names) -> Iterator[str]:
    for text in _texts(names):
        parser = parser_for(text, Vocabulary(implicit=False))
        while parser.next.kind != "end":
            if not parser.accept(","):
                yield parser.new_name().text


def _sequences(heads: Names) -> Iterator[Term]:
    """`a(i), S(i, j)`; a bare name has one index."""
    for text in _texts(heads):
        parser = parser_for(text, Vocabulary(implicit=False))
        while parser.next.kind != "end":
            if not parser.accept(","):
                name, indices = parser.new_name().text, parser.parameters()
                yield Term("sequence", number(len(indices) or 1), value=name)


def _shaped(vocabulary: Vocabulary, sort: str, given: Shaped) -> Iterator[Term]:
    example = "x: d" if sort == "vector" else "A: m × n"
    if not isinstance(given, Mapping):
        parts = [part for text in _texts(given) for part in text.split(";") if part.strip()]
        pairs = [re.split("[:=]", part, maxsplit=1) for part in parts]
        if any(len(pair) != 2 for pair in pairs):
            raise NotationError(f"a {sort} is declared with its size, as in '{example}'")
    for names, shape in given.items() if isinstance(given, Mapping) else pairs:
        if not isinstance(shape, str | int):
            raise NotationError(f"a {sort} is declared with its size as text, as in '{example}'")
        sizes = [_size(vocabulary, text) for text in ([str(shape)] if sort == "vector" else _two_sizes(str(shape)))]
        yield from (Term("matrix", *[*sizes, UNIT][:2], value=name) for name in listed(names))


def _two_sizes(shape: str) -> list[str]:
    for separator in ("×", r"\\times", r"\sby\s", r"\s[xX]\s", r"(?<=\w)x(?=\w)", r"\*", ","):
        if len(sizes := re.split(separator, shape)) == 2:
            return sizes
    raise NotationError(f"a shape is written 'm × n' or 'm by n', not {shape!r}")


def _size(vocabulary: Vocabulary, text: str) -> Term:
    """A size that is just a new name declares an integer."""
    parser = parser_for(text, vocabulary)
    if [token.kind for token in parser.tokens] == ["name", "end"] and not vocabulary.find(parser.next.text):
        _add(vocabulary, variable(parser.next.text, integer=True))
    size = parser.whole(boolean=False)
    if any(x.op != "int" for x in size.free):
        raise NotationError(f"the size '{text.strip()}' has to be made of integer variables")
    refuse_as_size(size)
    return size


_ESCAPED = re.compile("\frac|\begin|\big|\bar|\bmod|\alpha|\times|\tfrac|\text|\right|\rfloor|\rceil|\rvert")  # not raw


def parser_for(source: str, vocabulary: Vocabulary) -> Parser:
    """A formula with a backslash or a dollar sign is LaTeX."""
    if escape := _ESCAPED.search(source):
        raise NotationError('Python took this backslash for an escape: write LaTeX as r"..."', source, escape.start())
    if "\\" not in source and "$" not in source:
        return Parser(source, tokenise(source), vocabulary)
    from workbench.notation.latex_parser import LatexParser
    from workbench.notation.latex_tokens import tokenise_latex

    return LatexParser(source, tokenise_latex(source), vocabulary)
