"""Sums whose terms have rational ratios, by Gosper's and Zeilberger's algorithms. The law `telescope` checks them."""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import reduce
from itertools import combinations
from weakref import WeakKeyDictionary

from workbench.kernel.polynomials import ONE, Poly, constant
from workbench.kernel.terms import (
    UNIT,
    ZERO,
    Term,
    body_at,
    compare,
    minus,
    number,
    substitute,
    subterms,
    unfold,
)
from workbench.kernel.theories.arithmetic import factors as written_factors
from workbench.prover.analysis.lemmas import ALGEBRAIC, discharged, refuted, vanishes
from workbench.prover.analysis.rational import irreducibles
from workbench.prover.branch import Branch
from workbench.prover.discrete import relate_integer_functions
from workbench.prover.division import atoms_of, coefficient, composed, degree_in, monomial
from workbench.prover.factors import from_sympy, in_sympy
from workbench.prover.facts import Deduction, Fact
from workbench.prover.functions import MAX_SHIFT, Law, instantiate, shift_between
from workbench.prover.integers import split_range
from workbench.prover.refutation import Tactic

MAX_DEGREE = 8  # of the polynomial that is sought
CHECK_EFFORT = 12_000  # to show that an antidifference is one
CHECK = (instantiate, relate_integer_functions, *ALGEBRAIC, split_range)
_CHECKED: WeakKeyDictionary[Deduction, dict[tuple[Term, Term], list[Fact]]] = WeakKeyDictionary()

Factors = Counter[Poly]  # a rational function: polynomials, constants among them, with their exponents


class NotHypergeometric(Exception):
    """Two terms have no ratio that is known to be rational."""


def _factors(deduction: Deduction, poly: Poly, n: int = 1) -> Factors:
    content, factors = irreducibles(deduction, poly)
    if not content:
        raise NotHypergeometric
    return Counter({factor: k * n for factor, k in {constant(content): 1, **factors}.items()})


def _product(*parts: Factors) -> Factors:
    result = Factors()
    for part in parts:
        result.update(part)
    return result


def _raised(factors: Factors, n: int) -> Factors:
    return Counter({factor: k * n for factor, k in factors.items()})


def _expanded(deduction: Deduction, factors: Factors) -> Poly:
    """The numerator."""
    return reduce(deduction.times, (factor**n for factor, n in factors.items() if n > 0), ONE)


def _step(deduction: Deduction, x: Term, y: Term) -> int:
    gap = deduction.poly(minus(x, y))
    if gap.degree or gap.offset.denominator > 1 or not -MAX_SHIFT <= gap.offset <= MAX_SHIFT:
        raise NotHypergeometric
    return int(gap.offset)


def ratio(deduction: Deduction, x: Term, y: Term) -> Factors:
    """x/y, for two terms that are written alike."""
    if deduction.poly(x) == deduction.poly(y):
        return Factors()
    pairs = list(zip(x.args, y.args, strict=False))
    match x.op if (x.op, len(x.args)) == (y.op, len(y.args)) else None:
        case "*" | "neg":
            return _product(*(ratio(deduction, *pair) for pair in pairs))
        case "+" if len(pairs) == 1:
            return ratio(deduction, *pairs[0])
        case "/":
            return _product(ratio(deduction, *pairs[0]), _raised(ratio(deduction, *pairs[1]), -1))
        case "^" if x.args[1].op == "num" and x.args[1] is y.args[1] and x.args[1].value.denominator == 1:
            return _raised(ratio(deduction, *pairs[0]), int(x.args[1].value))
        case "^" if _step(deduction, *pairs[0]) == 0:
            return _factors(deduction, deduction.poly(x.args[0]), _step(deduction, *pairs[1]))
        case "factorial":
            step, n = _step(deduction, *pairs[0]), deduction.poly(y.args[0])
            between = range(min(step, 0) + 1, max(step, 0) + 1)
            return _product(*(_factors(deduction, n + constant(j), 1 if step > 0 else -1) for j in between))
        case "binomial":
            return ratio(deduction, _in_factorials(*x.args), _in_factorials(*y.args))
        case "call" if x.value.body and x.value == y.value:
            return ratio(deduction, unfold(x, x.value.body), unfold(y, x.value.body))
    return _product(_factors(deduction, deduction.poly(x)), _factors(deduction, deduction.poly(y), -1))


