"""The translation and the laws are true of numbers. Run this file with a count for a longer trial."""

import inspect
import sys
from contextlib import suppress
from fractions import Fraction
from itertools import product
from random import Random

import pytest
from random_language import SCALAR, SCOPE, WHOLE, Generator, M, N, V, X, alike, outcome, point
from total_values import Total

from workbench.kernel import format_1
from workbench.kernel.algebra import Algebra
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.laws import LAWS, induction, meaning
from workbench.kernel.numbers import Undecided
from workbench.kernel.operators import NUMBER, OPERATORS
from workbench.kernel.terms import TRUE, Claim, Term, minus, number, substitute, subterms, variable

K = variable("k", integer=True)
EDGES = [-2, -1, Fraction(-1, 2), 0, Fraction(1, 3), 1, Fraction(3, 2), 2, 4]
EVERY_LAW = LAWS | {"telescope of format 1": format_1.LAWS["telescope"]}
# Random terms say nothing to these, or what exact evaluation cannot confirm. They are tried in test_analysis.py.
for analytic in ("angle", "lucas", "mean-value", "taylor"):
    del EVERY_LAW[analytic]


def is_true(law, at):
    algebra = Algebra()
    return Total(at).truth(algebra, algebra.formula(law))


@pytest.mark.parametrize("theories", [SCALAR, WHOLE], ids=["numbers", "whole"])
def test_translation_keeps_definedness_and_value(theories, count=700):
    random, seen = Random(1), []
    for _ in range(count):
        term, at = Generator(random, theories).truth(3), point(random)
        with suppress(Undecided):
            value = outcome(term, at)
            assert is_true(Term("defined", term), at) == (value is not None), (term, at)
            assert value is None or is_true(term, at) == value, (term, at)
            seen.append(value)
    assert min(map(seen.count, (True, False, None))) > count // 10


def test_terms_that_share_an_atom_have_one_total_value(count=500):
    """A variable is replaced by what has its polynomial, but not always its domain."""
    random, checked = Random(2), 0
    for _ in range(count):
        generator, at, algebra = Generator(random), point(random), Algebra()
        term, x, other = generator.number(3), random.choice([X, V["p"]]), generator.number(1)
        twin = substitute(term, {x: Term("+", x, minus(other, other))})
        total = Total(at)
        with suppress(Undecided):
            for part in (
                part for part in subterms(term, twin) if part.sort == NUMBER and part.free <= twin.free | term.free
            ):
                if all(v.op != "outcome" for v in part.free):
                    assert alike(total.of_poly(algebra, algebra.poly(part)), total.value(part)), (part, at)
            checked += 1
    assert checked > count // 2


@pytest.mark.parametrize("op", [op for op, record in OPERATORS.items() if record.laws and not record.lazy])
def test_what_a_record_says_holds_at_the_edges_of_its_domain(op):
    x, y, checked = X, V["y"], 0
    for args in ([x], [x, y], *([x, number(c)] for c in EDGES)):
        with suppress(ValueError):  # of the wrong number of arguments
            term = Term(op, *args)
            for values in product(EDGES, repeat=len(term.free)):
                with suppress(Undecided):
                    assert is_true(meaning(term), dict(zip("xy", values, strict=False))), (term, values)
                    checked += 1
    assert checked


def instance(name, random):
    """Arguments at which the law is likely to say something."""
    generator = Generator(random, random.choice([SCALAR, WHOLE]))

    def part():
        return generator.number(random.randint(0, 2))

    match name.split()[0]:
        case "meaning":
            term = generator.term(2)
            lawful = [x for x in subterms(term) if x.operator.laws and x.free <= term.free]
            return [random.choice(lawful)] if lawful else instance(name, random)
        case "congruence":
            term = generator.number(2)
            others = [random.choice([x, generator.leaf()]) if x.sort == NUMBER else x for x in term.args]
            return [
                term,
                term if term.operator.lazy or term.operator.binds else Term(term.op, *others, value=term.value),
            ]
        case "telescope":
            first, last = generator.index(), generator.index()
            generator.indices.append(K)
            antidifference = generator.number(2)
            body = minus(antidifference, substitute(antidifference, {K: Term("+", K, number(-1))}))
            return [Term("sum", K, first, last, random.choice([body, body, K])), antidifference]
        case "summand":
            op = random.choice(["sum", "prod", "forall", "exists"])
            body = generator.number if op in ("sum", "prod") else generator.truth
            return [generator.binder(op, lambda: body(2)), random.choice([generator.index(), part()])]
        case "factorials":
            return [random.choice([Term("factorial", part()), Term("binomial", part(), part())])]
        case "tangent":
            op = random.choice(["exp", "log"])
            return [Term(op, part()), Term(op, part())]
        case "value" | "evaluation":
            term = Generator(random, ["numbers", "binders"]).term(2)
            return [
                substitute(term, {x: number(random.choice(EDGES[:2] + EDGES[3:4] + EDGES[-2:])) for x in term.free})
            ]
    return [part() for _ in inspect.signature(LAWS[name]).parameters]


@pytest.mark.parametrize("name", EVERY_LAW)
def test_a_law_holds_for_any_terms(name, count=400):
    random, checked = Random(name), 0
    for _ in range(count):
        terms, at = instance(name, random), point(random)
        try:
            law = EVERY_LAW[name](*terms)
        except (Undefined, Undecided, TypeError, ValueError):
            assert name in ("value", "evaluation")
            continue
        with suppress(Undecided):
            assert is_true(law, at), (terms, at)
            checked += law is not TRUE
    assert checked > count // 10


@pytest.mark.parametrize("quantified", ["forall(j, 1, k, 1/(j - 1) = 0)", "exists(j, 1, k, 1/(j - 1) = 1)"])
def test_an_undefined_quantifier_has_one_total_value_whether_or_not_it_is_written_out(quantified):
    """Over no indices, the law equates the antidifference at n with that at the numeral 3."""
    total = SCOPE.parse(f"sum(k, 4, n, if({quantified}, 1, 0))")
    assert is_true(LAWS["telescope"](total, total.args[-1]), {"n": 3})
    at_three, at_n = (substitute(total.args[-1].args[0], {K: last}) for last in (number(3), N))
    assert is_true(at_three, {}) == is_true(at_n, {"n": 3})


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


def test_an_induction_over_the_size_of_a_matrix_is_refused():
    with pytest.raises(ValueError, match="size of a matrix"):
        induction(Claim((), SCOPE.parse("tr(P) = 0")), N, number(0))


if __name__ == "__main__":
    test_translation_keeps_definedness_and_value(WHOLE, int(sys.argv[1]))
    test_terms_that_share_an_atom_have_one_total_value(int(sys.argv[1]))
    for law_name in EVERY_LAW:
        test_a_law_holds_for_any_terms(law_name, int(sys.argv[1]) // 2)
