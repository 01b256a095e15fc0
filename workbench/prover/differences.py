"""Turning a proof by contradiction round: the difference of an inequality's sides as a sum that is not negative."""

from collections.abc import Iterator, Mapping
from fractions import Fraction
from typing import NamedTuple

from workbench.kernel.algebra import Algebra
from workbench.kernel.polynomials import Poly
from workbench.kernel.terms import Claim, Term, conjuncts, subterms
from workbench.prover.identities import Identity
from workbench.prover.writing import product_of, sum_of

_INEQUALITIES = ("<", "<=", ">", ">=")


class Difference(NamedTuple):
    equation: Term  # the difference = the sum
    reasons: tuple[Term, ...]  # why each factor that is no square is not negative


def difference(claim: Claim, identity: Identity) -> Difference | None:
    """None unless the identity rearranges so. The kernel's algebra confirms the equation that comes back."""
    goal, algebra = claim.goal, Algebra()
    if goal.op not in _INEQUALITIES or identity.cases or identity.left.op != "+":
        return None
    given = {algebra.formula(part): part for part in conjuncts(*claim.hypotheses)}
    # Only what the hypotheses say outright may stay: anything else could rest on the supposed counterexample.
    known = {fact: given[formula] for fact in identity.facts if (formula := algebra.formula(fact)) in given}
    denied = {fact.args[0] for fact in identity.facts if fact not in known}
    rest = [term for term in identity.left.args if denied.isdisjoint(subterms(term)) and algebra.poly(term).degree]
    gap, total = algebra.poly(_gap(goal)), algebra.poly(sum_of(rest))
    if not gap.degree or (scale := _ratio(total, gap)) <= 0:
        return None
    slack = gap.scaled(scale) - total
    if slack.degree or slack.offset < 0 or (slack.offset == 0 and "=" not in goal.op):
        return None
    # The search saw each hypothesis expanded. The reader knows it as the author wrote it.
    written = {fact.args[0]: _gap(h) for fact, h in known.items() if _is_multiple(algebra, fact.args[0], h)}
    summands = [_rewritten(algebra, term, 1 / scale, written) for term in rest]
    right = sum_of([*summands, product_of(slack.offset / scale, [])] if slack else summands)
    if algebra.poly(right) != gap:
        return None
    parts = set(subterms(*rest))
    reasons = (h if fact.args[0] in written else fact for fact, h in known.items() if fact.args[0] in parts)
    return Difference(Term("=", _gap(goal), right), tuple(reasons))


def _gap(inequality: Term) -> Term:
    large, small = inequality.args[::-1] if "<" in inequality.op else inequality.args
    return large if small.op == "num" and not small.value else Term("+", large, Term("neg", small))


def _ratio(poly: Poly, base: Poly) -> Fraction:
    """Of their coefficients at a leading monomial of `base`."""
    leading = max(base, key=len)
    return Fraction(poly.get(leading, 0)) / base[leading]


def _is_multiple(algebra: Algebra, factor: Term, hypothesis: Term) -> bool:
    if hypothesis.op not in _INEQUALITIES or not (gap := algebra.poly(_gap(hypothesis))):
        return False
    return (ratio := _ratio(algebra.poly(factor), gap)) > 0 and gap.scaled(ratio) == algebra.poly(factor)


def _rewritten(algebra: Algebra, summand: Term, scale: Fraction, written: Mapping[Term, Term]) -> Term:
    """`scale` times the summand, with its factors as `written` has them."""
    factors = list(_factors(summand, written))
    return product_of(scale * _ratio(algebra.poly(summand), algebra.poly(Term("*", *factors))), factors)


def _factors(term: Term, written: Mapping[Term, Term]) -> Iterator[Term]:
    """Without the numerical ones."""
    if term in written:
        yield written[term]
    elif term.op in ("*", "neg") or (term.op == "/" and term.args[1].op == "num"):
        for arg in term.args:
            yield from _factors(arg, written)
    elif (
        term.op == "^" and term.args[0] in written and term.args[1].op == "num" and term.args[1].value.denominator == 1
    ):
        yield Term("^", written[term.args[0]], term.args[1])
    elif term.op != "num":
        yield term
