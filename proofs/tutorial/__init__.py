"""Seven short derivations, each with one new kind of step. docs/tutorial.md goes through them."""

from . import setting, square, means, parity, odd_numbers, huber, logarithm, slope  # noqa: F401, I001
