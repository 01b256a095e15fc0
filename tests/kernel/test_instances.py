"""An instance of a claim fails only where the claim does, for each sort of variable."""

from contextlib import suppress
from random import Random

import pytest
from random_language import SCOPE, Generator, M, N, V, outcome, point

from workbench.kernel.evaluation import standing
from workbench.kernel.ledger import Unjustified, instance
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import UNIT, Claim
from workbench.kernel.values import as_matrix


def test_a_counterexample_to_an_instance_gives_one_to_the_claim(count=1200):
    random, seen = Random(0), []
    for _ in range(count):
        generator, at = Generator(random), point(random)
        claim = Claim((generator.truth(1),) * random.randint(0, 1), generator.truth(2))
        values = {V["x"]: generator.number(1), V["p"]: generator.number(1), V["P"]: generator.matrix(1, N, N)}
        values |= {V["u"]: generator.matrix(1, M, UNIT), V["X"]: V["Y"]}
        values = dict(random.sample(list(values.items()), 2))
        with suppress(Undecided):
            seen.append(standing(instance(claim, values), at))
            if seen[-1] != "outside":
                there = {x.value: outcome(value, at) for x, value in values.items()}
                there |= {x.value: as_matrix(there[x.value]) for x in values if x.op == "matrix"}
                assert standing(claim, at | there) == seen[-1], (claim, values)
    assert min(map(seen.count, ("outside", "true", "false", "undefined"))) > count // 20


@pytest.mark.parametrize(
    ("goal", "values"),
    [
        ("p^2 >= p", {"p": "1/2"}),
        ("x = x", {"x": "1/0"}),
        ("tr(P) = tr(P^T)", {"P": "ones(n, n + 1)"}),
        ("tr(P) = tr(P^T)", {"P": "O(n, n)^(-1)"}),
        ("P I(n) = P", {"P": "3"}),
        ("P I(n) = P", {"n": "n + 1", "P": "P"}),
    ],
)
def test_a_value_that_does_not_fit_is_outside_the_instance(goal, values):
    special = instance(Claim((), SCOPE.parse(goal)), {V[name]: SCOPE.parse(text) for name, text in values.items()})
    assert standing(special, next(at for at in map(point, map(Random, range(99))) if at["n"] == 2)) == "outside"


@pytest.mark.parametrize(("name", "value"), [("x", "P"), ("a", "S"), ("a", "x"), ("X", "x"), ("x", "X"), ("P", "a")])
def test_a_value_of_another_sort_is_refused(name, value):
    with pytest.raises(Unjustified):
        instance(Claim((), SCOPE.parse("x + a(1) + E[X] + tr(P) > 0")), {V[name]: V[value]})


def test_a_sequence_stands_for_another_with_as_many_indices():
    scope = SCOPE.declare(sequence="b(i)")
    special = instance(Claim((), scope.parse("sum(k, 1, n, a(k)) = b(1)")), {V["a"]: scope.variables["b"]})
    assert special == Claim((), scope.parse("sum(k, 1, n, b(k)) = b(1)"))


def test_a_definition_takes_a_matrix_whose_size_is_one_under_another_name():
    special = instance(Claim((), SCOPE.parse("G(A) = 4")), {M: UNIT, V["A"]: V["P"]})
    assert standing(special, {"n": 1, "P": as_matrix(2)}) == "true"
