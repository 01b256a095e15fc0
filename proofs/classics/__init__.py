"""Well-known derivations, line by line as they are usually printed."""

from . import setting, gradient_descent, regret, hedge, lee_seung, lee_seung_kl  # noqa: F401, I001
from . import gibbs, hoeffding, bias_variance, woodbury, laplacian  # noqa: F401
