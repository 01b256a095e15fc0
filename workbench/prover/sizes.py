"""A claim at small sizes, where its matrices, sequences and random variables are so many real variables.

Only the writing out of matrices is the kernel's. The rest serves to find points, which the evaluator then judges.
"""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from functools import cache
from typing import Any

from workbench.kernel import numbers
from workbench.kernel.entries import sizes_of, write_out, written_out
from workbench.kernel.evaluation import Evaluation, Undefined, evaluate
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import (
    UNIT,
    Claim,
    Term,
    body_at,
    compare,
    conjuncts,
    number,
    spelled_out,
    subterms,
    unfold,
    variable,
)
from workbench.kernel.values import Matrix, Point, as_matrix
from workbench.prover.budget import Budget
from workbench.prover.witnesses import is_number

Sizes = Mapping[Term, int]

SMALL = (1, 2, 0, 3, -1, 4, 5, -2, 6, 8, 12)  # in the order in which they are tried: an empty case says least
MAX_UNROLLED = 40  # summands of one sum


def is_plain(claim: Claim) -> bool:
    """Whether it is about numbers alone."""
    return not claim.has_matrices and all(map(is_number, claim.variables))


def counting_variables(claim: Claim) -> list[Term]:
    """The integer variables on which a shape, a range or an index depends."""
    found, pending, seen = set[Term](), [*claim.hypotheses, claim.goal], set[Term]()
    while pending:
        for term in subterms(pending.pop()):
            if term.op == "call" and term.value.body and term not in seen:
                seen.add(term)
                pending.append(unfold(term, term.value.body))
            found.update(*(part.free for part in _counts(term)))
    return [x for x in claim.variables if x.op == "int" and x in found]


def _counts(term: Term) -> tuple[Term, ...]:
    if term.operator.unrolled:
        return term.outside
    return (*term.shape, *(term.args[1:] if term.op in ("member", "entry", "row", "column", "power") else ()))


