"""All that the kernel knows of an operator is one record. The theories fill the table, and nothing else does."""

from collections.abc import Callable
from typing import Any, NamedTuple

# A letter for each sort, so that a signature can be a pattern.
NUMBER, TRUTH, MATRIX = "n", "b", "m"  # a 1 × 1 matrix is a number
SEQUENCE, RANDOM_VARIABLE, OUTCOME, DISTRIBUTION = "s", "r", "o", "p"
COEFFICIENT = "c"  # a number that stands in each entry of a matrix, or multiplies each


class Operator(NamedTuple):
    """An operator is given by `equals`, by `of_entries`, or by `value`.

    A strict operator needs all of its arguments. A lazy one decides which it needs, so a guard protects what follows.
    """

    name: str
    arguments: str  # a pattern over the letters of the sorts
    result: str | Callable[..., Any]  # a sort, or (term) -> a sort or a matrix's shape; that may raise ValueError

    # (term) -> another term with the same value and the same domain. Then no field below is needed,
    # unless it gives None for some terms.
    equals: Callable[..., Any] | None = None
    # Strict: (the arguments' values) -> the value, or None where there is none. Lazy: (term, evaluation) -> the value.
    value: Callable[..., Any] | None = None
    # On matrices: (arithmetic, the arguments' values) -> the value or None. It serves numbers and formulas as entries.
    of_entries: Callable[..., Any] | None = None
    # (term) -> where it is defined. For a strict operator, given that its arguments are. None: everywhere.
    domain: Callable[..., Any] | None = None
    # (term) -> a formula that holds whatever the arguments are: see `laws`.
    laws: Callable[..., Any] | None = None
    # Strict: (term, the arguments' slopes) -> a Slope. Lazy: (term, differentiation) -> a Slope. See `derivatives`.
    derivative: Callable[..., Any] | None = None

    lazy: bool = False
    binds: int = 0  # a binder's first argument is a variable, which is bound in this many of the last ones
    # Of a binder over a range (index, first, last, body): (term, the body at each index) -> the term written out.
    unrolled: Callable[..., Any] | None = None
    integer: bool = False  # its values are whole numbers
    variable: bool = False
    chosen: bool = False  # it stands for something that a law says exists, and means nothing outside a certificate
    carries: type = type(None)  # the type of `Term.value`


OPERATORS: dict[str, Operator] = {}


def declare(*operators: Operator) -> None:
    for operator in operators:
        if OPERATORS.setdefault(operator.name, operator) is not operator:
            raise ValueError(f"'{operator.name}' is declared twice")
