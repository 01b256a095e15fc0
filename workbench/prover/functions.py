"""Instances of the kernel's laws for sums, powers with variable exponents and opaque functions."""

from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import combinations, count, permutations
from typing import NamedTuple

from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Real, Undecided, enclosure, is_rational
from workbench.kernel.polynomials import ALWAYS, NEVER, ONE, Poly, constant
from workbench.kernel.surds import Exact, Surd
from workbench.kernel.terms import COMPARISONS, Claim, Term, all_of, compare, is_integer, number, subterms, when
from workbench.notation import to_text
from workbench.prover.branch import Branch, has_many_cases
from workbench.prover.division import atoms_of, coefficient, composed, degree_in, monomial
from workbench.prover.facts import Deduction, Fact

MAX_INSTANCES = 90  # on one branch
PLACES = 10**15  # a constant is known to the search within one part in this
MAX_EXPONENT = 200  # that is sought for a power's value
MAX_SHIFT = 24  # summands or factors taken off one sum or power
# Their own laws fix their values, or other tactics relate them.
_KNOWN = ("/", "^", "floor", "min", "max", "abs", "if", "gap", "indicator", "exp", "log", "mean")
_UNBOUNDED = ("exp", "^", "factorial", "binomial", "isprime")  # in the work that a value takes
_BY_ARGUMENTS = ("sin", "cos", "atan", "factorial", "binomial", "gcd", "lcm")


class Law(NamedTuple):
    name: str
    terms: tuple[Term, ...]


def is_exponential(term: Term) -> bool:
    return term.op == "^" and bool(term.args[1].free)


def first_new(branch: Branch, laws: Iterable[Law]) -> Fact | None:
    """The first of the instances that says something, and that the branch has not had."""
    if sum(isinstance(key, Law) for key in branch.done) >= MAX_INSTANCES:
        return None
    facts = (branch.deduction.law(law.name, *law.terms) for law in laws if branch.first_time(law))
    return next((fact for fact in facts if fact.formula != ALWAYS), None)


def instantiate(branch: Branch) -> Fact | None:
    """A law that relates two atoms of the branch, or an atom to a simpler one."""
    terms = [branch.deduction.atoms[atom] for atom in branch.atoms]
    sources = _constants, _sums, _powers, _arguments, _calls
    return first_new(branch, (law for source in sources for law in source(branch, terms)))


def bound_powers(branch: Branch) -> Fact | None:
    terms = (branch.deduction.atoms[atom] for atom in branch.atoms)
    waiting = (x for x in terms if has_many_cases(x) or (is_exponential(x) and branch.deduction.postpones(x)))
    power = next((x for x in waiting if branch.first_time(("bounded", x))), None)
    return branch.deduction.law("meaning", power) if power else None


def pin_exponents(branch: Branch) -> Fact | None:
    """Where a power of a whole number has a known value, compare it with the constant powers on either side."""
    return first_new(branch, _neighbours(branch))


def _neighbours(branch: Branch) -> Iterator[Law]:
    for x in filter(is_exponential, map(branch.deduction.atoms.__getitem__, branch.atoms)):
        base, exponent, value = (_value(branch, term) for term in (*x.args, x))
        if exponent.degree and not (base.degree or value.degree) and base.offset >= 2:
            above = next(k for k in count(1) if k == MAX_EXPONENT or base.offset**k > value.offset)
            yield Law("power-order", (x.args[0], number(above), *x.args))
            yield from (Law("power-order", (*x.args, x.args[0], number(k))) for k in (above - 1, above - 2) if k > 0)


def sign_powers(branch: Branch) -> Fact | None:
    """Of the laws of exp and of variable powers, the parts that seldom bring cases: it is positive, and whole."""
    deduction = branch.deduction
    for x in map(deduction.atoms.__getitem__, branch.atoms):
        wanted = [deduction.formula(law) for law in _plain_laws(deduction, x)]
        for formula in (f for f in wanted if f != ALWAYS and branch.first_time((x, f))):
            law = deduction.law("meaning", x)
            if formula in law.parts:
                return law.part(law.parts.index(formula))
    return None


def _plain_laws(deduction: Deduction, x: Term) -> Iterator[Term]:
    if x.op == "exp":
        yield compare(x, ">")
    elif is_exponential(x):
        b, e = x.args
        if all(deduction.integral(deduction.poly(arg)) for arg in x.args):
            yield when(all_of(is_integer(b), is_integer(e), compare(e, ">=")), is_integer(x))
        if not b.free or not deduction.integral(deduction.poly(e)):
            yield when(compare(b, ">"), compare(x, ">"))


