"""The search in indices proves nothing that a small point breaks. Run this file with a count for a longer trial."""

import sys
from contextlib import suppress
from pathlib import Path
from random import Random

from random_language import Generator, point

from workbench.kernel.evaluation import standing
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import COMPARISONS, Claim, Term, number, subterms
from workbench.notation.claim_files import read_claims
from workbench.prover import methods
from workbench.prover.budget import Budget, Spent
from workbench.prover.identities import identities
from workbench.prover.sums.search import has_indices

THEORIES = ("binders", "binders", "sequences", "sequences", "matrices", "expectations", "numbers")
PAPERS = Path(__file__).parent / "claims" / "papers" / "papers.jsonl"


def proved(claim, effort=2_000):
    with suppress(Spent, Undecided):
        if outcome := methods.indices(claim, Budget(effort=effort)):
            identities(outcome.replay, outcome.certificate, shown=False)
            return True
    return False


def standings(claim, random, count):
    found = set()
    for _ in range(count):
        with suppress(Undecided):
            found.add(standing(claim, point(random)))
    return found - {"outside"}


def test_random_claims_that_are_proved_hold_at_random_points(count=40):
    random, tried, found = Random(1), 0, 0
    while tried < count:
        generator = Generator(random, THEORIES)
        sizes = tuple(Term(">=", Term("int", value=name), number(0)) for name in "mn")
        claim = Claim((*sizes, *(generator.truth(2) for _ in range(random.randint(0, 2)))), generator.truth(2))
        if has_indices(claim) and standings(claim, random, 5) == {"true"}:
            tried += 1
            if proved(claim):
                found += 1
                assert standings(claim, random, 80) <= {"true"}, claim
    assert found > count // 10


def mutated(claim, random):
    """Without a hypothesis, or with one operator, numeral or comparison changed."""
    if claim.hypotheses and random.random() < 0.3:
        dropped = random.choice(claim.hypotheses)
        return Claim(tuple(h for h in claim.hypotheses if h is not dropped), claim.goal)
    old = random.choice([x for x in subterms(claim.goal, *claim.hypotheses) if x.op in ("num", *COMPARISONS, "each")])
    if old.op == "num":
        new = number(old.value + random.choice([-1, 1]))
    elif old.op in COMPARISONS:
        new = Term(random.choice(COMPARISONS), *old.args)
    else:
        new = Term("each", *old.args, value=random.choice(["=", "<", ">="])) if old.boolean else old.args[0]

    def changed(term):
        if term.operator.variable or term is old:
            return new if term is old else term
        return Term(term.op, *map(changed, term.args), value=term.value)

    return Claim(tuple(map(changed, claim.hypotheses)), changed(claim.goal))


def test_slips_in_true_claims_are_not_proved(count=25):
    random, broken = Random(2), 0
    claims = [posed.claim for _, posed in read_claims(PAPERS) if has_indices(posed.claim)]
    while broken < count:
        try:
            claim = mutated(random.choice(claims), random)
            is_false = methods.draws(claim, Budget(effort=300))
        except (ValueError, IndexError, Spent, Undecided):  # such as a slip that leaves no term
            continue
        if is_false:
            broken += 1
            assert not proved(claim), claim


if __name__ == "__main__":
    test_random_claims_that_are_proved_hold_at_random_points(int(sys.argv[1]))
    test_slips_in_true_claims_are_not_proved(int(sys.argv[1]))
