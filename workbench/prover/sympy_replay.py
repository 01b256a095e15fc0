"""SymPy's check of a certificate: a second replay, which starts from the claim and believes no line of the first.

Each comparison is expanded from its own two sides in a polynomial ring of SymPy's, and each `sum` is added up there.
What it takes from the kernel is what is no arithmetic: domains, the statements of laws, and which terms are one atom.
"""

from functools import cache, reduce
from math import gcd, lcm
from operator import mul
from typing import Any, NamedTuple

from workbench.errors import InternalError
from workbench.kernel.algebra import Algebra
from workbench.kernel.certificates import LAWS_BY_FORMAT, Derived, Replay
from workbench.kernel.digits import rational
from workbench.kernel.domains import definedness
from workbench.kernel.evaluation import RELATIONS
from workbench.kernel.laws import induction
from workbench.kernel.polynomials import ALWAYS, NEVER, Formula, Junction, Poly, join
from workbench.kernel.terms import Term, holds, unfold


class Quotient(NamedTuple):
    """A polynomial of SymPy's over the integers, divided by a positive integer. Its rationals are far slower."""

    top: Any
    bottom: int = 1


class RingSign(NamedTuple):
    """`poly relation 0`, in SymPy's ring. It stands in formulas where the kernel has a `Constraint`."""

    relation: str
    poly: Any


