"""Tactics for integers: Euclid's algorithm on equations, remainders, and ranges.

A tactic returns a fact to assume or to split on, returns None if it does not apply, or raises Closed.
"""

from fractions import Fraction
from itertools import combinations, product
from math import prod

from workbench.kernel.polynomials import Constraint, Poly, constant
from workbench.kernel.terms import Term, number
from workbench.prover.branch import Branch, Closed
from workbench.prover.division import atoms_of, divided, isolated, monomial, multiplied
from workbench.prover.facts import Fact, scaled
from workbench.prover.products import close_by_products

MODULI = (2, 3, 4, 5, 7, 8, 9, 11, 13, 16)
MAX_RESIDUES = 3_000  # tuples of remainders in one argument
MAX_PAIRS = 400  # of inequalities that one elimination adds up
MAX_WIDTH = 300  # of a range that is split all the way down


def shrink_equation(branch: Branch) -> Fact | None:
    """Where a·x + rest = 0, the quotient rest/a is an integer: name it, and the coefficients get smaller."""
    deduction = branch.deduction
    for poly in branch.equations:
        if deduction.integral(poly) and (atoms := isolated(poly)):
            x = min(atoms, key=lambda atom: abs(poly[(atom,)].numerator))
            lead = poly[(x,)]
            if all(c % lead == 0 for m, c in poly.items() if len(m) > 1) and branch.first_time(("euclid", poly)):
                quotient = monomial(x) - poly.scaled(1 / Fraction(lead))
                return deduction.law("congruence", *(Term("floor", deduction.term(p)) for p in (quotient, monomial(x))))
    return None


