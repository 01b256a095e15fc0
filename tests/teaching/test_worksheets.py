from pathlib import Path

import pytest

from workbench import InputError, Paper, mark, step, worksheet


def secretive():
    paper = Paper("p", reals="x")
    with paper.lemma("1", "x^2 + 2x + 9001 >= 1", title="<b>Costs $5</b>") as lemma:
        lemma.chain("x^2 + 2x + 9001", step("= (x + 1)^2 + 4321 + 4679", "1", why="Think of 4321."), ">= 1")
    return paper


def handed_out():
    return "".join(file.read_text("utf-8") for file in Path("worksheet/student").iterdir() if file.suffix != ".css")


@pytest.mark.parametrize("name", ["square", "means", "parity", "odd-numbers", "huber"])
def test_the_solutions_get_full_marks_and_the_empty_form_none(name):
    assert worksheet(f"tutorial/{name}").notes == ()
    assert mark("worksheet", "worksheet/teacher/solutions.txt").status == 0
    assert {found.grade for found in mark("worksheet", "worksheet/student/answers.txt").marks} == {"missing"}


def test_the_students_files_hold_no_solution():
    sheet = worksheet(secretive())
    assert "9001" in handed_out() and "4321" not in handed_out() + sheet.text and "4679" not in handed_out()
    assert "4679" in Path("worksheet/teacher/solutions.html").read_text("utf-8")
    assert "<b>Costs" not in Path("worksheet/student/worksheet.html").read_text("utf-8")
    worksheet(secretive(), hints=True)
    assert "Think of 4321" in handed_out() and "4679" not in handed_out()


def test_a_solution_that_is_printed_elsewhere_is_pointed_out():
    assert worksheet("tutorial/square", blank="4").notes == ("The solution to Q1 is printed elsewhere on the sheet.",)


def test_a_result_with_nothing_to_ask_is_left_off_a_sheet_of_several():
    paper = Paper("p", reals="x")
    paper.lemma("1", "x^2 >= 0")
    with pytest.raises(InputError, match="nothing in p/lemma-1"):
        worksheet(paper)
    paper.lemma("2", "x^2 + 2x >= -1").chain("x^2 + 2x", "= (x + 1)^2 - 1", ">= -1")
    paper.lemma("3", "x^4 >= 0")
    sheet = worksheet(paper)
    assert (sheet.id, [note.split()[0] for note in sheet.notes]) == ("p/lemma-2", ["p/lemma-1", "p/lemma-3"])
    assert mark("worksheet", "worksheet/teacher/solutions.txt").score == 1


def test_facts_and_lines_without_labels_can_be_blank():
    paper = Paper("p", integers="n")
    with paper.lemma("1", "even(n^2 + n)") as lemma:
        lemma.fact("n^2 + n = n(n + 1)")
    assert "n^2 + n = ______ Q1" in worksheet(paper, blank="[1]").text == worksheet(paper).text
    assert mark("worksheet", "worksheet/teacher/solutions.txt").status == 0


@pytest.mark.parametrize(
    ("blank", "cause"), [("9", r"no line is '9'.*\(1\) \(2\)"), ("[1]", "no link"), ("", "nothing")]
)
def test_a_line_that_cannot_be_blank(blank, cause):
    with pytest.raises(InputError, match=cause):
        worksheet("tutorial/means", blank=blank)
    assert not Path("worksheet").exists()


def test_blanks_that_could_not_be_marked_fairly_are_refused():
    paper = Paper("p", reals="x")
    with paper.lemma("1", "x^2 >= 0") as lemma:
        lemma.chain("x + 1", step("= 1 + x", "1"), step("<= x + 2", "2"), step(">= x", "3"), "> x - 1")
        lemma.suppose("x^2 < 0").chain("x", step("= 5", "4"), "= 6")
    for blank, cause in {"1": "order or brackets", "2,3": "both be blank", "4": "no point"}.items():
        with pytest.raises(InputError, match=cause):
            worksheet(paper, blank=blank)


def test_a_broken_proof_makes_no_worksheet():
    paper = Paper("p", reals="x")
    paper.lemma("1", "x^2 >= 0").chain("x^2", "= x x + 1", ">= 0")
    with pytest.raises(InputError, match="all proved"):
        worksheet(paper)


def test_answers_typed_into_the_form_are_not_overwritten(command):
    assert command("worksheet", "tutorial/square")[0] == 0
    Path("worksheet/student/answers.txt").write_text("Q1: mine")
    assert command("worksheet", "tutorial/square", "--blank", "2")[0] == 2
    assert Path("worksheet/student/answers.txt").read_text() == "Q1: mine"
