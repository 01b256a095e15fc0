"""LaTeX reads as the text that a mathematician would take it for, or is refused."""

from contextlib import suppress
from random import Random

import pytest
import random_terms

from workbench.kernel.terms import subterms
from workbench.notation import NotationError, Scope, read_claim, to_latex, to_text
from workbench.notation.spellings import ROWS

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
        (r"\cot x", "not in the notation"),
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
        (r"a \mp b", "opposite signs"),
        ("$" + "{" * 5000 + "$", "nested"),
        (r"\bar" * 5000, "single letter|argument"),
    ],
    ids=lambda value: value[:20],
)
def test_refuses(latex, cause):
    with pytest.raises(NotationError, match=cause):
        SCOPE.parse(latex)


RICH = Scope(
    integers="n, m", reals="x, y, t", sequence="a(i), S(i, j)", vector="u, v: d", matrix="A, B: d × d", random="X, Y"
).define("f(t) = t^2")


@pytest.mark.parametrize(
    ("latex", "text"),
    [
        (r"$x {+ 1} = x$", "x + 1 = x"),
        (r"2y {\color{red} + 1} \mathrel{=} \textcolor{red}{x - 1}", "2*y + 1 = x - 1"),
        (r"${x^2}^3 + {A^T}_{12} + n{-}1$", "(x^2)^3 + (A^T)[1, 2] + n - 1"),
        (r"\underbrace{(x + y)}_{>0} t", "(x + y)*t"),
        (r"\exp(x) + e^{x} + \ln x + \log_2 n + \pi", "exp(x) + e^x + log(x) + log(n)/log(2) + pi"),
        (r"\sin 2\pi x \cos^2 y + \sin{x y} + \log\log n", "sin(2*pi*x)*cos(y)^2 + sin(x*y) + log(log(n))"),
        (r"\sin{\left(x \right)} \cdot y + \arctan\frac12", "sin(x)*y + atan(1/2)"),
        (r"\prod_{k=1}^n k = n! + \binom nm + {n \choose 2}", "prod(k,1,n,k) = n! + binomial(n,m) + binomial(n,2)"),
        (r"\gcd(m, n) \operatorname{lcm}(m, n) \text{ is prime}", "isprime(gcd(m, n)*lcm(m, n))"),
        (r"\sum_{i,j=1}^n S_{ij} a_{2i}^2", "sum(i, 1, n, sum(j, 1, n, S(i, j)*a(2*i)^2))"),
        (r"\sum_{1 \le i \le d} u_i A_{i,1} A_{12}", "sum(i, 1, d, u[i]*A[i, 1]*A[1, 2])"),
        (r"u^\top A^{-1} B^{\mathsf T} A^{-T} \mathbf{v}", "u^T*A^(-1)*B^T*(A^(-1))^T*v"),
        (r"\langle u, v \rangle \le \|u\|_2 \|A\|^2_F ||v||", "inner(u, v) <= norm(u)*norm(A)^2*norm(v)"),
        (r"\det AB + \operatorname{tr}(A \otimes I_n)", "det(A*B) + tr(kron(A, I(n)))"),
        (r"AB \odot A \oslash B + A_{:,1} A_{1,:}", "A*B ⊙ A ⊘ B + A[:, 1]*A[1, :]"),
        (r"\begin{vmatrix} x & 1 \\ 0 & y \\ \end{vmatrix}", "det([x, 1; 0, y])"),
        (r"A \succeq B \succ 0", "psd(A - B) and pd(B)"),
        (r"\mathbb{E}[X]^2 + \mathbb{E} X^2 + \mathrm{Var}(X)", "E[X]^2 + E[X^2] + Var(X)"),
        (r"\Pr[|X| > t] = \mathbb{P}\{Y \ge 1\}", "Pr(abs(X) > t) = Pr(Y >= 1)"),
        (r"\frac{d}{dx} x^2 = 2x", "diff(x^2, x) = 2*x"),
        (r"\frac{d^2}{dx^2} x \sin x + \frac{\mathrm{d} f(x)}{\mathrm{d} x}", "diff(x*sin(x), x, 2) + diff(f(x), x)"),
        (r"\frac{\partial^2}{\partial x \partial y} (xy)", "diff(diff(x*y, y), x)"),
        (r"\left. \frac{d}{dx} x^3 \right|_{x = 2}", "diff(x^3, x := 2)"),
        (r"\nabla_u u^T A u", "grad(u^T*A*u, u)"),
        (r"x = \frac{-y \pm t}2", "x = (-y ± t)/2"),
        (r"\forall k \in \{1, 2, \dots, n\}: \exists j \in [m], a_k > j", "forall(k,1,n,exists(j,1,m,a(k) > j))"),
    ],
)
def test_reads_all_of_the_notation(latex, text):
    assert RICH.parse(latex) is RICH.parse(text)


