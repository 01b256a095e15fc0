"""The search for a certificate in indices: which tactics are tried, and in what order."""

from collections.abc import Container, Sequence
from functools import partial
from typing import Any

from workbench.kernel import laws
from workbench.kernel.domains import definedness
from workbench.kernel.polynomials import ALWAYS, NEVER
from workbench.kernel.terms import COMPARISONS, TRUE, Claim, Term, conjuncts, everything, holds, minus, number, unfold
from workbench.prover.branch import Closed
from workbench.prover.budget import Budget
from workbench.prover.facts import Fact
from workbench.prover.refutation import Open
from workbench.prover.sums import forms, inverses, multiples, pointwise, products, squares, universals
from workbench.prover.sums.as_written import compare_as_written
from workbench.prover.sums.lemmas import IndexTableau, detach, learn, propagate, prove
from workbench.prover.sums.numbers import close_by_few_squares, close_by_numbers, close_by_squares, sum_in_closed_form
from workbench.prover.sums.ranges import align_ranges, settle_brackets
from workbench.prover.sums.restating import prove_restated, square_hypotheses
from workbench.prover.sums.signs import close_by_signs
from workbench.prover.sums.state import IndexBranch, IndexDeduction
from workbench.prover.sums.summands import close_by_analysis
from workbench.prover.sums.tangents import add_up_tangents
from workbench.prover.tableau import Induction

# What needs no choice comes first. After any tactic that adds something, the list is gone through again.
_AT_ONCE = (
    universals.take_exceptions,
    settle_brackets,
    inverses.use_definiteness,
    universals.substitute_indices,
    universals.instantiate,
    close_by_signs,
)
SIGNS = (*_AT_ONCE, pointwise.find_inner_signs, close_by_numbers, pointwise.find_signs, universals.instantiate_further)
TERMS = (
    *_AT_ONCE,
    multiples.shorten,
    forms.quadratic_forms,
    pointwise.find_inner_signs,
    close_by_numbers,
    squares.square_vectors,
    pointwise.find_signs,
    multiples.rearrange,
    universals.instantiate_further,
    pointwise.single_out_terms,
    pointwise.compare_term_by_term,
    squares.square_differences,
    squares.bound_squared_sums,
    close_by_analysis,
    close_by_few_squares,
)
GOAL = (
    *_AT_ONCE,
    multiples.shorten,
    align_ranges,
    products.bound_by_exponentials,
    products.take_off_last_factors,
    inverses.equate_determinants,
    forms.quadratic_forms,
    pointwise.find_inner_signs,
    close_by_numbers,
    inverses.cancel_inverses,
    forms.congruent_forms,
    forms.diagonalise,
    forms.forms_at_solutions,
    compare_as_written,
    squares.square_vectors,
    pointwise.compare_term_by_term,
    universals.instantiate_further,
    pointwise.find_signs,
    multiples.rearrange,
    add_up_tangents,
    multiples.add_up_inequalities,
    sum_in_closed_form,
    pointwise.single_out_terms,
    pointwise.multiply_hypotheses,
    squares.square_roots,
    squares.square_differences,
    squares.complete_squares,
    squares.project,
    squares.cauchy_schwarz,
    forms.mixed_forms,
    squares.square_partners,
    forms.factor,
    universals.instantiate_broadly,
    partial(pointwise.single_out_terms, anywhere=True),
    close_by_analysis,
    close_by_squares,
    partial(pointwise.compare_term_by_term, with_equations=True),
)
LEVELS = (GOAL, TERMS, SIGNS, (*_AT_ONCE, close_by_numbers))
# An induction needs a recurrence at the last index only, and adding that up over the range leads astray.
INDUCTIVE = [tuple(tactic for tactic in level if tactic is not multiples.rearrange) for level in LEVELS]


def has_indices(claim: Claim) -> bool:
    """Whether it has sums, quantifiers, matrices or expectations."""
    parts = everything(*claim.hypotheses, claim.goal)
    return claim.has_matrices or any(part.operator.unrolled or part.op == "outcome" for part in parts)


