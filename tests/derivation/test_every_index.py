"""What is shown at an arbitrary index, or at each entry of a matrix of any size, holds at all of them."""

import pytest

from workbench import Paper, recheck, verify
from workbench.derivation.drafts import ProofError
from workbench.kernel.ledger import Entry, Unjustified, audit
from workbench.kernel.terms import Claim
from workbench.kernel.theories.indexed import in_range, whole_range
from workbench.notation import Scope

SCOPE = Scope("i n", "x", sequence="a(k)", matrix="P: i × i")


def cubes():
    paper = Paper("p", integers="i, n", reals="x", sequence="a(k)")
    paper.cite("cube", "x^3 + 2 >= 3x", assume="x >= 0", source="A book")
    return paper


def test_a_result_that_is_used_at_any_index_is_added_up(tmp_path):
    paper = cubes()
    with paper.lemma("1", "sum(k, 1, n, a(k)^3 + 2 - 3 a(k)) >= 0", assume="forall(k, 1, n, a(k) >= 0)") as lemma:
        lemma.suppose("1 <= i <= n").use("cube", x="a(i)")
        lemma.thus("forall(i, 1, n, a(i)^3 + 2 >= 3 a(i))")
    assert verify(paper, out=tmp_path, formats=["md"]).results["p/lemma-1"].cites == ("p/cube",)
    assert recheck(tmp_path).proved == ["p/lemma-1"]


def test_a_wider_range_than_was_supposed_does_not_follow():
    paper = cubes()
    with paper.lemma("1", "true", assume="forall(k, 1, n, a(k) >= 0)") as lemma:
        lemma.suppose("1 <= i <= n").use("cube", x="a(i)")
        lemma.thus("forall(i, 0, n, a(i)^3 + 2 >= 3 a(i))")
    assert verify(paper).results["p/lemma-1"].steps[1].verdict == "refuted"


@pytest.mark.parametrize(("options", "cause"), [({}, "i is not free to vary"), ({"constants": "i"}, "i is a constant")])
def test_an_index_that_is_pinned_down_is_refused(options, cause):
    paper = Paper("p", integers="i, n", sequence="a(k)", **options)
    with paper.lemma("1", "forall(i, 1, n, a(i) > 0)", assume=[] if options else "a(i) > 0") as lemma:
        lemma.suppose("1 <= i <= n").fact("i > 0")
        lemma.thus("forall(i, 1, n, a(i) > 0)")
    with pytest.raises(ProofError, match=cause):
        verify(paper)


@pytest.mark.parametrize(("assume", "verdict"), [("A >= 0", "proved"), ("total(A) >= 0", "unknown")])
def test_a_result_about_numbers_is_used_at_each_entry_of_any_matrix(assume, verdict):
    matrices = cubes().matrices(A="n × 2n")
    matrices.lemma("1", "A ⊙ A ⊙ A + 2 >= 3 A or total(A) >= 0", assume=assume).use("cube", x="A")
    assert verify(matrices).results["p/lemma-1"].verdict == verdict


def ledger(goal, hypotheses=(), supposed=None, bounds=None):
    goal, hypotheses = SCOPE.formula(goal), tuple(map(SCOPE.formula, hypotheses))
    supposed = SCOPE.formula(supposed) if supposed else in_range(goal, goal.args[0])
    return [
        Entry(Claim(hypotheses, SCOPE.formula(bounds) if bounds else whole_range(goal)), "obligation"),
        Entry(Claim((*hypotheses, supposed), goal.args[-1]), "obligation"),
        Entry(Claim(hypotheses, goal), "every", (0, 1)),
    ]


def test_the_kernel_accepts_an_arbitrary_index():
    entries = ledger("forall(i, 1, n, a(i) > 0)", ["n > 0"])
    assert list(audit(entries[-1].claim, entries, {})) == [0, 1]


@pytest.mark.parametrize(
    "entries",
    [
        ledger("forall(i, 1, n, a(i) > 0)", ["a(i) > 0"]),
        ledger("forall(i, 1, n, a(i) > 0)", ["tr(P) > 0"]),
        ledger("forall(i, 1, n, a(i) > 0)", supposed="2 <= i <= n"),
        ledger("forall(i, 1, x, a(i) > 0)", bounds="true"),
        ledger("exists(i, 1, n, a(i) > 0)"),
    ],
)
def test_the_kernel_refuses_any_other(entries):
    with pytest.raises(Unjustified):
        audit(entries[-1].claim, entries, {})


def test_the_indices_of_the_entries_are_named_apart_from_the_constants():
    paper = Paper("p", reals="x", constants="i, j")
    paper.lemma("1", "2x <= x^2 + 1")
    paper.matrices(integers="n", A="n × n").lemma("2", "2A <= A ⊙ A + 1").use("lemma-1", x="A")
    assert verify(paper).results["p/lemma-2"].verdict == "proved"
