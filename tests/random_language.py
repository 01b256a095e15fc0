"""Seeded random terms of every sort, as the parser builds them. The functions come from the table of spellings."""

from contextlib import suppress
from fractions import Fraction

from workbench.kernel import numbers
from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.operators import MATRIX, OPERATORS
from workbench.kernel.terms import COMPARISONS, UNIT, Term, number, variable
from workbench.kernel.values import Matrix, as_matrix
from workbench.notation import NotationError, Scope, definitions
from workbench.notation.overloading import BARE_O, applied, block
from workbench.notation.spellings import ROWS
from workbench.notation.vocabulary import DISTRIBUTION, OUTCOME

SCOPE = (
    Scope(
        "m n p",
        "x y",
        sequence="a(i), S(i, j)",
        vector={"u": "m", "v": "n"},
        matrix={"A": "m × n", "B": "n × m", "P": "n × n", "Q": "m × m"},
        random="X Y",
    )
    .define("f(t) = 1/t + t for t < 2")
    .define("q(t) = defined(1/t) and t > -1")
    .define("G(A) = A A^T for total(A) != 1")
)
V = SCOPE.variables
M, N, X = V["m"], V["n"], V["x"]
NUMERALS = [*map(number, (0, 1, 1, 2, 3, Fraction(1, 2)))]
# The strict functions of numbers.
FUNCTIONS = [row for row in ROWS if not row.needs and not OPERATORS[row.op].lazy]
SCALAR = ("numbers", "binders", "sequences")
WHOLE = (*SCALAR, "matrices", "derivatives", "expectations")


