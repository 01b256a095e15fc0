import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from workbench import Paper, verify
from workbench.cli import main
from workbench.derivation import cache, checker
from workbench.derivation.loading import load

HEAD = 'from workbench import Paper, step\npaper = Paper("p", integers="n")\n'
GOOD = HEAD + 'lemma = paper.lemma("1", "n^2 + 1 > n")\nlemma.fact("n^2 >= n", "7")\n'


def run(text, *options):
    Path("proof.py").write_text(text, encoding="utf-8")
    return main(["verify", "proof.py", *options])


def test_a_broken_step_is_named_once_and_worked_out(capsys):
    assert run(HEAD + 'paper.lemma("1", "n^2 > n").fact("n^2 + 1 > 2n", "7")') == 1
    output = capsys.readouterr().out
    assert (output.lower().count("step (7) is refuted"), output.count("where it reads")) == (1, 2)


def test_a_result_about_sequences_is_tried_at_sample_points(capsys):
    assert run(HEAD + 'paper.lemma("1", "sum(i, 1, n, a(i)^2) >= 0", sequence="a(i)")') == 0
    assert "sample points" in capsys.readouterr().out


def snapshot(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def test_json_and_exit_status(capsys):
    assert run(GOOD, "--json") == 0
    (result,) = json.loads(capsys.readouterr().out)["results"]
    assert (result["id"], result["verdict"], result["cites"], result["erratum"]) == ("p/lemma-1", "proved", [], False)
    assert result["steps"][0].items() >= {"label": "7", "evidence": "certificate", "grid_points": 25}.items()
    assert run(GOOD.replace(">=", ">")) == 1
    assert "proof.py:4: step (7) is refuted: n^2 > n\n        at n = 0" in capsys.readouterr().out


@pytest.mark.parametrize(
    ("lines", "message"),
    [
        ("lemma.fact(", "proof.py:5: '(' was never closed"),
        ("lemma.fact('n + > 1')", "proof.py:5: "),
        ("lemma.fact('k > 1')", "proof.py:5: "),
        ("lemna.fact('n > 1')", "proof.py:5: NameError"),
        ("lemma.fact('n = n', '7')", "proof.py:5: duplicate label '7', first used at proof.py:4"),
        ("lemma.fact('n = n', by='8')", "proof.py:5: no earlier step is labelled '8'"),
        ("lemma.chain('n',\n step('= n'),\n step('n + 1'))", "proof.py:7: a step of a chain starts with"),
        ("step('= n + 1')", "proof.py:5: this step is in no chain"),
        ("with lemma:\n step('= n + 1'), step('= n')", "proof.py:6: this step is in no chain"),
        (r"lemma.fact('\frac{n}{1} = n')", "proof.py:5: Python took this backslash for an escape"),
        (r"lemma.fact('2 \times n \\le 2n')", "proof.py:5: Python took this backslash for an escape"),
        ("lemma.thus('n = n')", "proof.py:5: 'thus' has to come straight after"),
        ("with lemma.case('n > 0'):\n lemma.fact('n > 0')", "proof.py:6: this step is inside the case at proof.py:5"),
        ("lemma.use('lemma-11')", "proof.py:5: there is no result or citation 'p/lemma-11'; did you mean 'p/lemma-1'?"),
        ("lemma.use('lemma-1')", "proof.py:5: a cycle of results: p/lemma-1 uses p/lemma-1"),
        ("paper.lemma('2', 'n = n').use('lemma-1'); lemma.use('lemma-2')", "proof.py:5: a cycle of results"),
        ("paper.lemma('2', 'n = n').use('lemma-1', k=1)", "proof.py:5: p/lemma-1 has no variable k"),
        ("paper.erratum('e', 'n > 0'); lemma.use('e')", "proof.py:5: p/e is an erratum"),
        ("paper.erratum('e', 'n > 0', witness={'n': '1/2'})", "proof.py:5: n is an integer"),
        ("paper.lemma('1', 'n = n')", "proof.py:5: duplicate id 'p/lemma-1'"),
        ("paper.lemma('2', 'n > 0', asume='n > 1')", "proof.py:5: there is no option 'asume'"),
        ("paper.result('../up', 'n = n')", "proof.py:5: an id is"),
        ("lemma.fact(1 < 2)", "proof.py:5: the formula has already collapsed"),
        ("raise SystemExit(0)", "proof.py:5: SystemExit"),
    ],
)
def test_a_mistake_names_its_place_and_leaves_the_reports(lines, message, capsys):
    Path("reports").mkdir()
    Path("reports/index.html").write_text("earlier")
    before = snapshot("reports")
    assert run(f"{GOOD}{lines}\n") == 2
    assert f"error: {message}" in capsys.readouterr().err
    assert snapshot("reports") == before


@pytest.mark.parametrize("target", ["missing.py", "rlct-nmf/lemma-9", "."])
def test_nothing_to_verify_is_an_error(target):
    assert main(["verify", target]) == 2


def test_files_import_each_other_and_are_read_afresh():
    Path("one.py").write_bytes(b"\xef\xbb\xbf" + GOOD.replace("\n", "\r\n").encode())
    Path("my proof.py").write_text("from one import paper\npaper.lemma('2', 'n = n').use('lemma-1')\n")
    assert [r.verdict for r in verify(".").results.values()] == ["proved", "proved"]
    written = Path("one.py").stat()
    Path("one.py").write_bytes(Path("one.py").read_bytes().replace(b">=", b"<="))
    os.utime("one.py", ns=(written.st_atime_ns, written.st_mtime_ns))
    assert verify("my proof.py").results["p/lemma-2"].verdict == "unknown"
    assert list(verify(".", "lemma-1").results) == ["p/lemma-1"]


def test_the_cached_run_writes_the_same_bytes_without_the_heavy_libraries():
    assert run(GOOD) == 0
    script = """
import sys, workbench
workbench.verify("proof.py", out="again")
sys.exit(", ".join({"sympy", "z3", "numpy", "llvmlite", "highspy"} & sys.modules.keys()) or None)"""
    subprocess.run([sys.executable, "-c", script], check=True)
    assert list(snapshot("again").values()) == list(snapshot("reports").values())


def test_a_stale_or_damaged_entry_gives_no_verdict(monkeypatch):
    paper = Paper("p", integers="n")
    paper.lemma("1", "n < 1000")
    paper.lemma("2", "n^2 >= n")
    asked, decide = [], checker.decide
    monkeypatch.setattr(checker, "decide", lambda claim, example: asked.append(claim) or decide(claim, example=example))

    def questions():
        asked.clear()
        assert [result.verdict for result in verify(paper).results.values()] == ["refuted", "proved"]
        return len(asked)

    assert (questions(), questions()) == (2, 0)
    entries = {path: text for path, text in snapshot(".workbench-cache").items() if b"verdict" in text}
    first, second = entries.values()
    for damage in (
        lambda text: text[:-9],
        lambda text: b"\xff",
        lambda text: text.replace(b"refuted", b"proved").replace(b"certificate", b"solver"),
        lambda text: second if text == first else first,
    ):
        for path, text in entries.items():
            path.write_bytes(damage(text))
        assert questions() == 2
    monkeypatch.setattr(cache, "checker_digest", lambda: "another version")
    assert questions() == 2


def test_workers_agree_with_one_process(monkeypatch):
    monkeypatch.setattr(checker, "CLAIMS_A_WORKER", 2)
    paper = Paper("p", integers="n")
    for k in range(8):
        paper.lemma(str(k), f"n^2 + {k} >= 4n")
    assert verify(paper, jobs=2, cache=False) == verify(paper, jobs=1, cache=False)


@pytest.mark.parametrize("paper", ["rlct-nmf", "smnmf", "tutorial"])
def test_a_bundled_paper_is_loaded_without_the_others(paper):
    library, ids = load([paper])
    assert [loaded.id for loaded in library.papers] == [paper]
    assert sorted(ids) == sorted(load()[0].select([paper]))


def test_a_broken_step_shows_its_values(capsys):
    assert run(GOOD.replace("n^2 >= n", "(n + 1)^2 = n^2 + 1")) == 1
    assert "at n = 1, where it reads 4 = 2" in capsys.readouterr().out


def test_an_id_without_its_file(capsys):
    assert main(["verify", "p/lemma-1"]) == 2
    assert "comes after its file" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("statement", "use", "hypothesis"),
    [
        ("a(t) >= 0", "", "t >= 1"),
        ("a(t) >= 0", ", t='n - 1'", "n - 1 >= 1"),
        ("a(t) = t", ", t='n - 1'", "n - 1 >= 1"),
        ("t^2 >= 1", "", "t >= 1"),
    ],
)
def test_a_use_that_misses_a_hypothesis_names_it(statement, use, hypothesis, capsys):
    lines = f"""paper.opaque("a(n)")
paper.cite("h", "{statement}", integers="t", assume=["t^2 >= 0", "t >= 1"], source="A book")
paper.result("r", "n > 0", integers="t", assume="n >= 1").use("h"{use})
"""
    assert run(HEAD + lines) == 1
    output = capsys.readouterr().out
    assert f"proof.py:5: the step on line 5 does not meet the hypothesis {hypothesis} of p/h\n" in output
    assert "line 5 is refuted" not in output


