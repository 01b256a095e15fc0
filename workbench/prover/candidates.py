"""Points from a branch that does not close, to be tried as counterexamples."""

from collections.abc import Iterator
from contextlib import suppress
from random import Random
from typing import Any

from workbench.kernel.evaluation import RELATIONS, Undefined, evaluate
from workbench.kernel.numbers import Undecided, is_rational
from workbench.kernel.terms import Term
from workbench.kernel.values import Point
from workbench.prover.branch import Branch
from workbench.prover.division import atoms_of, value_at
from workbench.prover.witnesses import is_number

MOVES = 25  # of the walk, between two points
_TABLES = ("call", "member")


def points_near(branch: Branch, variables: tuple[Term, ...]) -> Iterator[Point]:
    """The linear solution, then a random walk within the linear constraints: at a corner, too much is 0."""
    if not all(is_number(x) or x.op == "sequence" for x in variables):
        return  # the branch knows nothing of the entries of a matrix, or of outcomes
    deduction, random = branch.deduction, Random(0)
    values = {m[0]: x for m, x in branch.simplex.solution().items() if len(m) == 1}
    looked_up = [term for term in (deduction.atoms[atom] for atom in sorted(branch.atoms)) if term.op in _TABLES]
    polys = {term: branch.reduced(deduction.poly(term)) for term in (*filter(is_number, variables), *looked_up)}
    free, linear = atoms_of(*polys.values()), [fact for fact in branch.constraints if fact.poly.degree == 1]
    while True:
        point: dict[str, Any] = {}
        for v in variables:
            x = value_at(polys[v], values) if is_number(v) else None
            point[v.value] = {} if x is None else x // 1 if v.op == "int" else x
        for term in looked_up:
            name, indices = (term.value.name, term.args) if term.op == "call" else (term.args[0].value, term.args[1:])
            with suppress(Undefined, Undecided):
                arguments = tuple(evaluate(index, point, deduction.budget.spend) for index in indices)
                if all(is_rational(x) and (term.op == "call" or x.denominator == 1) for x in arguments):
                    point.setdefault(name, {})[arguments] = value_at(polys[term], values)
        yield point
        for _ in range(MOVES):
            deduction.budget.spend(len(linear) / 50)
            moved = values | {atom: values.get(atom, 0) + random.choice((-1, 0, 0, 1, 1)) for atom in free}
            if all(RELATIONS[fact.relation](value_at(fact.poly, moved), 0) for fact in linear):
                values = moved
