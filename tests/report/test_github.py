"""The Markdown pages keep to the mathematics that GitHub typesets."""

import re
from pathlib import Path

from workbench.report.formats import FORMATS, GITHUB_BRACES

COMMITTED = Path(__file__).parents[2] / "reports"

# GitHub runs MathJax, but refuses a formula in which one of these words occurs. Add a macro to ALLOWED only if it is in
# MathJax's base or ams package, and holds none of them.
REFUSED = """phantom operatorname DeclareMathOperator DeclarePairedDelimiters newtagform colorbox definecolor mathchoice
    Newextarrow unicode mmlToken"""
ALLOWED = """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi pi rho sigma
    tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega ell
    displaystyle quad qquad left right begin end text mathrm mathbf mathcal mathbb mathit mathsf bar hat tilde
    frac binom sqrt sum prod lfloor rfloor lceil rceil lvert rvert lVert rVert langle rangle
    le ge ne mid nmid in iff implies neg forall exists top bot cdot times odot oslash otimes bmod pm nabla partial
    max min gcd det exp log ln sin cos tan arcsin arccos arctan sinh cosh tanh Pr succ succeq star ldots"""


def complaints(page):
    formulas = " ".join(re.findall(r"\$`([^`]*)`\$", page))
    unknown = set(re.findall(r"(?<!\\)(?:\\\\)*\\([A-Za-z]+)", formulas)) - set(ALLOWED.split())
    return unknown | {word for word in REFUSED.split() if word in formulas}


def test_the_committed_pages_and_new_ones_use_only_macros_that_it_allows(files):
    pages = {str(path): path.read_text(encoding="utf-8") for path in COMMITTED.rglob("*.md")}
    assert len(pages) > 50
    pages |= {path: text for path, text in files.items() if path.endswith(".md")}
    assert {path: found for path, page in pages.items() if (found := complaints(page))} == {}
    assert complaints(r"$`\phantom{x} \le \mbox{y}`$") == {"phantom", "mbox"}


def test_latex_still_aligns_a_chain_exactly(files):
    assert r"\phantom{" in files["report.tex"]


def test_a_long_page_drops_the_braces_that_it_can_do_without():
    formula, finish = r"$`x_{1}^{2} A^{\top}B_{12}`$ ", FORMATS["md"].finish
    assert finish(formula).strip() == formula.strip()
    assert finish(formula * (GITHUB_BRACES // 4)).startswith(r"$`x_1^2 A^\top B_{12}`$")
