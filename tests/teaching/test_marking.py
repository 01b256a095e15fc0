import json
from fractions import Fraction
from pathlib import Path

import pytest

from workbench import InputError, Paper, mark, step, worksheet
from workbench.notation import Scope
from workbench.teaching.answers import parse_answers
from workbench.teaching.copies import is_copy


def sheet(*lines, blank="1", assume=(), statement=None):
    """A worksheet on one chain, whose links are numbered from 1."""
    paper = Paper("p", reals="x, y", integers="n")
    proof = paper.lemma("1", statement or "x = x", assume=assume)
    proof.chain(lines[0], *(step(line, str(i)) for i, line in enumerate(lines[1:], 1)))
    return worksheet(paper, blank=blank)


def marks(*answers, **options):
    Path("answers.txt").write_text("".join(f"Q{i}: {a}\n" for i, a in enumerate(answers, 1)), encoding="utf-8")
    return mark("worksheet", "answers.txt", **options).marks


def grades(*answers):
    return [found.grade for found in marks(*answers)]


def each(*answers):
    return {answer: grades(answer)[0] for answer in answers}


def test_any_valid_line_passes():
    sheet("x^2 + 6x + 5", "= x^2 + 6x + 9 - 4", "= (x + 3)^2 - 4")
    valid = [
        "x^2+6x+9-4",
        "(x + 1)(x + 5)",
        "= x(x + 6) + 5",
        "x² + 6x + 9 − 9 + 5",
        "(x+3)(x+3) - 4",
        r"$x^{2}+x+5x+5$",
    ]
    assert each(*valid, "x^2 + 6x + 5 = (x+5)(x+1)") == dict.fromkeys([*valid, "x^2 + 6x + 5 = (x+5)(x+1)"], "correct")


DISGUISES = [
    "P", "((P))", "P + 0", "0 + P", "P - 0", "1*(P)", "(P)/1", "(P)^1", "-(-(P))", "P + 0*x", "P + x - x", "P + 1 - 1",
    "P + (y - y)", "2(P)/2", "(P)(2 - 1)", "P + 3 - 2 - 1", "(P)*x^0", "max(P, P)", "if(true, P, 0)", "(P + 7) - 7",
    "(-1)(-1)(P)", "(P)^(2 - 1)", "1.0(P) + 0.0", "0.5*2*(P)", "P + 0^2", "P + 0/5", "0 - (0 - (P))", "P + sqrt(0)",
    "P + abs(0)", "(2(P) + 0)/2", "(P)*sqrt(1)", "(P)*1^2",
]  # fmt: skip


@pytest.mark.parametrize("neighbour", ["x^2 + 6x + 5", "(x + 3)^2 - 4", "5 + x*6 + x^2", "-4 + (3 + x)^2"])
def test_a_copy_of_either_neighbour_fails_in_any_disguise(neighbour):
    sheet("x^2 + 6x + 5", "= x^2 + 6x + 9 - 4", "= (x + 3)^2 - 4")
    found = each(*(disguise.replace("P", neighbour) for disguise in DISGUISES))
    assert {answer for answer, grade in found.items() if grade != "copied"} == set()


@pytest.mark.parametrize(
    ("answer", "line", "other", "copied"),
    [
        ("sum(j, 1, n, j)", "sum(k, 1, n, k)", "n(n + 1)/2", True),
        ("sum(k, 1, n, k) + n - n", "sum(k, 1, n, k)", "n(n - 1)/2 + n", True),
        ("(x + 1 - 1)^2", "x^2", "x x", True),
        ("0.5x", "x/2", "x - x/2", True),
        ("y > x", "x < y", "x - y < 0", True),
        ("x < y and 1 = 1", "x < y", "x - y < 0", True),
        ("not not x < y", "x < y", "x - y < 0", True),
        ("x^2 + 2x y + y^2 - 2x y", "x^2 + y^2", "(x + y)^2 - 2x y", False),
        ("x^2 + 2x + 1 - x^2 - 2x", "1", "(x + 1)^2 - x^2 - 2x", False),
        ("(x - 1)(x + 1)/(x + 1)", "x - 1", "(x^2 - 1)/(x + 1)", False),
        ("x + y", "x + y + n - n", "y + x", False),
        ("-x - y", "-(x + y)", "0 - y - x", False),
        ("2x + 3 - 3 = 7 - 3", "2x + 3 = 7", "2x = 4", False),
    ],
)
def test_padding_is_a_step_only_where_it_leads_somewhere(answer, line, other, copied):
    parse = Scope("n", "x, y").parse
    assert is_copy(parse(answer), parse(line), [parse(other)]) == copied


def test_a_wrong_line_gets_a_real_counterexample():
    sheet("(x + y)^2", "= x^2 + 2x y + y^2", "= x(x + 2y) + y^2", assume="x > 3")
    (found,) = marks("x^2 + y^2")
    x, y = (Fraction(found.witness[name]) for name in "xy")
    assert found.grade == "wrong" and x > 3 and (x + y) ** 2 != x**2 + y**2
    assert f"your line is {x**2 + y**2}, but the line before is {(x + y) ** 2}" in found.comment


