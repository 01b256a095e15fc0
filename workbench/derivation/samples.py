"""Where a result's steps are tried if no grid of integers will do: at its author's instances, or at small sizes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from contextlib import suppress
from functools import cached_property
from itertools import islice
from typing import Any

from workbench.derivation.drafts import Draft
from workbench.derivation.proof import at
from workbench.errors import InputError
from workbench.grid import Tally
from workbench.kernel.evaluation import Evaluation
from workbench.kernel.numbers import Undecided, is_rational
from workbench.kernel.terms import Claim, opaque_names
from workbench.kernel.values import Matrix, Point
from workbench.notation.points import read_point
from workbench.prover.budget import Budget, Spent
from workbench.prover.sampling import drawn_points
from workbench.prover.witnesses import settled

POINTS = 12  # that meet a result's hypotheses
EFFORT = 400  # in looking for them


class Samples:
    """The same points serve every step of a result, so that what the steps share is computed once."""

    def __init__(self, draft: Draft, whole: Claim) -> None:
        """`whole` has the result's hypotheses, and a goal that mentions every variable of its proof."""
        self._draft, self.whole = draft, whole
        self.given = draft.instances is not None

    @cached_property
    def instances(self) -> Sequence[Mapping[str, Any]]:
        return list(self._draft.instances()) if self._draft.instances else []

    @cached_property
    def _evaluations(self) -> list[Evaluation]:
        if self.given:
            with at(self._draft.place):
                return [Evaluation(self._read(instance)) for instance in self.instances]
        points: list[Point] = []
        with suppress(Spent):
            points.extend(islice(drawn_points(self.whole, Budget(effort=EFFORT)), POINTS))
        return [*map(Evaluation, points)]

    def _read(self, instance: Mapping[str, Any]) -> Point:
        point = read_point(instance, (*self._draft.scope.variables.values(), *self.whole.variables))
        if missing := [x.value for x in self.whole.variables if x.value not in point]:
            raise InputError(f"{missing[0]} has no value in an instance")
        return point

    def tally(self, claim: Claim) -> Tally:
        names = [*(x.value for x in claim.variables), *opaque_names(claim)]
        points = violations = undecided = 0
        witness, examples = None, []
        for evaluation in self._evaluations:
            try:
                fate = evaluation.standing(claim)
            except Undecided:
                undecided += 1
                continue
            if fate == "outside":
                continue
            points, violations = points + 1, violations + (fate != "true")
            point = settled({name: value for name, value in evaluation.point.items() if name in names})
            if witness is None and fate != "true":
                witness = point
            # Empty matrices meet almost any hypotheses, so they are no example.
            if all(x.entries for x in point.values() if isinstance(x, Matrix)):
                examples.append(point)
        return Tally(points, violations, witness, max(examples, key=_interest, default=None), undecided)


def _interest(point: Point) -> tuple[int, int]:
    """An example shows most if its matrices and tables have several values each, and is then best short."""
    return sum(map(is_varied, point.values())), -sum(_bits(x) for value in point.values() for x in _numbers(value))


def is_varied(value: Any) -> bool:
    """Whether it is a matrix, a table or a list with two different values in it."""
    return len(set(_numbers(value))) > 1


def _numbers(value: Any) -> Sequence[Any]:
    if isinstance(value, Matrix | Mapping):
        return list(value.entries if isinstance(value, Matrix) else value.values())
    return value if isinstance(value, list) else [value]


def _bits(x: Any) -> int:
    """Roughly how long it is to write."""
    return int(x.numerator.bit_length() + 2 * x.denominator.bit_length() + (x < 0)) if is_rational(x) else 64
