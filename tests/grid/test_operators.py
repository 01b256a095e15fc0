"""Functions, binders, roots, matrices, arrays and solved hypotheses: each engine against the kernel's evaluator.

Given a count, this file runs a longer trial: PYTHONPATH=tests python tests/grid/test_operators.py 2000
"""

import sys
from collections import Counter
from ctypes import c_bool
from fractions import Fraction
from math import gcd, isqrt

import pytest
import sympy
from random_grids import Formulas, brute_force, processors, value, visited_in_two

from workbench import enumerate_claim
from workbench.grid import Tally, planning, survey
from workbench.grid.loops import Layout, Polyhedron
from workbench.grid.native import Native
from workbench.grid.planning import LoopPlan, constrain, plan
from workbench.grid.program import Unsupported
from workbench.grid.question import IntegerArray, Question
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import COMPARISONS, TRUE, Claim, Term, everything, minus, number, variable
from workbench.notation import Scope, read_claim

NUMBERS = ["gcd", "lcm", "factorial", "binomial", "sum", "prod", "sqrt", "root", "det", "rank", "power"]
TRUTHS = ["isprime", "forall", "exists", "surd"]


class Discrete(Formulas):
    """With the new operators among the old."""

    def small(self, variables):
        x = self.random.choice(variables)
        low = number(self.random.randint(-2, 1))
        return self.random.choice([Term("+", Term("mod", x, number(self.random.choice([3, 9, 23]))), low), low])

    def binder(self, op, depth, variables):
        k, first = variable(f"k{depth}", integer=True), self.small(variables)
        body = (self.truth if op in TRUTHS else self.number)(depth - 1, [*variables, k, k])
        last = self.small(variables) if self.random.random() < 0.9 else Term("/", self.small(variables), number(2))
        if op != "prod" and depth == 1 and self.random.random() < 0.4:  # long in some lanes, and empty in others
            last = Term(
                "if", Term("=", Term("mod", self.random.choice(variables), number(5)), first), number(140), last
            )
        return Term(op, k, first, last, body)

    def surd(self, depth, variables, degree):
        x, a, b = (self.number(self.random.randrange(depth), variables) for _ in range(3))
        root = Term("sqrt", x) if degree == 2 else Term("^", x, number(Fraction(self.random.choice([1, 2]), degree)))
        halved = Term("/", root, number(2))
        return self.random.choice(
            [root, root, Term("+", a, Term("*", b, root)), minus(a, halved), Term("mod", root, a)]
        )

    def number(self, depth, variables=None):
        pick, variables = self.random.choice, variables or self.variables
        if depth == 0 or self.random.random() < 0.4:
            return super().number(depth, variables)
        op = pick(NUMBERS)
        x, y = (self.number(self.random.randrange(depth), variables) for _ in range(2))
        match op:
            case "sum" | "prod":
                return self.binder(op, depth, variables)
            case "factorial":
                return Term(op, self.small(variables))
            case "binomial":
                return Term(op, pick([x, self.small(variables)]), self.small(variables))
            case "sqrt" | "root":
                return Term(pick(["floor", "ceil"]), self.surd(depth, variables, 2 if op == "sqrt" else 3))
            case "power":
                return Term("mod", Term("^", pick(variables), Term("mod", pick(variables), number(1500))), y)
            case "det" | "rank":
                height = self.random.randint(2, 3)
                width = height if op == "det" else self.random.randint(2, 3)
                entries = [x, y, *(self.small(variables) for _ in range(3))]
                rows = (Term("beside", *(pick(entries) for _ in range(width))) for _ in range(height))
                return Term(op, Term("above", *rows))
        return Term(op, x, y)

    def truth(self, depth, variables=None):
        variables = variables or self.variables
        if depth == 0 or self.random.random() < 0.5:
            return super().truth(depth, variables)
        match op := self.random.choice(TRUTHS):
            case "isprime":
                return Term(op, self.number(depth - 1, variables))
            case "surd":
                return Term(self.random.choice(COMPARISONS), self.surd(depth, variables, 2), self.number(0, variables))
        return self.binder(op, depth, variables)

    def claim(self):
        return Claim(tuple(self.truth(1) for _ in range(self.random.random() < 0.3)), self.truth(2))


