"""A question about arrays, with as much as possible said of single entries: those are variables like any other."""

from __future__ import annotations

from collections.abc import Iterator

from workbench.errors import InputError
from workbench.grid.binders import MAX_WRITTEN, MAX_WRITTEN_RANGE
from workbench.grid.inequalities import constant
from workbench.grid.question import Question, entry_name
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided
from workbench.kernel.operators import MATRIX
from workbench.kernel.terms import TRUE, ZERO, Claim, Term, body_at, conjuncts, number, variable


class Unrolling:
    """Keeps the value and the domain of each term."""

    def __init__(self, question: Question) -> None:
        self._question = question
        self._done: dict[Term, Term] = {}
        self._written = 0
        self.outside: set[str] = set()  # entries that are written, but lie outside their arrays

    def question(self) -> Question:
        asked = self._question
        hypotheses = dict.fromkeys(conjuncts(*map(self._term, asked.claim.hypotheses)))
        measure, listing = (term and self._term(term) for term in (asked.measure, asked.listing))
        claim, by = Claim(tuple(hypotheses), self._term(asked.claim.goal)), tuple(map(self._term, asked.by))
        return asked._replace(claim=claim, by=by, measure=measure, listing=listing)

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


def _integers(terms: tuple[Term, ...]) -> list[int] | None:
    values = [constant(term) for term in terms]
    integers = [int(x) for x in values if x is not None and x.denominator == 1]
    return integers if len(integers) == len(terms) else None


def _truth(formula: Term) -> bool | None:
    try:
        return bool(evaluate(formula, {}))
    except (Undefined, Undecided):
        return None
