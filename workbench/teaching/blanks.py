"""Which lines of a derivation can be left blank, and which are."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, groupby

from workbench.derivation import drafts
from workbench.derivation.findings import Result, Step, flatten
from workbench.derivation.library import Library
from workbench.derivation.opaque import opaque_calls
from workbench.derivation.planning import Plan
from workbench.errors import InputError
from workbench.kernel.ledger import contribution, obligation
from workbench.kernel.terms import COMPARISONS, TRUE, Claim, Term, subterms
from workbench.notation.text import operands, sign_of
from workbench.prover import decide
from workbench.prover.budget import USUAL_TIMEOUT
from workbench.report.proofs import PrintedLine
from workbench.teaching.copies import tidy
from workbench.teaching.forms import AnswerForm, forms_reached
from workbench.teaching.key import Exercise, compose
from workbench.teaching.lesson import Choice, Lesson


class NoBlanksError(InputError):
    """No line of the result can be left out."""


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
    def is_last(self) -> bool:
        return self.position == len(self.exercise.relations)

    @property
    def obstacle(self) -> str:
        neighbours = self.exercise.lines[self.position - 1 : self.position + 2 : 2]
        if tidy(self.solution) in map(tidy, neighbours):
            return "it differs from a neighbour only in order or brackets, so every answer like it would be a copy"
        return self.unreached

    @property
    def unreached(self) -> str:
        if self.step.example is not None:
            return ""
        reached = decide(Claim(self.exercise.conditions, TRUE), USUAL_TIMEOUT)
        # Matrices that meet some equations can be hard to find, and the proof has been through the same search.
        if reached.example is None and not (reached.verdict == "proved" and self.solution.has_matrices):
            return "no point is known to reach it, so any answer might pass"
        return ""


class Blanks:
    """The places that the author names, or by default every other line inside each chain.

    A range such as `2..4` makes one question of its lines: a derivation of any length. With `derive`, the default is
    such a question for the inside of each chain.
    """

    def __init__(self, choice: Choice, lesson: Lesson, names: Sequence[str] | None, derive: bool = False) -> None:
        self._lesson, self._places = lesson, {place.line.anchor: place for place in _places(choice, lesson)}
        if names is not None:
            names = [x for name in names for x in ([name] if self._find(name) else re.findall(r"[^\s,;]+", name))]
            self._ranges = [self._range(name) for name in names if ".." in name and not self._find(name)]
            single = [self._named(name) for name in names if ".." not in name or self._find(name)]
        else:
            self._ranges, single = (self._insides(), []) if derive else ([], self._default())
        wanted = {*single, *(place for places in self._ranges for place in places)}
        if not wanted:
            cause = "name a link of a chain, or a fact that compares"
            raise NoBlanksError(f"nothing in {choice.id} to leave blank: {cause}")
        if len(wanted) < len({*single}) + sum(map(len, self._ranges)):
            raise InputError(f"a line of {choice.id} is in a range of blanks, and is named again")
        self.chosen = [place for place in self._places.values() if place in wanted]

    def numbers(self, first: int) -> dict[BlankPlace, int]:
        """The number of each blank's question."""
        continuing = {place for places in self._ranges for place in places[1:]}
        counts = accumulate(place not in continuing for place in self.chosen)
        return {place: first + count - 1 for place, count in zip(self.chosen, counts, strict=True)}

    @property
    def names(self) -> list[str]:
        """The same choice, as an author would name it."""
        ranges = [f"{places[0].line.tag}..{places[-1].line.tag}" for places in self._ranges]
        return ranges + [place.line.tag for place in self.chosen if not self.is_derivation(place)]

    def is_derivation(self, place: BlankPlace) -> bool:
        return any(place in places for places in self._ranges)

    def exercises(self, first: int, forms: tuple[AnswerForm, ...] | None) -> Iterator[Exercise]:
        """`forms` are those of the last lines, unless they are to be taken from the author's."""
        numbers = self.numbers(first)
        for _, group in groupby(self.chosen, lambda place: id(place.exercise)):
            places = list(group)
            exercise = replace(
                places[0].exercise,
                blanks={place.position: numbers[place] for place in places},
                derivations=tuple(dict.fromkeys(numbers[place] for place in places if self.is_derivation(place))),
            )
            for place in places:
                start = max(i for i in range(place.position) if i not in exercise.blanks)
                if place.position - start > 1 and not compose(exercise.relations[start : place.position + 1]):
                    raise InputError(
                        f"{place.line.tag} and the line before it cannot both be blank: the relations around them "
                        "do not point one way"
                    )
            yield replace(exercise, forms=_forms(places[-1], forms)) if places[-1].is_last else exercise

    @cached_property
    def hides_statement(self) -> bool:
        """Whether it has a solution in it, and can be done without: an induction or a bound has to know its aim."""
        result = self._lesson.result
        telling = [place for place in self.chosen if tidy(place.solution) in _shown([result.statement])]
        is_exact = all(set(place.exercise.relations) <= {"=", "iff"} for place in telling)
        return bool(telling) and is_exact and not any(step.kind == "induction" for step in result.steps)

    @cached_property
    def printed(self) -> set[Term]:
        return self._printed(self.chosen, self.hides_statement)

    def _printed(self, hidden: Sequence[BlankPlace], hides_statement: bool = False) -> set[Term]:
        """All that the sheet shows as a line, as one side of a comparison, or as a piece of a definition."""
        blank, lines = {id(place.step) for place in hidden}, list[Term]()
        for step in flatten(self._lesson.result.steps):
            if step.kind == "conclusion" and hides_statement:
                continue
            if id(step) not in blank:
                lines += operands(step.terms[0])[1:] if step.kind == "link" else step.terms
            elif step.kind == "fact":
                lines.append(operands(step.terms[0])[0])
        return _shown([*lines, *(defined.formula for defined in self._lesson.view.notation)])

    def _insides(self) -> list[list[BlankPlace]]:
        chains = (list(group) for _, group in groupby(self._places.values(), lambda place: id(place.exercise)))
        usable = (x for x in chains if x[1:] and compose(x[0].exercise.relations) and not x[0].unreached)
        return [places[:-1] for places in usable]

    def _range(self, name: str) -> list[BlankPlace]:
        first, last = (self._place(end) for end in name.split("..", 1))
        if first.exercise is not last.exercise or first.position > last.position:
            raise InputError(f"'{name}' is no range: its ends have to be lines of one chain, in order")
        if first.unreached:
            raise InputError(f"{name} cannot be blank: {first.unreached}")
        chain = [place for place in self._places.values() if place.exercise is first.exercise]
        return chain[first.position - 1 : last.position]

    def _default(self) -> list[BlankPlace]:
        """Failing inner lines, take the ends. Either way, prefer those that the sheet does not give away."""
        usable = [place for place in self._places.values() if not place.obstacle]
        inner = [place for place in usable if not place.is_last]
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
        place = self._place(name)
        if obstacle := place.obstacle:
            raise InputError(f"{place.line.tag} cannot be blank: {obstacle}")
        return place

    def _place(self, name: str) -> BlankPlace:
        line = self._find(name)
        if line is None or line.anchor not in self._places:
            cause = f"{line.tag} is no link of a chain, and no fact that compares" if line else f"no line is '{name}'"
            tags = " ".join(place.line.tag for place in self._places.values()) or "none"
            raise InputError(f"{cause}. The lines of {self._lesson.result.id} that can be blank: {tags}")
        return self._places[line.anchor]


