"""Claims about exp, log, trigonometry, derivatives, binomials and primes. Each true one has a false neighbour."""

import json

import pytest

from workbench import InputError, Paper, prove, verify
from workbench.kernel.certificates import Rejected, check
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Claim
from workbench.notation import Scope
from workbench.prover import methods
from workbench.prover.budget import Budget, Spent

SCOPE = Scope("j k m n", "a b p q s t x y")

# The hypotheses and the goal; then what to replace, and with what, to make the claim false.
BY_CASES = [
    ("p > 0; q > 0", "p log(p/q) >= p - q", ">=", ">"),
    ("s >= 0", "if(x >= t, 1, 0) <= exp(-s t) exp(s x)", "s >= 0", "s >= -1"),
    ("t > 1", "1/t <= log(t) - log(t - 1)", "1/t", "1/(t - 1)"),
    ("a > 0; b > 0", "log(a^x b/2) = x log(a) + log(b) - log(2)", "a > 0", "a >= 0"),
    ("a > 0", "exp(2 log(a) - b) = a^2/exp(b)", "a^2", "2 a"),
    ("a >= 1; x <= y", "a^x <= a^y", "a >= 1", "a > 0"),
    ("a < b; a <= x <= b", "(b - a) exp(x) <= (b - x) exp(a) + (x - a) exp(b)", "x <= b", "x"),
    ("", "(-1)^(2*k) = 1", "2*k", "3*k"),
    ("", "cos(3 x) = 4 cos(x)^3 - 3 cos(x)", "3 cos", "3 sin"),
    ("", "sin(x + pi/4) = (sin(x) + cos(x))/sqrt(2)", "x + pi", "x - pi"),
    ("", "sin(x + 2 pi n) = sin(x)", "2 pi", "pi"),
    ("-1 <= x <= 1", "sin(asin(x)) = x", "sin(asin(x))", "cos(asin(x))"),
    ("n >= 1", "k binomial(n, k) = n binomial(n - 1, k - 1)", "k - 1", "k"),
    ("n >= 1", "sum(k, 1, n, 1/(k (k + 1))) < 1", "< 1", "< 0.99"),
    ("", "gcd(21 n + 4, 14 n + 3) = 1", "+ 3", "+ 2"),
    ("m > 0; n > 0", "gcd(m, n) lcm(m, n) = m n", "m > 0", "m != 0"),
    ("isprime(n); n > 3", "mod(n^2, 24) = 1", "n > 3", "n > 2"),
    ("n > 1", "not isprime(n^4 + 4)", "n > 1", "n > 0"),
    ("", "isprime(2^127 - 1)", "127", "131"),
    ("n > 0; gcd(n, 36) = 12; lcm(n, 36) = 180", "n = 60", "n > 0; ", ""),
    ("j + k + m > 0", "mod(j^3 + k^3 + m^3 - 3 j k m, j + k + m) = 0", "- 3", "- 2"),
    ("j > 0; k > 0; mod(k, j) = 0; mod(m, k) = 0", "mod(m, j) = 0", "mod(m, k)", "mod(k, m)"),
    ("sum(k, 11, 47, floor(x + k/50)) = 200", "floor(50 x) = 267", "267", "268"),
    ("n >= 0; 3^n = 19683", "n = 9", "n = 9", "n = 8"),
    ("a > 0; b > 0; p > 0; q > 0", "a log(a/b) + p log(p/q) >= (a + p) log((a + p)/(b + q))", ">=", ">"),
    ("a >= 0; b >= 0; p > 1; q > 1; 1/p + 1/q = 1", "a b <= a^p/p + b^q/q", "1/q = 1", "1/q <= 1"),
    ("a > 0; b > 0; 0 <= t <= 1", "a^t b^(1 - t) <= t a + (1 - t) b", "t <= 1", "t <= 2"),
]
BY_EQUATIONS = [
    ("4^(x + 1) = 8^(x - 1)", "x = 5", "x = 5", "x = 4"),
    ("9^x - 10*3^x + 9 = 0", "x = 0 or x = 2", "x = 0 or ", ""),
    ("2^a = 5; 5^b = 7; 7^x = 16", "a b x = 4", "= 4", "= 2"),
    ("log(x)/log(2) + log(x)/log(4) + log(x)/log(8) = 11", "x = 64", "64", "32"),
    ("b > 0; 3^(x + 2) = 5^x; x = log(9)/log(b)", "b = 5/3", "5/3", "3/5"),
    ("floor(log(n)/log(2)) = 5", "32 <= n <= 63", "63", "62"),
    ("", "27^(log(2)/log(3)) = 8", "= 8", "= 9"),
    ("", "cos(pi/7) cos(2 pi/7) cos(4 pi/7) = -1/8", "-1/8", "1/8"),
]
BY_RATIOS = [("k >= 0; 2 k + 1 <= n", "binomial(n, k) <= binomial(n, k + 1)", "2 k + 1", "2 k")]
BY_DERIVATIVES = [
    ("k >= 2", "1 - (1 - 1/k)^k >= 1 - 1/exp(1)", "exp(1)", "2.72"),
    ("x > 0", "atan(x) + atan(1/x) = pi/2", "x > 0", "x != 0"),
    ("", "abs(sin(x) - sin(y)) <= abs(x - y)", "abs(x - y)", "x - y"),
    ("x < y", "atan(x) < atan(y)", "x < y", "x <= y"),
    ("x > 0", "log(1 + x) > x - x^2/2", "x > 0", "x >= 0"),
    ("n >= 1", "(1 + 1/n)^n <= exp(1)", "exp(1)", "2.718"),
    ("n >= 1", "n! >= sqrt(2 pi n) (n/exp(1))^n", "2 pi n", "2 pi n + 1.1"),
]
BY_TAYLOR_FORMS = [
    ("0 <= x <= pi/2", "sin(x) >= 2 x/pi", ">=", ">"),
    ("x != 0; abs(x) < 4", "cosh(x) < (sinh(x)/x)^3", "x != 0; ", ""),
    ("x > 0", "(x + 1/x) atan(x) > 1", "> 1", "> 1 + 10^(-20)"),
    ("x > 0", "x log(x)^2 <= (x - 1)^2", "<=", "<"),
    ("x >= 0", "exp(x) + 0.001 >= (exp(1) x/4)^4", "+ 0.001", "- 0.001"),
    ("x > 0; y >= 0; y^2 = x^2 + x", "log(1 + 1/x) < 1/y", "y >= 0; ", ""),
    ("1 < x < 1.25; 1 < y < 1.25", "tan(x) tan(y) <= 0.5 + tan(1) tan(x y)", "0.5", "-0.5"),
]
BY_INDUCTION = [
    ("n >= 0", "sum(k, 0, n, binomial(n, k)) = 2^n", "k, 0", "k, 1"),
    ("n >= 1", "sum(k, 1, n + 1, binomial(n, k - 1)/k) = (2^(n + 1) - 1)/(n + 1)", "- 1)/(n", "+ 1)/(n"),
    ("n >= 0; j >= 0", "sum(k, 0, n, binomial(k, j)) = binomial(n + 1, j + 1)", "j + 1", "j"),
    ("n >= 1", "prod(k, 1, n, k^3) = factorial(n)^3", "k^3", "k^2"),
    ("n >= m", "prod(k, m, n, 3^k) = 3^((n + m) (n - m + 1)/2)", "+ 1)/2", "- 1)/2"),
    ("n >= 0", "sum(k, 0, n, k^2 binomial(n, k)) = n (n + 1) 2^(n - 2)", "n - 2", "n - 1"),
    ("n >= 1", "sum(k, 1, n, 4^k/binomial(2 k, k)) = 2 (n + 1) 4^n/(3 binomial(2 n, n)) - 2/3", "2/3", "1/3"),
    (
        "n >= 1",
        "sum(k, 1, n, 1/(k^2 + 2 sqrt(2) k + k + 2 + sqrt(2))) = sqrt(2) - 1 - 1/(n + 1 + sqrt(2))",
        "- 1 -",
        "-",
    ),
    ("n >= 1", "sum(k, 1, n, 1/sqrt(k)) >= sqrt(n)", ">= sqrt", "> sqrt"),
    ("n >= 0", "mod(11^(n + 2) + 12^(2*n + 1), 133) = 0", "n + 2", "n + 1"),
    ("n >= 0; j > k", "mod(j^n - k^n, j - k) = 0", "j^n -", "j^n +"),
    ("n > 0; mod(n, 4) = 0", "mod(2^n, 10) = 6", "n > 0", "n >= 0"),
    ("n >= 1; a > 0; b > 0", "(a + b)^n <= 2^(n - 1) (a^n + b^n)", "n - 1", "n - 2"),
]
METHODS = {
    methods.cases: BY_CASES,
    methods.equations: BY_EQUATIONS,
    methods.ratios: BY_RATIOS,
    methods.derivatives: BY_DERIVATIVES,
    methods.taylor_forms: BY_TAYLOR_FORMS,
    methods.induction: BY_INDUCTION,
}


