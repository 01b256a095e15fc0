"""Well-known derivations, line by line as they are usually printed."""

from . import setting, gradient_descent, regret, hoeffding, lee_seung, bias_variance, woodbury, laplacian  # noqa: F401, I001
