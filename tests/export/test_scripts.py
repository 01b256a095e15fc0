"""The scripts need only SymPy, pass as they are written, and fail once a formula is changed."""

import ast
import random
import subprocess
import sys

import pytest

from workbench import Paper, step, verify

THREE = ("lemma-4.4", "lemma-5.1", "proposition-5.1")


@pytest.fixture(scope="module")
def report(tmp_path_factory):
    folder = tmp_path_factory.mktemp("report")
    verify(*(f"rlct-nmf/{name}" for name in THREE), out=folder, formats=["html", "sympy"], grid=4)
    return folder


def script(report, name):
    return (report / "sympy" / f"rlct-nmf--{name}.py").read_text("utf-8")


def run(code):
    exec(compile(code, "script", "exec"), {"__name__": "__main__"})


@pytest.mark.parametrize("name", THREE)
def test_a_script_passes_and_is_linked(report, name, capsys):
    text = script(report, name)
    imports = [node for node in ast.walk(ast.parse(text)) if isinstance(node, ast.Import | ast.ImportFrom)]
    modules = {getattr(node, "module", node.names[0].name).partition(".")[0] for node in imports}
    assert modules - sys.stdlib_module_names == {"sympy"}
    assert max(map(len, text.splitlines())) <= 120
    run(text)
    assert "All formulas hold" in capsys.readouterr().out
    assert f'href="../sympy/rlct-nmf--{name}.py"' in (report / "rlct-nmf" / f"{name}.html").read_text("utf-8")


def test_the_papers_identities_are_sympys_own(report, capsys):
    for name in THREE:
        run(script(report, name))
    by_sympy = {line.split()[0] for line in capsys.readouterr().out.splitlines() if line.endswith("  by SymPy")}
    numbers = [79, 81, 82, *range(84, 93), *range(94, 102), 103, 105, 111, 141, 143, 144, 151, 152, *range(157, 171)]
    assert {f"({n})" for n in numbers} <= by_sympy


def sums(tree):
    """Each sum or difference in a side of an identity, with what it is given to."""
    (proof,) = (node for node in tree.body if getattr(node, "name", "") == "proof")
    for call in ast.walk(proof):
        if isinstance(call, ast.Call) and getattr(call.func, "attr", "") in ("equal", "at_least", "at_most", "case"):
            yield from (x for x in call.args if isinstance(x, ast.BinOp | ast.Compare))


@pytest.mark.parametrize(("name", "count"), [("lemma-4.4", 12), ("lemma-5.1", 8)])
def test_a_changed_formula_fails(report, name, count):
    text = script(report, name)
    for position in random.Random(0).sample(range(len(list(sums(ast.parse(text))))), count):
        tree = ast.parse(text)
        changed = list(sums(tree))[position]
        changed.left = ast.BinOp(changed.left, ast.Add(), ast.Constant(1))
        with pytest.raises(AssertionError):
            run(ast.unparse(tree))


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("4*I*J - (I + J - c)**2))", "4*I*J - (I + J + c)**2))", "the sides differ by"),
        ("Mod(I + J + K + K_0, 2))/8", "Mod(I + J + K + K_0, 2))/4", "the sides differ by"),
        ("r <= a,", "r < a,", "^$"),
        ("[4, N_0, H_1]))", "[-4, -N_0, H_1]))", "fails at"),
    ],
)
def test_a_changed_definition_hypothesis_or_factor_fails(report, old, new, message):
    text = script(report, "lemma-4.4")
    assert old in text
    with pytest.raises(AssertionError, match=message):
        run(text.replace(old, new, 1))


def test_names_and_prose_stay_what_they_are(tmp_path):
    paper = Paper("odd", integers="l, ℓ, check", reals="x', Eq, sympify")
    paper.define("half(t) = t/2")
    with paper.result("fractions", "half(1) + l - ℓ > l - ℓ", title='"""\nraise SystemExit(3) #') as proof:
        proof.chain("(l - ℓ)(x' + Eq)", step("= (l - ℓ) x' + (l - ℓ) Eq", 'a"), (', why="coding: rot13 \0 \\"))
        proof.fact("2^(-1) + 1/2 + check sympify = 1 + sympify check")
        proof.fact("sum(k, 1, check, 1) = max(check, 0)")
    verify(paper, out=tmp_path, formats="sympy", grid=1)
    done = subprocess.run([sys.executable, tmp_path / "sympy/odd--fractions.py"], capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "") and "All formulas hold" in done.stdout
