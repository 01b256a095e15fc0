"""Terms as text that reads back to the same term."""

from collections.abc import Set
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from math import isqrt, prod

from workbench.kernel.numbers import Number, Surd
from workbench.kernel.terms import COMPARISONS, Term, number
from workbench.notation.matrix_printing import matrix_text
from workbench.notation.parser import ATOM, COMPARISON, IMPLIES, LEVELS, NOT, POWER, PRODUCT, SUM


def to_text(term: Term) -> str:
    return _text(term, 0, frozenset())


def number_text(x: Number) -> str:
    """An exact value, such as `-3/4` or `1 + 2*sqrt(3)`."""
    return to_text(number_term(x))


def number_term(x: Number) -> Term:
    """The term that `number_text(x)` reads back to."""
    summands = [_summand(coefficient, radicands) for radicands, coefficient in _expand(x).items() if coefficient]
    return Term("+", *summands) if summands[1:] else summands[0] if summands else number(0)


def _expand(x: Number) -> dict[tuple[Number, ...], Fraction]:
    """The coefficient of each product of square roots in x. Of its radicands, at most the first is an integer."""
    if not isinstance(x, Surd):
        return {(): Fraction(x)}
    terms = _expand(x.a)
    for radicands, c in _expand(x.b).items():
        nested = [r for r in (*radicands, x.r) if isinstance(r, Surd)]
        square = prod(Fraction(r) for r in (*radicands, x.r) if not isinstance(r, Surd))
        scale, whole = Fraction(1, square.denominator), square.numerator * square.denominator
        for n in (isqrt(whole), *range(2, 100)):  # only small squares: it is for the look
            while n > 1 and whole % n**2 == 0:
                scale, whole = scale * n, whole // n**2
        key: tuple[Number, ...] = (*([whole] if whole > 1 else []), *nested)
        terms[key] = terms.get(key, 0) + scale * c
    return terms


def _summand(coefficient: Fraction, radicands: tuple[Number, ...]) -> Term:
    factors = [Term("sqrt", number_term(radicand)) for radicand in radicands]
    if abs(coefficient.numerator) != 1 or not factors:
        factors.insert(0, number(abs(coefficient.numerator)))
    term = Term("*", *factors) if factors[1:] else factors[0]
    if coefficient.denominator != 1:
        term = Term("/", term, number(coefficient.denominator))
    return Term("neg", term) if coefficient < 0 else term


def decimal(x: Fraction) -> str | None:
    """The digits of x >= 0, if they end."""
    if 10 ** (places := x.denominator.bit_length() - 1) % x.denominator:
        return None
    digits = f"{Decimal(int(x * 10**places)):f}".zfill(places + 1)  # str() refuses long integers
    return f"{digits[:-places]}.{digits[-places:]}".rstrip("0") if places else digits


def as_written(term: Term) -> Term:
    """Without what only programs build: sums and the like of one term, and numbers that have no numeral."""
    while term.op in ("+", "*", "and", "or") and len(term.args) == 1:
        term = term.args[0]
    if term.op == "num" and (term.value < 0 or decimal(term.value) is None):
        return number_term(term.value)
    return term


def chain_links(term: Term) -> tuple[Term, ...]:
    """The comparisons of `a < b <= c` or `a < b`; none if the term is no chain."""
    links = term.args if term.op == "and" else (term,)
    linked = all(link.op in COMPARISONS for link in links)
    return links if linked and all(left.args[1] is right.args[0] for left, right in pairwise(links)) else ()


def call_parts(call: Term, bound: Set[str]) -> tuple[tuple[Term, ...], dict[str, Term]]:
    """The arguments to write, and the hidden ones that are no longer the variables they are named after."""
    _, parameters, body, _, shown = call.value
    changed = {
        parameter.value: argument
        for parameter, argument in zip(parameters[shown:], call.args[shown:], strict=True)
        if argument.op not in ("int", "real") or argument.value != parameter.value or argument.value in bound
    }
    return (call.args, {}) if changed and not shown and body is None else (call.args[:shown], changed)


def _text(term: Term, level: int, bound: frozenset[str]) -> str:
    """In brackets, unless the term binds at least as tightly as `level`."""
    text, own = _bare(as_written(term), bound)
    return text if own >= level else f"({text})"


def _bare(term: Term, bound: frozenset[str]) -> tuple[str, int]:
    op, args = term.op, term.args
    if links := chain_links(term):
        rest = [f" {link.op} {_text(link.args[1], SUM, bound)}" for link in links]
        return _text(links[0].args[0], SUM, bound) + "".join(rest), COMPARISON
    match op:
        case "num":
            return str(decimal(term.value)), ATOM
        case "int" | "real":
            return term.value, ATOM
        case "and" | "or" if not args:
            return "true" if op == "and" else "false", ATOM
        case "and" | "or" | "iff":
            return f" {op} ".join([_text(arg, LEVELS[op] + 1, bound) for arg in args]), LEVELS[op]
        case "implies":
            return f"{_text(args[0], IMPLIES + 1, bound)} implies {_text(args[1], IMPLIES, bound)}", IMPLIES
        case "not":
            return f"not {_text(args[0], NOT, bound)}", NOT
        case "neg":
            return f"-{_text(args[0], PRODUCT, bound)}", SUM
        case "+":
            first, *others = map(as_written, args)
            text = _text(first, SUM if first.op == "neg" else PRODUCT, bound)
            for arg in others:
                text += (
                    f" - {_text(arg.args[0], PRODUCT, bound)}"
                    if arg.op == "neg"
                    else f" + {_text(arg, PRODUCT, bound)}"
                )
            return text, SUM
        case "*" | "/":
            first_level = POWER if op == as_written(args[0]).op == "*" else PRODUCT
            return op.join([_text(arg, POWER if i else first_level, bound) for i, arg in enumerate(args)]), PRODUCT
        case "^":
            return f"{_text(args[0], ATOM, bound)}^{_text(args[1], POWER, bound)}", POWER
        case "sum":
            head = ", ".join([_text(arg, 0, bound) for arg in args[:3]])
            return f"sum({head}, {_text(args[3], 0, bound | {args[0].value})})", ATOM
        case "call" if term.value.name.startswith("#"):
            return matrix_text(term, lambda arg, level: _text(arg, level, bound))
        case "call":
            written, changed = call_parts(term, bound)
            arguments = ", ".join([_text(arg, 0, bound) for arg in written])
            values = ", ".join([f"{name} := {_text(arg, 0, bound)}" for name, arg in changed.items()])
            return term.value.name + (arguments and f"({arguments})") + (values and f"[{values}]"), ATOM
    return f"{op}({', '.join([_text(arg, 0, bound) for arg in args])})", ATOM
