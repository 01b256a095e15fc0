"""Operators and brackets. What could be read in two ways is refused."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import pairwise

from workbench.kernel.operators import MATRIX
from workbench.kernel.terms import COMPARISONS, UNIT, Term, number
from workbench.notation.cursor import Cursor
from workbench.notation.overloading import block
from workbench.notation.tokens import Token
from workbench.notation.vocabulary import Vocabulary

IFF, IMPLIES, OR, AND, NOT, COMPARISON, SUM, PRODUCT, POWER, ATOM = range(10)
LEVELS = {"iff": IFF, "implies": IMPLIES, "or": OR, "and": AND, "+": SUM, "-": SUM, "±": SUM}
LEVELS |= dict.fromkeys(COMPARISONS, COMPARISON)
MAX_SIGNS = 10  # of ±, in one formula: each has its equation read twice

_BRACKETS = {"(": (")", None), "|": ("|", "abs"), "⌊": ("⌋", "floor"), "⌈": ("⌉", "ceil"), "‖": ("‖", "norm")}
UNDECLARED_E = "e may be a variable or the constant: declare the variables, or write exp(1)"
_ONE_SIGN = "± is read once in an equation, as in x = a ± b; elsewhere, state each sign separately"


class Grammar(Cursor, ABC):
    def __init__(self, source: str, tokens: Sequence[Token], vocabulary: Vocabulary) -> None:
        super().__init__(source, tokens)
        self.vocabulary = vocabulary
        self.bound: Mapping[str, Term] = {}  # the indices and parameters that are in force
        self.defining: str | None = None
        # A matrix that is written out needs no declaration.
        self.matrices = vocabulary.matrices or any(token.text == ";" for token in tokens)
        self._last_bar = next((token for token in reversed(tokens) if token.text == "|"), None)
        self._signs: list[tuple[Token, int]] = []  # each ± that waits for its equation, and how many names were bound
        self._read_as_minus: set[Token] = set()
        if (signs := [token for token in tokens if token.text == "±"])[MAX_SIGNS:]:
            raise self.error(f"a formula has at most {MAX_SIGNS} signs ±", signs[MAX_SIGNS])

    @abstractmethod
    def _name(self) -> Term:
        """What starts with a name: a variable, a constant or a call."""

    @abstractmethod
    def _refuse_word(self, word: Token, following: Token) -> None:
        """A name beside another factor may be an unknown function, or a product of letters."""

    def expect(self, symbol: str) -> None:
        super().expect(symbol)
        if not symbol and self._signs:
            raise self.error(_ONE_SIGN, self._signs[0][0])

    def whole(self, boolean: bool | None = None) -> Term:
        """All that is left, as one term."""
        start, term = self.next, self.term()
        self.expect("")
        return self._of_kind(term, boolean, start)

    def term(self, level: int = IFF, boolean: bool | None = None) -> Term:
        """A term whose operators bind at least as tightly as `level`."""
        self._descend()
        start, position, waiting = self.next, self.position, len(self._signs)
        left = self._node(start, "not", self.term(NOT, True)) if self.accept("not") else self._operand(level)
        while (found := LEVELS.get(self.next.text, -1)) >= level:
            operands, operators = [self._of_kind(left, found < NOT, start)], []
            while LEVELS.get(self.next.text) == found:
                operators.append(self._sign() or self.take())
                operands.append(self.term(found + (found != IMPLIES), found < NOT))
            left = self._join(operators, operands)
            if found == COMPARISON and self._signs[waiting:]:
                left = self._with_other_sign(left, operators, position, waiting)
        self.nesting -= 1
        return self._of_kind(left, boolean, start)

    def _sign(self) -> Token | None:
        """A + or a -. A ± is read first as the one, and then as the other."""
        if not (sign := self.accept("+", "-", "±")) or sign.text != "±":
            return sign
        if sign in self._read_as_minus:
            return sign._replace(text="-")
        self._signs.append((sign, len(self.bound)))
        return sign._replace(text="+")

    def _with_other_sign(self, equation: Term, operators: list[Token], start: int, waiting: int) -> Term:
        """`x = a ± b` is `x = a + b or x = a - b`. With two signs, or in an inequality, authors mean both instead."""
        (sign, bound), *others = self._signs[waiting:]
        if others or bound != len(self.bound) or [operator.text for operator in operators] != ["="]:
            raise self.error(_ONE_SIGN, sign)
        del self._signs[waiting:]
        self.position = start
        self._read_as_minus.add(sign)
        other = self.term(COMPARISON)
        self._read_as_minus.remove(sign)
        return self._node(sign, "or", equation, other)

    def _operand(self, level: int) -> Term:
        """⊙ and ⊘ bind less tightly than a product, and more tightly than a sum."""
        start, left = self.next, self._product()
        while symbol := self.accept("⊙", "⊘"):
            self._need_matrices(symbol, f"'{symbol.text}'")
            sides = self._of_kind(left, False, start), self._of_kind(self._product(), False, symbol)
            left = self._node(symbol, symbol.text, *sides)
        return left

    def _need_matrices(self, token: Token, what: str) -> None:
        if not self.matrices:
            raise self.error(f"{what} needs declared vectors or matrices, as in --vector 'x: d'", token)

    def _join(self, operators: list[Token], operands: list[Term]) -> Term:
        first = operators[0]
        if first.text in COMPARISONS:
            for operator, left in zip(operators, operands, strict=False):
                self._refuse_factorial(operator, left)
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

    def _refuse_factorial(self, operator: Token, left: Term) -> None:
        """`x!=0` is an inequality. `3!=6` may not be, nor is it likely to be in a formula that has factorials."""
        if operator.text != "!=" or self.source[operator.start : operator.end] != "!=":
            return
        position = self.tokens.index(operator)
        earlier, before = self.tokens[position - 2], self.tokens[position - 1]
        numeral = before.kind == "number" and earlier.text != "^" and Fraction(before.text) > 2
        factorials = any(token.text in ("!", "factorial", "prod") for token in self.tokens)
        if before.end == operator.start and (numeral or factorials or not left.free):
            raise self.error("this may be a factorial: write 'n! = ...' or 'n != ...', with a space", operator)

    def _product(self) -> Term:
        """Factors from left to right. A leading sign covers them all, except that -a % b is (-a) % b."""
        sign, start = self._sign(), self.next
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
        if self.next.text in ("|", "‖"):
            return not self._brackets or self._brackets[-1].text != self.next.text
        if self.next.text == "[":
            return self.matrices
        return self.next.kind in ("name", "number") or self.next.text in ("(", "⌊", "⌈", "√", "⟨")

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
        after_norm = self.matrices and self.tokens[self.position - 2].text == "|"
        if (before.text == "|" and token.text != "|" and not after_norm) or (
            token.text == "|" and after.text in ("+", "-")
        ):
            raise self.error("these bars are ambiguous: write abs(...), or put * between the factors", token)
        self._refuse_word(before, token)
        self._refuse_word(token, after)
        return True

    def _factor(self, boolean: bool | None) -> Term:
        start = self.next
        if sign := self._sign():
            self._descend()
            operand = self._factor(False)
            self.nesting -= 1
            return self._node(sign, "neg", operand) if sign.text == "-" else operand
        base = self._postfixed(self._atom(), start)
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
        return self._power(caret, base, exponent, start)

    def _power(self, caret: Token, base: Term, exponent: Term, start: Token) -> Term:
        if base.op != "e" or start.kind != "name":
            return self._node(caret, "^", base, exponent)
        if self.vocabulary.implicit and not exponent.free:
            raise self.error(UNDECLARED_E, start)
        return self._node(caret, "e^", exponent)

    def _postfixed(self, term: Term, start: Token) -> Term:
        """With the factorial signs, transposes and indices that follow it."""
        while True:
            token, before = self.next, self.tokens[self.position - 1]
            if self.accept("!"):
                if self.next.text == "!":
                    raise self.error("a double factorial is not read: for a factorial of one, write (n!)!", token)
                term = self._node(token, "factorial", self._of_kind(term, False, start))
            elif self._accept_transpose(term):
                term = self._node(token, "transpose", self._of_kind(term, False, start))
            elif token.text == "[" and self.matrices and before.end == token.start and term.op != "num":
                self._open(self.take())
                term = self._part(self._of_kind(term, False, start), token, "]")
            else:
                return term

    def _accept_transpose(self, base: Term) -> bool:
        """On a matrix, ^T is the transpose. On a number it is a power, if there is a variable T."""
        braced = self.ahead(1).text == "{" and self.ahead(3).text == "}"
        caret, mark = self.next, self.ahead(1 + braced)
        if caret.text != "^" or mark.text not in ("T", "⊤"):
            return False
        has_t = "T" in self.bound or self.vocabulary.is_declared("T")
        if mark.text == "⊤":
            self._need_matrices(caret, "a transpose")
        elif base.sort != MATRIX and has_t:
            if base.op in ("matrix", "product", "each"):
                raise self.error("this is a 1 × 1 matrix: write ^⊤ for its transpose, or ^(T) for a power", caret)
            return False
        elif not self.matrices or not (base.free or base.has_matrices):
            before_factor = self.ahead(2 + 2 * braced).kind == "name" or self.ahead(2 + 2 * braced).text == "("
            if self.vocabulary.implicit and base.free and (base.op == "real" or before_factor):
                raise self.error("^T may be a transpose or a power: declare the vectors, or the number T", caret)
            return False
        self.position += 2 + 2 * braced
        return True

    def _part(self, matrix: Term, opening: Token, closing: str) -> Term:
        """`A[i, j]`, `A[i, :]`, `A[:, j]`, or `x[i]` of a vector, after the bracket."""
        indices = [None if self.accept(":") else self.term(boolean=False)]
        if self.accept(","):
            indices.append(None if self.accept(":") else self.term(boolean=False))
        self._close(closing)
        return self._part_at(matrix, opening, indices)

    def _part_at(self, matrix: Term, opening: Token, indices: Sequence[Term | None]) -> Term:
        match indices:
            case [_] if not matrix.has_matrices:
                raise self.error("this is no vector: for a product, use round brackets", opening)
            case [Term() as i] if matrix.shape.columns is UNIT:
                return self._node(opening, "entry", matrix, i, UNIT)
            case [Term() as j] if matrix.shape.rows is UNIT:
                return self._node(opening, "entry", matrix, UNIT, j)
            case [Term() as i, Term() as j]:
                return self._node(opening, "entry", matrix, i, j)
            case [Term() as i, None]:
                return self._node(opening, "row", matrix, i)
            case [None, Term() as j]:
                return self._node(opening, "column", matrix, j)
            case [None, None]:
                return matrix
        raise self.error("an entry of a matrix has two indices: write A[i, j], A[i, :] or A[:, j]", opening)

    def _atom(self) -> Term:
        token = self.next
        if token.kind == "number":
            return number(Fraction(self.take().text))
        if token.kind == "name":
            return self._name()
        if self.accept("√"):
            return self._root(token)
        if token.text == "⟨":
            return self._inner_product(self.take(), "⟩")
        if token.text == "[" and self.matrices:
            return self._block(self.take(), ",", ";", "]")
        if token.text not in _BRACKETS:
            raise self._unexpected("a number, a name or '('")
        closing, op = _BRACKETS[token.text]
        if token.text == "|" and self._at_double_bars():
            return self._double_bars()
        self._open(self.take())
        inner = self.term(boolean=False if op else None)
        self._close(closing)
        return self._fenced(token, op, inner) if op else inner

    def _fenced(self, opening: Token, op: str, inner: Term) -> Term:
        if op == "norm":
            self._need_matrices(opening, "a norm")
        if op == "abs" and inner.sort == MATRIX:
            raise self.error("bars around a matrix are ambiguous: write abs(A), det(A) or norm(A)", opening)
        return self._node(opening, op, inner)

    def _at_double_bars(self) -> bool:
        """`||x||` is a norm, but `||x| - |y||` is not: the next bar after the first two has to be doubled too."""
        bars = [token for token in self.tokens[self.position :] if token.text == "|"][:4]
        return len(bars) == 4 and bars[1] is self.ahead(1) and self.tokens[self.tokens.index(bars[2]) + 1] is bars[3]

    def _double_bars(self) -> Term:
        opening = self.take()
        self._open(self.take())
        inner = self.term(boolean=False)
        self._close("|")
        self.expect("|")
        return self._fenced(opening, "norm", inner)

    def _root(self, token: Token) -> Term:
        if (bare := self.next.text != "(") and self.next.kind == "symbol":
            raise self._unexpected("a number, a name or '(' after '√'")
        self._descend()
        radicand = self._of_kind(self._atom(), False, token)
        self.nesting -= 1
        if self.next.text in ("^", "!") or (bare and self._at_operand() and self.next.text != "√"):
            raise self.error("it is unclear where the root ends: write sqrt(...)", self.next)
        return self._node(token, "sqrt", radicand)

    def _inner_product(self, opening: Token, closing: str) -> Term:
        self._need_matrices(opening, "an inner product")
        self._open(opening)
        left = self.term(boolean=False)
        self.expect(",")
        right = self.term(boolean=False)
        self._close(closing)
        return self._node(opening, "inner", left, right)

    def _block(self, opening: Token, beside: str, above: str, closing: str) -> Term:
        """A matrix that is written out, with these separators."""
        self._open(opening)
        lines = [[self.term(boolean=False)]]
        while (separator := self.accept(beside, above)) and self.next.text != closing:
            if separator.text == above:
                lines.append([])
            lines[-1].append(self.term(boolean=False))
        self._close(closing)
        with self._blaming(opening):
            return self._gauge.check(block(lines))
