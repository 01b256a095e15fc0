"""Identities between matrices of all sizes: polynomials in letters that do not commute, arranged in blocks.

A term is read as a matrix once each of its real variables has a shape. A claim then speaks of all values of the
integer variables that make each size in it a whole number, at least 0, and of all real matrices of those shapes.
Two sizes agree only if they are the same term.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from typing import Any, NamedTuple

from workbench.kernel.evaluation import standing
from workbench.kernel.storage import rational
from workbench.kernel.terms import TRUE, Claim, Definition, Term, is_integer, number, unfold, variable

Shapes = Mapping[Term, tuple[Term, Term]]
Word = tuple[str, ...]  # letters such as "A" and "A^T"; the empty word is an identity matrix
Combination = list[Any]  # of [coefficient, word, the position of a given equation, word]


class Mismatch(ValueError):
    """Shapes do not fit, or a certificate does not add up."""


def operator(name: str, *args: Term) -> Term:
    """An operation on matrices is a call, under a name that no author can write."""
    parameters = tuple(variable(f"x{i}", integer=False) for i in range(len(args)))
    return Term("call", *args, value=Definition(f"#{name}", parameters, None, TRUE, len(args)))


def operation(term: Term) -> str:
    """The term's operator, whether it is one on matrices (such as "#T") or not."""
    return str(term.value.name) if term.op == "call" and term.value.name.startswith("#") else term.op


ZERO = operator("O")  # it takes its shape from the other side, or from the blocks in its row and its column


class Blocks(NamedTuple):
    rows: tuple[Term, ...]  # the heights of its blocks
    columns: tuple[Term, ...]
    terms: Mapping[tuple[int, int, Word], Fraction]  # the coefficient of each word in each block


class Equation(NamedTuple):
    """A polynomial that is a zero matrix of this shape."""

    rows: Term
    columns: Term
    terms: Mapping[Word, Fraction]


def check(claim: Claim, shapes: Shapes, steps: Sequence[tuple[Term, list[Combination]]]) -> None:
    """Each equation of each step has to be a sum of multiples of earlier ones, the hypotheses' first."""
    if not steps or steps[-1][0] is not claim.goal:
        raise Mismatch("the last step is not the statement")
    ends = letters(shapes)
    given = [equation for hypothesis in claim.hypotheses for equation in equations(hypothesis, shapes)]
    for formula, combinations in steps:
        goals = equations(formula, shapes)
        for goal, combination in zip(goals, combinations, strict=True):
            total: list[tuple[Word, Fraction]] = []
            for coefficient, left, position, right in combination:
                rows, columns, terms = given[position]
                if _end(goal.rows, left, ends) is not rows or _end(columns, right, ends) is not goal.columns:
                    raise Mismatch("a cofactor has the wrong shape")
                total += [((*left, *word, *right), rational(coefficient) * c) for word, c in terms.items()]
            if _collect(total) != goal.terms:
                raise Mismatch("the cofactors do not add up to the step")
        given += goals


def letters(shapes: Shapes) -> dict[str, tuple[Term, Term]]:
    if not all(x.op == "real" and "^" not in x.value for x in shapes):
        raise Mismatch("only a real variable has a shape")
    return {x.value: (m, n) for x, (m, n) in shapes.items()} | {f"{x.value}^T": (n, m) for x, (m, n) in shapes.items()}


def equations(formula: Term, shapes: Shapes) -> list[Equation]:
    """What a conjunction of equations says, block by block."""
    if formula.op == "and":
        return [equation for part in formula.args for equation in equations(part, shapes)]
    if formula.op == "call" and formula.value.domain is TRUE:
        return equations(unfold(formula, formula.value.body), shapes)
    if formula.op != "=":
        raise Mismatch("only equations can be proved for all sizes")
    left, right = formula.args
    rows, columns, terms = _expand(left if right is ZERO else Term("+", left, Term("neg", right)), shapes)
    return [
        Equation(rows[i], columns[j], {key[2]: c for key, c in terms.items() if key[:2] == (i, j)})
        for i, j in sorted({key[:2] for key in terms})
    ]


