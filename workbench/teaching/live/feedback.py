"""What the page shows beside each line. This runs in the workers."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from workbench.errors import InputError
from workbench.report.parts import Badge
from workbench.report.prose import Math
from workbench.report.typesetting import Typesetter
from workbench.teaching.fitting import GLANCE
from workbench.teaching.grading import Grader
from workbench.teaching.key import Exercise
from workbench.teaching.lesson import TEMPLATES
from workbench.teaching.live import pad

_SIGNS = {"iff": r"\iff", "implies": r"\implies", "<=": r"\le", ">=": r"\ge", "!=": r"\ne"}
_LOOKS = {"correct": "proved", "wrong": "refuted", "unfinished": "tested", "copied": "tested"}


class Feedback(NamedTuple):
    html: str
    grade: str  # of an answer; of the pad, `undecided` or nothing


@cache
def typesetter() -> Typesetter:
    return Typesetter("html", TEMPLATES)


def on_answers(exercise: Exercise, fields: Mapping[str, str], effort: float) -> dict[str, Feedback]:
    given = {number: [fields.get(f"Q{number}", "")] for number in exercise.blanks.values()}
    marks = Grader(exercise, effort).marks(given)
    return {f"Q{x.question}": Feedback(_html("graded.html", lines=x.lines, look=_look), x.grade) for x in marks}


def on_pad(fields: Mapping[str, str], effort: float) -> dict[str, Feedback]:
    read = pad.read_pad(fields)
    lines = pad.checked(read, effort)
    is_open = any(line.outcome and line.outcome.verdict == "unknown" for line in lines)
    return {"lines": Feedback(_html("checked.html", pad=read, lines=lines, badge=Badge), "undecided" * is_open)}


def download(fields: Mapping[str, str]) -> str | InputError:
    try:
        return pad.proof_file(fields)
    except InputError as error:
        return InputError(str(error))


def warm_up() -> None:
    """Load the libraries and the templates, so that the first student does not wait for them."""
    import z3  # noqa: F401

    lines = "x^2 = x\n<=> x = 1\nx^2 + y^2 >= x y\n\\frac{x}{2} = x/3\nsum(k, 1, n, 1) >= 0"
    on_pad({"hypotheses": "y > 0", "lines": lines}, GLANCE)
    _html("graded.html", lines=(), look=_look)


def _look(grade: str) -> Badge:
    return Badge(_LOOKS.get(grade, "unknown"))


def _html(template: str, **context: object) -> str:
    def sign(relation: str) -> Math | None:
        return Math(f"{{}} {_SIGNS.get(relation, relation)} {{}}") if relation else None

    return typesetter().page(template, "", sign=sign, **context).decode()
