import json
from pathlib import Path

import pytest

from workbench import InputError, Paper, recheck, verify
from workbench.derivation.manifest import digest


def rates(**options):
    paper = Paper("a", integers="k", **options)
    paper.opaque("err(k)")
    paper.cite("rate", "err(k) <= C/k", assume=["k >= 1", "C > 0"], source="Assumption 1")
    return paper


def borrower(**options):
    paper = Paper("b", integers="k", **options)
    paper.opaque("err(k)", of="a")
    return paper


def sharpened(paper, used):
    paper.result("sharp", "err(k) <= C/(1000 k^2)", assume=["k >= 1", "C > 0"]).use(used, C="C/(1000 k)")
    return paper


@pytest.mark.parametrize("reals", ["", "C"])
def test_a_use_cannot_change_a_constant(reals):
    with pytest.raises(InputError, match=r"test_constants.py:\d+: C is a constant of a/rate"):
        verify(sharpened(rates(reals=reals, constants="C"), "rate"))


def test_a_result_of_another_paper_inherits_the_constant():
    paper = borrower(reals="C")
    paper.lemma("1", "err(k) <= C/k", assume=["k >= 1", "C > 0"]).use("a/rate")
    paper.lemma("2", "C^2 >= 0")
    with paper.lemma("3", "err(1) <= C + 4", assume="C > 0") as lemma:
        lemma.use("lemma-1", k=1)
        lemma.use("lemma-2", C=2)
    found = verify(rates(constants="C"), paper, out="out")
    assert [result.constants for result in found.results.values()] == [("C",), (), ("C",)]
    assert [x.value for x in found.citations["a/rate"].quantified] == ["k"]
    assert (found.status, recheck("out").status) == (0, 0)
    with pytest.raises(InputError, match="C is a constant of b/lemma-1"):
        verify(rates(constants="C"), sharpened(paper, "lemma-1"))


def test_let_cannot_change_a_constant():
    paper = borrower()
    with paper.lemma("1", "err(1) <= 1/1000") as lemma:
        lemma.let("C = 1/1000")
        lemma.use("a/rate", k=1)
    with pytest.raises(InputError, match="C is a constant of a/rate"):
        verify(rates(constants="C"), paper)


def test_there_is_no_induction_on_a_constant():
    paper = Paper("p", integers="N", constants="N")
    paper.lemma("1", "2^N > N", assume="N >= 0").induction("N")
    with pytest.raises(InputError, match="N is a constant, so there is no induction"):
        verify(paper)


def test_the_constants_of_two_papers_are_not_taken_for_one():
    paper = borrower(constants="C")
    paper.cite("small", "0 < C < 1/1000", source="Assumption 2")
    with paper.lemma("1", "err(1) <= 1/1000") as lemma:
        lemma.use("small")
        lemma.use("a/rate", k=1)
    with pytest.raises(InputError, match="each cite facts about a constant C"):
        verify(rates(constants="C"), paper)


def test_recheck_holds_the_certificates_to_the_constants():
    paper = sharpened(rates(reals="C"), "rate")
    paper.lemma("1", "err(1) <= C", assume="C > 0").use("rate", k=1)
    assert verify(paper, out="out").status == recheck("out").status == 0
    path = Path("out/manifest.json")
    manifest = json.loads(path.read_bytes())
    del manifest["sha256"]
    manifest["citations"][0]["constants"] = ["C"]
    path.write_text(json.dumps(manifest | {"sha256": digest(manifest)}))
    assert recheck("out").failures == [
        "a/sharp: C is a constant of a/rate: it can take no other value",
        "a/lemma-1: the manifest misstates its constants",
    ]


def test_a_constant_takes_only_the_values_that_are_cited():
    paper, other = Paper("p", constants="C, D"), Paper("q", reals="C")
    paper.cite("order", "C >= D", source="Assumption 1")
    paper.cite("large", "D >= 2", source="Assumption 2")
    with paper.lemma("1", "C^2 >= 4") as lemma:
        lemma.use("order")
        lemma.use("large")
    paper.lemma("2", "C > 2")
    paper.lemma("3", "C > 0")
    other.lemma("1", "C > 0")
    results = verify(paper, other, out="out").results
    assert [result.verdict for result in results.values()] == ["proved", "refuted", "unknown", "refuted"]
    assert results["p/lemma-1"].status == recheck("out").status == 0
    assert results["p/lemma-2"].witness == {"C": 2, "D": 2}


def test_no_counterexample_rests_on_a_value_that_a_citation_may_rule_out():
    paper = Paper("p", reals="x", constants="C")
    paper.opaque("f(x)")
    paper.cite("bound", "x <= C", assume="0 <= x <= 1", source="Assumption 1")
    paper.cite("value", "f(C) = 0", source="Assumption 2")
    paper.lemma("1", "C >= 1").use("bound", x=1)
    paper.lemma("2", "C > 0")
    paper.lemma("3", "f(x) = 1")
    results = verify(paper).results.values()
    assert [result.verdict for result in results] == ["proved", "unknown", "unknown"]
    assert [(result.grid_points, result.grid_skipped) for result in results] == [(0, 25)] * 3


def test_the_size_of_a_constant_matrix_is_constant():
    paper = Paper("a", integers="n", matrix={"A": "n × n"}, constants="A")
    paper.opaque("err(n)")
    paper.cite("fit", "err(n) = norm(A)^2", source="Assumption 1")
    paper.lemma("1", "err(n) >= 0", assume="n >= 0").use("fit")
    paper.lemma("2", "err(3) >= 0").use("lemma-1", n=3)
    with pytest.raises(InputError, match="n is a constant of a/lemma-1"):
        verify(paper)
