import random
from contextlib import suppress
from fractions import Fraction

import pytest
import random_language
import sympy

from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Surd, Undecided, sign, subtract
from workbench.kernel.terms import COMPARISONS, FALSE, TRUE, Term, number, subterms, variable
from workbench.notation import NotationError, Scope, number_term, number_text, to_latex, to_text
from workbench.notation.symbolic import from_sympy, to_sympy

SCOPE = Scope("n k", "x y").define("f(t) = t - y").define("d = n - k").define("p(t) = t > x")
LEAVES = [*SCOPE.variables.values(), *map(number, (0, 1, 2, Fraction(5, 4)))]
ARITIES = {"+": (2, 3), "*": (2, 3), "min": (2, 3), "max": (2,), "/": (2,), "^": (2,), "mod": (2,)}


def random_term(rng, depth, boolean=False, leaves=LEAVES):
    def part(boolean=False):
        return random_term(rng, rng.randrange(depth), boolean, leaves)

    if not depth:
        return rng.choice([TRUE, FALSE, Term("<", *rng.sample(leaves, 2))] if boolean else leaves)
    if boolean:
        op = rng.choice([*COMPARISONS, "and", "or", "implies", "iff", "not", "even", "odd", "defined", "if", "p"])
    else:
        op = rng.choice([*ARITIES, "+", "*", "neg", "neg", "abs", "floor", "ceil", "sqrt", "if", "sum", "f", "d"])
    if op in SCOPE.definitions:
        return Term("call", part(), part(), value=SCOPE.definitions[op])
    if op == "if":
        return Term(op, part(True), part(boolean), part(boolean))
    if op == "sum":
        return Term(op, variable("k", True), rng.choice(LEAVES[:2]), rng.choice(LEAVES[:2]), part())
    count = 2 if op in (*COMPARISONS, "and", "or", "implies", "iff") else rng.choice(ARITIES.get(op, (1,)))
    return Term(op, *(part(op in ("and", "or", "implies", "iff", "not")) for _ in range(count)))


def samples(count, depth, **options):
    rng = random.Random(0)
    for _ in range(count):
        point = {"n": rng.randint(-3, 3), "k": rng.randint(-3, 3), "x": Fraction(rng.randint(-5, 5), 2), "y": 2}
        yield random_term(rng, depth, rng.random() < 0.4, **options), point


def value(term, point):
    try:
        return evaluate(term, point)
    except (Undefined, Undecided):
        return None


def same(x, y):
    return x is y if x is None or y is None else sign(subtract(x, y)) == 0


def test_text_reads_back_to_the_same_term():
    for term, _ in samples(2000, 5):
        assert SCOPE.parse(to_text(term)) is term


def test_negative_and_fractional_numbers_keep_their_value():
    leaves = [LEAVES[0], *map(number, (-2, Fraction(1, 3), Fraction(-1, 2), Fraction(3, 2)))]
    for term, point in samples(1000, 3, leaves=leaves):
        assert same(value(SCOPE.parse(to_text(term)), point), value(term, point)), to_text(term)


@pytest.mark.parametrize(
    "text", ["-x*y + n/k*2 - (x - y)", "0 <= n < k and not x = y", "x^y^2/(2*n)", "(-x)^(-1)", "d + f(0.125)"]
)
def test_brackets_are_minimal(text):
    assert to_text(SCOPE.parse(text)) == text


@pytest.mark.parametrize(
    ("x", "text"),
    [
        (0, "0"),
        (Fraction(-3, 4), "-3/4"),
        (Surd(1, 2, 3), "1 + 2*sqrt(3)"),
        (Surd(0, -1, Fraction(1, 2)), "-sqrt(2)/2"),
        (Surd(0, 1, 8), "2*sqrt(2)"),
        (Surd(1, Surd(1, -1, 2), Surd(3, 1, 2)), "1 + sqrt(3 + sqrt(2)) - sqrt(2)*sqrt(3 + sqrt(2))"),
    ],
)
def test_numbers(x, text):
    assert number_text(x) == text
    assert SCOPE.parse(text) is number_term(x)
    assert same(evaluate(number_term(x), {}), x)


def test_a_number_longer_than_python_prints():
    assert number_text(10**5000) == "1" + "0" * 5000


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("1/8*(x + y)", r"\frac{1}{8} (x + y)"),
        ("2*x*3*(1/2)", r"2 x \cdot 3 \cdot \frac{1}{2}"),
        ("(x/2)^2 - (y - 1)", r"\left(\frac{x}{2}\right)^{2} - (y - 1)"),
        ("lambda_tilde_MF + lambda_bar_1", r"\tilde{\lambda}_{\mathrm{MF}} + \bar{\lambda}_{1}"),
        ("ell*K0*x'^2", r"\ell K_{0} (x')^{2}"),
        ("0 <= |x| < floor(y/2)", r"0 \le \lvert x \rvert < \left\lfloor \frac{y}{2} \right\rfloor"),
        ("1 + mod(n + 1, 2)", r"1 + ((n + 1) \bmod 2)"),
        ("sum(k, 1, n, k + 1)*x", r"\left(\sum_{k = 1}^{n} (k + 1)\right) x"),
        ("sum(k, 1, n, k) + 1", r"\left(\sum_{k = 1}^{n} k\right) + 1"),
        (
            "if(x < 0, 1, if(even(n), 2, 3))",
            r"\begin{cases} 1 & \text{if } x < 0 \\ 2 & \text{if } n \text{ is even} \\"
            r" 3 & \text{otherwise} \end{cases}",
        ),
    ],
)
def test_latex(text, latex):
    assert to_latex(Scope(implicit=True).parse(text)) == latex


