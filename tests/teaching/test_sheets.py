"""Forms, derivations of any length, several results, variants, and what a sheet must not show."""

import re
import time
from pathlib import Path

import pytest
import sympy

from workbench import InputError, Paper, mark, step, worksheet
from workbench.notation import Scope
from workbench.teaching.forms import forms_reached, read_form
from workbench.teaching.typed import read_lines

COURSE = Path(__file__).parent / "course.py"
SCOPE = Scope(integers="n", reals="a, b, x, y")


def marks(*answers, heading=""):
    Path("answers.txt").write_text(heading + "".join(f"Q{i}: {a}\n" for i, a in enumerate(answers, 1)), "utf-8")
    return mark("worksheet", "answers.txt").marks


def grade(answer):
    return marks(answer)[0].grade


@pytest.mark.parametrize(
    ("typed", "read"),
    [
        ("ax + by = 1", "a x + b y = 1"),
        ("x^2+-3x = 4", "x^2 + -3x = 4"),
        ("x = 1+-2", "x = 1 + 2 or x = 1 - 2"),
        ("2sinxcosx + cos²x", "2 sin(x) cos(x) + cos(x)^2"),
        ("sin x/cos x", "sin(x)/cos(x)"),
        ("sec^2 x - cot(2x)", "(1/cos(x))^2 - 1/tan(2x)"),
        ("xe^x", "x e^x"),
        ("nC2 + C(n, 3) + (n choose 4)", "binomial(n, 2) + binomial(n, 3) + binomial(n, 4)"),
        ("1 + 3 + 5 + ... + (2n - 1)", "sum(k, 1, n, 2k - 1)"),
        ("1*2*...*n", "prod(k, 1, n, k)"),
        ("x + 1 + 4 + ... + 100^2", "x + sum(k, 1, 100, k^2)"),
        ("x (by assumption) + 1", "x + 1"),
        ("x (y + 1)", "x*(y + 1)"),
        ("x in (-oo, 1] U (2, 3)", "x <= 1 or x > 2 and x < 3"),
    ],
)
def test_reading(typed, read):
    assert [line.formula for line in read_lines(typed, SCOPE)] == [SCOPE.parse(read)]


@pytest.mark.parametrize(
    "typed",
    ["b/2a", "sin x/2", "[n/2]", "1 + 5 + ... + n", "1 + x + ...", "2 (xz + 1)", "2 erf(x)", "x + fudge", "log10(x)",
     "x = 1,000", "x < 1, x > 3", "x = 2 or maybe x = 3", "sqrt 2x", "2 1/2", "2½"],
)  # fmt: skip
def test_nothing_doubtful_is_guessed_or_dropped(typed):
    with pytest.raises(InputError):
        read_lines(typed, SCOPE)


@pytest.mark.parametrize(
    ("lines", "forms"),
    [
        (["2x = 4", "2 = x"], "solved:x"),
        (["x^2 - 1", "(x - 1)(x + 1)"], "factored"),
        (["(x + 1)^2", "x^2 + 2x + 1"], "expanded"),
        (["x^2 + 2x", "(x + 1)^2 - 1"], "square:x"),
        (["1/x + 1/y", "(x + y)/(x y)"], "fraction"),
        (["log(x) + log(y)", "log(x y)"], "single:ln"),
        (["sum(k, 1, n, k)", "n(n + 1)/2"], "without:sum"),
        (["diff(x^3, x)", "3x^2"], "without:diff"),
        (["x + y", "y + x"], "any"),
    ],
)
def test_the_form_is_the_authors(lines, forms):
    assert forms_reached(list(map(SCOPE.parse, lines)), exact=True) == read_form(forms)


def test_the_teacher_names_another_form():
    assert "fully factored" in worksheet(COURSE, "factor", blank="2").text
    assert grade("(2x^2 - 4x)(x + 2)") == "unfinished"
    worksheet(COURSE, "factor", blank="2", form="any")
    assert grade("(2x^2 - 4x)(x + 2)") == "correct"
    for blank, form, cause in (
        ("2", "expanded", "author's own"),
        ("2", "factorised", "factored"),
        ("1", "factored", "last"),
    ):
        with pytest.raises(InputError, match=cause):
            worksheet(COURSE, "factor", blank=blank, form=form)


def test_a_derivation_from_a_start_to_a_goal():
    sheet = worksheet("tutorial/square", derive=True)
    assert sheet.text.count("______") == 1 and "(x - 3)" not in sheet.text
    assert mark("worksheet", "worksheet/teacher/solutions.txt").status == 0
    assert grade("2x^2 - 12x + 23\n= 2x^2 - 12x + 18 + 5\n= 2(x - 3)^2 + 5\n>= 5") == "correct"
    assert grade("(x - 3)^2 + (x - 3)^2 + 5\n(x - 3)^2 + 5\n5") == "correct"
    assert grade("2(x - 3)^2 + 5") == "unfinished"
    assert grade("5") == grade("2x^2 - 12x + 23 >= 5") == "copied"
    assert grade("2(x - 3)^2 + 5\n= 5") == grade("4\n>= 5") == "wrong"
    (found,) = marks("2(x - 3)^2 + 6\n= 2(x - 3)(x - 3) + 6\n>= 5")
    assert [line.grade for line in found.lines] == ["wrong", "correct", "correct"]


