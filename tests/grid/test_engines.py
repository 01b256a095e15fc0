"""Every engine against the kernel's evaluation over the plain, unpruned box, on seeded random questions."""

import platform
from ctypes import c_bool
from fractions import Fraction
from itertools import product
from math import prod
from random import Random

import pytest

from workbench.grid import Tally, survey
from workbench.grid.inequalities import separate
from workbench.grid.loops import Layout, Polyhedron
from workbench.grid.lowering import Lowering
from workbench.grid.native import Native, Processor, build
from workbench.grid.nest import Nest
from workbench.grid.planning import LoopPlan, constrain
from workbench.grid.program import Unsupported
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
    points = [dict(zip(ranges, at, strict=True)) for at in product(*map(sorted, ranges.values()))]
    inside = [
        (tuple(p.values()), p, fate != "true") for p in points if (fate := standing(question.claim, p)) != "outside"
    ]
    bad = [at for at, _, violated in inside if violated]
    found = GridFindings(len(inside), len(bad), 0, bad[0] if bad else None, inside[0][0] if inside else None)
    for at, point, violated in inside if question.by else ():
        key = tuple(value(term, point) for term in question.by)
        count, violations, example = found.cases.get(key, (0, 0, at))
        found.cases[key] = (count + 1, violations + violated, example)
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


def check(seed, route):
    formulas = Formulas(seed)
    asked = formulas.question()
    expected = brute_force(asked, formulas.ranges)
    rows, question = constrain(asked, formulas.ranges)
    polyhedron = Polyhedron(rows, size := len(question.names))
    if (box := polyhedron.box()) is None:
        assert expected.points == 0
        return False
    loops = polyhedron.loops(formulas.random.sample(range(size), size), box)
    outer = formulas.random.randint(1, size)
    long = Layout(outer, "long" if outer < size else "short")
    layout = formulas.random.choice([Layout(outer), long, long, Layout(size - 1, "dealt")])
    try:
        if route == "native":
            engine = Native(question, loops, layout, formulas.random.choice(processors()))
        else:
            engine = LoopPlan(question, loops, layout, route, 1, 1).engine()
    except Unsupported:
        return False
    v = formulas.random.randrange(size)
    cut, found = formulas.random.randint(*box[v]), GridFindings()
    for low, high in ((box[v][0], cut), (cut + 1, box[v][1])):
        if low <= high:
            found.absorb(engine.visit((*box[:v], (low, high), *box[v + 1 :]), c_bool()))
    found.listed.sort()
    assert found == expected, f"seed {seed}: {asked} over {formulas.ranges}"
    return expected.points > 0


@pytest.mark.parametrize(("route", "seeds"), [("reference", 40), ("arrays", 300), ("native", 130)])
def test_an_engine_agrees_with_the_kernel_in_any_loop_order(route, seeds):
    assert sum(check(seed, route) for seed in range(seeds)) > seeds / 3


@pytest.mark.parametrize("seed", range(16))
def test_forward_differences_agree_with_python_integers(seed):
    random = Random(seed)
    centre, modulus = random.choice([0, 0, -150, 2**15, -(2**31)]), random.choice([3, 13, 1009, 32767, 2**31 - 1])
    x, y = variable("x", integer=True), variable("y", integer=True)
    roots = [random.randint(-200, 200) for _ in range(random.randint(1, 4))]
    polynomial = Term("+", x, Term("*", *(Term("+", y, x, number(-root)) for root in roots)))
    goal = Term(
        "iff", Term("<", Term("mod", polynomial, number(modulus)), number(modulus // 2)), Term("<=", polynomial, y)
    )
    ranges = {"x": range(-20, 20), "y": range(centre - 150, centre + 150)}
    values = [(a + prod(a + b - root for root in roots), b) for a, b in product(*ranges.values())]
    rows, question = constrain(Question(Claim((), goal), ("x", "y")), ranges)
    loops = (polyhedron := Polyhedron(rows, 2)).loops((0, 1), polyhedron.box())
    found = Native(question, loops, Layout(1, "long" if seed % 2 else "dealt")).visit(loops.box, c_bool())
    assert (found.points, found.violations) == (
        12_000,
        sum((p % modulus < modulus // 2) != (p <= b) for p, b in values),
    )


@pytest.mark.parametrize("seed", range(12))
def test_a_survey_agrees_with_the_kernel(seed):
    formulas = Formulas(seed)
    shared = (formulas.bound(),)
    claims = [Claim(shared[: i % 3] + claim.hypotheses, claim.goal) for i in range(8) for claim in [formulas.claim()]]
    ranges = {"unused": range(5, 3, -1), **formulas.ranges}
    if seed % 3 == 0:
        ranges["w"] = ranges["w"][:: -2 if seed % 2 else 3]
    expected = [brute_force(Question(claim, tuple(ranges)), ranges).tally(ranges) for claim in claims]
    assert survey(claims, ranges) == expected


def test_a_survey_leaves_roots_and_sums_to_the_kernel():
    n, k = variable("n", integer=True), variable("k", integer=True)
    triangle = Term("=", Term("sum", k, number(1), n, k), Term("/", Term("*", n, Term("+", n, number(1))), number(2)))
    root = Term("<", Term("sqrt", n), number(3))
    cube_root = Term(">=", Term("^", n, number(Fraction(1, 3))), number(0))
    assert survey([Claim((), goal) for goal in (triangle, root, cube_root)], {"n": range(-2, 11)}) == [
        Tally(13, 1, {"n": -2}, {"n": -2}),
        Tally(13, 4, {"n": -2}, {"n": -2}),
        Tally(13, 2, {"n": -2}, {"n": -2}),
    ]


def test_a_hypothesis_that_may_be_undefined_is_never_taken_for_linear():
    x = variable("x", integer=True)
    hypothesis = Term("<=", Term("+", x, Term("*", number(0), Term("/", number(1), x))), number(3))
    assert separate([hypothesis], ["x"]) == ({(-1, 3)}, (hypothesis,))


@pytest.mark.parametrize("seed", range(6))
def test_the_nest_compiles_for_arm_without_a_runtime_library(seed):
    from llvmlite import binding

    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    x, y = variable("x", integer=True), variable("y", integer=True)
    goal = Term(
        "<", Term("mod", Term("^", x, number(seed + 1)), Term("+", x, y)), Term("floor", Term("/", y, number(7)))
    )
    rows, question = constrain(
        Question(Claim((), goal), ("x", "y"), listing=goal), dict.fromkeys("xy", range(1, 30000))
    )
    polyhedron = Polyhedron(rows, 2)
    lowering = Lowering("xy", loops := polyhedron.loops((0, 1), polyhedron.box()))
    arm = Processor("aarch64-unknown-linux-gnu", "generic", "+neon")
    module, machine = build(
        Nest(lowering.program, loops, Layout(1), lowering.question(question), arm.register_bits), arm
    )
    assembly = machine.emit_assembly(module)
    assert "visit:" in assembly
    assert "__" not in assembly  # as in __udivti3
