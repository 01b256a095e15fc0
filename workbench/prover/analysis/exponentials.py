"""exp, log and real powers. Each such atom ties a positive number to its logarithm.

So a sum of the logarithms goes with a product of the numbers: the kernel's law `logarithms` says how.
"""

from collections import Counter
from collections.abc import Iterator, Mapping
from fractions import Fraction
from itertools import combinations, islice
from typing import Any, NamedTuple

from workbench.kernel.polynomials import ALWAYS, Poly, Rational
from workbench.kernel.terms import UNIT, Term, number
from workbench.prover.analysis.lemmas import SIDE_EFFORT, conclusion, refuted
from workbench.prover.analysis.rational import dependences, irreducibles, prime_powers
from workbench.prover.branch import Branch, Closed, has_many_cases
from workbench.prover.division import atoms_of, coefficient, primitive
from workbench.prover.facts import Deduction, Fact
from workbench.prover.functions import is_exponential, shift_between
from workbench.prover.products import close_by_products

MAX_DEGREE = 24  # of a product of the numbers
MAX_COMPARISONS = 8  # on one branch

Weights = Mapping[int, int]  # by position among the pairs


class Pair(NamedTuple):
    number: Term  # written so that the law takes it apart into `logarithm`
    logarithm: Term


Vectors = dict[Pair, Mapping[Any, Rational]]


def pair_of(atom: Term) -> Pair:
    if atom.op == "exp":
        return Pair(atom, atom.args[0])
    whole = Term("+", atom.args[0])  # the law does not take a sum apart
    if atom.op == "log":
        return Pair(whole, atom)
    return Pair(Term("^", whole, atom.args[1]), Term("*", atom.args[1], Term("log", whole)))


def _atoms(branch: Branch) -> list[Term]:
    """The branch's exp, log and powers, and those inside them. Whole powers alone are left to `functions`."""
    deduction = branch.deduction
    terms = [deduction.atoms[atom] for atom in branch.atoms]
    found = [term for term in terms if _is_related(term)]
    if all(term.op == "^" and deduction.integral(deduction.poly(term.args[1])) for term in found):
        return []
    for term in found:
        inner = [deduction.atoms[atom] for atom in atoms_of(*map(deduction.poly, term.args))]
        inner += [deduction.atoms[atoms_of(deduction.poly(Term("log", term.args[0])))[0]]] if term.op == "^" else []
        found += [other for other in dict.fromkeys(inner) if _is_related(other) and other not in found]
    return found


def _is_related(term: Term) -> bool:
    return term.op in ("exp", "log") or is_exponential(term)


def _exponents(deduction: Deduction, poly: Poly) -> Mapping[Any, Rational] | None:
    """The exponent of each prime and each irreducible polynomial in a rational function, unless it is 0."""
    content, factors = irreducibles(deduction, poly)
    if not content:
        return None
    exponents = Counter[Any](prime_powers(abs(Fraction(content))))
    for factor, n in factors.items():
        root = deduction.atoms[atoms_of(factor)[0]]
        if len(factor) == 1 and root.op == "^" and root.args[1].op == "num":
            below = _exponents(deduction, deduction.poly(root.args[0])) or {}
            exponents.update({key: n * k * root.args[1].value for key, k in below.items()})
        else:
            exponents[factor] += n
    return dict(exponents)


def _law(deduction: Deduction, pairs: list[Pair], weights: Weights) -> Fact:
    def side(sign: int) -> Term:
        powers = [(pairs[i].number, sign * k) for i, k in weights.items() if sign * k > 0]
        factors = [x if k == 1 else Term("^", x, number(k)) for x, k in powers]
        return Term("*", *factors) if factors[1:] else factors[0] if factors else UNIT

    return deduction.law("logarithms", side(1), side(-1))


def _relations(branch: Branch, atoms: list[Term]) -> Iterator[Fact]:
    """Instances of the law in which the two products are equal, or the two sums."""
    deduction = branch.deduction
    pairs = [pair_of(atom) for atom in atoms]
    for view in (deduction.poly, lambda term: branch.reduced(deduction.poly(term))):
        products = {pair: v for pair in pairs if (v := _exponents(deduction, view(pair.number))) is not None}
        primes = (key for vector in products.values() for key in vector if isinstance(key, int))
        of_primes: Vectors = {pair_of(Term("log", number(p))): {p: 1} for p in primes}
        sums: Vectors = {pair: view(pair.logarithm) for pair in (*pairs, pair_of(Term("exp", UNIT)))}
        for vectors in (of_primes | products, sums):
            rows = list(vectors)
            for weights in dependences(list(vectors.values())):
                degree = sum(abs(k) for i, k in weights.items() if rows[i].number.free or vectors is sums)
                if degree <= MAX_DEGREE and branch.first_time(frozenset(rows[i] for i in weights)):
                    yield _law(deduction, rows, weights)


