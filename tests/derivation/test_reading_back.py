from random import Random

import pytest
from random_terms import formula

from workbench import Paper, recheck, verify
from workbench.derivation.reading_back import refuse_disguises
from workbench.kernel.terms import TRUE, Claim, Definition, Term, number, variable

K, X = variable("k", integer=True), variable("x", integer=False)


def call(name, body, *arguments, parameters=()):
    return Term("call", *arguments, value=Definition(name, parameters, body, TRUE, len(parameters)))


CAPTURED = Term("sum", K, number(1), number(3), call("k", number(1)))  # prints as sum(k, 1, 3, k), and is 3


def test_recheck_fails_on_a_manifest_that_reads_as_something_false():
    paper = Paper("p")
    paper.lemma("1", Term("=", CAPTURED, number(3)))
    verify(paper, out="out")
    (failure,) = recheck("out").failures
    assert "'sum(k, 1, 3, k) = 3' does not read back" in failure


@pytest.mark.parametrize(
    "term",
    [
        call("f", CAPTURED),
        Term("+", X, call("x", number(1))),
        call("f", Term("+", X, call("x", number(1))), number(0), parameters=(X,)),
        Term("+", call("c", number(1)), call("f", call("c", number(2)))),
        call("abs", X, number(-1), parameters=(X,)),
        call("f", number(0), number(0), parameters=(variable("x) = 1, g(y", integer=False),)),
        Term("+", K, variable("k", integer=False)),
        Term("+", CAPTURED, number(10**2000)),
        Term("tr", Term("matrix", CAPTURED, CAPTURED, value="A")),
    ],
)
def test_a_name_with_two_meanings_is_refused(term):
    with pytest.raises(ValueError, match="no name, or has two meanings"):
        refuse_disguises(Claim((), Term("=", term, number(0))))


def test_what_is_printed_plainly_reads_back():
    random, failures = Random(0), []
    for term in (formula(random, 3) for _ in range(300)):
        try:
            refuse_disguises(Claim((), term))
        except ValueError as error:
            failures.append(error)
    assert failures == []


def test_honest_statements_pass_however_they_are_built():
    paper = Paper("p", integers="a, n")
    paper.define("c = 2a")
    paper.define("g(x) = c + x")
    paper.define("f(c) = g(c)")
    paper.opaque("λ", arguments="a, n")
    paper.lemma("1", "f(1) = c[a := a + 1] - 1 and λ = λ(a, n)")
    paper.lemma("2", "sum(a, 1, 2, c[a := a]) = 6")
    paper.lemma("3", Term(">", number(10**2000), number(-1)))
    paper.matrices(A="n × n").result("long", "A A A = A A A", at={"n": 8})
    assert verify(paper, out="out", formats=()).status == 0
    assert recheck("out").failures == []
