"""High powers, which are not multiplied out: each is an unknown, of which only its sign and its order are known."""

from collections.abc import Iterator
from itertools import permutations
from typing import Any

from workbench.kernel.polynomials import ONE, Poly
from workbench.kernel.terms import UNIT, ZERO, Claim, Term, number, subterms
from workbench.prover.analysis.lemmas import conclusion
from workbench.prover.branch import Branch
from workbench.prover.budget import Budget
from workbench.prover.facts import Deduction, Fact
from workbench.prover.products import close_by_products
from workbench.prover.quotients import clear_denominator
from workbench.prover.tableau import refuted_by

HIGH = 9  # from this exponent on, trying the order of the powers costs less than expanding them
ORDER_EFFORT = 40


def has_high_powers(claim: Claim) -> bool:
    powers = (x.args for x in subterms(*claim.hypotheses, claim.goal) if x.op == "^")
    return claim.goal.op != "=" and any(b.free and n.op == "num" and n.value >= HIGH for b, n in powers)


def search(claim: Claim, budget: Budget) -> dict[str, Any]:
    """A certificate that nobody has checked yet. Raises Open or Spent."""
    deduction = Deduction(budget)
    deduction.keeps_powers = True
    return refuted_by(claim, deduction, (order_powers, clear_denominator, close_by_products)) | {"powers kept": True}


def order_powers(branch: Branch) -> Fact | None:
    """Place each base against 0 and 1, and then the powers against each other."""
    deduction = branch.deduction
    powers = [x for x in map(deduction.atoms.__getitem__, branch.atoms) if deduction.is_kept(x)]
    for power in powers:
        base = deduction.poly(power.args[0])
        for poly in (base, base - ONE):
            if branch.first_time(("placed", poly)):
                return deduction.split(poly, ">=")
        if _is_negative(branch, base) and branch.first_time(("mirrored", power)):
            return deduction.law("base-product", number(-1), *power.args)
    for pair in _pairs([x for x in powers if not _is_negative(branch, deduction.poly(x.args[0]))]):
        if branch.first_time(("ordered", pair)):
            law = deduction.law("power-order", *pair[0].args, *pair[1].args)
            if order := conclusion(branch, law, ORDER_EFFORT, (close_by_products,)):
                return order
    return None


def _is_negative(branch: Branch, base: Poly) -> bool:
    return bool((reduced := branch.reduced(base)).degree and branch.positive(-reduced))


def _pairs(powers: list[Term]) -> Iterator[tuple[Term, Term]]:
    for power in powers:
        base, exponent = power.args
        for other in (Term("^", ZERO, exponent), Term("^", UNIT, exponent), Term("^", base, UNIT)):
            yield from ((other, power), (power, other))
    yield from permutations(powers, 2)
