"""Using up an equation that is not linear, so that the variables that are left are free."""

from collections.abc import Iterator
from dataclasses import replace
from math import prod

from workbench.prover.inequalities.signs import UNITY, VARIABLES, Sign, Times
from workbench.prover.inequalities.systems import SignSystem, coefficients, reduced_system, solved


def solutions(system: SignSystem) -> Iterator[SignSystem]:
    """With the first equation as the definition of a variable that has just one power in it: the unit, if it can."""
    equation, others = system.equations[0], replace(system, equations=system.equations[1:])
    by_power = {v: coefficients(equation.poly, v) for v in equation.variables}
    solvable = [v for v, parts in by_power.items() if len(parts.keys() - {0}) == 1]
    for v in sorted(solvable, key=lambda v: (v != system.unit, max(by_power[v]), -v))[:2]:
        power, coefficient = max(by_power[v].items())
        lead = None if coefficient.is_constant() else others.either_sign(coefficient, ">")
        if lead or coefficient.is_constant():
            bound = others.bounds().get(v)
            raised = [system.reasoning.times(*[bound] * power)] if bound and power > 1 else []
            yield replace(others, known=(*others.known, *raised), defined=(solved(system, equation, v, lead),))


def as_ratios(system: SignSystem) -> SignSystem | None:
    """If positive variables have a constant product, they are y1/y0, y2/y1 and so on, with any positive y."""
    for equation in system.equations:
        product = prod(VARIABLES[v] for v in equation.variables)
        scale, offset = divmod(equation.poly, product)
        is_product = equation.degree > 1 and scale.is_constant() and offset.is_constant()
        if is_product and (scale * offset).leading_coefficient() < 0 and system.bounds().keys() >= equation.variables:
            others = replace(system, equations=tuple(sign for sign in system.equations if sign is not equation))
            return _in_ratios(others, system.reasoning.add([], [(UNITY / scale, equation)]))
    return None


def _in_ratios(system: SignSystem, equation: Sign) -> SignSystem:
    """The equation is `product - constant = 0`. Each y abbreviates the product of the first few variables."""
    reasoning, (*variables, last) = system.reasoning, sorted(equation.variables)
    _, unit = reasoning.abbreviation(UNITY)
    y, definition, product = reasoning.add([Times([])], [(UNITY, unit)]), unit, UNITY
    known, links = [y], []
    for v in variables:
        product *= VARIABLES[v]
        _, following = reasoning.abbreviation(product)
        link = reasoning.add([], [(VARIABLES[v], definition), (-UNITY, following)])  # x·y = the following y
        links.append(solved(system, link, v, y))
        y, definition = reasoning.times(_positive(system, v, equation), y, multiples=[(-UNITY, link)]), following
        known.append(y)
    constant = product * VARIABLES[last] - equation.poly
    closing = reasoning.add([], [(VARIABLES[last], definition), (UNITY, equation), (-constant, unit)])
    system = system.denying(system.denial, *known)
    for by in (*links, solved(system, closing, last, y)):
        system = reduced_system(system, by)
    return system


def _positive(system: SignSystem, variable: int, equation: Sign) -> Sign:
    """A factor of a positive product is not 0."""
    reasoning, bounds = system.reasoning, system.bounds()
    others = [bounds[v] for v in sorted(equation.variables - {variable})]

    def at_zero(opposite: Sign) -> Sign:
        product = Times([opposite, *others])
        return reasoning.add([product], [(-product.poly.leading_coefficient() * UNITY, equation)])

    return reasoning.certainly(VARIABLES[variable], ">", at_zero)
