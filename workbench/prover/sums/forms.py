"""Definite matrices: their quadratic forms, their factors R^T R, and their eigenvalues."""

from collections.abc import Sequence
from itertools import combinations, islice, product

from workbench.kernel.indices import bracket, entry, inverse_of
from workbench.kernel.operators import MATRIX, NUMBER
from workbench.kernel.polynomials import ONE, Poly
from workbench.kernel.sums import Index
from workbench.kernel.terms import Term, compare, minus, subterms
from workbench.prover.division import atoms_of, monomial
from workbench.prover.sums.lemmas import add, any_added, conclude, learn, sum_lemma
from workbench.prover.sums.multiples import BY_A_MULTIPLE, matches, varying
from workbench.prover.sums.squares import MAX_VECTORS, components, written_vectors
from workbench.prover.sums.state import IndexBranch, IndexDeduction, constraints_in
from workbench.prover.sums.universals import instantiate_at, places

MAX_SOLUTIONS = 3


def _index(deduction: IndexDeduction, matrix: Term, name: str = "component") -> Index:
    (index,) = components(((ONE, deduction.poly(matrix.shape.rows)),), name)
    return index


def _sides(branch: IndexBranch, matrix: Term) -> list[Poly]:
    """The vectors v for which a sum in sight has v^T M w in it."""
    deduction, found = branch.deduction, dict[Poly, None]()
    k, row, column = (_index(deduction, matrix, name) for name in ("component", "row", "column"))
    for factors in deduction.poly(entry(matrix, row.variable, column.variable)):
        pattern = varying(deduction, factors, (row, column))
        for atom in branch.sums(1):
            for values, over, rest in matches(deduction, pattern, (row, column), atom, ()):
                ends = [values[row.variable], values[column.variable]]
                beside = deduction.poly(deduction.summed([x for x in over if x.variable not in ends], rest))
                for end, far in (ends, ends[::-1]) if len(beside) == 1 and ends[0] is not ends[1] else ():
                    own = [x for x in next(iter(beside)) if end in deduction.depends[x]]
                    if not any(far in deduction.depends[x] for x in own):
                        found[deduction.replaced(monomial(*own), {end: k.variable})] = None
    # A diagonal entry is the form of a unit vector.
    for place in (x for x in places(branch, branch.relevant()) if x.sort == NUMBER):
        if set(branch.relevant()).issuperset(atoms_of(deduction.poly(entry(matrix, place, place)))):
            found[deduction.poly(bracket(compare(k.variable, "=", place)))] = None
    return list(found)[:MAX_VECTORS]


def _times(deduction: IndexDeduction, matrix: Term, vector: Poly) -> Poly:
    k = _index(deduction, matrix)
    (j,) = components(((ONE, deduction.poly(matrix.shape.columns)),), "column")
    summand = deduction.poly(entry(matrix, k.variable, j.variable)) * deduction.replaced(
        vector, {k.variable: j.variable}
    )
    return deduction.poly(deduction.summed([j], summand))


def _forms(branch: IndexBranch, statement: Term, vectors: Sequence[Poly]) -> bool:
    deduction = branch.deduction
    k = _index(deduction, statement.args[0]).variable
    return any_added(add(branch, "quadratic form", statement, k, deduction.term(v)) for v in vectors if v)


def _pending(branch: IndexBranch, task: str, rounds: int = 1) -> list[Term]:
    """The definite matrices for which the task is still to be done on behalf of this goal."""
    goal = branch.earlier, len(branch.levels)
    return [x for x in branch.definite() if branch.rounds((task, x, goal), rounds) < rounds]


def quadratic_forms(branch: IndexBranch) -> bool:
    """v^T M v >= 0, for each vector that stands beside M, and for those that the claim writes."""
    deduction, added = branch.deduction, False
    for statement in _pending(branch, "forms", rounds=3):
        shape, sides = (_index(deduction, statement.args[0]).range,), _sides(branch, statement.args[0])
        longer = (v for own, v in written_vectors(deduction) if own == shape and len(v) > 1)
        added |= _forms(branch, statement, [*sides, *(v for v in longer if {*atoms_of(v)} & {*atoms_of(*sides)})])
    return added


