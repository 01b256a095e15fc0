import pickle
import random
import re
import subprocess
import sys
from fractions import Fraction

import pytest

from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.terms import Term, number, substitute, variable
from workbench.notation import NotationError, Scope, read_claim, to_latex, to_text

SCOPE = Scope("a, b, c, n, H_0", "x y e λ I")


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("2x y", "2*x*y"),
        ("(a+b)(a−b) == a² − b**2", "(a+b)*(a-b) = a^2 - b^2"),
        ("x(y+1)", "x*(y+1)"),
        ("H₀ + H_{0}", "H_0 + H_0"),
        ("lambda ≤ 𝑥", "λ <= x"),
        ("-x^2", "-(x^2)"),
        ("a^b^c", "a^(b^c)"),
        ("x⁻¹ + 2ⁿ⁺¹ + x^{a+b}", "x^(-1) + 2^(n+1) + x^(a+b)"),
        ("x^2y", "(x^2)*y"),
        ("(n+1)2^n", "(n+1)*2^n"),
        ("-a % b", "mod(-a, b)"),
        ("c - a % b", "c - mod(a, b)"),
        ("2|x||y| + ||x| - 1|", "2*abs(x)*abs(y) + abs(abs(x) - 1)"),
        ("⌊x⌋⌈y⌉ + 2√x", "floor(x)*ceil(y) + 2*sqrt(x)"),
        ("a < b <= c", "a < b and b <= c"),
        ("not a = 1 and b = 1 or c = 1", "((not (a = 1)) and (b = 1)) or (c = 1)"),
        ("a = 1 ⇒ b = 1 -> c = 1 iff true", "(a = 1 implies (b = 1 implies c = 1)) iff true"),
        ("\ufeffx\u00a0+\r\n\t.5 ", "x + 0.50"),
        ("max(1,500)", "max(1, 500)"),
    ],
)
def test_spellings(typed, plain):
    assert SCOPE.parse(typed) is SCOPE.parse(plain)


def test_terms_keep_their_shape():
    a, b, c = (variable(name, True) for name in "abc")
    assert SCOPE.parse("a - b + c") is Term("+", a, Term("neg", b), c)
    assert SCOPE.parse("a b*c") is Term("*", a, b, c)
    assert SCOPE.parse("0.1") is number(Fraction(1, 10))
    assert SCOPE.parse("1/10") is Term("/", number(1), number(10))
    assert Scope("true").parse("true") is variable("true", True)


def test_precedence_is_pythons():
    rng, checked = random.Random(0), 0

    def arithmetic(depth):
        if not depth:
            return rng.choice(["", "", "-", "+", "--"]) + rng.choice("abc237") + rng.choice(["", "", "**2", "**-1"])
        text = arithmetic(depth - 1) + rng.choice("+-*/%") + arithmetic(rng.randrange(depth))
        return rng.choice(["{}", "{}", "({})", "-({})**2"]).format(text)

    def logic(depth):
        if not depth:
            links = (rng.choice(["<", "<=", "==", " != ", ">"]) + arithmetic(1) for _ in range(rng.randint(1, 2)))
            return rng.choice(["", "not "]) + arithmetic(1) + "".join(links)
        return rng.choice(["{}", "({})"]).format(logic(depth - 1) + rng.choice([" and ", " or "]) + logic(0))

    for _ in range(1000):
        text = rng.choice([arithmetic, logic])(3)
        point = {name: Fraction(rng.randint(-4, 4)) for name in "abc"}
        try:
            expected = eval(re.sub(r"\d", r"F(\g<0>)", text), {"F": Fraction, **point})
        except ZeroDivisionError:
            with pytest.raises(Undefined):
                evaluate(SCOPE.parse(text), point)
        else:
            assert evaluate(SCOPE.parse(text), point) == expected, text
            checked += 1
    assert checked > 500


