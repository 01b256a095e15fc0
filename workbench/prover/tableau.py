"""The search for a certificate: suppose a counterexample, split into cases, and close each by a contradiction."""

from itertools import chain
from typing import Any

from workbench.kernel import laws
from workbench.kernel.polynomials import constant
from workbench.kernel.terms import Claim, Term, holds, minus
from workbench.prover import discrete, integers
from workbench.prover.analysis import equations
from workbench.prover.analysis.convexity import close_by_convexity, close_by_means
from workbench.prover.analysis.exponentials import compare_exponentials, compare_powers, relate_exponentials
from workbench.prover.analysis.trigonometry import expand_angles, expand_constant_angles
from workbench.prover.branch import Branch
from workbench.prover.budget import Budget
from workbench.prover.cofactors import equate_matrices
from workbench.prover.divisibility import divide_exactly
from workbench.prover.elimination import eliminate
from workbench.prover.factors import split_factor, split_sign
from workbench.prover.facts import Deduction, Fact
from workbench.prover.functions import bound_powers, instantiate, is_exponential, pin_exponents, sign_powers
from workbench.prover.hypergeometric import close_sum, compare_binomials
from workbench.prover.products import close_by_products
from workbench.prover.quotients import clear_denominator, close_by_identity
from workbench.prover.refutation import Tableau, Tactic
from workbench.prover.squares import close_by_higher_degrees, close_with_roots

Induction = tuple[Term, Term, int]  # the variable, the start and the step

QUICK: tuple[Tactic, ...] = (
    integers.shrink_equation,
    integers.round_bounds,
    equate_matrices,
    close_by_means,
    instantiate,
    close_sum,
    discrete.relate_integer_functions,
    discrete.pair_floors,
    expand_angles,
    close_by_identity,
    sign_powers,
    divide_exactly,
    bound_powers,
    relate_exponentials,
    close_by_convexity,
    compare_exponentials,
    clear_denominator,
    integers.split_remainder,
    close_by_products,
    discrete.alternate,
    pin_exponents,
    integers.project_reals,
    integers.divide,
    integers.split_residues,
    integers.split_range,
    integers.split_fraction,
)
SIGNS = (*QUICK, integers.split_obstruction, split_factor, discrete.sieve, integers.find_bounds, split_sign)
SQUARES = (*SIGNS[:-1], close_by_higher_degrees, split_sign)
_BY_SIZE = QUICK.index(bound_powers)
INDUCTIVE = (*QUICK[:_BY_SIZE], compare_powers, relate_exponentials, *QUICK[_BY_SIZE:], close_with_roots)
RATIOS = (compare_binomials, instantiate, clear_denominator, close_by_products, close_by_higher_degrees)
EQUATIONS = (
    sign_powers,
    equations.relate_logarithms,
    close_by_identity,
    equations.take_logarithms,
    expand_angles,
    expand_constant_angles,
    clear_denominator,
    split_factor,
    eliminate,
    close_by_products,
    instantiate,
    close_by_higher_degrees,
)


class Inducting(Deduction):
    """A step of an induction is often an identity, which the cases of a power's size would only repeat."""

    def postpones(self, term: Term) -> bool:
        return is_exponential(term)


def search(claim: Claim, budget: Budget, tactics: tuple[Tactic, ...], induction: Induction | None = None) -> Any:
    """A certificate that nobody has checked yet. Raises Open, Spent, or Undecided if a polynomial grows too large."""
    return refuted_by(claim, (Inducting if induction else Deduction)(budget), tactics, induction)


def refuted_by(
    claim: Claim, deduction: Deduction, tactics: tuple[Tactic, ...], induction: Induction | None = None
) -> dict[str, Any]:
    denial = Fact(deduction.formula(Term("not", holds(claim.goal))), "denial", urgent=True)

    def refuted(*facts: Fact) -> Fact:
        given = (Fact(deduction.formula(holds(h)), "given", i) for i, h in enumerate(claim.hypotheses))
        return Tableau(claim, tactics).refute(Branch(deduction), chain([denial], given, facts), 0)

    if not induction:
        return deduction.certificate(refuted())
    n, start, step = induction
    earlier = Fact(deduction.formula(laws.induction(claim, *induction)), "induction", urgent=True)
    is_later = deduction.split(deduction.poly(minus(n, start)) - constant(step), ">=")
    ends = refuted(is_later.case(0), earlier), refuted(is_later.case(1))
    return deduction.certificate(is_later.by_cases(ends), induction)
