"""Formulas about matrices: the notation, with blocks, transposes, entries and a few functions added."""

import re

from workbench.kernel.matrices import ZERO, operator
from workbench.kernel.terms import Definition, Term
from workbench.notation import names
from workbench.notation.parser import Parser
from workbench.notation.tokens import Token, tokenise
from workbench.notation.vocabulary import Vocabulary

# How many arguments each takes. A declared name hides the function of that name.
FUNCTIONS = {
    **dict.fromkeys(("I", "tr", "total", "norm", "log", "rank", "kernel"), 1),
    **dict.fromkeys(("O", "ones", "kron", "extend", "grad"), 2),
}
_SYMBOL = re.compile(r"[⊙⊘;]|:(?!=)")


class MatrixParser(Parser):
    def __init__(self, source: str, vocabulary: Vocabulary) -> None:
        tokens = tokenise(_SYMBOL.sub(",", source))
        super().__init__(source, [t._replace(text=source[t.start]) if t.text == "," else t for t in tokens], vocabulary)

    def _operand(self, level: int) -> Term:
        """⊙ and ⊘ bind less tightly than a product, and more tightly than a sum."""
        start, left = self.next, self._product()
        while symbol := self.accept("⊙", "⊘"):
            sides = self._of_kind(left, False, start), self._of_kind(self._product(), False, symbol)
            left = self._gauge.check(operator(symbol.text, *sides))
        return left

    def _at_operand(self) -> bool:
        return self.next.text == "[" or super()._at_operand()

    def _atom(self) -> Term:
        start, term = self.next, self._block() if self.next.text == "[" else super()._atom()
        while True:
            if self.next.text == "^" and self.tokens[self.position + 1].text == "T":
                self.position += 2
                term = operator("T", self._of_kind(term, False, start))
            elif self.next.text == "[" and self.tokens[self.position - 1].end == self.next.start:
                self._open(self.take())
                i, _, j = self._index(), self.expect(","), self._index()  # type: ignore[func-returns-value]
                self._close("]")
                term = operator("entry", self._of_kind(term, False, start), i, j)
            else:
                return self._gauge.check(term)

    def _index(self) -> Term:
        return operator(":") if self.accept(":") else self.term(boolean=False)

    def _block(self) -> Term:
        self._open(bracket := self.take())
        rows = [[self.term(boolean=False)]]
        while separator := self.accept(",", ";"):
            if separator.text == ";":
                rows.append([])
            rows[-1].append(self.term(boolean=False))
        self._close("]")
        if len({len(row) for row in rows}) > 1:
            raise self.error("the rows of this matrix differ in length", bracket)
        return operator("block", *(operator("row", *row) for row in rows))

    def _named(self, name: Token) -> Term:
        # Unlike x_i under a sum, λ_X is not expected to vary with the matrix X.
        numbers = {index: term for index, term in self.bound.items() if term.op == "int"}
        weight = self.vocabulary.variables.get(name.text)
        if weight and name.text not in self.bound and not names.indexed_by(name.text, numbers):
            return weight
        if name.text not in FUNCTIONS or name.text in self.bound or self.vocabulary.is_declared(name.text):
            return super()._named(name)
        if name.text == "O" and self.next.text != "(":
            return ZERO
        return operator(name.text, *self._arguments(name, FUNCTIONS[name.text], FUNCTIONS[name.text]))

    def _is_declared(self, name: str) -> bool:
        return name in FUNCTIONS or super()._is_declared(name)

    def _call(self, name: Token, definition: Definition) -> Term:
        """A bracket after a defined name picks an entry."""
        written = self._arguments(name, definition.shown, definition.shown) if definition.shown else []
        hidden = [self.vocabulary.variable(p.value) for p in definition.parameters[definition.shown :]]
        if shadowed := [x.value for x in hidden if x.value in self.bound]:
            raise self.error(f"'{name.text}' depends on {shadowed[0]}, which is also an index or a parameter", name)
        return self._node(name, "call", *written, *hidden, value=definition)
