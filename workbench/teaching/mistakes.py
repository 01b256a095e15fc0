"""The usual mistakes. Each is named only if the line is shown to have it, and no name says what the right line is."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import islice

from workbench.kernel.algebra import Algebra
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Term, subterms
from workbench.kernel.values import Point
from workbench.notation.overloading import applied
from workbench.prover import advice
from workbench.prover.factors import factored
from workbench.report.values import truth
from workbench.teaching.fitting import glance, most_like

ADVICE = {
    "and for or": "Both cannot hold at once: 'or' is meant, not 'and'.",
    "or for and": "Both have to hold: 'and' is meant, not 'or'.",
    "inequality reversed": "An inequality points the wrong way. It turns round when multiplied by a negative number.",
    "lost sign": "A sign is wrong.",
    "missing brackets": "Brackets are missing: see how the line was read.",
    "division by zero": "This divides by something that can be 0.",
    "lost root": "A solution has been lost.",
    "extra root": "This has a solution that the line before has not.",
}
_MOST_REPAIRS, _MOST_PROOFS = 60, 8  # of one kind
_REVERSED = {"<": ">", "<=": ">=", ">": "<", ">=": "<="}

Repair = Callable[[Term], Iterator[Term]]


def name_mistake(
    before: Term, relation: str, line: Term, conditions: tuple[Term, ...], witness: Point, equals: Sequence[Term] = ()
) -> str:
    """A key of `ADVICE` for a step that fails at the witness, or nothing. `equals` say the same as the line before."""
    if line.has_matrices:
        return ""
    if truth(Term("defined", line), witness) is False and advice.undefined_part(line, witness)[0].op == "/":
        return "division by zero"
    if relation not in ("=", "iff", "implies"):  # a bound can be mended by many changes that were never meant
        return ""
    if line.op == "or" and _has_equation(line) and _is_weaker(line, before, conditions, witness):
        return "extra root"  # which another sign would only turn into a root that is there already
    for name, repair in _REPAIRS.items():
        repaired = islice(_anywhere(repair, line), _MOST_REPAIRS)
        likely = (x for x in repaired if truth(applied(relation, before, x), witness) is not False)
        steps = (applied(relation, most_like(x, [before, *equals]), x) for x in islice(likely, _MOST_PROOFS))
        if any(glance(step, conditions) for step in steps):
            return name
    if not _has_equation(line):
        return ""
    if _is_weaker(before, line, conditions, witness):
        return "division by zero" if _was_divided(before, line) else "lost root"
    return "extra root" if _is_weaker(line, before, conditions, witness) else ""


def _has_equation(line: Term) -> bool:
    return line.boolean and any(x.op == "=" for x in subterms(line))


def _is_weaker(line: Term, other: Term, conditions: tuple[Term, ...], witness: Point) -> bool:
    return bool(truth(line, witness)) and glance(Term("implies", other, line), conditions)


def _was_divided(before: Term, line: Term) -> bool:
    """Whether both sides of an equation had a factor that is gone."""
    if before.op != "=" or line.op != "=":
        return False
    with suppress(Undecided):
        algebra = Algebra()
        left, right, after = map(algebra.poly, (*before.args, Term("+", line.args[0], Term("neg", line.args[1]))))
        if left and right and after:
            common = {x for x, _ in factored(left)[1]} & {x for x, _ in factored(right)[1]}
            return bool(common - {x for x, _ in factored(after)[1]})
    return False


def _anywhere(repair: Repair, term: Term) -> Iterator[Term]:
    """The term with one part repaired. The two halves of a ± are repaired together."""
    yield from repair(term)
    if term.op == "or" and len(term.args) == 2:
        yield from (Term("or", *pair) for pair in zip(*(_anywhere(repair, x) for x in term.args), strict=False))
    for i, arg in enumerate(term.args):
        if not term.operator.binds or i == len(term.args) - 1:
            for changed in _anywhere(repair, arg):
                yield Term(term.op, *term.args[:i], changed, *term.args[i + 1 :], value=term.value)


def _swapping(replacements: dict[str, str]) -> Repair:
    return lambda term: iter([Term(replacements[term.op], *term.args)] if term.op in replacements and term.args else [])


def _other_sign(term: Term) -> Iterator[Term]:
    if term.op in ("+", "=", *_REVERSED):
        for i, arg in enumerate(term.args):
            yield Term(term.op, *term.args[:i], Term("neg", arg), *term.args[i + 1 :])
    elif term.op in ("*", "/"):
        yield Term("neg", term)


def _bracketed(term: Term) -> Iterator[Term]:
    """As `r^n+1` for `r^(n+1)`, `a/b+c` for `a/(b+c)`, or `a+b/c` for `(a+b)/c`."""
    for i, summand in enumerate(term.args if term.op == "+" else ()):
        inner = summand.args[0] if summand.op == "neg" else summand
        before, after = term.args[:i], term.args[i + 1 :]
        if inner.op in ("^", "/") and after:
            wider = Term(inner.op, inner.args[0], Term("+", inner.args[1], after[0]))
            yield Term("+", *before, wider if inner is summand else Term("neg", wider), *after[1:])
        if inner.op == "/" and before:
            top = Term("+", *before, inner.args[0] if inner is summand else Term("neg", inner.args[0]))
            yield Term("+", Term("/", top, inner.args[1]), *after)
            yield Term("/", top, Term("+", inner.args[1], *after))


def _bracketed_twice(term: Term) -> Iterator[Term]:
    for once in _bracketed(term):
        yield once
        yield from _anywhere(_bracketed, once)


_REPAIRS: dict[str, Repair] = {
    "and for or": _swapping({"and": "or"}),
    "or for and": _swapping({"or": "and"}),
    "inequality reversed": _swapping(_REVERSED),
    "lost sign": _other_sign,
    "missing brackets": _bracketed_twice,
}
