"""The appendix of "Non-negative Matrix Factorization with Symmetric Manifold Regularization"."""

from . import setting, rules, laplacians, theorem_1, theorem_2, theorem_3, errata, solver  # noqa: F401, I001

# The report's front page has room for the first few results and errata.
_FIRST = """theorem-1 theorem-2 theorem-3 equation-27 equation-34 no-exact-factors kl-rules euclidean-rules
    erratum-55 erratum-only-solution erratum-no-fixed-point erratum-30 erratum-34"""
setting.paper.drafts.sort(key=lambda draft: draft.id.partition("/")[2] not in _FIRST.split())
