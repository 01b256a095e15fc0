"""LaTeX tokens to terms. Sums, comparisons and logic are the text parser's; TeX has its own products and atoms."""

import re
from collections.abc import Sequence
from fractions import Fraction

from workbench.kernel.terms import Term, number, substitute, variable
from workbench.notation import names
from workbench.notation.grammar import COMPARISON, SUM
from workbench.notation.latex import name_latex
from workbench.notation.parser import Parser
from workbench.notation.spellings import RESERVED
from workbench.notation.tokens import Token
from workbench.notation.vocabulary import Vocabulary

BRACKETS = {"(": ")", "[": "]", r"\{": r"\}"}
_FENCES = {"|": ("|", "abs"), r"\lvert": (r"\rvert", "abs"), "⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil")}
_OPENERS = {*BRACKETS, *_FENCES, "{", r"\frac", r"\binom", r"\sqrt", r"\sum", r"\begin{cases}"}
_NO_VALUE = Term("/", number(0), number(0))


class LatexParser(Parser):
    """Reads all of a formula or refuses it."""

    def __init__(self, source: str, tokens: Sequence[Token], vocabulary: Vocabulary) -> None:
        super().__init__(source, tokens, vocabulary)
        self._tokens = self.tokens  # `x^23` and `\frac12` split a number in two

    def _operand(self, level: int) -> Term:
        if level > COMPARISON:
            return self._product()
        start, term = self.next, self.term(SUM)
        if phrase := self.accept("is even", "is odd", "is defined"):
            op = phrase.text.removeprefix("is ")
            return self._node(phrase, op, self._of_kind(term, None if op == "defined" else False, start))
        return term

    def _at_operand(self) -> bool:
        if self.next.text == "|":
            return not self._brackets or self._brackets[-1].text != "|"
        return self.next.kind in ("name", "number") or self.next.text in _OPENERS

    def _product(self) -> Term:
        before = self.tokens[self.position - 1].text
        sign, start = self.accept("-", "+"), self.next
        factors, dividing = [self._factor(False if sign else None)], False
        while (operator := self.accept("*", "/")) or self._juxtaposed(dividing):
            self._of_kind(factors[0], False, start)
            factor, dividing = self._factor(False), operator is not None and operator.text == "/"
            if not operator and factors[-1].op == "num" and factor.op == "/" and _are_numerals(factor.args):
                raise self.error(r"this may be a mixed number: write + or \cdot before the fraction", start)
            factors = [self._node(start, "/", self._times(start, factors), factor)] if dividing else [*factors, factor]
        product = self._times(start, factors)
        product = self._node(start, "neg", product) if sign and sign.text == "-" else product
        if modulo := self.accept(r"\bmod"):
            product = self._node(modulo, "mod", self._of_kind(product, False, start), self._factor(False))
            if before in ("+", "-") or self.next.text in ("+", "-", "*", "/") or self._at_operand():
                raise self.error(r"it is unclear how far \bmod reaches: add brackets", modulo)
        return product

    def _times(self, start: Token, factors: list[Term]) -> Term:
        return self._node(start, "*", *factors) if factors[1:] else factors[0]

    def _juxtaposed(self, dividing: bool) -> bool:
        if not self._at_operand():
            return False
        before, token, after = self.tokens[self.position - 1 : self.position + 2]
        if dividing:
            raise self.error(r"a product after a division is ambiguous: write \frac", token)
        scripted = before.text == "}" or self.tokens[self.position - 2].text in ("^", "_", r"\frac")
        if token.kind == "number" and not scripted and (before.kind == "number" or after.text != "^"):
            raise self.error("an operator is missing before this number", token)
        return True

    def _factor(self, boolean: bool | None) -> Term:
        start = self.next
        if start.text in ("-", "+"):
            return super()._factor(boolean)
        self._descend()
        term = self._raised(self._atom(), start)
        self.nesting -= 1
        return self._of_kind(term, boolean, start)

    def _raised(self, base: Term, start: Token) -> Term:
        if caret := self.accept("^"):
            base = self._node(caret, "^", self._of_kind(base, False, start), self._argument())
        return base

    def _split_digit(self) -> None:
        """Without braces, an argument is one digit."""
        token = self.next
        if token.kind == "number" and token.text[1:]:
            if self.tokens[self.position - 1].text in ("^", "_") or "." in token.text:
                raise self.error(f"TeX takes only the first digit here: write {{{token.text}}}", token)
            rest = token._replace(text=token.text[1:], start=token.start + 1)
            self._tokens[self.position : self.position + 1] = token._replace(text=token.text[0]), rest

    def _argument(self) -> Term:
        self._split_digit()
        token = self.next
        if token.kind == "name" and token.text not in RESERVED:
            return self._of_kind(self._letter(self.take()), False, token)
        if token.kind == "number":
            return number(Fraction(self.take().text))
        if token.text not in ("{", r"\frac"):
            raise self._unexpected("an argument in braces")
        return self._of_kind(self._bracketed(self.take()) if token.text == "{" else self._atom(), False, token)

    def _letter(self, name: Token) -> Term:
        """A name that is a whole argument, so that nothing after it belongs to it."""
        self._tokens.insert(self.position, Token("symbol", "}", name.end, name.end))
        term = self._named(name)
        del self._tokens[self.position]
        return term

    def _atom(self) -> Term:
        token = self.next
        if token.kind == "number":
            if re.match("0[0-9]", token.text):
                raise self.error("write numbers without leading zeros or thousands separators", token)
            return number(Fraction(self.take().text))
        if token.kind == "name":
            return self._named(self.take()) if token.text in RESERVED else self._symbol()
        if token.text not in _OPENERS:
            raise self._unexpected("a number, a name or a bracket")
        self.take()
        match token.text:
            case r"\frac":
                return self._node(token, "/", self._argument(), self._argument())
            case r"\binom":
                return self._binomial(token, self._argument(), self._argument())
            case r"\sqrt":
                return self._root(token)
            case r"\sum":
                return self._sum(token)
            case r"\begin{cases}":
                return self._cases(token)
        before, first, term = self.tokens[self.position - 2], self.position, self._bracketed(token)
        if token.text == "{" and term.op in ("+", "neg") and self._closing(first) != self.position - 2:
            tight = before.kind in ("name", "number") or before.text in ("-", "*", "/", ")", "}")
            if tight or self._at_operand() or self.next.text in ("*", "/", "^"):
                raise self.error("braces around a sum do not print: write brackets", token)
        return term

    def _bracketed(self, opening: Token) -> Term:
        closing, op = _FENCES.get(opening.text) or (BRACKETS.get(opening.text, "}"), None)
        self._open(opening)
        inner = self.term(boolean=False if op else None)
        if opening.text == "{" and (infix := self.accept(r"\over", r"\choose")):
            parts = self._of_kind(inner, False, infix), self.term(boolean=False)
            inner = self._node(infix, "/", *parts) if infix.text == r"\over" else self._binomial(infix, *parts)
        self._close(closing)
        if opening.text in ("[", r"\{") and self.next.text != "^" and _may_be_rounded(inner):
            raise self.error("this bracket may be an integer part or a set: write round brackets", opening)
        if opening.text == "|" and inner.op == "abs" and self.tokens[self.position - 2].text == "|":
            raise self.error("a norm is not read", opening)
        return self._node(opening, op, inner) if op else inner

    def _binomial(self, token: Token, top: Term, bottom: Term) -> Term:
        raise self.error("binomial coefficients are not in the notation", token)

    def _root(self, token: Token) -> Term:
        if not (bracket := self.accept("[")):
            return self._node(token, "sqrt", self._argument())
        self._open(bracket)
        order = self.term(boolean=False)
        self._close("]")
        x, exponent = self._argument(), Term("/", number(1), order)
        root = self._node(token, "^", x, exponent)
        if x.op == "num" or order.op != "num" or order.value % 2 != 1:
            return root
        below = Term("neg", Term("^", Term("neg", x), exponent))  # unlike a power, an odd root takes a negative number
        return self._node(token, "if", Term("<", x, number(0)), below, root)

    def _sum(self, token: Token) -> Term:
        high = self._argument() if self.accept("^") else None
        if not (self.accept("_") and self.accept("{") and self.next.kind == "name"):
            raise self.error(r"a sum needs both bounds, as in \sum_{k=1}^{n}", token)
        index = self.new_name().text
        low = self.term(SUM, False) if self.accept("=") else None
        if not (low and self.accept("}") and (high := high or (self._argument() if self.accept("^") else None))):
            raise self.error(r"a sum needs both bounds, as in \sum_{k=1}^{n}", token)
        outer, marker = self.bound, variable(f"{index} {self.position}", integer=True)
        self.bound = {**outer, index: marker}
        body = self._of_kind(self._product(), False, token)
        self.bound = outer
        binder = variable(self.binder_name(index, {v.value for v in body.free}), integer=True)
        return self._node(token, "sum", binder, low, high, substitute(body, {marker: binder}))

    def _cases(self, token: Token) -> Term:
        """The first row whose condition holds. Where none does, there is no value."""
        self._open(token)
        rows, result = [], _NO_VALUE
        while result is _NO_VALUE and self.next.text != r"\end{cases}":
            value = self.term()
            self.accept(",", ";")
            self.expect("&")
            if self.accept("otherwise"):
                result = value
            else:
                self.accept("when", "for")
                rows.append((self.term(boolean=True), value))
            self.accept(",", ".", ";")
            if not self.accept("\\\\"):
                break
        self._close(r"\end{cases}")
        for condition, value in reversed(rows):
            result = self._node(token, "if", condition, self._of_kind(value, result.boolean, token), result)
        return result

    def _arguments(self, name: Token, fewest: int, most: int | None) -> list[Term]:
        """Any kind of bracket may hold them."""
        if self.next.text in ("[", r"\{") and (end := self._closing(self.position)):
            self._tokens[end] = self.tokens[end]._replace(text=")")
            self._tokens[self.position] = self.next._replace(text="(")
        return super()._arguments(name, fewest, most)

    def _closing(self, start: int) -> int | None:
        """Where the bracket at `start` is closed, if it is one."""
        depth = 0
        for end in range(start, len(self.tokens)):
            depth += (self.tokens[end].text in BRACKETS) - (self.tokens[end].text in BRACKETS.values())
            if depth <= 0:
                return end if self.tokens[end].text == BRACKETS.get(self.tokens[start].text) else None
        return None

    def _script(self) -> list[Token]:
        """The tokens of a subscript or superscript, which are passed over."""
        self._split_digit()
        start, depth = self.position, 0
        while (token := self.take()).kind != "end":
            depth += (token.text == "{") - (token.text == "}")
            if depth <= 0:
                script = list(self.tokens[start : self.position])
                return script[1:-1] if script[1:] else script
        raise self.error("a subscript or superscript is never closed", self.tokens[start - 1])

    def _scripts(self) -> tuple[list[Token], str]:
        """The subscript of a name, and the marks after it. An exponent written first is moved behind them."""
        subscript, marks, exponent = list[Token](), "", list[Token]()
        while token := self.accept("'", *("_",) * (not subscript), *("^",) * (not exponent)):
            start = self.position - 1
            if token.text == "'":
                marks += "'"
            elif token.text == "_":
                subscript = self._script()
            elif self.next.text == "-":
                raise self.error("an exponent with a sign needs braces", self.next)
            elif (raised := "".join(t.text for t in self._script())) and not raised.strip("'"):
                marks += raised
            elif raised in ("*", r"\star"):
                marks = "_star" + marks
            else:
                exponent = self._tokens[start : self.position]
                del self._tokens[start : self.position]
                self.position = start
        self._tokens[self.position : self.position] = exponent
        return subscript, marks

    def _spelled(self, letter: Token, subscript: list[Token], marks: str) -> Token:
        """The whole name. A subscript that is more than letters, digits and commas keeps its braces."""
        text = re.sub(r"(?<=[^_]){([^{}]*)}|^{([^{}]*)}", r"\1\2", "".join(token.text for token in subscript))
        text = re.sub(r"_\{(\w)\}", r"_\1", text)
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

    def _symbol(self) -> Term:
        letter = self.take()
        word = re.compile("[A-Za-z]*").match(self.source, letter.start)
        if word and len(word[0]) > len(letter.text) and self.vocabulary.is_declared(word[0]):
            raise self.error(rf"in LaTeX '{word[0]}' is a product: write \mathrm{{{word[0]}}} for the name", letter)
        subscript, marks = self._scripts()
        name = self._spelled(letter, subscript, marks)
        if name.text not in self.bound and any(token.text in self.bound for token in subscript):
            raise self.error(names.INDEXED.format(name.text), letter)
        if "{" in name.text:
            raise self.error("a subscript is letters, digits and commas; write anything else as a function", letter)
        if self.vocabulary.implicit and self.next.text in BRACKETS and not self._is_declared(name.text):
            raise self._undeclared(name, r"is not a defined function (for a product, write \cdot)")
        if names.is_word(name.text) and not self._is_declared(name.text) and self._at_operand():
            raise self._undeclared(name, "is not declared, and could be a function or a product")
        return self._named(name)


def _are_numerals(terms: Sequence[Term]) -> bool:
    return all(term.op == "num" for term in terms)


def _may_be_rounded(term: Term) -> bool:
    return term.op in ("num", "int", "real", "sqrt") or (term.op == "/" and term.args[1].op == "num")
