import html
import os
import pickle
import posixpath
import re
import shutil
import subprocess
import sys
from dataclasses import replace
from urllib.parse import unquote
from xml.etree import ElementTree

import pytest
from markdown_it import MarkdownIt

from workbench import InputError, Paper, verify
from workbench.derivation.cache import Cache
from workbench.report import render
from workbench.report.view import Report


def as_html(path, text):
    return MarkdownIt("commonmark").enable("table").render(text) if path.endswith(".md") else text


def words(markup):
    return " ".join(html.unescape(re.sub(r"<[^>]*>", "", markup)).split())


@pytest.fixture(scope="module")
def pages(files):
    return {path: as_html(path, text) for path, text in files.items() if path.endswith((".html", ".md"))}


def test_every_link_leads_somewhere(files, pages):
    links = 0
    for path, page in pages.items():
        ids = re.findall(r' id="([^"]*)"', page)
        assert len(ids) == len(set(ids)), path
        for address in re.findall(r' (?:href|src)="(?!data:)([^"]*)"', page):
            file, _, anchor = map(unquote, address.partition("#"))
            target = posixpath.normpath(posixpath.join(posixpath.dirname(path), file)) if file else path
            assert target in files, (path, address)
            heading = target.endswith(".md") and f"<h2>{anchor.capitalize()}</h2>" in pages[target]
            assert not anchor or heading or f'id="{anchor}"' in pages[target], (path, address)
            links += 1
    assert links > 100


def test_users_text_stays_text(files, pages, markup):
    for path in ("demo/index", "demo/lemma-1", "index"):
        for suffix in (".html", ".md"):
            assert markup in words(pages[path + suffix]), path + suffix
    assert not any("<script" in text for text in (*pages.values(), files["demo/figures/1.svg"]))
    assert r"\input" not in files["report.tex"]
    assert "$5" not in files["demo/index.md"]  # GitHub would take it for mathematics


def test_pictures_and_formulas_are_well_formed(files):
    pictures = [text for path, text in files.items() if path.endswith(".svg")]
    formulas = {
        m for path, text in files.items() if path.endswith(".html") for m in re.findall("<math>.*?</math>", text)
    }
    assert len(pictures) == 3 and len(formulas) > 100
    for text in (*pictures, *formulas):
        ElementTree.fromstring(text)
    assert not any("\\" in formula for formula in formulas)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_latex_compiles(site, tmp_path):
    command = ["pdflatex", "-interaction=nonstopmode", "-halt-on-error", "-no-shell-escape", site / "report.tex"]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, errors="replace", timeout=60)
    assert done.returncode == 0, done.stdout[-1500:]
    log = (tmp_path / "report.log").read_text(errors="replace")
    assert "Missing character" not in log and "has been referenced but does not exist" not in log


@pytest.mark.parametrize("suffix", ["html", "md"])
def test_errata_come_first(pages, suffix):
    headings = re.findall(r"<h2[^>]*>(.*?)</h2>", pages[f"demo/index.{suffix}"])
    assert headings[-6:] == ["Errata", "Results", "Figures", "Taken on trust", "Definitions", "Coverage"]


def test_coverage_is_read_off_the_proofs(findings):
    standing = {
        e.number: [entry.badge.word for entry in e.entries] for e in Report(findings).papers[0].coverage.equations
    }
    assert standing == {
        "1": ["definition"],
        "2": [],  # our reading of a source, like 12, is not the paper's equation
        "3": ["proved"],
        "4": ["proved"],
        "5": ["refuted", "proved"],
        "6": ["proved"],
        "7": ["proved"],
        "8": ["tested"],
        "9": ["tested"],
        "10": ["refuted"],
        "11": [],
        "12": [],
    }


@pytest.mark.parametrize("suffix", ["html", "md"])
def test_verdicts_carry_their_caveats(findings, pages, suffix):
    small = words(pages[f"demo/small.{suffix}"])
    assert findings.results["demo/small"].verdict == "tested"
    assert "tested, only at size 2" in small and "✓" not in small
    beyond = words(pages[f"demo/theorem-2.{suffix}"])
    assert "given 1 citation, 1 unrefereed" in beyond and "our reading, unrefereed" in beyond and "ours" in beyond
    slip = words(pages[f"demo/slip.{suffix}"])
    assert "unknown" in slip and "Proof" not in slip and "Hence" not in slip


def test_counterexamples_are_worked_through(files):
    page = files["demo/index.md"]
    assert "(m + n)^{2} = (1 - 2)^{2} = 1" in page and "m^{2} + n^{2} = 1^{2} + (-2)^{2} = 5" in page
    assert "so the claim reads $`1 = 5`$, which is false" in page
    assert "$`f(0)`$, which is undefined: it needs $`n - 1 > 0`$, and $`0 > 0`$ is false" in page


