"""The laws of a certificate "in indices". Like the others they hold for any terms, in the total values of `sums`."""

from collections.abc import Callable

from workbench.kernel import laws
from workbench.kernel.indices import entry, inverse_of, new_index
from workbench.kernel.numbers import Undecided
from workbench.kernel.operators import MATRIX, NUMBER, OUTCOME, Operator, declare
from workbench.kernel.terms import (
    TRUE,
    UNIT,
    ZERO,
    Term,
    all_of,
    at_index,
    body_at,
    compare,
    holds,
    is_integer,
    minus,
    number,
    substitute,
    when,
)
from workbench.kernel.theories.indexed import in_range, quantified, whole_range
from workbench.kernel.theories.matrices import shaped


def _not_evaluated(*_: object) -> None:
    raise Undecided("a witness is not evaluated")


# No author writes these. Each stands for something whose existence a law below explains.
declare(
    Operator("witness", "[nb]n", NUMBER, value=_not_evaluated, lazy=True, integer=True, chosen=True),
    Operator("witness outcome", "n", OUTCOME, value=_not_evaluated, lazy=True, chosen=True),
    Operator("direction", "bn", NUMBER, value=_not_evaluated, chosen=True),
    Operator("cholesky", "bnn", NUMBER, value=_not_evaluated, chosen=True),
    Operator("eigenvalue", "bn", NUMBER, value=_not_evaluated, chosen=True),
)


def either(formula: Term) -> Term:
    return Term("or", formula, Term("not", formula))


def substitution(k: Term, body: Term, x: Term, y: Term) -> Term:
    """Equals may be put for equals, anywhere but in the shape of a variable."""
    if k.op != "int" or any(k in other.free for other in body.free - {k}):
        return TRUE
    return when(holds(compare(x, "=", y)), compare(at_index(body, k, x), "=", at_index(body, k, y)))


# Sums


def witness_of(total: Term) -> Term:
    return Term("witness outcome", total) if total.op == "E" else Term("witness", total, ZERO)


def summand_of_its_sign(total: Term) -> Term:
    """A positive sum has a positive summand, its greatest; any other has one that is no greater, its least.

    The same goes for an expectation, and the outcomes that have a positive probability.
    """
    if total.op not in ("sum", "E"):
        return TRUE
    summand = body_at(total, k := witness_of(total))
    signs = all_of(*(when(compare(total, sign), compare(summand, sign)) for sign in ("<", "<=", ">")))
    if total.op == "E":
        return signs
    first, last = total.outside
    return when(
        whole_range(total),
        Term("if", compare(first, "<=", last), all_of(in_range(total, k), signs), compare(total, "=")),
    )


def shift(total: Term, distance: Term) -> Term:
    """The index may be counted from elsewhere."""
    if total.op != "sum":
        return TRUE
    k = new_index(total, distance)
    moved = Term("sum", k, *(Term("+", bound, distance) for bound in total.outside), body_at(total, minus(k, distance)))
    return when(all_of(whole_range(total), holds(is_integer(distance))), compare(total, "=", moved))


def split(total: Term, middle: Term) -> Term:
    """A sum is that up to an index and that after it. Either may be empty."""
    if total.op != "sum":
        return TRUE
    k, first, last, body = total.args
    after = Term("+", middle, UNIT)
    between = all_of(
        whole_range(total), holds(is_integer(middle)), compare(first, "<=", after), compare(middle, "<=", last)
    )
    return when(
        between, compare(total, "=", Term("+", Term("sum", k, first, middle, body), Term("sum", k, after, last, body)))
    )


def factors_between(product: Term, total: Term) -> Term:
    """That each factor of the product lies between 0 and exp of the sum's term at the same index."""
    k = new_index(product, total)
    return holds(Term("forall", k, *product.outside, _below_exp(body_at(product, k), body_at(total, k))))


def _below_exp(x: Term, exponent: Term) -> Term:
    return all_of(compare(x, ">="), compare(x, "<=", Term("exp", exponent)))


def product_below(product: Term, total: Term) -> Term:
    """Bounds on factors that are not negative may be multiplied, and exp turns a sum into a product."""
    if (product.op, total.op) != ("prod", "sum") or product.outside != total.outside:
        return TRUE
    return when(factors_between(product, total), _below_exp(product, total))


# Statements about all indices, entries, outcomes or directions


