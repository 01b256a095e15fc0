"""exp, log, and the trigonometric and hyperbolic functions. Values are exact at the usual points, else enclosed."""

from collections.abc import Callable
from fractions import Fraction

from workbench.kernel import intervals
from workbench.kernel.derivatives import Slope, negated, over, times
from workbench.kernel.numbers import Number, Real, Surd, enclosed, inverse, is_rational, multiply, sign
from workbench.kernel.operators import NUMBER, Operator, declare
from workbench.kernel.terms import TRUE, UNIT, ZERO, Term, all_of, compare, is_integer, minus, number, when

PI = enclosed("pi", intervals.pi)
HALF = Fraction(1, 2)
# sin(π t) for the t from 0 to 1/2 at which it is a square root at worst.
_SINES: dict[Fraction, Number] = {
    Fraction(0): 0,
    Fraction(1, 6): HALF,
    Fraction(1, 4): Surd(0, HALF, 2),
    Fraction(1, 3): Surd(0, HALF, 3),
    HALF: 1,
}


def _square(x: Term) -> Term:
    return Term("^", x, number(2))


def _argument_of(op: str, x: Number) -> Number | None:
    """y, if x is op(y) as it stands."""
    if isinstance(x, Real) and len(x.terms) == 1:
        ((powers, coefficient),) = x.terms.items()
        match list(powers):
            case [(quantity, 1)] if coefficient == 1 and quantity.op == op:
                return quantity.args[0]
    return None


def _exp(x: Number) -> Number:
    return 1 if x == 0 else _argument_of("log", x) or enclosed("exp", intervals.exp, x)


def _above_tangent(x: Term, log_x: Term, y: Term, log_y: Term, relation: str = ">=") -> Term:
    """exp, at log(x), lies above its tangent at log(y)."""
    return compare(x, relation, Term("*", y, Term("+", UNIT, minus(log_x, log_y))))


def _exp_laws(term: Term) -> Term:
    """exp is positive and convex. So it lies above its tangent at 0, and its tangent at x passes below exp(0)."""
    (x,) = term.args
    return all_of(compare(term, ">"), _above_tangent(term, x, UNIT, ZERO), _above_tangent(UNIT, ZERO, term, x))


def _log(x: Number) -> Number | None:
    if sign(x) <= 0:
        return None
    return 0 if x == 1 else _argument_of("exp", x) or enclosed("log", intervals.log, x)


def _log_laws(term: Term) -> Term:
    """The laws of exp, read backwards."""
    (x,) = term.args
    return when(compare(x, ">"), _above_tangent(x, term, UNIT, ZERO), _above_tangent(UNIT, ZERO, x, term))


def tangent(at_y: Term, at_m: Term) -> Term:
    """exp(y) lies above the tangent of exp at m, and log(y) below that of log. The latter is multiplied by m."""
    if at_y.op != at_m.op or at_y.op not in ("exp", "log"):
        return TRUE
    (y,), (m,) = at_y.args, at_m.args
    if at_y.op == "exp":
        return _above_tangent(at_y, y, at_m, m)
    return when(all_of(compare(y, ">"), compare(m, ">")), _above_tangent(y, at_y, m, at_m))


def logarithm_of(x: Term) -> tuple[Term, Term]:
    """log(x), taken apart as far as x is written with products, quotients and powers; and where that is right."""
    if x is UNIT or x.op == "exp":
        return ZERO if x is UNIT else x.args[0], TRUE
    if x.op in ("e", "e^"):
        return x.args[0] if x.args else UNIT, TRUE
    if x.op in ("^", "sqrt"):
        of_base, positive = logarithm_of(x.args[0])
        return Term("*", x.args[1] if x.op == "^" else number(HALF), of_base), positive
    if x.op in ("*", "/"):
        parts, conditions = zip(*map(logarithm_of, x.args), strict=True)
        return Term("+", *parts) if x.op == "*" else minus(*parts), all_of(*conditions)
    return Term("log", x), compare(x, ">")


def logarithms(x: Term, y: Term) -> Term:
    """Positive numbers are in the order of their logarithms; and exp touches each of its tangents only once."""
    (log_x, x_positive), (log_y, y_positive) = logarithm_of(x), logarithm_of(y)
    apart = _above_tangent(x, log_x, y, log_y, ">"), _above_tangent(y, log_y, x, log_x, ">")
    orders = (
        all_of(compare(x, order, y), compare(log_x, order, log_y), *(() if order == "=" else apart)) for order in "<>="
    )
    return when(all_of(x_positive, y_positive), Term("or", *orders))


declare(
    Operator("exp", "n", NUMBER, value=_exp, laws=_exp_laws, derivative=lambda term, dx: Slope(times(term, dx))),
    Operator(
        "log",
        "n",
        NUMBER,
        value=_log,
        domain=lambda term: compare(term.args[0], ">"),
        laws=_log_laws,
        derivative=lambda term, dx: Slope(over(dx, term.args[0]), compare(term.args[0], ">")),
    ),
    Operator("e", "", NUMBER, equals=lambda term: Term("exp", UNIT)),
    Operator("e^", "n", NUMBER, equals=lambda term: Term("exp", *term.args)),
)


