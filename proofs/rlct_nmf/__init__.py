"""The algebra of "Singularities of Non-negative Matrix Factorization and their application to Bayesian inference"."""

# In this order, because a name means what the last definition before it says.
from . import setting, theorem_3_1, lemma_4_4, lemma_5_1, proposition_5_1, theorem_4_1, lemma_4_2, lemma_4_3  # noqa: F401, I001
from . import sharper, example, errata, figures  # noqa: F401

# The report's front page has room for the first few results.
_FIRST = """theorem-3.1 lemma-4.4 lemma-5.1 proposition-5.1 sharper-bound
    conjecture-5.1-part-1 conjecture-5.1-part-2"""
setting.paper.drafts.sort(key=lambda draft: draft.id.partition("/")[2] not in _FIRST.split())
