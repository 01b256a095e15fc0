"""Getting rid of one root, by raising both sides to its power."""

from dataclasses import replace

from workbench.prover.inequalities.signs import VARIABLES, Sign, Times
from workbench.prover.inequalities.systems import Refute, SignSystem, Solved, coefficients, divided, reduced_system


def without(system: SignSystem, definition: Solved) -> SignSystem:
    """For a variable that the denial no longer has. Its equation stays if a hypothesis says more than its sign."""
    v = definition.variable
    is_constrained = any(v in sign.variables and len(sign.poly) > 1 for sign in (*system.known, *system.equations))
    if is_constrained and system.unit is None:  # later, the definition is what is left of such an equation
        return replace(system, equations=(*system.equations, definition.equation))
    return replace(system, known=tuple(sign for sign in system.known if v not in sign.variables))


def by_powers(system: SignSystem, root: Solved, refute: Refute, by_cases: bool) -> Sign | None:
    """For a denial `rational + factor · root^j > 0`. With `by_cases`, neither part need have one sign throughout."""
    reasoning, denial = system.reasoning, system.denial
    exponents, bound = coefficients(denial.poly, root.variable).keys(), system.bounds().get(root.variable)
    if root.variable not in denial.variables:
        return refute(without(system, root))
    if bound is None or len(exponents) > 2:
        return None
    if (common := min(exponents)) and len(exponents) == 2 and not (denial.strict or bound.strict):
        return None
    if common and (denial.strict or bound.strict):
        return by_powers(system.denying(divided(reasoning, denial, Times([bound] * common))), root, refute, by_cases)
    power = Times([bound] * max(exponents))
    rational = denial.poly % VARIABLES[root.variable]
    factor = (denial.poly - rational) / power.poly

    def raised(lesser: Sign, *known: Sign) -> Sign | None:
        """The denial is `greater - lesser`, which divides the difference of their powers."""
        greater, k = reasoning.add([Times([denial]), Times([lesser])]), root.power
        difference = reasoning.add([Times([denial, *[greater] * i, *[lesser] * (k - 1 - i)]) for i in range(k)])
        return refute(without(reduced_system(system.denying(difference, *known), root), root))

    def with_negative_factor(sign: Sign, *known: Sign) -> Sign | None:
        lesser = reasoning.times(sign, *power.factors)
        return raised(lesser, reasoning.add([Times([denial]), Times([lesser])]), *known)

    def with_negative_rational(sign: Sign, *known: Sign) -> Sign | None:
        greater = reasoning.add([Times([denial]), Times([sign])])
        return raised(sign, *known, *([divided(reasoning, greater, power)] if greater.strict else []))

    def with_positive_rational(sign: Sign) -> Sign | None:
        return reasoning.split(
            -factor,
            lambda negative: with_negative_factor(negative, negative),
            lambda positive: refute(without(system.denying(sign, positive), root)),
        )

    if sign := system.lemma(-factor, ">="):
        return with_negative_factor(sign)
    if sign := system.lemma(-rational, ">="):
        return with_negative_rational(sign)
    if not by_cases:
        return None
    return reasoning.split(-rational, lambda sign: with_negative_rational(sign, sign), with_positive_rational)
