"""Closing a branch by the tactics for numbers, which are shown only the facts that bear on its goal."""

from itertools import chain

from workbench.prover.analysis.convexity import close_by_convexity
from workbench.prover.analysis.exponentials import compare_exponentials, relate_exponentials
from workbench.prover.analysis.lemmas import within
from workbench.prover.branch import Branch, Closed
from workbench.prover.division import atoms_of
from workbench.prover.facts import Fact
from workbench.prover.functions import bound_powers, instantiate
from workbench.prover.hypergeometric import CHECK, close_sum
from workbench.prover.products import close_by_products
from workbench.prover.quotients import clear_denominator, close_by_identity
from workbench.prover.refutation import Tactic, refutation
from workbench.prover.sums.lemmas import learn
from workbench.prover.sums.signs import close_by_multiples, close_by_signs
from workbench.prover.sums.state import LOOKED_UP, IndexBranch
from workbench.prover.tableau import SQUARES

# The search in indices relates these itself, and only where it pays.
_OWN = (*LOOKED_UP, "witness", "indicator", "det", "E")


def _laws_of_functions(branch: Branch) -> Fact | None:
    deduction, atoms = branch.deduction, branch.atoms
    branch.atoms = {atom: None for atom in atoms if deduction.atoms[atom].op not in _OWN}
    try:
        return instantiate(branch)
    finally:
        branch.atoms = atoms


QUICKLY: tuple[Tactic, ...] = (
    close_by_identity,
    close_by_multiples,
    _laws_of_functions,
    bound_powers,
    relate_exponentials,
    close_by_convexity,
    compare_exponentials,
    clear_denominator,
    close_by_signs,
    close_by_products,
)
THOROUGHLY = (*QUICKLY, *SQUARES[SQUARES.index(close_by_products) + 1 :])


def _focused(branch: IndexBranch, steps: int) -> IndexBranch:
    deduction = branch.deduction
    relevant = set(branch.relevant(steps))
    # Where an index lies matters only if it also stands for a number, as in 1/k.
    numeric = (fact.poly for fact in branch.constraints if not branch.is_about_indices(fact.poly))
    counted = {atom for poly in numeric if relevant.issuperset(chain(*poly)) for atom in chain(*poly)}
    counted.update(
        *(deduction.parts[atom] for atom in relevant if deduction.atoms[atom].op in ("/", "^", "log", "exp"))
    )
    other = branch.copy()
    for fact in branch.constraints:
        atoms = set(atoms_of(fact.poly))
        needed = not atoms.isdisjoint(counted) if branch.is_about_indices(fact.poly) else atoms <= relevant
        if not needed or not atoms.isdisjoint(branch.passed):
            other.forget(fact)
    silent = {atom for fork in branch.forks for atom in fork.atoms if deduction.atoms[atom].op in ("indicator", "gap")}
    other.forks = [
        fork
        for fork in branch.forks
        if fork.fact.urgent or (fork.atoms.isdisjoint(silent - relevant) and _bears_on(branch, fork.atoms, relevant))
    ]
    other.atoms = {atom: None for atom in branch.atoms if atom in relevant}
    other.done = {key for key in branch.done if not isinstance(key, str)}
    return other


def _bears_on(branch: IndexBranch, atoms: frozenset[int], relevant: set[int]) -> bool:
    numbers = atoms - branch.deduction.integers
    return not (numbers or atoms).isdisjoint(relevant) and atoms.isdisjoint(branch.passed)


def close_by_numbers(branch: IndexBranch, effort: float = 1_500, tactics: tuple[Tactic, ...] = QUICKLY) -> None:
    for steps in (1, 2):
        other = _focused(branch, steps)
        state = frozenset(fact.formula for fact in other.constraints), frozenset(fork.view for fork in other.forks)
        if branch.first_time((state, effort)):
            with within(branch.deduction, effort):
                if contradiction := refutation(other, (), tactics):
                    raise Closed(contradiction)


def close_by_few_squares(branch: IndexBranch) -> None:
    """For a summand, once no sum is left in it."""
    if not any(atom in branch.deduction.contractions for aim in branch.aims() for atom in atoms_of(aim.poly)):
        close_by_numbers(branch, 1_500, THOROUGHLY)


def close_by_squares(branch: IndexBranch) -> None:
    close_by_numbers(branch, 6_000, THOROUGHLY)


def sum_in_closed_form(branch: IndexBranch) -> bool:
    """One that is left with no sequence in it, such as the geometric sum once each term has been bounded."""
    with within(branch.deduction, 3_000):
        return learn(branch, close_sum(branch, (_exception, *CHECK)))
    return False


def _exception(branch: Branch) -> Fact | None:
    """The check supposes that the formula fails at some index, and here that takes a law."""
    terms = (branch.deduction.atoms[atom] for atom in branch.atoms)
    fresh = (x.args[0] for x in terms if x.op == "indicator" and branch.first_time(("exception", x)))
    return next((branch.deduction.law("exception", statement) for statement in fresh), None)
