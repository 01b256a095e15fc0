"""Which letters may stand for things that do not commute, and whether an identity needs them to."""

import re
import unicodedata
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterator
from functools import reduce

from workbench.audit.reading import is_known
from workbench.kernel.algebra import Algebra
from workbench.kernel.numbers import Undecided
from workbench.kernel.polynomials import MAX_PRODUCTS, ONE, Poly
from workbench.kernel.terms import Term, subterms

_NAME = r"(?<![\\A-Za-z_^])([A-Za-z](?:_\w|_\{\w+\})?)"
_SIGNS_OF_A_MATRIX = re.compile(
    rf"{_NAME}(?:\^\{{?(?:T\b|\\top|\\intercal|\\dagger|\\math[a-z]+\{{T\}})"
    r"|\\in(?:\\mathbb\{?[RC]\}?|\\[RC])\^|\\in(?:\\mathrm\{)?(?:M|GL|SL|SO)\b|&?=(?:\\left[(\[])?\\begin\{\w?matrix)"
)
_CALLED_A_MATRIX = re.compile(
    r"\b(?:matri(?:x|ces)|vectors?|operators?|quaternions?|tensors?|permutations?)(?:[\s,~]|and|§)*$", re.I
)
_SAID_TO_BE = re.compile(r"(?:[\s,]|and|\$[^$]*\$)*(?:is|are|be)\b[^.;]{0,50}?\b(matri(x|ces)|vectors?|operators?)\b")
_OPERATOR = re.compile(r"_hat|^σ_[xyz]$")  # as physicists write them
NONCOMMUTATIVE = re.compile(
    r"non-?commut|non-?abelian|quaternion|commutator|Lie algebra|\b(?:a|the) (?:group|ring) \$", re.I
)


class Kinds:
    """What the document shows of each name. The nearest sign before a place counts, or else the first after it."""

    def __init__(self, abstract: bool) -> None:
        self._abstract = abstract  # the document is about groups or rings, whose elements have small letters
        self._signs: dict[str, list[tuple[int, bool]]] = defaultdict(list)

    def note_formula(self, place: int, latex: str, before: str, after: str) -> None:
        found = _SIGNS_OF_A_MATRIX.findall(latex)
        if _CALLED_A_MATRIX.search(before[-60:]) or _SAID_TO_BE.match(after):
            found += re.findall(_NAME, re.split(r"=|\\in", latex)[0])
        for name in found:
            self._signs[re.sub("[{}]", "", name)].append((place, True))

    def note_link(self, place: int, link: Term) -> None:
        for name in _numbers(link):
            self._signs[name].append((place, False))

    def settle(self) -> None:
        for signs in self._signs.values():
            signs.sort()

    def shown_as_matrix(self, name: str, place: int) -> bool | None:
        if _is_bold(name):
            return True
        signs = self._signs.get(name)
        return signs[max(0, bisect_right(signs, (place, True)) - 1)][1] if signs else None

    def may_be_matrix(self, name: str, place: int) -> bool:
        shown = False if name[0] in "EP" and "(" in name else self.shown_as_matrix(name, place)
        return (
            (name[0].isupper() or bool(_OPERATOR.search(name)) or (self._abstract and name[0].isascii()))
            if shown is None
            else shown
        )


def _is_bold(name: str) -> bool:
    return "BOLD" in unicodedata.name(name[0], "") or "_vec" in name


def _numbers(link: Term) -> Iterator[str]:
    """Names in places where only a number can stand. Matrices are ordered too, but not with < or by a number."""
    for term in subterms(link):
        places: tuple[Term, ...] = ()
        if term.op in ("min", "max", "floor", "ceil", "even", "odd", "<", ">", "<=", ">="):
            places = term.args
        elif term.op == "/":
            places = term.args[1:]
        elif term.op == "sum":
            places = term.args[1:3]
        elif is_known(term) and term.value.name in ("binomial", "factorial"):
            places = term.args
        for place in places:
            yield from _ingredients(place)


def _ingredients(term: Term) -> Iterator[str]:
    if term.op in ("real", "int"):
        yield term.value
    for arg in term.args if term.op in ("+", "*", "neg", "/") else term.args[:1] if term.op == "^" else ():
        yield from _ingredients(arg)


Words = dict[tuple[Term, ...], Poly]  # products of matrices in their order, each with its coefficient


def needs_commuting(link: Term, may_be_matrix: Callable[[str], bool], dotted: bool) -> list[str]:
    """The names that have to be numbers for an equation that is true of numbers to hold; none if any will do."""

    def named(term: Term) -> set[str]:
        if term.op == "call" and not is_known(term):  # E[X] and rank(A) are numbers
            name = term.value.name
            return {name} if name[0] not in "EP𝔼ℙ" and not name[1:2].isalpha() and may_be_matrix(name) else set()
        return {term.value} if term.op == "real" and may_be_matrix(term.value) else set().union(*map(named, term.args))

    matrices = named(link)
    under_bars = any(term.op == "abs" and named(term) for term in subterms(link))
    if link.op != "=":  # AB = 0 does not make A or B zero
        products = (term for term in subterms(link) if term.op in ("*", "^", "abs"))
        mixed = any(named(x) and (x.op != "*" or sum(bool(y.free) for y in x.args) > 1) for x in products)
        return sorted(matrices) if mixed else []
    if len(matrices) < 2 and not under_bars:
        return []
    if dotted and sum(map(_is_bold, matrices)) > 1:  # scalar and vector products do not even associate
        return sorted(matrices)
    algebra = Algebra()

    def times(x: Words, y: Words) -> Words:
        if len(x) * len(y) > MAX_PRODUCTS // 50:
            raise Undecided("too many products")
        return reduce(_plus, ({u + v: p * q for v, q in y.items()} for u, p in x.items()), {})

    def words(term: Term) -> Words:
        op, args = term.op, term.args
        if not named(term):
            return {(): algebra.poly(term)}
        if op in ("+", "*"):
            return reduce(_plus if op == "+" else times, map(words, args))
        if op == "neg":
            return times({(): -ONE}, words(args[0]))
        if op == "/" and not named(args[1]):
            return times({(): algebra.poly(Term("/", algebra.term(ONE), args[1]))}, words(args[0]))
        if op == "^" and args[1].op == "num" and args[1].value in range(1, 10):
            return reduce(times, [words(args[0])] * int(args[1].value))
        return {(term,): ONE}

    try:
        return sorted(matrices) if any(words(Term("+", link.args[0], Term("neg", link.args[1]))).values()) else []
    except Undecided:
        return sorted(matrices)


def _plus(x: Words, y: Words) -> Words:
    return x | {word: x.get(word, Poly()) + poly for word, poly in y.items()}