class Generator:
    """`theories` are among those of WHOLE. Now and then a shape does not fit, or an index is out of range."""

    def __init__(self, random, theories=WHOLE):
        self.random, self.theories = random, theories
        self.indices, self.drawn = [], False

    def _either(self, makers, *args):
        while True:
            with suppress(NotationError):  # such as the root of a square matrix
                return self.random.choice(makers)(*args)

    def index(self):
        return self.random.choice([*self.indices, *self.indices, M, N, V["p"], *NUMERALS[:4]])

    def leaf(self):
        drawn = [Term("drawn", V[name], OUTCOME) for name in "XYXY"] if self.drawn else []
        return self.random.choice([self.index(), self.index(), X, X, V["y"], self.random.choice(NUMERALS), *drawn])

    def number(self, depth):
        if depth <= 0 or self.random.random() < 0.1:
            return self.leaf()
        makers = [self._arithmetic, self._arithmetic, *(getattr(self, f"_of_{theory}") for theory in self.theories)]
        term = self._either(makers, depth - 1)
        return self.number(depth) if term.sort == MATRIX else term  # as a product of misfits may be

    def truth(self, depth):
        def part():
            return self.truth(depth - 1)

        choice = self.random.choice
        if depth <= 0 or self.random.random() < 0.4:
            return Term(choice(COMPARISONS), self.number(depth), self.number(depth - 1))
        makers = [
            lambda: Term(choice(["and", "or", "implies", "iff"]), part(), part()),
            lambda: choice([Term("not", part()), Term("if", part(), part(), part())]),
            lambda: self._function(depth - 1, boolean=True),
            lambda: Term("defined", self.number(depth - 1)),
            lambda: self._call("q", self.number(depth - 1)),
        ]
        if "binders" in self.theories:
            makers += [lambda: self.binder(choice(["forall", "exists"]), part)]
        if "matrices" in self.theories:
            makers += [lambda: self._about_matrices(depth - 1)] * 3
        return self._either(makers)

    def term(self, depth):
        return self.truth(depth) if self.random.random() < 0.4 else self.number(depth)

    def _arithmetic(self, depth):
        op = self.random.choice(["+", "+", "*", "*", "neg", "/", "^"])
        if op == "^":
            exponent = self.random.choice([self.leaf(), number(2), Term("neg", UNIT), self.index()])
            return Term(op, self.number(depth), exponent)
        return Term(op, *(self.number(depth) for _ in range(1 if op == "neg" else 2)))

    def _function(self, depth, boolean=False):
        row = self.random.choice([row for row in FUNCTIONS if (OPERATORS[row.op].result == "b") == boolean])
        return Term(row.op, *(self.number(depth) for _ in range(row.arity[1] if row.arity[1] is not None else 2)))

    def _call(self, name, argument):
        definition = SCOPE.definitions[name]
        return definitions.call(definition, [argument, *(V[p.value] for p in definition.parameters[1:])])

    def _of_numbers(self, depth):
        match self.random.randrange(8):
            case 0:
                return Term("if", self.truth(depth), self.number(depth), self.number(depth))
            case 1:
                return self._call("f", self.number(depth))
        return self._function(depth)

    def binder(self, op, body):
        first = self.random.choice([UNIT, UNIT, UNIT, self.index(), self.index(), self.leaf()])
        last, k = self.index(), variable(self.random.choice("jk"), integer=True)
        self.indices.append(k)
        try:
            return applied(op, k, first, last, body())
        finally:
            self.indices.pop()

    def _of_binders(self, depth):
        return self.binder(self.random.choice(["sum", "prod"]), lambda: self.number(depth))

    def _of_sequences(self, depth):
        indices = [self.random.choice([self.index(), self.number(depth)]) for _ in range(self.random.randint(1, 2))]
        return Term("member", V["S" if indices[1:] else "a"], *indices)

    def _of_derivatives(self, depth):
        at = self.random.choice([X, X, self.number(depth - 1)])
        return Term("diff", X, at, Term("*", self.random.choice([X, number(2)]), self.number(depth)))

    def _of_expectations(self, depth):
        op, outer = self.random.choice(["E", "E", "Var", "Cov", "Pr"]), self.drawn
        self.drawn = True
        bodies = [self.truth(depth)] if op == "Pr" else [self.number(depth) for _ in range(1 + (op == "Cov"))]
        self.drawn = outer
        return Term(op, OUTCOME, DISTRIBUTION, *bodies)

    def shape(self):
        return self.random.choice([(M, N), (N, M), (N, N), (M, M), (M, UNIT), (N, UNIT), (UNIT, N)])

    def any_matrix(self, depth):
        """Of any shape, with the operators whose shapes are sums or products."""
        shape, (rows, columns) = self.shape(), self.shape()
        match self.random.randrange(12):
            case 0:
                return applied("kron", self.matrix(depth - 1, *shape), self.matrix(depth - 1, rows, columns))
            case 1:
                corner = self.random.choice([BARE_O, self.matrix(0, rows, shape[1])])
                top = [self.matrix(depth - 1, *shape), self.matrix(0, shape[0], columns)]
                return block([top, [corner, self.matrix(0, rows, columns)]])
            case 2:
                return block([[self.number(depth - 1) for _ in range(2)] for _ in range(2)])
        return self.matrix(depth, *shape)

    def _of_matrices(self, depth):
        size, shape, choice = self.random.choice([M, N]), self.shape(), self.random.choice
        match self.random.randrange(6):
            case 0:
                return applied(choice(["tr", "det"]), self.matrix(depth, size, size))
            case 1:
                return applied("inner", self.matrix(depth, *shape), self.matrix(depth, *shape))
            case 2:
                return applied("entry", self.any_matrix(depth), self.index(), choice([UNIT, self.index()]))
            case 3:
                return applied("*", self.matrix(depth, UNIT, size), self.matrix(depth, size, UNIT))
        return applied(choice(["norm", "total", "total", "max", "min"]), self.any_matrix(depth))

    def _about_matrices(self, depth):
        shape, choice = self.shape(), self.random.choice
        match self.random.randrange(6):
            case 0:
                return applied(choice(["psd", "pd"]), self.matrix(depth, N, N))
            case 1:
                return applied("defined", self.any_matrix(depth))
            case 2:
                return applied(choice(["even", "isprime"]), self.matrix(depth, M, UNIT))
        other = choice([self.matrix(depth, *shape), self.matrix(depth, *shape), self.leaf()])
        return applied(choice(["=", *COMPARISONS]), self.matrix(depth, *shape), other)

    def matrix(self, depth, rows, columns):
        if self.random.random() < 0.03:
            rows, columns = self.shape()
        if depth <= 0 or self.random.random() < 0.2:
            named = [x for x in V.values() if x.op == "matrix" and x.shape == (rows, columns)]
            named += [Term("transpose", x) for x in V.values() if x.op == "matrix" and x.shape == (columns, rows)]
            constants = [Term(op, rows, columns) for op in ("zeros", "ones")]
            constants += [Term("identity", rows)] * (rows is columns)
            return self.random.choice(named if named and self.random.random() < 0.85 else constants)

        def part(rows=rows, columns=columns):
            return self.matrix(depth - 1, rows, columns)

        choice, inner = self.random.choice, self.random.choice([M, N])
        makers = [
            lambda: applied(choice(["+", "+", "⊙", "⊘", "max"]), part(), choice([part(), part(), self.leaf()])),
            lambda: applied(choice(["neg", "neg", "abs", "floor", "sqrt"]), part()),
            lambda: applied("*", part(rows, inner), part(inner, columns)),
            lambda: choice([applied("*", self.number(depth - 1), part()), applied("/", part(), self.leaf())]),
            lambda: applied("transpose", part(columns, rows)),
            lambda: self.binder("sum", lambda: applied("*", self.leaf(), part())),
        ]
        if rows is columns:
            makers += [lambda: applied("^", part(), choice([Term("neg", UNIT), Term("neg", UNIT), self.index()]))] * 2
            makers += [lambda: applied("diag", part(rows, UNIT))]
        if rows is columns is M:
            makers += [lambda: self._call("G", part(M, N))]
        if columns is UNIT:
            makers += [lambda: applied("column", part(rows, inner), self.index())]
            makers += [lambda: applied("diag", part(rows, rows))]
        if rows is UNIT:
            makers += [lambda: applied("row", part(inner, columns), self.index())]
        if "derivatives" in self.theories:
            for x in (x for x in V.values() if x.op == "matrix" and x.shape == (rows, columns)):
                makers += [lambda x=x: applied("grad", x, x, applied("inner", x, part()))]
        return self._either(makers)


