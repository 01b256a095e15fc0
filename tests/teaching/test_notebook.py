import subprocess
import sys
from types import SimpleNamespace

from IPython.core.formatters import DisplayFormatter

from workbench import Paper, load_ipython_extension, prove, step, verify
from workbench.notation import Scope


def shown(thing):
    shell = SimpleNamespace(display_formatter=DisplayFormatter())
    load_ipython_extension(shell)
    return shell.display_formatter.format(thing)[0]


def test_a_term_is_latex():
    assert shown(Scope(reals="x").parse("x/2"))["text/latex"] == r"$\displaystyle \frac{x}{2}$"


def test_an_answer_shows_its_verdict_and_counterexample():
    answer = prove("(x + y)^2 = x^2 + y^2", reals="x, y")
    bundle = shown(answer)
    assert bundle["text/plain"] == repr(answer)
    assert all(part in bundle["text/html"] for part in ("<msup>", "refuted", "which is false"))


def test_results_and_findings_are_mathematics_and_their_text_stays_text():
    paper = Paper("p", reals="x")
    paper.cite("trusted", "x^2 >= 0", source="A book")
    with paper.lemma("1", "x^2/2 >= 0", title="<i>Half</i>") as lemma:
        lemma.use("trusted")
        lemma.chain("x^2/2", step(">= 0", "17", why="<script>"))
    findings = verify(paper)
    for thing in (findings, findings.results["p/lemma-1"]):
        text, html = shown(thing)["text/plain"], shown(thing)["text/html"]
        assert text == "p/lemma-1: proved"
        assert "<mfrac>" in html and "p/trusted" in html and "<i>Half" not in html and "<script>" not in html
    assert "(17)" in html


def test_importing_the_workbench_in_a_shell_is_enough():
    program = """
from IPython.core.interactiveshell import InteractiveShell
shell = InteractiveShell.instance()
from workbench import prove
print(*shell.display_formatter.format(prove("x = x"))[0])
"""
    assert "text/html" in subprocess.run([sys.executable, "-c", program], capture_output=True, text=True).stdout