def _at_entry(statement: Term, i: Term, j: Term) -> tuple[Term, Term]:
    """That the place is one of the matrices', and what the statement says of it."""
    places = zip((i, j), shaped(statement)[0].shape, strict=True)
    inside = all_of(*(all_of(is_integer(k), compare(UNIT, "<=", k), compare(k, "<=", size)) for k, size in places))
    return inside, Term(statement.value, *(entry(x, i, j) for x in statement.args))


def instance(statement: Term, *places: Term) -> Term:
    """What holds at every index, or in every entry, holds at any. An event of probability 1 happens at any witness."""
    match statement.op, places:
        case "forall", [k]:
            inside = all_of(whole_range(statement), holds(is_integer(k)), in_range(statement, k))
            return when(all_of(statement, inside), holds(body_at(statement, k)))
        case "each", [i, j] if statement.boolean:
            inside, claim = _at_entry(statement, i, j)
            return when(all_of(statement, inside), claim)
        case "E", [outcome] if outcome.op == "witness outcome" and outcome.args[0].args[1:2] == statement.args[1:2]:
            happens = body_at(statement, outcome)
            if happens.op == "if" and happens.args[1:] == (UNIT, ZERO) and outcome.args[0].op == "E":
                return all_of(*(when(compare(statement, "=", p), compare(happens, "=", p)) for p in (UNIT, ZERO)))
    return TRUE


def failing_entry(statement: Term) -> list[Term]:
    """Its row and its column. A vector leaves no choice for one of them."""
    sizes = enumerate(shaped(statement)[0].shape)
    return [UNIT if size is UNIT else Term("witness", statement, number(axis)) for axis, size in sizes]


def exception(statement: Term) -> Term:
    """What does not hold at every index, in every entry or in every direction fails at one."""
    if statement.op == "forall":
        return Term("or", statement, Term("not", quantified(statement)))
    if statement.op == "each" and statement.boolean:
        inside, claim = _at_entry(statement, *failing_entry(statement))
        return Term("or", statement, all_of(inside, Term("not", claim)))
    if statement.op in ("psd", "pd"):
        k = new_index(statement)
        signed = _in_direction(statement, k, Term("direction", statement, k))
        return Term("or", statement, Term("not", _is_symmetric(statement.args[0])), Term("not", signed))
    return TRUE


def _is_symmetric(matrix: Term) -> Term:
    return Term("each", matrix, Term("transpose", matrix), value="=")


def _in_direction(statement: Term, k: Term, component: Term) -> Term:
    """That v^T M v is at least 0, and for `pd` positive unless v is 0. The vector v has this component at k."""
    matrix, size = statement.args[0], statement.args[0].shape.rows
    j = new_index(statement, component, i := new_index(statement, component))
    v_i, v_j = (substitute(component, {k: index}) for index in (i, j))
    form = Term("sum", i, UNIT, size, Term("sum", j, UNIT, size, Term("*", v_i, entry(matrix, i, j), v_j)))
    length = Term("sum", i, UNIT, size, Term("*", v_i, v_i))
    return all_of(compare(form, ">="), when(compare(length, ">"), compare(form, ">")) if statement.op == "pd" else TRUE)


def quadratic_form(statement: Term, k: Term, component: Term) -> Term:
    """The definition of `psd` and `pd`."""
    if statement.op not in ("psd", "pd") or k.op != "int":
        return TRUE
    return when(statement, _in_direction(statement, k, component))


def definite(statement: Term) -> Term:
    """Such a matrix is symmetric. Its determinant multiplies its eigenvalues, and its inverse inverts them."""
    if statement.op not in ("psd", "pd"):
        return TRUE
    (matrix,) = statement.args
    sign = compare(Term("det", matrix), ">" if statement.op == "pd" else ">=")
    inverted = Term("pd", inverse_of(matrix)) if statement.op == "pd" and matrix.op != "power" else TRUE
    return all_of(when(statement, _is_symmetric(matrix)), when(holds(statement), sign, inverted))


def cholesky(statement: Term) -> Term:
    """Such a matrix is R^T R for some square R."""
    if statement.op not in ("psd", "pd") or (matrix := statement.args[0]).sort != MATRIX:
        return TRUE
    j = new_index(statement, i := new_index(statement))
    k, size = new_index(statement, i, j), matrix.shape.rows
    columns = Term("sum", k, UNIT, size, Term("*", *(Term("cholesky", statement, k, at) for at in (i, j))))
    return when(
        holds(statement),
        Term("forall", i, UNIT, size, Term("forall", j, UNIT, size, compare(entry(matrix, i, j), "=", columns))),
    )


