import pickle

import pytest
import sympy

from workbench import Paper, step, verify
from workbench.derivation import checker, planning
from workbench.derivation.findings import flatten
from workbench.derivation.library import Library
from workbench.errors import InternalError
from workbench.grid import Tally
from workbench.kernel.evaluation import standing
from workbench.prover import Outcome


@pytest.fixture
def paper():
    return Paper("p", integers="m, n", reals="x, y")


def results(paper):
    return list(verify(paper, grid=3, cache=False).results.values())


def by_label(result):
    return {s.label: s for s in flatten(result.steps)}


def test_a_chain_is_checked_three_ways(paper):
    paper.lemma("1", "2 x y <= x^2 + y^2").chain("x^2 + y^2 - 2 x y", step("= (x - y)^2", "1"), step("≥ 0", "2"))
    (result,) = results(paper)
    assert (result.verdict, result.evidence, result.status) == ("proved", "certificate", 0)
    link = by_label(result)["1"]
    assert link.grid_points == 7 * 7
    assert all(check.certificate and check.identities for check in link.checks)
    assert pickle.loads(pickle.dumps(result)) == result


def test_sympy_goes_in_and_comes_out(paper):
    x, y = sympy.symbols("x y", real=True)
    paper.lemma("1", x**2 + y**2 >= 2 * x * y).chain((x - y) ** 2, step(("=", x**2 - 2 * x * y + y**2), "1"))
    (result,) = results(paper)
    (equation,) = by_label(result)["1"].to_sympy()
    assert result.verdict == "proved"
    assert equation.lhs != 0 and sympy.expand(equation.lhs - equation.rhs) == 0


def test_true_lines_that_do_not_add_up_are_no_proof(paper):
    paper.lemma("1", "n^2 > n").fact("n^2 >= n", "1")
    (result,) = results(paper)
    assert (result.verdict, result.witness, by_label(result)["1"].verdict) == ("refuted", {"n": 0}, "proved")


def test_a_false_step_proves_nothing_after_it(paper):
    lemma = paper.lemma("1", "x^2 + 1 > 0")
    lemma.fact("x > 100", "1")
    lemma.fact("x > 50", "2")
    lemma.fact("x^2 + 1 > 0", "3", by="1")
    paper.lemma("2", "x = x").use("lemma-1")
    first, second = results(paper)
    assert [by_label(first)[label].verdict for label in "123"] == ["refuted", "refuted", "proved"]
    assert (first.verdict, first.status, first.witness) == ("unknown", 1, None)
    assert "Step (1) is refuted." in first.notes
    assert (second.verdict, second.notes[0]) == ("unknown", "It uses p/lemma-1, which is unknown.")


def test_a_step_that_fails_off_the_grid_is_refuted_even_after_a_false_premise(paper):
    lemma = paper.lemma("1", "x = x")
    lemma.fact("x < 1000", "1")
    lemma.fact("x < 2000", "2", by="1")
    assert by_label(results(paper)[0])["2"].witness["x"] >= 2000


def test_a_step_follows_from_the_reasons_it_names_alone(paper):
    lemma = paper.lemma("1", "m + n >= 3", assume=["m >= 1", "n >= 2"])
    lemma.fact("m + n >= 3", "wrong", by="m >= 1")
    lemma.fact("m + n >= 3", "right", by=["m >= 1", "n > 1"])
    lemma.fact("m + n >= 4", "unfounded", by=["m >= 2", "n >= 2"])
    steps = by_label(results(paper)[0])
    assert [steps[label].verdict for label in ("wrong", "right", "unfounded")] == ["refuted", "proved", "refuted"]
    assert "does not follow from the reasons it names" in steps["wrong"].notes[0]
    assert [reason.kind for reason in steps["right"].reasons] == ["hypothesis", "step"]


def test_cases_have_to_cover(paper):
    lemma = paper.lemma("1", "x^2 >= 0")
    lemma.case("x > 0")
    lemma.case("x < 0")
    (result,) = results(paper)
    (cover,) = (s for s in result.steps if s.kind == "cover")
    assert (result.verdict, cover.verdict, cover.witness) == ("unknown", "refuted", {"x": 0})


