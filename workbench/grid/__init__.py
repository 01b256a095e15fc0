"""Exhaustive, exact checking of claims over integer grids.

Arrays become variables (`unrolling`), and hypotheses loops (`inequalities`, `confining`, `loops`). All else becomes an
integer program whose every value has a proved range (`lowering`, `program`), and whose conditions may cut the loops
short (`solving`). `planning` picks an order and an engine, by `orders` and `trees`. NumPy interprets the program
(`arrays`), or LLVM compiles it (`nest` or `search`, over `vectors`; then `native`); the kernel's evaluator does what
has no such program (`reference`). `running` shares the work out.
"""

from workbench.grid.finiteness import Finite, finite
from workbench.grid.question import Tally
from workbench.grid.surveying import survey

__all__ = ["Finite", "Tally", "finite", "survey"]
