"""The algebra of "Singularities of Non-negative Matrix Factorization and their application to Bayesian inference"."""

# In the paper's order, because a name means what the last definition before it says.
from . import setting, lemma_4_4, lemma_5_1, proposition_5_1, errata, figures  # noqa: F401, I001
