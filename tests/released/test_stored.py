"""What the release stored still opens."""

import json
import shutil
from pathlib import Path

import pytest

from workbench import mark, recheck, verify
from workbench.derivation.manifest import digest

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


@pytest.mark.parametrize(("size", "domain", "status"), [("2", "and", 0), ("2", "or", 1), ("-1", "and", 1)])
def test_an_identity_of_format_1_has_to_be_defined(size, domain, status, tmp_path):
    """It is f(A) = A, where f(X) = X. An empty `and` is true, and an empty `or` false."""
    terms = [["real", [], "A"], ["real", [], "X"], ["num", [], size], [domain, []], ["call", [0], ["f", [1], 1, 3, 1]]]
    record = {"format": 1, "claim": [5], "shapes": [[0, 2, 2]], "identities": [[5, []]], "ledger": []}
    record["terms"] = [*terms, ["=", [4, 0]]]
    summary = {"id": "f", "verdict": "proved", "erratum": False, "uses": [], "cites": [], "sha256": digest(record)}
    summary |= {"matrices": {"A": f"{size} × {size}"}, "assume": [], "claim": "f(A) = A"}
    summary["define"] = ["f(X) = X" + " for false" * (domain == "or")]
    manifest = {"format": 1, "citations": [], "results": [summary]}
    (tmp_path / "certificates").mkdir()
    (tmp_path / "certificates" / "f.json").write_text(json.dumps(record))
    (tmp_path / "manifest.json").write_text(json.dumps(manifest | {"sha256": digest(manifest)}))
    assert recheck(tmp_path).failures == ["f: its statement is not defined at all sizes"] * status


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
