"""What is proved of matrices of all sizes is true of those of small sizes."""

from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
from random_language import SCOPE, Generator, outcome, point

from workbench.kernel.cofactors import Mismatch, consequence, equations
from workbench.kernel.evaluation import evaluate
from workbench.kernel.terms import Term
from workbench.kernel.values import Matrix, as_matrix
from workbench.notation import NotationError
from workbench.notation.overloading import applied


def entries(block, at):
    """Of a block's polynomial, multiplied out by the evaluator."""
    summands = [Term("zeros", block.rows, block.columns)]
    for word, c in block.terms.items():
        letters = map(SCOPE.parse, word)
        summands.append(
            Term("product", Term("coefficient", Term("num", value=c)), Term("identity", block.rows), *letters)
        )
    return as_matrix(evaluate(Term("each", *summands, value="+"), at)).entries


def test_the_blocks_of_an_equation_hold_the_entries_of_its_difference(count=3000):
    random, checked = Random(0), 0
    for _ in range(count):
        generator, at = Generator(random, ["matrices"]), point(random)
        left = random.choice([generator.any_matrix(2), generator.any_matrix(1), generator.number(2)])
        right = random.choice([Term("zeros", *left.shape), applied("neg", left), generator.any_matrix(1)])
        with suppress(Mismatch, NotationError):
            blocks = equations(applied("=", left, right))
            if (difference := outcome(applied("+", left, applied("neg", right)), at)) is not None:
                found = [x for block in blocks for x in entries(block, at)]
                assert sorted(filter(None, found)) == sorted(filter(None, as_matrix(difference).entries)), (left, right)
                checked += 1
    assert checked > count // 10


def test_a_consequence_holds_where_its_premise_does():
    goal, premise = SCOPE.parse("A P P = A"), SCOPE.parse("P P = I(n)")
    law = consequence(goal, [premise], [[["1", ["A"], 0, []]]])
    at = {"m": 1, "n": 2, "A": Matrix(1, 2, (3, Fraction(1, 2))), "P": Matrix(2, 2, (0, 1, 1, 0))}
    assert evaluate(premise, at) and evaluate(law, at)


@pytest.mark.parametrize(
    ("goal", "premises", "combination"),
    [
        ("P P^T = P^T P", [], []),
        ("A A^T = I(m)", ["A^T A = I(n)"], [["1", [], 0, []]]),
        ("I(m) = O(m, m)", ["I(n) = O(n, n)"], [["1", [], 0, []]]),  # n is 0, but m need not be
        ("A B = O(m, m)", ["Q = O(m, m)"], [["1", ["A"], 0, ["B"]]]),
        ("P + 1 = P + I(n)", [], []),
        ("P ⊙ P = P P", [], []),
        ("P = O(n, n)", ["P >= 0"], [["1", [], 0, []]]),
        ("P = O(n, n)", ["P != 0"], [["1", [], 0, []]]),
        ("P = O(n, n)", ["x P = O(n, n)"], [["1", [], 0, []]]),
        ("P = O(n, n)", ["P = 0 or P^T = 1"], [["1", [], 0, []]]),
    ],
)
def test_a_forgery_is_refused(goal, premises, combination):
    with pytest.raises(Mismatch):
        consequence(SCOPE.parse(goal), [*map(SCOPE.parse, premises)], [combination])