def test_what_a_case_shows_stays_inside_it(paper):
    lemma = paper.lemma("1", "x = x")
    inside = lemma.suppose("x > 1").fact("x > 0")
    lemma.fact("x > 0", "leak", by=inside)
    lemma.fact("x > 2 implies x > 0", "fine", by=inside)
    steps = by_label(results(paper)[0])
    assert (steps["leak"].verdict, steps["fine"].verdict) == ("refuted", "proved")


def test_impossible_and_unreached_cases(paper):
    lemma = paper.lemma("1", "n != 0", assume="n > 0")
    lemma.case("n < 50", "near")
    lemma.case("n >= 50", "far")
    lemma.impossible("n < 0", "never")
    paper.lemma("2", "n = n").impossible("n = 2", "possible")
    first, second = results(paper)
    assert first.verdict == "proved"
    assert [s.label for s in first.steps if s.unreached] == ["far"]
    assert by_label(first)["near"].grid_points == 3
    assert (second.verdict, by_label(second)["possible"].witness) == ("unknown", {"n": 2})


@pytest.mark.parametrize(
    "write",
    [
        lambda lemma: lemma.let("z = 1/x", label="1"),
        lambda lemma: lemma.suppose("1/x > 0", "1"),
        lambda lemma: lemma.impossible("1/x = 0", "1"),
        lambda lemma: lemma.fact("f(x) = x", "1"),
        lambda lemma: lemma.use("reciprocal", "1"),
        lambda lemma: lemma.use("lemma-0", "1", y="1/x"),
    ],
)
def test_nothing_is_assumed_before_it_is_defined(paper, write):
    paper.define("f(t) = t", domain="t != 0")
    paper.cite("reciprocal", "x * (1/x) = 1", source="A careless book")
    paper.lemma("0", "y^2 >= 0")
    write(paper.lemma("1", "x != 0"))
    result = results(paper)[1]
    assert result.verdict == "refuted"
    assert by_label(result)["1"].verdict in ("refuted", "undefined")
    assert by_label(result)["1"].witness["x"] == 0


def test_a_use_owes_hypotheses_and_whole_numbers(paper):
    paper.lemma("1", "n^2 >= n")
    paper.lemma("2", "x^3 >= 0", assume="x >= 0")
    paper.lemma("3", "x^2 >= x").use("lemma-1", n="x")
    paper.lemma("4", "y^3 >= 0").use("lemma-2", x="y")
    paper.lemma("5", "(m + n)^2 >= m + n").use("lemma-1", n="m + n")
    assert [result.verdict for result in results(paper)] == ["proved", "proved", "refuted", "refuted", "proved"]


def test_an_opaque_quantity_is_known_only_through_citations(paper):
    paper.opaque("λ", arguments="n")
    paper.cite("half", "λ = n/2", assume="n >= 0", source="A book")
    paper.theorem("1", "λ >= 0", assume="n >= 0").use("lemma-2")  # before it is stated
    paper.lemma("2", "2λ = n", assume="n >= 0").use("half", "1")
    paper.lemma("3", "2λ = n", assume="n >= 0")
    paper.lemma("4", "λ = floor(λ)", assume="n >= 0").use("half")
    findings = verify(paper, grid=3, cache=False)
    above, direct, uncited, false = findings.results.values()
    assert (above.verdict, above.uses, above.cites, above.grid_points) == ("proved", ("p/lemma-2",), ("p/half",), 4)
    assert by_label(direct)["1"].verdict == "cited"
    assert (uncited.verdict, uncited.witness) == ("unknown", None)
    assert (false.verdict, false.witness) == ("refuted", {"n": 1, "λ": {(1,): 0.5}})
    assert set(findings.graph().edges) == {("p/half", "p/lemma-2"), ("p/half", "p/lemma-4"), ("p/lemma-2", above.id)}
    assert standing(Library([paper]).claim("lemma-4")[0], {"n": 1}) == "false"


def test_a_substitution_reaches_inside_an_opaque_quantity(paper):
    paper.opaque("λ", arguments="n")
    paper.cite("bound", "λ <= n", source="A book")
    paper.lemma("1", "λ <= 0").use("bound", n="0")
    assert results(paper)[0].verdict == "unknown"


