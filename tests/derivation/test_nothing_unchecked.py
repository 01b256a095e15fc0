"""Whatever an author writes is checked, or is an error."""

import subprocess
import sys
from pathlib import Path

import pytest

from workbench import InputError, Paper, step, verify
from workbench.cli import main

HEAD = """\
import workbench
from workbench import Paper, step, verify
paper = Paper("p", integers="n", reals="a, x")
lemma = paper.lemma("1", "x^2 >= 0")
"""
REBOUND = HEAD + 'lemma.fact("x^2 < 0")\npaper = Paper("q", reals="x")\npaper.lemma("1", "x^2 >= 0")\n'


def write(**files):
    for name, text in files.items():
        Path(f"{name}.py").write_text(text, encoding="utf-8")


def python(*arguments):
    return subprocess.run([sys.executable, *arguments], capture_output=True, text=True)


def statuses(*targets):
    return {id: result.status for id, result in verify(*targets).results.items()}


@pytest.mark.parametrize(
    "text",
    [
        REBOUND,
        HEAD + 'from threading import Thread\nlemma.fact("x < x")\n'
        'worker = Thread(target=lambda: Paper("q").lemma("1", "1 = 1"))\nworker.start()\nworker.join()',
        HEAD + 'def make():\n Paper("q", reals="x").lemma("1", "x = x")\nmake()\nlemma.fact("x < x")\ndel paper',
        "from workbench import Paper as P\n"
        'for id, claim in [("p", "x < x"), ("q", "x = x")]:\n getattr(P(id, reals="x"), "lemma")("1", claim)',
    ],
)
def test_every_paper_of_a_file_is_checked(text):
    write(proof=text)
    assert statuses("proof.py") == statuses(".") == {"p/lemma-1": 1, "q/lemma-1": 0}


def test_a_file_that_the_caller_has_imported_is_checked_in_full(monkeypatch):
    write(imported_proof=REBOUND)
    monkeypatch.syspath_prepend(Path.cwd())
    module = __import__("imported_proof")
    try:
        assert statuses("imported_proof.py") == {"p/lemma-1": 1, "q/lemma-1": 0}
    finally:
        assert sys.modules.pop("imported_proof") is module


@pytest.mark.parametrize(
    "files",
    [
        {"steps": 'from paper import lemma\nlemma.fact("x^2 < 0")'},
        {"a": 'import paper\nadd = paper.lemma.chain\nadd("x^2", "< 0")'},
        {"names": "from paper import *", "steps": 'from names import lemma\nlemma.case("x > 0")'},
        {
            "tools": 'def add(proof):\n proof.fact("x < x")',
            "steps": "from paper import lemma\nimport tools\ntools.add(lemma)",
        },
        {"__init__": HEAD, "paper": "", "steps": 'from . import lemma\nlemma.fact("x^2 < 0")'},
    ],
)
def test_steps_in_another_file_are_checked(files):
    write(**{"paper": HEAD} | files)
    assert statuses(".") == {"p/lemma-1": 1}


def test_other_programs_in_the_folder_are_not_run():
    write(
        paper=HEAD, plot="from paper import paper\n1/0", other="import itertools\nitertools.chain(1/0)", old="print 1"
    )
    assert statuses(".") == {"p/lemma-1": 0}


def test_a_file_of_steps_that_cannot_be_read_is_an_error():
    write(paper=HEAD, steps='from paper import lemma\nlemma.fact("x^2 < 0"')
    with pytest.raises(InputError, match=r"steps.py:2: '\(' was never closed"):
        verify(".")


@pytest.mark.parametrize(
    "line",
    [
        'workbench.step("< -5")',
        's = step("< -6", "2")',
        'lemma.chain("x^2", step(">= 0")), step("< -7")',
        'lemma.chain("x^2", *[step(">= 0"), step("< 0")][:1])',
    ],
)
def test_a_step_in_no_chain_is_an_error(line):
    write(proof=f"{HEAD}{line}\n")
    with pytest.raises(InputError, match=r"proof.py:5: this step is in no chain"):
        verify("proof.py")
    write(proof=HEAD + 's = step(">= 0")\nlemma.chain("x^2", s)')
    assert statuses("proof.py") == {"p/lemma-1": 0}  # as --watch needs: the mistake is not remembered


def test_watching_judges_each_saved_version_by_itself(monkeypatch, capsys):
    def saves(*targets, templates):
        for text in (HEAD + 's = step("< 0")', REBOUND, HEAD):
            write(proof=text)
            yield []

    monkeypatch.setattr("workbench.derivation.watching.watch", saves)
    assert main(["verify", "proof.py", "--watch", "--format", "md"]) == 0
    output, errors = capsys.readouterr()
    assert errors.count("error:") == errors.count("proof.py:5: this step is in no chain") == 1
    assert "1 unknown, 1 proved" in output and output.endswith("\n1 proved\nReport: reports\n")


