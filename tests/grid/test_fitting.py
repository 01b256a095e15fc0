"""Formulas from tables, tried on rows that the table did not have."""

import json
from fractions import Fraction
from math import comb
from random import Random

import pytest
import sympy

from workbench import enumerate_claim
from workbench.cli import main
from workbench.enumeration.fitting import fit
from workbench.kernel.evaluation import evaluate
from workbench.kernel.terms import variable
from workbench.notation import Scope

N = variable("n", integer=True)
TRIANGLES = "1 <= a <= b <= c and a + b + c = n and a + b > c"


def values(formula, rows):
    term = Scope("n").expression(formula)
    return [evaluate(term, {"n": n}) for n in rows]


def test_integer_triangles_have_period_12(capsys):
    main(["enumerate", "true", "--range", "n=1..60", "--assume", TRIANGLES, "--by", "n", "--fit", "--json"])
    fields = json.loads(capsys.readouterr().out)
    fitted = fields["formulas"]["points"]
    assert (fitted["verdict"], fitted["period"], fitted["degree"], fitted["confirmed"]) == ("tested", 12, 2, 22)
    alcuin = [round(Fraction((n + 3 * (n % 2)) ** 2, 48)) for n in range(3, 400)]
    assert values(fields["formula"], range(3, 400)) == alcuin


def test_minima_maxima_and_violations_are_fitted_too():
    asked = {"assume": "a >= 0 and b >= 0 and a + b <= 40", "by": "a + b", "extremes": "(a b - a)/3", "fit": True}
    result, rows = enumerate_claim("a < b", **asked), range(41, 70)
    found = {column: values(fitted.formula, rows) for column, fitted in result.formulas.items()}
    measures = [[Fraction(a * (n - a) - a, 3) for a in range(n + 1)] for n in rows]
    assert (found["points"], found["violations"]) == ([n + 1 for n in rows], [n // 2 + 1 for n in rows])
    assert (found["minimum"], found["maximum"]) == ([*map(min, measures)], [*map(max, measures)])


@pytest.mark.parametrize("seed", range(40))
def test_a_random_quasi_polynomial_is_found_again(seed):
    random = Random(seed)
    period, degree, scale = random.choice([1, 2, 3, 6, 7]), random.randrange(4), random.choice([1, 1, 6])
    columns = [[random.randint(-9, 9) for _ in range(random.choice([1, period]))] for _ in range(degree + 1)]

    def value(n):
        return Fraction(sum(column[n % len(column)] * n**k for k, column in enumerate(columns)), scale)

    fitted = fit({n: value(n) for n in range(-5, 45)}, N)
    assert (fitted.first, period % fitted.period) == (-5, 0)
    assert values(fitted.formula, range(100, 130)) == [*map(value, range(100, 130))]


def test_a_formula_may_hold_only_from_some_row_on():
    fitted = fit({n: comb(n - 4, 2) if n >= 4 else 0 for n in range(30)}, N)
    assert (fitted.first, fitted.degree, values(fitted.formula, [100])) == (4, 2, [comb(96, 2)])


@pytest.mark.parametrize(
    "column", [[2**n for n in range(60)], [*sympy.primerange(600)], [1, 2, 4, 8, 16, 31], [5, 5, 5], []]
)
def test_nothing_is_fitted_without_rows_to_confirm_it(column):
    assert fit(dict(enumerate(column)), N) is None


def test_rows_that_a_range_cuts_short_fit_nothing(capsys):
    main(["enumerate", "true", "--range", "a,b=1..20", "--by", "a + b", "--fit"])
    assert "no polynomial or quasi-polynomial fits" in capsys.readouterr().out


@pytest.mark.parametrize("by", [[], ["--by", "even(n)"], ["--by", "n/2"], ["--by", "n", "--by", "n"]])
def test_a_fit_needs_one_column_of_whole_numbers(by, capsys):
    assert main(["enumerate", "true", "--range", "n=1..9", *by, "--fit"]) == 2
    assert "--fit needs" in capsys.readouterr().err
