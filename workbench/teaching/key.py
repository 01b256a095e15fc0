"""What marking a worksheet needs, kept apart from the proof file so that marking runs no code."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from workbench.derivation.drafts import Reading
from workbench.errors import InputError
from workbench.kernel.storage import Table, load_terms
from workbench.kernel.terms import Term
from workbench.notation import Scope
from workbench.notation.vocabulary import Vocabulary
from workbench.teaching.copies import tidy
from workbench.teaching.matrices import ordered

FORMAT = 1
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
    reading: Reading | None = None  # if it is about matrices

    @property
    def links(self) -> tuple[Term, ...]:
        return tuple(map(Term, self.relations, self.lines, self.lines[1:]))

    @cached_property
    def scope(self) -> Scope:
        vocabulary = Vocabulary(implicit=False)
        for term in self.names:
            vocabulary.add(*(term.value.name, term.value) if term.op == "call" else (term.value, term))
        vocabulary.matrices = self.reading is not None
        return Scope.of(vocabulary)

    def form(self, line: Term) -> Term:
        """One spelling for the line and for its plainest copies."""
        return tidy(ordered(line, self.reading.shapes) if self.reading else line)


def compose(relations: Sequence[str]) -> str | None:
    """What links in a row say of their two ends, if anything."""
    if len(relations) == 1:
        return relations[0]
    return next((max(relations, key=chain.index) for chain in _CHAINS if set(relations) <= set(chain)), None)


def dump_key(id: str, exercises: Iterable[Exercise]) -> bytes:
    table = Table()
    stored = [
        {name: list(map(table.add, getattr(exercise, name))) for name in _TERMS}
        | {"relations": exercise.relations, "blanks": list(exercise.blanks.items())}
        | {"matrices": exercise.reading and _dump_reading(exercise.reading, table)}
        for exercise in exercises
    ]
    return json.dumps({"format": FORMAT, "result": id, "exercises": stored, "terms": table.rows}).encode() + b"\n"


def load_key(worksheet: Path) -> list[Exercise]:
    """From the worksheet's folder, its teacher's folder or the key itself."""
    places = (worksheet / KEY, worksheet / Path(KEY).name, worksheet)
    if (path := next((path for path in places if path.is_file()), None)) is None:
        raise InputError(f"{worksheet} holds no {KEY}: give the folder that `workbench worksheet` wrote")
    try:
        stored = json.loads(path.read_bytes())
        if stored["format"] != FORMAT:
            raise ValueError(f"format {stored['format']!r} is not known")
        terms = load_terms(stored["terms"])
        return [
            Exercise(
                **{name: tuple(terms[row] for row in fields[name]) for name in _TERMS},
                relations=tuple(fields["relations"]),
                blanks=dict(fields["blanks"]),
                reading=fields["matrices"] and _load_reading(fields["matrices"], terms),
            )
            for fields in stored["exercises"]
        ]
    except (LookupError, TypeError, ValueError) as error:
        raise InputError(f"{path} is not the key of a worksheet, which comes before the answers ({error})") from None


def _dump_reading(reading: Reading, table: Table) -> dict[str, Any]:
    return {"at": reading.at, "shapes": [list(map(table.add, (x, *shape))) for x, shape in reading.shapes.items()]}


def _load_reading(stored: dict[str, Any], terms: Sequence[Term]) -> Reading:
    return Reading(
        {terms[x]: (terms[rows], terms[columns]) for x, rows, columns in stored["shapes"]}, stored["at"], None
    )
