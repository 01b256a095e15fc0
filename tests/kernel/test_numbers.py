from fractions import Fraction
from random import Random

import mpmath
import pytest

from workbench.kernel import numbers, surds
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided
from workbench.notation import Scope


def value(text, **point):
    return evaluate(Scope(reals=list(point)).parse(text), point)


def both(random, depth):
    """A number built from square roots, and the same in floating point."""
    if depth == 0:
        n = random.randint(-9, 9)
        return n, mpmath.mpf(n)
    (x, u), (y, v) = both(random, depth - 1), both(random, depth - 1)
    match random.choice("+*/rr"):
        case "*":
            return numbers.multiply(x, y), u * v
        case "/" if numbers.sign(y):
            return numbers.multiply(x, numbers.inverse(y)), u / v
        case "r":
            return surds.root(numbers.multiply(numbers.sign(x), x), 2), mpmath.sqrt(abs(u))
    return numbers.add(x, y), u + v


def test_signs_and_floors_agree_with_two_hundred_digits():
    random = Random(0)
    with mpmath.workdps(200):
        for _ in range(400):
            x, close = both(random, 3)
            assert numbers.sign(x) == mpmath.sign(mpmath.chop(close, 1e-40))
            assert numbers.floor(numbers.multiply(x, 10**9)) == mpmath.floor(close * 10**9 + mpmath.mpf("1e-30"))


@pytest.mark.parametrize(
    "text",
    [
        "sqrt(8) = 2*sqrt(2)",
        "sqrt(3 + 2*sqrt(2)) = 1 + sqrt(2)",
        "1/(sqrt(8) + 2*sqrt(2)) = sqrt(2)/8",
        "floor(sqrt(2)*sqrt(18)) = 6",
        "even(sqrt(2)*sqrt(8))",
        "floor(sqrt(10^40 - 1)) = 10^20 - 1",
        "0^0 = 1",
        "mod(1, -3) = -2",
        "(27/8)^(-2/3) = 4/9",
        "sum(k, 3, 1, 1/0) = 0",
        "0 = 0 or 1/0 = 1",
    ],
)
def test_true(text):
    assert value(text) is True


@pytest.mark.parametrize(
    "text",
    [
        "1/(sqrt(8) - 2*sqrt(2))",
        "(-8)^(1/3)",
        "even(1/2)",
        "0^(-1)",
        "0*(1/0)",
        "1/0 = 1 or 0 = 0",
        "sum(k, 1/2, 1, k)",
    ],
)
def test_undefined(text):
    with pytest.raises(Undefined):
        value(text)


@pytest.mark.parametrize("text", ["x^(1/3)*x^(2/3) = x", "x^x^x^x^x^x > 0", "sum(k, 1, 10^9, x)", "(10^9)!"])
def test_what_the_arithmetic_cannot_reach_is_undecided(text):
    with pytest.raises(Undecided):
        value(text, x=2)


@pytest.mark.parametrize("x", [0.5, Fraction(1, 2)])
def test_an_integer_variable_takes_no_other_value(x):
    with pytest.raises(ValueError, match="no exact value"):
        evaluate(Scope(integers="n").parse("n"), {"n": x})
