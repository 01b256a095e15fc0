"""The other sensible readings under which a link that fails as it was read would hold."""

from collections.abc import Callable, Iterator, Mapping
from contextlib import suppress
from fractions import Fraction
from itertools import product

from workbench.audit.context import symbols
from workbench.audit.links import Link
from workbench.audit.reading import TRIGONOMETRIC, Reading, is_known
from workbench.audit.values import FAMILIES, IMAGINARY, NoValue, Value, counters, holds, iv, trials, value
from workbench.kernel.terms import Term, substitute, subterms, variable
from workbench.notation import NotationError

MAX_READINGS = 40
_CONSTANT = variable("C", integer=False)
_SPECIAL: dict[str, tuple[Value, str]] = {
    "i": (IMAGINARY, "the imaginary unit"),
    "j": (IMAGINARY, "the imaginary unit"),
    "I": (Fraction(1), "the identity"),
    "E": (Fraction(1), "the identity"),
    "e": (Fraction(1), "the identity"),
    "O": (Fraction(0), "zero"),
    "C": (Fraction(0), "an arbitrary constant"),
}


def partly(equation: Term, fixed: Mapping[str, Value]) -> str | None:
    """Where it holds, if not everywhere. One point among whole numbers may be chance; a region is not."""
    found = list(trials(equation, fixed))
    for family in (FAMILIES[2], *FAMILIES[:2]):
        if len(results := [trial.holds for trial in found if trial.point.family == family]) > 1 and all(results):
            return f"for {family}"
    piecewise = any(
        part.op in ("abs", "min", "max", "if", "floor", "ceil", "sqrt", "mod") for part in subterms(equation)
    )
    found = list(trials(equation, fixed, each=10)) if piecewise else found
    agreeing = sum(trial.holds for trial in found)
    return "for some values" if agreeing and agreeing >= len(found) / (10 if piecewise else 3) else None


def other_reading(link: Link, term: Term, expand: Callable[[Term], Term]) -> str | None:
    fixed, taken = link.constants, link.place.declarations.numbers | counters(term)
    for name, (x, meaning) in _SPECIAL.items():
        if name not in taken and any(v.value == name for v in symbols(term)):
            with suppress(NoValue):
                if _mostly(term, {**fixed, name: x}) or (x is IMAGINARY and not any(trials(term, {**fixed, name: x}))):
                    return f"if {name} is {meaning}"
    if all(side.op == "+" and _CONSTANT in side.args for side in term.args):
        gap = Term("+", term.args[0], Term("neg", term.args[1]))
        elsewhere = substitute(
            gap, {v: variable(f"{v.value} ", v.op == "int") for v in gap.free if v.value not in fixed}
        )
        if _mostly(Term("=", gap, elsewhere), fixed):
            return "if C is an arbitrary constant"
    seen = {term}
    for reading, words in _readings(link, term):
        with suppress(NotationError):
            if (other := expand(link.under(reading))) not in seen and _mostly(other, fixed):
                return f"if {words}"
            seen.add(other)
    return None


def _mostly(equation: Term, fixed: Mapping[str, Value]) -> bool:
    results = [trial.holds for trial in trials(equation, fixed, each=2) if trial.point.family != FAMILIES[3]]
    return bool(results) and all(results)


def _readings(link: Link, term: Term) -> Iterator[tuple[Reading, str]]:
    functions, usual = {part.value.name for part in subterms(term) if is_known(part)}, link.reading
    flips = [frozenset[str](), *(frozenset([name]) for name in sorted(link.applied)), link.applied - usual.products]
    reaches = (0, -1, 1) if functions - {"binomial", "factorial"} else (0,)
    bases = (None, 2, 10) if functions & {"log", "ln"} else (None,)
    angles = (False, True) if functions & set(TRIGONOMETRIC) else (False,)
    for _, (flip, reach, base, degrees) in zip(
        range(MAX_READINGS), product(flips, reaches, bases, angles), strict=False
    ):
        words = [f"{name} is a {'function' if name in usual.products else 'factor'}" for name in sorted(flip)]
        words += [f"a function's argument reaches {'further' if reach > 0 else 'less far'}"] * abs(reach)
        words += [f"the logarithm has base {base}"] * bool(base) + ["angles are in degrees"] * degrees
        if words:
            yield Reading(usual.products ^ flip, reach, base, degrees, usual.families), " and ".join(words)


def inexact(link: Link, equation: Term) -> str | None:
    """Numbers are often rounded, or change their unit on the way."""
    fixed = link.constants
    decimals = any(token.kind == "number" and "." in token.text for tokens in link.tokens for token in tokens)
    point = next((trial.point for trial in trials(equation, fixed)), None)
    if point is None or (symbols(equation) - {x for x in equation.free if x.value in fixed} and not decimals):
        return None
    try:
        left, right = (_approximate(value(side, point)) for side in equation.args)
    except (NoValue, OverflowError):
        return "up to rounding"
    places = [len(t.text.partition(".")[2]) for tokens in link.tokens for t in tokens if "." in t.text]
    whole = all(part.op in ("num", "+", "*", "neg", "=") for part in subterms(equation)) and not decimals
    if not whole and abs(left - right) <= max(0.06 * max(abs(left), abs(right)), 10.0 ** -min(places, default=99)):
        exact = not decimals and all(side.op != "num" for side in equation.args) and _is_rational(equation, point)
        return None if exact else "up to rounding"
    if not whole and abs(left - right) < 1 and any(side.op == "num" for side in equation.args) and not decimals:
        return "up to rounding"
    ratios = {10.0**k for k in (2, 3, 6, 9)} | {60.0, 3600.0, 1024.0}
    if any(
        abs(abs(x) - ratio * abs(y)) <= 0.02 * abs(x) for ratio in ratios for x, y in ((left, right), (right, left))
    ):
        return "up to a change of unit"
    return None


def _is_rational(equation: Term, point: Mapping[str, Value]) -> bool:
    return holds(equation, point) is not None and all(isinstance(value(x, point), Fraction) for x in equation.args)


def _approximate(x: Value) -> float:
    return float(x if isinstance(x, Fraction) else iv.convert(x).mid)
