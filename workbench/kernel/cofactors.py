"""Identities between matrices of all sizes: polynomials in letters that do not commute, arranged in blocks.

An equation follows from others if each of its blocks is a sum of multiples of theirs, with cofactors on both sides.
Two sizes agree here only if they are the same term.
"""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from functools import lru_cache, reduce
from typing import Any, NamedTuple

from workbench.kernel.digits import rational
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided, is_rational
from workbench.kernel.operators import COEFFICIENT
from workbench.kernel.terms import UNIT, Shape, Term, all_of, holds, spelled_out, unfold

Word = tuple[str, ...]  # letters such as "A" and "A^T"; the empty word is an identity matrix
Combination = list[Any]  # of [coefficient, word, the position of a given equation, word]


class Mismatch(ValueError):
    """A formula is no polynomial equation, or the cofactors do not add up."""


class Blocks(NamedTuple):
    rows: tuple[Term, ...]  # the heights of its blocks
    columns: tuple[Term, ...]
    terms: Mapping[tuple[int, int, Word], Fraction]  # the coefficient of each word in each block


class BlockEquation(NamedTuple):
    """A polynomial that is a zero matrix of this shape."""

    rows: Term
    columns: Term
    terms: Mapping[Word, Fraction]


def consequence(goal: Term, premises: Sequence[Term], combinations: Sequence[Combination]) -> Term:
    """The law that the goal holds where it is defined and the premises hold. There is a combination for each block."""
    shapes = letters(goal, *premises)
    given = [equation for premise in premises for equation in equations(premise)]
    for block, combination in zip(equations(goal), combinations, strict=True):
        total: list[tuple[Word, Fraction]] = []
        for coefficient, left, position, right in combination:
            rows, columns, terms = given[position]
            if _end(block.rows, left, shapes) is not rows or _end(columns, right, shapes) is not block.columns:
                raise Mismatch("a cofactor has the wrong shape")
            total += [((*left, *word, *right), rational(coefficient) * c) for word, c in terms.items()]
        if _collect(total) != block.terms:
            raise Mismatch("the cofactors do not add up to the step")
    return Term("implies", all_of(*map(holds, premises), Term("defined", goal)), goal)


def letters(*formulas: Term) -> dict[str, Shape]:
    matrices = {x for formula in formulas for x in formula.free if x.op == "matrix"}
    shapes = {x.value: x.shape for x in matrices}
    if len(shapes) < len(matrices) or any("^" in name for name in shapes):
        raise Mismatch("two matrices have one name, or one has that of a transpose")
    return shapes | {f"{name}^T": Shape(columns, rows) for name, (rows, columns) in shapes.items()}


@lru_cache(maxsize=1 << 10)
def equations(formula: Term) -> tuple[BlockEquation, ...]:
    """What a conjunction of equations says, block by block."""
    if formula.op == "and":
        return tuple(equation for part in formula.args for equation in equations(part))
    if formula.op == "call":
        return equations(unfold(formula, formula.value.body))
    if _operation(formula) != "=":
        raise Mismatch("only equations can be proved for all sizes")
    left, right = formula.args
    rows, columns, terms = _added([(1, left), (-1, right)])
    return tuple(
        BlockEquation(rows[i], columns[j], {key[2]: c for key, c in terms.items() if key[:2] == (i, j)})
        for i, j in sorted({key[:2] for key in terms})
    )


def _operation(term: Term) -> str:
    """On 1 × 1 matrices, a sum or an equation is that of numbers."""
    return str(term.value) if term.op == "each" else term.op


def _end(size: Term, word: Iterable[str], shapes: Mapping[str, Shape]) -> Term:
    """The width of a product of letters whose height is `size`."""
    for letter in word:
        if shapes[letter].rows is not size:
            raise Mismatch("a cofactor has the wrong shape")
        size = shapes[letter].columns
    return size


def _collect(terms: Iterable[tuple[Any, Fraction]]) -> dict[Any, Fraction]:
    total: Any = Counter()
    for key, c in terms:
        total[key] += c
    return {key: c for key, c in total.items() if c}


