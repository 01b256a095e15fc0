"""Adding up a statement about all indices, times what a sum has beside the statement's term."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import islice
from typing import NamedTuple

from workbench.kernel.polynomials import ONE, Monomial, Poly
from workbench.kernel.sums import Index
from workbench.kernel.terms import Term, substitute
from workbench.prover.branch import Closed
from workbench.prover.division import atoms_of, divided, monomial
from workbench.prover.facts import Multiple, scaled
from workbench.prover.sums.lemmas import learn, sum_lemma
from workbench.prover.sums.numbers import close_by_numbers
from workbench.prover.sums.state import IndexBranch, IndexDeduction
from workbench.prover.sums.universals import Universal, comparisons, instantiate_at, places, universals

MAX_REWRITES = 80  # on one branch
MAX_MULTIPLES = 12  # of inequalities, in one round


class Match(NamedTuple):
    """A sum is that of `multiplier` times the pattern at `values`, over the indices `over`."""

    values: Mapping[Term, Term]
    over: tuple[Index, ...]
    multiplier: Poly


def matches(
    deduction: IndexDeduction, pattern: Monomial, free: Sequence[Index], atom: int, at: Sequence[Term]
) -> Iterator[Match]:
    """The ways to find a product within a sum. Each of the `free` indices becomes one of the sum's, or one of `at`."""
    if not deduction.letters(*pattern) <= deduction.letters(atom):
        return
    variables = [index.variable for index in free]
    target = deduction.opened((atom,), deduction.variables(monomial(*pattern)) | {*variables})
    own = deduction.opened(pattern, (*variables, *(index.variable for index in target.indices)))
    factors, available = next(iter(own.product)), Counter(next(iter(target.product)))
    order = _connected_order(deduction, [*own.indices, *free], factors)
    unknown = {index.variable for index in order}

    def extend(values: dict[Term, Term], left: Counter[int], used_up: frozenset[Term]) -> Iterator[Match]:
        if len(values) == len(order):
            rest = monomial(*left.elements())
            if deduction.variables(rest).isdisjoint(used_up):
                over = tuple(index for index in target.indices if index.variable not in used_up)
                yield Match({x: values[x] for x in variables}, over, rest)
            return
        index = order[len(values)]
        is_summed = index in own.indices
        taken = set(values.values()) if is_summed else used_up
        choices = [x.variable for x in target.indices if _is_within(x, index, is_summed) and x.variable not in taken]
        for choice in (*choices, *(x for x in at if not is_summed and x.sort == index.variable.sort)):
            deduction.budget.spend(0.05)
            longer = values | {index.variable: choice}
            ready = [
                f
                for f in factors
                if index.variable in deduction.depends[f] and deduction.depends[f] & unknown <= longer.keys()
            ]
            images = [deduction.replaced(monomial(f), longer) for f in ready]
            needed = Counter(x for image in images for m in image for x in m)
            if all(len(image) == 1 and image.degree for image in images) and needed <= left:
                yield from extend(longer, left - needed, used_up | {choice} if is_summed else used_up)

    yield from extend({}, available, frozenset())


def _is_within(inner: Index, outer: Index, exactly: bool) -> bool:
    if exactly or isinstance(inner.range, Term) or isinstance(outer.range, Term):
        return inner.range == outer.range
    gaps = inner.range[0] - outer.range[0], outer.range[1] - inner.range[1]
    return all(not gap.degree and gap.offset >= 0 for gap in gaps)


def _connected_order(deduction: IndexDeduction, indices: list[Index], factors: Monomial) -> list[Index]:
    """Factor by factor, so that a wrong choice shows soon."""
    order: list[Index] = []
    for factor in sorted(factors, key=lambda f: len(deduction.depends[f])):
        order += [index for index in indices if index.variable in deduction.depends[factor] and index not in order]
    return [*order, *(index for index in indices if index not in order)]


def varying(deduction: IndexDeduction, factors: Monomial, over: Sequence[Index]) -> Monomial:
    return tuple(atom for atom in factors if any(index.variable in deduction.depends[atom] for index in over))


def _patterns(deduction: IndexDeduction, poly: Poly, over: Sequence[Index]) -> list[Monomial]:
    """Its terms that have all of the indices, as far as they vary with those."""
    found = dict.fromkeys(varying(deduction, factors, over) for factors in poly)
    return [m for m in found if m and all(index.variable in deduction.variables(monomial(*m)) for index in over)]


def _size(deduction: IndexDeduction, factors: Monomial) -> int:
    sums = deduction.contractions
    return sum(sums[atom].product.degree if atom in sums else atom not in deduction.brackets for atom in factors)


def at_witnesses(universal: Universal, match: Match, branch: IndexBranch, witnesses: Sequence[Term]) -> None:
    at = dict(zip((index.variable for index in match.over), witnesses, strict=True))
    instantiate_at(branch, universal.statement, [substitute(value, at) for value in match.values.values()])


