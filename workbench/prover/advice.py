"""What a reader wants to know beyond the verdict: which values clash, what would mend a claim, what it never needed."""

from collections import Counter
from collections.abc import Iterable, Iterator
from fractions import Fraction

from workbench.kernel.domains import admits, definedness, domain
from workbench.kernel.evaluation import evaluate
from workbench.kernel.numbers import floor
from workbench.kernel.operators import MATRIX, NUMBER, TRUTH
from workbench.kernel.polynomials import Poly, Rational, total
from workbench.kernel.terms import UNIT, Claim, Term, all_of, body_at, compare, holds, is_integer, unfold
from workbench.kernel.values import Point
from workbench.notation.text import number_term, operands
from workbench.prover.budget import Budget
from workbench.prover.decision import decide_within
from workbench.prover.division import atoms_of, coefficient, degree_in
from workbench.prover.factors import factored
from workbench.prover.facts import Deduction
from workbench.prover.sizes import is_plain
from workbench.prover.writing import product_of, written

MAX_TERMS = 60  # of a difference that is worth reading
_CONNECTIVES = ("and", "or", "not", "iff")


def decisive(formula: Term, point: Point) -> Iterator[Term]:
    """The comparisons and predicates that give a formula its value at a point where it has one."""
    op, args = formula.op, formula.args
    if op == "call":
        yield from decisive(unfold(formula, formula.value.body), point)
    elif op == "if":
        yield from decisive(args[1 if evaluate(args[0], point) else 2], point)
    elif op == "implies":
        yield from decisive(args[1 if evaluate(args[0], point) else 0], point)
    elif op in ("forall", "exists"):
        settling = (body for body in bodies(formula, point) if evaluate(body, point) == (op == "exists"))
        yield from decisive(first, point) if (first := next(settling, None)) else ()
    elif op in _CONNECTIVES:
        settling = (arg for arg in args if op in ("and", "or") and evaluate(arg, point) == (op == "or"))
        for arg in [first] if (first := next(settling, None)) else args:
            yield from decisive(arg, point)
    elif op != "defined":
        yield formula


def bodies(binder: Term, point: Point) -> Iterator[Term]:
    first, last = (floor(evaluate(bound, point)) for bound in binder.outside)
    return (body_at(binder, number_term(k)) for k in range(first, last + 1))


def undefined_part(term: Term, point: Point) -> tuple[Term, Term | None]:
    """The innermost part that leaves the term without a value at the point, and the condition that it needs."""
    parts, needs = _needed_parts(term, point)
    for part in parts:
        if not _has_value(part, point):
            return undefined_part(part, point)
    if needs and needs.op == "and" and term.op != "call":
        needs = next(condition for condition in needs.args if not evaluate(holds(condition), point))
    return term, needs


def _needed_parts(term: Term, point: Point) -> tuple[Iterable[Term], Term | None]:
    """The parts that are evaluated on the way to the term, in order, and its own condition if that can be written."""
    if term.op == "if" and _has_value(test := term.args[0], point):
        return [term.args[1 if evaluate(test, point) else 2]], None
    if term.op == "call":
        inside = admits(term)
        body = [unfold(term, term.value.body)] if term.value.body and evaluate(holds(inside), point) else []
        return [*term.args, inside, *body], inside
    if term.operator.unrolled:
        whole_bounds = all_of(*map(is_integer, term.outside))
        return bodies(term, point) if evaluate(holds(whole_bounds), point) else term.outside, whole_bounds
    if term.op in ("diff", "grad"):
        return [term.args[1], body_at(term, term.args[1])], None
    if term.operator.binds:  # over outcomes
        surely = Term("Pr", *term.args[:2], all_of(*map(definedness, term.scope)))
        return [], compare(surely, "=", UNIT)
    return operands(term), domain(term)


def _has_value(term: Term, point: Point) -> bool:
    return term.sort not in (NUMBER, TRUTH, MATRIX) or bool(evaluate(Term("defined", term), point))


def is_algebraic(equation: Term) -> bool:
    """Whether the difference of its sides is worth factoring: an equation in plain numbers."""
    return bool(equation.free) and is_plain(Claim((), equation))


def difference(equation: Term, budget: Budget) -> Term | None:
    """The left side less the right, over one denominator and factored, if that is short."""
    algebra = Deduction(budget)
    top = algebra.poly(equation.args[0]) - algebra.poly(equation.args[1])
    bottom: list[tuple[Poly, int]] = []
    while inverses := [atom for atom in atoms_of(top) if algebra.atoms[atom].op == "/"]:
        u = inverses[-1]
        d, k = algebra.poly(algebra.atoms[u].args[1]), degree_in(top, u)
        top = total(algebra.times(coefficient(top, u, j), d ** (k - j)) for j in range(k + 1))
        bottom.append((d, -k))
    if not 0 < len(top) <= MAX_TERMS:
        return None
    weight: Rational = Fraction(1)
    exponents: Counter[Poly] = Counter()
    for poly, k in [(top, 1), *bottom]:
        content, factors = factored(poly)
        weight *= Fraction(content) ** k
        exponents.update({factor: k * exponent for factor, exponent in factors})
    above, below = (
        [written(algebra, factor) for factor in sorted(side.elements(), key=lambda p: (len(p), sorted(p)))]
        for side in (+exponents, -exponents)
    )
    if not below:
        return product_of(weight, above)
    return Term("/", product_of(weight.numerator, above), product_of(weight.denominator, below))


def needed(claim: Claim, used: tuple[int, ...], budget: Budget) -> tuple[tuple[int, ...], bool]:
    """Hypotheses that prove the claim, out of some that do; and whether each was shown to be indispensable."""
    kept, minimal = list(used), True
    for i in reversed(used):
        rest = [j for j in kept if j != i]
        outcome = decide_within(Claim(tuple(claim.hypotheses[j] for j in rest), claim.goal), budget.share(0.5))
        kept = rest if outcome.verdict == "proved" else kept
        minimal &= outcome.verdict != "unknown"
    return tuple(kept), minimal
