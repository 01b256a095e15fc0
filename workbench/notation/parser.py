"""Tokens to terms: the grammar, with what each name means."""

from collections.abc import Callable, Sequence
from contextlib import nullcontext

from workbench.kernel.terms import FALSE, TRUE, Definition, Term, number, substitute, variable
from workbench.notation import definitions, names
from workbench.notation.errors import NotationError
from workbench.notation.grammar import UNDECLARED_E, Grammar
from workbench.notation.overloading import BARE_O
from workbench.notation.spellings import BY_NAME, RESERVED, Spelling
from workbench.notation.tokens import Token
from workbench.notation.vocabulary import DISTRIBUTION, OUTCOME, Vocabulary

MAX_ORDER = 10  # of a derivative

_TRUTH_VALUES = {"true": TRUE, "false": FALSE}
_QUANTIFIERS = ("forall", "exists")


class Parser(Grammar):
    def __init__(self, source: str, tokens: Sequence[Token], vocabulary: Vocabulary) -> None:
        super().__init__(source, tokens, vocabulary)
        self.written = {token.text for token in tokens if token.kind == "name"}

    def parameters(self) -> list[Token]:
        """The new names in a bracket, if one follows."""
        found: list[Token] = []
        if self.accept("("):
            while not found or self.accept(","):
                found.append(self.new_name())
            self.expect(")")
        return found

    def binder_name(self, name: str, free: set[str]) -> str:
        """The name as written, or primed if it would capture another variable, such as a hidden argument."""
        if name in free:
            while name in free or name in self.written or self.vocabulary.find(name):
                name += "'"
        return name

    def _is_declared(self, name: str) -> bool:
        return name in RESERVED or name in self.bound or self.vocabulary.is_declared(name)

    def _refuse_word(self, word: Token, following: Token) -> None:
        is_call = word.text in BY_NAME and following.text in ("(", "[", "^")
        if word.kind == "name" and names.is_word(word.text) and not self._is_declared(word.text) and not is_call:
            raise self._undeclared(word, "is not declared, and could be a function or a product")

    def _undeclared(self, name: Token, cause: str = "is not declared") -> NotationError:
        known = [*self.bound, *self.vocabulary.meanings]
        if names.is_foreign(name.text) and name.text in BY_NAME:
            return self.error(f"'{name.text}' is a function: write {name.text}(...)", name)
        if names.is_foreign(name.text):
            return self.error(f"'{name.text}' is not in the notation, and has not been defined", name)
        if advice := self._instead(name.text):
            return self.error(f"'{name.text}' is not in the notation: {advice}", name)
        guess = names.suggestion(name.text, [*known, *(self.written - {name.text} if self.vocabulary.implicit else ())])
        question = f": did you mean {guess}?" if guess and guess != name.text else ""
        return self.error(f"'{name.text}' {cause}{question}", name)

    def _instead(self, text: str) -> str | None:
        """How the notation writes what was probably meant."""
        if text == "I" and self.matrices:
            return "the identity needs its size, as in I(n)"
        if (x := self.vocabulary.variables.get(text.removesuffix("'"))) and x.op == "matrix" and text.endswith("'"):
            return f"write {text[:-1]}^T for a transpose"
        return names.INSTEAD.get(text) if self.next.text == "(" else None

    def _name(self) -> Term:
        if self._at_leibniz_notation():
            raise self.error(f"for a derivative write diff(..., {self.ahead(2).text[1]})", self.next)
        return self._named(self.take())

    def _at_leibniz_notation(self) -> bool:
        """`d/dx` before a bracket or a name."""
        if self.next.text != "d" or self.ahead(1).text != "/":
            return False
        below, after = self.ahead(2).text, self.ahead(3)
        is_differential = len(below) == 2 and below[0] == "d" and below.isalpha() and not self._is_declared(below)
        return is_differential and (after.text == "(" or after.kind == "name")

    def _named(self, name: Token) -> Term:
        """An index or a parameter; else what the author declared; else what the notation has under that name."""
        text = name.text
        if local := self._local(text):
            return local
        meaning = self.vocabulary.find(text)
        if meaning is None and (member := self._subscripted(name)):
            return member
        # Unlike x_i under a sum, λ_X is not expected to vary with the matrix X.
        indices = [key for key, x in self.bound.items() if x.op == "int" or not (meaning and self.vocabulary.matrices)]
        if names.indexed_by(text, indices):
            raise self.error(names.INDEXED.format(text), name)
        if isinstance(meaning, Definition):
            return self._call(name, meaning)
        if meaning is None and self.defining and names.spelled(text) == names.spelled(self.defining):
            raise self.error(f"'{text}' is used in its own definition", name)
        if meaning and self.vocabulary.is_declared(text):
            return self._variable(name, meaning)
        if built_in := self._built_in(name):
            return built_in
        if self.next.text == "(":
            raise self._undeclared(name, f"is not a defined function (for a product, write {text}*(...))")
        if self.vocabulary.implicit and names.hides_index(text, self.bound):
            raise self.error(f"'{text}' is ambiguous: write {'*'.join(text)}, or declare the variables", name)
        if meaning:
            return meaning
        if not self.vocabulary.implicit or names.is_foreign(text):
            raise self._undeclared(name)
        return self.vocabulary.infer(text, self.source, name.start)

    def _local(self, text: str) -> Term | None:
        if text in self.bound or text in self.vocabulary.meanings:
            return self.bound.get(text)
        return next((x for other, x in self.bound.items() if names.spelled(other) == names.spelled(text)), None)

    def _variable(self, name: Token, x: Term) -> Term:
        if x.op == "sequence":
            indices = int(x.args[0].value)
            return self._node(name, "member", x, *self._arguments(name, indices, indices))
        return Term("drawn", x, OUTCOME) if x.op == "random" else x

    def _subscripted(self, name: Token) -> Term | None:
        """`a_k`, `a_1` or `S_i_j`, of a declared sequence."""
        stem, *parts = name.text.split("_")
        sequence = self.vocabulary.variables.get(stem) if parts else None
        if not sequence or sequence.op != "sequence" or len(parts) != sequence.args[0].value:
            return None
        indices = [number(int(x)) if x.isdecimal() else self._local(x) or self.vocabulary.find(x) for x in parts]
        known = [index for index in indices if isinstance(index, Term)]
        return self._node(name, "member", sequence, *known) if len(known) == len(indices) else None

    # Built-in functions

    def _built_in(self, name: Token) -> Term | None:
        """The constant or the call that starts with this name, if it is one."""
        if name.text in _TRUTH_VALUES:
            return _TRUTH_VALUES[name.text]
        if not (row := BY_NAME.get(name.text)):
            return None
        if row.op == "e" and self.vocabulary.implicit and self.next.text != "^":
            raise self.error(UNDECLARED_E, name)
        if row.arity == (0, 0):
            return Term(row.op)
        if name.text == "O" and self.matrices and self.next.text != "(":
            return BARE_O
        if not row.reserved and self.next.text != "(" and (self.next.text != "[" or row.needs != "random variables"):
            return self._raised_function(name, row)
        if row.needs == "matrices":
            self._need_matrices(name, f"'{name.text}' is not a defined function, or else it")
        if row.needs == "random variables" and not self.vocabulary.random:
            raise self.error(f"'{name.text}' is not a defined function, or else needs declared random variables", name)
        return self._function(name, row)

    def _raised_function(self, name: Token, row: Spelling) -> Term | None:
        """`sin^2(x)` or `sin²(x)`. Any other superscript may mean an inverse, or a function applied twice."""
        braced = self.ahead(1).text == "{" and self.ahead(3).text == "}"
        caret, exponent, bracket = self.next, self.ahead(1 + braced), self.ahead(2 + 2 * braced)
        if not row.takes_exponent or (caret.text, bracket.text) != ("^", "("):
            return None
        if not exponent.text.isdecimal() or int(exponent.text) < 2:
            return None
        self.position += 2 + 2 * braced
        return self._node(caret, "^", self._function(name, row), number(int(exponent.text)))

    def _function(self, name: Token, row: Spelling) -> Term:
        if row.op in ("sum", "prod", *_QUANTIFIERS):
            return self._over_range(name, row.op)
        if row.op in ("diff", "grad"):
            return self._differentiated(name)
        with self._gauge.under_a_modulus() if row.op == "mod" else nullcontext():
            arguments = self._arguments(name, *row.arity)
        over_outcomes = (OUTCOME, DISTRIBUTION) if row.needs == "random variables" else ()
        return self._node(name, row.op, *over_outcomes, *arguments)

    def _open_call(self, name: Token) -> str:
        """Returns the bracket that is to close it."""
        square = self.next.text == "[" and name.text in BY_NAME and BY_NAME[name.text].needs == "random variables"
        if self.next.text != "(" and not square:
            raise self.error(f"'{name.text}' is a function: write {name.text}(...)", name)
        self._open(self.take())
        return "]" if square else ")"

    def _arguments(self, name: Token, fewest: int, most: int | None) -> list[Term]:
        closing, function = self._open_call(name), "" if self.vocabulary.is_declared(name.text) else name.text
        arguments: list[Term] = []
        commas: list[int] = []
        while True:
            arguments.append(self.term(boolean=_next_kind(function, arguments)))
            if not self.accept(","):
                break
            commas.append(self.position - 1)
        self._close(closing)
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

    def _over_range(self, name: Token, op: str) -> Term:
        self._open_call(name)
        index = self.new_name().text

        def part(boolean: bool = False) -> Term:
            if not self.accept(","):
                raise self._unexpected(f"',' as in {name.text}(k, first, last, term)")
            return self.term(boolean=boolean)

        binder = self._binder(name, op, index, part(), part(), lambda: part(op in _QUANTIFIERS))
        self._close(")")
        return binder

    def _binder(self, token: Token, op: str, index: str, first: Term, last: Term, read: Callable[[], Term]) -> Term:
        """A binder over a range, with the body that `read` finds while the index is in force."""
        outer, stand_in = self.bound, variable(f"{index} {self.position}", integer=True)
        self.bound = {**outer, index: stand_in}
        body = read()
        self.bound = outer
        if any(stand_in in x.free for x in body.free if x is not stand_in):
            raise self.error(f"the index '{index}' is also a size here: rename it", token)
        k = variable(self.binder_name(index, {v.value for v in body.free}), integer=True)
        return self._node(token, op, k, first, last, substitute(body, {stand_in: k}))

    def _differentiated(self, name: Token) -> Term:
        """`diff(t, x)`; `diff(t, x, 2)` for the second derivative; `diff(t, x := a)` for its value at a."""
        self._open_call(name)
        body = self.term(boolean=False)
        self.expect(",")
        start, x = self.next, self.term(boolean=False)
        at = self.term(boolean=False) if self.accept(":=") else x
        order = self.term(boolean=False) if self.accept(",") else number(1)
        self._close(")")
        if order.op != "num" or order.value not in range(1, MAX_ORDER + 1):
            raise self.error(f"the order of a derivative is a numeral from 1 to {MAX_ORDER}", name)
        for _ in range(int(order.value) - 1):
            body = self._derivative(start, body, x, x)
        return self._derivative(start, body, x, at)

    def _derivative(self, token: Token, body: Term, x: Term, at: Term) -> Term:
        if x.op not in ("real", "matrix"):
            raise self.error("a derivative is taken by a real variable or a matrix variable", token)
        if body.op == "real" and body is not x:
            name = definitions.written_name(body)
            raise self.error(f"'{name}' is a variable, so its derivative would be 0: define it as a formula", token)
        others = {v.value for v in body.free if v is not x}
        bound = Term(x.op, *x.args, value=self.binder_name(definitions.written_name(x), others))
        return self._node(token, "diff", bound, at, substitute(body, {x: bound}))

    # Definitions

    def _call(self, name: Token, definition: Definition) -> Term:
        shown, count = definition.shown, len(definition.parameters)
        if not shown and definition.body is None and count and self.next.text == "(":
            arguments = self._arguments(name, count, count)
        else:
            arguments = [*(self._arguments(name, shown, shown) if shown else []), *self._hidden(name, definition)]
        with self._blaming(name):
            return self._gauge.check(definitions.call(definition, arguments))

    def _hidden(self, name: Token, definition: Definition) -> list[Term]:
        """The variables of its surroundings, unless `[x := value]` follows."""
        hidden = {x.value: x for x in self.vocabulary.hidden_arguments(definition)}
        unchanged = set(hidden)
        if hidden and self.next.text == "[" and (self.ahead(2).text == ":=" or not self.matrices):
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
        return list(hidden.values())


def _next_kind(function: str, arguments: list[Term]) -> bool | None:
    """Whether the argument after these is a truth value; None if it may be either."""
    if function == "if" and len(arguments) != 1:
        return arguments[1].boolean if arguments else True
    return None if function in ("if", "defined") else function == "Pr"
