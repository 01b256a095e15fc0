import pytest

from workbench import InputError, Paper, verify


def squares():
    paper = Paper("a", integers="n")
    paper.opaque("f(n)")
    paper.cite("square", "f(n) = n^2", source="A book")
    return paper


def borrowing(**options):
    paper = Paper("b", integers="n")
    paper.opaque("f(n)", **options)
    paper.lemma("1", "f(n) > -1").use("a/square")
    return paper


def test_two_papers_share_a_quantity_only_if_they_say_so():
    with pytest.raises(InputError, match="'f' is also opaque at"):
        verify(squares(), borrowing())
    assert verify(squares(), borrowing(of="a")).results["b/lemma-1"].verdict == "proved"


def test_a_witness_cannot_overrule_a_citation():
    paper = squares()
    paper.erratum("negative", "f(n) >= 0", witness={"n": 0, "f(0)": -1})
    with pytest.raises(InputError, match="a/square speaks of it"):
        verify(paper)


def test_a_cited_equation_says_nothing_where_it_is_undefined():
    paper = Paper("a", integers="n")
    paper.opaque("h(n)")
    paper.cite("inverse", "h(n) = 1/n", source="A book")
    paper.lemma("1", "h(n)^2 >= 0")
    assert verify(paper).results["a/lemma-1"].verdict == "proved"
