"""Terms as integer programs: denominators are cleared, and being defined becomes a truth value of its own."""

from __future__ import annotations

from collections.abc import Sequence
from fractions import Fraction
from functools import reduce
from math import gcd
from typing import NamedTuple

from workbench.grid.loops import Loops
from workbench.grid.program import MAX_BITS, Node, Program, Sum, Unsupported, as_sum
from workbench.grid.question import Question
from workbench.kernel.terms import COMPARISONS, Term, unfold

ONE = Sum(1)
_ARITHMETIC = ("+", "neg", "*", "/", "^", "abs", "floor", "ceil", "mod", "min", "max")
_TESTS = ("not", "iff", "even", "odd", *COMPARISONS)
COMPILED = frozenset((*_ARITHMETIC, *_TESTS, *["num", "int", "real", "call", "if", "defined", "and", "or", "implies"]))


class Ratio(NamedTuple):
    """The denominator is positive throughout the box, even where the term is undefined."""

    numerator: Sum
    denominator: Sum = ONE


class LoweredValue(NamedTuple):
    """A term's value, with a truth value as 0 or 1. Where it is undefined, the numerator is 0."""

    numerator: Node
    denominator: Node
    defined: Node


class Lowered(NamedTuple):
    """A question as nodes. A point of the loops meets the hypotheses if it meets every condition."""

    conditions: tuple[Node, ...]
    violation: Node
    by: tuple[LoweredValue, ...]
    measure: LoweredValue | None
    listing: Node | None

    @property
    def roots(self) -> list[Node]:
        quantities = (*self.by, self.measure or ())
        return [*self.conditions, self.violation, *(n for q in quantities for n in q), *filter(None, [self.listing])]


def key_value(term: Term, numerator: int, denominator: int, defined: int) -> int | Fraction | bool | None:
    """The value of a term, from that of its LoweredValue."""
    if not defined:
        return None
    return bool(numerator) if term.boolean else numerator if denominator == 1 else Fraction(numerator, denominator)


