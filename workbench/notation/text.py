"""Terms as text that reads back to the same term."""

from collections.abc import Set
from decimal import Decimal
from fractions import Fraction
from itertools import pairwise
from math import isqrt, prod

from workbench.kernel.numbers import Number, Powers, Quantity, Real, Surd
from workbench.kernel.operators import MATRIX
from workbench.kernel.surds import Exact
from workbench.kernel.terms import COMPARISONS, UNIT, Term, number
from workbench.kernel.values import Matrix
from workbench.notation.grammar import ATOM, COMPARISON, IMPLIES, LEVELS, NOT, POWER, PRODUCT, SUM
from workbench.notation.overloading import written
from workbench.notation.spellings import BY_OPERATOR


def to_text(term: Term) -> str:
    return _text(term, 0, frozenset())


def number_text(x: Number | Matrix) -> str:
    """An exact value, such as `-3/4`, `1 + 2*sqrt(3)`, `pi/2` or `[1, 0; 0, 1]`."""
    return to_text(number_term(x))


def number_term(x: Number | Matrix) -> Term:
    """The term that `number_text(x)` reads back to."""
    if isinstance(x, Matrix):
        lines = (Term("beside", *map(number_term, row)) for row in x.rows)
        return Term("above", *lines) if x.entries else Term("zeros", *map(number, x.shape))
    if isinstance(x, Real):
        summands = [_summand(Fraction(c), *_above_and_below(powers)) for powers, c in x.terms.items()]
    else:
        roots = ((c, [Term("sqrt", number_term(r)) for r in radicands]) for radicands, c in _expand(x).items())
        summands = [_summand(c, factors, []) for c, factors in roots if c]
    return Term("+", *summands) if summands[1:] else summands[0] if summands else number(0)


def _expand(x: Exact) -> dict[tuple[Exact, ...], Fraction]:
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
        key: tuple[Exact, ...] = (*([whole] if whole > 1 else []), *nested)
        terms[key] = terms.get(key, 0) + scale * c
    return terms


def _quantity_term(quantity: Quantity) -> Term:
    arguments = [number_term(x) for x in quantity.args]
    return arguments[0] if quantity.op == "+" else Term(quantity.op, *arguments)


def _above_and_below(powers: Powers) -> tuple[list[Term], list[Term]]:
    above, below = list[Term](), list[Term]()
    for base, n in sorted(((_quantity_term(quantity), n) for quantity, n in powers), key=repr):
        (above if n > 0 else below).append(base if abs(n) == 1 else Term("^", base, number(abs(n))))
    return above, below


def _summand(coefficient: Fraction, above: list[Term], below: list[Term]) -> Term:
    def product(numeral: int, factors: list[Term]) -> Term:
        factors = [number(numeral), *factors] if numeral != 1 or not factors else factors
        return Term("*", *factors) if factors[1:] else factors[0]

    term = product(abs(coefficient.numerator), above)
    if coefficient.denominator != 1 or below:
        term = Term("/", term, product(coefficient.denominator, below))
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


def sign_of(term: Term) -> str:
    """The operator as it is written: a sum of matrices has the sign `+` too."""
    return written(term)[0]


def operands(term: Term) -> tuple[Term, ...]:
    return written(term)[1]


def chain_links(term: Term) -> tuple[Term, ...]:
    """The comparisons of `a < b <= c` or `a < b`; none if the term is no chain."""
    links = term.args if term.op == "and" else (term,)
    linked = all(sign_of(link) in COMPARISONS for link in links)
    return links if linked and all(operands(x)[1] is operands(y)[0] for x, y in pairwise(links)) else ()


def call_parts(call: Term, bound: Set[str]) -> tuple[tuple[Term, ...], dict[str, Term]]:
    """The arguments to write, and the hidden ones that are no longer the variables they are named after."""
    _, parameters, body, _, shown = call.value
    changed = {
        parameter.value: argument
        for parameter, argument in zip(parameters[shown:], call.args[shown:], strict=True)
        if not argument.operator.variable or argument.value != parameter.value or argument.value in bound
        if argument.op != "outcome"
    }
    return (call.args, {}) if changed and not shown and body is None else (call.args[:shown], changed)


def function_arguments(term: Term) -> tuple[Term, ...]:
    """Those that are written: an expectation leaves its outcome and its distribution unsaid."""
    return term.scope if term.operator.binds and term.args[0].op == "outcome" else operands(term)