def _added(ratios: list[Quotient]) -> Quotient:
    bottom = lcm(*(x.bottom for x in ratios))
    first, *rest = (x.top if x.bottom == bottom else x.top.mul_ground(bottom // x.bottom) for x in ratios)
    return Quotient(sum(rest, first), bottom)


def _times(x: Quotient, y: Quotient) -> Quotient:
    return Quotient(x.top * y.top, x.bottom * y.bottom)


@cache
def _ring(size: int) -> Any:
    from sympy import ZZ, ring

    return ring([f"x{atom}" for atom in range(size)], ZZ)[0]


class SympyReplay:
    """Raises InternalError unless SymPy, too, ends in a contradiction."""

    def __init__(self, replay: Replay, certificate: Any) -> None:
        self._replay, self._algebra = replay, replay.algebra
        self._laws = LAWS_BY_FORMAT[certificate["format"]]
        self._ring = _ring(len(self._algebra.atoms) // 4 * 4 + 4)  # making a ring takes a millisecond, so share them
        self._known: dict[Term | Poly, Any] = {}
        self._negations: dict[Formula, Formula] = {}
        self._atoms = [self.value(replay.terms[row]) for row in certificate["atoms"]]
        self.lines: list[Derived] = []
        self.totals: dict[int, Quotient] = {}  # of each `sum`, by its line
        try:
            for line in certificate["lines"]:
                self.lines.append(self._derive(line))
        except (LookupError, ValueError) as error:
            raise InternalError(f"SymPy disagrees with the kernel at line {len(self.lines)}: {error}") from error
        if self.lines[-1:] != [Derived(NEVER)]:
            raise InternalError(f"SymPy disagrees with the kernel, and finds no contradiction{self._residual()}")

    def _residual(self) -> str:
        goal = self._replay.claim.goal
        if goal.op not in RELATIONS:
            return ""
        top, bottom = self.difference(*goal.args)
        names = {f"x{i}": repr(atom) for i, atom in enumerate(self._algebra.atoms)}
        residual = top.as_expr() / bottom
        return f": the sides differ by {residual.subs({x: type(x)(names[x.name]) for x in residual.free_symbols})}"

    def confirm(self, ours: Quotient, kernels: Poly) -> None:
        top, bottom = self.converted(kernels)
        if ours != (top, bottom) and (residual := ours.top * bottom - top * ours.bottom):
            raise InternalError(f"SymPy disagrees with the kernel's algebra, by {residual}")

    # Numbers

    def converted(self, poly: Poly) -> Quotient:
        if poly not in self._known:
            bottom, terms = lcm(*(c.denominator for c in poly.values())), {}
            for monomial, c in poly.items():
                exponents = [0] * self._ring.ngens
                for atom in monomial:
                    exponents[atom] += 1
                terms[tuple(exponents)] = self._ring.domain.dtype(c.numerator * (bottom // c.denominator))
            self._known[poly] = Quotient(self._ring.dtype(terms), bottom)
        return self._known[poly]  # type: ignore[no-any-return]

    def value(self, term: Term) -> Quotient:
        if term not in self._known:
            self._known[term] = self._expand(term)
        return self._known[term]  # type: ignore[no-any-return]

    def difference(self, left: Term, right: Term) -> Quotient:
        top, bottom = self.value(right)
        return _added([self.value(left), Quotient(-top, bottom)])

    def _constant(self, c: Any) -> Quotient:
        return Quotient(self._ring.ground_new(c.numerator), c.denominator)

    def _expand(self, term: Term) -> Quotient:
        args = term.args
        # Another algebra may multiply its atoms by rules of its own.
        match term.op if type(self._algebra) is Algebra and not self._algebra.is_kept(term) else None:
            case "num":
                return self._constant(term.value)
            case "+":
                return _added([*map(self.value, args)])
            case "*":
                return reduce(_times, map(self.value, args))
            case "neg":
                top, bottom = self.value(args[0])
                return Quotient(-top, bottom)
            case "/" if (divisor := self.value(args[1])).top and divisor.top.is_ground:
                (top, bottom), c = self.value(args[0]), int(divisor.top.LC)
                return Quotient(top.mul_ground(divisor.bottom if c > 0 else -divisor.bottom), bottom * abs(c))
            case "^" if args[1].op == "num" and args[1].value.denominator == 1 and args[1].value > 0:
                top, bottom = self.value(args[0])
                return Quotient(top ** int(args[1].value), bottom ** int(args[1].value))
            case "call" if term.value.body:
                return self.value(unfold(term, term.value.body))
        return self.converted(self._algebra.poly(term))  # an atom; a law says which branch or root it is

    def _written(self, rows: list[Any]) -> Quotient:
        products = [reduce(_times, (self._atoms[a] for a in m), self._constant(rational(c))) for c, *m in rows]
        return _added(products or [Quotient(self._ring.zero)])

    # Formulas

    def _in_integers(self, poly: Any) -> bool:
        integers = self._algebra.integers
        return all(atom in integers for atom, degrees in enumerate(zip(*poly, strict=True)) if any(degrees))

    def _sign(self, poly: Any, relation: str) -> Any:
        """With coprime coefficients. Between integers, `2n > 3` is `n >= 2`."""
        origin = self._ring.zero_monom
        offset, coefficients = poly.get(origin, 0), [c for m, c in poly.items() if m != origin]
        if not coefficients:
            return ALWAYS if RELATIONS[relation](offset, 0) else NEVER
        divisor = gcd(*coefficients)
        if not self._in_integers(poly):
            divisor = gcd(divisor, offset)
        elif relation == ">":
            poly, relation = poly - self._ring.one, ">="
        elif relation == "=" and offset % divisor:
            return NEVER
        if divisor > 1:
            poly = self._ring.dtype({m: c // divisor for m, c in poly.items() if c // divisor})
        return RingSign(relation, poly)

    def _negation(self, formula: Any) -> Any:
        if formula not in self._negations:
            if isinstance(formula, Junction):
                negation = join("or" if formula.kind == "and" else "and", map(self._negation, formula.parts))
            elif formula.relation == "=":
                negation = join("or", (self._sign(formula.poly, ">"), self._sign(-formula.poly, ">")))
            else:
                negation = self._sign(-formula.poly, ">" if formula.relation == ">=" else ">=")
            self._negations[formula] = negation
        return self._negations[formula]

    def _adopted(self, formula: Formula) -> Any:
        """A formula of the kernel's."""
        if isinstance(formula, Junction):
            return join(formula.kind, map(self._adopted, formula.parts))
        return RingSign(formula.relation, self.converted(formula.poly).top)

    def _formula(self, term: Term) -> Any:
        if term not in self._known:
            self._known[term] = self._translate(term)
        return self._known[term]

    def _translate(self, term: Term) -> Any:
        op, args = term.op, term.args
        if op in RELATIONS:
            difference = self.difference(*(reversed(args) if "<" in op else args)).top
            sign = self._sign(difference, op.replace("<", ">").replace("!", ""))
            return self._negation(sign) if op == "!=" else sign
        match op:
            case "defined":
                return self._formula(definedness(args[0]))
            case "call" if term.value.body:
                return self._formula(unfold(term, term.value.body))
            case "and" | "or":
                return join(op, map(self._formula, args))
            case "not":
                return self._negation(self._formula(args[0]))
            case "implies":
                return join("or", (self._negation(self._formula(args[0])), self._formula(args[1])))
            case "iff" | "if":
                test, then, *rest = map(self._formula, args)
                otherwise = rest[0] if rest else self._negation(then)
                return join("or", (join("and", (test, then)), join("and", (self._negation(test), otherwise))))
        return self._adopted(self._algebra.formula(term))

    # Lines

    def _derive(self, line: Any) -> Derived:
        if type(self._algebra) is Algebra and (statement := self._statement(line)):
            return Derived(self._formula(statement))
        match line:
            case "split", rows, relation:
                test = self._sign(self._written(rows).top, relation)
                return Derived(join("or", (test, self._negation(test))))
            case "consecutive", rows if type(self._algebra) is Algebra:
                top, bottom = self._written(rows)
                if not self._in_integers(top) or any(c % bottom for c in top.values()):
                    raise ValueError("the polynomial need not be an integer")
                return Derived(self._sign(top * (top - bottom), ">="))
            case "part", i, k:
                return Derived(self._parts(i, "and")[k], self.lines[i].cases)
            case "case", i, k:
                return Derived(self._parts(i, "or")[k], frozenset([(i, k)]))
            case "cases", i, ends:
                alternatives = zip(self._parts(i, "or"), (self.lines[end] for end in ends), strict=True)
                remaining = (end.cases - {(i, k)} for k, (_, end) in enumerate(alternatives))
                return Derived(
                    join("or", (self.lines[end].formula for end in ends)), self.lines[i].cases.union(*remaining)
                )
            case "sum", products, multiples:
                return self._sum(products, multiples)
        formula, cases = self._replay.lines[len(self.lines)]  # a rule that only the kernel knows
        return Derived(self._adopted(formula), cases)

    def _statement(self, line: Any) -> Term | None:
        claim, terms = self._replay.claim, self._replay.terms
        match line:
            case "given", i:
                return holds(claim.hypotheses[i])
            case ("denial",):
                return Term("not", holds(claim.goal))
            case ("induction",):
                n, start, step = self._replay.descent
                return induction(claim, terms[n], terms[start], step)
            case "law", name, rows if name in self._laws:
                return self._laws[name](*(terms[row] for row in rows))
        return None

    def _parts(self, i: int, kind: str) -> tuple[Formula, ...]:
        formula = self.lines[i].formula
        if not isinstance(formula, Junction) or formula.kind != kind:
            raise ValueError(f"line {i} is no '{kind}'{self._residual()}")
        return formula.parts

    def sign_at(self, i: int) -> RingSign:
        formula: object = self.lines[i].formula
        if not isinstance(formula, RingSign):
            raise ValueError(f"line {i} is no comparison{self._residual()}")
        return formula

    def _sum(self, products: list[Any], multiples: list[Any]) -> Derived:
        summands, cited, strict = [], [], False
        for text, rows, lines in products:
            weight, factors = _weight(text), [*map(self.sign_at, lines)]
            polys, bottom = [factor.poly for factor in factors], weight.denominator
            if rows != [["1"]]:
                root = self._written(rows)
                polys, bottom = [*polys, root.top.square()], bottom * root.bottom**2
            is_positive = rows == [["1"]] or root.top == root.bottom
            strict |= is_positive and all(factor.relation == ">" for factor in factors)
            product = reduce(mul, polys) if polys else self._ring.one
            summands.append(
                Quotient(product if weight.numerator == 1 else product.mul_ground(weight.numerator), bottom)
            )
            cited += lines
        for rows, i in multiples:
            if (equation := self.sign_at(i)).relation != "=":
                raise ValueError(f"line {i} is no equation")
            summands.append(_times(self._written(rows), Quotient(equation.poly)))
            cited.append(i)
        total = self.totals[len(self.lines)] = _added(summands or [Quotient(self._ring.zero)])
        formula = self._sign(total.top, ">" if strict else ">=" if products else "=")
        return Derived(formula, frozenset().union(*(self.lines[i].cases for i in cited)))


@cache
def _weight(text: str) -> Any:
    if (weight := rational(text)) <= 0:
        raise ValueError("a weight is not positive")
    return weight
