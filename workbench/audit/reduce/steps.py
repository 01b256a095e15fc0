"""What all the steps of a reduction share."""

from collections.abc import Callable
from typing import NamedTuple

from workbench.kernel.terms import Claim, Term, variable
from workbench.notation import NotationError


class Irreducible(NotationError):
    """The step does not apply to this term."""


class Reduction(NamedTuple):
    """A map that is applied to both sides of a link. It is linear, so it may be applied a summand at a time."""

    side: Callable[[Term], Term] = lambda side: side
    words: str = ""  # how a finding speaks of it
    confirms: bool = True  # if the new link holds, so does the old. Otherwise this is only what may have been meant
    refutes: bool = True  # if the new link fails, so does the old
    general: Claim | None = None  # what has to be proved, if the new link is only an instance of the old

    def of(self, link: Term) -> Term:
        return Term(link.op, *map(self.side, link.args))

    def then(self, other: "Reduction") -> "Reduction":
        return Reduction(
            lambda side: other.side(self.side(side)),
            " and ".join(filter(None, (self.words, other.words))),
            self.confirms and other.confirms,
            self.refutes and other.refutes,
            other.general or self.general,
        )


UNCHANGED = Reduction()


def weight(label: str) -> Term:
    """A new unknown. Sums with the same weights agree for all weights just if they agree term by term."""
    return variable(f"weight {label}", integer=False)


def is_weight(name: object) -> bool:
    return isinstance(name, str) and name.startswith("weight ")