class Solvable(Formulas):
    """Hypotheses that are polynomials, and hold with equality somewhere in the box."""

    def bound(self):
        pick, (x, y, z) = self.random.choice, (self.random.choice(self.variables) for _ in range(3))
        a, b = self.number(1, [y, z]), number(pick([1, -1, 2, -3]))
        square = Term("*", b, Term("^", x, number(2)))
        left = pick([
            Term("*", a, x), Term("+", Term("*", a, x), y), Term("+", square, a), Term("+", square, Term("*", a, x)),
            Term("*", a, Term("^", x, number(pick([2, 3, 4])))), Term("+", Term("/", a, x), Term("/", b, y)),
        ])  # fmt: skip
        met = value(left, {name: pick(values) for name, values in self.ranges.items()}) or 0
        return Term(pick([*COMPARISONS, "=", "="]), left, number(met))

    def claim(self):
        random, (x, y) = self.random, (self.random.choice(self.variables) for _ in range(2))
        hypotheses = [self.bound() for _ in range(random.randint(1, 2))]
        offset = number(random.choice(self.ranges[x.value]) - random.choice(self.ranges[y.value]))
        hypotheses += [Term("<=", x, Term("+", y, offset))] * (random.random() < 0.6)  # for the outer loops to foresee
        gap = minus(*hypotheses[0].args)  # a divisor whose sign that hypothesis may settle
        divided = Term("<", Term(random.choice(["mod", "/"]), x, random.choice([gap, Term("neg", gap)])), y)
        return Claim(tuple(hypotheses), random.choice([TRUE, self.truth(1), divided]))


class OfArrays(Formulas):
    HYPOTHESES = (
        "forall(i, 1, 4, forall(j, 1, i - 1, q(i) != q(j)))",
        "forall(i, 1, n, forall(j, i + 1, n, abs(q(i) - q(j)) != j - i))",
        "not exists(i, 1, 3, q(i) + 1 = q(i + 1))",
        "forall(i, 1, 4, i != 2 implies q(i) <= q(i + 1) + 2)",
        "sum(i, 1, 4, i q(i)) <= 10 q(2) + n",
        "sum(i, 1, n, q(i)) = n q(1) or isprime(q(3))",
        "exists(i, 1, 4, q(q(i)) = i)",
        "forall(i, 1, 4, 1/(q(i) - n) < 1)",
        "q(n/2) >= 1 or q(1) = q(4)",
        "f(2) or f(n)",
        "exists(k, 0, 20, mod(k^2, 7) = mod(q(1) + q(3), 7))",
    )

    def __init__(self, seed):
        super().__init__(seed)
        self.array = IntegerArray("q", (range(1, 5),))
        low = self.random.choice([1, 1, 1, 0, -2, 2**15 - 2, 2**31 - 2, 2**63 - 5])
        entries, n = dict.fromkeys(self.array.entries, range(low, low + 4)), {"n": range(2, 5)}
        self.ranges = self.random.choice([entries | n, n | entries])
        self.scope = Scope("n", sequence="q").define("f(m) = forall(i, 2, m, q(i - 1) <= q(i))")
        self.variables = [self.scope.expression(text) for text in ("q(1)", "q(2)", "q(4)", "n", "q(n)", "q(5)")]

    def claim(self):
        hypotheses = self.random.sample(self.HYPOTHESES, self.random.randint(1, 3))
        return Claim(tuple(map(self.scope.formula, hypotheses)), self.truth(1))

    def question(self):
        return super().question()._replace(arrays=(self.array,))