def written_indices(part: Term) -> tuple[Term | None, ...]:
    """Of a member of a sequence or a part of a matrix. None stands for a whole row or column."""
    whole, *indices = part.args
    if part.op == "entry" and whole.sort == MATRIX and whole.shape.columns is UNIT and indices[1] is UNIT:
        return (indices[0],)
    return (*indices, None) if part.op == "row" else (None, *indices) if part.op == "column" else tuple(indices)


def block_lines(block: Term) -> list[tuple[Term, ...]]:
    return (
        [line.args if line.op == "beside" else (line,) for line in block.args] if block.op == "above" else [block.args]
    )


def _text(term: Term, level: int, bound: frozenset[str]) -> str:
    """In brackets, unless the term binds at least as tightly as `level`."""
    text, own = _bare(as_written(term), bound)
    return text if own >= level else f"({text})"


def _list(terms: tuple[Term, ...], bound: frozenset[str]) -> str:
    return ", ".join([_text(term, 0, bound) for term in terms])


def _bare(term: Term, bound: frozenset[str]) -> tuple[str, int]:
    op, args = written(term)
    if links := chain_links(term):
        rest = [f" {sign_of(link)} {_text(operands(link)[1], SUM, bound)}" for link in links]
        return _text(operands(links[0])[0], SUM, bound) + "".join(rest), COMPARISON
    if term.operator.variable:
        return term.value, ATOM
    match op:
        case "num":
            return str(decimal(term.value)), ATOM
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
            return _addition(args, bound), SUM
        case "*" | "/":
            first_level = POWER if op == sign_of(as_written(args[0])) == "*" else PRODUCT
            return op.join([_text(arg, POWER if i else first_level, bound) for i, arg in enumerate(args)]), PRODUCT
        case "⊙" | "⊘":
            return f" {op} ".join([_text(arg, POWER, bound) for arg in args]), SUM
        case "^" | "e^":
            return _power(op, args, bound), POWER
        case "factorial":
            return f"{_text(args[0], ATOM, bound)}!", POWER
        case "call":
            shown, changed = call_parts(term, bound)
            arguments = _list(shown, bound)
            values = ", ".join([f"{name} := {_text(arg, 0, bound)}" for name, arg in changed.items()])
            return term.value.name + (arguments and f"({arguments})") + (values and f"[{values}]"), ATOM
        case "member":
            return f"{args[0].value}({_list(args[1:], bound)})", ATOM
        case "drawn":
            return args[0].value, ATOM
        case "transpose":
            return f"{_text(args[0], ATOM, bound)}^T", POWER
        case "entry" | "row" | "column":
            indices = [_text(index, 0, bound) if index else ":" for index in written_indices(term)]
            return f"{_text(args[0], ATOM, bound)}[{', '.join(indices)}]", ATOM
        case "above" | "beside":
            return f"[{'; '.join([_list(line, bound) for line in block_lines(term)])}]", ATOM
    return _function(term, op, args, bound), ATOM


def _addition(summands: tuple[Term, ...], bound: frozenset[str]) -> str:
    first, *others = map(as_written, summands)
    text = _text(first, SUM if sign_of(first) == "neg" else PRODUCT, bound)
    for summand in others:
        sign, operand = ("-", operands(summand)[0]) if sign_of(summand) == "neg" else ("+", summand)
        text += f" {sign} {_text(operand, PRODUCT, bound)}"
    return text


def _power(op: str, args: tuple[Term, ...], bound: frozenset[str]) -> str:
    exponent = _text(args[-1], POWER, bound)
    if op == "e^":
        return f"e^{exponent}"
    base = "(e)" if args[0].op == "e" else _text(args[0], ATOM, bound)
    return f"{base}^({exponent})" if exponent[0] == "T" and args[0].has_matrices else f"{base}^{exponent}"


def _function(term: Term, op: str, args: tuple[Term, ...], bound: frozenset[str]) -> str:
    name = BY_OPERATOR[op].name if op in BY_OPERATOR else op
    if term.operator.unrolled:
        return f"{name}({_list(args[:3], bound)}, {_text(args[3], 0, bound | {args[0].value})})"
    if op in ("diff", "grad"):
        x, at, body = args
        if at.operator.variable and at.value == x.value:
            return f"{name}({_text(body, 0, bound - {x.value})}, {x.value})"
        return f"{name}({_text(body, 0, bound)}, {x.value} := {_text(at, 0, bound)})"
    arguments = _list(function_arguments(term), bound)
    return f"E[{arguments}]" if op == "E" else f"{name}({arguments})" if args else name