def read(text):
    *hypotheses, goal = (SCOPE.parse(part) for part in text.split(";") if part.strip())
    return Claim(tuple(hypotheses), goal)


@pytest.mark.parametrize(
    ("method", "hypotheses", "goal", "old", "new"), [(method, *row) for method, rows in METHODS.items() for row in rows]
)
def test_a_claim_is_certified_and_its_false_neighbour_is_not(method, hypotheses, goal, old, new):
    text = f"{hypotheses}; {goal}"
    claim, neighbour = read(text), read(text.replace(old, new, 1))
    certificate = json.loads(json.dumps(method(claim, Budget(effort=20_000)).certificate))
    check(claim, certificate)
    with pytest.raises(Rejected):
        check(neighbour, certificate)
    try:
        outcome = method(neighbour, Budget(effort=1_500))
    except (Spent, Undecided):
        return
    assert outcome is None or outcome.verdict == "refuted"


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [("exp(-10^9) > 0", "proved"), ("sin(10^100) > 0", "refuted"), ("mod(7^(7^7), 100) = 43", "proved")],
)
def test_a_huge_argument_gets_an_answer(claim, verdict):
    assert prove(claim).verdict == verdict


@pytest.mark.parametrize("claim", ["exp(10^9) < 1", "mod(factorial(10^9), 7) = 0"])
def test_a_constant_that_is_out_of_reach_is_named(claim):
    answer = prove(claim)
    assert answer.verdict == "unknown"
    assert "is out of reach, as a number of more than" in repr(answer)


