"""What a certificate may use beyond polynomial arithmetic. A law is a formula that holds for any terms whatever.

Laws speak of *total* values, in which an undefined number counts as 0 and an undefined statement as false. A term's
total value is its value wherever it is defined, and `domains.definedness` says where that is.
"""

from collections.abc import Callable

from workbench.kernel.evaluation import evaluate
from workbench.kernel.operators import NUMBER
from workbench.kernel.terms import TRUE, Claim, Term, all_of, compare, holds, minus, number, substitute, when
from workbench.kernel.theories import arithmetic, calculus, discrete, elementary, indexed


def meaning(term: Term) -> Term:
    """What the record of the term's operator says of it."""
    if term.op == "indicator":
        return meaning(term.args[0])
    return term.operator.laws(term) if term.operator.laws else TRUE


def value(constant: Term) -> Term:
    """A constant is the rational number that it evaluates to. For any other term this raises an error."""
    return compare(constant, "=", number(evaluate(constant, {})))


def evaluation(formula: Term) -> Term:
    """A statement without variables is true if it evaluates to true."""
    return formula if formula.boolean and evaluate(formula, {}) else TRUE


def congruence(x: Term, y: Term) -> Term:
    """A function has one value at equal arguments."""
    is_opaque = x.op == "call" and x.value.body is None
    is_function = is_opaque or not (x.operator.lazy or x.operator.binds)
    if not is_function or (x.op, x.value, x.sort, y.sort) != (y.op, y.value, NUMBER, NUMBER):
        return TRUE
    pairs = list(zip(x.args, y.args, strict=True))
    if any(a is not b for a, b in pairs if (a.sort, b.sort) != (NUMBER, NUMBER)):
        return TRUE
    return when(all_of(*(compare(a, "=", b) for a, b in pairs if a.sort == NUMBER)), compare(x, "=", y))


LAWS: dict[str, Callable[..., Term]] = {
    "meaning": meaning,
    "value": value,
    "evaluation": evaluation,
    "congruence": congruence,
    **arithmetic.LAWS,
    **calculus.LAWS,
    **discrete.LAWS,
    **elementary.LAWS,
    **indexed.LAWS,
}


def induction(claim: Claim, n: Term, start: Term, step: int = 1) -> Term:
    """The claim at n - step, if that is at least `start`. One such hypothesis may be added to the claim itself.

    From any counterexample, step down while that gives another one at or above `start`. The last meets it.
    """
    if n.op != "int" or n in start.free or not isinstance(step, int) or step < 1:
        raise ValueError("induction needs an integer variable, a start that does not depend on it and a positive step")
    if any(n in x.free for x in claim.variables if x is not n):
        raise ValueError("induction cannot run over the size of a matrix variable")
    earlier = {n: minus(n, number(step))}
    conditions = (compare(earlier[n], ">=", start), *(substitute(h, earlier) for h in claim.hypotheses))
    return Term("implies", all_of(*map(holds, conditions)), holds(substitute(claim.goal, earlier)))
