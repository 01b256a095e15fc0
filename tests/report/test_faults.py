"""What a reader is told of a broken proof, and of the new notation."""

import re
from math import log, sqrt

import pytest

from workbench import Paper, step, verify
from workbench.report import render
from workbench.report.view import Report
from workbench.teaching.plain import paragraphs, plain


@pytest.fixture(scope="module")
def pages(slips):
    return {path: content.decode() for path, content in render(slips, ["html", "md"]).items()}


@pytest.fixture(scope="module")
def views(slips):
    return {view.id.partition("/")[2]: view for view in Report(slips).papers[0].results}


def lines(block):
    return [line for part in block.parts for line in (part if isinstance(part, list) else lines(part))]


@pytest.mark.parametrize("suffix", ["html", "md"])
def test_every_page_on_the_way_leads_to_the_refuted_step(pages, suffix):
    for path in ("index", "slips/index", "slips/user", "slips/far-user"):
        assert f"broken.{suffix}#eq-7" in pages[f"{path}.{suffix}"], path
    assert "#eq-7" in pages[f"slips/broken.{suffix}"].partition("Steps")[0]
    assert "#eq-7" not in pages[f"slips/branches.{suffix}"].partition("Proof")[0]


def test_the_front_page_names_the_steps_and_what_rests_on_them(slips):
    sentences = [plain(sentence) for _, sentence in Report(slips).broken]
    assert sentences[0] == "Steps (7) and (8) of Broken are refuted. User and Far user rest on it."
    assert "Step [1] of Misuse uses a result whose hypotheses are not met." in sentences
    assert "Squares is refuted." in sentences


def test_a_sound_report_has_nothing_broken():
    paper = Paper("p", integers="n")
    paper.lemma("1", "n^2 >= 0")
    paper.erratum("e", "n > 0", witness={"n": 0})
    assert b"broken" not in render(verify(paper, cache=False), ["html"])["index.html"]


def test_no_last_line_is_better_than_its_result(slips, views):
    assert slips.results["slips/broken"].steps[-1].verdict == "proved"  # it needs none of the chain
    for view in views.values():
        assert lines(view.proof)[-1].badge == view.badge, view.id
    assert "Hence" not in plain(lines(views["broken"].proof)[-1].lead)


def test_a_counterexample_works_out_both_sides(views):
    (line,) = (line for line in lines(views["broken"].proof) if line.tag == "(7)")
    _, letters, before, after, verdict = list(paragraphs(line.explanation))[:5]
    at = {name: int(value) for name, value in re.findall(r"(\w) = (-?\d+)", letters)}
    I, J, K, s, t = (at[name] for name in "IJKst")
    left, right = (I + J) * (K + s + t), I * K + I * s + I * t + J * K + J * s + 2 * J * t
    assert before.endswith(f"= {left}") and after.endswith(f"= {right}") and f"reads {left} = {right}" in verdict


def test_an_example_gives_the_letters_of_each_line_at_one_point(views):
    proof = views["broken"].proof
    m, n = (int(re.search(rf"\b{name} = (\d+)", plain(proof.example))[1]) for name in "mn")
    expected = {"I": m + 1, "J": n + 2, "K": m - n, "s": 2 * m, "t": 3 * n, "m": m, "n": n}
    readings = {line.tag: plain(line.values[0][1]) for line in lines(proof)}
    for reading in readings.values():
        letters = re.findall(r"(\w) = (-?\d+)", reading.partition(". ")[0])
        assert letters and all(int(value) == expected[name] != 0 for name, value in letters)
    assert re.findall(r"(\w) = ", readings["(8)"].partition(". ")[0]) == list("KstIJ")
    assert readings["(7)"].endswith("which is false.")
    assert readings["(9)"].endswith(f". I < 0 is false ({m + 1} < 0).")


def test_an_example_says_why_a_quantity_has_no_value():
    paper = Paper("p", integers="n")
    paper.opaque("μ", arguments="n")
    paper.cite("bound", "μ <= n", source="Folklore")
    lemma = paper.lemma("1", "μ <= n + 1")
    lemma.use("bound")
    lemma.chain("n", step("<= n + 1", "2"))
    (view,) = Report(verify(paper, cache=False, grid=4)).papers[0].results
    assert plain(lines(view.proof)[0].values[0][1]).endswith("No citation gives a value here for μ.")


def test_counterexamples_with_sequences_and_random_variables(views):
    assert list(paragraphs(views["squares"].working))[:2] == [
        "Take n = 2, a(1) = 1, a(2) = 1 (a is 0 elsewhere), where the hypotheses hold. Then",
        "sum(i, 1, n, a(i))^2 = (1 + 1)^2 = 4",
    ]
    assert re.match(r"so at i = \d, a\(\d\) <= ", list(paragraphs(views["rising"].working))[-1])
    assert next(paragraphs(views["variance"].working)).startswith("Take 2 outcomes with the probabilities ")


def test_irrational_sides_are_also_given_in_decimals():
    paper = Paper("p", reals="x")
    paper.erratum("e", "log(x) >= sqrt(x)", witness={"x": 3})
    (erratum,) = Report(verify(paper, cache=False, grid=2)).papers[0].errata
    assert f"(about {log(3):.3f} ≥ {sqrt(3):.3f}), which is false" in list(paragraphs(erratum.working))[-1]


def test_long_hypotheses_have_tags_by_which_steps_cite_them(views):
    view = views["each-column"]
    assert list(view.listed.values()) == ["[H1]"] and "forall" not in plain(view.opening)
    use, thus, _ = lines(view.proof)
    assert "[H1]" in plain(use.grounds) and "is defined" not in plain(use.grounds)
    assert plain(thus.lead).strip() == "Since t was arbitrary,"
    assert "is a column" in plain(view.signs) and "divides" not in plain(view.signs)


def test_a_use_at_each_entry_of_a_vector_has_one_index(views):
    use = lines(views["each-entry"].proof)[0]
    assert plain(use.lead).strip() == "By Tangent, with each entry of v for x,"
    assert plain(use.formula) == "forall(i, 1, d, 1 + v[i] <= exp(v[i]))"
    assert "sample point" in use.evidence


def test_the_graph_joins_a_check_to_its_citation():
    paper = Paper("p", integers="n")
    paper.lemma("1", "n^2 >= 0")
    paper.cite("fact", "n^2 + 1 > 0", source="Folklore", support="lemma-1")
    view = Report(verify(paper, cache=False, grid=2)).papers[0]
    for drawing in (view.graph, view.results[0].graph):
        (arrow,) = drawing.arrows
        check, citation = sorted(drawing.boxes, key=lambda box: box.verdict == "cited")
        assert arrow.dotted and check.x < arrow.curve[0][0] < arrow.curve[-1][0] < citation.x
