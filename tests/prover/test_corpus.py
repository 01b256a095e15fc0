import json
from pathlib import Path

import cvc5
import pytest

from workbench.kernel.certificates import Replay, check
from workbench.kernel.evaluation import standing
from workbench.notation.claim_files import read_claims
from workbench.prover import decide
from workbench.prover.identities import identities
from workbench.prover.smtlib import Inexpressible, to_smtlib

VERDICTS = {"true": "proved", "false": "refuted", "undefined": "undefined", "vacuous": "vacuous"}
OUT_OF_REACH = {
    "cubes-33",
    "euler-quartic",
    "floor-root",
    "mf-algebra_abpbcpcageq3_sumaonsqrtapbgeq3onsqrt2",
    "not-vacuous-far",
    "ramanujan-02",
}
CLAIMS = {
    name: (claim, VERDICTS[json.loads(line)["truth"]])
    for path in sorted((Path(__file__).parent / "claims").glob("*.jsonl"))
    for (name, (claim, *_)), line in zip(read_claims(path), path.read_bytes().splitlines(), strict=True)
}


@pytest.mark.parametrize("name", CLAIMS)
def test_verdict(name):
    claim, truth = CLAIMS[name]
    outcome = decide(claim, timeout=0.5 if name in OUT_OF_REACH else None)
    assert outcome.verdict == truth or (name in OUT_OF_REACH and outcome.verdict == "unknown")
    if outcome.witness is not None:
        assert standing(claim, outcome.witness) == truth.replace("refuted", "false")
    if outcome.certificate:
        assert check(claim, json.loads(json.dumps(outcome.certificate))) == set(outcome.used)
        identities(Replay(claim, outcome.certificate), outcome.certificate)  # raises if SymPy disagrees


def test_the_equality_cases_are_proved_as_one_goal_with_a_certificate():
    outcome = decide(CLAIMS["nmf-equality-cases"][0])
    assert (outcome.verdict, outcome.evidence) == ("proved", "certificate")


def ask_cvc5(script):
    manager = cvc5.TermManager()
    solver = cvc5.Solver(manager)
    solver.setOption("tlimit-per", "30")
    parser = cvc5.InputParser(solver)
    parser.setStringInput(cvc5.InputLanguage.SMT_LIB_2_6, script, "claim")
    replies = []
    while not (command := parser.nextCommand()).isNull():
        replies += command.invoke(solver, parser.getSymbolManager()).split()
    return replies[0]


def test_cvc5_reads_the_exported_claims_and_contradicts_none():
    replies = []
    for name, (claim, truth) in CLAIMS.items():
        try:
            replies.append(ask_cvc5(to_smtlib(claim)))
        except Inexpressible:
            continue
        assert replies[-1] in ("unknown", "unsat" if truth in ("proved", "vacuous") else "sat"), name
    assert len(replies) > 0.98 * len(CLAIMS)
    assert min(replies.count("sat"), replies.count("unsat")) > 30