def _shown(formulas: Sequence[Term]) -> set[Term]:
    parts = (term for term in subterms(*formulas) if sign_of(term) in (*COMPARISONS, "iff", "implies", "if"))
    return set(map(tidy, [*formulas, *(side for term in parts for side in operands(term))]))


def _forms(last: BlankPlace, named: tuple[AnswerForm, ...] | None) -> tuple[AnswerForm, ...]:
    lines, relations = last.exercise.lines, last.exercise.relations
    if named is None:
        return forms_reached(lines, exact=set(relations) <= {"=", "iff"})
    if unmet := [form for form in named if not form.is_met_by(last.solution)]:
        raise InputError(f"{last.line.tag} is not {unmet[0]}, so the author's own line would not pass")
    return named


def _cited(library: Library, id: str) -> tuple[tuple[Claim, ...], tuple[Term, ...]]:
    """What the paper and the result cite of opaque functions; and what they cite of constants alone."""
    papers = {used.partition("/")[0] for used in (id, *library.uses[id])}
    general, about_constants = list[Claim](), list[Term]()
    for citation in (c for c in library.citations.values() if c.id.partition("/")[0] in papers):
        is_opaque = any(opaque_calls(*citation.hypotheses, citation.statement))
        if is_opaque and not citation.constants:
            general.append(library.known[citation.id])
        elif citation.constants and not citation.quantified:
            about_constants.append(contribution(library.known[citation.id], ()))
    return tuple(general), tuple(about_constants)


def _places(choice: Choice, lesson: Lesson) -> Iterator[BlankPlace]:
    draft, known = choice.library.drafts[choice.id], _known(choice, lesson.result)
    citations, about_constants = _cited(choice.library, choice.id)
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
                    citations=citations,
                )
                yield from (BlankPlace(lines[id(link)], link, exercise, i) for i, link in enumerate(links, 1))

    calls = map(draft.scope.call, draft.scope.definitions)
    variables = (x for x in draft.scope.variables.values() if x not in choice.fixed)
    return visit(lesson.result.steps, (*variables, *calls), (*lesson.result.claim.hypotheses, *about_constants))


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