def small_sizes(claim: Claim, budget: Budget) -> Iterator[Sizes]:
    """Values for the counting variables that the hypotheses about them allow, the small ones first."""
    counting = counting_variables(claim)
    conditions = [c for c in conjuncts(*claim.hypotheses) if c.free <= set(counting)]
    numerals = (term.value // 1 for term in subterms(*conditions) if term.op == "num")
    axis = list(dict.fromkeys([*SMALL, *(n + k for n in numerals for k in (0, 1))]))
    fixed = {n: size for n, size in sizes_of(claim).values() if n in counting}
    running = [n for n in counting if n not in fixed]

    def extensions(chosen: dict[Term, int], radius: int, reached: bool) -> Iterator[Sizes]:
        """Within the first `radius` values of the axis, with the last of them in use."""
        if len(chosen) == len(counting):
            yield from [chosen] if reached else []
            return
        n = running[len(chosen) - len(fixed)]
        for i, size in enumerate(axis[:radius]):
            budget.spend(0.05)
            longer = chosen | {n: size}
            at = Evaluation({m.value: x for m, x in longer.items()})
            with suppress(Undecided):
                if not all(at.holds(c) for c in conditions if n in c.free and c.free <= longer.keys()):
                    continue
            yield from extensions(longer, radius, reached or i == radius - 1)

    for radius in range(1, len(axis) + 1) if running else [1]:
        yield from extensions(fixed, radius, not running)


def in_entries(claim: Claim) -> Claim | None:
    """The claim as the kernel writes it out, if it has matrices and its hypotheses fix their sizes."""
    if claim.has_matrices:
        with suppress(Undecided, Undefined):
            return written_out(claim, frozenset(sizes_of(claim).values()))
    return None


def from_entries(claim: Claim, sizes: Sizes, point: Point) -> dict[str, Any]:
    """A point of the claim, from one of the claim as it is written out. What that does not mention is 0."""
    whole: dict[str, Any] = {x.value: 0 for x in claim.variables if is_number(x)}
    whole |= {name: value for name, value in point.items() if "[" not in name}
    whole |= {n.value: size for n, size in sizes.items()}
    for x in claim.variables:
        if x.op == "matrix":
            whole[x.value] = Matrix(0, 0, ())  # if it has no shape there, it is undefined whatever it is given
            with suppress(Undefined, Undecided):
                unknowns = as_matrix(write_out(x, frozenset(sizes.items())))
                whole[x.value] = Matrix(*unknowns.shape, tuple(point.get(u.value, 0) for u in unknowns.entries))
        elif not is_number(x):
            whole.setdefault(x.value, {} if x.op == "sequence" else [1])
    names = [x.value for x in claim.variables]
    return {name: whole[name] for name in (*names, *whole)}


class Flattened:
    """The claim at some sizes and a number of outcomes, as a claim about numbers. Raises Undecided or Undefined."""

    def __init__(self, claim: Claim, sizes: Sizes, outcomes: int) -> None:
        self._original, self._sizes, self._outcomes = claim, sizes, range(outcomes)
        self._members: dict[Term, tuple[str, tuple[int, ...]]] = {}
        self._flat = cache(self._flatten)
        hypotheses, goal = written_out(claim, frozenset(sizes.items()))
        weights = [self._at(x, k) for x in claim.variables if x.op == "distribution" for k in self._outcomes]
        chances = [*(compare(p, ">") for p in weights), compare(Term("+", *weights), "=", UNIT)] if weights else []
        self.claim = Claim((*chances, *(self._flat(h, 0) for h in hypotheses)), self._flat(goal, 0))

    def point(self, flat: Point) -> Point:
        whole = from_entries(self._original, self._sizes, flat)
        for x, (name, indices) in self._members.items():
            whole[name] = {**whole[name], indices: flat.get(x.value, 0)}
        for x in self._original.variables:
            if x.op in ("random", "distribution"):
                whole[x.value] = [flat.get(self._at(x, k).value, 0) for k in self._outcomes]
        return whole

    def _at(self, x: Term, place: object) -> Term:
        return variable(f"{x.value}[{place}]", integer=False)

    def _flatten(self, term: Term, outcome: int) -> Term:
        def flat(part: Term) -> Term:
            return self._flat(part, outcome)

        if term.operator.unrolled:
            first, last = (_whole(flat(bound)) for bound in term.outside)
            if last - first >= MAX_UNROLLED:
                raise Undecided("a sum that is too long to write out")
            return flat(term.operator.unrolled(term, [body_at(term, number(k)) for k in range(first, last + 1)]))
        if term.op == "call" and term.value.body:
            return flat(unfold(term, term.value.body))
        if term.op == "member":
            indices = tuple(_whole(flat(index)) for index in term.args[1:])
            self._members[x := self._at(term.args[0], indices)] = term.args[0].value, indices
            return x
        if term.op == "drawn":
            return self._at(term.args[0], outcome)
        if term.op == "E":
            _, distribution, body = term.args
            return Term("+", *(Term("*", self._at(distribution, k), self._flat(body, k)) for k in self._outcomes))
        if term.operator.binds and (longer := spelled_out(term)):
            return flat(longer)
        return Term(term.op, *map(flat, term.args), value=term.value)


def _whole(term: Term) -> int:
    if term.free or (n := numbers.whole(evaluate(term, {}))) is None:
        raise Undecided("an index that is not a fixed whole number")
    return n


def flattenings(claim: Claim, budget: Budget) -> Iterator[tuple[Sizes, Flattened]]:
    """Raises Undecided at the first size at which the claim cannot be written out."""
    outcomes = (1, 2, 3) if any(x.op == "distribution" for x in claim.variables) else (1,)
    for sizes in small_sizes(claim, budget):
        for count in outcomes:
            budget.spend(10)
            with suppress(Undefined):
                yield sizes, Flattened(claim, sizes, count)
