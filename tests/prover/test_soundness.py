"""No verdict that brute force breaks. Run this file with a count for a longer trial."""

import sys
from collections import Counter
from random import Random

import pytest
import sympy
from random_terms import EVERYTHING, PIECEWISE, SMOOTH, M, N, X, expression, formula, point

from workbench.kernel.certificates import Replay, check
from workbench.kernel.evaluation import standing
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Claim, Term
from workbench.notation import Scope
from workbench.notation.symbolic import to_sympy
from workbench.prover import decide, restrict
from workbench.prover.answers import answer
from workbench.prover.identities import identities

KINDS = {"smooth": SMOOTH, "piecewise": PIECEWISE, "everything": EVERYTHING}


def standings(claim, random, count, reach):
    found = set()
    for _ in range(count):
        try:
            found.add(standing(claim, point(random, reach)))
        except Undecided:
            continue
    return found


def plausible(random, operators):
    """A claim that survives a few points, so that many are true and the false ones are close to it."""
    while True:
        leaves = random.choice([(N,), (M, N), (X,), (M, N, X)])
        hypotheses = tuple(
            formula(random, random.randint(0, 2), operators, leaves) for _ in range(random.randint(0, 2))
        )
        claim = Claim(hypotheses, formula(random, random.randint(2, 3), operators, leaves))
        if (claim.goal.free and standings(claim, random, 12, 3) - {"outside"} == {"true"}) or random.random() < 0.01:
            return claim


@pytest.mark.parametrize("kind", KINDS)
def test_verdicts_agree_with_brute_force(kind, count=60, timeout=0.5):
    random, verdicts = Random(kind), Counter()
    for _ in range(count):
        claim = plausible(random, KINDS[kind])
        outcome = answer(claim, False, timeout, False)
        verdicts[outcome.verdict] += 1
        assert outcome.as_json()["verdict"] in repr(outcome)
        found = standings(claim, random, 60, 3) | standings(claim, random, 40, 12)
        if outcome.verdict == "proved":
            assert found <= {"true", "outside"}, claim
            assert outcome.example is None or standing(claim, outcome.example) == "true", claim
            if outcome.certificate:
                smaller, shorter = restrict(claim, outcome)
                assert len(check(smaller, shorter.certificate)) == len(smaller.hypotheses)
                identities(Replay(smaller, shorter.certificate), shorter.certificate)
        elif outcome.verdict == "vacuous":
            assert found <= {"outside"}, claim
        elif outcome.verdict != "unknown":
            assert standing(claim, outcome.witness) == outcome.verdict.replace("refuted", "false"), claim
    print(kind, dict(verdicts))
    assert min(verdicts["proved"], verdicts["refuted"] + verdicts["undefined"]) > count // 10


def test_identities_of_rational_functions_are_proved_with_certificates(count=40):
    """SymPy rewrites a random rational function; the two forms agree wherever both are defined."""
    random, scope = Random(0), Scope(integers="m n", reals="x")
    for _ in range(count):
        left = expression(random, 4, [*SMOOTH, "/", "/", "/"], random.choice([(X,), (X, N)]))
        rewritten = random.choice([sympy.cancel, sympy.factor])(to_sympy(left).doit())
        if not rewritten.has(sympy.nan, sympy.zoo):
            goal = Term("=", left, scope.expression(rewritten))
            assert decide(Claim((Term("defined", goal),), goal), example=False).evidence == "certificate", goal


if __name__ == "__main__":
    for name in KINDS:
        test_verdicts_agree_with_brute_force(name, int(sys.argv[1]) // len(KINDS))