def check(kind, seed, route):
    """Gives the question, if an engine took it and it has points."""
    formulas = kind(seed)
    random, asked = formulas.random, formulas.question()._replace(patient=True)
    if asked.by and random.random() < 0.5:
        asked = asked._replace(measure=formulas.number(1), by_case=True)
    rows, question = constrain(asked, formulas.ranges)
    polyhedron = Polyhedron(rows, size := len(question.names))
    if (box := polyhedron.box()) is None:
        assert brute_force(asked, formulas.ranges).points == 0
        return None
    outer, pruned = random.randint(1, size), kind is Solvable or random.random() < 0.5
    layouts = [Layout(outer), Layout(outer, "long" if outer < size else "short"), Layout(size - 1, "dealt")]
    layout = random.choice(layouts)._replace(pruned=pruned) if route != "masked" else Layout(size, "masked", True)
    loops = polyhedron.loops(range(size) if route == "masked" else random.sample(range(size), size), box)
    try:
        if route in ("native", "masked"):
            engine = Native(question, loops, layout, random.choice(processors()))
        else:
            engine = LoopPlan(question, loops, layout, route, 1, 1).engine()
        expected = brute_force(asked, formulas.ranges)
    except (Unsupported, RecursionError, Undecided):  # a plan would turn to another engine
        return None
    assert visited_in_two(engine, box, random) == expected, f"{route}, seed {seed}: {asked} over {formulas.ranges}"
    return asked if expected.points else None


TRIALS = [
    (Discrete, "arrays", 120), (Discrete, "native", 90), (Discrete, "masked", 40),
    (Solvable, "arrays", 200), (Solvable, "native", 30), (Solvable, "masked", 15),
    (OfArrays, "reference", 6), (OfArrays, "arrays", 15), (OfArrays, "native", 12), (OfArrays, "masked", 20),
]  # fmt: skip


@pytest.mark.parametrize(("kind", "route", "seeds"), TRIALS)
def test_an_engine_agrees_with_the_kernel(kind, route, seeds):
    taken = [question for seed in range(seeds) if (question := check(kind, seed, route))]
    assert len(taken) > seeds / 4
    if kind is Discrete and route != "masked":
        terms = (term for q in taken for term in (*q.claim.hypotheses, q.claim.goal, *q.by, q.measure, q.listing))
        met = {term.op for term in everything(*filter(None, terms))}
        assert met >= {*NUMBERS, *TRUTHS} - {"root", "power", "surd"}


@pytest.mark.parametrize("processor", dict.fromkeys(processors()), ids=lambda processor: processor.features[:5])
@pytest.mark.parametrize(
    "text",
    [
        "sum(k, -3, last, if(even(n), mod(n k, 7), gcd(n, k)))",
        "prod(k, 1, last, if(mod(k, 9) = mod(n, 9), -1, 1))",
        "if(exists(k, 2, last, 1/(k - 2n) > 0 or mod(n^2 + k, 97) = 0), 1, 0)",
        "if(forall(k, 0, last, not isprime(k^2 + 210 n) or k < n), 1, 0)",
    ],
)
def test_lanes_that_run_on_alone_agree_with_the_kernel(text, processor):
    scope, ranges = Scope("n").define("last = if(mod(n, 11) <= 1, 3n, mod(n, 4))"), {"n": range(100)}
    asked = Question(Claim((), TRUE), ("n",), (scope.expression(f"mod({text}, 1009)"),), patient=True)
    chosen = plan(asked, ranges)
    engine = Native(chosen.question, chosen.loops, Layout(1), processor)
    assert engine.visit(chosen.loops.box, c_bool()) == brute_force(asked, ranges)


