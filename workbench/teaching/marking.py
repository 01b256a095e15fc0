"""Marking a student's answers. They are parsed as formulas, and the prover judges them."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import lru_cache
from os import PathLike
from pathlib import Path
from typing import Any, Literal, NamedTuple

from workbench.derivation.opaque import opaque_calls
from workbench.errors import InputError
from workbench.kernel.terms import Claim, Term
from workbench.kernel.values import Point
from workbench.notation import to_text
from workbench.notation.overloading import applied, written
from workbench.notation.points import dump_point
from workbench.notation.shapes import refuse_misfits
from workbench.notation.tokens import SYMBOLS
from workbench.prover import Outcome, advice, decide
from workbench.prover.budget import USUAL_TIMEOUT
from workbench.report import values
from workbench.teaching.answers import read_answers, read_formula
from workbench.teaching.copies import is_copy, says_nothing, tidy
from workbench.teaching.key import Exercise, compose, load_key
from workbench.teaching.plain import plain

Grade = Literal["correct", "wrong", "copied", "undecided", "unreadable", "missing"]

# What each relation may be strengthened to, and what is left of it between two lines that may coincide.
_STRONGER = {"<=": ("=", "<"), ">=": ("=", ">"), "!=": ("<", ">"), "implies": ("iff",)}
_AT_LEAST = {"<": "<=", ">": ">=", "!=": "="}
_RELATIONS = ("=", "!=", "<", "<=", ">", ">=", "iff", "implies")
_SPELLINGS = {"iff": "iff", "implies": "implies"} | {text: op for text, op in SYMBOLS.items() if op in _RELATIONS}
_LEADING = re.compile("|".join(re.escape(x) + r"\b" * x.isalpha() for x in sorted(_SPELLINGS, key=len, reverse=True)))


@dataclass(frozen=True)
class Mark:
    question: int
    grade: Grade
    answer: str = ""  # as it was read
    comment: str = ""  # for the student: it never gives the solution away
    witness: Point | None = None


@dataclass(frozen=True, repr=False)
class Marks:
    file: str
    marks: tuple[Mark, ...]
    notes: tuple[str, ...]  # about lines of the file that were not read

    @property
    def score(self) -> int:
        return sum(mark.grade == "correct" for mark in self.marks)

    @property
    def status(self) -> int:
        """0: all correct. 3: the rest are undecided. 1: otherwise."""
        grades = {mark.grade for mark in self.marks} - {"correct"}
        return 0 if not grades else 3 if grades == {"undecided"} else 1

    def as_json(self) -> dict[str, Any]:
        marks = [vars(mark) | {"witness": dump_point(mark.witness)} for mark in self.marks]
        return {"file": self.file, "score": self.score, "out_of": len(marks), "marks": marks, "notes": list(self.notes)}

    def __repr__(self) -> str:
        lines = [f"{self.file}: {self.score} of {len(self.marks)} correct"]
        for mark in self.marks:
            lines.append(f"  Q{mark.question:<3}{mark.grade:12}{mark.answer}".rstrip())
            lines += (f"{'':18}{line}" for line in mark.comment.splitlines())
        return "\n".join([*lines, *(f"  {note}" for note in self.notes)])


def mark(worksheet: str | PathLike[str], answers: str | PathLike[str], *, timeout: float = USUAL_TIMEOUT) -> Marks:
    """Mark a file of answers against the folder that `worksheet()` wrote. `timeout` is for one attempt at a proof."""
    exercises = load_key(Path(worksheet))
    read = read_answers(Path(answers), {number for exercise in exercises for number in exercise.blanks.values()})
    marks = (found for exercise in exercises for found in _Marker(exercise, timeout).marks(read.given))
    return Marks(str(answers), tuple(marks), tuple(read.notes))


class _Neighbour(NamedTuple):
    name: str
    line: Term
    relation: str  # from the earlier of it and the answer to the later


class _Marker:
    def __init__(self, exercise: Exercise, timeout: float) -> None:
        self._exercise, self._timeout = exercise, timeout
        # The lines that an answer is measured against: those printed, and the student's own that were correct.
        self._standing = {i: line for i, line in enumerate(exercise.lines) if i not in exercise.blanks}

    def marks(self, given: Mapping[int, Sequence[str]]) -> Iterator[Mark]:
        for position, number in sorted(self._exercise.blanks.items()):
            match given.get(number, []):
                case []:
                    yield Mark(number, "missing")
                case [text]:
                    yield self._mark(position, text)
                case _:
                    yield Mark(number, "unreadable", comment="It is answered more than once.")

    def _mark(self, position: int, text: str) -> Mark:
        number, before, after = self._exercise.blanks[position], self._before(position), self._after(position)
        try:
            relation, answer = self._read(text, position, before.line)
        except InputError as error:
            return Mark(number, "unreadable", comment=str(error))
        if relation != self._exercise.relations[position - 1]:
            start = max(i for i in self._standing if i < position)
            before = before._replace(
                relation=compose([*self._exercise.relations[start : position - 1], relation]) or ""
            )
        found = Mark(number, "correct", to_text(answer))
        if comment := self._copied(answer, position):
            return replace(found, grade="copied", comment=comment)
        exercise = self._exercise
        for neighbour, sides in ((before, (before.line, answer)), (after, (answer, after.line))):
            try:
                link = applied(neighbour.relation, *sides)
                refuse_misfits(Claim(exercise.conditions, link))
            except InputError as error:
                return replace(found, grade="unreadable", comment=str(error))
            outcome = _follows(link, exercise.conditions, exercise.links, exercise.known, self._timeout)
            if outcome.witness is not None:
                comment = _counterexample(answer, neighbour, link, outcome.witness)
                return replace(found, grade="wrong", comment=comment, witness=outcome.witness)
            if outcome.verdict != "proved":
                comment = f"The prover can neither confirm nor refute that it fits {neighbour.name or 'the proof'}."
                found = replace(found, grade="undecided", comment=comment)
        if found.grade == "correct":
            self._standing[position] = answer
        return found

    def _before(self, position: int) -> _Neighbour:
        start = max(i for i in self._standing if i < position)
        name = "the line before" if start == position - 1 else "the last sound line before it"
        return _Neighbour(name, self._standing[start], compose(self._exercise.relations[start:position]) or "")

    def _after(self, position: int) -> _Neighbour:
        """At the end of a chain it has no name: it is the author's last line, which the rest of the proof draws on."""
        lines, relations = self._exercise.lines, self._exercise.relations
        end = min((i for i in self._standing if i > position), default=len(lines) - 1)
        if end == position:
            return _Neighbour("", lines[end], _AT_LEAST.get(relations[-1], relations[-1]))
        name = "" if end not in self._standing else "the line after" if end == position + 1 else "the next printed line"
        return _Neighbour(name, lines[end], compose(relations[position:end]) or "")

    def _read(self, text: str, position: int, before: Term) -> tuple[str, Term]:
        """The answer may repeat its relation, or the line before as well."""
        printed = relation = self._exercise.relations[position - 1]
        if leading := _LEADING.match(text):
            relation, text = _SPELLINGS[leading[0]], text[leading.end() :].strip()
        answer = read_formula(text, self._exercise.scope)
        sign, sides = written(answer)
        whole = not leading and sign in _RELATIONS and sides[0].boolean == before.boolean
        if whole and tidy(sides[0]) is tidy(before):
            relation, answer = sign, sides[1]
        if answer.boolean != before.boolean:
            raise InputError(f"The blank holds {'a statement' if before.boolean else 'a single expression'}.")
        if relation not in (printed, *_STRONGER.get(printed, ())):
            raise InputError(f"The sheet has {printed} before this blank, not {relation}.")
        return relation, answer

    def _copied(self, answer: Term, position: int) -> str:
        answer, solution = map(tidy, (answer, self._exercise.lines[position]))
        lines, authors = {i: tidy(line) for i, line in self._standing.items()}, answer is solution
        for i in sorted(lines, key=lambda i: abs(i - position)):
            if authors:  # a real step, unless the student has used it already
                copied = i in self._exercise.blanks and answer is lines[i]
            else:
                copied = is_copy(answer, lines[i], [solution, *(lines[j] for j in lines if j != i)])
            if copied:
                name = {-1: "the line before", 1: "the line after"}.get(i - position, "another line of the chain")
                return f"It only repeats {name}."
        return "It says nothing about the variables." if says_nothing(answer) and not authors else ""


