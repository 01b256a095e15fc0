"""LaTeX tokens to terms: names with their subscripts, and functions with or without brackets."""

import re
import unicodedata
from collections.abc import Sequence

from workbench.kernel.terms import Term
from workbench.notation import names
from workbench.notation.latex import name_latex
from workbench.notation.latex_binders import LatexBinders
from workbench.notation.latex_forms import BRACKETS, FUNCTIONS, PREFIXES
from workbench.notation.overloading import BARE_O
from workbench.notation.spellings import RESERVED, Spelling
from workbench.notation.tokens import Token
from workbench.notation.vocabulary import DISTRIBUTION, OUTCOME, Vocabulary

_STARS = ("*", r"\star")
_SINGLE = ("num", "pi", "int", "real", "matrix", "drawn", "member", "entry")


class LatexParser(LatexBinders):
    """Reads all of a formula or refuses it."""

    def __init__(self, source: str, tokens: Sequence[Token], vocabulary: Vocabulary) -> None:
        super().__init__(source, tokens, vocabulary)
        self._former_indices: set[str] = set()

    def _over_limits(self, sign: Token) -> Term:
        term = super()._over_limits(sign)
        self._former_indices.add(term.args[0].value)
        return term

    # Names

    def _scripts(self) -> tuple[list[Token], str]:
        """The subscript of a name, and its primes and stars. These are taken; an exponent is not."""
        subscript, marks = list[Token](), ""
        while True:
            raised = self._script("^")
            if self.accept("'"):
                marks += "'"
            elif not subscript and (subscript := self._script("_")):
                self._pass_script(subscript)
            elif raised and all(token.text == "'" for token in raised):
                marks += "'" * len(raised)
                self._pass_script(raised)
            elif len(raised) == 1 and raised[0].text in _STARS:
                marks = "_star" + marks
                self._pass_script(raised)
            else:
                return subscript, marks

    def _spelled(self, letter: Token, subscript: list[Token], marks: str) -> Token:
        """The whole name. A subscript that is more than letters, digits and commas keeps its braces."""
        text = re.sub(r"_\{(\w)\}", r"_\1", "".join(token.text for token in subscript))
        if text:
            text = "_" + (text.replace(",", "_") if all(map(str.isalnum, text.split(","))) else f"{{{text}}}")
        name = letter.text + text + marks
        if not self.vocabulary.find(name) and name not in self.bound and text:
            alike = [other for other in self.vocabulary.meanings if name_latex(other) == name_latex(name)]
            name = alike[0] if len(alike) == 1 and "{" not in name else name
        self.written.add(name)
        return letter._replace(text=name)

    def new_name(self) -> Token:
        return self._spelled(super().new_name(), *self._scripts())

    def _is_known(self, name: str) -> bool:
        return bool(self._local(name)) or self.vocabulary.is_declared(name)

    def _unadorned(self, letter: Token) -> Token:
        r"""\mathbf{x} and \vec{x} are the vector x, unless they are declared themselves."""
        is_bold = "BOLD" in unicodedata.name(letter.text[0], "")
        plain = unicodedata.normalize("NFKC", letter.text) if is_bold else letter.text.removesuffix("_vec")
        meaning = self._local(plain) or self.vocabulary.find(plain)
        is_matrix = meaning.op == "matrix" if isinstance(meaning, Term) else not meaning and plain in ("I", "O")
        return (
            letter._replace(text=plain) if is_matrix and self.matrices and not self._is_known(letter.text) else letter
        )

    def _name(self) -> Term:
        letter = self._unadorned(self.take())
        if letter.text in RESERVED:
            return self._named(letter)
        word = re.compile("[A-Za-z]*").match(self.source, letter.start)
        if word and len(word[0]) > len(letter.text) and self.vocabulary.is_declared(word[0]):
            raise self.error(rf"in LaTeX '{word[0]}' is a product: write \mathrm{{{word[0]}}} for the name", letter)
        start = self.position
        subscript, marks = self._scripts()
        name = self._spelled(letter, subscript, marks)
        if not self._is_known(name.text):
            end, self.position = self.position, start
            if term := None if marks else self._indexed_or_built_in(letter):
                return term
            self.position = end
        return self._plain_name(name, subscript)

    def _plain_name(self, name: Token, subscript: list[Token]) -> Term:
        if name.text not in self.bound and any(token.text in self.bound for token in subscript):
            is_matrix = self.matrices and not any(
                self.bound[x.text].op == "int" for x in subscript if x.text in self.bound
            )
            if not is_matrix:  # unlike x_i under a sum, λ_X is not expected to vary with the matrix X
                raise self.error(names.INDEXED.format(name.text), name)
        if "{" in name.text:
            raise self.error("a subscript is letters, digits and commas, unless it is of a declared sequence", name)
        if not self._is_declared(name.text):
            if self.vocabulary.implicit and self.next.text in BRACKETS:
                raise self._undeclared(name, r"is not a defined function (for a product, write \cdot)")
            if names.is_word(name.text) and self._at_operand():
                raise self._undeclared(name, "is not declared, and could be a function or a product")
            if name.text in self._former_indices and not self.vocabulary.find(name.text):
                raise self.error(f"it is unclear whether '{name.text}' stands under its sum: add brackets", name)
        return self._named(name)

    def _indexed_or_built_in(self, letter: Token) -> Term | None:
        """What a letter means that has no meaning together with its subscript."""
        if not self._is_known(letter.text):
            return self._built_in(letter)
        if self.next.text != "_":
            return None
        meaning = self._local(letter.text) or self.vocabulary.find(letter.text)
        if isinstance(meaning, Term) and meaning.op == "sequence":
            count = int(meaning.args[0].value)
            indices = [index for index in self._indices(count) if index]
            if len(indices) != count or self.tokens[self.position - 2].text == ":":
                raise self.error(f"'{letter.text}' has {count} {'indices' if count > 1 else 'index'}", letter)
            return self._node(letter, "member", meaning, *indices)
        x = meaning if meaning is None or isinstance(meaning, Term) else None if meaning.shown else meaning.body
        return self._entry(self._named(letter)) if x and (x.op == "matrix" or x.sort == "m") else None

    # Functions

    def _built_in(self, name: Token) -> Term | None:
        form, row = PREFIXES.get(name.text), FUNCTIONS.get(name.text)
        if form and self.matrices and self.next.text == form.pattern[1]:
            return self._formed(name, form)
        if not row or row.arity[1] in (0, 4) or row.op in ("diff", "grad"):
            return None if self.next.text == "_" else super()._built_in(name)
        if len(name.text) == 1 and name.text.isascii() and self.next.text not in BRACKETS:
            return BARE_O if name.text == "O" and self.matrices and self.next.text != "_" else None
        if row.needs and not (self.matrices if row.needs == "matrices" else self.vocabulary.random):
            if len(name.text) == 1 and not (name.text in "𝔼ℙ𝕍" and self._at_operand()):  # Σ or P may be a variable
                return None
            raise self.error(f"'{name.text}' is not a defined function, or else needs declared {row.needs}", name)
        return self._applied_function(name._replace(text=row.name), row)

    def _applied_function(self, name: Token, row: Spelling) -> Term:
        r"""`\sin^2 x`, `\log_b x`, `\max\{a, b\}`."""
        if self.next.text == "_" and row.op != "log":
            raise self.error(f"'{name.text}' with a subscript is not read", name)
        base = self._argument() if self.accept("_") else None
        exponent = self._argument() if self.accept("^") else None
        if exponent and not ((row.takes_exponent or row.op == "log") and exponent.op == "num" and exponent.value > 1):
            raise self.error(f"this superscript on {name.text} may not be a power", name)
        is_bare = self.next.text not in BRACKETS and _needs_no_brackets(row)
        arguments = [self._bare_argument(name)] if is_bare else self._bracketed_arguments(name, row)
        term = self._node(name, row.op, *((OUTCOME, DISTRIBUTION) * (row.needs == "random variables")), *arguments)
        if base:
            term = self._node(name, "/", term, self._node(name, "log", base))
        if exponent and self.next.text == "^":
            raise self.error("a power of a power needs brackets", self.next)
        return self._node(name, "^", term, exponent) if exponent else term

    def _bracketed_arguments(self, name: Token, row: Spelling) -> list[Term]:
        bracket, arguments = self.next, self._arguments(name, *row.arity)
        # To many, log(1 + x)^2 and E(X - m)^2 have the square inside. But nobody would write (x)^2 for that.
        may_be_inside = (row.op == "E" and bracket.text == "(") or (_needs_no_brackets(row) and not row.needs)
        if may_be_inside and self.next.text in ("^", "!") and arguments[0].op not in _SINGLE:
            raise self.error(f"it is unclear whether this is part of {name.text}'s argument: add brackets", self.next)
        return arguments

    def _bare_argument(self, name: Token) -> Term:
        r"""One factor, or letters set close as in `\sin 2\pi x`. What `\cos\theta\, x` means, authors differ on."""
        if not self._at_operand() and self.next.text != "-":
            raise self.error(f"'{name.text}' is a function, and lacks its argument", name)
        is_open = self.next.kind != "symbol" or self.next.text == "-"
        factors = [self._factor(False)]
        while self.next.kind == "name" and not self._at_function():
            before = self.tokens[self.position - 1]
            is_close = before.end == self.next.start or before.text == "π"
            factors.append(self._factor(False))
            if not (is_open and is_close and all(map(_is_monomial, factors))):
                raise self._unclear_reach(name)
        if self.next.text in ("/", r"\bmod") or (self._at_operand() and not self._at_function()):
            raise self._unclear_reach(name)
        return self._times(name, factors)

    def _at_function(self) -> bool:
        row = FUNCTIONS.get(self.next.text)
        return bool(row and row.arity != (0, 0) and not self._is_known(self.next.text))

    def _unclear_reach(self, name: Token) -> Exception:
        return self.error(f"it is unclear where the argument of {name.text} ends: put it in brackets", name)

    def _open_call(self, name: Token) -> str:
        """Any kind of bracket may hold the arguments."""
        if self.next.text not in BRACKETS:
            return super()._open_call(name)
        self._open(bracket := self.take())
        return BRACKETS[bracket.text]


def _needs_no_brackets(row: Spelling) -> bool:
    return row.arity == (1, 1) and not row.reserved and row.op != "Pr"


def _is_monomial(term: Term) -> bool:
    if term.op in ("^", "neg", "transpose"):
        return _is_monomial(term.args[0])
    return term.op in _SINGLE
