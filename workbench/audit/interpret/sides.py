"""Reading one side of a link. Beyond calculus, it may have matrices, expectations, ellipses and signs ±."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from workbench.audit.interpret.calculus_parser import CalculusParser
from workbench.audit.interpret.notations import LABELS, READ_AS_NAMES, prepared
from workbench.audit.interpret.operations import OF_MATRICES, SIGN, Operation, kind_of, opaque_call, operation
from workbench.audit.interpret.parser import DeclaredNames, Interpretation
from workbench.kernel.terms import UNIT, Term, variable
from workbench.notation import NotationError
from workbench.notation.latex_forms import BRACKETS
from workbench.notation.limits import TOO_DEEP
from workbench.notation.tokens import Token

_OF_A_MATRIX = {"det": Operation.DET, "tr": Operation.TRACE, "Tr": Operation.TRACE, "trace": Operation.TRACE}
_MOMENTS = dict.fromkeys(("E", "𝔼", "𝐄"), Operation.MEAN)
_MOMENTS |= dict.fromkeys(("Var", "var", "𝕍"), Operation.VARIANCE) | dict.fromkeys(("Cov", "cov"), Operation.COVARIANCE)


class ReadSide(NamedTuple):
    term: Term
    bare: frozenset[str]  # names that are seen to stand for numbers
    applied: frozenset[str]  # names before a bracket that may be factors or functions
    called: frozenset[str]  # those of them whose bracket would be needless around a factor
    families: frozenset[str]


def read(tokens: Sequence[Token], declared: DeclaredNames, reading: Interpretation, boolean: bool = False) -> ReadSide:
    try:
        parser = _SideParser(prepared(tokens, boolean), declared, reading)
        term = parser.whole(boolean)
    except RecursionError:
        raise NotationError(TOO_DEEP) from None
    return ReadSide(term, *map(frozenset, (parser.bare, parser.applied, parser.called, parser.families)))


class _SideParser(CalculusParser):
    def __init__(self, tokens: Sequence[Token], declared: DeclaredNames, reading: Interpretation) -> None:
        super().__init__(tokens, declared, reading)
        texts = [token.text for token in self.tokens]
        if r"\dots" in texts:  # a_1 and a_n are members of one sequence
            subscripted = [letter for letter, after in pairwise(texts) if after == "_"]
            self.families |= {letter for letter in subscripted if subscripted.count(letter) > 1 and letter != "log"}

    def _name(self) -> Term:
        name = self.next
        if name.text == "plus or minus":
            self.take()
            return SIGN
        if name.text == r"\dots":
            self.take()
            return operation(Operation.DOTS)
        if name.text in _OF_A_MATRIX and self.ahead(1).text not in ("_", "^"):
            self.take()
            operand = self._bracketed(self.take()) if self.next.text in BRACKETS else self._factor(False)
            return operation(_OF_A_MATRIX[name.text], self._of_kind(operand, False, name))
        if name.text in READ_AS_NAMES and name.text not in (r"\int", r"\lim", r"\infty"):
            raise self.error(f"'{name.text}' is not read here", name)
        return super()._name()

    def _applied(self, name: Token) -> Term:
        bracket, call = self.next.text, super()._applied(name)
        letter, _, distribution = name.text.partition("_")
        is_known = name.text not in self.declared.functions and (not distribution or bracket == "[")
        kind = _MOMENTS.get(letter) if is_known else None
        if not kind or len(call.args) != 1 + (kind is Operation.COVARIANCE):
            return call
        if kind is Operation.MEAN and bracket == "(":
            may_be_inside = self.next.text == "^" and bool(call.args[0].args)  # to many, E(X - m)^2 is a variance
            if may_be_inside:
                raise self.error("it is unclear whether the power is inside the expectation", self.next)
            if name.text == "E" and not any(x.value[0].isupper() for x in call.free):  # E(t) may be an energy
                return call
        return operation(kind, *call.args, label=distribution)

    # Matrices

    def _need_matrices(self, token: Token, what: str) -> None:
        if what not in ("a norm", "an inner product"):
            super()._need_matrices(token, what)

    def _node(self, token: Token, op: str, *args: Term) -> Term:
        return operation(Operation(op), *args) if op in OF_MATRICES else super()._node(token, op, *args)

    def _after_norm(self, term: Term) -> Term:
        if kind_of(term) not in (Operation.NORM, Operation.INNER) or not (script := self._script("_")):
            return term
        self._pass_script(script)
        label = "".join(token.text for token in script)
        if label in ("2", "F") and kind_of(term) is Operation.NORM:
            return operation(Operation.NORM, *term.args, label=label)
        return opaque_call(f"{kind_of(term)}_{{{label}}}", *self._indices_in(script), *term.args)

    def _raised(self, base: Term, start: Token) -> Term:
        script = self._script("^")
        text = "".join(token.text for token in script)
        is_number = base.op == "num" or (base.op == "real" and base.value == "e")
        if text in ("⊤", "-⊤") or (text in ("T", "-T") and not is_number and "T" not in self.declared.integers):
            self._pass_script(script)
            inverted = Term("^", base, Term("neg", UNIT))
            return operation(Operation.TRANSPOSE, inverted if text[0] == "-" else base)
        if text in (*LABELS.values(), "*") or self._is_label(base, text):
            self._pass_script(script)
            indices = self._indices_in(script)
            if base.op == "real" and not indices and base.value not in self.bound:
                return variable(f"{base.value}^{{{text}}}", integer=False)
            return opaque_call(f"^{{{text}}}", *indices, base)
        return super()._raised(base, start)

    def _block(self, opening: Token, beside: str, above: str, closing: str) -> Term:
        block = super()._block(opening, beside, above, closing)
        entries = [entry for row in block.args for entry in row.args]
        if len(entries) == 1:
            raise self.error("a matrix of one entry is not read", opening)
        return operation(Operation.MATRIX, *entries, label=str(len(block.args[0].args)))

    def _atom(self) -> Term:
        """(1, 2, 3) is a vector, and angle brackets around one thing are an average."""
        opening = self.next
        if opening.text == "(" and "," in self._outermost():
            return operation(Operation.MATRIX, *self._listed(opening), label="1")
        if opening.text == "⟨" and not self._has_comma_before("⟩"):
            self._open(self.take())
            body = self.term(boolean=False)
            self._close("⟩")
            self._pass_script(distribution := self._script("_"))
            return operation(Operation.MEAN, body, label="".join(token.text for token in distribution))
        return super()._atom()

    def _has_comma_before(self, closing: str) -> bool:
        depth = 0
        for token in self.tokens[self.position :]:
            depth += (token.text in (*BRACKETS, "{", "⟨")) - (token.text in (*BRACKETS.values(), "}", closing))
            if not depth or (depth == 1 and token.text == ","):
                return bool(depth)
        return False
