"""Expectations: weighted sums over finitely many outcomes. Each operator is written (outcome, distribution, body).

Finitely many moments of any distribution are those of a finite one (Richter's theorem), so what is true here is true
wherever the expectations exist. An outcome of probability 0 is not looked at. E has no rule for its derivative: in
general that is not the expectation of the derivative.
"""

from collections.abc import Callable

from workbench.kernel import numbers
from workbench.kernel.domains import definedness
from workbench.kernel.evaluation import Evaluation
from workbench.kernel.numbers import Number, sign, subtract
from workbench.kernel.operators import DISTRIBUTION, NUMBER, OUTCOME, RANDOM_VARIABLE, Operator, declare
from workbench.kernel.terms import TRUE, UNIT, ZERO, Term, compare, minus, number
from workbench.kernel.theories.indexed import look_up
from workbench.kernel.values import Outcomes


def _distribution(term: Term, at: Evaluation) -> Outcomes:
    weights: Outcomes = at.point[term.value]
    if any(sign(weight) < 0 for weight in weights) or sign(subtract(numbers.total(weights), 1)):
        raise ValueError("probabilities are at least 0, and add up to 1")
    return weights


def _mean(term: Term, at: Evaluation) -> Number:
    outcome, distribution, body = term.args
    summands = []
    for k, weight in enumerate(at.value(distribution)):
        at.count_summand()
        if sign(weight):
            summands.append(numbers.multiply(weight, at.binding({outcome: k}).value(body)))
    return numbers.total(summands)


def _of(op: str, term: Term, *bodies: Term) -> Term:
    """Another operator over the same outcomes."""
    return Term(op, *term.args[:2], *bodies)


def _mean_domain(term: Term) -> Term:
    body = term.args[-1]
    return TRUE if definedness(body) is TRUE else compare(_of("E", term, _indicator(Term("defined", body))), "=", UNIT)


def _indicator(formula: Term) -> Term:
    return Term("if", formula, UNIT, ZERO)


def _covariance(term: Term) -> Term:
    deviations = [minus(body, _of("E", term, body)) for body in term.scope]
    return _of("E", term, Term("*", *deviations) if deviations[1:] else Term("^", deviations[0], number(2)))


def _variable(name: str, sort: str, value: Callable[[Term, Evaluation], object]) -> Operator:
    return Operator(name, "", sort, value=value, lazy=True, variable=True, carries=str)


declare(
    _variable("random", RANDOM_VARIABLE, look_up),
    _variable("outcome", OUTCOME, look_up),
    _variable("distribution", DISTRIBUTION, _distribution),
    Operator("drawn", "ro", NUMBER, value=lambda values, outcome: values[outcome]),
    Operator("E", "opn", NUMBER, value=_mean, domain=_mean_domain, lazy=True, binds=1),
    Operator("Pr", "opb", NUMBER, equals=lambda term: _of("E", term, _indicator(term.args[-1])), binds=1),
    Operator("Var", "opn", NUMBER, equals=_covariance, binds=1),
    Operator("Cov", "opnn", NUMBER, equals=_covariance, binds=2),
)
