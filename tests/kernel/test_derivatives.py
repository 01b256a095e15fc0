"""Derivatives against difference quotients. Run this file with a count for a longer trial."""

import sys
from contextlib import suppress
from fractions import Fraction
from random import Random

import pytest
from random_language import FUNCTIONS, SCALAR, SCOPE, WHOLE, Generator, V, X, outcome, point

from workbench.kernel import numbers
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Term
from workbench.kernel.values import Matrix, as_matrix

STEP = Fraction(1, 10**40)


def quotients(body, at, moved):
    """To the right and to the left, if the body is defined there. `moved(h)` is the point, a step h away."""
    here, *beside = (outcome(body, there) for there in (at, moved(STEP), moved(-STEP)))
    if here is None or None in beside:
        return None
    return [numbers.multiply(numbers.subtract(y, here), side / STEP) for y, side in zip(beside, (1, -1), strict=True)]


def are_near(x, y):
    gap, size = (max(map(abs, numbers.enclosure(z, 512))) for z in (numbers.subtract(x, y), x))
    return gap < (1 + size) / 10**15


def agrees(body, at):
    """Whether there is a derivative by x, once that has been checked."""
    slope, sides = outcome(Term("diff", X, X, body), at), quotients(body, at, lambda h: at | {"x": at["x"] + h})
    if slope is None:
        assert sides is None or not are_near(*sides), (body, at)
    else:
        assert sides and all(are_near(slope, side) for side in sides), (body, at)
    return slope is not None


@pytest.mark.parametrize("theories", [SCALAR, WHOLE], ids=["numbers", "whole"])
def test_a_derivative_is_the_limit_from_both_sides(theories, count=500):
    random, seen = Random(0), []
    while len(seen) < count:
        if X in (body := Generator(random, theories).number(3)).free:
            with suppress(Undecided):
                seen.append(agrees(body, point(random)))
    assert count // 10 < sum(seen) < count * 9 // 10


@pytest.mark.parametrize("row", [row for row in FUNCTIONS if row.arity[0] == 1], ids=lambda row: row.op)
def test_each_function_at_its_corners_and_the_ends_of_its_domain(row):
    body, checked = Term(row.op, X), 0
    for x in (-2, -1, Fraction(-1, 3), 0, Fraction(1, 2), 1, 3):
        with suppress(Undecided):
            agrees(Term("indicator", body) if body.boolean else body, {"x": x})
            checked += 1
    assert checked >= 2


@pytest.mark.parametrize(
    ("text", "slope"),
    [
        ("abs(x)", None),
        ("x abs(x)", 0),
        ("abs(x)^2", 0),
        ("max(x, 0) + min(x, 0)", 1),
        ("max(x, 2 x, -x)", None),
        ("max(x, 0)^2", 0),
        ("x/x", None),
        ("x^0", 0),
        ("diff(x abs(x), x := x + 1)", 2),
        ("prod(k, 0, 3, x + k)", 6),
    ],
)
def test_at_zero(text, slope):
    assert outcome(SCOPE.parse(f"diff({text}, x)"), {"x": 0}) == slope


@pytest.mark.parametrize("text", ["floor(x)", "diff(x abs(x), x)", "if(x = 0, 0, x sin(1/x))"])
def test_what_neither_the_chain_rule_nor_a_limit_settles_gets_no_value(text):
    with pytest.raises(Undecided):
        outcome(SCOPE.parse(f"diff({text}, x)"), {"x": 0})


def test_a_matrix_that_is_not_looked_at_needs_no_size():
    assert outcome(SCOPE.parse("diff(x + if(n < 0, 0, tr(P)), x)"), {"x": 0, "n": -1}) == 1


def test_a_gradient_has_the_derivative_by_each_entry(count=150):
    random, checked, A = Random(0), 0, V["A"]
    while checked < count:
        body, at = Generator(random, ["matrices"]).number(3), point(random)
        with suppress(Undecided):
            if A not in body.free or (gradient := outcome(Term("grad", A, A, body), at)) is None:
                continue
            for position, slope in enumerate(as_matrix(gradient).entries):

                def moved(h, at=at, position=position):
                    entries = (x + h * (i == position) for i, x in enumerate(at["A"].entries))
                    return at | {"A": Matrix(*at["A"].shape, tuple(entries))}

                assert all(are_near(slope, side) for side in quotients(body, at, moved)), (body, at)
                checked += 1


if __name__ == "__main__":
    for chosen in (SCALAR, WHOLE):
        test_a_derivative_is_the_limit_from_both_sides(chosen, int(sys.argv[1]))
    test_a_gradient_has_the_derivative_by_each_entry(int(sys.argv[1]))
