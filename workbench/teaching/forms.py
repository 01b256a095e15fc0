"""The form that a last line has to be in. A line can be true, and yet not what was asked for."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

from workbench.errors import InputError
from workbench.kernel.algebra import Algebra
from workbench.kernel.numbers import Undecided
from workbench.kernel.polynomials import Poly
from workbench.kernel.terms import COMPARISONS, Term, subterms
from workbench.notation.spellings import BY_NAME, BY_OPERATOR
from workbench.phrases import hint
from workbench.prover.factors import factored

_PHRASES = {
    "solved": "solved for {}",
    "expanded": "multiplied out, with like terms collected",
    "factored": "fully factored",
    "square": "a completed square in {}",
    "fraction": "one fraction, in its lowest terms",
    "single": "a single {}(...)",
    "without": "free of {}(...)",
}
_TO_BE_WORKED_OUT = ("diff", "grad", "sum", "prod")
_SINGLE = ("log", "binomial", "sin", "cos", "tan")


class AnswerForm(NamedTuple):
    kind: str
    name: str = ""  # of the variable or the function that it speaks of

    def __str__(self) -> str:
        return _PHRASES[self.kind].format(self.name)

    def is_met_by(self, line: Term) -> bool:
        try:
            return self._is_met_by(line)
        except Undecided:  # too large to expand
            return False

    def _is_met_by(self, line: Term) -> bool:
        match self.kind:
            case "solved":
                return _is_solved(line, self.name)
            case "without":
                return self.name not in map(_function, subterms(line))
            case _ if line.boolean:
                return all(map(self._is_met_by, line.args))
            case "single":
                return _function(line) == self.name and all(map(AnswerForm("without", self.name).is_met_by, line.args))
            case "square":
                squares = (x.args[0] for x in subterms(line) if x.op == "^" and x.args[1].value == 2)
                return _occurrences(line, self.name) == 1 and any(_occurrences(x, self.name) for x in squares)
        return {"expanded": _is_expanded, "factored": _is_factored, "fraction": _is_fraction}[self.kind](line)


def read_form(text: str) -> tuple[AnswerForm, ...]:
    """`solved:x`, `factored`, several joined by `+`, or `any`."""
    forms = []
    for part in text.split("+") if text != "any" else ():
        kind, _, name = (x.strip() for x in part.partition(":"))
        if kind not in _PHRASES or bool(name) != ("{}" in _PHRASES[kind]):
            known = ", ".join(kind + ":NAME" * ("{}" in phrase) for kind, phrase in _PHRASES.items())
            raise InputError(f"'{part}' is no form. There are {known} and any{hint(kind, _PHRASES)}")
        is_function = kind in ("single", "without") and name in BY_NAME
        forms.append(AnswerForm(kind, BY_NAME[name].name if is_function else name))
    return tuple(forms)


def forms_reached(lines: Sequence[Term], exact: bool) -> tuple[AnswerForm, ...]:
    """What the author's last line has, and an earlier one lacks. A bound is not `exact`, and needs no shape."""
    *earlier, last = lines
    if last.has_matrices:
        return ()

    def reached(form: AnswerForm) -> bool:
        return form.is_met_by(last) and not all(map(form.is_met_by, earlier))

    worked_out = filter(reached, (AnswerForm("without", op) for op in _TO_BE_WORKED_OUT))
    solved = list(filter(reached, (AnswerForm("solved", name) for name in _unknowns(last))))
    return (*worked_out, *(solved or islice(filter(reached, _shapes(last) if exact else ()), 1)))


def _unknowns(line: Term) -> list[str]:
    """The variables that stand alone on the left of a comparison; failing those, on the right."""
    comparisons = [x for x in subterms(line) if line.boolean and x.op in COMPARISONS]
    left, right = ([x.args[i].value for x in comparisons if x.args[i] in line.free] for i in (0, 1))
    return list(dict.fromkeys(left or right))


