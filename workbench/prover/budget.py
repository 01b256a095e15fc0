"""Limits on a search. Effort is counted, so that a verdict does not depend on the machine's load."""

import math
import time
from dataclasses import dataclass


class Spent(Exception):
    """The budget has run out. The message says which part."""


@dataclass
class Budget:
    deadline: float = math.inf  # on the clock of `time.monotonic`
    effort: float = math.inf  # one unit is about a tenth of a millisecond

    @property
    def seconds(self) -> float:
        return max(self.deadline - time.monotonic(), 0.0)

    def spend(self, effort: float = 0) -> None:
        self.effort -= effort
        if self.effort < 0:
            raise Spent("its limit of effort")
        if time.monotonic() > self.deadline:
            raise Spent("the time limit")

    def share(self, fraction: float, effort: float = math.inf) -> "Budget":
        """A budget of its own, within a fraction of the time that is left."""
        return Budget(time.monotonic() + fraction * self.seconds, effort)
