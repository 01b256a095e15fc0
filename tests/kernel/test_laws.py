"""The translation and the laws are true of numbers. Run this file with a count for a longer trial."""

import inspect
import sys
from contextlib import suppress
from functools import reduce
from random import Random

import pytest
from random_terms import K, M, N, X, expression, formula, point

from workbench.kernel import numbers
from workbench.kernel.algebra import Algebra
from workbench.kernel.evaluation import RELATIONS, Undefined, evaluate
from workbench.kernel.laws import LAWS, induction
from workbench.kernel.numbers import Undecided
from workbench.kernel.polynomials import Constraint
from workbench.kernel.terms import Claim, Term, number, substitute, unfold, variable


def total(term, at):
    """The value of a term when whatever is undefined counts as 0."""
    op, args = term.op, term.args
    if not args:
        return evaluate(term, at)
    if op == "defined":
        return evaluate(term, at)
    if op == "call":
        return total(unfold(term, term.value.body), at)
    if op in ("sum", "gap"):
        index, *bounds, body = (term if op == "sum" else args[0]).args
        ends = [total(bound, at) for bound in bounds]
        low, high = map(numbers.floor, ends)
        if high - low > 30:
            raise Undecided
        summands = {k: substitute(body, {index: number(k)}) for k in range(low, high + 1)}
        if op == "gap":
            return next((k for k, s in summands.items() if not evaluate(Term("defined", s), at)), high + 1)
        whole = not any(numbers.sign(numbers.subtract(x, numbers.floor(x))) for x in ends)
        return reduce(numbers.add, (total(s, at) for s in summands.values()), 0) if whole else 0
    values = [total(arg, at) for arg in args]
    if op in ("even", "odd"):
        return evaluate(Term("=", Term("mod", X, number(2)), number(op == "odd")), {"x": values[0]})
    names = [Term("and" if x else "or") if type(x) is bool else variable(str(i), False) for i, x in enumerate(values)]
    try:
        return evaluate(Term(op, *names), {str(i): x for i, x in enumerate(values)})
    except Undefined:
        return values[0] if op == "mod" else 0


def value(algebra, poly, at):
    atoms = {atom: total(algebra.atoms[atom], at) for m in poly for atom in m}
    assert all(
        not numbers.sign(numbers.subtract(x, numbers.floor(x))) for a, x in atoms.items() if a in algebra.integers
    )
    return reduce(numbers.add, (reduce(numbers.multiply, map(atoms.get, m), c) for m, c in poly.items()), 0)


def truth(algebra, translated, at):
    if isinstance(translated, Constraint):
        return RELATIONS[translated.relation](numbers.sign(value(algebra, translated.poly, at)), 0)
    return (all if translated.kind == "and" else any)(truth(algebra, part, at) for part in translated.parts)


def test_translation_keeps_definedness_and_value(count=1200):
    random, seen = Random(1), []
    for _ in range(count):
        term, at, algebra = formula(random, 3), point(random), Algebra()
        with suppress(Undecided):
            defined = evaluate(Term("defined", term), at)
            assert truth(algebra, algebra.formula(Term("defined", term)), at) == defined, (term, at)
            assert not defined or truth(algebra, algebra.formula(term), at) == evaluate(term, at), (term, at)
            seen.append(defined)
    assert min(seen.count(True), seen.count(False)) > count // 10


def instance(name, random):
    def part():
        return expression(random, random.randint(0, 2))

    if name == "congruence":
        op, shared = random.choice(["floor", "^"]), [part(), part()]
        return [Term(op, *(random.choice([x, part()]) for x in shared[: 1 + (op == "^")])) for _ in range(2)]
    if name == "telescope":
        antidifference = expression(random, 2, leaves=(K, K, N))
        body = Term("+", antidifference, Term("neg", substitute(antidifference, {K: Term("+", K, number(-1))})))
        return [Term("sum", K, part(), part(), random.choice([body, body, K])), antidifference]
    if name == "summand":
        return [Term("sum", K, part(), part(), Term("/", N, expression(random, 1, leaves=(K, M)))), part()]
    if name == "value":
        return [expression(random, 2, leaves=(number(3),))]
    return [part() for _ in inspect.signature(LAWS[name]).parameters]


@pytest.mark.parametrize("name", LAWS)
def test_a_law_holds_for_any_terms(name, count=500):
    random, checked = Random(name), 0
    for _ in range(count):
        terms, at, algebra = instance(name, random), point(random), Algebra()
        try:
            law = LAWS[name](*terms)
        except (Undefined, Undecided, TypeError):
            assert name == "value"
            continue
        with suppress(Undecided):
            assert truth(algebra, algebra.formula(law), at), (terms, at)
            checked += 1
    assert checked > count // 2


def test_a_false_claim_stays_false_under_its_induction_hypothesis():
    claim = Claim((Term(">=", N, number(0)),), Term("<", Term("mod", N, number(5)), number(3)))
    for start in (-3, 0, 4, 100):
        for step in (1, 2, 5):
            hypothesis = induction(claim, N, number(start), step)
            assert any(evaluate(hypothesis, {"n": n}) and n % 5 >= 3 for n in range(20))


@pytest.mark.parametrize("arguments", [(X, M, 1), (N, Term("+", N, number(-9)), 1), (N, M, 0), (N, M, -1), (N, M, 0.5)])
def test_an_induction_that_never_reaches_a_start_is_refused(arguments):
    with pytest.raises(ValueError, match="induction needs"):
        induction(Claim((), Term("<", N, X)), *arguments)


if __name__ == "__main__":
    test_translation_keeps_definedness_and_value(int(sys.argv[1]))
    for law_name in LAWS:
        test_a_law_holds_for_any_terms(law_name, int(sys.argv[1]) // 2)