def _constant(term: Term) -> Fraction:
    term = term.args[0] if term.sort == COEFFICIENT else term
    try:
        if not term.free and is_rational(value := evaluate(term, {})):
            return Fraction(value)
    except (Undefined, Undecided):
        pass
    raise Mismatch("for all sizes, a formula has only sums, products, transposes, blocks and numerals as factors")


def _expand(term: Term) -> Blocks:
    (rows, columns), args = term.shape, term.args
    match term.op, _operation(term):
        case "matrix", _:
            return Blocks((rows,), (columns,), {(0, 0, (term.value,)): Fraction(1)})
        case "call", _ if term.value.body:
            return _expand(unfold(term, term.value.body))
        case "identity", _:
            return Blocks((rows,), (columns,), {(0, 0, ()): Fraction(1)})
        case "zeros", _:
            return Blocks((rows,), (columns,), {})
        case _ if longer := spelled_out(term):
            return _expand(longer)
        case _, "neg":
            return _added([(-1, args[0])])
        case _, "+":
            return _added([(1, arg) for arg in args])
        case _, "/" if args[0].sort != COEFFICIENT and (term.op == "/" or args[1].sort == COEFFICIENT):
            if divisor := _constant(args[1]):
                return _scaled(_expand(args[0]), 1 / divisor)
        case "product" | "*", _:
            numerals = [x for x in args if x.sort == COEFFICIENT and not x.free]
            product = reduce(_product, (_expand(x) for x in args if x not in numerals))
            return reduce(_scaled, map(_constant, numerals), product)
        case "coefficient", _:  # as a 1 × 1 factor, where that fits
            return _expand(args[0])
        case "transpose", _:
            heights, widths, terms = _expand(args[0])
            return Blocks(widths, heights, {(j, i, _transposed(word)): c for (i, j, word), c in terms.items()})
        case "above", _ if all(line.op == "beside" for line in args):
            return _joined([line.args for line in args])
    return _scaled(Blocks((UNIT,), (UNIT,), {(0, 0, ()): Fraction(1)}), _constant(term))


def _added(summands: Sequence[tuple[int, Term]]) -> Blocks:
    if any(_constant(x) for _, x in summands if x.sort == COEFFICIENT):
        raise Mismatch("for all sizes, no number but 0 can stand in each entry")
    parts = [_scaled(_expand(x), Fraction(sign)) for sign, x in summands if x.sort != COEFFICIENT]
    rows, columns = _same(x.rows for x in parts), _same(x.columns for x in parts)
    return Blocks(rows, columns, _collect(item for x in parts for item in x.terms.items()))


def _same(partitions: Iterable[tuple[Term, ...]]) -> tuple[Term, ...]:
    if len(distinct := set(partitions)) != 1:
        raise Mismatch("the sizes or their partitions differ")
    return distinct.pop()


def _scaled(x: Blocks, factor: Fraction) -> Blocks:
    return x._replace(terms=_collect((key, factor * c) for key, c in x.terms.items()))


def _transposed(word: Word) -> Word:
    return tuple(letter[:-2] if letter.endswith("^T") else f"{letter}^T" for letter in reversed(word))


def _product(x: Blocks, y: Blocks) -> Blocks:
    _same((x.columns, y.rows))
    pairs = (((i, j, u + v), c * d) for (i, k, u), c in x.terms.items() for (l, j, v), d in y.terms.items() if k == l)
    return Blocks(x.rows, y.columns, _collect(pairs))


def _joined(lines: Sequence[Sequence[Term]]) -> Blocks:
    """A bare O takes its partition from its row and its column."""
    for column in zip(*lines, strict=True):
        widths_there = {x.shape.columns for x in column if x.op != "blank"}
        if any(x.shape.columns not in widths_there for x in column):
            raise Mismatch("a bare O is not as wide as its column")
    grid = [[None if x.op == "blank" else _expand(x) for x in line] for line in lines]
    heights = [_same(x.rows for x in line if x) for line in grid]
    widths = [_same(x.columns for x in column if x) for column in zip(*grid, strict=True)]
    terms = {
        (sum(map(len, heights[:p])) + i, sum(map(len, widths[:q])) + j, word): c
        for p, line in enumerate(grid)
        for q, x in enumerate(line)
        for (i, j, word), c in (x.terms.items() if x else ())
    }
    return Blocks(sum(heights, ()), sum(widths, ()), terms)
