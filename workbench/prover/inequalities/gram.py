"""Closing a homogeneous system by a sum of squares, after multiplying its denial by a positive form if need be."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from flint import fmpq, fmpq_mat

from workbench.prover.inequalities.faces import decomposition
from workbench.prover.inequalities.forms import Inequality, monomials
from workbench.prover.inequalities.signs import (
    VARIABLES,
    Polynomial,
    Reasoning,
    Sign,
    Times,
    degree_of,
    narrowed,
    terms,
    variables_of,
    widened,
)
from workbench.prover.inequalities.systems import SignSystem, evident
from workbench.prover.inequalities.zeros import arcs

MAX_SIZE = 8  # variables
MAX_KNOWN = 12
MAX_FREELY_MULTIPLIED = 6  # the degree of a denial
SLACK = fmpq(1, 2**20)  # by which a strict inequality is shown to hold, as a share of its least coefficient


def by_squares(system: SignSystem) -> Sign | None:
    reasoning, variables = system.reasoning, system.variables
    system = replace(system, known=tuple(_primitive(reasoning, sign) for sign in system.known))
    known, denial = _essential(system), _made_strict(system)
    denial = denial and _primitive(reasoning, denial)
    if denial is None or not 1 < len(variables) <= MAX_SIZE or len(known) > MAX_KNOWN or not system.is_moderate:
        return None
    forms = Inequality(
        narrowed(-denial.poly, variables),
        [narrowed(sign.poly, variables) for sign in known],
        [narrowed(sign.poly / _content(sign.poly), variables) for sign in system.equations],
    )
    # At infinity, or where a strict hypothesis just fails, the form may be negative. A factor makes it 0 there.
    strict = [sign for sign in system.known if sign.strict and sign.degree == 1]
    for factors in dict.fromkeys([(), tuple(s for s in strict if s.variables == {system.unit}), tuple(strict)]):
        forms = forms._replace(claimed=narrowed(-Times([denial, *factors]).poly, variables))
        if (zeros := arcs(forms, reasoning.spend)) is not None:
            break
    else:
        return None
    denial = reasoning.times(denial, *factors)
    group = forms.symmetries()
    for multipliers in _multipliers(system.denying(denial)):
        multiplied = Times([denial, *multipliers])
        raised = forms._replace(claimed=narrowed(-multiplied.poly, variables))
        if len(multipliers) > 1 and denial.degree <= MAX_FREELY_MULTIPLIED:  # then by any sum of squares
            raised = raised._replace(known=[*forms.known, -forms.claimed])
        if found := decomposition(raised, group, zeros, reasoning.spend):
            break
    else:
        return None

    def derive() -> Sign:
        products = [multiplied]
        for hypotheses, summands in found:
            total = reasoning.add([Times([], weight, widened(root, variables)) for weight, root in summands])
            products.append(Times([total, *([*known, denial][i] for i in hypotheses)]))
        return reasoning.add(products, _cofactors(-sum(p.poly for p in products), system.equations))

    return reasoning.absurdity(derive)


def _content(poly: Polynomial) -> Any:
    content = fmpq(0)
    for c in poly.coeffs():
        content = content.gcd(c)
    return content


def _primitive(reasoning: Reasoning, sign: Sign) -> Sign:
    """So that a symmetry takes one hypothesis exactly to another."""
    content = _content(sign.poly)
    return sign if content == 1 else reasoning.add([Times([sign], 1 / content)])


def _essential(system: SignSystem) -> list[Sign]:
    """Without the hypotheses that the signs of the variables make evident."""
    bounds = replace(system, known=tuple(system.bounds().values()))
    return [sign for sign in system.known if sign in bounds.known or not evident(bounds, sign.poly)]


def _positive_linear(system: SignSystem) -> Sign | None:
    strict = [sign for sign in system.known if sign.degree == 1 and sign.strict]
    unit = [sign for sign in strict if sign.variables == {system.unit}]
    total = system.reasoning.add([Times([sign]) for sign in unit or strict])
    return total if total.degree == 1 else None


def _made_strict(system: SignSystem) -> Sign | None:
    if system.denial.strict:
        return system.denial
    if (positive := _positive_linear(system)) is None:
        return None
    slack = Times([positive] * system.denial.degree, SLACK * min(map(abs, system.denial.poly.coeffs())))
    return system.reasoning.add([Times([system.denial]), slack])


def _multipliers(system: SignSystem) -> Iterator[list[Sign]]:
    """Positive factors that any symmetry leaves as they are, those of the least degree first."""
    reasoning, variables, bounds = system.reasoning, system.variables, system.bounds()
    lacking = max(sign.degree for sign in (*system.inequalities, *system.equations)) - system.denial.degree
    walls = [sign for sign in system.known if sign.degree == 1]
    total = reasoning.add([Times([wall]) for wall in walls])
    if len(walls) >= len(variables) and total.degree == 1 and (total.strict or len(bounds) == len(variables)):
        if not total.strict:
            total = _away_from_the_origin(system, [Times([bounds[v]]) for v in variables])
        yield from ([total] * (lacking + power) for power in range(4))
        return
    norm = _away_from_the_origin(system, [Times([], 1, VARIABLES[v]) for v in variables])
    positive = _positive_linear(system) if system.denial.degree % 2 else None
    if positive:
        yield []
    yield from ([*filter(None, [positive]), *[norm] * (lacking // 2 + power)] for power in range(3))


def _away_from_the_origin(system: SignSystem, summands: list[Times]) -> Sign:
    """That the sum of the variables, or of their squares, is positive: the denial fails where they are all 0."""
    reasoning, variables = system.reasoning, system.variables

    def at_origin(opposite: Sign) -> Sign:
        def vanishing(i: int, side: int) -> Sign:
            """side · variable >= 0"""

            def refute(apart: Sign) -> Sign:
                own = summands[i]
                if own.factors and side > 0:
                    return reasoning.add([own, Times([apart])])
                own = Times([apart] * degree_of(own.poly))
                return reasoning.add([Times([opposite]), own, *summands[:i], *summands[i + 1 :]])

            return reasoning.certainly(side * VARIABLES[variables[i]], ">=", refute)

        signs = {(i, side): vanishing(i, side) for i in range(len(variables)) for side in (1, -1)}
        products = [Times([system.denial])]
        for exponents, c in terms(narrowed(system.denial.poly, variables)):
            first, *others = (i for i, k in enumerate(exponents) for _ in range(k))
            products.append(Times([signs[first, -1 if c > 0 else 1], *(signs[i, 1] for i in others)], abs(c)))
        return reasoning.add(products)

    total = sum(summand.poly for summand in summands)
    return reasoning.certainly(total, ">", lambda opposite: reasoning.absurdity(lambda: at_origin(opposite)))


def _cofactors(poly: Polynomial, equations: tuple[Sign, ...]) -> list[tuple[Polynomial, Sign]]:
    """Multiples of homogeneous equations that add up to the polynomial."""
    if len(equations) == 1 or not poly:
        return [(poly / equation.poly, equation) for equation in equations]
    variables = variables_of(poly, *(equation.poly for equation in equations))
    poly, degree = narrowed(poly, variables), degree_of(poly)
    unknowns = [(poly.context().term(1, m), h) for h in equations for m in monomials(len(variables), degree - h.degree)]
    columns = [*(monomial * narrowed(h.poly, variables) for monomial, h in unknowns), poly]
    echelon, rank = fmpq_mat([[column[m] for column in columns] for m in monomials(len(variables), degree)]).rref()
    pivots = ((unknowns[row.index(1)], row[-1]) for row in echelon.tolist()[:rank])
    return [(widened(weight * monomial, variables), h) for (monomial, h), weight in pivots]
