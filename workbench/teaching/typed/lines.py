"""A student's text as lines of a derivation."""

import re
from collections.abc import Iterator
from contextlib import suppress
from itertools import pairwise
from typing import NamedTuple

from workbench.errors import InputError
from workbench.kernel.terms import COMPARISONS, Term, unfold
from workbench.notation import NotationError, Scope
from workbench.notation.tokens import SYMBOLS
from workbench.teaching.typed import shorthand, words
from workbench.teaching.typed.dots import DOTS, without_dots

MAX_CHARACTERS = 1_000  # in one line

_ARROWS = ("iff", "implies")
_RELATIONS = {op: op for op in _ARROWS} | {text: op for text, op in SYMBOLS.items() if op in (*COMPARISONS, *_ARROWS)}
_RELATIONS["-->"] = "implies"


def _any_of(*relations: str) -> str:
    spellings = sorted((text for text, op in _RELATIONS.items() if op in relations), key=len, reverse=True)
    return "|".join(rf"\b{text}\b" if text.isalpha() else re.escape(text) for text in spellings)


_LEADING = re.compile(rf"\s*({_any_of(*COMPARISONS, *_ARROWS)})")
_NEXT_STEP = re.compile(rf"{_any_of(*_ARROWS)}|(?<![A-Za-z\\])(?i:{words.THEN})")


class TypedLine(NamedTuple):
    relation: str  # to the line before, if it was written; "so" is `implies`
    formula: Term


def read_lines(text: str, scope: Scope, *, arrows_join: bool = True, expression: bool = False) -> list[TypedLine]:
    """One line of text, which may hold several steps, as `2x = 4 so x = 2` does.

    Without `arrows_join`, an arrow after the start is a part of the formula. An `expression` may be given a name.
    """
    if len(text) > MAX_CHARACTERS:
        raise InputError(f"A line has at most {MAX_CHARACTERS:,} characters.")
    known = {*scope.variables, *scope.definitions}
    with suppress(NotationError):
        if text.startswith("$") and not _NEXT_STEP.search(shorthand.plain_signs(text)) and "+-" not in text:
            return [TypedLine("", scope.parse(text))]
    text = shorthand.plain_signs(text)
    text = words.without_name(text, known) if expression else text
    lines = []
    for step in _steps(text) if arrows_join else [text]:
        leading = _LEADING.match(step)
        rest, follows = words.without_opening(step[leading.end() if leading else 0 :].strip(), known)
        if not leading and (leading := _LEADING.match(rest)):
            rest = rest[leading.end() :]
        if step != text and (not rest.strip() or words.is_remark(rest, known)):
            continue  # as before the arrow of "so => x = 2", or of "take out 2x -> 2x(x + 1)"
        relation = _RELATIONS[leading[1]] if leading else "implies" if follows else ""
        lines.append(TypedLine(relation, _formula(rest, scope)))
    return lines or [TypedLine("", scope.parse(text))]


def _steps(text: str) -> Iterator[str]:
    cuts = [0, *(found.start() for found in words.outside_brackets(_NEXT_STEP, text)), len(text)]
    return filter(None, (text[start:end].strip() for start, end in pairwise(cuts)))


def _formula(text: str, scope: Scope) -> Term:
    """What the notation reads as it stands is never read otherwise."""
    try:
        return scope.parse(text)
    except NotationError as as_typed:
        try:
            return _rewritten(text, scope)
        except NotationError as error:  # for the same fault, show the student their own text
            raise (as_typed if error.cause == as_typed.cause else error) from None


def _rewritten(text: str, scope: Scope) -> Term:
    known = {*scope.variables, *scope.definitions}
    text = words.without_reason(text, known)
    wider = scope.declare(reals=[DOTS]) if "…" in text else scope
    reciprocals = [name for name in words.RECIPROCALS if name in text and name not in known]
    for name in reciprocals:
        wider = wider.define(f"{name}(t) = 1/{words.RECIPROCALS[name]}(t)")
    rewritten = shorthand.in_notation(text, wider)
    term = without_dots(wider.parse(rewritten.replace("…", DOTS)))
    return _unfolded(term, reciprocals) if reciprocals else term


def _unfolded(term: Term, names: list[str]) -> Term:
    term = Term(term.op, *(_unfolded(arg, names) for arg in term.args), value=term.value)
    return unfold(term, term.value.body) if term.op == "call" and term.value.name in names else term
