"""The search for a certificate: suppose a counterexample, split into cases, and close each by a contradiction."""

from collections.abc import Iterator
from typing import Any

from workbench.kernel import laws
from workbench.kernel.terms import Claim, Term, holds
from workbench.prover import discrete, integers
from workbench.prover.analysis.convexity import close_by_convexity
from workbench.prover.analysis.exponentials import compare_exponentials, relate_exponentials
from workbench.prover.analysis.trigonometry import expand_angles
from workbench.prover.branch import Branch
from workbench.prover.budget import Budget
from workbench.prover.cofactors import equate_matrices
from workbench.prover.factors import split_factor, split_sign
from workbench.prover.facts import Deduction, Fact
from workbench.prover.functions import bound_powers, instantiate
from workbench.prover.hypergeometric import close_sum
from workbench.prover.products import close_by_products
from workbench.prover.quotients import clear_denominator, close_by_identity
from workbench.prover.refutation import Tableau, Tactic
from workbench.prover.squares import close_by_higher_degrees

Induction = tuple[Term, Term, int]  # the variable, the start and the step

QUICK: tuple[Tactic, ...] = (
    integers.shrink_equation,
    equate_matrices,
    instantiate,
    close_sum,
    discrete.relate_integer_functions,
    discrete.pair_floors,
    expand_angles,
    close_by_identity,
    bound_powers,
    relate_exponentials,
    close_by_convexity,
    compare_exponentials,
    clear_denominator,
    integers.split_remainder,
    close_by_products,
    discrete.alternate,
    integers.project_reals,
    integers.divide,
    integers.split_residues,
    integers.split_range,
    integers.split_fraction,
)
SIGNS = (*QUICK, integers.split_obstruction, split_factor, discrete.sieve, integers.find_bounds, split_sign)
SQUARES = (*SIGNS[:-1], close_by_higher_degrees, split_sign)


def search(claim: Claim, budget: Budget, tactics: tuple[Tactic, ...], induction: Induction | None = None) -> Any:
    """A certificate that nobody has checked yet. Raises Open, Spent, or Undecided if a polynomial grows too large."""
    return refuted_by(claim, Deduction(budget), tactics, induction)


def refuted_by(
    claim: Claim, deduction: Deduction, tactics: tuple[Tactic, ...], induction: Induction | None = None
) -> dict[str, Any]:
    def premises() -> Iterator[Fact]:
        yield Fact(deduction.formula(Term("not", holds(claim.goal))), "denial", urgent=True)
        for i, hypothesis in enumerate(claim.hypotheses):
            yield Fact(deduction.formula(holds(hypothesis)), "given", i)
        if induction:
            yield Fact(deduction.formula(laws.induction(claim, *induction)), "induction", urgent=True)

    return deduction.certificate(Tableau(claim, tactics).refute(Branch(deduction), premises(), 0), induction)