class Lowering:
    """Lowers terms into one program, in which they share what they have in common. Raises Unsupported."""

    def __init__(self, names: Sequence[str], loops: Loops) -> None:
        self.program = Program(loops.box, loops.order)
        self._variables = dict(zip(names, self.program.variables, strict=True))
        self._numbers: dict[Term, tuple[Ratio, Node]] = {}
        self._truths: dict[Term, tuple[Node, Node]] = {}

    def question(self, question: Question) -> Lowered:
        conditions = dict.fromkeys(map(self.holds, question.claim.hypotheses))
        return Lowered(
            tuple(node for node in conditions if node is not self.program.true),
            self.program.negate(self.holds(question.claim.goal)),
            tuple(map(self._quantity, question.by)),
            self._quantity(question.measure) if question.measure else None,
            self.holds(question.listing) if question.listing else None,
        )

    def holds(self, term: Term) -> Node:
        return self.program.every(*self._truth(term))

    def _quantity(self, term: Term) -> LoweredValue:
        p = self.program
        if term.boolean:
            x, defined = Ratio(p.select(self._truth(term)[0], ONE, Sum(0))), self._truth(term)[1]
        else:
            x, defined = self._number(term)
        return LoweredValue(p.node(p.select(defined, x.numerator, Sum(0))), p.node(x.denominator), defined)

    def _defined(self, term: Term) -> Node:
        return self._truth(term)[1] if term.boolean else self._number(term)[1]

    def _truth(self, term: Term) -> tuple[Node, Node]:
        """The value, and where it is defined."""
        if term not in self._truths:
            self._truths[term] = self._lower_truth(term)
        return self._truths[term]

    def _number(self, term: Term) -> tuple[Ratio, Node]:
        if term not in self._numbers:
            (top, bottom), defined = self._lower_number(term)
            k = gcd(top.content, bottom.content)
            self._numbers[term] = Ratio(top.divided(k), bottom.divided(k)), defined
        return self._numbers[term]

    def _lower_truth(self, term: Term) -> tuple[Node, Node]:
        p, op, args = self.program, term.op, term.args
        match op:
            case "defined":
                return self._defined(args[0]), p.true
            case "call":
                body, defined = self._call(term)
                return self._truth(body)[0], defined
            case "if":
                return p.choose(*(self._truth(arg)[0] for arg in args)), self._branch_defined(term)
            case "implies":
                return self._truth(Term("or", Term("not", args[0]), args[1]))
            case "and" | "or":
                defined = p.true
                for value, own in map(self._truth, reversed(args)):  # an argument that settles it guards the rest
                    defined = p.every(own, p.some(p.negate(value) if op == "and" else value, defined))
                return (p.every if op == "and" else p.some)(*(self._truth(arg)[0] for arg in args)), defined
        if op not in _TESTS:
            raise Unsupported(op)
        defined = p.every(*map(self._defined, args))
        match op:
            case "not":
                return p.negate(self._truth(args[0])[0]), defined
            case "iff":
                return p.negate(p.differ(*(self._truth(arg)[0] for arg in args))), defined
            case "even" | "odd":
                top, bottom = self._number(args[0])[0]
                even = p.zero(p.modulo(top, bottom * 2))
                return even if op == "even" else p.negate(even), p.every(defined, p.zero(p.modulo(top, bottom)))
        (x, y), _ = self._common([self._number(arg)[0] for arg in args])
        if op in ("=", "!="):
            return p.zero(x - y) if op == "=" else p.negate(p.zero(x - y)), defined
        return p.nonnegative((x - y if op in (">", ">=") else y - x) - (op in ("<", ">"))), defined

    def _call(self, term: Term) -> tuple[Term, Node]:
        if term.value.body is None:
            raise Unsupported("an opaque function")
        if term.has_matrices:
            raise Unsupported("matrices")
        body, domain = unfold(term, term.value.body), unfold(term, term.value.domain)
        return body, self.program.every(*map(self._defined, (*term.args, body)), self.holds(domain))

    def _branch_defined(self, term: Term) -> Node:
        condition, defined = self._truth(term.args[0])
        return self.program.every(defined, self.program.choose(condition, *map(self._defined, term.args[1:])))

    def _lower_number(self, term: Term) -> tuple[Ratio, Node]:
        p, op, args = self.program, term.op, term.args
        match op:
            case "num":
                return Ratio(Sum(term.value.numerator), Sum(term.value.denominator)), p.true
            case "int" | "real":
                return Ratio(as_sum(self._variables[term.value])), p.true
            case "call":
                body, defined = self._call(term)
                return self._number(body)[0], defined
            case "if":
                condition = self._truth(args[0])[0]
                tops, bottom = self._common([self._number(arg)[0] for arg in args[1:]])
                return Ratio(p.select(condition, *tops), bottom), self._branch_defined(term)
        if op not in _ARITHMETIC:
            raise Unsupported(op)
        value, defined = self._apply(op, [self._number(arg)[0] for arg in args])
        return value, p.every(defined, *map(self._defined, args))

    def _apply(self, op: str, xs: list[Ratio]) -> tuple[Ratio, Node]:
        p, (top, bottom) = self.program, xs[0]
        match op:
            case "neg" | "abs":
                return Ratio(-top if op == "neg" else p.absolute(top), bottom), p.true
            case "floor" | "ceil":
                return Ratio(p.divide(top if op == "floor" else top + bottom - 1, bottom)), p.true
            case "*":
                return self._product(xs), p.true
            case "/":
                inverse, defined = self._inverse(xs[1])
                return self._product([xs[0], inverse]), defined
            case "^":
                return self._power(*xs)
        tops, bottom = self._common(xs)
        if op == "mod":
            x, y = tops
            rest = p.modulo(self._signed(x, y), self._magnitude(y))
            return Ratio(self._signed(rest, y), bottom), p.negate(p.zero(y))
        return Ratio(sum(tops, Sum(0)) if op == "+" else p.extreme(op, tops), bottom), p.true

    def _signed(self, x: Sum, y: Sum) -> Sum:
        """x, negated where y is negative."""
        return self.program.select(self.program.nonnegative(y), x, -x)

    def _magnitude(self, y: Sum) -> Sum:
        """abs(y), with 1 in place of 0."""
        return self.program.extreme("max", [self.program.absolute(y), ONE])

    def _inverse(self, x: Ratio) -> tuple[Ratio, Node]:
        nonzero = self.program.negate(self.program.zero(x.numerator))
        return Ratio(self._signed(x.denominator, x.numerator), self._magnitude(x.numerator)), nonzero

    def _product(self, xs: list[Ratio]) -> Ratio:
        parts = (sorted(part, key=lambda x: x.level) for part in zip(*xs, strict=True))
        return Ratio(*(reduce(self.program.multiply, part) for part in parts))

    def _power(self, base: Ratio, exponent: Ratio) -> tuple[Ratio, Node]:
        p, (top, bottom) = self.program, exponent
        if bottom.terms or top.content % bottom.constant:
            raise Unsupported("an exponent that may be a fraction")
        n = top.divided(bottom.constant)
        if not base.numerator.terms and base.numerator.constant == -1 and base.denominator.high == 1:
            return Ratio(ONE - p.modulo(n, Sum(2)) * 2), p.true
        largest, defined = max(-n.low, n.high), p.true
        if largest * max(-base.numerator.low, base.numerator.high, base.denominator.high).bit_length() > MAX_BITS:
            raise Unsupported("a huge power")
        if n.low < 0:
            inverse, nonzero = self._inverse(base)
            upright = p.nonnegative(n)
            base, defined, n = self._select(upright, base, inverse), p.some(upright, nonzero), p.absolute(n)
        result = Ratio(ONE)
        for bit in reversed(range(largest.bit_length())):
            clear = p.zero(p.modulo(p.divide(n, Sum(1 << bit)), Sum(2)))
            result = self._product([self._product([result, result]), self._select(clear, Ratio(ONE), base)])
        return result, defined

    def _select(self, condition: Node, x: Ratio, y: Ratio) -> Ratio:
        return Ratio(*(self.program.select(condition, a, b) for a, b in zip(x, y, strict=True)))

    def _common(self, xs: list[Ratio]) -> tuple[list[Sum], Sum]:
        """The numerators over a common denominator, and that denominator."""
        p, tops, common = self.program, [xs[0].numerator], xs[0].denominator
        for top, bottom in xs[1:]:
            if (gap := bottom - common).terms or gap.constant:
                j, k = common.content, bottom.content
                gap = bottom * j - common * k
                old, new = (common, bottom) if gap.terms or gap.constant else (Sum(j), Sum(k))
                old, new = old.divided(gcd(j, k)), new.divided(gcd(j, k))
                tops, top, common = [p.multiply(t, new) for t in tops], p.multiply(top, old), p.multiply(common, new)
            tops.append(top)
        return tops, common
