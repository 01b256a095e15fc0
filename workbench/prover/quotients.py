"""Tactics for division. The kernel writes 1/d as an atom u, with d·u = 1 unless d = 0."""

from collections.abc import Iterable
from fractions import Fraction
from math import isqrt
from random import Random

from workbench.kernel.polynomials import ONE, Constraint, Poly, Rational, constant
from workbench.prover.branch import Branch, Closed
from workbench.prover.division import atoms_of, coefficient, degree_in, divided, head, leading, monomial, value_at
from workbench.prover.facts import Deduction, Fact, Multiple, Product, scaled

PRECISION = 1 << 64  # to which values with square roots in them are compared


def _inverses(branch: Branch) -> list[tuple[int, Poly, Fact]]:
    """Each u with its d and the equation d·u + c = 0, outer fractions first."""
    found = []
    for u in sorted((atom for atom in branch.atoms if branch.deduction.atoms[atom].op == "/"), reverse=True):
        defining = [p for p in branch.equations if degree_in(p, u) == 1 and list(coefficient(p, u, 0)) == [()]]
        if defining:
            poly = min(defining, key=len)
            found.append((u, coefficient(poly, u, 1), branch.equations[poly]))
    return _outermost_first(found)


def _outermost_first(inverses: list[tuple[int, Poly, Fact]]) -> list[tuple[int, Poly, Fact]]:
    """A denominator that has been rewritten may hold inverses that are younger than its own."""
    ordered = []
    while inverses:
        inner = set(atoms_of(*(d for _, d, _ in inverses)))
        ordered.append(next((inverse for inverse in inverses if inverse[0] not in inner), inverses[0]))
        inverses = [inverse for inverse in inverses if inverse is not ordered[-1]]
    return ordered


def _square_roots(branch: Branch) -> dict[int, Fact]:
    """The atoms that an equation gives a positive rational square."""
    squares = ((head(poly), poly, fact) for poly, fact in branch.equations.items() if len(poly) == 2)
    return {m[0]: fact for m, poly, fact in squares if m == m[:1] * 2 and poly[m] * poly.offset < 0}


def close_by_identity(branch: Branch) -> None:
    """Close the branch if an inequality is 0 > 0 or -1 >= 0 as a rational function. That needs no signs."""
    inverses, roots = _inverses(branch), _square_roots(branch)
    points = [_any_point(branch, inverses, roots, seed) for seed in (1, 2)] if inverses else []
    for fact in branch.inequalities if inverses else ():
        values = (Fraction(value_at(fact.poly, point)) for point in points)
        value, *others = {x.limit_denominator(PRECISION) if roots else x for x in values}
        if others or value > 0 or (value == 0 and fact.relation == ">="):
            continue
        multiples = cancelling(branch.deduction, fact.poly - constant(value), inverses, roots.values())
        if multiples is not None:
            raise Closed(branch.deduction.add([scaled(fact, 1), *multiples]))


def _any_point(
    branch: Branch, inverses: list[tuple[int, Poly, Fact]], roots: dict[int, Fact], seed: int
) -> dict[int, Rational]:
    """One that meets the inverses' equations, and very nearly the roots', and is unlikely to meet any other."""
    random = Random(seed)
    point: dict[int, Rational] = {atom: random.randrange(1 << 20) for atom in branch.atoms}
    for root, equation in roots.items():
        point[root] = Fraction(isqrt(-equation.poly.offset * PRECISION**8 // equation.poly[root, root]), PRECISION**4)
    for u, d, equation in reversed(inverses):
        point[u] = Fraction(-equation.poly.offset) / (value_at(d, point) or 1)
    return point


def cancelling(
    deduction: Deduction, poly: Poly, inverses: list[tuple[int, Poly, Fact]], others: Iterable[Fact] = ()
) -> list[Multiple] | None:
    """Multiples of the inverses' equations, and of some others, that add up to -poly."""
    multiples, scale = [], ONE
    for u, d, equation in inverses:
        # With v = -u/c we have d·v = 1, so p = v·(d·p) + (1 - d·v)·p, and d·p has a lower degree in u.
        c = Fraction(equation.poly.offset)
        cofactor = Poly()
        while degree_in(poly, u):
            deduction.budget.spend(len(poly) * len(d) / 50)
            top, v = leading(poly, u), monomial(u).scaled(-1 / c)
            cofactor = cofactor - scale * (poly.scaled(1 / c) + v * top)
            poly, scale = d * poly - top * equation.poly, scale * v
        if cofactor:
            multiples.append(Multiple(cofactor, equation))
    for equation in others:
        quotient, poly = divided(poly, equation.poly)
        multiples += [Multiple(-scale * quotient, equation)] if quotient else []
    return None if poly else multiples


def clear_denominator(branch: Branch) -> Fact | None:
    """Multiply every constraint through by the outermost denominator, after a split on its sign."""
    deduction = branch.deduction
    for u, d, equation in _inverses(branch)[:1]:
        if not d.degree:
            continue
        if zero := branch.vanishing(d):
            ratio = Fraction(d[max(d)]) / zero.poly[max(d)]
            return deduction.add([scaled(equation, 1), Multiple(monomial(u).scaled(-ratio), zero)])
        sign, bound = (1, above) if (above := branch.positive(d)) else (-1, branch.positive(-d))
        if bound is None:
            return deduction.split(d, "=") if branch.first_time(("sign", d)) else None
        branch.forget(equation)
        facts = [fact for fact in branch.constraints if degree_in(fact.poly, u)]
        for fact in facts:
            branch.forget(fact)
        for fact in facts:
            while isinstance(fact.formula, Constraint) and degree_in(fact.poly, u):
                deduction.budget.spend(len(fact.poly) * len(d) / 50)
                lowering = Multiple(leading(fact.poly, u).scaled(-sign), equation)
                fact = deduction.add([*_times(fact, d.scaled(sign), bound), lowering])
            branch.assume(fact)
        return bound
    return None


def _times(fact: Fact, d: Poly, bound: Fact) -> list[Product | Multiple]:
    """d · fact, where d is a positive multiple of the bound, plus a constant that is not negative."""
    if fact.relation == "=":
        return [Multiple(d, fact)]
    weight = Fraction(d[max(d)]) / bound.poly[max(d)]
    excess = d.offset - weight * bound.poly.offset
    return [Product(weight, ONE, (bound, fact)), *([scaled(fact, excess)] if excess else [])]
