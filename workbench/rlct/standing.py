"""Bounds on the threshold with what each rests on, so that the paper's are never mixed up with our own."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any, Literal, NamedTuple, TypeVar

Value = TypeVar("Value", Fraction, float)

# For each result of the bundled paper `rlct-nmf` that gives a bound, those of its citations that are our own reading.
# Loading the proofs would take longer than all the rest, so a test holds this table to what `verify` finds.
UNREFEREED = {
    "lower-bound": ("smaller-domain",),
    "lower-bound-gamma": ("smaller-domain-gamma",),
    "sharper-bound": ("smaller-domain", "split-zero", "lemma-4.3-anywhere"),
    "sharper-bound-gamma": (
        "smaller-domain",
        "smaller-domain-gamma",
        "split-zero",
        "split-zero-gamma",
        "lemma-4.3-anywhere",
    ),
}


@dataclass(frozen=True)
class Bound:
    """The statement `λ relation value`, and what it rests on."""

    name: str
    relation: Literal["<=", ">=", "="]
    value: Fraction
    source: str
    hypotheses: str
    proof: str  # the result or citation of `rlct-nmf` that it comes from

    @property
    def unrefereed(self) -> tuple[str, ...]:
        return UNREFEREED.get(self.proof, ())

    @property
    def ours(self) -> bool:
        return bool(self.unrefereed)

    def as_json(self) -> dict[str, Any]:
        return asdict(self) | {"value": str(self.value), "ours": self.ours, "unrefereed": self.unrefereed}


@dataclass(frozen=True)
class Bracket:
    """Where some bounds leave λ. Without a lower bound, `lower` is 0."""

    lower: Fraction
    upper: Fraction
    unrefereed: tuple[str, ...]  # our readings that the two ends rest on

    @staticmethod
    def of(bounds: Sequence[Bound]) -> Bracket:
        """Of two bounds that are equally tight, the paper's counts."""
        below = max((b for b in bounds if b.relation != "<="), key=lambda b: (b.value, not b.ours), default=None)
        above = min((b for b in bounds if b.relation != ">="), key=lambda b: (b.value, b.ours))
        readings = dict.fromkeys([*(below.unrefereed if below else ()), *above.unrefereed])
        return Bracket(below.value if below else Fraction(0), above.value, tuple(readings))

    @property
    def value(self) -> Fraction | None:
        """λ itself, if the ends meet."""
        return self.upper if self.lower == self.upper else None

    def text(self) -> str:
        return span(self.lower, self.upper, numeral)

    def as_json(self) -> dict[str, Any]:
        return {"lower": str(self.lower), "upper": str(self.upper), "unrefereed": self.unrefereed}


class LeadingTerms(NamedTuple):
    """Those of the expansions (7) and (6), each at the lower and at the upper end of a bracket."""

    generalization_error: tuple[Fraction, Fraction]  # λ/n
    free_energy: tuple[float, float]  # λ log n

    def as_json(self) -> dict[str, Any]:
        return self._asdict() | {"generalization_error": [str(term) for term in self.generalization_error]}


@dataclass(frozen=True)
class Asymptotics:
    """`generalization_error` and `free_energy` are those of `ours`."""

    samples: int
    paper: LeadingTerms
    ours: LeadingTerms
    unrefereed: tuple[str, ...]  # our readings that `ours` rests on

    @property
    def generalization_error(self) -> tuple[Fraction, Fraction]:
        return self.ours.generalization_error

    @property
    def free_energy(self) -> tuple[float, float]:
        return self.ours.free_energy

    def as_json(self) -> dict[str, Any]:
        apart = {"paper": self.paper.as_json(), "ours": self.ours.as_json()}
        return {"samples": self.samples, **apart, **self.ours.as_json(), "unrefereed": self.unrefereed}


def span(lower: Value, upper: Value, write: Callable[[Value], str]) -> str:
    """`= 5`, `is at most 5` or `is from 4 to 5`."""
    if lower == upper:
        return f"= {write(upper)}"
    return f"is from {write(lower)} to {write(upper)}" if lower else f"is at most {write(upper)}"


def numeral(number: Fraction) -> str:
    """`21/2 (10.5)`, or `5`."""
    return str(number) if number.denominator == 1 else f"{number} ({float(number):.6g})"
