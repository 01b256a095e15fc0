"""Marking a student's answers, from a file or from the work that `serve` has stored."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from workbench.errors import InputError
from workbench.notation.points import dump_point
from workbench.prover.budget import USUAL_TIMEOUT, Budget
from workbench.teaching.answers import parse_answers, read_text, variant_named
from workbench.teaching.grading import Grader, Mark
from workbench.teaching.key import Key, SheetVariant, load_key
from workbench.teaching.store import WORK, Store


@dataclass(frozen=True, repr=False)
class Marks:
    file: str  # or the name that the student gave on the live page
    marks: tuple[Mark, ...]
    notes: tuple[str, ...]  # about lines of the file that were not read
    variant: int = 1

    @property
    def score(self) -> int:
        return sum(mark.grade == "correct" for mark in self.marks)

    @property
    def status(self) -> int:
        """0: all correct. 3: the rest are undecided. 1: otherwise."""
        grades = {mark.grade for mark in self.marks} - {"correct"}
        return 0 if not grades else 3 if grades == {"undecided"} else 1

    def as_json(self) -> dict[str, Any]:
        fields = ("question", "grade", "answer", "comment", "mistake")
        marks = [{name: getattr(x, name) for name in fields} | {"witness": dump_point(x.witness)} for x in self.marks]
        totals = {"file": self.file, "variant": self.variant, "score": self.score, "out_of": len(marks)}
        return totals | {"marks": marks, "notes": list(self.notes)}

    def __repr__(self) -> str:
        lines = [f"{self.file}: {self.score} of {len(self.marks)} correct"]
        for mark in self.marks:
            lines.append(f"  Q{mark.question:<3}{mark.grade:12}{mark.answer}".rstrip())
            lines += (f"{'':18}{line}" for line in mark.comment.splitlines())
        return "\n".join([*lines, *(f"  {note}" for note in self.notes)])


def mark(worksheet: str | PathLike[str], answers: str | PathLike[str], *, timeout: float = USUAL_TIMEOUT) -> Marks:
    """Mark a file of answers against the folder that `worksheet()` wrote.

    `timeout` buys the prover effort for one step, about so many seconds' worth. No clock decides a grade.
    """
    return mark_file(load_key(Path(worksheet)), answers, timeout)


def mark_file(key: Key, answers: str | PathLike[str], timeout: float) -> Marks:
    text = read_text(Path(answers))
    number = variant_named(text) if key.variants[1:] else 1
    if number is None or not 1 <= number <= len(key.variants):
        raise InputError(f"{answers} needs its line 'Variant: N' from the form, with N from 1 to {len(key.variants)}")
    variant = key.variants[number - 1]
    derivations = {n for exercise in variant.exercises for n in exercise.derivations}
    read = parse_answers(text, variant.questions, str(answers), derivations)
    return Marks(str(answers), _marks(variant, read.given, timeout), tuple(read.notes), number)


def mark_class(worksheet: str | PathLike[str], *, timeout: float = USUAL_TIMEOUT) -> Iterator[Marks]:
    """Mark what students have typed into `serve`'s page, in the order in which they began."""
    key = load_key(Path(worksheet))
    if not (path := key.path.with_name(WORK)).is_file():
        raise InputError(f"{path} is not there: give files of answers, or set the sheet with `workbench serve`")
    for student in Store(path, key.digest).students():
        if student.fields:
            variant = student.variant(len(key.variants))
            questions = key.variants[variant - 1].questions
            given = {number: [student.fields.get(f"Q{number}", "")] for number in questions}
            # Two students may give one name, or none.
            name = f"{' '.join(student.fields.get('name', '').split()) or 'No name'} (#{student.number})"
            yield Marks(name, _marks(key.variants[variant - 1], given, timeout), (), variant)


def _marks(variant: SheetVariant, given: Mapping[int, Sequence[str]], timeout: float) -> tuple[Mark, ...]:
    Budget.of(timeout)  # refuses what is no time
    return tuple(found for x in variant.exercises for found in Grader(x, timeout / USUAL_TIMEOUT).marks(given))
