"""What an enumeration found."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, NamedTuple

from workbench.enumeration.fitting import FittedFormula
from workbench.kernel.numbers import Number
from workbench.kernel.values import Point
from workbench.notation import number_text
from workbench.notation.points import dump_point

if TYPE_CHECKING:
    from workbench.prover.outcome import Verdict


class CaseRow(NamedTuple):
    """A case of a table. A value is a number, a truth value, a branch's conditions as text, or None if undefined."""

    values: tuple[Any, ...]
    points: int
    violations: int
    example: Point | None
    minimum: Number | None = None  # of the measure in this case, if a formula was asked for
    maximum: Number | None = None

    def as_json(self) -> dict[str, Any]:
        fields = {"values": [*map(value_text, self.values)], "points": self.points, "violations": self.violations}
        ends = {name: number_text(x) for name in ("minimum", "maximum") if (x := getattr(self, name)) is not None}
        return {**fields, "example": dump_point(self.example), **ends}


class Extremum(NamedTuple):
    value: Number
    at: Point


@dataclass(frozen=True)
class Enumeration:
    """Each point given is the first of its kind, in lexicographic order of `variables`.

    Those include the entries of arrays. In a point, an array is a mapping from tuples of indices to values.
    """

    verdict: Verdict
    variables: tuple[str, ...]
    points: int
    violations: int
    undecided: int
    witness: Point | None
    example: Point | None
    columns: tuple[str, ...]
    cases: tuple[CaseRow, ...]
    minimum: Extremum | None
    maximum: Extremum | None
    seconds: float
    notes: tuple[str, ...]
    counting: bool = False  # the claim is `true`
    # By column: points, violations, minimum, maximum. None where no formula fits.
    formulas: Mapping[str, FittedFormula | None] = field(default_factory=dict)

    @property
    def formula(self) -> str | None:
        """For the number of points in each row."""
        fitted = self.formulas.get("points")
        return fitted.formula if fitted else None

    @property
    def evidence(self) -> str | None:
        return "enumeration" if self.verdict in ("proved", "vacuous") else None

    def as_json(self) -> dict[str, Any]:
        plain = ("verdict", "evidence", "points", "violations", "undecided", "seconds", "variables", "notes")
        fields = {name: getattr(self, name) for name in plain}
        fields |= {"witness": dump_point(self.witness), "example": dump_point(self.example)}
        if self.columns:
            fields["by"] = self.columns
            fields["cases"] = [row.as_json() for row in self.cases]
        if self.formulas:
            fields["formula"] = self.formula
            fields["formulas"] = {
                name: fitted and {"verdict": "tested", **fitted._asdict()} for name, fitted in self.formulas.items()
            }
        for name, extremum in (("minimum", self.minimum), ("maximum", self.maximum)):
            if extremum:
                fields[name] = {"value": number_text(extremum.value), "at": dump_point(extremum.at)}
        return fields


def value_text(value: Any) -> str:
    if value is None or isinstance(value, bool):
        return "undefined" if value is None else str(value).lower()
    return value if isinstance(value, str) else number_text(value)
