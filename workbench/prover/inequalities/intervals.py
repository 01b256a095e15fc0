"""Polynomials in one variable, for which the search is complete.

Once no two have an irreducible factor in common, one of them is strictly on the wrong side of 0 near each point. So
the line can be cut into intervals, on each of which one has Bernstein coefficients of the wrong sign.
"""

from collections import Counter
from collections.abc import Sequence
from fractions import Fraction
from functools import partial
from math import floor, inf

from flint import fmpq, fmpq_poly

from workbench.prover.inequalities.cones import Cone, wrong_throughout
from workbench.prover.inequalities.signs import VARIABLES, Polynomial, Reasoning, Sign, Times, fraction, narrowed, ring
from workbench.prover.inequalities.systems import SignSystem, divided

MAX_HALVINGS = 60


def by_intervals(system: SignSystem) -> Sign | None:
    """For a system in one variable."""
    reasoning, (variable,) = system.reasoning, system.variables
    sides = (side for equation in system.equations for side in reasoning.sides(equation))
    return _coprime(reasoning, variable, [*system.inequalities, *sides], [])


def _coprime(reasoning: Reasoning, variable: int, signs: list[Sign], settled: list[Sign]) -> Sign | None:
    """Go through the signs of each factor that occurs twice. Those that are `settled` are of such factors."""
    if absurd := next((sign for sign in signs if sign.absurd), None):
        return absurd
    reasoning.spend(sum(1 + sign.degree**2 / 20 for sign in signs))
    factors = [factor for sign in signs for factor, exponent in sign.poly.factor()[1] for _ in range(exponent)]
    counts = Counter(map(str, factors))
    if (factor := next((factor for factor in factors if counts[str(factor)] > 1), None)) is None:
        return _Line(reasoning, variable, [sign for sign in (*signs, *settled) if sign.degree > 0]).refute()

    def apart(positive: Sign) -> Sign | None:
        return _coprime(reasoning, variable, [_without(reasoning, s, positive) for s in signs], [*settled, positive])

    def at_zero(above: Sign, below: Sign) -> Sign | None:
        if strict := next((sign for sign in signs if sign.strict and not sign.poly % factor), None):
            return reasoning.split(
                strict.poly / factor, *(partial(_clash, reasoning, strict, s) for s in (below, above))
            )
        return _coprime(reasoning, variable, [s for s in signs if s.poly % factor], [*settled, above, below])

    return reasoning.split(factor, lambda above: reasoning.split(-factor, partial(at_zero, above), apart), apart)


def _without(reasoning: Reasoning, sign: Sign, positive: Sign) -> Sign:
    count = 0
    while sign.poly and not sign.poly % positive.poly ** (count + 1):
        count += 1
    return divided(reasoning, sign, Times([positive] * count)) if count else sign


def _clash(reasoning: Reasoning, product: Sign, factor: Sign, cofactor: Sign) -> Sign:
    return reasoning.add([Times([product]), Times([factor, cofactor])])


class _Line:
    def __init__(self, reasoning: Reasoning, variable: int, signs: Sequence[Sign]) -> None:
        self.reasoning, self.x, self.one = reasoning, VARIABLES[variable], reasoning.add([Times([])])
        self.signs = [(sign, _in_one_variable(sign.poly, variable)) for sign in signs]
        found = (root for _, poly in self.signs for root, _ in poly.complex_roots() if root.imag == 0)
        self.roots = sorted({Fraction(fraction(root.real.mid().fmpq())) for root in found})

    def refute(self, low: Sign | None = None, high: Sign | None = None, halvings: int = 0) -> Sign | None:
        """Between the ends, which say x - c >= 0 and c - x > 0."""
        self.reasoning.spend(2 + sum(sign.degree**2 / 30 for sign, _ in self.signs))
        start, end = _offset(low, -1), _offset(high, 1)
        if (low or high) and (found := wrong_throughout(self.reasoning, self._cone(low, high))):
            return found
        inside = [root for root in self.roots if start < root < end]
        middle = len(inside) // 2
        cut = _between(*inside[middle - 1 : middle + 1]) if middle else _between(start, end)
        if halvings > MAX_HALVINGS or all(poly(cut) > 0 for _, poly in self.signs):
            return None
        halvings += not middle
        return self.reasoning.split(
            self.x - cut, lambda sign: self.refute(sign, high, halvings), lambda sign: self.refute(low, sign, halvings)
        )

    def _cone(self, low: Sign | None, high: Sign | None) -> Cone:
        """The point is x/w, in coordinates that are the two ends, or else one end and 1."""
        first, second = low or self.one, high or self.one
        y, z = ring(2).gens()
        start, end = (sign.poly % self.x for sign in (first, second))
        start, end = -start.leading_coefficient(), end.leading_coefficient()
        if low and high:
            x, w = (end * y + start * z) / (end - start), (y + z) / (end - start)
        else:
            x, w = (y + start * z, z) if low else (end * y - z, y)
        forms = (
            (sign, sum(c * x**k * w ** (sign.degree - k) for k, c in enumerate(p.coeffs()))) for sign, p in self.signs
        )
        return Cone((first, second), tuple(forms), ((self.one, w),))


def _in_one_variable(poly: Polynomial, variable: int) -> fmpq_poly:
    poly = narrowed(poly, [variable])
    return fmpq_poly([poly[(k,)] for k in range(poly.total_degree() + 1)])


def _offset(end: Sign | None, side: int) -> Fraction | float:
    return side * (Fraction(fraction(end.poly(*[0] * len(VARIABLES)))) if end else inf)


def _between(low: Fraction | float, high: Fraction | float) -> fmpq:
    """A short number near the middle; on an unbounded interval, far out."""
    if low == -inf and high == inf:
        return fmpq(0)
    if inf in (-low, high):
        return fmpq(floor(max(2 * low, 0)) + 2 if high == inf else floor(min(2 * high, 0)) - 1)
    step = Fraction(1)
    while step > (high - low) / 3:
        step /= 2
    return fmpq(*(round((low + high) / 2 / step) * step).as_integer_ratio())
