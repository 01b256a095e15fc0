"""The laws of analysis and of whole numbers, against mpmath. Run this file with a count for a longer trial."""

import math
import operator
import sys
from contextlib import suppress
from fractions import Fraction
from itertools import product
from random import Random

import mpmath
import pytest
import sympy
from random_language import SCOPE

from workbench.kernel.domains import definedness
from workbench.kernel.evaluation import RELATIONS, Undefined, evaluate
from workbench.kernel.laws import LAWS
from workbench.kernel.numbers import Undecided
from workbench.kernel.series import DEGREE
from workbench.kernel.taylor import Stretch, TaylorBox, cover
from workbench.kernel.terms import TRUE, Term, compare, number, subterms, variable
from workbench.kernel.theories.elementary import PI

X, Y = (variable(name, integer=False) for name in "xy")
mp = mpmath.mp.clone()
mp.dps = 120
CLOSE = mp.mpf(10) ** -90
EDGES = [-3, -1, Fraction(-1, 2), Fraction(-1, 10**9), 0, Fraction(1, 10**9), Fraction(1, 3), 1, 2, 40]
WHOLE = [-6, -1, 0, 1, 2, 3, 4, 9, Fraction(1, 2)]


def real(x):
    return mp.mpf(Fraction(x).numerator) / Fraction(x).denominator


def counted(function):
    return lambda *xs: function(*map(int, xs)) if all(map(mp.isint, xs)) else 0


FUNCTIONS = {
    "+": lambda *xs: sum(xs),
    "*": lambda *xs: math.prod(xs),
    "neg": operator.neg,
    "/": operator.truediv,
    "^": mp.power,
    "mod": operator.mod,
    "abs": abs,
    "min": min,
    "max": max,
    "pi": lambda: +mp.pi,
    "factorial": counted(math.factorial),
    "binomial": counted(lambda n, k: math.comb(n, k) if k >= 0 or n < 0 else 0),
    "gcd": counted(math.gcd),
    "lcm": counted(math.lcm),
    "isprime": counted(sympy.isprime),
    "and": lambda *ps: all(ps),
    "or": lambda *ps: any(ps),
    "not": operator.not_,
    "implies": lambda p, q: not p or q,
    "if": lambda test, then, otherwise: then if test else otherwise,
    **{op: getattr(mp, op) for op in ("exp", "log", "sin", "cos", "atan", "sqrt", "floor", "tanh")},
}


def reference(term, at):
    """The total value: 0 where a function has no real one. Numbers that are close count as equal."""
    if term in at or term.op == "num":
        return at[term] if term in at else real(term.value)
    args = [reference(arg, at) for arg in term.args]
    if term.op in RELATIONS:
        gap = args[0] - args[1]
        return RELATIONS[term.op](0 if abs(gap) <= CLOSE * max(1, abs(args[0])) else gap, 0)
    with suppress(ZeroDivisionError, ValueError):
        value = FUNCTIONS[term.op](*args)
        if term.op in ("sin", "cos"):
            return mp.chop(value, CLOSE)  # at a multiple of π, a root would make much of the rounding
        if term.boolean or (not isinstance(value, mp.mpc) and mp.isfinite(value)):
            return value if term.boolean else mp.mpf(value)
    return mp.mpf(0)


INSTANCES = [
    ("tangent", "exp(x); exp(y)", EDGES),
    ("tangent", "log(x); log(y)", EDGES),
    ("logarithms", "x; y", EDGES),
    ("logarithms", "x*y; exp(x)/y", EDGES),
    ("logarithms", "x^y; sqrt(y^2)", EDGES),
    ("logarithms", "(x^2)^y; 1", EDGES[:-1]),
    ("angle", "x + y", EDGES),
    ("angle", "-x", EDGES),
    ("angle", "pi*x", [*EDGES, -2, 3]),
    ("angle", "atan(x)", EDGES),
    ("alternation", "x", WHOLE),
    ("factorials", "factorial(x)", WHOLE),
    ("factorials", "binomial(x, y)", WHOLE),
    ("factorials", "binomial(x, 0)", WHOLE),
    ("factorials", "binomial(x, x)", WHOLE),
    ("pascal", "x; y", WHOLE),
    ("stirling", "x", [*WHOLE, 100, 5000]),
    ("euclid", "x; y; x*y - 1", WHOLE),
    ("common-factor", "x; y; x*y - 1", WHOLE),
    ("gcd-lcm", "x; y", WHOLE),
    ("prime-factors", "x*y; x; y", WHOLE),
]


@pytest.mark.parametrize(("name", "texts", "values"), INSTANCES)
def test_a_law_holds_at_the_edges_of_its_domain(name, texts, values):
    law = LAWS[name](*(SCOPE.parse(text) for text in texts.split("; ")))
    assert law is not TRUE
    for point in product(map(real, values), repeat=len(law.free)):
        assert reference(law, dict(zip(sorted(law.free, key=str), point, strict=True))), point


