"""The rows that a table of cases should have, whether or not a point falls in them."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from itertools import product
from math import prod
from typing import Any

from workbench.grid.inequalities import OPPOSITES
from workbench.grid.question import Key
from workbench.kernel.terms import Term, number, unfold

MAX_ROWS = 1000  # a larger table is not padded with empty cases

Branch = tuple[Term, ...]  # the conditions that lead to it


def only_where(condition: Term, term: Term) -> Term:
    """The term, undefined where the condition fails."""
    nothing = Term("/", number(0), number(0))
    return Term("if", condition, term, Term("=", nothing, nothing) if term.boolean else nothing)


def branches(term: Term) -> tuple[Term, list[Branch]]:
    """A term for the index of the branch that a piecewise formula takes, and the branches."""
    found: list[Branch] = []

    def descend(term: Term, path: Branch) -> Term:
        if term.op == "call" and term.value.body:
            inside = descend(unfold(term, term.value.body), path)
            return only_where(Term("defined", term), inside)
        if term.op == "if":
            condition, then, otherwise = term.args
            opposite = OPPOSITES.get(condition.op)
            negation = Term(opposite, *condition.args) if opposite else Term("not", condition)
            return Term("if", condition, descend(then, (*path, condition)), descend(otherwise, (*path, negation)))
        found.append(path)
        return number(len(found) - 1)

    return descend(term, ()), found


def all_keys(by: Sequence[Term], seen: Collection[Key]) -> list[Key]:
    """The keys that were seen and, in a small table, all other combinations of the values expected. Sorted."""
    columns = [_expected(term, {key[i] for key in seen} - {None}) for i, term in enumerate(by)]
    keys = {*seen, *(product(*columns) if prod(map(len, columns)) <= MAX_ROWS else ())}
    return sorted(keys, key=lambda key: [(x is None, x or 0) for x in key])


def _expected(term: Term, seen: set[Any]) -> set[Any]:
    if term.boolean:
        return {False, True}
    if term.op == "if" and (constants := _constants(term)) is not None:
        return seen | constants
    if not seen or any(x.denominator != 1 for x in seen):
        return seen
    low, high = int(min(seen)), int(max(seen))
    if term.op == "mod" and term.args[1].op == "num" and term.args[1].value.denominator == 1:
        low, high = 0, int(term.args[1].value) - 1
    return seen.union(range(low, high + 1)) if high - low < MAX_ROWS else seen


def _constants(term: Term) -> set[Any] | None:
    """The numbers at the leaves of nested ifs, or None if some leaf varies."""
    if term.op == "if":
        left, right = map(_constants, term.args[1:])
        return None if left is None or right is None else left | right
    if term.op == "neg" and term.args[0].op == "num":
        return {-term.args[0].value}
    return {term.value} if term.op == "num" else None if term.free else set()
