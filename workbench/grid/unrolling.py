"""A question about arrays, with as much as possible said of single entries: those are variables like any other."""

from __future__ import annotations

from collections.abc import Iterator
from math import prod

from workbench.errors import InputError
from workbench.grid.binders import MAX_WRITTEN, MAX_WRITTEN_RANGE
from workbench.grid.inequalities import constant
from workbench.grid.question import Question, entry_name
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided
from workbench.kernel.operators import MATRIX
from workbench.kernel.terms import (
    TRUE,
    ZERO,
    Claim,
    Term,
    all_of,
    body_at,
    compare,
    conjuncts,
    holds,
    is_integer,
    number,
    subterms,
    variable,
)

MAX_PICKS, MAX_HYPOTHESES = 1000, 3000  # that varying indices give: in one hypothesis, and in all


class Unrolling:
    """Keeps the value and the domain of each term."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._done: dict[Term, Term] = {}
        self._written = 0
        self.outside: set[str] = set()  # entries that are written, but lie outside their arrays

    def question(self) -> Question:
        asked = self._question
        whole = dict.fromkeys(conjuncts(*map(self._term, asked.claim.hypotheses)))
        hypotheses = [case for hypothesis in whole for case in self._by_index(hypothesis)]
        if len(hypotheses) > MAX_HYPOTHESES:
            hypotheses = list(whole)
        measure, listing = (term and self._term(term) for term in (asked.measure, asked.listing))
        claim, by = Claim(tuple(hypotheses), self._term(asked.claim.goal)), tuple(map(self._term, asked.by))
        return asked._replace(claim=claim, by=by, measure=measure, listing=listing)

    def _by_index(self, hypothesis: Term) -> list[Term]:
        """Hypotheses that together say the same, one for each entry that a varying index may pick.

        p(p(1)) = 1 waits for all of p, but "p(1) = 5 implies p(5) = 1" prunes once those two are set.
        """
        if any(term.operator.binds for term in subterms(hypothesis)):
            return [hypothesis]
        members = [term for term in subterms(hypothesis) if term.op == "member"]  # the inner ones first
        arrays = [next(a for a in self._question.arrays if a.name == member.args[0].value) for member in members]
        if not members or prod(len(array.entries) for array in arrays) > MAX_PICKS:
            return [hypothesis]
        member, array, cases = members[0], arrays[0], []
        subscripts = member.args[1:]
        for name, at in array.entries.items():
            picked = all_of(*(compare(index, "=", number(k)) for index, k in zip(subscripts, at, strict=True)))
            parts = self._by_index(_replaced(hypothesis, member, variable(name, integer=True)))
            cases += [Term("implies", holds(picked), part) for part in parts]
        ends = zip(subscripts, array.indices, strict=True)
        within = (
            all_of(is_integer(i), compare(i, ">=", number(r[0])), compare(i, "<=", number(r[-1]))) for i, r in ends
        )
        return [*cases, Term("or", holds(all_of(*within)), hypothesis)]

    def _term(self, term: Term) -> Term:
        if not any(x.op == "sequence" for x in term.free) or term.op == "sequence":
            return term
        if term not in self._done:
            self._done[term] = self._unrolled(term)
        return self._done[term]

    def _unrolled(self, term: Term) -> Term:
        if term.op == "member" and (at := _integers(term.args[1:])):
            if (name := entry_name(term.args[0].value, at)) in self._question.names:
                return variable(name, integer=True)
            self.outside.add(name)
            return ZERO
        unrolled = None if term.sort == MATRIX else term.operator.unrolled
        if unrolled and (ends := _integers(term.outside)) and ends[1] - ends[0] < MAX_WRITTEN_RANGE:
            longer: Term = unrolled(term, [*self._bodies(term, range(ends[0], ends[1] + 1))])
            return longer
        if term.op in ("implies", "if") and not term.args[0].free and (test := _truth(term.args[0])) is not None:
            return self._term(term.args[1] if test else term.args[2] if term.op == "if" else TRUE)
        return Term(term.op, *map(self._term, term.args), value=term.value)

    def _bodies(self, binder: Term, indices: range) -> Iterator[Term]:
        self._written += len(indices)
        if self._written > MAX_WRITTEN:
            raise InputError(f"the sums and quantifiers over arrays have more than {MAX_WRITTEN:,} terms in all")
        return (self._term(body_at(binder, number(k))) for k in indices)


def _replaced(term: Term, old: Term, new: Term) -> Term:
    return new if term is old else Term(term.op, *(_replaced(arg, old, new) for arg in term.args), value=term.value)


def _integers(terms: tuple[Term, ...]) -> list[int] | None:
    values = [constant(term) for term in terms]
    integers = [int(x) for x in values if x is not None and x.denominator == 1]
    return integers if len(integers) == len(terms) else None


def _truth(formula: Term) -> bool | None:
    try:
        return bool(evaluate(formula, {}))
    except (Undefined, Undecided):
        return None