@pytest.mark.parametrize(
    ("source", "column", "cause"),
    [
        ("1/2x", 4, "ambiguous"),
        ("a/b(c+1)", 4, "ambiguous"),
        ("2^2n", 4, "exponent ends"),
        ("√2x", 3, "root ends"),
        ("1e5", 1, r"1\*10\^\(5\)"),
        ("2e-3", 1, "ambiguous"),
        ("1,000", 3, "thousands"),
        ("x = 1,500", 6, "thousands"),
        ("max(x, 1,500)", 9, "thousands"),
        ("1 500", 3, "operator is missing"),
        ("2 1/2", 3, "operator is missing"),
        ("(a+b)2", 6, "operator is missing"),
        ("x2", 1, r"x\^2"),
        ("2ab", 2, r"a\*b"),
        ("H0 + 1", 1, "did you mean H_0"),
        ("Max(a, b)", 1, "did you mean max"),
        ("trace(x)", 1, r"write tr\(A\)"),
        ("integral(x, 0, 1, x)", 1, "audit"),
        ("cot(x)", 1, "not in the notation"),
        ("(a + b", 1, "never closed"),
        ("a + b)", 6, r"found '\)'"),
        ("a +", 4, "end of the formula"),
        ("", 1, "end of the formula"),
        ("3!=6", 2, "factorial"),
        ("n!! > 0", 2, "double factorial"),
        ("||x||", 1, "needs declared vectors"),
        ("x = +-1", 5, "either sign"),
        ("x = a +- b", 7, "either sign"),
        ("a // b", 3, "floor"),
        ("a = b mod 3", 7, "congruence"),
        ("2 | n", 3, "divides"),
        ("|2|x| - 1|", 4, "bars"),
        ("[x] = x", 1, "round brackets"),
        ("2½", 2, "not part"),
        ("a and b = 1", 1, "expected a truth value"),
        ("1 + (a < b)", 5, "expected a number"),
        ("if(a < b, 1, a < b)", 14, "expected a number"),
        ("mod(a)", 1, "takes 2 arguments"),
        ("a=1 iff b=1 iff c=1", 13, "ambiguous"),
        ("sum(k, 1, k, k)", 11, "not declared"),
        ("__import__('os')", 1, "not part"),
    ],
)
def test_refusals(source, column, cause):
    with pytest.raises(NotationError, match=cause) as caught:
        SCOPE.parse(source)
    assert caught.value.column == column
    assert str(caught.value).splitlines()[-2:] == ["    " + source, " " * (3 + column) + "^"]
    assert str(pickle.loads(pickle.dumps(caught.value))) == str(caught.value)


@pytest.mark.parametrize(
    "source",
    [
        "cot(x+y) = cot(x)+cot(y)",
        "e > 2",
        "x^T x >= 0",
        "f(x+y) = f(x)+f(y)",
        "x > 0 and x(y) = y*x",
        "sin x * y = x * sin y",
        "sin^2 x >= 0",
        "erf x * y = x * erf y",
        "x > 0 AND y > 0",
        "(x+y)^2 = x^2 + 2*xy + y^2",
        "x2 >= x",
        "x_1x_2 = x_2*x_1",
        "x < inf",
    ],
)
def test_undeclared_names_are_never_guessed_at(source):
    with pytest.raises(NotationError):
        read_claim(source)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("E[(X - mean(X))^2] = 0", "expectation of t"),
        ("E[centred(X)^2] = 0", "expectation of t"),
        ("X >= 0", "inside E"),
        ("A = A^(1/2)", "whole exponent"),
        ("x[x + 1] > 0", "no vector"),
        ("sqrt(A) = A", "matrix function"),
        ("exp(A) = A", "matrix function"),
        ("2^A = A", "exponent"),
        ("|A| > 0", "ambiguous"),
        ("A/A = 1", "divide by a matrix"),
        ("v A = v", "do not fit"),
        ("v^2 = v", "do not fit"),
    ],
)
def test_refusals_among_matrices_and_random_variables(source, cause):
    define = ["mean(t) = E[t]", "centred(t) = t - mean(t)", "shifted(t) = t - E[X]"]
    declared = {"reals": "x", "random": "X", "vector": "v: n", "matrix": "A: n × n", "define": define}
    read_claim("E[shifted(X)] = mean(0)", **declared)
    with pytest.raises(NotationError, match=cause):
        read_claim(source, **declared)


def test_read_claim():
    claim, scope = read_claim("f(x1) >= rate*λ", assume="lambda > 0", define="f(t) = t(t + y)")
    assert scope.implicit
    assert {name: v.op for name, v in scope.variables.items()} == dict.fromkeys(["y", "lambda", "x1", "rate"], "real")
    assert set(claim.variables) == set(scope.variables.values())
    with pytest.raises(NotationError, match=r"^hypothesis 2: 'm' is not declared"):
        read_claim("n > 0", integers="n", assume=["n > 1", "m > 1"])
    with pytest.raises(NotationError, match=r"^definition 1: "):
        read_claim("n > 0", integers="n", define=["f(x) ="])
    with pytest.raises(NotationError, match=r"^the claim: expected a truth value"):
        read_claim("n + 1", integers="n")


def test_a_binder_reaches_a_hidden_argument_only_when_told_to():
    scope = SCOPE.define("f(x) = x + y").define("g(y) = f(1)[y := y]")
    for text, value in [("g(1)", 2), ("sum(x, 1, 3, f(x))", 27), ("sum(y, 1, 2, f(0)[y := y])", 3)]:
        assert evaluate(scope.parse(text), {"y": 7}) == value
    for attempt in (lambda: scope.parse("sum(y, 1, 3, f(y))"), lambda: scope.define("h(y) = f(y)")):
        with pytest.raises(NotationError, match="'f' depends on y"):
            attempt()


