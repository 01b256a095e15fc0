"""Claims in the whole language: functions, sequences, matrices and expectations."""

import json
from pathlib import Path

import pytest

from workbench import InputError, prove
from workbench.cli import main
from workbench.kernel.certificates import check
from workbench.kernel.evaluation import standing
from workbench.notation.claim_files import read_claims
from workbench.notation.points import dump_point, load_point
from workbench.prover import decide

VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined", "vacuous": "vacuous"}
CLAIMS = {
    name: (posed.claim, json.loads(line))
    for path in sorted((Path(__file__).parent / "claims" / "papers").glob("*.jsonl"))
    for (name, posed), line in zip(read_claims(path), path.read_bytes().splitlines(), strict=True)
}

OUT_OF_REACH = {"sauer", "rank-one-boundary", "proj-psd", "kron-tr"}
OUT_OF_REACH |= {"gronwall", "markov-l1", "schur", "cantelli", "chord"}


@pytest.mark.parametrize("name", CLAIMS)
def test_verdict(name):
    claim, line = CLAIMS[name]
    truth = VERDICTS[line["truth"]]
    may_be_open = name in OUT_OF_REACH
    outcome = decide(claim, timeout=0.2 if may_be_open else None)
    assert outcome.verdict == truth or (may_be_open and outcome.verdict == "unknown")
    if outcome.witness is not None:
        stored = json.loads(json.dumps(dump_point(outcome.witness, claim.variables)))
        assert standing(claim, load_point(stored, claim.variables)) == truth.replace("refuted", "false")
    if outcome.verdict == "proved" and outcome.certificate:
        assert check(claim, json.loads(json.dumps(outcome.certificate))) == set(outcome.used)


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        ("$x {+ 1} = x$", "refuted"),
        ("pi > 3", "proved"),
        ("pi < 3.14159265358979323846264338327950288420", "proved"),
        ("e^x >= 1 + x", "proved"),
        (r"\frac{d}{dx} x^2 = 2x", "proved"),
        ("log(x) <= x - 1", "undefined"),
        ("mod(5^999999, 7) = 6", "proved"),
        ("mod(5^999999, 7) = 5", "refuted"),
        ("4^b + 8 = 12 implies b = 1", "proved"),
    ],
)
def test_a_claim_means_what_its_reader_would_take_it_to(claim, verdict):
    assert prove(claim).verdict == verdict


@pytest.mark.parametrize(
    "claim", ["(x y)^2 = ||x||^2 ||y||^2", "3!=7", "sum(k,1,3,a_2k) = 3 a_2k", "x^T x >= 0", "$1e-5 > 0$"]
)
def test_what_could_mean_two_things_is_refused(claim):
    with pytest.raises(InputError):
        prove(claim)


def test_the_reading_is_shown_unless_it_is_what_was_typed():
    assert "read as" not in repr(prove("x*y=y*x", assume="x>0"))
    answer = prove("2x y = y*2x", assume=r"x \ge 0")
    assert answer.as_json()["read_as"] == {"2x y = y*2x": "2*x*y = y*2*x", r"x \ge 0": "x >= 0"}
    assert "read as: 2*x*y = y*2*x" in repr(answer)


@pytest.mark.parametrize(
    ("words", "witness"),
    [
        (["sum(k, 1, n, a(k)) >= 0", "--int", "n", "--sequence", "a(i)"], {"n": "1", "a": {"1": "-1"}}),
        (["norm(x) = 0", "--vector", "x: d"], {"d": "1", "x": ["1"]}),
        (["tr(A) = 0", "--matrix", "A: n by n"], {"n": "1", "A": [["1"]]}),
        (["E[X] <= C", "--random", "X", "--constant", "C", "--assume", "C = 0"], {"C": "0", "Pr": ["1"], "X": ["1"]}),
    ],
)
def test_each_sort_is_declared_on_the_command_line(words, witness, capsys):
    assert main(["prove", *words, "--json"]) == 1
    assert json.loads(capsys.readouterr().out)["witness"] == witness


@pytest.mark.parametrize(
    "name", ["abel-steps-slip", "laplacian-slip", "square-monotone-slip", "quadratic-gradient-slip"]
)
def test_a_counterexample_has_the_least_size(name):
    claim = CLAIMS[name][0]
    witness = decide(claim).witness
    assert [witness[x.value] for x in claim.variables if x.op == "int"] == [2]
