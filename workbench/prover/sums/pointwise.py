"""Comparing sums term by term: the aim as one sum, the signs of sums, and a sum against one of its terms."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import combinations, islice, permutations

from workbench.kernel.indices import bracket
from workbench.kernel.polynomials import ONE, Constraint, Monomial, Poly, total
from workbench.kernel.sums import Index, Range
from workbench.kernel.terms import Term, compare, renamed
from workbench.prover.division import atoms_of, coefficient, divided, monomial
from workbench.prover.sums.lemmas import learn, sum_lemma
from workbench.prover.sums.state import IndexBranch, IndexDeduction
from workbench.prover.sums.universals import comparisons, places, universals

MAX_SHAPES = 4  # of ranges, over which one aim is tried as a sum
MAX_SUMS = 8  # that are not in the aim, and of which a term is singled out
MAX_PRODUCTS = 6  # of two hypotheses, in one round


def new_indices(deduction: IndexDeduction, ranges: Sequence[Range], *polys: Poly) -> tuple[Index, ...]:
    taken = deduction.variables(*polys)
    sorts = ("outcome" if isinstance(span, Term) else "int" for span in ranges)
    names = (renamed(Term(op, value=f"at {n}"), *taken) for n, op in enumerate(sorts))
    return tuple(map(Index, names, ranges))


def freed(deduction: IndexDeduction, factors: Monomial, over: Sequence[Index]) -> list[Poly]:
    """Each way to write a product of atoms as a sum over these indices: the summands."""
    whole = deduction.opened(factors, (index.variable for index in over))
    summands = []
    for chosen in islice(permutations(whole.indices, len(over)), 200):
        if all(own.range == index.range for own, index in zip(chosen, over, strict=True)):
            values = {own.variable: index.variable for own, index in zip(chosen, over, strict=True)}
            rest = [index for index in whole.indices if index not in chosen]
            summands.append(deduction.poly(deduction.summed(rest, deduction.replaced(whole.product, values))))
    return summands


def as_one_sum(deduction: IndexDeduction, poly: Poly, over: Sequence[Index]) -> tuple[Poly, Poly]:
    """A summand, and what is left of the polynomial beside its sum. Where there is a choice, it takes the mean."""
    parts, rest = [], Poly()
    for factors, c in poly.items():
        if ways := freed(deduction, factors, over):
            parts.append(total(ways).scaled(Fraction(c) / len(ways)))
        else:
            rest += Poly({factors: c})
    if over[1:]:  # what has only one of the indices is summed over the other too
        for index in over:
            other = next(x for x in over if x is not index)
            share = rest.scaled(Fraction(1, 2)) if over[0].range == over[1].range else rest
            summand = as_one_sum(deduction, share, [index])[0]
            spread, stays = _spread(summand, other)
            if not stays:
                parts.append(spread)
        return total(parts), poly - deduction.poly(deduction.summed(over, total(parts)))
    spread, rest = _spread(rest, over[0])
    return total([*parts, spread]), rest


def _spread(poly: Poly, index: Index) -> tuple[Poly, Poly]:
    """n x is the sum of x over n indices."""
    if isinstance(index.range, Term):
        return poly, Poly()
    length = index.range[1] - index.range[0] + ONE
    return divided(poly, length) if length.degree else (poly.scaled(1 / Fraction(length.offset)), Poly())


def shapes(deduction: IndexDeduction, poly: Poly) -> list[tuple[Range, ...]]:
    """The ranges, singly and then in pairs, that most of its terms are summed over."""
    seen: Counter[tuple[Range, ...]] = Counter()
    for factors in poly:
        ranges = [
            index.range
            for atom in factors
            if atom in deduction.contractions
            for index in deduction.contractions[atom].indices
        ]
        seen.update(dict.fromkeys([*combinations(ranges, 1), *combinations(ranges, 2)], 1))
    return sorted(seen, key=lambda shape: (-seen[shape], len(shape)))[:MAX_SHAPES]


def _aims_with_sums(branch: IndexBranch) -> list[Constraint]:
    sums = branch.deduction.contractions
    return [aim for aim in branch.aims() if any(atom in sums for atom in atoms_of(aim.poly))][-3:]


def compare_term_by_term(branch: IndexBranch, with_equations: bool = False) -> bool:
    """Write an aim as one sum, and show that each summand has the other sign."""
    deduction = branch.deduction
    for aim, relation in _aims_with_sums(branch):
        for poly in (_with_equations if with_equations else _with_totals)(branch, aim):
            for shape in shapes(deduction, poly):
                over = new_indices(deduction, shape, poly)
                summand, rest = as_one_sum(deduction, poly, over)
                rest = branch.reduced(rest)
                if not summand or (rest and not (branch.not_negative(-rest) if rest.degree else rest.offset < 0)):
                    continue
                for sign, wanted in _against(relation, bool(rest)):
                    key = "term by term", summand.scaled(sign), wanted, len(branch.levels)
                    if branch.first_time(key) and learn(branch, sum_lemma(branch, over, summand.scaled(sign), wanted)):
                        return True
    return False


def _against(relation: str, has_rest: bool) -> list[tuple[int, str]]:
    """What a sum, times a sign, has to be shown to be."""
    if relation == "=":
        return [(1, ">"), (-1, ">")]
    return [(-1, "=" if relation == "!=" else ">=" if relation == ">" else ">")] + [(-1, ">=")] * (
        has_rest and relation == ">="
    )


def _with_totals(branch: IndexBranch, aim: Poly) -> Iterator[Poly]:
    """The aim; then with as many sums in each of its terms, by a hypothesis such as that some weights add up to 1."""
    yield aim
    sums = branch.deduction.contractions
    counts = {factors: sum(atom in sums for atom in factors) for factors in aim}
    most = max(counts.values())
    values = {atom: branch.reduced(monomial(atom)) for atom, _ in branch.solved if atom in sums}
    ones = [monomial(atom).scaled(1 / Fraction(x.offset)) for atom, x in values.items() if x and not x.degree]
    ones += [total(ones).scaled(Fraction(1, 2))] if len(ones) == 2 else []
    for one in ones if min(counts.values()) < most else ():
        yield total(Poly({factors: c}) * one ** (most - counts[factors]) for factors, c in aim.items())


def _with_equations(branch: IndexBranch, aim: Poly) -> Iterator[Poly]:
    """The aim, plus or minus an equation between sums, or one that two totals of weights give."""
    sums = branch.deduction.contractions
    equations = [fact.poly for atom, fact in branch.solved if atom in sums and not fact.urgent][:2]
    equations += [x + y.scaled(sign) for x, y in combinations(equations, 2) for sign in (1, -1)]
    for equation in (x for x in equations if not x.offset):
        for weight in (ONE, *_slopes(branch.deduction, aim, equation)):
            yield from (aim + weight * equation, aim - weight * equation)


def _slopes(deduction: IndexDeduction, aim: Poly, equation: Poly) -> Iterator[Poly]:
    """s, if the equation says that X has the mean 0 and the aim has exp(s X), whose tangent is 1 + s X."""
    if len(equation) == 1:
        summand = deduction.opened(next(iter(equation))).product
        for sum_in_aim in (atom for atom in atoms_of(aim) if atom in deduction.contractions):
            functions = (deduction.atoms[atom] for atom in atoms_of(deduction.opened((sum_in_aim,)).product))
            for function in (term for term in functions if term.op == "exp"):
                slope, rest = divided(deduction.poly(function.args[0]), summand)
                if not rest:
                    yield slope


def _signed_letters(branch: IndexBranch) -> set[object]:
    deduction = branch.deduction
    inequalities = (c.poly for x in universals(branch) for c in comparisons(deduction, x) if c.relation != "=")
    return deduction.letters(*(atom for poly in inequalities for atom in atoms_of(poly)))


def _may_be_positive(deduction: IndexDeduction, factors: Monomial, signed: set[object]) -> bool:
    odd = (atom for atom, times in Counter(factors).items() if times % 2)
    return all(deduction.atoms[x].op in ("exp", "abs", "if", "^") or deduction.letters(x) <= signed for x in odd)


def _find_signs(branch: IndexBranch, atoms: Sequence[int], relations: Sequence[str]) -> bool:
    deduction, signed, added = branch.deduction, _signed_letters(branch), False
    for atom in atoms:
        over, summand = deduction.opened((atom,))
        if _may_be_positive(deduction, next(iter(summand)), signed):
            for relation in (r for r in relations if r == ">=" or deduction.letters(atom) <= signed):
                if branch.positive(monomial(atom)) or not branch.first_time(("sign", atom, relation, len(signed))):
                    continue
                added |= learn(branch, sum_lemma(branch, over, summand, relation, branch.levels[-1:]))
    return added


def find_inner_signs(branch: IndexBranch) -> bool:
    """That a sum is positive, because its terms are, if it is a denominator or the argument of some function."""
    deduction = branch.deduction
    outer = (atom for atom in branch.relevant() if atom not in deduction.contractions)
    arguments = set[int]().union(*(deduction.parts[atom] for atom in outer))
    return _find_signs(branch, [atom for atom in branch.sums() if atom in arguments], (">", ">="))


def find_signs(branch: IndexBranch) -> bool:
    """The same for any sum. That it is not 0 matters only against an aim that allows equality."""
    strict = all(aim.relation == ">" for aim in _aims_with_sums(branch))
    return _find_signs(branch, branch.sums(1), (">=",) if strict else (">", ">="))


def single_out_terms(branch: IndexBranch, anywhere: bool = False) -> bool:
    """A sum of terms that are not negative is at least any one of them, if the branch speaks of that one."""
    deduction, signed, added = branch.deduction, _signed_letters(branch), False
    known = set(deduction.inside(branch.atoms))
    for atom in branch.all_sums()[:MAX_SUMS] if anywhere else branch.sums():
        over, summand = deduction.opened((atom,))
        if not _may_be_positive(deduction, next(iter(summand)), signed):
            continue
        for index in (index for index in over if not isinstance(index.range, Term)):
            rest = deduction.poly(deduction.summed([x for x in over if x is not index], summand))
            first = [deduction.term(end) for end in index.range] if not isinstance(index.range, Term) else []
            for place in (*places(branch, branch.relevant()), *first):
                if place.op.endswith("outcome"):
                    continue
                term = deduction.replaced(rest, {index.variable: place})
                needed = [x for x in deduction.inside(atoms_of(term)) if deduction.atoms[x].op in ("member", "entry")]
                if known.issuperset(needed if anywhere else atoms_of(term)) and branch.first_time(
                    ("one term", atom, term)
                ):
                    others = summand * (ONE - deduction.poly(bracket(compare(index.variable, "=", place))))
                    added |= learn(branch, sum_lemma(branch, over, others, ">=", branch.levels[-1:]))
    return added


def multiply_hypotheses(branch: IndexBranch) -> bool:
    """Add up a hypothesis times another, or times what multiplies its term in an aim."""
    deduction, relevant, added = branch.deduction, set(branch.sums(1)), False
    if not branch.first_time(("multiplied", branch.earlier, len(branch.levels))):
        return False
    single = [x for x in universals(branch) if len(x.indices) == 1]
    candidates: dict[tuple[Index, Poly], None] = {}
    for span in dict.fromkeys(index.range for atom in relevant for index in deduction.contractions[atom].indices):
        (index,) = new_indices(deduction, [span], *map(monomial, relevant))
        fitting = (x for x in single if x.indices[0].variable.op == index.variable.op)
        bounds = [
            deduction.replaced(c.poly, {x.indices[0].variable: index.variable})
            for x in fitting
            for c in comparisons(deduction, x)
            if c.relation != "="
        ]
        for aim in _aims_with_sums(branch):
            summand = as_one_sum(deduction, aim.poly, [index])[0]
            for bound in bounds:
                for (atom,), c in (
                    (m, c) for m, c in bound.items() if len(m) == 1 and index.variable in deduction.depends[m[0]]
                ):
                    if len(factor := coefficient(summand, atom, 1)) > 1:
                        candidates[index, (bound * factor).scaled(-1 if c > 0 else 1)] = None
        for first, second in combinations(bounds, 2):
            if len(first) + len(second) > 2 and relevant & {
                *atoms_of(deduction.poly(deduction.summed([index], first * second)))
            }:
                candidates[index, first * second] = None
    for index, summand in islice(candidates, MAX_PRODUCTS):
        added |= learn(branch, sum_lemma(branch, [index], summand, ">=", branch.levels[-1:]))
    return added