def _in_factorials(n: Term, k: Term) -> Term:
    return Term("/", Term("factorial", n), Term("*", Term("factorial", k), Term("factorial", minus(n, k))))


def _rational_in(deduction: Deduction, k: Term, factors: Factors) -> Factors:
    if any(
        k in x.free and x is not k for x in (deduction.atoms[a] for f, n in factors.items() if n for a in atoms_of(f))
    ):
        raise NotHypergeometric
    return factors


class _Gosper:
    """t(k + 1)/t(k) = p(k + 1)/p(k) · a(k)/b(k), where no factor of a is one of b, shifted forwards."""

    def __init__(self, deduction: Deduction, k: int, quotient: Factors) -> None:
        self.deduction, self.k = deduction, k
        above, below, self.p = list((+quotient).elements()), list((-quotient).elements()), Factors()
        for h in range(1, MAX_SHIFT):
            for factor in [factor for factor in above if degree_in(factor, k)]:
                if (earlier := self.shifted(factor, -h)) in below:
                    above.remove(factor)
                    below.remove(earlier)
                    self.p.update(self.shifted(factor, -j) for j in range(1, h + 1))
        self.a, self.b = (_expanded(deduction, Counter(factors)) for factors in (above, below))

    def shifted(self, poly: Poly, step: int) -> Poly:
        return composed(poly, self.k, monomial(self.k) + constant(step))

    def solve(self, multipliers: list[Poly]) -> tuple[list[Poly], Factors] | None:
        """Weights w, the first not 0, and R with Σ w·multiplier·t(k) = R(k) t(k) - R(k - 1) t(k - 1)."""
        deduction, k, before = self.deduction, self.k, self.shifted(self.b, -1)
        sides = [-deduction.times(_expanded(deduction, self.p), multiplier) for multiplier in multipliers]
        lowest = max(degree_in(side, k) for side in sides) - max(degree_in(self.a, k), degree_in(before, k)) + 1
        for degree in sorted({min(max(lowest, 0), MAX_DEGREE), min(max(lowest, 0) + 3, MAX_DEGREE)}):
            powers = [monomial(k) ** j for j in range(degree + 1)]
            columns = [self.a * self.shifted(power, 1) - before * power for power in powers]
            for solution in _null_space(deduction, k, [*columns, *sides]):
                if solution[len(powers)]:
                    x = reduce(Poly.__add__, map(deduction.times, solution, powers))
                    top = _factors(deduction, self.a * self.shifted(x, 1)) if x else Counter({Poly(): 1})
                    return solution[len(powers) :], _product(top, _raised(self.p, -1))
        return None


def _null_space(deduction: Deduction, k: int, columns: list[Poly]) -> Iterator[list[Poly]]:
    """Weights without k under which the columns cancel."""
    from sympy.polys.matrices import DomainMatrix

    atoms = atoms_of(*columns, monomial(k))
    rows = [[coefficient(column, k, j) for column in columns] for j in range(max(degree_in(c, k) for c in columns) + 1)]
    deduction.budget.spend(sum(map(len, columns)) * len(rows) * len(atoms) ** 2 / 10)  # SymPy cannot be interrupted
    entries = [[in_sympy(atoms, poly) for poly in row] for row in rows]
    matrix = DomainMatrix(entries, (len(rows), len(columns)), entries[0][0].ring.to_domain())
    for vector in matrix.nullspace().to_list():
        common = reduce(lambda x, y: x.gcd(y), vector)
        yield [from_sympy(atoms, entry.quo(common)) for entry in vector]


