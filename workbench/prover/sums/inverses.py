"""Inverses, determinants and definite matrices."""

from collections.abc import Iterator

from workbench.kernel.index_laws import multiplied
from workbench.kernel.indices import inverse_of, whole_exponent
from workbench.kernel.operators import COEFFICIENT, MATRIX
from workbench.kernel.terms import UNIT, Term, holds, number
from workbench.notation.shapes import matrix_parts
from workbench.prover.sums.lemmas import add, any_added, conclude, learn, propagate, prove
from workbench.prover.sums.multiples import rearrange, shorten
from workbench.prover.sums.numbers import close_by_numbers
from workbench.prover.sums.state import IndexBranch
from workbench.prover.sums.universals import instantiate, take_exceptions


def inverted(*formulas: Term) -> list[Term]:
    """The matrices that are inverted in the formulas, the inner ones first."""
    powers = (part for part in matrix_parts(*formulas) if part.op == "power")
    return list(dict.fromkeys(power.args[0] for power in powers if (whole_exponent(power) or 0) < 0))


def _determined(*formulas: Term) -> list[Term]:
    return [part.args[0] for part in matrix_parts(*formulas) if part.op == "det" and part.args[0].sort == MATRIX]


def prepare_matrices(branch: IndexBranch, formulas: tuple[Term, ...]) -> None:
    """What is known of each matrix that has to have an inverse, or whose determinant is taken."""
    matrices = list(dict.fromkeys([*inverted(*formulas), *_determined(*formulas)]))
    for matrix in matrices if _determined(*formulas) else (x for x in matrices if x.op == "product"):
        _multiply_determinants(branch, matrix)
    for matrix in matrices:
        use_definiteness(branch)
        if any(statement.op == "pd" for statement in branch.statements(True)) or _is_gram_and_more(matrix):
            learn(branch, prove(branch, Term("pd", matrix), branch.levels[1:], 8_000))
    use_definiteness(branch)
    for matrix in inverted(*formulas):
        conclude(branch, "inverse", matrix)


def _is_gram_and_more(matrix: Term) -> bool:
    """Whether it is a sum with an identity in it, which may be definite with no hypothesis about matrices."""
    return matrix.op == "each" and any(part.op == "identity" for part in matrix_parts(matrix))


def use_definiteness(branch: IndexBranch) -> bool:
    if added := any_added(add(branch, "definite", statement) for statement in branch.definite()):
        propagate(branch)
        use_definiteness(branch)  # now of the inverses
    return added


def _product(factors: tuple[Term, ...]) -> Term:
    return Term("product", *factors) if factors[1:] else factors[0]


def _multiply_determinants(branch: IndexBranch, matrix: Term) -> None:
    """Take its determinant apart as far as the matrix is written as a product, a multiple, blocks or A + U V."""
    poly, parts = branch.deduction.poly, list[Term]()
    if matrix.op == "product":
        first = matrix.args[0]
        if numbers := [x for x in matrix.args if x.sort == COEFFICIENT]:
            parts = [_product(tuple(x for x in matrix.args if x is not numbers[0]))]
            add(branch, "det of multiple", numbers[0].args[0], parts[0])
        elif cut := next(
            (n for n, x in enumerate(matrix.args[:-1], 1) if poly(x.shape.columns) == poly(first.shape.rows)), 0
        ):
            parts = [_product(matrix.args[:cut]), _product(matrix.args[cut:])]
            conclude(branch, "det of product", *parts)
    elif matrix.op == "power" and whole_exponent(matrix) == -1:
        parts = [matrix.args[0]]
        conclude(branch, "det of product", parts[0], inverse_of(parts[0]))
        conclude(branch, "inverse", parts[0])
        conclude(
            branch, "equal dets", Term("product", parts[0], inverse_of(parts[0])), Term("identity", matrix.shape.rows)
        )
        add(branch, "det of multiple", UNIT, parts[0])
    elif matrix.op == "power" and 1 < (n := whole_exponent(matrix) or 0) < 5:
        _multiply_determinants(branch, _product(matrix.args[:1] * n))
    elif matrix.op == "above" and [len(line.args) for line in matrix.args if line.op == "beside"] == [2, 2]:
        add(branch, "det of blocks", *(block for line in matrix.args for block in line.args))
    elif matrix.op == "identity":
        add(branch, "det of multiple", UNIT, matrix)
    elif matrix.op == "transpose":
        parts = [matrix.args[0]]
    elif (matrix.op, matrix.value, len(matrix.args)) == ("each", "+", 2):
        for base, update in (matrix.args, matrix.args[::-1]):
            _update(branch, base, update)
    for part in parts:
        _multiply_determinants(branch, part)


