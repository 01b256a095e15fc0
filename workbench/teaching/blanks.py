"""Which lines of a derivation can be left blank, and which are."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from workbench.derivation import drafts
from workbench.derivation.findings import Result, Step, flatten
from workbench.derivation.planning import Plan
from workbench.errors import InputError
from workbench.kernel.ledger import obligation
from workbench.kernel.terms import COMPARISONS, TRUE, Claim, Term, subterms
from workbench.notation.text import operands, sign_of
from workbench.prover import decide
from workbench.prover.budget import USUAL_TIMEOUT
from workbench.report.proofs import PrintedLine
from workbench.teaching.copies import tidy
from workbench.teaching.key import Exercise, compose
from workbench.teaching.lesson import Choice, Lesson


@dataclass(frozen=True, eq=False)
class BlankPlace:
    """A line that could be a blank."""

    line: PrintedLine
    step: Step
    exercise: Exercise  # as yet without blanks
    position: int

    @property
    def solution(self) -> Term:
        return self.exercise.lines[self.position]

    @property
    def obstacle(self) -> str:
        neighbours = self.exercise.lines[self.position - 1 : self.position + 2 : 2]
        if tidy(self.solution) in map(tidy, neighbours):
            return "it differs from a neighbour only in order or brackets, so every answer like it would be a copy"
        if self.step.example is not None:
            return ""
        reached = decide(Claim(self.exercise.conditions, TRUE), USUAL_TIMEOUT)
        # Matrices that meet some equations can be hard to find, and the proof has been through the same search.
        if reached.example is None and not (reached.verdict == "proved" and self.solution.has_matrices):
            return "no point is known to reach it, so any answer might pass"
        return ""


class Blanks:
    """The places that the author names, or by default every other line inside each chain."""

    def __init__(self, choice: Choice, lesson: Lesson, names: str | Iterable[str | int] | None) -> None:
        self._lesson, self._places = lesson, {place.line.anchor: place for place in _places(choice, lesson)}
        if isinstance(names, str):
            names = [names] if self._find(names) else re.findall(r"[^\s,;]+", names)
        wanted = set(self._default() if names is None else (self._named(str(name)) for name in names))
        if not wanted:
            raise InputError(f"nothing in {choice.id} to leave blank: name a link of a chain, or a fact that compares")
        self.chosen = [place for place in self._places.values() if place in wanted]

    def exercises(self) -> Iterator[Exercise]:
        for _, group in groupby(enumerate(self.chosen, 1), lambda item: id(item[1].exercise)):
            numbered = list(group)
            exercise = replace(numbered[0][1].exercise, blanks={place.position: n for n, place in numbered})
            for _, place in numbered:
                start = max(i for i in range(place.position) if i not in exercise.blanks)
                if place.position - start > 1 and not compose(exercise.relations[start : place.position + 1]):
                    raise InputError(
                        f"{place.line.tag} and the line before it cannot both be blank: the relations around them "
                        "do not point one way"
                    )
            yield exercise

    def giveaways(self) -> Iterator[int]:
        """The questions whose solution is printed elsewhere on the sheet."""
        printed = self._printed(self.chosen)
        return (number for number, place in enumerate(self.chosen, 1) if tidy(place.solution) in printed)

    def _printed(self, hidden: Sequence[BlankPlace]) -> set[Term]:
        """All that the sheet shows as a line, or as one side of a comparison."""
        blank, lines = {id(place.step) for place in hidden}, list[Term]()
        for step in flatten(self._lesson.result.steps):
            if id(step) not in blank:
                lines += operands(step.terms[0])[1:] if step.kind == "link" else step.terms
            elif step.kind == "fact":
                lines.append(operands(step.terms[0])[0])
        sides = (side for term in subterms(*lines) if sign_of(term) in COMPARISONS for side in operands(term))
        return set(map(tidy, [*lines, *sides]))

    def _default(self) -> list[BlankPlace]:
        """Failing inner lines, take the ends. Either way, prefer those that the sheet does not give away."""
        usable = [place for place in self._places.values() if not place.obstacle]
        inner = [place for place in usable if place.position < len(place.exercise.relations)]
        for candidates in (inner, usable):
            printed, chosen = self._printed(candidates), list[BlankPlace]()
            for place in candidates:
                beside = chosen and chosen[-1].exercise is place.exercise and chosen[-1].position == place.position - 1
                if not beside and tidy(place.solution) not in printed:
                    chosen.append(place)
            printed = self._printed(chosen)
            if chosen := [place for place in chosen if tidy(place.solution) not in printed]:
                return chosen
        return (inner or usable)[:1]

    def _find(self, name: str) -> PrintedLine | None:
        """By its number as `explain` prints it. The brackets can be left out."""
        lines = {line.tag: line for line in self._lesson.lines() if line.tag}
        name = name.strip()
        return lines.get(name) or lines.get(f"({name})") or lines.get(f"[{name}]")

    def _named(self, name: str) -> BlankPlace:
        line = self._find(name)
        if line is None or line.anchor not in self._places:
            cause = f"{line.tag} is no link of a chain, and no fact that compares" if line else f"no line is '{name}'"
            tags = " ".join(place.line.tag for place in self._places.values()) or "none"
            raise InputError(f"{cause}. The lines of {self._lesson.result.id} that can be blank: {tags}")
        if obstacle := self._places[line.anchor].obstacle:
            raise InputError(f"{line.tag} cannot be blank: {obstacle}")
        return self._places[line.anchor]


def _places(choice: Choice, lesson: Lesson) -> Iterator[BlankPlace]:
    draft, known = choice.library.drafts[choice.id], _known(choice, lesson.result)
    lines = {id(lesson.steps[line.anchor]): line for line in lesson.lines() if line.anchor}

    def visit(steps: Sequence[Step], names: tuple[Term, ...], conditions: tuple[Term, ...]) -> Iterator[BlankPlace]:
        for step in steps:
            if step.kind == "let":
                names += tuple(operands(equation)[0] for equation in step.terms)
            elif step.kind in ("case", "suppose"):
                yield from visit(step.children, names, conditions + step.terms)
            elif step.kind == "chain" or (step.kind == "fact" and sign_of(step.terms[0]) in (*COMPARISONS, "iff")):
                links = step.children or (step,)
                relations = [link.terms[0] for link in links]
                exercise = Exercise(
                    lines=(operands(relations[0])[0], *(operands(relation)[1] for relation in relations)),
                    relations=tuple(map(sign_of, relations)),
                    names=names,
                    conditions=conditions,
                    known=known[id(links[0])],
                    blanks={},
                )
                yield from (BlankPlace(lines[id(link)], link, exercise, i) for i, link in enumerate(links, 1))

    calls = map(draft.scope.call, draft.scope.definitions)
    return visit(lesson.result.steps, (*draft.scope.variables.values(), *calls), lesson.result.claim.hypotheses)


def _known(choice: Choice, result: Result) -> dict[int, tuple[Term, ...]]:
    """What each fact and link may draw on, by the identity of its step."""
    draft, steps = choice.library.drafts[choice.id], list(flatten(result.steps))
    plan = Plan(replace(draft, lines=_without_reasons(draft.lines)), choice.library.known)
    return {
        id(step): obligation(plan.shortlist(plan.ledger[move.entries[-1]]), plan.ledger).hypotheses
        for move, step in zip(plan.walk(), steps, strict=True)
        if step.kind in ("fact", "link")
    }


def _without_reasons(lines: list[drafts.Line]) -> list[drafts.Line]:
    """A student may draw on all that is known, whatever reasons the author named."""
    return [replace(line, by=None, children=_without_reasons(line.children)) for line in lines]
