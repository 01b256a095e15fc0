"""Exhaustive, exact checking of claims over integer grids.

Linear hypotheses become loops (`inequalities`, `loops`, `planning`), and all else an integer program whose every value
has a proved range (`lowering`, `program`). NumPy interprets it (`arrays`), or LLVM compiles it (`vectors`, `nest`,
`native`); the kernel's evaluator does what has no such program (`reference`). `running` shares the work out.
"""

from workbench.grid.finiteness import Finite, finite
from workbench.grid.question import Tally
from workbench.grid.surveying import survey

__all__ = ["Finite", "Tally", "finite", "survey"]
