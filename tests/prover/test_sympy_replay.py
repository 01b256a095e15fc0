"""With the kernel's verdict switched off, SymPy alone rejects false steps."""

from contextlib import suppress

import pytest

from workbench import verify
from workbench.derivation.findings import flatten
from workbench.errors import InternalError
from workbench.kernel.algebra import Algebra
from workbench.kernel.certificates import Rejected, Replay
from workbench.kernel.polynomials import NEVER
from workbench.kernel.terms import UNIT, Term
from workbench.notation import read_claim
from workbench.prover import decide
from workbench.prover.identities import identities


def unchecked(claim, certificate):
    """What the kernel has worked out, whatever it thinks of it."""
    replay = object.__new__(Replay)
    with suppress(Rejected):
        replay.__init__(claim, certificate)
    return replay


@pytest.fixture(scope="module")
def checks():
    findings = verify("rlct-nmf/lemma-4.4", "rlct-nmf/lemma-5.1", "rlct-nmf/proposition-5.1", grid=4)
    return [check for result in findings.results.values() for s in flatten(result.steps) for check in s.checks]


def test_each_step_passes_and_its_false_neighbours_do_not(checks):
    """The hypotheses of these steps can hold, so a side that is 1 more, or the opposite inequality, is false."""
    opposite, rejected = {"<=": ">", ">=": "<", "<": ">=", ">": "<="}, 0
    for check in checks:
        (_, goal), certificate = check.claim, check.certificate
        identities(unchecked(check.claim, certificate), certificate)
        if goal.op == "=":
            false = Term("=", goal.args[0], Term("+", goal.args[1], UNIT))
        elif goal.op in opposite:
            false = Term(opposite[goal.op], *goal.args)
        else:
            continue
        with pytest.raises(InternalError, match="SymPy disagrees"):
            identities(unchecked(check.claim._replace(goal=false), certificate), certificate)
        rejected += 1
    assert rejected > 90


def test_a_flipped_sign_leaves_its_residual():
    true, _ = read_claim("2c(I + J) - (I - J)^2 - c^2 = 4 I J - (I + J - c)^2", integers="I, J, c")
    false, _ = read_claim("2c(I + J) - (I - J)^2 - c^2 = 4 I J - (I + J + c)^2", integers="I, J, c")
    certificate = decide(true).certificate
    with pytest.raises(InternalError, match=r"the sides differ by 4\*I\*c \+ 4\*J\*c"):
        identities(unchecked(false, certificate), certificate)


@pytest.mark.parametrize("goal", ["x^2 + y^2 >= 3 x y", "x^2 > 0", "2n > 3 implies n >= 3"])
def test_a_kernel_that_finds_contradictions_everywhere_is_caught(goal, monkeypatch):
    claim, _ = read_claim(goal, integers="n", reals="x, y")
    certificate = {"format": 2, "terms": [], "atoms": [], "lines": [["denial"]]}
    honest = Algebra.formula
    monkeypatch.setattr(Algebra, "formula", lambda algebra, term: honest(algebra, term) and NEVER)
    with pytest.raises(InternalError, match="SymPy disagrees"):
        identities(Replay(claim, certificate), certificate)
