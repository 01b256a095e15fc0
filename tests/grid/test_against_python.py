"""Whole runs against plain Python: long loops, ragged bounds and values at the ends of a width."""

import operator
import re
from collections import Counter
from fractions import Fraction
from itertools import product
from math import ceil, floor
from random import Random

import pytest

from workbench import enumerate_claim
from workbench.grid import differences, native, orders, planning, running

EDGES = [2**7, 2**15, 2**16, 2**31, 2**32, 2**61, 2**63, 2**64, 2**127]
SHAPES = [(2500,), (3, 700), (300, 9), (70, 70), (2, 5, 260), (1, 40, 1, 66), (3, 3, 3, 3, 3, 8), (2,) * 9]

# A formula as the workbench reads it, and as Python does.
NUMBERS = [
    *[(f"({{}} {op} {{}})",) * 2 for op in "++--**"],
    *[("mod({}, {})", "({} % {})")] * 3,
    *[("floor(({})/({}))", "({} // {})")] * 2,
    ("ceil(({})/({}))", "ceil(Fraction({}, {}))"),
    ("floor(({0})/3 - ({0})/({1}))", "floor(Fraction({0}, 3) - Fraction({0}, {1}))"),
    ("min({}, {})",) * 2,
    ("max({}, {})",) * 2,
    ("abs({} - {})",) * 2,
    ("({})^2", "({})**2"),
    ("if(odd({0}), {1}, -({0}))", "({1} if {0} % 2 else -({0}))"),
]


