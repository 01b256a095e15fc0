"""A random formula, set in the many ways that people write LaTeX, reads back with its value or is refused."""

from fractions import Fraction
from random import Random

import pytest

from workbench.kernel.evaluation import Undefined, evaluate
from workbench.kernel.numbers import Undecided, enclosure
from workbench.kernel.values import Matrix
from workbench.notation import NotationError, Scope

SCOPE = Scope(integers="n", reals="x, y", sequence="a(i), S(i, j)", vector="u, v: 2", matrix="A, B: 2 × 2")
SUM, PRODUCT, POWER, ATOM = range(4)
SPACES = ["", "", " ", " ", r"\,", r"\;", r"\!", "~", r"\quad "]
GROUPS = ["{%s}", r"{\color{red} %s}", r"\textcolor{blue}{%s}", r"{\displaystyle %s}", r"\boxed{%s}"]
BRACKETS = ["(%s)", "(%s)", r"\left(%s\right)", r"\bigl(%s\bigr)", r"\Big( %s \Big)", r"\left[%s\right]"]
TRANSPOSES = [r"^\top ", "^T ", r"^{\mathsf T}", r"^{\mathrm{T}}", r"^{\intercal}"]


class Author:
    """Each method gives a formula as text with every bracket, as LaTeX, and how tightly the LaTeX binds."""

    def __init__(self, random):
        self.random, self.pick = random, random.choice

    def styled(self, latex):
        """A group changes nothing that is printed, so it is put around any run of symbols."""
        return self.pick(GROUPS) % latex if self.random.random() < 0.12 else latex

    def at(self, level, formula):
        _, latex, own = formula
        return self.styled(latex if own >= level else self.pick(BRACKETS) % latex)

    def argument(self, formula):
        latex = formula[1]
        return f" {latex} " if len(latex) == 1 and self.random.random() < 0.5 else f"{{{self.styled(latex)}}}"

    def sum(self, make, depth):
        first, second, third = make(depth), make(depth), make(0)
        signs = self.pick("+-"), self.pick("+-")
        middle, last = self.at(PRODUCT, second), self.at(PRODUCT, third)
        rest = self.pick(
            [
                self.styled(f"{signs[0]} {middle} {signs[1]} {last}"),
                self.styled(f"{signs[0]}{middle}") + self.styled(f"{signs[1]}{last}"),
                f"{self.styled(signs[0])}{self.pick(SPACES)}{middle}{{{signs[1]}}}{last}",
                f"{signs[0]} {self.styled(f'{middle} {signs[1]} {last}')}",
            ]
        )
        text = f"({first[0]}) {signs[0]} ({second[0]}) {signs[1]} ({third[0]})"
        return text, self.at(SUM, first) + rest, SUM

    def product(self, *factors):
        latex = self.at(POWER, factors[0])
        for factor in factors[1:]:
            dots = [r" \cdot ", r"\times "]
            latex += self.pick(dots if factor[1][0].isdigit() else [*dots, " ", " ", r"\,"]) + self.at(POWER, factor)
        return "*".join(f"({factor[0]})" for factor in factors), latex, PRODUCT

    def number(self, depth):
        if not depth:
            text, *forms = self.pick(LEAVES)
            return text, self.pick(forms or [text]), ATOM
        p, q = self.number(depth - 1), self.number(self.random.randrange(depth))
        match self.pick(["+", "+", "*", "*", "-", "/", "^", "function", "bars", "whole", "sum", "diff", "of matrices"]):
            case "+":
                return self.sum(self.number, depth - 1)
            case "*":
                return self.product(p, q)
            case "-":
                return f"-({p[0]})", self.styled("-") + self.at(PRODUCT, p), SUM
            case "/":
                fraction = self.pick([r"\frac", r"\dfrac", r"\tfrac"]) + self.argument(p) + self.argument(q)
                forms = [(fraction, POWER), (rf"{{{p[1]} \over {q[1]}}}", POWER)]
                return f"({p[0]})/({q[0]})", *self.pick([*forms, (f"{self.at(POWER, p)}/{self.at(POWER, q)}", SUM)])
            case "^":
                exponent = self.pick([("2", "2"), ("3", "3"), ("n", "n"), ("-1", "-1"), ("n + 1", "n{+}1")])
                return f"({p[0]})^({exponent[0]})", f"{self.at(ATOM, p)}^{self.argument(exponent)}", POWER
            case "function":
                return self.function(p)
            case "bars":
                forms = [r"\lvert %s\rvert ", r"\left|%s\right|", r"\bigl\vert %s \bigr\vert "]
                return f"abs({p[0]})", self.pick(forms) % p[1], ATOM
            case "whole":
                return self.pick(WHOLE)
            case "sum":
                op, limits = self.pick(["sum", "prod"]), self.pick(["_{k=1}^n", "^{n}_{k=1}", r"_{1\le k\le n}"])
                text, latex, _ = self.product(p, ("a(k)", self.pick(["a_k", "a_{k}"]), ATOM))
                return f"{op}(k, 1, n, {text})", f"\\{op}{limits} {self.styled(latex)}", SUM
            case "diff":
                signs = [
                    r"\frac{d}{dx}",
                    r"\frac{\partial}{\partial x}",
                    r"\dfrac{\mathrm{d}}{{\rm d}x}",
                    r"\partial_x",
                ]
                text, latex, _ = self.product(("x^2", "x^2", POWER), self.number(0))
                return f"diff({text}, x)", f"{self.pick(signs)} {self.pick(BRACKETS) % latex}", SUM
        return self.of_matrices(self.matrix(depth - 1))

    def function(self, p):
        name, power = self.pick(["sin", "cos", "log", "ln", "arctan"]), self.pick(["", "", "^2"])
        text, power = f"{name}({p[0]})", power if name != "arctan" else ""
        bare = rf"\{name}{power} {self.at(POWER, p)}", PRODUCT
        bracketed = rf"\{name}{power}" + self.styled(self.pick(BRACKETS) % p[1]), POWER
        return text + power, *self.pick([bare, bracketed])

    def of_matrices(self, m):
        u, v = ("u", self.pick(["u", r"\mathbf{u}", r"\vec u"]), ATOM), ("v", self.pick(["v", r"{\bf v}"]), ATOM)
        image = self.product(m, v)
        return self.pick(
            [
                (f"tr({m[0]})", self.pick([r"\operatorname{tr}", r"\mathrm{Tr}"]) + f"({m[1]})", POWER),
                (f"det({m[0]})", rf"\det {self.at(POWER, m)}", PRODUCT),
                (f"norm({m[0]})^2", self.pick([r"\|%s\|_F^2", r"\left\lVert %s\right\rVert^2_F"]) % m[1], POWER),
                (f"norm({image[0]})", self.pick([r"\left\|%s\right\|_2", r"\lVert %s\rVert "]) % image[1], POWER),
                (f"inner(u, {image[0]})", rf"\langle {u[1]}, {image[1]}\rangle ", ATOM),
                (f"({m[0]})[1, 2]", self.at(ATOM, m) + self.pick(["_{12}", "_{1,2}"]), POWER),
                self.product(("u^T", u[1] + self.pick(TRANSPOSES), POWER), m, v),
            ]
        )

    def matrix(self, depth):
        if not depth:
            return self.pick([("A", "A", ATOM), ("B", "B", ATOM), ("A", r"\mathbf{A}", ATOM), ("I(2)", "I_2", POWER)])
        p, q, x = self.matrix(depth - 1), self.matrix(self.random.randrange(depth)), self.number(depth - 1)
        name = self.pick(["bmatrix", "pmatrix"])
        return self.pick(
            [
                self.sum(self.matrix, depth - 1),
                self.product(p, q),
                self.product(x, p),
                (f"({p[0]})^T", self.at(ATOM, p) + self.pick(TRANSPOSES), POWER),
                (f"({p[0]})^(-1)", self.at(ATOM, p) + "^{-1}", POWER),
                (f"({p[0]}) ⊙ ({q[0]})", rf"{self.at(PRODUCT, p)} \odot {self.at(PRODUCT, q)}", SUM),
                (f"[{x[0]}, 1; -2, y]", rf"\begin{{{name}}} {x[1]} & 1 \\ -2 & y \end{{{name}}}", ATOM),
            ]
        )


