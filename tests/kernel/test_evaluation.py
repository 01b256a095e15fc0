"""The value of each operator, against SymPy, mpmath and the standard library."""

import math
from contextlib import suppress
from fractions import Fraction
from itertools import product
from random import Random

import mpmath
import pytest
import sympy
from random_language import FUNCTIONS, SCOPE, Generator, V, alike, outcome, point

from workbench.kernel import intervals, numbers
from workbench.kernel.intervals import Interval, Undecided
from workbench.kernel.operators import OPERATORS
from workbench.kernel.terms import Term, number, substitute, variable
from workbench.kernel.values import Matrix, as_matrix
from workbench.notation import to_text

ARGUMENTS = [-7, -2, -1, Fraction(-1, 2), 0, Fraction(1, 1000), Fraction(1, 2), 1, Fraction(7, 5), 2, 3, 12, 40]


def value(text, **at):
    return outcome(SCOPE.parse(text), at)


def is_near(x, reference):
    low, high = map(sympy.Rational, numbers.enclosure(x, 256))
    return max(abs(low - reference), abs(high - reference)) <= sympy.Rational(1, 10**50) * (1 + abs(reference))


@pytest.mark.parametrize("row", [row for row in FUNCTIONS if row.sympy], ids=lambda row: row.op)
def test_a_function_has_sympys_value_and_its_real_domain(row):
    for xs in product(ARGUMENTS, repeat=2 if row.arity[1] is None else row.arity[1]):
        ours, function = outcome(Term(row.op, *map(number, xs)), {}), getattr(sympy, row.sympy)
        try:
            theirs = (function(*map(sympy.Rational, xs)) if xs else function).evalf(70)
        except ZeroDivisionError:
            theirs = sympy.nan
        if ours is not None:
            assert is_near(ours, theirs), xs
        elif OPERATORS[row.op].integer:  # SymPy extends these by the gamma function
            assert xs[0] < 0 or any(x.denominator > 1 for x in xs), xs
        else:
            assert not theirs.is_real, xs


def test_powers():
    for base, exponent in product(ARGUMENTS, repeat=2):
        ours, theirs = value("x^y", x=base, y=exponent), sympy.Rational(base) ** sympy.Rational(exponent)
        assert is_near(ours, theirs.evalf(70)) if theirs.is_real else ours is None, (base, exponent)


def test_circular_functions_at_multiples_of_pi():
    for name, twelfths in product(("sin", "cos", "tan"), range(-30, 31)):
        ours, theirs = value(f"{name}(p pi/12)", p=twelfths), getattr(sympy, name)(twelfths * sympy.pi / 12)
        assert is_near(ours, theirs.evalf(70)) if theirs.is_real else ours is None, (name, twelfths)


def test_divisors_and_primes():
    for x, y in product(range(-6, 13), repeat=2):
        assert (value("gcd(x, y)", x=x, y=y), value("lcm(x, y)", x=x, y=y)) == (math.gcd(x, y), math.lcm(x, y))
        assert (value("even(x)", x=x), value("odd(x)", x=x)) == (x % 2 == 0, x % 2 == 1)
    pseudoprimes = [561, 3215031751, 3825123056546413051, 318665857834031151167461]
    for n in (*range(-3, 2000), *pseudoprimes, 2**61 - 1, 2**128 + 1):
        assert value("isprime(x)", x=n) == sympy.isprime(n), n
    with pytest.raises(Undecided):  # composite, but it passes the test to every base
        value("isprime(x)", x=3317044064679887385961981)
    assert [value(f"{f}(1/2{', 2' * (f != 'isprime')})") for f in ("gcd", "lcm", "isprime")] == [None] * 3


