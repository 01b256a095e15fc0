"""The standing of each of a paper's numbered equations, read off the labels in its proofs."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass

from workbench.derivation.findings import Result, Step
from workbench.phrases import count
from workbench.report.parts import VERDICTS, Badge, step_badge
from workbench.report.prose import Link

LONGEST_RANGE = 1_000

_NUMBER = r"(?:[A-Z]\.?)?\d+(?:\.\d+)*"
_PART = re.compile(rf"\(?({_NUMBER})[a-z']*\)?(?:\s*[-–]\s*\(?(\d+)\)?)?")


@dataclass(frozen=True)
class Mention:
    """One place where an equation appears."""

    badge: Badge
    link: Link


@dataclass(frozen=True)
class NumberedEquation:
    number: str
    entries: tuple[Mention, ...]  # worst first

    @property
    def badge(self) -> Badge:
        return self.entries[0].badge if self.entries else Badge("missing")


@dataclass(frozen=True)
class EquationRun:
    """Neighbouring equations of the same standing in the same places."""

    numbers: str
    entries: tuple[Mention, ...]
    badge: Badge


class Coverage:
    def __init__(self, declared: Iterable[int], labelled: Iterable[tuple[str | None, Mention]]) -> None:
        found: dict[str, list[Mention]] = {str(number): [] for number in declared}
        whose = "Each of the paper’s numbered equations" if found else "Each equation that the proof files number"
        self.scope = f"{whose}, with the weakest standing that it has in any proof, erratum or citation."
        for label, entry in labelled:
            for number in numbers(label or ""):
                found.setdefault(number, []).append(entry)
        self.equations = [
            NumberedEquation(
                number, tuple(sorted(dict.fromkeys(found[number]), key=lambda entry: -entry.badge.severity))
            )
            for number in sorted(found, key=_order)
        ]

    @property
    def totals(self) -> list[tuple[Badge, str]]:
        found = Counter(equation.badge.word for equation in self.equations)
        plural = {"definition": "definitions"}
        return [(Badge(word), count(found[word], word, plural.get(word, word))) for word in VERDICTS if found[word]]

    @property
    def runs(self) -> Iterator[EquationRun]:
        start = 0
        for i, equation in enumerate(self.equations, 1):
            if i == len(self.equations) or not _continues(equation, self.equations[i]):
                first, start = self.equations[start], i
                span = f"({first.number})" + (f"–({equation.number})" if first is not equation else "")
                places = {(entry.badge, entry.link.text): entry for entry in reversed(first.entries)}
                yield EquationRun(
                    span, tuple(entry for entry in first.entries if entry in places.values()), first.badge
                )


def numbers(label: str) -> list[str]:
    """The equations that a label names: "105a" is part of 105, and "35-37, 40" names four. A word names none."""
    parts = [_PART.fullmatch(part.strip()) for part in label.split(",")]
    found: list[str] = []
    for first, last in (part.groups() for part in parts if part and all(parts)):
        spans = last and first.isdigit() and 0 < int(last) - int(first) <= LONGEST_RANGE
        found += map(str, range(int(first), int(last) + 1)) if spans else [first]
    return found


def standing(step: Step, result: Result) -> Badge:
    """What a step's verdict says of the equation that labels it."""
    names_only = step.verdict == "proved" and step.kind in ("let", "case", "suppose")
    return Badge("definition") if names_only else step_badge(step, result)


def _order(number: str) -> tuple[str, list[int]]:
    return number[0] * number[0].isalpha(), [int(part) for part in re.findall(r"\d+", number)]


def _continues(before: NumberedEquation, after: NumberedEquation) -> bool:
    (letter, parts), places = (
        _order(before.number),
        [{(e.badge, e.link.text) for e in x.entries} for x in (before, after)],
    )
    return _order(after.number) == (letter, [*parts[:-1], parts[-1] + 1]) and places[0] == places[1]