def test_a_certificate_is_shown_as_mathematics(files):
    page = files["demo/index-.md"]
    assert re.search(r"\(x y \+ 1\) - \(x \+ y\) = \((x|y) - 1\) \((x|y) - 1\)", page)
    assert r"$`x \ge 1`$" in page.partition("not negative, since")[2]


def test_figures_plot_what_the_formulas_say(findings):
    regions, curves = (figure.drawing for figure in Report(findings).papers[0].figures[::2])
    legend = 1
    assert [sum(mark.style == style for mark in regions.marks) for style in (0, 1, "faint")] == [
        6 + legend,
        4 + legend,
        6,
    ]
    assert [sum(mark.style == style for mark in curves.marks) for style in (0, 1, 2)] == [
        5 + legend,
        4 + legend,
        5 + legend,
    ]


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"series": {"a": "n > m"}, "over": {"n": range(3)}}, "regions need two"),
        ({"series": {"a": "n + m"}, "over": {"n": range(3)}}, "needs a value for m"),
        ({"series": {"a": "n", "b": "n > 0"}, "over": {"n": range(3)}}, "not both"),
        ({"series": {"a": "n"}, "over": {"n": range(10**30)}}, "at most"),
        ({"series": {"a": "n"}, "over": {"n": (0, 3)}}, "range"),
        ({"series": {"a": "n"}, "over": {"n": range(3)}, "fixed": {"m": "1/2"}}, "is an integer"),
    ],
)
def test_a_bad_figure_names_its_line(arguments, cause):
    with pytest.raises(InputError, match=rf"test_pages.py:\d+: .*{cause}"):
        Paper("p", integers="m, n").figure("Caption.", **arguments)


def test_the_bytes_do_not_depend_on_the_process(findings, files):
    program = (
        "import pickle, sys; from workbench.report import render;"
        "files = render(pickle.load(sys.stdin.buffer), ['html', 'md', 'tex']);"
        "pickle.dump((files, {'sympy', 'matplotlib', 'networkx'} & set(sys.modules)), sys.stdout.buffer)"
    )
    for seed in ("1", "2"):
        environment = os.environ | {"PYTHONHASHSEED": seed}
        done = subprocess.run(
            [sys.executable, "-c", program], input=pickle.dumps(findings), env=environment, capture_output=True
        )
        again, heavy = pickle.loads(done.stdout)
        assert {path: content.decode() for path, content in again.items()} == files
        assert not heavy and not done.stderr


def test_a_kept_report_is_never_stale(findings, tmp_path):
    cache, (paper,) = Cache(tmp_path), findings.papers
    first = render(findings, ["md"], cache=cache)
    assert render(findings, ["md"], cache=cache) == first
    results = (replace(paper.results[0], why="Reworded."), *paper.results[1:])
    changed = replace(findings, papers=(replace(paper, results=results),))
    assert b"Reworded." in render(changed, ["md"], cache=cache)["demo/lemma-1.md"]
    assert list(render(changed, ["tex"], cache=cache)) == ["report.tex"]


def test_a_template_can_extend_the_one_it_replaces(tmp_path):
    (tmp_path / "base.html").write_text(
        '{% extends "default/base.html" %}{% block footer %}For {{ report.title }}{% endblock %}'
    )
    paper = Paper("p", "R&D", integers="n")
    paper.lemma("1", "n = n")
    verify(paper, out=tmp_path / "out", templates=tmp_path, cache=False)
    assert "<footer>For R&amp;D</footer>" in (tmp_path / "out/p/lemma-1.html").read_text(encoding="utf-8")


@pytest.mark.parametrize("source", ["\n{% if %}", "\n{{ report.nothing }}", '\n{% include "none.md" %}'])
def test_a_mistake_in_a_template_names_its_line(findings, tmp_path, source):
    (tmp_path / "index.md").write_text(source)
    with pytest.raises(InputError, match=r"index\.md:2: "):
        render(findings, ["md"], tmp_path)


def test_unknown_formats_and_folders_are_refused(findings, tmp_path):
    with pytest.raises(InputError, match="no format 'pdf'"):
        render(findings, ["pdf"])
    with pytest.raises(InputError, match="no such folder"):
        render(findings, ["md"], tmp_path / "none")


@pytest.mark.parametrize(
    ("claim", "at", "cause"),
    [
        ("sum(k, 1, n, 1/(k - 2)) > 0", 3, "$`\\frac{1}{2 - 2}`$ is then $`\\frac{1}{0}`$"),
        ("n^(1/3) > 0", -8, "a negative number to a power that is no integer"),
        ("n^(-1) > 0", 0, "0 to a negative power"),
        ("sqrt(n) >= 0", -1, "it needs $`n \\ge 0`$, and $`-1 \\ge 0`$ is false"),
    ],
)
def test_an_undefined_claim_names_the_cause(claim, at, cause):
    paper = Paper("p", integers="n")
    paper.erratum("e", claim, witness={"n": at})
    assert cause in render(verify(paper, cache=False), ["md"])["p/index.md"].decode()
