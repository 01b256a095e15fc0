"""A sum of roots, by Hölder's inequality in Radon's form: Σ X^m / Y^(m-1) >= (Σ X)^m / (Σ Y)^(m-1).

With the roots for X and weights for Y, it bounds their sum from above; the other way round, from below. Either way only
whole powers of the roots are left.
"""

from collections.abc import Iterator
from math import lcm

import numpy as np

from workbench.kernel.terms import UNIT, Term
from workbench.prover.analysis.lemmas import discharged, linear_clash, parts
from workbench.prover.division import atoms_of
from workbench.prover.inequalities.samples import Probes
from workbench.prover.inequalities.signs import VARIABLES, Polynomial, Reasoning, Sign, Times, variables_of
from workbench.prover.inequalities.systems import SignSystem, coefficients, divided, lowered, ratio, with_reciprocal
from workbench.prover.inequalities.weights import Comparison, RationalFunction, candidates

MAX_INDEX = 6  # of a root
MAX_TRIES = 4
MIN_POINTS = 30
SEARCH_EFFORT = 500


def without_roots(system: SignSystem) -> Iterator[SignSystem]:
    """Systems that follow from this one, and that seem to be contradictory too."""
    irrational = _irrational(system)
    summands = [system.denial.poly]
    for v in irrational:
        summands = [c * VARIABLES[v] ** k for poly in summands for k, c in coefficients(poly, v).items()]
    k = lcm(*(definition.power for definition in system.defined if definition.variable in irrational))
    if len(summands) < 3 or k > MAX_INDEX or not system.is_moderate:
        return
    system.reasoning.spend(SEARCH_EFFORT)
    samples = Probes(system)
    above = [poly for poly in summands if (samples.of(poly) > 0).all()]
    below = [-poly for poly in summands if (samples.of(poly) < 0).all()]
    if samples.count < MIN_POINTS or len(above) + len(below) != len(summands) or 1 not in (len(above), len(below)):
        return
    at_most = len(below) == 1
    roots, (bound,) = (above, below) if at_most else (below, above)
    powers = [_as_ratio(system, root**k) for root in roots]
    if not irrational.isdisjoint(variables_of(*(poly for power in powers for poly in power))):
        return
    comparison = Comparison(powers, k, at_most, np.array([*map(samples.of, roots)]), samples.of(bound))
    for weights in candidates(comparison, samples)[:MAX_TRIES]:
        if found := _applied(system, comparison, roots, bound, weights):
            yield found


def _irrational(system: SignSystem) -> set[int]:
    """The roots, and the reciprocals of what has one in it."""
    found = set[int]()
    for definition in system.defined:
        if definition.power > 1 or definition.equation.variables & found:
            found.add(definition.variable)
    return found


def _as_ratio(system: SignSystem, poly: Polynomial) -> RationalFunction:
    result = RationalFunction(poly)
    for by in reversed(system.defined):
        (top, up), (bottom, down) = lowered(result.top, by), lowered(result.bottom, by)
        result = RationalFunction.of(top, bottom).times(RationalFunction(by.sides[0]), down - up)
    return result


def _applied(
    system: SignSystem,
    comparison: Comparison,
    roots: list[Polynomial],
    bound: Polynomial,
    weights: list[RationalFunction],
) -> SignSystem | None:
    reasoning, written = system.reasoning, []
    for top, bottom in (*weights, *map(comparison.quotient, comparison.powers, weights)):
        content, factors = bottom.factor()
        top /= content
        for factor, exponent in factors:
            if (found := _reciprocal(system, factor)) is None:
                return None
            system, top = found[0], top * found[1] ** exponent
        written.append(top)
    count, total = len(roots), sum(written[: len(roots)])
    signs = [sign for poly in (*roots, *written) if (sign := system.lemma(poly, ">="))]
    positive = [sign for poly in (total, bound) if (sign := system.lemma(poly, ">"))]
    if len(signs) < 3 * count or len(positive) < 2:
        return None
    xs, ys, quotients = signs[:count], signs[count : 2 * count], signs[2 * count :]
    alpha, beta = positive
    if comparison.at_most:
        m, closing = comparison.k, Times([system.denial, alpha, *[beta] * (comparison.k - 1)], comparison.k)
    else:
        xs, ys, alpha, beta = ys, xs, beta, alpha
        m, closing = comparison.k + 1, Times([system.denial, *[beta] * (comparison.k + 1)], comparison.k)
    products = [closing]
    for x, y, q in zip(xs, ys, quotients, strict=True):
        if (link := system.lemma(q.poly * y.poly ** (m - 1) - x.poly**m, ">=")) is None:
            return None
        products.append(Times([_tangent(reasoning, m, alpha, beta, x, y, q, link)]))
    return system.denying(divided(reasoning, reasoning.add(products), Times([alpha])))


def _tangent(reasoning: Reasoning, m: int, alpha: Sign, beta: Sign, x: Sign, y: Sign, q: Sign, link: Sign) -> Sign:
    """α^m q + (m - 1) β^m y >= m α β^(m-1) x, by the means of m numbers. The link is q y^(m-1) >= x^m."""
    greater = [Times([*[alpha] * m, q]), Times([*[beta] * m, y], m - 1)]
    slope = Times([alpha, *[beta] * (m - 1)], m)

    def refute(opposite: Sign) -> Sign:
        positive_x = divided(reasoning, reasoning.add([Times([opposite]), *greater]), slope)
        product = reasoning.add([Times([positive_x] * m), Times([link])])
        positive_y = divided(reasoning, product, Times([q, *[y] * (m - 2)]))
        gap = alpha.poly * x.poly - beta.poly * y.poly
        means = (Times([alpha, x] * (m - 2 - j) + [beta, y] * j, j + 1, gap) for j in range(m - 1))
        return reasoning.add([Times([opposite, *[positive_y] * (m - 1)]), Times([*[alpha] * m, link]), *means])

    return reasoning.certainly(sum(times.poly for times in greater) - slope.poly * x.poly, ">=", refute)


def _reciprocal(system: SignSystem, poly: Polynomial) -> tuple[SignSystem, Polynomial] | None:
    """1/poly, in a system that defines it."""
    reasoning, deduction = system.reasoning, system.reasoning.deduction
    for definition in system.defined:
        lead, rest = definition.sides
        if definition.power == 1 and (scale := ratio(lead, poly * rest)):
            return system, scale * VARIABLES[definition.variable]
    if (apart := system.either_sign(poly, ">")) is None:
        return None
    (atom,) = atoms_of(deduction.poly(Term("/", UNIT, deduction.term(reasoning.poly(poly)))))
    law = deduction.law("meaning", deduction.atoms[atom])
    equation = discharged(law, lambda zero: linear_clash(deduction, [apart.fact(), *parts(zero)]))
    u = reasoning.variable(atom)
    return (with_reciprocal(system, u, reasoning.given(equation)), VARIABLES[u]) if equation else None