def _shapes(last: Term) -> Iterator[AnswerForm]:
    """Those that the line may have been written for, the most telling first."""
    names = [x.value for x in subterms(last) if x in last.free and x.op in ("int", "real")]
    sides = last.args if last.op in COMPARISONS else [last]
    above, below = _factors(sides[0])
    has_brackets = any(x.op == "+" and x.free for x in map(_base, above))
    if any(x.free for x in below):
        yield AnswerForm("fraction")
    elif has_brackets and (sum(bool(x.free) for x in above) > 1 or any(x.op == "^" and x.free for x in above)):
        yield AnswerForm("factored")
    if any(x.op == "^" and x.args[0].op == "+" for x in subterms(last)):
        yield from (AnswerForm("square", name) for name in names)
    if last.op in _SINGLE:
        yield AnswerForm("single", _function(last))
    if not last.boolean:
        yield AnswerForm("expanded")


def _function(term: Term) -> str:
    return str(term.value.name) if term.op == "call" else BY_OPERATOR[term.op].name if term.op in BY_OPERATOR else ""


def _occurrences(term: Term, name: str) -> int:
    return int(term.value == name) + sum(_occurrences(arg, name) for arg in term.args)


def _is_solved(line: Term, name: str) -> bool:
    if line.op in ("and", "or"):
        return all(_is_solved(part, name) for part in line.args)
    if line.op not in COMPARISONS or not _occurrences(line, name):
        return not _occurrences(line, name)
    return _occurrences(line, name) == 1 and any(side.value == name for side in line.args)


def _factors(term: Term) -> tuple[list[Term], list[Term]]:
    """Those above the line and those below, whatever the sign."""
    if term.op not in ("neg", "*", "/"):
        return [term], []
    above, below = list[Term](), list[Term]()
    for i, (top, bottom) in enumerate(map(_factors, term.args)):
        is_divisor = term.op == "/" and i
        above, below = above + (bottom if is_divisor else top), below + (top if is_divisor else bottom)
    return above, below


def _base(factor: Term) -> Term:
    return factor.args[0] if factor.op == "^" and factor.args[1].op == "num" else factor


def _summands(term: Term) -> Iterator[Term]:
    if term.op == "neg" and term.args[0].op != "+":
        yield term.args[0]
    else:
        yield from (x for arg in term.args for x in _summands(arg)) if term.op == "+" else [term]


def _is_monomial(term: Term) -> bool:
    above, below = _factors(term)
    for factor in (*above, *below):
        base = _base(factor)
        if base.op == "+" or (base is not factor and (base.op == "num" or not _is_monomial(base))):
            return False
        if base.op == "log" and base.args[0].op in ("*", "/", "^") and base.free:
            return False
    return all(sum(x.op == "num" and x.value != 1 for x in side) <= 1 for side in (above, below))


def _is_expanded(term: Term) -> bool:
    algebra, summands = Algebra(), list(_summands(term))
    if not all(map(_is_monomial, summands)):
        return False
    return max(Counter(m for x in summands for m in algebra.poly(x)).values(), default=1) == 1


def _irreducibles(terms: Sequence[Term], algebra: Algebra) -> list[Poly]:
    polys = filter(None, map(algebra.poly, map(_base, terms)))
    return [factor for poly in polys for factor, exponent in factored(poly)[1] for _ in range(exponent)]


def _is_factored(term: Term) -> bool:
    """Over the rationals. A common numerical factor may stay inside a bracket."""
    above, below = _factors(term)
    for base in map(_base, (*above, *below)):
        if base.op in ("neg", "*", "/") and not _is_factored(base):
            return False
        if base.op == "+" and not (_is_expanded(base) and len(_irreducibles([base], Algebra())) <= 1):
            return False
    return True


def _is_fraction(term: Term) -> bool:
    above, below = _factors(term)
    bases = list(map(_base, (*above, *below)))
    if any(x.free for base in bases for summand in _summands(base) for x in _factors(summand)[1]):
        return False
    if not all(_is_expanded(base) for base in map(_base, above) if base.op == "+"):
        return False
    algebra = Algebra()
    return set(_irreducibles(above, algebra)).isdisjoint(_irreducibles(below, algebra))
