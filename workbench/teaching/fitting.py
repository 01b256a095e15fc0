"""Whether a step holds on a sheet. The prover is limited by its effort, so that a grade does not depend on the load."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from functools import lru_cache
from typing import NamedTuple

from workbench.derivation.opaque import opaque_calls
from workbench.kernel.ledger import Unjustified, contribution, instance
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Claim, Term, all_of, holds, renamed, substitute, subterms, variable
from workbench.kernel.values import Point
from workbench.notation import number_term
from workbench.prover import Outcome, methods
from workbench.prover.budget import Budget, Spent
from workbench.prover.decision import decide_within
from workbench.prover.witnesses import is_number
from workbench.report import values
from workbench.teaching.copies import tidy

GLANCE = 0.05  # of the usual effort: enough for nearly every line of a first course
GLANCE_EFFORT = 1_000


class Grounds(NamedTuple):
    """What a step may rest on."""

    conditions: tuple[Term, ...]
    links: tuple[Term, ...] = ()  # the author's
    known: tuple[Term, ...] = ()  # the conditions, and the steps before the chain
    citations: tuple[Claim, ...] = ()


class Fit(NamedTuple):
    proved: bool = False
    witness: Point | None = None  # where it fails; it has values of opaque functions only if they cannot be others


@lru_cache(maxsize=1 << 12)  # a class gives the same answers many times
def fit(step: Term, grounds: Grounds, effort: float) -> Fit:
    """`effort` is a multiple of the usual. Few hypotheses make for a quick search, so each set gets a glance first."""
    conditions, links, known, citations = grounds
    cited = tuple(dict.fromkeys(_instances(citations, step, *conditions)))
    choices = dict.fromkeys([conditions, (*conditions, *links), (*known, *links, *cited)])
    for patience in sorted({min(GLANCE, effort), effort}):
        for hypotheses in choices:
            outcome = _decide(hypotheses, step, patience)
            if outcome.verdict == "proved":
                return Fit(proved=True)
            if outcome.witness is not None and not any(opaque_calls(step, *conditions)):
                return Fit(witness=outcome.witness)
        if outcome.witness is not None:
            return _forced(step, grounds, cited, outcome.witness, effort)
    return Fit()


@lru_cache(maxsize=1 << 12)
def glance(step: Term, conditions: tuple[Term, ...]) -> bool:
    """Whether the first of the prover's methods proves it at once."""
    with suppress(Spent, Undecided):
        outcome = methods.cases(_claim(conditions, step), Budget(effort=GLANCE_EFFORT))
        return outcome is not None and outcome.verdict == "proved"
    return False


def most_like(line: Term, others: Sequence[Term]) -> Term:
    """Of lines that all say the same, the quickest to compare it with: one with its operators, and then its parts."""
    parts = set(subterms(tidy(line)))

    def distance(other: Term) -> tuple[int, int]:
        theirs = set(subterms(tidy(other)))
        hard = ({x.op for x in side if x.operator.binds or x.op == "sqrt"} for side in (parts, theirs))
        return len(set.symmetric_difference(*hard)), len(parts ^ theirs)

    return min(others, key=distance)


@lru_cache(maxsize=1 << 12)
def _decide(hypotheses: tuple[Term, ...], goal: Term, patience: float) -> Outcome:
    outcome = decide_within(_claim(hypotheses, goal), Budget(patience=patience))
    return Outcome(outcome.verdict, witness=outcome.witness)


def _claim(hypotheses: tuple[Term, ...], goal: Term) -> Claim:
    return Claim(tuple(map(_standard_indices, hypotheses)), _standard_indices(goal))


@lru_cache(maxsize=1 << 12)
def _standard_indices(term: Term) -> Term:
    """The search takes the same course whatever a student calls the index of a sum."""
    if term.operator.unrolled:
        index = renamed(variable("k", integer=True), term)
        term = Term(term.op, index, *term.outside, substitute(term.args[-1], {term.args[0]: index}))
    return Term(term.op, *map(_standard_indices, term.args), value=term.value)


def _forced(step: Term, grounds: Grounds, cited: tuple[Term, ...], witness: Point, effort: float) -> Fit:
    """The prover chose the witness's values of opaque functions. It counts only if the step fails whatever they are."""
    free = frozenset[Term]().union(*(x.free for x in (step, *grounds.conditions)))
    if not all(map(is_number, free)):
        return Fit()
    point = {name: x for name, x in witness.items() if not isinstance(x, Mapping)}
    here = tuple(Term("=", x, number_term(point[x.value])) for x in sorted(free, key=repr) if x.value in point)
    if not glance(all_of(*grounds.conditions), (*here, *cited)):
        return Fit()
    facts = (*here, *grounds.known, *grounds.links, *cited)
    if _decide(facts, Term("not", holds(step)), effort).verdict != "proved":
        return Fit()
    chosen = [(call, values.value(call, witness)) for call in opaque_calls(step) if call.free <= free]
    pinned = all(x is not None for _, x in chosen) and glance(all_of(*(Term("=", f, x) for f, x in chosen if x)), facts)
    return Fit(witness=witness if pinned and chosen else point)


def _instances(citations: tuple[Claim, ...], *terms: Term) -> Iterator[Term]:
    """The citations at the arguments that the terms give their functions: a student may use what the author did not."""
    calls = list(opaque_calls(*terms))
    for citation in citations:
        for pattern in opaque_calls(citation.goal):
            for call in calls:
                found: dict[Term, Term] = {}
                if _matches(pattern, call, found) and found.keys() == set(citation.variables):
                    with suppress(Unjustified, ValueError):
                        yield contribution(instance(citation, found), ())


def _matches(pattern: Term, term: Term, found: dict[Term, Term]) -> bool:
    if is_number(pattern):
        return found.setdefault(pattern, term) is term
    alike = (pattern.op, pattern.value, len(pattern.args)) == (term.op, term.value, len(term.args))
    pairs = zip(pattern.args, term.args, strict=True)
    return alike and not pattern.operator.binds and all(_matches(part, arg, found) for part, arg in pairs)
