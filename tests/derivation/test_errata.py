import json
from pathlib import Path

import pytest

from workbench import InputError, Paper
from workbench.cli import main

KINDS = """
from workbench import Paper
paper = Paper("p", reals="x")
paper.lemma("1", "x^2 >= 0")
paper.erratum("a", "x^2 < 0")
paper.erratum("b", "x/x = 1", kind="hypothesis")
paper.erratum("c", "x^2 > 0", kind="conjecture")
paper.matrices(A="1 × 2").erratum("d", "A >= 0", witness={"A": [[1, -1]]}, kind="remark")
"""


def test_the_kind_reaches_the_json_and_the_manifest(capsys):
    Path("p.py").write_text(KINDS, encoding="utf-8")
    assert main(["verify", "p.py", "--json"]) == 0
    for text in (capsys.readouterr().out, Path("reports/manifest.json").read_bytes()):
        kinds = [result.get("kind") for result in json.loads(text)["results"]]
        assert kinds == [None, "error", "hypothesis", "conjecture", "remark"]


def test_an_unknown_kind_is_refused():
    with pytest.raises(InputError, match=r"test_errata.py:\d+: .* error, hypothesis, conjecture, remark, not 'typo'"):
        Paper("p", reals="x").erratum("a", "x > 0", kind="typo")
