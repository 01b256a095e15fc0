"""Limits on a search. Effort is counted, so that a verdict does not depend on the machine's load."""

import math
import time
from dataclasses import dataclass

from workbench.errors import InputError

USUAL_TIMEOUT = 10.0
SECONDS_PER_EFFORT = 1e-4  # roughly


class Spent(Exception):
    """The budget has run out. The message says which part."""


@dataclass
class Budget:
    deadline: float = math.inf  # on the clock of `time.monotonic`
    effort: float = math.inf
    patience: float = 1.0  # multiplies the effort of each share

    @classmethod
    def of(cls, timeout: float | None) -> "Budget":
        """A timeout above the usual one buys more effort in proportion."""
        if timeout is None:
            return cls()
        if not 0 < timeout < math.inf:
            raise InputError(f"the timeout has to be a positive number of seconds, not {timeout}")
        return cls(time.monotonic() + timeout, patience=max(1.0, timeout / USUAL_TIMEOUT))

    @property
    def seconds(self) -> float:
        return max(self.deadline - time.monotonic(), 0.0)

    @property
    def is_spent(self) -> bool:
        return self.effort < 0 or time.monotonic() > self.deadline

    def spend(self, effort: float = 0) -> None:
        self.effort -= effort
        if self.effort < 0:
            raise Spent("its limit of effort")
        if time.monotonic() > self.deadline:
            raise Spent("the time limit")

    def share(self, fraction: float, effort: float = math.inf) -> "Budget":
        """A budget of its own, within a fraction of the time that is left."""
        return Budget(time.monotonic() + fraction * self.seconds, effort * self.patience, self.patience)
