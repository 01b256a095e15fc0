"""Whole proofs without a formula string."""

import pytest
from sympy import Eq, Function, Ge, IndexedBase, Matrix, MatrixSymbol, Piecewise, Rational, Sum, Symbol, Trace, symbols

from workbench import Paper, prove, step, verify
from workbench.errors import InputError
from workbench.notation import to_text

n, k, M = symbols("n k M", integer=True)
x, y, s = symbols("x y s")
f = Function("f")


def only(paper):
    return list(verify(paper, grid=3).results.values())[-1]


@pytest.mark.parametrize(
    ("assumptions", "sort", "hypotheses"),
    [
        ({}, "real", []),
        ({"positive": True}, "real", ["z > 0"]),
        ({"nonzero": True}, "real", ["z != 0"]),
        ({"integer": True, "nonpositive": True}, "int", ["z <= 0"]),
        ({"odd": True, "negative": True}, "int", ["z < 0", "odd(z)"]),
    ],
)
def test_assumptions_are_hypotheses_of_the_statements_that_have_the_symbol(assumptions, sort, hypotheses):
    z = Symbol("z", **assumptions)
    paper = Paper("p", symbols=[z, Symbol("unused", positive=True)])
    paper.result("r", Ge(z**2 + 1, 2 * z, evaluate=False))
    result = only(paper)
    assert (result.verdict, [v.op for v in result.claim.variables]) == ("proved", [sort])
    assert [*map(to_text, result.hypotheses)] == hypotheses
    assert ("SymPy symbols" in result.why) == bool(hypotheses)


def test_a_symbol_that_is_declared_by_name_brings_no_hypothesis():
    p = Symbol("p", positive=True)
    assert prove(p**3 + 1 >= p, reals=[p]).verdict == "proved"
    assert prove(p**3 + 1 >= p, reals="p").verdict == "refuted"


def test_definitions_lets_and_cases():
    paper = Paper("p", reals=[x, y])
    paper.define(Eq(f(x), Piecewise((x, x >= 0), (0, True))))
    with paper.result("r", f(x - y) >= x - y) as proof:
        proof.let(Eq(s, x - y))
        proof.case(s >= 0).fact(Eq(f(s), s))
        proof.case(s < 0).chain(f(s), step(("=", 0)), step((">=", s)))
    assert only(paper).verdict == "proved"


def test_opaque_quantities_and_witnesses():
    λ = Symbol("λ")
    paper = Paper("p", integers=[M, n])
    paper.opaque(f(n))
    paper.opaque(λ, arguments=[M])
    paper.cite("value", Eq(λ, M / 2), source="A book")
    paper.result("twice", Eq(2 * λ, M)).use("value")
    paper.erratum("positive", λ > 0, witness={M: 0})
    paper.erratum("rising", f(n) > n, witness={n: 1, f(1): Rational(1, 2)})
    results = verify(paper).results
    assert [result.verdict for result in results.values()] == ["proved", "refuted", "refuted"]
    assert results["p/positive"].witness["M"] == 0


def test_sums_and_induction():
    paper = Paper("p", symbols=[n])
    paper.result("r", Eq(Sum(2 * k - 1, (k, 1, n)), n**2), assume=n >= 0).induction(n)
    assert only(paper).verdict == "proved"


def test_sequences_and_matrices():
    a, A, B = IndexedBase("a"), MatrixSymbol("A", n, n), MatrixSymbol("B", n, n)
    paper = Paper("p", symbols=[a, A], matrix=[B])
    paper.result("sum", Sum(a[k] ** 2, (k, 1, 2)) >= 2 * a[1] * a[2])
    paper.result("trace", Eq(Trace(A * B), Trace(B * A), evaluate=False))
    paper.erratum("commute", Eq(A * B, B * A), witness={A: Matrix([[0, 1], [0, 0]]), B: Matrix([[1, 0], [0, 0]])})
    assert [result.verdict for result in verify(paper).results.values()] == ["proved", "proved", "refuted"]


@pytest.mark.parametrize(
    ("mistake", "message"),
    [
        (lambda paper: paper.result("r", n**2 >= 0), r"collapsed .* Eq\(left, right, evaluate=False\)"),
        (lambda paper: paper.result("r", x + 1 == x), "Eq in place of =="),
        (lambda paper: paper.define(x + 1), "a definition is an equation"),
        (lambda paper: paper.define(Eq(f(x + 1), x)), "expected a SymPy symbol"),
        (lambda paper: paper.define(Eq(x, 1)), "already a real variable"),
        (lambda paper: paper.erratum("e", x > 0, witness={x + 1: 0}), "expected a SymPy symbol"),
        (lambda paper: paper.result("r", x > 0, reals=[k]), "is an integer, but is among the reals"),
        (lambda paper: paper.result("r", x > 0, symbols=[Symbol("q", rational=True)]), "no hypothesis of the notation"),
        (lambda paper: paper.result("r", x > 0, symbols=["y"]), "expected a SymPy symbol, not str"),
        (lambda paper: paper.result("r", x > 0, integers=[MatrixSymbol("A", 2, 2)]), "give it to symbols="),
    ],
)
def test_mistakes_are_named(mistake, message):
    with pytest.raises(InputError, match=rf"test_in_sympy.py:\d+: .*{message}"):
        mistake(Paper("p", symbols=[n, x]))
