"""Well-known derivations, line by line as they are usually printed."""

from . import setting, gradient_descent, regret, hedge, lee_seung, lee_seung_kl  # noqa: F401, I001
from . import gibbs, hoeffding, bias_variance, woodbury, laplacian  # noqa: F401

# The report's front page has room for the first few results, so the lemmas come after these.
_FIRST = """gradient-descent online-gradient-descent hedge lee-seung lee-seung-kl gibbs hoeffding bias-variance woodbury
    laplacian"""
setting.paper.drafts.sort(key=lambda draft: draft.id.partition("/")[2] not in _FIRST.split())