@lru_cache(maxsize=1 << 12)  # a class gives the same answers many times
def _follows(
    link: Term, conditions: tuple[Term, ...], links: tuple[Term, ...], known: tuple[Term, ...], timeout: float
) -> Outcome:
    """Few hypotheses make for a quick search. But only all of them pin down a quantity that citations describe."""
    for hypotheses in (conditions, (*conditions, *links), (*known, *links)):
        outcome = decide(Claim(hypotheses, link), timeout, example=False)
        if outcome.verdict == "proved" or (outcome.witness is not None and not any(opaque_calls(link, *hypotheses))):
            break
    return outcome


def _counterexample(answer: Term, neighbour: _Neighbour, link: Term, witness: Point) -> str:
    place = f"At {plain(values.assignment(witness, link.free)) or 'every point'}"
    if values.truth(Term("defined", answer), witness) is False:
        part, need = advice.undefined_part(answer, witness)
        return f"{place}, {to_text(part)} has no value{f': it needs {to_text(need)}' if need else ''}."

    def value(line: Term) -> str:
        if line.boolean:
            return str(values.truth(line, witness)).lower()
        return to_text(values.value(line, witness) or line)

    if not neighbour.name:
        return f"It follows, but is too weak for the rest of the proof. {place}, it is {value(answer)}."
    sign, sides = written(link)
    needed = "" if sign in ("=", "iff") else f" The step needs {f' {sign} '.join(map(value, sides))}."
    return f"{place}, your line is {value(answer)}, but {neighbour.name} is {value(neighbour.line)}.{needed}"