def _close_by_a_multiple(branch: IndexBranch) -> None:
    """An equation that could not be solved for any atom may still divide what is said to be positive."""
    for aim in (fact for fact in branch.inequalities if fact.urgent and fact.relation == ">"):
        for equation in branch.equations.values():
            quotient, rest = divided(aim.poly, equation.poly)
            if not rest:
                raise Closed(branch.deduction.add([scaled(aim, 1), Multiple(-quotient, equation)]))


BY_A_MULTIPLE = [(_close_by_a_multiple, close_by_numbers)]  # for a summand that is a multiple of an equation


def _rewrites(
    branch: IndexBranch, atoms: Sequence[int], shrinking: bool
) -> Iterator[tuple[int, Universal, Poly, Match]]:
    deduction = branch.deduction
    for universal in universals(branch):
        for poly in (c.poly for c in comparisons(deduction, universal) if c.relation == "="):
            patterns = _patterns(deduction, poly, universal.indices)
            sizes = [_size(deduction, varying(deduction, factors, universal.indices)) for factors in poly]
            largest = [m for m in patterns if _size(deduction, m) == max(sizes)]
            # A name for a formula, as in y = x - t g, is replaced by that formula whatever their sizes.
            named = [m for m in patterns[:1] if len(m) == 1 and _is_a_name(deduction, m[0], poly)]
            if shrinking:
                chosen = named or (largest if sizes.count(max(sizes)) == 1 else [])
            elif sizes.count(max(sizes)) > 1:
                chosen = [] if named else patterns[:4]
            else:  # a largest term in two pieces may never be met as one sum, as x (x^T M) in (A + x x^T) M = I
                is_split = any(len(m) > 1 for m in largest) and not named
                chosen = [m for m in patterns if is_split and 1 < _size(deduction, m) < max(sizes)]
            for pattern in chosen:
                for atom in atoms:
                    for match in matches(
                        deduction, pattern, universal.indices, atom, places(branch, deduction.inside([atom]))
                    ):
                        yield atom, universal, poly, match


def _is_a_name(deduction: IndexDeduction, atom: int, equation: Poly) -> bool:
    others = deduction.letters(*(other for other in atoms_of(equation) if other != atom))
    term = deduction.atoms[atom]
    is_variable = term.op in ("member", "entry") and term.args[0].operator.variable
    return is_variable and (atom,) in equation and term.args[0] not in others


def _rewrite(branch: IndexBranch, atoms: Sequence[int], shrinking: bool) -> bool:
    deduction, done = branch.deduction, set[int]()
    for atom, universal, poly, match in list(_rewrites(branch, atoms, shrinking)):
        summand = match.multiplier * deduction.replaced(poly, match.values)
        total = deduction.poly(deduction.summed(match.over, summand))
        if (
            (shrinking and atom in done)
            or branch.rewrites >= MAX_REWRITES
            or not branch.first_time(frozenset((total, -total)))
        ):
            continue
        branch.rewrites += 1
        if not match.over:
            at_witnesses(universal, match, branch, ())
            done.add(atom)
            continue
        fact = sum_lemma(branch, match.over, summand, "=", BY_A_MULTIPLE, partial(at_witnesses, universal, match))
        branch.outdated |= {atom} if shrinking else set()
        if learn(branch, fact):
            done.add(atom)
    return bool(done)


def shorten(branch: IndexBranch) -> bool:
    """Rewrite the sums by equations that make them shorter, such as A^(-1) A = I."""
    atoms = branch.current(branch.sums(1))
    return branch.first_time(("shortened", frozenset(atoms), len(universals(branch)))) and _rewrite(branch, atoms, True)


def rearrange(branch: IndexBranch) -> bool:
    """Rewrite them by equations that leave them as long, such as A = A^T."""
    atoms = branch.sums(2)
    return branch.first_time(("rearranged", frozenset(atoms), len(universals(branch)))) and _rewrite(
        branch, atoms, False
    )


def add_up_inequalities(branch: IndexBranch) -> bool:
    """Each inequality whose term a sum has, times what else that sum has, if that is not negative."""
    deduction, added = branch.deduction, False
    if not branch.first_time(("added up", branch.earlier, len(branch.levels), branch.rounds("added up", 2))):
        return False
    for universal, poly, relation, match in islice(_multiples(branch), MAX_MULTIPLES):
        summand = match.multiplier * deduction.replaced(poly, match.values)
        if match.over and branch.first_time(("added", deduction.poly(deduction.summed(match.over, summand)))):
            hints = partial(at_witnesses, universal, match)
            for sign in (">", ">=") if relation == ">" and match.multiplier == ONE else (">=",):
                if learn(branch, sum_lemma(branch, match.over, summand, sign, branch.levels[-1:], hints)):
                    added = True
                    break
    return added


def _multiples(branch: IndexBranch) -> Iterator[tuple[Universal, Poly, str, Match]]:
    deduction, atoms = branch.deduction, branch.sums(1) or branch.all_sums()
    for universal in universals(branch):
        for poly, relation in comparisons(deduction, universal):
            for pattern in _patterns(deduction, poly, universal.indices) if relation != "=" and len(poly) > 1 else ():
                for atom in atoms:
                    for match in matches(
                        deduction, pattern, universal.indices, atom, places(branch, deduction.inside([atom]))
                    ):
                        yield universal, poly, relation, match
