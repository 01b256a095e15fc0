"""A place in a run of tokens, with the errors that point to it and the limits on nesting."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from workbench.kernel.terms import Term
from workbench.notation import names
from workbench.notation.errors import NotationError
from workbench.notation.limits import MAX_DEPTH, TOO_DEEP, Gauge
from workbench.notation.overloading import applied
from workbench.notation.spellings import RESERVED
from workbench.notation.tokens import Token

KINDS = ("a number", "a truth value")


class Cursor:
    """Reads `tokens`, which end with one of kind `end`. Errors point into `source`."""

    def __init__(self, source: str, tokens: Sequence[Token]) -> None:
        self.source, self.tokens = source, list(tokens)
        self.position = self.nesting = 0
        self._brackets: list[Token] = []
        self._gauge = Gauge()

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

    def ahead(self, count: int) -> Token:
        return self.tokens[min(self.position + count, len(self.tokens) - 1)]

    def take(self) -> Token:
        token = self.next
        self.position += token.kind != "end"
        return token

    def accept(self, *symbols: str) -> Token | None:
        return self.take() if self.next.text in symbols else None

    def expect(self, symbol: str) -> None:
        if not self.accept(symbol):
            raise self._unexpected(f"'{symbol}'" if symbol else "an operator or the end of the formula")

    def error(self, cause: str, token: Token) -> NotationError:
        return NotationError(cause, self.source, token.start)

    def _unexpected(self, wanted: str) -> NotationError:
        token = self.next
        if token.kind == "end" and self._brackets:
            return self.error(f"'{self._brackets[-1].text}' is never closed", self._brackets[-1])
        if token.text in ("[", "{"):
            return self.error(f"'{token.text}' has many meanings: use round brackets, floor(x) or a subscript", token)
        if token.text == "," and self.tokens[self.position - 1].kind == self.tokens[self.position + 1].kind == "number":
            return self.error("write numbers with a decimal point and no thousands separators", token)
        found = "the end of the formula" if token.kind == "end" else f"'{token.text}'"
        return self.error(f"expected {wanted}, found {found}", token)

    def new_name(self) -> Token:
        """A name that is being introduced."""
        if self.next.text in (*RESERVED, *names.KEYWORDS):
            raise self.error(f"'{self.next.text}' is part of the notation: choose another name", self.next)
        if self.next.kind != "name":
            raise self._unexpected("a name")
        return self.take()

    def _of_kind(self, term: Term, boolean: bool | None, start: Token) -> Term:
        if boolean is not None and term.boolean != boolean:
            raise self.error(f"expected {KINDS[boolean]}, but this is {KINDS[term.boolean]}", start)
        return term

    @contextmanager
    def _blaming(self, token: Token) -> Iterator[None]:
        """Give the token's place to a complaint that has none."""
        try:
            yield
        except NotationError as error:
            raise (self.error(error.cause, token) if error.source is None else error) from None

    def _node(self, token: Token, op: str, *args: Term) -> Term:
        with self._blaming(token):
            return self._gauge.check(applied(op, *args))

    def _descend(self) -> None:
        self.nesting += 1
        if self.nesting > 2 * MAX_DEPTH:  # a level of a term is at most an operator and a bracket
            raise self.error(TOO_DEEP, self.next)

    def _open(self, bracket: Token) -> None:
        self._brackets.append(bracket)
        if len(self._brackets) > MAX_DEPTH:
            raise self.error(TOO_DEEP, bracket)

    def _close(self, symbol: str) -> None:
        self.expect(symbol)
        self._brackets.pop()
