"""Findings as pages that a referee can read.

`typesetting`, `charts` and `drawing` know nothing of proofs, and serve any other report as well.
"""

from workbench.report.rendering import render

__all__ = ["render"]
