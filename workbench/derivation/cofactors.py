"""Proving identities between matrices for all sizes: the search for the cofactors that the kernel checks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace
from fractions import Fraction
from itertools import islice
from typing import Any

from workbench.derivation.drafts import Draft, Line, ProofError, Reading
from workbench.derivation.findings import Reason, Step
from workbench.derivation.judging import Judged, Standing, blame, only_tested, stated, weakest
from workbench.errors import InternalError
from workbench.kernel import matrices
from workbench.kernel.matrices import Combination, Equation, Mismatch, Shapes, Word
from workbench.kernel.terms import Term, number
from workbench.notation import to_text

MAX_MULTIPLES = 400  # of given equations, tried for one block of one step

Multiple = tuple[Word, int, Word]  # a given equation, between two cofactors
Vector = dict[Any, Fraction]  # by Word or Multiple


def cofactors(goal: Equation, given: Mapping[int, Equation], shapes: Shapes) -> Combination | None:
    """The goal as a sum of multiples of the given equations; None if none is found."""
    return _solve(goal, _multiples(goal, given, None)) or _solve(goal, _multiples(goal, given, shapes))


def _solve(goal: Equation, multiples: Iterator[tuple[Multiple, dict[Word, Fraction]]]) -> Combination | None:
    """By Gaussian elimination."""
    basis: list[tuple[Word, Vector]] = []
    rest: Vector = {**goal.terms}  # each vector also records the multiples that went into it
    for multiple, terms in islice(multiples, MAX_MULTIPLES):
        vector: Vector = {**terms, multiple: Fraction(1)}
        for pivot, other in basis:
            vector = _cleared(vector, other, pivot)
        if words := _words(vector):
            basis.append((words[0], vector))
            if not _words(rest := _cleared(rest, vector, words[0])):
                return [[str(-c), *key] for key, c in rest.items()]
    return None


def _words(vector: Vector) -> list[Word]:
    return [key for key in vector if not key or isinstance(key[0], str)]


def _cleared(vector: Vector, other: Vector, pivot: Word) -> Vector:
    if pivot not in vector:
        return vector
    factor = vector[pivot] / other[pivot]
    return {key: c for key in vector | other if (c := vector.get(key, 0) - factor * other.get(key, 0))}


def _multiples(
    goal: Equation, given: Mapping[int, Equation], shapes: Shapes | None
) -> Iterator[tuple[Multiple, dict[Word, Fraction]]]:
    """Those that share a word with the goal, then those that share one with them, and so on.

    With `shapes`, an identity matrix is also seen between any two letters, which lets the words grow without end.
    """
    ends = matrices.letters(shapes or {})
    words, seen = list(goal.terms), set[Multiple]()
    for word in words:
        for position, (rows, _, terms) in given.items():
            for part in terms:
                for i in range(len(word) - len(part) + 1):
                    left, right = word[:i], word[i + len(part) :]
                    fits = part or (shapes is not None and rows is (ends[left[-1]][1] if left else goal.rows))
                    if fits and word[i : i + len(part)] == part and (left, position, right) not in seen:
                        seen.add((left, position, right))
                        product = {(*left, *middle, *right): c for middle, c in terms.items()}
                        words += [new for new in product if new not in words]
                        yield (left, position, right), product


def at_all_sizes(draft: Draft, reading: Reading) -> Judged:
    return _Trial(draft, reading).run()


class _Trial:
    """The judging of a result about matrices of all sizes. No step is proved from one that is not."""

    def __init__(self, draft: Draft, reading: Reading) -> None:
        self._draft, self._shapes = draft, reading.shapes
        self._given: list[tuple[Equation, Line | Term, Reason]] = []
        self._proof: list[tuple[Term, list[Combination]]] = []
        for hypothesis in draft.claim.hypotheses:
            reason = Reason("hypothesis", None, hypothesis)
            self._given += [(equation, hypothesis, reason) for equation in self._equations(hypothesis, draft.place)]

    def run(self) -> Judged:
        draft = self._draft
        steps = tuple(
            map(self._step, [*draft.lines, Line("conclusion", (draft.claim.goal,), draft.place, draft.label)])
        )
        verdict, evidence = weakest(Standing(step.verdict, step.evidence) for step in steps)
        result = replace(stated(draft, verdict), evidence=evidence, steps=steps, notes=tuple(blame(steps)))
        if draft.sizes:
            return Judged(only_tested(result))
        if verdict != "proved":
            return Judged(result)
        if emptied := self._emptied():
            note = f"Its hypotheses hold only if {to_text(emptied)} = 0."
            return Judged(replace(result, verdict="vacuous", evidence=None, notes=(note,)))
        try:
            matrices.check(draft.claim, self._shapes, self._proof)
        except Mismatch as error:
            raise InternalError(f"{draft.id}: the kernel rejects the cofactors: {error}") from error
        if any(() in equation.terms for equation, _, reason in self._given if reason.kind == "hypothesis"):
            # Any other equations hold for zero matrices.
            result = replace(result, notes=(*result.notes, "Matrices that meet its hypotheses were not looked for."))
        return Judged(result, identities=self._proof)

    def _emptied(self) -> Term | None:
        """A size at which the hypotheses make the identity zero, and which therefore has to be 0."""
        given = {i: equation for i, (equation, _, _) in enumerate(self._given)}
        sizes = dict.fromkeys(x.rows for x in given.values() if () in x.terms and x.rows is not number(0))
        return next((n for n in sizes if cofactors(Equation(n, n, {(): Fraction(1)}), given, self._shapes)), None)

    def _equations(self, formula: Term, place: str) -> list[Equation]:
        try:
            return matrices.equations(formula, self._shapes)
        except Mismatch as error:
            raise ProofError(place, error) from None

    def _step(self, line: Line) -> Step:
        step = Step(line.kind, line.terms, "proved", "certificate", line.label, line.why, place=line.place)
        if line.kind == "let":
            self._equations(Term("and", *line.terms), line.place)
            return step
        if line.kind == "chain":
            links = tuple(map(self._step, line.children))
            verdict, evidence = weakest(Standing(link.verdict, link.evidence) for link in links)
            return replace(step, verdict=verdict, evidence=evidence, children=links)
        goals = self._equations(formula := line.terms[0], line.place)
        given = {i: equation for i, (equation, source, _) in enumerate(self._given) if self._may_use(line, source)}
        found = [combination for goal in goals if (combination := cofactors(goal, given, self._shapes)) is not None]
        if len(found) < len(goals):
            note = "It was not found to be a sum of multiples of what is known. A check at some sizes may refute it."
            return replace(step, verdict="unknown", evidence=None, notes=(note,))
        reasons = dict.fromkeys(self._given[part[2]][2] for combination in found for part in combination)
        self._proof.append((formula, found))
        self._given += [(goal, line, Reason("step", line.label, formula)) for goal in goals]
        return replace(step, reasons=tuple(reasons))

    def _may_use(self, line: Line, source: Line | Term) -> bool:
        """Naming a chain brings in its links, and naming a link those up to it."""
        if line.by is None or source in line.by:
            return True
        chains = (chain for chain in self._draft.lines if source in chain.children)
        return any(
            named in line.by
            for chain in chains
            for named in (chain, *chain.children[chain.children.index(source) :])  # type: ignore[arg-type]
        )
