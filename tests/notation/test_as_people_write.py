"""However a term is typed, it is read as that term or refused. Run this file with a count for a longer trial."""

import sys
from contextlib import suppress
from random import Random

import pytest
from random_language import SCALAR, SCOPE, WHOLE, Generator, alike, outcome, point

from workbench.kernel.numbers import Undecided
from workbench.kernel.operators import MATRIX
from workbench.kernel.terms import COMPARISONS
from workbench.notation import NotationError, to_text
from workbench.notation.spellings import BY_OPERATOR
from workbench.notation.text import block_lines, function_arguments, operands, sign_of, written_indices

LOGIC, RELATION, SUM, PRODUCT, POWER, ATOM = range(6)
SIGNS = {
    "-": ["-", "−", "–"],
    "*": ["*", "·", "×", "⋅"],
    "/": ["/", "÷"],
    "^": ["^", "**"],
    "=": ["=", "=="],
    "!=": ["!=", "≠", "<>"],
    "<=": ["<=", "≤", "⩽"],
    ">=": [">=", "≥"],
    "and": [" and ", "∧", "&&"],
    "or": [" or ", "∨"],
    "implies": [" implies ", "=>", "⇒", "->"],
    "iff": [" iff ", "<=>", "⇔"],
    "not": ["not ", "¬"],
}
FENCES = {"abs": ["|{}|"], "floor": ["⌊{}⌋"], "ceil": ["⌈{}⌉"], "sqrt": ["√({})"], "norm": ["‖{}‖", "||{}||"]}
FENCES |= {"inner": ["⟨{}⟩"], "E": ["E[{}]"], "Pr": ["Pr[{}]"]}
RAISED = str.maketrans("0123mnpjk-", "⁰¹²³ᵐⁿᵖʲᵏ⁻")


class Typist:
    """Leaves out only the brackets that every reader of mathematics would supply alike."""

    def __init__(self, random):
        self.random = random

    def space(self):
        return self.random.choice(["", "", " ", " ", "  ", "\N{NO-BREAK SPACE}", "\N{THIN SPACE}"])

    def sign(self, op):
        return self.space() + self.random.choice(SIGNS.get(op, [op])) + self.space()

    def text(self, term, level=LOGIC):
        text, own = self.bare(term)
        if self.random.random() < 0.03 and not term.boolean:
            return f"(+{text})" if own > SUM else f"({text})"
        return f"({self.space()}{text}{self.space()})" if own < level or self.random.random() < 0.07 else text

    def listed(self, terms):
        return self.random.choice([",", ", "]).join(map(self.text, terms))

    def bare(self, term):
        op, args, choice = sign_of(term), operands(term), self.random.choice
        match op:
            case "+":
                first, second = self.text(args[0], SUM), args[1]
                if sign_of(second) == "neg" and choice([True, False]):
                    return first + self.sign("-") + self.text(operands(second)[0], PRODUCT), SUM
                return first + self.sign("+") + self.text(second, SUM if sign_of(second) == "neg" else PRODUCT), SUM
            case "neg":
                return self.sign("-") + self.text(args[0], PRODUCT), SUM
            case "*":
                first, *others = self.text(args[0], PRODUCT), *(self.text(arg, POWER) for arg in args[1:])
                for factor in others:
                    tight = (
                        factor[0] in "(|⌊⌈√‖⟨" or first[-1] in ")|⌋⌉‖⟩²³" or (first.isdigit() and factor[0].isalpha())
                    )
                    first += choice([self.sign("*"), " ", "" if tight and factor[0] != "[" else " "]) + factor
                return first, PRODUCT
            case "/":
                return self.text(args[0], PRODUCT) + self.sign("/") + self.text(args[1], POWER), PRODUCT
            case "⊙" | "⊘":
                return self.sign(op).join(self.text(arg, POWER) for arg in args), RELATION
            case "^":
                base, exponent = self.text(args[0], ATOM), to_text(args[1])
                if set(exponent) <= set("0123mnpjk-") and choice([True, False]):
                    return base + exponent.translate(RAISED), POWER
                return base + choice([self.sign("^") + self.text(args[1], ATOM), f"^{{{self.text(args[1])}}}"]), POWER
            case "transpose":
                return self.text(args[0], ATOM) + choice(["^T", "^⊤", "ᵀ", "^{T}"]), POWER
            case "factorial" if choice([True, False]):
                return self.text(args[0], ATOM) + "!", POWER
            case _ if op in COMPARISONS:
                return self.text(args[0], SUM) + self.sign(op) + self.text(args[1], SUM), RELATION
            case "and" | "or" | "implies" | "iff":
                return self.sign(op).join(self.text(arg, RELATION) for arg in args), LOGIC
            case "not":
                return self.sign(op) + self.text(args[0], RELATION), LOGIC
            case "member":
                return f"{args[0].value}({self.listed(args[1:])})", ATOM
            case "entry" | "row" | "column":
                indices = (self.text(index) if index else ":" for index in written_indices(term))
                return f"{self.text(args[0], ATOM)}[{', '.join(indices)}]", ATOM
            case "above":
                return f"[{self.sign(';').join(map(self.listed, block_lines(term)))}]", ATOM
            case _ if op in BY_OPERATOR and args and op not in ("diff", "grad"):
                row = BY_OPERATOR[op]
                forms = [f"{name}({{}})" for name in row.names or [op]]
                forms += FENCES.get(op, []) * (op != "abs" or term.sort != MATRIX)
                return choice(forms).format(self.listed(function_arguments(term))), ATOM
        return to_text(term), ATOM


@pytest.mark.parametrize("theories", [SCALAR, WHOLE], ids=["numbers", "whole"])
def test_the_same_value_or_a_refusal(theories, count=1200):
    random, read = Random(0), 0
    for _ in range(count):
        term = Generator(random, theories).term(3)
        text = Typist(random).text(term)
        with suppress(NotationError, Undecided):
            back = SCOPE.parse(text)
            for at in (point(random) for _ in range(0 if back is term else 4)):
                assert alike(outcome(back, at), outcome(term, at)), (text, to_text(term), to_text(back))
            read += 1
    assert read > count * 0.8


def test_what_is_printed_reads_back_to_the_same_term(count=1200):
    random = Random(1)
    for _ in range(count):
        term = Generator(random).term(3)
        assert SCOPE.parse(to_text(term)) is term, to_text(term)


if __name__ == "__main__":
    for chosen in (SCALAR, WHOLE):
        test_the_same_value_or_a_refusal(chosen, int(sys.argv[1]))
    test_what_is_printed_reads_back_to_the_same_term(int(sys.argv[1]))
