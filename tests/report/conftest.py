import pytest

from workbench import Paper, step, verify
from workbench.files import publish
from workbench.report import render

# What would be markup in one format or another.
MARKUP = r"<script>alert(1)</script> *bold* [x](y) | `z` $5 & $6 {{ 7*7 }} \input{/none} 100% #1 ~ ^ __ é ő ≤ 中"


def sample():
    """A paper with every verdict and every kind of step."""
    paper = Paper("demo", "A paper with everything", integers="m, n", reals="x, y", equations=range(1, 13), why=MARKUP)
    paper.define("f(t) = 1/t", domain="t > 0", label="1")
    paper.opaque("μ", arguments="n")
    paper.cite("growth", "μ = n/2", assume="n >= 0", source=MARKUP, label="2", ours=True)

    lemma = paper.lemma("1", "abs(m - n) <= m + n", assume=["m >= 0", "n >= 0"], label="3", why="Take m_1 to be a sum.")
    with lemma.case("m >= n") as ahead:
        ahead.let("d = m - n")
        ahead.chain("abs(m - n)", step("= d", "4", why=MARKUP), step("<= m + n", "5"))
        ahead.case("even(d)").fact("mod(d, 2) = 0")
        ahead.case("odd(d)").fact("d^2 >= 1")
    lemma.case("m < n", MARKUP).fact("abs(m - n) = n - m", "6a")
    lemma.impossible("m < 0")

    product = paper.result("index", "x y + 1 >= x + y", assume=["x >= 1", "y >= 1"], title=MARKUP)
    product.fact("x y + 1 >= x + y", "7")
    beyond = paper.theorem("2", "2μ >= n", assume="n >= 0", ours=True, label="12")
    beyond.use("growth")
    beyond.use("lemma-1", m="n + 1")
    paper.result("small", "(x + y)^2 >= 4 x y", sizes="size 2", label="8").fact("(x - y)^2 >= 0", "9")
    paper.result("slip", "(n + 1)^2 >= 0").fact("(n + 1)^2 = n^2 + 1", "10")
    paper.result("empty", "n = 7", assume=["n > 1", "n < 1"])
    sums = paper.result("sums", "sum(k, 1, n, k) = n(n + 1)/2", assume="n >= 0")
    sums.induction("n")
    long = " + ".join(f"{k} m n^{k}" for k in range(2, 14))
    paper.result("long", f"({long})/2 = ({long})/4 + ({long})/4")

    paper.erratum("square", "(m + n)^2 = m^2 + n^2", witness={"m": 1, "n": -2}, label="5", repair="lemma-1")
    paper.erratum("domain", "f(n - 1) > 0", assume="n >= 1", witness={"n": 1})
    regions = {"ahead": "m > n", MARKUP: "m = n"}
    paper.figure("Who leads.", regions, over={"m": range(4), "n": range(4)}, result=lemma)
    paper.table(MARKUP, {MARKUP: "m > n", "level": "m = n"}, "even(m n)", over={"m": range(4), "n": range(4)})
    paper.figure(MARKUP, {"half": "μ", "inverse": "f(n)", "root": "sqrt(n + x)"}, over={"n": range(5)}, fixed={"x": 1})
    return paper


@pytest.fixture(scope="session")
def slips_paper():
    """A broken proof and what rests on it; and results about vectors, sequences and random variables, some false."""
    paper = Paper("slips", "Slips", integers="m, n", reals="x")
    broken = paper.result("broken", "m + n >= n", assume=["m >= n", "n >= 0"])
    broken.let("I = m + 1", "J = n + 2", "K = m - n", "s = 2m", "t = 3n")
    broken.chain(
        "(I + J)(K + s + t)", step("= I K + I s + I t + J K + J s + 2 J t", "7"), step("= (K + s + t)(I + J)", "8")
    )
    broken.fact("not (I < 0 and J < 0)", "9")
    paper.result("user", "m + 1 >= 1", assume="m >= 1").use("broken", n="1")
    paper.result("far-user", "m + 2 >= 1", assume="m >= 1").use("user")

    paper.define("p(m, n) = if(m + n > 2 m n + 1 and m - n > 3, (m^2 + 2 m n + n^2 + m + n + 1)/2 - m n, m n + m + n)")
    branches = paper.result("branches", "p(m, 0) = m", assume="0 <= m <= 3")
    branches.chain("p(m, 0)", step("= if(m > 1 and m > 3, (m^2 + m + 1)/2, m)", "2"), step("= 0 + m", "3"), "= m")
    branches.fact("sum(k, 1, 2, if(k > m + 2 and k > 2 m + 1, (m + k)(m + k + 1) - m^2 - k^2, 0)) >= 0")
    paper.result("misuse", "p(m, 0) >= m", assume="m >= 0").use("branches")

    sequence = {"sequence": "a(i)", "assume": "forall(i, 1, n, a(i) > 0)"}
    paper.result("squares", "sum(i, 1, n, a(i))^2 <= sum(i, 1, n, a(i)^2)", **sequence)
    paper.result("rising", "forall(i, 1, n, a(i) <= a(i + 1))", **sequence)
    paper.result("variance", "Var(X + Y) = Var(X) + Var(Y)", random="X, Y")
    paper.result("commute", "A B = B A", matrix="A, B: n × n")

    paper.result("tangent", "1 + x <= exp(x)")
    paper.result("each-entry", "1 + v <= exp(v)", vector="v: d").use("tangent", x="v")
    paper.result("step", "‖v‖^2 - ‖u‖^2 = ‖g‖^2 - 2⟨g, u⟩", vector="u, v, g: d", assume="v = u - g")
    change = "forall(t, 1, n, ‖W[:, t + 1]‖^2 - ‖W[:, t]‖^2 = ‖G[:, t]‖^2 - 2⟨G[:, t], W[:, t]⟩)"
    update = "forall(t, 1, n, W[:, t + 1] = W[:, t] - G[:, t])"
    columns = paper.result("each-column", change, integers="t", matrix="W: d × (n + 1); G: d × n", assume=update)
    columns.suppose("1 <= t <= n").use("step", u="W[:, t]", v="W[:, t + 1]", g="G[:, t]")
    columns.thus(change)
    return paper


@pytest.fixture(scope="session")
def slips(slips_paper):
    return verify(slips_paper, grid=6, jobs=1)


@pytest.fixture(scope="session")
def markup():
    return MARKUP


@pytest.fixture(scope="session")
def findings():
    return verify(sample(), grid=6, cache=False, jobs=1)


@pytest.fixture(scope="session")
def files(findings):
    return {path: content.decode() for path, content in render(findings, ["html", "md", "tex"]).items()}


@pytest.fixture(scope="session")
def site(findings, tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    publish(folder, render(findings, ["html", "md", "tex"]))
    return folder
