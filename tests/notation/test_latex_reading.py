"""LaTeX reads as the text that a mathematician would take it for, or is refused."""

from random import Random

import pytest
import random_terms

from workbench.kernel.terms import subterms
from workbench.notation import NotationError, Scope, read_claim, to_latex, to_text

SCOPE = Scope(integers="M, N, H_0, I, k, n, K0", reals="a, b, c, q, x, y, x', lambda_bar_1, λ_MF, cost").define(
    "f(t) = t^2"
)


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"$H_{0}(M+N-H_{0})$", "H_0*(M + N - H_0)"),
        (r"a \leqq b", "a <= b"),
        (r"$I^2 ab$", "I^2*a*b"),
        (r"\frac12 x^2y", "(1/2)*x^2*y"),
        (r"\frac ab(c)", "(a/b)*c"),
        (r"$H^2_0 + x^{\prime}$", "H_0^2 + x'"),
        (r"\dfrac{1}{8}\left\{4MN-[a+b]^{2}\right\}", "(1/8)*(4*M*N - (a + b)^2)"),
        (r"\min\{M,N\} \cdot \Bigl\lceil \tfrac{n}{2} \Bigr\rceil", "min(M, N)*ceil(n/2)"),
        (r"\left| |a| - |b| \right| \le \lvert a-b \rvert", "abs(abs(a) - abs(b)) <= abs(a - b)"),
        (r"\sqrt[4]{x} + \sqrt2 + {a \over b}", "x^(1/4) + sqrt(2) + a/b"),
        (r"\sqrt[3]{x}", "if(x < 0, -(-x)^(1/3), x^(1/3))"),
        (r"\sum_{k=1}^n k^2 + 1", "sum(k, 1, n, k^2) + 1"),
        (r"\overline{\lambda}_{1} + \lambda_{\mathrm{MF}} + K_0 + \mathrm{cost}", "lambda_bar_1 + λ_MF + K0 + cost"),
        (r"n+1 \text{ is odd} \iff n \bmod 2 = 0", "odd(n + 1) iff mod(n, 2) = 0"),
        (
            r"\begin{cases} 1, & \text{$n$ is even}, \\[2pt] f(x) & \text{otherwise}. \end{cases}",
            "if(even(n), 1, f(x))",
        ),
        (r"\( f\left[x\right] \, {(a+b)}^2 \)", "f(x)*(a + b)^2"),
    ],
)
def test_reads(latex, text):
    assert SCOPE.parse(latex) is SCOPE.parse(text)


@pytest.mark.parametrize(
    ("latex", "cause"),
    [
        (r"\int x", "an integral"),
        (r"\sin x", "not in the notation"),
        (r"2\frac{1}{2}", "mixed number"),
        (r"$1/2x$", "ambiguous"),
        (r"$x^10$", "first digit"),
        (r"$2{a+b}$", "do not print"),
        (r"$[n/2]$", "integer part"),
        (r"$||x||$", "norm"),
        (r"a + b \bmod n", "how far"),
        (r"\sum_{k=1}^n x_k", "would not vary"),
        (r"\sum_k k", "both bounds"),
        (r"$x_{n+1}$", "subscript"),
        (r"$cost$", "is a product"),
        (r"1\,000", "operator is missing"),
        (r"\frac{a}{b", "never closed"),
        (r"a \pm b", "choice of sign"),
        ("$" + "{" * 5000 + "$", "nested"),
        (r"\bar" * 5000, "single letter|argument"),
    ],
    ids=lambda value: value[:20],
)
def test_refuses(latex, cause):
    with pytest.raises(NotationError, match=cause):
        SCOPE.parse(latex)


@pytest.mark.parametrize("claim", [r"$g(x+y) = g(x)+g(y)$", r"$E[x+y] = E x + E y$", r"\ln(x+y) = \ln(x)+\ln(y)"])
def test_an_undeclared_function_is_never_a_product(claim):
    with pytest.raises(NotationError):
        read_claim(claim)


def test_declarations_and_definitions_may_be_latex():
    claim, _ = read_claim(r"g(\alpha) \ge 0", reals=r"\alpha", define=r"g(\beta_1) = \frac{\beta_1^2}{2}")
    assert to_text(claim.goal) == "g(α) >= 0"


def test_what_is_printed_reads_back():
    random, scope = Random(0), Scope(integers="m, n", reals="x").define("ramp(t) = max(t, 1)/t for t < 3")
    operators = set()
    for _ in range(1000):
        term = scope.parse(to_text(random_terms.formula(random, 3)))
        operators |= {part.op for part in subterms(term)}
        assert scope.parse(f"${to_latex(term)}$") is term, to_latex(term)
    assert {"sum", "if", "mod", "call", "defined", "iff"} <= operators


def test_damaged_latex_is_read_or_refused():
    random, read = Random(1), 0
    for _ in range(1500):
        text = to_latex(random_terms.formula(random, 2))
        cut = random.randrange(len(text))
        damaged = text[:cut] + random.choice(["", *"{}^_|&'![", r"\left", r"\frac", r"\text"]) + text[cut + 2 :]
        try:
            read += bool(Scope(integers="m, n", reals="x").parse(f"${damaged}$"))
        except NotationError as error:
            assert error.cause
    assert read > 10