def test_a_line_without_a_value_is_wrong():
    sheet("x(x + 1)", "= x^2 + x", "= (x + 1/2)^2 - 1/4")
    (found,) = marks("(x^3 + x^2)/x")
    assert (found.grade, found.witness["x"]) == ("wrong", 0) and "x != 0" in found.comment


def test_a_bound_has_to_fit_both_neighbours():
    sheet("x^2 + 3", ">= 2", "> 0")
    assert each("1", "x^2 + 1", "> 1", "0.001", "4", "-1", "> 3", "<= 1") == {
        **dict.fromkeys(["1", "x^2 + 1", "> 1", "0.001"], "correct"),
        **dict.fromkeys(["4", "-1", "> 3"], "wrong"),
        "<= 1": "unreadable",
    }


def test_the_last_line_has_to_serve_the_proof_and_is_not_given_away():
    sheet("x^2 + 37", ">= 37")
    assert grades("37") == grades("x^2/2 + 37") == ["correct"]
    (weak,) = marks("5")
    assert weak.grade == "wrong" and "too weak" in weak.comment and "37" not in weak.comment


def test_neighbouring_blanks_are_judged_by_the_students_own_lines():
    sheet("x^2 + 9", ">= 8", ">= 7", "> 0", blank="1,2")
    assert grades("3", "2") == ["correct", "correct"]
    assert grades("2", "3") == ["correct", "wrong"]
    assert grades("3", "3 + 0") == grades("7", "7") == ["correct", "copied"]
    assert grades("10", "8") == ["wrong", "correct"]
    assert grades("", "8") == ["missing", "correct"]


def test_equivalences():
    sheet("2x + 3 = 7", "iff 2x = 4", "iff x = 2")
    assert each("2x - 4 = 0", "<=> x + 1 = 3", "2 = x", "x^2 = 4", "2x") == {
        "2x - 4 = 0": "correct", "<=> x + 1 = 3": "correct", "2 = x": "copied", "x^2 = 4": "wrong", "2x": "unreadable"
    }  # fmt: skip


def test_a_truism_does_not_pass_between_true_lines():
    sheet("(x - y)^2 >= 0", "iff x^2 - 2x y + y^2 >= 0", "iff x^2 + y^2 >= 2x y")
    assert set(each("true", "0 = 0", "x = x").values()) == {"copied"}


def test_what_the_prover_cannot_decide_does_not_pass():
    sheet("x^2 + 2", ">= 1", ">= 0")
    (found,) = marks("if(isprime(2^(2^floor(5 + x^2)) + 1), 5, 1)", timeout=0.3)
    assert found.grade == "undecided" and mark("worksheet", "answers.txt", timeout=0.3).status == 3


def test_answers_use_the_case_its_names_and_the_induction():
    worksheet("tutorial/parity", blank="1,3")
    assert grades("n^2/4", "k^2 + k") == ["correct", "correct"]
    assert grades("k(k + 1)", "k^2") == ["wrong", "wrong"]
    worksheet("tutorial/odd-numbers", blank="4")
    assert each("n(n - 2) + 2n", "n^2 + 1") == {"n(n - 2) + 2n": "correct", "n^2 + 1": "wrong"}


def test_answers_use_what_was_cited():
    paper = Paper("graphs", integers="n")
    paper.opaque("edges(n)")
    paper.cite("handshake", "edges(n) = n(n - 1)/2", assume="n >= 1", source="Any book")
    with paper.lemma("1", "edges(n) <= n^2", assume="n >= 1") as lemma:
        lemma.use("handshake")
        lemma.chain("edges(n)", step("<= n^2/2", "1"), "<= n^2")
    worksheet(paper)
    assert grades("(n^2 - n)/2") == ["correct"]
    (found,) = marks("n")
    assert found.grade == "wrong" and found.witness["n"] > 3


def test_no_code_runs(command):
    sheet("x + x", "= 2x", "= 3x - x")
    assert grades("open('ran', 'w')") == ["unreadable"] and not Path("ran").exists()


@pytest.mark.parametrize(
    "text",
    [
        "Q1: x + 1\nQ2: 2y",
        "Homework 3\r\nName: Ada\r\n2.1.2027\r\n\r\nq1 : x + 1\r\n\r\nq2:2y\r\n",
        "2) 2y\n1) x + 1",
        "1. x + 1.\n2. 2y;",
        "(1) x + 1\n(2) 2y",
        "Question 1\n  x + 1\nQuestion 2\n  2y\n-----",
        "Q1\tx + 1\nQ2\t2y",
        '"question","answer"\n"Q1","x + 1"\n"Q2","2y"',
        "1,x + 1,,\n2,2y,,",
        "- Q1: `x + 1`\n- **Q2:** 2y  # not sure",
        "Q1: x +\n  1\nQ2: 2\u200by",
        "Q1: x\n  + 1\nQ2:\u00a02y",
        "Q1:\nQ2:\nQ1: x + 1\nQ2: 2y\nQ2: 2y",
    ],
)
def test_answers_as_people_type_them(text):
    read = parse_answers(text, {1, 2}, "answers.txt")
    assert (read.given, read.notes) == ({1: ["x + 1"], 2: ["2y"]}, [])


