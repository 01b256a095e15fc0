"""The table of spellings, arranged for reading LaTeX. The form of a row's template says how it is read."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from workbench.notation.latex_tokens import tokenise_latex
from workbench.notation.spellings import BY_NAME, BY_OPERATOR, ROWS, Spelling


class Form(NamedTuple):
    row: Spelling
    pattern: tuple[str | int, ...]  # the text of a token, or the position of an argument


def _pattern(template: str) -> Iterator[str | int]:
    filled = template.format(*(f"#{position}" for position in range(9))) if "{0}" in template else template
    for count, part in enumerate(re.split(r"#(\d)", filled)):
        yield from [int(part)] if count % 2 else (token.text for token in tokenise_latex(part)[:-1])


# Binders, derivatives, cases and remainders have syntax of their own.
_OWN_SYNTAX = ("sum", "prod", "forall", "exists", "diff", "grad", "if", "mod")
_FORMS = [Form(row, tuple(_pattern(row.latex))) for row in ROWS if row.op not in _OWN_SYNTAX]
_CUSTOMS = {
    "ℙ": "Pr",
    "P": "Pr",
    "𝐏": "Pr",
    "𝐄": "E",
    "𝕍": "Var",
    "var": "Var",
    "cov": "Cov",
    "Tr": "tr",
    "trace": "tr",
}


def _is_call(form: Form) -> bool:
    r"""As \sin and \mathbb{E}[{0}] are: a name, and then arguments in brackets of any kind."""
    return form.pattern[1:] in ((), ("[", 0, "]"))


FUNCTIONS = BY_NAME | {name: BY_OPERATOR[op] for name, op in _CUSTOMS.items()}
FUNCTIONS |= {str(form.pattern[0]): form.row for form in _FORMS if _is_call(form)}
# By their first token: \binom{n}{k}, \lfloor x \rfloor, I_n.
PREFIXES = {str(form.pattern[0]): form for form in _FORMS if form.pattern[0] != 0 and not _is_call(form)}
# By the token after their first argument.
_AFTER = {str(form.pattern[1]): form for form in _FORMS if form.pattern[0] == 0}
PREDICATES = {sign: form.row for sign, form in _AFTER.items() if sign.startswith("is ")}
POSTFIXES = {sign: form.row for sign, form in _AFTER.items() if len(form.pattern) == 2 and sign not in PREDICATES}
INFIXES = {sign: form.row for sign, form in _AFTER.items() if form.pattern[2:] == (1,)}
ORDERS = {sign: form.row for sign, form in _AFTER.items() if form.pattern[2:] == ("0",)}  # A \succeq 0

# How many arguments TeX gives to each command.
ARGUMENTS = {"^": 1, "_": 1, r"\frac": 2}
ARGUMENTS |= {sign: form.pattern.count("{") for sign, form in PREFIXES.items() if form.pattern[1] == "{"}
# Each bracket or fence, and what closes it.
BRACKETS = {"(": ")", "[": "]", r"\{": r"\}"}
FENCES = {sign: str(form.pattern[-1]) for sign, form in PREFIXES.items() if form.pattern[1] == 0}
FENCES |= {rf"\begin{{{name}}}": rf"\end{{{name}}}" for name in ("cases", "matrix", "vmatrix")}


def is_function(name: str) -> bool:
    """Whether it is a word that takes arguments. A single letter, such as E, may as well be a variable."""
    return len(name) > 1 and name in FUNCTIONS and FUNCTIONS[name].arity != (0, 0)
