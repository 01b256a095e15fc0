"""A form as an exact sum of squares times hypotheses, modulo equations.

Gram matrices can be rounded only if they are definite. So each basis is first cut down to the polynomials that vanish
where the form does, and then to the range of the solver's matrix. A symmetry leaves one matrix for each orbit of
hypotheses, and one equation for each orbit of monomials.
"""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from fractions import Fraction
from itertools import combinations
from math import ceil, gcd, log2, prod
from operator import ge
from typing import Any, NamedTuple

import numpy as np
from flint import fmpq, fmpq_mat, fmpz_mat
from scipy.linalg import qr
from threadpoolctl import ThreadpoolController

from workbench.kernel.numbers import Undecided
from workbench.prover.inequalities.forms import Inequality, Permutation, monomials, permuted
from workbench.prover.inequalities.semidefinite import NOISE, Array, Interior, deepest
from workbench.prover.inequalities.signs import Exponents, Polynomial, degree_of, terms
from workbench.prover.inequalities.zeros import Arc, within_newton_polytope

MAX_PRODUCTS = 130  # of hypotheses
MAX_MONOMIALS = 3_100
MAX_ENTRIES = 6_000_000  # of all the equations
MAX_BASIS = 64  # in one Gram matrix: past that, the kernel would take many seconds over the squares
MAX_REDUCTIONS = 5
MAX_COEFFICIENT = 10**12
FLOPS_PER_EFFORT = 1.5e6
_THREADS = ThreadpoolController()


class Face(NamedTuple):
    """The product of some hypotheses, times squares of combinations of the rows of `basis`."""

    factors: tuple[int, ...]
    multiplier: Polynomial
    monomials: list[Exponents]
    basis: Any  # an integer matrix of FLINT's

    def polynomials(self, rows: Any) -> list[Polynomial]:
        space = self.multiplier.context()
        return [space.from_dict(dict(zip(self.monomials, row, strict=True))) for row in rows.tolist()]


class Squares(NamedTuple):
    """The product of some hypotheses, times the sum of each weight times its polynomial squared."""

    factors: tuple[int, ...]
    summands: list[tuple[Any, Polynomial]]


def decomposition(
    forms: Inequality, group: list[Permutation], zeros: list[Arc], spend: Callable[[float], None]
) -> list[Squares] | None:
    """Summands that add up to the claimed form, but for multiples of the equations."""
    if len(monomials(forms.size, degree_of(forms.claimed))) > MAX_MONOMIALS:
        return None
    faces = [_face(forms, factors, zeros, spend) for factors in _products(forms, group)]
    if max((face.basis.nrows() for face in faces), default=0) > MAX_BASIS:
        return None
    balance = _Balance(forms, group, spend)
    for _ in range(MAX_REDUCTIONS):
        if not (faces := [face for face in faces if face.basis.nrows()]) or not (program := balance.program(faces)):
            return None
        with _THREADS.limit(limits=1):  # more only get in each other's way, at this size
            interior = program.solved(spend)
        if interior is None:
            return None
        if interior.margin > NOISE and (found := program.rounded(interior)):
            return [_image(forms, squares, p, len(group)) for squares in found for p in group]
        smaller = _ranges(faces, interior)
        if sum(face.basis.nrows() for face in smaller) == sum(face.basis.nrows() for face in faces):
            return None
        if any(abs(x) > MAX_COEFFICIENT for face in smaller for x in face.basis.entries()):  # the range is irrational
            return None
        faces = smaller
    return None


def _moved(forms: Inequality, factors: Sequence[int], permutation: Permutation) -> tuple[int, ...]:
    return tuple(sorted(forms.known.index(permuted(forms.known[i], permutation)) for i in factors))


def _image(forms: Inequality, squares: Squares, permutation: Permutation, order: int) -> Squares:
    summands = [(weight / order, permuted(root, permutation)) for weight, root in squares.summands]
    return Squares(_moved(forms, squares.factors, permutation), summands)


def _products(forms: Inequality, group: list[Permutation]) -> Iterator[tuple[int, ...]]:
    """One of each orbit, of those that leave an even degree for the squares."""
    seen, degrees = set[tuple[int, ...]](), [degree_of(g) for g in forms.known]
    for count in range(len(degrees) + 1):
        if len(seen) > MAX_PRODUCTS:
            return
        for factors in combinations(range(len(degrees)), count):
            room = degree_of(forms.claimed) - sum(degrees[i] for i in factors)
            if room >= 0 and room % 2 == 0 and factors not in seen:
                seen.update(_moved(forms, factors, p) for p in group)
                yield factors


