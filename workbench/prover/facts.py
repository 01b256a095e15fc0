"""Facts that remember how they were derived, and the certificate that they add up to."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from functools import reduce
from typing import Any, NamedTuple, cast

from workbench.kernel.algebra import Algebra
from workbench.kernel.certificates import FORMAT
from workbench.kernel.digits import rational_text
from workbench.kernel.laws import LAWS
from workbench.kernel.polynomials import ONE, Constraint, Formula, Junction, Poly, Rational, constant, join, total
from workbench.kernel.storage import Table
from workbench.kernel.terms import Term
from workbench.prover.budget import Budget

Case = tuple["Fact", int]


class Fact:
    """A line of a certificate. `urgent` marks what stems from the goal, which the search takes up first."""

    __slots__ = ("cases", "formula", "line", "premises", "urgent")

    def __init__(self, formula: Formula, *line: Any, premises: Sequence[Fact] = (), urgent: bool = False) -> None:
        self.formula, self.line, self.premises = formula, line, premises
        self.cases: frozenset[Case] = frozenset().union(*(premise.cases for premise in premises))
        self.urgent: bool = urgent or any(premise.urgent for premise in premises)

    @property
    def poly(self) -> Poly:
        return cast(Constraint, self.formula).poly

    @property
    def relation(self) -> str:
        return cast(Constraint, self.formula).relation

    @property
    def parts(self) -> tuple[Formula, ...]:
        return cast(Junction, self.formula).parts

    def part(self, k: int) -> Fact:
        return Fact(self.parts[k], "part", self, k, premises=[self])

    def case(self, k: int) -> Fact:
        fact = Fact(self.parts[k], "case", self, k, premises=[self])
        fact.cases = frozenset([(self, k)])
        return fact

    def by_cases(self, ends: Sequence[Fact]) -> Fact:
        fact = Fact(join("or", (end.formula for end in ends)), "cases", self, ends, premises=[self, *ends])
        fact.cases = self.cases.union(*(end.cases - {(self, k)} for k, end in enumerate(ends)))
        return fact


class Product(NamedTuple):
    """weight · root² · factors, which is not negative."""

    weight: Rational
    root: Poly
    factors: tuple[Fact, ...]

    @property
    def poly(self) -> Poly:
        square = constant(self.weight) if self.root is ONE else (self.root * self.root).scaled(self.weight)
        return reduce(Poly.__mul__, (factor.poly for factor in self.factors), square)

    @property
    def strict(self) -> bool:
        return self.root == ONE and all(factor.relation == ">" for factor in self.factors)


class Multiple(NamedTuple):
    """cofactor · equation, which is 0."""

    cofactor: Poly
    equation: Fact

    @property
    def poly(self) -> Poly:
        return self.cofactor * self.equation.poly


def scaled(fact: Fact, weight: Rational) -> Product | Multiple:
    return Multiple(constant(weight), fact) if fact.relation == "=" else Product(weight, ONE, (fact,))


class Deduction(Algebra):
    """The kernel's rules, run forwards."""

    laws = LAWS

    def __init__(self, budget: Budget) -> None:
        super().__init__()
        self.budget = budget
        self._cuts: dict[Poly, Fact] = {}
        self.squared: dict[Poly, None] = {}  # what the author wrote as a square is likely to be needed as one

    def poly(self, term: Term) -> Poly:
        self.budget.spend()
        if term.op == "^" and term.args[1].op == "num" and term.args[1].value in (2, 4, 6, 8):
            self.squared[self.poly(term.args[0]) ** (int(term.args[1].value) // 2)] = None
        return super().poly(term)

    def formula(self, term: Term) -> Formula:
        self.budget.spend()
        return super().formula(term)

    def negation(self, formula: Formula) -> Formula:
        self.budget.spend(0.05)
        return super().negation(formula)

    def times(self, x: Poly, y: Poly) -> Poly:
        self.budget.spend(len(x) * len(y) / 200)
        return x * y

    def postpones(self, term: Term) -> bool:
        """Whether an atom's own law waits for a tactic to ask for it."""
        return self.is_kept(term)

    def law(self, name: str, *terms: Term, urgent: bool = True) -> Fact:
        return Fact(self.formula(self.laws[name](*terms)), "law", name, terms, urgent=urgent)

    def split(self, poly: Poly, relation: str) -> Fact:
        test = self.constraint(poly, relation)
        return Fact(join("or", (test, self.negation(test))), "split", poly, relation)

    def consecutive(self, n: Poly) -> Fact:
        if n not in self._cuts:
            self._cuts[n] = Fact(self.constraint(n * (n - ONE), ">="), "consecutive", n)
        return self._cuts[n]

    def add(self, summands: Sequence[Product | Multiple], result: Poly | None = None) -> Fact:
        """The sum of the summands, which the caller may already know."""
        products = [summand for summand in summands if isinstance(summand, Product)]
        multiples = [summand for summand in summands if isinstance(summand, Multiple)]
        relation = ">" if any(product.strict for product in products) else ">=" if products else "="
        premises = [f for product in products for f in product.factors] + [m.equation for m in multiples]
        poly = total(summand.poly for summand in summands) if result is None else result
        rows = [(rational_text(weight), root, factors) for weight, root, factors in products]
        return Fact(self.constraint(poly, relation), "sum", rows, multiples, premises=premises)

    def certificate(self, contradiction: Fact, induction: tuple[Term, Term, int] | None = None) -> dict[str, Any]:
        """The lines that the contradiction rests on, and no others."""
        table, atoms, positions = Table(), dict[int, int](), dict[Fact, int]()

        def write(item: Any) -> Any:
            if isinstance(item, Fact):
                return positions[item]
            if isinstance(item, Term):
                return table.add(item)
            if isinstance(item, Poly):
                return [
                    [rational_text(c), *(atoms.setdefault(atom, len(atoms)) for atom in m)] for m, c in item.items()
                ]
            return [write(x) for x in item] if isinstance(item, list | tuple) else item

        lines: list[Any] = []
        for fact in _ancestry(contradiction):
            positions[fact] = len(lines)
            lines.append(write(fact.line))
        descent = {"induction": write(induction)} if ["induction"] in lines else {}
        rows = [table.add(self.atoms[atom]) for atom in atoms]
        return {"format": FORMAT, "terms": table.rows, "atoms": rows, "lines": lines, **descent}


def _ancestry(last: Fact) -> Iterable[Fact]:
    """Premises first. Not recursive: a chain of substitutions can be long."""
    seen = {last}
    stack: list[tuple[Fact, Iterator[Fact]]] = [(last, iter(last.premises))]
    while stack:
        premise = next((p for p in stack[-1][1] if p not in seen), None)
        if premise is None:
            yield stack.pop()[0]
        else:
            seen.add(premise)
            stack.append((premise, iter(premise.premises)))
