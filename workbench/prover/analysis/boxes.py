"""Setting up the kernel's Taylor forms: which unknowns there are, and at which constants the pieces begin."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from math import e, pi

from workbench.kernel.evaluation import RELATIONS, Undefined, evaluate
from workbench.kernel.numbers import Undecided, enclosure
from workbench.kernel.taylor import Stretch, Unsettled, cover
from workbench.kernel.terms import UNIT, ZERO, Term, all_of, compare, minus, number
from workbench.prover.analysis.unknowns import elements, replaced, unknowns
from workbench.prover.division import atoms_of, coefficient, degree_in
from workbench.prover.facts import Deduction, Fact

MAX_UNKNOWNS = 4
MAX_GUESSES = 3  # of points where the two sides touch
WORK_PER_EFFORT = 60
_UNITS = ((1.0, UNIT), (pi, Term("pi")), (e, Term("exp", UNIT)), (1 / e, Term("exp", number(-1))))


def solutions(deduction: Deduction, formula: Term, x: Term) -> Iterator[Term]:
    """The values of x at which a comparison in the formula, or an abs, turns, if it is linear in x or |x|."""
    for element in elements(formula):
        if element.op in RELATIONS or element.op == "abs":
            gap = minus(*element.args) if element.op in RELATIONS else element.args[0]
            for version in dict.fromkeys(replaced(gap, {Term("abs", x): y}) for y in (x, Term("neg", x))):
                with suppress(Undecided):
                    yield from _zero(deduction, version, x)


def _zero(deduction: Deduction, term: Term, x: Term) -> Iterator[Term]:
    if x not in unknowns(term) or len(atoms := atoms_of(deduction.poly(x))) != 1:
        return
    poly = deduction.poly(term)
    slope, rest = coefficient(poly, atoms[0], 1), coefficient(poly, atoms[0], 0)
    if degree_in(poly, atoms[0]) == 1 and not slope.degree:
        zero = (
            deduction.term(rest.scaled(-1 / Fraction(slope.offset)))
            if rest.degree
            else number(-rest.offset / Fraction(slope.offset))
        )
        if x not in unknowns(zero):
            yield zero


def _simple_constant(piece: Stretch) -> Term | None:
    """One that lies in or beside a small piece."""
    if piece.unbounded or piece.marked or abs(piece.length) > 1e-6:
        return None
    start = float(enclosure(piece.start, 64).low)
    for size, unit in _UNITS:
        ratio = Fraction(start / size).limit_denominator(100)
        if abs(ratio * size - start) < 1e-5:
            return number(ratio) if unit is UNIT else Term("*", number(ratio), unit)
    return None


def everywhere(deduction: Deduction, formula: Term, equations: Sequence[Term]) -> Fact:
    """The fact that the equations imply the formula. Raises Undecided, as a rule Unsettled."""
    defined = [equation.args[0] for equation in equations]
    free = [x for x in unknowns(all_of(formula, *equations)) if x not in defined]
    if len(free) > MAX_UNKNOWNS:
        raise Undecided("too many unknowns for Taylor forms")
    usual = (ZERO, UNIT) if len(free) == 1 else (ZERO,)
    turns = {x: (*usual, *(c for c in solutions(deduction, formula, x) if not c.free and _has_value(c))) for x in free}
    marks = dict.fromkeys(compare(x, "=", c) for x in free for c in turns[x])
    for _ in range(MAX_GUESSES):
        try:
            law = cover(
                formula, all_of(*equations), list(marks), lambda work: deduction.budget.spend(work / WORK_PER_EFFORT)
            )
        except Unsettled as stuck:
            guesses = {compare(x, "=", c): None for x, piece in stuck.box.items() if (c := _simple_constant(piece))}
            if guesses.keys() <= marks.keys():
                raise
            marks |= guesses
        else:
            return Fact(deduction.formula(law), "law", "taylor", (formula, all_of(*equations), *marks))
    raise Undecided("too many points where the two sides touch")


def _has_value(constant: Term) -> bool:
    with suppress(Undefined, Undecided):
        return bool(enclosure(evaluate(constant, {}), 64))
    return False
