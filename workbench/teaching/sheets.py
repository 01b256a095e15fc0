"""A worksheet as it is laid out: its questions, its plain text and its form for answers."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from workbench.kernel.terms import TRUE, ZERO, Term
from workbench.notation import to_text
from workbench.notation.overloading import applied, written
from workbench.report.proofs import PrintedBlock, PrintedLine, continuation
from workbench.report.prose import Link, Math, Text, latex
from workbench.teaching import plain
from workbench.teaching.blanks import BlankPlace, Blanks
from workbench.teaching.forms import AnswerForm
from workbench.teaching.key import Exercise, compose
from workbench.teaching.lesson import Lesson

_INSTRUCTIONS = """\
# Write each answer after its number, as a formula such as (x + 1)^2/2 or sqrt(2x y).
# Any line that fits between its neighbours is correct. A copy of one of them is not.
"""


class SheetQuestion(NamedTuple):
    number: int
    start: Text  # what is printed of its line: the relation, after the left side if the line is a fact
    start_text: str
    solution: Term | None  # None on the student's sheet
    hint: Text
    task: str  # what is asked, beyond a line that fits
    is_derivation: bool


@dataclass(frozen=True)
class SheetPart:
    """One result on the sheet."""

    lesson: Lesson
    blanks: Blanks
    exercises: tuple[Exercise, ...]
    questions: Mapping[str, SheetQuestion]  # by the anchor of the line
    hidden: frozenset[str] = frozenset()  # the anchors of lines that are left out
    shows_statement: bool = True

    @classmethod
    def of(cls, lesson: Lesson, blanks: Blanks, first: int, forms: tuple[AnswerForm, ...] | None) -> SheetPart:
        exercises, numbers = tuple(blanks.exercises(first, forms)), blanks.numbers(first)
        by_number = {number: exercise for exercise in exercises for number in exercise.blanks.values()}
        questions = {place.line.anchor: _question(n, place, by_number[n]) for place, n in numbers.items()}
        return cls(lesson, blanks, exercises, questions)

    @property
    def last_question(self) -> int:
        return max(question.number for question in self.questions.values())

    def for_students(self, hints: bool) -> SheetPart:
        """A derivation is one blank, however many lines the author took."""
        firsts = {q.number: anchor for anchor, q in reversed(list(self.questions.items()))}
        asked = {x: q._replace(solution=None, hint=q.hint if hints else ()) for x, q in self.questions.items()}
        hidden = set(asked) - set(firsts.values())
        if self.blanks.hides_statement:
            hidden |= {anchor for anchor, step in self.lesson.steps.items() if step.kind == "conclusion"}
        questions = {anchor: question for anchor, question in asked.items() if anchor not in hidden}
        return replace(
            self, questions=questions, hidden=frozenset(hidden), shows_statement=not self.blanks.hides_statement
        )

    @property
    def setting(self) -> Text:
        return plain.setting(self.lesson.view)

    def shown(self, lines: Sequence[PrintedLine]) -> list[PrintedLine]:
        return [line for line in lines if line.anchor not in self.hidden]


def _question(number: int, place: BlankPlace, exercise: Exercise) -> SheetQuestion:
    positions = [i for i, question in exercise.blanks.items() if question == number]
    sign, (left, _) = written(place.step.terms[0])
    if place.position == positions[0]:
        sign = compose(exercise.relations[positions[0] - 1 : positions[-1]]) or sign
    stub = TRUE if left.boolean else ZERO
    if place.step.kind == "link":
        start, start_text = continuation(applied(sign, left, stub)).latex, sign
    else:
        start, start_text = latex(applied(sign, left, stub)), f"{to_text(left)} {sign}"
    is_derivation, tasks = number in exercise.derivations, []
    if is_derivation:
        tasks.append("Take as many lines as you need" + ", and end with the line after" * _has_goal(exercise, number))
    if exercise.forms and positions[-1] == len(exercise.relations):
        tasks.append(f"Give the result {' and '.join(map(_as_asked, exercise.forms))}")
    opening, task = Math(start.removesuffix(latex(stub)) + "{}"), " ".join(f"{task}." for task in tasks)
    return SheetQuestion(number, opening, start_text, place.solution, place.line.remark, task, is_derivation)


def _has_goal(exercise: Exercise, number: int) -> bool:
    after = max(i for i, question in exercise.blanks.items() if question == number) + 1
    return after < len(exercise.lines) and after not in exercise.blanks


def _as_asked(form: AnswerForm) -> str:
    return f"as {form}" if form.kind in ("square", "fraction", "single") else str(form)


def unlinked(text: Text) -> Text:
    """A sheet goes out without the report that its links would lead to."""
    if isinstance(text, tuple):
        return tuple(map(unlinked, text))
    return text.text if isinstance(text, Link) else text


def answers(title: str, parts: Sequence[SheetPart], variant: int | None) -> str:
    """The empty form; or the author's answers, if the parts have them."""
    rows = [f"# {title}", _INSTRUCTIONS, *[f"Variant: {variant}\n"] * bool(variant)]
    for exercise in (exercise for part in parts for exercise in part.exercises):
        is_solved = any(question.solution for question in parts[0].questions.values())
        for number in dict.fromkeys(exercise.blanks.values()):
            positions = [i for i, question in exercise.blanks.items() if question == number]
            positions += [positions[-1] + 1] * (number in exercise.derivations and _has_goal(exercise, number))
            first, *rest = positions
            steps = "".join(f"\n    {exercise.relations[i - 1]} {to_text(exercise.lines[i])}" for i in rest)
            rows.append(f"Q{number}: {to_text(exercise.lines[first]) + steps if is_solved else ''}")
    return "\n".join(rows) + "\n"


def text(title: str, parts: Sequence[SheetPart], variant: int | None) -> str:
    heading = [*[title] * bool(parts[1:]), *[f"Variant {variant}"] * bool(variant)]
    return "\n\n".join([*heading, *("\n".join(_text(part)) for part in parts)]) + "\n"


def _text(part: SheetPart) -> Iterator[str]:
    lesson = part.lesson

    def block(case: PrintedBlock) -> Iterator[str]:
        for run in case.parts:
            if isinstance(run, PrintedBlock):
                yield from plain.indented((plain.heading(run), " ", run.remark), case.depth)
                yield from block(run)
                continue
            for line in part.shown(run):
                question = part.questions.get(line.anchor)
                formula = plain.formula(line, lesson.steps.get(line.anchor))
                if question:
                    formula = f"{question.start_text} ______ Q{question.number}"
                remark = (question.task, " ", question.hint) if question else line.remark
                yield from plain.opening(line, case.depth)
                yield from plain.indented(formula, case.depth, "" if question or not line.numbered else line.tag)
                yield from plain.indented(remark, case.depth, more=4)

    yield from (lesson.result.title, "", *plain.statement(lesson.view, part.shows_statement))
    if lesson.result.sizes:
        yield f"Work at {lesson.result.sizes}."
    yield from ("", "Proof", *block(lesson.view.proof))
