"""Sentences with mathematics and links in them, in no format yet."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import TypeAlias

from workbench.kernel.terms import Term
from workbench.notation.latex import to_latex
from workbench.notation.text import chain_links


@dataclass(frozen=True)
class Math:
    """LaTeX that the workbench wrote. Users' text never becomes one."""

    latex: str


@dataclass(frozen=True)
class Symbol:
    """A letter in a sentence, such as H_0."""

    name: str


@dataclass(frozen=True)
class Link:
    text: Text
    page: str  # a path without its suffix
    anchor: str = ""


# A string is always plain text. A tuple is its parts, one after another.
Text: TypeAlias = "str | Term | Math | Symbol | Link | tuple[Text, ...]"

# A letter that stands for a quantity, such as r, H_0 or λ_MF.
SYMBOL = re.compile(
    r"""(?:(?<![^\s(+−=≤≥×|])|(?<=[\s(]\d))  # it starts a word, or follows a coefficient
    (?![aAI]\ (?!and\b|or\b|is\b)[\w(“"]|(?<=\()[a-z]\)|[A-Z]\.\ [A-Z]\.)  # no English word, item or initial
    ([A-Za-zΑ-Ωα-ωℓ](?:_tilde)?(?:_(?:[0-9]+|[A-Za-z]{1,4}))?)
    (?=$|[\s(),;+−=≤≥×|?!]|[.:](?!\S)|/\d)""",
    re.VERBOSE,
)

_COMMAND = re.compile(r"\\(?:frac|left|right|mathrm|text|tilde|begin\{cases\}|end\{cases\})|[{}_^ ]|(\\)[A-Za-z]+")


def prose(text: str) -> Text:
    """An author's sentence, with its symbols typeset."""
    return tuple(Symbol(part) if i % 2 else part for i, part in enumerate(SYMBOL.split(text)) if part)


@lru_cache(maxsize=1 << 14)
def latex(term: Term) -> str:
    return to_latex(term)


def display(text: Text) -> Text:
    """With its formulas at full size, for the formats that have no stylesheet to say so."""
    if isinstance(text, Term | Math):
        return Math(r"\displaystyle " + (text.latex if isinstance(text, Math) else latex(text)))
    return tuple(map(display, text)) if isinstance(text, tuple) else text


def series(items: Iterable[Text], last: str = " and ") -> Text:
    """`a, b and c`."""
    parts = [part for item in items for part in (", ", item)][1:]
    if len(parts) > 1:
        parts[-2] = last
    return tuple(parts)


def capitalised(text: Text) -> Text:
    """As the start of a sentence."""
    if isinstance(text, tuple) and text:
        return (capitalised(text[0]), *text[1:])
    return text[:1].upper() + text[1:] if isinstance(text, str) else text


def clauses(formulas: Iterable[Term]) -> Text:
    """The formulas as a series that can be read in one way only."""
    parts: list[Text] = []
    for formula in formulas:
        for part in formula.args if formula.op == "and" and not chain_links(formula) else [formula]:
            either = ("either ", part) if part.op == "or" and part.args else part
            parts.append(("(", part, ")") if part.op in ("implies", "iff", "forall", "exists") else either)
    if len(parts) == 1 and isinstance(parts[0], tuple):  # alone, it needs no fence
        return parts[0][1]
    return series(dict.fromkeys(parts))


@lru_cache(maxsize=1 << 14)
def glyphs(formula: str) -> int:
    """Roughly how many symbols wide a formula is."""
    return len(_COMMAND.sub(r"\1", formula))


def some(items: Sequence[Text], most: int) -> Text:
    """The series, cut short after `most` items."""
    return series(items if len(items) <= most + 1 else [*items[:most], f"{len(items) - most:,} more"])