def _exact_sine(x: Number, shift: Fraction) -> Number | None:
    """sin(x + π shift), if x is a multiple of π for which the table has it."""
    multiple = multiply(x, inverse(PI))
    if not is_rational(multiple):
        return None
    t = (multiple + shift) % 2
    size = _SINES.get(min(t % 1, 1 - t % 1))
    return None if size is None else multiply(1 if t < 1 else -1, size)


def _sin(x: Number) -> Number:
    exact = _exact_sine(x, Fraction(0))
    return enclosed("sin", intervals.sin, x) if exact is None else exact


def _cos(x: Number) -> Number:
    exact = _exact_sine(x, HALF)
    return enclosed("cos", intervals.cos, x) if exact is None else exact


def _on_the_circle(term: Term) -> Term:
    """(cos x, sin x) is a point of the unit circle."""
    squares = (_square(Term(op, *term.args)) for op in ("sin", "cos"))
    return all_of(compare(number(-1), "<=", term), compare(term, "<=", UNIT), compare(Term("+", *squares), "=", UNIT))


def angle(x: Term) -> Term:
    """The sine and cosine of an angle that is written as a sum, a negative, a multiple of π or an arctangent."""
    sine, cosine = Term("sin", x), Term("cos", x)
    sines, cosines = ([Term(op, arg) for arg in x.args if arg.sort == NUMBER] for op in ("sin", "cos"))
    match x.op, x.args:
        case "+", (_, _):
            (s, t), (c, d) = sines, cosines
            crossed, straight = Term("+", Term("*", s, d), Term("*", c, t)), minus(Term("*", c, d), Term("*", s, t))
            return all_of(compare(sine, "=", crossed), compare(cosine, "=", straight))
        case "neg", _:
            return all_of(compare(sine, "=", Term("neg", *sines)), compare(cosine, "=", *cosines))
        case "*", (half_turn, n) if half_turn.op == "pi":
            return when(is_integer(n), compare(sine, "="), compare(cosine, "=", Term("^", number(-1), n)))
        case "atan", (slope,):
            return all_of(compare(cosine, ">"), compare(sine, "=", Term("*", slope, cosine)))
    return TRUE


def _atan(x: Number) -> Number:
    return multiply(multiply(x, Fraction(1, 4)), PI) if x in (-1, 0, 1) else enclosed("atan", intervals.atan, x)


def _atan_laws(term: Term) -> Term:
    """Its values are the angles within a quarter turn of 0."""
    twice = Term("*", number(2), term)
    return all_of(compare(Term("neg", Term("pi")), "<", twice), compare(twice, "<", Term("pi")))


def _asin(term: Term) -> Term:
    """By the half angle, which has a value at 1 and -1 too."""
    (x,) = term.args
    return Term("*", number(2), Term("atan", Term("/", x, Term("+", UNIT, Term("sqrt", minus(UNIT, _square(x)))))))


declare(
    Operator("pi", "", NUMBER, value=lambda: PI),
    Operator(
        "sin",
        "n",
        NUMBER,
        value=_sin,
        laws=_on_the_circle,
        derivative=lambda term, dx: Slope(times(Term("cos", *term.args), dx)),
    ),
    Operator(
        "cos",
        "n",
        NUMBER,
        value=_cos,
        laws=_on_the_circle,
        derivative=lambda term, dx: Slope(negated(times(Term("sin", *term.args), dx))),
    ),
    Operator(
        "atan",
        "n",
        NUMBER,
        value=_atan,
        laws=_atan_laws,
        derivative=lambda term, dx: Slope(over(dx, Term("+", UNIT, _square(term.args[0])))),
    ),
    Operator("tan", "n", NUMBER, equals=lambda term: Term("/", Term("sin", *term.args), Term("cos", *term.args))),
    Operator("asin", "n", NUMBER, equals=_asin),
    Operator(
        "acos", "n", NUMBER, equals=lambda term: minus(Term("/", Term("pi"), number(2)), Term("asin", *term.args))
    ),
)


def _sinh(term: Term) -> Term:
    growing = Term("exp", *term.args)
    return Term("/", minus(growing, Term("/", UNIT, growing)), number(2))


def _cosh(term: Term) -> Term:
    growing = Term("exp", *term.args)
    return Term("/", Term("+", growing, Term("/", UNIT, growing)), number(2))


declare(
    Operator("sinh", "n", NUMBER, equals=_sinh),
    Operator("cosh", "n", NUMBER, equals=_cosh),
    Operator("tanh", "n", NUMBER, equals=lambda term: Term("/", Term("sinh", *term.args), Term("cosh", *term.args))),
)

LAWS: dict[str, Callable[..., Term]] = {"tangent": tangent, "logarithms": logarithms, "angle": angle}