def function(random, depth, unknowns=(X,)):
    """Often with a zero, a pole or a corner at one of the points where pieces begin."""
    if not depth:
        return random.choice([*unknowns * 4, Term("pi"), *map(number, (1, -1, 2, Fraction(1, 3)))])
    op = random.choice(
        ["+", "+", "*", "/", "^", "neg", "exp", "log", "sin", "cos", "atan", "sqrt", "abs", "max", "tanh"]
    )
    first, second = (function(random, random.randrange(depth), unknowns) for _ in range(2))
    if op == "^":
        return Term(op, first, random.choice([second, *map(number, (2, 3, -1, -2, Fraction(1, 3), Fraction(-3, 2)))]))
    return Term(op, first, second) if op in ("+", "*", "/", "max") else Term(op, first)


def piece(random):
    length = random.choice((1, -1)) * Fraction(2) ** random.randint(-6, 1)
    if random.random() < 0.25:
        return Stretch(0, length * 64, unbounded=True, cuts=random.randrange(4))
    start = random.choice([0, 0, 1, -1, Fraction(7, 5), PI])
    return Stretch(start, length * (random.random() > 0.05), marked=random.random() < 0.7, cuts=random.randrange(6))


def test_a_taylor_form_encloses_its_function(count=900):
    random, checked = Random(1), 0
    for _ in range(count):
        pieces = {x: piece(random) for x in (X, Y)[: random.choice((1, 1, 2))]}
        term = function(random, 4, tuple(pieces))
        try:
            form = TaylorBox(pieces, {}, random.random() < 0.5, lambda _: None).form(term)
        except Undecided:
            continue
        for _ in range(3):
            ts = [real(random.choice((1, Fraction(1, 7), Fraction(9, 10), Fraction(1, 60)))) for _ in pieces]
            starts = {x: +mp.pi if p.start is PI else real(p.start) for x, p in pieces.items()}
            at = {
                x: starts[x] + real(p.length) * (1 / t if p.unbounded else t)
                for (x, p), t in zip(pieces.items(), ts, strict=True)
            }
            if any(abs(reference(x.args[0], at)) > 200 for x in subterms(term) if x.op in ("exp", "tanh")) or any(
                abs(reference(x.args[1], at)) > 30 for x in subterms(term) if x.op == "^"
            ):
                break  # too large or too small for the reference to be exact enough
            value = reference(term, at)
            slack = CLOSE * max(1, abs(value))
            low = high = 0
            for m, ends in form.terms.items():
                power = math.prod(t ** real(Fraction(k, DEGREE)) for t, k in zip(ts, m, strict=False))
                spare = m[len(ts) :]  # each is anything in (0, 1]
                reach = [0 if max(spare) > 0 else 1, mp.inf if min(spare) < 0 else 1]
                corners = [end * power * factor / form.scale if end else 0 for end in ends for factor in reach]
                low, high = low + min(corners), high + max(corners)
            assert low - slack <= value <= high + slack, (term, pieces, ts)
            assert abs(value) < CLOSE or mp.sign(value) in form.signs(), (term, pieces, ts)
            checked += 1
    assert checked > count


def limited(work):
    spent = [0]

    def tick(more):
        spent[0] += more
        if spent[0] > work:
            raise TimeoutError

    return tick


def test_what_taylor_forms_cover_is_true_everywhere(count=250):
    random, proved = Random(2), 0
    points = [*EDGES, -40, *(Fraction(k, 7) for k in range(-20, 21))]
    for _ in range(count):
        low = number(random.choice((-1, 0, 1)))
        inside = compare(X, random.choice([">", ">="]), low)
        formula = Term(
            "implies", inside, compare(function(random, 3), random.choice(["<", "<=", "!="]), function(random, 2))
        )
        with suppress(Undecided, TimeoutError):
            cover(formula, TRUE, [compare(X, "=", low), compare(X, "=")], limited(15_000))
            weak = Term("or", formula, compare(formula.args[1].args[0], "=", formula.args[1].args[1]))
            for x in (x for x in points if abs(x) < 3):  # a strict comparison may be too close for the reference
                assert reference(formula if x in (-1, 0, 1) else weak, {X: real(x)}), (formula, x)
            proved += 1
    assert proved > count // 10


@pytest.mark.parametrize(
    "text",
    [
        "exp(x) > 1 + x",  # at one point,
        "exp(x) >= 1 + x + 1/10^30",  # on a short piece,
        "sin(x - 7/5)^2 > 0 or x > 2 or x < 0",  # at a point where no piece begins,
        "x <= 1 or log(x) < 1000",  # far out,
        "x <= 1 or log(x) > x^(1/60)",
        "x <= 1 or exp(x/1000) > x^20",
        "x <= 0 or exp(-x) > 1/10^400",
        "x <= 0 or atan(x) < pi/2 - 1/10^20",
        "x <= 0 or x^2*sin(1/x) >= 0 or x > 1/1000",  # again and again,
        "x >= 1 or x <= -1 or sin(x)/x > 1/2",  # or because 0/0 counts as 0
    ],
)
def test_a_formula_that_fails_somewhere_is_not_covered(text):
    with pytest.raises(Undecided):
        LAWS["taylor"](SCOPE.parse(text), TRUE, compare(X, "="), compare(X, "=", number(1)))