def _update(branch: IndexBranch, base: Term, update: Term) -> None:
    """det(A + U V) is the determinant of [A, -U; V, I], which has a second Schur complement."""
    sign = number(1 if (update.op, update.value) == ("each", "neg") else -1)
    update = update.args[0] if sign is UNIT else update
    if update.op == "product" and base.sort == MATRIX and update.args[-1].sort == MATRIX:
        *others, right = update.args
        if any(x.sort == MATRIX for x in others):
            identity = Term("identity", right.shape.rows)
            add(branch, "det of blocks", base, Term("product", Term("coefficient", sign), *others), right, identity)
            for pivot in (identity, base) if base.op == "identity" else (identity,):
                add(branch, "det of multiple", UNIT, pivot)


def equate_determinants(branch: IndexBranch) -> bool:
    """Matrices that the hypotheses make equal have equal determinants."""
    deduction, added = branch.deduction, False
    for statement in branch.statements(True):
        if (statement.op, statement.value) == ("each", "=") and all(x.sort == MATRIX for x in statement.args):
            x, y = statement.args
            is_square = deduction.poly(x.shape.rows) == deduction.poly(x.shape.columns)
            is_wanted = is_square and any(deduction.atoms[atom].op == "det" for atom in branch.relevant())
            if is_wanted and conclude(branch, "equal dets", x, y):
                added = True
                for side in (x, y):
                    _multiply_determinants(branch, side)
    return added


def _equations_to_show(branch: IndexBranch) -> Iterator[Term]:
    return (x for x in branch.statements(False)[-1:] if (x.op, x.value) == ("each", "=") and x.args[0].sort == MATRIX)


def cancel_inverses(branch: IndexBranch) -> bool:
    """To show an equation in which M^(-1) stands at one end, multiply it by M."""
    poly = branch.deduction.poly
    for equation in _equations_to_show(branch):
        rows, columns = map(poly, equation.args[0].shape)
        for matrix in sorted(inverted(equation), key=lambda x: -len(x.free)):  # the most tangled first
            for on_the_left in (True, False):
                fits = poly(matrix.shape.rows) == (rows if on_the_left else columns)
                if (
                    fits
                    and _stands_at_the_end(matrix, equation, on_the_left)
                    and branch.first_time((equation, matrix, on_the_left))
                ):
                    product = holds(multiplied(equation, matrix, on_the_left))
                    if branch.rounds("cancelled", 6) < 6 and learn(branch, prove(branch, product, EQUATIONS, 12_000)):
                        return conclude(branch, "cancellation", equation, matrix)
    return False


def _stands_at_the_end(matrix: Term, term: Term, on_the_left: bool) -> bool:
    if term.op == "power":
        return term.args[0] is matrix
    factors = [x for x in term.args if x.sort == MATRIX]
    if term.op == "product":
        return bool(factors) and _stands_at_the_end(matrix, factors[0 if on_the_left else -1], on_the_left)
    if term.op == "transpose":
        return _stands_at_the_end(matrix, term.args[0], not on_the_left)
    return term.op in ("each", "quotient") and any(_stands_at_the_end(matrix, x, on_the_left) for x in factors)


EQUATIONS = [(take_exceptions, instantiate, shorten, close_by_numbers, cancel_inverses, rearrange)]
