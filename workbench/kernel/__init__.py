"""What a verdict rests on. Standard library only. Importing the kernel fills its table of operators."""

from workbench.kernel import index_laws
from workbench.kernel.theories import (
    arithmetic,
    calculus,
    discrete,
    elementary,
    indexed,
    linear_algebra,
    logic,
    matrices,
    probability,
)

__all__ = [
    "arithmetic",
    "calculus",
    "discrete",
    "elementary",
    "index_laws",
    "indexed",
    "linear_algebra",
    "logic",
    "matrices",
    "probability",
]
