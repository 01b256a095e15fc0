"""Points at which to try a claim: small numbers in order, and random draws that are made to meet the hypotheses."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import suppress
from fractions import Fraction
from functools import partial
from itertools import count, islice, product
from random import Random
from typing import Any

from workbench.kernel import numbers
from workbench.kernel.evaluation import Evaluation, Undefined, evaluate
from workbench.kernel.numbers import Number, Rational, Undecided
from workbench.kernel.terms import Claim, Term, conjuncts, everything, minus, opaque_names
from workbench.kernel.values import Matrix, Point, as_matrix
from workbench.notation.overloading import written
from workbench.prover.budget import Budget
from workbench.prover.sizes import counting_variables, small_sizes
from workbench.prover.witnesses import OpenTable, cells, changed, fails, is_number, settled

INTEGERS: list[Rational] = [0, *(sign * n for n in range(1, 201) for sign in (1, -1))]
REALS: list[Rational] = [*INTEGERS[:5], *map(Fraction, ["1/2", "-1/2", "3", "-3", "3/2", "1/3", "1/4", "4"])]
REALS += [x for n in range(2, 100) for x in (Fraction(1, n + 3), n + 3, Fraction(-1, n + 1), -n - 2)]

# The entries of one table come from one pool, since hypotheses tend to ask the same of them all.
_POOLS: Sequence[Sequence[Rational]] = (
    (0, 0, 1),
    (0, 1, -1),
    (1, 2, 3),
    (1, 2, 10, Fraction(1, 2), Fraction(1, 10)),
    [Fraction(k, 10) for k in range(1, 10)],
    REALS[:13],
    range(-5, 6),
)

REDRAWS = 6  # of one variable, before the point is given up
MAX_SIZES = 60  # assignments to the variables that count, in one search
DRAWS_A_SIZE = 4  # before the next is let in


def first_failure(claim: Claim, points: Iterable[Point], budget: Budget) -> Point | None:
    for point in points:
        if budget.effort < 1:
            break
        budget.spend(1)
        if fails(claim, point, budget):
            return settled(point)
    return None


def small_points(claim: Claim) -> Iterator[Point]:
    """For a claim whose variables are plain numbers."""
    variables, functions, random = claim.variables, opaque_names(claim), Random(0)
    for values in _small_values(variables, random):
        tables = {name: OpenTable(lambda _: random.choice(REALS[:9])) for name in functions}
        yield {v.value: x for v, x in zip(variables, values, strict=True)} | tables


def _small_values(variables: tuple[Term, ...], random: Random) -> Iterator[list[Rational]]:
    """Small ones in order, and between them random ones, which reach further when there are many variables."""
    axes = [INTEGERS if variable.op == "int" else REALS for variable in variables]
    if not axes:
        yield []
    for radius in range(len(INTEGERS) if axes else 0):
        for indices in product(range(radius + 1), repeat=len(axes)):
            if radius in indices:
                yield [axis[i] for axis, i in zip(axes, indices, strict=True)]
                reach, positive = random.choice((4, 8, 16, 64, 400)), random.random() < 0.6
                values = [axis[random.randrange(reach)] for axis in axes]
                if radius > 8:  # small numbers have had their chance
                    values[random.randrange(len(values))] *= int(2 ** random.uniform(0, 8))
                yield [max(x, -x) for x in values] if positive else values


def drawn_points(claim: Claim, budget: Budget) -> Iterator[Point]:
    """Points that meet the hypotheses, for variables of every sort, the small sizes first. Ends with the budget."""
    drawing, random = _Drawing(claim, budget), Random(0)
    sizes = list(islice(small_sizes(claim, budget), MAX_SIZES))
    for turn in count() if sizes else ():
        if budget.effort < 1 + len(claim.variables) * REDRAWS or (turn and not claim.variables):
            return
        budget.spend(0.2)
        newest = turn // DRAWS_A_SIZE
        chosen = sizes[newest] if newest < len(sizes) and turn % 2 else random.choice(sizes[: newest + 1])
        # Now and then a range is left to chance: some claims fail only far out.
        far_out = turn > 50 and turn % 5 == 0 and not claim.has_matrices
        if (point := drawing.point({} if far_out else {n.value: size for n, size in chosen.items()}, turn)) is not None:
            yield point


class _Drawing:
    """Variables are drawn one by one. Each is mended or drawn again until the hypotheses that it completes hold."""

    def __init__(self, claim: Claim, budget: Budget) -> None:
        self._random, self._budget, self._functions = Random(0), budget, opaque_names(claim)
        self._turn = 0
        parts = list(everything(*claim.hypotheses, claim.goal))
        self._numerals = sorted({sign * part.value for part in parts if part.op == "num" for sign in (1, -1)} | {0})
        self._has_angles = any(part.op in ("pi", "sin", "cos", "tan") for part in parts)
        counts = {part.op for part in parts}  # a long sum of binomials takes seconds
        self._most_bits = 9 if counts & {"sum", "prod"} and counts & {"binomial", "factorial"} else 20
        conditions = list(conjuncts(*claim.hypotheses))
        early, solved = counting_variables(claim), {x for c in conditions for x, _ in _solutions(c)}
        order = sorted(claim.variables, key=lambda x: (x not in early and x.op != "distribution", x in solved))
        self._stages: dict[Term, list[Term]] = {x: [] for x in order}
        for condition in (c for c in conditions if c.free):
            self._stages[max(condition.free, key=order.index)].append(condition)

    def point(self, sizes: Point, turn: int) -> Point | None:
        self._turn = turn
        point: dict[str, Any] = {name: self._table() for name in self._functions}
        with suppress(Undecided, Undefined):
            for x, conditions in self._stages.items():
                for _ in range(1 if x.value in sizes else REDRAWS):
                    point[x.value] = sizes[x.value] if x.value in sizes else self._value(x, point)
                    if self._meets(conditions, point) or (x.value not in sizes and self._mend(x, conditions, point)):
                        break
                else:
                    return None
            return point
        return None

    def _meets(self, conditions: Sequence[Term], point: Point) -> bool:
        self._budget.spend(0.5 * bool(conditions))
        return all(map(Evaluation(point, partial(self._budget.spend, 0.1)).holds, conditions))

    def _value(self, x: Term, point: Point) -> Any:
        if is_number(x):
            return self._integer() if x.op == "int" else self._real()
        if x.op == "matrix":
            height, width = (numbers.whole(evaluate(size, point)) for size in x.shape)
            if height is None or width is None or min(height, width) < 0:
                raise Undefined(x)
            return self._matrix(height, width)
        if x.op == "sequence":
            return self._table()
        outcomes = 1 + self._turn % (2 if self._turn < 20 else 4)
        if x.op == "random":
            entry = self._style()
            return [entry() for _ in range(outcomes)]
        weights = [self._random.choice((1, 1, 1, 2, 3, 9)[: 3 + self._turn // 10]) for _ in range(outcomes)]
        return [Fraction(weight, sum(weights)) for weight in weights]

    def _integer(self) -> Rational:
        random = self._random
        if random.random() < 0.2:
            return random.choice(self._numerals) // 1 + random.choice((-1, 0, 1))
        if self._turn > 20 and random.random() < 0.3:
            return int(2 ** random.uniform(0, min(self._turn / 8, self._most_bits))) * random.choice((1, 1, 1, -1))
        return random.choice((*INTEGERS[:5], *range(1, 9)))

    def _real(self) -> Number:
        random, kind = self._random, self._random.randrange(10)
        if kind < 3 and self._has_angles:
            return numbers.multiply(
                Fraction(random.randint(-4, 8), random.choice((1, 2, 4, 6))), evaluate(Term("pi"), {})
            )
        if kind == 3:  # at the edge of a range, or just beside it
            return random.choice(self._numerals) + random.choice((0, 1, -1)) * Fraction(1, 10 ** random.randint(1, 6))
        if kind == 4:
            return random.choice(self._numerals) * Fraction(random.randint(1, 19), 10)
        if kind == 5:
            return self._integer()
        return self._style()()

    def _style(self) -> Callable[[], Rational]:
        return partial(self._random.choice, self._random.choice(_POOLS))

    def _table(self) -> OpenTable:
        """Its values do not depend on the order in which they are asked for."""
        random = self._random
        pool, kind, seed = random.choice(_POOLS), random.randrange(6), random.getrandbits(32)
        first, ratio = random.choice(pool), random.choice((1, 2, Fraction(1, 2)))

        def choose(arguments: tuple[Any, ...]) -> Number:
            if kind == 0 and len(arguments) == 1 and type(arguments[0]) is int and abs(arguments[0]) < 30:
                return first * Fraction(ratio) ** (arguments[0] - 1)  # monotone
            place = tuple(sorted(arguments)) if kind < 3 else arguments  # symmetric, or not
            return Random(f"{seed} {place}").choice(pool)

        return OpenTable(choose)

    def _matrix(self, height: int, width: int) -> Matrix:
        entry, kind = self._style(), self._random.randrange(6) if height == width else 0
        x = Matrix.of(height, width, lambda i, j: entry())
        if kind < 2:
            return x
        if kind == 2:  # symmetric
            return Matrix.of(height, width, lambda i, j: x.at(min(i, j), max(i, j)))
        shift = int(kind > 3)  # positive semidefinite, or definite
        return Matrix.of(height, width, lambda i, j: numbers.add(numbers.dot(x.row(i), x.row(j)), shift * (i == j)))

    def _mend(self, x: Term, conditions: Sequence[Term], point: dict[str, Any]) -> bool:
        """Solve the equations among the conditions for x, as far as that is easy."""
        equations = [c for c in conditions if written(c)[0] == "="] if x.op != "distribution" else []
        for equation in equations:
            with suppress(Undefined):
                if formula := dict(_solutions(equation)).get(x):
                    value = evaluate(formula, point)
                    value = as_matrix(value) if x.op == "matrix" else value
                elif equation.op == "=":
                    value = self._on_a_line(x, minus(*equation.args), point)
                else:
                    continue
                fits = x.op != "matrix" or value.shape == point[x.value].shape
                if fits and (x.op != "int" or numbers.whole(value) is not None):
                    point[x.value] = value
        return bool(equations) and self._meets(conditions, point)

    def _on_a_line(self, x: Term, residual: Term, point: Point) -> Any:
        """Scale all of x, or one of its numbers, so that the residual is 0 if it is linear in that."""
        self._budget.spend(1)
        whole = evaluate(residual, point)  # which also fills an open table
        own = cells({x.value: point[x.value]})
        if own and self._random.random() < 0.5:
            own = dict([self._random.choice(list(own.items()))])
        without = evaluate(residual, changed(point, dict.fromkeys(own, 0)))
        if x.op == "int" or not numbers.sign(whole) or not numbers.sign(slope := numbers.subtract(without, whole)):
            return point[x.value]
        scale = numbers.multiply(without, numbers.inverse(slope))
        return changed(point, {cell: numbers.multiply(scale, value) for cell, value in own.items()})[x.value]


def _solutions(condition: Term) -> Iterator[tuple[Term, Term]]:
    """(x, formula), if the condition says that the variable x is equal to a formula in the others."""
    op, sides = written(condition)
    if op == "=":
        for x, formula in (sides, sides[::-1]):
            if x.operator.variable and x not in formula.free and x.sort == formula.sort:
                yield x, formula