def congruent_forms(branch: IndexBranch) -> bool:
    """Where a matrix with C^T M C in it is denied to be definite in some direction v, the form of M at C v."""
    deduction, added = branch.deduction, False
    for denied, statement in product(branch.definite(False), branch.definite()):
        matrix = statement.args[0]
        direction = deduction.poly(Term("direction", denied, _index(deduction, matrix).variable))
        for factors in (term.args for term in subterms(denied) if term.op == "product" and matrix in term.args[:-1]):
            vector, after = direction, factors[factors.index(matrix) + 1 :]
            if all(x.sort == MATRIX for x in after):
                for other in reversed(after):
                    vector = _times(deduction, other, vector)
                added |= _forms(branch, statement, [vector])
    return added


def mixed_forms(branch: IndexBranch) -> bool:
    """The same for sums and differences of two. Beside M^(-1), the vector u counts as M^(-1) u beside M."""
    deduction, added = branch.deduction, False
    for statement in _pending(branch, "mixed forms"):
        matrix = statement.args[0]
        vectors = _sides(branch, matrix)
        if statement.op == "pd" and matrix.op != "power":
            vectors += [_times(deduction, inverse_of(matrix), u) for u in _sides(branch, inverse_of(matrix))]
        pairs = islice(combinations(vectors, 2), 6)
        added |= _forms(branch, statement, [u for v, w in pairs for u in (v - w, v + w)])
    return added


def forms_at_solutions(branch: IndexBranch) -> bool:
    """Where u stands beside the inverse of a sum M, let M w = u. Then each part of M has its form at w."""
    deduction, added = branch.deduction, False
    definite = [x for x in branch.definite() if x.args[0].op != "power"]
    if not any(x.op == "pd" and x.args[0].op == "each" for x in definite):
        return False
    solved = [(x.args[0], u) for x in definite if x.op == "pd" for u in _sides(branch, inverse_of(x.args[0]))]
    if not 0 < len(solved) <= MAX_SOLUTIONS or branch.rounds(("solutions", branch.earlier, len(branch.levels)), 1):
        return False
    solutions = [_times(deduction, inverse_of(matrix), u) for matrix, u in solved]
    for (matrix, u), v in product(solved, [*solutions, *dict.fromkeys(u for _, u in solved)]):
        added |= _cancel(branch, v, matrix, u)
    differences = [v - w for v, w in combinations(solutions, 2)]
    for statement in (x for x in definite if x.args[0].op != "each"):
        added |= _forms(branch, statement, [*solutions, *differences])
    return added


def _cancel(branch: IndexBranch, v: Poly, matrix: Term, u: Poly) -> bool:
    """v^T M M^(-1) u = v^T u."""
    deduction = branch.deduction
    i, j = _index(deduction, matrix), _index(deduction, matrix, "column")
    equation = Term("each", Term("product", matrix, inverse_of(matrix)), Term("identity", matrix.shape.rows), value="=")
    gap = deduction.poly(minus(*(entry(side, i.variable, j.variable) for side in equation.args)))
    summand = v * gap * deduction.replaced(u, {i.variable: j.variable})

    def hint(other: IndexBranch, witnesses: Sequence[Term]) -> None:
        instantiate_at(other, equation, witnesses)

    return learn(branch, sum_lemma(branch, (i, j), summand, "=", BY_A_MULTIPLE, hint))


def factor(branch: IndexBranch) -> bool:
    """Write a matrix as R^T R, so that its forms are inner products. One at a time: the next may keep its own."""
    deduction = branch.deduction
    letters = deduction.letters(*branch.sums())
    return any(conclude(branch, "cholesky", x) for x in branch.definite() if x.args[0] in letters)


def diagonalise(branch: IndexBranch) -> bool:
    """If the aims speak of nothing but the traces and the determinant of one matrix."""
    deduction, added = branch.deduction, False
    for statement in _pending(branch, "spectrum"):
        law = deduction.laws["spectrum"](statement)
        spoken_of = set(deduction.inside(atoms_of(*(c.poly for c in constraints_in(deduction.formula(law))))))
        aimed_at = {atom for atom in branch.relevant() if deduction.atoms[atom].op in ("sum", "det")}
        if aimed_at and aimed_at <= spoken_of and statement.args[0].op != "power":
            branch.outdated |= {atom for atom in branch.relevant() if deduction.atoms[atom].op in ("sum", "log")}
            added |= conclude(branch, "spectrum", statement)
    return added
