"""The appendix of "Non-negative Matrix Factorization with Symmetric Manifold Regularization"."""

from . import setting, rules, theorem_1, theorem_2, theorem_3, errata  # noqa: F401, I001
