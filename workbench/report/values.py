"""Formulas with numbers in them, and counterexamples worked through. The kernel does all the arithmetic."""

from collections.abc import Iterable, Iterator, Mapping
from itertools import pairwise
from typing import Any

from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided
from workbench.kernel.operators import MATRIX, NUMBER
from workbench.kernel.terms import FALSE, TRUE, Claim, Term, subterms, unfold
from workbench.kernel.values import Matrix, Point
from workbench.notation import number_term
from workbench.notation.overloading import applied, written
from workbench.prover import advice
from workbench.report.parts import Paragraph
from workbench.report.prose import Text, series

_NO_VALUE = (Undefined, Undecided, KeyError)
_CONNECTIVES = ("and", "or", "not", "implies", "iff")
_MOST_SIDES = 6


def value(term: Term, point: Point) -> Term | None:
    """The term's value as a formula; of a comparison, the values of its sides. None if it has none."""
    try:
        if not term.boolean:
            return number_term(evaluate(term, point)) if term.sort in (NUMBER, MATRIX) else None
        if term.operator.binds:
            return TRUE if evaluate(term, point) else FALSE
        if term.op == "call":
            return value(unfold(term, term.value.body), point) if truth(term, point) is not None else None
    except _NO_VALUE:
        return None
    op, args = written(term)
    parts = [value(arg, point) for arg in args]
    if op in _CONNECTIVES and any(parts):  # a guard may have kept the rest from being needed
        return Term(op, *(part or arg for part, arg in zip(parts, args, strict=True)))
    return None if None in parts else applied(op, *filter(None, parts))


def truth(formula: Term, point: Point) -> bool | None:
    try:
        return bool(evaluate(formula, point))
    except _NO_VALUE:
        return None


def alphabetical(name: str) -> tuple[bool, str]:
    """The order of variables throughout the report: capitals first."""
    return not name[:1].isupper(), name


def assignment(point: Point, variables: Iterable[Term] = ()) -> Text:
    """The values of the variables. Those of opaque functions, which are not among them, appear where they are used."""
    sequences = {x.value: x for x in variables if x.op == "sequence"}
    names = sorted(point, key=alphabetical)
    return series([equation for name in names for equation in _given(name, point[name], sequences)], ", ")


def _given(name: str, given: Any, sequences: Mapping[str, Term]) -> Iterator[Text]:
    if isinstance(given, Mapping):
        if x := sequences.get(name):
            for indices, entry in given.items():
                yield Term("=", Term("member", x, *map(number_term, indices)), number_term(entry))
            yield ("0 for the rest of " if given else "0 for all of ", Term("real", value=name))
        return
    shown = number_term(Matrix(1, len(given), tuple(given)) if isinstance(given, list) else given)
    yield applied(
        "=", Term("matrix", *shown.shape, value=name) if shown.has_matrices else Term("real", value=name), shown
    )


def counterexample(claim: Claim, point: Point) -> list[Paragraph]:
    """The failure of the claim at the point, in a few lines that can be checked by hand."""
    met = ", where the hypotheses hold" if claim.hypotheses and truth(Term("and", *claim.hypotheses), point) else ""
    opening = ("Take ", values, met, ". ") if (values := assignment(point, claim.variables)) else ()
    try:
        if evaluate(claim.goal, point):
            return [Paragraph(opening)]
    except Undefined:
        return [Paragraph((opening, "But ", _undefined(claim.goal, point), "."))]
    except _NO_VALUE:
        return [Paragraph(opening)]
    false = _false_part(claim.goal, point)
    # A reader can test a hypothesis about numbers at a glance, but not one about matrices.
    shown = [*_named(h for h in claim.hypotheses if h.has_matrices), *_sides(false)]
    steps = tuple(dict.fromkeys(filter(None, (_worked(term, point) for term in shown))))[-_MOST_SIDES:]
    reading = value(false, point) or false
    just_shown = false.has_matrices and steps  # and matrices take too much room to be shown twice
    ending = " is false." if just_shown else (" reads ", reading, ", which is false.")
    verdict = ("the claim" if false is claim.goal else false, ending)
    if not steps:
        return [Paragraph((opening, "But ", verdict))]
    return [Paragraph((opening, "Then"), items=steps), Paragraph(("so ", verdict))]


def _false_part(formula: Term, point: Point) -> Term:
    if formula.op not in ("and", "forall"):
        return formula
    parts = formula.args if formula.op == "and" else advice.bodies(formula, point)
    return _false_part(next(part for part in parts if not truth(part, point)), point)


def _named(formulas: Iterable[Term]) -> list[Term]:
    return [term for term in subterms(*formulas) if term.op == "call" and not term.boolean]


def _sides(formula: Term) -> list[Term]:
    """The named quantities in the formula, and then what it compares."""
    tests = (term for term in subterms(formula) if term.boolean and not term.operator.lazy)
    sides = [side for term in tests for side in written(term)[1] if not side.boolean]
    return [*(term for term in _named([formula]) if term not in sides), *sides]


def _worked(term: Term, point: Point) -> Term | None:
    """term = the term with numbers in it = its value."""
    if not term.args or term.operator.variable or (result := value(term, point)) in (None, term):
        return None
    is_opened = term.op == "call" and term.value.body and (term.has_matrices or not term.value.shown)
    opened = unfold(term, term.value.body) if is_opened and term.value.body.op != "if" else term
    filled = None if term.has_matrices else _filled(opened, point, top=True)
    stages = list(dict.fromkeys(filter(None, [term, opened, filled, result])))
    return Term("and", *(applied("=", *pair) for pair in pairwise(stages)))


def _filled(term: Term, point: Point, top: bool = False) -> Term:
    """With numbers for its variables and for the functions that it calls."""
    if term.op == "call" and top and term.value.shown == len(term.args):
        return _at_values(term, point)
    if term.operator.variable or term.operator.binds or term.op in ("call", "member"):
        return value(term, point) or term
    return Term(term.op, *(_filled(arg, point) for arg in term.args), value=term.value)


def _at_values(term: Term, point: Point) -> Term:
    return Term(term.op, *(value(arg, point) or arg for arg in term.args), value=term.value)


def _undefined(term: Term, point: Point) -> Text:
    """Name the innermost part that has no value, and say why."""
    try:
        part, need = advice.undefined_part(term, point)
    except _NO_VALUE:
        return (term, " has no value there")
    plain = not (part.has_matrices or part.operator.binds or (part.op == "call" and part.value.shown < len(part.args)))
    filled = _at_values(part, point) if plain else part
    subject = (part, " is ") if filled is part else (part, " is then ", filled, ", which is ")
    if part.op in ("/", "mod"):
        return (subject, "a division by zero")
    if part.op == "^":
        zero = evaluate(part.args[0], point) == 0
        return (subject, "0 to a negative power" if zero else "a negative number to a power that is no integer")
    if need is None or truth(need, point) is not False:
        return (subject, "undefined")
    need = _false_part(need, point)
    return (subject, "undefined: it needs ", need, ", and ", value(need, point) or need, " is false")
