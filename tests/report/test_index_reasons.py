"""The report says which ideas a proof in indices rests on."""

import pytest

from workbench import Paper, verify


@pytest.mark.parametrize(
    ("claim", "hypotheses", "idea"),
    [
        ("log(det(A)) <= tr(A) - n", ["pd(A)"], "passes to the eigenvalues"),
        ("tr(A B) >= 0", ["psd(A)", "psd(B)"], "a matrix and its transpose"),
        ("prod(i, 1, n, 1 + p(i)) <= exp(sum(i, 1, n, p(i)))", ["forall(i, 1, n, p(i) >= 0)"], "bounds each factor"),
    ],
)
def test_the_idea_is_named(claim, hypotheses, idea, tmp_path):
    paper = Paper("p", integers="n", sequences="p(i)", matrices={"A, B": "n × n"})
    paper.lemma("1", claim, assume=hypotheses)
    verify(paper, out=tmp_path, formats=["md"])
    assert idea in (tmp_path / "p" / "lemma-1.md").read_text(encoding="utf-8")