LEAVES = [
    *[(name,) for name in ("x", "x", "y", "y", "n", "2", "3", "10", "0.5")],
    ("pi", r"\pi "),
    ("a(n + 1)", "a_{n+1}", "a_{n {+} 1}"),
    ("S(1, n)", "S_{1n}", "S_{1,n}"),
    ("u[2]", "u_2", "u_{2}"),
    ("A[2, 1]", "A_{21}", "A_{2,1}"),
]
WHOLE = [
    ("(n + 1)!", "(n+1)!", POWER),
    ("binomial(n + 2, 2)", r"\binom{n+2}2", ATOM),
    ("binomial(n + 2, n)", r"{n+2 \choose n}", ATOM),
    ("gcd(n, 6)", r"\gcd(n,6)", POWER),
    ("exp(x/2)", r"\mathrm{e}^{x/2}", POWER),
    ("log(8)/log(n)", r"\log_n 8", PRODUCT),
]
POINT = {
    "n": 3,
    "x": Fraction(7, 5),
    "y": Fraction(-2, 3),
    "a": {(k,): Fraction(k * k + 1, 3) for k in range(6)},
    "S": {(1, 3): 11},
    "u": Matrix(2, 1, (2, -5)),
    "v": Matrix(2, 1, (7, 3)),
    "A": Matrix(2, 2, (1, 2, 4, 13)),
    "B": Matrix(2, 2, (-3, 1, 5, 2)),
}


def value(term):
    try:
        x = evaluate(term, POINT)
        return [float(enclosure(entry, 128).low) for entry in (x.entries if isinstance(x, Matrix) else [x])]
    except (Undefined, Undecided, OverflowError):
        return []


@pytest.mark.parametrize("sort", ["number", "matrix"])
def test_it_reads_back_with_its_value_or_is_refused(sort, seed=0, count=600):
    author, read = Author(Random(seed)), 0
    for _ in range(count):
        text, latex, _ = getattr(author, sort)(author.pick([1, 2, 2, 3]))
        try:
            term = SCOPE.parse(f"${latex}$")
        except NotationError:
            continue
        read += 1
        assert value(term) == pytest.approx(value(SCOPE.parse(text)), rel=1e-9, abs=1e-12), (latex, text)
    assert read > 0.75 * count
