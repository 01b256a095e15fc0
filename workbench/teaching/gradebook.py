"""A class's marks for a spreadsheet, and the commonest mistakes for each question."""

import csv
import io
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from os import PathLike
from pathlib import Path
from typing import NamedTuple

from workbench.files import publish
from workbench.teaching.grading import Mark
from workbench.teaching.marking import Marks


class CommonMistake(NamedTuple):
    question: int
    mistake: str  # its name; or the grade, for an answer that has none of the usual ones
    students: int
    example: str  # the commonest answer with it, as it was read


def commonest_mistakes(results: Iterable[Marks]) -> list[CommonMistake]:
    """By question, the commonest first."""
    groups = defaultdict[tuple[int, str], list[Mark]](list)
    for mark in (mark for marks in results for mark in marks.marks if mark.grade != "correct"):
        groups[mark.question, mark.mistake or mark.grade].append(mark)
    found = (
        CommonMistake(*key, len(marks), Counter(mark.answer for mark in marks).most_common(1)[0][0])
        for key, marks in groups.items()
    )
    return sorted(found, key=lambda x: (x.question, -x.students, x.mistake))


def write_marks(results: Sequence[Marks], path: str | PathLike[str]) -> tuple[Path, Path]:
    """Write a row for each student to `path`, and the mistakes to NAME-mistakes.csv beside it."""
    path = Path(path)
    mistakes = path.with_name(f"{path.stem}-mistakes.csv")
    questions = [f"Q{mark.question}" for marks in results[:1] for mark in marks.marks]
    rows: list[Sequence[object]] = [["student", "variant", "score", "out of", *questions]]
    rows += ([x.file, x.variant, x.score, len(x.marks), *(mark.grade for mark in x.marks)] for x in results)
    files = {path.name: _csv(rows), mistakes.name: _csv([CommonMistake._fields, *commonest_mistakes(results)])}
    publish(path.parent, files, job=f"marks-{path.name}")
    return path, mistakes


def _csv(rows: Iterable[Sequence[object]]) -> bytes:
    text = io.StringIO()
    csv.writer(text).writerows(map(_as_text, row) for row in rows)
    return text.getvalue().encode("utf-8-sig")  # without the mark, Excel takes UTF-8 for a legacy encoding


def _as_text(cell: object) -> object:
    """A spreadsheet would run a cell that starts like a formula, and make a date of 1/2."""
    return f"'{cell}" if isinstance(cell, str) and cell and not cell[0].isalpha() and cell[0] not in "(./" else cell
