"""What marking a worksheet needs, kept apart from the proof file so that marking runs no code."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.kernel.storage import Table, load_terms
from workbench.kernel.terms import TRUE, Claim, Term, compare, number, substitute, variable
from workbench.notation import Scope
from workbench.notation.format_1 import Migration
from workbench.notation.overloading import applied
from workbench.notation.shapes import size_conditions
from workbench.notation.vocabulary import Vocabulary
from workbench.teaching.forms import AnswerForm

FORMAT = 3
KEY = "teacher/key.json"

_TERMS = ("lines", "names", "conditions", "known")
_CHAINS = (("=", "<=", "<"), ("=", ">=", ">"), ("iff", "implies"))  # of each, the last that occurs is their sum


@dataclass(frozen=True)
class Exercise:
    """A chain with blanks in it. A fact that compares two things is a chain of one link."""

    lines: tuple[Term, ...]  # the author's, blanked or not
    relations: tuple[str, ...]  # from each line to the next
    names: tuple[Term, ...]  # the variables that an answer may use, and a call of each definition
    conditions: tuple[Term, ...]  # the hypotheses, and those of the cases around it
    known: tuple[Term, ...]  # those, and the steps before it
    blanks: Mapping[int, int]  # the number of the question, by the position of its line
    derivations: tuple[int, ...] = ()  # the questions that ask for any number of lines. Each may stand for several
    forms: tuple[AnswerForm, ...] = ()  # that the last line has to be in
    citations: tuple[Claim, ...] = ()  # about opaque functions

    @property
    def links(self) -> tuple[Term, ...]:
        return tuple(map(applied, self.relations, self.lines, self.lines[1:]))

    @cached_property
    def scope(self) -> Scope:
        vocabulary = Vocabulary(implicit=False)
        for term in self.names:
            vocabulary.add(*(term.value.name, term.value) if term.op == "call" else (term.value, term))
        vocabulary.matrices |= any(line.has_matrices for line in self.lines)
        return Scope.of(vocabulary)


def compose(relations: Sequence[str]) -> str | None:
    """What links in a row say of their two ends, if anything."""
    if len(relations) == 1:
        return relations[0]
    return next((max(relations, key=chain.index) for chain in _CHAINS if set(relations) <= set(chain)), None)


@dataclass(frozen=True)
class SheetVariant:
    """What one student is set."""

    exercises: tuple[Exercise, ...]
    page: str = ""  # the sheet in HTML, with a field for each question. Keys before format 3 have none

    @property
    def questions(self) -> dict[int, Exercise]:
        return {number: exercise for exercise in self.exercises for number in exercise.blanks.values()}


@dataclass(frozen=True)
class Key:
    path: Path
    title: str
    variants: tuple[SheetVariant, ...]
    digest: str  # of the questions: answers to one sheet must not be marked as answers to another


def dump_key(title: str, variants: Sequence[SheetVariant]) -> bytes:
    table = Table()

    def stored(exercise: Exercise) -> dict[str, Any]:
        return {name: list(map(table.add, getattr(exercise, name))) for name in _TERMS} | {
            "relations": exercise.relations,
            "blanks": list(exercise.blanks.items()),
            "citations": [list(map(table.add, (*claim.hypotheses, claim.goal))) for claim in exercise.citations],
            "forms": exercise.forms,
            "derivations": exercise.derivations,
        }

    sheets = [{"exercises": list(map(stored, variant.exercises)), "page": variant.page} for variant in variants]
    posed = [[(x.lines, x.relations, x.conditions, x.blanks) for x in variant.exercises] for variant in variants]
    about = {"format": FORMAT, "title": title, "digest": hashlib.sha256(repr(posed).encode()).hexdigest()}
    return json.dumps(about | {"variants": sheets, "terms": table.rows}).encode() + b"\n"


def load_key(worksheet: Path) -> Key:
    """From the worksheet's folder, its teacher's folder or the key itself."""
    places = (worksheet / KEY, worksheet / Path(KEY).name, worksheet)
    if (path := next((path for path in places if path.is_file()), None)) is None:
        raise InputError(f"{worksheet} holds no {KEY}: give the folder that `workbench worksheet` wrote")
    if path.suffix == ".py":
        raise InputError(f"{path} is a proof file: make a worksheet of it first, with `workbench worksheet {path}`")
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] not in range(1, FORMAT + 1):
            raise ValueError(f"format {stored['format']!r} is not known")
        terms = load_terms(stored["terms"])
        title, sheets = (stored["result"], [stored]) if stored["format"] < 3 else (stored["title"], stored["variants"])
        variants = (SheetVariant(tuple(_exercise(x, terms) for x in v["exercises"]), v.get("page", "")) for v in sheets)
        return Key(path, title, tuple(variants), stored.get("digest", ""))
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not the key of a worksheet, which comes before the answers ({error})") from None


def _exercise(fields: dict[str, Any], terms: Sequence[Term]) -> Exercise:
    parts = {name: tuple(terms[row] for row in fields[name]) for name in _TERMS}
    if matrices := fields.get("matrices"):
        parts = _migrated(parts, Migration.of(matrices["shapes"], terms), matrices["at"] or {})
    citations = ([terms[row] for row in rows] for rows in fields.get("citations", ()))
    return Exercise(
        lines=parts["lines"],
        relations=tuple(fields["relations"]),
        names=parts["names"],
        conditions=parts["conditions"],
        known=parts["known"],
        blanks=dict(fields["blanks"]),
        derivations=tuple(fields.get("derivations", ())),
        forms=tuple(AnswerForm(*form) for form in fields.get("forms", ())),
        citations=tuple(Claim(tuple(hypotheses), goal) for *hypotheses, goal in citations),
    )


def _migrated(
    parts: dict[str, tuple[Term, ...]], migrate: Migration, at: dict[str, int]
) -> dict[str, tuple[Term, ...]]:
    """Format 1 kept the shapes and the stated sizes beside the formulas. Now the formulas hold them."""
    variables = {x.value: x for x in parts["names"] if x.op != "call"}
    names = []
    for name in parts["names"]:
        with suppress(InputError):  # a definition that has a meaning only for arguments of other shapes
            namesakes = {p: variables[p.value] for p in name.free if p.value in variables}
            names.append(migrate(substitute(name, namesakes)))
    lines, conditions, known = (tuple(map(migrate, parts[name])) for name in ("lines", "conditions", "known"))
    sizes = tuple(compare(variable(n, integer=True), "=", number(size)) for n, size in at.items())
    sizes += size_conditions(Claim((*sizes, *known, *(Term("defined", line) for line in lines)), TRUE))
    return {"names": tuple(names), "lines": lines, "conditions": conditions + sizes, "known": known + sizes}
