"""Every operator has its row, and every row is printed and read in each notation. No function is named here."""

import html
import shutil
import subprocess
from contextlib import suppress
from random import Random
from xml.etree import ElementTree

import cvc5
import pytest
from random_language import SCOPE, Generator, alike, outcome, point

from workbench.kernel.operators import OPERATORS
from workbench.notation import NotationError, to_latex, to_text
from workbench.notation.overloading import WRITTEN_AS
from workbench.notation.spellings import BY_OPERATOR, INTERNAL, ROWS, SYNTAX
from workbench.notation.symbolic import to_sympy
from workbench.notation.text import sign_of
from workbench.report.mathml import mathml

each_row = pytest.mark.parametrize("row", ROWS, ids=lambda row: row.op)
CHILDREN = {"msub": 2, "msup": 2, "mfrac": 2, "mover": 2, "msubsup": 3, "munderover": 3}


def example(row):
    """The function at the first of these arguments that it takes."""
    candidates = ["x", "n, 2", "x, y", "X", "X, Y", "X > 0", "x > 0, x, y", "k, 1, n, a(k)", "k, 1, n, a(k) > 0"]
    candidates = ["x y, x"] * (row.op == "diff") + candidates
    if row.needs == "matrices":
        candidates = ["n", "m, n"] if "m" not in OPERATORS[row.op].arguments else ["v", "v, v"]
        candidates = ["P", "P, P"] * (row.op != "diag" and "v" in candidates) + candidates
        candidates = ["tr(P P), P"] * (row.op == "grad") + candidates
    for arguments in candidates:
        with suppress(NotationError):
            term = SCOPE.parse(f"{row.name}({arguments})" if row.arity[0] else row.name)
            if term.op == row.op:
                return term
    raise AssertionError(f"no example of {row.op}")


def test_no_operator_lacks_its_row_and_no_row_its_operator():
    signs = {WRITTEN_AS.get(op, op) for op in OPERATORS} - {"each"} | {"⊙", "⊘"}
    assert signs == {*BY_OPERATOR, *SYNTAX, *INTERNAL}
    assert len(signs) == len(ROWS) + len(SYNTAX) + len(INTERNAL)


@each_row
def test_text_reads_back(row):
    assert SCOPE.parse(to_text(example(row))) is example(row)


@each_row
def test_latex_reads_back(row):
    assert SCOPE.parse(f"${to_latex(example(row))}$") is example(row)


@each_row
def test_sympy_reads_back_or_is_refused(row):
    term, random = example(row), Random(0)
    if not row.sympy and (term.operator.binds or term.sort == "m"):
        with pytest.raises(NotationError, match=f"SymPy has no form for '{sign_of(term)}'"):
            to_sympy(term)
        return
    back = SCOPE.parse(to_sympy(term))
    for at in (point(random) for _ in range(20)):
        assert alike(outcome(back, at), outcome(term, at))


def typeset_terms():
    generator = Generator(Random(1))
    return [*map(example, ROWS), *(generator.term(3) for _ in range(150))]


def test_mathml_is_well_formed_and_has_no_command_left():
    for term in typeset_terms():
        markup = mathml(to_latex(term))
        assert "\\" not in html.unescape(markup), to_latex(term)
        for element in ElementTree.fromstring(f"<p>{markup}</p>").iter():
            assert len(element) == CHILDREN.get(element.tag, len(element)), to_latex(term)


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="pdflatex is not installed")
def test_pdflatex_sets_them_with_the_packages_of_a_report(tmp_path):
    formulas = "\n".join(f"${to_latex(term)}$\n" for term in typeset_terms())
    preamble = r"\documentclass{article}\usepackage{amsmath, amssymb}"
    (tmp_path / "all.tex").write_text(rf"{preamble}\begin{{document}}{formulas}\end{{document}}", encoding="utf-8")
    command = ["pdflatex", "-draftmode", "-halt-on-error", "all.tex"]
    run = subprocess.run(command, cwd=tmp_path, stdin=subprocess.DEVNULL, capture_output=True, text=True, check=False)
    assert run.returncode == 0, run.stdout[-1000:]


def test_github_allows_their_macros():
    from report.test_github import complaints

    assert complaints(" ".join(f"$`{to_latex(term)}`$" for term in typeset_terms())) == set()


@pytest.mark.parametrize("row", [row for row in ROWS if row.smt], ids=lambda row: row.op)
def test_cvc5_knows_the_smt_name(row):
    arguments = ["true" if arg.boolean else "0.5" for arg in example(row).args]
    solver = cvc5.Solver(cvc5.TermManager())
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, "(set-logic ALL)", "logic")
    parser.nextCommand().invoke(solver, parser.getSymbolManager())
    text = f"({row.smt} {' '.join(arguments)})" if arguments else row.smt
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, text, "row")
    assert str(parser.nextTerm().getSort()) == ("Int" if OPERATORS[row.op].integer else "Real")