@pytest.mark.parametrize("name", ["exp", "log", "sin", "cos", "atan", "sqrt"])
def test_an_enclosure_holds_every_value_on_its_interval(name):
    random = Random(name)
    for _ in range(300):
        scale = Fraction(2) ** random.randint(-80, 10 if name == "exp" else 80)
        low = scale * Fraction(random.randint(1 if name in ("log", "sqrt") else -999, 999), random.randint(300, 999))
        low += random.choice([0, 0, 1])
        width, bits = scale * random.choice([0, 0, Fraction(1, 10**20), 1]), random.choice([8, 64, 256])
        enclosure = getattr(intervals, name)(Interval(low, low + width), bits)
        with mpmath.workprec(1500):
            ends = [mpmath.mpf(end.numerator) / end.denominator for end in enclosure]
            for x in (low, low + width / 3, low + width):
                assert ends[0] <= getattr(mpmath, name)(mpmath.mpf(x.numerator) / x.denominator) <= ends[1], (x, bits)


def test_interval_arithmetic_holds_the_exact_result():
    random = Random(0)
    for _ in range(1000):
        x, y = (sorted(Fraction(random.randint(-99, 99), random.randint(1, 99)) for _ in range(3)) for _ in range(2))
        around, n = [Interval(ends[0], ends[2]) for ends in (x, y)], random.randint(-3, 5)
        results = [(intervals.add(*around, 8), x[1] + y[1]), (intervals.multiply(*around, 8), x[1] * y[1])]
        with suppress(Undecided):
            results.append((intervals.power(around[0], n, 8), x[1] ** n))
        assert all(low <= exact <= high for (low, high), exact in results), (x, y, n)


@pytest.mark.parametrize("text", ["log(4) = 2 log(2)", "sin(1)^2 + cos(1)^2 >= 1", "floor(log(8)/log(2)) = 3"])
def test_an_interval_that_holds_zero_decides_nothing(text):
    with pytest.raises(Undecided):
        value(text)


def inverse_power(x, n):
    return x**n if x.det() else None


def definiteness(x, strict):
    return x == x.T and (not x.rows or (x.is_positive_definite if strict else x.is_positive_semidefinite))


MATRIX_OPERATIONS = {
    "A B + 2 Q - Q/3": lambda A, B, Q, **_: A * B + 2 * Q - Q / 3,
    "A^T ⊙ B + 1": lambda A, B, **_: A.T.multiply_elementwise(B) + sympy.ones(*B.shape),
    "P^3 + P^0": lambda P, **_: P * P * P + sympy.eye(P.rows),
    "P^(-2)": lambda P, **_: inverse_power(P, -2) if P.rows else P,
    "det(P) + 10 tr(P)": lambda P, **_: P.det() + 10 * sympy.S(sum(P[i, i] for i in range(P.rows))),
    "norm(A)^2 + ⟨A, B^T⟩ + total(B)": lambda A, B, **_: sum(x * (x + y) + y for x, y in zip(A, B.T, strict=True)),
    "[A, u; P, O(n, 1)]": lambda A, u, P, **_: A.row_join(u).col_join(P.row_join(sympy.zeros(P.rows, 1))),
    "diag(v) diag(P)": lambda v, P, **_: sympy.Matrix(P.rows, 1, [v[i] * P[i, i] for i in range(P.rows)]),
    "kron(A, v)": lambda A, v, **_: sympy.kronecker_product(A, v) if A else sympy.zeros(A.rows * v.rows, A.cols),
    "A[:, 2] A[1, :] + A[m, n]": lambda A, **_: (
        A[:, 1] * A[0, :] + A[-1, -1] * sympy.ones(*A.shape) if A.rows and A.cols > 1 else None
    ),
    "max(A) - min(abs(A))": lambda A, **_: max(A) - min(map(abs, A)) if A else None,
    "rank(B A)": lambda A, B, **_: (B * A).rank(),
    "psd(P)": lambda P, **_: definiteness(P, False),
    "psd(A^T A - v v^T/9)": lambda A, v, **_: definiteness(A.T * A - v * v.T / 9, False),
    "pd(A^T A + diag(v))": lambda A, v, **_: definiteness(A.T * A + sympy.diag(*v), True),
    "A >= -1 or A != B^T": lambda A, B, **_: all(x >= -1 for x in A) or A != B.T,
}