def point(random):
    """Small values, so that divisors vanish, sides tie and matrices are empty or singular."""

    def value():
        return random.choice([0, 1, 1, 2, -1, -2, Fraction(1, 2), Fraction(-3, 2)])

    at = {"m": random.choice([0, 1, 2, 2]), "n": random.choice([0, 1, 2, 2, 3]), "p": random.randint(-2, 3)}
    at |= {"x": value(), "y": value(), "a": {(i,): value() for i in range(-1, 4)}}
    at["S"] = {(i, j): value() for i in range(3) for j in range(3)}
    at["Pr"] = random.choice([[1], [Fraction(1, 3), Fraction(2, 3)], [Fraction(1, 2), 0, Fraction(1, 2)]])
    at |= {name: [value() for _ in at["Pr"]] for name in "XY"}
    for x in (x for x in V.values() if x.op == "matrix"):
        at[x.value] = Matrix.of(*(evaluate(size, at) for size in x.shape), lambda i, j: value())
    return at


def outcome(term, at):
    """The value, or None where there is none. May raise Undecided."""
    try:
        return evaluate(term, at)
    except Undefined:
        return None


def alike(x, y):
    """Whether two outcomes agree, to 40 places where they are not rational."""
    if x is None or y is None or type(x) is bool or type(y) is bool:
        return x is y
    x, y = as_matrix(x), as_matrix(y)
    gaps = map(numbers.subtract, x.entries, y.entries)
    return x.shape == y.shape and all(
        gap == 0 if numbers.is_rational(gap) else max(map(abs, numbers.enclosure(gap, 512))) < Fraction(1, 10**40)
        for gap in gaps
    )
