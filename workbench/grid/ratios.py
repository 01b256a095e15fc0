"""Arithmetic on fractions whose numerators and denominators are parts of an integer program."""

from __future__ import annotations

from functools import reduce
from math import gcd
from typing import NamedTuple, Protocol

from workbench.grid.program import MAX_BITS, Node, Program, Sum, Unsupported
from workbench.kernel.terms import Term

ONE = Sum(1)
ARITHMETIC = ("+", "neg", "*", "/", "^", "abs", "floor", "ceil", "mod", "min", "max")


class Ratio(NamedTuple):
    """The denominator is positive throughout the box, even where the term is undefined."""

    numerator: Sum
    denominator: Sum = ONE


class Lowers(Protocol):
    """What `binders` and `radicals` ask of `lowering`. Each value comes with the condition that it is defined."""

    program: Program
    ratios: Ratios
    patient: bool

    def number(self, term: Term) -> tuple[Ratio, Node]: ...

    def integer(self, term: Term) -> tuple[Sum, Node]: ...

    def truth(self, term: Term) -> tuple[Node, Node]: ...

    def standing_for(self, node: Node) -> Term: ...


class Ratios:
    """An operation that may have no value also gives the condition under which it has one."""

    def __init__(self, program: Program) -> None:
        self.program = program
        self.facts: list[Sum] = []  # wherever one of these is negative, no value matters

    def _divisor(self, y: Sum) -> Sum:
        """The same where it matters. One that is seen to be positive spares the cases of its sign."""
        positive = y.low < 1 and any((y - fact).low >= 1 for fact in self.facts)
        return self.program.extreme("max", [y, ONE]) if positive else y

    def whole(self, x: Ratio) -> tuple[Sum, Node]:
        """The integer that x is, and whether it is one."""
        return self.program.divide(*x), self.program.zero(self.program.modulo(*x))

    def total(self, xs: list[Ratio]) -> Ratio:
        return self.apply("+", xs)[0] if xs else Ratio(Sum(0))

    def modular_power(self, base: Sum, exponent: Sum, modulus: Sum) -> Sum:
        """A small number that is congruent to the power, for an exponent >= 0 and a modulus >= 1."""
        p, result = self.program, ONE
        square = p.modulo(base, modulus)
        for bit in range(exponent.high.bit_length()):  # from the lowest, so that a square need not wait for a product
            clear = p.zero(p.modulo(p.divide(exponent, Sum(1 << bit)), Sum(2)))
            result = p.modulo(p.multiply(result, p.select(clear, ONE, square)), modulus)
            square = p.modulo(p.multiply(square, square), modulus)
        return result

    def apply(self, op: str, xs: list[Ratio]) -> tuple[Ratio, Node]:
        p, (top, bottom) = self.program, xs[0]
        match op:
            case "neg" | "abs":
                return Ratio(-top if op == "neg" else p.absolute(top), bottom), p.true
            case "floor" | "ceil":
                return Ratio(p.divide(top if op == "floor" else top + bottom - 1, bottom)), p.true
            case "*":
                return self.product(xs), p.true
            case "/":
                inverse, defined = self.inverse(xs[1])
                return self.product([xs[0], inverse]), defined
            case "^":
                return self.power(*xs)
        tops, bottom = self.common(xs)
        if op == "mod":
            x, y = tops[0], self._divisor(tops[1])
            rest = p.modulo(self._signed(x, y), self.magnitude(y))
            return Ratio(self._signed(rest, y), bottom), p.negate(p.zero(y))
        return Ratio(sum(tops, Sum(0)) if op == "+" else p.extreme(op, tops), bottom), p.true

    def _signed(self, x: Sum, y: Sum) -> Sum:
        """x, negated where y is negative."""
        return self.program.select(self.program.nonnegative(y), x, -x)

    def magnitude(self, y: Sum) -> Sum:
        """abs(y), with 1 in place of 0."""
        return self.program.extreme("max", [self.program.absolute(y), ONE])

    def inverse(self, x: Ratio) -> tuple[Ratio, Node]:
        x = x._replace(numerator=self._divisor(x.numerator))
        nonzero = self.program.negate(self.program.zero(x.numerator))
        return Ratio(self._signed(x.denominator, x.numerator), self.magnitude(x.numerator)), nonzero

    def product(self, xs: list[Ratio]) -> Ratio:
        parts = (sorted(part, key=lambda x: x.level) for part in zip(*xs, strict=True))
        return Ratio(*(reduce(self.program.multiply, part) for part in parts))

    def power(self, base: Ratio, exponent: Ratio) -> tuple[Ratio, Node]:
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
            inverse, nonzero = self.inverse(base)
            upright = p.nonnegative(n)
            base, defined, n = self.select(upright, base, inverse), p.some(upright, nonzero), p.absolute(n)
        result = Ratio(ONE)
        for bit in reversed(range(largest.bit_length())):
            clear = p.zero(p.modulo(p.divide(n, Sum(1 << bit)), Sum(2)))
            result = self.product([self.product([result, result]), self.select(clear, Ratio(ONE), base)])
        return result, defined

    def select(self, condition: Node, x: Ratio, y: Ratio) -> Ratio:
        return Ratio(*(self.program.select(condition, a, b) for a, b in zip(x, y, strict=True)))

    def common(self, xs: list[Ratio]) -> tuple[list[Sum], Sum]:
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
