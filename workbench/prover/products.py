"""Contradictions that add up from products of what is known. A floating-point LP picks them; the weights are exact."""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from fractions import Fraction
from itertools import combinations, combinations_with_replacement, islice
from math import comb, lcm

from workbench.kernel.polynomials import NEVER, ONE, Monomial, Poly, constant
from workbench.prover.branch import Branch, Closed
from workbench.prover.budget import Budget
from workbench.prover.division import atoms_of, derivative, monomial, multiplied, primitive
from workbench.prover.facts import Deduction, Fact, Multiple, Product, scaled
from workbench.prover.simplex import Row, eliminate

MAX_COLUMNS = 6_000
MAX_PER_SQUARE = 40  # products by which a square from the claim is multiplied
MAX_COEFFICIENT = 10**14  # HiGHS refuses 1e15

Summand = Product | Multiple
Columns = list[tuple[Poly, Summand]]


def monomials(atoms: Sequence[int], degree: int) -> list[Monomial]:
    return [m for d in range(degree + 1) for m in combinations_with_replacement(atoms, d)]


def products(facts: Sequence[Fact], degree: int) -> Iterator[tuple[Poly, Product]]:
    """The products of inequalities up to a degree, those of fewest factors first."""
    degrees = [fact.poly.degree for fact in facts]
    level: list[tuple[Poly, tuple[Fact, ...], int, int]] = [(ONE, (), 0, degree)]
    yield ONE, Product(1, ONE, ())
    while level:
        earlier, level = level, []
        for poly, factors, first, room in earlier:
            for i in range(first, len(facts)):
                if degrees[i] <= room:
                    level.append((poly * facts[i].poly, (*factors, facts[i]), i, room - degrees[i]))
                    yield level[-1][0], Product(1, ONE, level[-1][1])


def columns(facts: Sequence[Fact], degree: int, budget: Budget) -> Columns | None:
    """All products of the inequalities and multiples of the equations up to a degree; None if they are too many."""
    atoms = atoms_of(*(fact.poly for fact in facts))
    rooms = {fact: degree - fact.poly.degree for fact in facts if fact.relation == "=" and fact.poly.degree <= degree}
    if sum(comb(len(atoms) + room, room) for room in rooms.values()) > MAX_COLUMNS:
        return None
    multiples = [Multiple(monomial(*m), fact) for fact, room in rooms.items() for m in monomials(atoms, room)]
    found: Columns = [(multiple.poly, multiple) for multiple in multiples]
    for column in islice(products([fact for fact in facts if fact.relation != "="], degree), MAX_COLUMNS + 1):
        budget.spend(len(column[0]) / 100)
        found.append(column)
    return found if len(found) <= MAX_COLUMNS else None


