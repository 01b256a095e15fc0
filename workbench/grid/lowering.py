"""Terms as integer programs: denominators are cleared, and being defined becomes a truth value of its own."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import suppress
from fractions import Fraction
from math import gcd
from typing import Any, NamedTuple

from workbench.grid import binders, functions, radicals
from workbench.grid.loops import Loops
from workbench.grid.program import Node, Program, Sum, Unsupported, as_sum
from workbench.grid.question import IntegerArray, Question, entry_name
from workbench.grid.ratios import ARITHMETIC, ONE, Ratio, Ratios
from workbench.kernel.evaluation import Undefined
from workbench.kernel.numbers import Undecided
from workbench.kernel.operators import NUMBER, TRUTH
from workbench.kernel.terms import COMPARISONS, Term, spelled_out, unfold, variable
from workbench.kernel.values import as_matrix

_TESTS = ("not", "iff", "even", "odd", *COMPARISONS)
# These take an instruction or a few, whatever their arguments.
QUICK = frozenset((*ARITHMETIC, *_TESTS, *["num", "int", "real", "call", "if", "defined", "and", "or", "implies"]))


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
    by_case: bool = False
    ends: tuple[tuple[Sum, Sum], ...] = ()  # each variable's first and last value, if conditions were solved for them

    @property
    def only_counts(self) -> bool:
        return not (self.violation.high or self.by or self.measure or self.listing)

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

    def __init__(self, names: Sequence[str], loops: Loops, assuming: bool = False) -> None:
        """`assuming`, for a single question, lets each hypothesis simplify what comes after it."""
        self._assuming = assuming
        self._gaps: dict[Term, Sum] = {}  # of inequalities: not negative where they hold
        self.program = Program(loops.box, loops.order)
        self.ratios = Ratios(self.program)
        self.binders = binders.Binders(self)
        self.patient = False  # as in a question
        self._arrays: dict[str, IntegerArray] = {}
        self._variables = dict(zip(names, self.program.variables, strict=True))
        self._numbers: dict[Term, tuple[Ratio, Node]] = {}
        self._truths: dict[Term, tuple[Node, Node]] = {}

    def question(self, question: Question) -> Lowered:
        conditions = self.conditions(question)
        return Lowered(
            conditions,
            self.program.negate(self.holds(question.claim.goal)),
            tuple(map(self._quantity, question.by)),
            self._quantity(question.measure) if question.measure else None,
            self.holds(question.listing) if question.listing else None,
            question.by_case,
        )

    def conditions(self, question: Question) -> tuple[Node, ...]:
        self.patient, self._arrays = question.patient, {array.name: array for array in question.arrays}
        self.binders.summands = 0
        nodes: dict[Node, None] = {}
        for hypothesis in question.claim.hypotheses:
            nodes[self.holds(hypothesis)] = None
            if self._assuming and hypothesis in self._gaps:
                self.ratios.facts.append(self._gaps[hypothesis])
        return tuple(node for node in nodes if node is not self.program.true)

    def standing_for(self, node: Node) -> Term:
        """A variable with the node's value, under a name that no author can write."""
        self._variables[name := f"#{node.index}"] = node
        return variable(name, integer=True)

    def integer(self, term: Term) -> tuple[Sum, Node]:
        """The value, and where it is defined and whole."""
        if radicals.has_root(term):
            value = self.number(floor := Term("floor", term))[0].numerator
            return value, self.holds(Term("=", term, floor))
        x, defined = self.number(term)
        value, whole = self.ratios.whole(x)
        return value, self.program.every(defined, whole)

    def holds(self, term: Term) -> Node:
        return self.program.every(*self.truth(term))

    def _quantity(self, term: Term) -> LoweredValue:
        p = self.program
        if term.boolean:
            x, defined = Ratio(p.indicator(self.truth(term)[0])), self.truth(term)[1]
        else:
            x, defined = self.number(term)
        return LoweredValue(p.node(p.select(defined, x.numerator, Sum(0))), p.node(x.denominator), defined)

    def _defined(self, term: Term) -> Node:
        return self.truth(term)[1] if term.boolean else self.number(term)[1]

    def truth(self, term: Term) -> tuple[Node, Node]:
        """The value, and where it is defined."""
        if term not in self._truths:
            self._truths[term] = self._lower_truth(term)
        return self._truths[term]

    def number(self, term: Term) -> tuple[Ratio, Node]:
        if term not in self._numbers:
            (top, bottom), defined = self._lower_number(term)
            k = gcd(top.content, bottom.content)
            self._numbers[term] = Ratio(top.divided(k), bottom.divided(k)), defined
        return self._numbers[term]

    def _lower_truth(self, term: Term) -> tuple[Node, Node]:
        p, op, args = self.program, term.op, term.args
        match op:
            case "defined" if args[0].sort in (NUMBER, TRUTH):
                return self._defined(args[0]), p.true
            case "call":
                body, defined = self._call(term)
                return self.truth(body)[0], defined
            case "if":
                return p.choose(*(self.truth(arg)[0] for arg in args)), self._branch_defined(term)
            case "implies":
                return self.truth(Term("or", Term("not", args[0]), args[1]))
            case "and" | "or":
                return binders.connected(p, op, [self.truth(arg) for arg in reversed(args)][::-1])
            case "forall" | "exists":
                return self.binders.quantifier(term)
            case "after":
                return self.truth(args[-1])[0], p.every(*map(self._defined, args))
            case "isprime":
                n, defined = self.integer(args[0])
                return functions.is_prime(p, n), defined
            case "even" | "odd" if radicals.has_root(args[0]):
                n, defined = self.integer(args[0])
                return p.zero(p.modulo(n + (op == "odd"), Sum(2))), defined
        if op not in _TESTS:
            return self.truth(_rewritten(term))
        if op in COMPARISONS and any(map(radicals.has_root, args)):
            return radicals.compared(self, term)
        defined = p.every(*map(self._defined, args))
        match op:
            case "not":
                return p.negate(self.truth(args[0])[0]), defined
            case "iff":
                return p.negate(p.differ(*(self.truth(arg)[0] for arg in args))), defined
            case "even" | "odd":
                top, bottom = self.number(args[0])[0]
                even = p.zero(p.modulo(top, bottom * 2))
                return even if op == "even" else p.negate(even), p.every(defined, p.zero(p.modulo(top, bottom)))
        (x, y), _ = self.ratios.common([self.number(arg)[0] for arg in args])
        if op in ("=", "!="):
            return p.zero(x - y) if op == "=" else p.negate(p.zero(x - y)), defined
        self._gaps[term] = (x - y if op in (">", ">=") else y - x) - (op in ("<", ">"))
        return p.nonnegative(self._gaps[term]), defined

    def _call(self, term: Term) -> tuple[Term, Node]:
        if term.value.body is None:
            raise Unsupported("an opaque function")
        if any(parameter.op not in ("real", "sequence") for parameter in term.value.parameters):
            raise Unsupported("a function of matrices or of random variables")
        body, domain = unfold(term, term.value.body), unfold(term, term.value.domain)
        numbers = (arg for arg in term.args if arg.op != "sequence")
        return body, self.program.every(*map(self._defined, (*numbers, body)), self.holds(domain))

    def _branch_defined(self, term: Term) -> Node:
        condition, defined = self.truth(term.args[0])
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
                return self.number(body)[0], defined
            case "if":
                condition = self.truth(args[0])[0]
                tops, bottom = self.ratios.common([self.number(arg)[0] for arg in args[1:]])
                return Ratio(p.select(condition, *tops), bottom), self._branch_defined(term)
            case "after":
                return self.number(args[-1])[0], p.every(*map(self._defined, args))
            case "sum" | "prod":
                return self.binders.total(term)
            case "member":
                return self._member(term)
            case "det" | "rank":
                return self._of_matrix(term)
            case "floor" | "ceil" if radicals.has_root(args[0]):
                return radicals.rounded(self, term)
            case "mod" if self.patient and not radicals.has_root(term):
                return self._remainder(term)
            case _ if op in functions.OF_INTEGERS:
                integers, wholes = zip(*map(self.integer, args), strict=True)
                result, defined = functions.OF_INTEGERS[op](p, *integers)
                return Ratio(result), p.every(defined, *wholes)
        return self._arithmetic(term) if op in ARITHMETIC else self.number(_rewritten(term))

    def _arithmetic(self, term: Term) -> tuple[Ratio, Node]:
        p, op, args = self.program, term.op, term.args
        value, defined = self.ratios.apply(op, [self.number(arg)[0] for arg in args])
        return value, p.every(defined, *map(self._defined, args))

    def _remainder(self, term: Term) -> tuple[Ratio, Node]:
        with suppress(Unsupported):
            return self._arithmetic(term)
        modulus, defined = self._always_whole(term.args[1])
        congruent, inner = self._congruent(term.args[0], self.ratios.magnitude(modulus))
        value, nonzero = self.ratios.apply("mod", [Ratio(congruent), Ratio(modulus)])
        return value, self.program.every(defined, inner, nonzero)

    def _congruent(self, term: Term, modulus: Sum) -> tuple[Sum, Node]:
        """An integer with the residue of one whose powers may be too large to compute."""
        p = self.program
        if term.op in ("+", "*", "neg"):
            parts, conditions = zip(*(self._congruent(arg, modulus) for arg in term.args), strict=True)
            return self.ratios.apply(term.op, [*map(Ratio, parts)])[0].numerator, p.every(*conditions)
        if term.op != "^":
            return self._always_whole(term)
        (base, inner), (exponent, defined) = self._congruent(term.args[0], modulus), self._always_whole(term.args[1])
        if exponent.low < 0:
            raise Unsupported("a huge power whose exponent may be negative")
        return self.ratios.modular_power(base, exponent, modulus), p.every(inner, defined)

    def _always_whole(self, term: Term) -> tuple[Sum, Node]:
        (top, bottom), defined = self.number(term)
        if bottom.high != 1:
            raise Unsupported("a huge power beside a fraction")
        return top, defined

    def _member(self, term: Term) -> tuple[Ratio, Node]:
        p, (sequence, *subscripts) = self.program, term.args
        if sequence.value not in self._arrays:
            raise Unsupported("a sequence that is no array")
        indices, defined = zip(*map(self.integer, subscripts), strict=True)
        value = Sum(0)
        for at in self._arrays[sequence.value].within([(index.low, index.high) for index in indices]):
            here = p.every(*(p.zero(index - k) for index, k in zip(indices, at, strict=True)))
            value = p.select(here, as_sum(self._variables[entry_name(sequence.value, at)]), value)
        return Ratio(value), p.every(*defined)

    def _of_matrix(self, term: Term) -> tuple[Ratio, Node]:
        """A determinant or a rank. Each row is first cleared of its denominators."""
        p, matrix = self.program, as_matrix(_written_out(term.args[0]))
        if not matrix.entries or (term.op == "det" and matrix.height != matrix.width):
            raise Unsupported("a matrix that is empty, or has no determinant")
        defined = self.holds(_written_out(Term("defined", term.args[0])))
        rows, scales = zip(*(self.ratios.common([self.number(x)[0] for x in row]) for row in matrix.rows), strict=True)
        if term.op == "rank":
            return Ratio(functions.rank(p, rows)), defined
        divisors = (Ratio(ONE, scale) for scale in scales)
        return self.ratios.product([Ratio(functions.determinant(p, rows)), *divisors]), defined


def _rewritten(term: Term) -> Term:
    """The same in other operators."""
    other = spelled_out(term) or (_written_out(term) if term.has_matrices else term)
    if other is term or not isinstance(other, Term):
        raise Unsupported(term.op)
    return other


def _written_out(term: Term) -> Any:
    from workbench.kernel.entries import write_out

    if any(x.op not in ("int", "real", "sequence") for x in term.free):
        raise Unsupported("a matrix variable")
    try:
        return write_out(term, frozenset())
    except (Undecided, Undefined):
        raise Unsupported("a matrix that cannot be written out") from None
