"""Every engine against the kernel's evaluation over the plain, unpruned box, on seeded random questions."""

import re
from ctypes import c_bool
from fractions import Fraction
from itertools import product
from math import prod
from random import Random

import pytest
from random_grids import Formulas, brute_force, processors, visited_in_two

from workbench.grid import Tally, survey
from workbench.grid.arrays import Arrays
from workbench.grid.inequalities import separate
from workbench.grid.loops import Layout, Polyhedron
from workbench.grid.lowering import Lowering
from workbench.grid.native import Native, Processor, build
from workbench.grid.nest import Nest
from workbench.grid.planning import LoopPlan, constrain
from workbench.grid.program import Unsupported
from workbench.grid.question import Question
from workbench.grid.rewriting import rewritten
from workbench.grid.search import Search
from workbench.kernel.terms import COMPARISONS, Claim, Term, number, variable
from workbench.notation import read_claim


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
    found = visited_in_two(engine, box, formulas.random)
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


def test_a_survey_takes_roots_and_sums():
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
    nest = Nest(lowering.program, loops, Layout(1), lowering.question(question), arm.register_bits)
    assembly = arm.machine().emit_assembly(build(nest.text(), arm.machine()))
    assert "visit:" in assembly
    assert "__" not in assembly  # as in __udivti3


@pytest.mark.parametrize("seed", range(40))
def test_comparisons_multiplied_out_by_branch_keep_their_values(seed, monkeypatch):
    monkeypatch.setattr("workbench.grid.rewriting.GAIN", 10**9)
    formulas = Formulas(seed)
    pick = formulas.random.choice

    def side():
        shared, own = formulas.number(1), (Term("*", number(pick([1, 4, -6])), formulas.number(1)) for _ in range(2))
        return Term("+", shared, Term("*", pick(formulas.variables), Term("if", formulas.truth(0), *own)))

    asked = Question(Claim((), Term(pick(COMPARISONS), side(), side())), tuple(formulas.ranges))
    rows, question = constrain(asked, formulas.ranges)
    polyhedron = Polyhedron(rows, size := len(question.names))
    loops = polyhedron.loops(formulas.random.sample(range(size), size), polyhedron.box())
    lowering = Lowering(question.names, loops)
    lowered = rewritten(lowering.program, lowering.question(question))
    found = Arrays(lowering.program, loops, [(question, lowered)]).visit(loops.box, c_bool())
    assert found == brute_force(asked, formulas.ranges)


@pytest.mark.parametrize("kind", [Nest, Search])
def test_the_discrete_operators_compile_for_arm_without_a_runtime_library(kind):
    from llvmlite import binding

    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    goal = (
        "exists(k, 1, 9 x y, isprime(2^40 x + k) or gcd(k, y) = floor(sqrt(2^33 k)) + binomial(x, y) + mod(2^35 x, k))"
    )
    asked = Question(read_claim(goal, integers="x y")[0], ("x", "y"))
    rows, question = constrain(asked, dict.fromkeys("xy", range(1, 30)))
    polyhedron = Polyhedron(rows, 2)
    lowering = Lowering("xy", loops := polyhedron.loops((0, 1), polyhedron.box()))
    program, lowered = lowering.program, lowering.question(question)
    text = (Nest(program, loops, Layout(1), lowered, 128) if kind is Nest else Search(program, loops, lowered)).text()
    machine = Processor("aarch64-unknown-linux-gnu", "generic", "+neon").machine()
    assembly = machine.emit_assembly(build(text, machine))
    assert "passes_miller" in assembly
    assert "__" not in assembly and not re.search(r"\bbl\s+sqrt", assembly)