EDGES = {
    "gcd(x, 2^20 * 3^5 * 5) + gcd(x, x - 90, 360)": lambda x: gcd(x, 2**20 * 3**5 * 5) + gcd(x, 90),
    "lcm(x, 12) - 12 x": lambda x: 12 * x // gcd(x, 12) - 12 * x,
    "if(isprime(x), 1, 0)": lambda x: int(sympy.isprime(x)),
    "floor(sqrt(x)) + ceil(sqrt(x))": lambda x: isqrt(x) + isqrt(x - 1) + 1,
    "floor(x^(1/3))": lambda x: sympy.integer_nthroot(x, 3)[0],
    "binomial(x, 2)": lambda x: x * (x - 1) // 2,
    "sum(k, x - mod(x, 9), x, k - x)": lambda x: -sum(range(x % 9 + 1)),
    "sum(k, x, x + 8, mod(k, 1009))": lambda x: sum(k % 1009 for k in range(x, x + 9)),
    "floor(x/(mod(x, 97) + 1)) + mod(x, mod(x, 89) + 1)": lambda x: x // (x % 97 + 1) + x % (x % 89 + 1),
    "det([x, 1; x - 1, x]) - x^2 + rank([x, 2; x, mod(x, 3)])": lambda x: 1 - x + 1 + (x % 3 != 2),
    "mod(3^x, 1000003)": lambda x: pow(3, x, 1000003),
}
# Where a width, a floating-point format or a number of bases gives out; and squares and cubes near those.
ENDS = [2**15, 2**23, 2**31, 3_215_031_751, 47_453_132**2, 2**51, 2**53, 2_097_151**3, 3_037_000_499**2, 2**63]


@pytest.mark.parametrize("high", [*(end - 1 for end in ENDS), *(end + 20 for end in ENDS)])
def test_the_operators_agree_with_python_at_the_edges(high):
    scope = Scope("n").define(f"x = {high - 40} + n")
    for text, function in EDGES.items():
        question = Question(Claim((), TRUE), ("n",), (scope.expression(f"mod({text}, 8191)"),), patient=True)
        chosen = plan(question, {"n": range(41)})
        expected = Counter(function(x) % 8191 for x in range(high - 40, high + 1))
        for route in ("arrays",) if "3^x" in text and high > 2**16 else ("arrays", "native"):
            engine = chosen._replace(route=route).engine()
            assert isinstance(engine, Native) or route == "arrays" or high > 2**61
            found = engine.visit(chosen.loops.box, c_bool())
            assert {key: case.points for (key,), case in found.cases.items()} == expected, (text, route)


def test_composites_that_pass_millers_test_to_many_bases_are_not_prime(monkeypatch):
    monkeypatch.setattr(planning, "WORTH_COMPILING", 0)
    for composite in (25_326_001, 3_215_031_751, 341_550_071_728_321, 3_825_123_056_546_413_051):
        result = enumerate_claim(f"not isprime({composite} + n)", {"n": range(-200, 1)})
        assert result.violations == sum(sympy.isprime(composite + n) for n in range(-200, 1))


def test_only_an_enumeration_goes_past_the_kernels_limit_on_summands():
    claim = read_claim("sum(k, 1, n, k) = n(n + 1)/2", integers="n")[0]
    ranges = {"n": range(100_001, 100_200)}
    assert plan(Question(claim, ("n",)), ranges).route == "reference"
    result = enumerate_claim("sum(k, 1, n, 1) != 100002", ranges)
    assert (result.verdict, result.violations, result.undecided) == ("refuted", 1, 0)


def test_a_violation_that_the_kernel_cannot_confirm_refutes_nothing():
    result = enumerate_claim("mod(2^(n - 1), n) = 1", {"n": range(10**6, 10**6 + 500)})
    assert result.violations == sum(pow(2, n - 1, n) != 1 for n in range(10**6, 10**6 + 500))
    assert (result.verdict, "confirm" in result.notes[0]) == ("unknown", True)


def test_a_survey_counts_such_violations_as_undecided(monkeypatch):
    monkeypatch.setattr("workbench.kernel.evaluation.MAX_SUMMANDS", 20)
    claim = read_claim("sum(k, 1, n, 1) < 30", integers="n")[0]
    assert survey([claim], {"n": range(40)}) == [Tally(30, 0, None, {"n": 0}, 10)]


if __name__ == "__main__":
    for kind, route, seeds in TRIALS:
        count = seeds * int(sys.argv[1]) // 100
        print(
            kind.__name__, route, sum(bool(check(kind, seed, route)) for seed in range(seeds, seeds + count)), "taken"
        )
