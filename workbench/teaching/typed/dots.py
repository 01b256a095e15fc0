"""`1 + r + ... + r^n` as a sum. The term after the dots gives the pattern, and those before them have to follow it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress

from workbench.errors import InputError
from workbench.kernel.algebra import Algebra
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Term, number, renamed, substitute, subterms, variable
from workbench.notation import number_term
from workbench.report.values import truth

DOTS = "Ж"  # a letter that stands in for them while the line is parsed
_BINDERS = {"+": "sum", "*": "prod"}
_STARTS = (0, 1, 2, 3, -1, 4, 5)
_MOST_PATTERNS = 30


def without_dots(term: Term) -> Term:
    dots = variable(DOTS, integer=False)
    if dots not in term.free:
        return term
    if term is dots:
        raise InputError("Dots need terms before and after them, as in 1 + r + ... + r^n.")
    args = [arg if arg is dots else without_dots(arg) for arg in term.args]
    while dots in args:
        at = args.index(dots)
        if term.op not in _BINDERS or at in (0, len(args) - 1) or args[at + 1] is dots:
            return without_dots(dots)
        covered, series = _series(_BINDERS[term.op], args[:at], args[at + 1])
        args[at - covered : at + 2] = [series]
    return args[0] if term.op in _BINDERS and len(args) == 1 else Term(term.op, *args, value=term.value)


def _series(op: str, before: Sequence[Term], last: Term) -> tuple[int, Term]:
    """The series that accounts for the most of the terms before the dots, and for how many."""
    k = renamed(variable("k", integer=True), last, *before)
    patterns = list(_patterns(last, k))[:_MOST_PATTERNS]
    # One term fits almost any pattern, so it is enough only if it is all that there is.
    for covered in range(len(before), min(len(before), 2) - 1, -1):
        for body, end in patterns:
            for start in _STARTS:
                expected = (substitute(body, {k: number_term(start + i)}) for i in range(covered))
                if all(map(_equal, before[-covered:], expected)):
                    return covered, Term(op, k, number_term(start), end, body)
    raise InputError("The terms around the dots follow no pattern that is known here: write sum(k, first, last, term).")


def _patterns(last: Term, k: Term) -> Iterator[tuple[Term, Term]]:
    """The last term with the index in the place of its end: `n - 1` before `n`, and everywhere before in one place."""
    shifted = [x for x in subterms(last) if x.op == "+" and len(x.args) == 2 and x.args[0].op == "int"]
    ends = [x for x in shifted if not x.args[1].free] + [x for x in subterms(last) if x.op == "int"]
    ends = ends or [x for x in subterms(last) if x.op == "num" and x.value.denominator == 1 and x is not number(0)]
    yield from ((_everywhere(last, end, k), end) for end in ends)
    yield from ((body, end) for end in ends for body in _in_one_place(last, end, k))


def _everywhere(term: Term, old: Term, new: Term) -> Term:
    if term is old or term.operator.binds:
        return new if term is old else term
    return Term(term.op, *(_everywhere(arg, old, new) for arg in term.args), value=term.value)


def _in_one_place(term: Term, old: Term, new: Term) -> Iterator[Term]:
    if term is old:
        yield new
    elif not term.operator.binds:
        for i, arg in enumerate(term.args):
            for changed in _in_one_place(arg, old, new):
                yield Term(term.op, *term.args[:i], changed, *term.args[i + 1 :], value=term.value)


def _equal(x: Term, y: Term) -> bool:
    with suppress(Undecided):
        algebra = Algebra()
        return algebra.poly(x) == algebra.poly(y) or (not x.free | y.free and bool(truth(Term("=", x, y), {})))
    return False
