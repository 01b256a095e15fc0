from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
import sympy
from random_language import SCOPE, Generator, V, alike, outcome, point
from sympy import stats
from sympy.stats.rv import RandomSymbol

from workbench.kernel.numbers import Undecided, enclosure
from workbench.kernel.terms import subterms
from workbench.kernel.values import Matrix, as_matrix
from workbench.notation import NotationError, to_text
from workbench.notation.symbolic import to_sympy

m, n, k, x, y = sympy.symbols("m n k x y")
a, A, P, v = sympy.IndexedBase("a"), *(sympy.MatrixSymbol(*of) for of in (("A", m, n), ("P", n, n), ("v", n, 1)))
X = RandomSymbol(sympy.Symbol("X"))


def test_a_round_trip_keeps_each_value(count=700):
    random, checked = Random(0), 0
    for _ in range(count):
        term, at = Generator(random).term(3), point(random)
        if 0 in (at["m"], at["n"]):  # an empty matrix over 0 is defined, but SymPy multiplies it by 1/0
            continue
        if any(part.op in ("and", "or") for part in subterms(term)):  # SymPy does not keep their order
            continue
        try:
            expression = to_sympy(term)
        except NotationError as error:
            assert "SymPy has no form" in str(error)
            continue
        with suppress(Undecided):
            if (expected := outcome(term, at)) is not None:
                assert alike(outcome(SCOPE.parse(expression), at), expected), to_text(term)
                checked += 1
    assert checked > count // 6


@pytest.mark.parametrize(
    "text",
    [
        "A^T A + 2 P - I(n) + 1",
        "P^(-1) v/3 + P^2 v",
        "v^T P v + det(P) + tr(P) + norm(A) + total(A) + ⟨v, P v⟩",
        "A[2, 1] + A[1, :] P[:, 2] + v[n]",
        "diag(v) diag(P) ⊙ v ⊘ diag(P)",
        "kron(v, A)",
        "[A, u; P, v]",
        "[x, 1; 2, y]^T",
        "prod(k, 1, n, k + x) + prod(k, 5, n, k) + sum(k, 5, n, k) + binomial(n, m)*n!",
        "diff(sin(x y), x, 2) + diff(x^3, x := y) + e^x + pi",
    ],
)
def test_sympy_computes_the_same_value(text):
    rows = {"A": [[1, 2], [3, 5]], "P": [[2, 7], [-1, 3]], "u": [[4], [1]], "v": [[2], [-3]]}
    at = {"m": 2, "n": 2, "x": Fraction(1, 2), "y": 3}
    matrices = {name: sympy.ImmutableMatrix(lines) for name, lines in rows.items()}
    sizes, reals = ({to_sympy(V[name]): sympy.Rational(at[name]) for name in names} for names in ("mn", "xy"))
    term = SCOPE.parse(text)
    result = to_sympy(term).xreplace({to_sympy(V[name]): value for name, value in matrices.items()} | sizes)
    result = result.doit().subs(reals).rewrite(sympy.Sum).doit()
    at |= {name: Matrix(*value.shape, tuple(map(int, value))) for name, value in matrices.items()}
    entries = list(result.as_explicit()) if result.is_Matrix else [result]
    expected = [float(enclosure(entry, 64).low) for entry in as_matrix(outcome(term, at)).entries]
    assert [float(entry) for entry in entries] == pytest.approx(expected)


@pytest.mark.parametrize(
    ("expression", "text"),
    [
        (sympy.sin(x) * sympy.exp(y), "exp(y)*sin(x)"),
        (sympy.E * sympy.pi, "e*pi"),
        (sympy.log(x, 2, evaluate=False), "log(x)/log(2)"),
        (sympy.Product(a[k], (k, 1, n)), "prod(k, 1, n, a(k))"),
        (sympy.Function("S")(n, 1), "S(n, 1)"),
        (sympy.Derivative(x**2 * y, x, 2), "diff(diff(y*x^2, x), x)"),
        (sympy.Subs(sympy.Derivative(k**2, k), k, y), "diff(k^2, k := y)"),
        (2 * A * P.I * v, "2*A*P^(-1)*v"),
        (A[0, n - 1] + v[m, 0], "A[1, n] + v[m + 1]"),
        (sympy.Eq(P.T, P), "P^T = P"),
        (sympy.ImmutableMatrix([[1, x], [0, 1]]), "[1, x; 0, 1]"),
        (stats.Expectation(X**2) - stats.Variance(X), "-Var(X) + E[X^2]"),
        (stats.Probability(X > 0), "Pr(X > 0)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_reading(expression, text):
    assert to_text(SCOPE.parse(expression)) == text


@pytest.mark.parametrize(
    ("expression", "cause"),
    [
        (sympy.Sum(k, (k, 5, 1)), "empty"),
        (sympy.Product(k, (k, 5, 1)), "empty"),
        (sympy.Sum(1 / k**2, (k, 1, sympy.oo)), "Infinity"),
        (sympy.Integral(x, x), "Integral"),
        (sympy.gamma(x), "gamma"),
        (sympy.Derivative(n**2, n), "real variable"),
        (sympy.IndexedBase("b")[1], "not a declared sequence"),
        (a[1, 2], "1 indices"),
        (sympy.exp(P), "exp"),
        (P ** sympy.Rational(1, 2), "whole exponent"),
        (sympy.Symbol("P") * x, "MatrixSymbol"),
        (sympy.MatrixSymbol("A", n, m), "declared as m × n"),
        (A[-1, 0], "from the end"),
        (A[0:2, :], "slices"),
        (sympy.Eq(P, 0, evaluate=False), "ZeroMatrix"),
        (stats.Expectation(stats.Normal("X", 0, 1)), "has a distribution"),
        (stats.Probability(X > 1, X > 0), "conditional"),
        (X + 1, "inside E"),
        (sympy.Symbol("x", commutative=False), "need not be real"),
        (sympy.Symbol("x", complex=True), "need not be real"),
        (sympy.Symbol("x", imaginary=True), "need not be real"),
        (sympy.Symbol("x", extended_real=True), "need not be real"),
        (sympy.IndexedBase("a", commutative=False)[1], "need not be real"),
        (sympy.Function("a", complex=True)(1), "need not be real"),
        (sympy.Subs(x * n, (x, n), (n, 1)), "one Subs for each"),  # SymPy makes it 1, and all at once it is n
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_sympy_means_otherwise_is_refused(expression, cause):
    with pytest.raises(NotationError, match=cause):
        SCOPE.parse(expression)


@pytest.mark.parametrize("text", ["A >= 0", "abs(A)", "sum(k, 1, n, k A)", "G(A)", "[1, 2; 3, 4][3, 1]"])
def test_what_sympy_cannot_say_is_refused(text):
    with pytest.raises(NotationError, match="SymPy has no form"):
        to_sympy(SCOPE.parse(text))
