"""What a certificate takes from analysis, in a student's words."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any

from workbench.kernel.algebra import Algebra
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided
from workbench.kernel.storage import load_terms
from workbench.kernel.terms import COMPARISONS, Term, body_at, compare, minus, subterms
from workbench.kernel.theories.calculus import derivative
from workbench.prover.writing import written
from workbench.report.parts import Paragraph
from workbench.report.prose import Text, series

Instances = dict[str, list[list[Term]]]  # by the law's name; for what an operator's record says, by the operator's

_WORDS = {
    "diff": "the rules of differentiation",
    "logarithms": "the laws and the monotonicity of exp and log",
    "tangent": "tangents to exp or log",
    "angle": "the addition theorems for sine and cosine",
    "factorials": "the recurrence of the factorial",
    "pascal": "Pascal's rule",
    "stirling": "Stirling's formula, with bounds on its error",
    "euclid": "Euclid's algorithm",
    "lucas": "Lucas's test for primes",
}


def _instances(certificates: Sequence[Any]) -> Instances:
    found: Instances = {}
    for certificate in certificates:
        lines = [line for line in certificate["lines"] if line[0] == "law"]
        terms = load_terms(certificate["terms"]) if lines else []
        for _, name, rows in lines:
            found.setdefault(terms[rows[0]].op if name == "meaning" else name, []).append([terms[row] for row in rows])
    return found


def by_analysis(certificates: Sequence[Any], formula: Term) -> Iterator[Paragraph]:
    """Nothing, unless the proof rests on more than algebra."""
    found = _instances(certificates)
    points = [point for (point,) in found.get("mean-value", ())]
    outermost = [point for point in points if sum(x.op == "mean" for x in subterms(point)) == 1]
    for body in dict.fromkeys(point.args[-1] for point in outermost):
        yield from _by_derivative([point for point in outermost if point.args[-1] is body], formula)
    if len(points) > len(outermost):
        yield Paragraph("The sign of the derivative is found in the same way, by differentiating again.")
    if "taylor" in found:
        subject = "What remains is" if points else "The range is cut into pieces, and on each the step is"
        yield Paragraph(f"{subject} confirmed by Taylor polynomials, with bounds on their errors.")
    if names := [words for name, words in _WORDS.items() if name in found]:
        opening = "It also uses " if points or "taylor" in found else "It follows by algebra from "
        yield Paragraph((opening, series(names), "."))


def _by_derivative(points: list[Term], formula: Term) -> Iterator[Paragraph]:
    """The points are those of the mean value theorem for one function, on either side of where it starts."""
    algebra = Algebra()
    variable, low, high, body = points[0].args
    moves_high = high is variable or (low is not variable and high.operator.variable and high not in body.free)
    x, start = (high, low) if moves_high else (low, high)
    difference = algebra.poly(body_at(points[0], x))
    is_the_step = formula.op in COMPARISONS and algebra.poly(minus(*formula.args)) in (difference, -difference)
    slope = algebra.poly(derivative(Term("diff", variable, x, body)).value)
    opening = "The difference of the two sides is" if is_the_step else "The step comes down to the sign of"
    yield Paragraph(opening, written(algebra, difference))
    value = "0" if _is_zero(body_at(points[0], start)) else "not negative"
    yield Paragraph(
        (f"That is {value} at ", compare(x, "=", start), ", and its derivative is"), written(algebra, slope)
    )
    sides: list[Text] = [
        ("not negative for ", compare(x, ">=", start)) if rising else ("not positive for ", compare(x, "<=", start))
        for rising in dict.fromkeys(point.args[2] is x for point in points)
    ]
    yield Paragraph(("The derivative is ", series(sides), ", so the mean value theorem gives the rest."))


def _is_zero(term: Term) -> bool:
    with suppress(Undefined, Undecided):
        return not term.free and evaluate(term, {}) == 0
    return False