def test_an_equation_gives_an_unknown_its_value_and_stays_a_condition():
    formula, equation = SCOPE.parse("y > 0"), SCOPE.parse("y = exp(x^2)")
    assert LAWS["taylor"](formula, equation, compare(X, "=")) is Term("implies", equation, formula)


@pytest.mark.parametrize(
    ("text", "a", "b"),
    [
        ("exp(x)*sin(x)", -1, 2),
        ("log(x)", "1/100", 3),
        ("x^3", 1, 1),
        ("atan(1/x)", -1, 1),
        ("abs(x)", -1, 2),
        ("sqrt(x)", 0, 4),
        ("1/x", 2, 1),
    ],
)
def test_some_point_meets_the_mean_value_law(text, a, b):
    """Either 0, where the chain rule fails, or a point that mpmath finds."""
    body, (a, b) = SCOPE.parse(text), map(Fraction, (a, b))
    point = Term("mean", X, number(a), number(b), body)

    def f(x):
        return reference(body, {X: x})

    def holds_at(x):
        return reference(without_defined(LAWS["mean-value"](point)), {point: x})

    if a <= 0 <= b and text != "exp(x)*sin(x)":
        assert holds_at(real(0))
        assert not holds_at(real(b) / 3)
    elif a < b:
        slope = (f(real(b)) - f(real(a))) / real(b - a)
        assert holds_at(mp.findroot(lambda x: mp.diff(f, x) - slope, (real(a), real(a + b) / 2), solver="anderson"))
        assert not holds_at(real(a + b) / 2)
    else:
        assert holds_at(real(a))


def without_defined(term):
    if term.op == "defined":
        return without_defined(definedness(term.args[0]))
    return Term(term.op, *map(without_defined, term.args), value=term.value) if term.boolean else term


def test_lucas_s_test_passes_no_composite_number():
    passed = set()
    for n in [*range(3, 120), 561, 1105]:
        factors = [number(q) for q, k in sympy.factorint(n - 1).items() for _ in range(k)]
        for a in range(min(n, 25)):
            with suppress(ValueError):
                LAWS["lucas"](number(n), number(a), *factors)
                passed.add(n)
    assert passed == set(sympy.primerange(3, 120))


def test_lucas_s_test_asks_that_the_factors_be_prime():
    law = LAWS["lucas"](number(561), number(2), number(560))  # 561 is 3·11·17
    assert law.args[0] is Term("isprime", number(560))
    with pytest.raises(ValueError, match="factors"):
        LAWS["lucas"](number(7), number(3), number(2))


def test_a_remainder_is_found_without_writing_out_the_powers():
    random = Random(3)
    for _ in range(200):
        a, b, m = (random.randint(-9, 9) for _ in range(3))
        j, k = random.randint(0, 30), random.randint(-1, 30)
        term = SCOPE.parse(f"mod(({a})^{j}*3 - (({b})^({k}) + 1)^2, {m})")
        if m and (b or k >= 0):
            assert evaluate(term, {}) == (a**j * 3 - (Fraction(b) ** k + 1) ** 2) % m
        else:
            with pytest.raises(Undefined):
                evaluate(term, {})
    assert evaluate(SCOPE.parse("mod(7^(10^18) + 1, 1000003)"), {}) == pow(7, 10**18, 1000003) + 1


@pytest.mark.parametrize(
    ("body", "slope"),
    [
        ("sqrt(x^2)", None),
        ("sqrt(x)", None),
        ("sqrt(x)^2", None),
        ("x^(3/2)", None),
        ("if(x = 0, 0, x)", 1),
        ("abs(x)^(1/3)", None),
        ("sqrt(x^4) + x", 1),
        ("abs(x)^(3/2)", 0),
        ("if(x = 0, 0, x^2*sin(1/x))", 0),
        ("if(x = 0, 1, sin(x)/x) - 3*x", -3),
        ("if(x > 0, 1, 0)", None),
    ],
)
def test_a_derivative_is_a_limit_where_the_chain_rule_says_nothing(body, slope):
    with suppress(Undefined):
        assert evaluate(SCOPE.parse(f"diff({body}, x)"), {"x": 0}) == slope
        return
    assert slope is None


if __name__ == "__main__":
    test_a_taylor_form_encloses_its_function(int(sys.argv[1]))
    test_what_taylor_forms_cover_is_true_everywhere(int(sys.argv[1]) // 4)
