"""Numbers: the four operations, powers, rounding, extremes and comparisons."""

from collections.abc import Callable
from contextlib import suppress
from fractions import Fraction
from functools import partial, reduce
from itertools import combinations
from math import prod

from workbench.kernel import numbers
from workbench.kernel.derivatives import Slope, negated, over, plus, times
from workbench.kernel.domains import domain
from workbench.kernel.evaluation import RELATIONS, Evaluation, Undefined, evaluate
from workbench.kernel.numbers import Number, Undecided, inverse, multiply, sign, subtract, whole
from workbench.kernel.operators import NUMBER, TRUTH, Operator, declare
from workbench.kernel.terms import TRUE, UNIT, ZERO, Term, all_of, compare, is_integer, minus, number, subterms, when

MAX_MODULAR_BITS = 4_096  # of a modulus, and of an exponent under it


def _numeral(term: Term, at: Evaluation) -> Number:
    return term.value.numerator if term.value.denominator == 1 else term.value  # type: ignore[no-any-return]


def _variable(term: Term, at: Evaluation) -> Number:
    x = at.point[term.value]
    if not isinstance(x, Number) or (term.op == "int" and whole(x) is None):
        raise ValueError(f"{x} is no exact value of the {term.op} variable {term.value}")
    return x


def _product_slope(term: Term, *slopes: Term) -> Slope:
    return Slope(plus(*(times(*term.args[:i], slope, *term.args[i + 1 :]) for i, slope in enumerate(slopes))))


def _compared(relation: str, x: Number, y: Number) -> bool:
    return bool(RELATIONS[relation](sign(subtract(x, y)), 0))


def _apart(term: Term, *slopes: Term) -> Slope:
    """Sides that differ keep their order nearby."""
    return Slope(ZERO, Term("!=", *term.args))


declare(
    Operator("num", "", NUMBER, value=_numeral, lazy=True, carries=Fraction),
    Operator("int", "", NUMBER, value=_variable, lazy=True, variable=True, carries=str, integer=True),
    Operator("real", "", NUMBER, value=_variable, lazy=True, variable=True, carries=str),
    Operator("+", "n+", NUMBER, value=lambda *xs: numbers.total(xs), derivative=lambda _, *ds: Slope(plus(*ds))),
    Operator("*", "n+", NUMBER, value=lambda *xs: reduce(multiply, xs), derivative=_product_slope),
    Operator("neg", "n", NUMBER, value=partial(multiply, -1), derivative=lambda _, d: Slope(negated(d))),
    *(Operator(name, "nn", TRUTH, value=partial(_compared, name), derivative=_apart) for name in RELATIONS),
)

# Quotients and remainders


def factors(term: Term) -> list[Term]:
    """Terms whose product is the term, as far as it is written as one."""
    if term.op == "^" and term.args[1].op == "num" and term.args[1].value in (2, 3, 4):
        return [term.args[0]] * int(term.args[1].value)
    return [factor for arg in term.args for factor in factors(arg)] if term.op == "*" else [term]


def _divisor_is_not_zero(term: Term) -> Term:
    return all_of(*(compare(x, "!=") for x in factors(term.args[1]) if x.op != "num" or not x.value))


def _quotient(x: Number, y: Number) -> Number | None:
    return multiply(x, inverse(y)) if sign(y) else None


def _quotient_laws(term: Term) -> Term:
    x, y = term.args
    return when(compare(y, "!="), compare(Term("*", term, y), "=", x))


def _quotient_slope(term: Term, dx: Term, dy: Term) -> Slope:
    x, y = term.args
    return Slope(plus(over(dx, y), negated(over(times(x, dy), Term("^", y, number(2))))), _divisor_is_not_zero(term))


def _remainder(x: Number, y: Number) -> Number | None:
    return subtract(x, multiply(y, numbers.floor(multiply(x, inverse(y))))) if sign(y) else None


def _residue(term: Term, modulus: int) -> int:
    """Of a constant. Raises Undecided or Undefined unless it is built from integers."""
    if term.op in ("+", "*", "neg"):
        residues = [_residue(arg, modulus) for arg in term.args]
        return (prod(residues) if term.op == "*" else sum(residues) if term.op == "+" else -residues[0]) % modulus
    n = whole(evaluate(term.args[1] if term.op == "^" else term, {}))
    if n is None or (term.op == "^" and not 0 <= n < 1 << MAX_MODULAR_BITS):
        raise Undecided("a remainder of something other than integers")
    return pow(_residue(term.args[0], modulus), n, modulus) if term.op == "^" else n % modulus