def _term(deduction: Deduction, factors: Factors) -> Term:
    above, below = ([deduction.term(factor) for factor in side.elements()] for side in (+factors, -factors))
    return Term("/", Term("*", UNIT, *above), Term("*", UNIT, *below))


def _multiple_of(deduction: Deduction, factors: Factors, body: Term) -> Term:
    """The product, with the body's polynomial factors cancelled: k · 1/k would have no value at 0."""
    kept = []
    for factor in written_factors(body):
        poly = deduction.poly(factor)
        if poly and all(deduction.atoms[atom].operator.variable for atom in atoms_of(poly)):
            factors = _product(factors, _factors(deduction, poly))
        else:
            kept.append(factor)
    return Term("*", _term(deduction, factors), *kept)


def _next_over_this(deduction: Deduction, total: Term) -> Factors:
    k, body = total.args[0], total.args[-1]
    return _rational_in(deduction, k, ratio(deduction, body_at(total, Term("+", k, UNIT)), body))


def _from_the_start(total: Term, partial_sum: Term, first: Term) -> Term:
    """An antidifference that is the formula from the first index on. Before that, the formula may have no value."""
    k, start = total.args[:2]
    at_start = minus(substitute(partial_sum, {k: start}), first)
    return Term("if", compare(k, "<", start), at_start, partial_sum)


def _closed_form(deduction: Deduction, total: Term) -> Term | None:
    """Gosper: an antidifference that is a rational multiple of the summand."""
    k, start, _, body = total.args
    found = _Gosper(deduction, atoms_of(deduction.poly(k))[0], _next_over_this(deduction, total)).solve([ONE])
    if found is None:
        return None
    (weight,), multiple = found
    partial_sum = _multiple_of(deduction, _product(multiple, _factors(deduction, weight, -1)), body)
    return _from_the_start(total, partial_sum, body_at(total, start))


def _recurrence(deduction: Deduction, total: Term, other: Term) -> Term | None:
    """Zeilberger: an antidifference of one summand, made of a partial sum of the other and a multiple of that."""
    k, start, _, body = total.args
    between = _rational_in(deduction, k, ratio(deduction, body, body_at(other, k)))
    (atom,) = atoms_of(deduction.poly(k))
    below = -between
    later = Counter({composed(f, atom, monomial(atom) + ONE): n for f, n in below.items()})
    quotient = _product(_next_over_this(deduction, other), below, _raised(later, -1))
    found = _Gosper(deduction, atom, quotient).solve([_expanded(deduction, between), _expanded(deduction, below)])
    if found is None or not found[0][1]:
        return None
    (weight, other_weight), multiple = found
    rest = _multiple_of(
        deduction, _product(multiple, _raised(below, -1), _factors(deduction, weight, -1)), other.args[-1]
    )
    scale = _term(deduction, _product(_factors(deduction, -other_weight), _factors(deduction, weight, -1)))
    so_far = Term("*", scale, Term("sum", k, start, k, other.args[-1]))
    return _from_the_start(total, Term("+", so_far, rest), body_at(total, start))


def _few_terms(branch: Branch, total: Term) -> Term | None:
    """A binomial with a small top leaves few summands that are not 0. The antidifference takes them in one by one."""
    deduction, k = branch.deduction, total.args[0]
    for top, bottom in (x.args for x in subterms(total.args[-1]) if x.op == "binomial" and k not in x.args[0].free):
        size, at_zero = shift_between(branch, top, ZERO), substitute(bottom, {k: ZERO})
        for slope in (1, -1) if size is not None and size >= 0 else ():
            if deduction.poly(minus(bottom, at_zero)) == deduction.poly(k).scaled(slope):
                places = [Term("*", number(slope), minus(number(j), at_zero)) for j in range((size or 0) + 1)]
                return Term("+", *(Term("if", compare(k, ">=", j), body_at(total, j), ZERO) for j in places))
    return None