def squares(deduction: Deduction, forms: Sequence[Poly]) -> Columns:
    """Each form's square or, for an integer form, the product of its distances from the integers around its zero."""
    found: dict[Poly, Summand] = {}
    for form, offset in dict.fromkeys(primitive(form) for form in forms if form.degree):
        deduction.budget.spend(0.3)
        if deduction.integral(form):
            for shift in range(-(-offset // 1), offset // 1 + 2):
                cut = deduction.consecutive(form + constant(shift))
                found.setdefault(cut.poly, Product(1, ONE, (cut,)))
        else:
            square = Product(1, (form + constant(offset)).scaled(offset.denominator), ())
            found.setdefault(square.poly, square)
    return list(found.items())


def close_by_products(branch: Branch) -> None:
    """Try the products that the constraints' own degree allows, then squares that the constraints suggest."""
    deduction, facts = branch.deduction, branch.constraints
    if branch.linear:
        return
    degree = max(fact.poly.degree for fact in facts)
    known = columns(facts, degree, deduction.budget)
    if known is None:  # then at least the products of two, and each constraint by itself
        known = columns(facts, 2, deduction.budget) or [(ONE, Product(1, ONE, ()))]
        known += [(fact.poly, scaled(fact, 1)) for fact in facts]
    quadratics = [fact.poly for fact in facts if fact.poly.degree == 2]
    atoms = multiplied(*(fact.poly for fact in facts))
    slopes = [derivative(poly, atom) for poly in quadratics for atom in atoms]
    lines = [fact.poly for fact in facts if fact.poly.degree == 1]
    known += squares(deduction, [*map(monomial, atoms), *slopes, *lines])
    for root in dict.fromkeys(branch.reduced(root).cleared() for root in deduction.squared):
        if 0 < 2 * root.degree <= degree:
            square = deduction.times(root, root)
            for poly, product in islice(products(branch.inequalities, degree - square.degree), MAX_PER_SQUARE):
                known.append((deduction.times(square, poly), product._replace(root=root)))
    close(deduction, known)
    for forms in (list(map(monomial, atoms)), lines):
        if degree == 2 and 2 <= len(forms) <= 24:
            known += squares(deduction, [x for p, q in combinations(forms, 2) for x in (p - q, p + q)])
            close(deduction, known)


def close(deduction: Deduction, candidates: Columns) -> None:
    """Raise Closed if the columns have a combination that is 0, and yet gives weight to a positive one."""
    candidates = [c for c in candidates if c[0] and is_moderate(c[0])]
    for support in _supports(candidates, deduction.budget):
        chosen = [candidates[j] for j in support]
        weights = _exact_weights(chosen, deduction.budget)
        summands = [_weighted(summand, weight) for (_, summand), weight in zip(chosen, weights, strict=True) if weight]
        if all(isinstance(summand, Multiple) or summand.weight > 0 for summand in summands):
            fact = deduction.add(_gathered(summands))
            if fact.formula == NEVER:
                raise Closed(fact)


def _weighted(summand: Summand, weight: int) -> Summand:
    if isinstance(summand, Multiple):
        return Multiple(summand.cofactor.scaled(weight), summand.equation)
    return summand._replace(weight=weight)


def _gathered(summands: list[Summand]) -> list[Summand]:
    """One cofactor an equation."""
    cofactors: dict[Fact, Poly] = {}
    for summand in summands:
        if isinstance(summand, Multiple):
            cofactors[summand.equation] = cofactors.get(summand.equation, Poly()) + summand.cofactor
    return [s for s in summands if isinstance(s, Product)] + [Multiple(q, fact) for fact, q in cofactors.items()]


def is_moderate(poly: Poly) -> bool:
    """Whether a floating-point solver can take it."""
    return all(abs(c.numerator) < MAX_COEFFICIENT for c in poly.values())


def is_strict(summand: Summand) -> bool:
    return isinstance(summand, Product) and summand.strict


def _supports(candidates: Columns, budget: Budget) -> Iterator[list[int]]:
    """The columns that a floating-point solution uses; then its whole basis, in case a weight was too small to see."""
    import highspy

    rows: dict[Monomial, int] = {}
    starts, indices, values = [0], list[int](), list[float]()
    for poly, summand in candidates:
        indices += [rows.setdefault(m, len(rows) + 1) for m in poly]
        values += map(float, poly.values())
        if is_strict(summand):  # row 0: the positive columns weigh 1 together
            indices.append(0)
            values.append(1.0)
        starts.append(len(indices))
    budget.spend(5 + len(indices) / 40)
    free = [isinstance(summand, Multiple) for _, summand in candidates]
    lp = highspy.HighsLp()
    lp.num_col_, lp.num_row_ = len(candidates), len(rows) + 1
    lp.col_cost_ = [0.0 if f else 1.0 for f in free]
    lp.col_lower_ = [-highspy.kHighsInf if f else 0.0 for f in free]
    lp.col_upper_ = [highspy.kHighsInf] * len(candidates)
    lp.row_lower_ = lp.row_upper_ = [1.0] + [0.0] * len(rows)
    lp.a_matrix_.start_, lp.a_matrix_.index_, lp.a_matrix_.value_ = starts, indices, values
    highs = highspy.Highs()
    options = {"output_flag": False, "threads": 1, "solver": "simplex", "simplex_iteration_limit": 20_000}
    for option in (options | {"presolve": "off", "time_limit": min(budget.seconds, 60.0)}).items():
        highs.setOptionValue(*option)
    highs.passModel(lp)
    # HiGHS fixes its number of workers once for each calling thread, and fails a later run that asks for another
    # number. On a thread of its own, this run neither meets the program's choice nor makes one for it.
    with ThreadPoolExecutor(1) as apart:
        apart.submit(highs.run).result()
    if highs.getModelStatus() == highspy.HighsModelStatus.kOptimal:
        yield [j for j, weight in enumerate(highs.getSolution().col_value) if abs(weight) > 1e-11]
        yield [j for j, status in enumerate(highs.getBasis().col_status) if status == highspy.HighsBasisStatus.kBasic]


def _exact_weights(chosen: Columns, budget: Budget) -> list[int]:
    """Integer weights under which the columns cancel, by sparse elimination. Meaningless if there are none."""
    equations: dict[Monomial | None, Row] = {None: {(): -1}}
    for j, (poly, summand) in enumerate(chosen):
        for m, c in poly.items():
            equations.setdefault(m, {})[j] = int(c)
        if is_strict(summand):
            equations[None][j] = 1
    pending, pivots = list(equations.values()), []
    while pending := [row for row in pending if row.keys() - {()}]:
        pivot = min(pending, key=len)
        j = next(key for key in pivot if isinstance(key, int))
        budget.spend(sum(len(row) for row in pending if j in row) / 100)
        pending = [eliminate(row, j, pivot) if j in row else row for row in pending if row is not pivot]
        pivots.append((j, pivot))
    weights: dict[object, Fraction] = {(): Fraction(1)}
    for j, row in reversed(pivots):
        weights[j] = -sum((c * weights.get(key, Fraction()) for key, c in row.items() if key != j), Fraction()) / row[j]
    scale = lcm(*(weight.denominator for weight in weights.values()))
    return [int(scale * weights.get(j, 0)) for j in range(len(chosen))]
