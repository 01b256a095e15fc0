"""Sums of squares. A semidefinite program suggests what to square; `products.close` then finds exact weights."""

from fractions import Fraction
from itertools import combinations
from math import comb, sqrt
from typing import Any, NamedTuple

from workbench.kernel.polynomials import Monomial, Poly, total
from workbench.prover.branch import Branch
from workbench.prover.budget import Budget
from workbench.prover.division import atoms_of, monomial
from workbench.prover.facts import Multiple, Product
from workbench.prover.products import Columns, close, columns, is_moderate, is_strict, monomials

MAX_BASIS = 45  # polynomials in one Gram matrix
MAX_UNKNOWNS = 5_000
MAX_DEGREE = 12
Matrix = Any  # of NumPy, which is imported only when it is needed


class GramBlock(NamedTuple):
    """A product of inequalities, times a sum of squares of combinations of `basis`."""

    poly: Poly
    product: Product
    basis: list[Poly]


def close_with_roots(branch: Branch) -> None:
    """To compare roots, one has to square: so their constraints' own degree is too low."""
    terms = (branch.deduction.atoms[atom] for atom in branch.atoms)
    if any(term.op == "^" and term.free and not term.args[1].free for term in terms):
        close_by_higher_degrees(branch)


def close_by_higher_degrees(branch: Branch) -> None:
    """Raise the degree while the programs stay small, trying products and cofactors before squares."""
    deduction, facts = branch.deduction, branch.constraints
    if branch.linear or not all(is_moderate(fact.poly) for fact in facts):
        return
    atoms = atoms_of(*(fact.poly for fact in facts))
    lowest = max(fact.poly.degree for fact in facts)
    for degree in range(lowest, max(MAX_DEGREE, lowest) + 1):
        if degree > 2 * lowest + 2 or (known := columns(facts, degree, deduction.budget)) is None:
            return
        close(deduction, known := [column for column in known if is_moderate(column[0])])
        blocks = [
            GramBlock(poly, product, [monomial(*m) for m in monomials(atoms, half)])
            for poly, product in known
            if isinstance(product, Product) and len(set(product.factors)) == len(product.factors)
            if (half := (degree - poly.degree) // 2) and comb(len(atoms) + half, half) <= MAX_BASIS
        ]
        if len(known) + sum(comb(len(block.basis) + 1, 2) for block in blocks) <= MAX_UNKNOWNS:
            _close_by_squares(branch, known, blocks)


def _close_by_squares(branch: Branch, known: Columns, blocks: list[GramBlock]) -> None:
    # Where an inequality is tight the Gram matrices are singular, and rounding would break them. So shrink each
    # basis to its matrix's range, which is rational as a rule, and solve again until there is room to round.
    budget = branch.deduction.budget
    for _ in range(4):
        if not blocks or (grams := _gram_matrices(known, blocks, budget)) is None:
            return
        noise = 1e-5 * max(1e-2, *(gram.trace() for gram in grams))
        faces = [_face(block, gram, noise) for block, gram in zip(blocks, grams, strict=True)]
        if all(len(face.basis) == len(block.basis) for face, block in zip(faces, blocks, strict=True)):
            break
        blocks = [face for face in faces if face.basis]
        close(branch.deduction, known + _around(blocks, budget))
    else:
        return
    for denominator in (4, 32, 1024):
        rounded = [_diagonal(block, gram, denominator) for block, gram in zip(blocks, grams, strict=True)]
        close(branch.deduction, known + _around(rounded, budget))


def _around(blocks: list[GramBlock], budget: Budget) -> Columns:
    """The squares that span the diagonally dominant Gram matrices in each block's basis."""
    found: Columns = []
    for poly, product, basis in blocks:
        for root in map(Poly.cleared, basis + [x for p, q in combinations(basis, 2) for x in (p + q, p - q)]):
            budget.spend(len(root) * (len(root) + len(poly)) / 150)
            found.append((root * root * poly, product._replace(root=root)))
    return found


def _combination(block: GramBlock, weights: list[Fraction]) -> Poly:
    return total(poly.scaled(weight) for poly, weight in zip(block.basis, weights, strict=True))


def _nearby(x: float) -> Fraction:
    """The simplest fraction within the solver's accuracy of x."""
    for limit in (1, 2, 4, 8, 16, 64, 256):
        guess = Fraction(x).limit_denominator(limit)
        if abs(guess - x) < 3e-3 * max(1, abs(x)) / sqrt(guess.denominator):
            return guess
    return Fraction(x).limit_denominator(4096)


def _face(block: GramBlock, gram: Matrix, noise: float) -> GramBlock:
    import numpy as np

    values, vectors = np.linalg.eigh(gram)
    rows = vectors[:, values > noise].T
    if len(rows) == len(block.basis):
        return block
    for i in range(len(rows)):  # reduced echelon form, in which a rational subspace has rational entries
        k, j = np.unravel_index(np.abs(rows[i:]).argmax(), rows[i:].shape)
        rows[[i, i + k]] = rows[[i + k, i]]
        pivot = rows[i] / rows[i, j]
        rows -= np.outer(rows[:, j], pivot)
        rows[i] = pivot
    return block._replace(basis=[_combination(block, [_nearby(x) for x in row]) for row in rows.tolist()])


def _diagonal(block: GramBlock, gram: Matrix, denominator: int) -> GramBlock:
    """A basis in which the positive definite matrix is close to a multiple of the identity."""
    import numpy as np

    lower = np.linalg.cholesky(gram)
    rows = np.rint(lower.T * (denominator / lower.diagonal().min()))
    return block._replace(basis=[_combination(block, [Fraction(x) for x in row]) for row in rows.tolist()])


def _gram_matrices(known: Columns, blocks: list[GramBlock], budget: Budget) -> list[Matrix] | None:
    import clarabel
    import numpy as np
    from scipy import sparse

    ordered = sorted(known, key=lambda column: not isinstance(column[1], Multiple))
    free = sum(isinstance(summand, Multiple) for _, summand in ordered)
    entries = [(poly, 1.0, is_strict(summand)) for poly, summand in ordered]
    for poly, _, basis in blocks:
        budget.spend(len(basis) ** 2 * len(poly) / 50)
        for j, q in enumerate(basis):  # Clarabel's order: the upper triangle by columns, scaled off the diagonal
            entries += [(p * q * poly, 1.0 if i == j else sqrt(2), False) for i, p in enumerate(basis[: j + 1])]
    rows: dict[Monomial, int] = {}
    triples = [(1.0, 0, j) for j, (_, _, strict) in enumerate(entries) if strict]
    for j, (poly, scale, _) in enumerate(entries):
        triples += [(scale * c, rows.setdefault(m, len(rows) + 1), j) for m, c in poly.items()]
    values, row_of, column_of = zip(*triples, strict=True)
    n = len(entries)
    budget.spend(len(triples) / 10 + (len(rows) ** 3 + sum(len(block.basis) ** 6 for block in blocks) / 4) / 3e4)
    matrix = sparse.vstack([sparse.coo_matrix((values, (row_of, column_of))), -sparse.eye(n - free, n, free)], "csc")
    cones = [clarabel.ZeroConeT(len(rows) + 1), clarabel.NonnegativeConeT(len(ordered) - free)]
    cones += [clarabel.PSDTriangleConeT(len(block.basis)) for block in blocks]
    settings = clarabel.DefaultSettings()
    settings.verbose, settings.max_iter, settings.max_threads = False, 50, 1
    settings.time_limit, settings.chordal_decomposition_enable = min(budget.seconds, 60.0), False
    target = np.eye(1, matrix.shape[0])[0]
    solution = clarabel.DefaultSolver(sparse.csc_matrix((n, n)), np.zeros(n), matrix, target, cones, settings).solve()
    if solution.status not in (clarabel.SolverStatus.Solved, clarabel.SolverStatus.AlmostSolved):
        return None
    grams, first, packed = [], len(ordered), np.array(solution.x)
    for block in blocks:
        right, left = np.tril_indices(len(block.basis))
        gram = np.zeros((len(block.basis),) * 2)
        gram[left, right] = gram[right, left] = packed[first : first + len(left)] / np.where(left == right, 1, sqrt(2))
        grams.append(gram)
        first += len(left)
    return grams
