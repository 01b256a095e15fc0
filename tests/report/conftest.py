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