def _antidifferences(branch: Branch, sums: list[Term]) -> Iterator[tuple[Term, Term | None]]:
    deduction = branch.deduction
    for total in sums:
        if (few := _few_terms(branch, total)) and branch.first_time((total, few)):
            yield total, few
    longest = {total.args[-1]: total for total in reversed(sums)}  # the others have had their last summands taken off
    firsts = [total for total in sums if total in longest.values()]
    for total, other in combinations(firsts, 2):  # the claim's, and that of the induction hypothesis
        k, start, last, body = total.args
        alike = (k, start) == other.args[:2] and shift_between(branch, last, other.args[2]) in range(MAX_SHIFT)
        if alike and branch.first_time(("Zeilberger", total, other)):
            shorter = Term("sum", k, start, other.args[2], body)
            with suppress(NotHypergeometric):
                yield shorter, _recurrence(deduction, shorter, other)
    for total in firsts:
        alone = [other.args[-1] for other in sums].count(total.args[-1]) == 1
        if alone and _is_open(branch, total) and branch.first_time(("Gosper", total)):
            with suppress(NotHypergeometric):
                yield total, _closed_form(deduction, total)


def _is_open(branch: Branch, total: Term) -> bool:
    """Unless a law has already said what it is."""
    return not any(isinstance(law, Law) and law.terms[0] is total for law in branch.done)


def close_sum(branch: Branch, check: tuple[Tactic, ...] = CHECK) -> Fact | None:
    """The value of a sum, or a relation between two."""
    deduction = branch.deduction
    terms = (deduction.atoms[atom] for atom in sorted(branch.atoms))
    sums = [term for term in terms if term.op == "sum" and all(x.op in ("int", "real") for x in term.free)]
    facts = (_telescoped(branch, total, found, check) for total, found in _antidifferences(branch, sums) if found)
    return next(filter(None, facts), None)


def _known(branch: Branch) -> list[Fact]:
    return [*(fact for _, fact in branch.solved), *branch.constraints]


def _of_variables(branch: Branch) -> list[Fact]:
    atoms = branch.deduction.atoms
    return [fact for fact in _known(branch) if all(atoms[atom].operator.variable for atom in atoms_of(fact.poly))]


def compare_binomials(branch: Branch) -> Fact | None:
    """The ratio of two, as in (k + 1) C(n, k + 1) = (n - k) C(n, k). Their factorials stay in a side proof."""
    deduction = branch.deduction

    def refute(case: Fact) -> Fact | None:
        return refuted(Branch(deduction), [*_of_variables(branch), case], CHECK_EFFORT, CHECK)

    binomials = [x for x in map(deduction.atoms.__getitem__, branch.atoms) if x.op == "binomial" and x.free]
    for x, y in (pair for pair in combinations(binomials, 2) if branch.first_time(("ratio", pair))):
        with suppress(NotHypergeometric):
            factors = ratio(deduction, x, y)
            above, below = _expanded(deduction, factors), _expanded(deduction, -factors)
            if fact := vanishes(deduction, below * deduction.poly(x) - above * deduction.poly(y), refute):
                return fact
    return None


def _telescoped(branch: Branch, total: Term, antidifference: Term, check: tuple[Tactic, ...]) -> Fact | None:
    """The check sees only what is known of the variables, so that one check serves many branches."""
    deduction = branch.deduction
    known, plain = _known(branch), _of_variables(branch)
    if not any(x.op == "real" for part in subterms(antidifference) if part.op == "/" for x in part.args[1].free):
        plain = [fact for fact in plain if deduction.integral(fact.poly)]  # a real's sign would only make more cases
    supposed = frozenset().union(*(fact.cases for fact in known))
    earlier = _CHECKED.setdefault(deduction, {}).setdefault((total, antidifference), [])
    if fact := next((fact for fact in earlier if fact.cases <= supposed), None):
        return fact
    law = deduction.law("telescope", total, antidifference)
    if fact := discharged(law, lambda condition: refuted(Branch(deduction), [*plain, condition], CHECK_EFFORT, check)):
        earlier.append(fact)
    return fact
