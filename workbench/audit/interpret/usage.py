"""What the formulas around a link show of its letters, in any language: that one varies, is random or is complex.

Each sign only takes away from what may be assumed of a letter, so a sign that is misread confirms nothing.
"""

import re
from collections import defaultdict

from workbench.audit.extract.scanning import SourceFormula
from workbench.notation.latex_tokens import SPACES
from workbench.notation.names import LETTERS

BEFORE, AFTER = 40, 3  # formulas in which a sign counts
ANY_VARIABLE = "'"  # a prime does not say by which one

_GREEK = {f"\\{name}": letter for letter, name in LETTERS.items()}
_SIZES = (r"\left", r"\right", r"\big", r"\Big", "&")
_LETTER = r"[A-Za-zα-ωΑ-Ωϵϕ]"
_NAME = rf"(?<![\w_^])(?<!_\{{)({_LETTER}(?:_\w|_\{{\w+\}})?)"
_LIST = rf"((?:{_LETTER},)*{_LETTER})"
_WITH_ARGUMENTS = re.compile(rf"{_NAME}\({_LIST}\)")
_LEIBNIZ = re.compile(rf"\{{(?:d|\\partial )(\w+)\}}\{{(?:d|\\partial )({_LETTER})\}}")
_DOTTED = re.compile(rf"\\dd?ot \{{?({_LETTER})")
_PRIMED = re.compile(rf"{_NAME}'")
_RANDOM = re.compile(rf"^{_LIST}(?:_\w|_\{{\w+\}})?\\sim |(?:E|Var)\}}?[(\[]({_LETTER})(?:\^2)?[)\]]")
_COMPLEX = re.compile(rf"^({_LETTER})=.*(?:[-+]i(?:{_LETTER}|\\)|e\^\{{-?i)|(?:Re|Im)[ }}]\(?({_LETTER})")
_FOURTH = re.compile(r"c[,+]d|z[,+][wt]|abcd")
_IN_A_NAMED_SET = re.compile(rf"^{_LIST}\\in [A-Z]")


class LetterUsage:
    def __init__(self) -> None:
        self._places: dict[tuple[str, str], list[int]] = defaultdict(list)  # by the name, and what was seen of it

    def note(self, place: int, formula: SourceFormula) -> None:
        texts = (_GREEK.get(x.text, x.text) for x in formula.lexemes if x.text not in SPACES and x.text not in _SIZES)
        latex = "".join(text + " " * text.startswith("\\") for text in texts)
        signs = [(name, x) for name, arguments in _WITH_ARGUMENTS.findall(latex) for x in arguments.split(",")]
        signs += _LEIBNIZ.findall(latex)
        signs += [(name, "t") for name in _DOTTED.findall(latex)]
        signs += [(name, ANY_VARIABLE) for name in _PRIMED.findall(latex)]
        signs += [("", "fourth")] * bool(_FOURTH.search(latex))
        for role, pattern in (("random", _RANDOM), ("complex", _COMPLEX), ("member", _IN_A_NAMED_SET)):
            signs += [
                (name, role) for found in pattern.finditer(latex) for name in found[found.lastindex or 0].split(",")
            ]
        for name, role in signs:
            self._places[re.sub("[{}]", "", name), role].append(place)

    def _shows(self, name: str, role: str, place: int) -> bool:
        return any(-AFTER <= place - other <= BEFORE for other in self._places.get((name, role), ()))

    def varies_with(self, name: str, variable: str, place: int) -> bool:
        """As after a(t), da/dt or a'."""
        return self._shows(name, variable, place) or (variable in "xt" and self._shows(name, ANY_VARIABLE, place))

    def is_random(self, name: str, place: int) -> bool:
        return self._shows(name, "random", place)

    def is_complex(self, name: str, place: int) -> bool:
        return self._shows(name, "complex", place)

    def has_a_fourth_letter(self, place: int) -> bool:
        """After a, b and c, or after x, y and z."""
        return self._shows("", "fourth", place)

    def is_in_a_named_set(self, name: str, place: int) -> bool:
        """Such as G, which may be a group."""
        return self._shows(name, "member", place)
