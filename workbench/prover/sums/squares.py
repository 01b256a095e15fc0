"""Sums of squares: norms are not negative, and the inequality of Cauchy and Schwarz."""

from collections import Counter
from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import partial
from itertools import combinations, islice, pairwise, product

from workbench.kernel.indices import entry
from workbench.kernel.polynomials import ONE, Poly, total
from workbench.kernel.sums import Index, Range
from workbench.kernel.terms import UNIT, Term, compare, number
from workbench.prover.division import atoms_of, divided, monomial
from workbench.prover.facts import Product
from workbench.prover.sums.lemmas import any_added, learn, prove, sum_lemma
from workbench.prover.sums.numbers import close_by_numbers
from workbench.prover.sums.pointwise import freed, shapes
from workbench.prover.sums.state import IndexBranch, IndexDeduction

MAX_VECTORS = 8  # of one shape
MAX_TERMS = 40  # of a vector that is made from others

Ranges = tuple[Range, ...]


def components(shape: Ranges, name: str = "component") -> tuple[Index, ...]:
    """A vector is a polynomial in these indices."""
    return tuple(
        Index(Term("outcome" if isinstance(span, Term) else "int", value=f"{name} {n}"), span)
        for n, span in enumerate(shape)
    )


def written_vectors(deduction: IndexDeduction) -> Iterator[tuple[Ranges, Poly]]:
    """The vectors that the claim itself squares or multiplies."""
    shape: Ranges
    for term in deduction.written:
        if term.op in ("squares", "norm", "inner") or (term.op == "product" and term.shape == (UNIT, UNIT)):
            factors = [x for x in term.args if x.op != "coefficient"]
            for x in (Term("transpose", factors[0]), factors[-1]) if term.op == "product" else factors:
                shape = tuple((ONE, deduction.poly(size)) for size in x.shape if size is not UNIT)
                at = iter(index.variable for index in components(shape))
                yield shape, deduction.poly(entry(x, *(UNIT if size is UNIT else next(at) for size in x.shape)))
        elif term.op in ("sum", "E") and (body := term.args[-1]).op == "^" and body.args[1] is number(2):
            shape = (term.args[1] if term.op == "E" else (deduction.poly(term.args[1]), deduction.poly(term.args[2])),)
            yield shape, deduction.replaced(deduction.poly(body.args[0]), {term.args[0]: components(shape)[0].variable})


