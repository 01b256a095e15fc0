"""Checking a certificate: a list of lines that derives a contradiction from a supposed counterexample.

A certificate is {"format", "terms", "atoms", "lines"} and, perhaps, "induction". With "written out", it is a proof of
the claim in the entries of its matrices, at the sizes that its hypotheses fix. With "in indices", its sums and
matrices are in the normal form of `sums`, and it has the laws of `index_laws`. With "powers kept", high powers are
atoms. A line is a rule's name and its arguments. It refers to earlier lines and to terms by position, and writes a
polynomial as a list of [coefficient, position in "atoms", ...].
"""

from functools import reduce
from typing import Any, NamedTuple

from workbench.kernel import format_1, index_laws
from workbench.kernel.algebra import Algebra
from workbench.kernel.cofactors import consequence
from workbench.kernel.digits import rational
from workbench.kernel.entries import sizes_of, written_out
from workbench.kernel.laws import LAWS, induction
from workbench.kernel.polynomials import NEVER, ONE, Constraint, Formula, Junction, Poly, constant, join, total
from workbench.kernel.storage import load_terms
from workbench.kernel.sums import IndexAlgebra
from workbench.kernel.terms import Claim, Term, everything, holds

FORMAT = 2
LAWS_BY_FORMAT = {1: format_1.LAWS, FORMAT: LAWS}


class Rejected(ValueError):
    """The certificate does not prove the claim."""


class Derived(NamedTuple):
    """The formula holds at the counterexample, if it lies in each of `cases`: (a line, one of its alternatives)."""

    formula: Formula
    cases: frozenset[tuple[int, int]] = frozenset()


def check(claim: Claim, certificate: Any) -> set[int]:
    """Raise Rejected unless the certificate proves the claim. Return the positions of the hypotheses it cites."""
    return Replay(claim, certificate).used


class Replay:
    """A certificate that has been checked, with what each of its lines derived."""

    def __init__(self, claim: Claim, certificate: Any) -> None:
        self.claim, self.algebra = claim, Algebra()
        self.lines: list[Derived] = []
        self.used: set[int] = set()
        try:
            if certificate["format"] not in LAWS_BY_FORMAT:
                raise ValueError(f"format {certificate['format']!r} is not known")
            if chosen := [term.op for term in everything(*claim.hypotheses, claim.goal) if term.operator.chosen]:
                raise ValueError(f"'{chosen[0]}' has no value in a claim")  # each certificate may choose another
            self._laws = LAWS_BY_FORMAT[certificate["format"]]
            self.algebra.keeps_powers = bool(certificate.get("powers kept"))
            if certificate.get("in indices"):
                self.algebra, self._laws = IndexAlgebra(), index_laws.LAWS
            if certificate.get("written out"):
                sizes = sizes_of(claim)
                self.claim = written_out(claim, frozenset(sizes.values()))
                self.used.update(sizes)
            self.terms = load_terms(certificate["terms"])
            self.atoms = [self.algebra.poly(self.terms[row]) for row in certificate["atoms"]]
            self.descent = certificate.get("induction")
            for line in certificate["lines"]:
                self.lines.append(self._derive(line))
        except (ArithmeticError, AttributeError, LookupError, RecursionError, TypeError, ValueError) as error:
            raise Rejected(f"line {len(self.lines)} of the certificate: {error}") from error
        if self.lines[-1:] != [Derived(NEVER)]:
            raise Rejected("the certificate does not end in a contradiction")

    def poly(self, rows: list[Any]) -> Poly:
        return total(reduce(Poly.__mul__, (self.atoms[a] for a in m), constant(rational(c))) for c, *m in rows)

    def _derive(self, line: Any) -> Derived:
        algebra = self.algebra
        match line:
            case "given", int(i) if i >= 0:
                self.used.add(i)
                return Derived(algebra.formula(holds(self.claim.hypotheses[i])))
            case ("denial",):
                return Derived(algebra.formula(Term("not", holds(self.claim.goal))))
            case ("induction",):
                n, start, step = self.descent
                self.used.update(range(len(self.claim.hypotheses)))
                return Derived(algebra.formula(induction(self.claim, self.terms[n], self.terms[start], step)))
            case "law", name, rows:
                return Derived(algebra.formula(self._laws[name](*(self.terms[row] for row in rows))))
            case "cofactors", goal, premises, combinations:
                law = consequence(self.terms[goal], [self.terms[row] for row in premises], combinations)
                return Derived(algebra.formula(law))
            case "split", rows, "=" | ">=" as relation:
                test = algebra.constraint(self.poly(rows), relation)
                return Derived(join("or", (test, algebra.negation(test))))
            case "consecutive", rows if algebra.integral(n := self.poly(rows)):
                return Derived(algebra.constraint(n * (n - ONE), ">="))
            case "part", int(i), int(k):
                return Derived(self.parts(i, "and")[k], self.lines[i].cases)
            case "case", int(i), int(k) if i >= 0 and k >= 0:
                return Derived(self.parts(i, "or")[k], frozenset([(i, k)]))
            case "cases", int(i), [*ends] if i >= 0 and len(ends) == len(self.parts(i, "or")):
                remaining = self.lines[i].cases.union(*(self.lines[end].cases - {(i, k)} for k, end in enumerate(ends)))
                return Derived(join("or", (self.lines[end].formula for end in ends)), remaining)
            case "sum", [*products], [*multiples]:
                return self._sum(products, multiples)
        raise ValueError("no rule applies")

    def parts(self, i: int, kind: str) -> tuple[Formula, ...]:
        formula = self.lines[i].formula
        if not isinstance(formula, Junction) or formula.kind != kind:
            raise ValueError(f"line {i} is no '{kind}'")
        return formula.parts

    def constraint(self, i: int) -> Constraint:
        if not isinstance(formula := self.lines[i].formula, Constraint):
            raise ValueError(f"line {i} is no comparison")
        return formula

    def _sum(self, products: list[Any], multiples: list[Any]) -> Derived:
        """Add products [weight > 0, a polynomial to square, lines] and multiples [any polynomial, an equation]."""
        summands, cited, strict = [], [], False
        for weight, rows, lines in products:
            if rational(weight) <= 0:
                raise ValueError("a weight is not positive")
            root, factors = self.poly(rows), [self.constraint(i) for i in lines]
            summands.append(reduce(Poly.__mul__, (f.poly for f in factors), (root * root).scaled(rational(weight))))
            strict |= root == ONE and all(factor.relation == ">" for factor in factors)
            cited += lines
        for rows, i in multiples:
            if self.constraint(i).relation != "=":
                raise ValueError(f"line {i} is no equation")
            summands.append(self.poly(rows) * self.constraint(i).poly)
            cited.append(i)
        formula = self.algebra.constraint(total(summands), ">" if strict else ">=" if products else "=")
        return Derived(formula, frozenset().union(*(self.lines[i].cases for i in cited)))
