"""Tokens to terms. What could be read in two ways is refused."""

from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from workbench.kernel.terms import COMPARISONS, FALSE, TRUE, Definition, Term, number, substitute, variable
from workbench.notation import names
from workbench.notation.errors import NotationError
from workbench.notation.limits import MAX_DEPTH, TOO_DEEP, Gauge
from workbench.notation.names import FUNCTIONS
from workbench.notation.tokens import Token
from workbench.notation.vocabulary import Vocabulary

IFF, IMPLIES, OR, AND, NOT, COMPARISON, SUM, PRODUCT, POWER, ATOM = range(10)
LEVELS = {"iff": IFF, "implies": IMPLIES, "or": OR, "and": AND, "+": SUM, "-": SUM}
LEVELS |= dict.fromkeys(COMPARISONS, COMPARISON)
KINDS = ("a number", "a truth value")

_BRACKETS = {"(": (")", None), "|": ("|", "abs"), "⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil")}
_CONSTANTS = {"true": TRUE, "false": FALSE}


class Parser:
    """Reads `tokens`, which end with one of kind `end`. Errors point into `source`."""

    def __init__(self, source: str, tokens: Sequence[Token], vocabulary: Vocabulary) -> None:
        self.source, self.tokens, self.vocabulary = source, tokens, vocabulary
        self.position = self.nesting = 0
        self.bound: Mapping[str, Term] = {}
        self.defining: str | None = None
        self.written = {token.text for token in tokens if token.kind == "name"}
        self._brackets: list[Token] = []
        self._last_bar = next((token for token in reversed(tokens) if token.text == "|"), None)
        self._gauge = Gauge()

    @property
    def next(self) -> Token:
        return self.tokens[self.position]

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
        if self.next.text in (*FUNCTIONS, *names.KEYWORDS):
            raise self.error(f"'{self.next.text}' is part of the notation: choose another name", self.next)
        if self.next.kind != "name":
            raise self._unexpected("a name")
        return self.take()

    def whole(self, boolean: bool | None = None) -> Term:
        """All that is left, as one term."""
        start, term = self.next, self.term()
        self.expect("")
        return self._of_kind(term, boolean, start)

    def _of_kind(self, term: Term, boolean: bool | None, start: Token) -> Term:
        if boolean is not None and term.boolean != boolean:
            raise self.error(f"expected {KINDS[boolean]}, but this is {KINDS[term.boolean]}", start)
        return term

    def _node(self, token: Token, op: str, *args: Term, value: Definition | None = None) -> Term:
        try:
            return self._gauge.check(Term(op, *args, value=value))
        except NotationError as error:
            raise self.error(error.cause, token) from None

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

    def term(self, level: int = IFF, boolean: bool | None = None) -> Term:
        """A term whose operators bind at least as tightly as `level`."""
        self._descend()
        start = self.next
        left = self._node(start, "not", self.term(NOT, True)) if self.accept("not") else self._operand(level)
        while (found := LEVELS.get(self.next.text, -1)) >= level:
            operands, operators = [self._of_kind(left, found < NOT, start)], []
            while LEVELS.get(self.next.text) == found:
                operators.append(self.take())
                operands.append(self.term(found + (found != IMPLIES), found < NOT))
            left = self._join(operators, operands)
        self.nesting -= 1
        return self._of_kind(left, boolean, start)

    def _operand(self, level: int) -> Term:
        return self._product()

    def _join(self, operators: list[Token], operands: list[Term]) -> Term:
        first = operators[0]
        if first.text in COMPARISONS:
            links = [self._node(op, op.text, *sides) for op, sides in zip(operators, pairwise(operands), strict=True)]
            return self._node(first, "and", *links) if links[1:] else links[0]
        if first.text in ("+", "-"):
            signed = zip(operators, operands[1:], strict=True)
            rest = [self._node(op, "neg", x) if op.text == "-" else x for op, x in signed]
            return self._node(first, "+", operands[0], *rest)
        if first.text == "iff" and operators[1:]:
            raise self.error(
                "a chain of 'iff' is ambiguous: write (A iff B) and (B iff C), or bracket it", operators[1]
            )
        return self._node(first, first.text, *operands)

    def _product(self) -> Term:
        """Factors from left to right. A leading sign covers them all, except that -a % b is (-a) % b."""
        sign, start = self.accept("-", "+"), self.next
        factors, dividing = [self._factor(False if sign else None)], False
        negate = sign is not None and sign.text == "-"
        while (operator := self.accept("*", "/", "%")) or self._juxtaposed(dividing):
            self._of_kind(factors[0], False, start)
            factor = self._factor(False)
            dividing = operator is not None and operator.text != "*"
            if operator and dividing:
                left = self._node(operator, "*", *factors) if factors[1:] else factors[0]
                if operator.text == "%" and negate:
                    left, negate = self._node(operator, "neg", left), False
                factors = [self._node(operator, "/" if operator.text == "/" else "mod", left, factor)]
            else:
                factors.append(factor)
        product = self._node(start, "*", *factors) if factors[1:] else factors[0]
        return self._node(start, "neg", product) if negate else product

    def _at_operand(self) -> bool:
        if self.next.text == "|":
            return not self._brackets or self._brackets[-1].text != "|"
        return self.next.kind in ("name", "number") or self.next.text in ("(", "⌊", "⌈", "√")

    def _juxtaposed(self, dividing: bool) -> bool:
        """Whether a factor follows with no `*` before it."""
        if not self._at_operand():
            return False
        before, token, after = self.tokens[self.position - 1 : self.position + 2]
        if token.text == "mod" and after.text != "(":
            raise self.error("'mod' is a function: write mod(a, n), or mod(a - b, n) = 0 for a congruence", token)
        if token.text == "if" and after.text != "(":
            raise self.error("write if(condition, a, b) for cases, or 'A implies B'", token)
        if token.text == "|" and token is self._last_bar:
            raise self.error("'|' is never closed; for 'a divides b' write mod(b, a) = 0", token)
        if dividing:
            raise self.error("a product after a division is ambiguous: write a/(b*c) or a/b*c", token)
        if token.kind == "number" and (before.kind == "number" or after.text != "^"):
            raise self.error("an operator is missing before this number", token)
        if (before.text == "|" and token.text != "|") or (token.text == "|" and after.text in ("+", "-")):
            raise self.error("these bars are ambiguous: write abs(...), or put * between the factors", token)
        for word in (before, token):
            if word.kind == "name" and names.is_word(word.text) and not self._is_declared(word.text):
                raise self._undeclared(word, "is not declared, and could be a function or a product")
        return True

    def _factor(self, boolean: bool | None) -> Term:
        start = self.next
        if sign := self.accept("-", "+"):
            self._descend()
            operand = self._factor(False)
            self.nesting -= 1
            return self._node(sign, "neg", operand) if sign.text == "-" else operand
        base = self._atom()
        if not (caret := self.accept("^")):
            return self._of_kind(base, boolean, start)
        self._of_kind(base, False, start)
        self._descend()
        if brace := self.accept("{"):
            self._open(brace)
            exponent = self.term(boolean=False)
            self._close("}")
        else:
            exponent = self._factor(False)
            last = self.tokens[self.position - 1]
            if not base.free and last.kind == "number" and self.next.kind == "name" and last.end == self.next.start:
                raise self.error("it is unclear where the exponent ends: write 2^(3n) or 2^3*n", self.next)
        self.nesting -= 1
        return self._node(caret, "^", base, exponent)

    def _atom(self) -> Term:
        token = self.next
        if token.kind == "number":
            return number(Fraction(self.take().text))
        if token.kind == "name":
            return self._builtin(self.take()) if token.text in FUNCTIONS else self._named(self.take())
        if self.accept("√"):
            if (bare := self.next.text != "(") and self.next.kind == "symbol":
                raise self._unexpected("a number, a name or '(' after '√'")
            self._descend()
            radicand = self._of_kind(self._atom(), False, token)
            self.nesting -= 1
            if self.next.text == "^" or (bare and self._at_operand() and self.next.text != "√"):
                raise self.error("it is unclear where the root ends: write sqrt(...)", self.next)
            return self._node(token, "sqrt", radicand)
        if token.text not in _BRACKETS:
            raise self._unexpected("a number, a name or '('")
        closing, op = _BRACKETS[token.text]
        self._open(self.take())
        inner = self.term(boolean=False if op else None)
        self._close(closing)
        return self._node(token, op, inner) if op else inner

    def _open_call(self, name: Token) -> None:
        if self.next.text != "(":
            raise self.error(f"'{name.text}' is a function: write {name.text}(...)", name)
        self._open(self.take())

    def _arguments(self, name: Token, fewest: int, most: int | None) -> list[Term]:
        self._open_call(name)
        arguments: list[Term] = []
        commas: list[int] = []
        while True:
            arguments.append(self.term(boolean=_next_kind(name.text, arguments)))
            if not self.accept(","):
                break
            commas.append(self.position - 1)
        self._close(")")
        if not fewest <= len(arguments) <= (most or len(arguments)):
            raise self.error(f"'{name.text}' takes {fewest} argument{'s' * (fewest > 1)}, not {len(arguments)}", name)
        if most is None:
            self._refuse_thousands(commas)
        return arguments

    def _refuse_thousands(self, commas: list[int]) -> None:
        """`max(x, 1,500)`: among spaced commas, a tight one before three digits may be part of a number."""
        tight = [i for i in commas if self.tokens[i].end == self.tokens[i + 1].start]
        for before, comma, after in (self.tokens[i - 1 : i + 2] for i in tight if len(tight) < len(commas)):
            if before.kind == after.kind == "number" and len(after.text.partition(".")[0]) == 3:
                raise self.error("drop this comma if it separates thousands, or put a space after it", comma)

    def _builtin(self, name: Token) -> Term:
        if name.text != "sum":
            return self._node(name, name.text, *self._arguments(name, *FUNCTIONS[name.text]))
        self._open_call(name)
        index, outer, parts = self.new_name().text, self.bound, list[Term]()
        marker = variable(f"{index} {self.position}", integer=True)
        for bound in (outer, outer, {**outer, index: marker}):
            if not self.accept(","):
                raise self._unexpected("',' as in sum(k, first, last, term)")
            self.bound = bound
            parts.append(self.term(boolean=False))
        self.bound = outer
        self._close(")")
        low, high, body = parts
        binder = variable(self.binder_name(index, {v.value for v in body.free}), integer=True)
        return self._node(name, "sum", binder, low, high, substitute(body, {marker: binder}))

    def binder_name(self, name: str, free: set[str]) -> str:
        """The name as written, or primed if it would capture another variable, such as a hidden argument."""
        if name in free:
            while name in free or name in self.written or self.vocabulary.find(name):
                name += "'"
        return name

    def _is_declared(self, name: str) -> bool:
        return name in FUNCTIONS or name in self.bound or self.vocabulary.is_declared(name)

    def _undeclared(self, name: Token, cause: str = "is not declared") -> NotationError:
        known = [*self.bound, *self.vocabulary.meanings]
        if names.is_foreign(name.text):
            return self.error(f"'{name.text}' is not in the notation, and has not been defined", name)
        guess = names.suggestion(name.text, [*known, *(self.written - {name.text} if self.vocabulary.implicit else ())])
        return self.error(f"'{name.text}' {cause}" + (f": did you mean {guess}?" if guess else ""), name)

    def _named(self, name: Token) -> Term:
        text = name.text
        if local := self.bound.get(text):
            return local
        if text not in self.vocabulary.meanings:
            for other, local in self.bound.items():
                if names.spelled(other) == names.spelled(text):
                    return local
        if names.indexed_by(text, self.bound):
            raise self.error(names.INDEXED.format(text), name)
        meaning = self.vocabulary.find(text)
        if isinstance(meaning, Definition):
            return self._call(name, meaning)
        if meaning is None and self.defining and names.spelled(text) == names.spelled(self.defining):
            raise self.error(f"'{text}' is used in its own definition", name)
        if meaning is None and text in _CONSTANTS:
            return _CONSTANTS[text]
        if self.next.text == "(" and not self.vocabulary.is_declared(text):
            raise self._undeclared(name, f"is not a defined function (for a product, write {text}*(...))")
        if self.vocabulary.implicit and not self.vocabulary.is_declared(text) and names.hides_index(text, self.bound):
            raise self.error(f"'{text}' is ambiguous: write {'*'.join(text)}, or declare the variables", name)
        if meaning:
            return meaning
        if not self.vocabulary.implicit or names.is_foreign(text):
            raise self._undeclared(name)
        return self.vocabulary.infer(text, self.source, name.start)

    def _call(self, name: Token, definition: Definition) -> Term:
        shown, count = definition.shown, len(definition.parameters)
        if not shown and definition.body is None and count and self.next.text == "(":
            return self._node(name, "call", *self._arguments(name, count, count), value=definition)
        written = self._arguments(name, shown, shown) if shown else []
        hidden = {p.value: self.vocabulary.variable(p.value) for p in definition.parameters[shown:]}
        unchanged = set(hidden)
        if hidden and self.next.text == "[":
            self._open(self.take())
            while len(unchanged) == len(hidden) or self.accept(","):
                if (key := self.new_name()).text not in unchanged:
                    raise self.error(f"'{name.text}' depends on {', '.join(hidden)}: give each at most once", key)
                unchanged.remove(key.text)
                self.expect(":=")
                hidden[key.text] = self.term(boolean=False)
            self._close("]")
        if shadowed := sorted(unchanged & self.bound.keys()):
            raise self.error(names.SHADOWED.format(name.text, shadowed[0]), name)
        return self._node(name, "call", *written, *hidden.values(), value=definition)


def _next_kind(function: str, arguments: list[Term]) -> bool | None:
    """Whether the argument after these is a truth value; None if it may be either."""
    if function == "if" and len(arguments) != 1:
        return arguments[1].boolean if arguments else True
    return None if function in ("if", "defined") else False
