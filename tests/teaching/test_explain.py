import json
from pathlib import Path

import pytest

from workbench import InputError, Paper, explain, new, verify


def test_the_walk_has_every_case_and_reason(command):
    status, output = command("explain", "tutorial/parity")
    assert status == 0
    assert all(part in output for part in ("Case 1: even(n)", "= k^2", "Case 2: odd(n)", "Both halves are whole."))


@pytest.mark.parametrize("n", [-3, 6, 7])
def test_a_point_takes_its_own_case(command, n):
    status, output = command("explain", "tutorial/parity", "--at", f"n={n}", "--json")
    links = {step["label"]: step["value"] for step in json.loads(output)["steps"] if step["kind"] == "link"}
    assert (status, links) == (0, dict.fromkeys("345" if n % 2 else "12", str(n * n // 4)))
    text = repr(explain("tutorial/parity", at={"n": n}))
    assert f"→ {n * n // 4}" in text and ("= k^2" in text) == (n % 2 == 0)


@pytest.mark.parametrize("at", ["x=4,y=1/4", "x = 4, y = 0.25", "y=1/4 x=max(1, 4)", "x=sqrt(16); y=1/4;"])
def test_values_are_exact(at):
    values = [step["value"] for step in explain("tutorial/means", at=at).as_json()["steps"] if step["kind"] == "link"]
    assert values == ["17/8", "17/8", "1", "1"]


def test_a_value_that_is_not_rational_comes_with_its_decimals():
    text = repr(explain("tutorial/logarithm", at="x=1, y=3"))
    assert "→ log(2) ≈ 0.693147" in text and text.count("≈ 0.549306") == 2
    assert "≈" not in repr(explain("tutorial/means", at="x=4, y=9"))


def test_the_hypothesis_that_fails_is_named(command):
    status, output = command("explain", "tutorial/means", "--at", "x=1,y=-4")
    assert status == 1 and "The hypothesis y >= 0 fails: -4 >= 0 is false" in output and "Proof" not in output


def test_a_hypothesis_without_a_value_fails():
    paper = Paper("p", reals="x")
    paper.lemma("1", "x > 0", assume="1/x > 0")
    assert "1/x > 0 fails: it is undefined" in repr(explain(paper, at="x=0"))


@pytest.mark.parametrize(
    ("id", "at", "cause"),
    [
        ("means", "x=1", "no value is given for y"),
        ("means", "x=1,y=2,z=3", "'z' is not one of"),
        ("means", "x=1,y=2,x=3", "two values"),
        ("means", "x=1/0,y=2", "no exact value"),
        ("means", "x=1,y=x", "the value of y"),
        ("means", "1,2", "are given as"),
        ("parity", "n=1/2", "is an integer"),
    ],
)
def test_a_bad_point(id, at, cause):
    with pytest.raises(InputError, match=cause):
        explain(f"tutorial/{id}", at=at)


def test_several_results_are_listed(command):
    status, output = command("explain", "tutorial")
    assert status == 2 and "tutorial/huber" in output


def test_opaque_quantities_come_from_their_citations():
    paper = Paper("graphs", integers="n")
    paper.opaque("edges(n)")
    paper.cite("handshake", "edges(n) = n(n - 1)/2", assume="n >= 1", source="Any book")
    paper.lemma("1", "edges(n) < n^2", assume="n >= 1").use("handshake")
    explanation = explain(paper, at="n=5")
    assert explanation.as_json()["statement"]["value"] == "10 < 25" and "Taken on trust" in repr(explanation)


def test_an_erratum_shows_its_counterexample():
    paper = Paper("roots", reals="x")
    paper.erratum("as-printed", "sqrt(x^2) = x", witness={"x": -3})
    assert "3 = -3" in repr(explain(paper))


def test_a_slip_in_a_users_file_shows_at_its_line(command):
    path = new("mine")
    path.write_text(path.read_text().replace('+ 2"', '+ 3"'))
    status, output = command("explain", "mine.py", "lemma-1", "--at", "x=1,y=2")
    assert status == 1 and "5/2 = 7/2 is false" in output and "This step is refuted" in output


@pytest.mark.parametrize("name", ["my-paper", "notes.py", "drafts/v1.2", "λ"])
def test_a_new_file_passes(name):
    (result,) = verify(new(name)).results.values()
    assert result.verdict == "proved"


def test_new_never_overwrites(command):
    Path("mine.py").write_text("precious")
    assert command("new", "mine")[0] == 2 and Path("mine.py").read_text() == "precious"


@pytest.mark.parametrize("name", ["", "two words", 'a"b', "workbench"])
def test_a_bad_name(command, name):
    assert command("new", name)[0] == 2 and not list(Path().iterdir())


def test_a_matrix_is_not_given_a_number():
    paper = Paper("p", integers="n")
    paper.matrices(A="n × n").result("twice", "A + A = 2A")
    assert "A be n × n" in " ".join(repr(explain(paper)).split())
    with pytest.raises(InputError, match="given in brackets"):
        explain(paper, at="A=1,n=1")


def test_matrices_sequences_and_random_variables_are_given_values():
    paper = Paper("p", integers="n", matrix={"A": "n × n"}, vector={"v": "n"}, sequence="a(i)", random="X")
    paper.result("all", "tr(A) + v^T v + a(2) + E[X] = E[X] + a(2) + v^T v + tr(A)")
    walk = explain(paper, at="A=[1, 2; 3, 1/2], v=[1, 2], a=[7, max(1, 10)], X=[0, 4], Pr=[3/4, 1/4]")
    assert walk.as_json()["statement"]["value"] == "35/2 = 35/2"
    assert walk.as_json()["at"]["v"] == ["1", "2"]


def test_the_induction_hypothesis_goes_by_its_number():
    assert "The induction hypothesis. From (1)" in repr(explain("tutorial/odd-numbers"))


def test_a_logical_line_names_the_comparison_that_decides_it():
    paper = Paper("p", reals="a, b")
    paper.lemma("1", "a b = 0", assume="a = 0 or b = 0").fact("not a > b > 0")
    assert "→ a > b is false (0 > 0)" in repr(explain(paper, at={"a": 0, "b": 0}))
