"""Visits by the kernel's evaluator: slow, but able to do every term, and the measure of the faster routes."""

from __future__ import annotations

from contextlib import suppress
from ctypes import c_bool
from functools import lru_cache
from typing import Any

from workbench.errors import InputError, InternalError
from workbench.grid.loops import Box, Loops
from workbench.grid.question import Case, Coordinates, Extreme, GridFindings, Key, Question, place_text
from workbench.kernel.evaluation import Evaluation, Truth, Undefined, evaluate
from workbench.kernel.numbers import Undecided, is_rational, sign, subtract
from workbench.kernel.terms import Term
from workbench.kernel.values import Point

MAX_CONFIRMED_SUMMANDS = 3_000_000


class Reference:
    def __init__(self, question: Question, loops: Loops) -> None:
        self.question, self.loops = question, loops
        levels = {question.names[v]: level for level, v in enumerate(loops.order, 1)}
        self._decided: dict[int, list[Term]] = {}  # the hypotheses that so many loops decide
        for hypothesis in question.claim.hypotheses if question.arrays else ():
            level = max((levels.get(x.value, len(levels)) for x in hypothesis.free), default=0)
            self._decided.setdefault(level, []).append(hypothesis)

    def _hopeless(self, level: int, at: Coordinates) -> bool:
        with suppress(Undecided):
            return level in self._decided and not all(map(_evaluation(self.question, at).holds, self._decided[level]))
        return False

    def visit(self, box: Box, stop: c_bool) -> GridFindings | None:
        found = GridFindings()
        for coordinates in self.loops.points(box, self._hopeless):
            if stop:
                return None
            if coordinates is not None:
                found.absorb(examine(self.question, coordinates))
        found.listed.sort()
        return found


class _Patient(Evaluation):
    """For the one point that a refutation rests on, which may take a minute."""

    def count_summand(self) -> None:
        self._root._summands += 1
        if self._root._summands > MAX_CONFIRMED_SUMMANDS:
            raise Undecided(f"more than {MAX_CONFIRMED_SUMMANDS:,} summands")


def _evaluation(question: Question, at: Coordinates, patient: bool = False) -> Evaluation:
    point = dict(zip(question.names, at, strict=True)) | question.point(at)
    return _Patient(point) if patient else Evaluation(point)


@lru_cache(maxsize=4)
def standing_at(question: Question, at: Coordinates, patient: bool = False) -> Truth | None:
    """None if the kernel gives up."""
    with suppress(Undecided):
        return _evaluation(question, at, patient).standing(question.claim)
    return None


def measure_at(question: Question, at: Coordinates) -> Any:
    """None if it is undefined. Raises Undecided."""
    with suppress(Undefined):
        return question.measure and _evaluation(question, at).value(question.measure)
    return None


def examine(question: Question, at: Coordinates) -> GridFindings:
    point = (evaluation := _evaluation(question, at)).point
    try:
        fate = evaluation.standing(question.claim)
    except Undecided:
        return GridFindings(undecided=1)
    if fate == "outside":
        return GridFindings()
    violated = fate != "true"
    found = GridFindings(points=1, violations=int(violated), witness=at if violated else None, example=at)
    if question.by:
        key: Key = tuple(_value(term, point) for term in question.by)
        if not all(x is None or isinstance(x, bool) or is_rational(x) for x in key):
            raise InputError(f"a table needs rational values, but meets another at {place_text(question.point(at))}")
        found.add_case(key, Case(1, found.violations, at))
    if question.measure and (value := _value(question.measure, point)) is not None:
        found.add_value(Extreme(value, at))
        if question.by_case:
            if not is_rational(value):
                raise InputError(f"--fit needs rational values, but meets another at {place_text(question.point(at))}")
            found.add_case_values(key, value)
    if question.listing and _value(question.listing, point):
        found.listed.append(at)
    return found


def confirm(question: Question, found: GridFindings) -> None:
    """Evaluate afresh the points that an engine singles out.

    An engine may decide what the kernel cannot. Unless the question is patient, violations then count as undecided.
    """
    for at in dict.fromkeys(at for at in (found.example, found.witness) if at is not None):
        fate = standing_at(question, at, question.patient and at == found.witness)
        expected = ("false", "undefined") if at == found.witness else ("true",)
        if fate and fate not in expected:
            raise InternalError(f"the grid finds the claim {expected[0]} at {at}, and the kernel does not")
        if not fate and not question.patient:
            found.example = None if at == found.example else found.example
            if at == found.witness:
                found.points, found.undecided = found.points - found.violations, found.undecided + found.violations
                found.violations, found.witness = 0, None
    for value, at in filter(None, (found.least, found.greatest)):
        with suppress(Undecided):
            again = measure_at(question, at)
            if again is None or sign(subtract(again, value)) or standing_at(question, at) == "outside":
                raise InternalError(f"the grid and the kernel differ on a value at {at}")


def _value(term: Term, point: Point) -> Any:
    try:
        return evaluate(term, point)
    except Undefined:
        return None
    except Undecided as reason:
        raise InputError(f"an expression has no exact value at {place_text(point)}: {reason}") from None