def test_a_loose_step_holds_up_its_paper_until_it_is_chained():
    paper, other = Paper("p", reals="x"), Paper("q", reals="x")
    lemma = paper.lemma("1", "x^2 >= 0")
    other.lemma("1", "x = x")
    loose = step("< -5")
    for _ in range(2):
        with pytest.raises(InputError, match=r"test_nothing_unchecked.py:\d+: this step is in no chain"):
            verify(paper)
    assert verify(other).status == 0
    lemma.chain("x^2", loose)
    assert verify(paper).status == 1


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [
        (HEAD + 'step("< -5")\nverify(paper)', 1, "script.py:5: this step is in no chain"),
        (REBOUND + "verify(paper)", 1, "script.py:3: the paper 'p' was dropped without being checked"),
        (REBOUND.replace('"q"', '"p"') + "verify(paper)", 1, "script.py:3: the paper 'p' was dropped"),
        (HEAD + 'verify(paper)\nstep("< -5")', 0, "warning: script.py:6: this step is in no chain"),
        (HEAD + 'verify(paper)\nlemma.fact("x < x")', 0, "warning: script.py:3: the paper 'p' has grown"),
        (HEAD + 'q = Paper("q")\nq.lemma("1", "1 < 0")\nverify(paper)', 0, "script.py:5: the paper 'q' was never"),
        (HEAD + 'q = Paper("q")\nq.lemma("1", "1 > 0")\nverify(paper)\nverify(q)', 0, ""),
        (REBOUND + 'if __name__ == "__main__":\n verify(__file__)\n verify(paper)', 0, ""),
    ],
)
def test_a_script(text, status, message):
    write(script=text)
    done = python("script.py")
    assert done.returncode == status
    assert message in done.stderr if message else not done.stderr


def test_a_notebook_starts_again_with_its_paper():
    cells = [HEAD, 'step("< -5")', "verify(paper)", HEAD + 'step("< -6")', HEAD, "assert verify(paper).status == 0"]
    shell = "from IPython.core.interactiveshell import InteractiveShell\nshell = InteractiveShell()\n"
    done = python("-c", f"{shell}print([shell.run_cell(cell).success for cell in {cells!r}])")
    assert "this step is in no chain" in done.stdout
    assert done.stdout.splitlines()[-1] == "[True, True, False, True, True, True]"


@pytest.mark.parametrize(
    ("text", "status", "message"),
    [(REBOUND, 1, "1 failed, 1 passed"), (HEAD + 's = step("< 0")', 2, "proof.py:5: this step is in no chain")],
)
def test_the_pytest_plugin(text, status, message):
    write(proof=text, test_other="import proof")
    done = python("-m", "pytest", "--workbench", "proof.py")
    assert (done.returncode, message in done.stdout) == (status, True)


@pytest.mark.parametrize(
    "line",
    [
        'lemma.fact("x^2 + 1 > 0", "x^2 < 0")',
        'lemma.fact("x^2 + 1 > 0", "y < 0")',
        'lemma.fact("x^2 + 1 > 0", "even(n)")',
        r'lemma.fact("x^2 + 1 > 0", r"x \leq 0")',
        'lemma.chain("(x + 1)^2", step("= x^2 + 2x + 1", "= x^2 + 1"))',
        'lemma.chain("x^2", step("= x^2", "+ 2x"))',
        'lemma.chain("x^2", step("= x^2", "+ 1"))',
        'lemma.case("x > 0", "a > 0")',
        'paper.define("cost = 2"); paper.lemma("2", "x = x").chain("x", step("= x", "<= cost"))',
        'lemma.impossible("x < x", "or odd(n)")',
        'lemma.use("lemma-2", "x = 2")',
    ],
)
def test_a_formula_is_no_label(line):
    write(proof=f"{HEAD}{line}\n")
    with pytest.raises(InputError, match=r"proof.py:5: '.*' stands where the label goes"):
        verify("proof.py")


@pytest.mark.parametrize(
    "label", ["2a", "a", "3'", "(*)", "=>", "A.1", "25, 71-76", "2a-2x", "n odd", "eq:sum", "when x > 0", 7]
)
def test_a_label_may_look_a_little_like_a_formula(label):
    lemma = Paper("p", integers="n", reals="a, x").lemma("1", "x = x")
    assert lemma.fact("x = x", label).label == str(label)
