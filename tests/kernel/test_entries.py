"""Writing matrices out keeps values and domains. Run this file with a count for a longer trial."""

import sys
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
from random_language import SCOPE, Generator, V, alike, outcome, point

from workbench.kernel.entries import write_out, written_out
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Claim
from workbench.kernel.values import Matrix


def in_entries(term, at):
    """The outcome of the term written out at the point's sizes."""
    sizes, scalars = frozenset((V[name], at[name]) for name in "mnp" if name in at), dict(at)
    for x in (x for x in term.free if x.op == "matrix"):
        scalars |= {u.value: c for u, c in zip(write_out(x, sizes).entries, at[x.value].entries, strict=True)}
    written = write_out(term, sizes)
    assert not written.has_matrices
    return outcome(written, scalars)


def test_a_formula_written_out_has_the_same_value_or_none(count=1500):
    random, seen = Random(0), []
    while len(seen) < count:
        term, at = Generator(random).term(3), point(random)
        with suppress(Undecided):
            if term.has_matrices:
                value = outcome(term, at)
                assert alike(in_entries(term, at), value), (term, at)
                seen.append(value is None)
    assert count // 10 < sum(seen) < count * 9 // 10


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("defined(P)", True),
        ("defined(P^(-1))", False),
        ("defined(P u)", False),
        ("defined(2 (P^(-1))[:, 1])", False),
        ("defined(ones(0, n) P^(-1))", False),
        ("even(v)", None),  # though its first entry is odd
        ("tr(I(n) ⊘ I(n))", None),  # though its diagonal is defined
        ("det(O(0, 0)) + tr(O(0, 0)^(-1))", 1),
    ],
)
def test_an_undefined_entry_is_not_lost(text, value):
    at = {"m": 1, "n": 2, "P": Matrix(2, 2, (1, 2, 2, 4)), "u": Matrix(1, 1, (1,))}
    at["v"] = Matrix(2, 1, (1, Fraction(1, 2)))
    term = SCOPE.parse(text)
    assert outcome(term, at) == in_entries(term, at) == value


def test_a_claim_can_be_written_out_twice_but_not_beside_its_own_entries():
    sizes = frozenset([(V["n"], 1)])
    once = written_out(claim := Claim((), SCOPE.parse("tr(P) > 0")), sizes)
    assert written_out(once, sizes) == once
    with pytest.raises(ValueError, match="name of an entry"):
        written_out(Claim((once.goal,), claim.goal), sizes)


if __name__ == "__main__":
    test_a_formula_written_out_has_the_same_value_or_none(int(sys.argv[1]))