def test_a_long_proof_does_not_forget_its_first_steps(paper, monkeypatch):
    monkeypatch.setattr(planning, "RECENT", 1)
    paper.opaque("λ", arguments="n")
    paper.cite("bound", "λ >= 2", source="A book")
    lemma = paper.lemma("1", "λ >= 0", assume="n > 0")
    with lemma.case("n > 0") as only:
        only.use("bound")
        kept = only.fact("λ >= 1")
    lemma.thus("n = n")
    lemma.fact("λ >= 1", by=kept)
    lemma.fact("n >= 1")
    assert results(paper)[0].verdict == "proved"


def test_a_false_citation_is_caught_by_the_grid(paper):
    paper.cite("wrong", "n^2 > n", source="A careless book")
    paper.lemma("1", "n != 1").use("wrong", "1")
    (result,) = results(paper)
    assert (result.verdict, by_label(result)["1"].verdict) == ("refuted", "refuted")


def test_contradictions_are_vacuous(paper):
    paper.opaque("λ", arguments="n")
    paper.cite("above", "λ > n", source="A book")
    paper.cite("below", "λ < n", source="Another")
    paper.lemma("1", "n = 7", assume=["n > 2", "n < 3"]).fact("n = 8")
    lemma = paper.lemma("2", "λ = 7")
    lemma.use("above")
    lemma.use("below")
    paper.lemma("3", "n > 0", assume="n > 1000")
    lemma = paper.lemma("4", "n < 1000")
    lemma.use("above")
    lemma.use("below")
    found = results(paper)
    assert [(r.verdict, r.status) for r in found] == [("vacuous", 1), ("vacuous", 1), ("proved", 0), ("vacuous", 1)]
    assert found[2].example["n"] > 1000


def test_induction_needs_its_base(paper):
    for name, statement in (("1", "sum(k, 1, n, k) = n(n + 1)/2"), ("2", "sum(k, 1, n, k) = n(n + 1)/2 + 1")):
        lemma = paper.lemma(name, statement, assume="n >= 0")
        hypothesis = lemma.induction("n")
        lemma.case("n = 0")
        lemma.case("n > 0").fact(statement.replace("n", "(n - 1)"), by=[hypothesis, "n > 0"])
    assert [result.verdict for result in results(paper)] == ["proved", "refuted"]


def test_errata_have_to_fail(paper):
    paper.erratum("given", "1/x > 0", witness={"x": "-1/2"})
    paper.erratum("found", "x/x = 1")
    paper.erratum("moved", "n > 0", witness={"n": 1})
    paper.erratum("true", "n^2 >= n")
    found = [(result.verdict, result.status) for result in results(paper)]
    assert found == [("refuted", 0), ("undefined", 0), ("unknown", 1), ("unknown", 1)]


def test_without_a_proof_a_result_is_tested_at_best(paper, monkeypatch):
    monkeypatch.setattr(checker, "decide", lambda claim, example: Outcome("unknown"))
    paper.lemma("1", "n^2 >= n")
    paper.lemma("2", "n^2 >= n", expect="tested")
    paper.lemma("3", "n > 0", assume="n > 100")
    paper.lemma("4", "n^2 > n")
    found = [(result.verdict, result.status) for result in results(paper)]
    assert found == [("tested", 3), ("tested", 0), ("unknown", 3), ("refuted", 1)]


def test_a_disagreement_is_no_verdict(paper, monkeypatch):
    monkeypatch.setattr(checker, "survey", lambda claims, ranges: [Tally(1, 1, {"n": 0})] * len(claims))
    paper.lemma("1", "n^2 >= n")
    with pytest.raises(InternalError):
        results(paper)


def test_the_default_grid_shrinks_for_many_variables():
    paper = Paper("p", integers="a, b, c, d, e, f, g, h")
    paper.lemma("1", "a + b + c + d + e + f + g + h = h + g + f + e + d + c + b + a")
    (result,) = verify(paper).results.values()
    assert (result.verdict, result.grid_points) == ("proved", 7**8)
    assert "from -3 to 3" in result.notes[0]


def test_a_chain_in_latex():
    paper = Paper("p", reals="a, b")
    paper.lemma("1", r"ab \le \frac{a^2 + b^2}{2}").chain("a b", r"\leq ab + (a - b)^2/2", r"= \frac{a^2 + b^2}{2}")
    assert verify(paper, grid=2).status == 0