def test_a_formula_on_its_own_line_is_not_taken_for_a_number():
    text = "Q1:\n2.5x\nQ2:\n(2)(x + 1)\nQ3: (x +\n2)(x + 1)\nQ4:\n- x + 1\nQ5: max(x,\n1, y)"
    assert parse_answers(text, range(1, 6), "").given == {
        1: ["2.5x"], 2: ["(2)(x + 1)"], 3: ["(x + 2)(x + 1)"], 4: ["- x + 1"], 5: ["max(x, 1, y)"]
    }  # fmt: skip


def test_nothing_is_passed_over_in_silence():
    sheet("x + x", "= 2x", "= 3x - x")
    Path("answers.txt").write_bytes(b"\xef\xbb\xbfQ1: 2x\nThank you\nQ7: x\nQ1: 4x/2")
    found = mark("worksheet", "answers.txt")
    assert found.marks[0].grade == "unreadable" and "Line 2" in found.notes[0] and "Q7" in found.notes[1]


@pytest.mark.parametrize("content", [b"", b"x + 1", "Q1: x".encode("utf-16"), b"Q1: x\xb2", b"{\\rtf1\nQ1: 2x}"])
def test_a_bad_file_costs_only_itself(command, content):
    sheet("x + x", "= 2x", "= 3x - x")
    Path("bad.txt").write_bytes(content)
    status, output = command("mark", "worksheet", "bad.txt", "worksheet/teacher/solutions.txt")
    assert status == 2 and "error: bad.txt" in output and "1 of 1 correct" in output


def test_the_command(command):
    sheet("x + x", "= 2x", "= 3x - x")
    Path("ada.txt").write_text("Q1: x^2")
    status, output = command("mark", "worksheet", "ada.txt", "--json")
    (found,) = json.loads(output)["marks"]
    assert (status, found["grade"]) == (1, "wrong") and found["witness"]["x"] not in ("0", "2")
    with pytest.raises(InputError, match="not the key"):
        mark("ada.txt", "worksheet")


def matrix_sheet(**options):
    paper = Paper("p", integers="n")
    proof = paper.matrices(A="n × n", B="n × n").result(
        "square", "(A + B)^T (A + B) = (A + B)^T A + A^T B + B^T B", **options
    )
    proof.chain("(A + B)^T (A + B)", "= A^T A + B^T A + A^T B + B^T B", "= (A + B)^T A + A^T B + B^T B")
    worksheet(paper)


@pytest.mark.parametrize("options", [{}, {"at": {"n": 2}, "expect": "tested"}])
def test_matrices_do_not_commute(options):
    matrix_sheet(**options)
    assert each(
        "A^T (A + B) + B^T (A + B)", "(B + A)^T (B + A) I(n) + O", "(A + B)(A + B)^T", "A^T A + 2 A^T B + B^T B"
    ) == {
        "A^T (A + B) + B^T (A + B)": "correct",
        "(B + A)^T (B + A) I(n) + O": "copied",
        "(A + B)(A + B)^T": "wrong",
        "A^T A + 2 A^T B + B^T B": "wrong",
    }
    assert "A = [" in marks("A B")[0].comment


def test_letters_written_together_are_a_product():
    sheet("(x + y)^2 - x^2", "= x^2 + 2x y + y^2 - x^2", "= y(2x + y)")
    assert each("2xy + yy", "y^2 + 2yx", "xy² + y^2", "2xz + y^2", "x2 + xy", "1/xy", "2^xy", "2^-xy", "√xy") == {
        **dict.fromkeys(["2xy + yy", "y^2 + 2yx"], "correct"),
        "xy² + y^2": "wrong",
        **dict.fromkeys(["2xz + y^2", "x2 + xy", "1/xy", "2^xy", "2^-xy", "√xy"], "unreadable"),
    }
    assert marks("xy^2")[0].answer == "x*y^2"


def test_a_folder_of_answers(command):
    sheet("x^2 + 6x + 5", "= x^2 + 6x + 9 - 4", "= (x + 3)^2 - 4")
    Path("class").mkdir()
    assert command("mark", "worksheet", "class")[0] == 2
    for name, text in {"ada.txt": "Q1: (x + 1)(x + 5)", "bo.txt": "Q1: x", ".DS_Store": "\0"}.items():
        Path("class", name).write_text(text)
    status, output = command("mark", "worksheet", "class", "--json")
    assert (status, [json.loads(line)["score"] for line in output.splitlines()]) == (1, [1, 0])
