"""A step's label comes straight after its formula, so a second formula would pass for one and go unchecked."""

import re

from workbench.errors import InputError
from workbench.notation import Scope

_RELATION = re.compile(r"[<>=≠≤≦≥≧⇔⟺⇒⟹]|\\(?:[lg]eq?q?|[lg]eqslant|[lg]t|neq?|iff|implies)(?![a-zA-Z])")
_LEADING_SIGN = re.compile(rf"^(?:[+*/!]|(?:and|or|iff|implies)\b|{_RELATION.pattern})+")
_WORD = re.compile(r"(?<![\\\w])(?!(?:and|not|iff|implies)\b)[A-Za-z]{3,}\b(?!\()")  # of prose: no function or macro
_ARITHMETIC = re.compile(r"[+*^]|[-−] |^[-−]|\w\(|\\frac")  # not the hyphen of "3a-3c", nor the product in "2a"


def refuse_formula(label: str, scope: Scope) -> None:
    if _is_formula(label, scope):
        remedy = "give each formula a step of its own, and put remarks in why="
        raise InputError(f"'{label}' stands where the label goes, and would not be checked: {remedy}")


def _is_formula(label: str, scope: Scope) -> bool:
    if label.isidentifier() or not any(map(str.isalnum, label)):  # a name, or a mark such as "*" or "=>"
        return False
    if _RELATION.search(label) and not _WORD.search(label):  # even if it has a slip in it, and cannot be read
        return True
    try:
        # Without its first sign, the rest of a line that a stray comma has cut off is a formula too.
        term = scope.parse(_LEADING_SIGN.sub("", label))
    except InputError:
        return False
    if term.boolean or _RELATION.match(label) or label.startswith(("+ ", "- ")):
        return True
    return bool(term.free and _ARITHMETIC.search(label))
