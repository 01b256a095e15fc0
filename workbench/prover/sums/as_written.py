"""Comparing two sides term by term, with the indices paired as their author paired them.

The normal form forgets which index of a double sum was the outer one, and which summands stood together.
"""

from collections import defaultdict
from collections.abc import Iterator

from workbench.kernel.index_laws import failing_entry
from workbench.kernel.indices import entry, opened
from workbench.kernel.polynomials import ONE, Poly
from workbench.kernel.sums import Range
from workbench.kernel.terms import UNIT, Term, body_at, number, spelled_out, unfold
from workbench.prover.division import atoms_of
from workbench.prover.sums.lemmas import any_added, learn, sum_lemma
from workbench.prover.sums.pointwise import new_indices
from workbench.prover.sums.state import IndexBranch, IndexDeduction

MAX_GROUPS = 3  # of sums over the same ranges

Summand = tuple[tuple[Range, ...], Poly]  # the ranges that it is summed over, outermost first


def _summands(deduction: IndexDeduction, term: Term, over: tuple[Range, ...], depth: int) -> Iterator[Summand]:
    """The term as a sum of sums over at most `depth` indices."""
    longer = unfold(term, term.value.body) if term.op == "call" and term.value.body else opened(term)
    if len(over) == depth:
        yield over, deduction.poly(term)
    elif longer := longer or spelled_out(term):
        yield from _summands(deduction, longer, over, depth)
    elif term.op == "+":
        for part in term.args:
            yield from _summands(deduction, part, over, depth)
    elif term.op in ("neg", "/", "*"):
        inverted = Term("/", UNIT, term.args[-1])
        factors = {"neg": (number(-1), *term.args), "/": (term.args[0], inverted), "*": term.args}[term.op]
        summed = [x for x in factors if x is not inverted and _has_a_sum(deduction, x)]
        if len(summed) != 1:
            yield over, deduction.poly(term)
            return
        weight = deduction.poly(Term("*", UNIT, *(x for x in factors if x is not summed[0])))
        yield from ((ranges, weight * poly) for ranges, poly in _summands(deduction, summed[0], over, depth))
    elif term.op in ("sum", "E"):
        span = term.args[1] if term.op == "E" else (deduction.poly(term.args[1]), deduction.poly(term.args[2]))
        if span == (ONE, ONE):
            yield from _summands(deduction, body_at(term, UNIT), over, depth)
        else:
            index = new_indices(deduction, [*over, span])[-1]
            yield from _summands(deduction, body_at(term, index.variable), (*over, span), depth)
    else:
        yield over, deduction.poly(term)


def _has_a_sum(deduction: IndexDeduction, term: Term) -> bool:
    return term.op in ("sum", "E") or not deduction.contractions.keys().isdisjoint(atoms_of(deduction.poly(term)))


def _comparison(statement: Term) -> Term:
    """Of matrices: at the entry where it would fail."""
    if statement.op != "each":
        return statement
    i, j = failing_entry(statement)
    return Term(statement.value, *(entry(side, i, j) for side in statement.args))


def _grouped(deduction: IndexDeduction, term: Term, depth: int) -> dict[tuple[Range, ...], Poly]:
    groups: dict[tuple[Range, ...], Poly] = defaultdict(Poly)
    for ranges, summand in _summands(deduction, term, (), depth):
        groups[ranges] += summand
    return {ranges: summand for ranges, summand in groups.items() if summand}


def compare_as_written(branch: IndexBranch) -> bool:
    deduction, goal = branch.deduction, branch.goal and _comparison(branch.goal)
    if not goal or goal.op not in ("=", "<", "<=", ">", ">=") or not branch.first_time(("as written", goal)):
        return False
    greater, less = goal.args[::-1] if "<" in goal.op else goal.args
    deep, shallow = (_grouped(deduction, Term("+", greater, Term("neg", less)), depth) for depth in (2, 1))
    for groups in sorted([shallow, deep][: 1 + (deep != shallow)], key=len):
        rest = branch.reduced(groups.pop((), Poly()))
        is_spare = goal.op != "=" and (branch.not_negative(rest) if rest.degree else rest.offset > 0)
        if (not rest or is_spare) and len(groups) <= MAX_GROUPS:
            relation = "=" if goal.op == "=" else ">=" if "=" in goal.op or rest or len(groups) > 1 else ">"
            lemmas = (sum_lemma(branch, new_indices(deduction, over), groups[over], relation) for over in groups)
            if any_added(learn(branch, lemma) for lemma in lemmas):
                return True
    return False