def _parts(*formulas: Term) -> list[Term]:
    """Their conjuncts, with definitions opened."""
    found = []
    for part in conjuncts(*formulas):
        longer = unfold(part, part.value.body) if part.op == "call" else None
        longer = definedness(part.args[0]) if part.op == "defined" else longer
        found += _parts(longer) if longer and longer is not part else [part]
    return list(dict.fromkeys(found))


def earlier_links(claim: Claim) -> set[Term]:
    """The hypotheses that lead up to the goal's left side, as in a chain. They are seldom needed."""
    links, end = set[Term](), claim.goal
    comparisons = [h for h in claim.hypotheses if _is_comparison(h) and not h.args[0].operator.variable]
    while _is_comparison(end):
        end = next((h for h in comparisons if h.args[1] is end.args[0] and h not in links), TRUE)
        links.add(end)
    return links - {TRUE}


def _is_comparison(formula: Term) -> bool:
    return (formula.value if formula.op == "each" else formula.op) in COMPARISONS


def search(claim: Claim, budget: Budget, induction: Induction | None = None, without: Container[Term] = ()) -> Any:
    """A certificate that nobody has checked yet, and that does `without` some hypotheses.

    Raises Open, Spent or Undecided.
    """
    hypotheses = {i: h for i, h in enumerate(claim.hypotheses) if h not in without}
    deduction = IndexDeduction(budget, (*hypotheses.values(), claim.goal))
    branch = IndexBranch(deduction, INDUCTIVE if induction else LEVELS)
    is_clash = deduction.formula(claim.goal) == NEVER  # then the hypotheses themselves are what there is to refute
    given = [Fact(deduction.formula(holds(h)), "given", i, urgent=is_clash) for i, h in hypotheses.items()]
    if not induction:
        return deduction.certificate(_refuted(claim, branch, given))
    # The claim at the value before holds if its hypotheses do, and those are lemmas like any other.
    earlier = laws.induction(claim, *induction)
    is_later = Term(">=", minus(induction[0], number(induction[2])), induction[1])
    either = deduction.law("either", is_later, urgent=False)
    if either.formula == ALWAYS:
        raise Open
    later = deduction.formula(is_later)
    cases = (either.case(k) for k in range(len(either.parts)))
    ends = [
        _refuted(claim, branch.copy(), [*given, case], earlier if case.formula == later else None) for case in cases
    ]
    return deduction.certificate(either.by_cases(ends), induction)


def _refuted(claim: Claim, branch: IndexBranch, facts: Sequence[Fact], earlier: Term | None = None) -> Fact:
    deduction = branch.deduction
    try:
        for fact in facts:
            branch.assume(fact)
        propagate(branch)
        square_hypotheses(branch, claim.hypotheses)
        inverses.prepare_matrices(branch, deduction.claimed)
        if earlier:
            for part in _parts(earlier.args[0]):
                _show(branch, part)
            detach(branch, Fact(deduction.formula(earlier), "induction"), earlier.args[0])
        if deduction.formula(claim.goal) == NEVER:
            return IndexTableau().refute(branch, iter(()), 0)
        # Each part is a lemma for the next, and that the goal is defined is one for all of them.
        if not all(_show(branch, part) for part in _parts(definedness(claim.goal), claim.goal)):
            raise Open
        denial = Fact(deduction.formula(Term("not", holds(claim.goal))), "denial", urgent=True)
        return IndexTableau().refute(branch, iter([denial]), 0)
    except Closed as closed:
        return closed.contradiction


def _show(branch: IndexBranch, statement: Term) -> bool:
    def aim(other: IndexBranch) -> None:
        other.goal = statement

    if branch.deduction.formula(statement) == ALWAYS:
        return True
    prove_restated(branch, statement)
    shown = learn(branch, prove(branch, statement, branch.levels, branch.deduction.budget.effort, aim))
    propagate(branch)
    return shown
