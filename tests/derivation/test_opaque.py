import pytest

from workbench import InputError, Paper, verify
from workbench.kernel.terms import Claim
from workbench.notation import Scope
from workbench.prover.smtlib import to_smtlib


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


@pytest.mark.parametrize(
    ("statement", "assume", "visited", "skipped"),
    [
        ("f(n) >= 0", "n >= -2", 4, 2),
        ("f(n) >= 0", "n >= 0", 4, 0),
        ("n != 0", "f(n) > 1", 2, 3),  # 0 and 1 are known not to meet the hypothesis
        ("g(n)^2 >= 0", "n >= 1", 0, 3),
    ],
)
def test_points_without_a_known_value_are_counted_as_skipped(statement, assume, visited, skipped):
    paper = Paper("a", integers="n")
    paper.opaque("f(n)")
    paper.opaque("g(n)")
    paper.cite("square", "f(n) = n^2", assume="n >= 0", source="A book")
    paper.lemma("1", statement, assume=assume)
    result = verify(paper, grid=3).results["a/lemma-1"]
    for found in (result, result.steps[-1]):
        assert (found.grid_points, found.grid_skipped) == (visited, skipped)
        assert ("no cited equation" in found.skip_reason) == bool(skipped)


@pytest.mark.parametrize(("quantity", "declared"), [("f(n)", {"sequence": "f(i)"}), ("f", {"reals": "f"})])
def test_what_is_cited_of_an_opaque_quantity_says_nothing_of_a_variable_of_its_name(quantity, declared):
    citing, using = Paper("a", integers="n"), Paper("b", integers="n", **declared)
    citing.opaque(quantity)
    citing.cite("avoids", f"7 {quantity} != 123456", source="A book")
    using.lemma("1", f"7 {quantity} != 123456").use("a/avoids")
    with pytest.raises(InputError, match="'f' is opaque in a/avoids, and a variable here"):
        verify(citing, using)


def test_z3_does_not_take_a_sequence_for_the_opaque_function_of_its_name():
    opaque, sequence = Scope().opaque("f(t)"), Scope(sequence="f(i)")
    with pytest.raises(InputError, match="one name"):
        to_smtlib(Claim((opaque.formula("f(1) = 0"),), sequence.formula("f(1) = 0")))
