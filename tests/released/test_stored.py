"""What the release stored still opens."""

import json
import shutil
from pathlib import Path

import pytest

from workbench import mark, recheck, verify

HERE = Path(__file__).parent
PROVED = {f"old/{name}" for name in ("square", "odd-numbers", "graph", "projection", "blocks", "length")}
FALSE = {f"old/{name}" for name in ("cited-value", "chosen-value", "undefined", "commuting")}


def verdicts(folder):
    return {
        result["id"]: result["verdict"] for result in json.loads((folder / "manifest.json").read_bytes())["results"]
    }


def test_the_report_passes_recheck():
    found = recheck(HERE / "report")
    assert (found.status, found.failures) == (0, [])
    assert (set(found.proved), set(found.refuted), set(found.open)) == (PROVED, FALSE, {"old/trace", "old/nullity"})
    assert found.trusted.keys() == {"old/handshake", "old/cited-value", "old/chosen-value"}


def test_verify_overwrites_the_report_with_the_same_verdicts(tmp_path):
    report = shutil.copytree(HERE / "report", tmp_path / "report")
    assert verify(HERE / "source.py", out=report, formats=["html"]).status == 0
    assert verdicts(report) == verdicts(HERE / "report")
    assert (report / "index.html").exists() and not (report / "index.md").exists()
    assert recheck(report).status == 0


@pytest.mark.parametrize(
    ("key", "answer", "grade"),
    [
        ("square", "1 + (3 + x)(x + 3)", "correct"),
        ("square", "(x + 3)^2", "wrong"),
        ("square", "x^2 + 6x + 10", "copied"),
        ("odd-numbers", "2n - 1 + sum(k, 1, n - 1, 2k - 1)", "correct"),
        ("odd-numbers", "sum(k, 1, n - 1, 2k - 1) + 2n", "wrong"),
        ("graph", "half(n^2 + n) - n", "correct"),
        ("graph", "edges(n) + 2 edges(n + 1) - n(n + 1)", "correct"),
        ("graph", "edges(n) + 1", "wrong"),
        ("projection", "I(n) - 2 B A + B (A B) A", "correct"),
        ("projection", "I(n) + B A", "wrong"),
        ("trace", "total(A^T ⊙ B)", "correct"),
        ("trace", "total(A)", "wrong"),
    ],
)
def test_a_key_marks_as_it_did(key, answer, grade, tmp_path):
    answers = tmp_path / "answers.txt"
    answers.write_text(f"Q1: {answer}\n", encoding="utf-8")
    assert [given.grade for given in mark(HERE / "worksheets" / f"{key}.json", answers).marks] == [grade]
