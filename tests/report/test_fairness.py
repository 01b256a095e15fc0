"""The report blames a paper only for its faults, and says what was not checked."""

import pytest

from workbench import Paper, verify
from workbench.cli import main
from workbench.report import render
from workbench.report.view import Report


@pytest.fixture(scope="module")
def checked():
    paper = Paper("p", integers="k, n", constants="C", equations=range(1, 5), why="The sums are right. Here is more.")
    paper.opaque("err(k)")
    paper.opaque("size(n)")
    paper.cite("rate", "err(k) <= C/k", assume="k >= 1", source="Assumption 1")
    paper.cite("even", "size(n) = n/2", assume="even(n)", source="A book")
    paper.cite("positive", "size(n) >= 0", assume="n >= 0", source="A book", ours=True)
    paper.lemma("1", "n^2 >= 0")
    with paper.lemma("2", "size(n) + 1 > 0", assume="n >= 0", ours=True) as lemma:
        lemma.use("positive")
        lemma.suppose("odd(n)").fact("n >= 1")
    for label, kind in enumerate(["error", "hypothesis", "conjecture", "remark"], 1):
        paper.erratum(kind, "n^2 > 0", kind=kind, label=str(label), repair="lemma-1")
    return verify(paper, grid=6, cache=False, jobs=1)


@pytest.fixture(scope="module")
def texts(checked):
    return {path: content.decode() for path, content in render(checked, ["html", "md", "tex"]).items()}


@pytest.mark.parametrize("path", ["index.html", "index.md", "p/index.html", "p/index.md", "report.tex"])
def test_kinds_and_authors_are_counted_apart(texts, path):
    page = texts[path]
    assert "1 result of the paper, proved. 1 result of our own, proved. 1 result rests on our unrefereed" in page
    assert "1 error, 1 unstated hypothesis, 1 counterexample to a conjecture, 1 remark that is no fault" in page
    assert all(heading in page for heading in ("Errata", "Unstated hypotheses", "Conjectures", "Remarks"))
    assert "The sums are right." in page and ("Here is more." in page) != path.startswith("index")


def test_only_a_fault_lowers_an_equation_or_is_repaired(checked, texts):
    words = [equation.badge.word for equation in Report(checked).papers[0].coverage.equations]
    assert words == ["refuted", "refuted", "missing", "missing"]
    assert texts["p/index.md"].count("Repaired in") == texts["p/index.md"].count("What holds is in") == 2
    assert "Hypothesis" in texts["p/lemma-1.md"] and "Remark" not in texts["p/lemma-1.md"]
    assert "#id-remark) | no fault of the paper |" in texts["index.md"]


@pytest.mark.parametrize("path", ["p/lemma-2.html", "p/lemma-2.md", "report.tex"])
def test_skipped_points_are_counted_and_explained(texts, path):
    assert "The statement holds at 4 grid points. It was not evaluated at 3 further grid points" in texts[path]
    assert "no cited equation gives a value to size there" in texts[path] and "3 skipped" in texts[path]


def test_the_terminal_is_as_careful(capsys, tmp_path):
    names = [f"rlct-nmf/erratum-{name}" for name in ("13", "79", "148")]
    assert main(["verify", *names, "--grid", "2", "--out", str(tmp_path), "--format", "md"]) == 0
    printed = capsys.readouterr().out
    assert all(counted in printed for counted in ("1 unstated hypothesis", "1 remark that is", "1 erratum"))
    (corner,) = (line for line in printed.splitlines() if "erratum-13" in line)
    assert corner.endswith("(rests on 1 unrefereed reading)")


def test_a_citation_says_what_it_is_quantified_over(texts):
    page = texts["p/index.md"]
    assert "Let $`k`$ be an integer and $`C`$ be the paper’s constant with" in page
    assert "It is assumed for all $`k`$ that meet its hypotheses, and for the paper’s own $`C`$ only." in page
    assert all("It is assumed for all" in texts[path] for path in ("p/index.html", "report.tex"))
