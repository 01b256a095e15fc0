"""Equations between matrices of all sizes: the search for the cofactors that the kernel checks."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from itertools import islice
from typing import Any

from workbench.kernel.cofactors import BlockEquation, Combination, Mismatch, Word, consequence, equations, letters
from workbench.kernel.digits import rational_text
from workbench.kernel.terms import ZERO, Shape, Term, conjuncts
from workbench.notation.overloading import written
from workbench.prover.branch import Branch
from workbench.prover.facts import Fact

MAX_MULTIPLES = 400  # of given equations, tried for one block of one step

Multiple = tuple[Word, int, Word]  # a given equation, between two cofactors
Vector = dict[Any, Fraction]  # by Word or Multiple


def equate_matrices(branch: Branch) -> Fact | None:
    """An equation that the branch denies, as a consequence of those that it has."""
    deduction = branch.deduction
    known = {term: _truth(branch, term) for term in list(deduction.formulas) if _is_polynomial_equation(term)}
    premises = [term for term, truth in known.items() if truth]
    for goal in (term for term, truth in known.items() if truth is False):
        if branch.first_time((goal, *premises)):
            deduction.budget.spend(20)
            with suppress(Mismatch):
                if (found := _combinations(goal, premises)) is not None:
                    needed, combinations = found
                    law = deduction.formula(consequence(goal, needed, combinations))
                    return Fact(law, "cofactors", goal, needed, combinations, urgent=True)
    return None


def emptied_size(hypotheses: Sequence[Term]) -> Term | None:
    """A size at which the hypotheses make the identity matrix zero, and which therefore has to be 0."""
    premises = [part for part in conjuncts(*hypotheses) if part.has_matrices and _blocks(part)]
    given = [equation for premise in premises for equation in equations(premise)]
    for n in dict.fromkeys(equation.rows for equation in given if () in equation.terms):
        if n is not ZERO and cofactors(BlockEquation(n, n, {(): Fraction(1)}), given, letters(*premises)):
            return n
    return None


def _is_polynomial_equation(term: Term) -> bool:
    return term.has_matrices and written(term)[0] == "=" and _blocks(term) is not None


def _blocks(formula: Term) -> Sequence[BlockEquation] | None:
    try:
        return equations(formula)
    except Mismatch:
        return None


def _truth(branch: Branch, equation: Term) -> bool | None:
    """Whether the branch has the equation, or its denial. One between 1 × 1 matrices is an equation of numbers."""
    poly = branch.deduction.poly
    if equation.op != "=":
        indicator = poly(Term("indicator", equation))
        return True if branch.positive(indicator) else False if branch.not_negative(-indicator) else None
    gap = branch.reduced(poly(equation.args[0]) - poly(equation.args[1]))
    if not gap.degree:
        return not gap
    return True if branch.vanishing(gap) else False if branch.positive(gap) or branch.positive(-gap) else None


def _combinations(goal: Term, premises: Sequence[Term]) -> tuple[list[Term], list[Combination]] | None:
    """The premises that are needed, and a combination of their blocks for each of the goal's."""
    blocks = [(premise, k) for premise in premises for k in range(len(equations(premise)))]
    given, shapes = [equations(premise)[k] for premise, k in blocks], letters(goal, *premises)
    found = []
    for equation in equations(goal):
        if (combination := cofactors(equation, given, shapes)) is None:
            return None
        found.append(combination)
    used = {blocks[position][0] for combination in found for _, _, position, _ in combination}
    kept = [block for block in blocks if block[0] in used]
    renumbered = [[[c, left, kept.index(blocks[i]), right] for c, left, i, right in parts] for parts in found]
    return [premise for premise in premises if premise in used], renumbered


def cofactors(goal: BlockEquation, given: Sequence[BlockEquation], shapes: Mapping[str, Shape]) -> Combination | None:
    """The goal as a sum of multiples of the given equations; None if none is found."""
    return _solve(goal, _multiples(goal, given, None)) or _solve(goal, _multiples(goal, given, shapes))


def _solve(goal: BlockEquation, multiples: Iterator[tuple[Multiple, dict[Word, Fraction]]]) -> Combination | None:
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
                return [[rational_text(-c), *key] for key, c in rest.items()]
    return None


def _words(vector: Vector) -> list[Word]:
    return [key for key in vector if not key or isinstance(key[0], str)]


def _cleared(vector: Vector, other: Vector, pivot: Word) -> Vector:
    if pivot not in vector:
        return vector
    factor = vector[pivot] / other[pivot]
    changed = vector | {key: vector.get(key, 0) - factor * c for key, c in other.items()}
    return {key: c for key, c in changed.items() if c}


def _multiples(
    goal: BlockEquation, given: Sequence[BlockEquation], shapes: Mapping[str, Shape] | None
) -> Iterator[tuple[Multiple, dict[Word, Fraction]]]:
    """Those that share a word with the goal, then those that share one with them, and so on.

    With `shapes`, an identity matrix is also seen between any two letters, which lets the words grow without end.
    """
    words, known, seen = list(goal.terms), set(goal.terms), set[Multiple]()
    for word in words:
        for position, (rows, _, terms) in enumerate(given):
            for part in terms:
                for i in range(len(word) - len(part) + 1):
                    left, right = word[:i], word[i + len(part) :]
                    fits = part or (shapes is not None and rows is (shapes[left[-1]].columns if left else goal.rows))
                    if fits and word[i : i + len(part)] == part and (left, position, right) not in seen:
                        seen.add((left, position, right))
                        product = {(*left, *middle, *right): c for middle, c in terms.items()}
                        words += [new for new in product if new not in known]
                        known.update(product)
                        yield (left, position, right), product