def test_a_substitution_reaches_hidden_arguments():
    scope = SCOPE.define("d = a - H_0").opaque("μ", arguments="a, b")
    term = substitute(scope.parse("d(b + 1) + μ"), {scope.variables["a"]: scope.parse("c + 1")})
    assert to_text(term) == "d[a := c + 1]*(b + 1) + μ(c + 1, b)"
    assert evaluate(term, {"b": 1, "c": 4, "H_0": 2, "μ": {(5, 1): 10}}) == 16


def test_domains():
    for scope in (SCOPE.define("p(t) = t > 1 for t >= a, t < 9"), SCOPE.define("p(t) = t > 1", "t >= a and t < 9")):
        assert evaluate(scope.formula("p(2)"), {"a": 2}) is True
        assert evaluate(scope.formula("defined(p(2))"), {"a": 3}) is False
        assert evaluate(scope.formula("defined(p(9))"), {"a": 3}) is False
        assert pickle.loads(pickle.dumps(scope)).parse("p(1)") is scope.parse("p(1)")
    assert "p" not in SCOPE.definitions


@pytest.mark.parametrize("scope", [Scope(reals="x"), Scope(implicit=True)])
@pytest.mark.parametrize(
    "definition", ["g(t) = g(t - 1)", "g = g + 1", "f(t) = t", "x = 1", "g(t, t) = t", "min(t) = t", "g(t) = t for t"]
)
def test_bad_definitions(scope, definition):
    with pytest.raises(NotationError):
        scope.define("f(t) = t + x").define(definition)


@pytest.mark.parametrize("source", [0.5, True, None, ["x"], variable("x", integer=True)])
def test_bad_sources(source):
    with pytest.raises(NotationError):
        SCOPE.parse(source)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("9^9^9^9", "exponent"),
        ("((x^99)^99)^99", "exponent"),
        ("p(9^9)", "exponent"),
        ("(" * 10_000 + "x" + ")" * 10_000, "nested"),
        ("-" * 10_000 + "x", "nested"),
        ("not " * 10_000 + "true", "nested"),
        ("x^" * 10_000 + "x", "nested"),
        ("x/" * 10_000 + "x", "nested"),
        ("sum(k,1,1+" * 1000, "nested"),
        ("p(" * 60 + "x" + ")" * 60, "nested"),
        ("d(" * 20 + "x" + ")" * 20, "symbols"),
        ("9" * 5000, "digits"),
        ("x+" * 100_000, "longer"),
    ],
    ids=lambda text: text[:12],
)
def test_limits(source, cause):
    with pytest.raises(NotationError, match=cause) as caught:
        SCOPE.define("p(t) = 9^t").define("d(t) = t*t").parse(source)
    assert len(str(caught.value)) < 400


@pytest.mark.parametrize(("left", "right"), [("abs(", ")"), ("if(true, 1, ", ")"), ("1+(", ")"), ("sum(k,1,1,", ")")])
def test_the_deepest_formulas_can_be_used(left, right):
    term = SCOPE.parse(left * 99 + "x" + right * 99)
    assert evaluate(term, {"x": 1}) in (1, 100)
    assert SCOPE.parse(to_text(term)) is term
    assert "x" in to_latex(term)


def test_long_sums_are_flat():
    assert len(SCOPE.parse(" + ".join(["2x"] * 5000)).args) == 5000


def test_sympy_is_not_imported():
    code = "import sys, workbench.notation as n; n.read_claim('x > 0'); sys.exit('sympy' in sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)


@pytest.mark.parametrize(
    ("text", "declared", "ending"),
    [
        ("A' A = A", {"matrix": "A: n × n"}, "write A^T for a transpose"),
        ("u'(A u) >= 0", {"matrix": "A: n × n", "vector": "u: n"}, "write u^T for a transpose"),
        ("A^(-1) A = I", {"matrix": "A: n × n"}, "as in I(n)"),
        ("inv(A) = A", {"matrix": "A: n × n"}, "write A^(-1)"),
        ("d/dx x^2 = 2x", {}, "write diff(..., x)"),
        ("d/dt (t^2) = 2t", {"reals": "t"}, "write diff(..., t)"),
        ("sum(k, 1, n, k) = n(n + 1)/2", {}, "write n*(...))"),
    ],
)
def test_a_newcomers_spelling_is_answered_with_the_notations(text, declared, ending):
    with pytest.raises(NotationError, match=re.escape(f"{ending} (column")):
        read_claim(text, **declared)