def _end(size: Term, word: Iterable[str], ends: Mapping[str, tuple[Term, Term]]) -> Term:
    """The width of a product of letters whose height is `size`."""
    for letter in word:
        if ends[letter][0] is not size:
            raise Mismatch("a cofactor has the wrong shape")
        size = ends[letter][1]
    return size


def _size(size: Term) -> Term:
    """Or else no values would make it a size, and the claim would speak of nothing."""
    whole = Claim((), Term("and", is_integer(size), Term(">=", size, number(0))))
    if any(x.op != "int" for x in size.free) or (not size.free and standing(whole, {}) != "true"):
        raise Mismatch("a size is a whole number, at least 0, or a formula in integer variables")
    return size


def _collect(terms: Iterable[tuple[Any, Fraction]]) -> dict[Any, Fraction]:
    total: Any = Counter()
    for key, c in terms:
        total[key] += c
    return {key: c for key, c in total.items() if c}


def _expand(term: Term, shapes: Shapes) -> Blocks:
    match operation(term), term.args:
        case "real", _ if term in shapes:
            return Blocks((_size(shapes[term][0]),), (_size(shapes[term][1]),), {(0, 0, (term.value,)): Fraction(1)})
        case "call", _ if term.value.body and term.value.domain is TRUE:
            return _expand(unfold(term, term.value.body), shapes)
        case "#I", [size]:
            return Blocks((_size(size),), (size,), {(0, 0, ()): Fraction(1)})
        case "#O", [height, width]:
            return Blocks((_size(height),), (_size(width),), {})
        case "neg", [x]:
            return _scaled(_expand(x, shapes), Fraction(-1))
        case "/", [x, n] if n.op == "num" and n.value:
            return _scaled(_expand(x, shapes), 1 / n.value)
        case "*", [n, *factors] if n.op == "num" and factors:
            return _scaled(_expand(Term("*", *factors), shapes), n.value)
        case "*", factors:
            return reduce(_product, (_expand(x, shapes) for x in factors))
        case "+", summands:
            parts = [_expand(x, shapes) for x in summands]
            rows, columns = _same(x.rows for x in parts), _same(x.columns for x in parts)
            return Blocks(rows, columns, _collect(item for x in parts for item in x.terms.items()))
        case "#T", [x]:
            rows, columns, terms = _expand(x, shapes)
            return Blocks(columns, rows, {(j, i, _transposed(word)): c for (i, j, word), c in terms.items()})
        case "#block", lines if all(operation(line) == "#row" for line in lines):
            return _joined([[None if x is ZERO else _expand(x, shapes) for x in line.args] for line in lines])
    raise Mismatch("for all sizes, a formula has only sums, products, transposes, blocks and numerals as factors")


def _same(partitions: Iterable[tuple[Term, ...]]) -> tuple[Term, ...]:
    if len(distinct := set(partitions)) != 1:
        raise Mismatch("the sizes or their partitions differ" if distinct else "a row or column of O needs O(m, n)")
    return distinct.pop()


def _scaled(x: Blocks, factor: Fraction) -> Blocks:
    return x._replace(terms=_collect((key, factor * c) for key, c in x.terms.items()))


def _transposed(word: Word) -> Word:
    return tuple(letter[:-2] if letter.endswith("^T") else f"{letter}^T" for letter in reversed(word))


def _product(x: Blocks, y: Blocks) -> Blocks:
    _same((x.columns, y.rows))
    pairs = (((i, j, u + v), c * d) for (i, k, u), c in x.terms.items() for (l, j, v), d in y.terms.items() if k == l)
    return Blocks(x.rows, y.columns, _collect(pairs))


def _joined(grid: list[list[Blocks | None]]) -> Blocks:
    heights = [_same(x.rows for x in line if x) for line in grid]
    widths = [_same(x.columns for x in column if x) for column in zip(*grid, strict=True)]
    terms = {
        (sum(map(len, heights[:p])) + i, sum(map(len, widths[:q])) + j, word): c
        for p, line in enumerate(grid)
        for q, x in enumerate(line)
        for (i, j, word), c in (x.terms.items() if x else ())
    }
    return Blocks(sum(heights, ()), sum(widths, ()), terms)
