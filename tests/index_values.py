"""A model of the total values that the laws in indices speak of: witnesses are searched for, and sums added up."""

from collections import defaultdict
from contextlib import suppress
from fractions import Fraction
from itertools import product

from total_values import Total

from workbench.kernel import indices, numbers
from workbench.kernel.domains import same_shape
from workbench.kernel.evaluation import Evaluation, Undefined
from workbench.kernel.numbers import Undecided
from workbench.kernel.terms import Term, body_at, holds, number, spelled_out, unfold
from workbench.kernel.theories.matrices import shaped
from workbench.kernel.values import Matrix

SKOLEM = ("witness", "witness outcome", "direction", "cholesky", "eigenvalue", "gap")


class Strict(Evaluation):
    """The evaluator, but for the terms that stand for something whose existence a law asserts."""

    def _compute(self, term):
        if term.op not in SKOLEM:
            return super()._compute(term)
        bound, level = {}, self
        while level._outer:
            bound, level = {x: level._known[x] for x in level._bound} | bound, level._outer
        return InIndices(self.point, bound).value(term)


class InIndices(Total):
    """An entry outside its matrix is not 0 here, so that no law can count on that."""

    def __init__(self, point, bound=None):
        point = defaultdict(int, point)  # an atom's term may mention an index on which its value does not depend
        super().__init__(point, bound)
        self.strict = Strict(point).binding(self.bound)

    def binding(self, values):
        return InIndices(self.point, self.bound | dict(values))

    def _total(self, term):
        op, args = term.op, term.args
        if op in ("witness", "witness outcome"):
            return self._failing_entry(*args) if args[0].op == "each" else self._telling_index(args[0])
        if op == "direction":
            return (self._failing_direction(args[0]) or {}).get(self.value(args[1]), 0)
        if op in ("cholesky", "eigenvalue"):
            return self._of_definite(op, *args)
        if op == "each" and term.boolean:
            return not self._failing_entries(term)
        if op in ("psd", "pd"):
            symmetric = Term("each", args[0], Term("transpose", args[0]), value="=")
            return self.value(symmetric) and self._failing_direction(term) is None
        if longer := indices.opened(term):
            return self.value(longer)
        if op == "det":
            return self._of_square(op, args[0])
        if op == "entry" and args[0].op == "power":
            return self._entry_of_power(*args[0].args, *args[1:])
        if op == "entry":
            with suppress(Undefined):
                return self.strict.value(Term(op, args[0], *(self._numeral(k) for k in args[1:])))
            return numbers.total([7, *map(self.value, args[1:])])
        if op == "differentiable" and args[0].op == "matrix" and indices.is_smooth(term):
            fits = self.value(Term("defined", args[1])) and self.value(same_shape(args[1], *args[0].shape))
            return fits and self.value(Term("defined", body_at(term, args[1])))
        if term.has_matrices and (longer := unfold(term, term.value.body) if op == "call" else spelled_out(term)):
            return self.value(longer)
        if op not in ("defined", "gap") and any(arg.sort == "m" for arg in args):
            return self.strict.value(term)
        return super()._total(term)

    def _numeral(self, term):
        if not numbers.is_rational(value := self.value(term)):
            raise Undecided
        return number(value)

    def _places(self, size):
        if (count := numbers.whole(self.value(size))) is None or count > 9:
            raise Undecided
        return [number(k) for k in range(1, count + 1)]

    def _square(self, matrix):
        places = self._places(matrix.shape.rows)
        return Matrix.of(len(places), len(places), lambda i, j: self.value(indices.entry(matrix, places[i], places[j])))

    def _at(self, square, build):
        unknown = Term("matrix", *map(number, square.shape), value="M")
        return Evaluation({"M": square}).value(build(unknown))

    def _of_square(self, op, matrix):
        return self._at(self._square(matrix), lambda M: Term(op, M))

    def _entry_of_power(self, matrix, *rest):
        n, i, j = map(self._numeral, rest)
        if longer := indices.opened(Term("entry", Term("power", matrix, n), i, j)):  # as if the numeral were written
            return self.value(longer)
        return self._at(self._square(matrix), lambda M: Term("entry", Term("power", M, n), i, j))

    def _failing_entries(self, statement):
        places = product(*map(self._places, shaped(statement)[0].shape))
        at = {place: Term(statement.value, *(indices.entry(x, *place) for x in statement.args)) for place in places}
        return [place for place, claim in at.items() if not self.value(claim)]

    def _failing_entry(self, statement, axis):
        return next((int(place[int(axis.value)].value) for place in self._failing_entries(statement)), 0)

    def _telling_index(self, total):
        if total.op == "E":
            options = [k for k, weight in enumerate(self.point["Pr"]) if weight]
        else:
            options = list(self._range(total) or ())
        summands = {k: self.binding({total.args[0]: k}).value(total.args[-1]) for k in options}
        if not all(map(numbers.is_rational, summands.values())):
            raise Undecided
        return (max if numbers.sign(self.value(total)) > 0 else min)(options, key=summands.get, default=0)

    def _failing_direction(self, statement):
        """By its components. None if there is none, which the minors decide."""
        square = self._square(statement.args[0])
        if not all(map(numbers.is_rational, square.entries)):
            raise Undecided
        if self._at(square, lambda M: Term(statement.op, M)):
            return None
        size = range(square.height)
        for v in product(
            [0, 1, -1, 2, -2, Fraction(1, 2), Fraction(-1, 2)][: 7 if len(size) < 4 else 3], repeat=len(size)
        ):
            form = sum(v[i] * square.at(i, j) * v[j] for i in size for j in size)
            if form < 0 or (statement.op == "pd" and any(v) and form == 0):
                return {i + 1: v[i] for i in size}
        if any(square.at(i, j) != square.at(j, i) for i in size for j in size):
            return {}
        raise Undecided

    def _of_definite(self, op, statement, *places):
        if not self.value(holds(statement)):
            return 0
        square = self._square(statement.args[0])
        values = _cholesky(square) if op == "cholesky" else _eigenvalues(square)
        return values.get(tuple(map(self.value, places)), 0)


def _cholesky(square):
    """By elimination: each pivot's row, over the pivot's root. The row of a pivot that is 0 is 0."""
    size = range(square.height)
    rest, factor = {(i, j): Fraction(square.at(i, j)) for i in size for j in size}, {}
    for k in size:
        if pivot := rest[k, k]:
            root = numbers.real_power(pivot, Fraction(1, 2))
            factor |= {(k + 1, j + 1): numbers.multiply(rest[k, j] / pivot, root) for j in size}
            rest = {(i, j): x - rest[i, k] * rest[k, j] / pivot for (i, j), x in rest.items()}
    return factor


def _eigenvalues(square):
    """By the quadratic formula."""
    if square.height > 2:
        raise Undecided
    if square.height < 2:
        return {(1,): square.at(0, 0)} if square.height else {}
    a, b, _, d = map(Fraction, square.entries)
    root = numbers.real_power((a - d) ** 2 / 4 + b * b, Fraction(1, 2))
    return {(1,): numbers.total([(a + d) / 2, root]), (2,): numbers.subtract((a + d) / 2, root)}
