"""Contradictions from the signs of atoms, for branches with too many atoms to try all products of their facts."""

from collections import Counter
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import cache, partial, reduce
from operator import and_

from workbench.kernel.polynomials import NEVER, ONE, Monomial, Poly, Rational, constant
from workbench.prover.branch import Branch, Closed
from workbench.prover.division import divided, monomial
from workbench.prover.facts import Fact, Multiple, Product, scaled
from workbench.prover.products import Columns, close

MAX_TERMS = 60  # of an aim that is tried as a square
MAX_COLUMNS = 400
ROUNDS = 3  # of multiplying a fact so that it has a term which is already there

Signs = Callable[[int], Fact | None]


def _sign(branch: Branch, atom: int) -> Fact | None:
    """A fact that says just that the atom is positive, or not negative. 1/x has the sign of x."""
    deduction, x = branch.deduction, monomial(atom)
    if bound := branch.bounds.get(x):
        if bound.offset < 0:  # it is at least some positive number
            return deduction.add([scaled(bound.fact, 1), Product(-bound.fact.poly.offset, ONE, ())])
        return bound.fact if bound.offset == 0 else None
    term = deduction.atoms[atom]
    below = branch.reduced(deduction.poly(term.args[1])) if term.op == "/" else ONE
    if below.degree and (above := branch.positive(below)):
        defining = branch.vanishing(x * below - ONE)
        if defining and max(defining.poly) in x * above.poly:
            split = deduction.split(-x, ">=")
            scale = Fraction(defining.poly[max(defining.poly)]) / (x * above.poly)[max(defining.poly)]
            product = Product(1, ONE, (split.case(0), above))
            end = deduction.add([product, Multiple(constant(1 / scale), defining)])
            if end.formula == NEVER:
                fact = split.by_cases([end, split.case(1)])
                fact.urgent = False
                return fact
    return None


def _product(sign_of: Signs, weight: Rational, factors: Monomial, root: Poly = ONE) -> Product | None:
    """weight · factors · root², as something that is not negative."""
    counts = Counter(factors)
    signs = {atom: sign_of(atom) for atom in counts}
    if weight <= 0 or not all(signs[atom] for atom, times in counts.items() if times % 2):
        return None
    unsigned = (atom for atom, times in counts.items() if not signs[atom] for _ in range(times // 2))
    return Product(weight, root * monomial(*unsigned), tuple(sign for atom in factors if (sign := signs[atom])))


def _leading(poly: Poly) -> Monomial:
    return max(poly, key=lambda m: (len(m), m[::-1]))


def _square_root(poly: Poly) -> Poly | None:
    """Of a polynomial whose leading coefficient is 1, term by term as in long division."""
    counts = Counter(_leading(poly))
    if any(times % 2 for times in counts.values()):
        return None
    root = first = monomial(*(atom for atom, times in counts.items() for _ in range(times // 2)))
    while rest := poly - root * root:
        top = _leading(rest)
        step, left = divided(Poly({top: rest[top]}), first.scaled(2))
        if left or len(root) > len(poly):
            return None
        root += step
    return root


def _as_products(sign_of: Signs, poly: Poly) -> Iterator[list[Product | None]]:
    yield [_product(sign_of, c, factors) for factors, c in poly.items()] if min(poly.values()) > 0 else [None]
    if 2 < len(poly) <= MAX_TERMS and (weight := poly[_leading(poly)]) > 0:
        common = tuple(reduce(and_, map(Counter, poly)).elements())
        if root := _square_root(divided(poly, monomial(*common).scaled(weight))[0]):
            yield [_product(sign_of, weight, common, root)]


def close_by_signs(branch: Branch) -> None:
    """An aim that is, but for its sign, a sum of products of signed atoms, or one such product times a square."""
    for aim in (fact for fact in branch.inequalities if fact.urgent and fact.poly.degree > 1):
        for products in _as_products(partial(_sign, branch), -aim.poly):
            if (
                all(products)
                and (end := branch.deduction.add([scaled(aim, 1), *filter(None, products)])).formula == NEVER
            ):
                raise Closed(end)


def close_by_multiples(branch: Branch) -> None:
    """Linear programming over the facts times signed atoms, but only such multiples as can cancel a term of an aim."""
    deduction, facts = branch.deduction, branch.constraints
    if branch.linear or not branch.first_time(("multiples", frozenset(fact.formula for fact in facts))):
        return
    sign_of = cache(partial(_sign, branch))
    terms = [(fact, Counter(factors)) for fact in facts for factors in fact.poly if factors]
    columns: Columns = [(ONE, Product(1, ONE, ())), *((fact.poly, scaled(fact, 1)) for fact in facts)]
    wanted = list(dict.fromkeys(factors for fact in facts if fact.urgent for factors in fact.poly))
    seen, tried = set(wanted), set[tuple[Fact, Monomial]]()
    for _ in range(ROUNDS):
        start = len(columns)
        for factors in wanted:
            deduction.budget.spend(len(terms) / 100)
            counts = Counter(factors)
            if factors and (alone := _product(sign_of, 1, factors)):
                columns.append((alone.poly, alone))
            for fact, own in (pair for pair in terms if pair[1] <= counts and len(columns) < MAX_COLUMNS):
                rest = tuple(sorted((counts - own).elements()))
                if (fact, rest) not in tried and (multiple := _times(sign_of, fact, rest)):
                    tried.add((fact, rest))
                    columns.append((multiple.poly, multiple))
        wanted = list(dict.fromkeys(m for poly, _ in columns[start:] for m in poly if m not in seen))
        seen.update(wanted)
    close(deduction, columns)


def _times(sign_of: Signs, fact: Fact, factors: Monomial) -> Product | Multiple | None:
    if fact.relation == "=":
        return Multiple(monomial(*factors), fact)
    product = _product(sign_of, 1, factors)
    return product and product._replace(factors=(*product.factors, fact))
