"""Eight short derivations, each with something new. docs/tutorial.md goes through them."""

from . import setting, square, means, parity, odd_numbers, huber, logarithm, slope, in_sympy  # noqa: F401, I001