def spectrum(statement: Term) -> Term:
    """It is Q^T diag(λ) Q with Q orthogonal, and has the sign of its λ. No trace or determinant depends on Q."""
    if statement.op not in ("psd", "pd") or (matrix := statement.args[0]).sort != MATRIX:
        return TRUE
    value = Term("eigenvalue", statement, k := new_index(statement))
    sums = {Term("tr", matrix): value, Term("tr", Term("product", matrix, matrix)): Term("*", value, value)}
    if statement.op == "pd":
        sums |= {Term("log", _det(matrix)): Term("log", value), Term("tr", inverse_of(matrix)): Term("/", UNIT, value)}
    indices = k, UNIT, matrix.shape.rows
    signs = Term("forall", *indices, compare(value, ">" if statement.op == "pd" else ">="))
    return when(holds(statement), signs, *(compare(x, "=", Term("sum", *indices, y)) for x, y in sums.items()))


# Inverses and determinants. These speak only of terms that are defined.


def inverse(matrix: Term) -> Term:
    """The definition of the inverse, on both sides."""
    other, identity = inverse_of(matrix), Term("identity", matrix.shape.rows)
    products = (Term("product", matrix, other), Term("product", other, matrix))
    return when(Term("defined", other), *(Term("each", product, identity, value="=") for product in products))


def cancellation(equation: Term, matrix: Term) -> Term:
    """An equation may be multiplied by a matrix that has an inverse, on either side."""
    if (equation.op, equation.value) != ("each", "="):
        return TRUE
    products = (holds(multiplied(equation, matrix, on_the_left)) for on_the_left in (True, False))
    return when(all_of(Term("defined", inverse_of(matrix)), Term("or", *products)), equation)


def multiplied(equation: Term, matrix: Term, on_the_left: bool) -> Term:
    minus_one = Term("coefficient", number(-1))
    left, right = equation.args
    negated = (
        Term("coefficient", Term("neg", right.args[0]))
        if right.op == "coefficient"
        else Term("product", minus_one, right)
    )
    difference = Term("each", left, negated, value="+")
    product = Term("product", *((matrix, difference) if on_the_left else (difference, matrix)))
    return Term("each", product, Term("coefficient", ZERO), value="=")


def _det(matrix: Term) -> Term:
    return Term("det", matrix)


def _if_defined(x: Term, y: Term) -> Term:
    return when(Term("defined", compare(x, "=", y)), compare(x, "=", y))


def determinant_of_product(x: Term, y: Term) -> Term:
    """det(X Y) = det(X) det(Y), for square matrices."""
    return _if_defined(_det(Term("product", x, y)), Term("*", _det(x), _det(y)))


def determinant_of_multiple(c: Term, x: Term) -> Term:
    """A number multiplies each of the n rows. The identity has the determinant 1."""
    multiple = Term("product", Term("coefficient", c), x)
    scaled = _if_defined(_det(multiple), Term("*", Term("^", c, x.shape.rows), _det(x)))
    return all_of(scaled, _if_defined(_det(Term("identity", x.shape.rows)), UNIT))


def determinant_of_blocks(a: Term, b: Term, c: Term, d: Term) -> Term:
    """Clearing one corner of [A, B; C, D] by row operations leaves A and its Schur complement, or D and its."""

    def cleared(pivot: Term, right: Term, below: Term, far: Term) -> Term:
        complement = Term(
            "each", far, Term("each", Term("product", below, inverse_of(pivot), right), value="neg"), value="+"
        )
        return Term("*", _det(pivot), _det(complement))

    whole = _det(Term("above", Term("beside", a, b), Term("beside", c, d)))
    return all_of(_if_defined(whole, cleared(a, b, c, d)), _if_defined(whole, cleared(d, c, b, a)))


def equal_determinants(x: Term, y: Term) -> Term:
    equal = holds(Term("each", x, y, value="="))
    return when(all_of(equal, Term("defined", _det(x))), compare(_det(x), "=", _det(y)))


LAWS: dict[str, Callable[..., Term]] = laws.LAWS | {
    "either": either,
    "substitution": substitution,
    "sign of a sum": summand_of_its_sign,
    "shift": shift,
    "split": split,
    "product below": product_below,
    "instance": instance,
    "exception": exception,
    "quadratic form": quadratic_form,
    "definite": definite,
    "cholesky": cholesky,
    "spectrum": spectrum,
    "inverse": inverse,
    "cancellation": cancellation,
    "det of product": determinant_of_product,
    "det of multiple": determinant_of_multiple,
    "det of blocks": determinant_of_blocks,
    "equal dets": equal_determinants,
}