def _value(branch: Branch, term: Term) -> Poly:
    return branch.reduced(branch.deduction.poly(term))


def shift_between(branch: Branch, x: Term, y: Term) -> int | None:
    """x - y, if that is a small integer on this branch."""
    gap = _value(branch, x) - _value(branch, y)
    return int(gap.offset) if not gap.degree and gap.offset.denominator == 1 and gap.offset <= MAX_SHIFT else None


def _constants(branch: Branch, terms: list[Term]) -> Iterator[Law]:
    """The value of each constant, or bounds on it; and the truth of a comparison of constants, however close."""
    deduction, irrational = branch.deduction, False
    for x in terms:
        if not x.free and branch.first_time(x):
            with suppress(Undefined, Undecided):
                value = evaluate(x, {}, deduction.budget.spend)
                if is_rational(value):
                    yield Law("value", (x,))
                elif isinstance(value, Surd) and x.op in _BY_ARGUMENTS:
                    yield Law("evaluation", (compare(x, "=", _in_roots(value)),))
                elif isinstance(value, Real):
                    low, high = (Fraction(end * PLACES // 1, PLACES) for end in enclosure(value, 64))
                    below, above = number(low - Fraction(1, PLACES)), number(high + Fraction(2, PLACES))
                    bounds = all_of(compare(below, "<", x), compare(x, "<", above))
                    yield from [Law("evaluation", (bounds,))] if evaluate(bounds, {}) else []
        irrational |= not x.free
    for term, formula in list(deduction.formulas.items()) if irrational else ():
        if not term.free and term.op in COMPARISONS and formula not in (ALWAYS, NEVER) and branch.first_time(term):
            with suppress(Undefined, Undecided):
                yield Law("evaluation", (term if evaluate(term, {}, deduction.budget.spend) else Term("not", term),))


def unreachable_constants(claim: Claim) -> Iterator[str]:
    """A note on the first constant that is past the limits of the arithmetic, if there is one."""
    for x in (x for x in subterms(*claim.hypotheses, claim.goal) if not x.free and x.op in _UNBOUNDED):
        try:
            value = evaluate(x, {})
            if isinstance(value, Real):
                enclosure(value, 64)
        except Undefined:
            continue
        except Undecided as limit:
            yield f"{to_text(x)} is out of reach, as {limit}."
            return


def _in_roots(x: Exact) -> Term:
    if not isinstance(x, Surd):
        return number(x)
    return Term("+", _in_roots(x.a), Term("*", _in_roots(x.b), Term("sqrt", _in_roots(x.r))))


def _antidifference(deduction: Deduction, total: Term) -> Poly | None:
    """F with F(k) - F(k - 1) equal to the summand, if that is a polynomial in k once inner sums are closed."""
    index, _, _, body = total.args
    rest, k = deduction.poly(body), atoms_of(deduction.poly(index))[0]
    for atom in atoms_of(rest):
        if atom != k and index in (inner := deduction.atoms[atom]).free:
            if inner.op != "sum" or (closed := _antidifference(deduction, inner)) is None:
                return None
            j, low, high = (deduction.poly(arg) for arg in inner.args[:3])
            top, bottom = (composed(closed, atoms_of(j)[0], end) for end in (high, low - ONE))
            rest = composed(rest, atom, top - bottom)
    result = Poly()
    for power in range(degree_in(rest, k) + 1, 0, -1):
        deduction.budget.spend(len(rest) * power / 20)
        step = (coefficient(rest, k, power - 1) * monomial(k) ** power).scaled(Fraction(1, power))
        result, rest = result + step, rest - step + composed(step, k, monomial(k) - ONE)
    return result


def _sums(branch: Branch, terms: list[Term]) -> Iterator[Law]:
    sums = [term for term in terms if term.op in ("sum", "prod")]
    for x in sums:
        if x.op == "sum" and (antidifference := _antidifference(branch.deduction, x)) is not None:
            yield Law("telescope", (x, branch.deduction.term(antidifference)))
    for gap, other in permutations((term for term in terms if term.op == "gap"), 2):
        if gap.args[0].args[::3] == other.args[0].args[::3]:  # the same index and summand
            yield Law("summand", (other.args[0], gap))
    for x, y in permutations(sums, 2):
        if (x.op, *x.args[::3]) == (y.op, *y.args[::3]) and (shift_between(branch, x.args[2], y.args[2]) or 0) > 0:
            yield Law("meaning", (x,))
    for x in sums:
        _, low, high, _ = x.args
        length = _value(branch, high) - _value(branch, low) + ONE
        if shift_between(branch, high, low) is not None or (length.degree and branch.positive(ONE - length)):
            yield Law("meaning", (x,))


def _powers(branch: Branch, terms: list[Term]) -> Iterator[Law]:
    deduction = branch.deduction
    powers = list(filter(is_exponential, terms))
    # An exponent's own parity is an equation, which would raise its degree again at each rewriting.
    tame = (x for x in powers if _value(branch, x.args[1]).degree <= 2 or is_simplified(branch, x.args[1]))
    yield from _rewritten(branch, tame)
    for x, y in permutations(powers, 2):
        (base, m), (other, n) = x.args, y.args
        if shift_between(branch, base, other) == 0 and (shift := shift_between(branch, m, n) or 0) > 0:
            yield Law("exponent-sum", (base, n, number(shift)))
    for x in powers:
        base, exponent = x.args
        b, e = deduction.poly(base), deduction.poly(exponent)
        for atom in atoms_of(b):
            if b == monomial(atom) and (inner := deduction.atoms[atom]).op == "^":
                yield Law("tower", (*inner.args, exponent))
        if factors := _factors(b):
            yield Law("base-product", (*map(deduction.term, factors), exponent))
        if summands := _summands(e):
            yield Law("exponent-sum", (base, *map(deduction.term, summands)))


def _factors(base: Poly) -> tuple[Poly, Poly] | None:
    if len(base) != 1:
        return None
    ((m, c),) = base.items()
    if len(m) + (c != 1) > 1:
        return monomial(m[0]), Poly({m[1:]: c})
    if not m and c.denominator > 1:
        return (constant(c.numerator), constant(Fraction(1, c.denominator))) if c.numerator != 1 else None
    prime = next((p for p in range(2, 100) if not m and c % p == 0 and c != p), None)
    return (constant(prime), constant(c // prime)) if prime else None


def _summands(exponent: Poly) -> tuple[Poly, Poly] | None:
    if 0 < exponent.offset <= MAX_SHIFT:
        return exponent - constant(exponent.offset), constant(exponent.offset)
    m = max(exponent)
    first = Poly({m: 1 if 1 < exponent[m] <= MAX_SHIFT else exponent[m]})
    return (first, exponent - first) if (exponent - first).degree else None


def _rewritten(branch: Branch, terms: Iterable[Term]) -> Iterator[Law]:
    """Each function at what its arguments are on this branch."""
    deduction = branch.deduction
    for x in terms:
        written = [deduction.poly(arg) for arg in x.args]
        if (values := [branch.reduced(poly) for poly in written]) != written:
            yield Law("congruence", (x, Term(x.op, *map(deduction.term, values))))


def _arguments(branch: Branch, terms: list[Term]) -> Iterator[Law]:
    """Only where they get no more involved: a divisor's own laws rewrite its arguments as products."""
    simple = (x for x in terms if x.op in _BY_ARGUMENTS and all(is_simplified(branch, arg) for arg in x.args))
    return _rewritten(branch, (x for x in simple if not _is_circular(branch, x)))


def _is_circular(branch: Branch, term: Term) -> bool:
    """gcd(n, 6) = 2 makes n twice a quotient by that gcd. One rewriting shows the factor 2; more would never end."""
    atoms = (branch.deduction.atoms[atom] for atom in atoms_of(*(_value(branch, arg) for arg in term.args)))
    return any(_divisors_in(*x.args) for x in _divisors_in(*atoms))


def _divisors_in(*terms: Term) -> list[Term]:
    return [x for x in subterms(*terms) if x.op in ("gcd", "lcm")]


def is_simplified(branch: Branch, term: Term) -> bool:
    return _value(branch, term).degree <= branch.deduction.poly(term).degree


def _calls(branch: Branch, terms: list[Term]) -> Iterator[Law]:
    """Functions that the algebra knows by their laws alone."""
    functions = (
        term for term in terms if term.args and term.op not in (*_KNOWN, *_BY_ARGUMENTS) and not term.operator.binds
    )
    for x, y in combinations(functions, 2):
        if (x.op, x.value, len(x.args)) == (y.op, y.value, len(y.args)):
            yield Law("congruence", (x, y))
