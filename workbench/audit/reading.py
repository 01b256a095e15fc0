"""Other people's formulas, in which nothing is declared. A Reading says which of several meanings to take."""

import re
import unicodedata
from collections.abc import Mapping, Sequence, Set
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from workbench.kernel.terms import COMPARISONS, TRUE, Definition, Term, number, substitute, variable
from workbench.notation import NotationError, names
from workbench.notation.latex_parser import BRACKETS, LatexParser
from workbench.notation.limits import TOO_DEEP
from workbench.notation.tokens import Token
from workbench.notation.vocabulary import Vocabulary

TRIGONOMETRIC = ("sin", "cos", "tan", "cot", "sec", "csc")
ELEMENTARY = ("ln", "log", "lg", "exp", *TRIGONOMETRIC, "sinh", "cosh", "tanh", "arcsin", "arccos", "arctan")
KNOWN = (*ELEMENTARY, "binomial", "factorial")
_GIVEN = r"\mid"
PI = variable("π", integer=False)


class Reading(NamedTuple):
    products: frozenset[str] = frozenset()  # the letters that multiply a bracket after them; others are functions
    reach: int = 0  # of \log and the like: -1 one factor, 0 all adjacent factors, 1 over \cdot, / and ^ too
    base: int | None = None  # of \log, if it is not e
    degrees: bool = False
    families: frozenset[str] = frozenset()  # letters with a running index: x_1 beside x_i is x(1)


class Function(NamedTuple):
    parameters: tuple[Term, ...]
    body: Term


class Names(NamedTuple):
    """What the document's comments have said about its names."""

    integers: Set[str] = frozenset()
    functions: Mapping[str, Function | None] = {}  # None: it has no formula


class Side(NamedTuple):
    term: Term
    bare: frozenset[str]  # names that are seen to stand for numbers
    applied: frozenset[str]  # names before a bracket that may be factors or functions
    called: frozenset[str]  # those of them whose bracket would be needless around a factor
    families: frozenset[str]


@cache
def opaque(name: str, arity: int) -> Definition:
    return Definition(name, tuple(variable(f"x_{k}", integer=False) for k in range(1, arity + 1)), None, TRUE, arity)


def call(name: str, *arguments: Term) -> Term:
    return Term("call", *arguments, value=opaque(name, len(arguments)))


def is_known(term: Term) -> bool:
    """Whether the term is a call of a function that everybody means the same by."""
    return term.op == "call" and term.value.name in KNOWN


def read(tokens: Sequence[Token], declared: Names, reading: Reading, boolean: bool = False) -> Side:
    parser = DocumentParser(tokens, declared, reading)
    try:
        return Side(
            parser.whole(boolean), *map(frozenset, (parser.bare, parser.applied, parser.called, parser.families))
        )
    except RecursionError:
        raise NotationError(TOO_DEEP) from None


def _is_operator(name: str) -> bool:
    r"""Whether it looks like \mathbb{E} or \operatorname{rank}, which act on what follows them."""
    ornate = re.search("DOUBLE-STRUCK|SCRIPT", unicodedata.name(name[0], "")) and name[0] != "ℓ"
    return names.is_word(name) or bool(ornate)


