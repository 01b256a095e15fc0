"""How each function is written, and what other systems call it. Readers and printers look here for all but syntax."""

from typing import NamedTuple


class Spelling(NamedTuple):
    op: str  # also its name in text, unless `names` gives others; the first of those is printed
    latex: str  # a template for its arguments; a bare command is followed by them in brackets
    sympy: str | None = None  # the name of SymPy's class, if it has one of this meaning
    arity: tuple[int, int | None] = (1, 1)  # the fewest and the most arguments
    names: tuple[str, ...] = ()
    needs: str = ""  # "matrices" or "random variables", if it has no meaning unless such are declared
    reserved: bool = False  # otherwise a name that an author declares hides it
    smt: str | None = None  # its name in SMT-LIB, or in cvc5's extension of it, if it has one of this meaning

    @property
    def name(self) -> str:
        return self.names[0] if self.names else self.op

    @property
    def takes_exponent(self) -> bool:
        """By custom, the powers of circular and hyperbolic functions are written as in sin^2(x)."""
        return self.op.removesuffix("h") in ("sin", "cos", "tan")


def _of_matrices(op: str, latex: str, sympy: str | None = None, arguments: int = 1, *names: str) -> Spelling:
    return Spelling(op, latex, sympy, (arguments, arguments), names, needs="matrices")


def _over_outcomes(op: str, latex: str, sympy: str, arguments: int = 1) -> Spelling:
    return Spelling(op, latex, sympy, (arguments, arguments), needs="random variables")


ROWS = (
    Spelling("abs", r"\lvert {0} \rvert", "Abs", reserved=True, smt="abs"),
    Spelling("floor", r"\lfloor {0} \rfloor", "floor", reserved=True, smt="to_int"),
    Spelling("ceil", r"\lceil {0} \rceil", "ceiling", reserved=True),
    Spelling("sqrt", r"\sqrt{{{0}}}", "sqrt", reserved=True, smt="sqrt"),
    Spelling("min", r"\min", "Min", (1, None), reserved=True),
    Spelling("max", r"\max", "Max", (1, None), reserved=True),
    Spelling("mod", r"{0} \bmod {1}", "Mod", (2, 2), reserved=True),
    Spelling("even", r"{0} \text{{ is even}}", reserved=True),
    Spelling("odd", r"{0} \text{{ is odd}}", reserved=True),
    Spelling("defined", r"{0} \text{{ is defined}}", reserved=True),
    Spelling("if", r"\begin{cases}", "Piecewise", (3, 3), reserved=True, smt="ite"),
    # Binders over a range
    Spelling("sum", r"\sum", "Sum", (4, 4), reserved=True),
    Spelling("prod", r"\prod", "Product", (4, 4)),
    Spelling("forall", r"\forall", None, (4, 4)),
    Spelling("exists", r"\exists", None, (4, 4)),
    # Elementary functions
    Spelling("pi", r"\pi", "pi", (0, 0), ("pi", "π"), smt="real.pi"),
    Spelling("e", "e", "E", (0, 0)),
    Spelling("exp", r"\exp", "exp", smt="exp"),
    Spelling("log", r"\log", "log", names=("log", "ln")),
    Spelling("sin", r"\sin", "sin", smt="sin"),
    Spelling("cos", r"\cos", "cos", smt="cos"),
    Spelling("tan", r"\tan", "tan", smt="tan"),
    Spelling("asin", r"\arcsin", "asin", names=("asin", "arcsin"), smt="arcsin"),
    Spelling("acos", r"\arccos", "acos", names=("acos", "arccos"), smt="arccos"),
    Spelling("atan", r"\arctan", "atan", names=("atan", "arctan"), smt="arctan"),
    Spelling("sinh", r"\sinh", "sinh"),
    Spelling("cosh", r"\cosh", "cosh"),
    Spelling("tanh", r"\tanh", "tanh"),
    Spelling("diff", r"\frac{{d}}{{d {1}}} {0}", "Derivative", (2, 3)),
    # Functions of whole numbers
    Spelling("factorial", "{0}!", "factorial"),
    Spelling("binomial", r"\binom{{{0}}}{{{1}}}", "binomial", (2, 2)),
    Spelling("gcd", r"\gcd", None, (2, None)),
    Spelling("lcm", r"\mathrm{lcm}", None, (2, None)),
    Spelling("isprime", r"{0} \text{{ is prime}}"),
    # Expectations
    _over_outcomes("E", r"\mathbb{{E}}[{0}]", "Expectation"),
    _over_outcomes("Pr", r"\Pr", "Probability"),
    _over_outcomes("Var", r"\mathrm{Var}", "Variance"),
    _over_outcomes("Cov", r"\mathrm{Cov}", "Covariance", 2),
    # Matrices
    _of_matrices("identity", "I_{{{0}}}", "Identity", 1, "I"),
    _of_matrices("zeros", "O_{{{0}, {1}}}", "ZeroMatrix", 2, "O"),
    _of_matrices("ones", r"\mathbf{{1}}_{{{0}, {1}}}", "OneMatrix", 2),
    _of_matrices("tr", r"\mathrm{tr}", "Trace"),
    _of_matrices("det", r"\det", "Determinant"),
    _of_matrices("diag", r"\mathrm{diag}", "DiagMatrix"),
    _of_matrices("total", r"\Sigma"),
    _of_matrices("norm", r"\lVert {0} \rVert"),
    _of_matrices("inner", r"\langle {0}, {1} \rangle", None, 2),
    _of_matrices("kron", r"{0} \otimes {1}", "KroneckerProduct", 2),
    _of_matrices("psd", r"{0} \succeq 0"),
    _of_matrices("pd", r"{0} \succ 0"),
    _of_matrices("grad", r"\nabla_{{{1}}} ({0})", None, 2),
    _of_matrices("rank", r"\mathrm{rank}"),
    _of_matrices("kernel", r"\mathrm{ker}"),
    _of_matrices("extend", r"\mathrm{extend}", None, 2),
)
BY_OPERATOR = {row.op: row for row in ROWS}
BY_NAME = {name: row for row in ROWS for name in row.names or (row.op,)}
RESERVED = frozenset(name for name, row in BY_NAME.items() if row.reserved)

# What has syntax of its own, as `overloading.written` names it.
_SYNTAX = """num int real matrix sequence random call member drawn + neg * / ^ e^ ⊙ ⊘ = != < <= > >=
    not and or implies iff transpose entry row column above beside O"""
# What no author writes, and is printed as a function of that name.
_INTERNAL = """gap mean after indicator differentiable squares outcome distribution coefficient
    witness direction cholesky eigenvalue"""
SYNTAX, INTERNAL = frozenset(_SYNTAX.split()), frozenset([*_INTERNAL.split(), "witness outcome"])
