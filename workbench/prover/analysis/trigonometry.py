"""Sines and cosines, rewritten in those of as few angles as can be. The circle's equation does the rest."""

from collections.abc import Iterator
from fractions import Fraction
from math import gcd, lcm

from workbench.kernel.polynomials import Monomial, Poly
from workbench.kernel.terms import UNIT, Term, compare, number
from workbench.prover.branch import Branch
from workbench.prover.division import atoms_of
from workbench.prover.facts import Deduction, Fact
from workbench.prover.functions import Law, first_new

MAX_MULTIPLE = 12  # of one angle
MAX_PARTS = 18  # into which π is divided


def expand_angles(branch: Branch) -> Fact | None:
    terms = (branch.deduction.atoms[atom] for atom in branch.atoms)
    angles = [branch.deduction.poly(term.args[0]) for term in terms if term.op in ("sin", "cos")]
    return first_new(branch, _laws(branch.deduction, list(dict.fromkeys(angles)))) if angles else None


def expand_constant_angles(branch: Branch) -> Fact | None:
    """Fractions of π, as multiples of one angle. That π is one of them gives its cosine an equation."""
    deduction, half_turn = branch.deduction, branch.deduction.poly(Term("pi"))
    terms = (deduction.atoms[atom] for atom in branch.atoms)
    angles = [deduction.poly(term.args[0]) for term in terms if term.op in ("sin", "cos")]
    fractions = [c for angle in angles if angle.keys() == half_turn.keys() for c in angle.values()]
    parts = lcm(*(c.denominator for c in fractions))
    if not 1 < parts <= MAX_PARTS:
        return None
    counts = sorted({parts, *(int(c * parts) for c in fractions)})
    halves = ((half_turn.scaled(Fraction(k, parts)) for k in (n // 2, n - n // 2)) for n in counts if n > 1)
    sums = (Law("angle", (Term("+", *map(deduction.term, pair)),)) for pair in halves)
    cosine = Term("cos", Term("/", Term("pi"), number(parts)))
    greatest = compare(cosine, ">", number(1 - Fraction(5, parts**2)))  # of that equation's roots, as π² < 10
    ends = Law("angle", (Term("*", Term("pi"), UNIT),)), Law("meaning", (cosine,)), Law("evaluation", (greatest,))
    return first_new(branch, [*sums, *ends])


def _laws(deduction: Deduction, angles: list[Poly]) -> Iterator[Law]:
    def ops(m: Monomial) -> list[str]:
        return [deduction.atoms[atom].op for atom in m]

    def is_half_turns(m: Monomial) -> bool:
        return "pi" in ops(m) and sum(atom not in deduction.integers for atom in m) == 1

    for angle in angles:
        if not any(deduction.atoms[atom].free or deduction.atoms[atom].op == "atan" for atom in atoms_of(angle)):
            continue  # its value will do
        m = max(angle)
        first, c = Poly({m: angle[m]}), angle[m]
        if is_half_turns(m) and len(angle) == 1 and c.denominator == 1:
            turns = Poly({tuple(atom for atom in m if atom in deduction.integers): c})
            yield Law("angle", (Term("*", Term("pi"), deduction.term(turns)),))
        elif len(angle) > 1:
            if len(angles) > 1 or any(map(is_half_turns, angle)) or "atan" in ops(m):
                yield Law("angle", (Term("+", deduction.term(first), deduction.term(angle - first)),))
        elif c < 0:
            yield Law("angle", (Term("neg", deduction.term(-angle)),))
        elif ops(m) == ["atan"] and c == 1:
            yield Law("angle", (deduction.atoms[m[0]],))
        else:
            multiples = [other[m] for other in angles if m in other] + [1] * (ops(m) == ["atan"])
            unit = Fraction(gcd(*(k.numerator for k in multiples)), lcm(*(k.denominator for k in multiples)))
            if 1 < c / unit <= MAX_MULTIPLE:
                half = Poly({m: c / unit // 2 * unit})
                yield Law("angle", (Term("+", deduction.term(half), deduction.term(angle - half)),))