class Problem:
    def __init__(self, seed):
        self.random = random = Random(seed)
        self.ranges = {}
        for name, size in zip("abcdefghk", random.choice(SHAPES), strict=False):
            edge = random.choice(EDGES[: random.choice([2, 4, 6])])
            low = random.choice([0, 1, -size // 2, -size // 2, edge - size, 1 - edge, edge - size // 2])
            self.ranges[name] = range(low, low + size)

    def constant(self):
        pick = self.random.choice
        return pick([1, 1, 1, -1]) * pick([2, 3, 7, 10, 641, pick(EDGES) + pick([-1, 0, 1])])

    def number(self, depth):
        if depth == 0:
            return (self.random.choice([*self.ranges] * 2 + [f"({self.constant()})"]),) * 2
        left = self.number(depth - 1)
        right = (
            (f"({self.constant()})",) * 2 if self.random.random() < 0.3 else self.number(self.random.randrange(depth))
        )
        return tuple(form.format(x, y) for form, x, y in zip(self.random.choice(NUMBERS), left, right, strict=True))

    def somewhere(self, python):
        try:
            return eval(python, globals() | {name: self.random.choice(r) for name, r in self.ranges.items()})
        except ZeroDivisionError:
            return 0

    def condition(self, depth):
        """One that tends to hold at some points and fail at others."""
        text, python = self.number(depth)
        if self.random.random() < 0.4:  # sensitive to every bit
            text, python = f"mod({text}, 251)", f"{python} % 251"
        relation = f" {self.random.choice(['<=', '>=', '<', '!='])} {self.somewhere(python)}"
        return text + relation, python + relation

    def linear(self):
        weights = [1, -1, 0, 0, 2, -7, 1000, -(2**33) - 1]
        text = " + ".join(f"({self.random.choice(weights)})*{name}" for name in self.ranges)
        return (f"{text} <= {self.somewhere(text)}",) * 2

    def function(self, python):
        compiled = eval(
            f"lambda {', '.join(self.ranges)}: {python}", {"ceil": ceil, "floor": floor, "Fraction": Fraction}
        )

        def value(at):
            try:
                return compiled(*at)
            except ZeroDivisionError:
                return None

        return value


def check(seed):
    problem = Problem(seed)
    random, ranges = problem.random, problem.ranges
    hypotheses = [problem.linear() for _ in range(random.randrange(3))]
    hypotheses += [problem.condition(1) for _ in range(random.randrange(2))]
    goal, (extra, python) = problem.condition(3), problem.number(2)
    inside, holds = problem.function(" and ".join(["True", *(h for _, h in hypotheses)])), problem.function(goal[1])
    points = list(filter(inside, product(*ranges.values())))
    bad, listed = [at for at in points if not holds(at)], []
    values = dict(zip(points, map(problem.function(python), points), strict=True))
    asked = random.choice([
        {}, {}, {"by": f"mod({extra}, 5)"}, {"extremes": extra},
        {"where": f"odd({extra})", "on_point": lambda point: listed.append(tuple(point.values()))},
    ])  # fmt: skip
    mentions = [f"{name} = {name}" for name in ranges]
    result = enumerate_claim(goal[0], ranges, assume=[h for h, _ in hypotheses] + mentions, **asked)

    assert (result.points, result.violations) == (len(points), len(bad))
    assert result.example == (dict(zip(ranges, points[0], strict=True)) if points else None)
    assert result.witness == (dict(zip(ranges, bad[0], strict=True)) if bad else None)
    if "by" in asked:
        expected = Counter(None if x is None else x % 5 for x in values.values())
        assert {row.values[0]: row.points for row in result.cases if row.points} == expected
    if "extremes" in asked and (defined := [at for at in points if values[at] is not None]):
        for found, pick in ((result.minimum, min), (result.maximum, max)):
            assert (tuple(found.at.values()), found.value) == (at := pick(defined, key=values.get), values[at])
    if "where" in asked:
        assert listed == [at for at in points if (values[at] or 0) % 2]


@pytest.mark.parametrize("seed", range(40))
def test_a_run_agrees_with_python(seed, monkeypatch):
    if seed % 4:
        monkeypatch.setattr(planning, "WORTH_COMPILING", 0)
        monkeypatch.setattr(orders, "LONG_LOOP", [1, 8, 64][seed % 3])
        monkeypatch.setattr(differences, "MIN_ROUNDS", 2)
    if seed % 5 == 0:
        monkeypatch.setattr(running, "VISIT_SECONDS", 1e-7)
    check(seed)


@pytest.mark.parametrize("seed", range(12))
def test_floors_stepped_in_one_long_loop_agree_with_python(seed, monkeypatch):
    monkeypatch.setattr(planning, "WORTH_COMPILING", 0)
    monkeypatch.setattr(differences, "MIN_ROUNDS", 3)
    random = Random(seed)
    low = random.choice([-3000, 1 - 2**15, 2**15 - 5003, 2**31 - 5003, -(2**40)])
    j, k, m = (random.choice([2, 3, 4, 5, 6, 7, 12, 64, 1009]) for _ in range(3))
    shift, degree, values = (
        random.randint(-9, 9) - low * random.randrange(2),
        random.randint(1, 3),
        range(low, low + 5003),
    )
    result = enumerate_claim(
        f"mod(floor(((n + ({shift}))^{degree} - n)/{j})*mod(n^2 + 1, {k}) + floor(floor(-n/{m})/{k}), 251) < 125",
        {"n": values},
    )
    bad = [n for n in values if (((n + shift) ** degree - n) // j * ((n * n + 1) % k) + -n // m // k) % 251 >= 125]
    assert (result.points, result.violations) == (len(values), len(bad))
    assert result.witness == ({"n": bad[0]} if bad else None)


@pytest.mark.parametrize("seed", range(16))
def test_wide_values_are_compared_with_constants_exactly(seed, monkeypatch):
    monkeypatch.setattr(planning, "WORTH_COMPILING", 0)
    random, build, programs = Random(seed), native.build, []
    monkeypatch.setattr(native, "build", lambda text, machine: programs.append(text) or build(text, machine))
    edge = random.choice([1, -1]) * 2 ** random.choice([15, 31, 32, 63, 64, 65, 127, 192]) + random.randint(-12, 12)
    relation, holds = random.choice(
        [("<", operator.lt), ("<=", operator.le), (">", operator.gt), (">=", operator.ge), ("!=", operator.ne)]
    )
    ranges = {"x": range(-12, 13), "y": range(-6, 7)}
    bound, points = edge - random.randint(-9, 9), list(product(*ranges.values()))
    result = enumerate_claim(f"x != y and mod(x*y, y + ({edge})) {relation} {bound}", ranges)
    assert result.violations == sum(x == y or not holds(x * y % (y + edge), bound) for x, y in points)
    result = enumerate_claim("x != y", ranges, extremes=f"(2^40*x + y)/(2^30 + x*y + {seed})")
    assert result.maximum.value == max(Fraction(2**40 * x + y, 2**30 + x * y + seed) for x, y in points)
    assert not any(re.search(r"x i\d{3}>", program) for program in programs)


@pytest.mark.parametrize("bits", [64, 100, 127])
def test_a_comparison_that_llvm_gets_wrong_in_a_vector_of_one_lane(bits, monkeypatch):
    monkeypatch.setattr(planning, "WORTH_COMPILING", 0)
    result = enumerate_claim(f"x != y and mod(x*y, y - 2^{bits}) <= 10 - 2^{bits}", dict.fromkeys("xy", range(-9, 9)))
    pairs = product(range(-9, 9), repeat=2)
    assert result.violations == sum(x == y or x * y % (y - 2**bits) > 10 - 2**bits for x, y in pairs)
