"""Results about matrices, tested at exact instances."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from fractions import Fraction
from typing import Any

from workbench.derivation.drafts import Draft, Line, Reading
from workbench.derivation.entries import Matrix, Values
from workbench.derivation.findings import FAILURES, Step
from workbench.derivation.judging import Judged, Standing, blame, stated, weakest
from workbench.derivation.proof import at
from workbench.errors import InputError
from workbench.kernel.terms import Term
from workbench.notation import to_text


def at_instances(draft: Draft, reading: Reading) -> Judged:
    """Evaluate every step at every instance that meets the hypotheses."""
    lines = [*draft.lines, Line("conclusion", (draft.claim.goal,), draft.place, draft.label)]
    claimed = [line for outer in lines for line in outer.children or [outer] if line.kind != "let"]
    failures, count = dict[Line, tuple[Standing, str]](), 0
    for instance in reading.instances() if reading.instances else ():
        with at(draft.place):
            reader = _reader(instance, draft, reading)
            if not all(_truth(reader, hypothesis) for hypothesis in draft.claim.hypotheses):
                continue
        count += 1
        for line in claimed:
            with at(line.place):
                if line not in failures and not (truth := _truth(reader, line.terms[0])):
                    where = ", ".join(f"{name} = {_text(value)}" for name, value in instance.items())
                    failures[line] = Standing("undefined" if truth is None else "refuted", None), where

    def step(line: Line) -> Step:
        children = tuple(map(step, line.children))
        own = failures[line][0] if line in failures else Standing("tested" if count else "unknown", None)
        verdict = weakest([own, *(Standing(child.verdict, None) for child in children)]).verdict
        notes = (f"It fails at {failures[line][1]}.",) if line in failures else ()
        return Step(line.kind, line.terms, verdict, None, line.label, line.why, children, notes=notes, place=line.place)

    steps = tuple(map(step, lines))
    if not count or any(step.verdict in FAILURES for step in steps):
        notes = tuple(blame(steps)) if count else ("No instance meets its hypotheses.",)
        return Judged(replace(stated(draft, "unknown"), steps=steps, notes=notes))
    return Judged(replace(stated(draft, "tested"), steps=steps, sizes=f"{count:,} exact instances: {draft.sizes}"))


def _reader(instance: Mapping[str, Any], draft: Draft, reading: Reading) -> Values:
    values = {draft.scope.expression(name): value for name, value in instance.items()}
    numbers = {x: _exact(value) for x, value in values.items() if x not in reading.shapes and not _is_rows(value)}
    size = Values(numbers).size
    shaped = {x: _matrix(x, values[x], *map(size, shape)) for x, shape in reading.shapes.items() if x in values}
    return Values(numbers | {x: m._replace(entries=tuple(map(_exact, m.entries))) for x, m in shaped.items()})


def _matrix(name: Term, rows: Any, height: int, width: int) -> Matrix:
    if not _is_rows(rows) or len(rows) != height or not all(_is_rows(row) and len(row) == width for row in rows):
        raise InputError(f"{to_text(name)} has to be a list of {height} rows, each a list of {width} numbers")
    return Matrix(height, width, tuple(entry for row in rows for entry in row))


def _is_rows(value: object) -> bool:
    return isinstance(value, list | tuple)


def _exact(value: object) -> int | Fraction:
    if not isinstance(value, int | Fraction):
        raise InputError(f"an instance has integers and Fractions, not {value!r}")
    return value


def _truth(reader: Values, formula: Term) -> bool | None:
    """None where it divides by zero."""
    try:
        return bool(reader.value(formula))
    except ZeroDivisionError:
        return None


def _text(value: Any) -> str:
    return f"[{'; '.join(', '.join(map(str, row)) for row in value)}]" if _is_rows(value) else str(value)
