"""Seeded random questions, and their answers by the kernel's evaluation over the plain, unpruned box."""

import platform
from ctypes import c_bool
from fractions import Fraction
from itertools import product
from random import Random

from workbench.grid.native import Processor
from workbench.grid.question import GridFindings, Question
from workbench.kernel.evaluation import Undefined, evaluate, standing
from workbench.kernel.terms import COMPARISONS, Claim, Definition, Term, number, variable

CENTRES = [0, 0, 0, 0, 7, 181, 2**15, -(2**15), 46341, 2**31, -(2**31), 3037000500, 2**60, 2**63, -(2**63)]


class Formulas:
    def __init__(self, seed):
        self.random = random = Random(seed)
        size = random.choice([1, 2, 2, 3, 3, 4])
        width, calm = {1: 70, 2: 11, 3: 5, 4: 3}[size], random.random() < 0.4
        centres = [0 if calm else random.choice(CENTRES) for _ in range(size)]
        self.ranges = {
            name: range(low := c - random.randint(0, width), low + random.randint(width // 2, width) + 1)
            for name, c in zip("wxyz", centres, strict=False)
        }
        self.variables = [variable(name, integer=True) for name in self.ranges]

    def number(self, depth, variables=None):
        pick, variables = self.random.choice, variables or self.variables
        if depth == 0:
            return (
                pick(variables) if self.random.random() < 0.7 else number(pick([0, 1, 2, 3, -1, -5, 8, Fraction(2, 3)]))
            )
        op = pick(
            ["+", "+", "*", "*", "/", "mod", "mod", "min", "max", "neg", "abs", "floor", "ceil", "^", "if", "call"]
        )
        x, y = (self.number(self.random.randrange(depth), variables) for _ in range(2))
        if op in ("floor", "ceil"):
            return Term(op, Term("/", x, y))
        if op in ("neg", "abs"):
            return Term(op, x)
        if op == "^":
            varying = Term("+", Term("mod", pick(variables), number(4)), number(-1))
            return pick(
                [Term(op, x, pick([*map(number, (0, 2, 3, -1, -2)), varying])), Term(op, number(-1), Term("floor", x))]
            )
        if op == "if":
            return Term(op, self.truth(depth - 1, variables), x, y)
        if op == "call":
            p = [variable("p", integer=False)]
            return Term(op, x, value=Definition("f", tuple(p), self.number(depth - 1, p), self.truth(0, p), 1))
        return Term(op, x, y)

    def truth(self, depth, variables=None):
        op = self.random.choice(
            [*COMPARISONS, "even", "odd", *["and", "or", "implies", "iff", "not", "defined", "if"] * depth]
        )
        if op in (*COMPARISONS, "even", "odd", "defined"):
            return Term(op, *(self.number(depth, variables) for _ in range(1 + (op in COMPARISONS))))
        return Term(op, *(self.truth(depth - 1, variables) for _ in range({"not": 1, "if": 3}.get(op, 2))))

    def bound(self):
        """A hypothesis that the loops can use, through some point of the box."""
        pick = self.random.choice

        def side():
            offsets = [Term("+", v, number(-pick(self.ranges[v.value]))) for v in self.variables]
            return Term("+", *(Term("*", number(pick([0, 0, 1, 1, -1, 2, -3, Fraction(1, 2)])), x) for x in offsets))

        left = pick([
            side(), side(), side(), Term("abs", side()), Term(pick(["min", "max"]), side(), side()),
            Term(pick(["floor", "ceil"]), side()), Term("+", *(Term("^", side(), number(2)) for _ in range(2))),
        ])  # fmt: skip
        relation = Term(pick(["<", "<=", "<=", "<=", ">", ">=", "="]), left, number(pick([0, 1, 4, Fraction(19, 2)])))
        return Term("not", relation) if self.random.random() < 0.15 else relation

    def claim(self):
        hypotheses = [self.bound() for _ in range(self.random.randrange(3))]
        return Claim((*hypotheses, *(self.truth(1) for _ in range(self.random.random() < 0.3))), self.truth(3))

    def question(self):
        kind = self.random.randrange(5)
        by = (self.truth(1), Term("mod", self.number(1), number(3)))[: self.random.randint(1, 2)] if kind == 0 else ()
        measure, listing = self.number(2) if kind == 1 else None, self.truth(1) if kind == 2 else None
        return Question(self.claim(), tuple(self.ranges), by, measure, listing)


def value(term, point):
    try:
        return evaluate(term, point)
    except Undefined:
        return None


def brute_force(question, ranges):
    points = {at: question.point(at) for at in product(*map(sorted, ranges.values()))}
    inside = [(at, p, fate != "true") for at, p in points.items() if (fate := standing(question.claim, p)) != "outside"]
    bad = [at for at, _, violated in inside if violated]
    found = GridFindings(len(inside), len(bad), 0, bad[0] if bad else None, inside[0][0] if inside else None)
    for at, point, violated in inside if question.by else ():
        key = tuple(value(term, point) for term in question.by)
        count, violations, example = found.cases.get(key, (0, 0, at))
        found.cases[key] = (count + 1, violations + violated, example)
        if question.by_case and (x := value(question.measure, point)) is not None:
            seen = (*found.case_extremes.get(key, ()), x)
            found.case_extremes[key] = min(seen), max(seen)
    if question.measure and (
        values := [(x, at) for at, p, _ in inside if (x := value(question.measure, p)) is not None]
    ):
        found.least, found.greatest = min(values), max(values, key=lambda pair: pair[0])
    if question.listing:
        found.listed = [at for at, point, _ in inside if value(question.listing, point)]
    return found


def processors():
    host = Processor.host()
    if platform.machine() not in ("x86_64", "AMD64") or host.register_bits < 256:
        return [host]
    return [host, host, host._replace(name="x86-64", features=""), host._replace(name="x86-64", features="+avx2")]


def visited_in_two(engine, box, random):
    v = random.randrange(len(box))
    cut, found = random.randint(*box[v]), GridFindings()
    for low, high in ((box[v][0], cut), (cut + 1, box[v][1])):
        if low <= high:
            found.absorb(engine.visit((*box[:v], (low, high), *box[v + 1 :]), c_bool()))
    found.listed.sort()
    return found
