"""Python's `str` and `int` refuse more than 4,300 digits. A claim may hold such a number, and so may its answer."""

import json

import pytest

from workbench import Paper, prove, recheck, step, verify
from workbench.kernel.certificates import check
from workbench.kernel.terms import Claim
from workbench.notation import Scope
from workbench.prover import methods
from workbench.prover.budget import Budget

DIGITS = "1" + "0" * 5000


@pytest.mark.parametrize("claim", ["log(10^5000) < 3", "x < 10^5000"])
def test_a_refutation_is_worded(claim):
    answer = prove(claim, reals="x")
    assert answer.verdict == "refuted"
    assert "10^5000" in repr(answer)


def test_an_inequality_in_one_variable_has_a_certificate_that_can_be_stored():
    scope = Scope(reals="x")
    claim = Claim((scope.formula("x >= 0"),), scope.formula("x^3 + 10^5000 > 3 x"))
    check(claim, json.loads(json.dumps(methods.inequality(claim, Budget(effort=8_000)).certificate)))


def test_an_identity_of_matrices_has_a_certificate():
    answer = prove("10^5000 A B = 10^5000 A", matrices={"A, B": "n × n"}, assume=["A B = A"])
    assert answer.evidence == "certificate"


def test_a_report_with_a_long_counterexample_is_written_and_rechecked(tmp_path):
    paper = Paper("long", "Long numbers", reals="x")
    paper.lemma("1", "x < 1", assume=["x = 10^5000"])
    verify(paper, out=tmp_path)
    assert any(DIGITS in path.read_text(encoding="utf-8") for path in tmp_path.rglob("*.json"))
    assert recheck(tmp_path).status == 0


def test_a_proof_with_long_numbers_is_sampled_and_exported_or_left_out(tmp_path):
    paper = Paper("long", "Long numbers", integers="n", reals="x", sequences="a(i)")
    paper.lemma("1", "(x + 10^5000)^2 >= 4*10^5000*x").chain(
        "(x + 10^5000)^2", step("= x^2 + 2*10^5000*x + 10^10000"), step(">= 4*10^5000*x")
    )
    paper.lemma("2", "a(1) >= 10^5000", assume=["forall(k, 1, n, a(k) > 10^5000)", "n >= 1"])
    assert verify(paper, out=tmp_path, formats=["sympy", "lean"]).status == 0
    assert DIGITS in (tmp_path / "lean" / "long--lemma-1.lean").read_text(encoding="utf-8")
    for script in (tmp_path / "sympy").glob("*.py"):
        compile(script.read_text(encoding="utf-8"), script.name, "exec")
