"""Formulas with numbers in them, and counterexamples worked through. The kernel does all the arithmetic."""

from collections.abc import Iterator
from contextlib import suppress

from workbench.kernel.domains import domain
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import COMPARISONS, Claim, Term, subterms, unfold
from workbench.kernel.values import Point
from workbench.notation import number_term
from workbench.report.parts import Paragraph
from workbench.report.prose import Text, series

_NO_VALUE = (Undefined, Undecided, KeyError)
_CONNECTIVES = ("and", "or", "not", "implies", "iff")
_MOST_SIDES = 6


def value(term: Term, point: Point) -> Term | None:
    """The term's value as a formula; of a comparison, the values of its sides. None if it has none."""
    try:
        if not term.boolean:
            return number_term(evaluate(term, point))
        if term.op == "call":
            return value(unfold(term, term.value.body), point) if truth(term, point) is not None else None
    except _NO_VALUE:
        return None
    parts = [value(arg, point) for arg in term.args]
    if term.op in _CONNECTIVES and any(parts):  # a guard may have kept the rest from being needed
        return Term(term.op, *(part or arg for part, arg in zip(parts, term.args, strict=True)))
    return None if None in parts else Term(term.op, *filter(None, parts))


def truth(formula: Term, point: Point) -> bool | None:
    try:
        return bool(evaluate(formula, point))
    except _NO_VALUE:
        return None


def alphabetical(name: str) -> tuple[bool, str]:
    """The order of variables throughout the report: capitals first."""
    return not name[:1].isupper(), name


def assignment(point: Point) -> Text:
    """The values of the variables; those of opaque functions appear where they are used."""
    names = sorted((name for name in point if "(" not in name), key=alphabetical)
    return series([Term("=", Term("real", value=name), number_term(point[name])) for name in names], ", ")


def counterexample(claim: Claim, point: Point) -> list[Paragraph]:
    """The failure of the claim at the point, in a few lines that can be checked by hand."""
    met = ", where the hypotheses hold" if claim.hypotheses and truth(Term("and", *claim.hypotheses), point) else ""
    opening = ("Take ", values, met, ". ") if (values := assignment(point)) else ()
    try:
        if evaluate(claim.goal, point):
            return [Paragraph(opening)]
    except Undefined:
        return [Paragraph((opening, "But ", _undefined(claim.goal, point), "."))]
    except _NO_VALUE:
        return [Paragraph(opening)]
    false = _false_part(claim.goal, point)
    steps = tuple(dict.fromkeys(filter(None, (_worked(side, point) for side in _sides(false)))))[:_MOST_SIDES]
    verdict = ("the claim reads " if false is claim.goal else (false, " reads "), value(false, point) or false)
    if not steps:
        return [Paragraph((opening, "But ", verdict, ", which is false."))]
    return [Paragraph((opening, "Then"), items=steps), Paragraph(("so ", verdict, ", which is false."))]


def _false_part(formula: Term, point: Point) -> Term:
    if formula.op == "and":
        return _false_part(next(part for part in formula.args if not truth(part, point)), point)
    return formula


def _sides(formula: Term) -> Iterator[Term]:
    """The named quantities in the formula, and then what it compares."""
    parts = list(subterms(formula))
    sides = [side for term in parts if term.op in (*COMPARISONS, "even", "odd") for side in term.args]
    yield from (term for term in parts if term.op == "call" and not term.boolean and term not in sides)
    yield from sides


def _worked(term: Term, point: Point) -> Term | None:
    """term = the term with numbers in it = its value."""
    if not term.args or (result := value(term, point)) in (None, term):
        return None
    opened = unfold(term, term.value.body) if term.op == "call" and term.value.body and not term.value.shown else term
    if opened.op == "if":
        opened = term
    stages = list(dict.fromkeys(filter(None, [term, opened, _filled(opened, point, top=True), result])))
    return Term("and", *(Term("=", *stages[i : i + 2]) for i in range(len(stages) - 1)))


def _filled(term: Term, point: Point, top: bool = False) -> Term:
    """With numbers for its variables and for the functions that it calls."""
    if term.op == "call" and top and term.value.shown == len(term.args):
        return Term("call", *(value(arg, point) or arg for arg in term.args), value=term.value)
    if term.op in ("int", "real", "call", "sum"):
        return value(term, point) or term
    return Term(term.op, *(_filled(arg, point) for arg in term.args), value=term.value)


def _undefined(term: Term, point: Point) -> Text:
    """Name the innermost part that has no value, and say why."""
    failed = None
    try:
        evaluate(term, point)
    except Undefined as error:
        failed = error.term
    parts = list(subterms(term))
    for part in [failed] if failed in parts else [part for part in parts if part.op == "call"]:
        with suppress(Undecided, KeyError):
            if part and truth(Term("defined", part), point) is False and all(value(x, point) for x in part.args):
                return _cause(part, point)
    for total in (part for part in parts if part.op == "sum" and truth(Term("defined", part), point) is False):
        index, low, high, summand = total.args
        with suppress(*_NO_VALUE, TypeError):  # the bounds themselves may be at fault
            for k in range(evaluate(low, point), evaluate(high, point) + 1):
                if not truth(Term("defined", summand), at := {**point, index.value: k}):
                    return ("at ", Term("=", index, number_term(k)), " in the sum, ", _undefined(summand, at))
    return (term, " has no value there")


def _cause(term: Term, point: Point) -> Text:
    arguments = Term(term.op, *(value(arg, point) or arg for arg in term.args), value=term.value)
    hidden = term.op == "call" and term.value.shown < len(term.args)
    subject = (term, " is ") if hidden or arguments is term else (term, " is then ", arguments, ", which is ")
    if term.op in ("/", "mod"):
        return (subject, "a division by zero")
    if term.op == "^":
        zero = evaluate(term.args[0], point) == 0
        return (subject, "0 to a negative power" if zero else "a negative number to a power that is no integer")
    if term.op == "call":
        own = {p.value: evaluate(x, point) for p, x in zip(term.value.parameters, term.args, strict=True)}
        if truth(term.value.domain, own) is None or truth(term.value.domain, own):
            inner = term.value.body if truth(term.value.domain, own) else term.value.domain
            return (subject, "undefined, because ", _undefined(unfold(term, inner), point))
        need, point = _false_part(term.value.domain, own), own
    elif truth(need := domain(term), point) is not False:
        return (subject, "undefined")
    return (subject, "undefined: it needs ", need, ", and ", value(need, point) or need, " is false")
