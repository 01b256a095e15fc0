"""Products over a range."""

from workbench.kernel.index_laws import factors_between
from workbench.kernel.terms import Term
from workbench.prover.division import atoms_of
from workbench.prover.sums.lemmas import add, any_added, conclude, learn, prove
from workbench.prover.sums.pointwise import as_one_sum, new_indices
from workbench.prover.sums.state import IndexBranch


def _aimed_at(branch: IndexBranch) -> list[Term]:
    deduction, relevant = branch.deduction, set(branch.relevant())
    products = (term for term in deduction.written if term.op == "prod")
    return [term for term in products if relevant.issuperset(atoms_of(deduction.poly(term)))]


def take_off_last_factors(branch: IndexBranch) -> bool:
    """A product that the claim writes is the shorter one times its last factor, which is what an induction needs."""
    return any_added(add(branch, "meaning", term, urgent=True) for term in _aimed_at(branch))


def bound_by_exponentials(branch: IndexBranch) -> bool:
    """Against exp of a sum over the same range, a product is bounded factor by factor."""
    deduction = branch.deduction
    atoms = (deduction.atoms[atom] for atom in branch.relevant())
    exponents = [deduction.poly(term.args[0]) for term in atoms if term.op == "exp"]
    for product in _aimed_at(branch):
        first, last = product.outside
        for exponent in exponents:
            (k,) = new_indices(deduction, [(deduction.poly(first), deduction.poly(last))], exponent)
            summand, rest = as_one_sum(deduction, exponent, [k])
            total = Term("sum", k.variable, first, last, deduction.term(summand))
            fits = summand and not rest and branch.first_time((product, total))
            if fits and learn(branch, prove(branch, factors_between(product, total), branch.levels[1:], 8_000)):
                return conclude(branch, "product below", product, total)
    return False