@pytest.mark.parametrize("claim", ["mod(x^999999, 7) = 1", "mod(5^999999/2, 7) = 1", "mod(5^999999, 7) < 5^999999"])
def test_a_large_exponent_is_allowed_only_in_a_constant_remainder(claim):
    with pytest.raises(InputError, match="exponent is above the limit"):
        prove(claim)


@pytest.mark.parametrize(
    ("statement", "assume", "words"),
    [
        ("log(1 + x) >= x - x^2/2", "x >= 0", ["That is 0 at", "derivative is not negative for"]),
        ("cos(x) >= 1 - x^2/2", [], ["not positive for", "differentiating again"]),
        ("abs(atan(x) - x/(1 + 0.28 x^2)) <= 0.005", "abs(x) <= 0.9", ["Taylor polynomials"]),
        ("log(2 x) = log(2) + log(x)", "x > 0", ["of exp and log"]),
    ],
)
def test_the_report_explains_a_step_in_words(statement, assume, words, tmp_path):
    paper = Paper("p", reals="x")
    paper.lemma("l", statement, assume=assume)
    verify(paper, out=tmp_path, formats=["md"], cache=False, grid=1)
    page = "".join(file.read_text(encoding="utf-8") for file in tmp_path.rglob("*.md"))
    assert [phrase for phrase in words if phrase not in page] == []
    assert "mean(" not in page