@pytest.mark.parametrize(
    ("text", "latex"),
    [
        ("sin(x)^2 + log(x)^2 e^(x/2)", r"\sin^{2}(x) + (\log(x))^{2} e^{\frac{x}{2}}"),
        ("(n + 1)! binomial(n, 2)", r"(n + 1)! \binom{n}{2}"),
        ("a(n + 1)^2 S(1, n)", r"a_{n + 1}^{2} S_{1, n}"),
        ("prod(k, 1, n, a(k)) + 1", r"\left(\prod_{k = 1}^{n} a_{k}\right) + 1"),
        ("not forall(k, 1, n, isprime(k))", r"\neg (\forall k \in \{1, \ldots, n\} : k \text{ is prime})"),
        ("E[X/2] - Var(X)", r"\mathbb{E}\left[\frac{X}{2}\right] - \mathrm{Var}(X)"),
        ("v^T (P^T)^(-1) v - norm(v)^2", r"v^{\top} (P^{\top})^{-1} v - \lVert v \rVert^{2}"),
        ("(A B)[1, 2] + v[n] + A[1, :] v", r"(A B)_{1, 2} + v_{n} + A_{1, :} v"),
        ("[P, O; A, 2 A]", r"\begin{bmatrix} P & O \\ A & 2 A \end{bmatrix}"),
        ("psd(P - abs(P))", r"P - \mathrm{abs}(P) \succeq 0"),
        ("diff(x^3, x, 2) y", r"\left(\frac{d^{2}}{d x^{2}} x^{3}\right) y"),
        ("diff(x y, x := 2)", r"\left. \frac{\partial}{\partial x} (x y) \right\rvert_{x = 2}"),
        ("diff(1/x, x)", r"\frac{d}{d x} \, \frac{1}{x}"),
        ("A[1, 2]^(-1) + A[1, 2]^2 + v[1]^(-1)", r"(A_{1, 2})^{-1} + A_{1, 2}^{2} + v_{1}^{-1}"),
        ("grad(tr(A B), A)", r"\nabla_{A} \mathrm{tr}(A B)"),
    ],
)
def test_latex_of_every_sort(text, latex):
    assert to_latex(random_language.SCOPE.parse(text)) == latex


def test_latex_is_never_read_as_another_value():
    rng, same_term = random.Random(0), 0
    for _ in range(500):
        term, at = random_language.Generator(rng).term(3), random_language.point(rng)
        with suppress(NotationError, Undecided):
            back = random_language.SCOPE.parse(f"${to_latex(term)}$")
            assert back is term or random_language.alike(value(back, at), value(term, at)), to_latex(term)
            same_term += back is term
    assert same_term > 490


def test_sympy_gives_the_same_values():
    checked = 0
    for term, point in samples(400, 2):
        expression, expected = to_sympy(term, unfold=True), value(term, point)
        if any(value(part, point) is None for part in subterms(term)):  # SymPy's subs heeds no guards
            continue
        if isinstance(expected, int | Fraction) and not any(op in repr(term) for op in ("defined", "even", "odd")):
            values = {to_sympy(v): sympy.Rational(point[name]) for name, v in SCOPE.variables.items()}
            assert expression.subs(values).doit() == sympy.sympify(expected), to_text(term)
            checked += 1
    assert checked > 200


def test_sympy_round_trip_keeps_values_and_holes():
    for term, point in samples(1000, 4):
        expression = to_sympy(term)
        str(expression)
        if not any(op in repr(term) for op in ("and(", "or(")):  # SymPy does not keep their order
            assert same(value(from_sympy(expression, SCOPE), point), value(term, point)), to_text(term)


@pytest.mark.parametrize(
    "text", ["x/x", "mod(2*mod(n, 3), 5)", "x - x", "sqrt(x)^2", "sum(k, 1, 3, x/x)", "if(x = x, d, f(1))", "p(x)"]
)
def test_sympy_rewrites_nothing(text):
    assert to_text(from_sympy(to_sympy(SCOPE.parse(text)), SCOPE)) == text


def test_from_sympy():
    x, y, n, d = sympy.symbols("x y n d")
    assert to_text(SCOPE.parse(-3 * x / (2 * y**2) + 1)) == "-3*x/(2*y^2) + 1"
    assert to_text(SCOPE.parse(sympy.Sum(sympy.Function("f")(x), (x, 1, d)))) == "sum(x, 1, d, f(x))"
    with pytest.raises(NotationError, match="'f' depends on y"):
        SCOPE.parse(sympy.Sum(sympy.Function("f")(y), (y, 1, d)))
    assert evaluate(SCOPE.formula((1 / x > 0) | (x <= 0)), {"x": 0})
    for bad in (sympy.Eq(x, x), x == y, x + 0.5, sympy.erf(x), sympy.I * n, sympy.Symbol("z"), x & y, x + sympy.oo):
        with pytest.raises(NotationError):
            SCOPE.parse(bad)


@pytest.mark.parametrize(
    ("written", "printed"),
    [
        ("sqrt(2)*sqrt(1/2)", "1"),
        ("sqrt(2)*sqrt(3) - sqrt(6)", "0"),
        ("sqrt(8) + sqrt(18)", "5*sqrt(2)"),
        ("sqrt(6)*sqrt(10)*sqrt(1 + sqrt(2))", "2*sqrt(15)*sqrt(1 + sqrt(2))"),
    ],
)
def test_roots_are_merged(written, printed):
    assert number_text(evaluate(Scope().expression(written), {})) == printed