def test_a_derivation_to_a_form():
    assert "x = 3" not in worksheet(COURSE, "roots", blank="1..2").text
    assert grade("x^2 - 3x = 0\nx(x - 3) = 0\nx = 0, 3") == "correct"
    assert grade("x^2 - 3x = 0\nx(x - 3) = 0") == "unfinished"
    (found,) = marks("x = 0")
    assert found.grade == "wrong" and "3" not in found.comment


def test_several_results_on_one_sheet():
    sheet = worksheet(COURSE, "roots", "factor", "expand", blank=["roots=1,2", "expand=2"])
    assert re.findall(r"Q\d", sheet.text) == ["Q1", "Q2", "Q3", "Q4"]
    found = marks("x^2 - 3x = 0", "x = 3", "2(x^3 - 4x)", "3y^2 + 6xy")
    assert [x.grade for x in found] == ["correct", "wrong", "correct", "correct"]
    with pytest.raises(InputError, match="roots=1"):
        worksheet(COURSE, "roots", "factor", blank="1")


def linear():
    paper = Paper("p", reals="a, b, x")
    with paper.result("linear", "a x + b = 1 iff x = (1 - b)/a", assume="a != 0") as proof:
        proof.chain("a x + b = 1", step("iff a x = 1 - b", "1"), step("iff x = (1 - b)/a", "2"))
    return paper


def test_each_variant_has_other_numbers_and_its_own_answers():
    ranges = {"a": range(-3, 4), "b": range(-5, 6)}
    assert worksheet(linear(), blank="2", vary=ranges, variants=5, seed=1).variants == 5
    sheets = [Path(f"worksheet/student/worksheet-{n}.txt").read_text("utf-8") for n in range(1, 6)]
    equations = [re.search(r"Proof\n\s*(.*) = 1\n", sheet)[1] for sheet in sheets]
    assert len(set(equations)) == 5
    for number, equation in enumerate(equations, 1):
        (root,) = sympy.solve(sympy.sympify(equation) - 1)
        assert marks(f"x = {root}", heading=f"Variant: {number}\n")[0].grade == "correct"
        assert marks(f"x = {root + 1}", heading=f"Variant: {number}\n")[0].grade == "wrong"
    with pytest.raises(InputError, match="Variant: N"):
        marks("x = 1")
    again, other = (worksheet(linear(), blank="2", vary=ranges, variants=2, seed=n, out=f"{n}").text for n in (1, 2))
    assert again == sheets[0] != other


def test_numbers_that_give_no_variant():
    for vary, cause in (({"a": [0]}, "hypotheses"), ({"b": [0]}, "changes nothing"), ({"c": [1]}, "variable c")):
        with pytest.raises(InputError, match=cause):
            worksheet(linear(), vary=vary)


def test_a_solution_in_a_statement_or_a_definition_is_hidden_or_pointed_out():
    sheet = worksheet(linear(), blank="2")
    assert "(1 - b)/a" not in sheet.text and "left off" in sheet.notes[0]
    assert "<mfrac>" not in Path("worksheet/student/worksheet.html").read_text("utf-8")
    assert "printed elsewhere" in worksheet("tutorial/huber", blank="2").notes[0]
    assert worksheet("tutorial/huber").lines == ("(3)",)


def test_no_answer_is_wrong_on_invented_values():
    paper = Paper("p", reals="x, y")
    paper.opaque("L(x)")
    paper.cite("product", "L(x y) = L(x) + L(y)", assume=["x > 0", "y > 0"], source="Notes")
    with paper.result("square", "L(x^2 y) = 2 L(x) + L(y)", assume=["x > 1", "y > 1"]) as proof:
        proof.use("product", x="x^2")
        proof.use("product", y="x")
        proof.chain("L(x^2 y)", step("= L(x^2) + L(y)", "1"), step("= 2 L(x) + L(y)", "2"))
    worksheet(paper)
    assert grade("L(x) + L(x y)") == "correct"
    assert grade("L(x^3 y) - L(x)") != "wrong"  # it follows from the citation, if not at once
    assert grade("L(x) + L(y)") == "undecided"  # it holds if L is 0
    (found,) = marks("L(x^2) + L(y) + 1")
    assert found.grade == "wrong" and "L" not in found.witness and "does not fit" in found.comment


def test_no_clock_decides_a_grade(monkeypatch):
    worksheet("tutorial/odd-numbers", blank="3")
    hours = iter(range(0, 10**12, 3600))
    monkeypatch.setattr(time, "monotonic", lambda: next(hours))
    assert {grade(f"2n + sum({i}, 1, n - 1, 2{i} - 1) - 1") for i in "ijk"} == {"correct"}
    assert grade("1 + sum(j, 2, n, 2j - 1)") == "correct"


def test_the_first_year_set():
    assert worksheet("first-year").notes == ()
    found = mark("worksheet", "worksheet/teacher/solutions.txt")
    assert found.status == 0 and found.score >= 6