def _face(forms: Inequality, factors: tuple[int, ...], zeros: list[Arc], spend: Callable[[float], None]) -> Face:
    multiplier = prod((forms.known[i] for i in factors), start=forms.claimed**0)
    basis = monomials(forms.size, (degree_of(forms.claimed) - degree_of(multiplier)) // 2)
    basis = [m for m in basis if not any(all(map(ge, m, h.monomial(0))) for h in forms.equations)]
    basis = within_newton_polytope(forms, multiplier, basis)
    if len(basis) > 2 * MAX_BASIS:
        raise Undecided("a Gram matrix that is too large")
    spend(3 + len(zeros) * (0.4 + len(basis) / 50) + len(basis) ** 3 / 2_000)
    conditions = [row for arc in zeros for row in arc.conditions(multiplier, basis)]
    return Face(factors, multiplier, basis, _reduced(_kernel(conditions, len(basis))))


def _kernel(rows: list[list[Any]], size: int) -> Any:
    """Integer rows that span what the rows are orthogonal to."""
    columns, count = fmpq_mat([[0] * size, *rows]).numer_denom()[0].nullspace()
    kernel = [[*map(int, row)] for row in columns.transpose().tolist()[:count]]
    return fmpz_mat(count, size, [x // divisor for row in kernel for divisor in [gcd(*row)] for x in row])


def _reduced(basis: Any) -> Any:
    return basis.lll() if basis.nrows() else basis


def _floats(matrix: Any) -> Array:
    return np.array([*map(float, matrix.entries())]).reshape(matrix.nrows(), matrix.ncols())


def _lengths(face: Face) -> Array:
    return np.linalg.norm(_floats(face.basis), axis=1)


def _ranges(faces: list[Face], interior: Interior) -> list[Face]:
    """The eigenvalues that vanish are those below the widest gap."""
    spectra = [np.linalg.eigh(matrix) for matrix in interior.rest]
    values = np.sort(np.concatenate([values for values, _ in spectra]))
    values = np.log(np.maximum(values, values[-1] * 1e-11))
    if len(values) < 2:
        return faces
    gaps = np.diff(values) * (values[:-1] < values[-1] + np.log(1e-4))
    threshold = np.exp(values[gaps.argmax()] + gaps.max() / 2) if gaps.any() else 0
    smaller = []
    for face, (values, vectors) in zip(faces, spectra, strict=True):
        null = _nearly_rational(vectors[:, values < threshold].T * _lengths(face))
        smaller.append(face._replace(basis=_reduced(_kernel(null, len(values)) * face.basis)))
    return smaller


def _nearly_rational(rows: Array) -> list[list[Any]]:
    """In reduced echelon form, where a rational subspace has rational entries."""
    if not len(rows):
        return []
    pivots = qr(rows, pivoting=True, mode="r")[1][: len(rows)]
    return [[_simplest(x) for x in row] for row in np.linalg.solve(rows[:, pivots], rows).tolist()]


def _simplest(x: float) -> Any:
    for limit in (1, 4, 16, 64, 256, 4096):
        guess = Fraction(x).limit_denominator(limit)
        if abs(guess - x) < 4e-3 / guess.denominator**1.5:
            break
    return fmpq(guess.numerator, guess.denominator)


class _Balance:
    """The linear functions of a form that neither a symmetry nor a multiple of an equation changes."""

    def __init__(self, forms: Inequality, group: list[Permutation], spend: Callable[[float], None]) -> None:
        degree, space = degree_of(forms.claimed), forms.claimed.context()
        self.forms, self.spend = forms, spend
        self.orbits: dict[Exponents, int] = {}
        self.count = 0
        for m in monomials(forms.size, degree):
            if m not in self.orbits:
                self.orbits.update((tuple(m[i] for i in p), self.count) for p in group)
                self.count += 1
        multiples = [
            h * space.term(1, m) for h in forms.equations for m in monomials(forms.size, degree - degree_of(h))
        ]
        spend(len(self.orbits) / 20 + self.count * (self.count + len(multiples)) / 150)
        self.functions = _kernel([*map(self._by_orbit, multiples)], self.count)

    def _by_orbit(self, poly: Polynomial) -> list[Any]:
        sums = [0] * self.count
        for exponents, c in terms(poly):
            sums[self.orbits[exponents]] += c
        return sums

    def exactly(self, polys: list[Polynomial]) -> Any:
        """A column for each polynomial."""
        self.spend(sum(self.count + 8 * len(poly) for poly in polys) / 300)
        return fmpq_mat(self.functions) * fmpq_mat([*map(self._by_orbit, polys)]).transpose()

    def program(self, faces: list[Face]) -> _GramProgram | None:
        entries = self.functions.nrows() * sum(len(face.monomials) ** 2 for face in faces)
        if not 0 < entries <= MAX_ENTRIES:
            return None
        self.spend(10 + entries * (1 / 2_000 + self.functions.nrows() / FLOPS_PER_EFFORT))
        functions = _floats(self.functions)
        scales = np.abs(functions).max(axis=1, keepdims=True)
        target = _floats(self.exactly([self.forms.claimed])) / scales
        return _GramProgram.of(self, faces, [self._block(functions / scales, face) for face in faces], target.ravel())

    def _block(self, functions: Array, face: Face) -> Array:
        """The functions' values at the multiplier times each product of two of the basis, scaled to length 1."""
        digits = (degree_of(self.forms.claimed) + 1) ** np.arange(self.forms.size)
        codes, orbits = np.array(list(self.orbits)) @ digits, np.array(list(self.orbits.values()))
        order, own = codes.argsort(), np.array(face.monomials) @ digits
        block = sum(
            float(c) * functions[:, orbits[order[codes[order].searchsorted(own[:, None] + own + exponents @ digits)]]]
            for exponents, c in terms(face.multiplier)
        )
        basis = _floats(face.basis) / _lengths(face)[:, None]
        return basis @ block @ basis.T


class _GramProgram(NamedTuple):
    balance: _Balance
    faces: list[Face]
    blocks: list[Array]  # with orthonormal rows
    target: Array  # of length 1
    scale: float  # what the target was divided by

    @classmethod
    def of(cls, balance: _Balance, faces: list[Face], blocks: list[Array], target: Array) -> _GramProgram | None:
        """None if no matrices at all meet the equations."""
        rows = np.hstack([block.reshape(len(target), -1) for block in blocks])
        _, triangle, pivots = qr(rows.T, mode="raw", pivoting=True)
        sizes = np.abs(triangle.diagonal())
        rank = int((sizes > 1e-10 * max(sizes[0], 1)).sum())
        independent, change = pivots[:rank], np.linalg.inv(triangle[:rank, :rank]).T
        reached = change @ target[independent]
        scale = float(np.linalg.norm(reached))
        if not scale or np.abs(triangle[:rank].T @ reached - target[pivots]).max() > 1e-8 * np.abs(target).max():
            return None
        blocks = [np.tensordot(change, block[independent], 1) for block in blocks]
        return cls(balance, faces, blocks, reached / scale, scale)

    def solved(self, spend: Callable[[float], None]) -> Interior | None:
        m, sizes = len(self.target), [face.basis.nrows() for face in self.faces]
        flops = m**3 + sum(m * n * n * (4 * n + m) for n in sizes)
        return deepest(self.blocks, self.target, lambda: spend(3 + 3 * len(sizes) + flops / FLOPS_PER_EFFORT))

    def rounded(self, interior: Interior) -> list[Squares] | None:
        """Round the Cholesky factors. The margin pays for what that misses, in squares of one or two of the basis."""
        bits = ceil(-log2(min(interior.margin, 1))) + 14
        unit = fmpq(*self.scale.as_integer_ratio()) / 4**bits
        found, diagonals = [], []
        for face, matrix in zip(self.faces, interior.rest, strict=True):
            lengths = _lengths(face)
            values, vectors = np.linalg.eigh(matrix)
            root = np.sqrt(np.maximum(values, 0) + interior.margin / 2) * vectors
            factor = np.linalg.qr(root.T, mode="r") / lengths
            rows = fmpz_mat([[round(x * 2**bits) for x in row] for row in factor.tolist()])
            found.append(Squares(face.factors, [(unit, root) for root in face.polynomials(rows * face.basis)]))
            diagonals.append([unit * round(interior.margin / 2 * 4**bits / x**2) for x in lengths.tolist()])
        bases = [face.polynomials(face.basis) for face in self.faces]
        missed = self.balance.forms.claimed
        for face, squares, diagonal, basis in zip(self.faces, found, diagonals, bases, strict=True):
            summands = [*squares.summands, *zip(diagonal, basis, strict=True)]
            missed -= face.multiplier * sum(weight * root**2 for weight, root in summands)
        entries = self._adjustable()
        if (
            changes := self._changes(
                [self.faces[b].multiplier * bases[b][i] * bases[b][j] for b, i, j in entries], missed
            )
        ) is None:
            return None
        for (b, i, j), change in zip(entries, changes, strict=True):
            if i == j:
                diagonals[b][i] += change
            elif change:
                found[b].summands.append((abs(change) / 2, bases[b][i] + (1 if change > 0 else -1) * bases[b][j]))
                diagonals[b][i] -= abs(change) / 2
                diagonals[b][j] -= abs(change) / 2
        for squares, diagonal, basis in zip(found, diagonals, bases, strict=True):
            squares.summands.extend(zip(diagonal, basis, strict=True))
        return found if min(map(min, diagonals)) > 0 else None

    def _adjustable(self) -> list[tuple[int, int, int]]:
        """As many entries as there are equations, and as independent as can be: a block, a row and a column."""
        entries = [
            (b, i, j) for b, block in enumerate(self.blocks) for j in range(block.shape[1]) for i in range(j + 1)
        ]
        columns = np.array([self.blocks[b][:, i, j] for b, i, j in entries]).T
        return [entries[k] for k in qr(columns, pivoting=True, mode="r")[1][: len(self.target)]]

    def _changes(self, polys: list[Polynomial], missed: Polynomial) -> list[Any] | None:
        """The weights with which the polynomials make up what is missed."""
        echelon, rank = self.balance.exactly([*polys, missed]).rref()
        if rank != len(polys) or echelon[rank - 1, rank - 1] != 1:
            return None
        return [echelon[k, rank] for k in range(rank)]
