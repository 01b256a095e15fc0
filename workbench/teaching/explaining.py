"""A walk through a derivation, and through its numbers at one point."""

from __future__ import annotations

import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from typing import Any

from workbench.derivation.checker import Progress
from workbench.derivation.findings import Result, Step, flatten
from workbench.derivation.loading import Target
from workbench.errors import InputError
from workbench.kernel.evaluation import evaluate
from workbench.kernel.numbers import PRECISIONS, Undecided, enclosure, is_rational
from workbench.kernel.operators import NUMBER
from workbench.kernel.terms import UNIT, Term
from workbench.kernel.values import Point
from workbench.notation import NotationError, Scope, Source, to_text
from workbench.notation.points import dump_point, point_text, read_point
from workbench.notation.text import operands
from workbench.notation.vocabulary import DISTRIBUTION
from workbench.phrases import hint
from workbench.prover.witnesses import is_number
from workbench.report import values
from workbench.report.examples import Example
from workbench.report.proofs import PrintedBlock, PrintedLine, without_guards
from workbench.report.values import alphabetical
from workbench.teaching import plain
from workbench.teaching.lesson import Lesson, choose

# A comma inside brackets, as in max(1, 2), is no separator: no "name =" follows it.
_ASSIGNMENT = re.compile(r"(?:^|[,;\s])\s*([^\W\d][^\s=,;]*)\s*=(?!=)")
_ENTRY = re.compile(r"(?:[^,()]|\([^()]*\))+")


def explain(
    *targets: Target, at: str | Mapping[str, Any] | None = None, progress: Progress = lambda task, done, total: None
) -> Explanation:
    """Walk through the one result that the targets name, which are those of `verify`.

    `at` gives each variable a value, as in "M=5, N=4, A=[1, 2; 3, 4]". The walk then takes the cases that apply there.
    """
    choice = choose(targets)
    draft = choice.library.drafts[choice.id]
    point = None if at is None else _read_point(_pairs(at) if isinstance(at, str) else list(at.items()), draft.scope)
    lesson = choice.lesson(progress)
    names = _variables(lesson.result)
    if point is not None and (missing := [name for name in names if name not in point]):
        raise InputError(f"no value is given for {', '.join(missing)}; {choice.id} needs {', '.join(names)}")
    return Explanation(lesson, point)


