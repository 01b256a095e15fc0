"""A derivation with blanks in it, for students, and its solutions, for their teacher."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import partial
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from workbench.derivation.checker import Progress
from workbench.derivation.findings import Result, flatten
from workbench.derivation.loading import Target
from workbench.errors import InputError
from workbench.files import publish
from workbench.kernel.terms import TRUE, ZERO, Term
from workbench.notation import to_text
from workbench.notation.overloading import applied, written
from workbench.report.proofs import PrintedBlock, continuation
from workbench.report.prose import Link, Math, Text, latex
from workbench.report.typesetting import Typesetter
from workbench.teaching import plain
from workbench.teaching.blanks import BlankPlace, Blanks
from workbench.teaching.key import KEY, dump_key
from workbench.teaching.lesson import TEMPLATES, Lesson, choose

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


@dataclass(frozen=True, repr=False)
class Worksheet:
    id: str
    folder: Path
    lines: tuple[str, ...]  # the numbers of the lines that are blank, such as "(94)"
    text: str  # the student's sheet
    notes: tuple[str, ...]  # for the teacher

    def __repr__(self) -> str:
        return self.text


def worksheet(
    *targets: Target,
    blank: str | Iterable[str | int] | None = None,
    hints: bool = False,
    out: str | PathLike[str] = "worksheet",
    progress: Progress = lambda task, done, total: None,
) -> Worksheet:
    """Write a worksheet on the one result that the targets name: `student/` to hand out, and `teacher/` to keep.

    `blank` gives the lines by their numbers. With `hints`, a blank keeps its author's sentence of explanation.
    """
    choice = choose(targets)
    lesson = choice.lesson(progress)
    result = lesson.result
    if not _sound(result):
        raise InputError(f"{result.id} is {result.verdict}, and a worksheet needs a proof whose steps are all proved")
    blanks = Blanks(choice, lesson, blank)
    solved = {place.line.anchor: _question(n, place) for n, place in enumerate(blanks.chosen, 1)}
    asked = {anchor: q._replace(solution=None, hint=q.hint if hints else ()) for anchor, q in solved.items()}
    text = "\n".join(_text(lesson, asked)) + "\n"

    typesetter = Typesetter("html", TEMPLATES)
    page = partial(typesetter.page, "worksheet.html", "", result=lesson.view, sizes=result.sizes, unlinked=_unlinked)
    files = {
        "student/worksheet.html": page(questions=asked, solved=False),
        "student/worksheet.txt": text.encode(),
        "student/answers.txt": _answers(result.title, asked),
        "teacher/solutions.html": page(questions=solved, solved=True),
        "teacher/solutions.txt": _answers(result.title, solved),
        KEY: dump_key(result.id, blanks.exercises()),
    }
    files |= {
        f"{who}/{name}": content for name, content in typesetter.assets().items() for who in ("student", "teacher")
    }
    publish(out, files, job="worksheet")
    notes = tuple(f"The solution to Q{n} is printed elsewhere on the sheet." for n in blanks.giveaways())
    return Worksheet(result.id, Path(out), tuple(place.line.tag for place in blanks.chosen), text, notes)


def _sound(result: Result) -> bool:
    """Marking takes the author's lines for true, so each has to be proved, if only at the result's stated sizes."""
    steps = list(flatten(result.steps))
    if result.verdict not in ("proved", "tested") or any(s.verdict not in ("proved", "cited", "tested") for s in steps):
        return False
    tested = [step for step in steps if step.verdict == "tested" and step.kind in ("fact", "link")]
    return all(step.checks for step in tested)


def _question(count: int, place: BlankPlace) -> SheetQuestion:
    sign, (left, _) = written(place.step.terms[0])
    stub = TRUE if left.boolean else ZERO
    if place.step.kind == "link":
        start, start_text = continuation(applied(sign, left, stub)).latex, sign
    else:
        start, start_text = latex(applied(sign, left, stub)), f"{to_text(left)} {sign}"
    return SheetQuestion(
        count, Math(start.removesuffix(latex(stub)) + "{}"), start_text, place.solution, place.line.remark
    )


def _unlinked(text: Text) -> Text:
    """A sheet goes out without the report that its links would lead to."""
    if isinstance(text, tuple):
        return tuple(map(_unlinked, text))
    return text.text if isinstance(text, Link) else text


def _answers(title: str, questions: Mapping[str, SheetQuestion]) -> bytes:
    lines = (f"Q{q.number}: {to_text(q.solution) if q.solution else ''}\n" for q in questions.values())
    return f"# {title}\n{_INSTRUCTIONS}\n{''.join(lines)}".encode()


def _text(lesson: Lesson, questions: Mapping[str, SheetQuestion]) -> Iterator[str]:
    def block(case: PrintedBlock) -> Iterator[str]:
        for part in case.parts:
            if isinstance(part, PrintedBlock):
                yield from plain.indented((plain.heading(part), " ", part.remark), case.depth)
                yield from block(part)
                continue
            for line in part:
                question = questions.get(line.anchor)
                formula = plain.formula(line, lesson.steps.get(line.anchor))
                if question:
                    formula = f"{question.start_text} ______ Q{question.number}"
                yield from plain.opening(line, case.depth)
                yield from plain.indented(formula, case.depth, "" if question or not line.numbered else line.tag)
                yield from plain.indented(question.hint if question else line.remark, case.depth, more=4)

    yield from (lesson.result.title, "", *plain.statement(lesson.view))
    if lesson.result.sizes:
        yield f"Work at {lesson.result.sizes}."
    yield from ("", "Proof", *block(lesson.view.proof))
