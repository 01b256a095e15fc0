"""Seeded random formulas over the integers m, n and the real x, with every operator in them."""

from fractions import Fraction

from workbench.kernel.terms import COMPARISONS, Definition, Term, number, variable

M, N, X = variable("m", True), variable("n", True), variable("x", False)
K, T = variable("k", True), variable("t", False)
RAMP = Definition("ramp", (T,), Term("/", Term("max", T, number(1)), T), Term("<", T, number(3)), 1)
SMOOTH = ["+", "+", "*", "*", "neg", "square"]
PIECEWISE = [*SMOOTH, "min", "max", "abs", "if", "floor", "ceil", "by-constant", "by-constant"]
EVERYTHING = [*PIECEWISE, "/", "mod", "sqrt", "^", "root", "sum", "call"]


def expression(random, depth, operators=EVERYTHING, leaves=(M, N, X)):
    if depth == 0 or random.random() < 0.15:
        return random.choice([*leaves, *leaves, *map(number, (0, 1, 2, -1, Fraction(1, 2)))])

    def part(depth=depth - 1, leaves=leaves):
        return expression(random, depth, operators, leaves)

    match op := random.choice(operators):
        case "neg" | "abs" | "floor" | "ceil" | "sqrt":
            return Term(op, part())
        case "square":
            return Term("^", part(), number(2))
        case "root":
            return Term("^", part(), number(random.choice([-1, -2, 0, Fraction(3, 2), Fraction(-1, 2)])))
        case "^":
            return Term(op, part(), part(min(depth - 1, 1)))
        case "by-constant":
            x, c = part(), number(random.choice([2, 3, -2]))
            return random.choice([Term("mod", x, c), Term("floor", Term("/", x, c))])
        case "if":
            return Term(op, formula(random, depth - 1, operators, leaves), part(), part())
        case "sum":
            return Term(op, K, part(0), part(min(depth - 1, 1)), part(leaves=(K, *leaves)))
        case "call":
            return Term(op, part(), value=RAMP)
    return Term(op, part(), part())


def formula(random, depth, operators=EVERYTHING, leaves=(M, N, X)):
    op = random.choice([*COMPARISONS, *COMPARISONS, "and", "or", "not", "implies", "iff", "even", "odd", "defined"])
    if op in ("even", "odd", "defined"):
        return Term(op, expression(random, depth, operators, leaves))
    if op in COMPARISONS:
        return Term(op, *(expression(random, d, operators, leaves) for d in (depth, random.randint(0, depth))))
    return Term(op, *(formula(random, max(depth - 1, 0), operators, leaves) for _ in range(1 if op == "not" else 2)))


def point(random, reach=3):
    m, n, top = (random.randint(-reach, reach) for _ in range(3))
    return {"m": m, "n": n, "x": Fraction(top, random.choice([1, 1, 2, 3])), "k": random.randint(-2, 2)}
