"""Points from a branch that does not close, to be tried as counterexamples."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from math import prod
from random import Random

from workbench.kernel.evaluation import RELATIONS, Undefined, evaluate, opaque_key
from workbench.kernel.numbers import Undecided
from workbench.kernel.polynomials import Poly, Rational
from workbench.kernel.terms import Term
from workbench.kernel.values import Point
from workbench.prover.branch import Branch
from workbench.prover.division import atoms_of

MOVES = 25  # of the walk, between two points


def _value(poly: Poly, values: Mapping[int, Rational]) -> Rational:
    return sum(c * prod(values.get(atom, 0) for atom in m) for m, c in poly.items())


def points_near(branch: Branch, variables: tuple[Term, ...]) -> Iterator[Point]:
    """The linear solution, then a random walk within the linear constraints: at a corner, too much is 0."""
    deduction, random = branch.deduction, Random(0)
    values = {m[0]: x for m, x in branch.simplex.solution().items() if len(m) == 1}
    calls = [deduction.atoms[atom] for atom in sorted(branch.atoms) if deduction.atoms[atom].op == "call"]
    polys = {term: branch.reduced(deduction.poly(term)) for term in (*variables, *calls)}
    free, linear = atoms_of(*polys.values()), [fact for fact in branch.constraints if fact.poly.degree == 1]
    while True:
        point = {v.value: x // 1 if v.op == "int" else x for v in variables for x in [_value(polys[v], values)]}
        for call in calls:
            with suppress(Undefined, Undecided):
                key = opaque_key(call.value.name, [evaluate(arg, point, deduction.budget.spend) for arg in call.args])
                point[key] = _value(polys[call], values)
        yield point
        for _ in range(MOVES):
            deduction.budget.spend(len(linear) / 50)
            moved = values | {atom: values.get(atom, 0) + random.choice((-1, 0, 0, 1, 1)) for atom in free}
            if all(RELATIONS[fact.relation](_value(fact.poly, moved), 0) for fact in linear):
                values = moved