def _roots(deduction: IndexDeduction, atom: int) -> list[tuple[Ranges, Poly]]:
    """v, if the sum is that of v^2 over some of its indices."""
    found = []
    for shape in shapes(deduction, monomial(atom)):
        for summand in freed(deduction, (atom,), components(shape)):
            counts = Counter(next(iter(summand))) if len(summand) == 1 else None
            if counts and not any(times % 2 for times in counts.values()):
                found.append((shape, monomial(*(x for x, times in counts.items() for _ in range(times // 2)))))
    return found[:1]


def _inner(deduction: IndexDeduction, shape: Ranges, v: Poly, w: Poly) -> Poly:
    return deduction.poly(deduction.summed(components(shape), deduction.times(v, w)))


def _square(over: Sequence[Index], root: Poly, branch: IndexBranch, witnesses: Sequence[Term]) -> None:
    deduction = branch.deduction
    at = dict(zip((index.variable for index in over), witnesses, strict=True))
    branch.assume(deduction.add([Product(1, deduction.replaced(root, at), ())]))


def _sum_of_squares(branch: IndexBranch, over: Sequence[Index], root: Poly) -> bool:
    if not root or not branch.first_time(("square", tuple(over), frozenset((root, -root)))):
        return False
    square = branch.deduction.times(root, root)
    return learn(branch, sum_lemma(branch, over, square, ">=", [()], partial(_square, over, root)))


def _vectors(branch: IndexBranch) -> tuple[dict[Ranges, list[Poly]], dict[Ranges, list[Poly]]]:
    """By shape: the products of atoms whose squares are summed here, and the claim's vectors made of those."""
    deduction = branch.deduction
    letters = deduction.letters(*branch.relevant())
    letters = letters or deduction.letters(*branch.relevant(1))  # for a goal about numbers
    sums = [*branch.sums(2), *(atom for atom in branch.all_sums() if deduction.letters(atom) <= letters)]
    basic: dict[Ranges, list[Poly]] = {}
    for shape, root in dict.fromkeys(found for atom in sums for found in deduction.cached(_roots, atom)):
        basic.setdefault(shape, []).append(root)
    for shape in basic:
        basic[shape] = [*basic[shape][:MAX_VECTORS], ONE]
    written: dict[Ranges, list[Poly]] = {}
    for shape, v in dict.fromkeys(written_vectors(deduction)):
        if shape and len(v) > 1 and {*sums} & {*atoms_of(_inner(deduction, shape, v, v))}:
            written.setdefault(shape, []).append(v)
    return basic, written


def square_vectors(branch: IndexBranch) -> bool:
    """The square of each vector that is in sight is not negative."""
    added = False
    if branch.first_time(("squared", frozenset(branch.sums(2)))):
        for vectors in _vectors(branch):
            for shape, found in vectors.items():
                added |= any_added(
                    _sum_of_squares(branch, components(shape), v) for v in found[: MAX_VECTORS + 1] if v != ONE
                )
    return added


def square_roots(branch: IndexBranch) -> bool:
    """A sum of roots is an inner product of the roots with ones. Their squares add up to the sum without roots."""
    deduction, added = branch.deduction, False
    for atom in branch.sums():
        over, summand = deduction.opened((atom,))
        (root, *others) = next(iter(summand))
        if not others and len(over) == 1 and deduction.is_a_root(root):
            gap = monomial(root, root) - deduction.poly(deduction.atoms[root].args[0])
            if branch.first_time(("roots squared", root)):
                added |= learn(branch, sum_lemma(branch, over, gap, "=", branch.levels[-1:]))
    return added


def _pairs(branch: IndexBranch) -> Iterator[tuple[Ranges, Poly, Poly]]:
    """Of vectors whose inner product the branch speaks of."""
    deduction, known, (basic, written) = branch.deduction, {*branch.atoms, *branch.sums(2)}, _vectors(branch)
    for shape in basic:
        for v, w in islice(combinations([*written.get(shape, ()), *basic[shape]], 2), 40):
            mixed = [x for x in atoms_of(_inner(deduction, shape, v, w)) if x in deduction.contractions]
            if mixed and known.issuperset(mixed):
                yield shape, v, w


def square_differences(branch: IndexBranch) -> bool:
    if not branch.first_time(("differences", branch.earlier, len(branch.levels))):
        return False
    pairs = [(shape, v, w) for shape, v, w in _pairs(branch) if len(v) == len(w) == 1 and ONE not in (v, w)]
    return any_added(_sum_of_squares(branch, components(shape), u) for shape, v, w in pairs for u in (v - w, v + w))


def complete_squares(branch: IndexBranch) -> bool:
    """Where a fact has a |v|^2 + <v, w>, with coefficients that are no numerals, the square of 2a v + w."""
    deduction, found = branch.deduction, []
    if not branch.first_time(("completed", branch.earlier, len(branch.levels))):
        return False
    for (shape, vectors), fact in product(_vectors(branch)[0].items(), branch.inequalities):
        for v in vectors[:-1]:
            weights = {w: divided(fact.poly, _inner(deduction, shape, v, w))[0] for w in vectors[:-1]}
            if weights[v] and sum(map(bool, weights.values())) > 1 and any(x.degree for x in weights.values()):
                found.append((shape, total(w * weight for w, weight in weights.items()) + v * weights[v]))
    return any_added(_sum_of_squares(branch, components(shape), v) for shape, v in found[:MAX_VECTORS])


def square_partners(branch: IndexBranch) -> bool:
    """At last, vectors that no square in sight suggests: v - w for the claim's own, and for any <v, w>."""
    if not branch.first_time(("partners", branch.earlier, len(branch.levels))):
        return False
    deduction, (basic, written) = branch.deduction, _vectors(branch)
    found = [(shape, v - w) for shape, vectors in written.items() for v, w in combinations(vectors, 2)]
    for shape, vectors in basic.items():
        summands = (
            x for atom in (*branch.sums(), *branch.all_sums()) for x in freed(deduction, (atom,), components(shape))
        )
        for summand, v in product(summands, vectors[:-1]):
            w, rest = divided(summand, v)
            found += [] if rest or w == v else [(shape, v - w), (shape, w)]
    return any_added(
        _sum_of_squares(branch, components(shape), v) for shape, v in [*dict.fromkeys(found)][:MAX_VECTORS]
    )


def _lagrange(branch: IndexBranch, shape: Ranges, v: Poly, w: Poly) -> bool:
    """The squares of v(i) w(j) - w(i) v(j) add up to twice |v|^2 |w|^2 - <v, w>^2."""
    deduction, over, again = branch.deduction, components(shape), components(shape, "other component")
    other = {x.variable: y.variable for x, y in zip(over, again, strict=True)}
    return _sum_of_squares(branch, (*over, *again), v * deduction.replaced(w, other) - w * deduction.replaced(v, other))


def cauchy_schwarz(branch: IndexBranch) -> bool:
    """By Lagrange's identity, one pair at a time. Where the two norms are in sight, also without the squares."""
    for shape, v, w in _pairs(branch):
        if _lagrange(branch, shape, v, w):
            _without_squares(branch, shape, v, w)
            return True
    return False


def _without_squares(branch: IndexBranch, shape: Ranges, v: Poly, w: Poly) -> None:
    deduction = branch.deduction
    norms = [Term("sqrt", deduction.term(_inner(deduction, shape, u, u))) for u in (v, w)]
    if all(atom in branch.atoms for norm in norms for atom in atoms_of(deduction.poly(norm))):
        inner, bound = deduction.term(_inner(deduction, shape, v, w)), Term("*", *norms)
        for side in (inner, Term("neg", inner)):
            learn(branch, prove(branch, compare(side, "<=", bound), [(close_by_numbers,)]))


def project(branch: IndexBranch) -> bool:
    """Gram and Schmidt: what is left of a vector after its parts along those of known length are taken off."""
    deduction, added = branch.deduction, False
    if not branch.first_time(("projected", branch.earlier, len(branch.levels))):
        return False
    for shape, vectors in _vectors(branch)[0].items():
        lengths = {v: branch.reduced(_inner(deduction, shape, v, v)) for v in vectors}
        units = [v for v in vectors if lengths[v] and not lengths[v].degree]
        centred = []
        for v in (v for v in vectors if v not in units and units):
            for u in units:
                v -= (u * branch.reduced(_inner(deduction, shape, v, u))).scaled(1 / Fraction(lengths[u].offset))
            added |= len(v) <= MAX_TERMS and _sum_of_squares(branch, components(shape), v)
            centred.append(v)
        for v, w in islice(combinations(centred, 2), 3):
            added |= _lagrange(branch, shape, v, w)
    return added


def bound_squared_sums(branch: IndexBranch) -> bool:
    """The last two, for a summand. They pay only if it has the square of a sum in it."""
    sums = branch.deduction.contractions
    squared = (x for aim in branch.aims() for factors in aim.poly for x, y in pairwise(factors) if x == y)
    return any(atom in sums for atom in squared) and (project(branch) or cauchy_schwarz(branch))