def _halve(branch: Branch, ranges: list[tuple[Poly, int, int]]) -> Fact | None:
    if not ranges:
        return None
    form, low, high = min(ranges, key=lambda interval: (interval[0].degree, interval[2] - interval[1]))
    return branch.deduction.split(constant((low + high) // 2) - form, ">=")


def split_remainder(branch: Branch) -> Fact | None:
    """Settle a parity, or a remainder that `_residues` brought in."""
    ranges = [(f, low, high) for f, low, high in branch.intervals() if f.degree == 1]
    return _halve(
        branch, [(f, low, high) for f, low, high in ranges if high == low + 1 or ("remainder", f) in branch.done]
    )


def split_range(branch: Branch) -> Fact | None:
    """Halve the range of the integer form that has the fewest values."""
    return _halve(branch, [(form, low, high) for form, low, high in branch.intervals() if high - low <= MAX_WIDTH])


def split_fraction(branch: Branch) -> Fact | None:
    """Branch and bound: cut off a linear solution in which an integer is none."""
    values = branch.simplex.solution()
    for m in sorted({m for fact in branch.constraints for m in fact.poly}) if branch.linear else ():
        if branch.deduction.whole(m) and values.get(m, 0).denominator > 1:
            return branch.deduction.split(constant(values[m] // 1) - monomial(*m), ">=")
    return None


def project_reals(branch: Branch) -> Fact | None:
    """Eliminate the real unknowns as Fourier and Motzkin did: what is left can be rounded."""
    deduction, values = branch.deduction, branch.simplex.solution()
    facts = branch.inequalities
    reals = sorted({m for fact in facts for m in fact.poly if not deduction.whole(m)})
    if all(values.get(m, 0).denominator == 1 for fact in facts for m in fact.poly if deduction.whole(m)):
        return None
    for x in reals:
        lower, upper = ([fact for fact in facts if sign * fact.poly.get(x, 0) > 0] for sign in (1, -1))
        if len(lower) * len(upper) > MAX_PAIRS:
            return None
        deduction.budget.spend(len(lower) * len(upper) / 3)
        sums = (deduction.add([scaled(p, -q.poly[x]), scaled(q, p.poly[x])]) for p in lower for q in upper)
        facts = [f for f in facts if x not in f.poly] + [f for f in sums if isinstance(f.formula, Constraint)]
    return next(
        (fact for fact in facts if not branch.not_negative(fact.poly) and branch.first_time(fact.formula)), None
    )


def round_bounds(branch: Branch) -> Fact | None:
    """Where an inequality has two unknowns, a bound on one gives the other a bound, which is rounded if it is whole.

    That is for many floors of one real number, which are too many to project. The goal's cases give the first bound.
    """
    deduction = branch.deduction
    pairs = [f for f in branch.inequalities if len(f.poly.keys() - {()}) == 2 and not deduction.integral(f.poly)]
    if len(pairs) ** 2 <= 4 * MAX_PAIRS or not branch.linear:
        return None
    if denial := next((f.fact for f in branch.forks if f.fact.urgent and branch.first_time(("bounds", f.fact))), None):
        return denial
    for fact in 2 * pairs:
        for x in atoms_of(fact.poly):
            c = int(fact.poly[(x,)])
            if bound := branch.bounds.get(monomial(x).scaled(-1 if c > 0 else 1)):
                branch.assume(
                    deduction.add([scaled(fact, abs(int(bound.fact.poly[(x,)]))), scaled(bound.fact, abs(c))])
                )
    branch.check()
    return None


def divide(branch: Branch) -> Fact | None:
    """If two inequalities add up to d·q > 0, for a positive d and an integer q, then q >= 1."""
    deduction, facts = branch.deduction, branch.inequalities
    factors = multiplied(*(fact.poly for fact in facts))
    denominators = [deduction.poly(t.args[1]) for t in (deduction.atoms[a] for a in branch.atoms) if t.op == "/"]
    divisors = [*map(monomial, factors), *map(branch.reduced, denominators)]
    for d in dict.fromkeys(d.scaled(sign) for d in divisors if d.degree for sign in (1, -1)):
        if not branch.positive(d):
            continue
        deduction.budget.spend(len(facts))
        parts = [(*divided(fact.poly, d), fact.relation == ">") for fact in facts]
        for (q, r, strict), (p, s, also) in combinations([(Poly(), Poly(), False), *parts], 2):
            rest, quotient = r + s, q + p
            if rest.degree or (rest.offset, not (strict or also)) >= (0, True) or not quotient.degree:
                continue
            cut = deduction.constraint(quotient, ">")
            if not isinstance(cut, Constraint) or cut.relation == ">" or branch.not_negative(cut.poly):
                continue
            if branch.first_time(cut) and (fact := _limit(branch, cut.poly)):
                return fact
    return None


def _residues(branch: Branch, atom: int, modulus: int) -> Fact | None:
    """Bring in atom mod modulus, for `split_remainder`. In each of its cases the atom gives way to its quotient."""
    deduction = branch.deduction
    if not branch.first_time(("residues", atom, modulus)):
        return None
    rest = deduction.poly(Term("mod", deduction.atoms[atom], number(modulus)))
    branch.done.update(("remainder", form) for form in (rest, -rest))
    return deduction.law("meaning", Term("floor", Term("/", deduction.atoms[atom], number(modulus))))


def split_residues(branch: Branch) -> Fact | None:
    """A quotient q of a polynomial, as in n² = 3q + r, becomes a polynomial once the remainder of n is known."""
    forms = [*branch.equations, *(form for form, low, high in branch.intervals() if high - low < MAX_WIDTH)]
    for form in forms:
        if form.degree > 1 and branch.deduction.integral(form):
            for quotient in isolated(form):
                divisor = abs(form[(quotient,)].numerator)
                prime = next((p for p in range(2, MAX_WIDTH) if divisor % p == 0), 1)
                atoms = sorted({atom for m, c in form.items() if len(m) > 1 and c % prime for atom in m})
                if atoms and prime ** len(atoms) <= MAX_RESIDUES and (fact := _residues(branch, atoms[0], prime)):
                    return fact
    return None


def split_obstruction(branch: Branch) -> Fact | None:
    """Look for a modulus in which an equation has no solution."""
    for poly in filter(branch.deduction.integral, branch.equations):
        for modulus in MODULI:
            residue = Poly({m: c % modulus for m, c in poly.items() if c % modulus})
            atoms = atoms_of(residue)
            if atoms and modulus ** len(atoms) <= MAX_RESIDUES and not _solvable(branch, residue, modulus):
                return _residues(branch, atoms[0], modulus)
    return None


def _solvable(branch: Branch, poly: Poly, modulus: int) -> bool:
    atoms = atoms_of(poly)
    for values in product(range(modulus), repeat=len(atoms)):
        branch.deduction.budget.spend(len(poly) / 100)
        point = dict(zip(atoms, values, strict=True))
        if sum(c * prod(point[atom] for atom in m) for m, c in poly.items()) % modulus == 0:
            return True
    return False


def find_bounds(branch: Branch) -> Fact | None:
    """Bound an integer factor on both sides, if products show that it cannot be large."""
    deduction = branch.deduction
    factors = multiplied(*(fact.poly for fact in branch.constraints))
    for atom in sorted(deduction.integers.intersection(factors)):
        sides = [monomial(atom).scaled(sign) + constant(MAX_WIDTH // 2) for sign in (1, -1)]
        missing = [side for side in sides if not branch.not_negative(side)]
        limits = [_limit(branch, side) for side in missing]
        if limits and all(limits):
            return limits[0]
    return None


def _limit(branch: Branch, poly: Poly) -> Fact | None:
    """The fact poly >= 0, if products refute its opposite."""
    sign, trial = branch.deduction.split(poly, ">="), branch.copy()
    try:
        trial.assume(sign.case(1))
        trial.check()
        close_by_products(trial)
    except Closed as closed:
        return sign.by_cases([sign.case(0), closed.contradiction])
    return None
