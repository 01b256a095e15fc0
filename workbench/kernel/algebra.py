"""Terms as polynomials in atoms, and formulas as signs of such polynomials. All values are total: see `laws`."""

from collections.abc import Hashable
from fractions import Fraction
from functools import reduce
from itertools import chain
from math import gcd
from typing import cast

from workbench.kernel.evaluation import RELATIONS
from workbench.kernel.laws import UNIT, definedness, factors
from workbench.kernel.polynomials import ALWAYS, NEVER, ONE, Constraint, Formula, Monomial, Poly, constant, join, total
from workbench.kernel.terms import Term, number, substitute, unfold

MAX_UNROLLED = 500  # summands


class Algebra:
    """An atom is a variable, or an operator that is no polynomial in its arguments. Equal arguments, same atom."""

    def __init__(self) -> None:
        self.atoms: list[Term] = []
        self.integers: set[int] = set()
        self._index: dict[Hashable, int] = {}
        self._polys: dict[Term, Poly] = {}
        self.formulas: dict[Term, Formula] = {}

    def poly(self, term: Term) -> Poly:
        if term not in self._polys:
            self._polys[term] = self._expand(term)
        return self._polys[term]

    def formula(self, term: Term) -> Formula:
        if term not in self.formulas:
            self.formulas[term] = self._translate(term)
        return self.formulas[term]

    def term(self, poly: Poly) -> Term:
        products = (Term("*", number(c), *(self.atoms[atom] for atom in m)) for m, c in poly.items())
        return Term("+", *products) if poly else number(0)

    def times(self, x: Poly, y: Poly) -> Poly:
        return x * y

    def whole(self, monomial: Monomial) -> bool:
        return self.integers.issuperset(monomial)

    def integral(self, poly: Poly) -> bool:
        return all(c.denominator == 1 and self.whole(m) for m, c in poly.items())

    def constraint(self, poly: Poly, relation: str) -> Formula:
        """`poly relation 0` with coprime integer coefficients; in integer atoms, rounded as tight as it goes."""
        if not poly.degree:
            return ALWAYS if RELATIONS[relation](poly.offset, 0) else NEVER
        row = cast("dict[Monomial, int]", poly.cleared())
        offset = row.pop((), 0)
        divisor = gcd(*row.values())
        if not self.integers.issuperset(chain(*row)):
            divisor = gcd(divisor, offset)
        elif relation == ">":
            offset, relation = offset - 1, ">="
        elif relation == "=" and offset % divisor:
            return NEVER
        row[()] = offset
        return Constraint(Poly({m: c // divisor for m, c in row.items() if c // divisor}), relation)

    def negation(self, formula: Formula) -> Formula:
        if not isinstance(formula, Constraint):
            return join("or" if formula.kind == "and" else "and", map(self.negation, formula.parts))
        poly, relation = formula
        if relation == "=":
            return join("or", (self.constraint(poly, ">"), self.constraint(-poly, ">")))
        return self.constraint(-poly, ">" if relation == ">=" else ">=")

    def _atom(self, key: Hashable, term: Term, integer: bool = False) -> Poly:
        if key not in self._index:
            self._index[key] = len(self.atoms)
            self.atoms.append(term)
            if integer:
                self.integers.add(self._index[key])
        return Poly({(self._index[key],): 1})

    def _expand(self, term: Term) -> Poly:
        op, args = term.op, term.args
        if op == "num":
            return constant(term.value)
        if op in ("int", "real", "gap"):
            return self._atom(term, term, integer=op != "real")
        if op == "call" and term.value.body:
            return self.poly(unfold(term, term.value.body))
        if op == "if":
            test, branches = self.formula(args[0]), (self.poly(args[1]), self.poly(args[2]))
            if test in (ALWAYS, NEVER):
                return branches[test == NEVER]
            return self._atom((op, test, branches), term, all(map(self.integral, branches)))
        if op == "sum":
            index, body, low, high = args[0], args[3], self.poly(args[1]), self.poly(args[2])
            if all(self.integral(p) and not p.degree for p in (low, high)) and (high - low).offset < MAX_UNROLLED:
                indices = range(int(low.offset), int(high.offset) + 1)
                return total(self.poly(substitute(body, {index: number(k)})) for k in indices)
            return self._atom((op, index, low, high, body), term)
        if op == "/":
            return reduce(self.times, (self._inverse(self.poly(y)) for y in factors(args[1])), self.poly(args[0]))
        polys = [self.poly(arg) for arg in args]
        if op == "call":
            return self._atom((term.value, *polys), term)
        x, y = polys[0], polys[-1]
        match op:
            case "+":
                return total(polys)
            case "*":
                return reduce(self.times, polys)
            case "neg":
                return -x
            case "^":
                return self._atom((op, x, y), term) if y.degree else self._power(x, y.offset)
            case "sqrt":
                return self._power(x, Fraction(1, 2))
            case "floor":
                return self._floor(x)
            case "ceil":
                return -self._floor(-x)
            case "mod":
                return x - y * self._floor(self.poly(Term("/", *args)))
            case "min" | "max" | "abs":
                return self._atom((op, frozenset(polys)), term, all(map(self.integral, polys)))
        raise ValueError(f"'{op}' is not a number")

    def _inverse(self, x: Poly) -> Poly:
        if not x.degree:
            return constant(1 / Fraction(x.offset)) if x else x
        return self._atom(("/", x), Term("/", UNIT, self.term(x)))

    def _power(self, base: Poly, exponent: int | Fraction) -> Poly:
        p, q = exponent.as_integer_ratio()
        if q > 1:
            base = self._atom(("root", base, q), Term("^", self.term(base), number(Fraction(1, q))))
        return (base if p >= 0 else self._inverse(base)) ** abs(p)

    def _floor(self, x: Poly) -> Poly:
        # Taking out the integer part makes floor(n/2) and floor(n/2 - k) share an atom.
        whole = Poly({m: c // 1 for m, c in x.items() if self.whole(m) and c // 1})
        rest = x - whole
        return whole + self._atom(("floor", rest), Term("floor", self.term(rest)), True) if rest.degree else whole

    def _translate(self, term: Term) -> Formula:
        op, args = term.op, term.args
        if op == "defined":
            return self.formula(definedness(args[0]))
        if op == "call" and term.value.body:
            return self.formula(unfold(term, term.value.body))
        if op in ("even", "odd"):
            return self.constraint(self.poly(Term("mod", args[0], number(2))) - ONE.scaled(int(op == "odd")), "=")
        if op in RELATIONS:
            difference = self.poly(args[0]) - self.poly(args[1])
            if op == "!=":
                return self.negation(self.constraint(difference, "="))
            return self.constraint(-difference if "<" in op else difference, op.replace("<", ">"))
        parts = [self.formula(arg) for arg in args]
        match op:
            case "and" | "or":
                return join(op, parts)
            case "not":
                return self.negation(*parts)
            case "implies":
                return join("or", (self.negation(parts[0]), parts[1]))
            case "iff":
                return self._choice(parts[0], parts[1], self.negation(parts[1]))
            case "if":
                return self._choice(*parts)
        raise ValueError(f"'{op}' is not a truth value")

    def _choice(self, test: Formula, then: Formula, otherwise: Formula) -> Formula:
        return join("or", (join("and", (test, then)), join("and", (self.negation(test), otherwise))))
