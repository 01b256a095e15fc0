"""Equations in logarithms and exponents, solved as at school: take logarithms, do algebra, and exponentiate."""

from collections import Counter
from fractions import Fraction

from workbench.kernel.polynomials import Poly, Rational
from workbench.kernel.terms import UNIT, Claim, Term, conjuncts, everything, number, subterms
from workbench.prover.analysis.exponentials import MAX_DEGREE, Pair, identity_between, pair_of
from workbench.prover.analysis.lemmas import alternatives, parts, refuted
from workbench.prover.analysis.rational import prime_powers
from workbench.prover.branch import Branch
from workbench.prover.division import atoms_of, primitive
from workbench.prover.facts import Deduction, Fact
from workbench.prover.functions import is_exponential

CLASH_EFFORT = 60


class Solving(Deduction):
    """Tangents would make every branch nonlinear, and an equation seldom needs them."""

    def postpones(self, term: Term) -> bool:
        return _has_logarithm(term) if term.free else term.op in ("sin", "cos")


def has_equations(claim: Claim) -> bool:
    """Whether an equation with exp, log or a variable power is to be solved, or one between constants to be shown."""
    if any(x.operator.binds and x.free for x in subterms(*claim.hypotheses, claim.goal)):
        return False
    given, wanted = ([x for x in conjuncts(*side) if x.op == "="] for side in (claim.hypotheses, [claim.goal]))
    if any(x.op in ("sin", "cos", "tan") and not x.free for x in subterms(*wanted)):
        return True
    return bool(given or not claim.variables) and any(map(_has_logarithm, everything(*given, *wanted)))


def _has_logarithm(term: Term) -> bool:
    if term.op == "^":
        return is_exponential(term) or any(x.op == "log" for x in subterms(term.args[1]))
    return term.op in ("exp", "log")


def _atoms(branch: Branch) -> list[Term]:
    return [term for term in map(branch.deduction.atoms.__getitem__, branch.atoms) if _has_logarithm(term)]


def relate_logarithms(branch: Branch) -> Fact | None:
    """Identities between the atoms, such as log(8) = 3 log(2) and 9^x = (3^x)^2."""
    return identity_between(branch, _atoms(branch))


def _product(powers: Counter[Term]) -> Term:
    return Term("*", UNIT, *(Term("^", x, number(k)) for x, k in powers.items() if k > 0))


def _in_primes(x: Rational) -> Counter[Term]:
    return Counter({number(p): k for p, k in prime_powers(x).items()})


def _as_products(branch: Branch, poly: Poly) -> Counter[Term] | None:
    """Of c·m - d·n, where each atom of the monomials has a logarithm: the exponents in c·m / (d·n)."""
    deduction = branch.deduction
    if len(poly) != 2 or min(poly.values()) > 0 or max(poly.values()) < 0:
        return None
    pairs: dict[Poly, Pair] = {deduction.poly(x.args[0] if x.op == "log" else x): pair_of(x) for x in _atoms(branch)}
    (m, c), (n, d) = poly.items()
    powers = _in_primes(-Fraction(c) / d)
    for atom in atoms_of(poly):
        if (pair := pairs.get(Poly({(atom,): 1}))) is None:
            return None
        powers[pair.number] += m.count(atom) - n.count(atom)
    return powers


def _as_logarithms(branch: Branch, poly: Poly) -> Counter[Term] | None:
    """Of a sum of multiples of logarithms and of 1: the exponents in its exp."""
    atoms = [branch.deduction.atoms[atom] for atom in atoms_of(poly)]
    if poly.degree > 1 or any(x.op != "log" for x in atoms) or not any(x.free for x in atoms):
        return None
    form, offset = primitive(poly)
    powers = Counter({pair_of(x).number: int(form[(atom,)]) for atom, x in zip(atoms_of(poly), atoms, strict=True)})
    if sum(abs(k) for x, k in powers.items() if x.free) > MAX_DEGREE:
        return None
    return Counter({**powers, Term("exp", number(offset)): 1}) if offset else powers


def take_logarithms(branch: Branch) -> Fact | None:
    """From a comparison of two products to that of their logarithms, or back."""
    for fact in (*(equation for _, equation in branch.solved), *branch.constraints):
        if fact.relation != "=" and _is_result(fact):  # rounded, it would go back and forth in steps of 1
            continue
        for side, powers in enumerate((_as_products(branch, fact.poly), _as_logarithms(branch, fact.poly))):
            products = (_product(powers), _product(-powers)) if powers else ()
            if products and branch.first_time((fact.relation, frozenset(frozenset(x.args) for x in products))):
                law = branch.deduction.law("logarithms", *products)
                cases = alternatives(law)
                return law.by_cases([_other_side(branch, case, side) for case in cases]) if cases[1:] else law
    return None


def _is_result(fact: Fact) -> bool:
    source = fact.premises[0] if fact.line[0] == "case" else fact
    return bool(source.line[0] == "cases" and source.premises[0].line[:2] == ("law", "logarithms"))


def _other_side(branch: Branch, case: Fact, side: int) -> Fact:
    """A case of the law compares the products, then their logarithms. If the branch allows one, this is the other."""
    known, wanted = (parts(case)[k] for k in (side, 1 - side)) if parts(case)[1:] else (case, case)
    return refuted(branch, [known], CLASH_EFFORT, ()) or wanted
