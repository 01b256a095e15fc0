"""The classic derivations hold at all sizes, and a slip in one is found at a small size."""

import re
import shutil
from importlib.resources import files

import pytest

from workbench import recheck, verify
from workbench.derivation.findings import flatten
from workbench.kernel.values import Matrix


def test_every_result_has_a_certificate_that_rechecks(tmp_path):
    findings = verify("classics", out=tmp_path, formats=["md"], cache=False, jobs=1)
    assert {(result.verdict, result.evidence) for result in findings.results.values()} == {("proved", "certificate")}
    assert set(recheck(tmp_path).proved) == set(findings.results)


@pytest.mark.parametrize(
    ("file", "result", "right", "wrong"),
    [
        ("gradient_descent", "descent", '<= f_x - (η/2) ‖g‖^2", by', '<= f_x - η ‖g‖^2", by'),
        ("regret", "one-round", "- 2η ⟨g, x - u⟩", "- η ⟨g, x - u⟩"),
        ("lee_seung", "diagonal-dominates", "- 2 z[a] z[b]", "- z[a] z[b]"),
        ("bias_variance", "bias-variance", "+ 2 E[ε (f - P)]", "+ E[ε (f - P)]"),
        ("woodbury", "woodbury", '"= I(n) + U C V A^(-1) - U C V A^(-1)"', '"= I(n) + U C V A^(-1) - U C V A^(-1)/2"'),
        ("laplacian", "laplacian", 'x[j])^2))/2", by', 'x[j])^2))", by'),
    ],
)
def test_a_lost_factor_of_2_is_refuted_at_a_size_of_at_most_3(tmp_path, file, result, right, wrong):
    bundled = files("workbench.proofs") / "classics"
    shutil.copy(bundled / "setting.py", tmp_path)
    text = (bundled / f"{file}.py").read_text(encoding="utf-8")
    assert right in text
    (tmp_path / "slip.py").write_text(re.sub(r"from \.setting", "from setting", text.replace(right, wrong)), "utf-8")
    found = verify(tmp_path, result, cache=False, jobs=1).results[f"classics/{result}"]
    witness = next(step.witness for step in flatten(found.steps) if step.verdict == "refuted" and step.witness)
    assert found.verdict != "proved"
    assert all(max(x.shape) <= 3 for x in witness.values() if isinstance(x, Matrix))
    assert len(witness.get("Pr", ())) <= 3
