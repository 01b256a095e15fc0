"""Sequences, vectors and random variables in proof files."""

import json

import pytest

from workbench import InputError, Paper, recheck, step, verify


def test_each_sort_goes_from_a_proof_file_to_recheck(tmp_path):
    paper = Paper("t", integers="n", reals="c", sequence="a(i), S(i, j)", vector={"x, y": "d"}, random="X")
    paper.define("mean = E[X]")
    paper.define("Z = X - mean")
    with paper.result("last", "sum(k, 1, n + 1, a(k)) = sum(k, 1, n, a(k)) + a(n + 1)", assume="n >= 0") as proof:
        proof.chain("a(n + 1) + c", step("= c + a(n + 1)"))
    paper.result("same", "E[Z^2] + S(1, n) >= S(1, n) + E[Z^2]")
    paper.erratum("sum", "sum(k, 1, n, a(k)) >= 0", witness={"n": 2, "a": {2: "-1/2"}})
    paper.erratum("norms", "norm(x + y) = norm(x) + norm(y)", witness={"x": [1, 0], "y": [0, 1]})
    paper.erratum("jensen", "E[X^2] = mean^2")
    paper.erratum("log", "log(c) <= 1", assume="c > 0")
    findings = verify(paper, cache=False, out=tmp_path, formats=["html", "md", "tex"])
    assert [result.verdict for result in findings.results.values()] == ["proved"] * 2 + ["refuted"] * 4
    assert findings.results["t/last"].grid_points
    found = recheck(tmp_path)
    assert (found.failures, len(found.proved), len(found.refuted)) == ([], 2, 4)
    witnesses = {r["id"]: r["witness"] for r in json.loads((tmp_path / "manifest.json").read_bytes())["results"]}
    assert witnesses["t/sum"] == {"n": "2", "a": {"2": "-1/2"}}
    assert witnesses["t/norms"] == {"x": ["1", "0"], "y": ["0", "1"], "d": "2"}
    assert len(witnesses["t/jensen"]["X"]) == len(witnesses["t/jensen"]["Pr"]) == 2


def test_a_false_step_is_broken_at_a_small_table_and_the_cache_agrees():
    paper = Paper("t", integers="n", sequence="a(i)")
    paper.result("r", "n >= 0", assume="n >= 1").fact("sum(k, 1, n, a(k) - a(k + 1)) = a(1) - a(n)")
    first, again = (verify(paper).results["t/r"].steps[0] for _ in range(2))
    assert first == again and first.verdict == "refuted"
    assert first.witness["n"] == 1 and len(first.witness["a"]) == 1


def test_a_result_is_used_at_another_sequence():
    paper = Paper("t", integers="n", sequence="a(i), b(i), S(i, j)")
    paper.cite("squares", "sum(k, 1, n, a(k)^2) >= 0", source="A book")
    paper.result("r", "sum(k, 1, 2n, b(k)^2) > -1").use("squares", a="b", n="2n")
    assert verify(paper, cache=False).results["t/r"].verdict == "proved"
    paper.result("wrong", "n = n").use("squares", a="S")
    with pytest.raises(InputError, match=r"test_sorts.py:\d+: each variable of a result takes a value of its own sort"):
        verify(paper, cache=False)


def test_there_is_no_induction_on_a_size():
    with pytest.raises(InputError, match="size of a matrix"):
        Paper("t", vector={"x": "d"}).result("r", "norm(x) >= 0").induction("d")