def _without_powers(term: Term) -> Term | None:
    """The remainder of a constant with powers in it, found without writing them out."""
    if not term.free and any(x.op == "^" for x in subterms(term.args[0])):
        with suppress(Undecided, Undefined):
            if (modulus := whole(evaluate(term.args[1], {}))) and modulus.bit_length() <= MAX_MODULAR_BITS:
                return number(_residue(term.args[0], modulus))
    return None


def _remainder_slope(term: Term, dx: Term, dy: Term) -> Slope:
    ratio = Term("/", *term.args)
    between_jumps = all_of(_divisor_is_not_zero(term), Term("not", is_integer(ratio)))
    return Slope(plus(dx, negated(times(dy, Term("floor", ratio)))), between_jumps)


def _floor_laws(term: Term) -> Term:
    (x,) = term.args
    return all_of(compare(term, "<=", x), compare(x, "<", Term("+", term, UNIT)))


def _flat(term: Term, slope: Term) -> Slope:
    return Slope(ZERO, Term("not", is_integer(term.args[0])))


def _has_remainder(remainder: int, x: Number) -> bool | None:
    return None if (n := whole(x)) is None else n % 2 == remainder


def whole_arguments(term: Term) -> Term:
    return all_of(*map(is_integer, term.args))


declare(
    Operator(
        "/", "nn", NUMBER, value=_quotient, domain=_divisor_is_not_zero, laws=_quotient_laws, derivative=_quotient_slope
    ),
    Operator(
        "mod",
        "nn",
        NUMBER,
        equals=_without_powers,
        value=_remainder,
        domain=_divisor_is_not_zero,
        derivative=_remainder_slope,
    ),
    Operator("floor", "n", NUMBER, value=numbers.floor, laws=_floor_laws, derivative=_flat, integer=True),
    Operator("ceil", "n", NUMBER, value=lambda x: -numbers.floor(multiply(-1, x)), derivative=_flat, integer=True),
    Operator("even", "n", TRUTH, value=partial(_has_remainder, 0), domain=whole_arguments),
    Operator("odd", "n", TRUTH, value=partial(_has_remainder, 1), domain=whole_arguments),
)

# Extremes


def _extreme(direction: int, *xs: Number) -> Number:
    return reduce(lambda a, b: a if sign(subtract(a, b)) == direction else b, xs)


def _extreme_laws(term: Term) -> Term:
    bounds = (compare(term, "<=" if term.op == "min" else ">=", x) for x in term.args)
    return all_of(*bounds, Term("or", *(compare(term, "=", x) for x in term.args)))


def _extreme_slope(term: Term, *slopes: Term) -> Slope:
    """That of the argument that leads; at a tie, of the one that is about to."""
    ahead = "<" if term.op == "min" else ">"
    leader, slope = term.args[0], slopes[0]
    for x, dx in zip(term.args[1:], slopes[1:], strict=True):
        apart = Term("if", compare(leader, ahead, x), slope, dx)
        slope = Term("if", compare(leader, "=", x), Term(term.op, slope, dx), apart)
        leader = Term(term.op, leader, x)
    return Slope(slope, smooth=all_of(*(compare(x, "!=", y) for x, y in combinations(term.args, 2))))


def _abs_laws(term: Term) -> Term:
    (x,) = term.args
    cases = Term("if", compare(x, ">="), compare(term, "=", x), compare(term, "=", Term("neg", x)))
    return all_of(compare(term, ">=", x), compare(term, ">=", Term("neg", x)), cases)


def _abs_slope(term: Term, dx: Term) -> Slope:
    (x,) = term.args
    apart = Term("if", compare(x, ">"), dx, negated(dx))
    return Slope(Term("if", compare(x, "="), Term("abs", dx), apart), smooth=compare(x, "!="))


declare(
    Operator("min", "n+", NUMBER, value=partial(_extreme, -1), laws=_extreme_laws, derivative=_extreme_slope),
    Operator("max", "n+", NUMBER, value=partial(_extreme, 1), laws=_extreme_laws, derivative=_extreme_slope),
    Operator("abs", "n", NUMBER, value=lambda x: multiply(sign(x), x), laws=_abs_laws, derivative=_abs_slope),
)

# Powers


def _power(base: Number, exponent: Number) -> Number | None:
    n = whole(exponent)
    if n is not None and n >= 0:
        return numbers.power(base, n)
    if sign(base) == 0:
        return None if sign(exponent) < 0 else 0
    if n is not None:
        return numbers.power(base, n)
    return None if sign(base) < 0 else numbers.real_power(base, exponent)


def _is_natural_numeral(term: Term) -> bool:
    return bool(term.op == "num" and term.value >= 0 and term.value.denominator == 1)


def _power_domain(term: Term) -> Term:
    b, e = term.args
    if _is_natural_numeral(e):
        return TRUE
    return all_of(Term("or", compare(b, "!="), compare(e, ">=")), Term("or", compare(b, ">="), is_integer(e)))