def relate_exponentials(branch: Branch) -> Fact | None:
    """An identity between the atoms, such as exp(a + b) = exp(a) exp(b) or exp(log(a)) = a."""
    return identity_between(branch, _atoms(branch))


def identity_between(branch: Branch, atoms: list[Term]) -> Fact | None:
    for law in _relations(branch, atoms) if atoms else ():
        if law.formula != ALWAYS and (equal := conclusion(branch, law)):
            return equal
    return None


def _combinations(branch: Branch, atoms: list[Term]) -> Iterator[Weights]:
    """Products to compare with 1: first those that the constraints suggest, then each number and each quotient."""
    deduction = branch.deduction
    positions = {atoms_of(deduction.poly(term))[0]: i for i, term in enumerate(atoms)}
    logs = {atom: i for atom, i in positions.items() if atoms[i].op == "log"}
    facts = sorted((fact for fact in branch.constraints if not _is_meaning(fact)), key=lambda fact: not fact.urgent)
    found: list[Weights] = []
    for fact in facts:
        factors = {i: factor for atom, i in logs.items() if (factor := coefficient(fact.poly, atom, 1))}
        if factors:  # a sum of logarithms, times anything
            m = max(next(iter(factors.values())))
            found.append(_whole({i: factor.get(m, 0) for i, factor in factors.items()}))
        products = {
            frozenset(Counter(positions[a] for a in m if a in positions.keys() - logs).items()) for m in fact.poly
        }
        if len(products) == 2:  # one product against another
            top, bottom = (Counter(dict(items)) for items in sorted(products, key=sorted))
            top.subtract(bottom)
            found.append(_whole(top))
    yield from found
    for first, second in combinations(found, 2):  # a hypothesis about logarithms, and a goal about exp
        for sign in (1, -1) if first.keys().isdisjoint(second) else ():
            yield {**first, **{i: sign * k for i, k in second.items()}}
    yield from ({i: 1, j: -1} for i, j in combinations(range(len(atoms)), 2))
    yield from ({i: 1} for i in range(len(atoms)))


def _whole(weights: Mapping[int, Rational]) -> Weights:
    """Coprime whole weights in the same proportion, the first of them positive."""
    form = primitive(Poly({(i,): Fraction(k) for i, k in weights.items() if k}))[0]
    sign = 1 if form[min(form)] > 0 else -1
    return {i: sign * int(k) for (i,), k in form.items()}


def _is_meaning(fact: Fact) -> bool:
    while fact.line[0] in ("part", "case"):
        fact = fact.premises[0]
    return bool(fact.line[0] == "law")


def _attempts(branch: Branch, atoms: list[Term]) -> Iterator[list[Fact]]:
    deduction = branch.deduction
    yield []
    pairs = [pair_of(atom) for atom in atoms]
    distinct = {frozenset(weights.items()): weights for weights in _combinations(branch, atoms)}
    moderate = (weights for weights in distinct.values() if sum(map(abs, weights.values())) <= MAX_DEGREE)
    for weights in islice(moderate, MAX_COMPARISONS):
        powers = (atoms[i] for i in weights if atoms[i].op == "^")  # a power's logarithm has that of its base in it
        bases = dict.fromkeys(Term("+", power.args[0]) for power in powers)
        yield [_law(deduction, pairs, weights), *(deduction.law("logarithms", base, UNIT) for base in bases)]


def compare_exponentials(branch: Branch) -> None:
    """Close the branch by monotonicity or by tangents."""
    atoms = _atoms(branch)
    for laws in _attempts(branch, atoms) if atoms and branch.first_time(("compared", *atoms)) else ():
        if contradiction := refuted(branch, laws):
            raise Closed(contradiction)


def compare_powers(branch: Branch) -> None:
    """Close the branch by the order of two powers with one exponent, which is that of their bases."""
    deduction = branch.deduction
    atoms = atoms_of(*(fact.poly for fact in branch.inequalities if fact.urgent))
    powers = [x for x in map(deduction.atoms.__getitem__, atoms) if has_many_cases(x)]
    for x, y in combinations(powers, 2):
        alike = shift_between(branch, x.args[1], y.args[1]) == 0
        if alike and x.args[0].free.isdisjoint(y.args[0].free) and branch.first_time(("order", x, y)):
            laws = [deduction.law("power-order", *p.args, *q.args) for p, q in ((x, y), (y, x))]
            if contradiction := refuted(branch, laws, 3 * SIDE_EFFORT, (close_by_products,)):
                raise Closed(contradiction)
