"""Signs that are to be shown contradictory, and the steps that make them simpler."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from dataclasses import dataclass, replace
from math import prod
from typing import NamedTuple

from workbench.prover.inequalities.signs import (
    NOTHING,
    UNITY,
    VARIABLES,
    Polynomial,
    Reasoning,
    Sign,
    Times,
    narrowed,
    terms,
    variables_of,
    widened,
)

MAX_FLOAT_DEGREE, MAX_FLOAT_BITS = 24, 80


class Solved(NamedTuple):
    """An equation `lead · variable^power = rest`, by which that power gives way. The lead is positive."""

    variable: int
    power: int
    equation: Sign
    lead: Sign | None  # a multiple of it; None if it is a constant

    @property
    def sides(self) -> tuple[Polynomial, Polynomial]:
        """The lead and the rest."""
        lead, rest = divmod(self.equation.poly, VARIABLES[self.variable] ** self.power)
        return lead, -rest


@dataclass(frozen=True)
class SignSystem:
    reasoning: Reasoning
    aside: Refute  # a brief search, for the sign of a denominator and the like
    denial: Sign  # the inequality that the others are to contradict
    known: tuple[Sign, ...] = ()  # inequalities
    equations: tuple[Sign, ...] = ()
    defined: tuple[Solved, ...] = ()  # reciprocals and roots, the inner ones first
    unit: int | None = None  # once all is homogeneous: the variable for 1

    def denying(self, denial: Sign, *known: Sign) -> SignSystem:
        return replace(self, denial=denial, known=(*self.known, *known))

    def knowing(self, *signs: Sign) -> SignSystem:
        known = (*self.known, *(sign for sign in signs if sign.relation != "="))
        return replace(self, known=known, equations=(*self.equations, *(s for s in signs if s.relation == "=")))

    @property
    def inequalities(self) -> tuple[Sign, ...]:
        return self.denial, *self.known

    @property
    def variables(self) -> list[int]:
        return sorted(self.denial.variables.union(*(sign.variables for sign in (*self.known, *self.equations))))

    @property
    def is_moderate(self) -> bool:
        """Whether floating point can take it."""
        signs = (*self.inequalities, *self.equations, *(definition.equation for definition in self.defined))
        heights = (c.height_bits() for sign in signs for c in sign.poly.coeffs())
        return max(sign.degree for sign in signs) <= MAX_FLOAT_DEGREE and max(heights, default=0) <= MAX_FLOAT_BITS

    def bounds(self) -> dict[int, Sign]:
        """x > 0, or else x >= 0, for each variable of which that is known as it stands."""
        linear = (s for s in self.known if len(s.poly) == 1 == s.degree and s.poly.leading_coefficient() > 0)
        return {min(sign.variables): sign for sign in sorted(linear, key=lambda sign: sign.strict)}

    def within(self, variables: Iterable[int]) -> SignSystem:
        """Without what it says of other variables."""
        kept = self.denial.variables.union(variables)
        known, equations = (tuple(s for s in signs if s.variables <= kept) for signs in (self.known, self.equations))
        return replace(self, known=known, equations=equations)

    def connected(self) -> SignSystem:
        """Without what has no bearing on the denial. All that is not homogeneous has the unit in common."""
        reached, signs = set(self.denial.variables), (*self.known, *self.equations)
        for _ in signs:
            reached.update(*(sign.variables for sign in signs if sign.variables & (reached - {self.unit})))
        return self.within(reached)

    def contradiction(self) -> Sign | None:
        """One that takes no search."""
        if absurd := next((sign for sign in (*self.inequalities, *self.equations) if sign.absurd), None):
            return absurd
        if (bound := evident(self, -self.denial.poly)) and (bound.strict or self.denial.strict):
            return self.reasoning.add([Times([bound]), Times([self.denial])])
        return None

    def lemma(self, poly: Polynomial, relation: str) -> Sign | None:
        """poly > 0 or poly >= 0."""
        if (sign := evident(self, poly)) and relation in (sign.relation, ">="):
            return sign
        return self.reasoning.lemma(poly, relation, lambda denial: self.aside(self.denying(denial)))

    def either_sign(self, poly: Polynomial, relation: str) -> Sign | None:
        """The lemma for the polynomial or for its negative."""
        first = -poly if evident(self, -poly) else poly
        return self.lemma(first, relation) or self.lemma(-first, relation)


Refute = Callable[[SignSystem], Sign | None]


def coefficients(poly: Polynomial, variable: int) -> dict[int, Polynomial]:
    """Those that are not 0, by the power of the variable."""
    found = {}
    for power in range(int(poly.degrees()[variable]) + 1):
        poly, coefficient = divmod(poly, VARIABLES[variable])
        if coefficient:
            found[power] = coefficient
    return found


def ratio(poly: Polynomial, other: Polynomial) -> Polynomial | None:
    """The number by which the other has to be multiplied, if there is one."""
    c = poly.leading_coefficient() / other.leading_coefficient()
    return c if poly == c * other else None


def solved(system: SignSystem, equation: Sign, variable: int, lead: Sign | None = None) -> Solved:
    """`lead` is the sign of the coefficient of the variable's highest power, unless that is a constant."""
    power, coefficient = max(coefficients(equation.poly, variable).items())
    scale = (lead.poly if lead else UNITY) / coefficient
    return Solved(variable, power, equation if scale.is_one() else system.reasoning.add([], [(scale, equation)]), lead)