def test_a_false_citation_is_still_blamed(capsys):
    lines = """paper.cite("h", "n > 1", assume="n > 0", source="A book")
paper.lemma("1", "n = n", assume="n > 0").use("h")
"""
    assert run(HEAD + lines) == 1
    assert "the step on line 4 is refuted: n > 1" in capsys.readouterr().out


def test_a_use_whose_hypothesis_is_undecided_names_it():
    paper = Paper("p", integers="a, b, c, n")
    paper.cite("h", "n^2 > 0", assume="n != 0", source="A book")
    paper.lemma("1", "a > 0", assume=["a > 0", "b > 0", "c > 0"]).use("h", n="a^3 + b^3 - c^3")
    use = verify(paper).results["p/lemma-1"].steps[0]
    assert use.verdict == "tested"
    assert "not shown to meet the hypotheses of p/h" in use.notes[-1] and "a^3 + b^3 - c^3 != 0" in use.notes[-1]


@pytest.mark.parametrize(("count", "grid"), [(41, None), (30, 12)])
def test_too_many_variables_leave_out_the_grid_only(count, grid):
    names = [f"x{i}" for i in range(count)]
    total, signs = " + ".join(names), [f"{x} >= 0" for x in names]
    paper = Paper("p", integers=names)
    paper.lemma("1", f"{total} >= 0", assume=signs).suppose("x0 > 0")
    paper.lemma("2", f"{total} > 0", assume=signs)
    paper.erratum("e", f"{total} > 0")
    paper.lemma("3", "x0^2 >= 0")
    true, false, erratum, small = verify(paper, grid=grid, out="out").results.values()
    assert (true.verdict, false.verdict, erratum.verdict) == ("proved", "refuted", "refuted")
    assert "Not checked on the grid: it has too many variables." in true.notes
    assert (true.steps[0].unreached, small.grid_points) == (False, 25)
