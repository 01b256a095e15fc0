"""Exhaustive, exact checking of claims over integer grids."""

from workbench.grid.reference import survey
from workbench.grid.tally import Tally

__all__ = ["Tally", "survey"]