class Explanation:
    """Prints as the walk. `unmet` holds the hypotheses that fail at `point`, and then there are no steps."""

    def __init__(self, lesson: Lesson, point: Point | None) -> None:
        self._lesson, self.result, self.point = lesson, lesson.result, point
        self._example = None if point is None else Example(point, lesson.directory.equations)
        self.unmet = tuple(h for h in self.result.claim.hypotheses if self._holds(h) is False)

    @property
    def status(self) -> int:
        return 1 if self.unmet else self.result.status

    def as_json(self) -> dict[str, Any]:
        result = self.result
        return {
            "id": result.id,
            "verdict": result.verdict,
            "at": dump_point(self.point, result.claim.variables),
            "hypotheses": [self._fields(h) for h in result.hypotheses],
            "unmet": list(map(to_text, self.unmet)),
            "statement": self._fields(result.statement),
            "witness": dump_point(result.witness, result.claim.variables),
            "steps": [] if self.unmet else list(self._steps(result.steps, 0)),
        }

    def __repr__(self) -> str:
        return "\n".join(self._text())

    def _holds(self, formula: Term) -> bool | None:
        """Whether it is defined and true at the point. None if there is no point, or if that cannot be worked out."""
        if self._example is None or not formula.boolean:
            return None
        if self._example.meets(formula):
            return True
        broken = Term("or", Term("not", Term("defined", formula)), Term("not", formula))
        return False if self._example.meets(broken) else None

    def _value(self, term: Term) -> str | None:
        value = self._example and self._example.value(term)
        return to_text(value) if value else None

    def _fields(self, term: Term) -> dict[str, Any]:
        return {"formula": to_text(term), "value": self._value(term), "holds": self._holds(term)}

    def _steps(self, steps: tuple[Step, ...], depth: int) -> Iterator[dict[str, Any]]:
        for step in steps:
            shown = (without_guards(step.terms[2]),) if step.kind == "induction" else step.terms
            fields = self._fields(shown[0] if len(shown) == 1 else Term("and", *shown))
            if step.kind == "link":
                fields["value"] = self._value(operands(step.terms[0])[1])
            about = {"label": step.label, "kind": step.kind, "depth": depth, "verdict": step.verdict, "why": step.why}
            yield about | fields
            if step.kind == "chain":
                yield from self._steps(step.children, depth)
            elif fields["holds"] is not False:
                yield from self._steps(step.children, depth + 1)

    def _text(self) -> Iterator[str]:
        result, view = self.result, self._lesson.view
        verdict = ", ".join(filter(None, ["an erratum" * result.erratum, result.verdict, view.caveat]))
        yield from (f"{result.title} ({result.id}): {verdict}", *plain.filled(result.why), "")
        yield from plain.statement(view)
        for sentence in plain.paragraphs(view.working):
            yield from plain.filled(sentence)
        if self.point is not None:
            yield from ("", *self._setting(self.point))
        if self.unmet:
            return
        if result.steps:
            yield from ("", view.heading, *self._block(view.proof))
        if result.cites:
            yield from ("", *plain.filled(("Taken on trust: ", view.trust, ".")))
        if result.repair:
            yield f"It is repaired by {result.repair}."

    def _setting(self, point: Point) -> Iterator[str]:
        yield f"At {point_text(point)}:"
        for hypothesis in self.unmet:
            yield from plain.indented(f"The hypothesis {to_text(hypothesis)} fails: {self._reading(hypothesis)}.")
        if self.unmet:
            yield "So the result says nothing here."
            return
        for hypothesis in self.result.hypotheses:
            if self._holds(hypothesis) is None:
                yield from plain.indented(f"The hypothesis {to_text(hypothesis)} cannot be worked out here.")
        yield from plain.indented(f"The statement: {self._reading(self.result.statement)}.")

    def _reading(self, term: Term) -> str:
        """The term's value, or why it has none."""
        if self._holds(Term("defined", term)) is False:
            return "it is undefined"
        if not self._example or (value := self._value(term)) is None:
            return "it has no value that can be worked out exactly"
        if values.is_compound(term):
            return plain.plain(values.reading(term, self._example.point))
        return f"{value} is false" if self._holds(term) is False else value + self._in_decimals(term)

    def _in_decimals(self, term: Term) -> str:
        """Equal values such as log(4) and 2 log(2) need not look alike. Only digits that are certain are shown."""
        value = self._example and self._example.value(term)
        with suppress(Undecided, OverflowError):
            if value and value.sort == NUMBER and not is_rational(x := evaluate(value, {})):
                low, high = (f"{float(end):.6g}" for end in enclosure(x, PRECISIONS[1]))
                return f" ≈ {low}" * (low == high)
        return ""

    def _block(self, block: PrintedBlock) -> Iterator[str]:
        for part in block.parts:
            if isinstance(part, PrintedBlock):
                yield from self._case(part, block.depth)
            else:
                for line in part:
                    yield from self._line(line, block.depth)

    def _case(self, case: PrintedBlock, depth: int) -> Iterator[str]:
        condition, remark = self._lesson.condition(case), ""
        if (applies := self._holds(condition)) is not None:
            remark = f"{'This applies' if applies else 'Not here'}: {self._reading(condition)}."
        yield from plain.indented(f"{plain.heading(case)} {remark}", depth)
        if applies is not False:
            yield from plain.indented(case.remark, depth, more=6)
            yield from self._block(case)

    def _line(self, line: PrintedLine, depth: int) -> Iterator[str]:
        step = self._lesson.steps.get(line.anchor)
        yield from plain.opening(line, depth)
        if self._example and line.left and not line.continued:
            yield from plain.indented(f"→ {self._reading(line.left)}", depth, more=4)
        yield from plain.indented(plain.formula(line, step), depth, line.tag)
        notes = [f"→ {here}"] if self._example and (here := self._here(line, step)) else []
        if line.badge and line.badge.word not in ("proved", "cited"):
            notes += [
                plain.plain(line.remark),
                f"This step is {line.badge.word}.",
                *plain.paragraphs(line.explanation if line.failed else ()),
            ]
        else:
            notes.append(plain.plain((line.remark, " ", line.grounds)))
        for note in notes:
            yield from plain.indented(note, depth, more=4)

    def _here(self, line: PrintedLine, step: Step | None) -> str:
        if step and step.kind == "let":
            return ", ".join(f"{to_text(x)} = {self._reading(x)}" for x, _ in map(operands, step.terms))
        if step and step.kind == "link":
            (relation,) = step.terms
            return self._reading(relation if self._holds(relation) is False else operands(relation)[1])
        return self._reading(line.formula) if isinstance(line.formula, Term) else ""


def _variables(result: Result) -> list[str]:
    terms = [*result.hypotheses, result.statement, *(term for step in flatten(result.steps) for term in step.terms)]
    return sorted({x.value for term in terms for x in term.free}, key=alphabetical)


def _pairs(text: str) -> list[tuple[str, Source]]:
    before, *parts = _ASSIGNMENT.split(text.strip())
    if before or not parts:
        raise InputError(f"values are given as M=5,N=4, not as '{text}'")
    return [(name, value.strip(" ,;")) for name, value in zip(parts[::2], parts[1::2], strict=True)]


def _read_point(pairs: list[tuple[str, Any]], scope: Scope) -> Point:
    known = {**scope.variables}
    if any(x.op == "random" for x in known.values()):
        known[DISTRIBUTION.value] = DISTRIBUTION
    written: dict[str, Any] = {}
    for name, value in pairs:
        if (x := known.get(name)) is None:
            with suppress(NotationError):  # another spelling, such as lambda for λ
                x = scope.parse(name)
        if x is None or not x.operator.variable:
            raise InputError(f"'{name}' is not one of the variables {', '.join(known)}{hint(name, known)}")
        if x.value in written:
            raise InputError(f"{name} is given two values")
        written[x.value] = _structure(x, value) if isinstance(value, str) and not is_number(x) else value
    return read_point(written, known.values())


def _structure(x: Term, text: str) -> Any:
    """`[1, 2; 3, 4]` is a matrix. `[1, 2]` is a vector, a sequence from 1 on, or a value for each outcome."""
    rows = [[entry for entry in _ENTRY.findall(row) if entry.strip()] for row in text.strip()[1:-1].split(";")]
    if text.strip()[:1] + text.strip()[-1:] not in ("[]", "()"):
        raise InputError(f"{x.value} is given in brackets, as in [1, 2] or [1, 2; 3, 4], not as '{text}'")
    if x.op == "sequence" and x.args[0].value == 2:
        return {(i, j): entry for i, row in enumerate(rows, 1) for j, entry in enumerate(row, 1)}
    if x.op == "matrix" and (rows[1:] or x.shape.columns is not UNIT):
        return rows
    return dict(enumerate(rows[0], 1)) if x.op == "sequence" and not rows[1:] else rows if rows[1:] else rows[0]