def _power_laws(term: Term) -> Term:
    b, e = term.args
    if e.op == "num" and e.value.numerator == 1:  # a root is the number, not negative, whose power is the base
        raised = Term("^", term, number(e.value.denominator))
        return when(compare(b, ">="), compare(term, ">="), compare(raised, "=", b))
    above = Term("iff", compare(b, ">", UNIT), compare(e, ">"))
    apart = all_of(compare(b, ">"), compare(b, "!=", UNIT), compare(e, "!="))
    return all_of(
        when(compare(b, ">"), compare(term, ">")),
        when(compare(b, ">="), compare(term, ">=")),
        when(all_of(is_integer(b), is_integer(e), compare(e, ">=")), is_integer(term)),
        when(apart, Term("if", above, compare(term, ">", UNIT), compare(term, "<", UNIT))),
        when(Term("or", compare(b, "=", UNIT), compare(e, "=")), compare(term, "=", UNIT)),
        when(all_of(compare(b, "="), compare(e, ">")), compare(term, "=")),
    )


def _power_slope(term: Term, db: Term, de: Term) -> Slope:
    b, e = term.args
    if _is_natural_numeral(e):
        return Slope(times(e, Term("^", b, number(max(e.value - 1, 0))), db))
    lowered = Term("if", compare(e, "="), ZERO, times(e, Term("^", b, minus(e, UNIT)), db))
    if any(x.op != "int" for x in e.free):  # it may move even where its slope is 0, so the base has to be positive
        return Slope(plus(lowered, times(term, Term("log", b), de)), compare(b, ">"))
    whole_power = all_of(is_integer(e), Term("or", compare(b, "!="), compare(e, ">=")))
    return Slope(lowered, Term("or", compare(b, ">"), whole_power))


def _root_slope(term: Term, dx: Term) -> Slope:
    return Slope(over(dx, Term("*", number(2), term)), compare(term.args[0], ">"))


declare(
    Operator("^", "nn", NUMBER, value=_power, domain=_power_domain, laws=_power_laws, derivative=_power_slope),
    Operator(
        "sqrt",
        "n",
        NUMBER,
        value=lambda x: _power(x, Fraction(1, 2)),
        domain=lambda term: compare(term.args[0], ">="),
        derivative=_root_slope,
    ),
)


def _is_product(power: Term, x: Term, y: Term) -> Term:
    return when(all_of(domain(x), domain(y)), compare(power, "=", Term("*", x, y)))


def exponent_sum(b: Term, m: Term, n: Term) -> Term:
    """b^(m + n) = b^m b^n, where the factors are defined."""
    return _is_product(Term("^", b, Term("+", m, n)), Term("^", b, m), Term("^", b, n))


def base_product(a: Term, b: Term, n: Term) -> Term:
    """(a b)^n = a^n b^n, where the factors are defined."""
    return _is_product(Term("^", Term("*", a, b), n), Term("^", a, n), Term("^", b, n))


def tower(b: Term, m: Term, n: Term) -> Term:
    """(b^m)^n = b^(m n). Over a negative base it needs whole exponents: ((-1)^2)^(1/2) is 1."""
    proper = Term("or", compare(b, ">"), all_of(is_integer(m), is_integer(n), compare(b, "!=")))
    return when(proper, compare(Term("^", Term("^", b, m), n), "=", Term("^", b, Term("*", m, n))))


def power_order(a: Term, m: Term, b: Term, n: Term) -> Term:
    """For 0 <= a <= b and positive exponents, a^m <= b^m <= b^n if b >= 1, and a^m <= a^n <= b^n if a <= 1."""
    rising = all_of(compare(m, "<", n), compare(b, ">=", UNIT))
    falling = all_of(compare(m, ">", n), compare(a, "<=", UNIT))
    exponents = all_of(compare(m, ">"), compare(n, ">"), Term("or", compare(m, "=", n), rising, falling))
    lesser, greater = Term("^", a, m), Term("^", b, n)
    strictly = when(compare(a, "<", b), compare(lesser, "<", greater))
    return when(all_of(compare(a, ">="), compare(a, "<=", b), exponents), compare(lesser, "<=", greater), strictly)


def alternation(n: Term) -> Term:
    """(-1)^n is 1 or -1, as the whole number n is even or odd."""
    return when(
        is_integer(n),
        compare(Term("^", number(-1), n), "=", minus(UNIT, Term("*", number(2), Term("mod", n, number(2))))),
    )


LAWS: dict[str, Callable[..., Term]] = {
    "alternation": alternation,
    "exponent-sum": exponent_sum,
    "base-product": base_product,
    "power-order": power_order,
    "tower": tower,
}
