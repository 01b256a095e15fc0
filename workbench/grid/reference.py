"""Visits by the kernel's evaluator: slow, but able to do every term, and the measure of the faster routes."""

from __future__ import annotations

from ctypes import c_bool
from typing import Any

from workbench.errors import InputError, InternalError
from workbench.grid.loops import Box, Loops
from workbench.grid.question import Case, Coordinates, Extreme, GridFindings, Key, Question, place_text
from workbench.kernel.evaluation import Undefined, evaluate, standing
from workbench.kernel.numbers import Undecided, is_rational, sign, subtract
from workbench.kernel.terms import Term
from workbench.kernel.values import Point


class Reference:
    def __init__(self, question: Question, loops: Loops) -> None:
        self.question, self.loops = question, loops

    def visit(self, box: Box, stop: c_bool) -> GridFindings | None:
        found = GridFindings()
        for coordinates in self.loops.points(box):
            if stop:
                return None
            if coordinates is not None:
                found.absorb(examine(self.question, coordinates))
        found.listed.sort()
        return found


def examine(question: Question, at: Coordinates) -> GridFindings:
    point = dict(zip(question.names, at, strict=True))
    try:
        fate = standing(question.claim, point)
    except Undecided:
        return GridFindings(undecided=1)
    if fate == "outside":
        return GridFindings()
    violated = fate != "true"
    found = GridFindings(points=1, violations=int(violated), witness=at if violated else None, example=at)
    if question.by:
        key: Key = tuple(_value(term, point) for term in question.by)
        if not all(x is None or isinstance(x, bool) or is_rational(x) for x in key):
            raise InputError(f"a table needs rational values, but meets another at {place_text(point)}")
        found.add_case(key, Case(1, found.violations, at))
    if question.measure and (value := _value(question.measure, point)) is not None:
        found.add_value(Extreme(value, at))
    if question.listing and _value(question.listing, point):
        found.listed.append(at)
    return found


def confirm(question: Question, found: GridFindings) -> None:
    """Evaluate afresh the points that an engine singles out."""
    bare = Question(question.claim, question.names)
    if found.witness is not None and not examine(bare, found.witness).violations:
        raise InternalError(f"the grid finds a violation at {found.witness}, and the kernel does not")
    if found.example is not None:
        exact = examine(bare, found.example)
        if (exact.points, exact.violations) != (1, found.witness == found.example):
            raise InternalError(f"the grid and the kernel differ on the first point, {found.example}")
    for value, at in filter(None, (found.least, found.greatest)):
        if not (again := examine(question, at).least) or sign(subtract(again.value, value)):
            raise InternalError(f"the grid and the kernel differ on a value at {at}")


def _value(term: Term, point: Point) -> Any:
    try:
        return evaluate(term, point)
    except Undefined:
        return None
    except Undecided as reason:
        raise InputError(f"an expression has no exact value at {place_text(point)}: {reason}") from None