@pytest.mark.parametrize(
    ("cause", "formulas"),
    [
        ("do not print", r"{x+y}^2 ; {-x}^2 ; {2x}^2 ; t - {x + y} ; t/{x \cdot y} ; \ln{x+1} ; \sin{x}^2"),
        ("do not print", r"\textcolor{red}{x+y} t ; \sum_{k=1}^n {k + 1} ; \neg {x = 1 \lor y = 1}"),
        ("ambiguous", r"1e-5 ; 2.5E3 ; 1\mathrm{e}{-5} ; |A|"),
        ("argument", r"\sin x/2 ; \cos t\, x ; \ln x (1 + y) ; \sin xe^x ; \mathbb{E}(X - 1)^2 ; \log(n+1)!"),
        ("argument", r"\log(1 + x)^2"),
        ("may not be a power", r"\sin^{-1} x ; \exp^2 x"),
        ("how far", r"\frac{d}{dx} (x) y ; \partial_x x \cdot x ; \prod_{k=1}^n k / 2 ; \sum_{k=1}^n k \bmod 2"),
        ("how far", r"\prod_{k=1}^n k \prod_{j=1}^n j"),
        ("superscript", r"A^{-1}_{12} ; A_{12}^{-1} ; A^2_{12} ; A^T_{12} ; u_1^\top ; u^{(2)}"),
        ("norms", r"\|A\|_2 ; \|u\|_1"),
        ("square matrices", r"u \succeq 0 ; A \succeq 1"),
        ("whole numbers", r"\forall k: k = k ; \forall k \in \{1, 3, \dots, n\}: k > 0 ; \exists k \in [0, 1]: k > 0"),
        ("count down", r"\forall k = n, \dots, 1: k < 0 ; \exists k \in \{5, \dots, 1\}: k > 0"),
        ("count down", r"\forall k \in \{2n, \dots, n\}: k < 0 ; \forall k \in \{0, \dots, -n\}: k > 0"),
        ("factorial", r"3!=6 ; n!!"),
        ("subscript", r"\max_k (x, y) ; \mathbb{E}_X[X]"),
        ("orders", r"\frac{d^2}{dx} x"),
        ("is a variable", r"\frac{\partial y}{\partial x} ; \frac{d f(x)}{dx}"),
        ("has 2 indices", r"S_1 ; S_{1,2,3}"),
    ],
)
def test_what_has_two_readings_is_refused(cause, formulas):
    for latex in formulas.split(" ; "):
        with pytest.raises(NotationError, match=cause):
            RICH.parse(f"${latex}$")


@pytest.mark.parametrize("row", ROWS, ids=lambda row: row.op)
def test_each_row_of_spellings_is_read_as_it_is_printed(row):
    forms = [f"{row.name}({arguments})" for arguments in ("n", "n, m", "A, B", "X > 0", "x^2, x", "x > 0, 1, 2")]
    for text in [*forms, f"{row.name}(k, 1, n, k)", f"{row.name}(k, 1, n, k > 0)", row.name]:
        with suppress(NotationError):
            term = RICH.parse(text)
            break
    assert RICH.parse(f"${to_latex(term)}$") is term


def test_a_declared_name_hides_a_built_in_one():
    scope = Scope(reals="π, e, Σ, E, I_n", integers="n", matrix="A: n × n")
    assert scope.parse(r"\pi e^2 \Sigma (n) E[n + 1] I_n") is scope.parse("π*e^2*Σ*n*E*(n + 1)*I_n")


@pytest.mark.parametrize("claim", [r"$g(x+y) = g(x)+g(y)$", r"$E[x+y] = E x + E y$", r"\cot(x+y) = \cot(x)+\cot(y)"])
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


@pytest.mark.parametrize(
    "text",
    [
        "A[1, 2]^(-1) + A[1, 2]^(-x) + A[2, 1]^T",
        "diff(1/x, x)",
        "x_star^2 + u_star[1] + u_star^T u_star + diff(x_star^3, x_star, 2) + x_1_star",
    ],
)
def test_scripts_and_spaces_read_back(text):
    scope = Scope("n T", "x x_star x_1_star", vector={"u_star": "n"}, matrix={"A": "n × n"})
    term = scope.parse(text)
    assert scope.parse(f"${to_latex(term)}$") is term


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
