"""Dots in a sum or a product. The last term gives the pattern, and the first ones have to follow it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial

from workbench.audit.interpret.operations import Operation, kind_of, operation, operations_in
from workbench.audit.interpret.terms import name_of, rebuilt, symbols
from workbench.audit.reduce.steps import UNCHANGED, Irreducible, Reduction
from workbench.kernel.terms import Term, number, renamed, substitute, subterms, variable

FIRST_INDICES = (1, 0, 2, 3, -1)
_DOTS = operation(Operation.DOTS)
_ENDINGS = (_DOTS, Term("neg", _DOTS))
Agree = Callable[[Term, Term], bool]


def without_dots(link: Term, agree: Agree) -> Iterator[Reduction]:
    if Operation.DOTS not in operations_in(link):
        yield UNCHANGED
        return
    endless = [side for side in link.args if side.op == "+" and side.args[-1] in _ENDINGS]
    if len(endless) == 1 and link.op == "=" and any(kind_of(side) is Operation.SERIES for side in link.args):
        count = len(endless[0].args) - 1
        yield Reduction(partial(_first_terms, count=count), f"comparing the first {count} terms", refutes=False)
    else:
        yield Reduction(partial(rebuilt, change=partial(_closed, agree=agree)), "the dots read as a range")


def _first_terms(side: Term, count: int) -> Term:
    def cut(term: Term) -> Term:
        if term.op == "+" and term.args[-1] in _ENDINGS:
            return Term("+", *term.args[:-1])
        if kind_of(term) is Operation.SERIES:
            k, first, body = term.args
            return Term("+", *(substitute(body, {k: Term("+", first, number(step))}) for step in range(count)))
        return term

    return rebuilt(side, cut)


def _closed(term: Term, agree: Agree) -> Term:
    place = next((index for index, arg in enumerate(term.args) if arg in _ENDINGS), None)
    if place is None or term in _ENDINGS:
        return term
    before, after = term.args[:place], term.args[place + 1 :]
    has_stray_minus = term.args[place] is not _DOTS and all(x.op != "neg" for x in before[-2:])
    if term.op in ("+", "*") and not operations_in(*before, *after) and not has_stray_minus:
        for end in range(min(3, len(after)), 0, -1):
            for k, last, body in _patterns(after[:end], agree):
                if start := _start(k, body, before, agree):
                    whole = Term("sum" if term.op == "+" else "prod", k, number(start[0]), last, body)
                    return Term(term.op, *before[: len(before) - start[1]], whole, *after[end:])
    raise Irreducible("the pattern of an ellipsis is not plain")


def _patterns(ending: Sequence[Term], agree: Agree) -> Iterator[tuple[Term, Term, Term]]:
    """An index, its last value and a body that give these last terms."""
    last = ending[-1]
    k = renamed(variable("k", integer=True), last)
    for n in subterms(last):
        if (n in last.free and n.value not in ("e", "π")) or (n.op == "num" and n.value > 3):
            body = rebuilt(last, lambda part, n=n: k if part is n else part)  # type: ignore[misc]
            earlier = (substitute(body, {k: Term("+", n, number(-back))}) for back in range(1, len(ending)))
            if all(map(agree, earlier, reversed(ending[:-1]))):
                yield k, n, body


def _names(term: Term) -> set[str]:
    return set(map(name_of, symbols(term)))


def _start(k: Term, body: Term, before: Sequence[Term], agree: Agree) -> tuple[int, int] | None:
    """The first index, and how many of the terms before the dots follow the pattern. One alone may do so by chance."""
    is_indexed = any(part.op == "call" and k in part.args for part in subterms(body))
    is_one_of_a_row = len(before) > 1 and _names(before[-2]) == _names(before[-1])  # the 3 in 1 + 3 + ... + n
    for count in range(min(len(before), 6), 0 if (is_indexed or body is k) and not is_one_of_a_row else 1, -1):
        for first in FIRST_INDICES:
            expected = (substitute(body, {k: number(first + step)}) for step in range(count))
            if all(map(agree, expected, before[-count:])):
                return first, count
    return None
