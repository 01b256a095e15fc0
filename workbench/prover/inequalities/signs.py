"""Signs of FLINT's polynomials. They become lines of a certificate only once they have led to a contradiction.

A variable stands for an atom, or abbreviates a polynomial in the atoms. So the search can change its coordinates
freely: with the abbreviations written out again, each of its steps is a `sum` or a `split` of the kernel's.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from fractions import Fraction
from functools import cached_property, partial
from math import lcm, prod
from typing import Any, NamedTuple, cast

from flint import fmpq, fmpq_mpoly_ctx

from workbench.kernel.evaluation import RELATIONS
from workbench.kernel.numbers import Undecided
from workbench.kernel.polynomials import ALWAYS, NEVER, ONE, Poly, Rational, check_product
from workbench.prover.branch import Closed
from workbench.prover.facts import Deduction, Fact, Multiple, Product

MAX_VARIABLES = 32
PAIRS_PER_EFFORT = 100  # of monomials, which the kernel will have to multiply

Polynomial = Any  # of FLINT's, over the rationals
Exponents = tuple[int, ...]


def ring(size: int) -> Any:
    return fmpq_mpoly_ctx.get(("x", size), "lex")


RING = ring(MAX_VARIABLES)
VARIABLES: tuple[Polynomial, ...] = RING.gens()
UNITY: Polynomial = RING.constant(1)


def variables_of(*polys: Polynomial) -> list[int]:
    return sorted({v for poly in polys for v, degree in enumerate(poly.degrees()) if degree > 0})


def degree_of(poly: Polynomial) -> int:
    return int(poly.total_degree())


def narrowed(poly: Polynomial, variables: Sequence[int]) -> Polynomial:
    """In a ring of just these variables, where it is quicker to take apart."""
    return poly.project_to_context(ring(len(variables) or 1), {v: i for i, v in enumerate(variables)})


def widened(poly: Polynomial, variables: Sequence[int]) -> Polynomial:
    return poly.project_to_context(RING, dict(enumerate(variables)))


def terms(poly: Polynomial) -> Iterator[tuple[Exponents, Any]]:
    return ((tuple(map(int, exponents)), c) for exponents, c in poly.terms())


def fraction(c: Any) -> Rational:
    return int(c.numerator) if c.denominator == 1 else Fraction(int(c.numerator), int(c.denominator))


class Written(NamedTuple):
    """A polynomial as weight · fact + excess. The kernel scales its lines, and rounds those in integers."""

    weight: Rational
    fact: Fact | None
    excess: Rational = 0


class Sign:
    """poly > 0, poly >= 0 or poly = 0."""

    def __init__(self, poly: Polynomial, relation: str, write: Callable[[], Written]) -> None:
        self.poly, self.relation, self._write = poly, relation, write

    @cached_property
    def written(self) -> Written:
        """Raises Closed if it is a contradiction, or if one turns up on the way to it."""
        return self._write()

    @cached_property
    def variables(self) -> frozenset[int]:
        return frozenset(variables_of(self.poly))

    @property
    def degree(self) -> int:
        return degree_of(self.poly)

    @property
    def strict(self) -> bool:
        return self.relation == ">"

    @property
    def absurd(self) -> bool:
        return self.poly.is_constant() and not RELATIONS[self.relation](self.poly.leading_coefficient(), 0)

    def fact(self) -> Fact:
        """The line of a sign that is not plainly true."""
        try:
            fact = self.written.fact
        except Closed as closed:
            return closed.contradiction
        assert fact is not None
        return fact


class Times(NamedTuple):
    """weight · root² · factors, with a positive weight."""

    factors: Sequence[Sign]
    weight: Any = 1
    root: Polynomial = UNITY

    @property
    def poly(self) -> Polynomial:
        return prod((factor.poly for factor in self.factors), start=self.root**2 * self.weight)

    @property
    def strict(self) -> bool:
        return self.root.is_one() and all(factor.strict for factor in self.factors)


NOTHING = Times([], 1, 0 * UNITY)  # 0 >= 0
Cofactors = Iterable[tuple[Polynomial, Sign]]  # each with its equation
Refuter = Callable[[Sign], Sign | None]  # looks for a contradiction from the sign


class Reasoning:
    """The rules for signs, and what the variables stand for."""

    def __init__(self, deduction: Deduction) -> None:
        self.deduction = deduction
        self.atoms: dict[int, int] = {}  # by variable
        self._variables: dict[int, int] = {}  # by atom
        self._meanings: list[Polynomial] = []  # of each variable, in those that are atoms

    def spend(self, effort: float) -> None:
        self.deduction.budget.spend(effort)

    def _fresh(self) -> int:
        if len(self._meanings) == MAX_VARIABLES:
            raise Undecided(f"more than {MAX_VARIABLES} variables, fractions and roots")
        self._meanings.append(VARIABLES[len(self._meanings)])
        return len(self._meanings) - 1

    def variable(self, atom: int) -> int:
        if atom not in self._variables:
            self._variables[atom] = v = self._fresh()
            self.atoms[v] = atom
        return self._variables[atom]

    def abbreviation(self, poly: Polynomial) -> tuple[int, Sign]:
        """A variable for the polynomial, and the equation `variable - poly = 0`."""
        meaning = self._in_atoms(poly)
        v = next((v for v, x in enumerate(self._meanings) if v not in self.atoms and x == meaning), None)
        if v is None:
            v = self._fresh()
            self._meanings[v] = meaning
        return v, Sign(VARIABLES[v] - poly, "=", lambda: Written(0, None))

    def polynomial(self, poly: Poly) -> Polynomial:
        coefficients = {}
        for monomial, c in poly.items():
            exponents = [0] * MAX_VARIABLES
            for atom in monomial:
                exponents[self.variable(atom)] += 1
            coefficients[tuple(exponents)] = fmpq(c.numerator, c.denominator)
        return RING.from_dict(coefficients)

    def _in_atoms(self, poly: Polynomial) -> Polynomial:
        variables = variables_of(poly)
        if all(v in self.atoms for v in variables):
            return poly
        return narrowed(poly, variables).compose(*(self._meanings[v] for v in variables), ctx=RING)

    def poly(self, polynomial: Polynomial) -> Poly:
        """As the kernel has it."""
        variables = sorted(variables_of(polynomial := self._in_atoms(polynomial)), key=self.atoms.__getitem__)
        atoms = [(self.atoms[v],) for v in variables]
        pairs = terms(narrowed(polynomial, variables))
        return Poly({sum(map(tuple.__mul__, atoms, exponents), ()): fraction(c) for exponents, c in pairs})

    # The rules

    def given(self, fact: Fact) -> Sign:
        return Sign(self.polynomial(fact.poly), fact.relation, lambda: Written(1, fact))

    def add(self, products: Sequence[Times], multiples: Cofactors = ()) -> Sign:
        multiples = [(cofactor, equation) for cofactor, equation in multiples if cofactor]
        summands = [(self._product([p.root, p.root, *(f.poly for f in p.factors)]) * p.weight) for p in products]
        poly = sum((*summands, *(self._product([q, equation.poly]) for q, equation in multiples)), 0 * UNITY)
        relation = ">" if any(p.strict for p in products) else ">=" if products else "="
        self.spend(0.5)
        return Sign(poly, relation, partial(self._write_sum, products, multiples, poly))

    def _product(self, factors: list[Polynomial]) -> Polynomial:
        """It costs what the kernel's multiplication will, and keeps within the kernel's limit."""
        result, pairs = UNITY, 0
        for factor in factors:
            if factor is not UNITY:
                if (count := len(result) * len(factor)) > 1000:
                    check_product(count, degree_of(result) + degree_of(factor))
                result, pairs = result * factor, pairs + count
        self.spend(pairs / PAIRS_PER_EFFORT)
        return result

    def absurdity(self, derive: Callable[[], Sign], effort: float = 0) -> Sign:
        """A contradiction whose steps are worked out only if it is needed. Their likely effort is paid in advance."""

        def write() -> Written:
            self.spend(-effort)
            return derive().written

        self.spend(effort)
        return Sign(-UNITY, ">=", write)

    def sides(self, equation: Sign) -> list[Sign]:
        """The two inequalities that an equation amounts to."""
        return [self.add([NOTHING], [(side * UNITY, equation)]) for side in (1, -1)]

    def times(self, sign: Sign, *factors: Sign, multiples: Cofactors = ()) -> Sign:
        """An inequality or an equation times inequalities, plus multiples of equations."""
        if sign.relation == "=":
            return self.add([], [(Times(factors).poly, sign), *multiples])
        return self.add([Times([sign, *factors])], multiples)

    def split(self, poly: Polynomial, not_negative: Refuter, negative: Refuter) -> Sign | None:
        """Go through poly >= 0 and poly < 0. One of the two may end in something other than a contradiction."""
        split = _Split(self, poly)
        first = not_negative(Sign(poly, ">=", partial(split.case, 0)))
        second = first and negative(Sign(-poly, ">", partial(split.case, 1)))
        if first is None or second is None:
            return None
        last = second if first.absurd else first
        return Sign(last.poly, last.relation, partial(split.conclusion, first, second))

    def lemma(self, poly: Polynomial, relation: str, refute: Refuter) -> Sign | None:
        """poly > 0 or poly >= 0, if its opposite can be refuted."""
        if relation == ">":
            return self.split(-poly, refute, lambda sign: sign)
        return self.split(poly, lambda sign: sign, refute)

    def certainly(self, poly: Polynomial, relation: str, refute: Callable[[Sign], Sign]) -> Sign:
        """A lemma whose proof cannot fail."""
        return cast(Sign, self.lemma(poly, relation, refute))

    def _write_sum(self, products: Sequence[Times], multiples: Cofactors, polynomial: Polynomial) -> Written:
        summands = [summand for times in products for summand in self._multiplied_out(times)]
        cofactors = [
            (self.poly(cofactor).scaled(equation.written.weight), equation.written.fact)
            for cofactor, equation in multiples
            if equation.written.fact
        ]
        # The kernel is several times as fast in integers.
        scale = lcm(
            *(s.weight.denominator for s in summands), *(c.denominator for q, _ in cofactors for c in q.values())
        )
        whole: list[Product | Multiple] = [s._replace(weight=int(s.weight * scale)) for s in summands]
        whole += [Multiple(Poly({m: int(c * scale) for m, c in q.items()}), fact) for q, fact in cofactors]
        poly = self.poly(polynomial)
        return _as_written(poly, self.deduction.add(whole, poly))

    def _multiplied_out(self, times: Times) -> Iterator[Product]:
        weight, root = fraction(times.weight), ONE if times.root is UNITY else self.poly(times.root)
        if not root:
            return
        whole = root.cleared() if root.degree else ONE
        if root != whole:
            weight *= (Fraction(root[max(root)]) / whole[max(root)]) ** 2
        # A factor with an excess is a sum of two. Like terms are gathered, or a power of it would have too many.
        weights: dict[tuple[Fact, ...], Rational] = {(): weight}
        for written in (factor.written for factor in times.factors):
            self.spend(len(weights) / 20)
            earlier, weights = weights, defaultdict(int)
            for facts, c in earlier.items():
                if written.fact:
                    weights[*facts, written.fact] += c * written.weight
                if written.excess:
                    weights[facts] += c * written.excess
        yield from (Product(c, whole, facts) for facts, c in weights.items())


def _as_written(poly: Poly, fact: Fact) -> Written:
    if fact.formula == NEVER:
        raise Closed(fact)
    if fact.formula == ALWAYS:
        return Written(0, None, poly.offset)
    head = max(poly)
    weight = Fraction(poly[head]) / fact.poly[head]
    return Written(weight, fact, poly.offset - weight * fact.poly.offset)


class _Split:
    """The lines for a split, once they are needed."""

    def __init__(self, reasoning: Reasoning, polynomial: Polynomial) -> None:
        self._reasoning, self._polynomial = reasoning, polynomial

    @cached_property
    def _poly(self) -> Poly:
        return self._reasoning.poly(self._polynomial)

    @cached_property
    def _fork(self) -> Fact:
        return self._reasoning.deduction.split(self._poly, ">=")

    def case(self, k: int) -> Written:
        poly = -self._poly if k else self._poly
        return _as_written(poly, self._fork.case(k)) if poly.degree else Written(0, None, poly.offset)

    def conclusion(self, *ends: Sign) -> Written:
        if not self._poly.degree:
            return ends[self._poly.offset < 0].written
        facts, survivor = [], None
        for k, end in enumerate(ends):
            try:
                survivor = end.written
                fact = survivor.fact
            except Closed as closed:
                fact = closed.contradiction
            if fact is None or (self._fork, k) not in fact.cases:  # the split was not needed
                return end.written
            facts.append(fact)
        if survivor is None:
            raise Closed(self._fork.by_cases(facts))
        return survivor._replace(fact=self._fork.by_cases(facts))