class DocumentParser(LatexParser):
    def __init__(self, tokens: Sequence[Token], declared: Names, reading: Reading) -> None:
        super().__init__("", tokens, Vocabulary(implicit=True))
        self.declared, self.reading = declared, reading
        self.bare: set[str] = set()
        self.applied: set[str] = set()
        self.called: set[str] = set()
        self._indices: set[str] = set()
        self.families = set(reading.families)

    def _named(self, name: Token) -> Term:
        if name.text in self.bound:
            return self.bound[name.text]
        if name.text in self._indices:
            raise self.error(f"it is unclear whether '{name.text}' stands under its sum", name)
        self.bare.add(name.text)
        return variable(name.text, name.text in self.declared.integers)

    def _sum(self, token: Token) -> Term:
        term = super()._sum(token)
        if term.args[0].value not in self.bare:
            self._indices.add(term.args[0].value)
        return term

    def _binomial(self, token: Token, top: Term, bottom: Term) -> Term:
        return call("binomial", top, bottom)

    def _raised(self, base: Term, start: Token) -> Term:
        if self.next.text == "^":
            self._refuse_label(base)
        term = super()._raised(base, start)
        if mark := self.accept("!"):
            if self.next.text == "!":
                raise self.error("a double factorial is not read", mark)
            return super()._raised(call("factorial", self._of_kind(term, False, start)), start)
        return term

    def _refuse_label(self, base: Term) -> None:
        """Not all that is written high is an exponent."""
        caret, position = self.take(), self.position
        script = self._script()
        text, self.position = "".join(token.text for token in script), position - 1
        if base.op == "num" or (base.op == "real" and base.value == "e"):
            return
        if text in ("T", "H", "-T"):
            raise self.error("a transpose is not read", caret)
        if base.op in ("real", "int", "call") and re.fullmatch(r"0|\(\w+([-+]\d)?\)|\[.*\]", text):
            raise self.error(f"the superscript {text} may be a label", caret)

    def _builtin(self, name: Token) -> Term:
        if self.next.text == "_":
            raise self.error(f"'{name.text}' over a set is not read", name)
        term = super()._builtin(name)
        if term.op in ("min", "max") and not term.args[1:]:
            raise self.error(f"'{name.text}' over a set is not read", name)
        return term

    def _symbol(self) -> Term:
        letter = self.take()
        if letter.text in ELEMENTARY:
            return self._elementary(letter)
        self._refuse_differential(letter)
        if letter.text == "Δ" and self.next.kind == "name":
            letter = letter._replace(text="Δ" + self.take().text)
        subscript, marks = self._scripts()
        name = self._spelled(letter, subscript, marks)
        running = name.text not in self.bound and any(
            token.text in {*self.bound, *self._indices} for token in subscript
        )
        if running or (subscript and letter.text in self.families):
            return self._indexed(letter.text, marks, subscript)
        start = self.position
        power = "".join(token.text for token in script) if (script := self.accept("^") and self._script()) else ""
        if self.next.text in BRACKETS and name.text not in self.bound and self._is_function(name.text):
            if letter.text in ("O", "o", "Θ", "Ω", "𝒪"):
                raise self.error("an order of growth is not read", letter)
            if not script:
                return self._event(name) or self._applied(name)
            indices = [self.bound[token.text] for token in script if token.text in self.bound]
            return call(f"{name.text}^{{{power}}}", *indices, *self._arguments(name, 1, 20))
        if _is_operator(name.text) and self._at_operand():
            raise self.error(f"it is unclear what '{name.text}' acts on", letter)
        self.position = start
        bare, term = name.text in self.bare, self._named(name)
        if not bare and self.next.text in BRACKETS:
            self.bare.discard(name.text)
        return term

    def _refuse_differential(self, letter: Token) -> None:
        if letter.text == "δ" and self.next.kind == "name":
            variations = (a.text == "δ" and b.kind == "name" for a, b in pairwise(self.tokens))
            if sum(variations) > 1 and any(token.text in ("/", r"\frac") for token in self.tokens):
                raise self.error("a variation is not read", letter)
        if letter.text == "d" and "d" not in self.declared.integers:
            following = "".join(token.text for token in self.tokens[self.position : self.position + 6])
            if re.match(r"(\^(\d|\{\w\}))?(\}\{d|(?![abcn])[^\W\d_])", following):
                raise self.error("a differential is not read", letter)

    def _outermost(self) -> list[str]:
        """What the bracket ahead holds outside any inner brackets, after the bracket itself."""
        depth, outermost = 0, list[str]()
        for token in self.tokens[self.position : self._closing(self.position)]:
            depth += (token.text in (*BRACKETS, "{")) - (token.text in (*BRACKETS.values(), "}"))
            outermost += [token.text] * (depth == 1)
        return outermost

    def _is_event(self) -> bool:
        outermost = self._outermost()
        return outermost.count("|") % 2 == 1 or any(text in (_GIVEN, ";", *COMPARISONS) for text in outermost)

    def _event(self, name: Token) -> Term | None:
        """P(A|B) and P(X = 1) are numbers, known by how they are written."""
        if not self._is_event() or not (end := self._closing(self.position)):
            return None
        inside = self.tokens[self.position + 1 : end]
        self.position = end + 1
        indices = [self.bound[token.text] for token in inside if token.text in self.bound]
        text = f"{name.text}({''.join('|' if token.text == _GIVEN else token.text for token in inside)})"
        return call(text, *indices) if indices else variable(text, integer=False)

    def _is_function(self, name: str) -> bool:
        outermost = self._outermost()
        if name in self.declared.functions or _is_operator(name) or "," in outermost or self._is_event():
            return True
        if name in ("e", "π") and self.tokens[self.position - 1].text != name:
            return False
        self.applied.add(name)
        if not {"+", "-"} & set(outermost[2:]):
            self.called.add(name)
        return name not in self.reading.products

    def _applied(self, name: Token) -> Term:
        if not (function := self.declared.functions.get(name.text)):
            return call(name.text, *self._arguments(name, 1, 20))
        arguments = self._arguments(name, len(function.parameters), len(function.parameters))
        return self._gauge.check(substitute(function.body, dict(zip(function.parameters, arguments, strict=True))))

    def _indexed(self, name: str, marks: str, subscript: list[Token]) -> Term:
        """`a_{ij}` under a sum over i is a function of i and j."""
        self.families.add(name)
        if all(token.kind != "symbol" for token in subscript):
            subscript = [x for token in subscript for x in (token._replace(kind="symbol", text=","), token)][1:]
        opening, closing = (subscript[0]._replace(kind="symbol", text=bracket) for bracket in "()")
        self._tokens[self.position : self.position] = [opening, *subscript, closing]
        term = call(f"{name}{marks}_", *self._arguments(opening, 1, 20))
        if self.next.text in BRACKETS and (self._closing(self.position) or 0) - self.position == 2:
            raise self.error(f"'{name}' may be a function or a factor here", opening)
        return term

    def _elementary(self, name: Token) -> Term:
        base = self._argument() if name.text == "log" and self.accept("_") else None
        power = self._argument() if self.accept("^") else None
        if power and (power.op != "num" or not power.value):
            raise self.error(f"this superscript on {name.text} may not be a power", name)
        if name.text == "lg" or (name.text == "log" and not base and self.reading.base):
            base = base or number(self.reading.base or 2)
        argument = self._reach(name)
        if name.text in TRIGONOMETRIC and self.reading.degrees:
            argument = Term("/", Term("*", PI, argument), number(180))
        term = Term("/", call("ln", argument), call("ln", base)) if base else call(name.text, argument)
        return self._node(name, "^", term, power) if power else term

    def _reach(self, name: Token) -> Term:
        reach = self.reading.reach
        if self.next.text in (*BRACKETS, "{") and reach <= 0:
            return self._of_kind(self._bracketed(self.take()), False, name)
        factors = [self._factor(False)]
        while reach >= 0:
            ahead = self.tokens[min(self.position + (self.next.text in ("*", "/")), len(self.tokens) - 1)]
            if ahead.text in (*ELEMENTARY, r"\sum"):
                break
            if reach > 0 and (operator := self.accept("*", "/")):
                factors = [self._node(operator, operator.text, self._times(name, factors), self._factor(False))]
            elif self._juxtaposed(dividing=False):
                factors.append(self._factor(False))
            else:
                break
        return self._times(name, factors)
