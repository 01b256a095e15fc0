"""Proving x >= y or x > y as one would on paper: by logarithms, derivatives and factors, down to what is plain.

Each strategy gets the comparison and the fact that denies it, and returns a contradiction or None.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from fractions import Fraction
from functools import partial
from itertools import islice

from workbench.kernel import numbers
from workbench.kernel.numbers import is_rational
from workbench.kernel.polynomials import ALWAYS, NEVER, ONE, Constraint, Poly
from workbench.kernel.terms import UNIT, ZERO, Term, compare, conjuncts, holds, minus, number, renamed
from workbench.kernel.theories.calculus import derivative
from workbench.kernel.theories.discrete import stirling_bounds
from workbench.kernel.theories.elementary import logarithm_of
from workbench.prover.analysis.boxes import solutions
from workbench.prover.analysis.context import Context
from workbench.prover.analysis.lemmas import clash, discharged, established, linear_clash, parts
from workbench.prover.analysis.rational import inverses_in, irreducibles, size_of
from workbench.prover.analysis.unknowns import elements, is_transcendental, replaced, unknowns
from workbench.prover.division import atoms_of, coefficient, degree_in
from workbench.prover.facts import Fact, Product, scaled
from workbench.prover.quotients import cancelling

PLAIN_EFFORT = 250
MAX_ANCHORS = 3  # points from which to follow the derivative, for one inequality


def shown(context: Context, comparison: Term, depth: int) -> Fact | None:
    """The fact that the comparison holds. `depth` is the number of derivatives that may be taken."""
    if -1 in context.signs(minus(*comparison.args)):
        return None
    return established(context.deduction, comparison, partial(refute, context, comparison, depth))


def refute(context: Context, comparison: Term, depth: int, denial: Fact) -> Fact | None:
    if end := plainly(context, comparison, denial):
        return end
    for strategy in (_by_pieces, _by_squares, _by_logarithms, _by_stirling, _by_isolation, _by_derivative, _by_factors):
        if end := strategy(context, comparison, depth, denial):
            return end
    return None


def plainly(context: Context, formula: Term, denial: Fact) -> Fact | None:
    if (attempt := (denial.formula, *context.known)) in context.failures:
        return None
    end = clash(context.deduction, denial, list(context.known.values())) or context.quickly(denial, effort=PLAIN_EFFORT)
    if end is None and context.taylor_effort and _is_for_taylor_forms(formula):
        end = context.by_taylor_forms(formula, denial, context.taylor_effort)
    if end is None:
        context.failures.add(attempt)
    return end


def _is_for_taylor_forms(formula: Term) -> bool:
    return len(unknowns(formula)) <= 2 and all(x.op in ("int", "real", "mean") for x in unknowns(formula))


def _instead(context: Context, other: Term, depth: int, *facts: Fact) -> Fact | None:
    """Show another comparison, from which the contradiction follows quickly."""
    fact = shown(context, other, depth)
    return fact and (linear_clash(context.deduction, [fact, *facts]) or context.quickly(fact, *facts))


def _by_pieces(context: Context, comparison: Term, depth: int, denial: Fact) -> Fact | None:
    """Take an abs, a min or a max apart."""
    corners = (x for x in elements(comparison) if x.op == "abs" or (x.op in ("min", "max") and len(x.args) == 2))
    if (corner := next((x for x in corners if x.free), None)) is None:
        return None
    x, y = corner.args if corner.op != "abs" else (corner.args[0], Term("neg", corner.args[0]))

    def refute_side(side: Context, above: bool) -> Fact | None:
        return _instead(side, replaced(comparison, {corner: x if above == (corner.op != "min") else y}), depth, denial)

    return context.split(x, y if corner.op != "abs" else ZERO, refute_side)


def _by_logarithms(context: Context, comparison: Term, depth: int, denial: Fact) -> Fact | None:
    """Compare the logarithms of the two sides, if that brings an exponent down."""
    deduction = context.deduction
    sides = _two_terms(context, comparison) or comparison.args
    (first, first_positive), (second, second_positive) = map(logarithm_of, sides)
    logarithms = compare(first, comparison.op, second)
    if _exponentials(logarithms) >= _exponentials(comparison):
        return None
    for condition in conjuncts(first_positive, second_positive):
        if (positive := shown(context, condition, 0)) is None:
            return None
        context = context.knowing({condition: positive})
    if (fact := shown(context, logarithms, depth)) is None:
        return None
    law = deduction.law("logarithms", *sides)
    return clash(deduction, law, [denial, fact, *context.known.values()]) or context.algebraically(law, denial, fact)


def _two_terms(context: Context, comparison: Term) -> tuple[Term, Term] | None:
    """If all summands cancel but two, as in 1 - x >= 1 - y: the greater of those, and the lesser."""
    left = Counter[Poly]()
    terms = {}
    for sign, term in _summands(minus(*comparison.args)):
        terms[poly := context.deduction.poly(term)] = term
        left[poly] += sign
    if sorted(filter(None, left.values())) != [-1, 1]:
        return None
    return terms[max(left, key=left.__getitem__)], terms[min(left, key=left.__getitem__)]


def _summands(term: Term, sign: int = 1) -> Iterator[tuple[int, Term]]:
    if term.op in ("+", "neg"):
        for arg in term.args:
            yield from _summands(arg, sign if term.op == "+" else -sign)
    elif term is not ZERO:
        yield sign, term


def _by_squares(context: Context, comparison: Term, depth: int, denial: Fact) -> Fact | None:
    """Compare the squares of the two sides, if one of them is a square root."""
    if all(side.op != "sqrt" for side in comparison.args):
        return None
    squares = (side.args[0] if side.op == "sqrt" else Term("^", side, number(2)) for side in comparison.args)
    greater = shown(context, compare(comparison.args[0], ">="), 0)
    return greater and _instead(context, Term(comparison.op, *squares), depth, greater, denial)


def _by_stirling(context: Context, comparison: Term, depth: int, denial: Fact) -> Fact | None:
    """Put a bound in the place of the logarithm of each factorial, and of those that make up a binomial."""
    deduction = context.deduction
    logs = [x for x in elements(comparison) if x.op == "log" and x.args[0].op in ("factorial", "binomial")]
    if not logs:
        return None
    tight = [sample for sample in context.samples if context.sign(minus(*comparison.args), sample) == 0]
    for n, value in tight[0].items() if tight else ():  # the bounds are never met, so such a case is taken apart
        if n.op == "int" and is_rational(value) and context.signs(minus(n, number(value))) == {0, 1}:

            def refute_side(side: Context, later: bool) -> Fact | None:
                return refute(side, comparison, depth, denial) if later else side.quickly(denial)

            return context.split(n, number(value + 1), refute_side)
    if logs[0].args[0].op == "binomial":
        top, bottom = logs[0].args[0].args
        n_log, k_log, rest_log = (Term("log", Term("factorial", x)) for x in (top, bottom, minus(top, bottom)))
        return _instead(
            context, replaced(comparison, {logs[0]: minus(n_log, Term("+", k_log, rest_log))}), depth, denial
        )
    (n,) = logs[0].args[0].args
    (atom,) = atoms_of(deduction.poly(logs[0]))
    poly = deduction.poly(minus(*comparison.args))
    if (weight := coefficient(poly, atom, 1)).degree or degree_in(poly, atom) != 1:
        return None
    bound = Term("*", number(weight.offset), stirling_bounds(n)[weight.offset < 0])
    law = discharged(deduction.law("stirling", n), context.quickly)
    weaker = compare(Term("+", deduction.term(coefficient(poly, atom, 0)), bound), comparison.op)
    return law and _instead(context, weaker, depth, *parts(law), denial)


def _exponentials(term: Term) -> int:
    return sum(x.op == "exp" or (x.op == "^" and bool(x.args[1].free)) for x in elements(term) if x.free)


def _by_isolation(context: Context, comparison: Term, depth: int, denial: Fact) -> Fact | None:
    """Divide by what multiplies the one log or atan, so that the derivative has none."""
    deduction = context.deduction
    poly = deduction.poly(minus(*comparison.args))
    inner = [atom for atom in atoms_of(poly) if is_transcendental(deduction.atoms[atom])]
    if (
        not depth
        or len(inner) != 1
        or deduction.atoms[inner[0]].op not in ("log", "atan")
        or degree_in(poly, inner[0]) > 1
    ):
        return None
    factor = deduction.term(coefficient(poly, inner[0], 1))
    signs = context.signs(factor) - {0}
    if not factor.free or signs not in ({1}, {-1}):
        return None
    size, alone = (x if signs == {1} else Term("neg", x) for x in (factor, deduction.atoms[inner[0]]))
    if (positive := shown(context, compare(size, ">"), 0)) is None:
        return None
    context = context.knowing({compare(size, ">"): positive})
    quotient = Term("+", alone, Term("/", deduction.term(coefficient(poly, inner[0], 0)), size))
    fact = shown(context, compare(quotient, comparison.op), depth)
    return fact and _by_identity(context, [positive, fact], [denial])


def _by_identity(context: Context, left: list[Fact], right: list[Fact], root: Poly = ONE) -> Fact | None:
    """A contradiction, if the two products cancel as rational functions once they have the right weights."""
    deduction = context.deduction
    products = [
        Product(1, square, tuple(fact for fact in facts if isinstance(fact.formula, Constraint)))
        for square, facts in ((root, left), (ONE, right))
    ]
    sizes = [abs(size_of(deduction, product.poly)) for product in products]
    if not all(sizes):
        return None
    both = deduction.add([p._replace(weight=1 / size) for p, size in zip(products, sizes, strict=True)])
    if not isinstance(both.formula, Constraint):
        return both if both.formula == NEVER else None
    inverses = []
    for u in inverses_in(deduction, both.poly):
        if (equation := discharged(deduction.law("meaning", deduction.atoms[u]), context.algebraically)) is None:
            return None
        inverses.append((u, coefficient(equation.poly, u, 1), equation))
    multiples = cancelling(deduction, both.poly, inverses)
    return None if multiples is None else linear_clash(deduction, [deduction.add([scaled(both, 1), *multiples])])


def _by_factors(context: Context, comparison: Term, depth: int, denial: Fact) -> Fact | None:
    """Settle the sign of each factor above and below the fraction bar."""
    deduction, strict = context.deduction, comparison.op == ">"
    _, factors = irreducibles(deduction, deduction.poly(minus(*comparison.args)))
    if list(factors.values()) in ([], [1]):
        return None
    root, above, below = ONE, list[Fact](), list[Fact]()
    for factor, n in sorted(factors.items(), key=lambda item: (item[0].degree, len(item[0]))):
        if n > 0 and not strict:
            root, n = deduction.times(root, factor ** (n // 2)), n % 2
        if not n:
            continue
        term = deduction.term(factor)
        if {1, -1} <= (signs := context.signs(term)):
            return context.split(term, ZERO, lambda side, _: refute(side, comparison, depth, denial))
        signed = compare(Term("neg", term) if -1 in signs else term, ">" if strict or n < 0 else ">=")
        if (fact := shown(context, signed, depth)) is None:
            return None
        context = context.knowing({signed: fact} if n < 0 else {})
        (above if n > 0 else below).extend([fact] * abs(n))
    return _by_identity(context, above, [denial, *below], root)


def _by_derivative(context: Context, comparison: Term, depth: int, denial: Fact) -> Fact | None:
    """The difference is not negative at some point, and does not fall on the way from there."""
    f = minus(*comparison.args)
    if not depth or not is_transcendental(f):
        return None
    for x, anchor, touches in islice(_anchors(context, f), MAX_ANCHORS):
        strict = comparison.op == ">"
        start = shown(context, compare(replaced(f, {x: anchor}), ">" if strict and not touches else ">="), depth - 1)
        if start is None:
            continue
        along = partial(_along, f=f, x=x, anchor=anchor, strict=strict and touches, depth=depth, ends=[start, denial])
        if end := context.split(x, anchor, along):
            return end
    return None


def _as_function(f: Term, x: Term) -> tuple[Term, Term]:
    """A real variable, and f with that in the place of the unknown x."""
    variable = renamed(x if x.op == "real" else Term("real", value="t"), replaced(f, {x: ZERO}))
    return variable, replaced(f, {x: variable})


def _anchors(context: Context, f: Term) -> Iterator[tuple[Term, Term, bool]]:
    """An unknown, a value of it from which f seems to rise either way, and whether f seems to be 0 there."""
    found: list[tuple[bool, bool, int, Term, Term, bool]] = []
    for x in unknowns(f):
        variable, body = _as_function(f, x)
        slope = derivative(Term("diff", variable, x, body)).value
        rising = [context.sign(slope, sample) for sample in context.samples]
        bounds = (c for h in context.known for c in solutions(context.deduction, h, x))
        others = (y for y in unknowns(f) if y is not x)
        for anchor in dict.fromkeys((ZERO, UNIT, number(Fraction(1, 2)), *bounds, *others)):
            sides = (context.sign(minus(x, anchor), sample) for sample in context.samples)
            if all(map(_agree, sides, rising)):
                there = context.signs(replaced(f, {x: anchor}))
                if there <= {0, 1}:
                    found.append((1 in there, is_transcendental(slope), len(found), x, anchor, 0 in there))
    return ((x, anchor, touches) for *_, x, anchor, touches in sorted(found))


def _agree(x: int | None, y: int | None) -> bool:
    return x is not None and y is not None and x * y >= 0


def _along(
    context: Context, above: bool, *, f: Term, x: Term, anchor: Term, strict: bool, depth: int, ends: list[Fact]
) -> Fact | None:
    """The mean value theorem between the anchor and x, on one side."""
    deduction = context.deduction
    low, high = (anchor, x) if above else (x, anchor)
    apart = compare(high, ">" if strict else ">=", low)
    if (length := established(context.deduction, apart, context.quickly)) is None:
        return None
    variable, body = _as_function(f, x)
    point = Term("mean", variable, low, high, body)
    slope, smooth, _, _ = derivative(Term("diff", variable, point, body))
    context = context.knowing({apart: length})
    if (law := discharged(deduction.law("mean-value", point), context.quickly)) is None or len(parts(law)) < 3:
        return None
    after, before, *rest = parts(law)  # the rest: the theorem's equation, then that the point is no end
    inner = _between(context, x, point, {compare(point, ">=", low): after, compare(high, ">=", point): before})
    if deduction.formula(holds(smooth)) != ALWAYS:
        if (theorem := discharged(rest[0], partial(plainly, inner, holds(smooth)))) is None:
            return None
        rest = parts(theorem)
    if strict:
        if (inside := discharged(rest[-1], context.quickly)) is None:
            return None
        bounds = compare(point, ">", low), compare(high, ">", point)
        inner = _between(context, x, point, dict(zip(bounds, parts(inside), strict=True)))
    rising = shown(inner, compare(slope if above else Term("neg", slope), apart.op), depth - 1)
    if rising is None:
        return None
    factors = tuple(fact for fact in (rising, length) if isinstance(fact.formula, Constraint))
    return linear_clash(deduction, [deduction.add([Product(1, ONE, factors)]), *factors, rest[0], *ends])


def _between(context: Context, x: Term, point: Term, bounds: dict[Term, Fact]) -> Context:
    """The context of a point between the anchor and x. It takes the place of x in the hypotheses that carry over."""
    both, low, high = context.knowing(bounds), point.args[1], point.args[2]
    known = {h: fact for h, fact in both.known.items() if x not in unknowns(h)}
    samples = []
    for i, sample in enumerate(context.samples):
        ends, weight = (context.value(low, sample), context.value(high, sample)), Fraction(1 + 3 * i % 7, 8)
        if ends[0] is not None and ends[1] is not None:
            samples.append({**sample, point: numbers.dot(ends, (weight, 1 - weight))})
    both = replace(both, samples=samples)
    for h in (h for h in context.known if x in unknowns(h) and h.op in ("<", "<=", ">", ">=")):
        sides = [replaced(side, {x: point}) for side in (h.args if ">" in h.op else h.args[::-1])]
        for moved in (compare(sides[0], relation, sides[1]) for relation in (">", ">=")[h.op.endswith("=") :]):
            if -1 not in both.signs(minus(*sides)) and (
                fact := established(context.deduction, moved, both.algebraically)
            ):
                known[moved] = fact
                break
    return replace(both, known=known)
