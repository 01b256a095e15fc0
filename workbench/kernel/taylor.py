"""Showing that a formula holds for all real values of a few unknowns, by Taylor forms on boxes that cover them.

The values are total, as in `laws`. An operator that leaves its domain, or has no expansion, has no known value.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import pairwise
from math import ceil
from typing import NamedTuple

from workbench.kernel import numbers
from workbench.kernel.domains import definedness
from workbench.kernel.evaluation import RELATIONS, Undefined, evaluate
from workbench.kernel.expansions import Expansions
from workbench.kernel.intervals import Interval, Undecided, exactly
from workbench.kernel.numbers import Number, enclosure, is_rational
from workbench.kernel.operators import NUMBER
from workbench.kernel.polynomials import MAX_DEGREE
from workbench.kernel.series import BITS, DEGREE, TaylorForm
from workbench.kernel.terms import UNIT, Term, conjuncts, spelled_out, unfold, when
from workbench.kernel.theories.arithmetic import factors

MAX_CUTS = 48  # of one unknown's piece
MAX_WORK = 50_000_000  # products of coefficients, roughly
NEARBY = Fraction(1, 1 << 20)  # the length of a piece on which a limit is taken
STRIDE = 16  # how much farther out an unbounded piece begins once it is cut
ORDERS = {1: (5, 18), 2: (3, 6), 3: (2, 3)}  # by the number of unknowns that move: at first, and after many cuts

Tick = Callable[[int], object]  # is told of the work done, and may raise


class Stretch(NamedTuple):
    """The values start + length·t for t in (0, 1]; if it is `unbounded`, length/t."""

    start: Number
    length: Fraction
    unbounded: bool = False
    marked: bool = True  # the start may be a point where the two sides touch, so exact values are worth their time
    cuts: int = 0

    def halves(self) -> tuple["Stretch", "Stretch"]:
        """They cover it. The first has its open end."""
        cuts = self.cuts + 1
        if self.unbounded:
            far = STRIDE * self.length
            return Stretch(0, far, True, True, cuts), Stretch(far, self.length - far, False, False, cuts)
        half = self.length / 2
        return Stretch(self.start, half, False, self.marked, cuts), Stretch(
            numbers.add(self.start, half), half, False, False, cuts
        )


class Unsettled(Undecided):
    """The formula is false on the box, or no form shows that it is true there."""

    def __init__(self, box: Mapping[Term, Stretch]) -> None:
        super().__init__("a formula that Taylor forms do not settle")
        self.box = box


@lru_cache(maxsize=1 << 12)
def _constant(term: Term) -> Number | bool | None:
    with suppress(Undefined, Undecided):
        return None if term.free else evaluate(term, {})
    return None


class TaylorBox:
    """Forms and truth values of terms, where each unknown runs through its piece."""

    def __init__(self, pieces: Mapping[Term, Stretch], equal: Mapping[Term, Term], slow: bool, tick: Tick) -> None:
        self._equal = equal
        moving = [piece for piece in pieces.values() if piece.length]
        first, last = ORDERS.get(len(moving), (2, 2))
        order = min(first + min((piece.cuts for piece in moving), default=0), last)
        exact = any(piece.marked for piece in pieces.values())
        self.forms = forms = Expansions(len(pieces), order, exact, slow, tick)
        self._known: dict[Term, TaylorForm | None] = {}
        for i, (unknown, piece) in enumerate(pieces.items()):
            power = forms.power_of(i, -DEGREE if piece.unbounded else DEGREE)
            self._known[unknown] = forms.total(forms.constant(piece.start), forms.within(exactly(piece.length), power))

    def form(self, term: Term) -> TaylorForm:
        """Raises Undecided if there is none."""
        if term not in self._known:
            self._known[term] = None
            self._known[term] = self._expand(term)
        if (form := self._known[term]) is None:
            raise Undecided(f"'{term.op}' has no Taylor form here")
        return form

    def _expand(self, term: Term) -> TaylorForm | None:
        forms, args = self.forms, term.args
        if (value := _constant(term)) is not None:
            return forms.constant(value)
        if longer := self._equal.get(term) or _longer(term):
            return self.form(longer)
        match term.op:
            case "+":
                return forms.total(*map(self.form, args))
            case "*":
                return reduce(forms.times, map(self.form, args))
            case "neg":
                return -self.form(args[0])
            case "/" if args[0] is UNIT and len(factors(args[1])) == 1:
                return forms.power(self.form(args[1]), Fraction(-1))
            case "/":
                return self.form(Term("*", args[0], *(Term("/", UNIT, factor) for factor in factors(args[1]))))
            case "sqrt":
                return forms.power(self.form(args[0]), Fraction(1, 2))
            case "^" if (
                is_rational(n := _constant(args[1])) and abs(n.numerator) <= MAX_DEGREE and DEGREE % n.denominator == 0
            ):
                return forms.power(self.form(args[0]), Fraction(n))
            case "^":
                return forms.exp(forms.times(self.form(args[1]), forms.log(self.form(args[0]))))
            case "exp" | "log" | "sin" | "cos" | "atan":
                return getattr(forms, term.op)(self.form(args[0]))  # type: ignore[no-any-return]
            case "abs":
                return self._greater(self.form(args[0]), -self.form(args[0]))
            case "max":
                return reduce(self._greater, map(self.form, args))
            case "min":
                return -reduce(self._greater, (-self.form(arg) for arg in args))
            case "if" if (test := self.truth(args[0])) is not None:
                return self.form(args[1 if test else 2])
        return None

    def _greater(self, x: TaylorForm, y: TaylorForm) -> TaylorForm:
        signs = self.forms.total(x, -y).signs()
        if not {-1, 1} <= signs:
            return y if -1 in signs else x
        return self.forms.within(Interval(*map(max, x.range(), y.range())))

    def truth(self, formula: Term) -> bool | None:
        """The value that it has throughout the box, if that can be told."""
        args = formula.args
        if (value := _constant(formula)) is not None:
            return bool(value)
        if longer := _longer(formula):
            return self.truth(longer)
        match formula.op:
            case "defined":
                return self.truth(definedness(args[0]))
            case "not":
                return None if (inner := self.truth(args[0])) is None else not inner
            case "and" | "or":
                return self._junction(args, formula.op == "or")
            case "implies":
                return self._junction((Term("not", args[0]), args[1]), True)
            case "iff":
                return self.truth(Term("if", args[0], args[1], Term("not", args[1])))
            case "if" if (test := self.truth(args[0])) is not None:
                return self.truth(args[1 if test else 2])
            case relation if relation in RELATIONS:
                with suppress(Undecided):
                    signs = self.forms.total(self.form(args[0]), -self.form(args[1])).signs()
                    values = {RELATIONS[relation](sign, 0) for sign in signs}
                    return values.pop() if len(values) == 1 else None
        return None

    def _junction(self, parts: Sequence[Term], decisive: bool) -> bool | None:
        result: bool | None = not decisive
        for part in parts:
            if (value := self.truth(part)) is decisive:
                return decisive
            result = None if value is None else result
        return result


def _longer(term: Term) -> Term | None:
    if term.has_matrices:
        return None
    if term.op == "call":
        return unfold(term, term.value.body) if term.value.body else None
    return spelled_out(term)


def slope_beside(body: Term, x: Term, at: Mapping[Term, Number], direction: int) -> Interval | None:
    """Where the difference quotient ends up as x comes to its value from one side; None if it has no limit there.

    `at` has a value for each variable, and for the body.
    """
    pieces = {x: Stretch(at[x], direction * NEARBY)} | {y: Stretch(at[y], Fraction(0)) for y in body.free - {x}}
    box = TaylorBox(pieces, {}, True, lambda _: None)
    if (defined := box.truth(Term("defined", body))) is False:
        return None
    forms = box.forms
    rise = forms.total(box.form(body), forms.constant(numbers.multiply(-1, at[body])))
    quotient = forms.times(rise, forms.within(exactly(direction / NEARBY), forms.power_of(0, -DEGREE)))
    if defined and all(m[0] > 0 and min(m) >= 0 for m in quotient.terms if any(m)):  # those terms tend to 0
        return forms.parted(quotient)[0]
    if defined and quotient.common[0] < 0 and max(quotient.common) <= 0:
        low, high = quotient.over(quotient.common).range()
        if not low <= 0 <= high:
            return None
    raise Undecided("a derivative that neither the chain rule nor a Taylor form settles")


def _pieces(marks: Sequence[Number]) -> Iterator[Stretch]:
    """They cover the real line: each mark, the way from it to the middle of either gap, and the two far ends."""
    far = Fraction(2 * ceil(max(max(-low, high) for low, high in (enclosure(x, BITS) for x in (1, *marks)))))
    stops: list[Number] = [-far, *sorted(marks, key=lambda x: enclosure(x, BITS).low), far]
    yield from (Stretch(mark, Fraction(0)) for mark in marks)
    for a, b in pairwise(stops):
        half = enclosure(numbers.subtract(b, a), BITS).high / 2
        if half > 0:
            unit = Fraction(2) ** (half.numerator.bit_length() - half.denominator.bit_length() - 4)
            yield from (Stretch(a, ceil(half / unit) * unit), Stretch(b, -ceil(half / unit) * unit))
    yield from (Stretch(0, far, True), Stretch(0, -far, True))


def cover(formula: Term, equations: Term, marks: Sequence[Term], tick: Tick) -> Term:
    """That the equations imply the formula; or raise Unsettled. Their left sides give way to their right sides.

    Each mark is an equation between an unknown and a constant, at which pieces begin.
    """
    equal = {x.args[0]: x.args[1] for x in conjuncts(equations) if x.op == "="}
    points: dict[Term, list[Number]] = {}
    for mark in marks:
        unknown, value = mark.args
        if mark.op != "=" or value.sort != NUMBER or not unknown.free:
            raise ValueError("a mark is an equation between an unknown and a constant")
        points.setdefault(unknown, []).append(evaluate(value, {}))
    pending: list[dict[Term, Stretch]] = [{}]
    while pending:
        pieces = pending.pop()
        box = TaylorBox(pieces, equal, False, tick)
        truth = box.truth(formula)
        if truth is None and box.forms.met_log_of_t:
            truth = TaylorBox(pieces, equal, True, tick).truth(formula)
        if truth:
            continue
        if truth is None and (waiting := [x for x in points if x not in pieces]):
            pending += [pieces | {waiting[0]: piece} for piece in _pieces(points[waiting[0]])]
            continue
        moving = [x for x, piece in pieces.items() if piece.length and piece.cuts < MAX_CUTS]
        if truth is False or not moving:
            raise Unsettled(pieces)
        unknown = min(moving, key=lambda x: pieces[x].cuts)
        pending += [pieces | {unknown: half} for half in reversed(pieces[unknown].halves())]
    return when(equations, formula)


def taylor(formula: Term, equations: Term, *marks: Term) -> Term:
    """A formula that `cover` finds true. An unknown is any term: what holds for all reals holds for its value."""
    work = 0

    def tick(products: int) -> None:
        nonlocal work
        if (work := work + products) > MAX_WORK:
            raise ValueError("the Taylor forms take too long")

    return cover(formula, equations, marks, tick)