def lowered(poly: Polynomial, by: Solved) -> tuple[Polynomial, int]:
    """With only lower powers of the variable, and the power of the lead by which that has multiplied it."""
    (lead, rest), parts = by.sides, coefficients(poly, by.variable)
    x, steps = VARIABLES[by.variable], max(parts) // by.power
    pairs = ((c, *divmod(k, by.power)) for k, c in parts.items())
    return sum(c * x**left * rest**whole * lead ** (steps - whole) for c, whole, left in pairs), steps


def reduced(reasoning: Reasoning, sign: Sign, by: Solved) -> Sign:
    if (degree := int(sign.poly.degrees()[by.variable])) < by.power:
        return sign
    reasoning.spend(len(sign.poly) * len(by.equation.poly) ** min(degree // by.power, 2) / 1000)
    result, steps = lowered(sign.poly, by)
    cofactor = (result - sign.poly * by.sides[0] ** steps) / by.equation.poly
    reasoning.spend(len(cofactor) / 5)  # for writing it down
    return reasoning.times(sign, *[by.lead] * steps if by.lead else (), multiples=[(cofactor, by.equation)])


def reduced_system(system: SignSystem, by: Solved) -> SignSystem:
    """The equation itself is left out."""
    denial, *known = (reduced(system.reasoning, sign, by) for sign in system.inequalities)
    equations = (reduced(system.reasoning, sign, by) for sign in system.equations)
    return replace(system, denial=denial, known=_telling(known), equations=_telling(equations))


def _telling(signs: Iterable[Sign]) -> tuple[Sign, ...]:
    return tuple(sign for sign in signs if sign.degree > 0 or sign.absurd)


def with_reciprocal(system: SignSystem, u: int, equation: Sign) -> SignSystem:
    """Given that d·u is a constant other than 0. If d has no one sign, its square clears the fraction."""
    reasoning, x = system.reasoning, VARIABLES[u]
    d, offset = divmod(equation.poly, x)
    bound = system.either_sign(d, ">=")
    lead = bound or reasoning.add([Times([], 1, d)])

    def at_zero(opposite: Sign) -> Sign:
        square = Times([opposite, bound] if bound else [opposite], 1, x)  # -(d·u)²
        return reasoning.add([square], [(d * x - offset, equation)])

    positive = lead if lead.strict else reasoning.certainly(lead.poly, ">", at_zero)
    definition = solved(system, equation, u, positive)
    if bound:
        unit = reasoning.add([Times([])], [(-UNITY / offset, equation)])  # a positive multiple of d·u
        system = system.knowing(divided(reasoning, unit, Times([positive])))
    if positive.degree == 1 and not lead.strict:
        system = system.knowing(positive)
    return replace(system, defined=(*system.defined, definition))


def with_root(system: SignSystem, t: int, bound: Sign, equation: Sign) -> SignSystem:
    """Given that t >= 0, and that a power of t is the radicand."""
    definition = solved(system, equation, t)
    if positive := system.lemma(definition.sides[1], ">"):
        power = system.reasoning.times(positive, multiples=[(UNITY, definition.equation)])
        bound = divided(system.reasoning, power, Times([bound] * (definition.power - 1)))
    return replace(system.knowing(bound), defined=(*system.defined, definition))


def homogenised(system: SignSystem) -> SignSystem:
    """With a positive variable in place of 1, so that the terms of each polynomial have one degree."""
    if system.unit is not None:
        return system
    reasoning = system.reasoning
    unit, definition = reasoning.abbreviation(UNITY)

    def homogeneous(sign: Sign) -> Sign:
        variables, degree = sorted(sign.variables | {unit}), sign.degree
        poly, place = narrowed(sign.poly, variables), variables.index(unit)
        filled = {(*e[:place], e[place] + degree - sum(e), *e[place + 1 :]): c for e, c in terms(poly)}
        change = widened(poly.context().from_dict(filled), variables) - sign.poly
        return reasoning.times(sign, multiples=[(change / definition.poly, definition)]) if change else sign

    denial, *known = map(homogeneous, system.inequalities)
    positive = reasoning.add([Times([])], [(UNITY, definition)])
    equations = tuple(map(homogeneous, system.equations))
    return replace(system, denial=denial, known=(*known, positive), equations=equations, unit=unit)


def without_linear_equations(system: SignSystem) -> SignSystem:
    """The unit gives way first, since that keeps any symmetry."""
    while equation := next((sign for sign in system.equations if sign.degree == 1), None):
        variable = system.unit if system.unit in equation.variables else max(equation.variables)
        system = reduced_system(system, solved(system, equation, variable))
    return system


def evident(system: SignSystem, poly: Polynomial) -> Sign | None:
    """poly > 0 or poly >= 0, if that is known, or if no term can be negative."""
    reasoning = system.reasoning
    for sign in sorted(system.known, key=lambda sign: not sign.strict) if poly else ():
        if len(sign.poly) == len(poly) and (c := ratio(poly, sign.poly)) and c > 0:
            return sign if c == 1 else reasoning.add([Times([sign], c)])
    if not all(c > 0 for c in poly.coeffs()):
        return None
    bounds, variables, products = system.bounds(), variables_of(poly), []
    for exponents, c in terms(narrowed(poly, variables)):
        powers = dict(zip(variables, exponents, strict=False))
        if any(k % 2 and v not in bounds for v, k in powers.items()):
            return None
        factors = [bounds[v] for v, k in powers.items() if v in bounds for _ in range(k)]
        root = prod((VARIABLES[v] ** (k // 2) for v, k in powers.items() if v not in bounds), start=UNITY)
        products.append(Times(factors, c / Times(factors).poly.leading_coefficient(), root))
    return reasoning.add(products or [NOTHING])


def divided(reasoning: Reasoning, sign: Sign, divisor: Times) -> Sign:
    """The sign of the quotient. The divisor has to be strictly positive, unless the sign is strict."""

    def refute(opposite: Sign) -> Sign:
        return reasoning.add([Times([sign]), divisor._replace(factors=[*divisor.factors, opposite])])

    return reasoning.certainly(sign.poly / divisor.poly, sign.relation, refute)


def cancelled(system: SignSystem, sign: Sign) -> Sign:
    """Without the factors that are squares or evidently not negative."""
    if sign.degree < 2:
        return sign
    system.reasoning.spend(len(sign.poly) / 10)
    others = replace(system, known=tuple(other for other in system.known if other is not sign))
    root, factors = UNITY, list[Sign]()
    for factor, exponent in sign.poly.factor()[1]:
        bound = evident(others, factor) or evident(others, -factor)
        if bound and (sign.strict or bound.strict):
            factors += [bound] * exponent
        elif sign.strict:
            root *= factor ** (exponent // 2)
    divisor = Times(factors, 1, root)
    if divisor.poly.is_constant():
        return sign
    return divided(system.reasoning, sign, divisor)


def without_isolated_variables(system: SignSystem) -> SignSystem:
    """Those that an equation that is not linear gives as polynomials in the others."""
    for equation in system.equations:
        for v in sorted(equation.variables) if equation.degree > 1 else ():
            if equation.poly.derivative(v).is_constant():
                return without_isolated_variables(reduced_system(system, solved(system, equation, v)))
    return system


def simplified(system: SignSystem) -> SignSystem:
    system = without_linear_equations(homogenised(without_isolated_variables(system))).connected()
    known: dict[str, Sign] = {}
    for sign in sorted(_telling(cancelled(system, sign) for sign in system.known), key=lambda sign: sign.strict):
        known[str(sign.poly / abs(sign.poly.leading_coefficient() or 1))] = sign
    system = replace(system, known=tuple(known.values()))
    return replace(system, denial=cancelled(system, system.denial))
