"""What a reader wants to know beyond the verdict: which values clash, what would mend a claim, what it never needed."""

from collections import Counter
from collections.abc import Iterator
from fractions import Fraction

from workbench.kernel.domains import domain
from workbench.kernel.evaluation import evaluate
from workbench.kernel.numbers import floor
from workbench.kernel.polynomials import Poly, Rational, total
from workbench.kernel.terms import COMPARISONS, Claim, Term, is_integer, number, substitute, unfold
from workbench.kernel.values import Point
from workbench.prover.budget import Budget
from workbench.prover.decision import decide_within
from workbench.prover.division import atoms_of, coefficient, degree_in
from workbench.prover.factors import factored
from workbench.prover.facts import Deduction
from workbench.prover.writing import product_of, written

MAX_TERMS = 60  # of a difference that is worth reading


def decisive(formula: Term, point: Point) -> Iterator[Term]:
    """The comparisons that give a formula its value at a point where it has one."""
    op, args = formula.op, formula.args
    if op in (*COMPARISONS, "even", "odd"):
        yield formula
    elif op == "call":
        yield from decisive(unfold(formula, formula.value.body), point)
    elif op == "if":
        yield from decisive(args[1 if evaluate(args[0], point) else 2], point)
    elif op == "implies":
        yield from decisive(args[1 if evaluate(args[0], point) else 0], point)
    elif op != "defined":
        settling = (arg for arg in args if op in ("and", "or") and evaluate(arg, point) == (op == "or"))
        for arg in [first] if (first := next(settling, None)) else args:
            yield from decisive(arg, point)


def undefined_part(term: Term, point: Point) -> tuple[Term, Term]:
    """The innermost part that leaves the term without a value at the point, and the condition that it needs."""
    parts, needs = list(term.args), domain(term)
    if term.op == "if" and _has_value(parts[0], point):
        parts = [parts[1 if evaluate(parts[0], point) else 2]]
    elif term.op == "call":
        needs = unfold(term, term.value.domain)
        parts.append(needs)
        if term.value.body and _has_value(needs, point) and evaluate(needs, point):
            parts.append(unfold(term, term.value.body))
    elif term.op == "sum":
        index, *parts, body = parts
        needs = Term("and", *map(is_integer, parts))
        if _has_value(needs, point) and evaluate(needs, point):
            low, high = (floor(evaluate(bound, point)) for bound in parts)
            summands = (substitute(body, {index: number(k)}) for k in range(low, high + 1))
            parts = [next(summand for summand in summands if not _has_value(summand, point))]
    for part in parts:
        if not _has_value(part, point):
            return undefined_part(part, point)
    if needs.op == "and" and term.op != "call":
        needs = next(condition for condition in needs.args if not evaluate(condition, point))
    return term, needs


def _has_value(term: Term, point: Point) -> bool:
    return bool(evaluate(Term("defined", term), point))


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