@pytest.mark.parametrize("text", MATRIX_OPERATIONS)
def test_matrices_of_every_size_from_zero(text):
    random = Random(text)
    for at in (point(random) for _ in range(40)):
        matrices = {name: sympy.Matrix(*x.shape, x.entries) for name, x in at.items() if isinstance(x, Matrix)}
        expected = MATRIX_OPERATIONS[text](**matrices)
        if isinstance(expected, sympy.MatrixBase):
            expected = Matrix(*expected.shape, tuple(map(Fraction, expected)))
        elif not isinstance(expected, bool | None):
            expected = Fraction(expected)
        assert alike(value(text, **at), expected), at


def test_a_kernel_and_an_extension_are_bases():
    random = Random(0)
    for at in (point(random) for _ in range(100)):
        assert value("A kernel(A) = 0 and rank(kernel(A)) = n - rank(A)", **at)
        assert value("rank([v, extend(v, P)]) = rank([v, P])", **at)
        for term in map(SCOPE.parse, ("kernel(A)", "extend(v, P)")):
            assert as_matrix(outcome(term, at)).shape == tuple(outcome(size, at) for size in term.shape)


def test_a_matrix_has_the_shape_that_its_term_says():
    random, checked = Random(0), 0
    for _ in range(600):
        term, at = Generator(random).any_matrix(2), point(random)
        with suppress(Undecided):
            if (matrix := outcome(term, at)) is not None:
                assert as_matrix(matrix).shape == tuple(outcome(size, at) for size in term.shape), to_text(term)
                checked += 1
    assert checked > 200


def test_binders_sequences_and_expectations():
    random = Random(0)
    for at in (point(random) for _ in range(60)):
        a = [at["a"].get((k,), 0) for k in range(at["p"], at["n"] + 3)]
        assert value("sum(k, p, n + 2, a(k))", **at) == sum(a)
        assert value("prod(k, p, n + 2, a(k) + 1)", **at) == math.prod(x + 1 for x in a)
        assert value("forall(k, p, n + 2, a(k) >= 0)", **at) == all(x >= 0 for x in a)
        assert value("exists(k, p, n + 2, a(k) < 0)", **at) == any(x < 0 for x in a)
        rows = [row for row in zip(at["Pr"], at["X"], at["Y"], strict=True) if row[0]]
        mean_x, mean_y = (sum(row[0] * row[i] for row in rows) for i in (1, 2))
        assert value("Var(X)", **at) == sum(p * x * x for p, x, _ in rows) - mean_x**2
        assert value("Cov(X, Y)", **at) == sum(p * x * y for p, x, y in rows) - mean_x * mean_y
        assert value("Pr(X > E[Y])", **at) == sum(p for p, x, _ in rows if x > mean_y)
        assert (value("E[1/X]", **at) is None) == any(x == 0 for _, x, _ in rows)


def test_substitution_captures_nothing():
    """The values mention j, k and x, which the binders bind."""
    random, checked = Random(0), 0
    for _ in range(600):
        generator, at = Generator(random), point(random) | {"j": 2, "k": -1}
        term = generator.term(3)
        generator.indices += [variable(name, integer=True) for name in "jk"]
        values = {V["p"]: generator.index(), V["y"]: generator.number(1), V["x"]: generator.number(1)}
        values[V["A"]] = Term("transpose", V["B"])
        values[V["P"]] = Term("product", V["B"], V["A"])
        with suppress(Undecided):
            changed = {x.value: outcome(new, at) for x, new in values.items()}
            if None not in changed.values() and numbers.whole(changed["p"]) is not None:
                assert alike(outcome(substitute(term, values), at), outcome(term, at | changed)), (term, values)
                checked += 1
    assert checked > 250
